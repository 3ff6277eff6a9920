"""The columns that tagging adds to a table, with the user's own labels and corrections kept."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from spacy_distsem.classes.base import YOUR_CORRECTION, Classes
from spacy_distsem.core.coded import Coded, Mask
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.progress import track
from spacy_distsem.core.wording import counted, listed
from spacy_distsem.corpus.uses import context_sample, uses_from_rows
from spacy_distsem.tables.cells import parse_number
from spacy_distsem.tables.concordance import Concordance
from spacy_distsem.tables.table import Table
from spacy_distsem.vectors.health import require_usable
from spacy_distsem.vectors.space import Space
from spacy_distsem.vectors.unknown import estimate

Columns = dict[str, list[Any]]
CLASS, CONFIDENCE = "distsem_class", "distsem_confidence"
STABILITY, EVIDENCE = "distsem_stability", "distsem_evidence"
MOST_VECTOR_CELLS = 30_000_000
_BLOCK_ROWS = 50_000


def tag_columns(rows: Concordance, classes: Classes, min_confidence: float) -> Columns:
    """Each row's class, and whatever the classes can say about it."""
    columns: defaultdict[str, list[Any]] = defaultdict(list)
    size = _BLOCK_ROWS if classes.needs_context else len(rows)
    for first in track(range(0, len(rows), size), "Tagging"):
        block = rows.take(range(first, min(first + size, len(rows)))) if size < len(rows) else rows
        uses = uses_from_rows(block, classes.lang, context=classes.needs_context)
        tags = classes.tag(uses, evidence=True).at_least(min_confidence)
        columns[CLASS] += tags.labels.tolist()
        for name, values in (CONFIDENCE, tags.confidence), (STABILITY, tags.stability):
            if values is not None:
                columns[name] += _cells(values, 3)
        if tags.evidence is not None:
            columns[EVIDENCE] += tags.evidence.tolist()
    return dict(columns)


def keep_labels(added: Columns, labels: Sequence[str], kept: Mask, evidence: str) -> None:
    """Put the user's labels in place of ours, in the rows to be `kept`."""
    for name, column in added.items():
        fixed = {CONFIDENCE: 1.0, EVIDENCE: evidence}.get(name)
        for row in np.flatnonzero(kept).tolist():
            column[row] = labels[row] if name == CLASS else fixed


def corrected_rows(table: Table, added: Columns, is_file: bool) -> Mask:
    """Which of a table's classes the user has typed, judged without a record of the earlier run.

    If the same classes tagged it, every difference is a correction. If others did, nothing tells.
    """
    earlier = np.array(table.values(CLASS), object)
    differs: Mask = (earlier != "") & (earlier != np.array(added[CLASS], object))
    if not differs.any() or _has_same_figures(table, added, differs):
        return differs
    if is_file:
        lines = listed(map(table.line, np.flatnonzero(differs).tolist()))
        raise DistsemError(
            f"In {table.name}, {CLASS} would change in {counted(differs.sum(), 'row')} (line "
            f"{lines}), and without the .result.json "
            "that was written with the table, your corrections cannot be told from earlier tags. "
            f"Put that file beside it; or rename the column {CLASS} to keep it, or delete it."
        )
    evidence = table.values(EVIDENCE) if table.find(EVIDENCE) else [""] * len(table)
    differs &= np.array([why == YOUR_CORRECTION for why in evidence])
    return differs


def _has_same_figures(table: Table, added: Columns, differs: Mask) -> bool:
    name = CONFIDENCE if CONFIDENCE in added else STABILITY
    if not table.find(name) or differs.mean() > 0.5:
        return False
    earlier = np.array(list(map(parse_number, table.values(name))))
    same = np.isclose(earlier, np.array(added[name], float), atol=1e-3, equal_nan=True)
    return bool(same[~differs].mean() > 0.99)


def vector_columns(rows: Concordance, space: Space, lang: str) -> Columns:
    """Desagulier's Table 4. Cells stay empty for a word of which nothing is known."""
    if len(rows) * space.dim > MOST_VECTOR_CELLS:
        raise DistsemError(
            f"--vectors would add {len(rows) * space.dim:,} cells; the limit is "
            f"{MOST_VECTOR_CELLS:,}. Annotate a table of the distinct words instead."
        )
    nodes = Coded.of(rows.node)
    require_usable(space, nodes.values, context=context_sample(rows), lang=lang)
    vectors = np.full((len(nodes.values), space.dim), np.nan, np.float32)
    for number, node in enumerate(nodes.values):
        if (found := estimate(node, space, lang=lang)).rows:
            vectors[number] = found.average(space.vectors)
    return {
        f"distsem_v{dimension}": np.array(_cells(column, 5), object)[nodes.ids].tolist()
        for dimension, column in enumerate(vectors.T, 1)
    }


def _cells(values: np.ndarray, digits: int) -> list[float | None]:
    rounded = values.astype(float).round(digits).astype(object)
    rounded[np.isnan(values)] = None
    cells: list[float | None] = rounded.tolist()
    return cells
