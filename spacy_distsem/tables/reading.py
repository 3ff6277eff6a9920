"""The one reader of every table: files in any dialect, workbooks and data frames."""

import csv
import math
import os
from array import array
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from statistics import mean
from typing import Any, Protocol, TypeAlias

from spacy_distsem.core.decoding import detect_encoding
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.tables.cells import cell_text, parse_number, tidy
from spacy_distsem.tables.delimited import LIST_DELIMITER, TextFile, find_dialect, read_delimited
from spacy_distsem.tables.header import HEAD_ROWS, find_header, is_remark, starts_with_units
from spacy_distsem.tables.names import FREQUENCY, fold
from spacy_distsem.tables.table import MAX_COLUMNS, Row, Table


class Frame(Protocol):
    """A pandas or Polars data frame."""

    @property
    def columns(self) -> Any: ...


@dataclass(frozen=True)
class Grid:
    """All the rows of a file, with their lines, before any is known to be a header or data."""

    name: str
    rows: list[Row]
    lines: Sequence[int]
    origin: object

    def head(self) -> "Grid":
        """Enough rows to show the layout."""
        return replace(self, rows=self.rows[:HEAD_ROWS])


TableSource: TypeAlias = str | os.PathLike[str] | Table | Frame

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_PEEKED_BYTES = 1 << 16


def read_table(
    source: TableSource,
    *,
    encoding: str | None = None,
    sheet: str | None = None,
    expect: Sequence[str | None] = (),
) -> Table:
    """Read a CSV, tab-separated or workbook file, or a pandas or Polars frame.

    Args:
        source: The path or frame. A `Table` is returned as it is.
        encoding: Of a text file; UTF-8, UTF-16 and Windows-1252 are recognised without it.
        sheet: Of a workbook; by default the one that has the expected columns.
        expect: Column names that mark the header, besides those of concordances. Include
            any that the user named (None is ignored). A list with one entry a line and no
            header gets the first as the name of its column, or else `word`.
    """
    if isinstance(source, Table):
        return source
    if not isinstance(source, str | os.PathLike):
        return _read_frame(source)
    expected = [name for name in expect if name]
    return arrange(read_grid(source, encoding=encoding, sheet=sheet, expect=expected), expected)


def read_grid(
    source: str | os.PathLike[str],
    *,
    encoding: str | None = None,
    sheet: str | None = None,
    expect: Sequence[str] = (),
) -> Grid:
    """Read a file's cells, with the options of `read_table`."""
    path = Path(source)
    try:
        data = path.read_bytes()
    except OSError as error:
        raise DistsemError(f"Cannot read the table {path}: {error.strerror}.") from None
    if data.startswith(_WORKBOOK_STARTS):
        from spacy_distsem.tables.workbook import read_sheet

        found, rows = read_sheet(path, data, sheet=sheet, expect=expect)
        return Grid(f"{path} (sheet {found.name})", rows, range(1, len(rows) + 1), found)
    file, rows, lines = read_delimited(path, data, encoding=encoding, expect=expect)
    return Grid(str(path), rows, lines, file)


def is_table(path: str | os.PathLike[str], *, encoding: str | None = None) -> bool:
    """Whether a path is a table or word list rather than a corpus; `.txt` can be either."""
    path = Path(path)
    suffix = path.suffix.lower()
    if path.is_dir():
        return False
    if suffix in (".csv", ".tsv", ".tab", *WORKBOOK_SUFFIXES):
        return True
    if suffix not in (".txt", "") or not path.is_file():
        return False
    rows, delimiter = _peek(path, encoding)
    return bool(rows) and _looks_tabular(rows, delimiter)


def is_frequency_list(path: Path, *, encoding: str | None = None) -> bool:
    """Whether a text file has a column of frequencies, which no corpus has."""
    rows, _ = _peek(path, encoding)
    return bool(rows) and not set(FREQUENCY).isdisjoint(map(fold, find_header(rows, ()).names))


def _peek(path: Path, encoding: str | None) -> tuple[list[Row], str]:
    """A text file's first rows and their delimiter. No rows if it is empty or unreadable."""
    with path.open("rb") as stream:
        data = stream.read(_PEEKED_BYTES)
    if len(data) == _PEEKED_BYTES:
        # Cut at a line end, so as not to split a character in UTF-8 or UTF-16.
        data = data[: (data.rfind(b"\n") + 1) // 2 * 2]
    try:
        file = find_dialect(TextFile(path, data, encoding or detect_encoding(data, str(path))), ())
        rows = list(map(tuple, file.parse(islice(file.lines(), HEAD_ROWS))))
    except (DistsemError, UnicodeError, LookupError, csv.Error):
        return [], ""
    return rows if any("".join(row).strip() for row in rows) else [], file.delimiter


def _looks_tabular(rows: list[Row], delimiter: str) -> bool:
    header = find_header(rows, ())
    width = len(header.names)
    body = [row for row in rows[header.start :] if not is_remark(row, width)]
    even = not body or mean(len(row) - width in (0, 1) and len(row) > 1 for row in body) >= 0.8
    if (header.known >= 2 and even) or (body and "<<<" in "".join(body[0])):
        return True
    if not body or any(row[0].startswith("<") and row[0].endswith(">") for row in body):
        return False
    # Running text with one token a line has lines of punctuation alone.
    if mean(row[0].strip() in (".", ",") for row in body) > 0.02:
        return False
    if delimiter == LIST_DELIMITER:
        entries = [row[0].strip() for row in body]
        sentences = mean(entry.endswith(tuple(".!?,;。")) for entry in entries)
        short = mean(len(entry.split()) <= 3 and len(entry) <= 40 for entry in entries)
        return sentences < 0.1 and short >= 0.8
    return even and bool(header.known or (delimiter == "\t" and all(header.names)))


def arrange(grid: Grid, expect: Sequence[str]) -> Table:
    """Tell the header and the data from the other rows, and make all rows equally long."""
    name, rows, lines, origin = grid.name, grid.rows, grid.lines, grid.origin
    skipped = next((i for i, row in enumerate(rows) if "".join(row).strip()), None)
    if skipped is None:
        raise DistsemError(f"{name} is empty. Give a table with at least one row.")
    if (longest := max(map(len, rows))) > MAX_COLUMNS:
        raise DistsemError(f"{name} has {longest:,} columns; the limit is {MAX_COLUMNS:,}.")
    header = find_header(rows[skipped : skipped + HEAD_ROWS], expect)
    start, names = skipped + header.start, header.names
    if _has_row_names(rows[start : start + HEAD_ROWS], len(names)):
        names = ("", *names)
    width = len(names)
    data, data_lines = [], array("q")
    for index in range(start, len(rows)):
        row = rows[index]
        if len(row) != width or width == 1 or not row[0].strip():
            if is_remark(row, width):
                continue
            row = _unwrapped(row, width, origin)
            if stray := "".join(row[width:]).strip():
                raise DistsemError(
                    f"{name}, line {lines[index]}: the row has {len(row)} cells, but the table has "
                    f"{width} columns, which leaves {stray[:40]!r} over. Remove the stray cell, "
                    "give its column a name, or put quotation marks around a cell that holds the "
                    "separator."
                )
            row = row[:width] + ("",) * (width - len(row))
        # Exports that were pasted together repeat their header.
        if row != names or header.known < 2:
            data.append(row)
            data_lines.append(lines[index])
    if header.row is not None and starts_with_units(data[:HEAD_ROWS]):
        del data[0], data_lines[0]
    if _ends_with_total(data):
        del data[-1], data_lines[-1]
    titles = tidy(names)
    positions = [i for i in range(width) if titles[i] or any(row[i].strip() for row in data)]
    columns = [titles[place] or f"column {place + 1}" for place in positions]
    header_line = None if header.row is None else lines[skipped + header.row]
    return Table(name, columns, data, positions, data_lines, header_line, origin)


def _unwrapped(row: Row, width: int, origin: object) -> Row:
    """An Excel that expects semicolons shows a comma file in one column, and may quote it so."""
    if len(row) == 1 < width and isinstance(origin, TextFile) and '"' in row[0]:
        with suppress(csv.Error):
            if len(cells := next(origin.parse(row))) == width:
                return tuple(cells)
    return row


def _has_row_names(rows: list[Row], width: int) -> bool:
    """R's write.table numbers the rows, in a column that the header leaves out."""
    rows = list(filter(None, rows))
    numbered = all(len(row) == width + 1 and row[0].isdigit() for row in rows)
    return len(rows) > 1 and numbered and any(row[-1].strip() for row in rows)


def _ends_with_total(rows: list[Row]) -> bool:
    """Whether the last row is called Total and does add up a column: *total* is a word too."""
    if len(rows) < 3 or {"total", "sum", "grand total"}.isdisjoint(map(str.lower, tidy(rows[-1]))):
        return False
    for place, cell in enumerate(rows[-1]):
        if total := parse_number(cell.strip()):
            parts = (parse_number(row[place].strip() or "0") for row in rows[:-1])
            if math.isclose(sum(parts), total, rel_tol=1e-4):
                return True
    return False


def _read_frame(source: Any) -> Table:
    import narwhals as nw

    try:
        frame = nw.from_native(source, eager_only=True)
    except (TypeError, ValueError) as error:
        raise DistsemError(
            f"Cannot read a {type(source).__name__} as a table ({error}). Give a path, or a pandas "
            "or Polars DataFrame whose columns have different names; collect() a lazy one."
        ) from None
    cells = [
        [
            "" if missing else cell_text(value)
            for value, missing in zip(series.to_list(), series.is_null().to_list(), strict=True)
        ]
        for series in frame.iter_columns()
    ]
    columns = [str(name).strip() for name in frame.columns]
    rows = list(zip(*cells, strict=True))
    positions = list(range(len(columns)))
    return Table("the data frame", columns, rows, positions, range(2, len(rows) + 2), 1, source)
