"""Senses in running text: which words to look at, and relabelling a corpus for training."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from spacy_distsem.core.coded import Coded
from spacy_distsem.core.defaults import LANG, SENSE_WORDS
from spacy_distsem.corpus.corpus import Corpus
from spacy_distsem.corpus.keyed import KeyedText
from spacy_distsem.corpus.uses import uses_at
from spacy_distsem.language.language import Language, language_for
from spacy_distsem.vectors.space import Space
from spacy_distsem.word_senses.induction import FEWEST_USES
from spacy_distsem.word_senses.inventory import collect, induce
from spacy_distsem.word_senses.reader import SenseReader


def content_words(
    counts: Mapping[str, int], language: Language, most: int, fewest: int = FEWEST_USES
) -> list[str]:
    """The commonest nouns, verbs and adjectives, as far as the language can tell them."""
    words: list[str] = []
    for word in sorted(counts, key=lambda word: (-counts[word], word)):
        if len(words) == most or counts[word] < fewest:
            break
        if len(word) > 2 and word.replace("_", "").isalpha():
            read = language.read(word)
            if read.pos in ("NOUN", "VERB", "ADJ", "") and read.form not in language.function_words:
                words.append(word)
    return words


def possible_homonyms(
    counts: Mapping[str, int], language: Language, fewest: int = FEWEST_USES
) -> list[str]:
    """The common words to look at when none are named.

    The contexts of verbs, adjectives and names fall apart by topic while their meaning stays the
    same. So a wordnet serves to leave these out, with the nouns that have one sense.
    """
    words = content_words(counts, language, SENSE_WORDS, fewest)
    if (wordnet := language.wordnet) is None:
        return words
    return [w for w in words if language.read(w).pos == "NOUN" and wordnet.polysemy(w) > 1]


def split_senses(
    text: KeyedText,
    space: Space,
    words: Iterable[str] | None = None,
    *,
    lang: str = LANG,
    seed: int,
) -> tuple[KeyedText, dict[str, list[str]]]:
    """Give each sense of a word its own key, such as `bank_1` and `bank_2`.

    Args:
        space: Vectors for the words of the contexts.
        words: The keys to look at; by default the `possible_homonyms`.

    Returns:
        The relabelled text, and the new keys of each word that was split. A use with no known
        word in its sentence goes to the commonest sense.
    """
    keys = text.keys
    if words is None:
        words = possible_homonyms(keys.tally(), language_for(lang), fewest=3 * FEWEST_USES)
    corpus = Corpus(
        lang, [], keys, np.zeros(0, np.int64), text.sentence_offsets, text.document_offsets
    )
    uses = uses_at(corpus, np.flatnonzero(keys.apply(set(words).__contains__, bool)))
    reader = SenseReader.of(space)
    induced = (
        replace(each, senses=each.senses.clip(0))
        for each in induce(uses, uses.nodes, reader, seed=seed)
    )
    senses, labels = collect(induced, uses, reader)
    ids = keys.ids.copy()
    ids[uses.start] = len(keys.values) + labels.ids
    relabelled = Coded([*keys.values, *labels.values], ids).map(str).take(slice(None))
    split = {word: each.labels(word) for word, each in senses.divisions.items() if each.count > 1}
    return replace(text, keys=relabelled), split
