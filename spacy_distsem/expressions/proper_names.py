"""Names of several words, such as *San Francisco*, found by their capitals."""

import re

import numpy as np

from spacy_distsem.core.coded import Coded, offsets_of, ranges
from spacy_distsem.corpus.corpus import Corpus
from spacy_distsem.expressions.occurrences import Occurrences
from spacy_distsem.language.english.closed_classes import CLOSED_CLASSES
from spacy_distsem.language.english.wordnet import load_wordnet
from spacy_distsem.language.keys import word_key

# N: a name wherever it stands. C: a capitalised common word. A: an acronym. l: a lower-case
# content word. The others join a name's words.
_NAME = re.compile(r"[NC](?:[-&so]?[NC]|A)+|A[NC]+|N(?=s[^lNC])s")
_JOINING = {"-": "-", "&": "&", "'s": "s", "of": "o"}


def find_names(corpus: Corpus) -> Occurrences:
    """Runs of capitalised words. A common word's capital says nothing in a heading or at the
    start of a sentence."""
    kinds = corpus.tokens.apply(lambda token: ord(_kind(token)), np.uint8)
    offsets = corpus.sentence_offsets
    is_running = np.diff(offsets_of(kinds == ord("l"))[offsets]) > 0
    has_name = np.diff(offsets_of(kinds == ord("N"))[offsets]) > 0
    unsure = np.repeat(~is_running & ~has_name, np.diff(offsets))
    firsts = offsets[:-1][np.diff(offsets) > 1]
    unsure[firsts[~np.isin(kinds[firsts + 1], [ord("C")])]] = True
    kinds[unsure & (kinds == ord("C"))] = ord(" ")
    spelt = np.insert(kinds, offsets[1:], ord("\n")).tobytes().decode()
    spans = np.array([match.span() for match in _NAME.finditer(spelt)], np.int64).reshape(-1, 2)
    spans -= np.searchsorted(offsets[1:] + np.arange(len(offsets) - 1), spans[:, :1])
    start, end = spans.T
    return Occurrences(
        Coded.of(corpus.quote(start, end)),
        Coded(["PROPN"], np.zeros(len(start), np.int32)),
        ranges(start, end - start),
        offsets_of(end - start),
    )


def _kind(token: str) -> str:
    key = word_key(token)
    if key in _JOINING:
        return _JOINING[key]
    if key in CLOSED_CLASSES or not token[0].isalpha():
        return " "
    if not token[0].isupper():
        return "l"
    if token.isupper() and "." not in token:
        return "A"
    wordnet = load_wordnet()
    is_common = any(
        wordnet.count(lemma, pos)
        for pos in wordnet.pos_probabilities(key)
        for lemma in wordnet.lemmas(key, pos)
    )
    return "C" if is_common and not token.endswith(".") else "N"
