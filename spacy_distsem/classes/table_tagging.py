"""The columns that tagging adds to a table, with the user's own labels and corrections kept."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from spacy_distsem.classes.base import YOUR_CORRECTION, YOUR_LABEL, Classes
from spacy_distsem.core.coded import Coded, Mask
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.progress import track
from spacy_distsem.corpus.uses import context_sample, uses_from_rows
from spacy_distsem.tables.concordance import Concordance
from spacy_distsem.tables.corrections import UNKNOWN_ROWS, require_unchanged, typed_over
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


def _keep_labels(added: Columns, labels: Sequence[str], kept: Mask, evidence: str) -> None:
    """Put the user's labels in place of ours, in the rows to be `kept`."""
    for name, column in added.items():
        fixed = {CONFIDENCE: 1.0, EVIDENCE: evidence}.get(name)
        for row in np.flatnonzero(kept).tolist():
            column[row] = labels[row] if name == CLASS else fixed


def keep_own(
    table: Table, rows: Concordance, path: Path | None, added: Columns, labels: Sequence[str]
) -> Mask:
    """Put the user's `labels` and corrections into the `added` columns. Returns the corrected."""
    coded = np.array(list(map(bool, labels)), bool)
    _keep_labels(added, labels, coded, YOUR_LABEL)
    if not table.find(CLASS):
        return np.zeros(len(table), bool)
    earlier = table.values(CLASS)
    differs = np.array(earlier, object) != np.array(added[CLASS], object)
    corrected, unknown = typed_over(table, rows, CLASS, path)
    why = "You changed those cells, but the rows have labels of yours too. Change the labels."
    require_unchanged(table, CLASS, corrected & coded & differs, why)
    if table.find(EVIDENCE):
        corrected |= np.array(table.values(EVIDENCE), object) == YOUR_CORRECTION
    corrected &= ~coded
    require_unchanged(table, CLASS, unknown & differs & ~corrected & ~coded, UNKNOWN_ROWS)
    _keep_labels(added, earlier, corrected, YOUR_CORRECTION)
    return corrected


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
