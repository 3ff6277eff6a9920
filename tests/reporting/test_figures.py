import subprocess
import sys
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import spacy
import vl_convert
from spacy.tokens import Span

import spacy_distsem as distsem
from spacy_distsem.reporting import charts
from spacy_distsem.reporting.figures import Figure
from spacy_distsem.reporting.scatter import labelled_plot
from spacy_distsem.reporting.theme import MOST_GROUPS, group_styles


def test_crowded_labels_are_all_shown_and_do_not_overlap():
    places = np.random.default_rng(0).normal(size=(69, 2))
    points = pd.DataFrame(places, columns=["x", "y"])
    points = points.assign(label=[f"{n:010}" for n in range(69)], group=["a"] * 10 + ["b"] * 59)
    scene = vl_convert.vega_to_scenegraph(labelled_plot(points, ["a", "b"], axes=("x", "y")))
    [words] = [m for m in scene["scenegraph"]["items"][0]["items"] if m.get("name") == "words"]
    # Each of the ten digits is 0.556 em wide.
    width, height = 10 * 0.556 * 12, 11
    shares = {"left": 0, "top": 0, "center": 0.5, "middle": 0.5, "right": 1, "bottom": 1}
    corners = [
        (item["x"] - width * shares[item["align"]], item["y"] - height * shares[item["baseline"]])
        for item in words["items"]
        if item["opacity"] and item["fillOpacity"]
    ]
    assert len(corners) == 69
    for (x1, y1), (x2, y2) in combinations(corners, 2):
        assert abs(x1 - x2) >= width - 1 or abs(y1 - y2) >= height - 1


def test_no_two_groups_look_alike():
    styles = group_styles(map(str, range(MOST_GROUPS)))
    assert len({(style["color"], style["shape"]) for style in styles}) == MOST_GROUPS >= 59


def test_neighbor_plot_has_a_panel_for_each_word(tmp_path):
    result = distsem.neighbors(["cold", "ironic"], plot=tmp_path / "plot.svg")
    texts = ElementTree.parse(tmp_path / "plot.svg").iterfind(".//{*}text")
    shown = {node.text for node in texts if node.get("opacity") != "0"}
    assert {"cold", "ironic", *result.value["neighbor"]} <= shown


def test_a_result_displays_as_tables_and_figures(study):
    html = distsem.analyze(
        study.hits.assign(label=study.markup + study.hits["right"])
    )._repr_html_()
    assert "<table" in html
    assert "data:image/svg+xml" in html
    assert "<script" not in html


def test_a_tagged_doc_displays_through_displacy(study):
    nlp = spacy.blank("en")
    nlp.add_pipe("distsem_classes").from_disk(next(study.results.glob("*_classes")))
    doc = nlp("A cold <b> day and salty soup")
    name = doc[1]._.distsem_class
    doc[-2]._.distsem_class = study.markup
    doc.spans["distsem_phrases"] = [Span(doc, 0, 2, "a cold one")]
    html = distsem.display(doc)._repr_html_()
    assert name
    assert "a cold one, " in html
    assert name in html
    assert "&lt;script&gt;" in html
    assert "<script" not in html
    assert "<b>" not in html


def test_names_that_mean_something_to_javascript_are_drawn_as_text(study, tmp_path):
    labels = ["constructor", "__proto__", "toString", "a'b\"c\\", "2024-01-02", study.markup[:30]]
    columns = study.hits.columns[5], "datum.x[0]"
    table = pd.DataFrame({"node": "cold hot red big wet sad old".split() * 6})
    table[columns[0]], table[columns[1]] = labels * 7, labels[:2] * 10 + labels[2:] * 5 + labels[:2]
    distsem.evaluate_agreement(table, columns=columns, plot=tmp_path / "confusion.svg")
    distsem.analyze(table, class_column=columns[0], against=columns[1], output=tmp_path / "out")
    for path in [tmp_path / "confusion.svg", *tmp_path.glob("out/*.svg")]:
        assert {*labels} <= {node.text for node in ElementTree.parse(path).iterfind(".//{*}text")}


def texts_of(svg):
    return [node.text for node in ElementTree.fromstring(svg).iterfind(".//{*}text")]


def test_control_characters_are_spelt_out(tmp_path):
    # In a process of its own, since the renderer's failure ends the process.
    words = ["cold", "hot", "cheer\x02ful", "big", "wet", "sad", "old", "red"] * 4
    table = pd.DataFrame({"node": words, "label": ["a\x01", "a\x02"] * 16})
    table.assign(**{"kind\x03": ["x\ufffe"] * 13 + ["y"] * 19}).to_csv(tmp_path / "t.csv")
    options = ["--against", "kind\x03", "--format", "svg", "--format", "png", "-o", "out"]
    command = [sys.executable, "-m", "spacy_distsem", "analyze", "t.csv", *options]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    [residuals] = tmp_path.glob("out/residuals_*.svg")
    assert {"a<U+0001>", "a<U+0002>", "x<U+FFFE>"} <= set(texts_of(residuals.read_text("utf-8")))


@pytest.mark.parametrize("form", ["{}{}", "{}{}" + " and so on" * 9])
def test_long_names_stay_apart(form):
    names = [form.format("a name that goes on and on " * 3, number) for number in range(10)]
    table = pd.DataFrame({"name": names, "label": names, "value": 1, "x": range(10)})
    plot = labelled_plot(table.assign(y=table["x"], group="a"), ["a"], axes=("x", "y"))
    for spec in charts.bars(table, "Uses"), plot:
        drawn = texts_of(Figure("f", "", "", spec).svg())
        assert len({text for text in drawn if text and text.startswith("a name")}) == 10


def test_each_panel_has_its_own_axis():
    names = ["1", "3", "a much longer label", "4"]
    table = pd.DataFrame({"panel": list("abcd"), "name": names, "value": [0.1, 0.2, 0.3, 0.4]})
    spec = charts.panels(charts.strips(table, "Score"))
    assert texts_of(Figure("f", "", "", spec).svg()).count("Score") == 4
