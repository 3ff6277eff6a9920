"""Term lists, and the networks in which experts have grouped terms."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

from spacy_distsem.errors import DistsemError
from spacy_distsem.tables.reading import TableSource, read_table
from spacy_distsem.tables.table import Table
from spacy_distsem.text.keys import is_word
from spacy_distsem.text.terms import Term, distinct_terms
from spacy_distsem.wording import listed

TermsSource: TypeAlias = TableSource | list[str] | list[Term] | tuple[str | Term, ...]

_TERM = ("term", "terms", "word", "words")
_CLUSTER = ("cluster", "category", "class", "group")
_RELATION = re.compile(r"relation(al)?\s*:\s*", re.IGNORECASE)
_CLUSTER_PREFIX = re.compile(r"cluster\s*\w*\s*:\s*(?=\S)", re.IGNORECASE)


@dataclass(frozen=True)
class Network:
    """Groups of terms, by the terms' names. A term may be in several groups.

    Attributes:
        relations: The groups headed `relational: ...`, which cut across the clusters.
    """

    terms: list[Term]
    clusters: dict[str, list[str]]
    relations: dict[str, list[str]] = field(default_factory=dict)


def read_terms(source: TermsSource, *, encoding: str | None = None) -> list[Term]:
    """Read one term a line, a table with `term` and optional `forms`, a network, or a list.

    A JSON file may map each term to a list of its forms. A term listed twice is given once.
    """
    if isinstance(source, list | tuple):
        terms = distinct_terms(source)
    elif isinstance(source, str | Path) and Path(source).suffix.lower() == ".json":
        terms = distinct_terms(_json_terms(Path(source)))
    else:
        terms = distinct_terms(term for term, _ in _entries(_table(source, encoding)))
    if not terms:
        raise DistsemError("The list of terms is empty. Give one term a line.")
    return terms


def read_network(source: TableSource, *, encoding: str | None = None) -> Network:
    """Read a table with `term` and `cluster`, or one with a column for each cluster."""
    table = _table(source, encoding)
    entries = _entries(table)
    terms = distinct_terms(term for term, _ in entries)
    names = {_identity(term): term.name for term in terms}
    clusters: dict[str, dict[str, None]] = {}
    relations: dict[str, dict[str, None]] = {}
    for term, group in filter(lambda entry: entry[1], entries):
        kind, prefix = (
            (relations, _RELATION) if _RELATION.match(group) else (clusters, _CLUSTER_PREFIX)
        )
        kind.setdefault(prefix.sub("", group, count=1), {})[names[_identity(term)]] = None
    if len(clusters) < 2:
        raise DistsemError(
            f"{table.name} is not a network: it needs two clusters or more, and has "
            f"{len(clusters)}. Give a table with the columns `term` and `cluster`, or with a "
            "column for each cluster."
        )
    return Network(
        terms,
        {name: list(members) for name, members in clusters.items()},
        {name: list(members) for name, members in relations.items()},
    )


def _identity(term: Term) -> str:
    return "_".join(re.split(r"[_-]+", term.key.strip("_-")))


def _table(source: TableSource, encoding: str | None) -> Table:
    return read_table(source, encoding=encoding, expect=[*_TERM[:2], "forms", "cluster"])


def _entries(table: Table) -> list[tuple[Term, str]]:
    """Each listing of a term, with its group or ""."""
    blank = [""] * len(table)
    column = table.find(*_TERM) or (table.columns[0] if len(table.columns) == 1 else None)
    if column is not None:
        forms = table.values(name) if (name := table.find("forms")) else blank
        groups = table.labels(name) if (name := table.find(*_CLUSTER)) else blank
        cells = list(zip(range(len(table)), table.values(column), forms, groups, strict=True))
        if len(table.columns) == 1 and _starts_with_term(table):
            cells.insert(0, (0, column, "", ""))
    else:
        _require_cluster_columns(table)
        cells = [
            (row, term, "", group)
            for group in table.columns
            for row, term in enumerate(table.values(group))
        ]
    for row, term, _, _ in cells:
        if term and not is_word(term):
            raise DistsemError(
                f"{table.name}, line {table.line(row)}: the term {term!r} has no letter or digit. "
                "Remove it."
            )
    return [
        (Term(term, tuple(filter(None, map(str.strip, forms.split("|"))))), group)
        for _, term, forms, group in cells
        if term
    ]


def _starts_with_term(table: Table) -> bool:
    """Whether a list's first line, such as `noun`, is a term that was taken for a header."""
    if table.find("cluster", "forms"):
        raise DistsemError(
            f"{table.name} has only the column {table.columns[0]!r}. Add the column `term`, or if "
            "this is a list of terms, put `term` on its first line."
        )
    is_frame = hasattr(table.origin, "columns")
    return table.header_line is not None and not is_frame and not table.find(*_TERM[:2])


def _require_cluster_columns(table: Table) -> None:
    """Refuse a list of terms and their clusters that would be misread as two clusters."""
    columns = [list(filter(None, table.values(name))) for name in table.columns]
    repeats = any(len(set(cells)) <= 2 / 3 * len(cells) for cells in columns if cells)
    if table.header_line is None or repeats:
        raise DistsemError(
            f"{table.name} has no column `term`; its columns are {listed(table.columns)}. Head "
            "the terms `term` and their groups `cluster`, or give each cluster a column under its "
            "name."
        )


def _json_terms(path: Path) -> Iterable[Term]:
    try:
        content = json.loads(path.read_bytes())
        forms = content if isinstance(content, dict) else {term: [] for term in content}
        return [
            Term(term.strip(), tuple(form.strip() for form in ([*own] if own else [])))
            for term, given in forms.items()
            for own in [[given] if isinstance(given, str) else given]
        ]
    except (ValueError, TypeError, AttributeError) as error:
        raise DistsemError(
            f'{path} is not a list of terms ({error}). Write it like {{"stimulus": ["stimuli"]}}.'
        ) from None
