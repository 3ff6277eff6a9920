"""Skip-gram with negative sampling (Mikolov et al. 2013), reproducible on any number of threads.

The objective, subsampling, window and rate schedule are word2vec's. The order of the steps is
not: sentences are shuffled, and four pairs at a time share their negatives.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import islice, pairwise

import numpy as np
from numpy.typing import NDArray

from spacy_distsem.core.coded import Ids, Positions, Vectors, offsets_of
from spacy_distsem.core.progress import track
from spacy_distsem.training import negative_sampling as kernels
from spacy_distsem.training.blocks import run_diagonals
from spacy_distsem.training.compiled import padded_zeros

_MAX_GROUPS = 8
_MIN_WORDS_IN_GROUP = 256
_PAIRS_IN_ROUND = 2_000_000
# Groups are drawn anew for each round, and their effect on the negatives must average out.
_MIN_ROUNDS = 50
_LONGEST_SENTENCE = 10_000
_FINAL_RATE_SHARE = 0.004


@dataclass(frozen=True)
class _Round:
    """A sample of pairs, sorted into blocks, with a noise table for each group of contexts."""

    pairs: Ids
    offsets: Positions
    noise: list[kernels.NoiseTable]
    seeds: Positions


def train_skipgram(
    ids: Ids,
    sentence_offsets: Positions,
    counts: Positions,
    *,
    dim: int,
    window: int,
    epochs: int,
    negative: int,
    sample: float,
    learning_rate: float,
    threads: int,
    seed: int,
) -> tuple[Vectors, Vectors]:
    """Return input vectors and output weights, each of shape (words, dim).

    `ids` index `counts`, which is sorted from the commonest word down.
    """
    random = np.random.default_rng(seed)
    vectors, weights = padded_zeros(len(counts), dim), padded_zeros(len(counts), dim)
    vectors[:, :dim] = (random.random((len(counts), dim), np.float32) * 2 - 1) / dim
    keep = kernels.keep_probabilities(counts, sample)
    noise_weights = counts**kernels.NOISE_POWER
    groups = int(np.clip(len(counts) // _MIN_WORDS_IN_GROUP, 1, _MAX_GROUPS))
    bounds = np.union1d(sentence_offsets, _cuts_in_long_sentences(sentence_offsets))
    pairs_in_epoch = float((keep * counts).sum()) * min(window + 1, np.diff(bounds).max())
    rounds = int(np.ceil(max(pairs_in_epoch / _PAIRS_IN_ROUND, _MIN_ROUNDS / epochs)))

    def plans() -> Iterator[tuple[Positions, np.random.Generator]]:
        for _ in track(range(epochs), "Training skip-gram"):
            order = random.permutation(len(bounds) - 1)
            passed = offsets_of(np.diff(bounds)[order])
            cuts = np.searchsorted(passed, np.linspace(0, passed[-1], rounds + 1))
            for start, end in pairwise(cuts):
                yield order[start:end], random.spawn(1)[0]

    def prepare(plan: tuple[Positions, np.random.Generator]) -> _Round:
        sentences, random = plan
        group_of = _random_groups(len(counts), groups, random)
        seeds = random.integers(2**63, size=groups * groups + 1)
        starts, ends = bounds[sentences], bounds[sentences + 1]
        pairs, offsets = kernels.sample_pairs(
            ids, starts, ends, keep, window, group_of, groups, seeds[-1]
        )
        members = (np.flatnonzero(group_of == group).astype(np.int32) for group in range(groups))
        noise = [kernels.alias_table(words, noise_weights) for words in members]
        return _Round(pairs, offsets, noise, seeds)

    def train_block(work: _Round, rate: np.float32, row: int, column: int) -> None:
        block = row * groups + column
        pairs = work.pairs[work.offsets[block] : work.offsets[block + 1]]
        batches = -(-len(pairs) // kernels.BATCH)
        drawn = kernels.draw_negatives(work.noise[column], batches * negative, work.seeds[block])
        kernels.train_pairs(vectors, weights, pairs, drawn.reshape(batches, negative), rate)

    rates = iter(np.linspace(1, _FINAL_RATE_SHARE, epochs * rounds, dtype=np.float32))
    waiting = plans()
    with ThreadPoolExecutor(threads) as pool:
        while prepared := list(pool.map(prepare, islice(waiting, min(threads, groups)))):
            for work in prepared:
                step = partial(train_block, work, next(rates) * np.float32(learning_rate))
                run_diagonals(step, range(groups), groups=groups, pool=pool, threads=threads)
    return vectors[:, :dim].copy(), weights[:, :dim].copy()


def _cuts_in_long_sentences(offsets: Positions) -> Positions:
    """Extra boundaries, so that text without sentence ends still fits in a round."""
    long = np.flatnonzero(np.diff(offsets) > _LONGEST_SENTENCE)
    cuts = [np.arange(offsets[i], offsets[i + 1], _LONGEST_SENTENCE) for i in long]
    return np.concatenate([offsets[:1], *cuts])


def _random_groups(words: int, groups: int, random: np.random.Generator) -> NDArray[np.uint8]:
    """Deal each run of consecutive ranks out to all groups, so that the groups weigh the same."""
    turns = random.integers(groups, size=(-(-words // groups), 1), dtype=np.uint8)
    return ((turns + np.arange(groups)) % groups).astype(np.uint8).ravel()[:words]
