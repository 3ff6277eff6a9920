"""Learning one term against a frozen background, by any method, with its diagnostics."""

import math
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spacy_distsem.core.coded import Vectors
from spacy_distsem.core.defaults import FewShotMethod
from spacy_distsem.corpus.terms import Term
from spacy_distsem.terms.background import Background, Evidence
from spacy_distsem.terms.blend import GeneralUsage, blend, corpus_usage, general_usage
from spacy_distsem.terms.contexts import term_random
from spacy_distsem.terms.nonce2vec import NonceSettings, nonce2vec

_SPLITS = 5


@dataclass(frozen=True)
class LearnedTerm:
    """A term's vector, and how far to trust it.

    Attributes:
        general: What the background alone says of the term.
        corpus_share: The weight of the corpus's contexts; the rest is general usage.
        stability: The mean cosine between what two random halves of the contexts say, leaving
            general usage aside. NaN for a single context.
        moved: 1 minus the cosine with general usage. NaN if the background lacks a word of it.
    """

    vector: Vectors
    general: GeneralUsage
    corpus_share: float
    stability: float
    moved: float


@dataclass(frozen=True)
class Learner:
    """A method and its settings. A term's vector depends on nothing but its own contexts."""

    background: Background
    method: FewShotMethod
    settings: NonceSettings
    seed: int

    def in_effect(self) -> dict[str, Any]:
        """The method, and the settings that it has."""
        own = asdict(self.settings) if self.method == "nonce2vec" else {}
        return {"method": self.method, **own, "seed": self.seed}

    def vector(self, term: Term, evidence: Evidence, *, named: bool = True) -> Vectors:
        """The term's vector alone. Unless it is `named`, its name tells `blend` nothing."""
        corpus: Vectors = self._from_corpus(term, evidence, np.ones((1, len(evidence)), bool))[0]
        if self.method != "blend" or not named:
            return corpus
        return blend(corpus, len(evidence), general_usage(self.background, term))[0]

    def learn(self, term: Term, evidence: Evidence) -> LearnedTerm:
        """The term's vector with its diagnostics."""
        vector = self._from_corpus(term, evidence, np.ones((1, len(evidence)), bool))[0]
        general, share = general_usage(self.background, term), 1.0
        if self.method == "blend":
            vector, share = blend(vector, len(evidence), general)
            vector = vector * self.background.typical_length
        moved = movement(self.background, vector, general)
        return LearnedTerm(vector, general, share, self.stability(term, evidence), moved)

    def stability(self, term: Term, evidence: Evidence) -> float:
        """See `LearnedTerm`."""
        if len(evidence) < 2:
            return math.nan
        random = term_random(term.key, self.seed)
        halves = np.array([random.permutation(len(evidence)) % 2 == 0 for _ in range(_SPLITS)])
        vectors = self._from_corpus(term, evidence, np.vstack([halves, ~halves]))
        first, second = np.split(self.background.distinctive(vectors), 2)
        return float((first * second).sum(axis=1).mean())

    def _from_corpus(self, term: Term, evidence: Evidence, groups: NDArray[np.bool_]) -> Vectors:
        background, space = self.background, self.background.space
        if self.method == "blend":
            return corpus_usage(background, evidence, groups, background.own_rows(term))
        if self.method == "alacarte":
            assert space.alacarte is not None
            means = background.context_means(evidence, groups) @ space.vectors
            mapped: Vectors = (means - background.usual_context) @ space.alacarte[0]
            return mapped
        parts = (evidence.take(np.flatnonzero(group)) for group in groups)
        if self.method == "additive":
            return np.array([space.vectors[part.rows].sum(axis=0) for part in parts])
        random = term_random(term.key, self.seed)
        return np.array([nonce2vec(background, part, self.settings, random) for part in parts])


def movement(background: Background, vector: Vectors, general: GeneralUsage) -> float:
    """See `LearnedTerm.moved`."""
    if general.reliability < 1:
        return math.nan
    return 1 - float(background.distinctive(vector) @ background.distinctive(general.direction))
