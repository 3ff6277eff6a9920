"""A term's vector from its contexts in the corpus and from what is known of its name."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from spacy_distsem.core.coded import Ids, Vectors
from spacy_distsem.corpus.terms import Term
from spacy_distsem.terms.background import Background, Evidence
from spacy_distsem.vectors.contexts import nearness
from spacy_distsem.vectors.space import unit_rows

_MAP_WEIGHT = 0.5
_CONJUNCT_WEIGHT = 4
_NEIGHBORS = 30
# The neighbours' weight, and the number of contexts at which it has halved.
_NEIGHBOR_WEIGHT, _NEIGHBOR_CONTEXTS = 1.5, 12
# In a smaller space, a word's nearest neighbours are mostly unrelated to it.
_FEWEST_WORDS_FOR_NEIGHBORS = 5_000
_HEAD_WEIGHT = 2.0
_FORM_WEIGHT = 0.5
# Cosines between contexts and general usage: a word's own contexts mostly reach the first, and
# another word's mostly stay below the second.
_SAME_SENSE, _OTHER_SENSE = 0.5, 0.2
_EARLY_SHARE, _LATE_SHARE, _NEW_SENSE_SHARE = 0.3, 0.2, 0.4
_LATE_CONTEXTS = 40


@dataclass(frozen=True)
class GeneralUsage:
    """What the background alone says of a term.

    Attributes:
        direction: A unit vector from the mean word, or zeros.
        reliability: 1 if the background knows all the term's words, and less for a guess from
            spelling.
    """

    direction: Vectors
    reliability: float


def general_usage(background: Background, term: Term) -> GeneralUsage:
    """The term's own vector, or else its words', of which the head counts double."""
    space, centre = background.space, background.mean_word
    words = [term.name] if term.name in space else re.findall(r"[^\s_-]+", term.name)
    head = words.index("of", 1) - 1 if "of" in words[1:] else len(words) - 1
    total, known, whole = np.zeros(space.dim, np.float32), 0.0, 0.0
    for place, word in enumerate(words):
        weight = _HEAD_WEIGHT if place == head and background.language.has_grammar else 1.0
        if (row := space.find(word)) >= 0:
            weight *= float(background.weights[row])
            vector, reliability = unit_rows(space.vectors[row] - centre), 1.0
            forms = background.own_rows(term if len(words) == 1 else Term(word))
            if place == head and len(forms := forms[forms != row]):
                vector = vector + _FORM_WEIGHT * unit_rows(space.vectors[forms.min()] - centre)
        else:
            vector = background.spelling.estimate(word, centre) / background.typical_length
            reliability = min(float(vector @ vector), 0.9)
        total += weight * reliability * unit_rows(vector)
        known, whole = known + weight * reliability, whole + weight
    return GeneralUsage(unit_rows(total), known / whole if whole else 0.0)


def corpus_usage(
    background: Background, evidence: Evidence, groups: NDArray[np.bool_], own_rows: Ids
) -> Vectors:
    """A unit vector from each group of contexts alone.

    It joins the à la carte estimate with the vector from which skip-gram would have predicted
    these contexts, as far as the space supports them. It is then drawn towards its nearest common
    words, which removes much of the noise in a few contexts. `own_rows` are not among them.
    """
    space = background.space
    means = background.context_means(evidence, groups, _emphasis(background, evidence))
    estimates = contexts = unit_rows(means @ space.vectors - background.expected_context)
    if space.output_weights is not None and space.counts is not None:
        expected, inverse = background.inversion
        estimates = unit_rows((means @ space.output_weights - expected) @ inverse)
    if space.alacarte is not None:
        estimates = unit_rows(estimates + _MAP_WEIGHT * unit_rows(contexts @ space.alacarte[0]))
    if len(space) < _FEWEST_WORDS_FOR_NEIGHBORS:
        return estimates
    first, words = background.content_words
    cosines = estimates @ words.T
    cosines[:, own_rows[(own_rows >= first) & (own_rows < first + len(words))] - first] = -1
    nearest = np.sort(np.argpartition(cosines, -_NEIGHBORS)[:, -_NEIGHBORS:])
    pull = _NEIGHBOR_WEIGHT / (1 + groups.sum(axis=1, dtype=np.float32) / _NEIGHBOR_CONTEXTS)
    return unit_rows(estimates + pull[:, None] * unit_rows(words[nearest].sum(axis=1)))


def _emphasis(background: Background, evidence: Evidence) -> Vectors:
    """Favour the words next to the term or coordinated with it, and temper long sentences."""
    rows, distances = evidence.rows, evidence.distances
    emphasis = nearness(distances)
    if conjunctions := background.language.conjunctions:
        joins = np.isin(rows, background.space.rows(conjunctions))
        conjuncts = np.where(distances > 0, np.roll(joins, 1), np.roll(joins, -1))
        emphasis[conjuncts & (np.abs(distances) == 2)] *= _CONJUNCT_WEIGHT
    weights = background.weights[rows] * nearness(distances) * emphasis
    masses = np.add.reduceat(weights, evidence.offsets[:-1])
    emphasis /= np.repeat(np.sqrt(masses), np.diff(evidence.offsets))
    return emphasis


def corpus_share(contexts: int, agreement: float, reliability: float) -> float:
    """The corpus's weight in a blend, from 0 to 1.

    For a known word it starts at 0.15 and approaches 0.5, or 0.9 if the contexts do not fit its
    general usage, as their cosine `agreement` shows. The less reliable the name, the higher it is.
    """
    novelty = min(max((_SAME_SENSE - agreement) / (_SAME_SENSE - _OTHER_SENSE), 0), 1)
    late = (_LATE_SHARE + _NEW_SENSE_SHARE * novelty) / (contexts + _LATE_CONTEXTS)
    share = contexts * (_EARLY_SHARE / (contexts + 1) + late)
    return share / (share + (1 - share) * reliability)


def blend(corpus: Vectors, contexts: int, general: GeneralUsage) -> tuple[Vectors, float]:
    """The blended unit vector, and the corpus's share in it."""
    share = corpus_share(contexts, float(corpus @ general.direction), general.reliability)
    return unit_rows(share * corpus + (1 - share) * general.direction), share
