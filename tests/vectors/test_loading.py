import numpy as np
import pytest
import spacy
from spacy.vectors import Vectors

from spacy_distsem.core.errors import DistsemError
from spacy_distsem.vectors.conversion import to_gensim, write_pipeline
from spacy_distsem.vectors.loading import BUILT_IN, load_space
from spacy_distsem.vectors.nearest import nearest
from spacy_distsem.vectors.packed import load_packed, save_packed
from spacy_distsem.vectors.space import Space

ROWS = np.random.default_rng(0).normal(size=(3, 4)).astype("f4")
SPACE = Space(["good", "red_tape", "bad"], ROWS, counts=np.array([9, 5, 2]), lang="en")


def test_the_built_in_space_is_whole_and_small(english):
    assert len(english) >= 60_000
    assert english.output_weights.shape == english.vectors.shape
    assert english.alacarte.shape[1:] == (english.dim, english.dim)
    assert english.words[0] == "the" and (np.diff(english.counts) <= 0).all()
    assert sum(file.stat().st_size for file in BUILT_IN.rglob("*")) <= 20_000_000
    rows, _ = nearest(english, english.find("violin"), 5)
    assert "cello" in [english.words[row] for row in rows]


def test_packing_keeps_cosines_and_the_rest(tmp_path):
    vectors, weights = np.random.default_rng(0).normal(0.3, 1, (2, 600, 101)).astype("f4")
    space = Space(list(map(str, range(600))), vectors, np.arange(600), weights, lang="en")
    save_packed(space, tmp_path / "packed")
    back = load_packed(tmp_path / "packed")
    assert (back.words, back.lang, back.counts[7]) == (space.words, "en", 7)
    assert np.std(back.unit @ back.unit.T - space.unit @ space.unit.T) < 0.015
    assert np.std(back.output_weights - weights) < 0.1


def test_a_space_converts_to_and_from_keyed_vectors():
    keyed = to_gensim(SPACE)
    assert keyed.similarity("good", "bad") == pytest.approx(SPACE.unit[0] @ SPACE.unit[2])
    assert keyed.get_vecattr("red_tape", "count") == 5
    back = load_space(keyed)
    assert back.words == SPACE.words and (back.vectors == ROWS).all()


def test_a_fasttext_model_gives_the_vectors_of_its_vec_file(lee_corpus):
    model, text = (
        load_space(lee_corpus.with_name(f"crime-and-punishment.{s}")) for s in ("bin", "vec")
    )
    assert model.words == text.words
    rows = np.array(model.words) != "</s>"  # fastText gives this mark no subwords.
    np.testing.assert_allclose(model.vectors[rows], text.vectors[rows], atol=1e-3)


def test_spacy_finds_exported_vectors_whatever_the_case_and_for_merged_terms(tmp_path):
    write_pipeline(SPACE, tmp_path / "pipeline")
    doc = spacy.load(tmp_path / "pipeline")("Good red tape")
    assert (doc[0].vector == ROWS[0]).all()
    assert (doc.vocab["Red tape"].vector == ROWS[1]).all()
    back = load_space(tmp_path / "pipeline")
    assert (back.words, back.lang) == (SPACE.words, "en") and (back.vectors == ROWS).all()


def test_pipelines_without_a_vector_for_each_word_are_refused(tmp_path):
    nlp = spacy.blank("xx")
    nlp.to_disk(tmp_path / "small")
    with pytest.raises(DistsemError, match="no word vectors"):
        load_space(tmp_path / "small")
    nlp.vocab.vectors = Vectors(strings=nlp.vocab.strings, data=ROWS)
    for word, row in {"good": 0, "bad": 0, "nice": 0, "cat": 1, "dog": 2}.items():
        nlp.vocab.vectors.add(nlp.vocab.strings.add(word), row=row)
    nlp.to_disk(tmp_path / "pruned")
    with pytest.raises(DistsemError, match="5 words share 3 vectors"):
        load_space(tmp_path / "pruned")


def test_a_word_with_a_zero_vector_is_unknown_and_one_with_nan_an_error():
    scale = np.array([[1], [0], [1]], "f4")
    space = load_space(Space(SPACE.words, ROWS * scale, SPACE.counts))
    assert (space.words, space.counts.tolist()) == (["good", "bad"], [9, 2])
    with pytest.raises(DistsemError, match="'red_tape' are zero or not finite"):
        load_space(Space(SPACE.words, np.where(scale, ROWS, np.nan)))


@pytest.mark.parametrize("name", ["missing.vec", "numpy", "en_core_web_none", "."])
def test_what_is_no_space_gets_the_choices(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(DistsemError, match="A space is `en`, a folder"):
        load_space(name)
