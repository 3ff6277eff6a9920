import numpy as np
import pytest
from sklearn.decomposition import PCA

from spacy_distsem import Space, neighbors
from spacy_distsem.vectors.conversion import to_gensim


def test_neighbours_are_gensims(english):
    expected = to_gensim(english).most_similar("ironic", topn=10)
    table = neighbors("Ironic").value
    assert table["neighbor"].tolist() == [word for word, _ in expected]
    assert table["cosine"].tolist() == pytest.approx([cosine for _, cosine in expected], abs=1e-5)


def test_the_map_is_the_pca_of_the_cosine_matrix(english):
    points = neighbors("cold", n=12).tables["neighbor_map"]
    unit = english.unit[english.rows(points["neighbor"])]
    expected = PCA(3).fit_transform(unit @ unit.T)
    np.testing.assert_allclose(np.abs(points[["x", "y", "z"]]), np.abs(expected), atol=1e-3)


def test_spaces_stand_side_by_side(distsem, tmp_path):
    (tmp_path / "a.vec").write_text("cat 1 0\ndog 1 0.1\ncar 1 1\nbus 0 1\n")
    (tmp_path / "b.vec").write_text("cat 1 0\ndog 1 2\nbus 1 0.5\n")
    run = distsem(
        "neighbors", "cat", "car", "--space", "a.vec", "--space", "b.vec", "-n", 2, "--json"
    )
    rows = [row for row in run.json["tables"]["neighbors"] if row["word"] == "cat"]
    assert [(row["space"], row["neighbor"], row["spaces"]) for row in rows] == [
        ("a.vec", "dog", 2),
        ("a.vec", "car", 1),
        ("b.vec", "bus", 1),
        ("b.vec", "dog", 2),
    ]
    assert run.json["doubts"] == ["'car' is not in b.vec."]


def test_learned_terms_are_told_from_general_usage():
    learned = {"idea": {"contexts": 120, "corpus_share": 0.47}}
    vectors, counts = np.array([[1, 0], [1, 1]], "f4"), np.array([99, 1])
    result = neighbors(
        ["Idea", "cat"], space=Space(["cat", "idea"], vectors, counts, meta={"learned": learned})
    )
    assert "idea: 47% from the corpus (120 contexts)" in result.summary[2]
    assert "cat was not learned" in result.summary[3]
    assert not result.doubts


def test_retraining_names_the_files_left_out(distsem, tmp_path, lee_corpus):
    (tmp_path / "texts").mkdir()
    (tmp_path / "texts" / "news.txt").write_text(lee_corpus.read_text()[:60_000])
    (tmp_path / "texts" / "photo.png").write_bytes(b"\x89PNG\r\n\x1a\n")
    assert distsem("train", "texts", "--dim", 16, "-o", "own").code == 0
    run = distsem(
        "neighbors", "police", "--space", "own", "--retrain", "texts", "--runs", 2, "--json"
    )
    assert "photo.png" in " ".join(run.json["doubts"])


def test_the_plot_names_the_neighbours(distsem, tmp_path):
    assert distsem("neighbors", "violin", "--plot", "map.svg").code == 0
    assert "cello" in (tmp_path / "map.svg").read_text()


def test_an_unknown_word_gets_a_suggestion(distsem):
    run = distsem("neighbors", "philosphy")
    assert run.code == 1 and "It has philosophy" in run.err


def test_words_that_share_a_vector_are_refused(distsem, tmp_path):
    (tmp_path / "v.vec").write_text("good 1 2\nbad 1 2\ncat 2 1\n")
    assert "share one" in distsem("neighbors", "good", "--space", "v.vec").err


def test_a_space_learned_from_scratch_is_not_called_general_usage():
    meta = {"method": "word2vec", "learned": {"idea": {"corpus_share": 1, "contexts": 30}}}
    space = Space(["idea", "mind", "tree"], np.eye(3, dtype=np.float32) + 1, meta=meta)
    summary = " ".join(neighbors("mind", space=space).summary)
    assert "wholly from the corpus" in summary
    assert "general usage" not in summary
