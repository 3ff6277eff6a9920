"""Counting word sequences, one length at a time, by sorting integers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from spacy_distsem.core.coded import Coded, Ids, Mask, Positions
from spacy_distsem.corpus.corpus import Corpus
from spacy_distsem.expressions.patterns import HYPHEN, key_of
from spacy_distsem.language.keys import is_word
from spacy_distsem.language.language import Language

BREAK = 0
_BLOCK = 2_000_000


@dataclass(frozen=True, eq=False)
class Words:
    """A corpus's words in a row. Number `BREAK` is punctuation or the end of a sentence.

    Attributes:
        forms: Each word's key.
        bases: The number of each word's lemma, so that inflected forms count together.
        base_numbers: The number of each lemma.
    """

    forms: Coded
    bases: Ids
    base_numbers: dict[str, int]

    @classmethod
    def of(cls, corpus: Corpus) -> "Words":
        """Hyphens are left out, so that *editor-at-large* is *editor at large*."""
        keys = [key_of(token, corpus.language) for token in corpus.tokens.values]
        types = Coded.of(["", HYPHEN, *(k if is_word(k) or k == HYPHEN else "" for k in keys)])
        ids = np.insert(types.ids[2:][corpus.tokens.ids], corpus.sentence_offsets[1:], BREAK)
        forms = Coded(types.values, ids[ids != types.ids[1]])
        counts = forms.counts().tolist()
        bases = Coded.of(
            base_of(key, corpus.language) if count > 1 else key
            for key, count in zip(forms.values, counts, strict=True)
        )
        numbers = dict(zip(bases.values, range(len(bases.values)), strict=True))
        return cls(forms, bases.ids[forms.ids], numbers)

    @property
    def total(self) -> int:
        """The number of words."""
        return int(np.count_nonzero(self.bases))


def base_of(key: str, language: Language) -> str:
    """The form under which a word is counted: for nouns and verbs, the lemma."""
    if not language.may_be_inflected(key):
        return key
    word = language.read(key)
    return word.lemma if word.pos in ("NOUN", "VERB") else key


@dataclass(frozen=True, eq=False)
class Level:
    """The frequent sequences of one length.

    Attributes:
        words: Shape (sequences, length), in base numbers.
        prefix, suffix: Each one's row in the level below, without its last or its first word.
        starts, rows: Where each occurrence starts, and which sequence it is.
    """

    words: Ids
    counts: Positions
    prefix: Positions
    suffix: Positions
    starts: Positions
    rows: Ids


def levels(words: Words, min_count: int) -> Iterator[Level]:
    """Single words, then pairs and so on. A sequence is counted only if both its ends are."""
    counts = Coded([""] * len(words.base_numbers), words.bases).counts()
    is_frequent = (counts >= min_count) & (np.arange(len(counts)) != BREAK)
    none = np.zeros(0, np.int64)
    level = Level(
        np.arange(len(counts), dtype=np.int32)[:, None], counts, none, none, none, words.bases
    )
    yield level
    frequent = is_frequent[words.bases]
    joins: Mask = frequent[:-1] & frequent[1:]
    starts: NDArray[Any] = np.flatnonzero(joins).astype(
        np.int32 if len(joins) < 2**31 else np.int64
    )
    while len(starts):
        width = len(level.counts)
        codes = level.rows[:-1][joins].astype(np.int64)
        codes *= width
        codes += level.rows[1:][joins]
        distinct, counts = _frequent(codes, min_count)
        rows = _look_up(codes, distinct)
        del codes
        kept = rows >= 0
        starts, rows = starts[kept], rows[kept]
        prefix, suffix = np.divmod(distinct, width)
        spelt = np.column_stack([level.words[prefix], level.words[suffix, -1]])
        level = Level(spelt, counts, prefix, suffix, starts, rows)
        yield level
        joins = starts[1:] - starts[:-1] == 1
        starts = starts[:-1][joins]


def _frequent(codes: Positions, min_count: int) -> tuple[Positions, Positions]:
    ordered = np.sort(codes)
    # A frequent code starts a run that still lasts `min_count` places on.
    ahead = ordered[min_count - 1 :]
    is_first = ahead == ordered[: len(ahead)]
    is_first[1:] &= ordered[1 : len(ahead)] != ordered[: max(len(ahead) - 1, 0)]
    firsts = np.flatnonzero(is_first)
    return ordered[firsts], ordered.searchsorted(ordered[firsts], "right") - firsts


def _look_up(codes: Positions, distinct: Positions) -> Ids:
    """Each code's place among the distinct ones, or -1. Hashing beats a search several times."""
    index = pd.Index(distinct)
    rows = np.empty(len(codes), np.int32)
    for first in range(0, len(codes), _BLOCK):
        rows[first : first + _BLOCK] = index.get_indexer(pd.Index(codes[first : first + _BLOCK]))
    return rows


def count_sequences(
    words: Words, sequences: Sequence[tuple[int, ...]]
) -> dict[tuple[int, ...], int]:
    """How often each sequence of base numbers occurs. An unknown word is -1."""
    width = len(words.base_numbers) + 1
    counts: dict[tuple[int, ...], int] = {}
    starts = np.flatnonzero(np.isin(words.bases, [each[0] for each in sequences], kind="table"))
    rows = np.zeros(len(starts), np.int64)
    above: dict[tuple[int, ...], int] = {(): 0}
    for length in range(1, max(map(len, sequences), default=0) + 1):
        wanted = sorted({each[:length] for each in sequences if len(each) >= length})
        codes = np.array([above[each[:-1]] * width + each[-1] + 1 for each in wanted], np.int64)
        found = _look_up(rows * width + words.bases[starts + length - 1] + 1, codes)
        starts, rows = starts[found >= 0], found[found >= 0].astype(np.int64)
        counts.update(zip(wanted, np.bincount(rows, minlength=len(wanted)).tolist(), strict=True))
        above = dict(zip(wanted, range(len(wanted)), strict=True))
    return counts
