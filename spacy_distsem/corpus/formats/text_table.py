"""A table with a text in each row. Its other columns are metadata."""

import csv
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any

from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.wording import listed
from spacy_distsem.corpus.document import Document
from spacy_distsem.corpus.formats.opening import COMPRESSED, open_bytes
from spacy_distsem.corpus.formats.parts import LONGEST_RECORD, CorpusFile, ReadPart, new_document
from spacy_distsem.tables.cells import MISSING
from spacy_distsem.tables.names import LEFT, LINE, LONE_WORD, NODE, RIGHT, fold
from spacy_distsem.tables.reading import WORKBOOK_SUFFIXES, TableSource, read_table
from spacy_distsem.tables.table import Table

TEXT_COLUMNS = ("text", "texts", "full text", "content", "body")

_SAMPLE_ROWS = 200
# A column whose cells have this many words on average is running text.
_RUNNING_WORDS = 4


def read_long_cells(source: TableSource, encoding: str | None) -> Table:
    """Read a table whose cells may be whole books."""
    usual = csv.field_size_limit(LONGEST_RECORD)
    try:
        return read_table(source, encoding=encoding, expect=TEXT_COLUMNS)
    finally:
        csv.field_size_limit(usual)


def may_hold_texts(source: Any) -> bool:
    """A glance at a file or frame, which spares a long table of hits being read twice."""
    if hasattr(source, "columns"):
        names = list(map(str, source.columns))
    elif Path(source).suffix.lower() in WORKBOOK_SUFFIXES:
        return True
    else:
        with open_bytes(Path(source)) as file:
            start = file.read(4096).replace(b"\0", b"").decode("ascii", "ignore")
        names = re.split(r'[\t\r\n,;|"]', start)
    return not set(map(fold, TEXT_COLUMNS)).isdisjoint(map(fold, names))


def holds_texts(table: Table) -> bool:
    """Whether a table is plainly one of texts, and not of hits or words with their contexts."""
    running = _running(table)
    named = [name for name in map(table.find, TEXT_COLUMNS) if name and name in running]
    if not named or _is_concordance(table):
        return False
    columns = _samples(table)
    texts = columns.pop(named[0])
    # A column of words that each stand in their row's text holds nodes, whatever its name.
    return not any("<<<" in text for text in texts) and not any(
        fmean(cell.isalpha() and cell[1:] != "" and cell in text for cell, text in pairs) >= 0.8
        for pairs in (zip(cells, texts, strict=True) for cells in columns.values())
    )


def read_text_table(file: CorpusFile, encoding: str | None = None) -> Iterator[ReadPart]:
    """A document for each row, named by its line."""
    if file.path.suffix.lower() in COMPRESSED:
        raise DistsemError(f"{file.name} is a compressed table. Unpack it.")
    table = read_long_cells(file.path, encoding)
    origin = file.origin()
    for row, document in enumerate(table_documents(table)):
        start = new_document(origin, table.line(row) if row else None, document.metadata)
        yield ReadPart(replace(start, text=document.text))


def table_documents(table: Table) -> Iterator[Document]:
    """A document for each row, named by its number, which is also its `id` unless it has one."""
    column = _text_column(table)
    others = {name: table.values(name) for name in table.columns if name != column}
    if not table.find("id"):
        others = {"id": [str(row + 1) for row in range(len(table))], **others}
    for row, text in enumerate(table.column(column)):
        metadata = {name: cells[row] for name, cells in others.items()}
        yield Document(str(row + 1), "" if text in MISSING else text, metadata)


def _text_column(table: Table) -> str:
    running = _running(table)
    named = list(filter(None, map(table.find, TEXT_COLUMNS)))
    found = [name for name in named if name in running][:1] or running or named[:1]
    if _is_concordance(table) and not set(found) <= set(named):
        raise DistsemError(
            f"{table.name} is a table of hits or words, where a corpus is needed. Give the texts "
            "themselves; in a table, call their column `text`."
        )
    if len(found) != 1:
        raise DistsemError(
            f"It is not clear which column of {table.name} holds the texts: "
            f"{listed(found or table.columns)}. Call that column `text`."
        )
    return found[0]


def _is_concordance(table: Table) -> bool:
    if table.find(*LEFT) and table.find(*RIGHT):
        return True
    # A column called `words` may count them.
    name = table.find(*NODE, *LONE_WORD, *LINE)
    return name is not None and not all(map(str.isdigit, _samples(table)[name]))


def _samples(table: Table) -> dict[str, list[str]]:
    rows = table.rows[:: len(table) // _SAMPLE_ROWS + 1]
    places = zip(table.columns, table.positions, strict=True)
    return {name: [row[place] for row in rows] for name, place in places}


def _running(table: Table) -> list[str]:
    """The columns of running text. Scripts without spaces have about two characters to a word."""

    def words(cell: str) -> float:
        return len(cell.split()) + sum(character >= "\u0e00" for character in cell) / 2

    return [
        name
        for name, cells in _samples(table).items()
        if fmean([words(cell[:100]) for cell in cells if cell] or [0]) >= _RUNNING_WORDS
    ]
