"""The words to cluster, from a table's hits or from running text."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache, lru_cache

import numpy as np

from spacy_distsem.classes.clustered.base import Entry
from spacy_distsem.core.coded import Coded, Ids
from spacy_distsem.core.defaults import CORPUS_MIN_COUNT
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.corpus.around import distinct_pairs
from spacy_distsem.corpus.uses import Uses
from spacy_distsem.language.english.wordnet import OPEN_CLASSES, load_wordnet
from spacy_distsem.language.keys import word_key
from spacy_distsem.language.pos import universal_pos

_ENOUGH_WORDS = 200
Reading = tuple[str, str, str]


@dataclass(frozen=True)
class Vocabulary:
    """How often each word occurs, a table's lemma for it, and a text's readings of it."""

    counts: dict[Entry, int]
    lemmas: dict[Entry, str] = field(default_factory=dict)
    readings: dict[Reading, Entry] = field(default_factory=dict)


def distinct_readings(uses: Uses) -> tuple[list[Reading], Ids]:
    """The different (node, tag, lemma) triples as written, and which of them each use is."""
    tagged, which = distinct_pairs(uses.nodes, uses.pos)
    numbers = Coded(list(map(str, range(len(tagged)))), which.astype(np.int32))
    pairs, which = distinct_pairs(numbers, uses.lemmas)
    return [(*tagged[int(number)], lemma) for number, lemma in pairs], which.astype(np.int32)


def table_vocabulary(uses: Uses, *, pos: str | None = None) -> Vocabulary:
    """Every node of a table, as the user has it."""
    readings, ids = distinct_readings(uses)
    counts: Counter[Entry] = Counter()
    lemmas: dict[Entry, str] = {}
    for (node, tag, lemma), count in sorted(zip(readings, np.bincount(ids).tolist(), strict=True)):
        entry = word_key(node), universal_pos(tag, node)
        if entry[0] and pos in (None, entry[1]):
            counts[entry] += count
            lemmas.setdefault(entry, lemma)
    if not counts:
        remedy = f"Give it a pos column with {pos}, or leave out --pos" if pos else "Check it"
        raise DistsemError(f"The table has no words to cluster. {remedy}.")
    return Vocabulary(dict(counts), lemmas)


def text_vocabulary(
    batches: Iterable[Uses], *, lang: str, pos: str | None = None, min_count: int | None = None
) -> Vocabulary:
    """The lemmas of a text's nouns, verbs, adjectives and adverbs, or of one part of speech."""
    seen: Counter[Reading] = Counter()
    for uses in batches:
        readings, ids = distinct_readings(uses)
        seen.update(dict(zip(readings, np.bincount(ids).tolist(), strict=True)))
    counts: Counter[Entry] = Counter()
    entries: dict[Reading, Entry] = {}
    for reading, count in seen.items():
        if (entry := content_word(*reading, lang)) and pos in (None, entry[1]):
            counts[entry] += count
            entries[reading] = entry
    if min_count is None:
        enough = sum(count >= CORPUS_MIN_COUNT for count in counts.values()) >= _ENOUGH_WORDS
        min_count = CORPUS_MIN_COUNT if enough else 1
    frequent = {entry: count for entry, count in counts.items() if count >= min_count}
    if not frequent:
        remedy = "Give a longer text, or lower --min-count"
        if pos and lang != "en":
            remedy = "Outside English, --pos needs a corpus that has parts of speech"
        raise DistsemError(f"The corpus has no {pos or 'content'} words to cluster. {remedy}.")
    return Vocabulary(frequent, readings={r: e for r, e in entries.items() if e in frequent})


@lru_cache(maxsize=20_000)
def content_word(node: str, tag: str, lemma: str, lang: str) -> Entry | None:
    """A token's lemma and part of speech; None for a function word, a name or a number.

    What the text's annotation leaves open, WordNet settles for English.
    """
    key, pos = word_key(node), universal_pos(tag, node) if tag else ""
    if len(key) < 2 and key.isascii():
        return None
    if lang == "en":
        pos = pos or load_wordnet().likeliest_pos(key)
        lemma = lemma or (load_wordnet().lemma(key, pos) if pos in OPEN_CLASSES else "")
        if not pos and not node[0].islower():
            return None
    if pos and pos not in OPEN_CLASSES:
        return None
    if not pos and (key in _stop_words(lang) or any(map(str.isdigit, key))):
        return None
    return word_key(lemma) or key, pos


@cache
def _stop_words(lang: str) -> set[str]:
    from spacy.util import get_lang_class

    return get_lang_class(lang).Defaults.stop_words
