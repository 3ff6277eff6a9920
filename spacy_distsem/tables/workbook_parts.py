"""Find one's way in an .xlsx archive: its parts, and the areas that they name.

Nothing here depends on a namespace, so Strict Open XML is read like the usual kind.
"""

import posixpath
import re
import zipfile
from typing import NamedTuple, Self
from xml.etree import ElementTree

from xlsxwriter.utility import xl_cell_to_rowcol, xl_col_to_name

# The namespace prefix that some programs put before every element.
PREFIX = r"(?:\w+:)?"
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


class Area(NamedTuple):
    """A rectangle of cells, ends included. Rows count from 1 and columns from 0, as in `Table`."""

    top: int
    left: int
    bottom: int
    right: int

    @classmethod
    def parse(cls, reference: str) -> Self:
        """Read `A1:C9`, `$A$1:$C$9` or `A1`."""
        corners = [xl_cell_to_rowcol(cell) for cell in reference.split(":")]
        (top, left), (bottom, right) = corners[0], corners[-1]
        return cls(top + 1, left, bottom + 1, right)

    def __str__(self) -> str:
        return f"{address(self.top, self.left)}:{address(self.bottom, self.right)}"

    def meets(self, other: "Area") -> bool:
        """Whether the two have a cell in common."""
        rows = self.top <= other.bottom and other.top <= self.bottom
        return rows and self.left <= other.right and other.left <= self.right


def address(line: int, place: int) -> str:
    """`C9` for line 9 and place 2."""
    return f"{xl_col_to_name(place)}{line}"


def attribute(tag: str, name: str) -> str:
    """The value of an attribute in a start tag, or nothing."""
    found = re.search(rf"""\s{name}=(["'])(.*?)\1""", tag)
    return found[2] if found else ""


def with_attribute(tag: str, name: str, value: object) -> str:
    """The tag with a new value for an attribute that it has."""
    return re.sub(rf"""\s{name}=(["']).*?\1""", f' {name}="{value}"', tag, count=1)


def storable(text: str) -> str:
    """Spell the characters that XML forbids as Excel does: `_x0001_`."""
    return _UNWRITABLE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)


def links(archive: zipfile.ZipFile, part: str) -> dict[str, tuple[str, str]]:
    """The kind and path of each part that `part` links to, by the link's id."""
    folder, name = posixpath.split(part)
    stored = {path.replace("\\", "/").lower(): path for path in archive.namelist()}
    listing = stored.get(posixpath.join(folder, "_rels", f"{name}.rels").lower())
    found = {}
    for link in ElementTree.fromstring(archive.read(listing)) if listing else ():
        target = posixpath.normpath(posixpath.join(folder, link.get("Target", ""))).lstrip("/")
        if path := stored.get(target.lower()):
            found[link.get("Id", "")] = posixpath.basename(link.get("Type", "")), path
    return found


def linked(archive: zipfile.ZipFile, part: str, *kinds: str) -> list[str]:
    """The parts of some kinds, such as `table`, that `part` links to."""
    return [path for kind, path in links(archive, part).values() if kind in kinds]


def sheet_parts(archive: zipfile.ZipFile) -> tuple[str, dict[str, str]]:
    """The workbook's main part, and each sheet's by its name. Other formats have none."""
    book = "".join(linked(archive, "", "officeDocument")[:1])
    if not book.endswith(".xml"):
        return "", {}
    targets = links(archive, book)
    return book, {
        sheet.attrib["name"]: targets[link][1]
        for sheet in ElementTree.fromstring(archive.read(book)).iterfind("{*}sheets/{*}sheet")
        for key, link in sheet.items()
        if key.endswith("}id") and link in targets
    }
