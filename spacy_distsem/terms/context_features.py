"""The six features by which Meyer et al. (section 3.3) describe a context."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from spacy_distsem.core.coded import Coded, Ids, Positions
from spacy_distsem.core.defaults import Preset
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.corpus.corpus import Corpus
from spacy_distsem.corpus.terms import TermMatcher
from spacy_distsem.language.language import language_for
from spacy_distsem.terms.contexts import find_contexts
from spacy_distsem.vectors.space import Space

FEATURES = ("frequency", "polysemy", "entropy", "words", "unique_words", "type_token_ratio")

Measures = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Reference:
    """How frequent and how polysemous each word is in general usage.

    Attributes:
        frequencies: Each word's share of a reference corpus.
        synsets: Each word's number of synsets. None means the built-in table for English, and
            for another language that polysemy is unknown.
    """

    lang: str
    frequencies: Mapping[str, float]
    synsets: Mapping[str, int] | None = None

    def frequency(self, key: str) -> float:
        """A word's relative frequency; 0 if the reference corpus lacks it."""
        return self.frequencies.get(key, 0.0)

    def polysemy(self, key: str) -> float:
        """A word's number of synsets; NaN if there is no wordnet."""
        if self.synsets is not None:
            return self.synsets.get(key, 0)
        wordnet = language_for(self.lang).wordnet
        return wordnet.polysemy(key) if wordnet else float("nan")


def relative_frequencies(space: Space) -> dict[str, float]:
    """Each word's share of the corpus on which a space was trained, whatever its case."""
    if space.counts is None:
        raise DistsemError(
            "This space has no word counts to serve as reference frequencies. Give one that "
            "`distsem train` made, or `en`."
        )
    keys = Coded.of(map(space.language.key, space.words))
    shares = np.bincount(keys.ids, space.counts) / space.counts.sum()
    return dict(zip(keys.values, shares.tolist(), strict=True))


def context_features(
    words: Coded, frequency: Measures, polysemy: Measures, offsets: Positions
) -> Measures:
    """The features of each context, in the order of `FEATURES`; NaN for the mean of no words.

    Entropy is the sum of -p ln p over a context's n words, divided by ln(n + 1). The paper gives
    no formula; this is the one that its authors used.

    Args:
        words: The contexts' words, end to end, with their `frequency` and `polysemy`.
        offsets: Where each context starts, and where the last ends.
    """
    lengths = np.diff(offsets)
    owners = np.repeat(np.arange(len(lengths)), lengths)

    def total(values: Measures) -> Measures:
        return np.bincount(owners, values, len(lengths)).astype(float)

    surprise = -frequency * np.log(np.where(frequency > 0, frequency, 1))
    width = max(len(words.values), 1)
    unique = np.bincount(np.unique(owners * width + words.ids) // width, minlength=len(lengths))
    sizes = np.where(lengths > 0, lengths, np.nan)
    means = total(frequency) / sizes, total(polysemy) / sizes, total(surprise) / np.log(sizes + 1)
    return np.column_stack([*means, lengths, unique, unique / sizes])


def term_context_features(
    corpus: Corpus, terms: TermMatcher, reference: Reference, preset: Preset
) -> tuple[Measures, Ids]:
    """The features of each sentence that holds a term, without that term; and the term's number.

    A sentence counts once for each different term in it, unless no other word is left.
    """
    contexts = find_contexts(corpus, terms, preset=preset).contexts
    words = contexts.words.map(corpus.language.key)
    measures = words.apply(reference.frequency, float), words.apply(reference.polysemy, float)
    return context_features(words, *measures, contexts.offsets), contexts.term
