import pytest

from spacy_distsem.core.coded import Coded
from spacy_distsem.corpus.sources import open_corpus
from spacy_distsem.language.pos import universal_tags


@pytest.mark.parametrize(
    ("tagged", "expected"),
    [
        ("the_AT first_MD frost_NN1@ was_VBDZ hard_JJ%", "DET ADJ NOUN AUX ADJ"),
        ("it_PRP can_MD be_VB hard_JJ ,_, froze_VBD", "PRON AUX AUX ADJ PUNCT VERB"),
        ("ice_NN1 'tis_VBZ athwart_PRP-AVP the_AT0 road_NN1", "NOUN AUX ADP DET NOUN"),
        ("it_PP ’s_VBZ freezing_VVG", "PRON AUX VERB"),
        ("second_MD", "ADJ"),
        ("with_PRP despite_PRP anent_PRP", "ADP ADP ADP"),
        ("is_VERB cold_adjective x_NA", "VERB ADJ "),
    ],
)
def test_a_column_is_read_in_one_tagset(tagged, expected):
    words, tags = zip(*(each.split("_") for each in tagged.split()), strict=True)
    assert universal_tags(Coded.of(tags), Coded.of(words)).tolist() == expected.split(" ")


def parts_of_speech(folder, **texts):
    for name, text in texts.items():
        (folder / f"{name}.txt").write_text(text)
    return open_corpus(folder).read().pos.tolist()


def test_a_short_file_is_read_in_the_tagset_of_its_corpus(tmp_path):
    first = "The_AT0 ice_NN1 lay_VVD there_AV0 ._PUN " * 3
    found = parts_of_speech(tmp_path, a=first, b="Anent_PRP Jo_NP0 's_POS tho_PRP thon_PRP")
    assert found[-5:] == ["ADP", "PROPN", "PART", "ADP", "ADP"]


def test_a_file_that_is_plainly_in_another_tagset_keeps_its_own(tmp_path):
    first = "The_AT first_MD ice_NN1 lay_VVD there_RL " * 9
    found = parts_of_speech(tmp_path, a=first, b="She_PRP can_MD skate_VB in_IN boots_NNS")
    assert found[:2] + found[-5:] == ["DET", "ADJ", "PRON", "AUX", "VERB", "ADP", "NOUN"]


def test_tags_that_only_look_english_are_not_mapped(read):
    lines = [
        '{"tokens": ["Sie", "freut", "sich"], "tags": ["PPER", "VVFIN", "PRF"]}',
        '{"tokens": ["Frost", "sich"], "tags": ["NN", "PRF"]}',
    ]
    assert read("a.jsonl", "\n".join(lines), lang="de").pos is None
