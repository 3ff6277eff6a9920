"""Floors under accuracy, on the real text and human judgements that gensim installs.

Each floor lies a little under today's figure, and far above chance. `benchmarks/` has the figures
on larger data.
"""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from gensim.test.utils import datapath
from sklearn.metrics import adjusted_rand_score

import spacy_distsem as distsem

# Two unrelated words under one name make an ambiguous word whose senses are known.
PAIRS = [("police", "cricket"), ("fire", "leader"), ("workers", "forces"), ("court", "test")]


@pytest.fixture(scope="module")
def news(lee_corpus):
    return lee_corpus.read_text("utf-8").splitlines()


def documents(texts):
    return [distsem.Document(str(number), text) for number, text in enumerate(texts)]


@pytest.fixture(scope="module")
def ambiguous(news):
    queries = [f'w{number}: "{a}|{b}"' for number, (a, b) in enumerate(PAIRS)]
    hits = distsem.extract(documents(news), query=queries).value
    hits["truth"] = hits["node"].str.lower()
    hits["node"] = "blick" + hits["construction"].map(lambda name: "abcd"[int(name[1])])
    hidden = rf"(?i)\b({'|'.join(np.ravel(PAIRS))})\b"
    for side in "left", "right":
        hits[side] = hits[side].str.replace(hidden, "", regex=True)
    return hits[["file", "left", "node", "right", "truth"]]


def test_the_english_space_agrees_with_people():
    scored = distsem.evaluate_similarity("en", data=datapath("wordsim353.tsv"))
    assert scored.figures["spearman"] > 0.67


@pytest.mark.parametrize(("method", "floor"), [("skipgram", 0.56), ("ppmi", 0.48), ("glove", 0.3)])
def test_trained_vectors_agree_with_people(method, floor):
    space = distsem.train(Path(datapath("head500.noblanks.cor")), method=method, dim=50).value
    scored = distsem.evaluate_similarity(space, data=datapath("wordsim353.tsv"))
    assert scored.figures["spearman"] > floor


def test_a_learned_term_lands_near_the_word_that_it_hides(news):
    words = "airline troops inquiry storm union detainees economy hospital wicket suicide".split()
    hidden = re.compile(rf"(?i)\b({'|'.join(words)})\b")
    names = {word: f"blick{letter}" for word, letter in zip(words, "abcdefghij", strict=True)}
    texts = [hidden.sub(lambda found: names[found[0].lower()], text) for text in news]
    learned = distsem.learn(documents(texts), terms=list(names.values())).value
    english = distsem.load_space("en")
    table = english.vectors / np.linalg.norm(english.vectors, axis=1, keepdims=True)
    cosines = {word: table @ learned[name] for word, name in names.items()}
    ranks = [(each >= each[english.find(word)]).sum() for word, each in cosines.items()]
    assert np.median(ranks) < 40


def test_clusters_follow_the_sections_of_an_analogy_test():
    sections = Path(datapath("questions-words.txt")).read_text("utf-8").split(": ")
    lines = {name: rest for name, *rest in map(str.splitlines, filter(None, sections))}
    places = [("capital-world", 0), ("currency", 1), ("family", 0), ("city-in-state", 1)]
    places += [("gram3-comparative", 1), ("gram6-nationality-adjective", 1)]
    truth = {line.split()[at].lower(): name for name, at in places for line in lines[name]}
    words = pd.DataFrame({"word": list(truth)})
    found = distsem.annotate(words, k=len(places)).value["distsem_class"]
    assert adjusted_rand_score(list(truth.values()), found) > 0.45


def test_senses_part_merged_words(ambiguous):
    found = distsem.senses(ambiguous).value.groupby("node")
    scores = [adjusted_rand_score(rows["truth"], rows["distsem_sense"]) for _, rows in found]
    assert np.mean(scores) > 0.53


def test_taught_classes_tag_the_texts_that_were_not_coded(ambiguous):
    is_coded = ambiguous["file"].astype(int) % 3 == 0
    coded = ambiguous[is_coded].rename(columns={"truth": "label"})
    tagged = distsem.annotate(ambiguous[~is_coded], classes=distsem.teach(coded).value).value
    assert (tagged["distsem_class"] == tagged["truth"]).mean() > 0.81


def test_only_a_planted_change_is_found(news):
    late = [text.replace("police", "xxx").replace("cricket", "police") for text in news[1::2]]
    corpus = [
        distsem.Document(f"{half}{number}", text, {"half": half})
        for half, texts in (("early", news[::2]), ("late", late))
        for number, text in enumerate(texts)
    ]
    changes = distsem.compare(corpus, by="half", terms=["police", "minister", "people"]).value
    assert changes["term"][changes["p_value"] < 0.05].tolist() == ["police"]


def test_expressions_are_found_in_news(news):
    found = set(distsem.phrases(documents(news)).value["phrase"].str.lower().head(100))
    assert {"prime minister", "suicide bomber", "carry out"} <= found
