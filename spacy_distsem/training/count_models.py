"""Vectors by factorising counts: PPMI (Levy et al. 2015) and LSA (Deerwester et al. 1990)."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.utils.extmath import randomized_svd

from spacy_distsem.core.coded import Vectors
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.training.cooccurrence import Cooccurrences
from spacy_distsem.training.vocabulary import RankedText, passage_offsets

CONTEXT_SMOOTHING = 0.75


def ppmi_matrix(cells: Cooccurrences) -> Any:
    """Positive pointwise mutual information, with smoothed context counts, as a sparse matrix."""
    totals = np.zeros(cells.words)
    for strip in map(cells.strip, range(cells.groups)):
        totals += np.bincount(strip["word"], strip["count"], cells.words)
    smoothed = totals**CONTEXT_SMOOTHING
    context_shares = smoothed / smoothed.sum()
    strips = []
    for group, strip in enumerate(map(cells.strip, range(cells.groups))):
        ratios = strip["count"] / (totals[strip["word"]] * context_shares[strip["context"]])
        positive = strip[ratios > 1]
        places = positive["word"] // cells.groups, positive["context"]
        shape = len(range(group, cells.words, cells.groups)), cells.words
        strips.append(sparse.csr_array((np.log(ratios[ratios > 1], dtype="f4"), places), shape))
    matrix = sparse.vstack(strips, format="csr")
    del strips
    return matrix[np.argsort(np.argsort(np.arange(cells.words) % cells.groups, kind="stable"))]


def tfidf_matrix(text: RankedText) -> Any:
    """Words by passages, weighted by TF-IDF with logarithmic counts.

    Passages take the place of documents, since ten books would give only ten dimensions.
    """
    bounds, ids = passage_offsets(text), text.ids
    if len(bounds) < 4:
        raise DistsemError(
            f"LSA compares passages, and the corpus has only {len(bounds) - 1}. Give more text."
        )
    shape = len(bounds) - 1, len(text.words)
    counts = sparse.csr_array((np.ones(len(ids), np.float32), ids.copy(), bounds), shape)
    counts.sum_duplicates()
    return TfidfTransformer(sublinear_tf=True).fit_transform(counts).T


def reduce_rows(matrix: Any, *, dim: int, seed: int) -> Vectors:
    """Truncated SVD, weighted by the singular values' square roots. `dim` is at most the rank."""
    random = np.random.RandomState(np.random.MT19937(seed))
    left, values, _ = randomized_svd(matrix, min(dim, *matrix.shape), n_iter=4, random_state=random)
    return np.ascontiguousarray(left * np.sqrt(values), np.float32)
