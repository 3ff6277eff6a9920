"""WordNet 3.0 and SemCor's counts, from a table that `scripts/build_wordnet.py` writes.

Words are looked up in any case, with spaces or `_` between the words of a multiword entry.
Parts of speech are UD tags. A synset is a row number of the table.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from spacy_distsem.language.english.closed_classes import CLITIC_LEMMAS, CLOSED_CLASSES
from spacy_distsem.language.english.inflection import detach_endings, regular_forms

FOLDER = Path(__file__).parents[2] / "data" / "wordnet"
OPEN_CLASSES = ("NOUN", "VERB", "ADJ", "ADV")
_COLUMNS = {pos: column for column, pos in enumerate(OPEN_CLASSES)} | {"PROPN": 0, "AUX": 1}
_NUMBER = re.compile(r"[-+]?[\d.,:/]*\d")


@cache
def load_wordnet() -> "WordNet":
    """The table that ships with the package, read once."""
    with np.load(FOLDER / "wordnet.npz") as arrays:
        return WordNet(dict(arrays))


class WordNet:
    """Look-ups by word form, by lemma and by synset."""

    def __init__(self, arrays: dict[str, NDArray[np.integer]]) -> None:
        def text(name: str) -> str:
            return arrays[name].tobytes().decode()

        def offsets(name: str) -> list[int]:
            return [0, *np.cumsum(arrays[name], dtype=np.int64).tolist()]

        self.supersense_names = text("supersenses").split("\n")
        self._lemmas = text("lemmas").split("\n")
        self._lemma_rows = {lemma: row for row, lemma in enumerate(self._lemmas)}
        self._sense_offsets = offsets("sense_sizes")
        self._parent_offsets = offsets("parent_sizes")
        self._form_rows = {form: row for row, form in enumerate(text("forms").split("\n"))}
        self._exceptions: dict[str, dict[str, list[str]]] = json.loads(text("exceptions"))
        self._arrays = arrays

    # By form

    def knows(self, form: str) -> bool:
        """Whether `form` has any synset."""
        key = _key(form)
        return key in self._lemma_rows or any(self._morphy(key, pos) for pos in OPEN_CLASSES)

    def polysemy(self, form: str) -> int:
        """The number of distinct synsets, as `len(set(nltk.corpus.wordnet.synsets(form)))`."""
        if not self.knows(form):
            return 0
        key = _key(form)
        return len(
            {
                synset
                for pos in OPEN_CLASSES
                for lemma in self._morphy(key, pos)
                for synset, _ in self.senses(lemma, pos)
            }
        )

    def lemmas(self, form: str, pos: str) -> list[str]:
        """The lemmas that `form` can belong to as a `pos`, the commonest first.

        Stricter than WordNet's own rules: *hoping* is not *hop*, and *was* is no plural of *wa*.
        """
        if pos not in _COLUMNS:
            return []
        key, pos = _key(form), OPEN_CLASSES[_COLUMNS[pos]]
        if pos == "VERB" and key in CLITIC_LEMMAS:
            return [CLITIC_LEMMAS[key]]
        found = [lemma for lemma in self._morphy(key, pos) if self._inflects(lemma, key, pos)]
        return sorted(found, key=lambda lemma: -self.count(lemma, pos)) if found[1:] else found

    def lemma(self, form: str, pos: str = "") -> str:
        """The likeliest lemma, for the likeliest part of speech if none is given.

        A word that WordNet lacks is its own lemma, in lower case.
        """
        found = self.lemmas(form, pos or self.likeliest_pos(form))
        return found[0].replace("_", " ") if found else form.lower()

    def irregular(self, form: str) -> bool:
        """Whether `form` is among the irregular forms of nouns and verbs."""
        key = _key(form)
        return key in self._exceptions["NOUN"] or key in self._exceptions["VERB"]

    def pos_probabilities(self, form: str) -> dict[str, float]:
        """How likely each part of speech is for `form` out of context; empty if unknown."""
        key = _key(form)
        if key in CLOSED_CLASSES:
            return dict(CLOSED_CLASSES[key])
        if _NUMBER.fullmatch(key):
            return {"NUM": 1.0}
        if key and not any(map(str.isalnum, key)):
            return {"PUNCT": 1.0}
        # The lemmas' counts stand in for one more sighting of the form itself.
        weights = {
            pos: sum(self.count(lemma, pos) + 0.5 for lemma in lemmas)
            for pos in OPEN_CLASSES
            if (lemmas := self.lemmas(key, pos))
        }
        total = sum(weights.values())
        weights = {pos: weight / total for pos, weight in weights.items()}
        if key in self._form_rows:
            counts = self._arrays["form_counts"][self._form_rows[key]].tolist()
            weights = {pos: weight + counts[_COLUMNS[pos]] for pos, weight in weights.items()}
        total = sum(weights.values())
        return {pos: weight / total for pos, weight in weights.items()}

    def likeliest_pos(self, form: str) -> str:
        """The commonest part of speech of `form`, or "" if it is unknown."""
        shares = self.pos_probabilities(form)
        return max(shares, key=shares.__getitem__, default="")

    def sense_probabilities(self, form: str, pos: str = "") -> dict[int, float]:
        """How likely each synset is for `form`, as a `pos` or as any part of speech.

        The sum falls short of 1 by the chance that the form is a function word.
        """
        shares: dict[int, float] = defaultdict(float)
        for tag, tag_share in ({pos: 1.0} if pos else self.pos_probabilities(form)).items():
            # WordNet's order of senses breaks ties between those that SemCor never met.
            weights = [
                (synset, count + 1 / rank)
                for lemma in self.lemmas(form, tag)
                for rank, (synset, count) in enumerate(self.senses(lemma, tag), 1)
            ]
            total = sum(weight for _, weight in weights)
            for synset, weight in weights:
                shares[synset] += tag_share * weight / total
        return dict(shares)

    # By lemma

    def forms(self, lemma: str, pos: str = "") -> list[str]:
        """The lemma and its inflections, as a `pos` or as any part of speech WordNet gives it.

        Meant for matching: regular spellings that nobody uses (*goed*) are among them.
        """
        key = _key(lemma)
        found = [key]
        for tag in OPEN_CLASSES:
            if (_COLUMNS.get(pos) == _COLUMNS[tag]) if pos else self.senses(key, tag):
                candidates = self._irregular_forms[tag].get(key, []) + regular_forms(key, tag)
                found += [form for form in candidates if self._inflects(key, form, tag)]
        return [form.replace("_", " ") for form in dict.fromkeys(found)]

    def senses(self, lemma: str, pos: str) -> list[tuple[int, int]]:
        """The lemma's synsets in WordNet's order, each with its SemCor count."""
        span = self._sense_span(_key(lemma), pos)
        if span.start == span.stop:
            return []
        synsets, counts = self._arrays["sense_synsets"][span], self._arrays["sense_counts"][span]
        return list(zip(synsets.tolist(), counts.tolist(), strict=True))

    def count(self, lemma: str, pos: str) -> int:
        """How often SemCor has the lemma as a `pos`."""
        return sum(count for _, count in self.senses(lemma, pos))

    def supersenses(self, lemma: str, pos: str) -> dict[str, int]:
        """The lemma's supersenses (`noun.food`) with their counts, in the order of its senses."""
        counts: dict[str, int] = defaultdict(int)
        for synset, count in self.senses(lemma, pos):
            counts[self.supersense(synset)] += count
        return dict(counts)

    def entries(self) -> Iterator[tuple[str, str]]:
        """Every lemma, with spaces between its words, and its part of speech."""
        for cell in np.flatnonzero(self._arrays["sense_sizes"]).tolist():
            row, column = divmod(cell, len(OPEN_CLASSES))
            yield self._lemmas[row].replace("_", " "), OPEN_CLASSES[column]

    def multiwords(self) -> list[tuple[str, str]]:
        """The entries of several words, such as `("give up", "VERB")`."""
        return [(lemma, pos) for lemma, pos in self.entries() if " " in lemma]

    # By synset

    def supersense(self, synset: int) -> str:
        """The synset's lexicographer file, such as `verb.motion`."""
        return self.supersense_names[int(self._arrays["synset_supersenses"][synset])]

    def name(self, synset: int) -> str:
        """The synset's first lemma."""
        return self._lemmas[int(self._arrays["synset_names"][synset])].replace("_", " ")

    def ancestors(self, synset: int) -> list[int]:
        """The synset and all that are broader, nearest first.

        Adjectives lead through their cluster's head to its attribute (*chilly*, *cold*,
        *temperature*) or to the noun they pertain to, and adverbs to their adjective.
        """
        found = [synset]
        for current in found:
            span = slice(self._parent_offsets[current], self._parent_offsets[current + 1])
            found += [p for p in self._arrays["parents"][span].tolist() if p not in found]
        return found

    def _sense_span(self, key: str, pos: str) -> slice:
        if key not in self._lemma_rows or pos not in _COLUMNS:
            return slice(0, 0)
        cell = self._lemma_rows[key] * len(OPEN_CLASSES) + _COLUMNS[pos]
        return slice(self._sense_offsets[cell], self._sense_offsets[cell + 1])

    def _lists(self, key: str, pos: str) -> bool:
        return key in self._lemma_rows and (span := self._sense_span(key, pos)).stop > span.start

    def _morphy(self, key: str, pos: str) -> list[str]:
        stems = self._exceptions[pos].get(key) or detach_endings(key, pos)
        if not stems:
            return [key] if self._lists(key, pos) else []
        return [stem for stem in dict.fromkeys([key, *stems]) if self._lists(stem, pos)]

    def _inflects(self, lemma: str, key: str, pos: str) -> bool:
        if key == lemma:
            return True
        if key in self._exceptions[pos]:
            return lemma in self._exceptions[pos][key]
        if key in CLOSED_CLASSES and pos not in CLOSED_CLASSES[key]:
            return False
        # *singed* belongs to *singe*, because *sing* has a past of its own.
        irregular = pos == "VERB" and lemma in self._irregular_forms[pos]
        if irregular and key == lemma + "ed" and self._lists(lemma + "e", pos):
            return False
        return key in regular_forms(lemma, pos)

    @cached_property
    def _irregular_forms(self) -> dict[str, dict[str, list[str]]]:
        forms: dict[str, dict[str, list[str]]] = {pos: {} for pos in OPEN_CLASSES}
        for pos, exceptions in self._exceptions.items():
            for form, lemmas in exceptions.items():
                for lemma in lemmas:
                    forms[pos].setdefault(lemma, []).append(form)
        return forms


def _key(word: str) -> str:
    return word.lower().replace(" ", "_").replace("’", "'")
