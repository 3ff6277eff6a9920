from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from spacy_distsem import Document, load_space, phrases

OFFICE = "government regulation permit ministry official application delay reform tax licence"
COLOUR = "blue yellow green bright painted colour shiny pink dark orange"
DRIVING = "driver engine road wheel parked garage speed truck highway brake"
RECORDING = "cassette recorder audio magnetic reel adhesive glue microphone disc video"


def text():
    random = np.random.default_rng(0)
    uses = {"red tape": OFFICE, "red car": f"{COLOUR} {DRIVING}", "red": COLOUR}
    uses |= {"car": DRIVING, "tape": RECORDING}
    return "\n\n".join(
        "The {} and the {} of a {} is in the {} with {}.".format(
            *np.insert(random.choice(words.split(), 4).astype(object), 2, node)
        )
        for node, words in uses.items()
        for _ in range(25)
    )


def test_candidates_are_counted_scored_and_given_vectors(distsem):
    Path("corpus.txt").write_text(text())
    Path("list.txt").write_text("red tape\nRed  Car\nblue moon\nred\n")
    run = distsem(*"phrases corpus.txt --candidates list.txt -o p.csv --vectors v --json".split())
    table = pd.read_csv("p.csv", index_col="phrase")
    assert list(table)[:3] == ["count", "association", "compositionality"]
    assert table["count"].to_dict() == {"red tape": 25, "Red Car": 25, "blue moon": 0}
    assert table["compositionality"]["red tape"] < 0 < 0.3 < table["compositionality"]["Red Car"]
    doubts = " ".join(run.json["doubts"])
    assert "never occur: blue moon" in doubts and "left out: red." in doubts
    space = load_space("v")
    idiom, office, reel = space.unit[space.rows(["red tape", "bureaucracy", "cassette"])]
    assert idiom @ office > idiom @ reel + 0.2


def test_a_score_does_not_depend_on_the_rest_of_the_list():
    corpus = Document("a", text())
    alone = phrases(corpus, candidates=["red car"]).value
    together = phrases(corpus, candidates=["red tape", "red cars", "red car"]).value
    assert alone.iloc[0].tolist() == together.iloc[2].tolist()


def test_discovery_in_news(lee_corpus):
    table = phrases(lee_corpus).value
    assert {"prime minister", "new south wales", "osama bin laden"} <= set(table["phrase"])
    assert table["count"].min() >= 5
    assert table["association"].is_monotonic_decreasing


def test_another_language_needs_no_vectors_and_keeps_elision():
    words = [f"{a}{b}x" for a in "bcdfgklmnp" for b in "aeiou"]
    random = np.random.default_rng(0)
    lines = [" ".join(random.choice(words, 9)) + " chef d’orchestre" * (n < 9) for n in range(300)]
    result = phrases(Document("a", ".\n\n".join(lines)), lang="fr")
    assert result.value[["phrase", "count"]].to_numpy().tolist() == [["chef d'orchestre", 9]]
    assert result.value["compositionality"].isna().all()


def test_a_tiny_corpus_gives_an_empty_table_and_says_why():
    result = phrases(Document("a", "One short sentence."))
    assert result.value.empty
    assert "--min-count" in result.doubts[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("-o corpus.txt", "also an input"),
        ("-o p.csv --threshold 7", "from 0 to 1"),
        ("-o p.csv --candidates words.txt", "no expression"),
    ],
)
def test_mistakes(distsem, options, message):
    Path("corpus.txt").write_text("Some text.")
    Path("words.txt").write_text("tape\ncar\n")
    run = distsem("phrases", "corpus.txt", *options.split())
    assert run.code == 1 and message in run.err
    assert not Path("p.csv").exists()


def test_forms_of_one_expression_are_discovered_once(english):
    words = english.words[300:900]
    random = np.random.default_rng(0)
    forms = ["confine myself", "confine ourselves"] * 10 + [""] * 300
    lines = [" ".join([*random.choice(words, 5), form, *random.choice(words, 4)]) for form in forms]
    table = phrases(Document("a", ".\n\n".join(lines))).value
    assert table["count"].tolist() == [20]


def test_a_fields_own_compound_is_no_idiom():
    field = "virus infection patients clinical blood treatment immune cells protein disease"
    topics = {"viral load": "therapy plasma", "viral": "genome enzyme", "load": "mutation tissue"}
    random = np.random.default_rng(0)
    lines = [
        "The {} and {} of a {} is in the {} with {}.".format(*words[:2], node, *words[2:])
        for node, topic in topics.items()
        for words in random.choice(f"{field} {topic}".split(), (30, 4))
    ]
    table = phrases(Document("a", " ".join(lines)), candidates=["viral load"]).value
    assert table["compositionality"].item() > 0.55
