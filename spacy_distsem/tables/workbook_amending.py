"""Write cells into a user's sheet, and copy all else in the workbook untouched.

Loading and saving with a library would drop charts, controls and the results of formulas, and
takes minutes on large sheets. So the cells go straight into the sheet's XML.
"""

import heapq
import io
import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from operator import itemgetter
from pathlib import Path
from xml.sax.saxutils import escape

from spacy_distsem.core.errors import DistsemError
from spacy_distsem.tables import workbook_ranges as ranges
from spacy_distsem.tables.cells import cell_text
from spacy_distsem.tables.table import Table
from spacy_distsem.tables.workbook import Sheet
from spacy_distsem.tables.workbook_parts import (
    PREFIX,
    Area,
    address,
    attribute,
    linked,
    sheet_parts,
    storable,
    with_attribute,
)
from spacy_distsem.tables.workbook_shifting import insert_row
from spacy_distsem.tables.workbook_writing import fitting_text, is_number, require_room

Cells = Mapping[int, object]

_SHEET_DATA = re.compile(r"<(\w+:|)sheetData\b[^>]*>")
_ROW_NUMBER = re.compile(r"""\sr=["'](\d+)["']""")
_LAST_CELL = re.compile(r'<[\w:]+ r="([A-Z]+)\d+"')
_SPANS = re.compile(r"""\sspans=["'][^"']*["']""")
_STYLE = re.compile(r"""\ss=["']\d+["']""")
_DIMENSION = re.compile(rf"<{PREFIX}dimension\s[^>]*>")
_CALC_CHAIN = re.compile(r"<[^<>]*calcChain[^<>]*/>")


def amend_workbook(
    table: Table,
    sheet: Sheet,
    added: dict[str, Sequence[object]],
    replaced: dict[str, int],
    path: Path,
) -> None:
    """Copy the workbook with the `added` columns after the sheet's last, or where `replaced`."""
    with zipfile.ZipFile(io.BytesIO(sheet.data)) as archive:
        book, sheets = sheet_parts(archive)
        part = sheets[sheet.name]
        header = table.header_line or table.lines[0]
        inserted = table.header_line is None
        parts = insert_row(archive, sheet.name, header) if inserted else {}
        lines = [line + inserted for line in table.lines]
        tables = linked(archive, part, "table")
        parts = {p: parts.get(p) or archive.read(p).decode() for p in (book, part, *tables, *parts)}
        before, rows, after, prefix = _split(parts.pop(part))

        data = Area(header, table.positions[0], max(lines, default=header), table.positions[-1])
        merges = ranges.areas(after, "mergeCell")
        beside = (m.right + 1 for m in merges if m.top <= data.bottom and m.bottom >= header)
        start = max([table.width, *beside])
        fresh = dict(enumerate((name for name in added if name not in replaced), start))
        places = replaced | {name: place for place, name in fresh.items()}
        right = max(places.values(), default=0)
        require_room(data.bottom, right + 1)
        for name, place in replaced.items():
            _require_unmerged(table, name, Area(header + 1, place, data.bottom, place), merges)

        named = dict(zip(table.positions, table.columns, strict=True))
        names = {p: named.get(p, f"column {p + 1}") for p in range(data.left, right + 1)} | fresh
        titles = (named if inserted else {}) | fresh
        excel_tables = {p: ranges.areas(parts[p], "table")[0] for p in tables}
        sortable = [*ranges.areas(after, "autoFilter"), *excel_tables.values()]
        if not any(ranges.holds(area, data) for area in sortable):
            # Spreadsheets then sort the block of cells up to the first empty column.
            for place in names.keys() - named.keys():
                if not any(map(Area(header, place, header, place).meets, merges)):
                    titles[place] = names[place]
        headers = {header: titles}
        for p, area in excel_tables.items():
            if area.right < right and ranges.holds(area, data):
                _require_free(table, area, right, [*merges, *excel_tables.values()])
                grown = {place: names[place] for place in range(area.right + 1, right + 1)}
                if attribute(parts[p], "headerRowCount") != "0":
                    _require_header(table, area, lines, [names[n] for n in names if n >= area.left])
                    headers[area.top] = headers.get(area.top, {}) | grown
                widened = ranges.widen_ranges(parts[p], data, right)
                parts[p] = ranges.with_table_columns(widened, [*grown.values()])
        parts[book] = ranges.widen_filter_name(
            parts[book], [*sheets].index(sheet.name), data, right
        )

        order = [places[name] for name in added]
        tagged = zip(lines, zip(*added.values(), strict=True), strict=False)
        new_rows: Iterator[tuple[int, Cells]] = heapq.merge(
            sorted(headers.items()),
            ((line, dict(zip(order, values, strict=True))) for line, values in tagged),
            key=itemgetter(0),
        )
        before = ranges.reveal(_with_dimension(before, header, right), fresh)
        after = ranges.widen_ranges(after, data, right)
        content: dict[str, Iterable[str]] = {p: [xml] for p, xml in parts.items()}
        content[part] = _amended(before, rows, after, prefix, new_rows, header)
        # Excel rebuilds its list of formula cells, but calls a file with a stale one damaged.
        overwrites = replaced or not named.keys().isdisjoint(headers[header])
        stale = linked(archive, book, "calcChain") if inserted or overwrites else []
        _copy(archive, content, stale, path)


def _require_unmerged(table: Table, name: str, column: Area, merges: list[Area]) -> None:
    if merge := next(filter(column.meets, merges), None):
        raise DistsemError(
            f"{table.name}: the cells {merge} are merged, and would hide what is written in "
            f"column {name!r}. Unmerge them, or rename that column."
        )


def _require_free(table: Table, area: Area, right: int, others: list[Area]) -> None:
    """An Excel table can hold neither merged cells nor another table."""
    if obstacle := next(
        filter(area._replace(left=area.right + 1, right=right).meets, others), None
    ):
        raise DistsemError(
            f"{table.name}: the merged cells or table at {obstacle} keep the Excel table {area} "
            "from growing over the new columns, so sorting would part rows from their tags. "
            "Move them to another sheet, or write a .csv file."
        )


def _require_header(table: Table, area: Area, lines: list[int], names: list[str]) -> None:
    """An Excel table needs a header cell of its own for each column, and no two alike."""
    if area.top in lines or len(set(map(str.lower, names))) < len(names):
        raise DistsemError(
            f"{table.name}: the Excel table {area} cannot grow over the new columns. Make its "
            "first row the sheet's header, with no name used twice, or write a .csv file."
        )


def _split(xml: str) -> tuple[str, Iterator[re.Match[str]], str, str]:
    """What comes before a sheet's rows, the rows, what follows, and their namespace prefix."""
    start = next(_SHEET_DATA.finditer(xml))
    prefix = start[1]
    end = xml.rindex(f"</{prefix}sheetData")
    row = re.compile(rf"<{prefix}row\b([^>]*?)(?:/>|>(.*?)</{prefix}row>)", re.DOTALL)
    return xml[: start.end()], row.finditer(xml, start.end(), end), xml[end:], prefix


def _with_dimension(xml: str, header: int, right: int) -> str:
    """Some readers see nothing outside the size that a sheet states."""
    for area in ranges.areas(xml, "dimension"):
        size = area._replace(top=min(area.top, header), right=max(area.right, right))
        tag = next(_DIMENSION.finditer(xml))[0]
        xml = xml.replace(tag, with_attribute(tag, "ref", size))
    return xml


def _amended(
    before: str,
    rows: Iterable[re.Match[str]],
    after: str,
    prefix: str,
    new_rows: Iterator[tuple[int, Cells]],
    header: int,
) -> Iterator[str]:
    """The sheet with `new_rows`, which come in order. A row that it lacks is made."""
    yield before
    number = 0
    pending = next(new_rows, None)
    for row in rows:
        attributes, content = row[1], row[2] or ""
        stated = _ROW_NUMBER.search(attributes)
        number = int(stated[1]) if stated else number + 1
        while pending and pending[0] < number:
            yield _row(prefix, "", "", *pending, "")
            pending = next(new_rows, None)
        if pending and pending[0] == number:
            style = ["", *_STYLE.findall(content)][-1] if number == header else ""
            yield _row(prefix, attributes, content, *pending, style)
            pending = next(new_rows, None)
        else:
            yield row[0]
    while pending:
        yield _row(prefix, "", "", *pending, "")
        pending = next(new_rows, None)
    yield after


def _row(prefix: str, attributes: str, content: str, line: int, new: Cells, style: str) -> str:
    attributes = _SPANS.sub("", _ROW_NUMBER.sub("", attributes))
    cells = {}
    last = _LAST_CELL.match(content, max(content.rfind(f"<{prefix}c "), 0))
    if not new or (last and _place(last[1]) < min(new)):
        # The usual case: the row stays as it is, and the new cells follow it.
        cells[-1] = content
    else:
        place = -1
        for cell in re.finditer(
            rf"<{prefix}c\b([^>]*?)(?:/>|>.*?</{prefix}c>)", content, re.DOTALL
        ):
            stated = attribute(cell[1], "r")
            place = _place(stated.rstrip("0123456789")) if stated else place + 1
            addressed = f'<{prefix}c r="{address(line, place)}"{cell[0][len(prefix) + 2 :]}'
            cells[place] = cell[0] if stated else addressed
    for place, value in new.items():
        cells[place] = _cell(prefix, line, place, value, style)
    content = "".join(cells[place] for place in sorted(cells))
    return f'<{prefix}row r="{line}"{attributes}>{content}</{prefix}row>'


@cache
def _place(letters: str) -> int:
    return Area.parse(f"{letters}1").left


def _cell(p: str, line: int, place: int, value: object, style: str) -> str:
    """A cell's XML. Text is stored as text, so no spreadsheet runs it as a formula."""
    start = f'<{p}c r="{address(line, place)}"{style}'
    if not isinstance(value, str) and is_number(value):
        return f"{start}><{p}v>{cell_text(value)}</{p}v></{p}c>"
    if not (text := storable(escape(fitting_text(value, line, place)))):
        return ""
    return f'{start} t="inlineStr"><{p}is><{p}t xml:space="preserve">{text}</{p}t></{p}is></{p}c>'


def _copy(
    archive: zipfile.ZipFile, parts: dict[str, Iterable[str]], dropped: list[str], path: Path
) -> None:
    """Copy a workbook's archive, with new content for some `parts` and without a calcChain."""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=2) as copy:
        for name in archive.namelist():
            if name in dropped:
                continue
            if dropped and name.endswith((".rels", "[Content_Types].xml")):
                parts[name] = [_CALC_CHAIN.sub("", archive.read(name).decode())]
            with copy.open(name, "w") as target:
                if name in parts:
                    with io.TextIOWrapper(target, "utf-8", "surrogateescape", "") as stream:
                        stream.writelines(parts[name])
                else:
                    target.write(archive.read(name))
