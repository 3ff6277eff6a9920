"""What a report says of its studies, and how it knows what led to what."""

import html
import json
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest

import spacy_distsem as distsem
from spacy_distsem.commands import command_named

ADJECTIVES = "cold hot warm chilly humid tasty salty sweet sour spicy kind rude polite cruel shy"


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """Two studies of one corpus: of a construction, and of terms."""
    folder = tmp_path_factory.mktemp("studies")
    (folder / "novels").mkdir()
    words = ADJECTIVES.split()
    for number in range(12):
        text = " ".join(
            f"The day was {('very', 'rather')[(place + number) % 2]} {word} in the town."
            for place, word in enumerate(words + words[:number] + ["cold"] * 9)
        )
        (folder / "novels" / f"{number}.txt").write_text(text)
    queries = {"booster": '"very" @[]', "moderator": '"rather" @[]'}
    distsem.extract(folder / "novels", query=queries, output=folder / "hits.csv")
    distsem.annotate(folder / "hits.csv", k=5, output=folder / "tagged.csv")
    distsem.analyze(folder / "tagged.csv", permutations=99, output=folder / "analysis")
    network = pd.DataFrame({"term": words[:10], "cluster": ["weather"] * 5 + ["taste"] * 5})
    network.to_csv(terms := folder / "network.csv", index=False)
    for method in "blend", "additive":
        distsem.learn(folder / "novels", terms=terms, method=method, output=folder / method)
    spaces = [folder / "blend", folder / "additive"]
    distsem.evaluate_network(spaces, network=terms, output=folder / "score.json")
    return folder


@pytest.fixture
def copied(made, tmp_path, monkeypatch):
    """The first study, in the working folder."""
    spaces = shutil.ignore_patterns("blend", "additive", "score.json")
    monkeypatch.chdir(shutil.copytree(made, tmp_path / "copy", ignore=spaces))


def part(result, name):
    markup = re.search(rf'<section id="{name}">(.*?)</section>', result.value, re.DOTALL)[1]
    return " ".join(html.unescape(re.sub("<[^>]+>", " ", markup)).split())


def paragraphs(result):
    return list(map(html.unescape, re.findall('<p class="paper">(.*?)</p>', result.value)))


def edit(path):
    pd.read_csv(path).iloc[5:].to_csv(path, index=False)


def as_first_format():
    for path in Path().rglob("*result.json"):
        record = json.loads(path.read_text())
        for name in "question", "answers", "details", "advice", "sources", "hashes":
            del record[name]
        path.write_text(json.dumps(record))


def test_each_study_has_its_question_its_answer_and_its_paragraph(made, unpack):
    result = distsem.report([made / "score.json", made / "analysis"])
    commands = ["extract", "annotate", "analyze", "learn", "learn", "evaluate network"]
    assert result.figures["results"] == commands
    classes, terms = result.answers
    assert classes.startswith("Is semantic class associated with construction in the 354 rows")
    assert "fits the network best" in terms
    for words in "the corpus “novels” (12 files)", '"very" @[]', "“cold” (":
        assert words in part(result, "summary")
    first, second = paragraphs(result)
    assert "weighted by word and by text" in first
    assert "among words, among texts, and among both" in first
    assert "largest of the three p-values" in first
    assert "triplets" not in first
    assert re.search(r"Accuracy was [\d.]+ \(95% interval.*The baselines were", second)
    assert not re.search(r"[a-z]_[a-z]", first + second + " ".join(result.answers))
    figures = [figure for each in unpack(result.value)["results"] for figure in each["figures"]]
    for key in "name", "title":
        assert len({figure[key] for figure in figures}) == len(figures)


def test_a_copy_of_a_table_reports_alike(copied, tmp_path, unpack):
    original = distsem.report("tagged.csv")
    beside = distsem.report(shutil.copy("tagged.csv", "copy.csv"))
    assert (part(beside, "summary"), paragraphs(beside)) == (
        part(original, "summary"),
        paragraphs(original),
    )
    assert distsem.report(["copy.csv", "analysis"]).figures["rows"] == 354

    alone = distsem.report(shutil.copy("tagged.csv", tmp_path / "alone.csv"))
    assert "without a record of how it was tagged" in alone.doubts[0]
    classes = json.loads(Path("tagged.csv.result.json").read_text())["tables"]["classes"]
    recorded = {row["class"]: row["stability"] for row in classes}
    for result in original, alone:
        cards = unpack(result.value)["datasets"][0]["cards"]
        assert {c["name"]: c["score"] for c in cards} == pytest.approx(recorded, abs=0.0051)


def test_stability_counts_each_word_once(unpack):
    table = pd.DataFrame({"node": ["cold"] * 9 + ["hot"], "distsem_class": "a"})
    result = distsem.report(table.assign(distsem_stability=["0,8"] * 9 + ["0,2"]))
    assert unpack(result.value)["datasets"][0]["cards"][0]["score"] == pytest.approx(0.5)
    assert "Stability is under 0.6 in 1 class: a." in result.doubts


@pytest.mark.parametrize("prepare", [lambda: None, as_first_format])
def test_an_edit_puts_the_analysis_out_of_date(copied, prepare):
    prepare()
    assert "Out of date" not in distsem.report(["tagged.csv", "analysis"]).value
    edit("tagged.csv")
    result = distsem.report(["tagged.csv", "analysis"])
    assert any("(Out of date)" in answer for answer in result.answers)
    assert result.doubts[0].startswith("Out of date: tagged.csv changed after `analyze`")
    for name in "summary", "results", "methods":
        assert "Out of date" in part(result, name)


def test_hits_that_were_weeded_before_tagging_keep_their_search(copied, unpack):
    edit("hits.csv")
    distsem.annotate("hits.csv", k=3, output="tagged.csv")
    result = distsem.report("tagged.csv")
    assert re.search("gave 354 hits.* We then edited the table.* of 349 rows", *paragraphs(result))
    assert "First hits" not in json.dumps(unpack(result.value))
    assert not result.doubts


def test_a_later_search_is_not_taken_for_the_source(copied):
    distsem.extract("novels", query='"town"', output="hits.csv")
    result = distsem.report("tagged.csv")
    assert result.figures["results"] == ["annotate"]
    assert result.doubts[0].startswith("Out of date: hits.csv")


def test_renamed_classes_keep_their_method(copied):
    table = pd.read_csv("tagged_classes/classes.csv", dtype=str)
    table["class"] = table["class"].replace(table["class"][0], "mine")
    table.to_csv("tagged_classes/classes.csv", index=False)
    distsem.annotate("hits.csv", classes="tagged_classes", output="tagged.csv")
    result = distsem.report("tagged.csv")
    assert re.search("k-means.* We then edited the classes.", *paragraphs(result))
    assert not result.doubts
    assert not distsem.report(["tagged_classes", "tagged.csv"]).doubts


def test_too_few_texts_is_not_no_association(made):
    table = pd.read_csv(made / "tagged.csv").query("file in ['0.txt', '1.txt', '2.txt', '3.txt']")
    table["author"] = table["file"] < "2"
    methods = command_named("analyze").methods
    text = methods(distsem.analyze(table, against="author", permutations=99))
    assert "too few texts to test author" in text
    assert not re.search("no clear association|p = |p was", text)
    text = methods(distsem.analyze(table.drop(columns="file"), permutations=99))
    assert "weighted by word (" in text
    assert "among texts" not in text


def test_other_columns_go_into_the_page_only_when_named(copied, unpack):
    table = pd.read_csv("tagged.csv")
    table["speaker"] = [f"SECRET {row % 30}" for row in table.index]
    table.assign(genre=table.index % 2).to_csv("mine.csv", index=False)
    distsem.analyze("mine.csv", against="genre", permutations=99, output="mine")
    result = distsem.report("mine")
    content = unpack(result.value)
    assert not re.search("SECRET|speaker", result.value + json.dumps(content))
    assert "genre" in dict(content["datasets"][0]["columns"])
    assert "speaker" in result.advice[0]
    [dataset] = unpack(distsem.report("mine", column="Speaker").value)["datasets"]
    assert dict(dataset["columns"])["speaker"] == list(table["speaker"])
    with pytest.raises(distsem.DistsemError, match=r"No table .* 'talker'.*speaker"):
        distsem.report("mine", column="talker")
