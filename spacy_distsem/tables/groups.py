"""Groups of words that are laid out side by side: a column for each, or a row."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.wording import listed
from spacy_distsem.tables.cells import MISSING, is_number
from spacy_distsem.tables.delimited import TextFile
from spacy_distsem.tables.header import find_header
from spacy_distsem.tables.lists import fields_of, is_aside
from spacy_distsem.tables.names import GROUP_MARK, fold
from spacy_distsem.tables.reading import Grid
from spacy_distsem.tables.table import Table

_ROW_NUMBERS = ("column1", "unnamed:0", "1", "x", "#", "id", "index", "n", "no", "nr", "row")
_NO_GROUP_NAME = re.compile(r"clusters?|(term|word)\d+")
_REMEDY = (
    "Give one term a line under `term`, with any groups beside them under `cluster`; or write "
    "`cluster:` before each cluster's name."
)


class Member(NamedTuple):
    """One listing of a word, with its group or ""."""

    line: int
    word: str
    group: str
    forms: str = ""


def groups_in_rows(grid: Grid, expect: Sequence[str]) -> list[Member] | None:
    """The members, if each row is a group's name and its words; None if the layout is another."""
    if not _has_groups_in_rows(grid.head(), expect):
        return None
    return [
        Member(line, word, group.removesuffix(":").strip())
        for line, (group, *words) in fields_of(grid)
        for word in words
        if word and word not in MISSING
    ]


def _has_groups_in_rows(grid: Grid, expect: Sequence[str]) -> bool:
    rows = [cells for _, cells in fields_of(grid) if len(cells) > 1]
    if len(rows) < 2:
        return False
    if all(cells[0].endswith(":") for cells in rows) or GROUP_MARK.match(rows[-1][0]):
        return True
    header = find_header([tuple(cells) for cells in rows], expect)
    table = [[x for x in cells if x not in MISSING] for cells in rows]
    first, lengths = table[0], list(map(len, table))
    words = [x for cells in table for x in cells[1:]]
    if (
        not set(map(fold, expect)).isdisjoint(map(fold, header.names))
        or any(GROUP_MARK.match(x) or _NO_GROUP_NAME.fullmatch(fold(x)) for x in first)
        or not all(map(all, table))
        or min(lengths) < 2
        or any(map(is_number, words))
        or _repeats(words)
    ):
        return False
    heads_columns = all(x[0].isupper() for x in first[1:])
    heads_rows = all(cells[0][0].isupper() for cells in table[1:])
    if heads_columns and not heads_rows:
        return False
    is_wide = max(lengths) > len(table)
    # Columns may end early, so that rows get shorter, but a row cannot outgrow the names above it.
    outgrows = max(lengths) > lengths[0] and (is_wide or len(set(lengths)) > 2)
    file = grid.origin
    is_prose = isinstance(file, TextFile) and file.path.suffix == ".txt" and b", " in file.data
    has_holes = lengths != sorted(lengths, reverse=True) and max(lengths) == lengths[0]
    is_headed = (
        heads_rows
        and first[0][0].isupper()
        and not any(x[0].isupper() for x in first[1:])
        and max(lengths) > 2
    )
    if is_headed or (outgrows and not is_prose):
        return True
    if is_wide or is_prose or has_holes:
        raise DistsemError(
            f"In {grid.name}, it is unclear whether the first row ({listed(first, 4)}) names "
            f"clusters, is one cluster, or just lists terms. {_REMEDY}"
        )
    return False


def groups_in_columns(table: Table) -> list[Member]:
    """Each column's words, in the group that heads it. What would be misread is refused."""
    columns = [name for name in table.columns if not _numbers_rows(table, name)]
    unnamed = {f"column {place + 1}" for place in table.positions}
    members = []
    for name in columns:
        words = {row: word for row, word in enumerate(table.labels(name)) if word}
        if (
            table.header_line is None
            or name in unnamed
            or _NO_GROUP_NAME.fullmatch(fold(name))
            or (words and (_repeats(list(words.values())) or is_aside(table, name)))
        ):
            raise DistsemError(
                f"{table.name} has no column `term`, and {name!r} does not look like a cluster's "
                "name over its terms. Head the terms `term` and their groups `cluster`, or give "
                f"each cluster a column under its name. The columns are {listed(table.columns)}."
            )
        members += [Member(table.line(row), word, name) for row, word in words.items()]
    return members


def could_be_group(table: Table, column: str) -> bool:
    """Whether a column holds different words, from the top down."""
    words = table.labels(column)
    filled = list(filter(None, words))
    return not is_aside(table, column) and not _repeats(filled) and all(words[: len(filled)])


def _repeats(words: list[str]) -> bool:
    return len(set(words)) <= 2 / 3 * len(words)


def _numbers_rows(table: Table, name: str) -> bool:
    is_first = name == table.columns[0] and fold(name) in _ROW_NUMBERS
    return is_first and all(map(str.isdigit, filter(None, table.labels(name))))
