"""The coded rows that taught classes remember: to repeat their labels, and to quote them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from spacy_distsem.classes.taught.features import Features
from spacy_distsem.classes.taught.fingerprints import Hashes, fingerprints
from spacy_distsem.core.coded import Positions
from spacy_distsem.core.storage import Bundle
from spacy_distsem.corpus.uses import Uses

_MOST_PER_LABEL = 500
_QUOTED_TOKENS = 4
_NEAREST = 2


@dataclass(frozen=True, eq=False)
class Examples:
    """Fingerprints of all coded rows, and some of each label's rows in full.

    Attributes:
        prints, print_labels: Sorted fingerprints and their labels, without contradictory rows.
        quotes, labels, identity, likeness: The rows that can be shown as evidence.
    """

    quotes: list[str]
    labels: Positions
    identity: Positions
    likeness: NDArray[np.float16]
    prints: Hashes
    print_labels: Positions

    @classmethod
    def of(
        cls, uses: Uses, features: Features, truth: Positions, lines: Sequence[int] | None
    ) -> "Examples":
        """Remember coded uses. `lines` are their lines in the user's file."""
        prints, first, which = np.unique(
            fingerprints(uses, features.pos), return_index=True, return_inverse=True
        )
        agreed = np.bincount(which, truth != truth[first][which]) == 0
        kept = []
        for label in np.unique(truth):
            rows = np.sort(first[truth[first] == label])
            # One row of every word comes before a second row of any.
            new_words = rows[np.unique(features.identity[rows], return_index=True)[1]]
            kept += [*new_words, *np.setdiff1d(rows, new_words)][:_MOST_PER_LABEL]
        shown = np.array(kept, np.int64)
        quoted = uses.take(shown).lines(_QUOTED_TOKENS)
        quotes = [
            ("" if lines is None else f"line {lines[row]}: ") + f"{left} [{node}] {right}".strip()
            for row, left, node, right in zip(
                kept, quoted.left, quoted.node, quoted.right, strict=True
            )
        ]
        likeness = features.likeness[shown].astype(np.float16)
        remembered = prints[agreed], truth[first][agreed]
        return cls(quotes, truth[shown], features.identity[shown], likeness, *remembered)

    def recall(self, uses: Uses, features: Features) -> Positions:
        """The label with which each use was itself coded, or -1."""
        if not len(self.prints):
            return np.full(len(uses), -1)
        prints = fingerprints(uses, features.pos)
        places = np.minimum(np.searchsorted(self.prints, prints), len(self.prints) - 1)
        return np.where(self.prints[places] == prints, self.print_labels[places], -1)

    def nearest(self, features: Features, labels: Positions) -> list[str]:
        """For each use, the most similar coded rows that have its label; "" if none has."""
        texts = [""] * len(features)
        for label in np.intersect1d(labels, self.labels):
            rows, own = np.flatnonzero(labels == label), np.flatnonzero(self.labels == label)
            likeness = features.likeness[rows] @ self.likeness[own].T.astype(np.float32)
            likeness += features.identity[rows, None] == self.identity[own]
            picks = []
            for _ in range(min(_NEAREST, len(own))):
                picks.append(likeness.argmax(axis=1))
                likeness[np.arange(len(rows)), picks[-1]] = -np.inf
            for row, best in zip(rows.tolist(), own[np.stack(picks, 1)].tolist(), strict=True):
                texts[row] = "like " + " | ".join(self.quotes[each] for each in best)
        return texts

    def to_bundle(self) -> Bundle:
        """The examples as they are stored inside classes."""
        arrays = {name: value for name, value in vars(self).items() if name != "quotes"}
        return Bundle("examples", {"quotes": self.quotes}, arrays)
