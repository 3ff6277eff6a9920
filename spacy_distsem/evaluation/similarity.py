"""Agreement of cosines with human ratings of word pairs, as in MEN and SimLex-999."""

import math
import re
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.wording import listed
from spacy_distsem.tables.cells import MISSING, is_number, parse_number
from spacy_distsem.tables.lists import read_fields
from spacy_distsem.tables.names import fold
from spacy_distsem.tables.reading import TableSource, read_table
from spacy_distsem.vectors.space import Space

FEWEST_PAIRS = 4
_RATING_NAMES = ("rating", "score", "similarity", "simlex999", "human (mean)", "mean", "average")
# Also a faulty rating, such as `8?`, shows that a line is no header.
_RATING_LIKE = re.compile(r"[-−+]?[.,]?\d")
_LAYOUT = "Each line needs two words and a rating, such as `cup mug 8.5`."


@dataclass(frozen=True)
class RatedPairs:
    """Word pairs, each with a human rating."""

    first: list[str]
    second: list[str]
    ratings: NDArray[np.float64]


def read_pairs(source: TableSource, *, encoding: str | None = None) -> RatedPairs:
    """Read `word word rating` lines or a table, with or without a header and `#` comments."""
    name = source if isinstance(source, str | Path) else "The table"
    rows = _rows(source, encoding)
    header = rows.pop(0)[1] if rows and _is_header(rows[0][1]) else []
    if not rows:
        raise DistsemError(f"{name} holds no rated pairs. {_LAYOUT}")
    # R's write.table numbers the rows, in a column that the header leaves out.
    if header and all(len(cells) == len(header) + 1 and cells[0].isdigit() for _, cells in rows):
        header = ["", *header]
    *sides, column = _columns(str(name), header, [cells for _, cells in rows])
    for line, cells in rows:
        shown = f"{name}, line {line}, is {' '.join(cells)[:60]!r}."
        whole = len(cells) > max(*sides, column) and all(cells[side] for side in sides)
        if not whole or not is_number(cells[column]):
            raise DistsemError(f"{shown} {_LAYOUT}")
        if len(header) <= column + 1 == len(cells) - 1 and all(map(str.isdigit, cells[-2:])):
            raise DistsemError(
                f"{shown} If its rating has a decimal comma, write a point. If these are two "
                "columns, add a header that calls one of them `rating`."
            )
    first, second = ([cells[side] for _, cells in rows] for side in sides)
    # MEN's lemma edition writes `sun-n`.
    if all(re.search(r".-[nvj]$", word) for word in first + second):
        first, second = ([word[:-2] for word in words] for words in (first, second))
    return RatedPairs(first, second, np.array([parse_number(cells[column]) for _, cells in rows]))


def _rows(source: TableSource, encoding: str | None) -> list[tuple[int, list[str]]]:
    is_file = isinstance(source, str | Path)
    if isinstance(source, str | Path) and Path(source).suffix.lower() in ("", ".txt", ".tsv"):
        return read_fields(source, encoding)
    table = read_table(source, encoding=encoding, expect=("word1", "word2", *_RATING_NAMES))
    columns = zip(*map(table.values, table.columns), strict=True)
    rows = [(table.line(row), list(cells)) for row, cells in enumerate(columns)]
    if not is_file:
        # A frame's columns may be called 0, 1 and 2.
        rows.insert(0, (0, [f"column {x}" if x.isdigit() else x for x in table.columns]))
    elif table.header_line is not None:
        # A pair such as *left* and *right* looks like a header, and the rows above it are lost.
        if table.header_line > 1 and not _is_header(table.columns):
            raise DistsemError(
                f"{table.name} has no header, so it is unclear whether the pairs start in line "
                f"{table.header_line}. Head the columns `word1`, `word2` and `rating`."
            )
        rows.insert(0, (table.header_line, list(table.columns)))
    return [(line, cells) for line, cells in rows if any(cells) and not cells[0].startswith("#")]


def _is_header(cells: list[str]) -> bool:
    """WordSim-353 heads its raters' columns with numbers, but names the mean."""
    rated = any(_RATING_LIKE.match(cell) or cell in MISSING for cell in cells[2:])
    named = not set(map(fold, _RATING_NAMES)).isdisjoint(map(fold, cells[2:3]))
    return len(cells) > 2 and (not rated or (named and not cells[0].isdigit()))


def _columns(name: str, header: list[str], rows: list[list[str]]) -> tuple[int, int, int]:
    """The places of the two words and the rating."""
    numbers = [
        place
        for place, cells in enumerate(zip_longest(*rows, fillvalue=""))
        if np.mean(list(map(is_number, cells))) > 0.5
    ]
    names = list(map(fold, header))
    if {"word1", "word2"} <= set(names):
        first, second = names.index("word1"), names.index("word2")
    else:
        first, second = (1, 2) if 0 in numbers and len(rows[0]) > 3 else (0, 1)
    if named := [names.index(n) for n in map(fold, _RATING_NAMES) if n in names]:
        return first, second, named[0]
    ratings = [place for place in numbers if place > second]
    if len(rivals := [header[place] for place in ratings if place < len(header)]) > 1:
        raise DistsemError(
            f"{name} has several columns of numbers: {listed(rivals)}. Call the one to use "
            "`rating`; for several raters, add a column with their mean."
        )
    return first, second, ratings[0] if ratings else second + 1


def pair_cosines(space: Space, pairs: RatedPairs) -> NDArray[np.float64]:
    """Each pair's cosine, or NaN if the space lacks one of its words."""
    first, second = space.rows(pairs.first), space.rows(pairs.second)
    cosines = np.einsum("ij,ij->i", space.unit[first], space.unit[second], dtype=np.float64)
    return np.where((first >= 0) & (second >= 0), cosines, np.nan)


def spearman(cosines: NDArray[np.float64], ratings: NDArray[np.float64]) -> tuple[float, ...]:
    """Spearman's rho over the known pairs, and its 95% interval by Fisher's z."""
    known = pd.DataFrame({"cosine": cosines, "rating": ratings}).dropna()
    if len(known) < FEWEST_PAIRS - 1 or known.nunique().min() < 2:
        raise DistsemError(
            f"The space knows both words of {len(known):,} of the {len(ratings):,} pairs, and a "
            "correlation needs at least three, with different ratings. Give more pairs, or "
            "another space."
        )
    rho = float(known.corr("spearman").to_numpy()[0, 1])
    if len(known) < FEWEST_PAIRS or abs(rho) > 1 - 1e-9:
        return rho, math.nan, math.nan
    margin = 1.96 * math.sqrt((1 + rho**2 / 2) / (len(known) - 3))
    return rho, math.tanh(math.atanh(rho) - margin), math.tanh(math.atanh(rho) + margin)
