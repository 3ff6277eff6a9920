"""`train`, and the commands that inspect and export what it makes."""

import re
import subprocess
import sys

import numpy as np
import pytest

import spacy_distsem
from spacy_distsem import DistsemError, Document, load_space

QUICK = ["--dim", 16, "--epochs", 3]


@pytest.fixture(scope="module")
def news(lee_corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("spaces") / "news"
    terms = ["prime minister", "West Bank", "flying saucer"]
    result = spacy_distsem.train(lee_corpus, output=folder, terms=terms, epochs=15, min_count=5)
    return folder, result


def test_a_trained_space_is_saved_whole_and_knows_its_corpus(news):
    folder, result = news
    space = load_space(folder)
    assert space.vectors.tobytes() == result.value.vectors.tobytes()
    assert space.output_weights.shape == space.vectors.shape
    assert space.alacarte.shape[1:] == (space.dim, space.dim)
    assert (space.words[0], space.lang, space.preset) == ("the", "en", "words")
    assert "yasser" in set(spacy_distsem.neighbors("Arafat", space=folder).value["neighbor"])


def test_terms_are_units_and_absent_ones_are_named(news, lee_corpus):
    _, result = news
    counts = dict(result.tables["terms"].itertuples(index=False))
    assert counts["West Bank"] == len(re.findall(r"(?i)west\W+bank", lee_corpus.read_text()))
    assert result.value.counts[result.value.index["west_bank"]] == counts["West Bank"]
    assert any("never occur" in doubt and "flying saucer" in doubt for doubt in result.doubts)


def test_two_processes_write_the_same_bytes(distsem, lee_corpus, tmp_path):
    assert distsem("train", lee_corpus, "-o", "a", *QUICK, "--threads", 1).code == 0
    arguments = map(str, ["train", lee_corpus, "-o", "b", *QUICK, "--threads", 2])
    subprocess.run([sys.executable, "-m", "spacy_distsem", *arguments], check=True)
    for name in ("vectors.npy", "output_weights.npy", "alacarte.npy", "distsem.json"):
        assert (tmp_path / "a" / name).read_bytes() == (tmp_path / "b" / name).read_bytes()


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", [], "empty"),
        ("One cat saw one cat.", ["--learning-rate", 100], "learning rate of 100"),
        ("One cat saw one cat.", ["--min-count", 9], "lower --min-count"),
        ("One cat saw one cat.", ["--method", "lsa"], "more text"),
        ("One cat saw one cat.", ["--terms", "terms.txt"], "None of the terms"),
    ],
)
def test_a_mistake_writes_nothing(distsem, tmp_path, text, options, message):
    (tmp_path / "text.txt").write_text(text)
    (tmp_path / "terms.txt").write_text("red tape\n")
    run = distsem("train", "text.txt", "-o", "space", *options)
    assert run.code == 1 and message in run.err
    assert not (tmp_path / "space").exists()


def test_a_generator_is_trained_in_full_and_bare_strings_are_refused():
    texts = ["The cat sat here.", "The dog sat there.", "Alone."]
    result = spacy_distsem.train(Document(str(i), text) for i, text in enumerate(texts))
    assert result.value.words == ["sat", "the", "cat", "dog", "here", "there"]
    assert "Left out for want of contexts: alone." in result.doubts
    with pytest.raises(DistsemError):
        spacy_distsem.train(texts)


@pytest.mark.parametrize(
    "options", [["-o", "v.vec"], ["-o", "v.bin"], ["-o", "v", "--format", "spacy"]]
)
def test_an_export_reads_back_exactly(distsem, news, options):
    folder, result = news
    assert distsem("export", folder, *options).code == 0
    back = load_space(options[1])
    assert back.words == result.value.words and (back.vectors == result.value.vectors).all()


def test_senses_get_vectors_of_their_own():
    random = np.random.default_rng(0)
    water = ["river", "stream", "shore", "fish", "boat", "mud", "reeds", "flood", "canoe", "creek"]
    money = ["loan", "credit", "deposit", "mortgage", "cash", "savings", "debt", "investor"]
    text = " ".join(
        "The {} of the {} and {} bank had {} and {}.".format(*random.permutation(topic))
        for topic in [water, money] * 100
    )
    result = spacy_distsem.train(Document("a", text), terms=["bank"], senses=True, sample=0, dim=8)
    assert result.tables["senses"]["count"].tolist() == [100, 100]
    nearest = spacy_distsem.neighbors("bank", space=result.value, n=1).value
    assert nearest["word"].tolist() == ["bank_1", "bank_2"]
    assert sorted((word in water, word in money) for word in nearest["neighbor"]) == [
        (False, True),
        (True, False),
    ]


def test_export_never_overwrites_its_space(distsem, news):
    folder, _ = news
    assert distsem("export", folder, "-o", folder / "distsem.json").code == 1
    assert "also an input" in distsem("export", folder, "-o", folder, "--format", "spacy").err


def test_retraining_tells_firm_neighbours_from_accidents(distsem, news, lee_corpus):
    folder, _ = news
    found = distsem(
        "neighbors", "arafat", "--space", folder, "--retrain", lee_corpus, "--runs", 3, "--json"
    )
    stability = {row["neighbor"]: row["stability"] for row in found.json["tables"]["neighbors"]}
    assert stability["yasser"] == 1 and min(stability.values()) < 0.5
    wrong = distsem(
        "neighbors", "arafat", "--space", folder, "--retrain", lee_corpus.with_name("lee.cor")
    )
    assert "own corpus" in wrong.err
