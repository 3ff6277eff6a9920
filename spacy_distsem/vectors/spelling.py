"""A vector for an unknown word, from the known words that are spelt most like it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from spacy_distsem.core.coded import Vectors, offsets_of
from spacy_distsem.vectors.space import Space

_SIZES = (3, 4, 5)
_BUCKET_BITS = 20
_LONGEST_WORD = 40
_MOST_WORDS = 200_000
_NEIGHBORS = 40
_NOISE = 0.5
_POWER = 2


def _ngrams(words: Sequence[str]) -> sparse.csr_array:
    """Which hashed character n-grams each word has, counting its two ends as characters."""
    marked = [f"<{word[:_LONGEST_WORD].lower()}>" for word in words]
    text = "".join(marked).encode("utf-32-le", "surrogatepass")
    codes = np.frombuffer(text + bytes(4 * max(_SIZES)), np.uint32)
    bounds = offsets_of([len(word) for word in marked])
    left = np.repeat(bounds[1:], np.diff(bounds)) - np.arange(bounds[-1])
    hashes = np.zeros(bounds[-1], np.uint32)
    buckets = []
    for size in range(1, max(_SIZES) + 1):
        hashes = (hashes + codes[size - 1 :][: bounds[-1]]) * np.uint32(0x9E3779B1)
        hashes ^= hashes >> 15
        if size in _SIZES:
            buckets.append(hashes >> (32 - _BUCKET_BITS))
    fits = left[:, None] >= np.array(_SIZES)
    columns = np.stack(buckets, axis=1)[fits].astype(np.int32)
    starts = offsets_of(fits.sum(axis=1))[bounds].astype(np.int32)
    cells = (np.ones(len(columns), np.float32), columns, starts)
    return sparse.csr_array(cells, shape=(len(words), 1 << _BUCKET_BITS))


class SpellingModel:
    """Gaussian-process regression from character n-grams, over a word's nearest spellings.

    Its estimate is short where those words are unlike it or disagree, so that a made-up name
    adds next to nothing to a blend.
    """

    def __init__(self, space: Space) -> None:
        self._vectors = space.vectors
        words = [word or " " for word in space.words[:_MOST_WORDS]]
        grams = _ngrams(words)
        spread = np.bincount(grams.indices, minlength=grams.shape[1])
        self._rarity = np.log((len(words) + 2) / (spread + 1)).astype(np.float32)
        self._grams = self._weighted(grams)
        self._index = self._grams.T.tocsr()

    def _weighted(self, grams: sparse.csr_array) -> sparse.csr_array:
        grams.data = self._rarity[grams.indices]
        lengths = np.sqrt(np.add.reduceat(grams.data**2, grams.indptr[:-1]))
        grams.data /= np.repeat(lengths, np.diff(grams.indptr))
        return grams

    def estimate(self, word: str, centre: Vectors) -> Vectors:
        """The word's expected difference from `centre`, the mean vector."""
        query = self._weighted(_ngrams([word]))
        holders = self._index[query.indices]
        likeness = holders.T @ query.data
        alike = np.flatnonzero(likeness)
        near = alike[np.argsort(-likeness[alike], kind="stable")[:_NEIGHBORS]]
        grams = self._grams[near]
        used, columns = np.unique(grams.indices, return_inverse=True)
        dense = sparse.csr_array((grams.data, columns, grams.indptr), (len(near), len(used)))
        dense = dense.toarray()
        kernel: NDArray[np.float64] = (dense @ dense.T) ** _POWER + _NOISE * np.eye(len(near))
        weights = np.linalg.solve(kernel, likeness[near] ** _POWER).astype(np.float32)
        estimate: Vectors = weights @ (self._vectors[near] - centre)
        return estimate
