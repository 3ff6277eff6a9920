"""Learning a known word anew from its definition (Herbelot and Baroni 2017)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from spacy_distsem.core.coded import Ids, Positions, Vectors
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.progress import track
from spacy_distsem.corpus.terms import Term
from spacy_distsem.language.keys import word_key
from spacy_distsem.tables.lists import read_lines
from spacy_distsem.terms.alacarte import FOLDS, fold_of
from spacy_distsem.terms.background import Background
from spacy_distsem.terms.contexts import slotted_contexts
from spacy_distsem.terms.learners import Learner
from spacy_distsem.vectors.loading import take_rows
from spacy_distsem.vectors.space import Space, unit_rows

SLOT = "___"
_BLOCK = 4_096


@dataclass(frozen=True)
class Definition:
    """A word, and sentences of keys in which `SLOT` stands for it."""

    word: str
    sentences: list[list[str]]


def read_slotted(
    path: str | Path, fields: int, layout: str, encoding: str | None
) -> Iterator[tuple[str, list[str]]]:
    """Each line's place, for messages, and its tab-separated fields. `#` starts a comment."""
    for number, line in read_lines(path, encoding):
        cells = [cell.strip() for cell in line.strip().split("\t")]
        if len(cells) != fields or SLOT not in cells[1]:
            raise DistsemError(
                f"{path}, line {number}: expected {layout}, separated by tabs, with {SLOT} "
                "where the word stands."
            )
        yield f"{path}, line {number}", cells


def slotted_sentences(text: str) -> list[list[str]]:
    """The keys of each sentence that has a slot. `@@` separates sentences."""
    sentences = (
        list(map(word_key, part.split())) for part in text.replace(SLOT, f" {SLOT} ").split("@@")
    )
    return [sentence for sentence in sentences if SLOT in sentence]


def read_definitions(path: str | Path, *, encoding: str | None = None) -> list[Definition]:
    """Read a word and its definition on each line."""
    lines = read_slotted(path, 2, "a word and its definition", encoding)
    return [Definition(word, slotted_sentences(text)) for _, (word, text) in lines]


def learn_items(learner: Learner, items: Sequence[Definition], *, named: bool) -> Vectors:
    """A vector for each item, which is zero if none of its context words is known."""
    sentences = [(i, sentence) for i, item in enumerate(items) for sentence in item.sentences]
    terms = [Term(item.word if named else f"<item {item.word}>") for item in items]
    evidence = learner.background.evidence(slotted_contexts(sentences, SLOT), terms)
    vectors = np.zeros((len(items), learner.background.space.dim), np.float32)
    for number, (term, own) in enumerate(zip(terms, evidence, strict=True)):
        if len(own):
            vectors[number] = learner.vector(term, own, named=named)
    return vectors


def relearn(learner: Learner, definitions: list[Definition]) -> Vectors:
    """Learn each word against a background from which it has been removed.

    The words go in folds, each with the à la carte map that was fitted without them.
    """
    space = learner.background.space
    rows = space.rows(definition.word for definition in definitions)
    folds = np.array([fold_of(space.words[row]) for row in rows])
    keys = np.array(list(map(word_key, space.words)), object)
    vectors = np.zeros((len(definitions), space.dim), np.float32)
    for fold in track(range(1, FOLDS + 1), "Learning words"):
        if len(members := np.flatnonzero(folds == fold)):
            hidden = set(keys[rows[members]])
            blind = take_rows(space, np.flatnonzero([key not in hidden for key in keys]))
            if space.alacarte is not None:
                blind = replace(blind, alacarte=space.alacarte[[fold]])
            pupil = replace(learner, background=Background(blind, learner.background.lang))
            vectors[members] = learn_items(pupil, [definitions[i] for i in members], named=True)
    return vectors


def ranks_of(space: Space, vectors: Vectors, rows: Ids) -> Positions:
    """Each row's rank among all words, by cosine with its vector. A zero vector ranks last."""
    unit = unit_rows(vectors)
    own = (unit * space.unit[rows]).sum(axis=1) + np.float32(1e-6)
    blocks = (space.unit[start : start + _BLOCK] for start in range(0, len(space), _BLOCK))
    nearer = sum((block @ unit.T > own).sum(axis=0) for block in blocks)
    return np.where(vectors.any(axis=1), nearer + 1, len(space))
