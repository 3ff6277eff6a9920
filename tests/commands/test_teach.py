import numpy as np
import pandas as pd
import pytest
import spacy

import spacy_distsem
from spacy_distsem.core.defaults import ENCODER
from spacy_distsem.core.errors import DistsemError

NOUNS = {
    "physical": "wind water weather air rain snow climate breeze winter temperature fog frost",
    "social": "smile stare manner attitude reply glance personality greeting remark tone mood "
    "gesture",
}


@pytest.fixture(scope="module")
def hits():
    rows = [
        ("It was a", adjective, f"{noun}.", label)
        for adjective in ("cold", "warm", "cool", "icy", "chilly")
        for label, nouns in NOUNS.items()
        for noun in nouns.split()
    ]
    frame = pd.DataFrame(rows, columns=["left", "node", "right", "gold"])
    frame = frame.sample(frac=1, random_state=0, ignore_index=True)
    return frame.assign(label=frame["gold"].where(frame.index < 40, ""))


@pytest.fixture(scope="module")
def taught(hits, tmp_path_factory):
    return spacy_distsem.teach(hits, output=tmp_path_factory.mktemp("taught") / "classes")


def words(**groups):
    rows = [(word, label) for label, text in groups.items() for word in text.split(",")]
    return pd.DataFrame(rows, columns=["word", "label"])


def test_context_tells_uses_of_one_word_apart(hits, taught):
    tagged = spacy_distsem.annotate(hits, classes=taught.outputs[0]).value[40:]
    assert (tagged["distsem_class"] == tagged["gold"]).mean() > 0.9
    assert tagged["distsem_evidence"].str.match(r"like line \d+: It was a \[").all()
    assert taught.figures["accuracy"] > 0.8 > 0.7 > taught.figures["baseline"]


def test_the_component_agrees_with_the_table_and_tags_only_the_coded_words(hits, taught):
    tagged = spacy_distsem.annotate(hits, classes=taught.value).value
    nlp = spacy.blank("en")
    nlp.add_pipe("distsem_classes").from_disk(taught.outputs[0])
    docs = list(nlp.pipe(hits["left"] + " " + hits["node"] + " " + hits["right"]))
    assert [doc[3]._.distsem_class for doc in docs] == list(tagged["distsem_class"])
    confidence = [doc[3]._.distsem_confidence for doc in docs]
    np.testing.assert_allclose(confidence, tagged["distsem_confidence"], atol=0.002)
    assert {token.i for doc in docs for token in doc if token._.distsem_class} == {3}


def test_coding_the_suggestions_gives_a_random_sample(hits, taught):
    suggested = taught.tables["suggestions"]
    assert len(set(suggested["row"]) - set(range(40))) == 30
    assert taught.figures["scored_on"] == "all coded rows"
    # Among many uncoded rows, a run of coded ones in the lottery cannot be chance.
    many = pd.concat([hits, *(hits.assign(left=f"Day {n} had a", label="") for n in range(5))])
    many = many.reset_index(drop=True)
    suggested = spacy_distsem.teach(many).tables["suggestions"]
    assert list(suggested["guess"] == "") == list(suggested["reason"] == "random")
    many.loc[suggested["row"], "label"] = many["gold"]
    figures = spacy_distsem.teach(many.sort_values("right")).figures
    assert figures["scored_on"] == "random rows"
    assert (suggested["reason"] == "random").sum() <= figures["scored_rows"] < 20


def test_slips_are_listed_and_never_changed(hits):
    coded = hits.assign(label=hits["gold"])
    wrong = coded.index[coded["right"] == "weather."][0]
    typo, capital = coded.index[coded["gold"] == "social"][:2]
    coded.loc[[wrong, typo, capital], "label"] = ["social", "socail", "Social"]
    result = spacy_distsem.teach(coded)
    slips = result.tables["slips"].set_index("row")["likely"].to_dict()
    assert slips == {wrong: "physical", typo: "social", capital: "social"}
    assert result.value.labels == ["physical", "socail", "social"]
    tagged = spacy_distsem.annotate(coded, classes=result.value).value
    assert list(tagged["distsem_class"]) == list(coded["label"])
    tagged = spacy_distsem.annotate(coded.drop(columns="label"), classes=result.value).value
    assert list(tagged["distsem_class"]) == list(coded["label"].str.lower())


def test_labels_of_another_scheme_are_copied_only_on_request(hits, taught):
    other = hits.assign(label="checked")
    result = spacy_distsem.annotate(other, classes=taught.value)
    assert set(result.value["distsem_class"]) == set(NOUNS)
    assert "--label-column" in result.doubts[0]
    result = spacy_distsem.annotate(other, classes=taught.value, label_column="label")
    assert set(result.value["distsem_class"]) == {"checked"}


def test_random_labels_score_no_better_than_chance(hits):
    # Each sentence is there twice, so a fold that split it would look far better.
    coded = hits.assign(label=np.random.default_rng(0).choice(["a", "b", "c"], len(hits)))
    result = spacy_distsem.teach(pd.concat([coded, coded], ignore_index=True))
    assert result.figures["accuracy"] < 0.55
    new = spacy_distsem.annotate(
        hits[["left", "node", "right"]].assign(left="What a"), classes=result.value
    )
    assert new.value["distsem_confidence"].mean() < 0.5


def test_lone_words_multiwords_and_a_label_with_one_example():
    table = words(food="bread,ice cream,soup,rice", animal="dog,polar bear,horse", tool="hammer")
    result = spacy_distsem.teach(pd.concat([table, words(**{"": "pasta,grizzly bear,qzxv"})]))
    assert any("Only one row was coded as 'tool'" in doubt for doubt in result.doubts)
    new = pd.DataFrame({"word": ["pasta", "grizzly bear", "hammer", "qzxv", ""]})
    tagged = spacy_distsem.annotate(new, classes=result.value).value
    assert list(tagged["distsem_class"][:4]) == ["food", "animal", "tool", ""]


def test_a_lexicon_adds_its_labels_only_if_the_rows_use_them():
    lexicon = words(food="bread,soup,rice,cake", animal="dog,cat,horse", tool="hammer,chisel")
    joined = spacy_distsem.teach(words(food="rice,pie", animal="cat,wolf"), lexicon=lexicon).value
    tagged = spacy_distsem.annotate(pd.DataFrame({"word": ["chisel"]}), classes=joined).value
    assert list(tagged.iloc[0][["distsem_class", "distsem_evidence"]]) == ["tool", "chisel: tool"]
    apart = spacy_distsem.teach(words(eat="rice,pie", pet="cat,dog"), lexicon=lexicon).value
    assert apart.labels == ["eat", "pet"]


def test_with_an_encoder(hits, tmp_path):
    spacy_distsem.teach(hits, output=tmp_path / "classes", encoder=ENCODER, suggestions=0)
    tagged = spacy_distsem.annotate(hits, classes=tmp_path / "classes").value[40:]
    assert (tagged["distsem_class"] == tagged["gold"]).mean() > 0.9


def test_one_sentence_gives_classes_but_no_estimate():
    rows = [("", "Dogs", "bark.", "animal"), ("Dogs", "bark", ".", "sound")]
    result = spacy_distsem.teach(pd.DataFrame(rows, columns=["left", "node", "right", "label"]))
    assert result.figures["accuracy"] is None
    assert result.value.labels == ["animal", "sound"]


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (None, {}, "Give a table"),
        (words(food="rice,soup"), {}, "Every coded row has the label 'food'"),
        (words(**{"": "rice,soup"}), {}, "No row of"),
        (words(a="rice", b="dog"), {"label_column": "class"}, "no column 'class'"),
        (words(a="rice", b="dog"), {"encoder": "no such model"}, "could not be downloaded"),
        (None, {"lexicon": words(a="rice", b="dog"), "encoder": ENCODER}, "Leave out --encoder"),
    ],
)
def test_mistakes_leave_nothing_behind(table, options, message, tmp_path):
    with pytest.raises(DistsemError, match=message):
        spacy_distsem.teach(table, output=tmp_path / "classes", **options)
    assert not any(tmp_path.iterdir())


def test_command(distsem, hits, tmp_path):
    hits.rename(columns={"label": "Meaning"}).to_csv(tmp_path / "hits.csv", index=False)
    run = distsem("teach", "hits.csv", "-o", "mine", "--label-column", "meaning", "--json")
    assert run.json["coded_rows"] == 40
    assert [row["line"] - row["row"] for row in run.json["tables"]["suggestions"]] == [2] * 30
    listed = pd.read_csv(tmp_path / "mine" / "suggestions.csv")
    assert list(listed["node"]) == list(hits["node"][listed["line"] - 2])
    listed.assign(label="social").to_csv(tmp_path / "mine" / "suggestions.csv", index=False)
    again = distsem("teach", "hits.csv", "-o", "mine", "--label-column", "meaning")
    assert "suggestions.edited-1.csv" in again.out
    assert set(pd.read_csv(tmp_path / "mine" / "suggestions.edited-1.csv")["label"]) == {"social"}
    words(a="rice,soup", b="dog,cat").to_csv(tmp_path / "lexicon.csv", index=False)
    assert "2 classes from 4" in distsem("teach", "--lexicon", "lexicon.csv", "-o", "mine").out


def test_only_the_rows_drawn_at_random_are_called_so(hits, tmp_path):
    listed = spacy_distsem.teach(hits, output=tmp_path / "mine").tables["suggestions"]
    drawn = listed["row"][listed["guess"] == ""]
    coded = hits.copy()
    coded.loc[listed["row"], "label"] = coded["gold"]
    again = spacy_distsem.teach(coded.iloc[::-1], output=tmp_path / "mine")
    assert again.figures["scored_rows"] == len(drawn) == 6


def test_r_s_missing_values_are_uncoded_rows(hits):
    saved = hits.replace({"label": {"": "NA"}}).fillna({"label": "#N/A"})
    result = spacy_distsem.teach(saved)
    assert (result.figures["coded_rows"], result.value.labels) == (40, ["physical", "social"])
    assert len(spacy_distsem.teach(saved, keep_na=True).value.labels) == 3


def test_no_baseline_is_below_the_commonest_class():
    verbs = "absorb attack drink eat fill flow kick melt pour roll sleep stick".split()
    rows = [
        (left, verb, f"{right} {number}", label)
        for number, verb in enumerate(verbs)
        for left, right, label in [("cows", "in field", "literal"), ("hopes", "at mind", "not")]
    ]
    table = pd.DataFrame(rows, columns=["left", "node", "right", "label"])
    assert spacy_distsem.teach(table).figures["baseline"] == 0.5
