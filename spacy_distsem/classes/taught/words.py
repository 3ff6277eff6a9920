"""What teaching knows of a word out of context: its spelling, and its place in WordNet."""

import re
from collections import defaultdict
from functools import lru_cache
from math import hypot
from typing import NamedTuple

from spacy_distsem.language.english.wordnet import OPEN_CLASSES, load_wordnet
from spacy_distsem.language.keys import word_key

_RARE_SENSE = 0.02


class Word(NamedTuple):
    """A node's key, its lemma and its UD part of speech, which may be ""."""

    form: str
    lemma: str
    pos: str

    @property
    def identity(self) -> str:
        """What two uses of the same word share."""
        return f"{self.lemma} {self.pos}"


@lru_cache(maxsize=200_000)
def word_of(node: str, lemma: str, pos: str, english: bool) -> Word:
    """Names count as nouns and auxiliaries as verbs, since tagsets disagree about them."""
    form, pos = word_key(node), {"PROPN": "NOUN", "AUX": "VERB"}.get(pos, pos)
    # Ours even where the source has one, so that sources with and without lemmas agree.
    return Word(form, word_key(load_wordnet().lemma(form, pos) if english else lemma or form), pos)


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
        f"lemma {word.identity}": 0.85,
        f"form {word.form} {word.pos}": 0.5,
        f"start {word.form[:4]}": 0.3,
        f"end {word.form[-3:]}": 0.3,
        **{f"under {synset}": 1.2 * chance / length for synset, chance in synsets.items()},
    }
