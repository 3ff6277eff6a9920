import numpy as np
import pytest

from spacy_distsem.vectors.space import Space
from spacy_distsem.vectors.unknown import estimate

WORDS = ["non", "ice", "cold", "naive", "color", "mouse", "haus", "garten", "freundlich"]
SPACE = Space(WORDS, np.eye(len(WORDS), dtype=np.float32))


@pytest.mark.parametrize(
    ("word", "lang", "expected"),
    [
        ("Cold", "en", "space"),
        ("mice", "en", "lemma: mouse"),
        ("ice-cold", "en", "parts: ice, cold"),
        ("naïve", "en", "spelling: naive"),
        ("colour", "en", "spelling: color"),
        ("uncoldish", "en", "spelling: cold"),
        ("non-blorfish", "en", ""),
        ("xqzvb", "en", ""),
        ("freundliche", "de", "spelling: freundlich"),
        ("gartenhaus", "de", "spelling: garten, haus"),
    ],
)
def test_where_a_vector_comes_from(word, lang, expected):
    assert estimate(word, SPACE, lang=lang).describe(SPACE) == expected


def test_the_users_lemma_comes_first():
    assert estimate("mice", SPACE, lang="en", lemma="ice").describe(SPACE) == "lemma: ice"
