import ast
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
import spacy

import spacy_distsem
from spacy_distsem import report
from spacy_distsem.core.results import Record
from spacy_distsem.reporting.methods import provenance
from spacy_distsem.reporting.privacy import folder_remover
from spacy_distsem.reporting.references import REFERENCES, cited_in


def test_a_folder_gives_each_result_once_and_reuses_the_map(distsem, study, unpack):
    result = distsem("report", study.results, study.tagged, "-o", "report.html", "--json").json
    assert result["results"] == ["annotate", "analyze"]
    html = Path("report.html").read_text("utf-8")
    [dataset] = unpack(html)["datasets"]
    assert dataset["map"]["x"] == pd.read_csv(study.results / "analysis/map.csv")["x"].tolist()
    assert sum(card["rows"] for card in dataset["cards"]) == 108
    for card in dataset["cards"]:
        assert {dataset["classes"][row] for row in card["examples"]} == {card["name"]}
    assert str(study.results.parent) not in html + json.dumps(unpack(html))


def test_an_analysis_finds_its_table_only_if_unchanged(study, tmp_path, unpack):
    assert report(study.results / "analysis").figures["rows"] == 108
    copy = shutil.copytree(study.results, tmp_path / "moved")
    edited = pd.read_csv(copy / study.tagged.name).assign(distsem_class="mine")
    edited.to_csv(copy / study.tagged.name, index=False)
    alone = report(copy / "analysis")
    assert alone.doubts[0].startswith("Out of date")
    assert unpack(alone.value)["results"][-1]["figures"][0]["title"] == "Words by semantic class"
    assert "has changed since it was tagged" in report(copy / study.tagged.name).doubts[0]


def test_results_and_frames_from_python(study, unpack):
    tagged = spacy_distsem.annotate(pl.from_dict(study.hits.to_dict("list")), k=3)
    assert isinstance(tagged.value, pl.DataFrame)
    page = report([tagged, spacy_distsem.analyze(tagged.value)])
    assert (page.figures["results"], page.figures["rows"]) == (["annotate", "analyze"], 108)
    assert len(unpack(report(tagged.value).value)["datasets"][0]["cards"]) == 3


def test_classes_alone_have_a_map_and_cards_but_no_review(study, unpack):
    [folder] = study.results.glob("*_classes")
    [dataset] = unpack(report(folder).value)["datasets"]
    assert (len(dataset["map"]["x"]), len(dataset["cards"]), dataset["review"]) == (36, 3, False)


def test_a_large_table_is_sampled_keeping_coded_and_doubtful_rows(english, unpack):
    random, size = np.random.default_rng(0), 24_000
    words = np.array(english.words[:20_000], object)
    left, right = ([" ".join(row) for row in random.choice(words, (size, 20))] for _ in "lr")
    table = pd.DataFrame(
        {"left": left, "node": random.choice(words[500:560], size), "right": right}
    )
    table["distsem_class"] = random.choice(["a", "b"], size)
    table["distsem_confidence"] = np.linspace(1, 0, size).round(5)
    table["label"] = ["a", *[""] * 99] * (size // 100)
    result = report(table, lang="en")
    assert result.figures["bytes"] < 10_000_000
    assert "a sample of 20,000 of its 24,000 rows" in result.value
    [dataset] = unpack(result.value)["datasets"]
    assert dataset["review"]["labels"].count("a") == 240
    assert sum(card["rows"] for card in dataset["cards"]) == size
    first, _ = dict(dataset["review"]["queues"])["Least certain"][0]
    assert dataset["certainty"][first] == 0


def test_a_table_is_named_without_its_folder(study, unpack):
    html = report(study.results.parent / "hits.csv").value
    assert "hits.csv has 108 rows" in html
    assert study.results.parent.name + "/" not in html + json.dumps(unpack(html))


def test_any_record_is_shown(unpack):
    table = pd.DataFrame({"word": ["a", None], "score": [np.nan, 0.5]})
    record = Record(command="export", answers=["Found <b>."], doubts=["Few."], tables={"t": table})
    html = report(record).value
    assert "Found &lt;b&gt;." in html
    assert '<p class="doubt">Few.</p>' in html
    assert unpack(html)["results"][0]["tables"][0]["rows"] == [["a", None], [None, 0.5]]


def test_methods_give_seeds_versions_hashes_and_only_cited_works():
    record = Record(command="train", inputs={"novels": "ab12" * 16}, settings={"seed": 7})
    for part in "novels (ab12ab12ab12)", f"NumPy {np.__version__}", "seed 7":
        assert part in provenance([record])
    assert cited_in("GloVe (Pennington et al. 2014).") == [REFERENCES["Pennington et al. 2014"]]
    assert "zenodo.org/record/4003511" in REFERENCES["Meyer et al. 2019"]
    assert "91(2), 219–240" in REFERENCES["Desagulier 2019"]


def test_every_fixed_citation_has_a_reference():
    package = Path(spacy_distsem.__file__).parent
    sources = [*package.glob("commands/*.py"), package / "reporting/methods.py"]
    nodes = [node for path in sources for node in ast.walk(ast.parse(path.read_text("utf-8")))]
    texts = [n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)]
    citing = [text for text in texts if re.search(r" (19|20)\d\d[);]", text)]
    assert len(citing) > 10
    for text in citing:
        years = re.findall(r" (?:19|20)\d\d[);]", text)
        assert len(years) <= sum(key in text for key in REFERENCES), text


@pytest.mark.parametrize(
    ("text", "shared"),
    [
        ("edit /data/private/out/classes.csv.", "edit out/classes.csv."),
        ("/home/ann/novels/a.txt", "~/novels/a.txt"),
        (r"C:\Users\ann\a.txt", r"~\a.txt"),
        ("https://example.org/home/ann and/or 1/2", "https://example.org/home/ann and/or 1/2"),
    ],
)
def test_folders_are_removed(text, shared):
    assert folder_remover(["/data/private/out"])({"key": [text]}) == {"key": [shared]}


@pytest.mark.parametrize(
    ("source", "output", "message"),
    [
        ("missing.csv", "r.html", "does not exist"),
        (".", "r.html", "holds no results"),
        ("other.json", "r.html", "not the result of a distsem command"),
        ("other.json", "thesis.docx", "in .html"),
    ],
)
def test_mistakes(distsem, source, output, message):
    Path("other.json").write_text("[1]")
    run = distsem("report", source, "-o", output)
    assert (run.code, message in run.err, Path(output).exists()) == (1, True, False)


def test_suggestions_follow_their_rows_when_the_tagged_table_is_sorted(study, tmp_path, unpack):
    hits = study.hits.iloc[:, :5]
    coded, tagged = tmp_path / "coded.csv", tmp_path / "tagged.csv"
    kinds = hits["right"].str.partition(",")[0]
    hits.assign(label=kinds.where(hits.index % 5 == 0)).to_csv(coded, index=False)
    taught = spacy_distsem.teach(coded, output=tmp_path / "taught", suggestions=10)
    spacy_distsem.annotate(coded, classes=tmp_path / "taught", output=tagged)
    suggested = taught.tables["suggestions"]
    table = pd.read_csv(tagged, dtype=str).drop(suggested["row"][0])
    table.sort_values("node").to_csv(tagged, index=False)

    page = unpack(report([tmp_path / "taught", tagged], column="id").value)
    [dataset] = page["datasets"]
    ids = dict(dataset["columns"])["id"]
    queue = dict(dataset["review"]["queues"])["Suggested by teach"]
    expected = list(zip(suggested["row"], suggested["guess"], strict=True))
    assert [(int(ids[row]), guess) for row, guess in queue] == expected[1:]
    [shown] = (each for each in page["results"][0]["tables"] if each["title"] == "Suggestions")
    assert shown["columns"][0] == "line"


def test_a_sentence_is_displayed_alone():
    nlp = spacy.blank("en")
    nlp.add_pipe("distsem_terms", config={"terms": ["red tape", "hot dog"]})
    doc = nlp("Hot dogs sell. We cut red tape.")
    assert spacy_distsem.display(doc[3:]) == spacy_distsem.display(nlp("We cut red tape."))
    with pytest.raises(spacy_distsem.DistsemError, match="nlp"):
        spacy_distsem.display("text")


def test_answers_for_one_tagset_do_not_enter_the_review_of_another(study, unpack):
    def key(classes):
        page = report(spacy_distsem.annotate(study.hits, classes=classes))
        return unpack(page.value)["datasets"][0]["review"]["key"]

    [folder] = study.results.glob("*_classes")
    assert key(folder) == key(folder) != key("supersenses")
