"""Making the likeliest label's score its real chance of being right (Platt scaling)."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from spacy_distsem.classes.learners import fit_blend
from spacy_distsem.core.coded import Mask, Vectors

_BINS = 10
_PULL = 20


def fit_calibration(
    chances: Vectors, clue: NDArray[np.generic], right: Mask, usual: Vectors
) -> Vectors:
    """Learn from held-out `chances` (rows, labels), and one more `clue` to when they are right.

    The result weighs a constant, the best chance's log odds and the clue. With few rows it stays
    near the `usual` weights.
    """
    return fit_blend(_signs(chances, clue), right.astype(np.int64), usual, pull=_PULL)


def calibrated(chances: Vectors, clue: NDArray[np.generic], calibration: Vectors) -> Vectors:
    """The chances, each row scaled so that its greatest is calibrated. Zeros stay zero."""
    right = softmax(_signs(chances, clue) @ calibration, axis=-1)[:, 1:]
    scaled: Vectors = chances * (right / np.maximum(chances.max(axis=1, keepdims=True), 1e-9))
    return scaled


def calibration_error(confidence: Vectors, right: Mask) -> float:
    """The expected calibration error, over ten bins of equal width."""
    bins = np.minimum((confidence * _BINS).astype(int), _BINS - 1)
    return float(np.abs(np.bincount(bins, confidence - right)).sum() / len(right))


def _signs(chances: Vectors, clue: NDArray[np.generic]) -> Vectors:
    """Scores for two classes, wrong and right."""
    best = np.clip(chances.max(axis=1), 0.001, 0.999)
    signs = np.zeros((len(best), 2, 3), np.float32)
    signs[:, 1] = np.stack([np.ones_like(best), np.log(best / (1 - best)), clue], axis=1)
    return signs
