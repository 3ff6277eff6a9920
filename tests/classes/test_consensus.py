import tracemalloc

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from spacy_distsem.classes.clustered import consensus
from spacy_distsem.classes.clustered.consensus import consensus_clustering
from spacy_distsem.core.errors import DistsemError


def blobs(classes, size, noise, dim=30):
    rng = np.random.default_rng(0)
    truth = np.repeat(np.arange(classes), size)
    vectors = rng.normal(size=(classes, dim))[truth] + noise * rng.normal(size=(len(truth), dim))
    return vectors.astype(np.float32), truth


@pytest.mark.parametrize("by_neighbours", [True, False])
def test_planted_classes_and_their_number_are_found(by_neighbours):
    vectors, truth = blobs(6, 25, 0.7)
    fit = consensus_clustering(vectors, k=None, seed=0, by_neighbours=by_neighbours)
    assert adjusted_rand_score(truth, fit.labels) == 1


def test_the_order_of_rows_changes_nothing():
    vectors, _ = blobs(5, 30, 3)
    order = np.random.default_rng(1).permutation(len(vectors))
    fit = consensus_clustering(vectors, k=7, seed=0)
    shuffled = consensus_clustering(vectors[order], k=7, seed=0)
    assert (fit.labels[order] == shuffled.labels).all()
    assert (fit.stability[order] == shuffled.stability).all()


def test_stability_tells_structure_from_noise():
    clear, noise = (consensus_clustering(blobs(5, 30, n)[0], k=5, seed=0) for n in (0.5, 100))
    assert clear.stability.mean() > 0.95
    assert noise.stability.mean() < 0.75


def test_with_fewer_classes_than_islands_the_nearest_are_joined():
    vectors, truth = blobs(4, 40, 0.1)
    vectors[:, 0] += np.where(truth < 2, 8, -8)
    assert adjusted_rand_score(truth < 2, consensus_clustering(vectors, k=2, seed=0).labels) == 1


def test_many_words_need_no_matrix_of_all_pairs(monkeypatch):
    monkeypatch.setattr(consensus, "CORE_SIZE", 200)
    vectors, truth = blobs(4, 2500, 0.5)
    tracemalloc.start()
    fit = consensus_clustering(vectors, k=4, seed=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert adjusted_rand_score(truth, fit.labels) == 1
    assert peak < len(vectors) ** 2 / 4


@pytest.mark.parametrize(("size", "k"), [(1, None), (2, None), (3, 3), (3, 1), (4, 3)])
def test_a_handful_of_words(size, k):
    fit = consensus_clustering(blobs(size, 1, 0)[0], k=k, seed=0)
    assert len(set(fit.labels)) == (k or size)


def test_more_classes_than_different_vectors():
    with pytest.raises(DistsemError, match="3 classes from 2 different vectors"):
        consensus_clustering(blobs(2, 5, 0)[0], k=3, seed=0)
