"""Long sequences of strings, held as integers."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

Ids: TypeAlias = NDArray[np.int32]
Positions: TypeAlias = NDArray[np.int64]
Vectors: TypeAlias = NDArray[np.float32]
Mask: TypeAlias = NDArray[np.bool_]


def numbering() -> defaultdict[str, int]:
    """A dictionary that gives each new key the next number."""
    return defaultdict(count().__next__)


def number(strings: Iterable[str], numbers: defaultdict[str, int]) -> Ids:
    """Look up each string in a `numbering`, at C speed."""
    return np.fromiter(map(numbers.__getitem__, strings), np.int32)


def offsets_of(lengths: Sequence[int] | NDArray[Any]) -> Positions:
    """Where each run starts, and where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def run_of(offsets: Positions, positions: NDArray[Any]) -> Positions:
    """The run (sentence, document) that holds each position, given the runs' offsets."""
    return np.searchsorted(offsets, positions, side="right") - 1


def ranges(starts: NDArray[Any], lengths: NDArray[Any]) -> Positions:
    """`range(start, start + length)` for each pair, end to end."""
    offsets = offsets_of(lengths)
    positions: Positions = np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])
    return positions


@dataclass(frozen=True, eq=False)
class Coded:
    """The sequence `[values[i] for i in ids]`. Work on it is done once for each value."""

    values: list[str]
    ids: Ids

    @classmethod
    def of(cls, strings: Iterable[str]) -> "Coded":
        """Code strings in order of first appearance."""
        numbers = numbering()
        ids = number(strings, numbers)
        return cls(list(numbers), ids)

    @classmethod
    def blank(cls, length: int) -> "Coded":
        """So many empty strings."""
        return cls([""], np.zeros(length, np.int32))

    @classmethod
    def concatenate(cls, parts: Iterable["Coded"]) -> "Coded":
        """Join sequences that were coded apart. `parts` may be a stream."""
        numbers = numbering()
        ids = [number(part.values, numbers)[part.ids] for part in parts]
        return cls(list(numbers), np.concatenate([np.zeros(0, np.int32), *ids]))

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, position: int) -> str:
        return self.values[int(self.ids[position])]

    def tolist(self) -> list[str]:
        """The strings themselves."""
        strings: list[str] = np.array(self.values, dtype=object)[self.ids].tolist()
        return strings

    def counts(self) -> Positions:
        """How often each value occurs."""
        counts = np.zeros(len(self.values), np.int64)
        np.add.at(counts, self.ids, 1)  # bincount would first copy the ids as int64
        return counts

    def take(self, positions: NDArray[Any] | slice) -> "Coded":
        """The chosen items, without the values that none of them has."""
        ids = self.ids[positions]
        used = np.zeros(len(self.values), bool)
        used[ids] = True
        renumbered = np.cumsum(used, dtype=np.int32) - 1
        return Coded([self.values[i] for i in np.flatnonzero(used).tolist()], renumbered[ids])

    def replaced(self, positions: NDArray[Any], items: "Coded") -> "Coded":
        """The same sequence, with `items` at the given positions."""
        ids = self.ids.copy()
        ids[positions] = items.ids + len(self.values)
        return Coded(self.values + items.values, ids).map(str)

    def tally(self) -> dict[str, int]:
        """How often each value occurs, by value."""
        return dict(zip(self.values, self.counts().tolist(), strict=True))

    def in_order_of_appearance(self) -> "Coded":
        """The same sequence, coded as `of` would, so that its ids depend on nothing else."""
        first = np.full(len(self.values), len(self))
        np.minimum.at(first, self.ids, np.arange(len(self)))
        order = np.argsort(first)
        values = [self.values[i] for i in order.tolist()]
        return Coded(values, np.argsort(order).astype(np.int32)[self.ids])

    def map(self, function: Callable[[str], str]) -> "Coded":
        """Rewrite each value. Values that become equal are merged."""
        mapped = Coded.of(map(function, self.values))
        return Coded(mapped.values, mapped.ids[self.ids])

    def apply(self, function: Callable[[str], object], dtype: DTypeLike) -> NDArray[Any]:
        """An array with the function's result for each item."""
        return np.fromiter(map(function, self.values), dtype, len(self.values))[self.ids]


def distinct_rows(first: Coded, *others: Coded | None) -> tuple[list[tuple[str, ...]], Positions]:
    """The distinct rows of some columns, and which of them each item is. None is all ""."""
    rows: list[tuple[str, ...]] = [(value,) for value in first.values]
    which = first.ids.astype(np.int64)
    for column in others:
        if column is None:
            rows = [(*row, "") for row in rows]
            continue
        width = max(len(column.values), 1)
        codes, which = np.unique(which * width + column.ids, return_inverse=True)
        rows = [(*rows[code // width], column.values[code % width]) for code in codes.tolist()]
    return rows, which
