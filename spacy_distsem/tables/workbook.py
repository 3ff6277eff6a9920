"""Read the sheet of a workbook that holds the table."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from xml.etree.ElementTree import ParseError

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from spacy_distsem.core.defaults import LABEL_COLUMN
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.wording import listed
from spacy_distsem.tables import names
from spacy_distsem.tables.cells import cell_text
from spacy_distsem.tables.header import HEAD_ROWS, find_header
from spacy_distsem.tables.table import Row
from spacy_distsem.tables.workbook_parts import PREFIX, Area, address, attribute, sheet_parts

MAX_CELLS = 40_000_000
MAX_UNPACKED_BYTES = 2_000_000_000
NO_VALUE = "(formula with no saved value)"

_DIMENSION = re.compile(rb'dimension ref="(?:[A-Z]+\d+:)?([A-Z]+)(\d+)"')
_FILLED_CELL = re.compile(rb'c r="([A-Z]+)(\d+)"[^>/]*><(?!/)')


@dataclass(frozen=True)
class Sheet:
    """The bytes of a workbook, and the name of the sheet that was read.

    Attributes:
        amendable: Whether the bytes are an .xlsx or .xlsm file's, whatever its name says.
        unsaved: The line and place of each formula whose value the file does not hold.
    """

    path: Path
    data: bytes = field(repr=False)
    name: str
    amendable: bool = False
    unsaved: Sequence[tuple[int, int]] = field(default=(), repr=False)

    def values(self) -> list[list[object]]:
        """The cells with their types, counted from A1."""
        return _values(self, CalamineWorkbook.from_filelike(io.BytesIO(self.data)))

    def hidden_places(self) -> set[int]:
        """The columns, from 0, that the user has hidden."""
        if not self.amendable:
            return set()
        archive = zipfile.ZipFile(io.BytesIO(self.data))
        head = archive.read(sheet_parts(archive)[1][self.name]).partition(b"sheetData")[0]
        return {
            place
            for tag in re.findall(rf"<{PREFIX}col\s[^>]*>", head.decode(errors="replace"))
            if attribute(tag, "hidden") in ("1", "true")
            for place in range(int(attribute(tag, "min")) - 1, int(attribute(tag, "max")))
        }


def read_sheet(
    path: Path, data: bytes, *, sheet: str | None, expect: Sequence[str]
) -> tuple[Sheet, list[Row]]:
    """Read the sheet called `sheet`, or else the only one that looks like the table wanted."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(data)) if data.startswith(b"PK") else None
        if archive:
            _require_within_limits(path, archive)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        if sheet is None:
            sheet = _choose_sheet(path, book, expect)
        elif sheet not in book.sheet_names:
            known = ", ".join(map(repr, book.sheet_names))
            raise DistsemError(f"{path} has no sheet {sheet!r}. Its sheets are: {known}.")
        main, parts = sheet_parts(archive) if archive else ("", {})
        unsaved = (
            _unsaved_formulas(archive, main, parts[sheet]) if archive and sheet in parts else []
        )
        found = Sheet(path, data, sheet, sheet in parts, unsaved)
        rows = list(_texts(_values(found, book)))
    except (CalamineError, zipfile.BadZipFile, zlib.error, ParseError) as error:
        raise DistsemError(
            f"{path} is not a workbook that can be read ({error}). Open it, remove any password, "
            "and save it again as .xlsx or .csv."
        ) from None
    if unsaved:
        _require_values(found, rows, expect)
    return found, rows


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
    return rows * max(
        (Area.parse(f"{column.decode()}1").right + 1 for column in columns), default=0
    )


def _unsaved_formulas(archive: zipfile.ZipFile, main: str, part: str) -> list[tuple[int, int]]:
    """Programs that write formulas do not work them out. They leave no value, or a 0."""
    xml = archive.read(part)
    p = found[1] if (found := re.search(rb"<(\w+:|)sheetData", xml)) else b""
    if not re.search(rb"<%bf[\s>/]" % p, xml):
        return []
    uncalculated = re.search(rb"""fullCalcOnLoad=["'](1|true)""", archive.read(main))
    formula = (
        rb"""<%bc(\s[^>]*?\b|\s)r=["']([A-Z]+\d+)["']([^>]*)(?<!/)>\s*"""
        rb"<%bf\b[^>]*?(?:/>|>[^<]*</%bf>)\s*(<%b(?:v|is)\b[^>]*>([^<]*))?" % (p, p, p, p)
    )
    unsaved = []
    for cell in re.finditer(formula, xml):
        # An empty text is a result; an empty number is not.
        is_text = b"str" in (cell[1] + cell[3]).lower()
        if not cell[4] or not (is_text or (cell[5] and not (uncalculated and cell[5] == b"0"))):
            unsaved.append(Area.parse(cell[2].decode())[:2])
    return unsaved


def _require_values(sheet: Sheet, rows: list[Row], expect: Sequence[str]) -> None:
    """Refuse formulas without values, unless their column is only carried along."""
    top = next((i for i, row in enumerate(rows) if "".join(row).strip()), len(rows))
    header = find_header(rows[top : top + HEAD_ROWS], expect) if rows[top:] else None
    needed = set(map(names.fold, (*names.KNOWN, LABEL_COLUMN, NO_VALUE, *expect)))
    titles = dict(enumerate(header.names)) if header else {}
    first = top + (header.start if header else 0)
    bottom = max((i for i, row in enumerate(rows, 1) if "".join(row).strip()), default=0)
    # With no data beside them, the formulas are the data.
    if cells := [
        address(line, place)
        for line, place in sheet.unsaved
        if line >= first and (bottom <= first or names.fold(titles.get(place, "")) in needed)
    ]:
        raise DistsemError(
            f"{sheet.path} (sheet {sheet.name}) has formulas with no saved value, in "
            f"{listed(cells, 3)}: the program that wrote it did not work them out. Open it in "
            "Excel or LibreOffice, recalculate (Ctrl+Shift+F9 in LibreOffice), and save it."
        )


def _values(source: Sheet, book: CalamineWorkbook) -> list[list[object]]:
    knows_merges = b"opendocument" not in source.data[:100]
    sheet = book.get_sheet_by_name(source.name, load_merged_cells=knows_merges)
    values = _cells(sheet)
    _mark_unsaved(values, source.unsaved)
    # A label merged over several rows belongs to each of them.
    for (top, left), (bottom, right) in sheet.merged_cell_ranges if knows_merges else ():
        for row in values[top + 1 : bottom + 1] if left == right else ():
            row[left : left + 1] = values[top][left : left + 1]
    return values


def _mark_unsaved(values: list[list[object]], unsaved: Sequence[tuple[int, int]]) -> None:
    """Say in each such cell what it is, but not where formulas were filled down past the data."""
    width = max((place + 1 for _, place in unsaved), default=0)
    for row in values if unsaved else ():
        row += [""] * (width - len(row))
    cells = [(values[line - 1], place) for line, place in unsaved if line <= len(values)]
    for row, place in cells:
        row[place] = ""
    for row, place in cells:
        if any(cell != "" for cell in row):
            row[place] = NO_VALUE


def _cells(sheet: CalamineSheet, rows: int | None = None) -> list[list[object]]:
    cells = sheet.to_python(skip_empty_area=False, nrows=rows, preserve_errors=True)
    return [[cell.value if type(cell) is CellError else cell for cell in row] for row in cells]


def _texts(values: list[list[object]]) -> Iterator[Row]:
    return (tuple(map(cell_text, row)) for row in values)


def _choose_sheet(path: Path, book: CalamineWorkbook, expect: Sequence[str]) -> str:
    """The visible sheet that fits best. To take one of two that fit alike would lose rows."""
    visible = [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ]
    if len(visible) == 1:
        return visible[0]
    fits, shapes = {}, {}
    for name in visible:
        head = list(
            _texts(_cells(book.get_sheet_by_name(name, load_merged_cells=False), HEAD_ROWS))
        )
        if any("".join(row).strip() for row in head):
            fits[name], shapes[name] = _fit(head, expect), _shape(head)
    if not fits:
        raise DistsemError(f"{path} is empty. Give a table with at least one row.")
    best = [name for name, fit in fits.items() if fit == max(fits.values())]
    # A sheet that goes on from another often has no header.
    shape = shapes[best[0]]
    best += [
        name
        for name, other in shapes.items()
        if name not in best and not fits[name][-2] and len(other) == len(shape) > 2
        if all(abs(a - b) <= max(a, b) / 2 for a, b in zip(shape, other, strict=True))
    ]
    if len(best) > 1:
        raise DistsemError(
            f"{path} has {len(best)} sheets that could be the table: {', '.join(map(repr, best))}. "
            "Put their rows on one sheet, or keep one sheet in a file. For a table of hits, "
            f'you can also choose one: --sheet "{best[0]}"'
        )
    return best[0]


def _shape(head: list[Row]) -> list[float]:
    """The usual number of words in each column that has any."""
    columns = (
        [len(cell.split()) for cell in column if cell] for column in zip(*head, strict=False)
    )
    return [median(lengths) for lengths in columns if lengths]


def _fit(head: list[Row], expect: Sequence[str]) -> tuple[bool, ...]:
    """The signs that a sheet is the table wanted, strongest first."""
    header = find_header(head, expect)
    found = set(map(names.fold, header.names if header.known else ()))
    body = [row for row in head[header.start :] if "".join(row).strip()]

    def has(*wanted: str) -> bool:
        return not found.isdisjoint(map(names.fold, wanted))

    has_contexts = has(*names.LEFT, *names.RIGHT, *names.LINE) or (
        has(*names.PASSAGE) and header.known > 1
    )
    # Without a known name, short entries tell a list from a sheet of notes.
    is_list = len(body) > 1 and median(len(max(row, key=len).split()) for row in body) <= 3
    is_tagged = "distsem_class" in expect and has("distsem_class")
    return bool(body), is_tagged, has(*expect), has_contexts, bool(found), bool(found) or is_list
