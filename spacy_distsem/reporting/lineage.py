"""Which run made the input of which, going by the hashes and places in their records."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.outputs import RECORD_NAME, content_hash, record_path
from spacy_distsem.core.results import Record, load_record
from spacy_distsem.tables.writing import TEXT_SUFFIXES

TABLE_SUFFIXES = (*TEXT_SUFFIXES, ".xlsx", ".xlsm", ".xls", ".ods")


@dataclass(eq=False)
class Step:
    """One run of a command.

    Attributes:
        place: The file of its record.
        named: False if it is known only because its output was used.
        parents: The runs whose outputs it read.
        successors: Runs whose outputs have taken the place of what it read.
        changed: The inputs that are no longer as it read them, so that it is out of date.
        edited: "table" or "classes", if the user changed those before they were used or shown.
    """

    record: Record
    place: Path | None
    named: bool = True
    parents: list["Step"] = field(default_factory=list)
    successors: list["Step"] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    edited: str = ""

    @property
    def main_input(self) -> tuple[str, str]:
        """Its name and hash, which are "" for data that was in memory."""
        return next(iter(self.record.inputs.items()), ("", ""))


def recorded_place(record: Record, name: str, place: Path | None) -> Path | None:
    """Where an input lay, seen from the record at `place`. Format version 1 has only its name."""
    if place is None:
        return None
    home = place.parent.parent if place.name == RECORD_NAME else place.parent
    return home / record.sources.get(name, name)


def find_input(
    record: Record, name: str, place: Path | None, hasher: Callable[[Path], str] = content_hash
) -> Path | None:
    """An input with the very content that a run read: where it lay, or in the working folder."""
    paths = filter(None, [recorded_place(record, name, place), Path(name)])
    wanted = record.inputs.get(name)
    return next((p for p in paths if wanted and p.exists() and hasher(p) == wanted), None)


@dataclass
class Lineage:
    """The runs that were named, and those that led to them."""

    hasher: Callable[[Path], str] = field(default_factory=lambda: cache(content_hash))
    steps: list[Step] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    _known: dict[str, Step] = field(default_factory=dict)
    _traced: int = 0

    def add(self, record: Record, place: Path | None, *, named: bool = True) -> Step:
        """A run counts once, though a table and its folder of classes each have its record."""
        step = self._known.setdefault(record.to_json(), Step(record, place, named))
        if step not in self.steps and record.command != "report":
            self.steps.append(step)
        if named and place and place.name != RECORD_NAME:
            step.place = place
        step.named |= named
        return step

    def add_path(self, path: Path) -> bool:
        """Add an output, a record or a folder of them. False for a table that has no record."""
        if not path.exists():
            raise DistsemError(f"{path} does not exist. Give an output of a distsem command.")
        if record_path(path).is_file():
            self.add(load_record(record_path(path)), record_path(path))
        elif path.is_dir():
            if not [self.add(*found) for found in self._records_below(path)]:
                raise DistsemError(
                    f"The folder {path} holds no results. Give what a command wrote with -o, or a "
                    "folder of such outputs."
                )
        elif path.suffix.lower() in TABLE_SUFFIXES:
            return False
        else:
            self.add(load_record(path), path)
        return True

    def _records_below(self, folder: Path) -> Iterator[tuple[Record, Path]]:
        for parent, folders, names in os.walk(folder):
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            for name in sorted(name for name in names if name.endswith(".json") and name[0] != "."):
                try:
                    yield load_record(Path(parent, name)), Path(parent, name)
                except DistsemError:
                    # Other JSON files, such as settings, are no fault.
                    if name.endswith(RECORD_NAME):
                        self.doubts.append(
                            f"{name} in {Path(parent).name} is damaged, and was left out."
                        )

    def maker_of(self, path: Path) -> Step | None:
        """The run that wrote an output, or the file that it is an exact copy of."""
        own = record_path(path)
        with suppress(DistsemError, OSError):
            return self.add(load_record(own), own, named=False)
        if not path.is_file():
            return None
        if known := self._writer_of(self.hasher(path)):
            return known
        for place in sorted(path.parent.glob(f"*.{RECORD_NAME}")):
            with suppress(DistsemError):
                if self.hasher(path) in (record := load_record(place)).hashes.values():
                    return self.add(record, place, named=False)
        return None

    def _writer_of(self, digest: str) -> Step | None:
        return next((step for step in self.steps if digest in step.record.hashes.values()), None)

    def trace(self) -> None:
        """Follow each run's inputs back, adding the runs that made them."""
        while self._traced < len(self.steps):
            step = self.steps[self._traced]
            self._traced += 1
            for name, digest in step.record.inputs.items():
                self._trace(step, name, digest)

    def _trace(self, step: Step, name: str, digest: str) -> None:
        maker, path = self._writer_of(digest), recorded_place(step.record, name, step.place)
        # Without its place, a file of that name may be another. An analysis is worth the risk.
        is_placed = name in step.record.sources or step.record.command == "analyze"
        path = path if path is not None and is_placed and path.exists() else None
        # A corpus can be too large to read again.
        if name.lower().endswith(TABLE_SUFFIXES) or record_path(path or name).is_file():
            if same := find_input(step.record, name, step.place, self.hasher):
                maker = maker or self.maker_of(same)
            elif path is not None:
                step.changed.append(name)
                with suppress(DistsemError, OSError):
                    record = load_record(record_path(path))
                    if digest in record.hashes.values():
                        maker = maker or self.add(record, record_path(path), named=False)
                    elif later := self._known.get(record.to_json()):
                        step.successors.append(later)
        if maker is not None and maker is not step and maker in self.steps:
            step.parents.append(maker)
            maker.edited = maker.edited or _edited(maker.record, step.record, name)


def _edited(maker: Record, user: Record, name: str) -> str:
    if name.lower().endswith(TABLE_SUFFIXES):
        return "table" * (bool(maker.hashes) and user.inputs[name] not in maker.hashes.values())
    # A folder has no recorded hash, but renaming or merging its classes shows in the tags.
    if user.command == "annotate" and "words" in user.tables and "words" in maker.tables:
        before, after = (set(record.tables["words"]["class"]) for record in (maker, user))
        return "classes" * (before != after)
    return ""
