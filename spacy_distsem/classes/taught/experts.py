"""Several views of which label a use has. Cross-validation decides how far to trust each."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from spacy_distsem.classes.learners import fit_network, fit_ridge, run_network
from spacy_distsem.classes.taught.features import NO_POS, Features
from spacy_distsem.core.coded import Mask, Positions, Vectors, ranges

# What each of `Experts.opinions` tends to be worth. With few coded rows the blend stays near this.
USUAL_WEIGHTS = {
    "word": 0.9,
    "use": 0.9,
    "network": 0.15,
    "same word": 0.8,
    "same word in context": 0.8,
    "part of speech": 2.5,
    "typical": 2.5,
    "spread": 0.45,
    "lexicon": 0.5,
    "lexicon for a new word": 0.2,
}
_PRIOR_TRUST = 0.6
_CONTEXT_SCALE = 0.6


@dataclass(frozen=True, eq=False)
class Experts:
    """Everything that is learned from the labels of some coded rows.

    Attributes:
        pos_counts: Shape (parts of speech + 1, labels).
        pair_words, pair_labels, pair_counts: The (word, label) pairs that were coded, by word.
        pair_slots: For a word with several labels, each pair's row in `pair_weights`; else -1.
        pair_weights: Weights on the context, then a bias, that favour the pair's label.
    """

    pos_counts: Vectors
    word_dense: Vectors
    word_sparse: Vectors
    use_dense: Vectors
    use_sparse: Vectors
    use_bias: Vectors
    hidden: Vectors
    hidden_bias: Vectors
    output: Vectors
    pair_words: Positions
    pair_labels: Positions
    pair_counts: Vectors
    pair_slots: Positions
    pair_weights: Vectors

    @classmethod
    def fit(cls, features: Features, truth: Positions, *, seed: int) -> "Experts":
        """Learn from the rows of `features`, whose labels' numbers are `truth`."""
        label_count = features.named.shape[1]
        targets = np.eye(label_count, dtype=np.float32)[truth]
        pos_counts = np.eye(NO_POS + 1, dtype=np.float32)[features.pos].T @ targets
        residual = targets - _prior(features, pos_counts)
        word = fit_ridge(features.word, features.sparse, residual)

        inputs = _inputs(features)
        mean = inputs.mean(axis=0)
        inputs -= mean
        hidden, bias, output = fit_network(inputs, targets, seed=seed)
        bias -= mean @ hidden
        scale = np.repeat([1, _CONTEXT_SCALE], [features.word.shape[1], features.context.shape[1]])
        inputs *= scale
        dense, sparse = fit_ridge(inputs, features.sparse, targets - targets.mean(axis=0))
        dense *= scale[:, None]
        use_bias = targets.mean(axis=0) - mean @ dense

        pairs, counts = np.unique(features.identity * label_count + truth, return_counts=True)
        words, labels = np.divmod(pairs, label_count)
        ambiguous = np.bincount(words)[words] > 1
        weights = [np.zeros((0, features.context.shape[1] + 1), np.float32)]
        for identity in np.unique(words[ambiguous]).tolist():
            rows = np.flatnonzero(features.identity == identity)
            own = targets[np.ix_(rows, labels[words == identity])]
            weights.append(_fit_word(features.context[rows], own))
        slots = np.where(ambiguous, np.cumsum(ambiguous) - 1, -1)
        return cls(
            pos_counts,
            *word,
            dense,
            sparse,
            use_bias,
            hidden,
            bias,
            output,
            words,
            labels,
            counts.astype(np.float32),
            slots,
            np.vstack(weights),
        )

    @property
    def coded_labels(self) -> Mask:
        """The labels that some row had."""
        return np.asarray(self.pos_counts.any(axis=0))

    def same_word_counts(self, features: Features) -> Vectors:
        """Shape (uses, labels): how often each use's word was coded with each label."""
        rows, pairs = self._pairs(features)
        counts = np.zeros_like(features.named)
        counts[rows, self.pair_labels[pairs]] = self.pair_counts[pairs]
        return counts

    def opinions(self, features: Features) -> Iterator[Vectors]:
        """Scores of shape (uses, labels), in the order of `USUAL_WEIGHTS`."""
        prior = _prior(features, self.pos_counts)
        shares = prior + features.word @ self.word_dense + features.sparse @ self.word_sparse
        yield np.log(np.maximum(shares, 0) + 0.05)
        inputs = _inputs(features)
        yield inputs @ self.use_dense + features.sparse @ self.use_sparse + self.use_bias
        yield run_network(inputs, (self.hidden, self.hidden_bias, self.output))
        counts = self.same_word_counts(features)
        totals = counts.sum(axis=1, keepdims=True)
        yield counts / (totals + 1)
        yield self._in_context(features)
        yield (self.pos_counts > 0).astype(np.float32)[features.pos]
        yield features.typical / (totals + 1) ** 0.5
        yield np.log(np.maximum(features.spread, 0) + 0.05) / (totals + 1) ** 0.5
        listed = np.log(features.listed + 0.01)
        yield listed
        yield listed * (totals == 0)

    def _pairs(self, features: Features) -> tuple[Positions, Positions]:
        """Each use's row, once for every coded pair of its word, and those pairs."""
        first = np.searchsorted(self.pair_words, features.identity)
        counts = np.searchsorted(self.pair_words, features.identity, side="right") - first
        return np.repeat(np.arange(len(features)), counts), ranges(first, counts)

    def _in_context(self, features: Features) -> Vectors:
        scores = np.zeros_like(features.named)
        ambiguous = self.pair_words[self.pair_slots >= 0]
        order = np.argsort(features.identity, kind="stable")
        identities = features.identity[order]
        for identity in np.intersect1d(ambiguous, identities).tolist():
            rows = order[slice(*np.searchsorted(identities, [identity, identity + 1]))]
            pairs = slice(*np.searchsorted(self.pair_words, [identity, identity + 1]))
            weights = self.pair_weights[self.pair_slots[pairs]].T
            shifts = features.context[rows] @ weights[:-1] + weights[-1]
            scores[np.ix_(rows, self.pair_labels[pairs])] = shifts
        return scores


def _inputs(features: Features) -> Vectors:
    return np.hstack([features.word, features.context])


def _prior(features: Features, pos_counts: Vectors) -> Vectors:
    """What the labels' names and the lexicon suggest, which the word's ridge then corrects."""
    prior: Vectors = np.maximum(features.named * (pos_counts > 0)[features.pos], features.listed)
    return _PRIOR_TRUST * prior


def _fit_word(contexts: Vectors, targets: Vectors) -> Vectors:
    """For one word: how its context shifts each of its labels from that label's usual share."""
    mean = contexts.mean(axis=0)
    nothing = csr_array((len(contexts), 0), dtype=np.float32)
    weights, _ = fit_ridge(0.7 * (contexts - mean), nothing, targets - targets.mean(axis=0))
    return np.float32(0.7) * np.vstack([weights, -mean @ weights], dtype=np.float32).T
