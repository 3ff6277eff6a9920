"""Co-occurrence counts, and the models that are fitted to them."""

from pathlib import Path

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from spacy_distsem.training.compiled import padded_zeros
from spacy_distsem.training.cooccurrence import CELL, count_cooccurrences
from spacy_distsem.training.count_models import ppmi_matrix, tfidf_matrix
from spacy_distsem.training.glove import train_cells, train_glove
from spacy_distsem.training.vocabulary import rank_words

COUNTING = {"window": 3, "threads": 2, "seed": 0}
GLOVE = {"dim": 8, "x_max": 2, "learning_rate": 0.15, "threads": 2, "seed": 0}


@pytest.fixture(scope="module")
def text(topics):
    return rank_words(topics, min_count=1)


@pytest.fixture(scope="module")
def dense(text):
    counts = np.zeros((len(text.words), len(text.words)))
    sentences = text.ids.reshape(-1, 10)
    for distance in (1, 2, 3):
        np.add.at(counts, (sentences[:, distance:], sentences[:, :-distance]), 1 / distance)
    return counts + counts.T


def test_counts_match_numpy_and_lie_in_their_blocks(text, dense):
    found = np.zeros_like(dense)
    with count_cooccurrences(text, **COUNTING) as cells:
        assert cells.groups == 2
        for row, column in np.ndindex(2, 2):
            block = cells.block(row, column)
            assert (block["word"] % 2 == row).all() and (block["context"] % 2 == column).all()
            found[block["word"], block["context"]] = block["count"]
    assert len(cells) == np.count_nonzero(dense)
    np.testing.assert_allclose(found, dense, rtol=1e-6)


def test_counts_past_the_budget_go_to_disk_and_give_the_same_vectors(text):
    with count_cooccurrences(text, **COUNTING) as cells:
        in_memory = train_glove(cells, epochs=2, **GLOVE)
    with count_cooccurrences(text, memory=cells.strip(0).nbytes, **COUNTING) as cells:
        assert [isinstance(strip, Path) for strip in cells.strips] == [False, True]
        spilled = train_glove(cells, epochs=2, **GLOVE)
    assert spilled.words.tobytes() == in_memory.words.tobytes()
    assert not cells.strips[1].exists()


def test_glove_steps_match_numpy():
    random = np.random.default_rng(0)
    vectors, squares, biases = padded_zeros(8, 20), padded_zeros(8, 20), padded_zeros(8, 2)
    vectors[:, :20], squares[:], biases[:, 1] = random.normal(0, 0.3, (8, 20)), 1, 1
    cells = np.zeros(30, CELL)
    cells["word"], cells["context"] = random.integers(4, size=(2, 30))
    logs, weights = random.random((2, 30), np.float32)
    # The bias is one more dimension, whose partner is always 1.
    expected = np.column_stack([vectors[:, :20], biases[:, 0]])
    sums, loss = np.ones_like(expected), 0
    for (word, context, _), log, weight in zip(cells, logs, weights, strict=True):
        rows = [word, 4 + context]
        x, y = expected[rows]
        error = x[:20] @ y[:20] + x[20] + y[20] - log
        gradients = weight * error * np.array([[*y[:20], 1], [*x[:20], 1]])
        sums[rows] += gradients**2
        expected[rows] -= 0.15 * gradients / np.sqrt(sums[rows])
        loss += weight * error**2

    found = train_cells(vectors, squares, biases, cells, logs, weights, np.float32(0.15))
    assert found == pytest.approx(loss, rel=1e-4)
    np.testing.assert_allclose(
        np.column_stack([vectors[:, :20], biases[:, 0]]), expected, atol=1e-5
    )


def test_gloves_reported_loss_is_that_of_the_paper(text, dense):
    with count_cooccurrences(text, **COUNTING) as cells:
        model = train_glove(cells, epochs=1, **GLOVE | {"learning_rate": 1e-9})
    errors = (model.words @ model.contexts.T)[dense > 0] - np.log(dense[dense > 0])
    weights = np.minimum(dense[dense > 0] / 2, 1) ** 0.75
    assert model.losses == pytest.approx([np.mean(weights * errors**2) / 2], rel=1e-4)


def test_ppmi_matches_its_definition(text, dense):
    contexts = dense.sum(axis=0) ** 0.75
    ratios = dense / dense.sum(axis=1, keepdims=True) / (contexts / contexts.sum())
    with count_cooccurrences(text, **COUNTING) as cells:
        found = ppmi_matrix(cells).toarray()
    np.testing.assert_allclose(found, np.log(np.maximum(ratios, 1)), atol=1e-5)


def test_lsa_weights_passages_as_scikit_learn_does(text):
    passages = np.array(text.words)[text.ids].reshape(-1, 200)
    reference = TfidfVectorizer(analyzer=list, vocabulary=text.words, sublinear_tf=True)
    expected = reference.fit_transform(passages).toarray().T
    np.testing.assert_allclose(tfidf_matrix(text).toarray(), expected, atol=1e-6)
