"""Concordances whose words stand in running text, and hits that hold more than the word."""

import pandas as pd
import pytest

from spacy_distsem.core.errors import DistsemError
from spacy_distsem.tables.concordance import read_concordance
from spacy_distsem.tables.reading import read_table

SENTENCES = ["We sat on the bank all day.", "The bank has shut its doors."]
SPLIT = [("We sat on the", "bank", "all day."), ("The", "bank", "has shut its doors.")]
TWICE = ["Well, they run a shop and run home.", "We run it.", "So, you ran off and now run on."]


def read(columns, **options):
    return read_concordance(read_table(pd.DataFrame(columns)), **options)


def lines(rows):
    return list(zip(rows.left, rows.node, rows.right, strict=True))


@pytest.mark.parametrize("name", ["text", "Satz", "Post", "sentence"])
def test_the_column_that_holds_the_word_is_its_context(name):
    others = {"context": ["formal talk"] * 2, "distsem_evidence": ["like bank of a river"] * 2}
    rows = read({**others, "word": ["bank"] * 2, name: SENTENCES})
    assert (lines(rows), rows.doubts) == (SPLIT, [])


def test_text_without_spaces():
    assert lines(read({"word": ["银行"], "句子": ["我今天去银行取钱"]})) == [
        ("我今天去", "银行", "取钱")
    ]


def test_contexts_under_other_names_are_used_and_named():
    rows = read({"links": ["auf der alten"], "word": ["Bank"], "rechts": ["saß ein Mann"]})
    assert rows.right == ["saß ein Mann"] and "'links' and 'rechts'" in rows.doubts[0]


@pytest.mark.parametrize(
    "index", [[6, 1, 2], [7, 2, 3], [7, 1, 3], [26, 3, 8], ["26:29", "3", "8"]]
)
def test_an_index_counts_words_tokens_or_characters(index):
    sentences = [*TWICE, *["We run it."] * 3]
    rows = read({"verb": "run", "sentence": sentences, "verb_idx": index + index[1:2] * 3})
    assert rows.left[0] == "Well, they run a shop and"
    assert (rows.left[2], rows.doubts) == ("So, you", [])


def test_an_index_finds_an_irregular_form():
    rows = read({"verb": "go", "sentence": ["We go on.", "So she gaed home."], "index": [1, 2]})
    assert (rows.right, rows.doubts) == (["on.", "home."], [])


def test_without_an_index_unclear_rows_are_named():
    rows = read({"index": [0, 1, 2], "verb": "run", "sentence": [*TWICE[:2], "She left it."]})
    several, lacking = rows.doubts
    assert "(line 2), more than one" in several and "(line 4), the word was not" in lacking


@pytest.mark.parametrize("mark", ["<b>{}</b>", "**{}**", "<<< {} >>>"])
def test_a_marked_word_is_the_node(mark):
    marked = [f"They run a shop and {mark.format('run')} home"]
    for columns in ({"text": marked}, {"text": marked, "verb": ["run"]}):
        assert lines(read(columns)) == [("They run a shop and", "run", "home")]


def test_sentences_of_one_word():
    columns = {"sentence": [*SENTENCES, "Banks lend money.", "A banker rang us."]}
    with pytest.raises(DistsemError, match=r"--word\."):
        read(columns)
    rows = read(columns, word="bank", forms=["banks"])
    assert rows.node == ["bank", "bank", "Banks", ""] and "line 5" in rows.doubts[0]
    with pytest.raises(DistsemError, match="'bnak' in running text"):
        read(columns, word="bnak")


def test_a_lemma_picks_its_word_from_a_longer_node():
    rows = read(
        {
            "left": "it was",
            "node": ["one hell of a", "a hell of a party", "red tape", "went off"],
            "right": ["storms today", "today", "again", "again"],
            "lemma": ["storm", "party", "red tape", "go"],
        }
    )
    assert rows.node == ["storms", "party", "red tape", "went"]
    assert lines(rows)[0] == ("it was one hell of a", "storms", "today")
    absent = read({"node": ["went off"], "lemma": ["leave"]})
    assert absent.node == ["leave"] and "line 2" in absent.doubts[0]


@pytest.mark.parametrize(
    ("column", "hit", "node"),
    [
        *(
            ("Hit", f"kept{tail}", "kept")
            for tail in (" (", ", 12% ", ": (2) ", " 3 ", ".[4] ", "-")
        ),
        ("Hit", "COVID-19, ", "COVID-19"),
        ("Hit", "U.S. (", "U.S."),
        ("node", "kept, 12%", "kept"),
        ("node", "chapter 3", "chapter 3"),
    ],
)
def test_a_hit_may_run_up_to_the_next_word(column, hit, node):
    assert read({"left": ["a"], column: [hit], "right": ["b"]}).node == [node]


def test_a_column_for_each_word():
    words = {"L10": "so", "L2": "a", "L1": "big", "R0": "red ", "R1": "tape ", "R2": "too"}
    rows = read({"hit_size": [1, 2], **words})
    assert lines(rows) == [("so a big", "red", "tape too"), ("so a big", "red tape", "too")]
    assert read({"word": ["red"], "L1": ["German"]}).left == [""]


def test_entities_are_characters():
    rows = read({"left": ["so &mdash; &bquo;"], "node": ["caf&eacute; &equo;"], "right": ["R&D;"]})
    assert lines(rows) == [("so — “", "café", "” R&D;")]


def test_hits_that_a_spreadsheet_swallowed_are_named():
    rows = read({"left": ["a", "He is\tshy\tnow\nit\tran\toff"], "node": ["b", ""], "right": ""})
    assert "(line 3), a cell seems to hold further hits" in rows.doubts[0]


def test_a_padded_header_is_no_hit(tmp_path):
    (tmp_path / "t.csv").write_text(f"text ,word ,label\n{SENTENCES[0]},bank,a river side\n")
    assert lines(read_concordance(read_table(tmp_path / "t.csv"))) == SPLIT[:1]


@pytest.mark.parametrize(
    ("word", "form"), [("make", "making"), ("try", "tried"), ("run", "running"), ("go", "went")]
)
def test_a_lemma_finds_its_regular_forms(word, form):
    assert read({"word": [word], "text": [f"So remake {form} it"]}).left == ["So remake"]


def test_an_index_finds_another_form_beside_the_word_itself():
    sentences = ["They run a shop and ran to the bus", "We run home", "I will run it"]
    rows = read({"verb": ["run"] * 3, "sentence": sentences, "verb_idx": [5, 1, 2]})
    assert rows.left[0].strip() == "They run a shop and"
