from collections import Counter

import numpy as np
import pytest

from spacy_distsem.training import negative_sampling as kernels
from spacy_distsem.training.compiled import padded_zeros


def sigmoid(scores):
    return 1 / (1 + np.exp(-scores))


def test_negatives_follow_the_smoothed_counts():
    counts = np.array([5000, 900, 900, 40, 0, 7, 1])
    drawn = kernels.draw_negatives(kernels.noise_table(counts), 400_000, 3)
    expected = counts**0.75 / (counts**0.75).sum()
    assert np.bincount(drawn) / len(drawn) == pytest.approx(expected, abs=0.003)
    assert 4 not in drawn


def test_subsampling_follows_word2vec():
    chances = kernels.keep_probabilities(np.array([900, 99, 1]), 0.01)
    assert chances == pytest.approx([(90**0.5 + 1) / 90, (9.9**0.5 + 1) / 9.9, 1])
    assert kernels.keep_probabilities(np.array([900, 1]), 0).tolist() == [1, 1]


@pytest.mark.parametrize(("dim", "count"), [(5, 4), (16, 1), (37, 23)])
def test_skipgram_steps_match_numpy(dim, count):
    random = np.random.default_rng(dim)
    vectors, weights = padded_zeros(9, dim), padded_zeros(9, dim)
    vectors[:, :dim], weights[:, :dim] = random.normal(0, 0.4, (2, 9, dim))
    pairs = random.integers(9, size=(count, 2), dtype=np.int32)
    negatives = np.array([random.permutation(9)[:3] for _ in range(0, count, 4)], np.int32)
    inputs, outputs = vectors.copy(), weights.copy()
    for number, noise in enumerate(negatives):
        x, y = inputs.copy(), outputs.copy()
        for word, context in pairs[4 * number : 4 * number + 4]:
            for other, label in [(context, 1), *((n, 0) for n in noise if n != context)]:
                step = 0.1 * (label - sigmoid(x[word] @ y[other]))
                inputs[word] += step * y[other]
                outputs[other] += step * x[word]

    kernels.train_pairs(vectors, weights, pairs, negatives, np.float32(0.1))
    np.testing.assert_allclose(vectors, inputs, atol=5e-4)
    np.testing.assert_allclose(weights, outputs, atol=5e-4)


def test_nonce_steps_match_numpy_and_leave_the_weights_alone():
    random = np.random.default_rng(0)
    weights = random.normal(0, 0.3, (6, 10)).astype(np.float32)
    vector = random.normal(0, 0.3, 10).astype(np.float32)
    contexts, rates = np.array([0, 3, 3, 5, 1], np.int32), np.linspace(1, 0.2, 5)
    noise = kernels.noise_table(np.arange(6, 0, -1))
    expected, before = vector.copy(), weights.copy()
    negatives = kernels.draw_negatives(noise, 15, 7).reshape(5, 3)
    for context, rate, drawn in zip(contexts, rates, negatives, strict=True):
        rows = weights[[context, *drawn[drawn != context]]]
        expected += rate * ((np.arange(len(rows)) == 0) - sigmoid(rows @ expected)) @ rows

    kernels.nonce_steps(vector, weights, contexts, rates, noise, 3, 7)
    np.testing.assert_allclose(vector, expected, atol=2e-3)
    assert (weights == before).all()


def sample(ids, offsets, keep, window):
    group_of = (np.arange(len(keep)) % 2).astype(np.uint8)
    ids, offsets = np.array(ids, np.int32), np.array(offsets)
    return kernels.sample_pairs(
        ids, offsets[:-1], offsets[1:], np.array(keep, float), window, group_of, 2, 1
    )


def test_pairs_skip_dropped_words_stay_in_their_sentence_and_lie_in_their_block():
    pairs, offsets = sample([0, 5, 1, 2, 3, 4], [0, 4, 4, 6], [1, 1, 1, 1, 1, 0], window=1)
    assert sorted(map(tuple, pairs.tolist())) == [(0, 1), (1, 0), (1, 2), (2, 1), (3, 4), (4, 3)]
    assert (pairs % 2 @ [2, 1]).tolist() == np.repeat(range(4), np.diff(offsets)).tolist()


def test_nearer_words_are_paired_more_often():
    pairs, _ = sample(list(range(6)) * 5000, range(0, 30_001, 6), [1] * 6, window=4)
    found = Counter(word for word, context in pairs.tolist() if context == 0)
    shares = [found[distance] / 5000 for distance in range(6)]
    assert shares == pytest.approx([0, 1, 0.75, 0.5, 0.25, 0], abs=0.03)
