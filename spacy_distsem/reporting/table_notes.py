"""What a report says about each table that it holds."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from spacy_distsem.core.defaults import MAPPED_POINTS, REPORT_POINTS
from spacy_distsem.core.wording import counted, listed
from spacy_distsem.reporting.methods import map_methods, map_note
from spacy_distsem.reporting.shown_tables import ShownTable
from spacy_distsem.vectors.projection import PointMap

_UNSTABLE = 0.6


@dataclass(frozen=True, eq=False)
class Explored:
    """A table, its data for the script, and its sentences for the summary and the methods."""

    shown: ShownTable
    payload: dict[str, Any]
    note: str
    doubts: list[str]
    methods: str


def describe_table(
    shown: ShownTable, payload: dict[str, Any], found: PointMap | None, why: str, *, own_map: bool
) -> Explored:
    """`why` says why no map was `found`. An `own_map` is not that of an analysis."""
    total, kept, cards = len(shown.rows), len(payload["classes"]), payload["cards"]
    sampling = (kept < total) * (
        f" This page holds a sample of {kept:,} of its {total:,} rows: the coded and the least "
        "certain ones, and the rest at random. Class cards count all rows."
    )
    size = counted(total, "word" if shown.is_list else "row")
    within = f" in {counted(len(cards), 'class')}" if cards else ""
    doubts = _doubts(shown, payload) + [f"{shown.name}: {why}"] * (found is None)
    return Explored(
        shown,
        payload | {"note": why if found is None else _map_note(found) + sampling},
        f"{shown.name} has {size}{within}.{sampling}",
        doubts,
        map_methods(found.points, found.by) if found and own_map else "",
    )


def _map_note(found: PointMap) -> str:
    note = map_note(found.points, found.by)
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


def _doubts(shown: ShownTable, payload: dict[str, Any]) -> list[str]:
    maker, doubts = shown.maker, []
    if maker is None and (shown.class_column or "").startswith("distsem_"):
        doubts.append(
            f"{shown.name} comes without a record of how it was tagged, so the methods and doubts "
            "of that step are missing. Add the table that distsem wrote to the report's inputs."
        )
        weak = [card["name"] for card in payload["cards"] if (card["score"] or 0) < _UNSTABLE]
        if weak and payload["measure"] == "stability":
            doubts.append(
                f"Stability is under {_UNSTABLE} in {counted(len(weak), 'class')}: {listed(weak)}."
            )
    elif maker and maker.record.command == "annotate" and not shown.is_list:
        # A record of format version 1 has no hash to show an edit.
        column = shown.table.find("distsem_class")
        now = Counter(filter(None, shown.table.values(column))) if column else Counter()
        sizes = maker.record.tables["classes"]["uses"]
        if maker.edited == "table" or sorted(now.values()) != sorted(sizes):
            doubts.append(
                f"{shown.name} has changed since it was tagged. The map and the cards show it as "
                "it is now, and the results under Tagging as it was."
            )
    return doubts
