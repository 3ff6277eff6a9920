"""Telling text in another language from text that merely has rare words.

Low coverage alone proves nothing. Foreign running text also lacks the space's commonest words,
and a foreign word list is also spelt unlike the space's words, or has vectors that lie among those
of foreign function words. The thresholds were set on word lists and text in 13 languages.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from spacy_distsem.core.coded import Ids, Vectors
from spacy_distsem.core.defaults import LANG
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.language.keys import word_key
from spacy_distsem.vectors.space import Space, unit_rows

_LETTERS = re.compile(r"[^\W\d_]+")
_SAMPLE = 5_000
# A space of fewer words is a list of terms, which says little about a language.
_SMALLEST_VOCABULARY = 2_000
_COMMON_WORDS = 200
_FEWEST_TOKENS = 20
_FEWEST_UNKNOWN = 3
_MODEL_WORDS = 20_000
_ORDER = 4
_FOREIGN_FUNCTION_WORDS = (
    "der die und das ein eine nicht ist zur von",
    "le les et du des une sur pour dans est",
    "el los las del una por que y",
    "il della di delle che nel per",
    "da dos uma não em",
    "het een van voor op",
    "och en av för på og",
    "ad cum quod et non sunt",
)


def require_same_language(
    space: Space, words: list[str], context: Iterable[str], lang: str | None
) -> None:
    """Refuse words, or the running text around them, that are not in the space's language."""
    # The default language is no statement by the user.
    if lang and space.lang not in (None, "xx") and lang.lower() not in (LANG, "xx", space.lang):
        raise _error(space, f"its language is given as {lang!r}")
    if len(space) < _SMALLEST_VOCABULARY:
        return
    tokens = list(islice(_letter_runs(context), _SAMPLE))
    if len(tokens) >= _FEWEST_TOKENS:
        rows = space.rows(tokens)
        known, common = np.mean(rows >= 0), np.mean((rows >= 0) & (rows < _COMMON_WORDS))
        # An English space knows much simple German or French, from quotations and names.
        foreign = _known_as_foreign(space, rows[rows >= _COMMON_WORDS]) / len(tokens)
        varied = len(set(rows[rows >= _COMMON_WORDS])) + (known < 1) >= _FEWEST_UNKNOWN
        if varied and foreign >= 0.3 and (share := foreign + 1 - known) >= 0.55:
            raise _error(space, f"{share:.0%} of its running words are unknown or foreign")
        if common >= 0.25:
            return
        distinct = list(dict.fromkeys(tokens))
        is_suspect = known < 0.75 and common < 0.2 and len(distinct) >= _FEWEST_TOKENS // 2
        if is_suspect and (_starts_with_function_words(space) or _is_foreign(space, distinct)):
            raise _error(
                space,
                f"the space knows {known:.0%} of its running words, and its commonest words "
                "hardly occur",
            )
    sample = list(dict.fromkeys(_letter_runs(words[:: len(words) // _SAMPLE + 1])))
    if _is_foreign(space, sample):
        unknown = [word for word in sample if word not in space]
        raise _error(
            space,
            f"{len(unknown):,} of {len(sample):,} words are unknown and look foreign "
            f"({', '.join(unknown[:5])})",
        )


def _starts_with_function_words(space: Space) -> bool:
    """Not so if the space is in alphabetical order, or was trained without its stop words."""
    if space.counts is None:
        return is_english(space.words)
    return bool(space.counts[:_COMMON_WORDS].sum() > 0.35 * space.counts.sum())


def _error(space: Space, evidence: str) -> DistsemError:
    language = {None: "", "en": " (English)"}.get(space.lang, f" ({space.lang})")
    return DistsemError(
        f"The input does not seem to be in the space's language{language}: {evidence}. Give "
        "vectors of its own language with --space, or make some with `distsem train --lang`."
    )


def _letter_runs(texts: Iterable[str]) -> Iterator[str]:
    for text in texts:
        yield from _LETTERS.findall(word_key(text))


def _is_foreign(space: Space, words: list[str]) -> bool:
    rows = space.rows(words)
    known = rows[rows >= 0]
    if len(words) - len(known) < _FEWEST_UNKNOWN or len(known) >= 0.8 * len(words):
        return False
    strangeness = _strangeness(space, words)
    if strangeness > 0.55 + 1 / math.sqrt(len(words)):
        return True
    return strangeness > 0.2 and _known_as_foreign(space, known) >= max(2, 0.3 * len(known))


def _known_as_foreign(space: Space, rows: Ids) -> int:
    """How many of these words an English space has met mostly in foreign quotations and names."""
    anchors = [np.setdiff1d(space.rows(words.split()), [-1]) for words in _FOREIGN_FUNCTION_WORDS]
    anchors = [found for found in anchors if len(found) > 2]
    if not anchors or not is_english(space.words):
        return 0
    mean = space.vectors[:_MODEL_WORDS].mean(axis=0)
    poles = unit_rows(np.array([unit_rows(space.vectors[a] - mean).mean(axis=0) for a in anchors]))

    def foreignness(vectors: Vectors) -> Vectors:
        cosines: Vectors = (unit_rows(vectors - mean) @ poles.T).max(axis=1)
        return cosines

    usual = np.quantile(foreignness(space.vectors[:: len(space) // _SAMPLE + 1]), 0.85)
    return int((foreignness(space.vectors[rows]) > usual).sum())


def is_english(words: list[str]) -> bool:
    """Whether a vocabulary, commonest words first, is that of English text."""
    return {"the", "of", "and"} <= set(words[:_COMMON_WORDS])


def _strangeness(space: Space, words: list[str]) -> float:
    """Nats a letter by which `words` are more surprising than the space's own words.

    The model is of letter n-grams in the space's commonest words, with Witten-Bell smoothing.
    """
    own = list(dict.fromkeys(_letter_runs(space.words[:_MODEL_WORDS])))
    held_out = own[len(own) // 2 :: 20]
    grams = Counter(gram for word in set(own).difference(held_out) for gram in _grams(word))
    counts: Counter[str] = Counter()
    for gram, count in grams.items():
        for start in range(_ORDER):
            counts[gram[start:]] += count
    seen: Counter[str] = Counter()
    kinds = Counter(gram[:-1] for gram in counts)
    for gram, count in counts.items():
        seen[gram[:-1]] += count

    def surprise(sample: list[str]) -> float:
        logs = []
        for gram in (gram for word in sample for gram in _grams(word)):
            chance = 0.001
            for start in reversed(range(_ORDER)):
                if kind := kinds[history := gram[start:-1]]:
                    chance = (counts[gram[start:]] + kind * chance) / (seen[history] + kind)
            logs.append(math.log(chance))
        return -sum(logs) / max(len(logs), 1)

    return surprise(words) - surprise(held_out)


def _grams(word: str) -> list[str]:
    padded = f"{' ' * (_ORDER - 1)}{word} "
    return [padded[start : start + _ORDER] for start in range(len(word) + 1)]
