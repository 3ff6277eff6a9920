from itertools import permutations

import numpy as np
import pytest
from scipy.stats import binomtest

from spacy_distsem.terms import triplets as network
from spacy_distsem.terms.tuning import midpoint_scores, recovery, settings_to_try

GROUPS = [[0, 1, 2, 3], [3, 4, 5], [6, 7], [8]]


def brute_force(cosines, terms):
    def together(a, b):
        return any(a in group and b in group for group in GROUPS)

    return np.mean(
        [
            (np.sign(cosines[a, near] - cosines[a, far]) + 1) / 2
            for a, near, far in permutations(terms, 3)
            if together(a, near) and not together(a, far)
        ]
    )


@pytest.fixture
def cosines():
    # Few distinct vectors, so that many cosines tie.
    return network.cosine_matrix(np.random.default_rng(0).integers(1, 3, (9, 3)))


def test_accuracy_and_its_jackknife_match_brute_force(cosines):
    triplets = network.count_triplets(cosines, network.related_pairs(GROUPS, 9))
    assert triplets.accuracy == pytest.approx(brute_force(cosines, range(9)))
    left_out = [brute_force(cosines, set(range(9)) - {term}) for term in range(9)]
    assert triplets.without_each == pytest.approx(left_out)


def test_permutations_and_samples_match_the_exact_score(cosines):
    related = network.related_pairs(GROUPS, 9)
    order = np.random.default_rng(5).permutation(9)
    first = network.chance_accuracies(cosines, related, 5)[0]
    assert first == pytest.approx(brute_force(cosines[np.ix_(order, order)], range(9)))
    sampled = np.mean([network.sampled_accuracy(cosines, related, seed) for seed in range(300)])
    exact = np.nanmean(network.count_triplets(cosines, related).by_term)
    assert sampled == pytest.approx(exact, abs=0.03)


def test_the_interval_covers_the_true_accuracy():
    random, labels = np.random.default_rng(0), np.arange(30) % 3
    related = network.related_pairs([np.flatnonzero(labels == k) for k in range(3)], 30)
    draws = (np.eye(8)[labels] + random.normal(0, 0.6, (30, 8)) for _ in range(200))
    runs = [network.count_triplets(network.cosine_matrix(draw), related) for draw in draws]
    truth = np.mean([run.accuracy for run in runs])
    covered = [abs(run.accuracy - truth) < network.margin(run.without_each) for run in runs]
    assert 0.92 <= np.mean(covered) < 1


def test_a_perfect_score_on_few_terms_is_uncertain():
    related = network.related_pairs([[0, 1, 2], [3, 4, 5]], 6)
    triplets = network.count_triplets(related.astype(np.float32), related)
    assert triplets.interval == pytest.approx(tuple(binomtest(6, 6).proportion_ci()))


def test_not_learning_wins_the_papers_objective_but_not_ours():
    random, pairs = np.random.default_rng(0), [(0, 1), (2, 3), (4, 5)]
    members = [*((term,) for term in range(6)), *pairs]
    general = random.normal(size=(9, 500))
    constant = np.tile(general.mean(axis=0), (9, 1))
    assert midpoint_scores(constant, pairs) == pytest.approx((1, 1))
    assert abs(recovery(constant, general, members)) < 0.02
    assert abs(recovery(random.normal(size=(9, 500)), general, members)) < 0.05
    assert recovery(general, general, members) > 0.95


def test_a_large_grid_is_sampled_without_repeats():
    grid = {"a": [1, 2, 3], "b": [4, 5]}
    assert len({tuple(each.values()) for each in settings_to_try(grid, 99, 0)}) == 6
    sample = [tuple(each.values()) for each in settings_to_try(grid, 4, 0)]
    assert sample[0] == (1, 4)
    assert len(set(sample)) == 4
