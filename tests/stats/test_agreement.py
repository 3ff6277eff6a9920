import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score, confusion_matrix

from spacy_distsem.stats.agreement import agreement_weights, cohen_kappa

# The worked example of Fleiss, Cohen and Everitt (1969).
PUBLISHED = np.array([[106, 10, 4], [22, 28, 10], [2, 12, 6]])
CREDIT = np.array([[1, 0, 4 / 9], [0, 1, 2 / 3], [4 / 9, 2 / 3, 1]])


@pytest.mark.parametrize(
    ("credit", "value", "variance"), [(None, 0.429, 0.002885), (CREDIT, 0.508, 0.003239)]
)
def test_published_kappa_and_variance(credit, value, variance):
    kappa = cohen_kappa(PUBLISHED, credit)
    assert kappa.value == pytest.approx(value, abs=1e-3)
    assert ((kappa.high - kappa.low) / 2 / 1.959964) ** 2 == pytest.approx(variance, abs=1e-5)


@pytest.mark.parametrize("weights", ["linear", "quadratic"])
def test_weighted_kappa_matches_scikit_learn(weights):
    random = np.random.default_rng(0)
    first = random.integers(5, size=200)
    second = np.clip(first + random.integers(-2, 2, 200), 0, 4)
    kappa = cohen_kappa(confusion_matrix(first, second), agreement_weights(np.arange(5.0), weights))
    assert kappa.value == pytest.approx(cohen_kappa_score(first, second, weights=weights))


def test_perfect_agreement_on_few_rows_is_not_certainty():
    kappa = cohen_kappa(np.diag([5, 5]))
    assert (kappa.value, kappa.high) == (1, 1)
    # Wilson's lower bound for 10 of 10 is 0.7225, and chance is a half.
    assert kappa.low == pytest.approx(0.445, abs=1e-3)


def test_one_label_has_no_kappa():
    assert np.isnan(cohen_kappa(np.array([[7]])).value)
