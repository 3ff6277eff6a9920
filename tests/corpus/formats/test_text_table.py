import pandas as pd
import polars as pl
import pytest
from spacy.tokens import Doc
from spacy.vocab import Vocab

from spacy_distsem.core.errors import DistsemError
from spacy_distsem.corpus.sources import is_corpus, open_corpus

TEXTS = ["The pond froze, and we skated.\n\nThen it rained.", "=Snow lay on the hill."]
COLUMNS = {"state": ["MA", "Ma"], "Text": TEXTS, "year": [1900, 1901]}
SAVERS = {
    "a.csv": lambda frame, path: frame.to_csv(path, index=False),
    "excel.csv": lambda frame, path: frame.to_csv(path, index=False, sep=";", encoding="utf-8-sig"),
    "unicode.txt": lambda frame, path: frame.to_csv(path, index=False, sep="\t", encoding="utf-16"),
}


def contents(source):
    return [(each.text, dict(each.metadata)) for each in open_corpus(source).documents()]


EXPECTED = [
    (TEXTS[0], {"id": "1", "state": "MA", "year": "1900"}),
    (TEXTS[1], {"id": "2", "state": "Ma", "year": "1901"}),
]


@pytest.mark.parametrize("name", SAVERS)
def test_each_row_is_a_document(tmp_path, name):
    SAVERS[name](pd.DataFrame(COLUMNS), tmp_path / name)
    assert contents(tmp_path / name) == contents(tmp_path) == EXPECTED
    assert is_corpus(tmp_path / name)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_a_data_frame(frame):
    assert contents(frame(COLUMNS)) == EXPECTED
    assert is_corpus(frame(COLUMNS))


def test_a_cell_may_hold_a_book(read):
    assert len(read("a.csv", f'id,text\nx,"{"cold, " * 30_000}"\ny,NA\n')) == 60_000


def test_the_one_column_of_running_text_is_used_whatever_its_name():
    assert contents(pd.DataFrame({"text": ["t1", "t2"], "speech": TEXTS}))[1][0] == TEXTS[1]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"question": TEXTS, "answer": TEXTS}, "which column .* question, answer"),
        ({"left": TEXTS, "node": ["a", "b"], "right": ["c", "d"]}, "a table of hits or words"),
        ({"text": []}, "The corpus is empty"),
    ],
)
def test_other_tables_are_refused(columns, message):
    with pytest.raises(DistsemError, match=message):
        open_corpus(pd.DataFrame(columns))


@pytest.mark.parametrize(
    "columns",
    [
        {"word": ["pond", "hill"], "text": TEXTS},
        {"target": ["pond", "hill"], "text": TEXTS},
        {"sentence": TEXTS},
        {"text": ["cold", "warm"]},
    ],
)
def test_hits_and_words_are_no_corpus(columns):
    assert not is_corpus(pd.DataFrame(columns))


def test_a_table_that_describes_the_files_is_no_text(tmp_path):
    (tmp_path / "a.txt").write_text("A cold day.")
    (tmp_path / "about.csv").write_text("file,text\na.txt,An Essay on the Weather\n")
    for source in (tmp_path, sorted(tmp_path.iterdir())):
        assert contents(source) == [("A cold day.", {})]
        assert "about.csv (a table)" in open_corpus(source).doubts[0]


def test_docs_keep_their_tokens_lemmas_tags_and_data():
    doc = Doc(
        Vocab(),
        ["New York", "\n", "was", "cold"],
        [False, False, True, False],
        lemmas=["New York", "\n", "be", "cold"],
        tags=["NNP", "_SP", "VBD", "JJ"],
        user_data={"year": 1990},
    )
    corpus = open_corpus([doc, Doc(Vocab()), Doc(Vocab(), ["Ice"])]).read()
    assert corpus.tokens.tolist() == ["New York", "was", "cold", "Ice"]
    assert corpus.lemmas.tolist() == ["New York", "be", "cold", ""]
    assert corpus.pos.tolist() == ["PROPN", "AUX", "ADJ", ""]
    assert contents(doc) == [(doc.text, {"id": "1", "year": "1990"})]
    assert is_corpus([doc])
