"""The centres of fitted clusters, which place new items without scikit-learn."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from spacy_distsem.core.coded import Ids, Mask, Vectors
from spacy_distsem.vectors.space import unit_rows

_BLOCK = 2000


@dataclass(frozen=True, eq=False)
class Centres:
    """Class centres, and those of the trial clusterings by which stability is measured.

    Attributes:
        mean: What is subtracted from a unit vector before it is compared.
        centres: Shape (classes, dimensions).
        trial_centres: Shape (trials, classes, dimensions).
        matches: For each trial, whether each of its clusters stands for each class.
    """

    mean: Vectors
    centres: Vectors
    trial_centres: Vectors
    matches: Mask

    def cosines(self, vectors: Vectors) -> Vectors:
        """Each vector's cosine with each class's centre."""
        # In blocks, since copies of a whole space cost more than the arithmetic.
        blocks = np.array_split(vectors, len(vectors) // _BLOCK + 1)
        return np.vstack([self._centred(block) @ self.centres.T for block in blocks])

    def assign(self, vectors: Vectors) -> tuple[Ids, NDArray[np.float32]]:
        """Each vector's nearest class, and the share of trials that agree."""
        points = self._centred(vectors)
        labels = (points @ self.centres.T).argmax(axis=1).astype(np.int32)
        agreeing = np.zeros(len(points), np.float32)
        for centres, matches in zip(self.trial_centres, self.matches, strict=True):
            agreeing += matches[(points @ centres.T).argmax(axis=1), labels]
        return labels, agreeing / np.float32(len(self.trial_centres))

    def _centred(self, vectors: Vectors) -> Vectors:
        return unit_rows(unit_rows(vectors) - self.mean)
