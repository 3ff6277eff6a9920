from itertools import permutations

import numpy as np
import pytest
from scipy.stats import chi2_contingency, fisher_exact

from spacy_distsem.stats.association import association_test
from spacy_distsem.stats.correspondence import correspondence_analysis

# Greenacre's smoking data. Expected figures are from R's chisq.test and cancor, and from his book.
SMOKE = np.array([[4, 2, 3, 2], [4, 3, 7, 4], [25, 10, 12, 4], [18, 24, 33, 13], [10, 6, 7, 2]])
CLASSES, GROUPS = np.repeat(np.indices(SMOKE.shape).reshape(2, -1), SMOKE.ravel(), axis=1)


def test_without_recurring_words_it_is_pearsons_test():
    test = association_test(np.arange(193), CLASSES, GROUPS, permutations=9999)
    assert (test.chi2, test.df, test.p_rows) == pytest.approx((16.441643, 12, 0.1718348), rel=1e-6)
    assert test.cramers_v == test.adjusted_v == pytest.approx((16.441643 / 193 / 3) ** 0.5)
    assert test.residuals[2] == pytest.approx([3.118231, -0.730138, -1.532457, -1.267047], abs=1e-5)
    assert test.p_value == pytest.approx(0.168, abs=0.012)


def test_repeating_every_row_adds_no_evidence():
    once = association_test(np.arange(193), CLASSES, GROUPS)
    tenfold = association_test(*(np.tile(each, 10) for each in (np.arange(193), CLASSES, GROUPS)))
    assert tenfold.p_rows < 1e-20
    assert tenfold.p_value == once.p_value
    assert tenfold.residuals == pytest.approx(once.residuals)


def test_p_value_matches_enumerating_every_shuffle():
    profiles = np.array([[9, 1], [6, 2], [1, 0], [2, 5], [0, 3], [4, 4], [1, 7]])
    own = np.array([0, 0, 0, 1, 1, 2, 2])
    words, groups = np.repeat(np.indices(profiles.shape).reshape(2, -1), profiles.ravel(), axis=1)
    test = association_test(words, own[words], groups, permutations=20_000)
    weighted = profiles / (1 + (profiles.sum(axis=1, keepdims=True) - 1) * test.recurrence)

    def chi2(classes):
        return chi2_contingency(np.eye(3)[list(classes)].T @ weighted).statistic

    exact = np.mean([chi2(each) >= chi2(own) - 1e-9 for each in set(permutations(own))])
    assert 0 < test.recurrence < 1
    assert test.p_value == pytest.approx(exact, abs=0.006)


@pytest.mark.parametrize("mixed", [0, 0.3])
def test_habits_of_words_do_not_pass_for_class_effects(mixed):
    random = np.random.default_rng(1)

    def run(effect):
        words = np.unique(np.minimum(random.zipf(1.3, 800), 150), return_inverse=True)[1]
        own, other = random.integers(4, size=(2, 150))
        classes = np.where(random.random(800) < mixed, other[words], own[words])
        odds = random.normal(size=150)[words] + effect * (classes - 1.5)
        groups = (random.random(800) < 1 / (1 + np.exp(-odds))).astype(int)
        test = association_test(words, classes, groups, permutations=99)
        return test.p_rows <= 0.05, test.p_value <= 0.05

    pearson, ours = np.mean([run(0) for _ in range(120)], axis=0)
    assert pearson > 0.6
    assert ours < 0.11
    assert np.mean([run(0.8)[1] for _ in range(20)]) > 0.85


def test_correspondence_analysis_of_the_smoking_data():
    analysis = correspondence_analysis(SMOKE)
    assert analysis.inertias == pytest.approx([0.07475911, 0.01001718, 0.00041357], abs=1e-8)
    sign = np.sign(analysis.rows[1, 0])
    assert sign * analysis.rows[:, 0] == pytest.approx(
        [-0.066, 0.259, -0.381, 0.233, -0.201], abs=1e-3
    )
    assert sign * analysis.columns[:, 0] == pytest.approx([-0.393, 0.099, 0.196, 0.294], abs=1e-3)


def test_an_independent_table_has_no_dimension():
    assert correspondence_analysis(np.outer([1, 2, 3], [4, 5])).rows.shape == (3, 0)


def hits_in_texts(random, types, count):
    """Words, classes and texts of very unequal lengths, each of which favours some classes."""
    texts = np.repeat(np.arange(count), 3 + random.lognormal(2.5, 1, count).astype(int))
    classes = (random.normal(size=(count, 3))[texts] + random.gumbel(size=(len(texts), 3))).argmax(
        1
    )
    words = 3 * np.minimum(random.zipf(1.3, len(texts)), types) + classes if types else 0 * texts
    return np.unique(words, return_inverse=True)[1], classes, texts


@pytest.mark.parametrize("types", [0, 40])
@pytest.mark.parametrize("strays", [0, 0.03, 0.5])
def test_subjects_of_texts_do_not_pass_for_effects_of_their_genre(types, strays):
    random, found = np.random.default_rng(2), []
    for seed in range(150):
        words, classes, texts = hits_in_texts(random, types, 16)
        genres = random.permutation(np.arange(16) % 2)[texts]
        genres ^= random.random(len(texts)) < strays * (texts % 2)
        test = association_test(words, classes, genres, texts, permutations=99, seed=seed)
        found.append((test.p_rows <= 0.05, test.p_value <= 0.05, test.cell_p.min() <= 0.05))
    pearson, ours, any_cell = np.mean(found, axis=0)
    assert pearson > 0.3 and 0 < ours < 0.1 and any_cell < 0.1


@pytest.mark.parametrize("types", [0, 40])
def test_an_effect_within_texts_is_found_in_few_or_many(types):
    random = np.random.default_rng(3)
    words, classes, texts = hits_in_texts(random, types, 30)
    groups = (random.random(len(texts)) < 0.2 + 0.3 * classes).astype(int)
    for count in 3, 30:
        test = association_test(words, classes, groups, texts % count)
        assert test.p_value < 0.01 and test.these_texts == (count == 3)


def test_p_value_matches_enumerating_every_deal_of_texts():
    senses = np.array([[9, 1], [7, 3], [4, 6], [6, 4], [2, 8], [3, 7], [5, 5]])
    texts, classes = np.repeat(np.indices(senses.shape).reshape(2, -1), senses.ravel(), axis=1)
    genres = np.array([0, 0, 0, 1, 1, 1, 1])
    test = association_test(0 * texts, classes, genres[texts], texts, permutations=20_000)

    def chi2(deal):
        return chi2_contingency(np.eye(2)[list(deal)].T @ senses, correction=False).statistic

    exact = np.mean([chi2(each) >= chi2(genres) - 1e-9 for each in set(permutations(genres))])
    assert (test.p_value, test.least_p) == pytest.approx((exact, 1 / 35), abs=0.008)


def test_one_word_in_texts_of_one_row_gets_fishers_test():
    classes, groups = np.repeat([[0, 0, 1, 1], [0, 1, 0, 1]], [8, 2, 3, 7], axis=1)
    test = association_test(0 * classes, classes, groups, np.arange(20), permutations=20_000)
    assert test.p_value == pytest.approx(fisher_exact([[8, 2], [3, 7]]).pvalue, abs=0.006)
