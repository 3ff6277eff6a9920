import numpy as np
import pytest

from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.storage import Bundle
from spacy_distsem.vectors.space import Space

WORDS = ["polish", "Polish", "Paris", "red_tape", "one-word_sentence", "naïve", "don't"]
SPACE = Space(WORDS, np.eye(7, dtype=np.float32), counts=np.arange(7), preset="cased", lang="en")


@pytest.mark.parametrize(
    ("word", "key"),
    [
        ("Polish", "Polish"),
        ("POLISH", "polish"),
        ("paris", "Paris"),
        ("Red  Tape", "red_tape"),
        ("red-tape", "red_tape"),
        ("one word sentence", "one-word_sentence"),
        ("nai\u0308ve", "naïve"),
        ("don’t", "don't"),
    ],
)
def test_lookups_take_any_spelling(word, key):
    assert WORDS[SPACE.find(word)] == key


def test_an_unknown_word():
    assert SPACE.rows(["tape", "", "Paris"]).tolist() == [-1, -1, 2]
    with pytest.raises(DistsemError, match="'tape' is not in this space"):
        SPACE["tape"]


def test_saving(tmp_path):
    SPACE.save(tmp_path / "space")
    loaded = Space.from_bundle(Bundle.load(tmp_path / "space", "space"))
    assert (loaded.words, loaded.preset, loaded.lang) == (WORDS, "cased", "en")
    assert loaded.counts.tolist() == list(range(7))
    assert (loaded.vectors == SPACE.vectors).all()


def test_vectors_that_are_not_finite_are_never_saved(tmp_path):
    with pytest.raises(DistsemError, match="not finite"):
        Space(["a"], np.float32([[np.nan]])).save(tmp_path / "space")
    assert not list(tmp_path.iterdir())
