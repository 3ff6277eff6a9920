"""A table's columns as categories to count."""

from collections.abc import Sequence

import numpy as np

from spacy_distsem.coded import Coded
from spacy_distsem.defaults.reporting import MOST_CATEGORIES
from spacy_distsem.errors import DistsemError
from spacy_distsem.tables.cells import MISSING, unify
from spacy_distsem.tables.table import Table
from spacy_distsem.wording import counted, listed

CLASS_COLUMNS = ("distsem_class", "distsem_sense", "label", "class")


def read_categories(
    table: Table, columns: Sequence[str], *, keep_na: bool
) -> tuple[list[list[str]], list[str]]:
    """The columns' cells with one spelling for each label and "" if missing, and notes on that."""
    typed = [cell for column in columns for cell in table.values(column)]
    cells = unify(typed)
    where, notes = " and ".join(columns), []
    if merged := {(old, new) for old, new in zip(typed, cells, strict=True) if old != new}:
        pairs = listed((f"{old!r} as {new!r}" for old, new in sorted(merged)), 4)
        notes.append(f"In {where}, variant spellings were counted together: {pairs}.")
    if not keep_na and (marks := [cell for cell in cells if cell in MISSING]):
        cells = ["" if cell in MISSING else cell for cell in cells]
        notes.append(
            f"In {where}, {marks[0]!r} was taken as missing in {counted(len(marks), 'cell')}. If "
            "it is a real value, add --keep-na."
        )
    return [cells[n * len(table) : (n + 1) * len(table)] for n in range(len(columns))], notes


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
