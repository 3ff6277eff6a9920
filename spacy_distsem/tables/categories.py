"""A table's columns as categories to count."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from spacy_distsem.core.coded import Coded
from spacy_distsem.core.defaults import MOST_CATEGORIES
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.wording import counted, listed
from spacy_distsem.tables.cells import MISSING, unify
from spacy_distsem.tables.table import Table

CLASS_COLUMNS = ("distsem_class", "distsem_sense", "label", "class")
_NUMERAL = re.compile(r"-?\d+([.,]\d\d?|([.,]\d+)?[eE][+-]\d\d)?")
_NO_VALUE = re.compile(r"(?i:n/a)|#(DIV/0|NULL|NUM|REF|VALUE)!|#NAME\?")


def read_categories(
    table: Table, columns: Sequence[str], *, keep_na: bool
) -> tuple[list[list[str]], list[str]]:
    """The columns' cells with one spelling for each label and "" if missing, and notes on that."""
    by_column = [table.values(column) for column in columns]
    typed = [cell for column in by_column for cell in column]
    numerals = _numeral_spellings(by_column)
    cells = unify([numerals.get(cell, cell) for cell in typed])
    where, notes = " and ".join(columns), []
    spellings = set(zip(typed, cells, strict=True))
    if merged := {(old, new) for old, new in spellings if old != new}:
        pairs = listed((f"{old!r} as {new!r}" for old, new in sorted(merged)), 4)
        notes.append(f"In {where}, variant spellings were counted together: {pairs}.")
    missing = {new for old, new in spellings if old in MISSING or _NO_VALUE.fullmatch(old)}
    if not keep_na and (marks := [cell for cell in cells if cell in missing]):
        cells = ["" if cell in missing else cell for cell in cells]
        notes.append(
            f"In {where}, {marks[0]!r} was taken as missing in {counted(len(marks), 'cell')}. If "
            "it is a real value, add --keep-na."
        )
    return [cells[n * len(table) : (n + 1) * len(table)] for n in range(len(columns))], notes


def _numeral_spellings(columns: list[list[str]]) -> dict[str, str]:
    """The shortest spelling of each number, such as 2 for 2.0 and 1.5 for 1,50.

    A column that has both 1.1 and 1.10 holds codes, so those stay apart.
    """
    numerals = [set(filter(_NUMERAL.fullmatch, set(column))) for column in columns]
    codes = set()
    for column in numerals:
        values = Counter(map(float, {cell.replace(",", ".") for cell in column}))
        codes |= {value for value, count in values.items() if count > 1 and not value.is_integer()}
    shortest: dict[float | str, str] = {}
    spellings = {}
    for cell in sorted(set().union(*numerals), key=lambda cell: (len(cell), "," in cell, cell)):
        value = float(pointed := cell.replace(",", "."))
        spellings[cell] = shortest.setdefault(pointed if value in codes else value, cell)
    return spellings


def case_doubts(labels: Sequence[str], where: str) -> list[str]:
    """A doubt about one-letter codes such as `Y` and `y`, which may or may not be one."""
    twins = [f"{x!r} and {x.lower()!r}" for x in labels if x != x.lower() and x.lower() in labels]
    doubt = f"In {where}, these were counted apart: {listed(twins)}. If they are one, respell them."
    return [doubt] * bool(twins)


def commonest_first(cells: Coded, column: str) -> Coded:
    """The same cells, coded in an order that does not depend on that of the rows."""
    if len(cells.values) > MOST_CATEGORIES:
        raise DistsemError(
            f"The column {column!r} has {len(cells.values):,} different values; the limit is "
            f"{MOST_CATEGORIES}. Name a column of categories."
        )
    order = np.lexsort((np.array(cells.values, object), -cells.counts()))
    return Coded([cells.values[n] for n in order], np.argsort(order).astype(np.int32)[cells.ids])


def copied_labels(table: Table, first: str, second: str) -> list[bool]:
    """The rows in which `annotate` copied the user's label from one column into the other."""
    evidence = table.find("distsem_evidence")
    if evidence and table.find(CLASS_COLUMNS[0]) in (table.find(first), table.find(second)):
        copied = [why == "your label" for why in table.values(evidence)]
        pairs = zip(copied, table.values(first), table.values(second), strict=True)
        same = [one == other for own, one, other in pairs if own]
        if sum(same) > 0.99 * len(same):
            return copied
    return [False] * len(table)
