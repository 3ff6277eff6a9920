"""Turn values into the text of a cell and back."""

import datetime
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

from spacy_distsem.tables.escaping import unescape_formula

# How R, pandas, Excel and people write that a cell has no value. `None` and `null` are not here:
# they are real classes to a linguist.
MISSING = frozenset(
    (
        *("NA", "<NA>", "NaN", "nan", "N/A", "N/a", "n/a"),
        *("#N/A", "#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"),
        *("#NV", "#N/D", "#N/B", "#Н/Д"),
    )
)
_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?")
# Thousands, where the marks cannot be decimal ones: 1,234.5 and 1.234.567 and 1 234,5.
_GROUPED = re.compile(r"[-+]?\d{1,3}([., '’])\d{3}(\1\d{3})*((?!\1)[.,]\d+)?")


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


def missing_marks(cells: Iterable[str]) -> frozenset[str]:
    """The cells of a column that mean no value. `na` is a word, unless `NA` is there too."""
    marks = MISSING.intersection(cells)
    return marks.union(map(str.lower, marks))


def parse_number(cell: str) -> float:
    """The number in a tidy cell, or NaN. A lone comma is a decimal one: `1,250` is 1.25."""
    cell = cell.replace("−", "-")
    if _NUMBER.fullmatch(cell):
        return float(cell.replace(",", "."))
    if grouped := _GROUPED.fullmatch(cell):
        return parse_number(cell.replace(grouped[1], ""))
    return math.nan


def is_number(cell: str) -> bool:
    """Whether `parse_number` can read a cell."""
    return math.isfinite(parse_number(cell))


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
