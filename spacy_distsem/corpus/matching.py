"""The one matcher of several words, behind terms, expressions and a lexicon's templates."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from spacy_distsem.core.coded import Mask, Positions, numbering, offsets_of, ranges
from spacy_distsem.language.language import Language

Advance = Callable[[Positions, Positions], tuple[Positions, Positions]]
"""From the tokens and states of some partial matches: which to go on with, and at which token."""


def next_token(words: Positions, states: Positions) -> tuple[Positions, Positions]:
    """Go on with the very next token."""
    return np.arange(len(words)), words[:, -1] + 1


class Trie:
    """Sequences of slots, sought from all the tokens of a text at once.

    Attributes:
        slots: The number of each slot.
        size: The number of states. State 0 is the start.
    """

    def __init__(self, spellings: Iterable[Sequence[str]]) -> None:
        slots = numbering()
        self._steps: dict[int, int] = {}
        ends = []
        for spelling in spellings:
            state = 0
            for slot in spelling:
                state = self._steps.setdefault(state << 32 | slots[slot], len(self._steps) + 1)
            ends.append(state)
        self.slots, self.size = dict(slots), len(self._steps) + 1
        edges = np.array([*self._steps, 2**62], np.int64)
        self._targets = np.argsort(edges) + 1
        self._edges = edges[self._targets - 1]
        self._spellings = np.argsort(ends, kind="stable")
        self._spelling_offsets = offsets_of(np.bincount(np.array(ends, int), minlength=self.size))

    def path(self, spelling: Sequence[str]) -> list[int]:
        """The start, and the state after each slot of one of the spellings."""
        states = [0]
        for slot in spelling:
            states.append(self._steps[states[-1] << 32 | self.slots[slot]])
        return states

    def filled_by(self, language: Language) -> dict[str, list[int]]:
        """The slots that each key fills."""
        filled: dict[str, list[int]] = {}
        for slot, number in self.slots.items():
            for key in language.fillers(slot):
                filled.setdefault(key, []).append(number)
        return filled

    def walk(
        self,
        filled: Sequence[Sequence[int]],
        type_of: np.ndarray,
        sentence_offsets: Positions,
        advance: Advance = next_token,
    ) -> Iterator[tuple[Positions, Positions]]:
        """For each length in turn, the matches: their spellings, and a row of tokens for each.

        Args:
            filled: The slots that each type of token fills.
            type_of: Each token's type.
        """
        slots = np.array([slot for each in filled for slot in each], np.int64)
        offsets = offsets_of(list(map(len, filled)))
        choices = np.diff(offsets)
        words = np.flatnonzero((choices > 0)[type_of])[:, None]
        limits = sentence_offsets[np.searchsorted(sentence_offsets, words[:, 0], side="right")]
        states = np.zeros(len(words), np.int64)
        while len(words):
            types = type_of[words[:, -1]]
            rows = np.repeat(np.arange(len(words)), choices[types])
            wanted = states[rows] << 32 | slots[ranges(offsets[types], choices[types])]
            edges = np.searchsorted(self._edges, wanted)
            taken = self._edges[edges] == wanted
            rows, states = rows[taken], self._targets[edges[taken]]
            words, limits = words[rows], limits[rows]

            first = self._spelling_offsets[states]
            counts = self._spelling_offsets[states + 1] - first
            if counts.any():
                yield self._spellings[ranges(first, counts)], np.repeat(words, counts, axis=0)

            rows, following = advance(words, states)
            inside = following < limits[rows]
            rows = rows[inside]
            words = np.column_stack([words[rows], following[inside]])
            states, limits = states[rows], limits[rows]


def without_overlaps(words: Positions, offsets: Positions, order: Positions) -> Mask:
    """Which matches to keep, so that no token is in two. Of rivals, the first in `order` wins.

    Match `i` is the tokens `words[offsets[i] : offsets[i + 1]]`.
    """
    sizes = np.diff(offsets)
    keep = np.ones(len(sizes), bool)
    keep[np.repeat(np.arange(len(sizes)), sizes)[np.bincount(words)[words] > 1]] = False
    contested = order[~keep[order]]
    tokens = words[ranges(offsets[contested], sizes[contested])].tolist()
    bounds = pairwise(offsets_of(sizes[contested]).tolist())
    taken: set[int] = set()
    for match, (first, last) in zip(contested.tolist(), bounds, strict=True):
        if taken.isdisjoint(own := tokens[first:last]):
            taken.update(own)
            keep[match] = True
    return keep
