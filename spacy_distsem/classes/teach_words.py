"""What teaching knows of a word out of context: its spelling, and its place in WordNet."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from math import hypot
from typing import NamedTuple

import numpy as np

from spacy_distsem.coded import Vectors
from spacy_distsem.lexicon.wordnet import OPEN_CLASSES, load_wordnet
from spacy_distsem.text.keys import word_key

_RARE_SENSE = 0.02
_SENSES_OF_A_NAME = 3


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
        f"lemma {word.identity}": 0.7,
        f"form {word.form} {word.pos}": 0.4,
        f"start {word.form[:4]}": 0.25,
        f"end {word.form[-3:]}": 0.25,
        **{f"under {synset}": chance / length for synset, chance in synsets.items()},
    }


class LabelNames:
    """Reads labels as words: `FOOD` or `temperature` names a supersense or a WordNet synset."""

    def __init__(self, labels: list[str]) -> None:
        wordnet = load_wordnet()
        self.words = [re.findall(r"[^\W\d_]{3,}", label.lower()) for label in labels]
        self._supersenses: dict[str, list[int]] = defaultdict(list)
        self._synsets: dict[int, list[int]] = defaultdict(list)
        self._names_supersense = np.zeros(len(labels), bool)
        for label, words in enumerate(self.words):
            lemmas = {wordnet.lemma(word, "NOUN") for word in words} | set(words)
            for supersense in wordnet.supersense_names:
                if supersense.partition(".")[2] in lemmas:
                    self._supersenses[supersense].append(label)
                    self._names_supersense[label] = True
            for synset in set(_first_senses(lemmas)):
                self._synsets[synset].append(label)

    def __bool__(self) -> bool:
        return bool(self._supersenses or self._synsets)

    def chances(
        self, pos: str, supersenses: dict[str, float], synsets: dict[int, float]
    ) -> Vectors:
        """How likely a word with these `concepts_of` is to be what each label names."""
        chances = np.zeros(len(self.words), np.float32)
        for synset in synsets.keys() & self._synsets.keys():
            for label in self._synsets[synset]:
                chances[label] = max(chances[label], synsets[synset])
        if pos in ("NOUN", "VERB"):
            chances[self._names_supersense] = 0
        for supersense, chance in supersenses.items():
            for label in self._supersenses.get(supersense, ()):
                chances[label] += chance
        return chances


def _first_senses(lemmas: Iterable[str]) -> list[int]:
    senses = (load_wordnet().senses(lemma, pos) for lemma in lemmas for pos in OPEN_CLASSES)
    return [synset for each in senses for synset, _ in each[:_SENSES_OF_A_NAME]]
