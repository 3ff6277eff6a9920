"""Read the sheet of a workbook that holds the table."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from spacy_distsem.errors import DistsemError
from spacy_distsem.tables.cells import cell_text
from spacy_distsem.tables.header import HEAD_ROWS, find_header
from spacy_distsem.tables.table import Row


@dataclass(frozen=True)
class Sheet:
    """The bytes of a workbook, and the name of the sheet that was read."""

    path: Path
    data: bytes = field(repr=False)
    name: str

    def values(self) -> list[list[object]]:
        """The cells with their types, counted from A1."""
        book = CalamineWorkbook.from_filelike(io.BytesIO(self.data))
        return _values(book, self.name)


def read_sheet(
    path: Path, data: bytes, *, sheet: str | None, expect: Sequence[str]
) -> tuple[Sheet, list[Row]]:
    """Read the sheet called `sheet`, or else the only one that looks like the table wanted."""
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        if sheet is None:
            sheet = _choose_sheet(path, book, expect)
        elif sheet not in book.sheet_names:
            listed = ", ".join(map(repr, book.sheet_names))
            raise DistsemError(f"{path} has no sheet {sheet!r}. Its sheets are: {listed}.")
        return Sheet(path, data, sheet), list(_texts(_values(book, sheet)))
    except CalamineError as error:
        raise DistsemError(
            f"{path} is not a workbook that can be read ({error}). Open it, remove any password, "
            "and save it again as .xlsx or .csv."
        ) from None


def _values(book: CalamineWorkbook, name: str, rows: int | None = None) -> list[list[object]]:
    from python_calamine import CellError

    cells = book.get_sheet_by_name(name).to_python(False, rows, preserve_errors=True)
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
        head = list(_texts(_values(book, name, HEAD_ROWS)))
        if filled := sum(1 for row in head for cell in row if cell.strip()):
            known = min(find_header(head, expect).known, 3)
            fits[name] = (known, 0 if known else filled)
    if not fits:
        raise DistsemError(f"{path} is empty. Give a table with at least one row.")
    return max(fits, key=fits.__getitem__)
