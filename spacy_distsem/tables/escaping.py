"""Keep text in a delimited file from being run as a spreadsheet's formula."""

import re
from collections.abc import Sequence

_FORMULA = re.compile(r"'*\s*[=+\-@]")
_SIGNED_NUMBER = re.compile(r"\s*[+-](?:\d+(?:[.,]\d+)?|\.\d+)(?:[eE][+-]?\d+)?\s*", re.ASCII)


def escape_formula(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run. It runs no number."""
    return "'" + text if _FORMULA.match(text) and not _SIGNED_NUMBER.fullmatch(text) else text


def unescape_formula(text: str) -> str:
    """Undo `escape_formula`."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def unescape_column(cells: Sequence[str]) -> Sequence[str]:
    """Undo `escape_formula`, unless a cell that lacks its escape shows that we made none here.

    In a concordancer's export, the apostrophe of `'--and then` is the author's.
    """
    if not any(map(_FORMULA.match, [cell for cell in cells if cell[:1] == "'"])):
        return cells
    if any(cell[:1] != "'" and escape_formula(cell) != cell for cell in set(cells)):
        return cells
    return list(map(unescape_formula, cells))
