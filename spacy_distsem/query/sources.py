"""Queries as users give them: typed, in a mapping, or in a file."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from spacy_distsem.core.decoding import read_text
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.query.parser import parse_query
from spacy_distsem.query.syntax import Choice, Query
from spacy_distsem.tables.cells import tidy
from spacy_distsem.tables.delimited import TextFile
from spacy_distsem.tables.lists import read_lines
from spacy_distsem.tables.reading import WORKBOOK_SUFFIXES, TableSource, read_table

MAX_QUERIES = 1000

_NAME_COLUMNS = ("construction", "name", "label")
_QUERY_COLUMNS = ("query", "cql")
_NAMED = re.compile(r"""\s*(\w[^"“„‘\[@\t:=]*?)\s*[:=\t,;]\s*(?=["'“„‘\[(@<])""")
_HEADER = re.compile(r"""(?im)(?:^|[\t,;|]) *"?(?:query|cql) *"? *(?:[\t,;|]|\r|$)""")


def typed_queries(queries: str | Sequence[str] | Mapping[str, str]) -> list[Query]:
    """Parse one query or several. A query may start with `name:`."""
    if isinstance(queries, Mapping):
        return _merged([_parse(str(name), text, str(name)) for name, text in queries.items()])
    texts = [queries] if isinstance(queries, str) else queries
    return _merged([_parse(*_split_name(text), "") for text in texts])


def read_queries(source: TableSource, *, encoding: str | None = None) -> list[Query]:
    """Read a table with `construction` and `query` columns, or lines of `name: query`."""
    if isinstance(source, str | Path) and Path(source).suffix.lower() not in WORKBOOK_SUFFIXES:
        if Path(source).suffix.lower() in (".json", ".yml", ".yaml"):
            return typed_queries(_mapping(read_text(source, encoding), source))
        lines = read_lines(source, encoding)
        if not any(_HEADER.search(line) for _, line in lines):
            return _merged([_parse(*_split_name(x), f"{source}, line {n}") for n, x in lines])
    return _merged(list(_table_queries(source, encoding)))


def _mapping(text: str, path: str | Path) -> dict[str, str]:
    import srsly

    try:
        content = srsly.yaml_loads(text.expandtabs())
    except ValueError:
        content = None
    if not isinstance(content, dict):
        raise DistsemError(
            f"{path} does not map names to queries. Save it as .txt, with `name: query` on a line."
        )
    return content


def _table_queries(source: TableSource, encoding: str | None) -> Iterator[Query]:
    table = read_table(source, encoding=encoding, expect=(*_QUERY_COLUMNS, *_NAME_COLUMNS))
    column = table.find(*_QUERY_COLUMNS) or _QUERY_COLUMNS[0]
    name_column = table.find(*_NAME_COLUMNS)
    names = table.values(name_column) if name_column else [""] * len(table)
    # Someone who types a CSV file by hand does not double the query's quotation marks.
    as_typed = {}
    if isinstance(table.origin, TextFile):
        delimiter, place = table.origin.delimiter, table.position(column)
        as_typed = {n: text.split(delimiter, place)[-1] for n, text, _ in table.origin.records()}
    for row, (name, text) in enumerate(zip(names, table.values(column), strict=True)):
        where = f"{table.name}, line {table.line(row)}"
        try:
            yield _parse(name, text, where)
        except DistsemError as error:
            try:
                yield _parse(name, as_typed.get(table.line(row), ""), where)
            except DistsemError:
                raise error from None


def _split_name(line: str) -> tuple[str, str]:
    named = _NAMED.match(line) if isinstance(line, str) else None
    return (tidy([named[1]])[0], line[named.end() :]) if named else ("", line)


def _parse(name: str, text: object, where: str) -> Query:
    try:
        if not isinstance(text, str):
            raise DistsemError(f"A query is text, not a {type(text).__name__}.")
        return Query(name, text.strip(), parse_query(text.strip()))
    except DistsemError as error:
        raise DistsemError(f"{where}: {error}" if where else str(error)) from None


def _merged(queries: list[Query]) -> list[Query]:
    """Queries that share a name are alternatives. Among several, one with none is its own."""
    if not 0 < len(queries) <= MAX_QUERIES:
        raise DistsemError(f"There are {len(queries):,} queries. Give from 1 to {MAX_QUERIES:,}.")
    if len(queries) == 1:
        return queries
    groups = defaultdict(list)
    for query in queries:
        groups[query.name or query.text].append(query)
    return [
        Query(name, " | ".join(q.text for q in group), Choice(tuple(q.pattern for q in group)))
        if group[1:]
        else replace(group[0], name=name)
        for name, group in groups.items()
    ]
