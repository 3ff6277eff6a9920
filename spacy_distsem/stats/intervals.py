"""The 95% interval of a mean score."""

import pandas as pd
from scipy.special import stdtrit

from spacy_distsem.core.estimates import Estimate


def mean_estimate(scores: "pd.Series[float]", lowest: float) -> Estimate:
    """The mean of scores from `lowest` to 1. It has an interval if two of them differ."""
    mean = float(scores.mean())
    if scores.nunique() < 2:
        return Estimate(mean)
    margin = float(stdtrit(len(scores) - 1, 0.975) * scores.std() / len(scores) ** 0.5)
    return Estimate(mean, max(mean - margin, lowest), min(mean + margin, 1))
