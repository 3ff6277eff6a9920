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
