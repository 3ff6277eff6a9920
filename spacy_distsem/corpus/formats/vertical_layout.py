"""Which column of a vertical file is which. The format itself does not say."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from spacy_distsem.core.coded import Coded
from spacy_distsem.corpus.formats.parts import UNIVERSAL
from spacy_distsem.language.pos import is_known_tagset

COLUMN_NAMES = re.compile(r"(<!-- *#vrt +positional-attributes: *)(.*?)( *-->)")
MISSING = ("_", "__UNDEF__", "<unknown>", "&lt;unknown&gt;", "@card@")
# Sketch Engine's `lempos` is a lemma with a letter for its part of speech.
LEMPOS = re.compile(r"(.+)-[a-z]")

_DOCUMENT = re.compile(r"\s*<(doc|text|document|bncdoc|article|file)[\s>]")
_SAMPLE_LINES = 20_000
_ENOUGH_WORDS = 200
_MULTIWORD_SHARE = 0.1


@dataclass(frozen=True)
class Layout:
    """The places of the columns that we read, and the element that marks a document.

    Attributes:
        names: The columns' names, if a `#vrt positional-attributes` comment gives them.
    """

    width: int
    document: str | None
    names: tuple[str, ...] = ()
    word: int = 0
    lemma: int | None = None
    pos: int | None = None
    tag: int | None = None
    is_lempos: bool = False


def is_markup(line: str) -> bool:
    """Whether a line is a tag or a comment. A token may begin with `<` too."""
    line = line.strip()
    if len(line) < 3 or line[0] != "<" or line[-1] != ">":
        return False
    return "\t" not in line or '="' in line.partition("\t")[0]


def is_vertical(lines: Sequence[str]) -> bool:
    """Whether lines have a token each: between tags, or with a column of tags beside it."""
    rows = _token_rows(lines)
    markup = list(filter(is_markup, lines))
    if any(COLUMN_NAMES.match(line) for line in markup):
        return True
    layout = find_layout(lines)
    if not rows or not has_single_words(lines, layout):
        return False
    if markup and len(rows) > 1 and not any("</" in row[0] for row in rows):
        return True
    is_even = fmean(len(row) == layout.width for row in rows) >= 0.9
    return is_even and (layout.pos is not None or layout.tag is not None)


def has_single_words(lines: Sequence[str], layout: Layout) -> bool:
    """Whether the column of words seldom holds more than one."""
    words = [
        "".join(row[layout.word : layout.word + 1]) for row in _token_rows(lines[:_SAMPLE_LINES])
    ]
    return sum(len(word.split()) > 1 for word in words) <= _MULTIWORD_SHARE * len(words)


def _token_rows(lines: Sequence[str]) -> list[list[str]]:
    return [line.split("\t") for line in lines if line.strip() and not is_markup(line)]


def find_layout(lines: Sequence[str]) -> Layout:
    """Take the columns' names from the file if it has them, or else judge by their contents."""
    lines = lines[:_SAMPLE_LINES]
    document = next((found[1] for found in map(_DOCUMENT.match, lines) if found), None)
    declared = next(filter(None, map(COLUMN_NAMES.match, lines)), None)
    names = tuple(name.rstrip("/") for name in declared[2].split()) if declared else ()
    rows = _token_rows(lines)
    width = max(len(names), *map(len, rows), 1)
    columns = [[row[n].strip() if n < len(row) else "" for row in rows] for n in range(width)]

    def named(*options: str) -> list[int]:
        return [names.index(name) for name in options if name in names]

    # Some corpora number their texts and tokens in the first columns.
    unnumbered = [n for n in range(width) if not all(map(str.isdigit, columns[n]))]
    word = [*named("word"), *unnumbered, 0][0]
    others = [n for n in range(width) if n != word and set(columns[n]) - {"", *MISSING}]
    if names:
        lemmas, tagged = named("lemma", "hw", "lempos"), named("upos", "pos", "tag", "xpos", "c5")
    else:
        lemmas = [n for n in others if _are_lemmas(columns[n], columns[word])]
        tagged = [n for n in others if n not in lemmas and _are_tags(columns[n])]
    # Our own output names all its columns, and the first documents may leave some of them empty.
    pos = next((n for n in tagged if UNIVERSAL.issuperset(set(columns[n]) - {"_"})), None)
    tag = next((n for n in tagged if n != pos), None)
    lemma = next(iter(lemmas), None)
    return Layout(
        width,
        document,
        names,
        word,
        lemma,
        pos,
        tag,
        is_lempos=lemma is not None and _share_of_lempos(columns[lemma]) > 0.8,
    )


def _share_of_lempos(cells: list[str]) -> float:
    return fmean(bool(LEMPOS.fullmatch(cell)) for cell in cells or [""])


def _are_lemmas(cells: list[str], words: list[str]) -> bool:
    """Lemmas mostly begin as their words do. A column of the words in lower case is not one."""
    pairs = [
        (cell.lower(), word.lower())
        for cell, word in zip(cells, words, strict=True)
        if word.isalpha()
    ]
    if not pairs or (len(pairs) >= _ENOUGH_WORDS and all(cell == word for cell, word in pairs)):
        return False
    return fmean(cell[:1] == word[:1] and cell[:2] in word for cell, word in pairs) >= 0.5 or (
        _share_of_lempos(cells) > 0.8 and fmean(cell[:1] == word[:1] for cell, word in pairs) >= 0.5
    )


def _are_tags(cells: list[str]) -> bool:
    codes = fmean(cell[:1].isupper() and cell.isascii() and " " not in cell for cell in cells)
    shouted = fmean(cell[:2].isupper() for cell in cells)
    repeats = len(cells) >= _ENOUGH_WORDS and len(set(cells)) <= len(cells) / 3
    return is_known_tagset(Coded.of(cells)) or (codes >= 0.6 and (shouted >= 0.6 or repeats))
