"""A run's tables, as the report shows them."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from spacy_distsem.core.results import Record
from spacy_distsem.reporting.figures import file_stem

MOST_ROWS = 5000


def table_payloads(record: Record, notes: Mapping[str, str]) -> list[dict[str, Any]]:
    """The tables that have rows, with those that the terminal prints first and open."""
    heads = {name: record.for_readers(name).head(MOST_ROWS) for name in record.tables}
    plain = json.loads(replace(record, tables=heads, figures={}).to_json())["tables"]
    payloads = [
        {
            "name": file_stem(record.command, name),
            "title": name[:1].upper() + name[1:].replace("_", " "),
            "note": notes.get(name, ""),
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
