"""A user's list of expressions."""

from typing import TypeAlias

from spacy_distsem.core.errors import DistsemError
from spacy_distsem.expressions.matching import MOST_WORDS
from spacy_distsem.expressions.patterns import Expression, split_words
from spacy_distsem.language.pos import universal_pos
from spacy_distsem.tables.lists import ListSource, read_list

ExpressionSource: TypeAlias = ListSource
_COLUMNS = ("phrase", "expression", "term", "compound", "candidate", "word")


def read_expressions(
    source: ExpressionSource, lang: str, *, encoding: str | None = None
) -> tuple[list[Expression], list[str]]:
    """The distinct expressions of a list, of a file with one a line, or of a table's `phrase`
    column (with an optional `pos`); and the entries that are single words or whole texts."""
    table, column = read_list(source, (*_COLUMNS, *(f"{x}s" for x in _COLUMNS)), encoding=encoding)
    names = table.values(column or _COLUMNS[0])
    tags = table.labels("pos") if table.find("pos") else [""] * len(table)
    expressions: dict[tuple[str, ...], Expression] = {}
    skipped = []
    for name, tag, words in zip(names, tags, split_words(names, lang), strict=True):
        if 2 <= len(words) <= MOST_WORDS:
            expressions.setdefault(tuple(words), Expression(name, universal_pos(tag)))
        elif name:
            skipped.append(name)
    if not expressions:
        example = f", not {skipped[0][:80]!r}" if skipped else ""
        raise DistsemError(
            f"The list has no expression. Each needs 2 to {MOST_WORDS} words, such as 'red "
            f"tape'{example}."
        )
    return list(expressions.values()), skipped
