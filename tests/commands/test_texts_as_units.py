"""`analyze` and `compare` on texts that each have a subject of their own."""

import numpy as np
import pandas as pd
import pytest

from spacy_distsem import Document, analyze, compare

SUBJECTS = {
    "money": "loan deposit interest credit mortgage account savings cash investors debt",
    "river": "muddy stream willow reeds shore flood fishing boat grass valley",
}


def hits(*subjects, each=30):
    """The first half of the texts is early, and the rest late."""
    random, rows = np.random.default_rng(0), []
    for text, subject in enumerate(subjects):
        period = "early" if text < len(subjects) / 2 else "late"
        for a, b, c, d in random.choice(SUBJECTS[subject].split(), (each, 4)):
            line = f"The {a} and {b} of a", "bank", f"is in the {c} with {d}."
            rows.append((f"#{len(rows)},doc#{text}", *line, subject, period))
    return pd.DataFrame(rows, columns=["Reference", "Left", "KWIC", "Right", "class", "period"])


def both(table, **options):
    # Words that no space knows spare `analyze` its map.
    unmapped = table.assign(KWIC="qzxqzx", Left="", Right="")
    return analyze(unmapped, against="period", **options), compare(table, by="period", **options)


def p_values(results):
    return [result.value["p_value"].item() for result in results]


@pytest.mark.parametrize("heading", ["Reference", "book"])
def test_a_chance_imbalance_of_texts_is_no_finding(heading):
    table = hits(*["money"] * 3, "river", "money", *["river"] * 3)
    assert max(p_values(both(table.drop(columns="Reference")))) < 0.01
    if heading == "book":
        table["book"] = table.pop("Reference").str[-1]
    results = both(table, document_column=None if heading == "Reference" else heading)
    assert min(p_values(results)) > 0.2
    for result in results:
        assert "8 texts" in " ".join(result.summary)
        assert result.settings["document_column"] == heading


def test_a_difference_that_all_texts_share_is_found():
    assert max(p_values(both(hits(*["money"] * 5, *["river"] * 5)))) < 0.02


def test_two_texts_a_side_are_too_few():
    table = hits("money", "money", "river", "river")
    for result in both(table):
        assert "too few texts" in result.summary[0] and result.value["p_value"].item() > 0.3
    assert compare(table, by="period", unit="blocks").value["p_value"].item() < 0.01


def test_a_group_of_one_text_is_shuffled_whole_among_the_others():
    table = hits("river", *["money"] * 24, each=8)
    table["period"] = np.where(table["class"] == "river", "early", "late")
    assert p_values(both(table)) == pytest.approx([1 / 25] * 2, abs=0.015)


@pytest.mark.parametrize("texts", ["numbered", "named", "one each", "unknown"])
def test_the_order_of_rows_changes_no_p_value(texts):
    table = hits(*["money", "river"] * 4, each=20).sample(frac=0.8, random_state=0)
    if texts == "one each":
        table["Reference"] = table["Reference"].str.split(",").str[0] + "," + table["period"]
    elif texts != "numbered":
        table["Reference"] = table["Reference"].str[-1]
        table = table.drop(columns=["Reference"] * (texts == "unknown"))
    orders = table, table.sort_values("Right")
    assert p_values(both(orders[0])) == p_values(both(orders[1]))
    first, second = (compare(each, by="period", max_uses=30).value for each in orders)
    pd.testing.assert_frame_equal(first, second)


def test_a_table_without_texts_is_doubted():
    for result in both(hits("money", "river").drop(columns="Reference")):
        assert any("--document-column" in doubt for doubt in result.doubts)


def test_compare_says_which_groups_it_joined_or_left_out():
    table = hits(*["money"] * 8)
    table["period"] = np.repeat(["MA", "MA", "Ma", "BA", "BA", "BA", "BA", "NA"], 30)
    corpus = [
        Document(name, " ".join(rows["Left"] + " bank."), {"period": rows["period"].iloc[0]})
        for name, rows in table.groupby(table["Reference"].str[-5:])
    ]
    for data in table, corpus:
        result = compare(data, by="period", terms=["bank"])
        assert result.tables["resampling"]["group"].tolist() == ["BA", "MA"]
        assert result.value["uses"].item() == 210
        assert "'Ma' as 'MA'" in " ".join(result.doubts)
    assert len(compare(table, by="period", keep_na=True).tables["resampling"]) == 3
