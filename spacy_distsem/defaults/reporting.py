"""Defaults and limits of `analyze`, `evaluate agreement` and `report`."""

from typing import Final, Literal

FigureFormat = Literal["svg", "pdf", "png"]
FIGURE_FORMAT: Final[FigureFormat] = "svg"

Weights = Literal["linear", "quadratic"]
WEIGHTS: Final[Weights] = "linear"

PERMUTATIONS: Final = 1999
SIGNIFICANT: Final = 0.05
# The values in a column that is tested or compared.
MOST_CATEGORIES: Final = 500
# The points that t-SNE lays out. A report puts any others beside their nearest neighbours.
MAPPED_POINTS: Final = 1500
REPORT_ROWS: Final = 20_000
REPORT_POINTS: Final = 6000
REPORT_TITLE: Final = "Distributional semantics report"
