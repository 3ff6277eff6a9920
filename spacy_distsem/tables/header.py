"""Find the header among a table's first rows, or name the columns of an export that has none."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mean, median_high

from spacy_distsem.tables import names
from spacy_distsem.tables.cells import MISSING, is_number, tidy
from spacy_distsem.tables.names import fold
from spacy_distsem.tables.table import Row, Table

HEAD_ROWS = 200
MAX_TITLE_ROWS = 50
MAX_DETAIL_ROWS = 10

_FILE_NAME = re.compile(r"[^.].*\.[A-Za-z]\w{1,5}")
YEAR = re.compile(r"(1[5-9]|20)\d\d")
_BRACKETED = re.compile(r"\(.*\)|\[.*]")
_KINDS_OF_CELL = ("-", "–", "text", "string", "name", "file name", "category", "unit", "units")
_MARKED_NODE = re.compile("<<<.*>>>")


@dataclass(frozen=True)
class Header:
    """The column names, their row (None if we supplied them), and the row where data starts.

    `known` counts the names that we recognise, and so measures how sure the finding is.
    """

    names: Row
    row: int | None
    start: int
    known: int


def is_remark(row: Row, width: int) -> bool:
    """Whether a row is empty, a comment line, or the fence around text copied from a chat."""
    if not "".join(row).strip():
        return True
    if len(row) > 1 and len(row) >= width:
        return False
    return row[0].startswith(("```", "# "))


def find_header(rows: Sequence[Row], expect: Sequence[str]) -> Header:
    """Locate the header of a table that is not empty; `expect` adds to the names we know."""
    width = median_high(filter(None, map(_filled, rows[:HEAD_ROWS])))
    head = {i: row for i, row in enumerate(rows[:HEAD_ROWS]) if not is_remark(row, width)}
    head = head or {i: row for i, row in enumerate(rows[:HEAD_ROWS]) if _filled(row)}
    if all(_filled(row) == 1 for row in head.values()):
        return _list_header(head, expect)

    vocabulary = _folded(*names.KNOWN, *expect)
    top = list(head)[:MAX_TITLE_ROWS]
    cells = {i: _folded(*head[i]) for i in top}
    known = {i: len(cells[i] & vocabulary) for i in top}
    if max(known.values()) < 2 and (export := _export_header(head, top)):
        # A node may happen to be a known name, such as `word`. Any other cell makes a header.
        named = zip(head[export.start], export.names, strict=True)
        # So may the first word of a frequency list, unless its number is a year that heads them.
        free = ("node",) if any(map(YEAR.fullmatch, cells[export.start])) else ("node", "word")
        others = {fold(cell) for cell, name in named if name not in free}
        asked_for = cells[export.start] & (vocabulary - _folded(*names.KNOWN))
        if not asked_for and vocabulary.isdisjoint(others):
            return export

    # The first full row is the header, unless there is good reason to take another: the cells
    # of a network or a word list are often words like `context` and `term`.
    full = (i for i in top if _filled(head[i]) > max(1, width // 2))
    found = next((i for i in full if known[i] or not head[i][0].startswith("# ")), top[0])
    if found - 1 in known and known[found - 1] > known[found]:
        found -= 1
    key_names = _folded(*names.LONE_WORD, *names.NODE, *expect)
    widest_above = 0
    for place, i in enumerate(top):
        filled = _filled(head[i])
        if i > found:
            wider, after_gap = filled > widest_above, i - 1 not in head and place <= MAX_DETAIL_ROWS
            if known[i] > known[found]:
                keyed = not key_names.isdisjoint(cells[i])
                if _is_unmistakable(cells[i], expect) or (keyed and (wider or after_gap)):
                    found = i
            elif wider and after_gap and not known[found]:
                found = i
        widest_above = max(widest_above, filled)
    return Header(head[found], found, found + 1, known[found])


def may_be_entry(table: Table) -> bool:
    """Whether a list's heading, such as *token*, could as well be its first word."""
    if len(table.columns) > 1 or table.header_line is None:
        return False
    entries = _folded(*map("".join, table.rows[:HEAD_ROWS]))
    # Among terms of grammar, even *word* may be one of them.
    return fold(table.columns[0]) == "token" or len(entries & _folded(*names.LONE_WORD)) > 1


def starts_with_units(rows: Sequence[Row]) -> bool:
    """Whether the first row under a header describes the columns: `(YYYY)`, or `per million`."""
    if not rows or len(rows[0]) < 2:
        return False
    signs, has_text = 0, False
    for cell, *below in map(tidy, zip(*rows, strict=True)):
        below = [x for x in below if x and x not in MISSING]
        is_numeric = bool(below) and all(map(is_number, below))
        has_text |= bool(below) and not is_numeric
        if _BRACKETED.fullmatch(cell) and below and not any(map(_BRACKETED.fullmatch, below)):
            signs, has_text = signs + 1, True
        elif is_numeric and cell and cell not in MISSING and not is_number(cell):
            signs += 1
        elif cell and cell.lower() not in _KINDS_OF_CELL:
            return False
    return bool(signs) and has_text


def _filled(row: Row) -> int:
    return sum(1 for cell in row if cell.strip())


def _folded(*cells: str) -> set[str]:
    return set(map(fold, cells))


def _is_unmistakable(cells: set[str], expect: Sequence[str]) -> bool:
    """Whether a row's names belong together as no row of data would have them."""
    has_contexts = cells & _folded(*names.LEFT) and cells & _folded(*names.RIGHT)
    has_word = cells & _folded(*names.LONE_WORD)
    expected = cells & _folded(*names.POS, *expect)
    has_counts = cells & _folded(*names.FREQUENCY) and (has_word or "phrase" in cells)
    return (
        bool(has_contexts or has_counts)
        or len(expected) >= 2
        or bool(has_word and expected - has_word)
    )


def _list_header(head: dict[int, Row], expect: Sequence[str]) -> Header:
    """A list has a header only if a known name starts it or follows a title and an empty row."""
    vocabulary = _folded(*names.LONE_WORD, *names.LINE, *expect)
    # Of *noun*, *verb* and *adjective*, none is the heading of the others.
    kinds = _folded(*names.WORD_OF_POS)
    if len(kinds & _folded(*map("".join, head.values()))) > 1:
        vocabulary -= kinds - _folded(*expect)
    top = list(head)[:4]
    for i in top:
        if (i == top[0] or i - 1 not in head) and fold("".join(head[i])) in vocabulary:
            return Header(head[i], i, i + 1, 1)
    first = head[top[0]]
    if _MARKED_NODE.search("".join(first)):
        name, known = names.LINE[0], 1
    else:
        name, known = (expect[0] if expect else names.WORD[0]), 0
    return Header(tuple(name if cell.strip() else "" for cell in first), None, top[0], known)


def _export_header(head: dict[int, Row], top: list[int]) -> Header | None:
    """Name the columns of a concordancer's export that has no header row, or only prose."""
    width = median_high(map(len, head.values()))
    start = next((i for i in top if len(head[i]) == width and _filled(head[i]) > 1), None)
    if start is None:
        return None
    rows = [row for i, row in head.items() if i >= start and len(row) == width]
    if len(rows) < 0.9 * sum(i >= start for i in head):
        return None
    if any(_filled(row) > 2 for i, row in head.items() if i < start):
        return None
    columns = [[cell.strip() for cell in column] for column in zip(*rows, strict=True)]
    used = [place for place, column in enumerate(columns) if any(column)]
    found = _export_names([columns[place] for place in used], spaced=rows[0][used[0]].endswith(" "))
    if found is None:
        return None
    named = dict(zip(used, found, strict=False))
    # A word and a number prove little: any line that ends in a decimal comma has that shape.
    known = len(found) if len(found) > 2 else 0
    return Header(tuple(named.get(p, "") for p in range(width)), None, start, min(known, 3))


def _export_names(columns: list[list[str]], *, spaced: bool) -> Row | None:
    def mostly(column: list[str], shape: re.Pattern[str]) -> bool:
        fits = [bool(shape.fullmatch(cell)) for cell in column]
        return fits[0] and mean(fits) >= 0.8

    words = [mean(len(cell.split()) for cell in column) for column in columns]

    def is_kwic(node: int) -> bool:
        around = words[node - 1 : node + 2 : 2]
        return len(around) == 2 and min(around) >= words[node] and sum(around) >= 4

    numbered = mostly(columns[0], re.compile(r"\d+"))
    if len(columns) == 2 and not numbered and all(map(str.isdigit, columns[1])):
        return ("word", "frequency")
    if numbered and len(columns) == 3 and all(map(str.isdigit, columns[1])) and words[2] <= 1:
        return None if columns[2][0].isdigit() else ("rank", "frequency", "word")
    if numbered and len(columns) >= 3:
        if _MARKED_NODE.search(columns[2][0]):
            return ("number of hit", "text id", names.LINE[0])
        if len(columns) >= 4 and mostly(columns[3], _FILE_NAME) and words[1] + words[2] >= 4:
            return ("number of hit", "left", names.NODE_AND_RIGHT, "file")
        if len(columns) >= 5 and words[1] <= 1 and is_kwic(3):
            return ("number of hit", "text id", "left", "node", "right")
    if mostly(columns[0], _FILE_NAME) and is_kwic(2):
        return ("file", "left", "node", "right")
    if len(columns) >= 3 and is_kwic(1):
        # Here nothing but its length, spacing or punctuation tells the first hit from a header.
        left, right = columns[0][0], columns[2][0]
        long = len(left.split()) + len(right.split()) > 4
        if long or (spaced and " " in left + right) or right.endswith((".", "!", "?")):
            return ("left", "node", "right")
    return None
