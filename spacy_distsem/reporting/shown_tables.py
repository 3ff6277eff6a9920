"""A table as the report holds it: its rows, its map, its class cards and its review."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from spacy_distsem.core.coded import Coded, Positions
from spacy_distsem.core.defaults import LABEL_COLUMN, REPORT_ROWS
from spacy_distsem.core.results import Record
from spacy_distsem.reporting.figures import Figure, table_of
from spacy_distsem.reporting.lineage import Step
from spacy_distsem.reporting.methods import map_note
from spacy_distsem.reporting.scatter import word_map
from spacy_distsem.tables import names
from spacy_distsem.tables.categories import CLASS_COLUMNS, read_categories
from spacy_distsem.tables.cells import parse_number, tidy
from spacy_distsem.tables.concordance import Concordance
from spacy_distsem.tables.table import Table
from spacy_distsem.vectors.projection import PointMap, word_types

_TYPICAL_WORDS = 8
_EXAMPLES = 3
_CERTAINTY = ("distsem_confidence", "distsem_stability")
_OURS = ("construction", "match", "distsem_class", "distsem_sense", "distsem_evidence", *_CERTAINTY)
_CONTEXT = {names.fold(name) for name in (*names.LEFT, *names.RIGHT, names.NODE_AND_RIGHT)}
_TEACHERS_LISTS = {
    "Suggested by teach": ("suggestions", "guess"),
    "Possible slips": ("slips", "likely"),
}


@dataclass(frozen=True, eq=False)
class ShownTable:
    """A table with the run that wrote it and those that read it.

    Attributes:
        named: The columns that the user asked to have in the report.
        is_list: Whether it is a list of words that no user's table stands behind.
    """

    name: str
    table: Table
    rows: Concordance
    maker: Step | None
    readers: Sequence[Step]
    named: Sequence[str]
    is_list: bool = False

    @cached_property
    def record(self) -> Record:
        """That of its maker, or an empty one."""
        return self.maker.record if self.maker else Record()

    @property
    def analyses(self) -> list[Step]:
        """The runs of `analyze` on it."""
        return [step for step in self.readers if step.record.command == "analyze"]

    @property
    def label_column(self) -> str:
        """Where the user's own labels are, or would go."""
        records = [*(step.record for step in self.readers), self.record]
        return next(filter(None, (r.settings.get("label_column") for r in records)), LABEL_COLUMN)

    @property
    def class_column(self) -> str | None:
        """The column that its cards and its first colouring show."""
        preferred = [step.record.settings["class_column"] for step in self.analyses]
        preferred += ["distsem_sense"] * (self.record.command == "senses")
        return self.table.find(*preferred, *CLASS_COLUMNS, self.label_column)

    def shared_columns(self) -> set[str]:
        """The columns that go into the page. The others may hold what the user would not share."""
        wanted = [*_OURS, self.class_column, self.label_column, *self.named]
        for step in self.readers:
            settings = step.record.settings
            wanted += [*settings.get("against", ()), *settings.get("columns", ())]
            is_comparison = step.record.command == "compare"
            wanted.append(settings.get("by" if is_comparison else "class_column"))
        return set(filter(None, map(self.table.find, filter(None, wanted))))

    @cached_property
    def queues(self) -> dict[str, dict[int, str]]:
        """Rows (from 0) that `teach` wants checked, each with its guess, by the list's name."""
        teachers = [step.record for step in self.readers if step.record.command == "teach"]
        return {
            title: _locate(quoted, guess, self.rows)
            for title, (name, guess) in _TEACHERS_LISTS.items()
            if teachers and len(quoted := table_of(teachers[0], name))
        }

    def classes(self) -> list[str]:
        """Each row's class, or ""."""
        if not self.class_column:
            return [""] * len(self.rows)
        return read_categories(self.table, [self.class_column])[0][0]

    def labels(self) -> list[str]:
        """The user's own label for each row, or ""."""
        found = self.table.find(self.label_column)
        return read_categories(self.table, [found])[0][0] if found else [""] * len(self.rows)

    def certainty(self) -> tuple[str, np.ndarray]:
        """What the measure of certainty is called, and each row's; NaN where there is none."""
        # Tagging a table again leaves the earlier measure's column empty.
        for column in filter(None, map(self.table.find, _CERTAINTY)):
            numbers = Coded.of(self.table.values(column)).apply(parse_number, float)
            if not np.isnan(numbers).all():
                return column.removeprefix("distsem_"), numbers
        return "", np.full(len(self.rows), np.nan)


def _locate(quoted: pd.DataFrame, guess: str, rows: Concordance) -> dict[int, str]:
    """Each guess by the row that `teach` quoted, which the user may have moved or deleted since."""
    by_node = defaultdict(list)
    for row, node in enumerate(rows.node):
        by_node[_squeezed(node)].append(row)
    found: dict[int, str] = {}
    for quote in quoted.to_dict("records"):
        left, node, right = (_squeezed(quote[part]) for part in ("left", "node", "right"))
        same = [
            row
            for row in by_node[node]
            if row not in found
            and _squeezed(rows.left[row]).endswith(left)
            and _squeezed(rows.right[row]).startswith(right)
        ]
        if same:
            found[quote["row"] if quote["row"] in same else same[0]] = quote[guess]
    return found


def _squeezed(text: str) -> str:
    """Only the letters and digits, which a quotation has kept as they were."""
    return "".join(filter(str.isalnum, text))


def sample_rows(shown: ShownTable, seed: int, most: int = REPORT_ROWS) -> Positions:
    """All rows; or those that teaching needs, the least certain ones, and then random ones."""
    total = len(shown.rows)
    if total <= most:
        return np.arange(total)
    priority = np.random.default_rng(seed).random(total)
    priority[np.argsort(shown.certainty()[1], kind="stable")[: most // 40]] -= 1
    priority[np.array(shown.labels(), bool)] -= 2
    priority[[row for queue in shown.queues.values() for row in queue]] -= 4
    return np.sort(np.argsort(priority)[:most])


def table_payload(shown: ShownTable, kept: Positions, found: PointMap | None) -> dict[str, Any]:
    """What the page's script needs. Row numbers in it count among the `kept` rows."""
    rows, chosen = shown.rows.take(kept.tolist()), kept.tolist()
    all_labels, all_classes = shown.labels(), shown.classes()
    labels, classes = ([cells[row] for row in chosen] for cells in (all_labels, all_classes))
    measure, certainty = shown.certainty()
    place = {row: number for number, row in enumerate(chosen)}
    queues = {
        name: [[place[row], guess] for row, guess in queue.items() if row in place]
        for name, queue in shown.queues.items()
    }
    # Each set of classes has its own review answers.
    tagset = shown.record.settings.get("classes") or "senses" * (shown.record.command == "senses")
    columns, withheld = _columns(shown, rows, chosen)
    content = json.dumps([tagset, chosen, rows.left, rows.node, rows.right, labels])
    return {
        "name": shown.name,
        "total": len(shown.rows),
        "lines": [shown.table.line(row) for row in chosen],
        "columns": columns,
        "withheld": withheld,
        "classColumn": shown.class_column,
        "classes": classes,
        "measure": measure,
        "certainty": [None if np.isnan(x) else x for x in certainty[kept].tolist()],
        "map": None if found is None else _map(found),
        "cards": _cards(shown, all_classes, measure, certainty, kept),
        "review": not shown.is_list
        and {
            "key": hashlib.sha256(content.encode()).hexdigest(),
            "column": shown.table.find(shown.label_column) or shown.label_column,
            "labels": labels,
            "lost": sum(map(bool, all_labels)) - sum(map(bool, labels)),
            "queues": list((queues | _own_queues(rows, classes, labels, certainty[kept])).items()),
        },
    }


def _columns(
    shown: ShownTable, rows: Concordance, chosen: list[int]
) -> tuple[list[list[Any]], list[str]]:
    """The hits under the usual names and the shared columns; and the names of the others."""
    parts = {name: getattr(rows, name) for name in ("left", "node", "right", "pos", "lemma")}
    columns = {name: cells for name, cells in parts.items() if cells is not None}
    table, shared, withheld = shown.table, shown.shared_columns(), []
    for name, position in zip(table.columns, table.positions, strict=True):
        is_vector = name.startswith("distsem_v") and name[9:].isdigit()
        if name not in shared and (is_vector or names.fold(name) in _CONTEXT):
            continue
        cells = [table.rows[row][position] for row in chosen]
        if name not in shared:
            withheld += [name] * (names.fold(name) not in columns and cells != rows.node)
        elif columns.get(names.fold(name)) != (cells := tidy(cells)):
            while names.fold(name) in map(names.fold, columns):
                name += " (as typed)"
            columns[name] = cells
    return [[name, cells] for name, cells in columns.items()], withheld


def _map(found: PointMap) -> dict[str, Any]:
    points = found.points.rename(columns={"word": "label"}).reset_index(names="point")
    spec = word_map(points[["point", "x", "y"]], [], by=found.by)
    spec["data"][0]["values"] = []
    return {
        "by": found.by,
        "spec": Figure("map", "", map_note(found.points, found.by), spec).titled(),
        "ofRow": found.of_row.tolist(),
        **{name: points[name].tolist() for name in ("label", "x", "y")},
    }


def _cards(
    shown: ShownTable, classes: list[str], measure: str, certainty: np.ndarray, kept: Positions
) -> list[dict[str, Any]]:
    """A card for each class. Sizes count the whole table; examples are rows of that class."""
    words = word_types(shown.rows.node).tolist()
    frame = pd.DataFrame({"class": classes, "word": words, "certainty": certainty})
    frame["place"] = pd.Index(kept).get_indexer(frame.index)
    senses = table_of(shown.record, "senses")
    company = dict(zip(senses.get("sense", []), senses.get("typical_words", []), strict=True))
    details = {row["class"]: row for row in table_of(shown.record, "classes").to_dict("records")}
    cards = []
    for name, members in frame[frame["class"] != ""].groupby("class"):
        counts, known = Counter(members["word"]), details.get(name, {})
        listed = str(known.get("typical_words") or "").split(", ")
        typical = [word for word in word_types(listed).tolist() if word in counts]
        typical = list(dict.fromkeys([*typical, *dict(counts.most_common(_TYPICAL_WORDS))]))
        typical = typical[:_TYPICAL_WORDS]
        held = members[members["place"] >= 0].sort_values(
            "certainty", ascending=False, kind="stable"
        )
        held = held.assign(
            repeat=held.groupby("word").cumcount(),
            rank=held["word"].map({word: rank for rank, word in enumerate(typical)}),
        )
        # As in `cluster`, a class's stability is that of its words, however often each is used.
        scores = members.groupby("word").mean(True) if measure == "stability" else members
        score = scores["certainty"].mean()
        cards.append(
            {
                "name": name,
                "rows": len(members),
                "words": len(counts),
                "typical": company.get(name) or ", ".join(typical),
                "score": None if pd.isna(score) else score,
                "examples": held.sort_values(["repeat", "rank"])["place"][:_EXAMPLES].tolist(),
            }
        )
    # The senses of one word stay together, and the words that were split come first.
    places = {name: place for place, name in enumerate(company)}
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
