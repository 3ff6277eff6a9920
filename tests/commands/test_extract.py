import numpy as np
import pandas as pd
import pytest

from spacy_distsem import DistsemError, Document, extract
from spacy_distsem.core.coded import Coded
from spacy_distsem.corpus.document import Annotation
from spacy_distsem.tables.concordance import read_concordance
from spacy_distsem.tables.reading import read_table

QUERY = '"quite|rather" "an?" @[pos="ADJ"] [pos="NOUN"]'
TEXT = (
    "- Quite a long\nwalk lay ahead of us. We had quite a laugh about it.\n\n"
    "She gave a rather odd answer. They didn’t take the well-known path."
)


def find(query, text=TEXT, **options):
    return extract([Document("t", text)], query=query, **options)


@pytest.mark.parametrize("name", ["hits.csv", "hits.xlsx"])
def test_the_command_writes_a_table_that_the_others_read(name, distsem, tmp_path):
    (tmp_path / "My Documents").mkdir()
    (tmp_path / "My Documents" / "a.txt").write_text(TEXT, encoding="utf-8")
    (tmp_path / "texts.csv").write_text("file,genre,pos\na.txt,diary,3\n")
    (tmp_path / "q.txt").write_text(f'after: "a" "rather" @[pos="ADJ"]\nbefore: {QUERY}\n')
    options = ["--queries", "q.txt", "--metadata", "texts.csv", "--context", 3, "--json"]
    record = distsem("extract", "My Documents", "-o", name, *options).json

    assert (record["hits"], record["words"], record["pos_source"]) == (2, 29, "WordNet")
    table = read_table(tmp_path / name)
    assert table.columns == (
        "file genre text_pos construction start end match left node right lemma pos".split()
    )
    assert table.rows[0][:7] == ("a.txt", "diary", "3", "before", "2", "19", "Quite a long walk")
    hits = read_concordance(table)
    assert (hits.left, hits.node) == (["- Quite a", "gave a rather"], ["long", "odd"])


def test_offsets_point_into_a_file_of_any_length(tmp_path):
    text = "Nothing to see in these lines.\r\n\r\n" * 40_000 + "It was quite a\r\nlong walk."
    (tmp_path / "novel.txt").write_bytes(text.encode())
    (hit,) = extract(tmp_path / "novel.txt", query=QUERY).value.itertuples()
    assert text[hit.start : hit.end] == "quite a\r\nlong walk"


@pytest.mark.parametrize(
    ("query", "nodes"),
    [
        ('[lemma="give|have"]', ["had", "gave"]),
        ('"quite" "a" @[pos="NOUN"]', ["laugh"]),
        ('"didn\'t"', ["didn’t"]),
        ('@"well-known|ahead of" []', ["ahead of", "well-known"]),
        ('"it" "\\." []', []),
    ],
)
def test_plain_english(query, nodes):
    assert find(query).value["node"].tolist() == nodes


def test_a_query_that_finds_nothing_says_so():
    result = find('"quiet"')
    assert "found nothing" in result.doubts[0]
    assert {"left", "node", "right"} <= set(result.value)


def annotated():
    layers = map(Coded.of, (["so", "dim"], ["ADV", "VERB"], ["AV0", "VVB"]))
    annotation = Annotation(Coded.of(["so", "dim"]), np.array([0, 3]), np.array([0]), *layers)
    return Document("own", "so dim", {"genre": "poem"}, annotation=annotation)


def test_each_document_keeps_its_own_annotation():
    result = extract([Document("plain", "It was so dim."), annotated()], query='"so" @[]')
    rows = result.value[["file", "genre", "pos"]].to_numpy().tolist()
    assert rows == [["plain", "", "ADJ"], ["own", "poem", "VERB"]]
    assert "WordNet and the corpus's own annotation" in result.summary[1]
    assert extract([annotated()], query='[tag="VV.*"]').value["node"].tolist() == ["dim"]


def test_a_model_supplies_the_tags(tmp_path):
    import spacy

    nlp = spacy.blank("de")
    nlp.add_pipe("attribute_ruler").add([[{"ORTH": "trübe"}]], {"POS": "ADJ", "LEMMA": "trüb"})
    nlp.to_disk(tmp_path / "tiny")
    result = find('"sehr" @[pos="ADJ"]', "sehr trübe, sehr", lang="de", model=tmp_path / "tiny")
    assert result.value[["node", "lemma"]].to_numpy().tolist() == [["trübe", "trüb"]]
    assert result.summary[1] == "Parts of speech and lemmas come from tiny."
    with pytest.raises(DistsemError, match="tests tag, which the pipeline"):
        find('[tag="ADJA"]', "trübe", lang="de", model=tmp_path / "tiny")
    with pytest.raises(DistsemError, match="Add --lang de"):
        find('"sehr"', "sehr", model=tmp_path / "tiny")


@pytest.mark.parametrize(
    ("query", "options", "message"),
    [
        ('[pos="ADJ"]', {"lang": "de"}, "no parts of speech.*--model"),
        ('[pos="ADJ"]', {"text": "Der Tag war lang und sehr trüb. " * 10}, "only English"),
        ('[tag="JJ"]', {}, "no tags of its own"),
        ('"a"', {"model": "no_such_pipeline"}, "no spaCy pipeline"),
        ('"a"', {"queries": pd.DataFrame()}, "either --query or --queries"),
        (None, {}, "either --query or --queries"),
        ('"a"', {"output": "hits.pdf"}, r"\.csv, \.tsv or \.xlsx"),
        ('"a"', {"text": " \n"}, "corpus is empty"),
    ],
)
def test_mistakes(query, options, message):
    with pytest.raises(DistsemError, match=message):
        find(query, **options)


def test_a_corpus_file_is_never_overwritten(distsem, tmp_path):
    (tmp_path / "a.txt").write_text("quite so")
    assert distsem("extract", ".", "--query", '"so"', "-o", "a.txt").code == 1
    assert (tmp_path / "a.txt").read_text() == "quite so"


@pytest.fixture
def shards(monkeypatch):
    monkeypatch.setattr("spacy_distsem.corpus.reading._BATCH_CHARACTERS", 1)
    return [Document(str(number), TEXT) for number in range(3)]


def test_two_processes_give_the_same_rows(shards):
    one, two = (extract(shards, query=QUERY, processes=count).value for count in (1, 2))
    assert one["file"].tolist() == ["0", "1", "2"]
    pd.testing.assert_frame_equal(one, two)


def test_a_run_that_filled_the_disk_resumes_without_searching_again(shards, tmp_path, monkeypatch):
    def fail(*_, **__):
        raise OSError("No space left on device")

    output = tmp_path / "hits.csv"
    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr("spacy_distsem.tables.writing.write_delimited", fail)
        extract(shards, query=QUERY, output=output)
    assert not output.exists()
    monkeypatch.setattr("spacy_distsem.commands.extract.find_hits", fail)
    extract(shards, query=QUERY, output=output)
    assert read_table(output).column("node") == ["long"] * 3
