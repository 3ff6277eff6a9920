"""Metadata from the header of a TEI or BNC text."""

import re
from xml.etree.ElementTree import Element

_YEAR = re.compile(r"(?<!\d)(?!0000)\d{4}(?!\d)")
# The date in `publicationStmt` is that of the electronic edition, so it is never the text's year.
_DATES = (
    ".//creation",
    ".//sourceDesc//bibl[@type='firstEdition']//date",
    ".//settingDesc//date",
    ".//sourceDesc//date",
    ".//sourceDesc//recording",
)
_FIELDS = {
    "title": (".//titleStmt/title[@type='main']", ".//titleStmt/title"),
    "author": (".//titleStmt/author", ".//sourceDesc//author"),
    "genre": (".//classCode[@scheme='DLEE']", ".//classCode"),
}


def _text(element: Element) -> str:
    # The parts of a name, such as <forename> and <surname>, often touch.
    return " ".join(" ".join(element.itertext()).split()).replace(" ,", ",")


def _date(element: Element) -> str:
    values = [each.get(key, "") for each in element.iter() for key in ("when", "date", "value")]
    return " ".join([*values, _text(element)])


def header_metadata(header: Element) -> dict[str, str]:
    """`title`, `author`, `genre` and `year`, where the header has them."""
    metadata = {}
    for name, paths in _FIELDS.items():
        if values := next(filter(None, (_texts(header, path) for path in paths)), None):
            metadata[name] = "; ".join(values) if name == "author" else values[0]
    for path in _DATES:
        years = [year for each in header.iterfind(path) for year in _YEAR.findall(_date(each))[:1]]
        if years:
            return metadata | {"year": min(years)}
    return metadata


def _texts(header: Element, path: str) -> list[str]:
    return list(dict.fromkeys(filter(None, map(_text, header.iterfind(path)))))
