"""Clustering and annotating tables as users do, on the built-in space."""

import csv
import random
from pathlib import Path

import pandas as pd
import polars as pl
import pytest
from sklearn.metrics import adjusted_rand_score

import spacy_distsem
from spacy_distsem import DistsemError, Document, load_classes
from spacy_distsem.tables.reading import read_table

GROUPS = [
    ["red", "green", "blue", "yellow", "purple", "pink", "brown", "white"],
    ["happy", "sad", "angry", "anxious", "nervous", "afraid", "proud", "jealous"],
    ["french", "german", "spanish", "italian", "russian", "polish", "dutch", "swedish"],
]
WORDS = [word for group in GROUPS for word in group]
TRUTH = [number for number, group in enumerate(GROUPS) for _ in group]


def read(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def tags(classes, words, **columns):
    frame = pd.DataFrame({"word": words, **columns})
    return list(spacy_distsem.annotate(frame, classes=classes).value["distsem_class"])


def edit(folder, change):
    table = read_table(folder / "classes.csv").to_frame()
    change(table)
    # As Excel saves it in much of Europe.
    table.to_csv(folder / "classes.csv", sep=";", index=False, encoding="cp1252")


def rename(folder, word, name):
    def change(table):
        cluster = table.loc[table["word"] == word, "cluster"].item()
        table.loc[(table["word"] == "(whole class)") & (table["cluster"] == cluster), "class"] = (
            name
        )

    edit(folder, change)


def move(folder, words, name):
    def change(table):
        table.loc[table["word"].isin(words), "class"] = name

    edit(folder, change)


@pytest.fixture
def hits(tmp_path):
    with (tmp_path / "hits.csv").open("w", newline="") as file:
        rows = [(f"00{n}", "It was quite a", word, "thing.") for n, word in enumerate(WORDS)]
        csv.writer(file).writerows([("id", "left", "node", "right"), *rows])
    return tmp_path / "hits.csv"


@pytest.fixture
def folder(hits, tmp_path):
    spacy_distsem.cluster(hits, output=tmp_path / "classes", k=3)
    return tmp_path / "classes"


def test_annotate_with_nothing_else(distsem, hits):
    run = distsem("annotate", hits, "-o", "tagged.csv")
    tagged = read("tagged.csv")
    pd.testing.assert_frame_equal(tagged.iloc[:, :4], read(hits))
    assert adjusted_rand_score(TRUTH, tagged["distsem_class"]) == 1
    assert set(tagged["distsem_class"][0].split("/")) <= set(GROUPS[0])
    assert '--classes "tagged_classes"' in run.out
    distsem("annotate", hits, "-o", "again.csv", "--classes", "tagged_classes")
    assert Path("again.csv").read_bytes() == Path("tagged.csv").read_bytes()


def test_row_order_and_case_change_nothing():
    words = [*WORDS, "large", "table", "run", "music"]
    shuffled = random.Random(0).sample(words, len(words))
    first = spacy_distsem.cluster(pd.DataFrame({"word": words}), k=5).value
    second = spacy_distsem.cluster(pd.DataFrame({"word": [w.title() for w in shuffled]}), k=5).value
    assert tags(first, words) == tags(second, words)


def test_new_and_unknown_words(folder):
    red, happy = tags(folder, ["red", "happy"])
    assert tags(folder, ["orange", "greenish-blue", "unhappy", "xqzvb", ""]) == [
        *(red, red, happy),
        *("", ""),
    ]


def test_a_word_is_placed_by_enough_contexts_only():
    frames = [
        "she felt so|and worried about him",
        "he was ashamed and|after the quarrel",
        "I am very|and upset",
        "they seemed frightened and|all evening",
        "feeling lonely and|she wept",
        "his friends were furious and|with him",
    ]
    rows = [("", word, "") for word in WORDS] + [("quite a", "xqzvb", "day")]
    rows += [(frame.split("|")[0], "zzqrk", frame.split("|")[1]) for frame in frames]
    result = spacy_distsem.annotate(pd.DataFrame(rows, columns=["left", "node", "right"]), k=3)
    labels = dict(zip(result.value["node"], result.value["distsem_class"], strict=True))
    assert (labels["zzqrk"], labels["xqzvb"]) == (labels["sad"], "")
    assert result.figures["untagged"] == 1


def test_renaming_merging_and_correcting(folder):
    rename(folder, "red", "Qualité")
    rename(folder, "happy", "Qualité")
    move(folder, ["polish"], "qualité")
    move(folder, ["white"], "")
    french = tags(folder, ["french"])[0]
    words = ["red", "sad", "orange", "polish", "white", "dutch"]
    assert tags(folder, words) == [*["Qualité"] * 4, "", french]


def test_replacing_a_name_on_all_its_words_renames_the_class(folder):
    move(folder, GROUPS[0], "colour")
    assert tags(folder, ["red", "orange"]) == ["colour", "colour"]


@pytest.mark.parametrize("k", [1, 3, 6])
def test_edits_survive_refits(hits, folder, k):
    rename(folder, "red", "colour")
    move(folder, ["blue"], "mood")
    for seed in (1, 2):
        spacy_distsem.cluster(hits, output=folder, k=k, seed=seed)
        assert tags(folder, ["red", "green", "blue"]) == ["colour", "colour", "mood"]
        assert "colour" not in tags(folder, GROUPS[2])


def test_a_name_can_be_changed_again_after_a_refit(hits, folder):
    rename(folder, "red", "colour")
    move(folder, ["dutch"], "colour")
    spacy_distsem.cluster(hits, output=folder, k=3)
    rename(folder, "red", "hue")
    assert tags(folder, ["red", "dutch"]) == ["hue", "hue"]


def test_a_deleted_word_is_untagged_but_a_retyped_one_is_not(folder):
    def change(table):
        table.loc[table["word"] == "red"] = ""
        table.loc[table["word"] == "sad", "word"] = "01-Feb"

    green, happy = tags(folder, ["green", "happy"])
    edit(folder, change)
    assert tags(folder, ["red", "green", "sad"]) == ["", green, happy]


@pytest.mark.parametrize(
    ("column", "cell", "message"),
    [("cluster", "9", "type the name of its new class"), ("word", "r?d", "lost letters")],
)
def test_an_edit_that_would_do_nothing_is_refused(folder, column, cell, message):
    def change(table):
        table.loc[table["word"] == "red", column] = cell

    edit(folder, change)
    with pytest.raises(DistsemError, match=message):
        load_classes(folder)


def test_tagging_again_leaves_nothing_of_the_earlier_tags(hits, folder, tmp_path):
    earlier = read(hits).assign(distsem_confidence="0.9", distsem_v999="0.1")
    earlier.to_excel(tmp_path / "earlier.xlsx", index=False)
    for vectors in (False, True):
        output = tmp_path / "again.xlsx"
        spacy_distsem.annotate(
            tmp_path / "earlier.xlsx", classes=folder, vectors=vectors, output=output
        )
        assert set(read_table(output).values("distsem_confidence")) == {""}
        assert set(read_table(output).values("distsem_v999")) == {"" if vectors else "0.1"}


@pytest.mark.parametrize(("first", "doubted"), [("token", True), ("word", False)])
def test_a_heading_that_may_be_a_word_is_named(folder, tmp_path, first, doubted):
    (tmp_path / "list.txt").write_text(f"{first}\nred\nsad\n")
    doubts = spacy_distsem.annotate(tmp_path / "list.txt", classes=folder).doubts
    assert any("taken for a heading" in doubt for doubt in doubts) == doubted


def test_edits_saved_as_a_workbook_are_not_missed(folder):
    read(folder / "classes.csv").to_excel(folder / "classes.xlsx")
    with pytest.raises(DistsemError, match=r"Save it as classes\.csv"):
        load_classes(folder)


def test_parts_of_speech_are_clustered_apart():
    nouns = ["dog", "cat", "horse", "cow", "sheep", "goat", "wolf", "fox", "bear", "duck", "fly"]
    verbs = "walk run swim jump climb crawl ride march dive duck fly".split()
    frame = pd.DataFrame({"word": nouns + verbs, "pos": ["NN1"] * 11 + ["verb"] * 11})
    labels = spacy_distsem.annotate(frame, k=2).value["distsem_class"]
    assert adjusted_rand_score(frame["pos"], labels) == 1


def test_a_corpus_is_clustered_by_lemma_and_part_of_speech(lee_corpus):
    words = spacy_distsem.cluster(lee_corpus, k=8).tables["words"]
    assert words.query("`class` != '' and pos != ''").groupby("class")["pos"].nunique().max() == 1
    assert {"attack", "say"} <= set(words["word"])
    assert not {"attacks", "said", "the", "of"} & set(words["word"])
    adjectives = spacy_distsem.cluster(lee_corpus, k=4, pos="adj").tables["words"]
    assert set(adjectives["pos"]) == {"ADJ"}


def test_clustering_by_use_splits_a_word_by_its_contexts(tmp_path):
    topics = ["money loan credit interest deposit cash", "river water stream mud flood shore"]
    rng = random.Random(0)
    rows = [
        (" ".join(rng.sample(topic.split(), 3)), "bank", rng.choice(topic.split()))
        for topic in topics
        for _ in range(10)
    ]
    frame = pd.DataFrame(rows, columns=["left", "node", "right"])
    spacy_distsem.cluster(frame, output=tmp_path / "uses", by="use", k=2)
    labels = spacy_distsem.annotate(frame, classes=tmp_path / "uses").value["distsem_class"]
    assert adjusted_rand_score([0] * 10 + [1] * 10, labels) == 1


def test_a_text_is_clustered_by_use():
    text = Document("a", "The dogs barked at a cat. We ate bread and cheese. " * 3)
    classes = spacy_distsem.cluster(text, by="use", k=2, pos="NOUN").value
    assert {member.word for member in classes.members} == {"dogs", "cat", "bread", "cheese"}


def test_vector_columns_and_polars(english, folder):
    frame = pl.DataFrame({"word": ["red", "xqzvb"], "n": [1, 2]})
    tagged = spacy_distsem.annotate(frame, classes=folder, vectors=True).value
    assert tagged["n"].to_list() == [1, 2]
    red, unknown = tagged.select(pl.col(r"^distsem_v\d+$")).rows()
    assert red == pytest.approx(english["red"], abs=1e-4)
    assert set(unknown) == {None}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("annotate missing.csv -o out.csv", "missing.csv"),
        ("annotate hits.csv -o hits.csv", "also an input"),
        ("annotate hits.csv -o out.doc", "End it in"),
        ("annotate hits.csv -o out.csv --k 99", "99 classes from 24"),
        ("annotate hits.csv -o out.csv --min-confidence 0.5", "Only taught classes"),
        ("annotate hits.csv -o out.csv --classes nowhere", "not a saved classes folder"),
        ("annotate hits.csv -o out.csv --classes supersenses --space mine", "no effect"),
        ("annotate hits.csv -o out.csv --lang de", "language"),
        ("cluster hits.csv -o out --encoder", "needs --by use"),
        ("cluster hits.csv hits.csv -o out", "one table at a time"),
        ("cluster hits.csv -o .", "folder that you are in"),
    ],
)
def test_a_mistake_gets_one_message_and_writes_nothing(distsem, hits, arguments, message):
    before = hits.read_bytes()
    run = distsem(*arguments.split())
    assert run.code == 1
    assert message in run.err
    assert [path.read_bytes() for path in hits.parent.iterdir()] == [before]


def test_english_classes_refuse_a_german_table(folder):
    words = "kalt schön freundlich schwierig gefährlich langweilig traurig wichtig".split()
    with pytest.raises(DistsemError, match="language"):
        tags(folder, words)


@pytest.mark.parametrize(
    "text",
    [
        "Type\tPOS\tHeadword\tRank\tFreq\tRange\nred\t\t\t1\t30\t2\nsad\t\t\t2\t12\t1\n",
        "#Word Types: 2\n1\t30\tred\t\n2\t12\tsad\t\n",
        "Rank\tType\tFreq\n1\tred\t30\n2\tsad\t12\n",
        "Left\tKWIC\tRight\na/DT/a-x\tred/JJ/red-j\tday/NN/day-n\nso/RB/so-a\tsad/JJ/sad-j\t\n",
    ],
)
def test_frequency_lists_and_nodes_with_attributes(folder, tmp_path, text):
    (tmp_path / "list.txt").write_text(text)
    tagged = spacy_distsem.annotate(tmp_path / "list.txt", classes=folder).value
    assert list(tagged["distsem_class"]) == tags(folder, ["red", "sad"])


@pytest.mark.parametrize("strings", [["cold", "hot"], ["A long text. " * 50] * 2])
def test_a_list_of_strings_is_refused_with_a_remedy(strings):
    with pytest.raises(DistsemError, match=r"list holds paths.*DataFrame.*Document"):
        spacy_distsem.annotate(strings)
