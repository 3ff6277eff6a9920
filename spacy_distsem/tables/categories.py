"""A table's columns as categories to count."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from spacy_distsem.core.coded import Coded
from spacy_distsem.core.defaults import MOST_CATEGORIES
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.wording import counted, listed
from spacy_distsem.tables.cells import missing_marks, parse_number, unify
from spacy_distsem.tables.table import Table

CLASS_COLUMNS = ("distsem_class", "distsem_sense", "label", "class")
_NUMERAL = re.compile(r"-?\d+([.,]\d\d?|([.,]\d+)?[eE][+-]\d\d)?")


def read_categories(
    table: Table, columns: Sequence[str], *, keep_na: bool = False
) -> tuple[list[list[str]], list[str]]:
    """`as_categories` for columns of a table."""
    return as_categories(list(map(table.values, columns)), " and ".join(columns), keep_na=keep_na)


def as_categories(
    columns: Sequence[Sequence[str]], where: str, *, keep_na: bool = False
) -> tuple[list[list[str]], list[str]]:
    """The cells with one spelling for each label and "" if missing, and notes that say so."""
    typed = [cell for column in columns for cell in column]
    marks = Counter(() if keep_na else filter(missing_marks(typed).__contains__, typed))
    respelt = _numeral_spellings(columns) | dict.fromkeys(marks, "")
    spellings = dict(zip(typed, unify([respelt.get(cell, cell) for cell in typed]), strict=True))
    notes = []
    if merged := sorted((old, new) for old, new in spellings.items() if new not in (old, "")):
        pairs = listed((f"{old!r} as {new!r}" for old, new in merged), 4)
        notes.append(f"In {where}, variant spellings were counted together: {pairs}.")
    if marks:
        notes.append(
            f"In {where}, {' or '.join(map(repr, marks))} was taken as missing in "
            f"{counted(marks.total(), 'cell')}. If it is a real value, add --keep-na."
        )
    return [[spellings[cell] for cell in column] for column in columns], notes


def _numeral_spellings(columns: Sequence[Sequence[str]]) -> dict[str, str]:
    """The shortest spelling of each number, such as 2 for 2.0 and 1.5 for 1,50.

    A column that has both 1.1 and 1.10 holds codes, so those stay apart.
    """
    numerals = [set(filter(_NUMERAL.fullmatch, set(column))) for column in columns]
    codes = set()
    for column in numerals:
        values = Counter(value for value, _ in {(parse_number(x), len(x)) for x in column})
        codes |= {value for value, count in values.items() if count > 1 and not value.is_integer()}
    shortest: dict[tuple[float, int], str] = {}
    spellings = {}
    for cell in sorted(set().union(*numerals), key=lambda cell: (len(cell), "," in cell, cell)):
        value = parse_number(cell)
        spellings[cell] = shortest.setdefault((value, len(cell) * (value in codes)), cell)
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
