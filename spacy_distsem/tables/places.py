"""Find a word in running text, by its spelling and by the index that a table gives for it."""

import re
from collections.abc import Callable, Collection, Sequence
from functools import lru_cache, partial
from itertools import product
from typing import TypeAlias

from spacy_distsem.tables.cells import parse_number
from spacy_distsem.tables.names import fold
from spacy_distsem.tables.table import Table

Span: TypeAlias = tuple[int, int]

_SAMPLE = 200
_LEAST_FIT = 0.8
_INDEX_NAME = re.compile(r"idx|ind(ex|ices)|pos|offset|start|begin|from|loc|(token|word|verb)[in]")
_FIRST_NUMBER = re.compile(r"\d+(\.0)?")
# Chinese, Japanese and Thai leave no spaces between words.
UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")
_WORD = re.compile(r"\w+(?:-\w+)*")
_LETTERS = re.compile(r"\w+")
# What an index may count: stretches between spaces, tokens with or without punctuation, characters.
_UNITS = (*map(re.compile, (r"\S+", r"\w+(?:[-'’]\w+)*|\S", r"\w+|\S", r"\w+")), None)
_LONGEST_ENDING = 3


def spans_of(spellings: Collection[str], text: str, *, exact: bool = False) -> list[Span]:
    """Where any of `spellings` stands in `text`; failing that, a form that adds a short ending."""
    lowered = text.replace("İ", "i").lower()
    same: set[Span] = set()
    longer: set[Span] = set()
    for spelling in filter(None, spellings):
        word, stems, unspaced = _shapes(spelling)
        start = lowered.find(common := stems[-1][: len(word) - 1] or word)
        while start >= 0:
            is_first = unspaced or not lowered[start - 1 : start].isalnum()
            for stem in stems if is_first else ():
                if lowered.startswith(stem, start):
                    end = start + len(stem)
                    ending = _LETTERS.match(lowered, end)
                    if stem is word and (unspaced or not ending):
                        same.add((start, end))
                    elif ending and len(ending[0]) <= _LONGEST_ENDING and len(word) > 1:
                        longer.add((start, ending.end()))
            start = lowered.find(common, start + 1)
    return sorted(same if same or exact else longer)


@lru_cache(maxsize=10_000)
def _shapes(spelling: str) -> tuple[str, tuple[str, ...], bool]:
    """The word, the stems that take endings (`mak-ing`, `carri-ed`, `runn-ing`), and its script."""
    word = spelling.replace("İ", "i").lower()
    changed = {"e": word[:-1] + "i", "y": word[:-1] + "i"}.get(word[-1], word + word[-1])
    return word, (word, changed) if len(word) > 2 else (word,), bool(UNSPACED.search(word))


def sample_of(rows: int) -> range:
    """Rows from across a table, on which to judge a column."""
    return range(0, rows, max(rows // _SAMPLE, 1))


def read_index(
    table: Table, texts: Sequence[str], spans: Sequence[list[Span]]
) -> Callable[[int], Span | None] | None:
    """What gives the word that each row's index points to, if a column is such an index.

    Indexes count words or characters, from 0 or from 1. The way that lands on `spans` is taken,
    and none if two ways do so equally often.
    """
    located = [row for row, found in enumerate(spans) if found]
    rows = [located[n] for n in sample_of(len(located))]
    readings = []
    for name, position in zip(table.columns, table.positions, strict=True):
        for unit, first in product(_UNITS, (0, 1)) if _INDEX_NAME.search(fold(name)) else ():
            pointer = partial(_pointed, table, texts, position, unit, first)
            landed = [overlapping(spans[row], pointer(row)) for row in rows]
            readings.append((len(rows) - landed.count(None), landed, pointer))
    if not readings:
        return None
    fit, landed, pointer = max(readings, key=lambda each: each[0])
    disputed = any(other != landed for rival, other, _ in readings if rival == fit)
    return pointer if fit and fit >= _LEAST_FIT * len(rows) and not disputed else None


def overlapping(spans: list[Span], place: Span | None) -> Span | None:
    """The one of `spans` that `place` touches."""
    return next((s for s in spans if place and s[0] < place[1] and place[0] < s[1]), None)


def _pointed(
    table: Table,
    texts: Sequence[str],
    position: int,
    unit: re.Pattern[str] | None,
    first: int,
    row: int,
) -> Span | None:
    if not (given := _FIRST_NUMBER.search(table.rows[row][position][:12])):
        return None
    index, text = int(parse_number(given[0])) - first, texts[row]
    if unit is None:
        is_start = index >= 0 and not text[max(index - 1, 0) : index].isalnum()
        word = _WORD.match(text, index) if is_start else None
    else:
        token = next((found for n, found in enumerate(unit.finditer(text)) if n == index), None)
        word = token and _WORD.search(text, *token.span())
    return word.span() if word else None
