import pandas as pd
import pytest

from spacy_distsem import DistsemError
from spacy_distsem.tables.reading import read_table
from spacy_distsem.tables.texts import read_texts


def texts_of(named=None, **columns):
    return read_texts(read_table(pd.DataFrame(columns).assign(KWIC="cold")), named)


@pytest.mark.parametrize(
    "heading",
    ["file", "File", "Text ID", "Text_id", "textID", "docname", "doc.id", "Reference", "text"],
)
def test_the_headings_of_concordancers_are_known(heading):
    texts = texts_of(genre=["x", "y", "y"], **{heading: ["A01", "A01", "K5B"]})
    assert (texts.column, texts.names) == (heading, ["A01", "A01", "K5B"])


@pytest.mark.parametrize(
    "line",
    [
        "{n}\tIt was such a \tcold day for May.\t{text}.txt",
        "{text}.txt\tIt was such a \tcold \tday for May.",
        "{n}\t{text}\tIt was such a\tcold\tday for May.",
    ],
)
def test_exports_without_a_header(tmp_path, line):
    path = tmp_path / "hits.txt"
    path.write_text("\n".join(line.format(n=n + 1, text=text) for n, text in enumerate("aab")))
    assert [name[0] for name in read_texts(read_table(path)).names] == ["a", "a", "b"]


@pytest.mark.parametrize(
    "references",
    [
        "doc#1 doc#1 doc#2 doc#2",
        "#5,doc#1,s#1 #90,doc#1,s#7 #200,doc#2,s#9 #310,doc#2,s#12",
        "#5,a.txt #90,a.txt #200,b.txt #310,b.txt",
        "A01,news,4 A01,news,17 K5B,news,4 K5B,news,230",
        "news,71 news,71 news,72 news,72",
        "news,1990 news,1990 news,2005 news,2005",
        "71 71 72 72",
    ],
)
def test_a_reference_names_a_text_whatever_else_it_holds(references):
    first, second, third, fourth = texts_of(Reference=references.split()).names
    assert first == second != third == fourth


def test_token_numbers_alone_are_cut_into_stretches():
    texts = texts_of(Reference=[f"#{n}" for n in range(240, 0, -10)])
    assert texts.names[::2] == texts.names[1::2] and len(set(texts.names)) == 12
    assert texts.places[:2] == [240, 230] and "token numbers" in texts.doubts[0]


def test_file_names_and_addresses_are_known_under_any_heading():
    assert texts_of(Datei=["a.txt", "b.txt"]).column == "Datei"
    assert texts_of(source=["https://example.org/a", "https://example.org/b"]).column == "source"


def test_other_uses_of_a_heading_are_not_taken_for_texts():
    frame = pd.DataFrame({"node": "it", "source": ["WAR", "HEAT"], "reference": ["this", "that"]})
    frame["text"] = "and so it was a very cold day"
    assert read_texts(read_table(frame)).column is None


def test_a_column_that_tells_texts_apart_is_preferred():
    assert texts_of(file=["all.xml"] * 2, title=["Emma", "Ulysses"]).column == "title"


def test_a_named_column_wins_and_its_gaps_are_counted():
    texts = texts_of("speaker", file=["a", "b", "c"], Speaker=["Jo", "", ""])
    assert texts.column == "Speaker" and "2 rows" in texts.doubts[0]
    with pytest.raises(DistsemError, match="no column 'speaker'"):
        texts_of("speaker", file=["a"])
