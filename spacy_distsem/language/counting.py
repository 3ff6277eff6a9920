"""A text's number of words, as its tokens would give it, without tokenising most of it.

Nearly every chunk between spaces is one run of letters or of digits, with marks around it. Such a
chunk has one word, unless spaCy has an exception for it, as it has for *cannot*.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from spacy_distsem.core.coded import Mask, Positions
from spacy_distsem.language.keys import is_word
from spacy_distsem.language.language import Language

_UNSEEN, _SPACE, _MARK, _LETTER, _DIGIT = range(5)
_KINDS = np.zeros(0x110000, np.uint8)
_HASH_BITS = 20
_FIRST_BYTES = np.array([2 ** (8 * length) - 1 for length in range(9)], np.uint64)


def count_words(text: str, language: Language) -> int:
    """How many of the text's tokens have a letter or a digit in them."""
    count = 0
    if (exceptions := _split_words(language)) is not None:
        codes, bounds, kinds = _runs(text)
        spaces, words = np.flatnonzero(kinds == _SPACE), np.flatnonzero(kinds >= _LETTER)
        chunks = np.cumsum(kinds == _SPACE, dtype=np.int32)[words]
        is_hard = exceptions[_hashes(codes, bounds[words], bounds[words + 1])]
        is_hard[1:] |= chunks[1:] == chunks[:-1]
        hard = np.unique(chunks[is_hard])
        count = int(np.count_nonzero(np.diff(chunks, prepend=0))) - len(hard)
        # The runs are those of the text after one space.
        firsts, lasts = bounds[spaces[hard - 1] + 1] - 1, bounds[spaces[hard]] - 1
        text = " ".join([text[a:b] for a, b in zip(firsts.tolist(), lasts.tolist(), strict=True)])
    return count + int(language.tokenize(text)[0].apply(is_word, bool).sum())


def _runs(text: str) -> tuple[NDArray[np.uint32], Positions, NDArray[np.uint8]]:
    """The padded text's characters, the offsets of its runs of one kind, and their kinds."""
    codes = np.frombuffer(f" {text}{' ' * 8}".encode("utf-32-le", "surrogatepass"), np.uint32)
    kinds = _KINDS.take(codes)
    if not kinds.all():
        for code in np.flatnonzero(np.bincount(codes[kinds == _UNSEEN])).tolist():
            _KINDS[code] = _kind(chr(code))
        kinds = _KINDS.take(codes)
    bounds = np.flatnonzero(np.concatenate([[True], kinds[1:] != kinds[:-1], [True]]))
    return codes, bounds, kinds[bounds[:-1]]


def _kind(character: str) -> int:
    if character.isalnum():
        return _LETTER if character.isalpha() else _DIGIT
    return _SPACE if character.isspace() else _MARK


def _hashes(codes: NDArray[np.uint32], starts: Positions, ends: Positions) -> Positions:
    """A hash of the low bytes of each run's first eight characters."""
    eights = np.ndarray((len(codes) - 7,), "<u8", codes.astype(np.uint8), strides=(1,))
    keys = eights[starts] & _FIRST_BYTES.take(ends - starts, mode="clip")
    hashes: Positions = (keys * np.uint64(0x9E3779B97F4A7C15)).view(np.int64)
    return hashes >> (64 - _HASH_BITS)


@cache
def _split_words(language: Language) -> Mask | None:
    """By their hashes, the runs that spaCy may split; None if it may split any."""
    if (words := language.tokenizer.split_words()) is None:
        return None
    codes, bounds, _ = _runs(" ".join(words))
    table = np.zeros(2**_HASH_BITS, bool)
    table[_hashes(codes, bounds[:-1], bounds[1:])] = True
    return table
