"""Where expressions occur, and running text in which each is one unit."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from spacy_distsem.core.coded import Coded, Mask, Positions, offsets_of, ranges
from spacy_distsem.corpus.corpus import Corpus
from spacy_distsem.corpus.matching import without_overlaps
from spacy_distsem.corpus.uses import Uses


@dataclass(frozen=True, eq=False)
class Occurrences:
    """Occurrence `i` is the corpus tokens `words[offsets[i] : offsets[i + 1]]`, in rising order.

    The tokens in a gap (the *it* of *look it up*) are not among its words.

    Attributes:
        names: The expression as it is listed.
        pos: Its part of speech as a whole, or "".
    """

    names: Coded
    pos: Coded
    words: Positions
    offsets: Positions

    @classmethod
    def of(cls, found: Iterable[tuple[str, str, Sequence[int]]]) -> "Occurrences":
        """From each occurrence's name, part of speech and tokens."""
        rows = list(found)
        return cls(
            Coded.of(name for name, _, _ in rows),
            Coded.of(pos for _, pos, _ in rows),
            np.array([word for _, _, words in rows for word in words], np.int64),
            offsets_of([len(words) for _, _, words in rows]),
        )

    @classmethod
    def concatenate(cls, parts: Sequence["Occurrences"]) -> "Occurrences":
        """One or more sets of occurrences in the same corpus."""
        return cls(
            Coded.concatenate(part.names for part in parts),
            Coded.concatenate(part.pos for part in parts),
            np.concatenate([part.words for part in parts]),
            offsets_of(np.concatenate([part.sizes for part in parts])),
        )

    def __len__(self) -> int:
        return len(self.names)

    @property
    def sizes(self) -> Positions:
        """The number of words in each."""
        return np.diff(self.offsets)

    @property
    def start(self) -> Positions:
        """Each one's first token."""
        return self.words[self.offsets[:-1]]

    @property
    def end(self) -> Positions:
        """The token after each one's last."""
        return self.words[self.offsets[1:] - 1] + 1

    @property
    def gappy(self) -> Mask:
        """Whether other tokens stand between its words."""
        return self.end - self.start > self.sizes

    def word_lists(self) -> list[list[int]]:
        """The tokens of each, as plain lists."""
        words, offsets = self.words.tolist(), self.offsets.tolist()
        return [words[first:last] for first, last in pairwise(offsets)]

    def take(self, rows: Positions) -> "Occurrences":
        """The chosen occurrences."""
        sizes = self.sizes[rows]
        words = self.words[ranges(self.offsets[rows], sizes)]
        return Occurrences(self.names.take(rows), self.pos.take(rows), words, offsets_of(sizes))

    def without_overlaps(self) -> "Occurrences":
        """In corpus order, with no word shared: the longest wins, then the tightest, the first."""
        start = self.start
        order = np.lexsort((start, self.end - start, -self.sizes))
        kept = np.flatnonzero(without_overlaps(self.words, self.offsets, order))
        return self.take(kept[np.argsort(start[kept])])


def expression_uses(corpus: Corpus, found: Occurrences) -> Uses:
    """A use for each occurrence, whose node and lemma are the expression as it is listed."""
    return Uses(corpus, found.start, found.end, found.names, found.pos, found.names)
