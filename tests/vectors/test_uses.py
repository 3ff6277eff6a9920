import numpy as np
import pytest

from spacy_distsem.core.coded import Coded
from spacy_distsem.corpus.uses import uses_from_rows
from spacy_distsem.tables.concordance import Concordance
from spacy_distsem.vectors.space import Space
from spacy_distsem.vectors.uses import context_vectors, use_vectors, word_vectors

WORDS = ["the", "cold", "day", "person", "night"]
SPACE = Space(WORDS, np.eye(5, dtype=np.float32), counts=np.array([10**6, 1, 1, 1, 1]))
CENTRED = (np.eye(5) - 0.2) / np.linalg.norm(np.eye(5)[0] - 0.2)


def uses(*rows):
    left, node, right = map(list, zip(*rows, strict=True))
    return uses_from_rows(Concordance(left=left, node=node, right=right, pos=None, lemma=None))


def test_context_leaves_out_the_node_frequent_words_and_other_sentences():
    (vector,) = context_vectors(uses(("It was night. The", "cold", "day!")), SPACE)
    assert vector @ CENTRED[2] == pytest.approx(1, abs=1e-3)


def test_nearer_words_count_more():
    (vector,) = context_vectors(uses(("", "cold", "day x x night")), SPACE)
    expected = CENTRED[2] + CENTRED[4] / 2
    np.testing.assert_allclose(vector, expected / np.linalg.norm(expected), atol=1e-5)


def test_multiword_and_unknown_nodes():
    vectors = word_vectors(Coded.of(["Cold", "cold-day", "qzx", ""]), SPACE)
    np.testing.assert_allclose(vectors[0], CENTRED[1], atol=1e-6)
    assert vectors[1] @ CENTRED[1] == pytest.approx(vectors[1] @ CENTRED[2])
    assert vectors[1].any()
    assert not vectors[2:].any()


def test_uses_differ_by_context_and_not_by_batch():
    rows = [("the", "cold", "day"), ("the", "cold", "person"), ("", "cold", ""), ("", "", "")]
    together = use_vectors(uses(*rows), SPACE)
    assert together[0] @ together[1] < 0.9
    np.testing.assert_array_equal(together, [use_vectors(uses(row), SPACE)[0] for row in rows])
