"""Tokenise only the text around a word which the queries require.

Tokenising is most of the cost of a search, and looking for a string is almost free.
"""

import re
import unicodedata
from collections.abc import Collection, Sequence
from itertools import islice

import numpy as np

from spacy_distsem.core.coded import Positions, offsets_of, run_of
from spacy_distsem.corpus.corpus import Corpus
from spacy_distsem.corpus.document import Document
from spacy_distsem.corpus.sentences import find_sentence_starts, layout_breaks, sentence_offsets
from spacy_distsem.language.keys import cased_key
from spacy_distsem.language.language import language_for
from spacy_distsem.query.conditions import listed_words
from spacy_distsem.query.syntax import Choice, Node, Pattern, Repeat, Series, Test, Token

# The sentence splitter needs a sample of each text, to judge whether it uses capitals.
_ALWAYS_READ = 10_000
_ASCII = bytes(range(128))
_MOST_STRINGS = 50
_WORD_LENGTH = 6
_DOT_ABOVE = "\u0307"


def required_strings(pattern: Pattern) -> set[str] | None:
    """Lower-case strings of which every match holds one, or None if there are no such."""
    match pattern:
        case Token(Test("word", expression, ignore_accents=False)):
            runs = [
                re.findall(r"[^\W_]+", _folded(cased_key(word)))
                for word in listed_words(expression)
            ]
            return {max(run, key=len) for run in runs} if runs and all(runs) else None
        case Series(parts):
            options = filter(None, map(required_strings, parts))
            return max(options, key=lambda strings: min(map(len, strings)), default=None)
        case Choice(parts):
            each = list(map(required_strings, parts))
            return set().union(*filter(None, each)) if all(each) else None
        case Node(part):
            return required_strings(part)
        case Repeat(part, least) if least:
            return required_strings(part)
    return None


def _folded(text: str) -> str:
    """Lower case for any language, with the offsets kept: I, İ and ı all become i."""
    return text.replace("İ", "i").replace("ı", "i").lower()


def skim(
    documents: Sequence[Document],
    lang: str,
    strings: Collection[str],
    *,
    margin: int,
    paragraphs: bool,
) -> Corpus | None:
    """A corpus of the `margin` words around each of `strings`, or around its whole paragraph.

    Tokens keep their true offsets in the whole documents. None means that this is no shortcut.
    """
    if len(strings) > _MOST_STRINGS or any(document.annotation for document in documents):
        return None
    if max(len(document.text) for document in documents) <= _ALWAYS_READ:
        return None
    breaks = [layout_breaks(document.text) for document in documents]
    stretches = [
        (number, start, end)
        for number, document in enumerate(documents)
        for start, end in _stretches(
            document.text, strings, margin, breaks[number] if paragraphs else None
        )
    ]
    tokens, starts = language_for(lang).tokenize(
        "\n".join(documents[n].text[s:e] for n, s, e in stretches)
    )
    numbers, firsts, lasts = np.array(stretches).T
    joined_starts = offsets_of(lasts - firsts + 1)
    stretch_offsets = np.searchsorted(starts, joined_starts)
    starts += np.repeat(firsts - joined_starts[:-1], np.diff(stretch_offsets))
    offsets = stretch_offsets[np.searchsorted(numbers, np.arange(len(documents) + 1))]

    begins = np.append(find_sentence_starts(tokens, starts, offsets, []), False)
    for first, last, found in zip(offsets, offsets[1:], breaks, strict=False):
        begins[first + np.searchsorted(starts[first:last], found)] = True
    return Corpus(lang, list(documents), tokens, starts, sentence_offsets(begins[:-1]), offsets)


def _stretches(
    text: str, strings: Collection[str], margin: int, breaks: Positions | None
) -> list[tuple[int, int]]:
    lowered = _folded(text)
    if not all(map(str.isascii, strings)) and not unicodedata.is_normalized("NFC", text):
        return [(0, len(text))]
    # A ligature or a soft hyphen may hide a word from the search, but not from the query.
    unusual = set(text.encode(errors="ignore").translate(None, _ASCII).decode())
    hiding = {c for c in unusual if c == _DOT_ABOVE or (not c.isspace() and len(cased_key(c)) != 1)}
    # One string at a time is found several times as fast as a choice of them.
    found = (m.start() for s in (*strings, *hiding) for m in re.finditer(re.escape(s), lowered))
    most = len(text) // (2 * max(margin, 1) * _WORD_LENGTH)
    firsts = np.sort([0, *islice(found, most + 1)])
    if len(firsts) > most + 1:
        return [(0, len(text))]
    lasts = np.maximum(firsts, min(_ALWAYS_READ, len(text)))
    if breaks is not None:
        bounds = np.concatenate([[0], breaks, [len(text)]])
        firsts = bounds[run_of(bounds[:-1], firsts)]
        lasts = bounds[run_of(bounds[:-1], lasts) + 1]
    words = re.compile(rf"(?:\s*+\S++){{0,{margin}}}")
    backwards = text[::-1]

    def past_margin(string: str, start: int) -> int:
        found = words.match(string, start)
        return found.end() if found else start

    stretches = [(0, 0)]
    for first, last in zip(firsts.tolist(), lasts.tolist(), strict=True):
        start, end = len(text) - past_margin(backwards, len(text) - first), past_margin(text, last)
        if start <= stretches[-1][1]:
            start = stretches.pop()[0]
        stretches.append((start, end))
    return stretches
