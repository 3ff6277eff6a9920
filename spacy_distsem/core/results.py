"""The record of one command's run, which the terminal, `--json` and the report all show."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from importlib import metadata
from pathlib import Path, PureWindowsPath
from platform import python_version
from typing import Any

import numpy as np
import pandas as pd

from spacy_distsem.core.errors import DistsemError


def _versions() -> dict[str, str]:
    libraries = ("spacy-distsem", "spacy", "numpy", "scikit-learn", "numba", "gensim")
    return {"python": python_version(), **{name: metadata.version(name) for name in libraries}}


@dataclass(kw_only=True, repr=False, eq=False)
class Record:
    """What was run and what it found. Each sentence is filed by its part, and never searched.

    Attributes:
        command: The command's words, such as "evaluate network".
        question: What was asked, and of which data.
        answers: What was found.
        details: What helps to read the answers.
        doubts: What the reader should know before trusting them.
        advice: What to do next at the keyboard. It is not for the reader of a report.
        figures: Named numbers and short lists. They are top-level keys of the JSON.
        tables: Named tables of findings; never the user's whole dataset.
        shown: The tables that the terminal prints.
        settings: The effective settings, defaults included.
        inputs: The SHA-256 of each input, by name; the main one first.
        sources: Where each of the `inputs` lay, seen from the folder that holds the first output.
        outputs: The paths that were written, the main one first.
        hashes: The SHA-256 of each output file, by name.
    """

    command: str = ""
    question: str = ""
    answers: list[str] = field(default_factory=list)
    details: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    advice: list[str] = field(default_factory=list)
    figures: dict[str, Any] = field(default_factory=dict)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    shown: list[str] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict)
    inputs: dict[str, str] = field(default_factory=dict)
    sources: dict[str, str] = field(default_factory=dict)
    outputs: list[str] = field(default_factory=list)
    hashes: dict[str, str] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=_versions)

    @property
    def summary(self) -> list[str]:
        """The findings, in plain sentences."""
        return [*self.answers, *self.details, *self.advice]

    @property
    def output_name(self) -> str:
        """The name of the main output, without folders; "" if nothing was written."""
        return PureWindowsPath(self.outputs[0]).name if self.outputs else ""

    def __repr__(self) -> str:
        return "\n".join([*self.summary, *(f"Doubt: {doubt}" for doubt in self.doubts)])

    def for_readers(self, name: str) -> pd.DataFrame:
        """A table as people see it: beside a spreadsheet's `line`, `row` from 0 would mislead."""
        table = self.tables[name]
        return table.drop(columns="row", errors="ignore") if "line" in table else table

    def to_dict(self) -> dict[str, Any]:
        """Plain values, with None for a missing number and a list of rows for each table."""
        content = {name: getattr(self, name) for name in (*_FIELDS, "summary")}
        content["tables"] = {name: table.to_dict("records") for name, table in self.tables.items()}
        content["columns"] = {name: list(table.columns) for name, table in self.tables.items()}
        return {name: _plain(value) for name, value in (self.figures | content).items()}

    def to_json(self) -> str:
        """`to_dict` as one JSON object."""
        return json.dumps(self.to_dict(), allow_nan=False)


_FIELDS = [attribute.name for attribute in fields(Record) if attribute.name != "figures"]


def load_record(path: str | Path) -> Record:
    """Read a saved record, or the saved output of `--json`."""
    try:
        content = json.loads(Path(path).read_bytes())
        columns, summary = content.pop("columns"), content.pop("summary")
        content = {name: value for name, value in content.items() if name not in ("seal", "marks")}
        # A record of format version 1 has only the summary.
        known = {"answers": summary[:1], "details": summary[1:]}
        known |= {name: content.pop(name) for name in _FIELDS if name in content}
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
