"""Widen a sheet's filter and Excel tables over added columns.

Excel sorts only what lies inside such a range, which would part the rows from their tags.
"""

import posixpath
import re
import zipfile
from collections.abc import Sequence
from xml.sax.saxutils import quoteattr

from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.utils import column_index_from_string, get_column_letter

_RANGE = re.compile(
    r"""(<(?:\w+:)?(?:autoFilter|table|sortState|dimension)\b[^>]*?\sref=["'][A-Z]+\d+:)([A-Z]+)"""
)
_COLUMNS = re.compile(r"(<(\w+:|)tableColumns)\b[^>]*>(.*)(</\2tableColumns>)", re.DOTALL)


def widen_ranges(xml: str, width: int, extra: int) -> str:
    """Add `extra` columns to each range that ends with the data, which is `width` columns wide."""

    def widen(found: re.Match[str]) -> str:
        last = column_index_from_string(found[2])
        return found[1] + get_column_letter(max(last, width + extra) if last >= width else last)

    return _RANGE.sub(widen, xml)


def widened_tables(
    archive: zipfile.ZipFile, sheet_part: str, header_line: int, width: int, names: Sequence[str]
) -> dict[str, str]:
    """The new XML of the Excel table that holds the data, by its path in the archive."""
    links = get_rels_path(sheet_part)
    if links not in archive.namelist():
        return {}
    covers = re.compile(
        rf"""<(?:\w+:)?table\b[^>]*?\sref=["'][A-Z]+{header_line}:{get_column_letter(width)}\d"""
    )
    widened = {}
    for link in get_dependents(archive, links):
        if posixpath.basename(link.Type) == "table":
            xml = archive.read(link.Target).decode()
            if covers.search(xml):
                widened[link.Target] = _with_columns(widen_ranges(xml, width, len(names)), names)
    return widened


def _with_columns(xml: str, names: Sequence[str]) -> str:
    def extend(found: re.Match[str]) -> str:
        start, prefix, columns, end = found.groups()
        ids = [int(n) for n in re.findall(r"""tableColumn\b[^>]*?\sid=["'](\d+)""", columns)]
        for number, name in enumerate(names, max(ids) + 1):
            columns += f'<{prefix}tableColumn id="{number}" name={quoteattr(name)}/>'
        return f'{start} count="{len(ids) + len(names)}">{columns}{end}'

    return _COLUMNS.sub(extend, xml)
