"""Reading a corpus: as a stream of batches, whole, or as bare keys."""

import hashlib
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np

from spacy_distsem.core.coded import Coded, offsets_of
from spacy_distsem.core.defaults import LANG, PRESET, Preset
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.parallel import Checkpoints, map_shards
from spacy_distsem.core.progress import track
from spacy_distsem.core.wording import listed
from spacy_distsem.corpus.corpus import Corpus, concatenate, encode, join_pieces
from spacy_distsem.corpus.document import Document
from spacy_distsem.corpus.formats.dispatch import read_parts
from spacy_distsem.corpus.formats.opening import COMPRESSED
from spacy_distsem.corpus.formats.parts import CorpusFile, Part, ReadPart
from spacy_distsem.corpus.keyed import KeyedText, concatenate_keyed, keyed_text
from spacy_distsem.corpus.terms import TermMatcher
from spacy_distsem.language.keys import is_word

R = TypeVar("R")

_BATCH_CHARACTERS = 900_000
# Rough speeds on one core, which only decide whether workers start at once.
_TOKENISED_BYTES_A_SECOND = 6e6
_READ_BYTES_A_SECOND = 25e6
_COMPRESSION = 3.5
# Running text has about twice this share. The words of another language seldom reach half of it.
_FUNCTION_WORD_SHARE = 0.2
_FEWEST_JUDGED = 20
# In characters. Shorter documents are judged together with the others of their file.
_LONG_DOCUMENT = 1000
_SAMPLE_CHARACTERS = 20_000


@dataclass(frozen=True)
class CorpusReader:
    """A corpus that has been found but not yet read. It can be read any number of times.

    Attributes:
        doubts: Names the files that were left out. Every result must pass them on.
        screen: See `screened_by`.
    """

    items: list[CorpusFile | Document]
    lang: str = LANG
    encoding: str | None = None
    doubts: list[str] = field(default_factory=list)
    screen: Callable[[str, str], None] | None = None

    def screened_by(self, screen: Callable[[str, str], None]) -> "CorpusReader":
        """The same corpus, with the `doubtful_files` of each batch shown to `screen`."""
        return replace(self, screen=screen)

    def examine(self, doubtful: Mapping[str, str]) -> None:
        """Hand a batch's `doubtful_files` to the `screen`, which may refuse one."""
        for name, text in doubtful.items():
            if self.screen is not None:
                self.screen(name, text)

    @property
    def paths(self) -> list[Path]:
        """The files, for checking outputs against and for hashing."""
        return [item.path for item in self.items if isinstance(item, CorpusFile)]

    def documents(self) -> Iterator[Document]:
        """The documents, untokenised. A long one comes in pieces that share its name."""
        for part in self._parts():
            yield from part.documents()

    def batches(self) -> Iterator[Corpus]:
        """Tokenised batches of about 150,000 words. Memory stays flat on any corpus."""
        return self.map_batches(lambda batch: batch, processes=1)

    def map_parts(
        self,
        function: Callable[[list[Part]], R],
        *,
        processes: int | None = None,
        scheduler: str | None = None,
        saved: Checkpoints[R] | None = None,
        bytes_a_second: float = _TOKENISED_BYTES_A_SECOND,
    ) -> Generator[R, None, None]:
        """The function's result for each shard, in order; `map_shards` explains the options.

        The shards are the same for any number of processes, and a long file makes many.
        """
        size = sum(len(item.text) for item in self.items if isinstance(item, Document)) + sum(
            path.stat().st_size * (_COMPRESSION if path.suffix in COMPRESSED else 1)
            for path in self.paths
        )
        return map_shards(
            function,
            _shards(self._parts()),
            processes=processes,
            scheduler=scheduler,
            saved=saved,
            expected_seconds=size / bytes_a_second,
        )

    def map_documents(
        self,
        function: Callable[[list[Document]], R],
        *,
        processes: int | None = None,
        scheduler: str | None = None,
        saved: Checkpoints[R] | None = None,
    ) -> Iterator[R]:
        """The function's result for each untokenised batch, which is never empty."""
        return self.map_parts(
            lambda parts: function(documents_of(parts) or [Document("", "")]),
            processes=processes,
            scheduler=scheduler,
            saved=saved,
            bytes_a_second=_READ_BYTES_A_SECOND,
        )

    def map_batches(
        self,
        function: Callable[[Corpus], R],
        *,
        processes: int | None = None,
        scheduler: str | None = None,
    ) -> Iterator[R]:
        """The function's result for each tokenised batch. A corpus without words is an error."""
        work = partial(_apply_to_batch, function, self.lang, self.screen is not None)
        has_words = False
        for found, doubtful, result in self.map_parts(
            work, processes=processes, scheduler=scheduler
        ):
            self.examine(doubtful)
            has_words |= found
            yield result
        if not has_words:
            raise self.empty_error()

    def read(self) -> Corpus:
        """The whole corpus with its text: about 40 bytes a word, so for small corpora."""
        return join_pieces(concatenate(list(self.batches())))

    def read_keyed(
        self,
        *,
        preset: Preset = PRESET,
        terms: TermMatcher | None = None,
        processes: int | None = None,
        scheduler: str | None = None,
    ) -> KeyedText:
        """The whole corpus as keys alone: 4 bytes a word."""
        names: list[str] = []

        def parts() -> Iterator[KeyedText]:
            work = partial(_keys_and_names, preset=preset, terms=terms)
            for part, found in self.map_batches(work, processes=processes, scheduler=scheduler):
                names.extend(found)
                yield part

        text = concatenate_keyed(parts())
        if not len(text):
            raise self.empty_error()
        is_new = np.array([True, *map(str.__ne__, names, names[1:]), True])
        return replace(text, document_offsets=text.document_offsets[is_new])

    def sample(self, characters: int = 50_000) -> Iterator[str]:
        """The corpus's first text, which shows what language it is in."""
        for document in self.documents():
            yield document.text[:characters]
            if (characters := characters - len(document.text)) <= 0:
                return

    def fingerprint(self) -> str:
        """A hash of all that reading depends on, for the key of `parallel.checkpoints`."""
        digest = hashlib.sha256(ascii((self.lang, self.encoding)).encode())
        for item in self.items:
            digest.update(ascii((item.name, dict(item.metadata))).encode())
            if isinstance(item, CorpusFile):
                with item.path.open("rb") as file:
                    digest.update(hashlib.file_digest(file, "sha256").digest())
            else:
                digest.update(_content(item).encode())
        return digest.hexdigest()

    def empty_error(self) -> DistsemError:
        """The error for a corpus in which no word was found."""
        names = listed((item.name for item in self.items), 3)
        return DistsemError(
            f"The corpus is empty: there are no words in {names}. Give files of running text."
        )

    def _parts(self) -> Iterator[Part]:
        if len(self.items) == 1:
            return iter(track(self._parts_of(self.items[0]), "Reading"))
        return (part for item in track(self.items, "Reading") for part in self._parts_of(item))

    def _parts_of(self, item: CorpusFile | Document) -> Iterator[Part]:
        if isinstance(item, Document):
            return iter([ReadPart(item)])
        return read_parts(item, self.encoding)


def documents_of(parts: Iterable[Part]) -> list[Document]:
    """The documents of a shard."""
    return [document for part in parts for document in part.documents()]


def _shards(parts: Iterable[Part]) -> Iterator[list[Part]]:
    """Group parts into shards that are worth tokenising in one go."""
    shard: list[Part] = []
    characters = 0
    for part in parts:
        shard.append(part)
        characters += part.size
        if characters >= _BATCH_CHARACTERS:
            yield shard
            shard, characters = [], 0
    if shard:
        yield shard


def doubtful_files(batch: Corpus) -> dict[str, str]:
    """A sample of each file or document with too few function words to be in the language."""
    language = batch.language
    files = Coded.of(
        each.name if len(each.text) >= _LONG_DOCUMENT else each.file or each.name
        for each in batch.documents
    )
    kinds = batch.tokens.apply(
        lambda token: token.isalpha() * (1 + (language.key(token) in language.function_words)), int
    )
    words, function_words = (
        np.bincount(files.ids, np.diff(offsets_of(counted)[batch.document_offsets]))
        for counted in (kinds > 0, kinds > 1)
    )
    is_doubtful = (words >= _FEWEST_JUDGED) & (function_words < _FUNCTION_WORD_SHARE * words)
    samples: dict[str, str] = {}
    for number in np.flatnonzero(is_doubtful[files.ids] & bool(language.function_words)).tolist():
        text = samples.get(files[number], "") + batch.documents[number].text[:_SAMPLE_CHARACTERS]
        samples[files[number]] = text[:_SAMPLE_CHARACTERS] + "\n"
    return samples


def _apply_to_batch(
    function: Callable[[Corpus], R], lang: str, screening: bool, parts: list[Part]
) -> tuple[bool, dict[str, str], R]:
    batch = encode(documents_of(parts), lang)
    has_words = any(map(is_word, batch.tokens.values))
    return has_words, doubtful_files(batch) if screening else {}, function(batch)


def _keys_and_names(
    batch: Corpus, *, preset: Preset, terms: TermMatcher | None
) -> tuple[KeyedText, list[str]]:
    text = keyed_text(batch, preset=preset, terms=terms)
    return replace(text, positions=None), [each.name for each in batch.documents]


def _content(document: Document) -> str:
    given = document.annotation
    layers = (given.tokens, given.lemmas, given.pos, given.tags) if given else ()
    bounds = (given.starts, given.sentence_starts) if given else ()
    listed_layers = [None if layer is None else layer.tolist() for layer in (*layers, *bounds)]
    return ascii((document.text, document.offset, listed_layers))
