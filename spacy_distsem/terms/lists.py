"""Term lists, and the networks in which experts have grouped terms."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise
from os import PathLike
from pathlib import Path
from typing import TypeAlias

from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.wording import listed
from spacy_distsem.corpus.terms import Term, distinct_terms
from spacy_distsem.language.keys import is_word
from spacy_distsem.tables.categories import as_categories
from spacy_distsem.tables.cells import MISSING, tidy
from spacy_distsem.tables.groups import Member, could_be_group, groups_in_columns, groups_in_rows
from spacy_distsem.tables.lists import list_grid, read_list, with_header_as_row
from spacy_distsem.tables.names import GROUP_MARK, fold
from spacy_distsem.tables.reading import Grid, TableSource
from spacy_distsem.tables.table import Table

TermsSource: TypeAlias = TableSource | list[str] | list[Term] | tuple[str | Term, ...]

_TERM = ("term", "terms", "word", "words", "phrase", "phrases")
# These head a list as readily as a cluster.
_TERM_OR_CLUSTER = ("concept", "concepts", "expression", "expressions", "keyword", "keywords")
_CLUSTER = ("cluster", "category", "class", "group", "clusters")
_REMARKS = re.compile(r"(form|note|comment|definition|translation|example|source)s?|gloss|pos")
_EXPECTED = ("term", "terms", "forms", "cluster")
_SEPARATORS = re.compile("[;,|/]")


@dataclass(frozen=True)
class Network:
    """Groups of terms, by the terms' names. A term may be in several groups.

    Attributes:
        relations: The groups headed `relational: ...`, which cut across the clusters.
        doubts: What may have been misread.
    """

    terms: list[Term]
    clusters: dict[str, list[str]]
    relations: dict[str, list[str]] = field(default_factory=dict)
    doubts: list[str] = field(default_factory=list)


def read_terms(source: TermsSource, *, encoding: str | None = None) -> list[Term]:
    """Read one term a line, a table with `term` and optional `forms`, a network, or a list.

    A JSON file may map each term to a list of its forms. A term listed twice is given once.
    """
    if isinstance(source, list | tuple):
        terms = distinct_terms(source)
    elif isinstance(source, str | Path) and Path(source).suffix.lower() == ".json":
        terms = distinct_terms(_json_terms(Path(source)))
    else:
        terms = distinct_terms(map(_term, _members(source, encoding, None)[1]))
    if not terms:
        raise DistsemError("The list of terms is empty. Give one term a line.")
    return terms


def read_network(source: TableSource, *, encoding: str | None = None) -> Network:
    """Read a table with `term` and `cluster`, or one with a column or a row for each cluster."""
    doubts: list[str] = []
    source_name, members = _members(source, encoding, doubts)
    terms = distinct_terms(map(_term, members))
    names = {_identity(term): term.name for term in terms}
    clusters: dict[str, dict[str, None]] = {}
    relations: dict[str, dict[str, None]] = {}
    for member in filter(lambda member: member.group, members):
        mark = GROUP_MARK.match(member.group)
        kind = relations if mark and fold(mark[0]).startswith("relation") else clusters
        group = member.group[mark.end() :] if mark else member.group
        kind.setdefault(group, {})[names[_identity(_term(member))]] = None
    if len(clusters) < 2:
        raise DistsemError(
            f"{source_name} is not a network: it needs two clusters or more, and has "
            f"{len(clusters)}. Give a table with the columns `term` and `cluster`, or with a "
            "column for each cluster."
        )
    return Network(
        terms,
        {name: list(members) for name, members in clusters.items()},
        {name: list(members) for name, members in relations.items()},
        doubts,
    )


def _identity(term: Term) -> str:
    return "_".join(re.split(r"[_-]+", term.key.strip("_-")))


def _term(member: Member) -> Term:
    forms = map(str.strip, re.split("[|;,]", member.forms)) if member.forms else ()
    return Term(member.word, tuple(filter(None, forms)))


def _members(
    source: TableSource, encoding: str | None, doubts: list[str] | None
) -> tuple[str, list[Member]]:
    """The source's name, and each listing of a term. `doubts` is None if groups are not needed."""
    grid = list_grid(source, encoding, _EXPECTED) if isinstance(source, str | PathLike) else source
    if isinstance(grid, Grid) and (members := groups_in_rows(grid, (*_EXPECTED, *_TERM))):
        name = grid.name
    else:
        table, column = read_list(grid, (*_TERM, *_TERM_OR_CLUSTER), expect=_EXPECTED)
        name = table.name
        if column is None or _heads_a_cluster(table, column, is_network=doubts is not None):
            members = groups_in_columns(table)
        else:
            members = _listed_members(table, column, doubts)
    for member in members:
        if not is_word(member.word):
            raise DistsemError(
                f"{name}, line {member.line}: the term {member.word!r} has no letter or digit. "
                "Remove it."
            )
    return name, members


def _heads_a_cluster(table: Table, column: str, *, is_network: bool) -> bool:
    """Whether a heading such as `Words` names one cluster among others, and not the terms."""
    others = [x for x in table.columns if x != column and not _REMARKS.fullmatch(fold(x))]
    rivals = [name for name in others if could_be_group(table, name)]
    if not rivals or table.find(*_CLUSTER) or fold(column) == "phrase":
        return False
    length = sum(map(bool, table.labels(column)))
    is_longer = all(table.labels(column)[:length]) and any(
        sum(map(bool, table.labels(name))) > length for name in rivals
    )
    if is_longer or any(map(GROUP_MARK.match, rivals)):
        return True
    if fold(column) in ("term", "word"):
        return False
    if not is_network and (fold(column) in _TERM or len(rivals) == 1):
        raise DistsemError(
            f"In {table.name}, {column!r} may head all the terms, or one cluster beside "
            f"{listed(map(repr, rivals))}. Call it `term`, or `cluster: {column}`."
        )
    return True


def _listed_members(table: Table, column: str, doubts: list[str] | None) -> list[Member]:
    """The terms of one column, with their forms and groups from others."""
    if len(table.columns) == 1 and _starts_with_term(table):
        table = with_header_as_row(table)
    words = table.values(column)
    if words[1:] and fold(words[0]) in ("phrase", "phrases") and all(" " in x for x in words[1:]):
        words[0] = ""
    forms = table.labels(name) if (name := table.find("forms")) else [""] * len(table)
    name = table.find(*_CLUSTER) if len(table.columns) > 1 else None
    groups = _groups(table, name, column, doubts) if name else [[""]] * len(table)
    if len(table.columns) == 1 and words and words[0].endswith(":"):
        for row, word in enumerate(words):
            groups[row] = [word[:-1]] if word.endswith(":") else groups[row - 1]
        words = ["" if word.endswith(":") else word for word in words]
    # Where each cluster has one row, its cell lists the terms.
    is_packed = (
        name and len(set(table.values(name))) == len(table) and not table.find("forms")
    ) and sum(bool(re.search("[;,|]", cell)) for cell in words) > len(words) / 2
    return [
        Member(table.line(row), word, group, forms[row])
        for row, cell in enumerate(words)
        for word in (tidy(re.split("[;,|]", cell)) if is_packed else (cell,))
        for group in groups[row]
        if word
    ]


def _groups(table: Table, column: str, words: str, doubts: list[str] | None) -> list[list[str]]:
    """Each row's groups: `Fruit; Colour` is two if both are also named alone."""
    if doubts is None:
        return [[""]] * len(table)
    [labels], notes = as_categories([table.labels(column)], column)
    doubts += notes
    named = list(filter(None, labels))
    if len(set(named)) == len(named) and not all(table.values(column)):
        labels = _filled_down(table, column, words, doubts)
    known = {label.casefold(): label for label in named}
    groups = {}
    for label in set(labels):
        parts = [known.get(part.strip().casefold(), "") for part in _SEPARATORS.split(label)]
        groups[label] = parts if len(parts) > 1 and all(parts) else [label]
    return [groups[label] for label in labels]


def _filled_down(table: Table, column: str, words: str, doubts: list[str]) -> list[str]:
    """Read an outline, which names each cluster once, at the left of the first of its terms."""
    cells = table.values(column)
    is_outline = cells[0] and table.position(column) < table.position(words)
    if not is_outline or any(map(all, pairwise([*cells, "end"]))):
        raise DistsemError(
            f"{table.name} names each cluster only once, so an empty cell such as that in line "
            f'{table.line(cells.index(""))} may mean "as above" or "no cluster". Write the '
            "cluster's name beside each of its terms."
        )
    doubts.append(
        f"Empty cells under {column!r} were read as the cluster above. For a term without a "
        "cluster, write NA."
    )
    for row in range(1, len(cells)):
        cells[row] = cells[row] or cells[row - 1]
    return ["" if cell in MISSING else cell for cell in cells]


def _starts_with_term(table: Table) -> bool:
    """Whether a list's first line, such as `noun`, is a term that was taken for a header."""
    if table.find("cluster", "forms"):
        raise DistsemError(
            f"{table.name} has only the column {table.columns[0]!r}. Add the column `term`, or if "
            "this is a list of terms, put `term` on its first line."
        )
    return not table.find(*_TERM[:2])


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
