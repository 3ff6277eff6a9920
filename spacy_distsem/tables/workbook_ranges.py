"""Make room for added columns, and widen a sheet's filter and Excel tables over them.

A spreadsheet sorts only what lies inside such a range, which would part the rows from their tags.
"""

import re
from collections.abc import Collection
from xml.sax.saxutils import quoteattr

from spacy_distsem.tables.workbook_parts import PREFIX, Area, attribute, storable, with_attribute

_SORTED = re.compile(rf"<{PREFIX}(?:autoFilter|table|sortState)\s[^>]*>")
_FILTER_NAME = re.compile(rf"(<{PREFIX}definedName\s[^>]*_FilterDatabase[^>]*>[^<]*!)([^<!]*)")
_TABLE_COLUMNS = re.compile(r"(<(\w+:|)tableColumns)\b[^>]*>(.*)(</\2tableColumns>)", re.DOTALL)


def areas(xml: str, element: str) -> list[Area]:
    """The areas of all elements of a name, such as `mergeCell`."""
    tags = re.findall(rf"<{PREFIX}{element}\s[^>]*>", xml)
    return [area for tag in tags if (area := _area(attribute(tag, "ref")))]


def holds(area: Area, data: Area) -> bool:
    """Whether a range holds the data's rows, and is not a list of codes beside them."""
    wide = 2 * (area.right - area.left) >= data.right - data.left
    return area.meets(data) and (area.left <= data.left or wide)


def widen_ranges(xml: str, data: Area, right: int) -> str:
    """Make each range that holds the `data` reach column `right`."""

    def widen(tag: re.Match[str]) -> str:
        area = _area(attribute(tag[0], "ref"))
        if area and area.right < right and holds(area, data):
            return with_attribute(tag[0], "ref", area._replace(right=right))
        return tag[0]

    return _SORTED.sub(widen, xml)


def widen_filter_name(book: str, sheet: int, data: Area, right: int) -> str:
    """Widen the hidden name from which LibreOffice takes the filter of sheet number `sheet`."""

    def widen(found: re.Match[str]) -> str:
        area = _area(found[2]) if attribute(found[1], "localSheetId") == str(sheet) else None
        if area and area.right < right and holds(area, data):
            return found[1] + re.sub(r"[A-Z]+|\d+", r"$\g<0>", str(area._replace(right=right)))
        return found[0]

    return _FILTER_NAME.sub(widen, book)


def with_table_columns(xml: str, names: list[str]) -> str:
    """An Excel table with more columns."""

    def extend(found: re.Match[str]) -> str:
        start, prefix, columns, end = found.groups()
        ids = [int(n) for n in re.findall(r"""tableColumn\b[^>]*?\sid=["'](\d+)""", columns)]
        for number, name in enumerate(names, max(ids) + 1):
            columns += f'<{prefix}tableColumn id="{number}" name={quoteattr(storable(name))}/>'
        return f'{start} count="{len(ids) + len(names)}">{columns}{end}'

    return _TABLE_COLUMNS.sub(extend, xml)


def reveal(xml: str, columns: Collection[int]) -> str:
    """Unhide a run of `columns`: some users hide every column beyond their data."""

    def split(found: re.Match[str]) -> str:
        tag = found[0]
        first, last = int(attribute(tag, "min")), int(attribute(tag, "max"))
        start, end = max(first, min(columns) + 1), min(last, max(columns) + 1)
        if start > end or attribute(tag, "hidden") not in ("1", "true"):
            return tag
        shown = with_attribute(with_attribute(tag, "hidden", 0), "width", 16)
        runs = (tag, first, start - 1), (shown, start, end), (tag, end + 1, last)
        return "".join(
            with_attribute(with_attribute(run, "min", low), "max", high)
            for run, low, high in runs
            if low <= high
        )

    return re.sub(rf"<{PREFIX}col\s[^>]*/>", split, xml) if columns else xml


def _area(reference: str) -> Area | None:
    # Whole columns, such as A:C, have no numbers.
    reference = re.sub(r"^([A-Z]+):([A-Z]+)$", r"\g<1>1:\g<2>1048576", reference.replace("$", ""))
    is_area = re.fullmatch(r"[A-Z]+\d+(:[A-Z]+\d+)?", reference)
    return Area.parse(reference) if is_area else None
