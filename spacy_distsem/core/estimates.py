"""A measured value with its uncertainty, which is put into words in one way."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Estimate:
    """A value, its 95% interval, and the baseline to beat. Whatever is unknown is NaN.

    `f"{estimate:.2f}"` gives `0.70 (95% interval 0.63 to 0.76)`.
    """

    value: float
    low: float = math.nan
    high: float = math.nan
    baseline: float = math.nan

    def __format__(self, form: str) -> str:
        if math.isnan(self.low):
            return f"{self.value:{form}} (too few cases for an interval)"
        return f"{self.value:{form}} (95% interval {self.low:{form}} to {self.high:{form}})"

    @property
    def beats_baseline(self) -> bool:
        """Whether the whole interval lies above the baseline."""
        return self.low > self.baseline


def estimate_of(figures: Mapping[Any, Any], name: str) -> Estimate:
    """The value called `name` in a record's figures or a table's row, with `low` and `high`."""
    numbers = (figures[key] for key in (name, "low", "high"))
    return Estimate(*(math.nan if number is None else float(number) for number in numbers))
