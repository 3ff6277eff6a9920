"""Triplet accuracy: is a term nearer to one of its own cluster than to one of another?"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import stdtrit

from spacy_distsem.core.coded import Coded, Mask, Vectors, offsets_of
from spacy_distsem.vectors.space import unit_rows

Floats: TypeAlias = NDArray[np.float64]

_PERMUTATIONS = 1_999
# A network with more related pairs than this gets a tenth of the permutations.
_MANY_PAIRS = 50_000


def cosine_matrix(vectors: Vectors) -> Vectors:
    """All cosines, rounded so that those which should be equal tie."""
    unit = unit_rows(vectors.astype(np.float64))
    return np.round(unit @ unit.T, 6).astype(np.float32)


def name_cosines(keys: Sequence[str]) -> Vectors:
    """How far the terms' names share words."""
    names = [sorted(set(re.split("[_-]+", key))) for key in keys]
    words = Coded.of(word for name in names for word in name)
    sizes = [len(name) for name in names]
    bags = sparse.csr_array((np.repeat(sizes, sizes) ** -0.5, words.ids, offsets_of(sizes)))
    cosines: Vectors = (bags @ bags.T).toarray().round(6).astype(np.float32)
    return cosines


def related_pairs(groups: Sequence[Sequence[int]], terms: int) -> Mask:
    """Which two different terms share a group."""
    related = np.zeros((terms, terms), bool)
    for members in groups:
        related[np.ix_(members, members)] = True
    np.fill_diagonal(related, False)
    return related


@dataclass(frozen=True)
class Triplets:
    """Triplets of an anchor, a related term and an unrelated one. A tie is half a win.

    Attributes:
        wins, counts: By anchor.
        wins_with, counts_with: For each term, over the triplets that have it in any role.
    """

    wins: Floats
    counts: Floats
    wins_with: Floats
    counts_with: Floats

    @property
    def accuracy(self) -> float:
        """The share of all triplets that are won."""
        return float(self.wins.sum() / self.counts.sum()) if self.counts.any() else math.nan

    @property
    def by_term(self) -> Floats:
        """Each anchor's accuracy. The mean is what the paper's sampled score estimates."""
        return self.wins / np.where(self.counts > 0, self.counts, np.nan)

    @property
    def without_each(self) -> Floats:
        """The accuracy with each term in turn left out."""
        left = self.counts.sum() - self.counts_with
        accuracies: Floats = (self.wins.sum() - self.wins_with) / np.where(left > 0, left, np.nan)
        return accuracies

    @property
    def interval(self) -> tuple[float, float]:
        """The accuracy's 95% interval."""
        if self.accuracy in (0, 1):
            # Leaving terms out changes nothing here, so each anchor counts as one binomial trial.
            bound = 0.025 ** (1 / np.count_nonzero(self.counts))
            return (bound, 1) if self.accuracy else (0, 1 - bound)
        half = margin(self.without_each)
        return max(self.accuracy - half, 0), min(self.accuracy + half, 1)


def count_triplets(cosines: Vectors, related: Mask) -> Triplets:
    """Score every triplet, in n² log n steps."""
    wins, counts, wins_with, counts_with = np.zeros((4, len(cosines)))
    for anchor in np.flatnonzero(related.any(axis=1)):
        near, far = np.flatnonzero(related[anchor]), _unrelated(related, anchor)
        ours, theirs = cosines[anchor, near], cosines[anchor, far]
        beaten = _below(theirs, ours)
        wins[anchor], counts[anchor] = beaten.sum(), len(near) * len(far)
        wins_with[near] += beaten
        wins_with[far] += len(near) - _below(ours, theirs)
        counts_with[near] += len(far)
        counts_with[far] += len(near)
    return Triplets(wins, counts, wins_with + wins, counts_with + counts)


def _unrelated(related: Mask, anchor: np.intp) -> NDArray[np.intp]:
    others = np.flatnonzero(~related[anchor])
    unrelated: NDArray[np.intp] = others[others != anchor]
    return unrelated


def _below(values: Vectors, limits: Vectors) -> Floats:
    """How many values lie below each limit, counting equal ones half."""
    values = np.sort(values)
    return (values.searchsorted(limits, "left") + values.searchsorted(limits, "right")) / 2


def margin(without_each: Floats) -> float:
    """Half the width of a 95% interval, by the jackknife over terms.

    Triplets share terms, so resampling triplets would give far too narrow an interval. The
    differences between two scores' values give a paired interval.
    """
    n = len(without_each)
    return float(stdtrit(n - 1, 0.975) * math.sqrt((n - 1) * without_each.var()))


def sampled_accuracy(cosines: Vectors, related: Mask, seed: int) -> float:
    """The paper's score (section 3.5), from one random triplet for each term."""
    random = np.random.default_rng(seed)
    outcomes = [
        np.sign(cosines[anchor, random.choice(near)] - cosines[anchor, random.choice(far)])
        for anchor in np.flatnonzero(related.any(axis=1))
        for near, far in [(np.flatnonzero(related[anchor]), _unrelated(related, anchor))]
        if len(far)
    ]
    return float(np.mean(outcomes, dtype=np.float64) + 1) / 2


def chance_accuracies(cosines: Vectors, related: Mask, seed: int) -> Floats:
    """The accuracy after dealing the terms into the clusters at random, many times."""
    # An anchor's wins are its related terms' ranks, less their ranks among themselves.
    ranks = np.empty_like(cosines)
    for anchor, row in enumerate(cosines):
        ranks[anchor] = _below(np.delete(row, anchor), row) - 0.5
    first, second = np.nonzero(related)
    sizes = related.sum(axis=1)
    among, count = (sizes * (sizes - 1) / 2).sum(), (sizes * (len(sizes) - 1 - sizes)).sum()
    random = np.random.default_rng(seed)
    rounds = _PERMUTATIONS if len(first) <= _MANY_PAIRS else _PERMUTATIONS // 10
    orders = (random.permutation(len(sizes)) for _ in range(rounds))
    sums = np.array([ranks[order[first], order[second]].sum(dtype=np.float64) for order in orders])
    accuracies: Floats = (sums - among) / count
    return accuracies
