"""Recognising the same use, or the same sentence, in another row or another file."""

from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from spacy_distsem.core.coded import Coded, Positions, ranges
from spacy_distsem.corpus.around import tokens_around
from spacy_distsem.corpus.uses import Uses
from spacy_distsem.language.keys import word_key

Hashes = NDArray[np.uint64]

_AROUND = (*range(-12, 0), *range(1, 13))
_SHARED_RUN = 8
_MOST_USES_IN_A_SENTENCE = 8
_BLOCK = 50_000


def mix(*columns: NDArray[np.integer]) -> Hashes:
    """A hash of each row of the columns, with SplitMix64's constants."""
    state = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        state = (state + column.astype(np.uint64) + 1) * np.uint64(0xBF58476D1CE4E5B9)
        state ^= state >> 31
    return state * np.uint64(0x94D049BB133111EB)


def _hashes(strings: Coded) -> Hashes:
    return strings.apply(lambda text: crc32(word_key(text).encode(errors="replace")), np.uint64)


def fingerprints(uses: Uses, pos: Positions | None = None) -> Hashes:
    """A hash of each node and the tokens around it in its sentence; for a lone word, of `pos`."""
    if len(uses) > _BLOCK:
        blocks = (slice(low, low + _BLOCK) for low in range(0, len(uses), _BLOCK))
        parts = [fingerprints(uses.take(b), None if pos is None else pos[b]) for b in blocks]
        return np.concatenate(parts)
    around = _hashes(tokens_around(uses, _AROUND)).reshape(len(_AROUND), -1)
    alone = ~around.any(axis=0)
    return mix(_hashes(uses.nodes), *around, np.where(alone, 0 if pos is None else pos, 0))


def sentence_groups(uses: Uses) -> Positions:
    """The same number for uses of one sentence, even if their rows quote different parts of it."""
    first, last = uses.sentence_bounds()
    first = np.maximum(first, uses.start - 5 * _SHARED_RUN)
    last = np.minimum(last, uses.end + 5 * _SHARED_RUN)
    counts = np.maximum(last - first - _SHARED_RUN + 1, 1)
    starts, rows = ranges(first, counts), np.repeat(np.arange(len(uses)), counts)
    tokens = np.append(_hashes(uses.corpus.tokens), np.uint64(0))
    runs = (np.where(starts + i < last[rows], starts + i, -1) for i in range(_SHARED_RUN))
    _, earliest, which = np.unique(
        mix(*(tokens[run] for run in runs)), return_index=True, return_inverse=True
    )
    links = coo_array((np.ones(len(rows), bool), (rows, rows[earliest][which])), (len(uses),) * 2)
    groups = connected_components(links, directed=False)[1].astype(np.uint64)
    # Sentences made on one formula share runs too, but no sentence repeats a word so often.
    prints, words = fingerprints(uses), mix(groups, _hashes(uses.nodes))
    _, word = np.unique(words, return_inverse=True)
    distinct = np.unique(mix(words, prints), return_index=True)[1]
    is_formula = np.bincount(word[distinct])[word] > _MOST_USES_IN_A_SENTENCE
    return np.unique(np.where(is_formula, prints, groups), return_inverse=True)[1]
