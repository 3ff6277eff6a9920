"""Write a new workbook, a row at a time."""

import datetime
import math
import numbers
import re
import tempfile
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from spacy_distsem.core.errors import DistsemError
from spacy_distsem.tables.cells import cell_text
from spacy_distsem.tables.table import MAX_COLUMNS
from spacy_distsem.tables.workbook import MAX_CELLS
from spacy_distsem.tables.workbook_parts import address

MAX_ROWS = 1_048_576
MAX_CELL_LENGTH = 32_767

# A spreadsheet keeps 15 digits, and its calendar is wrong before March 1900.
_MOST_EXACT = 10**15
_FIRST_DAY = datetime.date(1900, 3, 1).toordinal()
_SAMPLED_ROWS = 1000
_DIGITS = re.compile(r"[+-]?\d+(\.\d+)?", re.ASCII)
_WIDE_COLUMNS = ("left", "right", "distsem_evidence")


def write_workbook(
    columns: Sequence[str], rows: Iterable[Sequence[object]], path: Path, *, typed: bool
) -> None:
    """Write one sheet, whose bold header stays in view.

    Unless the values are `typed`, a column of numbers that come as text is stored as numbers.
    """
    require_room(1, len(columns))
    with tempfile.TemporaryDirectory() as scratch:
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        try:
            with xlsxwriter.Workbook(path, options) as book:
                # With a fixed date, the same table gives the same bytes.
                book.set_properties({"created": datetime.datetime(2000, 1, 1)})
                _fill(book, columns, rows if typed else _with_numbers(rows))
        except FileCreateError as error:
            raise error.args[0] from None


def is_number(value: object) -> bool:
    """Whether a value is a number that a cell can hold without loss."""
    if isinstance(value, float):
        return math.isfinite(value)
    if isinstance(value, numbers.Integral):
        return not isinstance(value, bool) and abs(int(value)) < _MOST_EXACT
    return isinstance(value, numbers.Real) and math.isfinite(value)


def fitting_text(value: object, line: int, place: int) -> str:
    """A value's text, unless it is too long for its cell."""
    text = cell_text(value)
    # Excel counts in UTF-16, where an emoji is two characters.
    if len(text) > MAX_CELL_LENGTH // 2 and len(text.encode("utf-16-le")) > 2 * MAX_CELL_LENGTH:
        raise DistsemError(
            f"Cell {address(line, place)} would hold more than the {MAX_CELL_LENGTH:,} characters "
            "that a workbook's cells can. Write a .csv file."
        )
    return text


def require_room(rows: int, columns: int) -> None:
    """Refuse a table that does not fit on a sheet, or that we could not read again."""
    if rows > MAX_ROWS or columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise DistsemError(
            f"The table is too large for a sheet, which takes {MAX_ROWS:,} rows, {MAX_COLUMNS:,} "
            f"columns and {MAX_CELLS:,} cells at most. Write a .csv file."
        )


def _fill(book: Any, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    sheet = book.add_worksheet("Table")
    sheet.freeze_panes(1, 0)
    bold = book.add_format({"bold": True})
    day = book.add_format({"num_format": "yyyy-mm-dd"})
    moment = book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
    for place, name in enumerate(columns):
        sheet.set_column(place, place, 50 if name in _WIDE_COLUMNS else max(12, len(name) + 3))
        sheet.write_string(0, place, fitting_text(name, 1, place), bold)
    for index, row in enumerate(rows, start=1):
        require_room(index + 1, len(columns))
        for place, value in enumerate(row):
            if not isinstance(value, str) and is_number(value):
                sheet.write_number(index, place, value)
            elif isinstance(value, bool):
                sheet.write_boolean(index, place, value)
            elif _is_date(value):
                sheet.write_datetime(
                    index, place, value, moment if ":" in cell_text(value) else day
                )
            elif text := fitting_text(value, index + 1, place):
                sheet.write_string(index, place, text)


def _is_date(value: object) -> bool:
    is_day = isinstance(value, datetime.date) and value.toordinal() >= _FIRST_DAY
    return is_day and getattr(value, "tzinfo", None) is None


def _with_numbers(rows: Iterable[Sequence[object]]) -> Iterable[Sequence[object]]:
    rows = iter(rows)
    head = list(islice(rows, _SAMPLED_ROWS))
    places = [place for place, cells in enumerate(zip(*head, strict=True)) if _are_numbers(cells)]
    for row in chain(head, rows):
        cells = list(row)
        for place in places:
            cells[place] = _as_number(cells[place])
        yield cells


def _are_numbers(cells: Sequence[object]) -> bool:
    """Whether most cells are numbers, and none is a code such as `007` or `1.10`."""
    texts = [cell for cell in cells if isinstance(cell, str) and cell]
    digits = list(filter(_DIGITS.fullmatch, texts))
    return 2 * len(digits) > len(texts) and all(_as_number(cell) != cell for cell in digits)


def _as_number(cell: object) -> object:
    """The number that a spreadsheet shows as exactly this text, or else the cell as it is."""
    if isinstance(cell, str) and _DIGITS.fullmatch(cell) and cell_text(float(cell) + 0) == cell:
        return float(cell)
    return cell
