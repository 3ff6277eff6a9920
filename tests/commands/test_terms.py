"""`learn`, `tune` and their evaluations, as users run them."""

import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from spacy_distsem import (
    DistsemError,
    Document,
    Space,
    evaluate_network,
    learn,
    load_space,
    neighbors,
    tune,
)
from spacy_distsem.corpus.terms import Term
from spacy_distsem.evaluation import definitions
from spacy_distsem.terms import tuning
from spacy_distsem.terms.background import Background
from spacy_distsem.terms.learners import Learner
from spacy_distsem.terms.nonce2vec import NonceSettings
from spacy_distsem.terms.pseudo import pseudo_corpus
from spacy_distsem.vectors.loading import take_rows
from spacy_distsem.vectors.space import unit_rows

NETWORK = {
    "war": ["soldier", "troops", "gunmen", "tank", "fighter", "suicide bomber"],
    "cricket": ["wicket", "innings", "bowler", "batsman", "test match"],
    "work": ["union", "worker", "employee", "job", "zymurgy"],
}
TUNING = ["police", "government", "minister", "fire", "company", "attack"]
TOPICS = {
    **dict.fromkeys(["wug", "dax"], ("violin", "piano", "orchestra", "flute")),
    **dict.fromkeys(["blick", "toma"], ("protein", "enzyme", "molecule", "acid")),
    **dict.fromkeys(["zav", "fep"], ("bishop", "priest", "church", "clergy")),
}


@pytest.fixture(scope="module")
def small(english):
    """The built-in space's commonest words, which are quicker to copy."""
    return take_rows(english, np.arange(12_000))


@pytest.fixture(scope="module")
def news(lee_corpus):
    return [Document("news", lee_corpus.read_text()[:150_000])]


def test_learn_then_evaluate_from_the_command_line(distsem, lee_corpus):
    rows = [f"{term},{cluster}" for cluster, terms in NETWORK.items() for term in terms]
    Path("network.csv").write_text("\n".join(["term,cluster", *rows, "phoneme,work"]))
    learned = distsem("learn", lee_corpus, "--terms", "network.csv", "-o", "out", "--json").json
    assert learned["not_found"] == ["zymurgy", "phoneme"]
    assert all(0 < row["corpus_share"] < 1 for row in learned["tables"]["terms"])
    assert "corpus_share" in Path("out/terms.csv").read_text()
    space = load_space("out")
    assert "suicide bomber" in space
    assert "phoneme" not in space
    assert np.array_equal(space["table"], load_space("en")["table"])

    scored = distsem("evaluate", "network", "out", "--network", "network.csv", "--json").json
    assert scored["accuracy"] > 0.9
    assert scored["p_value"] < 0.01
    assert scored["missing"] == ["zymurgy", "phoneme"]
    assert list(scored["baselines"]) == ["background alone", "shared words", "random"]
    assert "corpus added" in " ".join(scored["summary"])


@pytest.mark.parametrize("method", ["blend", "nonce2vec", "alacarte", "additive"])
def test_terms_are_independent_and_the_background_is_frozen(news, small, method):
    before = small.vectors.copy(), small.output_weights.copy()
    alone, among = (
        learn(news, terms=terms, space=small, method=method, max_contexts=20).value["police"]
        for terms in (["police"], ["fire", "arrest", "police", "officer"])
    )
    assert np.array_equal(alone, among)
    assert np.array_equal(before, (small.vectors, small.output_weights))


def test_a_common_word_in_a_new_sense_moves_to_it(lee_corpus, small):
    text = re.sub("police|officer|authorities", "horse", lee_corpus.read_text(), flags=re.I)
    result = learn(
        [Document("news", text)], terms=["horse", "minister"], space=small, max_contexts=100
    )
    horse, minister = result.tables["terms"].itertuples()
    vector = unit_rows(result.value["horse"])
    assert vector @ unit_rows(small["police"]) > vector @ unit_rows(small["cattle"]) + 0.1
    assert vector @ unit_rows(small["police"]) > vector @ unit_rows(small["horse"])
    assert horse.used == minister.used == 100
    assert horse.corpus_share > 0.6 > 0.5 > minister.corpus_share
    assert horse.moved > 2 * minister.moved


def test_one_context_has_no_stability(small):
    result = learn(
        [Document("a", "The quark has a fractional charge.")], terms=["quark"], space=small
    )
    assert np.isnan(result.tables["terms"]["stability"][0])
    assert "says little about: quark" in result.doubts[0]


def test_word2vec_learns_from_scratch(news, small):
    params = {"method": "word2vec", "dim": 20, "epochs": 30}
    result = learn(news, terms=["israeli", "palestinian", "wicket"], space=small, params=params)
    israeli, palestinian, wicket = (
        unit_rows(result.value[t]) for t in result.tables["terms"]["term"]
    )
    assert result.value.dim == 20
    assert israeli @ palestinian > israeli @ wicket


def test_plain_vectors_serve_all_methods_but_nonce2vec(news, small):
    plain = Space(small.words, small.vectors[:, :24].copy())
    with pytest.raises(DistsemError, match=r"output weights.*blend, alacarte or additive"):
        learn(news, terms=["police"], space=plain, method="nonce2vec")
    for method in ("blend", "alacarte"):
        vector = learn(news, terms=["police"], space=plain, method=method).value["police"]
        assert unit_rows(vector) @ unit_rows(plain["arrested"]) > 0.3
    with pytest.raises(DistsemError, match="--map-corpus"):
        learn([Document("a", "The police came.")], terms=["police"], space=plain, method="alacarte")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"terms": ["zymurgy"]}, "None of the terms occurs"),
        ({"method": "nonce2vec", "params": {"learning_rate": 100}}, "learning_rate is 100"),
        ({"method": "nonce2vec", "params": {"alpha": 1}}, "Unknown nonce2vec setting 'alpha'"),
        ({"method": "nonce2vec", "params": {"window": "5"}}, "whole number"),
        ({"method": "blend", "params": {"method": "nonce2vec"}}, "or leave out --params"),
        ({"method": "word2vec", "params": {"method": "nonce2vec"}}, "tune --method word2vec"),
        ({"method": "additive", "map_corpus": "large"}, "uses no à la carte map"),
        ({"params": {"window": 5}}, "blend has no settings"),
    ],
)
def test_mistakes_write_nothing(small, tmp_path, options, message):
    corpus = [Document("a", "The police came.")]
    with pytest.raises(DistsemError, match=message):
        learn(corpus, output=tmp_path / "out", space=small, **({"terms": ["police"]} | options))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("method", ["nonce2vec", "word2vec"])
def test_tuning_prefers_learning_to_not_learning(news, small, tmp_path, method):
    grid, output = {"learning_rate": [1e-6, 0.1], "epochs": 20, "sample": 1e-3}, tmp_path / "p.json"
    result = tune(news, terms=TUNING, method=method, space=small, grid=grid, output=output)
    assert json.loads(output.read_text())["learning_rate"] == 0.1
    assert result.figures["paper"] > result.figures["wrong_pair"]
    assert "Too few terms have 100 contexts" in result.doubts[0]
    assert all(name in text for name, text in result.tables["samples"].to_numpy())


def test_an_interrupted_search_resumes(news, small, tmp_path, monkeypatch):
    options = {"terms": TUNING, "space": small, "trials": 4, "contexts": 10, "processes": 1}
    whole = tune(news, **options).tables["trials"]
    run, calls = tuning.Trials.__call__, []

    def failing_once(self, setting):
        calls.append(setting)
        if len(calls) == 3:
            raise KeyboardInterrupt
        return run(self, setting)

    monkeypatch.setattr(tuning.Trials, "__call__", failing_once)
    with pytest.raises(KeyboardInterrupt):
        tune(news, output=tmp_path / "p.json", **options)
    assert tune(news, output=tmp_path / "p.json", **options).tables["trials"].equals(whole)
    assert len(calls) == 5


def test_pseudo_terms_are_balanced_and_shuffled():
    terms = [Term(name) for name in "abcde"]
    sentences = [(t, ["_", terms[t].name]) for t in range(5) for _ in range(30 if t else 3)]
    contexts = definitions.slotted_contexts(sentences, "_")
    corpus = pseudo_corpus(terms, contexts, list(range(5)), size=20, pairs=3, seed=0)
    assert [term.name for term in corpus.terms] == list("bcde")
    words = np.reshape(corpus.contexts.words.tolist(), (7, 20))[4:].tolist()
    for unit, own in zip(corpus.units[4:], words, strict=True):
        assert sorted(own) == [name for name in unit.forms for _ in range(10)] != own


@pytest.mark.parametrize("method", ["blend", "nonce2vec", "alacarte"])
def test_a_defined_words_own_vector_never_reaches_the_learner(small, method):
    item = definitions.Definition("violin", ["the ___ or violin is a string instrument".split()])
    vectors, weights, maps = (
        small.vectors.copy(),
        small.output_weights.copy(),
        small.alacarte.copy(),
    )
    vectors[small.find("violin")] = weights[small.find("violin")] = np.nan
    maps[np.arange(len(maps)) != definitions.fold_of("violin")] = np.nan
    spoilt = replace(small, vectors=vectors, output_weights=weights, alacarte=maps)
    fair, blind = (
        definitions.relearn(Learner(Background(space, "en"), method, NonceSettings(), 0), [item])
        for space in (small, spoilt)
    )
    assert fair.any()
    assert np.array_equal(fair, blind)


def test_definitions_and_chimeras_have_known_answers(distsem):
    vectors = np.array([[1, 0, 0], [0.9, 0.3, 0], [0.5, 0.8, 0], [0, 0.1, 1]], np.float32)
    Space(["aa", "bb", "cc", "dd"], vectors).save("toy")
    Path("d.txt").write_text("# note\nbb\t___ aa\ndd\t___ aa\nee\t___ aa\n")
    Path("c.txt").write_text("1\t___ aa @@ aa ___\tbb,cc,dd,ee\t3,1,2,9\n")
    options = ("toy", "--method", "additive", "--json", "--data")
    found = distsem("evaluate", "definitions", *options, "d.txt").json
    assert (found["mrr"], found["unknown"]) == ((1 / 2 + 1 / 4) / 2, ["ee"])
    assert distsem("evaluate", "chimeras", *options, "c.txt").json["spearman"] == pytest.approx(0.5)
    assert "d.txt, line 2" in distsem("evaluate", "chimeras", *options, "d.txt").err


def test_one_item_has_no_interval(distsem):
    Path("d.txt").write_text("violin\tthe ___ is a string instrument\n")
    Path("c.txt").write_text("1\tshe plays the ___\tcello,drum,cow\t3,2,1\n")
    for name, data in (("definitions", "d.txt"), ("chimeras", "c.txt")):
        found = distsem("evaluate", name, "en", "--data", data, "--json").json
        assert "for an interval" in found["summary"][0]
        assert found["low"] is found["high"] is None


@pytest.mark.parametrize("name", ["similarity", "analogy"])
def test_a_finished_space_takes_no_method(distsem, name):
    run = distsem("evaluate", name, "en", "--data", "pairs.txt", "--method", "blend")
    assert run.code == 1 and "make a space with each" in run.err


def test_tuning_on_scrambled_text_is_doubted(news, small):
    words = news[0].text.split()
    np.random.default_rng(0).shuffle(words)
    for corpus, is_doubted in ((news, False), ([Document("a", " ".join(words))], True)):
        result = tune(corpus, terms=TUNING, space=small, trials=4, processes=1)
        assert any("next to nothing" in doubt for doubt in result.doubts) == is_doubted


def test_a_dask_cluster_tunes_alike(news, small, dask_cluster):
    options = {"terms": TUNING, "space": small, "trials": 3, "contexts": 10}
    with dask_cluster(n_workers=1) as cluster:
        remote = tune(news, scheduler=cluster.scheduler_address, **options)
        assert cluster.scheduler.n_tasks >= 3
    assert remote.tables["trials"].equals(tune(news, processes=1, **options).tables["trials"])


def test_the_map_is_fitted_on_a_separate_corpus(distsem, lee_corpus, small):
    plain = Space(small.words, small.vectors[:, :64].copy())
    plain.save("plain")
    Path("large").mkdir()
    Path("large/news.txt").write_text(lee_corpus.read_text())
    Path("large/photo.png").write_bytes(b"\x89PNG\r\n\x1a\n")
    Path("own.txt").write_text("The wug arrested and charged two suspects.")
    Path("terms.txt").write_text("wug")
    Path("d.txt").write_text("police\tthe ___ arrested and charged two suspects\n")
    options = ("--method", "alacarte", "--map-corpus", "large", "--json")
    for command in (
        ("learn", "own.txt", "--terms", "terms.txt", "--space", "plain", "-o", "out"),
        ("evaluate", "definitions", "plain", "--data", "d.txt"),
    ):
        assert "--map-corpus" in distsem(*command, *options[:2]).err
        assert "photo.png" in " ".join(distsem(*command, *options).json["doubts"])
    wug = unit_rows(load_space("out")["wug"])
    assert wug @ unit_rows(plain["police"]) > wug @ unit_rows(plain["violin"])


@pytest.fixture(scope="module")
def two_topics(lee_corpus):
    """Unrelated terms in sentences that are mostly one register: that of cricket reports."""
    stories = [line for line in lee_corpus.read_text().splitlines() if "wicket" in line]
    register, random = re.findall("[a-z]+", " ".join(stories).lower()), np.random.default_rng(0)
    sentences = [
        " ".join(
            [*random.choice(register, 12), term, random.choice(own), *random.choice(register, 9)]
        )
        for term, own in TOPICS.items()
        for _ in range(600)
    ]
    return [Document("a", ".\n\n".join(sentences))]


@pytest.mark.parametrize("method", ["blend", "nonce2vec", "alacarte", "additive"])
def test_neighbours_are_not_the_corpus_register(two_topics, small, method):
    result = learn(two_topics, terms=list(TOPICS), space=small, method=method)
    table = result.tables["terms"].set_index("term")
    for term, twin in (("wug", "dax"), ("blick", "toma"), ("zav", "fep")):
        near = table["nearest"][term].split(", ")
        assert not set(near) & set(TOPICS)
        for word in near:
            topic, cricket = small.unit[small.rows([TOPICS[term][0], "cricket"])] @ small[word]
            assert topic > cricket
        assert table["nearest_terms"][term].startswith(twin)
        found = neighbors(term, space=result.value, n=5)
        assert found.value["neighbor"].tolist() == near
        others = found.tables[f"learned terms nearest to {term}"]
        assert ", ".join(others["term"]) == table["nearest_terms"][term]

    network = pd.DataFrame({"term": list(TOPICS), "cluster": list("aabbcc")})
    scored = evaluate_network(result.value, network=network).tables
    apart, as_scored = (
        scored[name].query("not same_cluster")["cosine"].mean()
        for name in ("neighbors", "neighbors_as_scored")
    )
    assert apart < min(as_scored, 0.3)
