"""Plain text of any length, without Project Gutenberg's boilerplate."""

import re
from collections.abc import Iterable, Iterator
from typing import IO

from spacy_distsem.errors import DistsemError
from spacy_distsem.text.document import Document
from spacy_distsem.text.formats.opening import open_text
from spacy_distsem.text.sources import CorpusFile

# Below spaCy's limit of a million characters for one Doc.
PIECE_CHARACTERS = 500_000

_BOOK_START = re.compile(
    r"^\ufeff?\*{3} ?START OF (?:THE|THIS) PROJECT GUTENBERG[^*]{0,300}\*{3}\s*"
    r"(?:(?:Produced by|E-text prepared by)(?:.*\S.*\n){1,8}\s*)?",
    re.MULTILINE | re.IGNORECASE,
)
_BOOK_END = re.compile(
    r"^(?:\*{3} ?)?End of (?:the |this )?Project Gutenberg", re.MULTILINE | re.IGNORECASE
)
_CUTS = [re.compile(rf"(?s:.*){cut}") for cut in (r"\n\r?\n", r"[.!?]\s", r"[\r\n]", r"\s")]


def read_plain(file: CorpusFile, encoding: str | None = None) -> Iterator[Document]:
    """A file's text in pieces that end with a paragraph. An empty file gives one empty piece."""
    with open_text(file.path, encoding) as stream:
        for offset, text in _without_boilerplate(_pieces(stream, file.name)):
            yield Document(file.name, text, file.metadata, offset)


def _pieces(stream: IO[str], name: str) -> Iterator[str]:
    text = stream.read(PIECE_CHARACTERS).removeprefix("\ufeff")
    while more := stream.read(PIECE_CHARACTERS - len(text) + 1):
        text += more
        cut = next(filter(None, (pattern.match(text) for pattern in _CUTS)), None)
        if cut is None:
            raise DistsemError(
                f"{name} has {PIECE_CHARACTERS:,} characters with no space or line break. If it "
                "is text, add line breaks; if not, take it out of the corpus."
            )
        yield text[: cut.end()]
        text = text[cut.end() :]
    yield text


def _without_boilerplate(pieces: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Each stretch of the text proper, with its offset. A file may hold several books."""
    offset = 0
    in_text = True
    for piece in pieces:
        position = 0
        if "gutenberg" not in piece.lower():
            if in_text:
                yield offset, piece
            position = len(piece)
        elif offset == 0 and (start := _BOOK_START.search(piece)):
            end = _BOOK_END.search(piece)
            in_text = end is not None and end.start() < start.start()
        while position < len(piece):
            marker = (_BOOK_END if in_text else _BOOK_START).search(piece, position)
            if in_text:
                yield offset + position, piece[position : marker.start() if marker else None]
            if marker is None:
                break
            position, in_text = marker.end(), not in_text
        offset += len(piece)
