"""The words to cluster, from a table's hits or from running text."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from spacy_distsem.classes.clustered.base import Entry
from spacy_distsem.core.defaults import CORPUS_MIN_COUNT
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.corpus.layers import distinct_readings
from spacy_distsem.corpus.uses import Uses
from spacy_distsem.language.english.wordnet import OPEN_CLASSES
from spacy_distsem.language.language import Language

_ENOUGH_WORDS = 200
Reading = tuple[str, ...]


@dataclass(frozen=True)
class Vocabulary:
    """How often each word occurs, a table's lemma for it, and a text's readings of it."""

    counts: dict[Entry, int]
    lemmas: dict[Entry, str] = field(default_factory=dict)
    readings: dict[Reading, Entry] = field(default_factory=dict)


def table_vocabulary(uses: Uses, *, pos: str | None = None) -> Vocabulary:
    """Every node of a table, as the user has it."""
    readings, ids = distinct_readings(uses)
    counts: Counter[Entry] = Counter()
    lemmas: dict[Entry, str] = {}
    for (node, tag, lemma), count in sorted(zip(readings, np.bincount(ids).tolist(), strict=True)):
        entry = uses.language.key(node), tag
        if entry[0] and pos in (None, entry[1]):
            counts[entry] += count
            lemmas.setdefault(entry, lemma)
    if not counts:
        remedy = f"Give it a pos column with {pos}, or leave out --pos" if pos else "Check it"
        raise DistsemError(f"The table has no words to cluster. {remedy}.")
    return Vocabulary(dict(counts), lemmas)


def text_vocabulary(
    batches: Iterable[Uses],
    *,
    language: Language,
    pos: str | None = None,
    min_count: int | None = None,
) -> Vocabulary:
    """The lemmas of the nouns, verbs, adjectives and adverbs, or of one part of speech."""
    seen: Counter[Reading] = Counter()
    for uses in batches:
        readings, ids = distinct_readings(uses)
        seen.update(dict(zip(readings, np.bincount(ids).tolist(), strict=True)))
    counts: Counter[Entry] = Counter()
    entries: dict[Reading, Entry] = {}
    for reading, count in seen.items():
        if (entry := content_word(language, *reading)) and pos in (None, entry[1]):
            counts[entry] += count
            entries[reading] = entry
    if min_count is None:
        enough = sum(count >= CORPUS_MIN_COUNT for count in counts.values()) >= _ENOUGH_WORDS
        min_count = CORPUS_MIN_COUNT if enough else 1
    frequent = {entry: count for entry, count in counts.items() if count >= min_count}
    if not frequent:
        remedy = "Give a longer text, or lower --min-count"
        if pos and not language.has_grammar:
            remedy = "Outside English, --pos needs a corpus that has parts of speech"
        raise DistsemError(f"The corpus has no {pos or 'content'} words to cluster. {remedy}.")
    return Vocabulary(frequent, readings={r: e for r, e in entries.items() if e in frequent})


def content_word(language: Language, node: str, pos: str = "", lemma: str = "") -> Entry | None:
    """A token's lemma and part of speech; None for a function word, a name or a number."""
    word = language.read(node, pos, lemma)
    if len(word.form) < 2 and word.form.isascii():
        return None
    if word.pos:
        is_content = word.pos in OPEN_CLASSES and not word.form[0].isdigit()
        # The tagger takes *this* and *as* for adverbs now and then, and *F.3d* for a noun.
        if language.has_grammar and not lemma:
            is_particle = word.pos == "ADV" and word.form in language.function_words
            is_content &= not is_particle and "." not in word.form
    else:
        is_name = language.capitals_mark_names and not node[:1].islower()
        is_content = not (
            is_name or word.form in language.function_words or any(map(str.isdigit, word.form))
        )
    return (word.lemma, word.pos) if is_content else None
