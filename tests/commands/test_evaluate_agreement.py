from pathlib import Path

import pandas as pd
import polars as pl
import pytest
from sklearn.metrics import adjusted_rand_score, cohen_kappa_score, v_measure_score

from spacy_distsem import DistsemError, evaluate_agreement

FIRST = "low low mid high high mid low high mid mid".split()
SECOND = "low mid mid high mid mid low low mid high".split()


def agreement(first, second, **options):
    return evaluate_agreement(
        pd.DataFrame({"a": first, "b": second}), columns=("a", "b"), **options
    )


def test_command_reads_a_sheet_as_people_type_it(distsem):
    rows = [*map(";".join, zip(FIRST, SECOND, strict=True)), "low;", "NA;NA"]
    rows[0] = "Low ;low"
    Path("coded.csv").write_text("\r\n".join(["Ann;Bo", *rows]))
    options = "--columns", "ann", "bo", "--order", "low,mid,high", "--plot", "table.pdf", "--json"
    result = distsem("evaluate", "agreement", "coded.csv", *options).json
    scale = ["low", "mid", "high"]
    assert result["rows"] == 10
    assert result["kappa"] == pytest.approx(cohen_kappa_score(FIRST, SECOND))
    weighted = cohen_kappa_score(FIRST, SECOND, labels=scale, weights="linear")
    assert result["weighted_kappa"] == pytest.approx(weighted)
    assert result["ari"] == pytest.approx(adjusted_rand_score(FIRST, SECOND))
    assert result["v_measure"] == pytest.approx(v_measure_score(FIRST, SECOND))
    assert list(result["tables"]["confusion"][2].values()) == ["high", 1, 1, 1]
    assert any("'NA' was taken as missing" in doubt for doubt in result["doubts"])
    assert Path("table.pdf").read_bytes().startswith(b"%PDF")


def test_numbers_are_a_scale_even_where_a_step_is_unused():
    first, second = [1, 2, 10, 10, 2, 1], [1, 10, 10, 2, 2, 2]
    frame = pl.DataFrame({"a": first, "b": [f"{number}.0" for number in second]})
    result = evaluate_agreement(frame, columns=["a", "b"], weights="quadratic")
    expected = cohen_kappa_score(first, second, labels=range(1, 11), weights="quadratic")
    assert result.figures["weighted_kappa"] == pytest.approx(expected)
    assert result.figures["agreement"] == 0.5


def test_different_tagsets_are_judged_by_their_groupings():
    result = agreement(FIRST, [f"class {label}" for label in FIRST])
    assert result.figures["ari"] == 1
    assert "κ says nothing" in result.summary[0]


def test_labels_that_annotate_copied_are_no_agreement():
    table = pd.DataFrame({"label": FIRST, "distsem_class": FIRST, "distsem_evidence": "your label"})
    with pytest.raises(DistsemError, match="agree by construction"):
        evaluate_agreement(table, columns=["label", "distsem_class"])
    second_coder = evaluate_agreement(
        table.assign(other=SECOND), columns=["other", "distsem_class"]
    )
    assert second_coder.figures["rows"] == 10


@pytest.mark.parametrize(
    ("second", "options", "message"),
    [
        (SECOND, {"weights": "linear"}, "--order low,middle,high"),
        (SECOND, {"order": "low,high"}, "lacks 'mid'"),
        ([""] * 10, {}, "No row"),
        (SECOND, {"plot": "table.jpg"}, r"\.svg, \.pdf or \.png"),
    ],
)
def test_mistakes(second, options, message):
    with pytest.raises(DistsemError, match=message):
        agreement(FIRST, second, **options)


@pytest.mark.parametrize(
    ("first", "second", "agreed", "rows"),
    [
        ("1 2 ?", "1.0 2.0 ?", 1, 3),
        ("1,5 2 2,5", "1.50 2.00 2.50", 1, 3),
        ("1.1 1.10 1.2 1.2", "1.1 1.1 1.2 1,2", 0.75, 4),
        ("x y n/a n/a N/A", "x y n/a x N/A", 1, 2),
        ("1.5 2 #DIV/0!", "1.50E+00 2.00E+00 1.00E+00", 1, 2),
        ("x y na na", "x y na NA", 1, 2),
    ],
)
def test_numbers_and_missing_values_in_any_spelling(first, second, agreed, rows):
    figures = agreement(first.split(), second.split()).figures
    assert (figures["agreement"], figures["rows"]) == (agreed, rows)


def test_a_column_with_one_label_gives_no_interval_and_no_perfect_match():
    result = agreement(["x"] * 40 + ["y"] * 20, ["x"] * 60)
    assert pd.isna(result.figures["kappa_interval"]).all()
    assert "b has one label throughout" in result.summary[0]
    assert pd.isna(agreement(["x"] * 9, ["x"] * 9).figures["ari"])


def test_one_disagreement_is_not_rounded_away():
    assert "99.8% of 400" in agreement(["x", "y"] * 200, ["x", "y"] * 199 + ["x", "x"]).summary[0]


def test_one_letter_codes_keep_their_case_on_a_scale_and_are_pointed_out():
    first, second = list("sSmmsS"), list("SSmsms")
    result = agreement(first, second, order="s,m,S")
    expected = cohen_kappa_score(first, second, labels=list("smS"), weights="linear")
    assert result.figures["weighted_kappa"] == pytest.approx(expected)
    assert "'S' and 's'" in result.doubts[-1]


def test_uneven_steps_are_pointed_out():
    assert "unevenly" in agreement([1, 2, 10], [1, 2, 2]).doubts[-1]
    assert "unevenly" not in str(agreement([1, 2, 3], [1, 2, 2]).doubts)
