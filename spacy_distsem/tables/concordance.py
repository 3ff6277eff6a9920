"""Find each row's node and contexts, whatever concordancer made the table."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from spacy_distsem.core.errors import DistsemError, require_at_least
from spacy_distsem.tables import names
from spacy_distsem.tables.cells import MISSING
from spacy_distsem.tables.markup import (
    split_marked_line,
    split_punctuation,
    split_tags,
    strip_markup,
    strip_tags,
)
from spacy_distsem.tables.table import Table

Lines = tuple[list[str], list[str], list[str]]
_NO_LEMMA = MISSING | {"<unknown>", "_", "-", "--", "?"}


@dataclass(frozen=True)
class Concordance:
    """One entry per data row. Contexts are empty in a table of lone words; so is a missing node.

    `pos` holds the tags as typed, in the table's own tagset. `doubts` names the rows that could
    be read in more than one way.
    """

    left: list[str]
    node: list[str]
    right: list[str]
    pos: list[str] | None = None
    lemma: list[str] | None = None
    doubts: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.node)

    def take(self, rows: Iterable[int]) -> "Concordance":
        """The entries of `rows`, in that order."""
        chosen = list(rows)

        def pick(cells: list[str]) -> list[str]:
            return [cells[row] for row in chosen]

        return Concordance(
            pick(self.left),
            pick(self.node),
            pick(self.right),
            None if self.pos is None else pick(self.pos),
            None if self.lemma is None else pick(self.lemma),
            self.doubts,
        )


def read_concordance(
    table: Table,
    *,
    word_column: str | None = None,
    left_column: str | None = None,
    right_column: str | None = None,
    node_words: int = 1,
    word: str | None = None,
    forms: Collection[str] = (),
) -> Concordance:
    """Read a table's hits, from the columns named or else from those with the usual names.

    `node_words` is the length of the node where it shares a cell with the right context, as in
    AntConc 3. `word` is the node of a table of sentences, and `forms` its other spellings.
    """
    require_at_least(1, node_words=node_words)
    left_column = left_column or table.find(*names.LEFT)
    right_column = right_column or table.find(*names.RIGHT)
    hit_column = _hit_column(table, has_context=bool(left_column or right_column))
    word_column = word_column or _word_column(table)
    left, right = _text(table, left_column), _text(table, right_column)

    left, node, right = _split_cells(
        table, word_column, (left, _text(table, word_column), right), node_words
    )
    node, pos = split_tags(node)
    if pos is not None:
        left, right = strip_tags(left), strip_tags(right)
    elif hit_column and table.position(hit_column) != table.position(word_column):
        hits = _split_cells(table, hit_column, (left, _text(table, hit_column), right), node_words)
        left, right = _contexts_around(node, hits)
    _move_punctuation(left, node, right)
    pos = _parts_of_speech(table, word_column) or pos
    return Concordance(left, node, right, pos, _lemmas(table))


def _lemmas(table: Table) -> list[str] | None:
    """A mark for no lemma would make one word of all the rows that have it."""
    if not (column := table.find(*names.LEMMA)):
        return None
    return ["" if lemma in _NO_LEMMA else lemma for lemma in table.values(column)]


def _text(table: Table, column: str | None) -> list[str]:
    return strip_markup(table.values(column)) if column else [""] * len(table)


def _hit_column(table: Table, *, has_context: bool) -> str | None:
    """The column with what the query matched: the text between left and right."""
    if has_context:
        return _node_column(table) or table.find(names.NODE_AND_RIGHT, *names.MATCH)
    return table.find(*names.LINE, *names.PASSAGE, *names.MATCH) or _node_column(table)


def _node_column(table: Table) -> str | None:
    for column in filter(None, map(table.find, names.NODE)):
        # `Hit` is also what people call the column that numbers the hits.
        cells = [row[table.position(column)].strip() for row in table.rows[:20]]
        if names.fold(column) != "hit" or not (cells and all(map(str.isdigit, cells))):
            return column
    return None


def _word_column(table: Table) -> str:
    if len(table.columns) == 1:
        return table.columns[0]
    if column := _node_column(table) or table.find(names.NODE_AND_RIGHT, names.LINE[0]):
        return column
    for group in (names.WORD, names.WORD_OF_POS):
        found = list(filter(None, map(table.find, group)))
        if len(found) > 1:
            raise DistsemError(
                f"{table.name} has words in the columns {' and '.join(map(repr, found))}. "
                "Choose one with --word-column."
            )
        if found:
            return found[0]
    counted = names.COUNTED if table.find(*names.FREQUENCY) and table.find("rank") else ()
    if column := table.find(*counted, *names.MATCH, *names.LEMMA, *names.LINE):
        return column
    raise DistsemError(
        f"Cannot tell which column of {table.name} holds the words. Its columns are: "
        f"{', '.join(map(repr, table.columns))}. Name it with --word-column, or give "
        "the table a header row that calls it 'node'."
    )


def _split_cells(table: Table, column: str, lines: Lines, node_words: int) -> Lines:
    """Take the node out of a column that holds context too."""
    left, cells, _ = lines
    if names.fold(column) == names.fold(names.NODE_AND_RIGHT):
        words = [cell.split(" ", node_words) for cell in cells]
        nodes = [" ".join(parts[:node_words]) for parts in words]
        return left, nodes, ["".join(parts[node_words:]) for parts in words]
    if not any("<<<" in cell for cell in cells[:100]):
        return lines
    parts = []
    for row, cell in enumerate(cells):
        if (split := split_marked_line(cell)) is None:
            raise DistsemError(
                f"{table.name}, line {table.line(row)}: no node is marked in {cell[:60]!r}. "
                "Mark it like <<< this >>>."
            )
        parts.append(split)
    return [p[0] for p in parts], [p[1] for p in parts], [p[2] for p in parts]


def _contexts_around(words: list[str], hits: Lines) -> tuple[list[str], list[str]]:
    """Move the rest of each hit into the contexts: `hot` in `quite a hot shot` keeps the others."""
    lefts, rights = [], []
    for word, left, hit, right in zip(words, *hits, strict=True):
        if span := _locate(word, hit):
            left, right = f"{left} {hit[: span[0]]}".strip(), f"{hit[span[1] :]} {right}".strip()
        elif span := _locate(word, right):
            left, right = f"{left} {hit} {right[: span[0]]}".strip(), right[span[1] :].strip()
        elif " " in hit and not (left or right):
            # The word's place is unknown, as with `run` in `She ran.`, but its company is not.
            left = hit
        lefts.append(left)
        rights.append(right)
    return lefts, rights


_WORD_END = re.compile(r"\w*")


def _locate(word: str, text: str) -> tuple[int, int] | None:
    """The span of `word` in `text`; failing that, of a form that starts with it."""
    word, lowered = word.lower(), text.lower()
    if not word or len(lowered) != len(text):
        return None
    inflected = None
    start = lowered.find(word)
    while start >= 0:
        end = start + len(word)
        if not lowered[start - 1 : start].isalnum():
            ending = _WORD_END.match(lowered, end)
            if ending is None or not ending[0]:
                return start, end
            if inflected is None and len(ending[0]) <= 3:
                inflected = (start, ending.end())
        start = lowered.find(word, end)
    return inflected


def _move_punctuation(left: list[str], node: list[str], right: list[str]) -> None:
    """Hand the punctuation that a hit carries over to its contexts."""
    splits = {word: split for word in set(node) if (split := split_punctuation(word))[1] != word}
    if splits:
        for row, word in enumerate(node):
            if word in splits:
                before, node[row], after = splits[word]
                left[row] = f"{left[row]} {before}".strip()
                right[row] = f"{after} {right[row]}".strip()


def _parts_of_speech(table: Table, word_column: str) -> list[str] | None:
    if column := table.find(*names.POS):
        return table.values(column)
    if pos := names.WORD_OF_POS.get(names.fold(word_column)):
        return [pos] * len(table)
    if column := table.find(names.TAGGED_NODE):
        return split_tags(table.values(column))[1]
    return None
