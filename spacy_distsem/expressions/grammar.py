"""Whether a sequence of English words is plausibly an expression, judged without a parse."""

import re
from functools import lru_cache

import numpy as np

from spacy_distsem.core.coded import Mask, Positions, Vectors
from spacy_distsem.corpus.corpus import Corpus
from spacy_distsem.corpus.layers import pos_shares
from spacy_distsem.corpus.uses import uses_at
from spacy_distsem.language.english.closed_classes import (
    CLOSED_CLASSES,
    PARTICLES,
    POSSESSIVES,
    PREPOSITIONS,
)
from spacy_distsem.language.english.wordnet import load_wordnet
from spacy_distsem.language.keys import is_word, word_key
from spacy_distsem.language.pos import TAG_COLUMNS

# A token's kind is a letter: determiner, object pronoun, either (her, this), adverb, modifier,
# noun, noun or modifier, hyphen, "of", and anything else.
_KINDS = ".doerjnb-fx"
_OBJECTS = frozenset({"me", "you", "him", "it", "us", "them", "thee"})
_MODIFIERS = r"(?:[rjnb]-?)*"
_NOUN_PHRASE = rf"(?:[oe]e?|[de]{{0,2}}{_MODIFIERS}d?{_MODIFIERS}[nb])"
# What may stand in a gap, then "/", then the kind of token after the word that closes it.
_GAPS = {
    "particle": rf"(?:{_NOUN_PHRASE}r?|r)/[.xrf]|[oe]/[^d]",
    "preposition": r"r/.",
    "complement": rf"(?:{_NOUN_PHRASE}|r)/.",
    "object": rf"[oe]?[de]?{_MODIFIERS}/[^nb-]",
    "article": rf"{_NOUN_PHRASE}/.",
    "noun": rf"{_MODIFIERS}[jnb]/[^nb-]",
    "none": r"(?!)",
}
GAP_TYPES = tuple(_GAPS)
LONGEST_GAP = 4


def gap_type(slots: tuple[str, ...], place: int) -> str:
    """What may stand before slot `place` of a verbal expression."""
    word, is_last = slots[place][1:], place == len(slots) - 1
    if word == "one's":
        return "article"  # the owner: *pull the old man's leg*
    if place > 1:
        return "noun" if word not in CLOSED_CLASSES and word not in PARTICLES else "none"
    if word in PARTICLES or word in PREPOSITIONS:
        return "complement" if not is_last else "particle" if word in PARTICLES else "preposition"
    if word in CLOSED_CLASSES:
        return "article" if word == "a" else "none"
    return "object" if _kind(word) in "nb" else "complement"


def gaps_fit(corpus: Corpus, types: Positions, start: Positions, end: Positions) -> Mask:
    """Whether the tokens from `start` to `end` can fill a gap of each of the `GAP_TYPES`."""
    limit = corpus.sentence_offsets[corpus.sentence_of(start) + 1]
    positions = np.column_stack([start[:, None] + np.arange(LONGEST_GAP), end + 1])
    inside = positions < np.column_stack([*[end] * LONGEST_GAP, limit])
    kinds = np.zeros(positions.shape, np.int64)
    tokens = corpus.tokens.take(positions[inside])
    kinds[inside] = tokens.apply(lambda token: _KINDS.index(_kind(token)), np.int64)
    shape = (len(GAP_TYPES), *[len(_KINDS)] * (LONGEST_GAP + 1))
    codes, which = np.unique(np.ravel_multi_index((types, *kinds.T), shape), return_inverse=True)
    rows = np.transpose(np.unravel_index(codes, shape)).tolist()
    return np.array([_fits(*row) for row in rows], bool)[which]


@lru_cache(maxsize=100_000)
def _fits(gap: int, *kinds: int) -> bool:
    *inside, following = (_KINDS[kind] for kind in kinds)
    spelt = f"{''.join(inside).rstrip('.')}/{following}"
    return re.fullmatch(_GAPS[GAP_TYPES[gap]], spelt) is not None


@lru_cache(maxsize=200_000)
def _kind(token: str) -> str:
    key = word_key(token)
    if not is_word(key):
        return "-" if key == "-" else "x"
    if key in _OBJECTS or key.endswith(("self", "selves", "thing", "body", "yone", "meone")):
        return "o"
    if key in ("her", "this", "that", "these", "those", "all", "some", "one"):
        return "e"
    shares = load_wordnet().pos_probabilities(key) or {"NOUN": 1.0}
    if key in POSSESSIVES or key == "'s" or shares.get("DET", 0) > 0.5:
        return "d"
    if key in CLOSED_CLASSES and "NUM" not in shares:
        return "f" if key == "of" else "x"
    if shares.get("ADV", 0) > 0.5:
        return "r"
    nominal = shares.get("NOUN", 0) > 0.1
    if shares.get("ADJ", 0) + shares.get("NUM", 0) > 0.3:
        return "b" if shares.get("NOUN", 0) > 0.4 else "j"
    return "n" if nominal else "x"


def tag_shares(corpus: Corpus, positions: Positions, *tags: str) -> Vectors:
    """How likely each token is to have one of the tags, by the corpus's own if it has any."""
    distinct, which = np.unique(positions, return_inverse=True)
    if not len(distinct):
        return np.zeros(0, np.float32)
    shares = pos_shares(uses_at(corpus, distinct))
    summed: Vectors = shares[:, [TAG_COLUMNS[tag] for tag in tags]].sum(axis=1)[which]
    return summed
