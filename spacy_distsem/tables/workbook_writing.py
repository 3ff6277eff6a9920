"""Write cells into a workbook's sheet, and copy all else in the workbook untouched.

Loading and saving with openpyxl would drop charts and the results of formulas, and takes
minutes on large sheets. So the cells go straight into the sheet's XML.
"""

import io
import math
import numbers
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from xml.sax.saxutils import escape

from openpyxl import Workbook
from openpyxl.reader.excel import ExcelReader
from openpyxl.styles import Font
from openpyxl.utils import column_index_from_string, get_column_letter

from spacy_distsem.core.errors import DistsemError
from spacy_distsem.tables.cells import cell_text
from spacy_distsem.tables.table import MAX_COLUMNS, Table
from spacy_distsem.tables.workbook import MAX_CELLS, Sheet
from spacy_distsem.tables.workbook_ranges import widen_ranges, widened_tables

MAX_ROWS = 1_048_576
MAX_CELL_LENGTH = 32_767

_ROW = re.compile(r"<(\w+:|)row\b([^>]*?)(?:/>|>(.*?)</\1row>)", re.DOTALL)
_CELL = re.compile(r"<(\w+:|)c\b([^>]*?)(?:/>|>.*?</\1c>)", re.DOTALL)
_ROW_NUMBER = re.compile(r"""\sr=["'](\d+)["']""")
_CELL_ADDRESS = re.compile(r"""\sr=["']([A-Z]+)\d+["']""")
_LAST_CELL = re.compile(r'<[\w:]+ r="([A-Z]+)(\d+)"')
_STYLE = re.compile(r"""\ss=["']\d+["']""")
_SPANS = re.compile(r"""\sspans=["'][^"']*["']""")
_DIMENSION = re.compile(r"<(\w+:|)dimension\b[^>]*/>")
_ADDRESSED = re.compile(rb"<(\w+:|)(f|mergeCell|autoFilter|tablePart|hyperlink)[ >/]")
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def write_workbook(columns: Sequence[str], rows: Iterable[Sequence[object]], path: Path) -> None:
    """Write a new workbook with one sheet, whose bold header stays in view."""
    _require_room(1, len(columns))
    book = Workbook()
    sheet = book.worksheets[0]
    sheet.title, sheet.freeze_panes = "Table", "A2"
    letters = [get_column_letter(place + 1) for place in range(len(columns))]
    for letter, name in zip(letters, columns, strict=True):
        cell = sheet[f"{letter}1"]
        cell.value, cell.font, cell.data_type = name, Font(bold=True), "s"
        wide = name in ("left", "right", "distsem_evidence")
        sheet.column_dimensions[letter].width = 50 if wide else max(12, len(name) + 3)
    blank = io.BytesIO()
    book.save(blank)

    def parts(xml: str) -> Iterator[str]:
        before, end, after = _DIMENSION.sub("", xml).partition("</sheetData>")
        yield before
        for number, row in enumerate(rows, start=2):
            _require_room(number, len(columns))
            cells = (_cell(f"{c}{number}", value) for c, value in zip(letters, row, strict=True))
            yield f'<row r="{number}">{"".join(cells)}</row>'
        yield end + after

    with zipfile.ZipFile(blank) as archive:
        part = _sheet_part(blank.getvalue(), sheet.title)
        _copy(archive, {part: parts(archive.read(part).decode())}, path)


def extend_workbook(
    table: Table,
    sheet: Sheet,
    added: dict[str, Sequence[object]],
    replaced: dict[str, int],
    path: Path,
) -> None:
    """Copy the workbook with the `added` columns after the sheet's last, or where `replaced`."""
    fresh = [name for name in added if name not in replaced]
    width = table.width
    _require_room(len(table) + 1, width + len(fresh))
    places = [replaced[name] if name in replaced else width + fresh.index(name) for name in added]
    part = _sheet_part(sheet.data, sheet.name)
    with zipfile.ZipFile(io.BytesIO(sheet.data)) as archive:
        xml = widen_ranges(archive.read(part).decode(), width, len(fresh))
        titles = {width + place: name for place, name in enumerate(fresh)}
        header_line, shift = table.header_line, 0
        if header_line is None:
            _require_movable(table, archive)
            xml, header_line, shift = _DIMENSION.sub("", xml), table.lines[0], 1
            titles |= zip(table.positions, table.columns, strict=True)
        new_rows = zip(table.lines, zip(*added.values(), strict=True), strict=False)
        parts: dict[str, Iterable[str]] = {
            part: _extended(xml, header_line, shift, titles, places, new_rows),
            **widened_tables(archive, part, header_line, width, fresh),
        }
        _copy(archive, parts, path)


def _extended(
    xml: str,
    header_line: int,
    shift: int,
    titles: dict[int, str],
    places: list[int],
    new_rows: Iterator[tuple[int, tuple[object, ...]]],
) -> Iterator[str]:
    """The sheet with new cells. A `shift` of 1 moves the rows down to make room for a header."""
    copied = number = 0
    next_line, values = next(new_rows, (0, ()))
    for row in _ROW.finditer(xml):
        prefix, attributes, content = row[1], row[2], row[3] or ""
        stated = _ROW_NUMBER.search(attributes)
        number = int(stated[1]) if stated else number + 1
        if number < header_line:
            continue
        yield xml[copied : row.start()]
        copied = row.end()
        new: dict[int, object] = {}
        style = ""
        if number == header_line and shift:
            yield _row(prefix, "", number, "", dict(titles), "")
        elif number == header_line:
            new, style = dict(titles), ["", *_STYLE.findall(content)][-1]
        if number == next_line:
            new = dict(zip(places, values, strict=True))
            next_line, values = next(new_rows, (0, ()))
        yield _row(prefix, attributes, number + shift, content, new, style)
    yield xml[copied:]


def _row(
    prefix: str, attributes: str, number: int, content: str, new: dict[int, object], style: str
) -> str:
    attributes = _SPANS.sub("", _ROW_NUMBER.sub("", attributes))
    cells, place = {}, -1
    last = _LAST_CELL.match(content, max(content.rfind(f"<{prefix}c "), 0))
    if last and new and int(last[2]) == number and column_index_from_string(last[1]) <= min(new):
        # The usual case: the row stays as it is, and the new cells follow it.
        cells, content = {-1: content}, ""
    for cell in _CELL.finditer(content):
        address = _CELL_ADDRESS.search(cell[2])
        place = column_index_from_string(address[1]) - 1 if address else place + 1
        rest = cell[0][len(prefix) + 2 :]
        rest = rest.replace(address[0], "", 1) if address else rest
        cells[place] = f'<{prefix}c r="{get_column_letter(place + 1)}{number}"{rest}'
    for place, value in new.items():
        cells[place] = _cell(f"{get_column_letter(place + 1)}{number}", value, prefix, style)
    content = "".join(cells[place] for place in sorted(cells))
    return f'<{prefix}row r="{number}"{attributes}>{content}</{prefix}row>'


def _cell(address: str, value: object, prefix: str = "", style: str = "") -> str:
    """A cell's XML. Text is stored as text, so no spreadsheet runs it as a formula."""
    text = cell_text(value)
    if not text:
        return ""
    start, p = f'<{prefix}c r="{address}"{style}', prefix
    if not isinstance(value, str | bool) and _is_finite_number(value):
        return f"{start}><{p}v>{text}</{p}v></{p}c>"
    if len(text) > MAX_CELL_LENGTH:
        raise DistsemError(
            f"Cell {address} would hold {len(text):,} characters, and a workbook's cells hold "
            f"{MAX_CELL_LENGTH:,} at most. Write a .csv file."
        )
    text = _UNWRITABLE.sub(lambda found: f"_x{ord(found[0]):04X}_", escape(text))
    return f'{start} t="inlineStr"><{p}is><{p}t xml:space="preserve">{text}</{p}t></{p}is></{p}c>'


def _is_finite_number(value: object) -> bool:
    return isinstance(value, numbers.Real) and math.isfinite(value)


def _require_room(rows: int, columns: int) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise DistsemError(
            f"The table is too large for a sheet, which takes {MAX_ROWS:,} rows, {MAX_COLUMNS:,} "
            f"columns and {MAX_CELLS:,} cells at most. Write a .csv file."
        )


def _require_movable(table: Table, archive: zipfile.ZipFile) -> None:
    sheets = (name for name in archive.namelist() if "worksheets/" in name)
    if any(_ADDRESSED.search(archive.read(name)) for name in sheets):
        raise DistsemError(
            f"{table.name} has no header row, and adding one would shift formulas or ranges. "
            f"Insert a row above the data that names the columns: {', '.join(table.columns)}."
        )


def _sheet_part(data: bytes, name: str) -> str:
    """The path, inside the archive, of the sheet called `name`."""
    reader = ExcelReader(io.BytesIO(data), read_only=True, keep_links=False)
    reader.read_manifest()
    reader.read_workbook()
    return next(
        str(link.target) for sheet, link in reader.parser.find_sheets() if sheet.name == name
    )


def _copy(archive: zipfile.ZipFile, parts: dict[str, Iterable[str]], path: Path) -> None:
    """Copy a workbook's archive, with new content for some of its `parts`."""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=2) as copy:
        for name in archive.namelist():
            with copy.open(name, "w") as target:
                if name in parts:
                    with io.TextIOWrapper(target, "utf-8", newline="") as stream:
                        stream.writelines(parts[name])
                else:
                    target.write(archive.read(name))
