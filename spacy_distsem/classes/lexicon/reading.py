"""Read lexicons: a plain word,label table, and the USAS formats."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from spacy_distsem.classes.lexicon.entries import TEMPLATE, Entry, Lexicon
from spacy_distsem.classes.lexicon.templates import parse_template
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.wording import counted, listed
from spacy_distsem.language.english.closed_classes import CLOSED_CLASSES
from spacy_distsem.language.pos import universal_pos
from spacy_distsem.tables.categories import as_categories
from spacy_distsem.tables.lists import read_list, with_header_as_row
from spacy_distsem.tables.reading import TableSource
from spacy_distsem.tables.table import Table

_WORD_COLUMNS = ("word", "lemma", "term", "node", "token", "form", "entry", "phrase")
_LABEL_COLUMNS = ("label", "class", "tag", "category", "cluster", "semantic class", "supersense")
# USAS lists a word's commonest tag first. In a plain table the order may mean nothing.
_USAS_STEEPNESS, _PLAIN_STEEPNESS = 2.0, 0.25
_USAS_CORE = re.compile(r"[A-Z]\d+(\.\d+)*")


def read_lexicons(
    sources: Sequence[TableSource], *, full_tags: bool = False, encoding: str | None = None
) -> tuple[Lexicon, list[str]]:
    """One lexicon from several tables, later ones winning, and notes on what was left out.

    A USAS tag is cut to its core (`A5.1+/X2.1` gives `A5.1`) unless `full_tags` is set.
    """
    entries: list[Entry] = []
    notes: list[str] = []
    expected = [*_WORD_COLUMNS, *_LABEL_COLUMNS, "semantic_tags", "mwe_template"]
    for source in sources:
        table, _ = read_list(source, _WORD_COLUMNS, encoding=encoding, expect=expected)
        if table.find("semantic_tags"):
            found = list(_usas_entries(table, full_tags, notes))
        else:
            found = list(_plain_entries(table, notes))
        if not found:
            raise DistsemError(f"{table.name} gives no word a label. Add rows like: icy,cold")
        entries += found
    return Lexicon.of(entries), notes


def _ranked(labels: Iterable[str], steepness: float) -> dict[str, float]:
    return {label: rank**-steepness for rank, label in enumerate(dict.fromkeys(labels), 1)}


def _parts_of_speech(table: Table, notes: list[str]) -> list[str]:
    if not (column := table.find("pos", "part of speech")):
        return [""] * len(table)
    typed = table.labels(column)
    if unknown := sorted({tag for tag in typed if tag and not universal_pos(tag)}):
        notes.append(
            f"{Path(table.name).name}: entries with an unknown part of speech apply to every part "
            f"of speech: {listed(unknown)}."
        )
    return list(map(universal_pos, typed))


def _complete_rows(table: Table, words: str, labels: str, notes: list[str]) -> Iterator[int]:
    filled = list(map(all, zip(table.values(words), table.labels(labels), strict=True)))
    if gaps := [table.line(row) for row, complete in enumerate(filled) if not complete]:
        notes.append(
            f"{Path(table.name).name}: left out {counted(len(gaps), 'line')} without a word or a "
            f"label: {listed(gaps)}."
        )
    return (row for row, complete in enumerate(filled) if complete)


def _plain_entries(table: Table, notes: list[str]) -> Iterator[Entry]:
    word_column, label_column = table.find(*_WORD_COLUMNS), table.find(*_LABEL_COLUMNS)
    others = [c for c in table.columns if c not in (word_column, label_column, table.find("pos"))]
    unnamed = word_column is None and label_column is None
    if len(others) == [word_column, label_column].count(None):
        word_column = word_column or others.pop(0)
        label_column = label_column or others.pop(0)
    if word_column is None or label_column is None:
        raise DistsemError(
            f"The lexicon {table.name} needs the columns word and label, or those of a USAS "
            f"lexicon. Its columns are: {', '.join(map(repr, table.columns))}."
        )
    words, labels = table.values(word_column), table.labels(label_column)
    is_guess = not table.find(*_LABEL_COLUMNS)
    if is_guess and label_column in labels:
        table = with_header_as_row(table)
    elif unnamed and 3 < len(set(labels)) >= len(set(words)):
        raise DistsemError(
            f"In {table.name}, {label_column!r} has as many different values as {word_column!r}, "
            "so it may not hold the labels. Give a word and its label in each row, under the "
            "headings word and label."
        )
    elif unnamed and table.header_line is not None:
        notes.append(
            f"{Path(table.name).name}: {word_column!r} and {label_column!r} were taken for "
            "column names. If they are an entry, put the line word,label above them."
        )
    words, pos = table.values(word_column), _parts_of_speech(table, notes)
    [labels], respelt = as_categories([table.labels(label_column)], Path(table.name).name)
    notes += respelt
    given: dict[tuple[str, str], list[str]] = {}
    for row in _complete_rows(table, word_column, label_column, notes):
        given.setdefault((words[row].lower(), pos[row]), []).append(labels[row])
    return (Entry(word, tag, _ranked(own, _PLAIN_STEEPNESS)) for (word, tag), own in given.items())


def _is_vague(entry: str) -> bool:
    """Whether an entry, like `*_NOUN and_CCONJ *_NOUN`, would match far more than it means."""
    words = {item.rpartition("_")[0] or item for item in entry.lower().split() if item[0] != "{"}
    any_verb = "*_VERB" in entry.split()
    return any_verb or ("*" in words and all(word in CLOSED_CLASSES for word in words - {"*"}))


def _usas_entries(table: Table, full_tags: bool, notes: list[str]) -> Iterator[Entry]:
    column = table.find("mwe_template", "lemma", "token") or "lemma"
    is_multiword = column == table.find("mwe_template")
    words, tags = table.values(column), table.values("semantic_tags")
    pos = [TEMPLATE] * len(table) if is_multiword else _parts_of_speech(table, notes)
    vague = []
    for row in _complete_rows(table, column, "semantic_tags", notes):
        if is_multiword and not parse_template(words[row]):
            raise DistsemError(
                f"{table.name}, line {table.line(row)}: cannot read the template {words[row]!r}. "
                "Write each word as word_POS, like: put*_VERB {PRON} off_*"
            )
        # `Df` stands for the tag of the word in the wildcard's place, which that word gets anyway.
        own = [tag for tag in tags[row].split() if not tag.startswith("Df")]
        if not own or _is_vague(words[row]):
            vague.append(table.line(row))
            continue
        labels = own if full_tags else [m[0] if (m := _USAS_CORE.match(t)) else t for t in own]
        yield Entry(words[row], pos[row], _ranked(labels, _USAS_STEEPNESS), tags[row])
    if vague:
        notes.append(
            f"{Path(table.name).name}: left out {counted(len(vague), 'line')} that would match any "
            f"word or verb, or whose only tag is Df: {listed(vague)}."
        )
