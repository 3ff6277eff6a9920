"""Lemmas and parts of speech for English without a trained pipeline, from the WordNet table."""

from functools import lru_cache

import numpy as np

from spacy_distsem.core.coded import Coded, Positions
from spacy_distsem.corpus.corpus import Corpus
from spacy_distsem.corpus.uses import uses_at
from spacy_distsem.language.english.tagger import TAG_COLUMNS, predict_pos
from spacy_distsem.language.english.wordnet import load_wordnet
from spacy_distsem.language.keys import word_key
from spacy_distsem.language.pos import UNIVERSAL_TAGS

_BLOCK = 100_000
_BE = frozenset("be am is are was were been being 'm 're 's".split())  # noqa: SIM905


def tag_parts_of_speech(corpus: Corpus, positions: Positions) -> Coded:
    """The Universal Dependencies tag at each position."""
    best = np.zeros(len(positions), np.int32)
    for first in range(0, len(positions), _BLOCK):
        block = slice(first, first + _BLOCK)
        best[block] = predict_pos(uses_at(corpus, positions[block])).argmax(axis=1)
    # The tagger calls the copula a verb, and queries are written for UD, where it is AUX.
    is_be = corpus.tokens.take(positions).apply(lambda token: word_key(token) in _BE, bool)
    best[is_be & (best == TAG_COLUMNS["VERB"])] = TAG_COLUMNS["AUX"]
    return Coded(list(UNIVERSAL_TAGS), best)


def lemmatize(tokens: Coded, pos: Coded) -> Coded:
    """WordNet's lemma for each token as that part of speech."""
    size = max(len(pos.values), 1)
    pairs, ids = np.unique(tokens.ids.astype(np.int64) * size + pos.ids, return_inverse=True)
    lemmas = Coded.of(
        _lemma(tokens.values[pair // size], pos.values[pair % size]) for pair in pairs.tolist()
    )
    return Coded(lemmas.values, lemmas.ids[ids])


@lru_cache(maxsize=200_000)
def _lemma(token: str, pos: str) -> str:
    if pos == "PROPN" or token == "I":
        return token
    key = word_key(token)
    return {"n't": "not", "an": "a"}.get(key) or load_wordnet().lemma(key, pos)
