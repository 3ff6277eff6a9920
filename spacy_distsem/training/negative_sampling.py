"""The kernels of skip-gram (Mikolov et al. 2013) and Nonce2Vec (Herbelot and Baroni 2017).

They share their sampling and their gradient, and one file, because numba's cache does not notice
a change to a callee elsewhere.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from spacy_distsem.core.coded import Ids, Positions, Vectors
from spacy_distsem.training.compiled import (
    LANES,
    inlined,
    kernel,
    load,
    prefetch,
    spread,
    store,
    total,
)

# Rows of (threshold, word, alias), for drawing a word in constant time by Walker's method.
NoiseTable: TypeAlias = NDArray[np.int32]

NOISE_POWER = 0.75
# So many pairs take one step together, against the same negatives.
BATCH = 4
_CERTAIN = 1 << 24
_SCORE_LIMIT = np.float32(8)
_STEPS_PER_UNIT = np.float32(256)
_SIGMOID = (1 / (1 + np.exp(8 - (np.arange(4097) + 0.5) / 256))).astype(np.float32)
_SIGMOID[[0, -1]] = 0, 1


def keep_probabilities(counts: Positions, sample: float) -> NDArray[np.float64]:
    """The chance that subsampling keeps each word, by word2vec's formula.

    `sample` is a share of the corpus, and 0 keeps everything.
    """
    if not sample:
        return np.ones(len(counts))
    rarity = sample * counts.sum() / np.maximum(counts, 1)
    chances: NDArray[np.float64] = np.minimum(np.sqrt(rarity) + rarity, 1)
    return chances


def noise_table(counts: Positions) -> NoiseTable:
    """The table from which negatives are drawn, in proportion to count ** 0.75."""
    return alias_table(np.arange(len(counts), dtype=np.int32), counts**NOISE_POWER)


@kernel
def alias_table(words: Ids, weights: NDArray[np.floating]) -> NoiseTable:
    """A table that draws each of `words` in proportion to `weights[word]`."""
    size = len(words)
    table = np.empty((size, 3), np.int32)
    shares = np.empty(size)
    whole = 0.0
    for word in words:
        whole += weights[word]
    # Slots with room to spare fill the queue from the left, overfull ones from the right.
    queue = np.empty(size, np.int64)
    light, heavy = 0, size
    for slot in range(size):
        table[slot, 0] = _CERTAIN
        table[slot, 1] = table[slot, 2] = words[slot]
        shares[slot] = weights[words[slot]] * size / whole
        if shares[slot] < 1:
            queue[light] = slot
            light += 1
        else:
            heavy -= 1
            queue[heavy] = slot
    for light in range(size):
        if light == heavy or heavy == size:
            break
        slot, donor = queue[light], queue[heavy]
        table[slot, 0] = int(shares[slot] * _CERTAIN)
        table[slot, 2] = words[donor]
        shares[donor] -= 1 - shares[slot]
        if shares[donor] < 1:
            heavy += 1
    return table


@inlined
def _random(seed: int, index: int) -> int:
    """The `index`th value of a SplitMix64 stream, as 56 bits."""
    bits = np.uint64(seed) + np.uint64(index + 1) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64((bits ^ (bits >> np.uint64(31))) >> np.uint64(8))  # type: ignore[return-value]


@kernel
def draw_negatives(noise: NoiseTable, count: int, seed: int) -> Ids:
    """Draw `count` words from a noise table."""
    words = np.empty(count, np.int32)
    for i in range(count):
        bits = _random(seed, i)
        slot = ((bits >> 24) * len(noise)) >> 32
        words[i] = noise[slot, 1 + ((bits & (_CERTAIN - 1)) >= noise[slot, 0])]
    return words


@inlined
def _gradient(score: np.float32, observed: bool, rate: np.float32) -> np.float32:
    """The step size along the other vector: rate * (label - sigmoid(score))."""
    # Written so that NaN, too, lands inside the table.
    score = score if score > -_SCORE_LIMIT else -_SCORE_LIMIT
    score = score if score < _SCORE_LIMIT else _SCORE_LIMIT
    predicted = _SIGMOID[np.uint32((score + _SCORE_LIMIT) * _STEPS_PER_UNIT)]
    return np.float32(rate * (np.float32(observed) - predicted))


@kernel
def nonce_steps(
    vector: Vectors,
    output_weights: Vectors,
    contexts: Ids,
    rates: NDArray[np.float64],
    noise: NoiseTable,
    negative: int,
    seed: int,
) -> None:
    """Train `vector` in place against frozen weights: a step for each context, at its rate."""
    negatives = draw_negatives(noise, len(contexts) * negative, seed)
    change = np.empty_like(vector)
    for i in range(len(contexts)):
        change[:] = 0
        for k in range(negative + 1):
            word = negatives[i * negative + k - 1] if k else contexts[i]
            if k and word == contexts[i]:
                continue
            score = np.float32(0)
            for j in range(len(vector)):
                score += vector[j] * output_weights[word, j]
            step = _gradient(score, k == 0, np.float32(rates[i]))
            for j in range(len(vector)):
                change[j] += step * output_weights[word, j]
        for j in range(len(vector)):
            vector[j] += change[j]


@kernel
def sample_pairs(
    ids: Ids,
    starts: Positions,
    ends: Positions,
    keep: NDArray[np.float64],
    window: int,
    group_of: NDArray[np.uint8],
    groups: int,
    seed: int,
) -> tuple[Ids, Positions]:
    """Subsample sentences, and pair each word with those in a window of random width.

    Returns rows of (word, context), sorted into blocks by the two words' groups, and the offsets
    of the blocks.
    """
    length = 0
    for sentence in range(len(starts)):
        length += ends[sentence] - starts[sentence]
    words = np.empty(length, np.int32)
    reaches = np.empty(length, np.int64)
    kept_ends = np.zeros(len(starts) + 1, np.int64)
    kept = 0
    for sentence in range(len(starts)):
        for position in range(starts[sentence], ends[sentence]):
            bits = _random(seed, position)
            words[kept] = ids[position]
            reaches[kept] = 1 + (((bits >> 24) * window) >> 32)
            kept += (bits & (_CERTAIN - 1)) < keep[ids[position]] * _CERTAIN
        kept_ends[sentence + 1] = kept

    group = np.empty(kept, np.uint8)
    for i in range(kept):
        group[i] = group_of[words[i]]
    offsets = np.zeros(groups * groups + 1, np.int64)
    filled = np.zeros(groups * groups, np.int64)
    pairs = np.empty((0, 2), np.int32)
    for counting in (True, False):
        for sentence in range(len(starts)):
            first, last = kept_ends[sentence], kept_ends[sentence + 1]
            for i in range(first, last):
                for j in range(max(first, i - reaches[i]), min(last, i + reaches[i] + 1) - 1):
                    other = np.uint64(j + (j >= i))
                    block = np.uint64(group[other] * groups + group[i])
                    if not counting:
                        pairs[np.uint64(filled[block]), 0] = words[other]
                        pairs[np.uint64(filled[block]), 1] = words[i]
                    filled[block] += 1
        if counting:
            for b in range(groups * groups):
                offsets[b + 1] = offsets[b] + filled[b]
                filled[b] = offsets[b]
            pairs = np.empty((offsets[-1], 2), np.int32)
    return pairs, offsets


@kernel
def train_pairs(
    vectors: Vectors, weights: Vectors, pairs: Ids, negatives: Ids, rate: np.float32
) -> None:
    """Take skip-gram steps in place, `BATCH` pairs at a time, each with a row of `negatives`.

    The matrices come from `padded_zeros`. A negative that is a pair's own context is skipped.
    """
    width, negative, last = vectors.shape[1], negatives.shape[1], len(pairs) - 1
    steps = np.empty((negative, BATCH), np.float32)
    zero = spread(0)
    for batch in range(len(negatives)):
        # A short last batch repeats its last pair, at a rate of 0.
        i0 = batch * BATCH
        i1, i2, i3 = min(i0 + 1, last), min(i0 + 2, last), min(i0 + 3, last)
        r1, r2 = rate * np.float32(i1 > i0), rate * np.float32(i2 > i1)
        r3 = rate * np.float32(i3 > i2)
        w0, w1, w2, w3 = pairs[i0, 0], pairs[i1, 0], pairs[i2, 0], pairs[i3, 0]
        c0, c1, c2, c3 = pairs[i0, 1], pairs[i1, 1], pairs[i2, 1], pairs[i3, 1]
        upcoming = min(batch + 1, len(negatives) - 1)

        s0 = s1 = s2 = s3 = zero
        for j in range(0, width, LANES):
            s0 = s0 + load(vectors, w0, j) * load(weights, c0, j)
            s1 = s1 + load(vectors, w1, j) * load(weights, c1, j)
            s2 = s2 + load(vectors, w2, j) * load(weights, c2, j)
            s3 = s3 + load(vectors, w3, j) * load(weights, c3, j)
        g0, g1 = _gradient(total(s0), True, rate), _gradient(total(s1), True, r1)
        g2, g3 = _gradient(total(s2), True, r2), _gradient(total(s3), True, r3)
        for k in range(negative):
            word, next_word = negatives[batch, k], negatives[upcoming, k]
            s0 = s1 = s2 = s3 = zero
            for j in range(0, width, LANES):
                prefetch(weights, next_word, j)
                y = load(weights, word, j)
                s0, s1 = s0 + load(vectors, w0, j) * y, s1 + load(vectors, w1, j) * y
                s2, s3 = s2 + load(vectors, w2, j) * y, s3 + load(vectors, w3, j) * y
            steps[k, 0] = _gradient(total(s0), False, rate * np.float32(word != c0))
            steps[k, 1] = _gradient(total(s1), False, r1 * np.float32(word != c1))
            steps[k, 2] = _gradient(total(s2), False, r2 * np.float32(word != c2))
            steps[k, 3] = _gradient(total(s3), False, r3 * np.float32(word != c3))

        for j in range(0, width, LANES):
            for ahead in range(BATCH, 2 * BATCH):
                pair = np.uint64(min(i0 + ahead, last))
                prefetch(vectors, pairs[pair, 0], j)
                prefetch(weights, pairs[pair, 1], j)
            x0, x1 = load(vectors, w0, j), load(vectors, w1, j)
            x2, x3 = load(vectors, w2, j), load(vectors, w3, j)
            d0, d1 = spread(g0) * load(weights, c0, j), spread(g1) * load(weights, c1, j)
            d2, d3 = spread(g2) * load(weights, c2, j), spread(g3) * load(weights, c3, j)
            for k in range(negative):
                word = negatives[batch, k]
                y = load(weights, word, j)
                h0, h1 = spread(steps[k, 0]), spread(steps[k, 1])
                h2, h3 = spread(steps[k, 2]), spread(steps[k, 3])
                d0, d1, d2, d3 = d0 + h0 * y, d1 + h1 * y, d2 + h2 * y, d3 + h3 * y
                store(weights, word, j, y + h0 * x0 + h1 * x1 + h2 * x2 + h3 * x3)
            # Each row is read again, since a word may occur twice in a batch.
            store(weights, c0, j, load(weights, c0, j) + spread(g0) * x0)
            store(weights, c1, j, load(weights, c1, j) + spread(g1) * x1)
            store(weights, c2, j, load(weights, c2, j) + spread(g2) * x2)
            store(weights, c3, j, load(weights, c3, j) + spread(g3) * x3)
            store(vectors, w0, j, load(vectors, w0, j) + d0)
            store(vectors, w1, j, load(vectors, w1, j) + d1)
            store(vectors, w2, j, load(vectors, w2, j) + d2)
            store(vectors, w3, j, load(vectors, w3, j) + d3)
