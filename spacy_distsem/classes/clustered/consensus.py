"""k-means made stable (Desagulier, section 4, uses a single run).

Words are first placed by their graph of nearest neighbours (Ng, Jordan and Weiss 2002), in which
classes are far more distinct than in the raw space. Many k-means runs then vote on which words
belong together (Fred and Jain 2005). Nothing depends on the order of the rows.
"""

import warnings
import zlib
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.linalg import eigh
from scipy.spatial.distance import squareform
from threadpoolctl import threadpool_limits

from spacy_distsem.classes.clustered.centres import Centres
from spacy_distsem.core.coded import Ids, Mask, Positions, Vectors
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.vectors.space import unit_rows

# The classes are found among this many items; the others join the nearest class.
CORE_SIZE = 2000
MOST_CHOSEN_CLASSES = 40
MOST_CLASSES = 500
_RUNS = 150
_SIZE_RANGE = (0.7, 1.2)
_MOST_MOVES = 10
_TRIALS = 20
_TRIAL_SHARE = 0.8
_NEIGHBOURS = 20
_WEAK_LINKS = 0.02
_SILHOUETTE_WEIGHT = 10
_RESOLUTION = 1.3


@dataclass(frozen=True, eq=False)
class Clustering:
    """Each item's class and its stability, and the centres that place further items."""

    labels: Ids
    stability: NDArray[np.float32]
    centres: Centres


def consensus_clustering(
    vectors: Vectors,
    *,
    k: int | None,
    seed: int,
    counts: Positions | None = None,
    by_neighbours: bool = True,
) -> Clustering:
    """Cluster vectors into `k` classes, or into as many as suit them.

    Args:
        counts: Of more than `CORE_SIZE` items, the commonest shape the classes.
        by_neighbours: Whether to cluster the neighbour graph. It does not suit uses, whose
            neighbours are all uses of the same word.
    """
    distinct, inverse = _distinct_rows(unit_rows(vectors))
    if k is not None and k > min(len(distinct), MOST_CLASSES):
        most = min(len(distinct), MOST_CLASSES)
        raise DistsemError(
            f"Cannot make {k} classes from {len(distinct):,} different vectors: the most is "
            f"{most}. Lower --k, or leave it out."
        )
    totals = np.bincount(inverse, counts)
    core = np.sort(np.argsort(-totals, kind="stable")[:CORE_SIZE])
    # Centring sharpens classes, but would leave nothing of a handful of words.
    mean = distinct[core].sum(axis=0) / np.float32(max(len(core), 10))
    points = unit_rows(distinct[core] - mean)
    rng = np.random.default_rng(seed)

    # Slow to import, so late; but before its threads are limited.
    from sklearn.exceptions import ConvergenceWarning

    # One thread: these matrices are small, and sums then come out alike on any number of cores.
    with threadpool_limits(1), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        k = k or _choose_k(points, by_neighbours)
        # Runs with fewer and with more clusters than k let classes differ in size.
        sizes = (k * np.linspace(*_SIZE_RANGE, _RUNS)).round().clip(1, len(points)).astype(int)
        smoothed = points
        if by_neighbours and k < len(points):
            graph = _neighbour_graph(points, len(points) // k)
            eigenvectors = _leading_eigenvectors(graph, sizes[-1])
            runs = [_k_means(unit_rows(eigenvectors[:, :size]), size, rng) for size in sizes]
            smoothed = unit_rows(graph @ points + points / 2)
        else:
            runs = [_k_means(points, size, rng) for size in sizes]
        labels = _vote(runs, k)
        trials = [_k_means(smoothed, k, rng, share=_TRIAL_SHARE) for _ in range(_TRIALS)]

    matches = np.array([_matches(trial, labels, k) for trial in trials])
    trial_centres = np.array([_centres(points, trial, k) for trial in trials])
    centres = Centres(mean, _centres(points, labels, k), trial_centres, matches)
    all_labels, stability = centres.assign(distinct)
    if by_neighbours:
        all_labels[core] = labels
        agreeing = matches[np.arange(_TRIALS)[:, None], trials, labels]
        stability[core] = agreeing.mean(axis=0)
    return Clustering(all_labels[inverse], stability[inverse], centres)


def _distinct_rows(vectors: Vectors) -> tuple[Vectors, Positions]:
    """The different rows, in an order that depends only on their content and looks random."""
    rows = [row.tobytes() for row in vectors]
    ordered = sorted(set(rows), key=lambda row: (zlib.crc32(row), row))
    numbers = {row: number for number, row in enumerate(ordered)}
    inverse = np.array([numbers[row] for row in rows], np.int64)
    return vectors[np.unique(inverse, return_index=True)[1]], inverse


def _neighbour_graph(points: Vectors, class_size: int) -> Vectors:
    """Symmetric links to each point's nearest neighbours, the nearer the stronger."""
    cosines = points @ points.T
    np.fill_diagonal(cosines, -1)
    count = min(_NEIGHBOURS, max(3, class_size), len(points) - 1)
    nearest = np.argsort(-cosines, axis=1)[:, :count]
    strengths = 1 / np.arange(3, count + 3, dtype=np.float32)
    # Weak links to all points say which islands belong together, when there are more than k.
    graph = (1 + cosines) ** 4 + np.float32(1e-6)
    graph *= _WEAK_LINKS * strengths.sum() / graph.sum(axis=1, keepdims=True)
    graph[np.arange(len(points))[:, None], nearest] += strengths
    symmetric: Vectors = graph + graph.T
    return symmetric


def _leading_eigenvectors(graph: Vectors, count: int) -> Vectors:
    scale = graph.sum(axis=1) ** -0.5
    last = len(graph) - 1
    _, vectors = eigh(graph * scale * scale[:, None], subset_by_index=(last + 1 - count, last))
    leading: Vectors = vectors[:, ::-1]
    return leading


def _choose_k(points: Vectors, by_neighbours: bool) -> int:
    """Silhouette decides where classes are distinct; modularity where meanings shade off."""
    from sklearn.cluster import KMeans
    from sklearn.metrics import silhouette_score

    candidates = range(2, min(MOST_CHOSEN_CLASSES, len(points) // 3) + 1)
    if len(candidates) < 2:
        return min(2, len(points))
    graph = _neighbour_graph(points, round(len(points) ** 0.5))
    eigenvectors = _leading_eigenvectors(graph, candidates[-1]) if by_neighbours else points
    distances = np.maximum(1 - points @ points.T, 0)
    np.fill_diagonal(distances, 0)

    def score(k: int) -> float:
        placed = unit_rows(eigenvectors[:, :k]) if by_neighbours else points
        # A fixed seed, so that the user's seed never changes the number of classes.
        labels = KMeans(k, n_init=2, random_state=0).fit_predict(placed)
        members = np.eye(k, dtype=np.float32)[labels]
        links = members.T @ graph @ members / graph.sum()
        modularity = np.trace(links) - _RESOLUTION * (links.sum(axis=1) ** 2).sum()
        silhouette = silhouette_score(distances, labels, metric="precomputed")
        return float(modularity + _SILHOUETTE_WEIGHT * max(silhouette, 0) ** 2)

    return max((k for k in candidates if k <= 16 or k % 2 == 0), key=score)


def _k_means(points: Vectors, k: int, rng: np.random.Generator, share: float = 1) -> Ids:
    from sklearn.cluster import KMeans

    sample = rng.permutation(len(points))[: max(k, round(share * len(points)))]
    model = KMeans(k, n_init=1, random_state=int(rng.integers(2**31))).fit(points[sample])
    labels: Ids = model.predict(points)
    return labels


def _vote(runs: list[Ids], k: int) -> Ids:
    """Average linkage on how often two items were together."""
    patterns, inverse = np.unique(np.array(runs).T, axis=0, return_inverse=True)
    if len(patterns) <= k:
        return inverse.astype(np.int32)
    together = np.zeros((len(patterns), len(patterns)), np.uint8)
    for run in np.ascontiguousarray(patterns.T):
        together += run == run[:, None]
    together = together[inverse][:, inverse]
    tree = linkage(squareform(len(runs) - together), "average")
    labels: Ids = cut_tree(tree, k).ravel().astype(np.int32)
    # A tree cannot undo an early merge, so items then move to the class that votes as they do.
    profiles = unit_rows(together.astype(np.float32))
    for _ in range(_MOST_MOVES):
        moved = (profiles @ _centres(profiles, labels, k).T).argmax(axis=1).astype(np.int32)
        if (moved == labels).all() or len(set(moved)) < k:
            break
        labels = moved
    return labels


def _matches(trial: Ids, labels: Ids, k: int) -> Mask:
    """Whether each cluster of a trial stands for each class: one is mostly within the other."""
    overlap = np.zeros((k, k), np.int64)
    np.add.at(overlap, (trial, labels), 1)
    sizes = np.minimum(overlap.sum(axis=0), overlap.sum(axis=1, keepdims=True))
    matches: Mask = 2 * overlap > sizes
    return matches


def _centres(points: Vectors, labels: Ids, k: int) -> Vectors:
    return unit_rows(np.eye(k, dtype=np.float32)[labels].T @ points)
