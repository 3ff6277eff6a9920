"""A vector for each use of a word, shared by clustering, teaching and senses.

Every part depends only on the use and its sentence, never on the other uses in the batch.
"""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache

import numpy as np
from scipy.sparse import csr_array

from spacy_distsem.core.coded import Coded, Positions, Vectors, offsets_of, ranges
from spacy_distsem.core.storage import Bundle
from spacy_distsem.corpus.uses import Uses
from spacy_distsem.language.keys import is_word
from spacy_distsem.vectors.encoder import Encoder
from spacy_distsem.vectors.space import Space, unit_rows

WINDOW = 10
_CONTEXT_WEIGHT = 0.6
# Arora et al.'s (2017) smooth inverse frequency: a word this frequent counts half.
_HALF_WEIGHT_FREQUENCY = 1e-3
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
    """Each word's centred vector at length 1, or zeros if nothing is known of it.

    A multiword or hyphenated node that is not in the space gets the weighted sum of its words.
    """
    rows = [_rows_of(word, space) for word in words.values]
    flat = np.array([row for each in rows for row in each], np.int64)
    sums = _weighted_sums(flat, np.ones(len(flat)), offsets_of([len(r) for r in rows]), space)
    return sums[words.ids]


def context_vectors(uses: Uses, space: Space, *, window: int = WINDOW) -> Vectors:
    """The sum of the centred vectors around each node, at length 1; zeros for no context.

    Nearer and rarer words count more. The window, in tokens, stops at the sentence's edges.
    """
    first, last = uses.sentence_bounds()
    first, last = np.maximum(first, uses.start - window), np.minimum(last, uses.end + window)
    vectors = np.zeros((len(uses), space.dim), np.float32)
    for low in range(0, len(uses), _BLOCK):
        block = slice(low, low + _BLOCK)
        lengths = last[block] - first[block]
        positions = ranges(first[block], lengths)
        distance = np.maximum(
            np.repeat(uses.start[block], lengths) - positions,
            positions + 1 - np.repeat(uses.end[block], lengths),
        )
        tokens = uses.corpus.tokens.take(positions)
        rows = tokens.apply(lambda token: space.find(token) if is_word(token) else -1, np.int64)
        kept = (rows >= 0) & (distance > 0)
        offsets = offsets_of(kept)[offsets_of(lengths)]
        vectors[block] = _weighted_sums(rows[kept], distance[kept] ** -0.5, offsets, space)
    return vectors


def encoder_vectors(uses: Uses, encoder: Encoder) -> Vectors:
    """Each node's vector as the encoder reads it in its sentence, at length 1."""
    return unit_rows(encoder.encode(uses))


def _rows_of(word: str, space: Space) -> list[int]:
    if (row := space.find(word)) >= 0:
        return [row]
    parts = "".join(character if character.isalnum() else " " for character in word).split()
    return [row for row in map(space.find, parts) if row >= 0] if parts[1:] else []


def _weighted_sums(
    rows: Positions, weights: np.ndarray, offsets: Positions, space: Space
) -> Vectors:
    table = _weighted_table(space)
    shape = (len(offsets) - 1, len(table))
    return unit_rows(csr_array((weights.astype(np.float32), rows, offsets), shape) @ table)


@lru_cache(maxsize=2)
def _weighted_table(space: Space) -> Vectors:
    """Centred unit vectors, scaled down for frequent words. Without counts, Zipf's law serves."""
    counts = 1 / np.arange(1, len(space) + 1) if space.counts is None else space.counts
    weights = 1 / (1 + counts / max(counts.sum(), 1) / _HALF_WEIGHT_FREQUENCY)
    table = unit_rows(space.vectors)
    known = table.any(axis=1)
    table -= table[:_CENTRING_WORDS].mean(axis=0)
    table = unit_rows(table)
    table *= (weights * known).astype(np.float32)[:, None]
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
