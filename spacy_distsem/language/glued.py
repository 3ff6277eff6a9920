"""Marks of plain text that hide words from a search: `ideas.--it`, `ideas.[3`, `a _good_ man`."""

import re

import numpy as np

from spacy_distsem.core.coded import Coded, Mask, Positions, offsets_of, ranges
from spacy_distsem.language.tokens import LONGEST_CHUNK, Tokenizer

_GLUE = re.compile(r"-{2,}|[—―]|\[(?=\d+$)|(?:(?<=[^\W\d]{3})|(?<=[.,;:!?_'\"’”]))\((?=\d+$)")
_LETTER = re.compile(r"[^\W\d_]")
_ADDRESS = re.compile(r"://|www\.|@")


def free_words(tokens: Coded, starts: Positions, tokenizer: Tokenizer) -> tuple[Coded, Positions]:
    """The tokens and their character offsets, with glued words split and italics unmarked."""
    return _without_italics(*_split_glued(tokens, starts, tokenizer))


def _without_italics(tokens: Coded, starts: Positions) -> tuple[Coded, Positions]:
    """A lone underscore that touches another token marks italics; a row of them is a blank."""
    if "_" not in tokens.values:
        return tokens, starts
    is_mark = tokens.apply("_".__eq__, bool)
    touching = (starts + tokens.apply(len, np.int64))[:-1] == starts[1:]

    def beside(pairs: Mask) -> Mask:
        either: Mask = np.append(pairs, False) | np.append(False, pairs)
        return either

    kept = ~(is_mark & beside(touching)) | beside(touching & is_mark[:-1] & is_mark[1:])
    return tokens.take(kept).in_order_of_appearance(), starts[kept]


def _split_glued(tokens: Coded, starts: Positions, tokenizer: Tokenizer) -> tuple[Coded, Positions]:
    """As if spaces stood around each dash and footnote mark, which spaCy's rules leave on words."""
    glued = [number for number, token in enumerate(tokens.values) if _is_glued(token)]
    if not glued:
        return tokens, starts
    values = list(tokens.values)
    first, sizes = np.arange(len(values)), np.ones(len(values), np.int64)
    shifts = [0] * len(values)
    spaced = [_GLUE.sub(r" \g<0> ", values[number]) for number in glued]
    pieces, places = tokenizer(" ".join(spaced))
    bounds = np.searchsorted(places, offsets_of([len(text) + 1 for text in spaced])).tolist()
    strings = pieces.tolist()
    for number, low, high in zip(glued, bounds, bounds[1:], strict=False):
        first[number], sizes[number] = len(values), high - low
        values += strings[low:high]
        shifts += offsets_of(list(map(len, strings[low:high])))[:-1].tolist()
    counts = sizes[tokens.ids]
    slots = ranges(first[tokens.ids], counts)
    split = Coded.of(values).take(slots).in_order_of_appearance()
    return split, np.repeat(starts, counts) + np.array(shifts)[slots]


def _is_glued(token: str) -> bool:
    if token.isalnum() or len(token) > LONGEST_CHUNK:
        return False
    return bool(_GLUE.search(token) and _LETTER.search(token)) and not _ADDRESS.search(token)
