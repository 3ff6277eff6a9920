"""Match a pattern at every token at once, in time that grows only with the number of tokens.

The pattern is read from its end. For each position, an array says how the rest of the pattern
would finish from there; each earlier part of the pattern maps that array to a new one. Nothing
backtracks, so no run of gaps makes a query slow.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from spacy_distsem.core.coded import Mask, Positions, offsets_of, ranges
from spacy_distsem.query.syntax import (
    MAX_REPEATS,
    Choice,
    Condition,
    Edge,
    Node,
    Pattern,
    Repeat,
    Series,
    Token,
    walk,
)

# Rows: the end of the match (-1 if there is none), and its node's start and end (-1 if unmarked).
Outcomes: TypeAlias = NDArray[np.int32]
Meets: TypeAlias = Callable[[Condition], Mask]


@dataclass(frozen=True, eq=False)
class Matches:
    """Token positions of matches and their nodes, in order. Ends are exclusive."""

    start: Positions
    end: Positions
    node_start: Positions
    node_end: Positions

    def __len__(self) -> int:
        return len(self.start)


def find_matches(pattern: Pattern, meets: Meets, sentence_offsets: Positions) -> Matches:
    """The matches within sentences, leaving out any whose node lies inside another's node."""
    sentences = candidate_sentences(pattern, meets, sentence_offsets)
    search = _Search(meets, sentence_offsets, sentences)
    start, end, node_start, node_end = search.run(pattern)
    unmarked = node_start < 0
    if any(isinstance(part, Node) for part in walk(pattern)):
        node_start, node_end = (np.where(unmarked, start, side) for side in (node_start, node_end))
    else:
        node_start, node_end = start, end
    empty = node_start == node_end
    kept = empty & _outermost(start, end)
    kept[~empty] = _outermost(node_start[~empty], node_end[~empty])
    return Matches(start[kept], end[kept], node_start[kept], node_end[kept])


def candidate_sentences(pattern: Pattern, meets: Meets, sentence_offsets: Positions) -> Positions:
    """The sentences that have a token for each required part, in any order."""

    def holds(part: Pattern) -> Mask:
        match part:
            case Token(condition):
                return np.diff(offsets_of(meets(condition))[sentence_offsets]) > 0
            case Series(parts):
                return np.asarray(np.all([holds(each) for each in parts], axis=0))
            case Choice(parts):
                return np.asarray(np.any([holds(each) for each in parts], axis=0))
            case Node(inner):
                return holds(inner)
            case Repeat(inner, least) if least:
                return holds(inner)
        return np.ones(len(sentence_offsets) - 1, bool)

    return np.flatnonzero(holds(pattern))


def reachable(pattern: Pattern, meets: Meets, sentence_offsets: Positions) -> Positions:
    """Every token that a match could take in, however its repetitions and choices fell out."""
    sentences = candidate_sentences(pattern, meets, sentence_offsets)
    start = _Search(meets, sentence_offsets, sentences).run(pattern)[0]
    limit = sentence_offsets[np.searchsorted(sentence_offsets, start, side="right")]
    end = np.minimum(start + min(longest(pattern), sentence_offsets[-1]), limit).astype(np.int64)
    return covered(start, end)


def covered(start: Positions, end: Positions) -> Positions:
    """Each token that lies in any of these spans, once, however much they overlap."""
    order = np.argsort(start, kind="stable")
    start, end = start[order], np.maximum.accumulate(end[order])
    start[1:] = np.maximum(start[1:], end[:-1])
    return ranges(start, end - start)


def longest(pattern: Pattern) -> float:
    """The most tokens that a match can have; infinite with `*` or `+`."""
    match pattern:
        case Series(parts):
            return sum(map(longest, parts))
        case Choice(parts):
            return max(map(longest, parts))
        case Repeat(part, _, most):
            return longest(part) * most if most else np.inf
        case Node(part):
            return longest(part)
    return int(isinstance(pattern, Token))


def _outermost(start: Positions, end: Positions) -> Mask:
    """Whether each span lies inside no other. Of equal spans, the first counts."""
    order = np.lexsort((-end, start))
    kept = np.ones(len(start), bool)
    kept[order[1:]] = end[order[1:]] > np.maximum.accumulate(end[order])[:-1]
    return kept


class _Search:
    """Chosen sentences laid end to end, each followed by a slot that no token fills."""

    def __init__(self, meets: Meets, sentence_offsets: Positions, sentences: Positions) -> None:
        lengths = np.diff(sentence_offsets)[sentences]
        self._meets = meets
        self._positions = ranges(sentence_offsets[sentences], lengths + 1)
        self._slots = np.arange(len(self._positions), dtype=np.int32)
        self._is_end = np.zeros(len(self._slots), bool)
        self._is_end[offsets_of(lengths + 1)[1:] - 1] = True
        self._masks: dict[Condition, Mask] = {}

    def run(self, pattern: Pattern) -> Positions:
        """Rows of starts, ends, node starts and node ends: the preferred match from each token."""
        finished = np.full((3, len(self._slots)), -1, np.int32)
        finished[0] = self._slots
        outcomes = self._before(pattern, finished)
        starts = np.flatnonzero(outcomes[0] >= 0)
        slots = np.vstack([starts, outcomes[:, starts]])
        return np.where(slots < 0, -1, self._positions[slots])

    def _mask(self, condition: Condition) -> Mask:
        if condition not in self._masks:
            met = self._meets(condition).take(self._positions, mode="clip")
            self._masks[condition] = met & ~self._is_end
        return self._masks[condition]

    def _before(self, pattern: Pattern, rest: Outcomes) -> Outcomes:
        """The outcomes of `pattern` followed by whatever has the outcomes `rest`."""
        match pattern:
            case Token(condition):
                return np.where(self._mask(condition), np.roll(rest, -1, axis=1), -1)
            case Edge(start):
                return np.where(np.roll(self._is_end, int(start)), rest, -1)
            case Series(parts):
                for part in reversed(parts):
                    rest = self._before(part, rest)
                return rest
            case Choice(parts):
                best = self._before(parts[0], rest)
                for part in parts[1:]:
                    other = self._before(part, rest)
                    best = np.where(other[0] > best[0], other, best)
                return best
            case Node(part):
                outcomes = self._before(part, np.stack([rest[0], rest[1], self._slots]))
                return np.stack([outcomes[0], self._slots, outcomes[2]])
            case Repeat(Token(condition)):
                return self._before_run(self._mask(condition), pattern, rest)
        return self._before_groups(pattern, rest)

    def _before_run(self, mask: Mask, repeat: Repeat, rest: Outcomes) -> Outcomes:
        """One token repeated: jump to the nearest or farthest place where `rest` succeeds."""
        slots, size = self._slots, len(self._slots)
        nearest, farthest = slots + repeat.least, self._next(~mask)
        if repeat.most is not None:
            farthest = np.minimum(farthest, slots + repeat.most)
        if repeat.lazy:
            target = self._next(rest[0] >= 0).take(nearest, mode="clip")
        else:
            target = np.maximum.accumulate(np.where(rest[0] >= 0, slots, -1))[farthest]
        possible = (nearest <= target) & (target <= farthest) & (target < size)
        return np.where(possible, rest.take(target, axis=1, mode="clip"), -1)

    def _next(self, mask: Mask) -> NDArray[np.int32]:
        """The first slot from each on where `mask` holds, or one past the last."""
        return np.minimum.accumulate(np.where(mask, self._slots, len(mask))[::-1])[::-1]

    def _before_groups(self, repeat: Repeat, rest: Outcomes) -> Outcomes:
        """A group repeated: allow one more each round, until that changes nothing."""
        outcomes = rest
        optional = MAX_REPEATS if repeat.most is None else repeat.most - repeat.least
        for rounds, is_optional in ((optional, True), (repeat.least, False)):
            for _ in range(rounds):
                more = self._before(repeat.part, outcomes)
                if is_optional:
                    more = np.where(more[0] >= 0, more, rest)
                if np.array_equal(more, outcomes):
                    break
                outcomes = more
        return outcomes
