"""Read the sheet of a workbook that holds the table."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import reduce
from pathlib import Path

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from spacy_distsem.core.errors import DistsemError
from spacy_distsem.tables.cells import cell_text
from spacy_distsem.tables.header import HEAD_ROWS, find_header
from spacy_distsem.tables.table import Row

MAX_CELLS = 40_000_000
MAX_UNPACKED_BYTES = 2_000_000_000

_DIMENSION = re.compile(rb'dimension ref="(?:[A-Z]+\d+:)?([A-Z]+)(\d+)"')
_FILLED_CELL = re.compile(rb'c r="([A-Z]+)(\d+)"[^>/]*><(?!/)')


@dataclass(frozen=True)
class Sheet:
    """The bytes of a workbook, and the name of the sheet that was read."""

    path: Path
    data: bytes = field(repr=False)
    name: str

    def values(self) -> list[list[object]]:
        """The cells with their types, counted from A1."""
        book = CalamineWorkbook.from_filelike(io.BytesIO(self.data))
        return _values(self.data, book, self.name)


def read_sheet(
    path: Path, data: bytes, *, sheet: str | None, expect: Sequence[str]
) -> tuple[Sheet, list[Row]]:
    """Read the sheet called `sheet`, or else the only one that looks like the table wanted."""
    try:
        if zipfile.is_zipfile(io.BytesIO(data)):
            _require_within_limits(path, zipfile.ZipFile(io.BytesIO(data)))
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        if sheet is None:
            sheet = _choose_sheet(path, book, expect)
        elif sheet not in book.sheet_names:
            listed = ", ".join(map(repr, book.sheet_names))
            raise DistsemError(f"{path} has no sheet {sheet!r}. Its sheets are: {listed}.")
        return Sheet(path, data, sheet), list(_texts(_values(data, book, sheet)))
    except (CalamineError, zipfile.BadZipFile, zlib.error) as error:
        raise DistsemError(
            f"{path} is not a workbook that can be read ({error}). Open it, remove any password, "
            "and save it again as .xlsx or .csv."
        ) from None


def _require_within_limits(path: Path, archive: zipfile.ZipFile) -> None:
    """A sheet is read as a full rectangle, so one stray cell far away could use up all memory."""
    if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise DistsemError(f"{path} unpacks to over {MAX_UNPACKED_BYTES:,} bytes. Save it as .csv.")
    for name in filter(re.compile(r".*worksheets/[^/]+\.xml").fullmatch, archive.namelist()):
        with archive.open(name) as stream:
            stated = _DIMENSION.findall(stream.read(4096))
        # Formatted empty cells count towards the stated size, but cost nothing.
        if not stated or _area(stated) > MAX_CELLS:
            filled = (cell.groups() for cell in _FILLED_CELL.finditer(archive.read(name)))
            if (area := _area(filled)) > MAX_CELLS:
                raise DistsemError(
                    f"A sheet of {path} spans {area:,} cells, and the limit is {MAX_CELLS:,}. "
                    "Clear any stray cell far from the data, or save it as .csv."
                )


def _area(addresses: Iterable[tuple[bytes, ...]]) -> int:
    """The number of cells from A1 to the farthest column and row."""
    columns, rows = set(), 0
    for column, row in addresses:
        columns.add(column)
        rows = max(rows, int(row))
    numbers = (reduce(lambda n, letter: n * 26 + letter - 64, column, 0) for column in columns)
    return rows * max(numbers, default=0)


def _values(data: bytes, book: CalamineWorkbook, name: str) -> list[list[object]]:
    knows_merges = b"opendocument" not in data[:100]
    sheet = book.get_sheet_by_name(name, load_merged_cells=knows_merges)
    values = _cells(sheet)
    # A label merged over several rows belongs to each of them.
    for (top, left), (bottom, right) in sheet.merged_cell_ranges if knows_merges else ():
        for row in values[top + 1 : bottom + 1] if left == right else ():
            row[left : left + 1] = values[top][left : left + 1]
    return values


def _cells(sheet: CalamineSheet, rows: int | None = None) -> list[list[object]]:
    cells = sheet.to_python(skip_empty_area=False, nrows=rows, preserve_errors=True)
    return [[cell.value if type(cell) is CellError else cell for cell in row] for row in cells]


def _texts(values: list[list[object]]) -> Iterator[Row]:
    return (tuple(map(cell_text, row)) for row in values)


def _choose_sheet(path: Path, book: CalamineWorkbook, expect: Sequence[str]) -> str:
    """The first sheet with most known column names; among sheets with none, the fullest."""
    visible = [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ]
    if len(visible) == 1:
        return visible[0]
    fits = {}
    for name in visible:
        head = list(
            _texts(_cells(book.get_sheet_by_name(name, load_merged_cells=False), HEAD_ROWS))
        )
        if filled := sum(1 for row in head for cell in row if cell.strip()):
            known = min(find_header(head, expect).known, 3)
            fits[name] = (known, 0 if known else filled)
    if not fits:
        raise DistsemError(f"{path} is empty. Give a table with at least one row.")
    return max(fits, key=fits.__getitem__)
