"""A table as the report holds it: its rows, its map, its class cards and its review."""

import hashlib
import json
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from spacy_distsem.core.coded import Positions
from spacy_distsem.core.defaults import REPORT_ROWS
from spacy_distsem.reporting.analysis_figures import MAP_NOTE
from spacy_distsem.reporting.figures import Figure
from spacy_distsem.reporting.scatter import word_map
from spacy_distsem.tables import names
from spacy_distsem.tables.categories import read_categories
from spacy_distsem.tables.cells import tidy
from spacy_distsem.tables.concordance import Concordance
from spacy_distsem.tables.table import Table
from spacy_distsem.vectors.projection import PointMap, word_types

_TYPICAL_WORDS = 8
_EXAMPLES = 3
_CERTAINTY = ("distsem_confidence", "distsem_stability")
_CONTEXT = {names.fold(name) for name in (*names.LEFT, *names.RIGHT, names.NODE_AND_RIGHT)}


@dataclass(frozen=True, eq=False)
class Dataset:
    """A table with what is known of it.

    Attributes:
        details: The `classes` table of the run that made the classes. A sense's `company` of
            context words takes the place of typical words.
        queues: Rows (from 0) that `teach` wants checked, each with its guess, by the list's name.
        tagset: The name of the classes that tagged it. Each tagset has its own review answers.
        reviewable: False for a list of words that no user's table stands behind.
    """

    name: str
    table: Table
    rows: Concordance
    class_column: str | None
    label_column: str
    details: pd.DataFrame
    queues: dict[str, dict[int, str]]
    tagset: str = ""
    reviewable: bool = True

    def classes(self) -> list[str]:
        """Each row's class, or ""."""
        if not self.class_column:
            return [""] * len(self.rows)
        return read_categories(self.table, [self.class_column])[0][0]

    def labels(self) -> list[str]:
        """The user's own label for each row, or ""."""
        found = self.table.find(self.label_column)
        return self.table.values(found) if found else [""] * len(self.rows)

    def certainty(self) -> tuple[str, np.ndarray]:
        """What the measure of certainty is called, and each row's; NaN where there is none."""
        column = self.table.find(*_CERTAINTY)
        cells = self.table.values(column) if column else [""] * len(self.rows)
        numbers = pd.to_numeric(pd.Series(cells).str.replace(",", "."), errors="coerce")
        return (column or "").removeprefix("distsem_"), numbers.to_numpy(float)


def sample_rows(dataset: Dataset, seed: int, most: int = REPORT_ROWS) -> Positions:
    """All rows; or those that teaching needs, the least certain ones, and then random ones."""
    total = len(dataset.rows)
    if total <= most:
        return np.arange(total)
    priority = np.random.default_rng(seed).random(total)
    priority[np.argsort(dataset.certainty()[1], kind="stable")[: most // 40]] -= 1
    priority[np.array(dataset.labels(), bool)] -= 2
    priority[[row for queue in dataset.queues.values() for row in queue]] -= 4
    return np.sort(np.argsort(priority)[:most])


def dataset_payload(dataset: Dataset, kept: Positions, found: PointMap | None) -> dict[str, Any]:
    """What the page's script needs. Row numbers in it count among the `kept` rows."""
    rows, chosen = dataset.rows.take(kept.tolist()), kept.tolist()
    all_labels, all_classes = dataset.labels(), dataset.classes()
    labels, classes = ([cells[row] for row in chosen] for cells in (all_labels, all_classes))
    measure, certainty = dataset.certainty()
    place = {row: number for number, row in enumerate(chosen)}
    queues = {
        name: [[place[row], guess] for row, guess in queue.items() if row in place]
        for name, queue in dataset.queues.items()
    }
    content = json.dumps([dataset.tagset, chosen, rows.left, rows.node, rows.right, labels])
    return {
        "name": dataset.name,
        "total": len(dataset.rows),
        "lines": [dataset.table.line(row) for row in chosen],
        "columns": _columns(dataset, rows, chosen),
        "classColumn": dataset.class_column,
        "classes": classes,
        "measure": measure,
        "certainty": [None if np.isnan(x) else x for x in certainty[kept].tolist()],
        "map": None if found is None else _map(found),
        "cards": _cards(dataset, all_classes, certainty, kept),
        "review": dataset.reviewable
        and {
            "key": hashlib.sha256(content.encode()).hexdigest(),
            "column": dataset.table.find(dataset.label_column) or dataset.label_column,
            "labels": labels,
            "lost": sum(map(bool, all_labels)) - sum(map(bool, labels)),
            "queues": list((queues | _own_queues(rows, classes, labels, certainty[kept])).items()),
        },
    }


def _columns(dataset: Dataset, rows: Concordance, chosen: list[int]) -> list[list[Any]]:
    """The hits under the names that every command reads, then the table's other columns."""
    columns = {name: cells for name, cells in vars(rows).items() if cells is not None}
    table = dataset.table
    for name, position in zip(table.columns, table.positions, strict=True):
        is_vector = name.startswith("distsem_v") and name[9:].isdigit()
        if is_vector or names.fold(name) in _CONTEXT:
            continue
        cells = tidy([table.rows[row][position] for row in chosen])
        if columns.get(names.fold(name)) == cells:
            continue
        while names.fold(name) in map(names.fold, columns):
            name += " (as typed)"
        columns[name] = cells
    return [[name, cells] for name, cells in columns.items()]


def _map(found: PointMap) -> dict[str, Any]:
    points = found.points.rename(columns={"word": "label"}).reset_index(names="point")
    spec = word_map(points[["point", "x", "y"]], [], by=found.by)
    spec["data"][0]["values"] = []
    return {
        "by": found.by,
        "spec": Figure("map", "", MAP_NOTE.format(found.by), spec).titled(),
        "ofRow": found.of_row.tolist(),
        **{name: points[name].tolist() for name in ("label", "x", "y")},
    }


def _cards(
    dataset: Dataset, classes: list[str], certainty: np.ndarray, kept: Positions
) -> list[dict[str, Any]]:
    """A card for each class. Sizes count the whole table; examples are rows of that class."""
    words = word_types(dataset.rows.node).tolist()
    frame = pd.DataFrame({"class": classes, "word": words, "certainty": certainty})
    frame["place"] = pd.Index(kept).get_indexer(frame.index)
    details = {row["class"]: row for row in dataset.details.to_dict("records")}
    cards = []
    for name, members in frame[frame["class"] != ""].groupby("class"):
        counts, known = Counter(members["word"]), details.get(name, {})
        listed = str(known.get("typical_words") or "").split(", ")
        typical = [word for word in word_types(listed).tolist() if word in counts]
        typical = list(dict.fromkeys([*typical, *dict(counts.most_common(_TYPICAL_WORDS))]))
        typical = typical[:_TYPICAL_WORDS]
        shown = members[members["place"] >= 0].sort_values(
            "certainty", ascending=False, kind="stable"
        )
        shown = shown.assign(
            repeat=shown.groupby("word").cumcount(),
            rank=shown["word"].map({word: rank for rank, word in enumerate(typical)}),
        )
        score = known.get("stability", members["certainty"].mean())
        cards.append(
            {
                "name": name,
                "rows": len(members),
                "words": len(counts),
                "typical": known.get("company") or ", ".join(typical),
                "score": None if pd.isna(score) else score,
                "examples": shown.sort_values(["repeat", "rank"])["place"][:_EXAMPLES].tolist(),
            }
        )
    # The senses of one word stay together, and the words that were split come first.
    places = {name: place for place, name in enumerate(details) if "company" in dataset.details}
    return sorted(cards, key=lambda card: (places.get(card["name"], len(places)), -card["rows"]))


def _own_queues(
    rows: Concordance, classes: list[str], labels: list[str], certainty: np.ndarray
) -> dict[str, list[list[Any]]]:
    """The rows without a label, least certain first. Among equals, new words come first."""
    frame = pd.DataFrame({"class": classes, "certainty": certainty})
    frame["word"] = word_types(rows.node).ids
    frame = frame[[bool(node and not label) for node, label in zip(rows.node, labels, strict=True)]]
    frame = frame.assign(repeat=frame.groupby(["word", "certainty"], dropna=False).cumcount())
    frame = frame.assign(again=frame["repeat"] > 0).sort_values(["again", "certainty", "repeat"])
    tagged = frame["class"] != ""
    title = "Without a label" if np.isnan(certainty).all() else "Least certain"
    queues = {title: frame[tagged], "Untagged": frame[~tagged]}
    return {name: [[row, classes[row]] for row in part.index] for name, part in queues.items()}
