"""What teaching knows of a word out of context: its spelling, and its place in WordNet."""

import re
from collections import defaultdict
from dataclasses import replace
from functools import lru_cache
from math import hypot

from spacy_distsem.core.coded import Positions, Vectors
from spacy_distsem.corpus.layers import likeliest_tags, read_words
from spacy_distsem.corpus.uses import Uses
from spacy_distsem.language.english.wordnet import OPEN_CLASSES, load_wordnet
from spacy_distsem.language.language import Word

_RARE_SENSE = 0.02
_ALIKE = {"PROPN": "NOUN", "AUX": "VERB"}


def taught_words(uses: Uses, shares: Vectors) -> tuple[list[Word], Positions]:
    """The distinct words, given the uses' `pos_shares`, and which of them each use is.

    Names count as nouns and auxiliaries as verbs, and built-in lemmas come before the source's, so
    that classes taught on one source suit another.
    """
    pos = likeliest_tags(shares).map(lambda tag: _ALIKE.get(tag, tag))
    lemmas = None if uses.language.has_grammar else uses.lemmas
    words, which = read_words(replace(uses, pos=pos, lemmas=lemmas))
    return [word._replace(pos=_ALIKE.get(word.pos, word.pos)) for word in words], which


def identity_of(word: Word) -> str:
    """What two uses of the same word share."""
    return f"{word.lemma} {word.pos}"


@lru_cache(maxsize=100_000)
def _ancestors(synset: int) -> list[int]:
    return load_wordnet().ancestors(synset)


def concepts_of(word: Word) -> tuple[dict[str, float], dict[int, float]]:
    """How likely the word is to fall under each supersense, and under each synset."""
    wordnet = load_wordnet()
    senses = wordnet.sense_probabilities(word.form, word.pos)
    if not senses and word.pos in OPEN_CLASSES:
        senses = wordnet.sense_probabilities(re.split("[_-]", word.form)[-1], word.pos)
    supersenses: dict[str, float] = defaultdict(float)
    synsets: dict[int, float] = defaultdict(float)
    for sense, chance in senses.items():
        supersenses[wordnet.supersense(sense)] += chance
        for ancestor in _ancestors(sense) if chance > _RARE_SENSE else ():
            synsets[ancestor] += chance
    return supersenses, synsets


def sparse_features(word: Word, synsets: dict[int, float]) -> dict[str, float]:
    """Named features. Each kind has a length that sets how far it is trusted."""
    length = hypot(*synsets.values())
    return {
        f"lemma {identity_of(word)}": 0.85,
        f"form {word.form} {word.pos}": 0.5,
        f"start {word.form[:4]}": 0.3,
        f"end {word.form[-3:]}": 0.3,
        **{f"under {synset}": 1.2 * chance / length for synset, chance in synsets.items()},
    }
