"""Running text of any length: plain, or with a tag on each word, as `cold_JJ` or `cold/JJ`."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import IO

from spacy_distsem.core.coded import Coded
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.corpus.formats.opening import BYTE_ORDER_MARK, open_text
from spacy_distsem.corpus.formats.parts import (
    PIECE_CHARACTERS,
    CorpusFile,
    ReadPart,
    annotated,
    continued,
    join_tokens,
    stretches,
)
from spacy_distsem.language.pos import is_known_tagset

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
_MARKUP = re.compile(r"</?[A-Za-z][\w:-]*(?: [^<>\n]*)?>")
_PARAGRAPH_END = re.compile(r"\n\s*\n")
_FEWEST_TOKENS = 4


def read_plain(file: CorpusFile, encoding: str | None = None) -> Iterator[ReadPart]:
    """A file's text in pieces that end with a paragraph. An empty file gives one empty piece."""
    origin = file.origin()
    with open_text(file.path, encoding) as stream:
        for offset, text in _without_boilerplate(_text_pieces(stream, file), file.name):
            yield ReadPart(replace(origin, text=text, offset=offset))


def _text_pieces(stream: IO[str], file: CorpusFile) -> Iterator[str]:
    """Running text, cut after a paragraph if possible, or else after a sentence or a word."""

    def too_long(line: int) -> str:
        return (
            f"{file.name}, line {line}: {PIECE_CHARACTERS:,} characters have no space or line "
            "break. If this is text, add line breaks; if not, take it out of the corpus."
        )

    pieces = stretches(stream, file.part_size(PIECE_CHARACTERS), _CUTS, PIECE_CHARACTERS, too_long)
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


def tag_separator(sample: str) -> str | None:
    """The character between word and tag, if nine words in ten have one."""
    chunks = _MARKUP.sub(" ", sample).split()
    for separator in "_/":
        split = (chunk.rpartition(separator) for chunk in chunks)
        tags = [tag for word, _, tag in split if word and tag]
        if len(tags) >= max(0.9 * len(chunks), _FEWEST_TOKENS) and (
            sum(not tag.islower() for tag in tags) >= 0.9 * len(tags)
            or is_known_tagset(Coded.of(tags))
        ):
            return separator
    return None


def read_tagged(file: CorpusFile, encoding: str | None = None) -> Iterator[ReadPart]:
    """The words alone are the text. Tags in angle brackets, such as `<s>`, are left out."""
    start = file.origin()
    separator = None
    with open_text(file.path, encoding) as stream:
        for piece in _text_pieces(stream, file):
            separator = separator or tag_separator(piece[:5000]) or max("_/", key=piece.count)
            words, tags = [], []
            gaps: list[str] = []
            for paragraph in _PARAGRAPH_END.split(_MARKUP.sub(" ", piece)):
                if gaps:
                    gaps[-1] = "\n\n"
                for chunk in paragraph.split():
                    word, _, tag = chunk.rpartition(separator)
                    words.append(word or chunk)
                    tags.append(tag if word else "")
                    gaps.append(" ")
            text, starts = join_tokens(words, gaps)
            document = annotated(start, text, Coded.of(words), starts, tags=Coded.of(tags))
            yield ReadPart(document)
            start = continued(document)
