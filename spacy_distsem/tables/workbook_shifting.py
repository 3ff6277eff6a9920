"""Insert a row into a sheet as a spreadsheet does: whatever names a cell follows that cell."""

import html
import re
import zipfile
from xml.sax.saxutils import escape

from spacy_distsem.tables.workbook_parts import (
    PREFIX,
    attribute,
    linked,
    sheet_parts,
    with_attribute,
)
from spacy_distsem.tables.workbook_writing import MAX_ROWS

_ATTACHED = ("comments", "threadedComment", "drawing", "vmlDrawing", "table", "ctrlProp")
_MAY_REFER = re.compile(r"(?i).*/(worksheets|charts|drawings|tables|ctrlProps|pivotCache)/[^/]+")
_FORMULAS = (
    "f|formula[12]?|sqref|definedName|calculatedColumnFormula|totalsRowFormula|Fmla[A-Z]\\w+"
)
_REFERENCES = "r|r1|r2|ref|sqref|location|fmla[A-Z]\\w+|textlink"
# An element's start tag, and the text that follows it.
_ELEMENT = re.compile(rf"""(<{PREFIX}(\w+)(?:\s+[\w:]+=(?:"[^"]*"|'[^']*'))*\s*/?>)([^<]*)""")
_REFERRING = re.compile(rf"""(\s(?:{_REFERENCES})=)(["'])(.*?)\2""")
_CELL = r"\$?[A-Z]{1,3}\$?\d+"
# Quoted text, names and the columns of Excel tables are matched only to be passed over.
_TOKEN = re.compile(
    rf"""(?P<sheet>(?:'(?:[^']|'')+'|(?:\[\d+\])?[\w.]+)!)?
    (?P<area>{_CELL}(?::{_CELL})?|\$?\d+:\$?\d+)(?![\w.(!\[])
    |"[^"]*"|'[^']*'|\[[^\]]*\]|[\w.]+""",
    re.VERBOSE,
)


def insert_row(archive: zipfile.ZipFile, sheet: str, line: int) -> dict[str, str]:
    """The parts that change, by their paths, when `line` and all below it move down by one."""
    book, sheets = sheet_parts(archive)
    own = {sheets[sheet], *linked(archive, sheets[sheet], *_ATTACHED)}
    others = (path for path in archive.namelist() if _MAY_REFER.fullmatch(path))
    changed = {}
    for path in {book, *own, *sheets.values(), *(p for p in others if p.endswith("ml"))}:
        # Old drawings need not be UTF-8.
        xml = archive.read(path).decode(errors="surrogateescape")
        if (moved := _Insertion(sheet, line, path in own).part(xml)) != xml:
            changed[path] = moved
    return changed


class _Insertion:
    """The effect of a new row on one part. In the sheet's `own`, a bare `A1` is on that sheet."""

    def __init__(self, sheet: str, line: int, own: bool) -> None:
        self.sheet, self.line, self.own = sheet, line, own
        self.last_row = 0

    def part(self, xml: str) -> str:
        return _ELEMENT.sub(self._element, xml)

    def _element(self, found: re.Match[str]) -> str:
        tag, name, text = found.groups()
        if name in ("t", "is", "v"):
            return found[0]
        if name == "worksheetSource" and html.unescape(attribute(tag, "sheet")) == self.sheet:
            return _Insertion(self.sheet, self.line, own=True)._attributes(tag) + text
        if re.fullmatch(_FORMULAS, name):
            text = self._formula(text)
        elif name == "cfvo" and (value := attribute(tag, "val")):
            tag = tag.replace(value, self._formula(value)) if "$" in value else tag
        elif self.own and name in ("row", "Row") and text.strip().isdigit():
            # The anchors of drawings and comments count rows from 0.
            text = str(self._row(int(text) + 1) - 1)
        elif self.own and name == "Anchor":
            corners = [int(number) for number in text.split(",")]
            corners[2::4] = [self._row(row + 1) - 1 for row in corners[2::4]]
            text = ", ".join(map(str, corners))
        elif self.own and name == "row":
            # A row need not state its number.
            stated = attribute(tag, "r")
            self.last_row = int(stated) if stated else self.last_row + 1
            tag = tag if stated else tag.replace("row", 'row r=""', 1)
            tag = with_attribute(tag, "r", self._row(self.last_row))
        return self._attributes(tag) + text

    def _attributes(self, tag: str) -> str:
        return _REFERRING.sub(lambda a: f"{a[1]}{a[2]}{self._formula(a[3])}{a[2]}", tag)

    def _formula(self, stored: str) -> str:
        formula = html.unescape(stored)
        moved = _TOKEN.sub(self._reference, formula)
        return stored if moved == formula else escape(moved, {'"': "&quot;"})

    def _reference(self, token: re.Match[str]) -> str:
        sheet = token["sheet"] or ""
        named = re.sub("^'|'?!$", "", sheet).replace("''", "'")
        if not token["area"] or not (named.lower() == self.sheet.lower() if sheet else self.own):
            return token[0]
        return sheet + re.sub(r"\d+", lambda row: str(self._row(int(row[0]))), token["area"])

    def _row(self, number: int) -> int:
        return number + (self.line <= number < MAX_ROWS)
