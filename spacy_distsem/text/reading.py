"""Reading a corpus: as a stream of batches, whole, or as bare keys."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias, TypeVar

import numpy as np

from spacy_distsem.defaults import LANG, PRESET, Preset
from spacy_distsem.errors import DistsemError
from spacy_distsem.parallel import Checkpoints, map_shards
from spacy_distsem.progress import track
from spacy_distsem.tables.reading import TableSource
from spacy_distsem.text.corpus import Corpus, concatenate, encode, join_pieces
from spacy_distsem.text.document import Document
from spacy_distsem.text.formats.dispatch import read_file
from spacy_distsem.text.keyed import KeyedText, concatenate_keyed, keyed_text
from spacy_distsem.text.keys import is_word
from spacy_distsem.text.sources import CorpusFile, corpus_files
from spacy_distsem.text.terms import TermMatcher

R = TypeVar("R")
CorpusSource: TypeAlias = str | Path | Document | Iterable[str | Path | Document]

_BATCH_CHARACTERS = 1_500_000


@dataclass(frozen=True)
class CorpusReader:
    """A corpus that has been found but not yet read. It can be read any number of times."""

    items: list[CorpusFile | Document]
    lang: str = LANG
    encoding: str | None = None

    @property
    def paths(self) -> list[Path]:
        """The files, for checking outputs against and for hashing."""
        return [item.path for item in self.items if isinstance(item, CorpusFile)]

    def documents(self) -> Iterator[Document]:
        """The documents, untokenised. A long one comes in pieces that share its name."""
        for item in track(self.items, "Reading"):
            yield from [item] if isinstance(item, Document) else read_file(item, self.encoding)

    def map_documents(
        self,
        function: Callable[[list[Document]], R],
        *,
        processes: int | None = None,
        scheduler: str | None = None,
        saved: Checkpoints[R] | None = None,
    ) -> Iterator[R]:
        """The function's result for each untokenised batch, in order; see `map_shards`."""
        shards = batched(self.documents())
        return map_shards(function, shards, processes=processes, scheduler=scheduler, saved=saved)

    def map_batches(
        self,
        function: Callable[[Corpus], R],
        *,
        processes: int | None = None,
        scheduler: str | None = None,
        saved: Checkpoints[R] | None = None,
    ) -> Iterator[R]:
        """The same for each tokenised batch."""
        lang = self.lang
        return self.map_documents(
            lambda documents: function(encode(documents, lang)),
            processes=processes,
            scheduler=scheduler,
            saved=saved,
        )

    def fingerprint(self) -> str:
        """A hash of all that reading depends on, for the key of `parallel.checkpoints`."""
        digest = hashlib.sha256(ascii((self.lang, self.encoding)).encode())
        for item in self.items:
            digest.update(ascii((item.name, dict(item.metadata))).encode())
            if isinstance(item, CorpusFile):
                with item.path.open("rb") as file:
                    digest.update(hashlib.file_digest(file, "sha256").digest())
            else:
                digest.update(item.text.encode("utf-8", "surrogatepass"))
        return digest.hexdigest()

    def batches(self) -> Iterator[Corpus]:
        """Tokenised batches of about 300,000 words. Memory stays flat on any corpus."""
        has_words = False
        for documents in batched(self.documents()):
            batch = encode(documents, self.lang)
            has_words = has_words or any(map(is_word, batch.tokens.values))
            yield batch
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
            for batch in self.batches():
                names.extend(document.name for document in batch.documents)
                yield keyed_text(batch, preset=preset, terms=terms)

        text = concatenate_keyed(parts())
        if not len(text):
            raise self.empty_error()
        is_new = np.array([True, *map(str.__ne__, names, names[1:]), True])
        return replace(text, document_offsets=text.document_offsets[is_new])

    def empty_error(self) -> DistsemError:
        """The error for a corpus in which no word was found."""
        names = ", ".join(item.name for item in self.items[:3])
        more = f" and {len(self.items) - 3} more" if len(self.items) > 3 else ""
        return DistsemError(
            f"The corpus is empty: there are no words in {names}{more}. Give files of running text."
        )


def open_corpus(
    source: CorpusSource,
    *,
    metadata: TableSource | None = None,
    lang: str = LANG,
    encoding: str | None = None,
) -> CorpusReader:
    """Find a corpus's files, or take `Document`s that are already in memory."""
    given = [source] if isinstance(source, str | Path | Document) else list(source)
    documents = [item for item in given if isinstance(item, Document)]
    paths = [item for item in given if isinstance(item, str | Path)]
    if len(given) not in (len(documents), len(paths)):
        raise DistsemError(
            "A corpus is a list of paths, or a list of texts, each as "
            "spacy_distsem.Document(name, text)."
        )
    if len({document.name for document in documents}) < len(documents):
        raise DistsemError("Two documents share a name. Give each its own.")
    return CorpusReader([*(documents or corpus_files(paths, metadata))], lang.lower(), encoding)


def batched(documents: Iterable[Document]) -> Iterator[list[Document]]:
    """Group documents into batches that are worth tokenising in one go."""
    batch: list[Document] = []
    characters = 0
    for document in documents:
        batch.append(document)
        characters += len(document.text)
        if characters >= _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
