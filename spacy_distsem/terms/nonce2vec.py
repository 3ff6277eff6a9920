"""Nonce2Vec (Herbelot and Baroni 2017), with the informativeness of Kabbach et al. (2019).

The background is never changed, and the window never shrinks to nothing.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from spacy_distsem.core.coded import Vectors
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.terms.background import Background, Evidence

# The published schedule was made for so many sentences.
_SCHEDULED_SENTENCES = 3
_NARROWEST_WINDOW = 3
_PREDICTED_WORDS = 5_000
_INFORMATIVENESS_SLOPE = 1_000
_LONGEST_VECTOR = 1e12


@dataclass(frozen=True, kw_only=True)
class NonceSettings:
    """The published settings are the defaults, apart from the schedule.

    Attributes:
        learning_rate, decay: After t pairs, the rate is learning_rate * exp(-t / decay).
        sample: Words with a larger share of the background than this are subsampled. The
            published count of 10,000 was of 1.6 billion words.
        window_decay, sample_decay: After each sentence, the window loses so many words and
            `sample` is divided by so much.
        schedule: `published` takes contexts in corpus order and decays as above, so that only
            the first few count. `scaled` shuffles them, and stretches every decay over them all.
        informativeness: `filter` drops the words that do not lower their context's entropy,
            `rate` scales each word's rate by how much it does, and `both` does both.
    """

    learning_rate: float = 1.0
    decay: float = 70.0
    negative: int = 3
    window: int = 15
    window_decay: int = 5
    sample: float = 6e-6
    sample_decay: float = 1.9
    epochs: int = 1
    schedule: Literal["scaled", "published"] = "scaled"
    informativeness: Literal["none", "filter", "rate", "both"] = "none"


def nonce2vec(
    background: Background, evidence: Evidence, settings: NonceSettings, random: np.random.Generator
) -> Vectors:
    """Start from the sum of the subsampled context words, then take skip-gram steps."""
    from spacy_distsem.training.negative_sampling import nonce_steps

    output_weights = background.output_weights
    scaled = settings.schedule == "scaled"
    if scaled:
        evidence = evidence.take(random.permutation(len(evidence)))
    stretch = max(len(evidence) / _SCHEDULED_SENTENCES, 1) if scaled else 1
    rows = evidence.rows
    elapsed = np.repeat(np.arange(len(evidence)) / stretch, np.diff(evidence.offsets))
    rarity = (settings.sample or 1) / background.shares[rows]
    tightened = rarity * settings.sample_decay**-elapsed
    chances, later_chances = np.sqrt(rarity) + rarity, np.sqrt(tightened) + tightened
    gains = np.ones(len(rows))
    if settings.informativeness != "none":
        informative = informativeness(background, evidence)
        if settings.informativeness != "rate" and (informative > 0).any():
            chances, later_chances = chances * (informative > 0), later_chances * (informative > 0)
        if settings.informativeness != "filter":
            gains = np.expm1(np.tanh(_INFORMATIVENESS_SLOPE * informative) + 1) / np.expm1(2)

    summed = random.random(len(rows)) < chances
    # A short context can lose every word to subsampling.
    vector: Vectors = background.space.vectors[rows[summed] if summed.any() else rows].sum(axis=0)
    narrowest = min(settings.window, _NARROWEST_WINDOW)
    windows = np.maximum(settings.window - settings.window_decay * elapsed, narrowest)
    drawn = [
        np.flatnonzero(kept & (_ranks_from_term(evidence, kept) <= windows))
        for _ in range(settings.epochs)
        for kept in [random.random(len(rows)) < later_chances]
    ]
    pairs = np.concatenate(drawn)
    rates = settings.learning_rate * np.exp(-np.arange(len(pairs)) / (settings.decay * stretch))
    seed = int(random.integers(2**63))
    nonce_steps(
        vector,
        output_weights,
        rows[pairs],
        rates * gains[pairs],
        background.noise,
        settings.negative,
        seed,
    )
    if not np.abs(vector).max() < _LONGEST_VECTOR:
        raise DistsemError("Nonce2Vec diverged, and nothing was saved. Lower the learning rate.")
    return vector


def _ranks_from_term(evidence: Evidence, kept: NDArray[np.bool_]) -> NDArray[np.int64]:
    """Each word's distance from the term once subsampling has closed up the sentence."""
    distances = evidence.distances
    # A run is one side of one use of the term.
    begins = np.ones(len(kept), bool)
    begins[1:] = (distances[1:] <= distances[:-1]) | ((distances[1:] > 0) != (distances[:-1] > 0))
    begins[evidence.offsets[:-1]] = True
    run = np.cumsum(begins) - 1
    passed = np.append(0, np.cumsum(kept))
    bounds = passed[np.append(np.flatnonzero(begins), len(kept))]
    after, before = passed[1:] - bounds[run], bounds[run + 1] - passed[:-1]
    ranks: NDArray[np.int64] = np.where(distances > 0, after, before)
    return ranks


def informativeness(background: Background, evidence: Evidence) -> NDArray[np.float64]:
    """How far each word lowers the entropy of the word predicted from its context's mean vector.

    Entropy is over the background's commonest words, as a share of its greatest value.
    """
    weights = background.output_weights[:_PREDICTED_WORDS]
    gains = np.zeros(len(evidence.rows))
    for first, last in zip(evidence.offsets, evidence.offsets[1:], strict=False):
        vectors = background.space.vectors[evidence.rows[first:last]]
        whole = vectors.sum(axis=0)
        others = (whole - vectors) / max(len(vectors) - 1, 1)
        scores = np.vstack([whole / len(vectors), others]).astype(np.float32) @ weights.T
        scores -= scores.max(axis=1, keepdims=True)
        odds = np.exp(scores)
        totals = odds.sum(axis=1, dtype=np.float64)
        entropy = np.log(totals) - (odds * scores).sum(axis=1, dtype=np.float64) / totals
        gains[first:last] = (entropy[1:] - entropy[0]) / np.log(len(weights))
    return gains
