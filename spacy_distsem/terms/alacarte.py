"""À la carte embedding (Khodak et al. 2018): a linear map from contexts to a word's own vector.

Unlike the paper, context words are centred, and weighted down as they get commoner and farther.
"""

import zlib

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from spacy_distsem.core.coded import Ids, Positions, Vectors, offsets_of
from spacy_distsem.vectors.contexts import FOR_TERMS, context_matrix
from spacy_distsem.vectors.space import Space

FOLDS = 4
_MOST_WORDS = 12_000
_MOST_USES = 100
_FEWEST_USES = 10
_WORDS_PER_DIMENSION = 4
_RIDGE = 0.02
_CHUNK = 1 << 21


def fold_of(word: str) -> int:
    """The held-out map, from 1 to `FOLDS`, in whose fit this word took no part."""
    return 1 + zlib.crc32(word.encode("utf-8", "surrogatepass")) % FOLDS


def fit_alacarte(
    space: Space, ids: Ids, sentence_offsets: Positions, *, seed: int
) -> Vectors | None:
    """Fit the maps for `Space.alacarte`, or give None if the text is too small to support them.

    Map 0 is fitted on all words. The others serve fair evaluation: map `fold_of(word)` has seen
    that word's vector neither as a target nor as context. Each takes a centred context vector to
    a word's difference from the mean word.

    Args:
        ids: The running text as rows of the space, with -1 for a word that it lacks.

    Returns:
        Shape (1 + FOLDS, dimensions, dimensions).
    """
    counts = np.zeros(len(space) + 1, np.int64)
    np.add.at(counts, ids, 1)
    words = np.argsort(-counts[:-1], kind="stable")[:_MOST_WORDS]
    words = np.sort(words[counts[words] >= _FEWEST_USES])
    if len(words) < _WORDS_PER_DIMENSION * space.dim:
        return None
    folds = np.fromiter(map(fold_of, space.words), np.int8, len(space))
    positions = _sample_uses(ids, counts, words, np.random.default_rng(seed))
    sums, masses = _context_sums(space, ids, sentence_offsets, positions, words, folds)
    trust = np.sqrt(np.minimum(counts[words], _MOST_USES), dtype=np.float32)[:, None]
    maps = []
    for held_out in range(FOLDS + 1):
        seen = np.arange(1, FOLDS + 1) != held_out
        mass = masses[seen].sum(axis=0)
        fitted = (folds[words] != held_out) & (mass > 0)
        contexts = sums[seen].sum(axis=0)[fitted] / mass[fitted, None]
        targets = space.vectors[words[fitted]]
        maps.append(_ridge(contexts, targets, trust[fitted]))
    return np.stack(maps)


def _sample_uses(
    ids: Ids, counts: Positions, words: Positions, random: np.random.Generator
) -> Positions:
    """The positions of about `_MOST_USES` uses of each word, ordered by word."""
    chances = np.zeros(len(counts), np.float32)
    chances[words] = _MOST_USES / counts[words]
    positions = np.concatenate(
        [
            start + np.flatnonzero(random.random(len(chunk), np.float32) < chances[chunk])
            for start in range(0, len(ids), _CHUNK)
            for chunk in [ids[start : start + _CHUNK]]
        ]
    )
    return positions[np.argsort(ids[positions], kind="stable")]


def _context_sums(
    space: Space,
    ids: Ids,
    sentence_offsets: Positions,
    positions: Positions,
    words: Positions,
    folds: NDArray[np.int8],
) -> tuple[Vectors, Vectors]:
    """For each fold of context words and each word: their weighted sum, and the weights' sum."""
    weights, window = FOR_TERMS.weights(space), FOR_TERMS.window
    sums = np.zeros((FOLDS, len(words), space.dim), np.float32)
    masses = np.zeros((FOLDS, len(words)), np.float32)
    step = _CHUNK // (2 * window)
    for start in range(0, len(positions), step):
        at = positions[start : start + step]
        near = context_matrix(
            at, at + 1, sentence_offsets, ids.__getitem__, columns=len(space), window=window
        )
        rows, owners = (
            near.indices,
            np.repeat(np.searchsorted(words, ids[at]), np.diff(near.indptr)),
        )
        fold_numbers = folds[rows] * (rows != words[owners])
        for fold in range(FOLDS):
            kept = np.flatnonzero(fold_numbers == fold + 1)
            bounds = offsets_of(np.bincount(owners[kept], minlength=len(words)))
            cells = (weights[rows[kept]] * near.data[kept], rows[kept], bounds)
            matrix = sparse.csr_array(cells, shape=(len(words), len(space)))
            sums[fold] += matrix @ space.vectors
            masses[fold] += matrix @ np.ones(len(space), np.float32)
    return sums, masses


def _ridge(inputs: Vectors, targets: Vectors, trust: Vectors) -> Vectors:
    inputs = (inputs - inputs.mean(axis=0)) * trust
    gram = (inputs.T @ inputs).astype(np.float64)
    gram += (_RIDGE * np.trace(gram) / len(gram) + 1e-12) * np.eye(len(gram))
    products = inputs.T @ ((targets - targets.mean(axis=0)) * trust)
    return np.linalg.solve(gram, products).astype(np.float32)
