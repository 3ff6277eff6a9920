"""Co-occurrence counts, which GloVe and PPMI share. They spill to disk when they grow large."""

import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spacy_distsem.core.coded import Ids, Positions, offsets_of
from spacy_distsem.core.progress import track
from spacy_distsem.training.compiled import kernel
from spacy_distsem.training.vocabulary import RankedText

CELL = np.dtype([("word", np.int32), ("context", np.int32), ("count", np.float32)])
MEMORY_FOR_COUNTS = 2 << 30
_WORDS_IN_GROUP = 512
_MAX_GROUPS = 128
_SENTENCE_END = -1


@dataclass(frozen=True)
class Cooccurrences:
    """The non-zero cells of a symmetric matrix, in a grid of blocks.

    Word `i` is in group `i % groups`. A strip holds one group's rows, in memory or in a file,
    sorted by the contexts' group and otherwise shuffled.
    """

    words: int
    strips: list[NDArray[Any] | Path]
    offsets: list[Positions]

    @property
    def groups(self) -> int:
        """The number of blocks along each side."""
        return len(self.strips)

    def __len__(self) -> int:
        return sum(int(offsets[-1]) for offsets in self.offsets)

    def block(self, row: int, column: int) -> NDArray[Any]:
        """The cells that pair two groups."""
        return self._cells(row, *self.offsets[row][column : column + 2])

    def strip(self, row: int) -> NDArray[Any]:
        """All the cells of one group's words."""
        return self._cells(row, 0, self.offsets[row][-1])

    def _cells(self, row: int, start: int, end: int) -> NDArray[Any]:
        strip = self.strips[row]
        if isinstance(strip, Path):
            return np.fromfile(strip, CELL, end - start, offset=start * CELL.itemsize)
        return strip[start:end]


@contextmanager
def count_cooccurrences(
    ranked: RankedText,
    *,
    window: int,
    threads: int,
    seed: int,
    memory: int = MEMORY_FOR_COUNTS,
) -> Iterator[Cooccurrences]:
    """Count pairs within sentences, each as 1 / distance (Pennington et al. 2014, section 4.2).

    Cells past `memory` bytes are kept in temporary files until the `with` block ends.
    """
    groups = int(np.clip(len(ranked.words) // _WORDS_IN_GROUP, 1, _MAX_GROUPS))
    text = np.insert(ranked.ids, ranked.sentence_offsets, _SENTENCE_END)
    starts = offsets_of(ranked.counts)
    places = np.empty(len(ranked.ids), np.min_scalar_type(max(len(text), 2**31)))
    _index_places(text, starts, places)
    count_strip = partial(_count_strip, text, places, starts, window, groups, seed)
    result = Cooccurrences(len(ranked.words), [], [])
    with tempfile.TemporaryDirectory(prefix="distsem-") as folder:
        with ThreadPoolExecutor(threads) as pool:
            # A few at a time, so that finished strips never pile up in memory.
            for first, last in track(
                list(pairwise([*range(0, groups, threads), groups])), "Counting"
            ):
                for cells, offsets in pool.map(count_strip, range(first, last)):
                    memory -= cells.nbytes
                    path = Path(folder, str(result.groups))
                    if memory < 0:
                        cells.tofile(path)
                    result.strips.append(path if memory < 0 else cells)
                    result.offsets.append(offsets)
        del text, places, count_strip
        yield result


@kernel
def _index_places(text: Ids, starts: Positions, places: NDArray[Any]) -> None:
    """Fill `places[starts[word] : starts[word + 1]]` with where the word stands in the text."""
    filled = starts.copy()
    for place in range(len(text)):
        word = text[place]
        if word != _SENTENCE_END:
            places[filled[word]] = place
            filled[word] += 1


def _count_strip(
    text: Ids,
    places: NDArray[Any],
    starts: Positions,
    window: int,
    groups: int,
    seed: int,
    group: int,
) -> tuple[NDArray[Any], Positions]:
    words = np.arange(group, len(starts) - 1, groups)
    most = np.minimum(np.diff(starts)[words] * 2 * window, len(starts) - 1).sum()
    cells = np.empty(most, CELL)
    cells = cells[: _count_rows(text, places, starts, window, words, cells)]
    order = np.random.default_rng([seed, group]).random(len(cells), np.float32)
    arranged = np.empty_like(cells)
    return arranged, _deal_into_blocks(cells, groups, order, arranged)


@kernel
def _count_rows(
    text: Ids,
    places: NDArray[Any],
    starts: Positions,
    window: int,
    words: Positions,
    cells: NDArray[Any],
) -> int:
    """Sum each word's row in one dense buffer, which needs neither hashing nor sorting."""
    sums = np.zeros(len(starts))
    touched = np.empty(len(starts), np.int32)
    weights = 1 / np.arange(window + 1.0)
    filled = 0
    for word in words:
        found = 0
        for place in places[starts[word] : starts[word + 1]]:
            for direction in (-1, 1):
                for distance in range(1, window + 1):
                    context = text[np.int64(place) + direction * distance]
                    if context == _SENTENCE_END:
                        break
                    touched[found] = context
                    found += sums[context] == 0
                    sums[context] += weights[distance]
        for context in touched[:found]:
            cell = cells[filled]
            cell["word"], cell["context"], cell["count"] = word, context, sums[context]
            sums[context] = 0
            filled += 1
    return filled


@kernel
def _deal_into_blocks(
    cells: NDArray[Any], groups: int, order: NDArray[np.float32], arranged: NDArray[Any]
) -> Positions:
    """A counting sort by block, with an inside-out Fisher-Yates shuffle within each block."""
    offsets = np.zeros(groups + 1, np.int64)
    for cell in cells:
        offsets[np.uint32(cell["context"]) % np.uint32(groups) + 1] += 1
    for block in range(groups):
        offsets[block + 1] += offsets[block]
    filled = np.zeros(groups, np.int64)
    for i in range(len(cells)):
        column = np.uint32(cells[i]["context"]) % np.uint32(groups)
        chosen = offsets[column] + int(order[i] * (filled[column] + 1))
        arranged[offsets[column] + filled[column]] = arranged[chosen]
        arranged[chosen] = cells[i]
        filled[column] += 1
    return offsets
