"""Turn values into the text of a cell and back."""

import datetime
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

from spacy_distsem.tables.escaping import unescape_formula

# How R, Excel and pandas write a missing value.
MISSING = frozenset(("NA", "N/A", "#N/A", "NaN", "nan", "<NA>"))


def cell_text(value: object) -> str:
    """Spell a workbook's or a frame's value as a spreadsheet shows it; missing is empty."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:.15g}"
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    return str(value)


def tidy(cells: Iterable[str]) -> list[str]:
    """Drop what no one means in a cell: our escapes, odd spacing and decomposed accents."""
    return [
        cell.strip() if cell.isascii() and cell.isprintable() and _is_plain(cell) else _tidy(cell)
        for cell in cells
    ]


def unify(labels: list[str]) -> list[str]:
    """Give labels that differ only in case, width or a final full stop their commonest spelling.

    One-letter codes keep their case, since `S` and `s` often are two codes.
    """
    commonest: dict[str, str] = {}
    spellings = {}
    counts = Counter(labels)
    # Of equally common spellings, the plainest wins.
    for label in sorted(counts, key=lambda x: (-counts[x], len(x.encode()), x.isupper())):
        key = unicodedata.normalize("NFKC", label)
        key = re.sub(r"(?<=\w)\.$|(?<=^\d{4})\.0$", "", key)
        spellings[label] = commonest.setdefault(key.casefold() if key[1:] else key, label)
    return [spellings[label] for label in labels]


def _is_plain(cell: str) -> bool:
    return "  " not in cell and cell[:1] != "'"


def _tidy(cell: str) -> str:
    visible = unescape_formula(cell).replace("\0", "").replace("\ufeff", "").replace("\u200b", "")
    return unicodedata.normalize("NFC", " ".join(visible.split()))
