"""A vector for each expression, and how far its meaning is the sum of its parts'.

Compositionality is the cosine between an expression's contexts and the sum of its words
(Desagulier, section 5.2). A word stands for its contexts outside the expression, and for its
vector in the space. The head counts half: even idioms tend to keep their head's kind of context.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from spacy_distsem.core.coded import Coded, Ids, Mask, Positions, Vectors, offsets_of
from spacy_distsem.corpus.corpus import Corpus
from spacy_distsem.expressions.occurrences import Occurrences
from spacy_distsem.expressions.patterns import Expression, key_of, split_words
from spacy_distsem.language.english.closed_classes import PARTICLES
from spacy_distsem.language.keys import is_word
from spacy_distsem.language.language import Language
from spacy_distsem.vectors.contexts import FOR_TERMS, FOR_WORDS_OF_EXPRESSIONS, context_matrix
from spacy_distsem.vectors.space import Space, unit_rows

FEWEST_USES = 3
MOST_USES = 400
_HEAD_WEIGHT = 0.5
_OWN_VECTOR_WEIGHT = 0.5
_FUNCTION_WORD_WEIGHT = 0.1
_COMMON_SHARE_REMOVED = 0.5
_CENTRING_WORDS = 20_000
_BLOCK = 100_000


@dataclass(frozen=True, eq=False)
class Meanings:
    """For each expression a vector among the space's words, and a score from -1 to 1.

    Without contexts the vector is zero. With too few, or with an unknown word, the score is NaN.
    """

    vectors: Vectors
    compositionality: NDArray[np.float32]


def learn_meanings(
    corpus: Corpus, found: Occurrences, expressions: Sequence[Expression], space: Space
) -> Meanings:
    """Learn from the occurrences. No expression's result depends on which others are listed."""
    reader = _ContextReader(corpus, space)
    numbers = {expression.name: number for number, expression in enumerate(expressions)}
    owners = found.names.apply(numbers.__getitem__, np.int64)
    parts, weights = _parts(expressions, corpus.language)
    own_rows = space.rows(parts.values)
    own_words = csr_array(
        (own_rows[weights.indices] >= 0, own_rows[weights.indices].clip(0), weights.indptr),
        (len(expressions), len(space)),
    )
    contexts = np.zeros((len(expressions), space.dim), np.float32)
    vectors = np.zeros_like(contexts)
    chosen = _sample(owners, reader.is_name(found.end - 1))
    for first, counts in reader.counts(found.start[chosen], found.end[chosen], owners[chosen]):
        block = slice(first, first + counts.shape[0])
        counts = counts * reader.weights
        vectors[block] = _word_vectors(csr_array(counts), space, reader.centre)
        # The root keeps a word that recurs in one article from standing for the expression.
        contexts[block] = unit_rows((counts - counts * own_words[block]).sqrt() @ reader.table)

    sums, known = _sums_of_parts(reader, found, owners, parts, weights, own_rows)
    scores = np.einsum("ij,ij->i", contexts, sums)
    enough = np.bincount(owners, minlength=len(expressions)) >= FEWEST_USES
    scores[~(known & enough & contexts.any(axis=1))] = np.nan
    return Meanings(vectors, scores)


class _ContextReader:
    """The words around stretches of a corpus, as rows of a space."""

    def __init__(self, corpus: Corpus, space: Space) -> None:
        self.corpus = corpus
        tokens = corpus.tokens.values
        self._is_name = (
            np.array([token[0].isupper() for token in tokens]) & corpus.language.capitals_mark_names
        )
        self._rows = np.array([space.find(t) if is_word(t) else -1 for t in tokens], np.int32)
        self._rows[self._is_name] = -1
        self.weights = FOR_TERMS.weights(space)
        self.rarity = FOR_WORDS_OF_EXPRESSIONS.weights(space)
        known = self._rows >= 0
        counts = np.bincount(self._rows[known], corpus.tokens.counts()[known], len(space))
        mass = (self.weights * counts).astype(np.float32)
        self.centre: Vectors = mass @ space.vectors / max(mass.sum(), 1)
        self.table = unit_rows(space.unit - space.unit[:_CENTRING_WORDS].mean(axis=0))
        # What all the corpus's contexts share would make every expression look compositional. But
        # in a technical corpus that is the field itself, which *viral load* does owe to *viral*.
        own = self.rarity * counts
        common = _COMMON_SHARE_REMOVED * own / max(own.sum(), 1)
        self.table -= common.astype(np.float32) @ self.table

    def is_name(self, positions: Positions) -> Mask:
        capitalised: Mask = self._is_name[self.corpus.tokens.ids[positions]]
        return capitalised

    def counts(
        self, start: Positions, end: Positions, owners: Positions
    ) -> Iterator[tuple[int, csr_array]]:
        """For a run of owners at a time: the first, and each one's context words by nearness."""
        cuts = np.unique(np.searchsorted(owners, owners[::_BLOCK]))
        for rows in np.split(np.arange(len(owners)), cuts[1:]) if len(owners) else ():
            near = context_matrix(
                start[rows],
                end[rows],
                self.corpus.sentence_offsets,
                lambda positions: self._rows[self.corpus.tokens.ids[positions]],
                columns=len(self.table),
                window=FOR_TERMS.window,
            )
            lowest = int(owners[rows[0]])
            sizes = np.bincount(owners[rows] - lowest, np.diff(near.indptr)).astype(np.int64)
            cells = near.data, near.indices, offsets_of(sizes)
            yield lowest, csr_array(cells, (len(sizes), len(self.table)))

    def sums(self, positions: Positions, owners: Positions, size: int) -> Vectors:
        """The sum of the contexts of each owner's tokens. `owners` is sorted."""
        sums = np.zeros((size, self.table.shape[1]), np.float32)
        for first, counts in self.counts(positions, positions + 1, owners):
            counts.data *= self.rarity[counts.indices]
            sums[first : first + counts.shape[0]] = counts @ self.table
        return sums


def _sample(owners: Positions, is_name: Mask) -> Positions:
    """Up to `MOST_USES` of each owner's items, spread evenly and sorted by owner.

    Capitalised uses (*Hot Potato*, a title) count only where there are hardly any others.
    """
    plain = np.bincount(owners, ~is_name)
    rows = np.flatnonzero(~is_name | (plain[owners] < FEWEST_USES))
    rows = rows[np.argsort(owners[rows], kind="stable")]
    counts = np.bincount(owners[rows])
    rank = np.arange(len(rows)) - np.repeat(offsets_of(counts)[:-1], counts)
    return rows[rank * MOST_USES % np.repeat(counts, counts) < MOST_USES]


def _parts(expressions: Sequence[Expression], language: Language) -> tuple[Coded, csr_array]:
    """The expressions' words, and their weights in each expression's sum."""
    split = split_words((expression.name for expression in expressions), language.code)
    words: list[str] = []
    weights: list[float] = []
    sizes = []
    for expression, keys in zip(expressions, split, strict=True):
        heads = {"VERB": [0], "NOUN": language.noun_heads(keys)} if language.has_grammar else {}
        head = heads.get(expression.pos, [None])[0]
        shares = {
            key: _FUNCTION_WORD_WEIGHT
            if key in language.function_words and not (head == 0 and key in PARTICLES)
            else _HEAD_WEIGHT
            if place == head
            else 1
            for place, key in enumerate(keys)
            if is_word(key)
        }
        words += shares
        weights += shares.values()
        sizes.append(len(shares))
    parts = Coded.of(words)
    cells = np.array(weights, np.float32), parts.ids, offsets_of(sizes)
    return parts, csr_array(cells, (len(expressions), len(parts.values)))


def _sums_of_parts(
    reader: _ContextReader,
    found: Occurrences,
    owners: Positions,
    parts: Coded,
    weights: csr_array,
    own_rows: Ids,
) -> tuple[Vectors, Mask]:
    """Each expression's unit sum, and whether something is known of each of its words."""
    numbers = dict(zip(parts.values, range(len(parts.values)), strict=True))
    part_of = reader.corpus.tokens.apply(
        lambda token: numbers.get(key_of(token, reader.corpus.language), -1), np.int32
    )
    positions = _spread(part_of, len(numbers))
    positions = positions[_sample(part_of[positions], reader.is_name(positions))]
    sums = reader.sums(positions, part_of[positions], len(numbers))
    uses = np.bincount(part_of[positions], minlength=len(numbers))

    # A slot is one word of one expression. Its sampled uses inside the expression are taken out.
    slot_owners = np.repeat(np.arange(weights.shape[0]), np.diff(weights.indptr))
    slots = csr_array(
        (np.arange(1, len(slot_owners) + 1), weights.indices, weights.indptr), weights.shape
    )
    is_sampled = np.zeros(len(part_of), bool)
    is_sampled[positions] = True
    del positions
    sampled = is_sampled[found.words]
    inside = found.words[sampled]
    del is_sampled
    slot = np.zeros(0, np.int64)
    if len(inside):
        slot = slots[np.repeat(owners, found.sizes)[sampled], part_of[inside]] - 1
    order = np.argsort(slot, kind="stable")[np.count_nonzero(slot < 0) :]
    del part_of
    free = reader.sums(inside[order], slot[order], len(slot_owners))
    free -= sums[weights.indices]
    is_free = uses[weights.indices] - np.bincount(slot[order], minlength=len(free)) >= FEWEST_USES
    words = unit_rows(free)
    del free
    words *= np.float32(-1) * is_free[:, None]
    rows = own_rows[weights.indices]
    for first in range(0, len(rows), _BLOCK):
        known = first + np.flatnonzero(rows[first : first + _BLOCK] >= 0)
        words[known] += _OWN_VECTOR_WEIGHT * reader.table[rows[known]]
    summing = csr_array(
        (weights.data, np.arange(len(rows)), weights.indptr), (weights.shape[0], len(rows))
    )
    unknown = np.bincount(slot_owners, ~is_free & (rows < 0), weights.shape[0])
    return unit_rows(summing @ unit_rows(words)), unknown == 0


def _spread(part_of: Ids, parts: int) -> Positions:
    """The positions of the parts, thinned by a fixed lottery where a part is very common."""
    counts = Coded([""] * (parts + 1), part_of).counts()
    chances = np.append(2 * MOST_USES / counts[:-1].clip(1), 0)
    positions = []
    for first in range(0, len(part_of), 10 * _BLOCK):
        block = part_of[first : first + 10 * _BLOCK]
        lots = np.random.default_rng(first).random(len(block))
        positions.append(first + np.flatnonzero(lots < chances[block]))
    return np.concatenate(positions)


def _word_vectors(counts: csr_array, space: Space, centre: Vectors) -> Vectors:
    """Vectors that lie among the space's own: à la carte if it has a map, or else additive."""
    masses = counts.sum(axis=1)[:, None]
    vectors: Vectors = counts @ space.vectors / np.maximum(masses, 1e-9) - centre
    if space.alacarte is not None:
        vectors = vectors @ space.alacarte[0] + space.vectors[:_CENTRING_WORDS].mean(axis=0)
    vectors[masses[:, 0] == 0] = 0
    return vectors
