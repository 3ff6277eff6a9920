"""Joining a report's tables with the runs that tagged, analysed or learned from them."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from spacy_distsem.commands.report_sources import Sources
from spacy_distsem.commands.run import (
    Reading,
    Run,
    name_of,
)
from spacy_distsem.commands.tagged_tables import TaggedTable, map_table, open_tagged
from spacy_distsem.core.coded import Positions
from spacy_distsem.core.defaults import LABEL_COLUMN, MAPPED_POINTS, REPORT_POINTS, REPORT_ROWS, By
from spacy_distsem.core.results import Record
from spacy_distsem.core.wording import counted
from spacy_distsem.reporting.dataset import Dataset, dataset_payload, sample_rows
from spacy_distsem.tables.categories import CLASS_COLUMNS
from spacy_distsem.tables.concordance import Concordance
from spacy_distsem.vectors.loading import SpaceSource
from spacy_distsem.vectors.projection import PointMap

_CLUSTERERS = ("cluster", "annotate")
_WORD_LIST = "words "
_TEACHERS_LISTS = {
    "Suggested by teach": ("suggestions", "guess"),
    "Possible slips": ("slips", "likely"),
}


@dataclass
class Explored:
    """The page's datasets, the analyses whose maps they replace, and what to tell the reader."""

    payloads: list[dict[str, Any]] = field(default_factory=list)
    analyses: list[Record] = field(default_factory=list)
    own_maps: list[dict[str, object]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)


def explore(
    run: Run, sources: Sources, *, space: SpaceSource | None, by: By | None, seed: int
) -> Explored:
    """Sample and map each table. They share `REPORT_ROWS` rows, but none gets under a quarter."""
    records = [saved.record for saved in sources.runs]
    tables = sources.tables | dict(_word_lists(run, sources))
    explored, room = Explored(), REPORT_ROWS
    for digest, tagged in tables.items():
        analyses = [r for r in records if r.command == "analyze" and digest in r.inputs.values()]
        dataset = _dataset(digest, tagged, records, analyses)
        kept = sample_rows(dataset, seed, max(room, REPORT_ROWS // 4))
        room -= len(kept)
        earlier = next((each for each in analyses if _has_map(each, space, by)), None)
        unit = by or ("use" if dataset.class_column == "distsem_sense" else None)
        options = {"by": unit, "seed": seed} if earlier is None else _as_analysed(earlier, kept)
        found, _, why = map_table(
            replace(tagged, record=earlier or tagged.record),
            tagged.rows.take(kept.tolist()),
            space,
            dataset.class_column,
            most=REPORT_POINTS,
            **options,
        )
        note = _sampling(dataset, len(kept))
        explored.notes.append(f"{_size(dataset)} {note}".strip())
        if found is None:
            explored.doubts.append(f"{dataset.name}: {why}")
        else:
            note = f"{_map_note(found)} {note}"
            explored.analyses += analyses
            if earlier is None:
                explored.own_maps.append({"by": found.by, "points": len(found.points)})
        explored.doubts += _changes(dataset, tagged.record)
        explored.payloads.append(dataset_payload(dataset, kept, found) | {"note": note or why})
    return explored


def _has_map(analysis: Record, space: SpaceSource | None, by: By | None) -> bool:
    settings = analysis.settings
    same_space = space is None or name_of(space) == settings["space"]
    return "map" in analysis.tables and same_space and by in (None, settings["by"])


def _as_analysed(analysis: Record, kept: Positions) -> dict[str, Any]:
    """The options that put each point where `analyze` put it."""
    layout = analysis.tables["map"]
    if "row" in layout:
        layout = layout.assign(row=pd.Index(kept).get_indexer(pd.Index(layout["row"])))
        layout = layout[layout["row"] >= 0]
    return {"by": analysis.settings["by"], "seed": analysis.settings["seed"], "layout": layout}


def _word_lists(run: Run, sources: Sources) -> Iterator[tuple[str, TaggedTable]]:
    """The words of clusters that tagged none of the tables."""
    taggers = [table.record for table in sources.tables.values() if table.record]
    used = {record.settings.get("classes") for record in taggers}
    for number, saved in enumerate(sources.runs):
        record = saved.record
        fitted = record.command in _CLUSTERERS and "by" in record.settings
        if fitted and record not in taggers and record.output_name not in used:
            words = record.tables["words"].sort_values("count", ascending=False, kind="stable")
            ours = {name: f"distsem_{name}" for name in ("class", "stability")}
            opened = open_tagged(replace(run, reading=Reading()), words.rename(columns=ours))
            yield f"{_WORD_LIST}{number}", replace(opened, record=record, path=saved.place)


def _dataset(
    key: str, tagged: TaggedTable, records: list[Record], analyses: list[Record]
) -> Dataset:
    record, table = tagged.record or Record(command=""), tagged.table
    # What teach said of its table holds for the tagged one.
    lineage = {key, _main_input(record)} - {None}
    teachers = [r for r in records if r.command == "teach" and _main_input(r) in lineage]
    named = (each.settings.get("label_column") for each in [*teachers, record])
    label_column = next(filter(None, named), LABEL_COLUMN)
    queues = {}
    for title, (table_name, guess) in _TEACHERS_LISTS.items():
        if teachers and len(rows := teachers[0].tables.get(table_name, pd.DataFrame())):
            queues[title] = _locate(rows, guess, tagged.rows)
    preferred = [analysis.settings["class_column"] for analysis in analyses]
    preferred += ["distsem_sense"] * (record.command == "senses")
    is_list = key.startswith(_WORD_LIST)
    if is_list:
        name = f"The word list of {record.output_name or 'the classes'}"
    else:
        name = tagged.path.name if tagged.path else "The data frame"
    return Dataset(
        name=name,
        table=table,
        rows=tagged.rows,
        class_column=table.find(*preferred, *CLASS_COLUMNS, label_column),
        label_column=label_column,
        details=_details(record),
        queues=queues,
        tagset=record.settings.get("classes") or "senses" * (record.command == "senses"),
        reviewable=not is_list,
    )


def _locate(listed: pd.DataFrame, guess: str, rows: Concordance) -> dict[int, str]:
    """Each guess by the row that `teach` quoted, which the user may have moved or deleted since."""
    by_node = defaultdict(list)
    for row, node in enumerate(rows.node):
        by_node[_squeezed(node)].append(row)
    found: dict[int, str] = {}
    for quote in listed.to_dict("records"):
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


def _details(record: Record) -> pd.DataFrame:
    if record.command == "senses":
        return record.tables["senses"].rename(
            columns={"sense": "class", "typical_words": "company"}
        )
    return record.tables["classes"] if record.command in _CLUSTERERS else pd.DataFrame()


def _main_input(record: Record) -> str | None:
    return next(iter(record.inputs.values()), None)


def _size(dataset: Dataset) -> str:
    classes = set(dataset.classes()) - {""}
    size = counted(len(dataset.rows), "row" if dataset.reviewable else "word")
    within = f" in {counted(len(classes), 'class')}" if classes else ""
    return f"{dataset.name} has {size}{within}."


def _sampling(dataset: Dataset, kept: int) -> str:
    if kept == len(dataset.rows):
        return ""
    return (
        f"This page holds a sample of {kept:,} of its {len(dataset.rows):,} rows: the coded and "
        "the least certain ones, and the rest at random. Class cards count all rows."
    )


def _map_note(found: PointMap) -> str:
    note = (
        f"A t-SNE map of {counted(len(found.points), found.by)}: near points are alike in meaning, "
        "but distances between far groups mean little. Scroll to zoom, drag to move, and click a "
        "point or a group for its lines."
    )
    if len(found.points) > MAPPED_POINTS:
        note += f" All but {MAPPED_POINTS:,} were put beside their nearest neighbours."
    if missing := int((found.of_row < 0).sum()):
        reason = "are unknown to the space"
        if len(found.points) > 0.9 * REPORT_POINTS:
            reason += f" or beyond a sample of {REPORT_POINTS:,} points"
        note += (
            f" The map lacks {counted(missing, 'row')} whose words {reason}; the search finds them."
        )
    return note


def _changes(dataset: Dataset, record: Record | None) -> list[str]:
    """A doubt if the user has edited the classes in the table since it was tagged."""
    if record and record.command == "annotate" and dataset.reviewable:
        column = dataset.table.find("distsem_class")
        now = Counter(filter(None, dataset.table.values(column))) if column else Counter()
        if sorted(now.values()) != sorted(record.tables["classes"]["uses"]):
            return [
                f"{dataset.name} has changed since it was tagged. The map and the cards show it as "
                "it is now, and the results under Tagging as it was."
            ]
    return []
