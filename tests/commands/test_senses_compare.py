from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import spacy
from scipy.stats import false_discovery_control
from spacy.training import Example

from spacy_distsem import DistsemError, Document, compare, senses
from spacy_distsem.corpus.corpus import encode
from spacy_distsem.corpus.keyed import keyed_text
from spacy_distsem.word_senses.text import split_senses

TOPICS = {
    "money": "loan deposit interest credit mortgage account savings cash investors debt funds fee",
    "river": "river muddy stream willow reeds shore flood fishing boat grass upstream valley",
    "music": "cello concerto sonata orchestra bow strings melody quartet soloist piano tune viola",
}


def lines(node, topic, count, seed=0):
    words = np.random.default_rng(seed).choice(TOPICS[topic].split(), (count, 4))
    return pd.DataFrame(
        [
            (f"The {a} and the {b} of a", node, f"is in the {c} with {d}.", topic)
            for a, b, c, d in words
        ],
        columns=["left", "node", "right", "topic"],
    )


def sentences(frame):
    return (frame["left"] + " " + frame["node"] + " " + frame["right"]).tolist()


@pytest.fixture(scope="module")
def hits():
    parts = [lines("bank", "money", 40), lines("Banks", "river", 25), lines("violin", "music", 40)]
    return pd.concat([*parts, lines("oboe", "music", 3)], ignore_index=True)


EXPECTED = ["bank_1"] * 40 + ["bank_2"] * 25 + ["violin"] * 40 + ["oboe"] * 3


def test_a_homonym_is_split_and_the_component_agrees(distsem, hits):
    hits.to_csv("hits.csv", index=False)
    result = distsem("senses", "hits.csv", "-o", "out.csv", "--json").json
    assert pd.read_csv("out.csv")["distsem_sense"].tolist() == EXPECTED
    assert "oboe" in result["doubts"][0]
    for sense, topic in zip(result["tables"]["senses"], TOPICS.values(), strict=True):
        assert set(sense["typical_words"].split(", ")) <= set(topic.split())
    examples = pd.DataFrame(result["tables"]["examples"])
    assert set(examples["node"][examples["sense"] == "bank_2"]) == {"Banks"}

    nlp = spacy.blank("en")
    nlp.add_pipe("distsem_senses").from_disk("out_senses")
    copy = spacy.blank("en")
    copy.add_pipe("distsem_senses").from_bytes(nlp.get_pipe("distsem_senses").to_bytes())
    tagged = [t._.distsem_sense for doc in copy.pipe(sentences(hits)) for t in doc]
    assert list(filter(None, tagged)) == EXPECTED
    assert copy("We rowed the canoe to the sandy bank.")[7]._.distsem_sense == "bank_2"


def test_order_and_repeats_change_nothing_and_no_context_gives_no_sense(hits):
    bare = pd.DataFrame([("", "bank", "", "")], columns=hits.columns)
    table = pd.concat([hits[::-1], *[hits[70:71]] * 30, bare], ignore_index=True)
    result = senses(table)
    assert result.value["distsem_sense"].tolist() == [*EXPECTED[::-1], *["violin"] * 30, ""]
    assert result.figures["untagged"] == 1


def test_lone_words_are_refused():
    with pytest.raises(DistsemError, match="no contexts"):
        senses(pd.DataFrame({"word": ["bank", "bass"]}))


def test_the_component_fits_or_says_how_to(hits):
    nlp = spacy.blank("en")
    pipe = nlp.add_pipe("distsem_senses")
    with pytest.raises(DistsemError, match="from_disk"):
        nlp("A bank.")
    docs = list(map(nlp.make_doc, sentences(hits)))
    pipe.initialize(lambda: [Example(doc, doc) for doc in docs], words=["bank", "violin"])
    assert pipe.labels == ("bank_1", "bank_2", "violin")


def test_a_corpus_is_relabelled(hits, english):
    text = keyed_text(
        encode([Document("", " ".join(sentences(hits.assign(node="bank")[:65])))], "en")
    )
    relabelled, split = split_senses(text, english, ["bank", "loan"], seed=0)
    assert split == {"bank": ["bank_1", "bank_2"]}
    pairs = zip(text.keys.tolist(), relabelled.keys.tolist(), strict=True)
    assert [new for old, new in pairs if new != old] == EXPECTED[:65]


def author(name, topic, seed):
    frame = pd.concat([lines("bank", topic, 120, seed), lines("violin", "music", 120, seed + 9)])
    return frame.sample(frac=1, random_state=seed).assign(author=name)


@pytest.fixture(scope="module")
def authors():
    return pd.concat([author("Ann", "money", 1), author("Bo", "river", 2)], ignore_index=True)


def test_authors_with_one_book_are_compared_by_blocks(distsem, authors):
    Path("shelf").mkdir()
    for name, frame in authors.groupby("author"):
        Path(f"shelf/{name}.txt").write_text(" ".join(sentences(frame)))
    Path("books.csv").write_text("file,Author\nAnn.txt,Ann\nBo.txt,Bo\n")
    Path("terms.txt").write_text("violin\nbank\nunicorn\n")
    command = "compare shelf --metadata books.csv --by author --terms terms.txt -o c.csv --json"
    result = distsem(*command.split()).json
    table = pd.read_csv("c.csv", index_col="term")
    assert list(table)[:4] == ["change", "low", "high", "p_value"]
    assert table["uses"].to_dict() == {"bank": 240, "violin": 240, "unicorn": 0}
    assert table["p_value"]["bank"] < 0.01 < table["p_value"]["violin"]
    assert table["low"]["bank"] > 1 and abs(table["change"]["violin"]) < 0.05
    tested = table.dropna()
    assert tested["p_value"].tolist() == pytest.approx(
        false_discovery_control(tested["p_uncorrected"]), abs=1e-5
    )
    assert result["resampled_by"] == ["blocks"] and "unicorn" in result["doubts"][0]
    tables = {name: pd.DataFrame(rows) for name, rows in result["tables"].items()}
    of_bo = {
        name: t[(t["term"] == "bank") & (t["group"] == "Bo")]
        for name, t in tables.items()
        if {"term", "group"} <= set(t)
    }
    river = set(TOPICS["river"].split())
    assert set(of_bo["groups"]["neighbors"].item().split(", ")) <= river
    assert all(line.split()[1] in river for line in of_bo["lines"]["left"])
    assert sorted(of_bo["sense_shares"]["share"]) == [0, 1]


@pytest.mark.parametrize(("files", "unit"), [(0, "rows"), (1, "blocks"), (8, "documents")])
def test_a_tables_unit_follows_its_documents(authors, files, unit):
    table = authors.assign(lemma=authors["node"])
    if files:
        table["file"] = table["author"] + (table.index % files).astype(str)
        table["from"] = table.index
    table.loc[0, "author"], table.loc[1, "author"] = "", "ANN "
    result = compare(table, by="author", terms=["bank"])
    assert result.tables["resampling"][["group", "unit"]].to_numpy().tolist() == [
        ["Ann", unit],
        ["Bo", unit],
    ]
    assert result.value["lemma"].tolist() == ["bank"] and result.value["p_value"].item() < 0.01
    assert "1 row" in result.doubts[-1]


def test_a_term_of_one_group_gets_no_figures(authors):
    result = compare(
        authors[(authors["node"] == "violin") | (authors["author"] == "Ann")], by="author"
    )
    assert result.value.set_index("term")["change"].isna().to_dict() == {
        "violin": False,
        "bank": True,
    }


def test_mistakes_name_their_remedy(authors):
    with pytest.raises(DistsemError, match="1 value"):
        compare(authors[:50], by="author")
    with pytest.raises(DistsemError, match="no column 'year'"):
        compare(authors, by="year")
    with pytest.raises(DistsemError, match="--metadata"):
        compare([Document("a", "A bank.")], by="author", terms=["bank"])


def test_nothing_to_test_is_an_error(distsem, authors):
    apart = authors[(authors["node"] == "violin") == (authors["author"] == "Ann")]
    apart.to_csv("hits.csv", index=False)
    run = distsem("compare", "hits.csv", "--by", "author", "-o", "c.csv")
    assert run.code == 1 and "No term could be tested" in run.err and not Path("c.csv").exists()
    with pytest.raises(DistsemError, match="fewer in all: Ann, Bo"):
        compare(authors.assign(file=authors["author"]), by="author", unit="documents")


def test_a_word_that_goes_with_any_topic_stays_whole(english):
    words = np.random.default_rng(0).choice(english.words[200:5000], (400, 2, 8))
    table = pd.DataFrame(
        [(" ".join(left), "several", " ".join(right)) for left, right in words],
        columns=["left", "node", "right"],
    )
    assert senses(table).figures["split"] == 0


def test_unless_named_only_nouns_are_relabelled(hits, english):
    frames = [hits.assign(node=node)[:65] for node in ("bank", "began")]
    text = keyed_text(encode([Document("", " ".join(sentences(pd.concat(frames))))], "en"))
    assert list(split_senses(text, english, seed=0)[1]) == ["bank"]
    assert list(split_senses(text, english, ["began"], seed=0)[1]) == ["began"]


def test_senses_of_a_corpus_are_refused(distsem, hits):
    Path("book.txt").write_text("\n".join(sentences(hits)))
    run = distsem("senses", "book.txt", "-o", "out.csv")
    assert run.code == 1 and "distsem extract" in run.err
