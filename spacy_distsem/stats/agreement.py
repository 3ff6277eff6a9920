"""How far two labellings of the same rows agree."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from spacy_distsem.core.defaults import Weights

_Z = NormalDist().inv_cdf(0.975)
_FEW_ROWS = 10


@dataclass(frozen=True)
class Kappa:
    """Cohen's κ with its 95% interval, and the agreement that chance alone would give."""

    value: float
    low: float
    high: float
    chance: float


def agreement_weights(positions: NDArray[np.float64], weights: Weights) -> NDArray[np.float64]:
    """The credit for each pair of labels, from 1 for the same to 0 for the ends of the scale."""
    distances = np.abs(positions[:, None] - positions) / (np.ptp(positions) or 1)
    credit: NDArray[np.float64] = 1 - distances ** (2 if weights == "quadratic" else 1)
    return credit


def cohen_kappa(confusion: NDArray[np.int64], credit: NDArray[np.float64] | None = None) -> Kappa:
    """κ of a square table, weighted if there is a `credit` matrix; NaN if only one label is used.

    The interval uses the standard error of Fleiss, Cohen and Everitt (1969). That shrinks to
    nothing as agreement nears 0 or 100%, so there it is widened to cover Wilson's interval of the
    observed agreement.
    """
    rows = int(confusion.sum())
    credit = np.eye(len(confusion)) if credit is None else credit
    shares = confusion / rows
    first, second = shares.sum(axis=1), shares.sum(axis=0)
    observed, chance = float((credit * shares).sum()), float(first @ credit @ second)
    if np.isclose(chance, 1, rtol=0, atol=1e-12):
        return Kappa(np.nan, np.nan, np.nan, chance)
    kappa = (observed - chance) / (1 - chance)
    influence = credit - ((credit @ second)[:, None] + first @ credit) * (1 - kappa)
    spread = (shares * influence**2).sum() - (kappa - chance * (1 - kappa)) ** 2
    margin = _Z * np.sqrt(max(spread, 0) / rows) / (1 - chance)
    ends = [kappa - margin, kappa + margin]
    if min(same := np.trace(confusion), rows - same) < _FEW_ROWS:
        from scipy.stats import binomtest

        wilson = binomtest(round(observed * rows), rows).proportion_ci(method="wilson")
        ends += [(end - chance) / (1 - chance) for end in wilson]
    return Kappa(kappa, float(max(min(ends), -1)), float(min(max(ends), 1)), chance)
