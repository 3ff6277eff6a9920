"""A frozen space as the learners use it, and a term's contexts in that space's words."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from spacy_distsem.core.coded import Ids, Positions, Vectors, offsets_of, ranges
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.corpus.terms import Term
from spacy_distsem.language.language import Language, language_for
from spacy_distsem.terms.contexts import Contexts
from spacy_distsem.vectors.contexts import FOR_TERMS, nearness
from spacy_distsem.vectors.space import Space, unit_rows
from spacy_distsem.vectors.spelling import SpellingModel

_WHITENING_RIDGE = 3.0
_COMMON_WORDS = 20_000
_FUNCTION_WORDS = 200
_REGISTER_SHARE = 0.5
# A much smaller corpus than this is mostly the terms' own contexts.
_REGISTER_WORDS = 50_000


@dataclass(frozen=True, eq=False)
class Evidence:
    """One term's contexts, none of them empty, as rows of the background; see `Contexts`."""

    rows: Ids
    distances: Ids
    offsets: Positions

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def take(self, chosen: Positions) -> "Evidence":
        """The chosen contexts, in that order."""
        lengths = np.diff(self.offsets)[chosen]
        slots = ranges(self.offsets[chosen], lengths)
        return Evidence(self.rows[slots], self.distances[slots], offsets_of(lengths))


@dataclass(frozen=True, eq=False)
class Background:
    """A space, and what is computed from it once for all terms.

    Attributes:
        corpus_words: How often each word occurs in the corpus that is learned from, if known.
    """

    space: Space
    lang: str
    corpus_words: Mapping[str, int] = field(default_factory=dict)

    @property
    def language(self) -> Language:
        """The object for `lang`."""
        return language_for(self.lang)

    def own_rows(self, term: Term) -> Ids:
        """The rows of a term and its forms, which must not count as evidence from the corpus."""
        rows = self.space.rows(replace(term, lang=self.lang).spellings())
        return rows[rows >= 0]

    def evidence(self, contexts: Contexts, terms: list[Term]) -> list[Evidence]:
        """Each term's contexts, without the words that the background lacks."""
        rows = self.space.rows(contexts.words.values)[contexts.words.ids]
        every = Evidence(rows, contexts.distances, contexts.offsets)
        found = []
        for term, chosen in zip(terms, contexts.by_term(len(terms)), strict=True):
            own = every.take(chosen)
            known = (own.rows >= 0) & ~np.isin(own.rows, self.own_rows(term))
            offsets = np.unique(offsets_of(known)[own.offsets])
            found.append(Evidence(own.rows[known], own.distances[known], offsets))
        return found

    def context_means(
        self, evidence: Evidence, groups: NDArray[np.bool_], emphasis: Vectors | None = None
    ) -> sparse.csr_array:
        """For each group of contexts (a row of `groups`), each word's share of their weight.

        `emphasis` scales the weight of each running word.
        """
        weights = self.weights[evidence.rows] * nearness(evidence.distances)
        if emphasis is not None:
            weights *= emphasis
        numbers, slots = np.nonzero(np.repeat(groups, np.diff(evidence.offsets), axis=1))
        totals = np.bincount(numbers, weights[slots], len(groups)).astype(np.float32)
        bounds = numbers.searchsorted(np.arange(len(groups) + 1))
        cells = (weights[slots] / totals[numbers], evidence.rows[slots], bounds)
        return sparse.csr_array(cells, shape=(len(groups), len(self.space)))

    def distinctive(self, vectors: Vectors) -> Vectors:
        """Unit vectors without the direction that all contexts share, which inflates cosines."""
        common = unit_rows(self.usual_context)
        return unit_rows(vectors - (vectors @ common)[..., None] * common)

    @property
    def output_weights(self) -> Vectors:
        """Skip-gram's context weights, which Nonce2Vec cannot do without."""
        if self.space.output_weights is None or self.space.counts is None:
            raise DistsemError(
                "Nonce2Vec trains against a space's output weights, and this space has none: "
                "only `en` and the skip-gram spaces of `distsem train` do. Give one of those, or "
                "choose the method blend, alacarte or additive."
            )
        return self.space.output_weights

    @cached_property
    def noise(self) -> NDArray[np.int32]:
        """The table from which negatives are drawn."""
        from spacy_distsem.training.negative_sampling import noise_table

        assert self.space.counts is not None
        return noise_table(self.space.counts)

    @cached_property
    def shares(self) -> NDArray[np.float64]:
        """Each word's share of running text."""
        return FOR_TERMS.shares(self.space)

    @cached_property
    def weights(self) -> Vectors:
        """How much each word counts as context."""
        return FOR_TERMS.weights(self.space)

    @cached_property
    def mean_word(self) -> Vectors:
        """The mean of all vectors."""
        mean: Vectors = self.space.vectors.mean(axis=0, dtype=np.float64).astype(np.float32)
        return mean

    @cached_property
    def typical_length(self) -> float:
        """How far a word usually lies from the mean word."""
        sample = self.space.vectors[:: max(len(self.space) // _COMMON_WORDS, 1)]
        return float(np.linalg.norm(sample - self.mean_word, axis=1).mean())

    @cached_property
    def _usual_weights(self) -> Vectors:
        weights: Vectors = (self.shares * self.weights).astype(np.float32)
        return weights / np.float32(weights.sum())

    @cached_property
    def usual_context(self) -> Vectors:
        """The context vector of a word that tells nothing about its contexts."""
        return self._usual_weights @ self.space.vectors

    @cached_property
    def corpus_counts(self) -> NDArray[np.float64]:
        """`corpus_words` for each row."""
        rows, counts = self.space.rows(self.corpus_words), np.array([*self.corpus_words.values()])
        return np.bincount(rows[rows >= 0], counts[rows >= 0], len(self.space)).astype(float)

    @cached_property
    def _expected_weights(self) -> Vectors:
        """Up to halfway from the usual context words to those of the corpus at large."""
        counts = self.corpus_counts
        share = _REGISTER_SHARE * counts.sum() / (counts.sum() + _REGISTER_WORDS)
        own = counts * self.weights / (counts @ self.weights or 1)
        weights: Vectors = ((1 - share) * self._usual_weights + share * own).astype(np.float32)
        return weights

    @cached_property
    def expected_context(self) -> Vectors:
        """`usual_context` in this corpus, whose register would otherwise make all terms alike."""
        return self._expected_weights @ self.space.vectors

    @cached_property
    def inversion(self) -> tuple[Vectors, Vectors]:
        """The expected output weights, and the map from a departure from them to a word vector.

        Skip-gram makes a word's mean output weights depart by about Cov @ vector, where Cov is
        their covariance in running text. The map is its regularised inverse.
        """
        usual = self._usual_weights @ self.output_weights
        weights = np.sqrt(self._usual_weights[:_COMMON_WORDS, None])
        centred = (self.output_weights[:_COMMON_WORDS] - usual) * weights
        covariance = (centred.T @ centred).astype(np.float64)
        ridge = _WHITENING_RIDGE * np.trace(covariance) / len(covariance) + 1e-12
        inverse = np.linalg.inv(covariance + ridge * np.eye(len(covariance)))
        return self._expected_weights @ self.output_weights, inverse.astype(np.float32)

    @cached_property
    def content_words(self) -> tuple[int, Vectors]:
        """The first row of the common content words, and their centred unit vectors."""
        vectors = self.space.vectors[_FUNCTION_WORDS:_COMMON_WORDS]
        return _FUNCTION_WORDS, unit_rows(vectors - vectors.mean(axis=0))

    @cached_property
    def spelling(self) -> SpellingModel:
        """The model of how spelling predicts a vector."""
        return SpellingModel(self.space)
