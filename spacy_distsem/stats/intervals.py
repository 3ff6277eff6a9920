"""The 95% intervals of the evaluations of terms, in numbers and in words."""

import math

import pandas as pd
from scipy.special import stdtrit


def mean_interval(scores: "pd.Series[float]", lowest: float) -> tuple[float, float, float]:
    """The mean of scores from `lowest` to 1, and its interval: NaN unless two of them differ."""
    mean = float(scores.mean())
    if scores.nunique() < 2:
        return mean, math.nan, math.nan
    margin = float(stdtrit(len(scores) - 1, 0.975) * scores.std() / len(scores) ** 0.5)
    return mean, max(mean - margin, lowest), min(mean + margin, 1)


def interval_text(low: float, high: float, items: str, form: str = ".3f") -> str:
    """The interval as it stands in brackets after a figure."""
    if math.isnan(low):
        return f"too few {items} for an interval"
    return f"95% interval {low:{form}} to {high:{form}}"
