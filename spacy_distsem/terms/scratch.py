"""The terms of a space that was trained from scratch, judged as learned terms are."""

import math

import numpy as np

from spacy_distsem.core.coded import Vectors
from spacy_distsem.corpus.terms import Term
from spacy_distsem.terms.background import Background
from spacy_distsem.terms.blend import GeneralUsage, general_usage
from spacy_distsem.terms.contexts import Contexts
from spacy_distsem.terms.learners import LearnedTerm, Learner, movement
from spacy_distsem.terms.nonce2vec import NonceSettings
from spacy_distsem.vectors.space import unit_rows

_ALIGNED_WORDS = 5_000


def judge_from_scratch(
    trained: Background,
    background: Background | None,
    terms: list[Term],
    contexts: Contexts,
    seed: int,
) -> dict[Term, LearnedTerm]:
    """Diagnose the terms of a new space. To measure movement, it is turned onto the background."""
    judge = Learner(trained, "blend", NonceSettings(), seed)
    turn = np.eye(0, dtype=np.float32) if background is None else _rotation(trained, background)
    learned = {}
    for term, evidence in zip(terms, trained.evidence(contexts, terms), strict=True):
        if len(evidence) and term.key in trained.space.index:
            vector = trained.space[term.key]
            general, moved = GeneralUsage(np.zeros(0, np.float32), 0.0), math.nan
            if background is not None:
                general = general_usage(background, term)
                moved = movement(background, (vector - trained.mean_word) @ turn, general)
            learned[term] = LearnedTerm(vector, general, 1, judge.stability(term, evidence), moved)
    return learned


def _rotation(source: Background, target: Background) -> Vectors:
    """The orthogonal map that best takes the common words of one space to the other's."""
    rows = target.space.rows(source.space.words[:_ALIGNED_WORDS])
    shared = np.flatnonzero(rows >= 0)
    ours = unit_rows(source.space.vectors[shared] - source.mean_word)
    theirs = unit_rows(target.space.vectors[rows[shared]] - target.mean_word)
    left, _, right = np.linalg.svd(ours.T @ theirs, full_matrices=False)
    rotation: Vectors = left @ right
    return rotation
