"""The table half of `annotate`."""

import re
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from spacy_distsem.classes.base import Classes
from spacy_distsem.commands.datasets import Dataset
from spacy_distsem.commands.result import Result
from spacy_distsem.core.coded import Coded
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.progress import track
from spacy_distsem.core.wording import counted, listed
from spacy_distsem.corpus.uses import context_sample, uses_from_rows
from spacy_distsem.tables import writing
from spacy_distsem.tables.concordance import Concordance
from spacy_distsem.tables.table import Table
from spacy_distsem.vectors.health import require_language, require_usable
from spacy_distsem.vectors.space import Space
from spacy_distsem.vectors.unknown import estimate

MOST_VECTOR_CELLS = 30_000_000
_BLOCK_ROWS = 50_000


def check_table_output(output: str | Path | None, dataset: Dataset) -> None:
    """Refuse an output that is no table."""
    if output is not None:
        writing.check_output(output, dataset.table)


def annotate_table(
    dataset: Dataset,
    classes: Classes,
    output: str | Path | None,
    *,
    min_confidence: float,
    label_column: str | None,
    space: Space | None,
) -> Result[Any]:
    """Tag each row, and add vector columns if there is a `space`."""
    table, rows = dataset.table, dataset.rows
    if not len(rows):
        raise DistsemError(f"{table.name} has a header but no rows. Give a table with hits in it.")
    if (known := classes.known_words) is not None:
        require_language(known, list(dict.fromkeys(rows.node)), context_sample(rows), None)
    vector_columns = {} if space is None else _vector_columns(rows, space, classes.lang)
    added = _tag_columns(rows, classes, min_confidence)
    doubts = list(dataset.doubts)
    label_column = label_column or _taught_column(table, classes, doubts)
    coded = _keep_labels(added, table.values(label_column)) if label_column else 0
    labels = added["distsem_class"]
    far = sum(why.startswith("new word") for why in added.get("distsem_evidence", ()))
    added |= vector_columns
    added |= {name: [None] * len(rows) for name in _stale_columns(table, added)}
    if output is not None:
        writing.write_table(table, added, output)

    sizes = Counter(labels)
    untagged = sizes.pop("", 0)
    summary = [f"Tagged {len(rows) - untagged:,} of {counted(len(rows), 'row')}."]
    if coded:
        summary.append(f"Your own labels were kept in {counted(coded, 'row')}.")
    if untagged:
        words = Counter(node for node, label in zip(rows.node, labels, strict=True) if not label)
        commonest = listed(word or "(an empty cell)" for word, _ in words.most_common())
        summary.append(f"Left {counted(untagged, 'row')} untagged: {commonest}.")
        confidence = zip(labels, added.get("distsem_confidence", ()), strict=False)
        if unsure := sum(not label and value is not None for label, value in confidence):
            summary.append(f"In {unsure:,} of them the confidence was under {min_confidence:g}.")
    if far > len(rows) / 2:
        doubts.append(
            f"In {counted(far, 'row')} the word was not among those that were clustered, so the "
            "classes may not suit this table. Cluster it anew, or together with the first."
        )
    return Result(
        command="annotate",
        value=writing.with_columns(table, added),
        summary=summary,
        doubts=doubts,
        figures={"rows": len(rows), "tagged": len(rows) - untagged, "untagged": untagged},
        tables={"classes": pd.DataFrame(sizes.most_common(), columns=["class", "uses"])},
        shown=["classes"],
        settings=dataset.settings | ({"label_column": label_column} if label_column else {}),
    )


def _tag_columns(
    rows: Concordance, classes: Classes, min_confidence: float
) -> dict[str, list[Any]]:
    columns: defaultdict[str, list[Any]] = defaultdict(list)
    size = _BLOCK_ROWS if classes.needs_context else len(rows)
    for first in track(range(0, len(rows), size), "Tagging"):
        block = rows.take(range(first, min(first + size, len(rows)))) if size < len(rows) else rows
        uses = uses_from_rows(block, classes.lang, context=classes.needs_context)
        tags = classes.tag(uses, evidence=True).at_least(min_confidence)
        columns["distsem_class"] += tags.labels.tolist()
        for name, values in ("confidence", tags.confidence), ("stability", tags.stability):
            if values is not None:
                columns[f"distsem_{name}"] += _cells(values, 3)
        if tags.evidence is not None:
            columns["distsem_evidence"] += tags.evidence.tolist()
    return dict(columns)


def _taught_column(table: Table, classes: Classes, doubts: list[str]) -> str | None:
    """The column that taught the classes, unless in this table it holds another scheme."""
    if not (column := classes.label_column and table.find(classes.label_column)):
        return None
    typed = {label.casefold() for label in table.values(column) if label}
    if typed and typed.isdisjoint(label.casefold() for label in classes.labels):
        doubts.append(
            f"No label in {column!r} is one of the classes, so those rows were tagged too. To "
            f'copy your labels instead, add: --label-column "{column}"'
        )
        return None
    return column


def _stale_columns(table: Table, added: dict[str, list[Any]]) -> list[str]:
    """What an earlier run said of its own tags or space, which would pass for being about ours."""
    ours = "confidence|stability|evidence" + (r"|v\d+" if "distsem_v1" in added else "")
    earlier = (name for name in table.columns if re.fullmatch(f"distsem_({ours})", name))
    return [name for name in earlier if name not in added]


def _keep_labels(added: dict[str, list[Any]], labels: list[str]) -> int:
    """Put the user's labels in place of ours, and count them."""
    coded = [row for row, label in enumerate(labels) if label]
    for name, column in added.items():
        fixed = {"distsem_confidence": 1.0, "distsem_evidence": "your label"}.get(name)
        for row in coded:
            column[row] = labels[row] if name == "distsem_class" else fixed
    return len(coded)


def _vector_columns(rows: Concordance, space: Space, lang: str) -> dict[str, list[Any]]:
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
