"""Agreement of cosines with human ratings of word pairs, as in MEN and SimLex-999."""

import math
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from spacy_distsem.decoding import read_text
from spacy_distsem.errors import DistsemError
from spacy_distsem.tables.reading import TableSource, read_table
from spacy_distsem.vectors.space import Space

FEWEST_PAIRS = 4
_RATING_NAMES = ("rating", "score", "similarity", "simlex999", "human (mean)")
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
    column = 2
    if rows and not any(math.isfinite(_number(cell)) for cell in rows[0][1][2:]):
        header = [cell.lower() for cell in rows[0][1]]
        if len(header) > 2:
            column = next((header.index(n) for n in _RATING_NAMES if n in header), column)
            rows = rows[1:]
    for line, cells in rows:
        if len(cells) <= column or not all(cells[:2]) or not math.isfinite(_number(cells[column])):
            raise DistsemError(f"{name}, line {line}, is {' '.join(cells)[:60]!r}. {_LAYOUT}")
    if not rows:
        raise DistsemError(f"{name} holds no rated pairs. {_LAYOUT}")
    first, second = ([cells[side] for _, cells in rows] for side in (0, 1))
    # MEN's lemma edition writes `sun-n`.
    if all(re.search(r".-[nvj]$", word) for word in first + second):
        first, second = ([word[:-2] for word in words] for words in (first, second))
    return RatedPairs(first, second, np.array([_number(cells[column]) for _, cells in rows]))


def _rows(source: TableSource, encoding: str | None) -> list[tuple[int, list[str]]]:
    if isinstance(source, str | Path) and Path(source).suffix.lower() in ("", ".txt", ".tsv"):
        lines = enumerate(map(str.strip, read_text(source, encoding).splitlines()), 1)
        rows = [(number, _cells(line)) for number, line in lines]
    else:
        table = read_table(source, encoding=encoding, expect=_RATING_NAMES)
        columns = zip(*map(table.values, table.columns), strict=True)
        rows = [(table.line(row), list(cells)) for row, cells in enumerate(columns)]
        if table.header_line is not None or not isinstance(source, str | Path):
            rows.insert(0, (table.header_line or 0, list(table.columns)))
    return [(line, cells) for line, cells in rows if any(cells) and not cells[0].startswith("#")]


def _cells(line: str) -> list[str]:
    separator = next((mark for mark in "\t;," if line.count(mark) >= 2), None)
    return [cell.strip() for cell in line.split(separator)]


def _number(cell: str) -> float:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return math.nan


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
