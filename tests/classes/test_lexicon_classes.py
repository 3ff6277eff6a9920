import pickle

import numpy as np
import pytest

from spacy_distsem.classes.lexicon.reading import read_lexicons
from spacy_distsem.classes.lexicon.tagger import lexicon_classes, supersense_classes
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.corpus.corpus import encode
from spacy_distsem.corpus.document import Document
from spacy_distsem.corpus.uses import uses_from_rows, word_uses
from spacy_distsem.tables.concordance import Concordance
from spacy_distsem.vectors.space import Space

WORDS = """lemma\tpos\tsemantic_tags
be\tVERB\tA3+ Z5
of\tADP\tZ5
the\tDET\tZ5
off\tADP\tZ5
book\tNOUN\tQ4.1/Q1.2
book\tVERB\tS7.4+
fire\tNOUN\tO4.6+
put\tVERB\tM2
well-made\tADJ\tA5.1++
*-acre\tADJ\tN3.6
"""
EXPRESSIONS = """mwe_template\tsemantic_tags
put*_* {PRON/Np} off_ADV\tT4-
fire_NOUN engine*_NOUN\tM3
*_NOUN and_CCONJ *_NOUN\tT1.3
*_NOUN lover*_NOUN\tDf/E2+
"""
GROUPS = {
    "money": "loan cash credit mortgage deposit investor finance bank",
    "land": "river shore valley hill stream meadow creek bank",
    "food": "bread cheese soup butter rice sausage",
}


def lexicon(folder, *texts, **options):
    for number, text in enumerate(texts):
        (folder / f"{number}.tsv").write_text(text)
    return read_lexicons([folder / f"{number}.tsv" for number in range(len(texts))], **options)


def tag(classes, *rows):
    uses = uses_from_rows(Concordance(*map(list, zip(*rows, strict=True))))
    return classes.tag(uses, evidence=True)


def tag_text(classes, text):
    uses = word_uses(encode([Document("", text)], classes.lang))
    pairs = zip(uses.nodes.tolist(), classes.tag_text(uses).labels.tolist(), strict=True)
    return {word: label for word, label in pairs if label}


@pytest.fixture(scope="module")
def usas(tmp_path_factory, english):
    return lexicon_classes(lexicon(tmp_path_factory.mktemp("u"), WORDS, EXPRESSIONS)[0], english)


@pytest.fixture(scope="module")
def plain(tmp_path_factory, english):
    rows = [f"{word}\t{label}\n" for label, words in GROUPS.items() for word in words.split()]
    text = "word\tlabel\n" + "".join(rows) + "hot dog\tfood\n"
    return lexicon_classes(lexicon(tmp_path_factory.mktemp("p"), text)[0], english)


@pytest.mark.parametrize(
    ("row", "label"),
    [
        (("She read two", "books", "."), "Q4.1"),
        (("They will", "book", "a room."), "S7.4"),
        (("The bread", "was", "a gift."), "A3"),
        (("The bread", "was", "baked at home."), "Z5"),
        (("They", "put", "the meeting off."), "T4"),
        (("They put", "the", "meeting off."), "Z5"),
        (("They", "put", "it there. Off we went."), "M2"),
        (("Two", "fire", "engines came."), "M3"),
        (("Two", "fire engines", "came."), "M3"),
        (("A", "fire", "and smoke."), "O4.6"),
        (("A", "book", "lover."), "Q4.1"),
        (("A", "well-made", "chair."), "A5.1"),
        (("A", "40-acre", "farm."), "N3.6"),
        (("A", "", "farm."), ""),
    ],
)
def test_usas_formats(usas, row, label):
    assert tag(usas, row).labels.tolist() == [label]


def test_a_hyphenated_entry_is_found_across_tokens(usas):
    assert tag_text(usas, "Well-made books") == {"Well": "A5.1", "made": "A5.1", "books": "Q4.1"}


def test_full_tags_and_notes(tmp_path):
    read, notes = lexicon(tmp_path, WORDS, EXPRESSIONS, full_tags=True)
    assert {"Q4.1/Q1.2", "T4-"} <= set(read.labels)
    assert [note.endswith(": 4, 5.") for note in notes] == [True]


def test_context_chooses_among_listed_labels(plain):
    tags = tag(
        plain,
        ("The", "bank", "raised interest on loans."),
        ("Willows on the muddy river", "bank", "upstream of the lake."),
    )
    assert tags.labels.tolist() == ["money", "land"]
    assert tags.evidence[1] == "bank: money, land"


def test_unlisted_words_follow_their_neighbours(plain):
    tags = tag(plain, *(("", word, "") for word in ("pasta", "debts", "canyon", "qzxv")))
    assert tags.labels.tolist() == ["food", "money", "land", ""]
    assert tags.evidence[0].startswith("not listed; like ")
    assert np.isnan(tags.confidence).tolist() == [False, False, False, True]


def test_running_text_keeps_to_the_lexicons_parts_of_speech(plain):
    tags = tag_text(plain, "She quickly ate two hot dogs with delicious pasta.")
    assert tags == {"hot": "food", "dogs": "food", "pasta": "food"}


def test_a_lexicon_of_one_class_is_a_word_list(tmp_path, english):
    classes = lexicon_classes(lexicon(tmp_path, "word\tlabel\nrice\tf\nsoup\tf\n")[0], english)
    assert tag_text(classes, "Rice and bread") == {"Rice": "f"}


def test_a_lexicon_without_a_header_keeps_its_first_row(tmp_path):
    assert lexicon(tmp_path, "rice\tfood\nsoup\tfood\ndog\tpet\n")[0].words == [
        "rice",
        "soup",
        "dog",
    ]
    read, notes = lexicon(tmp_path, "Wort\tKlasse\nReis\tEssen\nHund\tTier\n")
    assert read.words == ["reis", "hund"]
    assert "taken for column names" in notes[0]


def test_another_language_leaves_its_stop_words_alone(tmp_path):
    vectors = np.float32([[1, 0, 0], [0, 1, 0], [1, 0.1, 0], [1, 0, 0.2], [0, 0, 1]])
    space = Space(["reis", "hund", "brot", "und", "haus"], vectors, lang="de")
    read, _ = lexicon(tmp_path, "word\tlabel\nReis\tEssen\nHund\tTier\n")
    classes = lexicon_classes(read, space, lang="de")
    assert tag_text(classes, "Hund und Brot") == {"Hund": "Tier", "Brot": "Essen"}


def test_a_copy_tags_the_same(plain):
    rows = [("the river", "bank", ""), ("", "pasta", "")]
    copy = pickle.loads(pickle.dumps(plain))  # goes through the saved form
    np.testing.assert_array_equal(tag(copy, *rows).confidence, tag(plain, *rows).confidence)


@pytest.fixture(scope="module")
def supersenses(english):
    return supersense_classes(english)


@pytest.mark.parametrize(
    ("row", "label"),
    [
        (("Then she", "saw", "him."), "verb.perception"),
        (("He closed his", "eyes", "."), "noun.body"),
        (("We waited ten", "minutes", "."), "noun.time"),
        (("The", "food", "was good."), "noun.food"),
        (("We", "went", "to the shop."), "verb.motion"),
        (("He finally", "kicked the bucket", "."), "verb.change"),
        (("They", "spilled the beans", "."), "verb.communication"),
        (("It is a very", "large", "number."), ""),
    ],
)
def test_supersenses_of_rows(supersenses, row, label):
    assert tag(supersenses, row).labels.tolist() == [label]


def test_supersenses_are_calibrated_and_so_is_their_copy(supersenses):
    rows = [("The", "dentist", "came."), ("We", "went", "to the shop.")]
    tags = tag(pickle.loads(pickle.dumps(supersenses)), *rows)
    assert 0.7 < tags.confidence[0] < 0.8
    np.testing.assert_array_equal(tags.confidence, tag(supersenses, *rows).confidence)


def test_supersenses_of_text(supersenses):
    assert tag_text(supersenses, "A tall teacher was eating ice cream in May.") == {
        "teacher": "noun.person",
        "eating": "verb.consumption",
        "ice": "noun.food",
        "cream": "noun.food",
        "May": "noun.time",
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("word\tlabel\nrice\tfood\nsoup\tfood\tstray\n", "line 3"),
        ("mwe_template\tsemantic_tags\nred_ADJ tape_NOUN\tG1\nred tape\tG1\n", "line 3"),
        ("word\nrice\nsoup\n", "needs the columns word and label"),
        ("word\tlabel\nrice\t\n", "gives no word a label"),
    ],
)
def test_faulty_lexicons(tmp_path, text, message):
    with pytest.raises(DistsemError, match=message):
        lexicon(tmp_path, text)
