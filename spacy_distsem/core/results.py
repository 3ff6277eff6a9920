"""The record of one command's run, which the terminal, `--json` and the report all show."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from importlib import metadata
from pathlib import Path
from platform import python_version
from typing import Any

import numpy as np
import pandas as pd

from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.storage import RECORD_NAME, atomic_file


def _versions() -> dict[str, str]:
    libraries = ("spacy-distsem", "spacy", "numpy", "scikit-learn", "numba", "gensim")
    return {"python": python_version(), **{name: metadata.version(name) for name in libraries}}


@dataclass(kw_only=True, repr=False, eq=False)
class Record:
    """What was run and what it found.

    Attributes:
        command: The command's words, such as "evaluate network".
        summary: The findings, in plain sentences.
        doubts: What the reader should know before trusting them.
        figures: Named numbers and short lists. They are top-level keys of the JSON.
        tables: Named tables of findings; never the user's whole dataset.
        shown: The tables that the terminal prints.
        settings: The effective settings, defaults included.
        inputs: The SHA-256 of each input, by name.
        outputs: The paths that were written, the main one first.
    """

    command: str
    summary: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    figures: dict[str, Any] = field(default_factory=dict)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    shown: list[str] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict)
    inputs: dict[str, str] = field(default_factory=dict)
    outputs: list[str] = field(default_factory=list)
    versions: dict[str, str] = field(default_factory=_versions)

    def __repr__(self) -> str:
        return "\n".join([*self.summary, *(f"Doubt: {doubt}" for doubt in self.doubts)])

    def for_readers(self, name: str) -> pd.DataFrame:
        """A table as people see it: beside a spreadsheet's `line`, `row` from 0 would mislead."""
        table = self.tables[name]
        return table.drop(columns="row", errors="ignore") if "line" in table else table

    def to_json(self) -> str:
        """One JSON object, with null for a missing number and a list of rows for each table."""
        content = {name: getattr(self, name) for name in _FIELDS}
        content["tables"] = {name: table.to_dict("records") for name, table in self.tables.items()}
        content["columns"] = {name: list(table.columns) for name, table in self.tables.items()}
        return json.dumps(_plain(self.figures | content), allow_nan=False)

    def save(self, path: str | Path) -> None:
        """Write the JSON, which `distsem report` reads."""
        with atomic_file(path) as partial:
            partial.write_text(self.to_json(), encoding="utf-8")


_FIELDS = [attribute.name for attribute in fields(Record) if attribute.name != "figures"]


def record_path(output: str | Path) -> Path:
    """Where an output's record is kept: inside a folder, or beside a file."""
    output = Path(output)
    if output.is_dir():
        return output / RECORD_NAME
    return output.with_name(f"{output.name}.{RECORD_NAME}")


def load_record(path: str | Path) -> Record:
    """Read a saved record, or the saved output of `--json`."""
    try:
        content = json.loads(Path(path).read_bytes())
        columns = content.pop("columns")
        known = {name: content.pop(name) for name in _FIELDS}
        known["tables"] = {
            name: pd.DataFrame(rows, columns=columns[name])
            for name, rows in known["tables"].items()
        }
    except (ValueError, KeyError, TypeError, AttributeError):
        raise DistsemError(
            f"{path} is not the result of a distsem command. Give an output that one wrote."
        ) from None
    return Record(figures=content, **known)


def _plain(value: object) -> object:
    match value:
        case Mapping():
            return {str(key): _plain(item) for key, item in value.items()}
        case list() | tuple() | np.ndarray():
            return [_plain(item) for item in value]
        case np.generic():
            return _plain(value.item())
        case float():
            return value if math.isfinite(value) else None
        case str() | int() | None:
            return value
    return None if value is pd.NA else str(value)
