"""Term lists, and the networks in which experts have grouped terms."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.wording import listed
from spacy_distsem.corpus.terms import Term, distinct_terms
from spacy_distsem.language.keys import is_word
from spacy_distsem.tables.cells import MISSING, unify
from spacy_distsem.tables.names import fold
from spacy_distsem.tables.reading import TableSource, read_table
from spacy_distsem.tables.table import Table

TermsSource: TypeAlias = TableSource | list[str] | list[Term] | tuple[str | Term, ...]

_TERM = ("term", "terms", "word", "words")
_CLUSTER = ("cluster", "category", "class", "group")
# R pads short columns with NA. But *nan* is a word.
_EMPTY = MISSING - {"nan"} | {""}
_ROW_NUMBERS = ("column1", "unnamed:0", "1", "x", "#", "id", "index", "n", "no", "nr", "row")
_NO_CLUSTER_NAME = re.compile(r"clusters?|(term|word)\d+")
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
            "column for each cluster. Head a cluster called Words or Terms `cluster: Words`."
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
        groups = (
            _groups(unify(table.labels(name)))
            if (name := table.find(*_CLUSTER))
            else [[""]] * len(table)
        )
        rows = enumerate(zip(table.values(column), forms, groups, strict=True))
        cells = [(row, term, own, group) for row, (term, own, homes) in rows for group in homes]
        if len(table.columns) == 1 and _starts_with_term(table):
            cells.insert(0, (0, column, "", ""))
    else:
        cells = [
            (row, term, "", group)
            for group, terms in _cluster_columns(table).items()
            for row, term in terms.items()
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


def _groups(labels: list[str]) -> list[list[str]]:
    """Each row's groups: `Fruit; Colour` is two if both are also named alone."""
    labels = ["" if label in _EMPTY else label for label in labels]
    named = list(filter(None, labels))
    # Merged cells name each cluster once. Taken as it stands, no cluster would have two terms.
    if labels and labels[0] and len(set(named)) == len(named):
        for row in range(1, len(labels)):
            labels[row] = labels[row] or labels[row - 1]
    known = {label.casefold(): label for label in named}
    groups = {}
    for label in set(labels):
        parts = [known.get(part.strip().casefold(), "") for part in re.split("[;,|/]", label)]
        groups[label] = parts if len(parts) > 1 and all(parts) else [label]
    return [groups[label] for label in labels]


def _starts_with_term(table: Table) -> bool:
    """Whether a list's first line, such as `noun`, is a term that was taken for a header."""
    if table.find("cluster", "forms"):
        raise DistsemError(
            f"{table.name} has only the column {table.columns[0]!r}. Add the column `term`, or if "
            "this is a list of terms, put `term` on its first line."
        )
    is_frame = hasattr(table.origin, "columns")
    return table.header_line is not None and not is_frame and not table.find(*_TERM[:2])


def _cluster_columns(table: Table) -> dict[str, dict[int, str]]:
    """Each column's terms by row. Other layouts are refused, since they would be misread."""
    columns = {
        name: {row: cell for row, cell in enumerate(table.values(name)) if cell not in _EMPTY}
        for name in table.columns
    }
    first = table.columns[0]
    if fold(first) in _ROW_NUMBERS and all(map(str.isdigit, columns[first].values())):
        del columns[first]
    unnamed = {f"column {place + 1}" for place in table.positions}
    misfits = [
        repr(name)
        for name, cells in columns.items()
        if table.header_line is None
        or name in unnamed
        or _NO_CLUSTER_NAME.fullmatch(fold(name))
        or (cells and len(set(cells.values())) <= 2 / 3 * len(cells))
    ]
    if misfits:
        raise DistsemError(
            f"{table.name} has no column `term`, and {misfits[0]} does not look like a cluster's "
            "name over its terms. Head the terms `term` and their groups `cluster`, or give each "
            f"cluster a column under its name. The columns are {listed(table.columns)}."
        )
    return columns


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
