"""The space that `learn` writes, which remembers which of its rows came from the corpus."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from spacy_distsem.core.coded import Vectors
from spacy_distsem.corpus.terms import Term
from spacy_distsem.terms.background import Background
from spacy_distsem.terms.learners import LearnedTerm
from spacy_distsem.vectors.loading import take_rows
from spacy_distsem.vectors.space import Space


def with_terms(
    background: Background, listed: Sequence[Term], vectors: dict[str, Vectors]
) -> Space:
    """The background, then the learned terms in the order of their keys.

    The background's own rows for listed terms go, so that none can pass for the author's.
    """
    space = background.space
    replaced = space.rows(spelling for term in listed for spelling in (term.name, term.key))
    kept = take_rows(
        replace(space, output_weights=None), np.setdiff1d(np.arange(len(space)), replaced)
    )
    keys = sorted(vectors)
    counts = None
    if space.counts is not None and kept.counts is not None:
        rows = space.rows(keys)
        counts = np.append(kept.counts, np.where(rows >= 0, space.counts[rows], 1))
    stacked = np.vstack([kept.vectors, *(vectors[key] for key in keys)], dtype=np.float32)
    return replace(kept, words=kept.words + keys, vectors=stacked, counts=counts, meta={})


def describe(learned: LearnedTerm, contexts: int) -> dict[str, Any]:
    """A term's entry in `meta["learned"]`. Its general usage is the baseline of evaluations."""
    return {
        "contexts": contexts,
        "corpus_share": round(learned.corpus_share, 4),
        "general": learned.general.direction.astype(float).round(5).tolist(),
    }


def learned_entry(space: Space, term: Term) -> dict[str, Any] | None:
    """What `describe` noted of a term, if `learn` gave it its vector."""
    row = space.find(term.key)
    entry: dict[str, Any] | None = space.meta.get("learned", {}).get(space.words[row])
    return entry if row >= 0 else None
