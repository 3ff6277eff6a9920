"""The full-text downloads of COCA, COHA and their kin: linear text, and word/lemma/PoS (wlp).

`@@123` or `##123` begins a text, `<p>` a paragraph, and a run of `@` stands for words taken out.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from spacy_distsem.core.coded import Coded
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.corpus.document import Document
from spacy_distsem.corpus.formats.opening import open_text
from spacy_distsem.corpus.formats.parts import (
    LONGEST_RECORD,
    PIECE_CHARACTERS,
    CorpusFile,
    Format,
    TokenLines,
    annotated,
    join_tokens,
    known_values,
    lines_of,
    new_document,
    stretches,
)

_ID = r"(?:@@|##)(\d+)"
_TEXT_START = re.compile(rf"{_ID}(?:\s+|$)")
_WLP_START = re.compile(rf"(?:\d+\t){{0,2}}{_ID}(?:\t[^\t ]*){{0,2}}")
_WLP_LINE = re.compile(r"(\d{3,})\t(?:\d+\t)?[^\t]+\t[^\t]*\t[^\tA-Z]+")
_HEADER = "textID\t"
# Paragraphs, headings, and the names of speakers.
_MARKER = re.compile(r"</?[ph]>|@!.+", re.IGNORECASE)
_BEFORE_WORD = r"\n(?=(?:\d+\t){0,2}+[^@\t\n]+\t)"
_CUTS = {
    "coca": (rf"\n(?={_ID}\s)", r" [.!?] ", r"[^@] (?=[^@])"),
    "wlp": (rf"\n(?=(?:\d+\t){{0,2}}{_ID}\s)", r"[\n\t][.!?]\t.*\n", _BEFORE_WORD),
}


def coca_format(lines: Sequence[str]) -> Format | None:
    """Which of the two layouts a file's first lines are in, if either."""
    rows = [line for line in lines[:20] if line.strip() and not line.startswith(_HEADER)]
    if len(rows) > 1 and _WLP_START.fullmatch(rows[0]) and rows[1].count("\t") in (2, 3, 4):
        return "wlp"
    # An excerpt may begin within a text, whose number is then on every line.
    numbers = [found and found[1] for found in map(_WLP_LINE.fullmatch, rows[:3])]
    if len(numbers) == 3 and numbers[0] and len(set(numbers)) == 1:
        return "wlp"
    # "##1 Introduction" is a heading in Markdown.
    return "coca" if rows and re.match(r"(@@|##\d\d)\d+(\s|$)", rows[0]) else None


def read_coca(file: CorpusFile, encoding: str | None = None) -> Iterator["CocaPart"]:
    """A file in parts that end with a text if possible, or else with a sentence."""

    def too_long(line: int) -> str:
        return (
            f"{file.name}, line {line}: a token runs past {LONGEST_RECORD:,} characters. Mend the "
            "line."
        )

    start = origin = file.origin()
    is_wlp = file.format == "wlp"
    size = file.part_size(PIECE_CHARACTERS * (4 if is_wlp else 1))
    with open_text(file.path, encoding) as stream:
        for stretch in stretches(stream, size, _CUTS[file.format], LONGEST_RECORD, too_long):
            part = CocaPart(stretch, origin, start, is_wlp)
            start = part.next_start()
            yield part


@dataclass(frozen=True)
class CocaPart(TokenLines):
    """A document for each text, whose number is its `id`."""

    is_wlp: bool

    @property
    def size(self) -> int:
        return len(self.stretch.text) // (4 if self.is_wlp else 1)

    def parse(self) -> tuple[list[Document], list[int]]:
        starts, bounds = [self.start], [0]
        cells: list[str] = []
        current = ""
        for number, line in enumerate(lines_of(self.stretch.text), self.stretch.first_line):
            if not line or line.isspace() or line.startswith(_HEADER):
                continue
            text_id, found = self._wlp_cells(line, number) if self.is_wlp else _tokens(line)
            is_marked = not (self.is_wlp and found)
            if text_id and (is_marked or text_id != (current or self._continued_id())):
                is_first = self.stretch.first_line == 1 and len(starts) == 1 and not cells
                place = None if is_first else number
                starts.append(new_document(self.origin, place, {"id": text_id}))
                bounds.append(len(cells))
                current = text_id
            cells += found
        texts = zip(starts, pairwise([*bounds, len(cells)]), strict=True)
        return [
            self._document(start, cells[first:last])
            for start, (first, last) in texts
            if last > first or start is not self.start
        ], []

    def _continued_id(self) -> str:
        return self.start.metadata.get("id", "")

    def _wlp_cells(self, line: str, number: int) -> tuple[str, list[str]]:
        """The text's number, if the line has it, and any word with its lemma and tag."""
        if ("@@" in line or "##" in line) and (marker := _WLP_START.fullmatch(line)):
            return marker[1], []
        cells = line.split("\t")
        if not 3 <= len(cells) <= 5:
            raise DistsemError(
                f"{self.origin.name}, line {number}: the line should end with a word, its lemma "
                f"and its tag, separated by tabs, but is {line[:60]!r}. Mend the line."
            )
        return cells[0] if len(cells) > 3 else "", cells[-3:]

    def _document(self, start: Document, cells: list[str]) -> Document:
        words = Coded.of(cells[::3] if self.is_wlp else cells).map(str.strip)
        is_at = np.pad(words.apply("@".__eq__, bool), 1)
        dropped = is_at[1:-1] & (is_at[:-2] | is_at[2:])
        dropped |= words.apply(lambda word: not word or bool(_MARKER.fullmatch(word)), bool)
        kept = np.flatnonzero(~dropped)
        # The words on either side of what is dropped were no neighbours.
        gaps = Coded([" ", "\n\n"], np.append(dropped, False)[kept + 1].astype(np.int32))
        words = words.take(kept)
        text, starts = join_tokens(words.tolist(), gaps.tolist())
        if not self.is_wlp:
            return annotated(start, text, words, starts)
        lemmas, tags = (known_values(cells[n::3], ("<nul>", "\0")).take(kept) for n in (1, 2))
        return annotated(start, text, words, starts, lemmas=lemmas, tags=tags)


def _tokens(line: str) -> tuple[str, list[str]]:
    marker = _TEXT_START.match(line)
    return (marker[1], line[marker.end() :].split()) if marker else ("", line.split())
