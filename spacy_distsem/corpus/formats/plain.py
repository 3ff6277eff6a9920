"""Plain text of any length, without Project Gutenberg's boilerplate."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import IO

from spacy_distsem.core.errors import DistsemError
from spacy_distsem.corpus.formats.opening import BYTE_ORDER_MARK, open_text
from spacy_distsem.corpus.formats.parts import PIECE_CHARACTERS, CorpusFile, ReadPart, stretches

_CUTS = (r"\n\r?\n", r"[.!?]\s", r"[\r\n]", r"\s", "[。！？]")

_CREDITS = r"\s*(?:(?:Produced by|E-text prepared by)(?:.*\S.*\n){1,8}\s*)?"
_FLAGS = re.MULTILINE | re.IGNORECASE
_BOOK_START = re.compile(
    r"^\ufeff? *\*{3} ?START OF (?:THE|THIS) PROJECT GUTENBERG[^*]{0,300}\*{3}" + _CREDITS, _FLAGS
)
# Until 2003 the licence came first, and its end was the only mark.
_OLD_BOOK_START = re.compile(r"^\*END\*? ?THE SMALL PRINT.*\n" + _CREDITS, _FLAGS)
_BOOK_END = re.compile(r"^ *(?:\*{3} ?)?End of (?:the |this )?Project Gutenberg", _FLAGS)
# A licence and the next book's header are at most half of this together.
_LONGEST_BOILERPLATE = 60_000


def read_plain(file: CorpusFile, encoding: str | None = None) -> Iterator[ReadPart]:
    """A file's text in pieces that end with a paragraph. An empty file gives one empty piece."""
    origin = file.origin()
    with open_text(file.path, encoding) as stream:
        for offset, text in _without_boilerplate(text_pieces(stream, file.name), file.name):
            yield ReadPart(replace(origin, text=text, offset=offset))


def text_pieces(stream: IO[str], name: str) -> Iterator[str]:
    """Running text, cut after a paragraph if possible, or else after a sentence or a word."""

    def too_long(line: int) -> str:
        return (
            f"{name}, line {line}: {PIECE_CHARACTERS:,} characters have no space or line break. "
            "If this is text, add line breaks; if not, take it out of the corpus."
        )

    pieces = stretches(stream, PIECE_CHARACTERS, _CUTS, PIECE_CHARACTERS, too_long)
    yield next(pieces).text.removeprefix(BYTE_ORDER_MARK)
    yield from (piece.text for piece in pieces)


def _without_boilerplate(pieces: Iterable[str], name: str) -> Iterator[tuple[int, str]]:
    """Each stretch of the text proper, with its offset. A file may hold several books."""
    offset = text_end = 0
    in_book = False
    in_text = True

    def skip_to(position: int) -> None:
        if position - text_end > _LONGEST_BOILERPLATE:
            raise DistsemError(
                f"{name} has other text besides Project Gutenberg books, near character "
                f"{text_end:,}. Put that text in a file of its own."
            )

    for piece in pieces:
        position = 0
        if not in_book and "gutenberg" in piece.lower():
            start = _BOOK_START.search(piece) or _OLD_BOOK_START.search(piece)
            if start:
                skip_to(offset + start.start())
                position, in_book = start.end(), True
        if not in_book:
            yield offset, piece
        while in_book and position < len(piece):
            marker = (_BOOK_END if in_text else _BOOK_START).search(piece, position)
            end = marker.start() if marker else len(piece)
            if in_text:
                yield offset + position, piece[position:end]
                text_end = offset + end
            skip_to(offset + end)
            position = marker.end() if marker else end
            in_text ^= marker is not None
        offset += len(piece)
