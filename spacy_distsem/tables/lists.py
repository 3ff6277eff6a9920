"""The one reader of lists, which people type by hand more often than they export them."""

import csv
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import mean
from typing import TypeAlias, cast

from spacy_distsem.core.decoding import read_text
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.tables import names
from spacy_distsem.tables.cells import MISSING, is_number, tidy
from spacy_distsem.tables.delimited import TextFile
from spacy_distsem.tables.header import HEAD_ROWS, YEAR, is_remark
from spacy_distsem.tables.names import fold
from spacy_distsem.tables.reading import (
    WORKBOOK_SUFFIXES,
    Grid,
    TableSource,
    arrange,
    read_grid,
    read_table,
)
from spacy_distsem.tables.table import Table

ListSource: TypeAlias = TableSource | Iterable[str]
Fields: TypeAlias = list[tuple[int, list[str]]]

_BULLET = re.compile(r"[-*–]\s+|[•·]\s*|\(?\d{1,4}[.)]\s+")
_SEPARATOR = re.compile(r"[,;\t|、，]")
_NAMED_LINE = re.compile(r"^([^,;:]+:) +(.+)")


def read_lines(path: str | Path, encoding: str | None) -> list[tuple[int, str]]:
    """Each line with its number, but for empty ones, `#` comments and the fences of a chat."""
    lines = enumerate(re.split(r"\r\n?|\n", read_text(path, encoding)), 1)
    return [(n, x) for n, x in lines if x.strip() and not x.lstrip().startswith(("#", "```"))]


def read_fields(path: str | Path, encoding: str | None) -> Fields:
    """The cells of each line, for files whose lines are not all alike or are split by spaces."""
    if Path(path).suffix.lower() in WORKBOOK_SUFFIXES:
        return fields_of(read_grid(path))
    rows = []
    for number, line in read_lines(path, encoding):
        # A single comma is a decimal one.
        line = line.rstrip(" \t;,")
        separator = next((mark for mark in "\t;," if line.count(mark) >= 2), " ")
        line = " ".join(line.split()) if separator == " " else line
        try:
            cells = tidy(next(csv.reader([line], delimiter=separator, skipinitialspace=True)))
        except csv.Error:
            raise DistsemError(f"{path}, line {number}, is too long. Give test words.") from None
        if not "".join(cells).startswith("#"):
            rows.append((number, cells))
    return _trimmed(rows)


def fields_of(grid: Grid) -> Fields:
    """The tidy cells of each row that is no comment."""
    rows = zip(grid.lines, grid.rows, strict=False)
    return _trimmed([(line, tidy(row)) for line, row in rows if not is_remark(row, len(row) + 1)])


def _trimmed(rows: Fields) -> Fields:
    """Without the empty cells that end a row, nor the empty columns before the first."""
    rows = [(line, cells) for line, cells in rows if any(cells)]
    margin = min((next(n for n, x in enumerate(cells) if x) for _, cells in rows), default=0)
    for _, cells in rows:
        del cells[:margin]
        while not cells[-1]:
            cells.pop()
    return rows


def list_grid(path: str | os.PathLike[str], encoding: str | None, expect: Sequence[str]) -> Grid:
    """A list's cells, without bullets or numbering. Entries on one line go under one another."""
    grid = read_grid(path, encoding=encoding, expect=expect)
    head = grid.head()
    return grid if _untyped(head, expect) is head else _untyped(grid, expect)


def _untyped(grid: Grid, expect: Sequence[str]) -> Grid:
    """The grid itself, if it has none of the habits of a list that was typed by hand."""
    fields = fields_of(grid)
    known = set(map(fold, (*expect, *names.KNOWN, *names.FREQUENCY)))
    body = fields[1:] if fields and set(map(fold, fields[0][1])) <= known else fields
    if not body:
        return grid
    typed = [cells for _, cells in body]
    before = list(map(tuple, typed))
    if mean(bool(_BULLET.match(cells[0])) for cells in typed) >= 0.5:
        for cells in typed:
            cells[0] = cells[0][bullet.end() :] if (bullet := _BULLET.match(cells[0])) else cells[0]
    data = grid.origin.data if isinstance(grid.origin, TextFile) else b""
    if data and all(len(cells) == 1 for cells in typed):
        # Lines of unequal length pass for one column. One comma may be part of an entry.
        parts = [list(filter(None, tidy(_SEPARATOR.split(cells[0])))) for cells in typed]
        if mean(map(len, parts)) > 2 and b'"' not in data:
            for cells, own in zip(typed, parts, strict=True):
                cells[:] = own or cells
    named = [_NAMED_LINE.findall(cells[0]) if body is fields else [] for cells in typed]
    # In `Cluster 1: cat, dog` a term follows the colon, but in `cluster a: pets;cat;dog` the name.
    is_marked = names.GROUP_MARK.match(typed[0][0]) and b", " not in data
    if all(named) and len({own[0][0] for own in named}) == len(named) and not is_marked:
        for cells, own in zip(typed, named, strict=True):
            cells[:1] = own[0]
    line, only = body[0]
    if len(body) == 1 < len(only) and (body is fields or len(fields[0][1]) == 1):
        entries = [x for x in only if x and not x.endswith(":")]
        # One entry may have its count beside it.
        if not any(map(is_number, entries)):
            fields = [(line, [x]) for x in (expect[0], *entries)]
    if list(map(tuple, typed)) == before and fields[-1] is body[-1]:
        return grid
    return replace(grid, rows=[tuple(cells) for _, cells in fields], lines=[n for n, _ in fields])


def read_list(
    source: ListSource | Grid,
    headings: Sequence[str],
    *,
    encoding: str | None = None,
    expect: Sequence[str] = (),
) -> tuple[Table, str | None]:
    """A list as a table, and the column of its entries unless several could be that.

    Args:
        source: A file, a frame, or the entries themselves.
        headings: What that column may be called, best first.
        encoding: Of a text file.
        expect: The names that mark a header; by default `headings`. The first is given to a list
            without one.
    """
    expect = expect or headings
    if isinstance(source, str | os.PathLike):
        source = list_grid(source, encoding, expect)
    if isinstance(source, Grid):
        table = arrange(source, expect)
    elif isinstance(source, Iterable) and not hasattr(source, "columns"):
        rows: list[tuple[str, ...]] = [(entry,) for entry in source]
        table = Table("The list", [expect[0]], rows, [0], range(1, len(rows) + 1), None, None)
    else:
        table = read_table(cast(TableSource, source))
    if column := table.find(*headings):
        return table, column
    texts = [name for name in table.columns if not is_aside(table, name)]
    if len(table.columns) > 1 and len(texts) != 1:
        return table, None
    [column] = texts or table.columns
    others = [name for name in table.columns if name != column]
    if any(
        x in MISSING or (is_number(x) and not YEAR.fullmatch(x)) or x.count(" ") > 3 for x in others
    ):
        table = with_header_as_row(table)
    return table, column


def is_aside(table: Table, column: str) -> bool:
    """Whether a column holds numbers, sentences or nothing, and so no entries."""
    cells = list(filter(None, replace(table, rows=table.rows[:HEAD_ROWS]).labels(column)))
    return not cells or mean(is_number(x) or x.count(" ") > 3 for x in cells) > 0.6


def with_header_as_row(table: Table) -> Table:
    """The table of a file that turned out to have no header. The columns keep their names."""
    if table.header_line is None or hasattr(table.origin, "columns"):
        return table
    cells = dict(zip(table.positions, table.columns, strict=True))
    first = tuple(cells.get(place, "") for place in range(table.width))
    lines = [table.header_line, *table.lines]
    return replace(table, rows=[first, *table.rows], lines=lines, header_line=None)
