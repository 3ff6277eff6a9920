"""How far a term's meaning differs between groups, with an interval and a permutation test.

Uses are first averaged within each unit (a document or a block), since uses of one text resemble
each other. No unit is ever compared with itself, so equal meanings give 0 on average, however
few the uses.
"""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import stdtrit

from spacy_distsem.coded import Positions, Vectors, offsets_of
from spacy_distsem.vectors.space import unit_rows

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
    *,
    permutations: int,
    random: np.random.Generator,
) -> Difference:
    """Compare two or more groups, numbered from 0, each with `FEWEST_UNITS` or more units."""
    pairs, which = np.unique(np.column_stack([groups, units]), axis=0, return_inverse=True)
    sizes = np.bincount(which)
    members = csr_array((1 / sizes[which], (which, np.arange(len(which)))))
    means = members @ vectors.astype(np.float64)
    means -= means.mean(axis=0)
    # A unit with many uses says more than one with a single use, but far from in proportion.
    change, margin, from_others = _estimate(means, np.sqrt(sizes), pairs[:, 0])
    p_value = _permutation_test(means, pairs[:, 0], permutations, random)
    return Difference(change, change - margin, change + margin, p_value, from_others)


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


def _permutation_test(
    means: Floats, groups: Positions, permutations: int, random: np.random.Generator
) -> float:
    # At length 1, short and noisy units are exchangeable with long and steady ones.
    directions = unit_rows(means.astype(np.float32)).astype(np.float64)
    if len(directions) < directions.shape[1]:
        directions = np.linalg.qr(directions.T).R.T
    directions = np.ascontiguousarray(directions)
    sizes = np.bincount(groups)

    def spread(orders: Positions) -> Floats:
        cells = np.ones(orders.size), orders.ravel(), offsets_of(np.tile(sizes, len(orders)))
        sums = csr_array(cells, (len(orders) * len(sizes), len(groups))) @ directions
        spreads: Floats = np.einsum("ij,ij->i", sums, sums).reshape(len(orders), -1) @ (1 / sizes)
        return spreads

    order = np.arange(len(groups))
    observed = spread(order[None])[0] - 1e-9
    done = matches = 0
    while done < permutations:
        batch = min(max(_CELLS_PER_BATCH // len(groups), 1), done + 100, permutations - done)
        shuffles = random.permuted(np.tile(order, (batch, 1)), axis=1)
        running = matches + np.cumsum(spread(shuffles) >= observed)
        if running[-1] >= _ENOUGH_MATCHES:
            return _ENOUGH_MATCHES / (done + 1 + int(running.searchsorted(_ENOUGH_MATCHES)))
        done, matches = done + batch, int(running[-1])
    return (matches + 1) / (permutations + 1)
