"""The lines of a file of test words, as published or as a spreadsheet saves them."""

import csv
from pathlib import Path

from spacy_distsem.core.decoding import read_text
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.tables.cells import tidy


def read_lines(path: str | Path, encoding: str | None) -> list[tuple[int, list[str]]]:
    """The number and cells of each line that is neither empty nor a `#` comment."""
    rows = []
    for number, line in enumerate(read_text(path, encoding).splitlines(), 1):
        try:
            cells = _cells(line.rstrip(" \t;,"))
        except csv.Error:
            raise DistsemError(f"{path}, line {number}, is too long. Give test words.") from None
        if any(cells) and not "".join(cells).startswith("#"):
            rows.append((number, cells))
    # A table need not start in a spreadsheet's first column.
    while rows and not any(cells[0] for _, cells in rows):
        rows = [(number, cells[1:]) for number, cells in rows]
    return rows


def _cells(line: str) -> list[str]:
    # A single comma is a decimal one.
    separator = next((mark for mark in "\t;," if line.count(mark) >= 2), " ")
    line = " ".join(line.split()) if separator == " " else line
    cells = tidy(next(csv.reader([line], delimiter=separator, skipinitialspace=True)))
    while cells and not cells[-1]:
        cells.pop()
    return cells
