"""Learning a made-up word from a few sentences (Lazaridou et al. 2017)."""

import math
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from spacy_distsem.core.coded import Vectors
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.evaluation.definitions import Definition, read_slotted, slotted_sentences
from spacy_distsem.tables.cells import parse_number
from spacy_distsem.vectors.space import Space

_FEWEST_PROBES = 3


@dataclass(frozen=True)
class Chimera(Definition):
    """Sentences about two concepts under one name, and how like each probe people found it."""

    probes: list[str]
    ratings: list[float]


def read_chimeras(path: str | Path, *, encoding: str | None = None) -> list[Chimera]:
    """Read an id, sentences, probes and their ratings on each line."""
    chimeras = []
    for place, cells in read_slotted(path, 4, "an id, sentences, probes and ratings", encoding):
        probes = [probe.strip() for probe in cells[2].split(",")]
        ratings = [parse_number(rating.strip()) for rating in cells[3].split(",")]
        if len(ratings) != len(probes) or any(map(math.isnan, ratings)):
            raise DistsemError(
                f"{place}: {cells[3]!r} is not one number for each probe. Separate them by commas."
            )
        chimeras.append(Chimera(cells[0], slotted_sentences(cells[1]), probes, ratings))
    return chimeras


def probe_correlation(space: Space, chimera: Chimera, vector: Vectors) -> float:
    """Spearman's rho between cosines and ratings, or NaN if too few probes are known."""
    rows = space.rows(chimera.probes)
    pairs = pd.DataFrame({"cosine": space.unit[rows] @ vector, "rating": chimera.ratings})[
        rows >= 0
    ]
    if len(pairs) < _FEWEST_PROBES or pairs["rating"].nunique() < 2:
        return math.nan
    return float(pairs.corr("spearman").to_numpy()[0, 1]) if vector.any() else 0.0
