"""What all readers share: files in parts, and documents from the tokens that a corpus brings.

Cutting a file is cheap and done in one process; workers parse the parts.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import IO, Literal

import numpy as np

from spacy_distsem.core.coded import Coded, Positions, offsets_of
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.corpus.document import Annotation, Document
from spacy_distsem.corpus.formats.opening import BYTE_ORDER_MARK
from spacy_distsem.language.pos import UNIVERSAL_TAGS, Tagset, find_tagset, universal_tags

Format = Literal[
    "plain", "tagged", "xml", "conllu", "vertical", "coca", "wlp", "jsonl", "docbin", "table"
]

# Below spaCy's limit of a million characters for one Doc.
PIECE_CHARACTERS = 500_000
PIECE_TOKENS = 100_000
# Of a line or a sentence in the formats that have a record or a token on each line.
LONGEST_RECORD = 20_000_000
_SAMPLE_FRACTION = 25
UNIVERSAL = frozenset({*UNIVERSAL_TAGS, ""})


@dataclass(frozen=True)
class CorpusFile:
    """A file, its name within the corpus, its format, and its row of the metadata table.

    Attributes:
        tagset: That of the corpus, if it has tags to go by.
        is_sampled: Whether only its start is wanted, so that its parts should be small.
    """

    path: Path
    name: str
    format: Format = "plain"
    metadata: dict[str, str] = field(default_factory=dict)
    tagset: Tagset | None = None
    is_sampled: bool = False

    def part_size(self, usual: int) -> int:
        """How much of the file to read at a time."""
        return usual // _SAMPLE_FRACTION + 1 if self.is_sampled else usual

    def origin(self) -> Document:
        """The file as an empty document, which unlike a path can go to any machine."""
        return Document(self.name, "", self.metadata, file=self.name, tagset=self.tagset)


def new_document(origin: Document, place: int | None, metadata: Mapping[str, str]) -> Document:
    """An empty document at a line or place of a file, or at its start. Table cells win."""
    name = origin.name if place is None else f"{origin.name}:{place}"
    given = {key: value for key, value in origin.metadata.items() if value or key not in metadata}
    return Document(name, "", {**metadata, **given}, file=origin.file, tagset=origin.tagset)


def continued(document: Document) -> Document:
    """The empty start of the piece that follows this one."""
    return replace(document, text="", offset=document.offset + len(document.text), annotation=None)


class Part(ABC):
    """Some of a file, and all that is needed to read it."""

    @property
    @abstractmethod
    def size(self) -> int:
        """Roughly how many characters of running text the part holds."""

    @abstractmethod
    def documents(self) -> list[Document]:
        """The documents, of which the first and the last may be pieces."""


@dataclass(frozen=True)
class ReadPart(Part):
    """A piece that is already read."""

    document: Document

    @property
    def size(self) -> int:
        return len(self.document.text)

    def documents(self) -> list[Document]:
        return [self.document]


@dataclass(frozen=True)
class Stretch:
    """Text between two cuts. `rank` is the place, in the order of choice, of the cut at its end."""

    text: str
    first_line: int
    rank: int
    is_last: bool = False


def stretches(
    stream: IO[str], size: int, cuts: Sequence[str], limit: int, too_long: Callable[[int], str]
) -> Iterator[Stretch]:
    """Cut a stream about every `size` characters, after the last match of the best of `cuts`.

    Where none matches, a stretch grows to `limit`. `too_long` words the error for a line number.
    """
    patterns = [re.compile(rf"(?s:.*){cut}") for cut in cuts]
    text = stream.read(size)
    line = 1
    while more := stream.read(max(size - len(text), 1)):
        text += more
        while not (cut := _best_cut(patterns, text)):
            if len(text) > limit:
                raise DistsemError(too_long(line))
            if not (more := stream.read(min(len(text), limit + 1 - len(text)))):
                yield Stretch(text, line, 0, is_last=True)
                return
            text += more
        rank, end = cut
        if end == len(text) and not (text := text + stream.read(1))[end:]:
            break
        yield Stretch(text[:end], line, rank)
        line += text.count("\n", 0, end)
        text = text[end:]
    yield Stretch(text, line, 0, is_last=True)


def _best_cut(patterns: list[re.Pattern[str]], text: str) -> tuple[int, int] | None:
    matches = enumerate(pattern.match(text) for pattern in patterns)
    return next(((rank, match.end()) for rank, match in matches if match), None)


def lines_of(text: str) -> list[str]:
    """The lines without their ends. Unlike `splitlines`, it takes no other character for one."""
    return text.removeprefix(BYTE_ORDER_MARK).replace("\r\n", "\n").split("\n")


@dataclass(frozen=True)
class TokenLines(Part):
    """Lines of a file that has a token on each line.

    Attributes:
        origin: The file, as `CorpusFile.origin` gives it.
        start: The empty start of the document to which the first lines belong.
    """

    stretch: Stretch
    origin: Document
    start: Document

    @property
    def size(self) -> int:
        return len(self.stretch.text) // 5

    @abstractmethod
    def parse(self) -> tuple[list[Document], list[int]]:
        """The documents, and the index of each token's line in the stretch."""

    @cached_property
    def parsed(self) -> tuple[list[Document], list[int]]:
        """What `parse` gives, worked out once."""
        return self.parse()

    def documents(self) -> list[Document]:
        return self.parsed[0]

    def next_start(self) -> Document:
        """The `start` of the next part. Only a cut within a document needs this one parsed."""
        documents = self.documents() if self.stretch.rank else []
        return continued(documents[-1]) if documents else self.origin


def join_tokens(words: Sequence[str], gaps: Sequence[str]) -> tuple[str, Positions]:
    """The text of words that are each followed by a gap, and where each word starts."""
    pieces = list(chain.from_iterable(zip(words, gaps, strict=True)))
    return "".join(pieces), offsets_of(np.fromiter(map(len, pieces), np.int64))[:-1:2]


def annotated(
    start: Document,
    text: str,
    words: Coded,
    starts: Positions,
    *,
    sentence_starts: Sequence[int] | Positions | None = None,
    lemmas: Coded | None = None,
    pos: Coded | None = None,
    tags: Coded | None = None,
) -> Document:
    """Fill an empty document. A layer that is blank throughout counts as missing.

    A `pos` layer that is not in UD tags is taken as the corpus's own tags.
    """
    if not len(words):
        return replace(start, text=text)
    lemmas, pos, tags = (
        layer if layer is not None and any(layer.values) else None for layer in (lemmas, pos, tags)
    )
    source = tags
    if pos is not None and not UNIVERSAL.issuperset(pos.values):
        source, pos, tags = pos, None, tags or pos
    if pos is None and source is not None:
        tagset = find_tagset(source, words, start.tagset)
        pos = None if tagset == "unknown" else universal_tags(source, words, tagset)
    firsts = None
    if sentence_starts is not None:
        firsts = np.asarray(sentence_starts, np.int64)
        firsts = firsts[firsts < len(words)]
    annotation = Annotation(words, starts, firsts, lemmas, pos, tags)
    return replace(start, text=text, annotation=annotation)


def known_values(layer: Sequence[str], missing: Sequence[str] = ("_",)) -> Coded:
    """A layer with "" in place of the marks for a missing value."""
    return Coded.of(layer).map(lambda value: "" if value in missing else value)
