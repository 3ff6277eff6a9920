"""A vector for any word: its own, or else one from its lemma, its parts or its spelling."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from spacy_distsem.core.coded import Vectors
from spacy_distsem.corpus.uses import Uses
from spacy_distsem.language.english.wordnet import OPEN_CLASSES, load_wordnet
from spacy_distsem.language.keys import word_key
from spacy_distsem.vectors.contexts import context_vectors
from spacy_distsem.vectors.space import Space, unit_rows

FEWEST_CONTEXTS = 5
_SHORTEST_STEM = 4
_LONGEST_WORD = 60
_RESPELLINGS = (("our", "or"), (r"is(?=e|ing|a)", "iz"), ("re$", "er"), ("[ao]e", "e"), ("ll", "l"))
_PREFIX = re.compile("^(?:un|non|over|under|super|semi|ultra|hyper|dis|mis|pre|re|in|im|ir|il)")
_SUFFIX = re.compile("(?:ish|ness|less|like|ful|some|able|ous|ive|ing|est|ed|er|ly|al|ic|y|s)$")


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


def estimate(word: str, space: Space, *, lang: str, lemma: str = "", pos: str = "") -> Estimate:
    """The best that a space knows of a word. `pos` is a UD tag."""
    if (row := space.find(word)) >= 0:
        return Estimate((row,), "space")
    lemmas = [lemma] if lemma else []
    if lang == "en":
        tags = [pos] if pos in OPEN_CLASSES else OPEN_CLASSES
        lemmas += [found for tag in tags for found in load_wordnet().lemmas(word, tag)]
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
        for relatives in _relatives(word.lower(), lang):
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


def context_estimates(batches: Iterable[Uses], space: Space) -> dict[str, Vectors]:
    """A unit vector for each node that has enough different contexts, by its key."""
    sums: defaultdict[str, Vectors] = defaultdict(lambda: np.zeros(space.dim, np.float32))
    contexts: Counter[str] = Counter()
    for uses in batches:
        vectors = context_vectors(uses, space)
        keys = uses.nodes.map(word_key)
        # Sorted and distinct, so that neither the rows' order nor repeated rows count.
        distinct = np.unique(np.column_stack([keys.ids, vectors])[vectors.any(axis=1)], axis=0)
        for row in distinct:
            sums[keys.values[int(row[0])]] += row[1:]
            contexts[keys.values[int(row[0])]] += 1
    return {key: unit_rows(sums[key]) for key in sums if contexts[key] >= FEWEST_CONTEXTS}


def _relatives(word: str, lang: str) -> Iterator[tuple[str, ...]]:
    """Other spellings of the word, then what it is derived from or made of, the closest first."""
    decomposed = unicodedata.normalize("NFD", word)
    if (bare := "".join(c for c in decomposed if not unicodedata.combining(c))) != word:
        yield (bare,)
    if len(word) <= _SHORTEST_STEM:
        return
    halves = [(word[:i], word[i:]) for i in range(_SHORTEST_STEM, len(word) - _SHORTEST_STEM + 1)]
    if lang != "en":
        yield from ((word[:-cut],) for cut in (1, 2, 3) if len(word) - cut > _SHORTEST_STEM)
        yield from halves
        return
    respelt = [(re.sub(british, american, word),) for british, american in _RESPELLINGS]
    stems = list(_stems(word))
    stems += [shorter for stem in stems for shorter in _stems(stem)]
    # Wikipedia has a name for nearly any four letters, so a stem must be a dictionary word.
    for relatives in [*respelt, *((stem,) for stem in stems), *halves]:
        if all(map(load_wordnet().knows, relatives)):
            yield relatives


def _stems(word: str) -> Iterator[str]:
    stem = _SUFFIX.sub("", word)
    stems = [_PREFIX.sub("", word), stem, f"{stem}e", re.sub("i$", "y", stem)]
    stems.append(re.sub(r"(.)\1$", r"\1", stem))
    return (each for each in stems if _SHORTEST_STEM <= len(each) < len(word) + (stem != word))
