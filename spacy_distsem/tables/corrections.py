"""Telling the cells that a user has typed over ours from those that we wrote.

A run leaves *marks* in its record: a checksum of each row, and one of the row with our label. They
outlive the run, as tables get sorted, copied, stacked and saved under other names.
"""

import base64
import zlib
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from spacy_distsem.core.coded import Mask
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.outputs import RECORD_NAME, marks_in, record_path
from spacy_distsem.core.wording import counted, listed
from spacy_distsem.tables.concordance import Concordance
from spacy_distsem.tables.table import Table

Marks: TypeAlias = NDArray[np.uint64]

UNKNOWN_ROWS = (
    "Your corrections cannot be told from earlier tags there, as no .result.json beside the table "
    "knows those rows. Put it there if you have it."
)
_MOST_RUNS = 8
# A run that gave under this share of its rows their present labels did not make the table.
_LEAST_UNCHANGED = 0.5
# A data frame has no folder to look in.
_recent: deque[Marks] = deque(maxlen=_MOST_RUNS)


def _marks(rows: Concordance, column: str, labels: Sequence[str]) -> Marks:
    """Each row's checksum in the upper half, and its label's in the lower."""
    lines = map("\t".join, zip(rows.left, rows.node, rows.right, strict=True))
    start = zlib.crc32(column.encode())
    upper, lower = (
        np.fromiter((zlib.crc32(text.encode(errors="replace"), start) for text in texts), "<u8")
        for texts in (lines, labels)
    )
    marks: Marks = upper << np.uint64(32) | lower
    return marks


def leave_marks(
    rows: Concordance, column: str, labels: Sequence[str], output: str | Path | None
) -> str:
    """The marks for this run's record, with those of the last runs that wrote the same output."""
    _recent.appendleft(marks := np.unique(_marks(rows, column, labels)))
    if output is None:
        return ""
    runs = [base64.b64encode(marks.tobytes()).decode(), *marks_in(record_path(output)).split()]
    return " ".join(list(dict.fromkeys(runs))[:_MOST_RUNS])


def _earlier_runs(path: Path | None) -> Iterator[Marks]:
    yield from _recent if path is None else ()
    for record in (path.parent if path else Path()).glob(f"*.{RECORD_NAME}"):
        for run in marks_in(record).split():
            with suppress(ValueError):
                yield np.frombuffer(base64.b64decode(run), "<u8")


def typed_over(
    table: Table, rows: Concordance, column: str, path: Path | None
) -> tuple[Mask, Mask]:
    """The rows whose cell the user has changed, and the filled ones of which no run knows."""
    labels = table.values(column)
    marks, half = _marks(rows, column, labels), np.uint64(32)
    runs = [(np.isin(marks, r), np.isin(marks >> half, r >> half)) for r in _earlier_runs(path)]
    typed, unknown = np.zeros(len(rows), bool), np.ones(len(rows), bool)
    for same, known in sorted(runs, key=lambda run: -np.count_nonzero(run[0])):
        own = known & unknown
        if np.count_nonzero(same & own) >= max(_LEAST_UNCHANGED * np.count_nonzero(own), 1):
            typed |= own & ~same
            unknown &= ~own
    return typed, unknown & np.array(list(map(bool, labels)), bool)


def require_unchanged(table: Table, column: str, changing: Mask, why: str) -> None:
    """Refuse to write over cells that may be the user's work."""
    if changing.any():
        lines = listed(map(table.line, np.flatnonzero(changing).tolist()))
        raise DistsemError(
            f"In {table.name}, {column} would change in {counted(changing.sum(), 'row')} (line "
            f"{lines}). {why} To keep the column as it is, rename it; or else delete it."
        )
