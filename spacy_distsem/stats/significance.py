"""What p-values can show: their floor with few units, and their correction for several tests."""

from collections import Counter
from collections.abc import Sequence
from math import exp, lgamma

import numpy as np
from numpy.typing import NDArray


def smallest_p(sizes: Sequence[int]) -> float:
    """One over the number of ways to deal units into unnamed groups of these sizes."""
    filled = list(filter(None, sizes))
    alike = sum(lgamma(count + 1) for count in [*filled, *Counter(filled).values()])
    return exp(alike - lgamma(sum(filled) + 1))


def holm(p_values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Holm's correction, which SciPy lacks."""
    order = np.argsort(p_values)
    adjusted = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)[np.argsort(order)]
