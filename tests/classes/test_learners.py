import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression

from spacy_distsem.classes.calibration import calibrated, calibration_error, fit_calibration
from spacy_distsem.classes.learners import fit_blend, fit_network, fit_ridge, run_network

RANDOM = np.random.default_rng(0)


def test_ridge_solves_the_normal_equations():
    inputs, targets = RANDOM.normal(size=(40, 9)), RANDOM.normal(size=(40, 3))
    expected = np.linalg.solve(inputs.T @ inputs + np.eye(9), inputs.T @ targets)
    weights = fit_ridge(inputs[:, :5], csr_array(inputs[:, 5:]), targets)
    np.testing.assert_allclose(np.vstack(weights), expected, atol=0.01)


def test_network_learns_what_no_linear_model_can():
    signs = RANDOM.choice([-1, 1], (400, 2))
    inputs, truth = np.tile(signs, 8).astype(np.float32), (signs.prod(axis=1) > 0).astype(int)
    network = fit_network(inputs, np.eye(2, dtype=np.float32)[truth], seed=0)
    assert (run_network(inputs, network).argmax(axis=1) == truth).all()


def test_blend_of_two_classes_is_logistic_regression():
    scores = RANDOM.normal(size=(500, 2, 3)).astype(np.float32)
    truth = (scores @ [2, 0, -1] + RANDOM.gumbel(size=(500, 2))).argmax(axis=1)
    reference = LogisticRegression(fit_intercept=False).fit(scores[:, 1] - scores[:, 0], truth)
    weights = fit_blend(scores, truth, np.zeros(3, np.float32))
    np.testing.assert_allclose(weights, reference.coef_[0], atol=0.05)


def test_calibration_cures_overconfidence():
    real = RANDOM.uniform(0.5, 0.95, 5000).astype(np.float32)
    right, clue = RANDOM.random(5000) < real, np.zeros(5000)
    chances = np.stack([real, 1 - real], axis=1) ** 3
    chances /= chances.sum(axis=1, keepdims=True)
    calibration = fit_calibration(chances, clue, right, np.array([0, 1, 0], "f"))
    assert calibration_error(chances[:, 0], right) > 0.1
    np.testing.assert_allclose(calibrated(chances, clue, calibration)[:, 0], real, atol=0.04)


def test_calibration_error_by_hand():
    right = np.array([True, False, True, True])
    assert calibration_error(np.array([0.95, 0.95, 0.25, 0.25]), right) == pytest.approx(0.6)
