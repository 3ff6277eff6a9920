"""Which rows to code next, and which of the coded ones are a random sample."""

import numpy as np
from scipy.special import bdtrc

from spacy_distsem.classes.fingerprints import fingerprints, mix
from spacy_distsem.classes.taught import TaughtClasses
from spacy_distsem.classes.teach_features import read_words
from spacy_distsem.coded import Coded, Mask, Positions, Vectors
from spacy_distsem.lexicon.tagger import pos_shares
from spacy_distsem.text.uses import Uses

RANDOM_EVERY = 5
_POOL = 4000
_LEAST_SAMPLE = 5
_LEAST_CODED = 0.7
_WORD_REACH = 0.5
_REACH = 2


def lottery(uses: Uses) -> Positions:
    """The rows that have a node, in a random order that depends only on what they say.

    Random suggestions follow this order. So a later run knows which coded rows were drawn at
    random without keeping any record, even if the table has been sorted since.
    """
    prints = fingerprints(uses)
    order = np.argsort(prints, kind="stable")
    repeat = np.empty(len(uses), np.int64)
    repeat[order] = np.arange(len(uses)) - np.searchsorted(prints[order], prints[order])
    order = np.argsort(mix(prints, repeat), kind="stable")
    return order[(uses.end > uses.start)[order]]


def random_sample(order: Positions, coded: Mask) -> Positions | None:
    """The coded rows at the head of the `lottery`, if there are more than chance would put there.

    The user may have skipped a few of them.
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
    shares = pos_shares(open_uses, english=classes.lang == "en")
    features, _ = classes.describer.describe(open_uses, shares)
    doubt = 1 - classes.chances(features).max(axis=1)
    doubt[classes.examples.recall(open_uses, features) >= 0] = 0
    reach = _reach(open_uses, shares, features.likeness, features.pos, classes.lang)
    is_random = np.arange(count) % RANDOM_EVERY == RANDOM_EVERY - 1
    waiting = np.ones(len(pool), bool)
    picks = []
    for draw in is_random:
        gains = waiting if draw else np.where(waiting, (reach @ doubt) * doubt, -1)
        picks.append(pick := int(gains.argmax()))
        waiting[pick] = False
        doubt *= 1 - reach[pick]
    return pool[picks], is_random


def _reach(uses: Uses, shares: Vectors, likeness: Vectors, pos: Positions, lang: str) -> Vectors:
    """How much of one row's doubt the label of another would clear up."""
    words, which = read_words(uses, shares, english=lang == "en")
    identity = Coded.of(word.identity for word in words).ids[which]
    reach: Vectors = np.maximum(likeness @ likeness.T, 0) ** _REACH
    reach *= pos[:, None] == pos
    reach *= 1 - _WORD_REACH
    reach += np.float32(_WORD_REACH) * (identity[:, None] == identity)
    return np.minimum(reach, 1, out=reach)
