"""Finding the records and tables in whatever `report` is given."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from spacy_distsem.commands import NAMES
from spacy_distsem.commands.run import Run, content_hash
from spacy_distsem.commands.tagged_tables import TaggedTable, find_input, open_tagged
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.outputs import RECORD_NAME, record_path
from spacy_distsem.core.results import Record, load_record
from spacy_distsem.tables.writing import TEXT_SUFFIXES

_TABLE_SUFFIXES = (*TEXT_SUFFIXES, ".xlsx", ".xlsm", ".xls", ".ods")
_TAGGERS = ("annotate", "senses")


@dataclass(frozen=True, eq=False)
class Saved:
    """A record, and the file that it was saved in."""

    record: Record
    place: Path | None


@dataclass
class Sources:
    """The runs in the order of a study, the tables to explore by their hashes, and any gaps."""

    runs: list[Saved] = field(default_factory=list)
    tables: dict[str, TaggedTable] = field(default_factory=dict)
    doubts: list[str] = field(default_factory=list)


def gather(given: Iterable[Any], current: Run) -> Sources:
    """Read records, folders of them, tables and Results."""
    sources = Sources()
    for item in given:
        if isinstance(item, Record):
            sources.runs.append(Saved(item, record_path(item.outputs[0]) if item.outputs else None))
        elif hasattr(item, "columns"):
            _add_table(sources, item, current)
        elif isinstance(item, str | Path):
            _add_path(sources, Path(item), current)
        else:
            raise DistsemError(
                f"A {type(item).__name__} cannot go into a report. Give the Result that a function "
                "returned, its output's path, or a data frame."
            )
    distinct: dict[str, Saved] = {}
    for run in sources.runs:
        distinct.setdefault(run.record.to_json(), run)
    order = {command: rank for rank, command in enumerate(NAMES)}
    sources.runs = sorted(
        (run for run in distinct.values() if run.record.command != "report"),
        key=lambda run: order.get(run.record.command, len(order)),
    )
    for commands in _TAGGERS, ("analyze",), ("teach",), ("extract",):
        for run in sources.runs:
            if run.record.command in commands:
                _add_table_of(sources, run, current)
    return sources


def _add_path(sources: Sources, path: Path, current: Run) -> None:
    if not path.exists():
        raise DistsemError(f"{path} does not exist. Give an output of a distsem command.")
    if record_path(path).is_file():
        sources.runs.append(Saved(load_record(record_path(path)), record_path(path)))
    elif path.is_dir():
        if not (runs := list(_runs_below(path, sources.doubts))):
            raise DistsemError(
                f"The folder {path} holds no results. Give what a command wrote with -o, or a "
                "folder of such outputs."
            )
        sources.runs += runs
    elif path.suffix.lower() in _TABLE_SUFFIXES:
        _add_table(sources, path, current)
    else:
        sources.runs.append(Saved(load_record(path), path))


def _runs_below(folder: Path, doubts: list[str]) -> Iterator[Saved]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(name for name in names if name.endswith(".json") and name[0] != "."):
            try:
                yield Saved(load_record(Path(parent, name)), Path(parent, name))
            except DistsemError:
                # Other JSON files, such as settings, are no fault.
                if name.endswith(RECORD_NAME):
                    doubts.append(f"{name} in {Path(parent).name} is damaged, and was left out.")


def _add_table(sources: Sources, source: Any, current: Run, record: Record | None = None) -> None:
    key = content_hash(Path(source)) if isinstance(source, str | Path) else f"frame {id(source)}"
    if key not in sources.tables:
        sources.tables[key] = open_tagged(current, source, record=record)


def _add_table_of(sources: Sources, run: Saved, current: Run) -> None:
    """Add the table that a run wrote or read, unless a later stage of it is there already."""
    record = run.record
    if record.command in (*_TAGGERS, "extract"):
        name, source = record.output_name, _written_table(run)
        if not name.lower().endswith(_TABLE_SUFFIXES) and source is None:
            return
        if record.command == "annotate" and "rows" not in record.figures:
            return
    else:
        name = next(iter(record.inputs), "")
        if not name.lower().endswith(_TABLE_SUFFIXES) or record.inputs[name] in sources.tables:
            return
        source = find_input(record, name, run.place)
    if record.command in ("teach", "extract"):
        digests = {record.inputs.get(name), isinstance(source, Path) and content_hash(source)}
        later = (table.record for table in sources.tables.values() if table.record)
        if any(digests & set(each.inputs.values()) for each in later):
            return
    if source is None:
        sources.doubts.append(
            f"The lines of {name} are not in this report: it is not beside the results, or has "
            f"changed since `{record.command}` ran. Add it to the report's inputs."
        )
        return
    _add_table(sources, source, current, record)


def _written_table(run: Saved) -> Any:
    """The table beside the record; for a Result that was not saved, its frame."""
    if run.place is None:
        return getattr(run.record, "value", None)
    beside = run.place.with_name(run.place.name.removesuffix(f".{RECORD_NAME}"))
    paths = [beside, run.place.with_name(run.record.output_name or beside.name)]
    return next((p for p in paths if p.suffix.lower() in _TABLE_SUFFIXES and p.is_file()), None)
