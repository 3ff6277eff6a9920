"""Labels for the words that a lexicon lacks, from the nearest words that it lists."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from spacy_distsem.classes.calibration import fit_calibration
from spacy_distsem.classes.lexicon.entries import TEMPLATE, Lexicon
from spacy_distsem.classes.lexicon.lookup import ANY_POS
from spacy_distsem.core.coded import Coded, Positions, Vectors
from spacy_distsem.vectors.space import Space
from spacy_distsem.vectors.uses import word_vectors

_NEIGHBOURS = 12
_SHARPNESS = 12
_MOST_VOTERS = 10_000
_MOST_TRIALS = 2000
_USUAL_CALIBRATION = np.array([0, 0.7, 1], np.float32)


@dataclass(frozen=True)
class Guesses:
    """For each word: its labels' shares of the vote, and the nearest entry with its cosine."""

    shares: Vectors
    nearest: Positions
    cosine: Vectors

    @property
    def closeness(self) -> Vectors:
        """The cosine on the scale of log odds, as a clue for calibration."""
        return 5 * (self.cosine - np.float32(0.5))


class Extension:
    """Lets the commonest listed words of the same part of speech vote, the nearer the more.

    Attributes:
        entries: The entries whose word is in the space, commonest first.
        vectors: Theirs.
    """

    def __init__(self, lexicon: Lexicon, columns: Positions, space: Space) -> None:
        self._lexicon = lexicon
        rows = np.array([space.index.get(word.lower(), -1) for word in lexicon.words])
        if len(lexicon) <= _MOST_VOTERS:
            rows = space.rows(lexicon.words)
        known = np.flatnonzero((rows >= 0) & (np.array(lexicon.pos) != TEMPLATE))
        self.entries = known[np.argsort(rows[known], kind="stable")]
        self.vectors = word_vectors(Coded.of(space.words[r] for r in rows[self.entries]), space)
        self._rows, self._columns = rows[self.entries], columns[self.entries]
        self._voters: dict[int, tuple[Positions, Vectors]] = {}

    def guess(self, vectors: Vectors, columns: Positions, own: Positions | None = None) -> Guesses:
        """Vote on words, given their parts of speech. `own` are space rows that may not vote."""
        count = len(vectors)
        shares = np.zeros((count, len(self._lexicon.labels)), np.float32)
        guesses = Guesses(shares, np.full(count, -1), np.zeros(count, np.float32))
        for column in np.unique(columns).tolist():
            voters, theirs = self._voters_for(column)
            words = np.flatnonzero((columns == column) & vectors.any(axis=1))
            size = min(_NEIGHBOURS, len(voters))
            for low in range(0, len(words) if size else 0, 256):
                block = words[low : low + 256]
                cosines = vectors[block] @ theirs.T
                if own is not None:
                    cosines[own[block, None] == self._rows[voters]] = -1
                best = np.argpartition(cosines, -size, axis=1)[:, -size:]
                weights = softmax(_SHARPNESS * np.take_along_axis(cosines, best, 1), axis=-1)
                entries = self.entries[voters[best]]
                votes = self._lexicon.shares[entries.ravel()].toarray().reshape(*best.shape, -1)
                votes *= weights[..., None]
                shares[block] = votes.sum(axis=1)
                rows = np.arange(len(block))
                backer = votes[rows, :, shares[block].argmax(axis=1)].argmax(axis=1)
                guesses.nearest[block] = entries[rows, backer]
                guesses.cosine[block] = cosines[rows, best[rows, backer]]
        return guesses

    def calibrate(self, *, seed: int) -> tuple[Vectors, float]:
        """Guess listed words as if they were unlisted: the calibration, and the accuracy."""
        if len(self.entries) < 2 or len(self._lexicon.labels) < 2:
            return _USUAL_CALIBRATION, float("nan")
        trials = np.random.default_rng(seed).permutation(len(self.entries))[:_MOST_TRIALS]
        guesses = self.guess(self.vectors[trials], self._columns[trials], self._rows[trials])
        listed = self._lexicon.shares[self.entries[trials]].toarray().argmax(axis=1)
        right = guesses.shares.argmax(axis=1) == listed
        calibration = fit_calibration(guesses.shares, guesses.closeness, right, _USUAL_CALIBRATION)
        return calibration, float(right.mean())

    def _voters_for(self, column: int) -> tuple[Positions, Vectors]:
        if column not in self._voters:
            fitting = np.isin(self._columns, (column, ANY_POS))
            voters = np.flatnonzero(fitting | ~fitting.any())[:_MOST_VOTERS]
            self._voters[column] = voters, self.vectors[voters]
        return self._voters[column]
