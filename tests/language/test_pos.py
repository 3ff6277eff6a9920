import pytest

from spacy_distsem.language.pos import UNIVERSAL_TAGS, universal_pos


@pytest.mark.parametrize(
    ("expected", "tags"),
    [
        ("ADJ", ["adjective", "Adj.", "Adjectives", " JJR ", "AJ0", "AJ0-VVN", "JJT"]),
        ("NOUN", ["n.", "NNS", "NN1", "NNT2", "SUBST"]),
        ("PROPN", ["NNPS", "NP0", "NP1", "proper noun"]),
        ("VERB", ["VBZ", "VVG", "VBDZ", "v"]),
        ("ADV", ["RB", "AV0", "RR", "RG"]),
        ("ADP", ["IN", "PRF", "II21", "IO"]),
        ("DET", ["DT", "AT0", "AT1", "DD2"]),
        ("PUNCT", [".", ",", "PUN"]),
        ("", ["", "NA", "temperature"]),
    ],
)
def test_tagsets(expected, tags):
    assert [universal_pos(tag) for tag in tags] == [expected] * len(tags)


def test_universal_tags_stay_as_they_are():
    assert tuple(map(universal_pos, UNIVERSAL_TAGS)) == UNIVERSAL_TAGS


def test_the_word_tells_penn_from_c5():
    assert (universal_pos("PRP", "She"), universal_pos("PRP", "With")) == ("PRON", "ADP")
