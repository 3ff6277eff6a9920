"""Each command's real result, saved and read back, gives figures that show its findings."""

from itertools import islice
from xml.etree import ElementTree

import pandas as pd
import pytest

import spacy_distsem as distsem
from spacy_distsem.commands import command_named
from spacy_distsem.core.results import load_record
from spacy_distsem.reporting.record_tables import table_payloads

NETWORK = pd.DataFrame(
    {
        "term": "police attack security president minister government".split(),
        "cluster": ["force"] * 3 + ["state"] * 3,
    }
)
TERMS = list(NETWORK["term"])


@pytest.fixture(scope="module")
def news(lee_corpus):
    with lee_corpus.open(encoding="utf-8") as lines:
        return [distsem.Document(str(n), line) for n, line in enumerate(islice(lines, 150))]


@pytest.fixture
def drawn(tmp_path):
    def draw(result):
        (tmp_path / "result.json").write_text(result.to_json())
        record = load_record(tmp_path / "result.json")
        command = command_named(record.command)
        assert command.methods(record).endswith(".") or record.command == "export"
        drawings = [ElementTree.fromstring(figure.svg()) for figure in command.charts(record)]
        return {node.text for svg in drawings for node in svg.iterfind(".//{*}text")}

    return draw


def test_corpus_ranking(news, drawn):
    candidates = {"early": news[:75], "late": news[75:]}
    result = distsem.characterize(news, terms=TERMS, candidates=candidates, tuning_terms=TERMS)
    assert {"early", "late", "target", "entropy", "polysemy"} <= drawn(result)


def test_tuning_trials(news, drawn):
    grid = {"window": [3, 7], "negative": [2]}
    result = distsem.tune(news, terms=TERMS, method="nonce2vec", grid=grid)
    texts = drawn(result)
    assert " words on each side and 2 negative samples." in command_named("tune").methods(result)
    assert {"window", "3", "7"} <= texts
    assert "negative samples" not in texts


def test_learned_terms_and_their_network(news, drawn):
    learned = distsem.learn(news, terms=TERMS)
    assert "Contexts used" in drawn(learned)
    result = distsem.evaluate_network(learned.value, network=NETWORK)
    assert {*result.tables["scores"]["space"], "baseline", "force", "state"} <= drawn(result)
    [table] = [each for each in table_payloads(result, {}) if "bold" in each]
    clusters = dict(NETWORK.to_numpy())
    for (term, _, *nearest), bold in zip(table["rows"], table["bold"], strict=True):
        assert bold[2:] == [clusters[other] == clusters[term] for other in nearest]


def test_benchmarks(lee_corpus, drawn):
    pairs = distsem.evaluate_similarity("en", data=lee_corpus.with_name("wordsim353.tsv"))
    assert {"en", "Spearman's ρ", "Cosine"} <= drawn(pairs)


def test_senses(news, drawn, unpack):
    result = distsem.senses(distsem.extract(news, query='"police|fire"').value)
    assert {"police", "fire", "Sense 1"} <= drawn(result)
    [dataset] = unpack(distsem.report(result).value)["datasets"]
    cards = {card["name"]: card["typical"] for card in dataset["cards"]}
    assert cards == dict(result.tables["senses"][["sense", "typical_words"]].to_numpy())
    assert dataset["map"]["by"] == "use"


def test_comparison(news, drawn):
    hits = distsem.extract(news, query='"police|government"').value
    result = distsem.compare(hits.assign(half=hits["file"].astype(int) % 2), by="half")
    assert {"police", "government", "Difference in use by half"} <= drawn(result)


def test_expressions(news, drawn):
    result = distsem.phrases(news)
    assert result.tables["least_compositional"]["phrase"].iloc[0] in drawn(result)
