import pytest

from spacy_distsem.language.english.wordnet import load_wordnet


@pytest.fixture(scope="module")
def wordnet():
    return load_wordnet()


def test_polysemy_is_nltks(wordnet):
    nltk_counts = {"was": 14, "a": 7, "the": 0, "Dogs": 8, "bank": 18, "hot dog": 3, "geese": 3}
    assert {form: wordnet.polysemy(form) for form in nltk_counts} == nltk_counts


@pytest.mark.parametrize(
    ("form", "pos", "lemmas"),
    [
        ("saw", "VERB", ["see", "saw"]),
        ("hoping", "VERB", ["hope"]),
        ("hopping", "VERB", ["hop"]),
        ("singed", "VERB", ["singe"]),
        ("bed", "VERB", ["bed"]),
        ("was", "NOUN", []),
        ("Cities", "NOUN", ["city"]),
        ("colder", "ADJ", ["cold"]),
        ("were", "AUX", ["be"]),
    ],
)
def test_lemmas(wordnet, form, pos, lemmas):
    assert wordnet.lemmas(form, pos) == lemmas


def test_forms_hold_the_paradigm_and_no_other_word(wordnet):
    assert set(wordnet.forms("see", "VERB")) == {"see", "sees", "saw", "seen", "seeing"}
    assert set(wordnet.forms("large", "ADJ")) == {"large", "larger", "largest"}
    assert "bed" not in wordnet.forms("be")


def test_likeliest_part_of_speech(wordnet):
    expected = {
        "a": "DET",
        "in": "ADP",
        "is": "AUX",
        "interested": "ADJ",
        "1,000": "NUM",
        "qzx": "",
    }
    assert {form: wordnet.likeliest_pos(form) for form in expected} == expected
    assert sum(wordnet.pos_probabilities("left").values()) == pytest.approx(1)


def test_senses(wordnet):
    assert list(wordnet.supersenses("chicken", "NOUN"))[:2] == ["noun.food", "noun.animal"]
    senses = wordnet.sense_probabilities("colder", "ADJ")
    assert sum(senses.values()) == pytest.approx(1)
    assert "temperature" in map(wordnet.name, wordnet.ancestors(max(senses, key=senses.get)))
    assert ("give up", "VERB") in wordnet.multiwords()
