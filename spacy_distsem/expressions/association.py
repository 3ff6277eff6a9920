"""Association measures over arrays of counts (Evert 2008; Bouma 2009; Rychlý 2008)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from spacy_distsem.core.defaults import Measure


def association(
    measure: Measure, joint: NDArray[Any], left: NDArray[Any], right: NDArray[Any], total: int
) -> NDArray[np.float64]:
    """How strongly two parts attract each other. Log-likelihood is negative where they repel."""
    joint, left, right = np.broadcast_arrays(joint.astype(float), left * 1.0, right * 1.0)
    expected = left * right / total
    scores: NDArray[np.float64]
    with np.errstate(divide="ignore", invalid="ignore"):
        match measure:
            case "pmi":
                scores = np.log2(joint / expected)
            case "npmi":
                scores = np.log(joint / expected) / -np.log(joint / total)
            case "log-dice":
                scores = 14 + np.log2(2 * joint / (left + right))
            case "t-score":
                scores = (joint - expected) / np.sqrt(joint)
            case "log-likelihood":
                cells = [joint, left - joint, right - joint, total - left - right + joint]
                margins = [left, total - left, right, total - right]
                gain = _n_log_n(cells) - _n_log_n(margins) + total * np.log(total)
                scores = 2 * gain * np.sign(joint - expected)
    return np.where(joint > 0, scores, np.nan)


def _n_log_n(counts: list[NDArray[np.float64]]) -> NDArray[np.float64]:
    summed: NDArray[np.float64] = np.sum([n * np.log(np.maximum(n, 1)) for n in counts], axis=0)
    return summed
