"""A vector for each use of a word, shared by clustering, teaching and maps.

Every part depends only on the use and its sentence, never on the other uses in the batch.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import lru_cache

import numpy as np
from scipy.sparse import csr_array

from spacy_distsem.core.coded import Coded, Vectors, offsets_of
from spacy_distsem.core.storage import Bundle
from spacy_distsem.corpus.uses import Uses
from spacy_distsem.vectors.contexts import FOR_CLASSES, contexts_in
from spacy_distsem.vectors.encoder.reading import Encoder
from spacy_distsem.vectors.space import Space, unit_rows
from spacy_distsem.vectors.unknown import estimate

FEWEST_CONTEXTS = 5
_CONTEXT_WEIGHT = 0.6
_CENTRING_WORDS = 20_000
_BLOCK = 50_000
_PORTABLE_WORDS = 200_000


def use_vectors(uses: Uses, space: Space, *, encoder: Encoder | None = None) -> Vectors:
    """The word, its context and the encoder's vector side by side, at length 1.

    A use about which nothing is known gets zeros.
    """
    parts = [word_vectors(uses.nodes, space), _CONTEXT_WEIGHT * context_vectors(uses, space)]
    if encoder is not None:
        parts.append(encoder_vectors(uses, encoder))
    return unit_rows(np.hstack(parts))


def word_vectors(words: Coded, space: Space) -> Vectors:
    """Each word's centred vector at length 1, by its `estimate`; zeros if nothing is known."""
    rows = list(map(_estimator(space), words.values))
    flat = np.array([row for each in rows for row in each], np.int64)
    cells = np.ones(len(flat), np.float32), flat, offsets_of(list(map(len, rows)))
    return unit_rows(csr_array(cells, (len(rows), len(space))) @ _weighted_table(space))[words.ids]


def context_vectors(uses: Uses, space: Space) -> Vectors:
    """The sum of the centred vectors around each node, at length 1; zeros for no context."""
    vectors = np.zeros((len(uses), space.dim), np.float32)
    for low in range(0, len(uses), _BLOCK):
        block = slice(low, low + _BLOCK)
        words = contexts_in(space, uses.take(block), FOR_CLASSES)
        vectors[block] = unit_rows(words @ _weighted_table(space))
    return vectors


def context_estimates(batches: Iterable[Uses], space: Space) -> dict[str, Vectors]:
    """A unit vector for each node that has enough different contexts, by its key."""
    sums: defaultdict[str, Vectors] = defaultdict(lambda: np.zeros(space.dim, np.float32))
    contexts: Counter[str] = Counter()
    for uses in batches:
        vectors = context_vectors(uses, space)
        keys = uses.nodes.map(uses.language.key)
        # Sorted and distinct, so that neither the rows' order nor repeated rows count.
        distinct = np.unique(np.column_stack([keys.ids, vectors])[vectors.any(axis=1)], axis=0)
        for row in distinct:
            sums[keys.values[int(row[0])]] += row[1:]
            contexts[keys.values[int(row[0])]] += 1
    return {key: unit_rows(sums[key]) for key in sums if contexts[key] >= FEWEST_CONTEXTS}


def encoder_vectors(uses: Uses, encoder: Encoder) -> Vectors:
    """Each node's vector as the encoder reads it in its sentence, at length 1."""
    return unit_rows(encoder.encode(uses))


@lru_cache(maxsize=2)
def _estimator(space: Space) -> Callable[[str], tuple[int, ...]]:
    return lru_cache(100_000)(lambda word: estimate(word, space).rows)


@lru_cache(maxsize=2)
def _weighted_table(space: Space) -> Vectors:
    """Centred unit vectors, scaled down for frequent words."""
    table = unit_rows(space.vectors)
    known = table.any(axis=1)
    table -= table[:_CENTRING_WORDS].mean(axis=0)
    table = unit_rows(table)
    table *= (FOR_CLASSES.weights(space) * known)[:, None]
    return table


def portable_space(space: Space, words: Iterable[str] = ()) -> Space:
    """What a tagger keeps of a space: its commonest words and `words`, at half precision.

    A tagger is fitted on this copy, so it tags the same before and after `space_to_bundle`.
    """
    found = space.rows(words)
    rows = np.union1d(np.arange(min(len(space), _PORTABLE_WORDS)), found[found >= 0])
    vectors = unit_rows(space.vectors[rows]).astype(np.float16).astype(np.float32)
    counts = None if space.counts is None else space.counts[rows]
    return Space([space.words[row] for row in rows.tolist()], vectors, counts, lang=space.lang)


def space_to_bundle(space: Space) -> Bundle:
    """Store a `portable_space`."""
    bundle = space.to_bundle()
    bundle.arrays["vectors"] = space.vectors.astype(np.float16)
    return bundle


def space_from_bundle(bundle: Bundle) -> Space:
    """The inverse of `space_to_bundle`."""
    space = Space.from_bundle(bundle)
    return replace(space, vectors=space.vectors.astype(np.float32))
