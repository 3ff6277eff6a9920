"""The one chain to a word's vector: its own, or else its lemma's, its parts' or a relative's."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from spacy_distsem.core.coded import Vectors
from spacy_distsem.core.defaults import LANG
from spacy_distsem.language.english.wordnet import OPEN_CLASSES
from spacy_distsem.language.language import Language, language_for
from spacy_distsem.vectors.space import Space, unit_rows

_LONGEST_WORD = 60


@dataclass(frozen=True)
class Estimate:
    """The rows of a space that stand for a word, and why: space, lemma, parts or spelling."""

    rows: tuple[int, ...] = ()
    source: str = ""

    def average(self, table: Vectors, *, unit: bool = False) -> Vectors:
        """The mean of the rows of `table`. Rarer words, which come later, count more."""
        weights = np.log(np.array(self.rows, np.float32) + 2) ** 2
        rows = table[list(self.rows)]
        mean: Vectors = weights @ (unit_rows(rows) if unit else rows) / weights.sum()
        return mean

    def describe(self, space: Space) -> str:
        """For instance `lemma: cold`. A word with its own vector needs no description."""
        if self.source in ("", "space"):
            return self.source
        return f"{self.source}: {', '.join(space.words[row] for row in self.rows)}"


def estimate(
    word: str, space: Space, *, lang: str | None = None, lemma: str = "", pos: str = ""
) -> Estimate:
    """The best that a space knows of a word. `lang` is the space's by default."""
    if (row := space.find(word)) >= 0:
        return Estimate((row,), "space")
    language = language_for(lang or space.lang or LANG)
    lemmas = [*filter(None, [lemma]), *language.lemmas(word, pos if pos in OPEN_CLASSES else "")]
    for row in map(space.find, lemmas):
        if row >= 0:
            return Estimate((row,), "lemma")
    parts = [part for part in re.split(r"[\s_/‐-―-]+", word) if part]
    if len(parts) > 1:
        estimates = [estimate(part, space, lang=lang) for part in parts]
        # The known parts alone may be far from the whole: "non" says nothing of "non-blorfish".
        if all(each.rows for each in estimates):
            return Estimate(tuple(row for each in estimates for row in each.rows), "parts")
    elif word.isalpha() and len(word) <= _LONGEST_WORD:
        for relatives in _relatives(language.lower(word), language):
            rows = tuple(map(space.find, relatives))
            if min(rows) >= 0:
                return Estimate(rows, "spelling")
    return Estimate()


def estimated_vectors(estimates: Sequence[Estimate], space: Space) -> Vectors:
    """A unit vector for each estimate, or zeros for an empty one."""
    vectors = np.zeros((len(estimates), space.dim), np.float32)
    for number, each in enumerate(estimates):
        if each.rows:
            vectors[number] = each.average(space.vectors, unit=True)
    return unit_rows(vectors)


def _relatives(word: str, language: Language) -> Iterator[tuple[str, ...]]:
    decomposed = unicodedata.normalize("NFD", word)
    if (bare := "".join(c for c in decomposed if not unicodedata.combining(c))) != word:
        yield (bare,)
    yield from language.relatives(word)
