from itertools import permutations

import numpy as np
import pytest
from scipy.stats import chi2_contingency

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
