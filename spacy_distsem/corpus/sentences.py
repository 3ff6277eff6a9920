"""Sentence boundaries from punctuation and layout, with hard-wrapped lines read as one."""

from collections.abc import Sequence
from functools import cache
from itertools import accumulate

import numpy as np

from spacy_distsem.core.coded import Coded, Mask, Positions, offsets_of, run_of

# Text without punctuation or line breaks is cut here, so that a context stays local.
LONGEST_SENTENCE = 1000

_CLOSING = frozenset(")]}”’»›」』）")
_CLOSING_IF_ATTACHED = frozenset("\"'_*“‘«")
_CONTINUING = frozenset(",;:")
_LINE_WIDTHS = range(40, 136)
_FILLED_SHARE = 0.8


@cache
def _full_stops() -> str:
    from spacy.pipeline import Sentencizer

    return "".join(Sentencizer.default_punct_chars) + "…"


def layout_breaks(text: str) -> Positions:
    """The character offsets of the line breaks that end a sentence or a heading.

    A blank line always does. A single break does not if the text is hard-wrapped there, or if the
    next line goes on in lower case. In text with no punctuation, each line is a sentence unless
    the lines are filled to a margin.
    """
    lines = text.splitlines(keepends=True)
    ends = offsets_of(list(map(len, lines)))[1:-1]
    trimmed = list(map(str.rstrip, lines))
    widths = np.fromiter(map(len, trimmed), np.int64, len(lines))
    joined = (widths[:-1] > 0) & (widths[1:] > 0)
    if not joined.any():
        return ends
    stripped = list(map(str.lstrip, trimmed))
    if len(lines) >= 20 and all(n * 20 < len(lines) for n in accumulate(map(text.count, ".?!。"))):
        return ends[~_filled_to_margin(stripped, widths, joined)]
    stops = {"", *_full_stops()}
    stopped = np.array([line[-1:] in stops for line in stripped[:-1]])
    runs_on = np.array([line[:1].islower() for line in stripped[1:]]) & ~stopped
    width = int(np.quantile(widths[:-1][joined], 0.9))
    full = widths[:-1] >= 0.7 * width
    wrapped = width in _LINE_WIDTHS and full[joined].mean() > 0.6 > stopped[joined].mean()
    breaks: Positions = ends[~(joined & (runs_on | (wrapped & full)))]
    return breaks


def _filled_to_margin(lines: list[str], widths: Positions, joined: Mask) -> Mask:
    """Whether each line ends for lack of room for the next word, if nearly all lines do."""
    margin = int(np.quantile(widths[:-1][joined], 0.99))
    following = np.array([len(line.partition(" ")[0]) for line in lines[1:]])
    filled: Mask = joined & (widths[:-1] + 1 + following > margin)
    # Lines of one width are more likely made from a pattern than wrapped.
    is_wrapped = margin in _LINE_WIDTHS and filled[joined].mean() > _FILLED_SHARE
    return filled & (is_wrapped and len(np.unique(widths[:-1][filled])) > 2)


def find_sentence_starts(
    tokens: Coded, starts: Positions, document_offsets: Positions, texts: Sequence[str]
) -> Mask:
    """Whether each token begins a sentence. `starts` are offsets within each document's text."""
    begins = np.zeros(len(tokens) + 1, bool)
    begins[_after_full_stops(tokens, starts, document_offsets)] = True
    begins[document_offsets] = True
    for document, text in enumerate(texts):
        if "\n" in text or "\r" in text:
            first, last = document_offsets[document : document + 2]
            begins[first + np.searchsorted(starts[first:last], layout_breaks(text))] = True
    return begins[:-1]


def sentence_offsets(begins: Mask) -> Positions:
    """Offsets from `find_sentence_starts`, with overlong sentences cut."""
    offsets = np.append(np.flatnonzero(begins), len(begins))
    cuts = [
        np.arange(offsets[sentence] + LONGEST_SENTENCE, offsets[sentence + 1], LONGEST_SENTENCE)
        for sentence in np.flatnonzero(np.diff(offsets) > LONGEST_SENTENCE)
    ]
    return np.sort(np.concatenate([offsets, *cuts]))


def possible_cuts(offsets: Positions) -> Positions:
    """Those of `sentence_offsets` that may be no more than a cut."""
    return offsets[np.flatnonzero(np.diff(offsets) == LONGEST_SENTENCE) + 1]


def _after_full_stops(tokens: Coded, starts: Positions, document_offsets: Positions) -> Positions:
    stops = frozenset(_full_stops())
    is_stop = tokens.apply(stops.issuperset, bool)

    following = np.flatnonzero(is_stop[:-1]) + 1
    settled = [following[:0]]
    while len(following):
        lengths = tokens.take(following - 1).apply(len, np.int64)
        attached = starts[following] == starts[following - 1] + lengths
        found = tokens.take(following)
        closes = found.apply(_CLOSING.issuperset, bool)
        closes |= attached & found.apply(_CLOSING_IF_ATTACHED.issuperset, bool)
        goes_on = is_stop[following] | found.apply(_CONTINUING.issuperset, bool)
        settled.append(following[~closes & ~goes_on])
        # No real sentence closes this many brackets; the bound keeps a run of them cheap.
        following = following[closes & (following + 1 < len(tokens)) & (len(settled) < 10)] + 1
    candidates = np.concatenate(settled)
    # A lower-case word after a stop shows an abbreviation, unless the text has no capitals.
    lower = tokens.take(candidates).apply(lambda token: token[:1].islower(), bool)
    documents = run_of(document_offsets, candidates)
    capitalised = np.bincount(documents, np.where(lower, -1, 1), len(document_offsets)) >= 0
    beginnings: Positions = candidates[~(lower & capitalised[documents])]
    return beginnings
