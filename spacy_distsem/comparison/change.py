"""How far a term's meaning differs between groups, with an interval and a permutation test.

Uses are first averaged within each unit (a document or a block), since uses of one text resemble
each other. No unit is ever compared with itself, so equal meanings give 0 on average, however
few the uses.
"""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array
from scipy.special import stdtrit

from spacy_distsem.core.coded import Positions, Vectors, offsets_of
from spacy_distsem.stats.significance import smallest_p

Floats: TypeAlias = NDArray[np.float64]

FEWEST_UNITS = 3
# Shuffling stops once so many shuffles have matched the data (Besag and Clifford 1991).
_ENOUGH_MATCHES = 40
_CELLS_PER_BATCH = 50_000


@dataclass(frozen=True)
class Difference:
    """A term's difference between groups.

    Attributes:
        change: The squared distance between two groups' mean vectors, averaged over all pairs.
        low, high: Its 95% interval, by the jackknife over units.
        p_value: Not corrected for the number of terms.
        from_others: For each group, its mean distance from the others.
    """

    change: float
    low: float
    high: float
    p_value: float
    from_others: Floats


def difference(
    vectors: Vectors,
    units: Positions,
    groups: Positions,
    texts: Positions | None = None,
    *,
    permutations: int,
    random: np.random.Generator,
) -> Difference:
    """Compare two or more groups, numbered from 0, each with `FEWEST_UNITS` or more units.

    Units with consecutive numbers are blocks that adjoin in a text. If `texts` are given, the test
    shuffles those, and units serve only to measure a group with too few of them.
    """
    if texts is not None:
        enough = np.bincount(np.unique([groups, texts], axis=1)[0]) >= FEWEST_UNITS
        units = np.where(enough[groups], texts, units)
    means, weights, pairs = _unit_means(vectors, units, groups)
    change, margin, from_others = _estimate(means, weights, pairs[:, 0])
    if texts is not None and not enough.all():
        means, weights, pairs = _unit_means(vectors, texts, groups)
    adjoining = np.flatnonzero((np.diff(pairs[:, 1]) == 1) & (texts is None))
    p_value = _permutation_test(
        means * weights[:, None], weights, pairs[:, 0], adjoining, permutations, random
    )
    # With few units, luck in the shuffles must not beat what all possible ones would give.
    p_value = max(p_value, smallest_p(np.bincount(pairs[:, 0]).tolist()))
    return Difference(change, change - margin, change + margin, p_value, from_others)


def _unit_means(
    vectors: Vectors, units: Positions, groups: Positions
) -> tuple[Floats, Floats, Positions]:
    """Each unit's centred mean, its weight, and its group and number, in the order of those."""
    pairs, which = np.unique(np.column_stack([groups, units]), axis=0, return_inverse=True)
    sizes = np.bincount(which)
    members = csr_array((1 / sizes[which], (which, np.arange(len(which)))))
    # A unit with many uses says more than one with a single use, but far from in proportion.
    means, weights = members @ vectors.astype(np.float64), np.sqrt(sizes)
    return means - weights @ means / weights.sum(), weights, pairs


def _estimate(means: Floats, weights: Floats, groups: Positions) -> tuple[float, float, Floats]:
    """The distance, half its interval, and each group's part. `groups` is sorted."""
    sizes = np.bincount(groups)
    starts = offsets_of(sizes)[:-1]
    weighted = means * weights[:, None]
    terms = [weighted, weights, weights**2, (weighted**2).sum(axis=1)]
    totals = [np.add.reduceat(term, starts) for term in terms]
    centres, within = _moments(*totals)
    # A pair of groups counts by the evidence on both, so that a tiny one cannot swamp the rest.
    pairs = np.outer(totals[1], totals[1]) * (1 - np.eye(len(sizes)))
    shares, partners = pairs.sum(axis=1) / pairs.sum(), pairs / pairs.sum(axis=1, keepdims=True)
    others = partners @ centres
    between = (centres * others).sum(axis=1)
    from_others = within + partners @ within - 2 * between

    # What leaving out each unit does to the distance, apart from a constant for its group.
    centres, within = _moments(
        *(total[groups] - term for total, term in zip(totals, terms, strict=True))
    )
    effects = (2 * within - 4 * (centres * others[groups]).sum(axis=1)) * shares[groups]
    deviations = effects - (np.add.reduceat(effects, starts) / sizes)[groups]
    variances = np.add.reduceat(deviations**2, starts) * (sizes - 1) / sizes + 1e-30
    freedom = variances.sum() ** 2 / (variances**2 / (sizes - 1)).sum()
    margin = stdtrit(freedom, 0.975) * np.sqrt(variances.sum())
    return float(shares @ from_others), float(margin), from_others


def _moments(
    sums: Floats, weight: Floats, squared_weight: Floats, squares: Floats
) -> tuple[Floats, Floats]:
    """A group's mean, and the mean product of two different units of it."""
    within = ((sums**2).sum(axis=1) - squares) / (weight**2 - squared_weight)
    return sums / weight[:, None], within


def _excess_products(weighted: Floats, weights: Floats, first: Positions) -> Floats:
    """The product of these units with the next, beyond the negative one that centring causes."""
    shares, second = weights / weights.sum(), first + 1
    squares = (weighted**2).sum(axis=1) / (1 - shares)
    expected = shares[first] * shares[second] * squares.sum()
    expected -= shares[first] * squares[second] + shares[second] * squares[first]
    excess: Floats = (weighted[first] * weighted[second]).sum(axis=1) - expected
    return excess


def _permutation_test(
    weighted: Floats,
    weights: Floats,
    groups: Positions,
    adjoining: Positions,
    permutations: int,
    random: np.random.Generator,
) -> float:
    """Shuffle the units, whose `weighted` means sum to zero, between the groups.

    The statistic is the distance over its standard error (after Chen and Qin 2010), or else a
    group of long, steady texts would seem to differ from one of short, noisy ones. It leaves out
    the product of each `adjoining` unit with the next, as a topic may run across the cut.
    """
    if len(weighted) < weighted.shape[1]:
        weighted = np.linalg.qr(weighted.T).R.T
    squares = (weighted**2).sum(axis=1)
    columns = np.column_stack([weights, weights**2, squares, squares**2, weighted])
    shared = 2 * _excess_products(weighted, weights, adjoining)
    count, alone = int(groups.max()) + 1, np.bincount(groups) == 1

    def statistic(labels: Positions) -> Floats:
        rows = labels + count * np.arange(len(labels))[:, None]
        cells = np.ones(rows.size), rows.T.ravel(), np.arange(0, rows.size + 1, len(labels))
        members = csc_array(cells, (count * len(labels), len(groups)))
        totals = (members @ columns).reshape(len(labels), count, -1)
        weight, squared_weight, own, own_squared = np.moveaxis(totals[..., :4], -1, 0)
        lengths = np.einsum("ijk,ijk->ij", totals[..., 4:], totals[..., 4:])
        # A product within a group counts this much, and one across groups counts -1.
        inside = (
            weight * (weights.sum() - weight) / np.where(alone, np.inf, weight**2 - squared_weight)
        )
        distance = (inside * (lengths - own) + lengths).sum(axis=1)
        together = rows[:, adjoining] == rows[:, adjoining + 1]
        distance -= np.where(together, inside.ravel()[rows[:, adjoining]], -1) @ shared
        variance = (inside**2 * (own**2 - own_squared) - own**2).sum(axis=1) + squares.sum() ** 2
        scores: Floats = distance / np.sqrt(variance.clip(1e-18))
        return scores

    observed = statistic(groups[None])[0] - 1e-9
    done = matches = 0
    while done < permutations:
        batch = min(max(_CELLS_PER_BATCH // len(groups), 1), done + 100, permutations - done)
        shuffles = random.permuted(np.tile(groups, (batch, 1)), axis=1)
        running = matches + np.cumsum(statistic(shuffles) >= observed)
        if running[-1] >= _ENOUGH_MATCHES:
            return _ENOUGH_MATCHES / (done + 1 + int(running.searchsorted(_ENOUGH_MATCHES)))
        done, matches = done + batch, int(running[-1])
    return (matches + 1) / (permutations + 1)
