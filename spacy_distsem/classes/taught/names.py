"""What the labels' own names say about which words belong to them."""

import re
from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from spacy_distsem.classes.taught.words import concepts_of
from spacy_distsem.core.coded import Coded, Vectors
from spacy_distsem.language.english.wordnet import OPEN_CLASSES, load_wordnet
from spacy_distsem.language.language import Language, Word
from spacy_distsem.vectors.space import Space, unit_rows
from spacy_distsem.vectors.uses import word_vectors

_SENSES_OF_A_NAME = 3
_COMMON_WORDS = 8000
_LEAST_POS_SHARE = 0.3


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


def name_maps(labels: list[str], space: Space, language: Language) -> Vectors:
    """Two linear maps from a word's vector, with a 1 appended, to a score for each label.

    The first gives nearness to the label's name and to the common words that WordNet puts under
    it. The second predicts `LabelNames.chances` from the vector, which evens out WordNet's quirks
    and reaches the words that it lacks.

    Returns:
        Shape (2, open classes and then any other part of speech, dim + 1, labels).
    """
    names = LabelNames(labels)
    maps = np.zeros((2, len(OPEN_CLASSES) + 1, space.dim + 1, len(labels)), np.float32)
    maps[0, :, :-1] = 0.5 * word_vectors(Coded.of(map(" ".join, names.words)), space).T
    common = space.words[:_COMMON_WORDS] if language.wordnet and names else []
    shares = list(map(load_wordnet().pos_probabilities, common))
    for number, pos in enumerate(OPEN_CLASSES):
        forms = [
            w for w, own in zip(common, shares, strict=True) if own.get(pos, 0) > _LEAST_POS_SHARE
        ]
        if forms:
            chances = np.array([names.chances(pos, *concepts_of(Word(w, w, pos))) for w in forms])
            vectors = with_constant(word_vectors(Coded.of(forms), space))
            sums = vectors.T @ chances
            maps[0, number, :-1] += unit_rows(sums[:-1].T).T
            maps[1, number] = np.linalg.solve(vectors.T @ vectors + 3 * np.eye(len(sums)), sums)
    return maps


def with_constant(vectors: Vectors) -> Vectors:
    """The vectors with a column of ones appended."""
    return np.pad(vectors, [(0, 0), (0, 1)], constant_values=1)
