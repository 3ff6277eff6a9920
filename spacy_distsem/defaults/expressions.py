"""Defaults of `phrases` and `distsem_phrases`."""

from typing import Final, Literal

Measure = Literal["log-likelihood", "npmi", "pmi", "log-dice", "t-score"]
MEASURE: Final[Measure] = "log-likelihood"

MIN_COUNT: Final = 5
MAX_WORDS: Final = 5
# Normalised PMI runs from -1 to 1, whatever the corpus's size.
THRESHOLD: Final = 0.35
