from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy.stats import chi2_contingency

from spacy_distsem import DistsemError, analyze

WORDS = {
    "colour": "red green blue yellow purple pink brown grey orange white black violet",
    "size": "big small huge tiny large little vast enormous wide narrow tall short",
    "mood": "happy sad angry glad afraid proud jealous lonely cheerful anxious calm nervous",
}


@pytest.fixture
def table():
    """Only the moods go with `rather`, and the genres are random."""
    rows = [(word, name) for name, words in WORDS.items() for word in words.split()] * 3
    frame = pd.DataFrame(rows, columns=["node", "distsem_class"])
    frame["construction"] = np.where(frame["distsem_class"] == "mood", "rather", "quite")
    frame["genre"] = np.random.default_rng(0).choice(["news", "fiction", "speech"], len(frame))
    return frame


def texts(path):
    return {node.text for node in ElementTree.parse(path).iterfind(".//{*}text")}


def test_command_writes_figures_and_tables(distsem, table):
    table.to_csv("tagged.csv", index=False)
    against = "--against", "construction", "--against", "Genre"
    result = distsem("analyze", "tagged.csv", "-o", "out", *against, "--json").json
    construction, genre = result["tables"]["tests"]
    assert result["p_value"] == construction["p_value"] < 0.001 < 0.05 < genre["p_value"]
    assert construction["cramers_v"] == pytest.approx(1)
    reference = chi2_contingency(pd.crosstab(table["distsem_class"], table["genre"]))
    assert (genre["chi2"], genre["p_rows"]) == pytest.approx(reference[:2])
    assert "“mood” with “rather”" in result["summary"][0]
    assert {"jealous", "enormous", "colour"} <= texts("out/map_distsem_class.svg")
    assert {"rather", "quite"} <= texts("out/map_construction.svg")
    assert {"size", "news"} <= texts("out/correspondence_genre.svg")
    assert {"size", "rather"} <= texts("out/correspondence_construction.svg")
    assert {"mood", "6.0*"} <= texts("out/residuals_construction.svg")
    assert len(pd.read_csv("out/residuals.csv")) == 3 * 2 + 3 * 3


def test_formats(distsem, table):
    table[["node", "distsem_class"]].to_csv("tagged.csv", index=False)
    run = distsem("analyze", "tagged.csv", "-o", "out", "--format", "png", "--format", "pdf")
    assert "No column of categories" in run.out
    assert Path("out/map_distsem_class.png").read_bytes().startswith(b"\x89PNG")
    assert Path("out/map_distsem_class.pdf").read_bytes().startswith(b"%PDF")


def test_row_order_and_spelling_change_nothing(table):
    messy = table.sample(frac=1, random_state=1)
    messy.iloc[0, messy.columns.get_loc("genre")] = messy["genre"].iloc[0].upper() + " "
    clean, other = analyze(table, against="genre"), analyze(messy, against="genre")
    for name in "tests", "residuals", "map":
        pd.testing.assert_frame_equal(clean.tables[name], other.tables[name])


def test_one_frequent_word_is_not_a_class_effect(table):
    table["genre"] = ["news", "fiction", "speech"] * 36
    habit = pd.DataFrame({"node": ["red"] * 200, "distsem_class": "colour", "genre": "news"})
    result = analyze(pd.concat([table, habit]), against="genre")
    assert result.figures["p_rows"] < 1e-6 < 0.05 < result.figures["p_value"]
    assert any("ordinary χ²" in doubt for doubt in result.doubts)


def test_the_senses_of_one_word_are_tested_by_row():
    right = ["of the river"] * 20 + ["lent money"] * 20
    frame = pd.DataFrame({"left": "the", "node": "bank", "right": right})
    frame = frame.assign(
        distsem_sense=["bank_1"] * 20 + ["bank_2"] * 20, period=[1] * 22 + [2] * 18
    )
    result = analyze(frame)
    assert (result.settings["by"], result.settings["against"]) == ("use", ["period"])
    assert result.figures["p_value"] < 0.001


def test_the_senses_of_several_words_are_sent_to_compare(table):
    result = analyze(table.assign(distsem_class=table["node"] + table["genre"]), against="genre")
    assert result.value.empty
    assert "distsem compare" in result.doubts[0]


def test_the_tests_stand_without_a_map(table):
    result = analyze(table.assign(node="qzx" + table["node"] + "qzx"))
    assert "map" not in result.tables
    assert result.figures["p_value"] < 0.001
    assert any("There is no map" in doubt for doubt in result.doubts)


def test_the_options_that_annotate_needed_are_remembered(distsem, table):
    table = table.drop(columns="distsem_class").rename(columns={"node": "слово"})
    table.replace({"quite": "вполне"}).to_csv("hits.csv", index=False, encoding="cp1251")
    options = "--encoding", "cp1251", "--word-column", "слово", "--k", 3
    assert distsem("annotate", "hits.csv", "-o", "tagged.csv", *options).code == 0
    result = analyze("tagged.csv")
    assert set(result.tables["residuals"]["value"]) == {"вполне", "rather"}
    assert len(result.tables["map"]) == 36


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({}, {"against": "regster"}, "no column 'regster'"),
        ({}, {"against": "distsem_class"}, "holds the classes"),
        ({}, {"format": "gif"}, "svg, pdf, png"),
        ({"distsem_class": ""}, {}, "is empty"),
    ],
)
def test_mistakes_write_nothing(table, tmp_path, change, options, message):
    with pytest.raises(DistsemError, match=message):
        analyze(table.assign(**change), output=tmp_path / "out", **options)
    assert not list(tmp_path.iterdir())


def test_an_untagged_table_is_sent_to_annotate(table):
    with pytest.raises(DistsemError, match="distsem annotate"):
        analyze(table.drop(columns="distsem_class"))


def test_labels_that_annotate_copied_are_not_chosen_for_a_test(table):
    coded = table.assign(label=table["distsem_class"], distsem_evidence="your label")
    assert analyze(coded).settings["against"] == ["construction"]


def test_a_table_of_frequencies_is_not_silently_taken_for_hits(table):
    assert any("counts once" in doubt for doubt in analyze(table.assign(Freq=3)).doubts)


@pytest.mark.parametrize("mark", ["NA", "<unknown>"])
def test_words_without_a_lemma_stay_apart(table, mark):
    table["lemma"] = table["node"].where(table["distsem_class"] != "mood", mark)
    assert analyze(table, against="construction").figures["words"] == 36


def test_a_hidden_column_is_analysed_only_by_name(tmp_path):
    sheet = (book := openpyxl.Workbook()).active
    sheet.append(["word", "distsem_class", "informant", "register"])
    for n, word in enumerate("red blue green pink hot cold warm icy".split() * 2):
        sheet.append([word, "ab"[n % 8 // 4], ["Ann", "Bob"][n % 2], "xy"[n // 8]])
    sheet.column_dimensions["C"].hidden = True
    book.save(path := tmp_path / "hidden.xlsx")
    assert analyze(path).value["column"].tolist() == ["register"]
    assert analyze(path, against="informant").value["column"].tolist() == ["informant"]
