"""A run's title and tables, as the report and notebooks show them."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PureWindowsPath
from typing import Any

import pandas as pd

from spacy_distsem.core.results import Record
from spacy_distsem.reporting.figures import file_stem

MOST_ROWS = 5000
# In the order of a study, which is the order of the report.
TITLES = {
    "extract": "Hits",
    "cluster": "Clustered classes",
    "teach": "Taught classes",
    "annotate": "Tagging",
    "analyze": "Analysis",
    "evaluate agreement": "Agreement",
    "senses": "Senses",
    "compare": "Comparison of groups",
    "phrases": "Expressions",
    "train": "Training",
    "check": "Check of the vectors",
    "evaluate similarity": "Similarity",
    "evaluate analogy": "Analogies",
    "export": "Export",
    "characterize": "Corpus ranking",
    "tune": "Tuning",
    "learn": "Term vectors",
    "neighbors": "Neighbours",
    "evaluate network": "Network score",
    "evaluate definitions": "Definitions",
    "evaluate chimeras": "Chimeras",
}
_NOTES = {
    ("analyze", "tests"): "p_value and adjusted_v allow for recurring words. chi2, p_rows and "
    "cramers_v are the ordinary figures, which take every row as independent.",
    ("tune", "samples"): "Contexts of two real terms, merged under one name.",
    ("characterize", "ranking"): "For each feature, the candidates from nearest to farthest.",
}


def record_title(record: Record) -> str:
    """What the run is called in a heading."""
    return TITLES.get(record.command, record.command.capitalize())


def output_name(record: Record) -> str:
    """The name of the run's main output, without folders; "" if it wrote nothing."""
    return PureWindowsPath(record.outputs[0]).name if record.outputs else ""


def table_payloads(record: Record) -> list[dict[str, Any]]:
    """The tables that have rows, with those that the terminal prints first and open."""
    heads = {name: record.for_readers(name).head(MOST_ROWS) for name in record.tables}
    plain = json.loads(replace(record, tables=heads, figures={}).to_json())["tables"]
    payloads = [
        {
            "name": file_stem(record.command, name),
            "title": name[:1].upper() + name[1:].replace("_", " "),
            "note": _note(record, name),
            "columns": list(rows[0]),
            "rows": [list(row.values()) for row in rows],
            "total": len(record.tables[name]),
            "open": name in record.shown,
        }
        for name, rows in plain.items()
        if rows
    ]
    if record.command == "evaluate network":
        payloads += _neighborhoods(record.tables["neighbors"].head(MOST_ROWS))
    return sorted(payloads, key=lambda table: not table["open"])


def part_shown(record: Record) -> str:
    """A sentence if the record of `phrases` holds only the first of its expressions."""
    held, total = len(record.tables["phrases"]), record.figures["phrases"]
    return f"The first {held:,} of {total:,} expressions." if held < total else ""


def _note(record: Record, name: str) -> str:
    if (record.command, name) == ("phrases", "phrases") and (part := part_shown(record)):
        return f"{part} The command's own table has them all."
    return _NOTES.get((record.command, name), "")


def _neighborhoods(neighbors: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """Meyer et al.'s Tables 3 and 4 for each space, with a term on each row."""
    for number, (space, rows) in enumerate(neighbors.groupby("space", sort=False)):
        terms = list(rows.groupby("term", sort=False))
        yield {
            "name": file_stem("neighbors", str(space)),
            "title": f"Nearest terms in {space}",
            "note": "Terms of the same cluster are bold. Unlike the scores, these lists leave out "
            "what any word learned from the corpus against a background would share.",
            "columns": ["term", "corpus_share", *map(str, rows["rank"].unique())],
            "rows": [[term, _share(near), *near["neighbor"]] for term, near in terms],
            "bold": [[False, False, *near["same_cluster"].tolist()] for _, near in terms],
            "total": len(terms),
            "open": number == 0,
        }


def _share(neighbors: pd.DataFrame) -> float | None:
    share = neighbors["corpus_share"].iloc[0]
    return None if pd.isna(share) else float(share)
