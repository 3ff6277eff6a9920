"""The one sparse matrix of the words around each use, and how much each word counts in it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from spacy_distsem.core.coded import Positions, Vectors, offsets_of, ranges, run_of
from spacy_distsem.corpus.uses import Uses
from spacy_distsem.language.keys import is_word
from spacy_distsem.vectors.space import Space


@dataclass(frozen=True)
class Weighting:
    """How a job weighs a context. Saved classes and senses rely on theirs.

    Attributes:
        window: Tokens on each side, within the sentence.
        halving_share: A word with this share of a corpus counts half (Arora et al. 2017).
        first_rank: Where Zipf's law starts, which stands in for a space without counts.
    """

    window: int = 10
    halving_share: float = 1e-3
    first_rank: int = 3

    def shares(self, space: Space) -> NDArray[np.float64]:
        """Each word's share of running text."""
        counts = space.counts
        weights = 1 / (self.first_rank + np.arange(len(space))) if counts is None else counts
        shares: NDArray[np.float64] = weights / (weights.sum() or 1)
        return shares

    def weights(self, space: Space) -> Vectors:
        """How much each word says as context: near 0 for *the*, near 1 for a rare word."""
        return (self.halving_share / (self.halving_share + self.shares(space))).astype(np.float32)


FOR_TERMS = Weighting()
FOR_CLASSES = Weighting(first_rank=1)
FOR_SENSES = Weighting(window=20)
FOR_WORDS_OF_EXPRESSIONS = Weighting(halving_share=1e-4)


def nearness(distances: NDArray[np.integer]) -> Vectors:
    """How much a context word counts at each distance from the node, from 1 up."""
    weights: Vectors = np.abs(distances).astype(np.float32) ** np.float32(-0.5)
    return weights


def around(
    start: Positions, end: Positions, first: Positions, last: Positions
) -> tuple[Positions, Positions, Positions]:
    """The tokens from `first` to `last`, without the node from `start` to `end`.

    Returns:
        Their positions, their signed distances from the node, and where each node's begin.
    """
    lengths = np.stack([start - first, last - end], axis=1).ravel()
    positions = ranges(np.stack([first, end], axis=1).ravel(), lengths)
    distances = positions - np.repeat(np.stack([start, end - 1], axis=1).ravel(), lengths)
    return positions, distances, offsets_of(lengths)[::2]


def context_matrix(
    start: Positions,
    end: Positions,
    sentence_offsets: Positions,
    columns_at: Callable[[Positions], NDArray[Any]],
    *,
    columns: int,
    window: int,
) -> csr_array:
    """Shape (nodes, `columns`): the `nearness` of the words around each node in its sentence.

    `columns_at` gives the column of the token at each position, or -1 to leave it out.
    """
    has_node = end > start
    first = np.where(has_node, sentence_offsets[run_of(sentence_offsets, start)], start)
    last = np.where(has_node, sentence_offsets[np.searchsorted(sentence_offsets, end)], end)
    positions, distances, offsets = around(
        start, end, np.maximum(first, start - window), np.minimum(last, end + window)
    )
    found = columns_at(positions)
    kept = found >= 0
    cells = nearness(distances[kept]), found[kept], offsets_of(kept)[offsets]
    return csr_array(cells, (len(start), columns))


def contexts_in(space: Space, uses: Uses, weighting: Weighting) -> csr_array:
    """The `context_matrix` of some uses, with a column for each word of a space."""

    def rows_at(positions: Positions) -> NDArray[Any]:
        tokens = uses.corpus.tokens.take(positions)
        return tokens.apply(lambda token: space.find(token) if is_word(token) else -1, np.int64)

    bounds = uses.start, uses.end, uses.corpus.sentence_offsets
    return context_matrix(*bounds, rows_at, columns=len(space), window=weighting.window)
