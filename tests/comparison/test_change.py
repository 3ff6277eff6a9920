from itertools import combinations, permutations

import numpy as np
import pytest
from scipy.stats import t

from spacy_distsem.comparison.change import difference


def compare(vectors, groups, units=None, permutations=399):
    units = 2 * np.arange(len(groups)) if units is None else units
    random = np.random.default_rng(0)
    return difference(vectors, units, groups, permutations=permutations, random=random)


def distance(a, b):
    """The unbiased squared distance between means, from its definition."""
    within = [np.mean([x @ y for x, y in permutations(each, 2)]) for each in (a, b)]
    return sum(within) - 2 * (a @ b.T).mean()


def test_change_and_interval_agree_with_their_definitions():
    vectors = np.random.default_rng(1).normal(size=(12, 4))
    a, b = vectors[:5], vectors[5:]
    found = compare(vectors, np.repeat([0, 1], [5, 7]))
    assert found.change == pytest.approx(distance(a, b))
    variances = np.array(
        [
            np.var([distance(np.delete(x, i, 0), y) for i in range(len(x))]) * (len(x) - 1)
            for x, y in ((a, b), (b, a))
        ]
    )
    freedom = variances.sum() ** 2 / (variances**2 / [4, 6]).sum()
    assert found.high - found.change == pytest.approx(
        t.ppf(0.975, freedom) * variances.sum() ** 0.5
    )


def test_several_equal_groups_give_the_mean_over_pairs():
    vectors = np.random.default_rng(2).normal(size=(3, 4, 5))
    expected = np.mean([distance(a, b) for a, b in combinations(vectors, 2)])
    assert compare(vectors.reshape(12, 5), np.repeat([0, 1, 2], 4)).change == pytest.approx(
        expected
    )


def test_three_documents_a_side_cannot_beat_one_in_ten():
    vectors = np.repeat([[1.0, 0], [0, 1]], 3, axis=0)
    assert compare(vectors, np.repeat([0, 1], 3)).p_value == pytest.approx(0.1, abs=0.04)


def test_documents_with_topics_of_their_own_give_no_false_alarms():
    random = np.random.default_rng(3)
    results = []
    for _ in range(300):
        units = np.repeat(np.arange(15), random.integers(1, 20, 15))
        vectors = random.normal(size=(15, 8))[units] + random.normal(size=(len(units), 8))
        results.append(compare(vectors, np.repeat([0, 1, 2], [8, 4, 3])[units], 2 * units))
    assert 0.02 < np.mean([each.p_value < 0.05 for each in results]) < 0.08
    assert abs(np.mean([each.change for each in results])) < 0.3


def test_a_shift_is_found_and_measured():
    groups = np.repeat([0, 1], 60)
    vectors = np.random.default_rng(4).normal(size=(120, 8)) + groups[:, None] * 0.75
    found = compare(vectors, groups)
    assert found.p_value == 1 / 400
    assert 0 < found.low < 8 * 0.75**2 < found.high


def false_alarms(draw, groups, units):
    random = np.random.default_rng(5)
    results = [compare(draw(random), groups, units, permutations=99) for _ in range(200)]
    return np.mean([each.p_value <= 0.05 for each in results])


def test_long_texts_do_not_seem_to_differ_from_short_ones():
    units = 2 * np.repeat(np.arange(24), [25] * 12 + [1] * 12)
    assert false_alarms(lambda r: r.normal(size=(len(units), 30)), units // 24, units) < 0.1


def test_topics_that_run_across_blocks_are_discounted():
    def draw(random):
        topics = random.normal(size=(25, 100))
        return topics[1:] + topics[:-1] + 3 * random.normal(size=(24, 100))

    blocks = np.arange(24)
    assert false_alarms(draw, blocks // 12, blocks) < 0.1
    assert false_alarms(draw, blocks // 12, 2 * blocks) > 0.2
