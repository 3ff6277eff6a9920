"""Find a word in running text, by its spelling and by the index that a table gives for it."""

import re
from collections.abc import Callable, Collection, Sequence
from functools import lru_cache, partial
from itertools import product
from typing import TypeAlias

from spacy_distsem.language.language import language_for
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
_ENDING = re.compile(r"\w{1,3}\b")
# What an index may count: stretches between spaces, tokens with or without punctuation, characters.
_UNITS = (*map(re.compile, (r"\S+", r"\w+(?:[-'’]\w+)*|\S", r"\w+|\S", r"\w+")), None)


def spans_of(
    spellings: Collection[str], text: str, *, lang: str, exact: bool = False
) -> list[Span]:
    """Where any of `spellings` stands in `text`; failing that, unless `exact`, a form of one."""
    lowered = _lower(text)
    spans = []
    for word in map(_lower, filter(None, spellings)):
        start = lowered.find(word)
        while start >= 0:
            end = start + len(word)
            is_joined = lowered[start - 1 : start].isalnum() or lowered[end : end + 1].isalnum()
            if not is_joined or UNSPACED.search(word):
                spans.append((start, end))
            start = lowered.find(word, end)
    if not (spans or exact):
        for stem in (stem for word in spellings for stem in _stems(_lower(word))):
            start = lowered.find(stem)
            while start >= 0:
                ending = _ENDING.match(lowered, start + len(stem))
                if ending and not lowered[start - 1 : start].isalnum():
                    spans.append((start, ending.end()))
                start = lowered.find(stem, start + 1)
        if not spans:
            forms = [form for word in spellings for form in _forms(word, lang)]
            return spans_of(forms, text, lang=lang, exact=True)
    return sorted(set(spans)) if len(spans) > 1 else spans


@lru_cache(maxsize=10_000)
def _forms(word: str, lang: str) -> list[str]:
    return language_for(lang).forms(_lower(word)) if word.isalpha() else []


def _lower(text: str) -> str:
    """In lower case, and as long as before."""
    return text.replace("İ", "i").lower()


def _stems(word: str) -> tuple[str, ...]:
    """What may take an ending: the word, and its shape in `maki-ng`, `carri-ed` or `runn-ing`."""
    if len(word) < 3:
        return (word,) if len(word) == 2 else ()
    return word, word[:-1] + "i" if word[-1] in "ey" else word + word[-1]


def sample_of(rows: int) -> range:
    """Rows from across a table, on which to judge a column."""
    return range(0, rows, max(rows // _SAMPLE, 1))


def read_index(
    table: Table,
    texts: Sequence[str],
    spans: Sequence[list[Span]],
    is_sought: Callable[[int, str], object],
) -> Callable[[int], Span | None] | None:
    """What gives the word that each row's index points to, if a column is such an index.

    Indexes count words or characters, from 0 or from 1. The way that lands on `spans`, or on
    another form that `is_sought` in the row, is taken; none if two ways do so equally often.
    """
    columns = zip(table.columns, table.positions, strict=True)
    if not (positions := [place for name, place in columns if _INDEX_NAME.search(fold(name))]):
        return None
    located = [row for row, found in enumerate(spans) if found]
    rows = [located[n] for n in sample_of(len(located))]

    def landing(row: int, place: Span | None) -> Span | None:
        is_form = place and is_sought(row, texts[row][slice(*place)])
        return overlapping(spans[row], place) or (place if is_form else None)

    readings = []
    for position, unit, first in product(positions, _UNITS, (0, 1)):
        pointer = partial(_pointed, table, texts, position, unit, first)
        landed = [landing(row, pointer(row)) for row in rows]
        readings.append((len(rows) - landed.count(None), landed, pointer))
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
