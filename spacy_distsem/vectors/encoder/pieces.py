"""An encoder's word pieces for a text as it was written, and which of them each token has."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

import numpy as np

from spacy_distsem.core.coded import Ids, Positions
from spacy_distsem.corpus.corpus import Corpus

# As in transformers, RoBERTa's lone space is no part of the next word, but XLM-R's "▁" is.
_SPACE = "Ġ"


@dataclass(frozen=True)
class Pieces:
    """The pieces of some sentences, end to end.

    Attributes:
        first, last: Each token's pieces. Two tokens may share one, as *did* and *n't* do.
    """

    ids: Ids
    first: Positions
    last: Positions


class Splitter:
    """Splits each distinct chunk between spaces once, as no piece reaches across a space.

    Attributes:
        opening, closing: The pieces that frame a sentence, such as [CLS] and [SEP].
    """

    def __init__(self, file: Path) -> None:
        self._encode, self._spell = _open(file)
        self._align = lru_cache(maxsize=100_000)(self._aligned)
        word, framed = self._encode("a", False), self._encode("a", True)
        at = framed.index(word[0])
        self.opening, self.closing = framed[:at], framed[at + len(word) :]

    def framed(self, text: str) -> list[int]:
        """The pieces of a text as a whole sentence."""
        return self._encode(text, True)

    def split(self, corpus: Corpus, positions: Positions, offsets: Positions) -> Pieces:
        """The pieces of the sentences whose tokens are at `positions`, with these `offsets`."""
        tokens = corpus.tokens.take(positions).tolist()
        is_first = np.zeros(len(tokens) + 1, bool)
        is_first[offsets] = True
        opens = is_first.copy()
        opens[1:-1] |= corpus.starts[positions[1:]] != corpus.ends(positions[:-1])
        ids: list[int] = []
        spans: list[tuple[int, int]] = []
        for low, high in pairwise(np.flatnonzero(opens).tolist()):
            pieces, own = self._align("" if is_first[low] else " ", *tokens[low:high])
            spans += [(len(ids) + first, len(ids) + last) for first, last in own]
            ids += pieces
        first, last = np.array(spans, np.int64).reshape(-1, 2).T
        return Pieces(np.array(ids, np.int32), first, last)

    def _aligned(self, space: str, *tokens: str) -> tuple[list[int], list[tuple[int, int]]]:
        """Tokenizers 1.0 gives no offsets, so borders are measured in the pieces' own spelling."""
        texts = [self._encode(space + text, False) for text in accumulate(tokens)]
        whole = texts[-1]
        is_spaced = bool(space and whole) and self._spell(whole[0]) == _SPACE
        borders = [int(is_spaced), *(sum(map(self._length, pieces)) for pieces in texts)]
        places = [0, *accumulate(map(self._length, whole))]
        lasts = [min(bisect_left(places, border), len(whole)) for border in borders[1:]]
        # An unknown chunk is one piece, which all its tokens then share.
        return whole, [
            (max(min(bisect_right(places, border), last) - 1, 0), last)
            for border, last in zip(borders, lasts, strict=False)
        ]

    def _length(self, piece: int) -> int:
        return len(self._spell(piece).removeprefix("##"))


def _open(file: Path) -> tuple[Callable[[str, bool], list[int]], Callable[[int], str]]:
    """From a text, framed as a sentence or not, to its pieces; and from a piece to its spelling.

    A "[SEP]" in the text stays text.
    """
    from tokenizers import Tokenizer

    tokenizer: Any = Tokenizer.from_file(str(file))
    if hasattr(tokenizer, "compile"):
        tokenizer.padding = tokenizer.truncation = None
        tokenizer = tokenizer.compile()
        encode = partial(tokenizer.encode, encode_special_tokens=True)
    else:  # before tokenizers 1.0, which transformers holds back
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True
        encode = tokenizer.encode
    return lambda text, framed: encode(text, add_special_tokens=framed).ids, tokenizer.id_to_token
