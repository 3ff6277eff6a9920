"""Find each row's node and contexts, whatever concordancer made the table."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from statistics import mean

from spacy_distsem.core.defaults import LANG
from spacy_distsem.core.errors import DistsemError, require_at_least
from spacy_distsem.core.wording import counted, listed
from spacy_distsem.tables import names
from spacy_distsem.tables.cells import MISSING, is_number, parse_number, tidy
from spacy_distsem.tables.delimited import TextFile
from spacy_distsem.tables.markup import (
    mark_nodes,
    split_marked_line,
    split_punctuation,
    split_tags,
    strip_markup,
    strip_tags,
)
from spacy_distsem.tables.places import UNSPACED, Span, overlapping, read_index, sample_of, spans_of
from spacy_distsem.tables.table import Table

Lines = tuple[list[str], list[str], list[str]]
Finder = Callable[[Collection[str], str], list[Span]]
_NO_LEMMA = frozenset(("<unknown>", "_", "-", "--", "?"))
_SLOT = re.compile(r"([lr])([1-9]\d?)")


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
    lang: str = LANG,
) -> Concordance:
    """Read a table's hits, from the columns named or else from those with the usual names.

    `node_words` is the length of the node where it shares a cell with the right context, as in
    AntConc 3. `word` is the node of a table of sentences, and `forms` its other spellings.
    `lang` gives the irregular forms of a word that is not in its sentence as it is spelt.
    """
    require_at_least(1, node_words=node_words)
    doubts = _swallowed_rows(table)
    find = partial(spans_of, lang=lang)
    named = bool(left_column or right_column)
    lemmas = _lemmas(table)
    left, right = _sides(table, left_column, right_column)
    if word and (word_column or (any(left) and any(right))):
        doubts.append(f"--word {word} was not used, since each row has a node of its own.")
    elif word:
        find = partial(find, exact=any(form != word.lower() for form in forms))
        sought: Sequence[Collection[str]] = [{word, *forms}] * len(table)
        if not (column := _passage_column(table, sought, find, None, least=0)):
            raise DistsemError(
                f"No column of {table.name} has {word!r} in running text. Check the spelling of "
                "--word."
            )
        lines = _around(table, sought, _hits(table, column, [], [], 1), find, doubts)
        return Concordance(*lines, _parts_of_speech(table, ""), [word] * len(table), doubts)

    word_column = word_column or _word_column(table)
    left, node, right = _hits(table, word_column, left, right, node_words)
    node, pos = split_tags(node)
    if pos is not None:
        left, right = strip_tags(left), strip_tags(right)
    _move_punctuation(left, node, right, to_letters=_is_padded(table, word_column))

    column = _node_column(table) or table.find(names.NODE_AND_RIGHT, *names.MATCH)
    has_sides = named or (any(left) and any(right))
    sought = list(zip(node, strict=True))
    if not has_sides and (passage := _passage_column(table, sought, find, word_column)):
        left, _, right = _around(table, sought, _hits(table, passage, [], [], 1), find, doubts)
    elif column and table.position(column) != table.position(word_column) and pos is None:
        hits = _hits(table, column, *_sides(table, left_column, right_column), node_words)
        left, _, right = _around(table, sought, hits, find, doubts)
    elif not (any(left) or any(right)):
        left, right = _neighbours(table, word_column, doubts) or (left, right)
    if lemmas and pos is None and " " in "".join(node):
        _narrow_to_lemmas(table, (left, node, right), lemmas, find, doubts)
    return Concordance(
        left, node, right, _parts_of_speech(table, word_column) or pos, lemmas, doubts
    )


def _swallowed_rows(table: Table) -> list[str]:
    """A spreadsheet that opens an export takes a stray `"` for the start of one long cell."""
    file = table.origin
    if isinstance(file, TextFile) and not (file.quoted and b"\t" in file.data):
        return []
    rows = [
        row
        for row, text in enumerate(map("".join, table.rows))
        if "\n" in text and text.count("\t") > 2
    ]
    what = "a cell seems to hold further hits. Import the export again, with no text qualifier"
    return _about(table, rows, what)


def _lemmas(table: Table) -> list[str] | None:
    """A mark for no lemma would make one word of all the rows that have it."""
    if not (column := table.find(*names.LEMMA)):
        return None
    return ["" if lemma in _NO_LEMMA else lemma for lemma in table.labels(column)]


def _sides(table: Table, left: str | None, right: str | None) -> tuple[list[str], list[str]]:
    """The contexts, from two columns or from a column for each word: `L2 L1` and `R1 R2`."""
    columns = [left or table.find(*names.LEFT)], [right or table.find(*names.RIGHT)]
    slots = {(m[1], int(m[2])): c for c in table.columns if (m := _SLOT.fullmatch(names.fold(c)))}
    # `L1` alone is a learner's first language.
    if columns == ([None], [None]) and (table.find("r0") or {("l", 1), ("r", 1)} <= set(slots)):
        before, after = ([slots[key] for key in sorted(slots) if key[0] == side] for side in "lr")
        columns = [*before[::-1]], [*after]

    def joined(side: list[str | None]) -> list[str]:
        parts = [strip_markup(table.labels(column)) for column in side if column]
        if len(parts) < 2:
            return parts[0] if parts else [""] * len(table)
        return [" ".join(filter(None, words)) for words in zip(*parts, strict=True)]

    return joined(columns[0]), joined(columns[1])


def _samples(table: Table) -> dict[str, list[str]]:
    """Some cells of each of the user's own columns."""
    rows = [table.rows[row] for row in sample_of(len(table))]
    return {
        name: ["" if cell in MISSING else cell for cell in tidy(row[place] for row in rows)]
        for name, place in zip(table.columns, table.positions, strict=True)
        if rows and not name.startswith("distsem_")
    }


def _is_prose(cells: list[str]) -> bool:
    """Whether most of the filled cells have three words or more."""
    long = [x.count(" ") > 1 or len(UNSPACED.findall(x)) > 5 for x in cells if x]
    return bool(long) and mean(long) > 0.5


def _passage_column(
    table: Table,
    sought: Sequence[Collection[str]],
    find: Finder,
    word_column: str | None,
    least: float = 0.5,
) -> str | None:
    """The column that holds the word in running text, whatever it is called."""
    usual = [table.find(name) for name in (*names.LINE, *names.PASSAGE, *names.MATCH)]
    words = [sought[row] for row in sample_of(len(table))]
    fits = {}
    for name, cells in _samples(table).items():
        if word_column and name == table.find(word_column):
            continue
        if _is_prose(cells) or (name in usual and any(" " in cell for cell in cells)):
            pairs = zip(words, cells, strict=True)
            share = mean(bool(find(word, cell)) for word, cell in pairs)
            # A lemma may be in few of its sentences as it is spelt: *be*, or *go*.
            if share > least or (name in usual and least):
                is_passage = name in usual[: -len(names.MATCH)]
                size = sum(map(len, cells))
                fits[name] = (is_passage and share > 0.5, round(share, 1), is_passage, size)
    return max(fits, key=fits.__getitem__, default=None)


def _neighbours(
    table: Table, word_column: str, doubts: list[str]
) -> tuple[list[str], list[str]] | None:
    """Contexts under names that we do not know: running text on both sides of the word."""
    at, samples = table.positions.index(table.position(word_column)), _samples(table)
    beside = table.columns[max(at - 1, 0) : at + 2 : 2]
    if not at or len(beside) < 2:
        return None
    if list(map(names.fold, beside)) == ["before", "after"]:
        is_counts = any(all(map(is_number, samples.get(name, []))) for name in beside)
        return None if is_counts else _sides(table, *beside)
    if not all(_is_prose(samples.get(name, [])) for name in beside):
        return None
    doubts.append(
        f"{beside[0]!r} and {beside[1]!r} were taken for the contexts. If they are not, name "
        "others with --left-column and --right-column, or move them away from the words."
    )
    return _sides(table, *beside)


def _node_column(table: Table) -> str | None:
    for column in filter(None, map(table.find, names.NODE)):
        # `Hit` is also what people call the column that numbers the hits.
        cells = [row[table.position(column)].strip() for row in table.rows[:20]]
        if names.fold(column) != "hit" or not (cells and all(map(is_number, cells))):
            return column
    return None


def _word_column(table: Table) -> str:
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
    samples = _samples(table)
    for name, cells in samples.items():
        if _is_prose(cells) and "<<<" in "".join(mark_nodes(cells)):
            return name
    ranked = names.COUNTED if table.find(*names.FREQUENCY) and table.find("rank") else ()
    if column := table.find(*ranked, *names.MATCH, *names.LEMMA):
        return column
    sentences = [name for name, cells in samples.items() if _are_sentences(cells)]
    if len(table.columns) == 1 and not sentences:
        return table.columns[0]
    if not sentences and (column := table.find(*names.LINE)):
        return column
    raise DistsemError(
        f"Cannot tell which column of {table.name} holds the words. Its columns are: "
        f"{', '.join(map(repr, table.columns))}. Name it with --word-column, or give "
        "the table a header row that calls it 'node'. If the rows are sentences about one word, "
        "name that word with --word."
    )


def _are_sentences(cells: list[str]) -> bool:
    """Whether a column is too wordy for a list of words or idioms."""
    long = [x.count(" ") > 5 or (" " in x and x[-1] in ".!?") or x[-1] == "。" for x in cells if x]
    return bool(long) and mean(long) > 0.5


def _is_padded(table: Table, column: str) -> bool:
    """Whether hits run up to the next word, with any brackets and digits, as AntConc's do."""
    cells = [row[table.position(column)] for row in table.rows[:100]]
    padded = sum(cell.endswith(" ") for cell in cells) > len(cells) / 2
    return padded or names.fold(column) in ("hit", "r0")


def _hits(table: Table, column: str, left: list[str], right: list[str], node_words: int) -> Lines:
    """A column's nodes between their contexts. Its cells may hold some of the context too."""
    blank = [""] * len(table)
    cells = table.values(column)
    left, right = left or blank.copy(), right or blank.copy()
    cells = strip_markup(mark_nodes(cells))
    if names.fold(column) == names.fold(names.NODE_AND_RIGHT):
        words = [cell.split(" ", node_words) for cell in cells]
        nodes = [" ".join(parts[:node_words]) for parts in words]
        return left, nodes, ["".join(parts[node_words:]) for parts in words]
    if names.fold(column) == "r0" and table.find("hit size"):
        for row, size in enumerate(map(parse_number, table.values("hit size"))):
            if size > 1:
                both = _join(cells[row], right[row]).split(" ")
                cells[row], right[row] = " ".join(both[: int(size)]), " ".join(both[int(size) :])
    if not any("<<<" in cell for cell in cells[:100]):
        return left, cells, right
    parts = []
    for row, cell in enumerate(cells):
        if (split := split_marked_line(cell)) is None:
            raise DistsemError(
                f"{table.name}, line {table.line(row)}: no node is marked in {cell[:60]!r}. "
                "Mark it like <<< this >>>."
            )
        parts.append(split)
    return (
        [_join(outer, part[0]) for outer, part in zip(left, parts, strict=True)],
        [part[1] for part in parts],
        [_join(part[2], outer) for outer, part in zip(right, parts, strict=True)],
    )


def _around(
    table: Table,
    sought: Sequence[Collection[str]],
    hits: Lines,
    find: Finder,
    doubts: list[str],
) -> Lines:
    """Cut each hit at its word: `hot` in `quite a hot shot` has the others for context."""
    spans = list(map(find, sought, hits[1]))
    # The index also tells `runs` from a `run` in the same sentence.
    index = read_index(table, hits[1], spans, lambda row, word: find(sought[row], word))
    lines: Lines = [], [], []
    several, lacking = [], []
    for row, (left, hit, right) in enumerate(zip(*hits, strict=True)):
        found, place = spans[row], index(row) if index else None
        if place and (landed := overlapping(found, place)):
            found = [landed]
        elif place and (not found or find(sought[row], hit[slice(*place)])):
            found = [place]
        elif len(found) > 1 or place:
            several.append(row)
        if not found and (found := find(sought[row], right)):
            left, hit, right = _join(left, hit), right, ""
        if found:
            start, end = found[0]
            parts = _join(left, hit[:start]), hit[start:end], _join(hit[end:], right)
        else:
            if hit and any(sought[row]):
                lacking.append(row)
            # The word's place is unknown, as with `go` in `She went.`, but its company is not.
            parts = (left if left or right or " " not in hit else hit), "", right
        lines[0].append(parts[0])
        lines[1].append(parts[1])
        lines[2].append(parts[2])
    doubts += _about(
        table,
        several,
        "more than one word could be meant, and the first was taken. Add a column `index` with "
        "the word's number, or mark it like <<< this >>>",
    )
    doubts += _about(table, lacking, "the word was not found in the text")
    return lines


def _narrow_to_lemmas(
    table: Table, lines: Lines, lemmas: list[str], find: Finder, doubts: list[str]
) -> None:
    """Beside a node of several words, a lemma of one word says which word is meant."""
    left, node, right = lines
    lacking = []
    for row, lemma in enumerate(lemmas):
        if " " not in node[row] or not re.fullmatch(r"[^\s_+]+", lemma):
            continue
        if names.fold(lemma) == names.fold(node[row]):
            continue
        inside = find([lemma], node[row])
        if found := inside or find([lemma], right[row]):
            shift = len(left[row]) + 1 + (0 if inside else len(node[row]) + 1)
            start, end = found[0][0] + shift, found[0][1] + shift
        elif found := find([lemma], left[row]):
            start, end = found[-1]
        else:
            node[row] = lemma
            lacking.append(row)
            continue
        text = f"{left[row]} {node[row]} {right[row]}"
        left[row], node[row], right[row] = text[:start].strip(), text[start:end], text[end:].strip()
    doubts += _about(table, lacking, "no form of the lemma was found, so it stands for the node")


def _about(table: Table, rows: list[int], what: str) -> list[str]:
    lines = listed(map(table.line, rows))
    return [f"In {counted(len(rows), 'row')} (line {lines}), {what}."] if rows else []


def _join(first: str, second: str) -> str:
    return f"{first} {second}".strip() if first and second else (first or second).strip()


def _move_punctuation(
    left: list[str], node: list[str], right: list[str], *, to_letters: bool
) -> None:
    """Hand the punctuation that a hit carries over to its contexts."""
    splits = {word: split_punctuation(word, to_letters=to_letters) for word in set(node)}
    if splits := {word: split for word, split in splits.items() if split[1] != word}:
        for row, word in enumerate(node):
            if word in splits:
                before, node[row], after = splits[word]
                left[row], right[row] = _join(left[row], before), _join(after, right[row])


def _parts_of_speech(table: Table, word_column: str) -> list[str] | None:
    if column := table.find(*names.POS):
        return table.labels(column)
    if pos := names.WORD_OF_POS.get(names.fold(word_column)):
        return [pos] * len(table)
    if column := table.find(names.TAGGED_NODE):
        return split_tags(table.values(column))[1]
    return None
