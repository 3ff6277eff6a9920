"""A user's table: its cells as typed, and where they stand in the file."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from spacy_distsem.core.errors import DistsemError
from spacy_distsem.tables.cells import missing_marks, parse_number, tidy
from spacy_distsem.tables.names import fold

if TYPE_CHECKING:
    import pandas as pd

Row = tuple[str, ...]

MAX_COLUMNS = 16_384


@dataclass(frozen=True, eq=False)
class Table:
    """The data rows of a file or frame. Titles, comments and empty rows are not among them.

    Attributes:
        name: The file's name, for messages.
        columns: The header's names. A column without one is called `column N`.
        rows: The cells of each data row; all rows are equally long.
        positions: The place of each of `columns` in a row.
        lines: The line of the file, from 1, on which each data row starts.
        header_line: The header's line, or None if we supplied the names.
        origin: The `TextFile`, `Sheet` or frame that was read, for writing it back.
    """

    name: str
    columns: list[str]
    rows: list[Row] = field(repr=False)
    positions: list[int] = field(repr=False)
    lines: Sequence[int] = field(repr=False)
    header_line: int | None = field(repr=False)
    origin: object = field(repr=False)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def width(self) -> int:
        """The length of a row, counting columns that are wholly empty."""
        return len(self.rows[0]) if self.rows else self.positions[-1] + 1

    def find(self, *names: str) -> str | None:
        """The column called by the first of `names` that is present, ignoring case and spacing."""
        for name in names:
            if found := self._called(name):
                return self.columns[found[0]]
        return None

    def position(self, name: str) -> int:
        """The place in a row of the one column called `name`."""
        found = self._called(name)
        if not found:
            listed = ", ".join(map(repr, self.columns))
            raise DistsemError(f"{self.name} has no column {name!r}. Its columns are: {listed}.")
        if len(found) > 1:
            raise DistsemError(
                f"{self.name} has {len(found)} columns called {name!r}. Rename all but one."
            )
        return self.positions[found[0]]

    def column(self, name: str) -> list[str]:
        """A column's cells as typed."""
        position = self.position(name)
        return [row[position] for row in self.rows]

    def values(self, name: str) -> list[str]:
        """A column's cells as meant: trimmed, singly spaced, NFC, without formula escapes."""
        return tidy(self.column(name))

    def labels(self, name: str, *, keep_na: bool = False) -> list[str]:
        """`values`, with "" for `NA` and the like. To count them, see `read_categories`."""
        values = self.values(name)
        marks = () if keep_na else missing_marks(values)
        return ["" if cell in marks else cell for cell in values] if marks else values

    def numbers(self, name: str) -> list[float]:
        """A column of numbers with a decimal point or comma; a missing one is NaN."""
        cells = self.labels(name)
        numbers = list(map(parse_number, cells))
        for row, cell in enumerate(cells):
            if cell and math.isnan(numbers[row]):
                raise DistsemError(
                    f"{self.name}, line {self.line(row)}: {cell!r} in column {name!r} is not a "
                    "number. Write it like 1234.5, or leave the cell empty."
                )
        return numbers

    def line(self, row: int) -> int:
        """The line on which data row `row` (from 0) starts."""
        return self.lines[row]

    def to_frame(self) -> "pd.DataFrame":
        """The data rows as a pandas frame of strings."""
        import pandas as pd

        cells = {place: [row[place] for row in self.rows] for place in self.positions}
        return pd.DataFrame(cells, dtype="str").set_axis(self.columns, axis="columns")

    def _called(self, name: str) -> list[int]:
        exact = [index for index, column in enumerate(self.columns) if column == name]
        folded = fold(name)
        return exact or [i for i, column in enumerate(self.columns) if fold(column) == folded]
