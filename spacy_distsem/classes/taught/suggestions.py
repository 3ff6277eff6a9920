"""Which rows to code next, and which of the coded ones are a random sample."""

import numpy as np
from scipy.special import bdtrc

from spacy_distsem.classes.taught.fingerprints import Hashes, fingerprints, mix
from spacy_distsem.classes.taught.tagger import TaughtClasses
from spacy_distsem.classes.taught.words import taught_words
from spacy_distsem.core.coded import Coded, Mask, Positions, Vectors
from spacy_distsem.corpus.layers import pos_shares
from spacy_distsem.corpus.uses import Uses
from spacy_distsem.vectors.uses import context_vectors, word_vectors

RANDOM_EVERY = 5
_POOL = 4000
_LEAST_SAMPLE = 5
_LEAST_CODED = 0.7
_SHARPNESS = 6
_CONTEXT_PER_CODING = 0.3


def lottery(uses: Uses) -> tuple[Positions, Hashes]:
    """The rows that have a node, in a random order that depends only on what they say.

    Random suggestions follow this order. Each row's ticket, which sets its place, is given too:
    by that a later run knows the row again, even if the table has been sorted since.
    """
    prints = fingerprints(uses)
    order = np.argsort(prints, kind="stable")
    repeat = np.empty(len(uses), np.int64)
    repeat[order] = np.arange(len(uses)) - np.searchsorted(prints[order], prints[order])
    tickets = mix(prints, repeat)
    order = np.argsort(tickets, kind="stable")
    return order[(uses.end > uses.start)[order]], tickets


def drawn_sample(tickets: Hashes, drawn: list[int], coded: Mask) -> Positions | None:
    """The coded rows among those whose tickets were `drawn`, if there are enough to score."""
    rows = np.flatnonzero(np.isin(tickets, np.array(drawn, np.uint64)) & coded)
    return rows if len(rows) >= _LEAST_SAMPLE else None


def random_sample(order: Positions, coded: Mask) -> Positions | None:
    """The coded rows at the head of the `lottery`, if there are more than chance would put there.

    They are a random sample, however they came to be coded. The user may have skipped a few.
    """
    done = coded[order]
    size = int(np.argmax(np.cumsum(done - _LEAST_CODED))) + 1
    found = int(done[:size].sum())
    if found < _LEAST_SAMPLE or bdtrc(found - 1, size, done.mean()) > 1e-3:
        return None
    return order[:size][done[:size]]


def suggest(
    classes: TaughtClasses, uses: Uses, order: Positions, coded: Mask, count: int
) -> tuple[Positions, Mask]:
    """Up to `count` uncoded rows, the most useful first, and which of them are random draws.

    A useful row stands for many uncertain rows that are like it and unlike the earlier picks.
    """
    pool = order[~coded[order]][: max(_POOL, count)]
    count = min(count, len(pool))
    if not count:
        return pool[:0], np.zeros(0, bool)
    open_uses = uses.take(pool)
    shares = pos_shares(open_uses)
    features, _ = classes.describer.describe(open_uses, shares)
    doubt = 1 - classes.chances(features).max(axis=1)
    doubt[classes.examples.recall(open_uses, features) >= 0] = 0
    times_coded = classes.experts.same_word_counts(features).sum(axis=1)
    # A new word is worth coding in a typical use, and a coded one only in a doubtful use.
    worth = np.where(times_coded > 0, 2 * doubt, 1)
    doubt /= 1 + times_coded
    reach = _reach(open_uses, shares, times_coded, classes)
    is_random = np.arange(count) % RANDOM_EVERY == RANDOM_EVERY - 1
    waiting = np.ones(len(pool), bool)
    picks = []
    for draw in is_random:
        gains = waiting if draw else np.where(waiting, worth * (reach @ doubt), -1)
        picks.append(pick := int(gains.argmax()))
        waiting[pick] = False
        doubt *= 1 - reach[pick]
    return pool[picks], is_random


def _reach(uses: Uses, shares: Vectors, times_coded: Vectors, classes: TaughtClasses) -> Vectors:
    """How much of each row's doubt (column) the label of another (row) would clear up.

    The words must be alike. The more often a word has been coded, the more its contexts must be.
    """
    space = classes.describer.space
    words, which = taught_words(uses, shares)
    lemmas, pos = Coded.of(word.lemma for word in words), Coded.of(word.pos for word in words).ids
    vectors = word_vectors(lemmas, space)
    alike = np.clip(vectors @ vectors.T, 0, 1) ** _SHARPNESS
    alike[lemmas.ids[:, None] == lemmas.ids] = 1
    alike *= pos[:, None] == pos
    contexts = context_vectors(uses, space)
    by_word = 1 / (1 + _CONTEXT_PER_CODING * times_coded)
    reach: Vectors = np.clip(contexts @ contexts.T, 0, 1)
    reach *= 1 - by_word
    reach += by_word
    reach *= alike[np.ix_(which, which)]
    return reach
