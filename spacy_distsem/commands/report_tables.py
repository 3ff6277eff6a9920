"""Opening and mapping the tables that a report's runs wrote or read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

from spacy_distsem.commands.run import Reading, Run, name_of
from spacy_distsem.commands.tagged_tables import TaggedTable, map_table, open_tagged
from spacy_distsem.core.coded import Positions
from spacy_distsem.core.defaults import REPORT_POINTS, REPORT_ROWS, By
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.outputs import RECORD_NAME
from spacy_distsem.core.results import Record
from spacy_distsem.core.wording import listed
from spacy_distsem.reporting.lineage import TABLE_SUFFIXES, Lineage, Step, find_input
from spacy_distsem.reporting.shown_tables import ShownTable, sample_rows, table_payload
from spacy_distsem.reporting.table_notes import Explored, describe_table
from spacy_distsem.vectors.loading import SpaceSource

_TAGGERS = ("annotate", "senses")


@dataclass
class Tables:
    """The tables to explore, each with the run that wrote it, by their hashes."""

    run: Run
    lineage: Lineage
    opened: dict[str, tuple[TaggedTable, Step | None]] = field(default_factory=dict)

    def add(self, source: Any, maker: Step | None = None, reader: Step | None = None) -> None:
        """Open a table as it was opened by the run that wrote it, or else by one that read it."""
        key = f"frame {id(source)}"
        if isinstance(source, Path):
            key, maker = self.lineage.hasher(source), maker or self.lineage.maker_of(source)
        if key not in self.opened:
            record = step.record if (step := maker or reader) else None
            self.opened[key] = open_tagged(self.run, source, record=record), maker
            if maker and maker.record.hashes and key not in maker.record.hashes.values():
                maker.edited = "table"

    def add_those_of_runs(self) -> None:
        """Add the table of each named run, unless a later stage of it is there already."""
        for commands in _TAGGERS, ("analyze",), ("teach",), ("extract",):
            for step in self.lineage.steps:
                if step.named and step.record.command in commands:
                    self._add_that_of(step)

    def _add_that_of(self, step: Step) -> None:
        record, hasher = step.record, self.lineage.hasher
        if wrote := record.command in (*_TAGGERS, "extract"):
            name, source = record.output_name, _written_table(step)
            is_folder = step.place is not None and step.place.name == RECORD_NAME
            if is_folder or (record.command == "annotate" and "rows" not in record.figures):
                return
            digest = hasher(source) if isinstance(source, Path) else ""
        else:
            name, digest = step.main_input
            source = find_input(record, name, step.place, hasher)
        makers = [maker for _, maker in self.opened.values() if maker]
        is_source = any(step in m.parents or digest == m.main_input[1] != "" for m in makers)
        if digest in self.opened or (is_source and record.command in ("teach", "extract")):
            return
        names = [tagged.path.name for tagged, _ in self.opened.values() if tagged.path]
        if source is not None:
            self.add(source, step if wrote else None, step)
        elif name in step.changed or step in makers or not name.lower().endswith(TABLE_SUFFIXES):
            return
        elif record.command == "analyze" and name in names:
            step.changed.append(name)
        else:
            self.lineage.doubts.append(
                f"The lines of {name} are not in this report, since it is not where "
                f"`{record.command}` left it. Add it to the report's inputs."
            )

    def explore(
        self, columns: Sequence[str], *, space: SpaceSource | None, by: By | None, seed: int
    ) -> list[Explored]:
        """Sample and map each. They share `REPORT_ROWS` rows, but none gets under a quarter."""
        explored, room = [], REPORT_ROWS
        present = [tagged.table for tagged, _ in self.opened.values()]
        if absent := [name for name in columns if not any(t.find(name) for t in present)]:
            known = listed(dict.fromkeys(name for table in present for name in table.columns), 20)
            raise DistsemError(
                f"No table of this report has a column {absent[0]!r}. "
                + (f"Give --column one of: {known}." if known else "Leave out --column.")
            )
        for tagged, shown in [*self._shown(columns), *self._word_lists()]:
            kept = sample_rows(shown, seed, max(room, REPORT_ROWS // 4))
            room -= len(kept)
            analyses = [step.record for step in shown.analyses if step.record.inputs]
            earlier = next((each for each in analyses if _has_map(each, space, by)), None)
            unit = by or ("use" if shown.class_column == "distsem_sense" else None)
            options = {"by": unit, "seed": seed} if earlier is None else _as_analysed(earlier, kept)
            found, _, why = map_table(
                replace(tagged, record=earlier or tagged.record),
                tagged.rows.take(kept.tolist()),
                space,
                shown.class_column,
                most=REPORT_POINTS,
                **options,
            )
            payload = table_payload(shown, kept, found)
            explored.append(describe_table(shown, payload, found, why, own_map=earlier is None))
        return explored

    def _shown(self, columns: Sequence[str]) -> Iterator[tuple[TaggedTable, ShownTable]]:
        for key, (tagged, maker) in self.opened.items():
            # A run on a data frame recorded no hash.
            digest = key if tagged.path else ""
            readers = [step for step in self.lineage.steps if step.main_input[1] == digest]
            name = tagged.path.name if tagged.path else "The data frame"
            # What teach said of its table holds for the tagged one.
            teachers = [
                step
                for step in self.lineage.steps
                if step.record.command == "teach"
                and step.main_input[1] in (digest, maker and maker.main_input[1])
            ]
            readers = [step for step in readers if step.record.command != "teach"] + teachers
            yield tagged, ShownTable(name, tagged.table, tagged.rows, maker, readers, columns)

    def _word_lists(self) -> Iterator[tuple[TaggedTable, ShownTable]]:
        """The words of clusters that tagged none of the tables."""
        makers = [maker for _, maker in self.opened.values() if maker]
        for step in self.lineage.steps:
            record = step.record
            fitted = record.command in ("cluster", "annotate") and "by" in record.settings
            if fitted and step.named and not any(step in (m, *m.parents) for m in makers):
                words = record.tables["words"].loc[lambda table: table["class"] != ""]
                words = words.sort_values("count", ascending=False, kind="stable")
                ours = {name: f"distsem_{name}" for name in ("class", "stability")}
                words = words.rename(columns=ours)
                found = open_tagged(replace(self.run, reading=Reading()), words)
                name = f"The word list of “{record.output_name or 'the classes'}”"
                shown = ShownTable(name, found.table, found.rows, step, [], ["count"], is_list=True)
                yield replace(found, record=record, path=step.place), shown


def _written_table(step: Step) -> Any:
    """The table beside the record; for a Result that was not saved, its frame."""
    if step.place is None:
        return getattr(step.record, "value", None)
    beside = step.place.with_name(step.place.name.removesuffix(f".{RECORD_NAME}"))
    paths = [beside, step.place.with_name(step.record.output_name or beside.name)]
    return next((p for p in paths if p.suffix.lower() in TABLE_SUFFIXES and p.is_file()), None)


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
