"""Nearest neighbours by cosine, and a map of them."""

import numpy as np
from numpy.typing import NDArray

from spacy_distsem.core.coded import Positions, Vectors
from spacy_distsem.vectors.space import Space

_MAP_AXES = 3


def nearest(space: Space, row: int, n: int) -> tuple[Positions, Vectors]:
    """The rows and cosines of a word's `n` nearest other words. Ties go to the commoner."""
    cosines = space.unit @ space.unit[row]
    cosines[row] = -np.inf
    n = min(n, len(space) - 1)
    close = np.flatnonzero(cosines >= np.partition(cosines, -n)[-n])
    rows = close[np.argsort(-cosines[close], kind="stable")][:n]
    return rows, np.minimum(cosines[rows], 1)


def neighbor_map(space: Space, rows: list[int]) -> NDArray[np.float64]:
    """Three coordinates for each word, by PCA of the cosine matrix (Desagulier, Figure 1)."""
    unit = space.unit[rows].astype(np.float64)
    cosines = unit @ unit.T
    left, values, _ = np.linalg.svd(cosines - cosines.mean(axis=0))
    points = (left * values)[:, :_MAP_AXES]
    # An axis's sign is arbitrary, so fix it: the farthest point lies on the positive side.
    points *= np.sign(points[np.abs(points).argmax(axis=0), np.arange(points.shape[1])])
    return np.pad(points, [(0, 0), (0, _MAP_AXES - points.shape[1])])
