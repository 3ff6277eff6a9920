"""Which text each row of a table is from, and where in it, as concordancers write these."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import zip_longest
from statistics import mean

import numpy as np

from spacy_distsem.core.wording import counted
from spacy_distsem.tables import names
from spacy_distsem.tables.table import Table

NO_TEXTS = (
    "No column says which text a row is from. If several rows are from one text, p-values can be "
    "too small: name the texts' column with --document-column."
)

# Best first. Sketch Engine and KonText also head columns with attributes, such as `doc.id`.
_TEXT_COLUMNS = (
    *("text id", "doc id", "document id", "file id", "bncdoc id", "file", "filename", "files"),
    *("doc file name", "doc file", "docname", "document name", "text name", "document", "doc"),
    *("doc url", "url", "doc title", "text title", "title"),
)
# These may hold running text, the name of a corpus or a coded feature instead.
_LOOSE_COLUMNS = ("reference", "source", "text")
_PLACE_COLUMNS = ("start", "from", "doc token id", "matchbegin corpus position", "number of hit")
_FILE_OR_ADDRESS = re.compile(r"(?i).+\.(txt|xml|html?|pdf|docx?|vrt|conllu|cha)|https?://\S+")
_TOKEN_NUMBER = re.compile(r"(?:^|,) ?#(\d{1,15})(?=,|$)")
_DOCUMENT_NUMBER = re.compile(r"\b(\w*doc|document|text|file)#\d+")
_PART_OF_TEXT = re.compile(r"\w*#\d+")
_NUMBER_NOT_YEAR = re.compile(r"(?!(1[5-9]|20)\d\d$)\d+|")
_MOST_WORDS_IN_NAME, _FEWEST_SOURCES, _STRETCHES = 5, 10, 12


@dataclass(frozen=True, eq=False)
class Texts:
    """The text of each row, which is "" where it is unknown.

    Attributes:
        column: The column that says so, if there is one.
        places: Numbers that put the rows of a text in order, if the table has any.
        in_characters: Whether those are the character offsets that `extract` writes.
    """

    column: str | None
    names: list[str]
    places: list[int] | None
    in_characters: bool
    doubts: list[str] = field(default_factory=list)


def read_texts(table: Table, named: str | None = None, *, taken: Iterable[object] = ()) -> Texts:
    """Read the column `named`, or find one. Columns `taken` for other roles are not guessed at."""
    column = named or _find_column(table, {*names.KNOWN, *map(str, taken)})
    cells, doubts = table.values(column) if column else [""] * len(table), []
    places, in_characters = _read_places(table)
    if column and names.fold(column) == "reference":
        tokens = [int(found[1]) for found in map(_TOKEN_NUMBER.search, cells) if found]
        cells = _referenced_texts(cells)
        if len(tokens) == len(cells):
            places, in_characters = tokens, False
            if not any(cells):
                stretches = np.searchsorted(np.sort(tokens), tokens) * _STRETCHES // len(tokens)
                cells = [f"stretch {number}" for number in stretches]
                doubts.append(
                    f"{column} holds only token numbers, so {len(set(cells))} stretches of the "
                    "corpus stood in for its texts. If texts are longer than those, p-values are "
                    "too small: export the concordance with the document number."
                )
    if column and (blank := cells.count("")):
        doubts.append(f"{column} names no text in {counted(blank, 'row')}; they count as one text.")
    return Texts(column and table.find(column), cells, places, in_characters, doubts)


def _find_column(table: Table, taken: set[str]) -> str | None:
    """The best of the likely columns that tells any texts apart, or else that names one."""
    taken = set(map(names.fold, taken))
    likely = list(filter(None, map(table.find, _TEXT_COLUMNS)))
    for column, place in zip(table.columns, table.positions, strict=True):
        name = names.fold(column)
        if name not in taken and table.columns.count(column) == 1:
            cells = {row[place].strip() for row in table.rows} - {""}
            sketch_engine = name == "reference" and table.find("kwic")
            if cells and (sketch_engine or _are_names_of_texts(cells, name)):
                likely.append(column)
    return max(likely, key=lambda name: min(len({*table.values(name)} - {""}), 2), default=None)


def _are_names_of_texts(cells: set[str], heading: str) -> bool:
    if all(map(_FILE_OR_ADDRESS.fullmatch, cells)):
        return True
    if heading == "text":
        return mean(len(cell.split()) for cell in cells) <= _MOST_WORDS_IN_NAME
    return heading in _LOOSE_COLUMNS and (len(cells) >= _FEWEST_SOURCES or "#" in min(cells))


def _read_places(table: Table) -> tuple[list[int] | None, bool]:
    for name in filter(table.find, _PLACE_COLUMNS):
        cells = table.values(name)
        if all(cell.isdecimal() and len(cell) < 16 for cell in cells):
            return list(map(int, cells)), name == "start"
    return None, False


def _referenced_texts(cells: list[str]) -> list[str]:
    """Sketch Engine's references, without the numbers of tokens, sentences and pages."""
    numbers = [found[0] for found in map(_DOCUMENT_NUMBER.search, cells) if found]
    if len(numbers) == len(cells):
        return numbers
    rows = [
        [part for part in map(str.strip, cell.split(",")) if not _PART_OF_TEXT.fullmatch(part)]
        for cell in cells
    ]
    attributes = list(zip_longest(*rows, fillvalue=""))
    kept = [each for each in attributes if not all(map(_NUMBER_NOT_YEAR.fullmatch, each))]
    # A text's number recurs, always with the same attributes. That of a sentence or page does not.
    for each in attributes:
        if not kept or len(set(zip(each, *kept, strict=True))) == len(set(each)) <= len(cells) / 2:
            kept.append(each)
    return [",".join(filter(None, parts)) for parts in zip(*kept, strict=True)] or [""] * len(cells)
