"""Divide one word's uses into senses, or leave it whole."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from spacy_distsem.core.coded import Positions, Vectors
from spacy_distsem.vectors.space import unit_rows
from spacy_distsem.word_senses.reader import SenseReader

FEWEST_USES = 16
MOST_USES = 600
_SMALLEST_SENSE = 5
_SMALLEST_SHARE = 0.02
_MOST_SENSES = 12

# From contexts alone: two halves are senses if the cosine of their meanings is below this.
_RELATED = 0.3
_RELATED_ONCE_SPLIT = 0.15
# They must also lie this far apart, squared. The best halving of n uses gains about 1/n by chance.
_APART = 0.12
_STARTS = 3
_ROUNDS = 10

# An encoder without the network has no known scale, so distance is set against the uses' variance.
_APART_IN_VARIANCES = 1.1
_USES_PER_GROUP = 8


@dataclass(frozen=True, eq=False)
class Division:
    """Prototypes, and the sense of each, counted from 0 and the commonest first."""

    prototypes: Vectors
    senses: Positions

    @property
    def count(self) -> int:
        """The number of senses."""
        return int(self.senses.max()) + 1

    def labels(self, word: str) -> list[str]:
        """`bank_1`, `bank_2` and so on; or `bank` alone if the word is whole."""
        return [f"{word}_{sense + 1}" for sense in range(self.count)] if self.count > 1 else [word]

    def assign(self, vectors: Vectors) -> Positions:
        """Each use's sense, or -1 if the word has several and the use has no context."""
        if self.count == 1:
            return np.zeros(len(vectors), np.int64)
        distances = (self.prototypes**2).sum(axis=1) - 2 * vectors @ self.prototypes.T
        return np.where(vectors.any(axis=1), self.senses[distances.argmin(axis=1)], -1)


def distinct_uses(vectors: Vectors) -> Positions:
    """The rows with a context, without repeats, in an order that their own does not affect."""
    rows = np.flatnonzero(vectors.any(axis=1))
    keys = vectors[rows].astype(np.float64) @ np.random.default_rng(0).normal(size=vectors.shape[1])
    return rows[np.unique(keys.round(6), return_index=True)[1]]


def divide(vectors: Vectors, reader: SenseReader, *, seed: int) -> Division:
    """Induce the senses of one word from the vectors that `reader` gave its uses."""
    width = reader.space.dim
    rows = distinct_uses(vectors[:, :width])
    points = vectors[np.random.default_rng(seed).permutation(rows)[:MOST_USES]]
    division = Division(np.zeros((1, vectors.shape[1]), np.float32), np.zeros(1, np.int64))
    if len(points) < FEWEST_USES:
        return division
    smallest = max(_SMALLEST_SENSE, _SMALLEST_SHARE * len(points))
    if reader.encoder is None:
        groups = _bisect(points, smallest, _RELATED)
        division = Division(unit_rows(_means(points, groups)), np.arange(groups.max() + 1))
    else:
        least = reader.sense_distance
        if reader.network is None:
            least = _APART_IN_VARIANCES * float(points.var(axis=0).sum())
        groups, senses = _agglomerate(points, smallest, least)
        if not senses.any():
            # An encoder knows little of a rare word, whose contexts may still be plain.
            groups = senses = _bisect(points[:, :width], smallest, _RELATED_ONCE_SPLIT)
        division = Division(_means(points, groups), senses[np.unique(groups, return_index=True)[1]])
    sizes = np.bincount(division.assign(points), minlength=division.count)
    used = sizes[division.senses] > 0
    ranks = np.argsort(np.argsort(-sizes, kind="stable"))
    return Division(division.prototypes[used], ranks[division.senses[used]])


def _bisect(points: Vectors, smallest: float, related: float) -> Positions:
    """Halve the uses again and again, while the halves' meanings are unrelated.

    The uses of one sense can always be halved by topic, but those halves still share the word's
    meaning, and so point the same way. A word that goes with any topic, such as *several*, has no
    such way, but then its halves have little direction either, and lie close together.
    """
    groups = np.zeros(len(points), np.int64)
    waiting = [0]
    while waiting and groups.max() + 1 < _MOST_SENSES:
        group = waiting.pop(0)
        rows = np.flatnonzero(groups == group)
        if len(rows) < FEWEST_USES:
            continue
        halves = _halve(points[rows])
        if np.bincount(halves, minlength=2).min() < smallest:
            continue
        products = _mean_products(points[rows] @ points[rows].T, halves)
        unrelated = products[0, 1] < related * np.sqrt(products.diagonal().clip(0).prod())
        if unrelated and products.trace() - 2 * products[0, 1] > _APART + 1 / len(rows):
            groups[rows[halves == 1]] = groups.max() + 1
            waiting += [group, int(groups.max())]
            related = _RELATED_ONCE_SPLIT
    return groups


def _halve(points: Vectors) -> Positions:
    """Spherical 2-means from the leading principal axes, with no use voting for itself."""
    centred = points - points.mean(axis=0)
    axes = centred.T @ np.random.default_rng(0).normal(size=(len(points), 4 * _STARTS)).astype("f")
    for _ in range(_ROUNDS):
        axes = np.linalg.qr(centred.T @ (centred @ axes))[0]
    trials: list[tuple[float, Positions]] = []
    for side in (centred @ axes[:, :_STARTS] > 0).T:
        halves = side.astype(np.int64)
        for _ in range(_ROUNDS):
            own = np.eye(2, dtype=np.float32)[halves]
            sums = own.T @ points
            products = points @ sums.T
            lengths = (sums**2).sum(axis=1) - own * (2 * products - 1)
            halves = ((products - own) / np.sqrt(lengths.clip(1e-9))).argmax(axis=1)
        trials.append((np.linalg.norm(sums, axis=1).sum(), halves))
    return max(trials, key=lambda trial: trial[0])[1]


def _agglomerate(points: Vectors, smallest: float, least: float) -> tuple[Positions, Positions]:
    """Ward's groups, and the senses that remain once those that lie close have been merged."""
    centred = points.astype(np.float64) - points.mean(axis=0)
    products = centred @ centred.T
    lengths = products.diagonal()
    distances = np.sqrt((lengths[:, None] + lengths - 2 * products).clip(0))
    tree = linkage(squareform(distances, checks=False), "ward")
    groups = _compact(fcluster(tree, min(_MOST_SENSES, len(points) // _USES_PER_GROUP), "maxclust"))
    senses = groups
    while senses.any():
        sizes, means = np.bincount(senses), _mean_products(products, senses)
        apart = means.diagonal()[:, None] + means.diagonal() - 2 * means
        np.fill_diagonal(apart, np.inf)
        if sizes.min() >= smallest and apart.min() >= least:
            break
        first = sizes.argmin() if sizes.min() < smallest else apart.min(axis=1).argmin()
        senses = _compact(np.where(senses == first, apart[first].argmin(), senses))
    return groups, senses


def _mean_products(products: NDArray[np.floating], groups: Positions) -> NDArray[np.float64]:
    """The products of the groups' means.

    A use's product with itself is left out, or else small groups would seem far from all others.
    """
    members = np.eye(groups.max() + 1)[:, groups]
    sizes = members.sum(axis=1)
    sums = members @ products @ members.T - np.diag(members @ products.diagonal())
    means: NDArray[np.float64] = sums / (np.outer(sizes, sizes) - np.diag(sizes)).clip(1)
    return means


def _means(points: Vectors, groups: Positions) -> Vectors:
    return np.stack([points[groups == group].mean(axis=0) for group in range(groups.max() + 1)])


def _compact(groups: Positions) -> Positions:
    return np.unique(groups, return_inverse=True)[1]
