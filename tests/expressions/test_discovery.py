from collections import Counter

import numpy as np
import pytest
from nltk.metrics import BigramAssocMeasures

from spacy_distsem.corpus.corpus import encode
from spacy_distsem.corpus.document import Document
from spacy_distsem.expressions.association import association
from spacy_distsem.expressions.discovery import discover, score_listed
from spacy_distsem.expressions.ngrams import Words, levels

PLANTED = ["kicked the bucket", "kick the bucket", "editor at large", "new york stock exchange"]


@pytest.fixture(scope="module")
def corpus():
    random = np.random.default_rng(0)
    filler = [a + b + "x" for a in "bcdfgklmnp" for b in "aeiou"] + ["the", "at"] * 5
    sentences = [list(random.choice(filler, 10)) for _ in range(1500)]
    for number, sentence in enumerate(sentences[:80]):
        sentence.insert(random.integers(10), PLANTED[number % 4])
    return encode([Document("", ".\n\n".join(map(" ".join, sentences)))], "en")


@pytest.mark.parametrize(
    ("measure", "reference"),
    [
        ("pmi", BigramAssocMeasures.pmi),
        ("t-score", BigramAssocMeasures.student_t),
        ("log-likelihood", BigramAssocMeasures.likelihood_ratio),
        ("log-dice", lambda *counts: 14 + np.log2(BigramAssocMeasures.dice(*counts))),
        ("npmi", lambda *counts: BigramAssocMeasures.pmi(*counts) / -np.log2(20 / 100_000)),
    ],
)
def test_measures_agree_with_nltk(measure, reference):
    ours = association(measure, np.array([20]), np.array([42]), np.array([300]), 100_000)
    assert ours[0] == pytest.approx(reference(20, (42, 300), 100_000))


def test_counts_agree_with_a_counter(corpus):
    words = Words.of(corpus)
    ids = words.bases.tolist()
    for length, level in list(enumerate(levels(words, 3), 1))[1:]:
        grams = Counter(zip(*(ids[shift:] for shift in range(length)), strict=False))
        expected = {gram: n for gram, n in grams.items() if n >= 3 and 0 not in gram}
        assert dict(zip(map(tuple, level.words.tolist()), level.counts, strict=True)) == expected
    assert length >= 4


def test_whole_expressions_are_found_and_no_fragments(corpus):
    table = discover(corpus)
    assert dict(zip(table["phrase"], table["count"], strict=True)) == {
        "kick the bucket": 40,
        "editor at large": 20,
        "new york stock exchange": 20,
    }


def test_a_listed_expression_scores_as_when_discovered(corpus):
    table = discover(corpus)
    names, counts = [*table["phrase"], "unseen words"], np.append(table["count"], 0)
    scores = score_listed(corpus, names, counts, "log-likelihood")
    assert scores[:-1] == pytest.approx(table["association"].to_numpy())
    assert np.isnan(scores[-1])
