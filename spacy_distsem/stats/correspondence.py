"""Correspondence analysis of a two-way table, as in Desagulier's Figure 4."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

_NO_INERTIA = 1e-12


@dataclass(frozen=True, eq=False)
class Correspondence:
    """Principal coordinates, with one column for each dimension that has any inertia."""

    rows: NDArray[np.float64]
    columns: NDArray[np.float64]
    inertias: NDArray[np.float64]


def correspondence_analysis(counts: NDArray[np.int64]) -> Correspondence:
    """Analyse a table that has no empty row or column."""
    shares = counts / counts.sum()
    row_roots, column_roots = np.sqrt(shares.sum(axis=1)), np.sqrt(shares.sum(axis=0))
    roots = np.outer(row_roots, column_roots)
    left, values, right = np.linalg.svd(shares / roots - roots, full_matrices=False)
    kept = values**2 > _NO_INERTIA
    rows = (left * values)[:, kept] / row_roots[:, None]
    columns = (right.T * values)[:, kept] / column_roots[:, None]
    # An axis has no direction of its own. This one is the same on every machine.
    signs = np.sign(columns[np.abs(columns).round(9).argmax(axis=0), np.arange(kept.sum())])
    return Correspondence(rows * signs, columns * signs, values[kept] ** 2)
