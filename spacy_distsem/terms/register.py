"""The neighbours of learned terms, without what any word of their corpus would have.

Every vector that is learned from a corpus takes on its subject and style, its *register*. Left
in, it puts `horse` next to `noumenon` in a corpus of philosophy, and all terms next to each other.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spacy_distsem.core.coded import Mask, Positions, Vectors, offsets_of
from spacy_distsem.corpus.terms import Term
from spacy_distsem.terms.background import Evidence
from spacy_distsem.terms.learners import Learner
from spacy_distsem.vectors.nearest import nearest
from spacy_distsem.vectors.space import Space, unit_rows

RANKED_APART = (
    "Neighbours leave out what any word of this corpus would share. Learned terms are ranked "
    "apart, among themselves only, so the nearest of them need not be near."
)
_REACH = 12
_CONTROL_CONTEXTS, _MOST_CONTROLS = 1_000, 50
# The words of a much smaller corpus than this are a poor guide to its register.
_FEW_WORDS = 1_000


def describe_register(learner: Learner, evidence: Mapping[str, Evidence]) -> dict[str, Any]:
    """The value of `meta["register"]`, from each learned key's contexts.

    Nonce2Vec's register depends on the number of contexts, so each power of two has its direction.
    A term has the size of its direction, and the part to remove: none if its contexts are the
    whole corpus, whose register is then the term's meaning.
    """
    words = float(learner.background.corpus_counts.sum())
    terms = {}
    for key, own in sorted(evidence.items()):
        part = (1 - min(len(own.rows) / words, 1) ** 2) * words / (words + _FEW_WORDS)
        terms[key] = (str(2 ** round(math.log2(len(own)))), round(part, 4))
    sizes = sorted({size for size, _ in terms.values()})
    directions = {size: _direction(learner, int(size)).round(5).tolist() for size in sizes}
    return {"directions": directions, "terms": terms}


def _direction(learner: Learner, contexts: int) -> NDArray[np.float64]:
    """What the learner makes of a control word, with so many contexts of random corpus words."""
    counts, random = learner.background.corpus_counts, np.random.default_rng(learner.seed)
    distances = np.tile(np.r_[-_REACH:0, 1 : _REACH + 1].astype(np.int32), contexts)
    offsets = offsets_of([2 * _REACH] * contexts)
    controls = min(math.ceil(_CONTROL_CONTEXTS / contexts), _MOST_CONTROLS)
    drawn = random.choice(len(counts), (controls, len(distances)), p=counts / counts.sum())
    vectors = [
        learner.vector(Term("<control>"), Evidence(rows, distances, offsets), named=False)
        for rows in drawn.astype(np.int32)
    ]
    return unit_rows(unit_rows(np.array(vectors)).sum(axis=0)).astype(float)


@dataclass(frozen=True, eq=False)
class Neighborhoods:
    """Any space's neighbours. Terms that were learned against a background are ranked apart.

    Their cosines with each other are not on the scale of those with the background's words.
    """

    saved: Space

    @cached_property
    def is_term(self) -> Mask:
        """Which rows were learned against a background."""
        found = np.zeros(len(self.saved), bool)
        if "register" in self.saved.meta:
            found[self.saved.rows(self.saved.meta["learned"])] = True
        return found

    @property
    def ranks_terms(self) -> bool:
        """Whether a term has others to be set beside."""
        return bool(self.is_term.sum() > 1)

    @cached_property
    def space(self) -> Space:
        """The space with the register taken out of the corpus's share in each term."""
        if not self.is_term.any():
            return self.saved
        meta, vectors = self.saved.meta, self.saved.vectors.copy()
        for key, (size, part) in meta["register"]["terms"].items():
            vector = vectors[self.saved.index[key]]
            direction = np.array(meta["register"]["directions"][size])
            vector -= part * meta["learned"][key]["corpus_share"] * (vector @ direction) * direction
        return replace(self.saved, vectors=vectors)

    def words(self, row: int, n: int) -> tuple[Positions, Vectors]:
        """The rows and cosines of the `n` nearest words that are not such terms."""
        return self._nearest(row, n, ~self.is_term)

    def terms(self, row: int, n: int) -> tuple[Positions, Vectors]:
        """The same among the terms."""
        return self._nearest(row, n, self.is_term)

    def _nearest(self, row: int, n: int, among: Mask) -> tuple[Positions, Vectors]:
        rows, cosines = nearest(self.space, row, n + int((~among).sum()))
        return rows[among[rows]][:n], cosines[among[rows]][:n]
