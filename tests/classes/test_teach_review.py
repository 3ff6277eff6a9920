from collections import Counter

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from spacy_distsem.classes.taught.fingerprints import sentence_groups
from spacy_distsem.classes.taught.scores import accuracy_table
from spacy_distsem.classes.taught.slips import label_variants
from spacy_distsem.classes.taught.suggestions import lottery, random_sample
from spacy_distsem.corpus.uses import uses_from_rows
from spacy_distsem.tables.concordance import Concordance


def uses(rows):
    return uses_from_rows(Concordance(*map(list, zip(*rows, strict=True))))


def test_rows_that_quote_one_sentence_differently_are_one_group():
    words = "one two three four five six seven eight nine ten eleven twelve thirteen".split()
    rows = [(" ".join(words[i - 5 : i]), words[i], " ".join(words[i + 1 : i + 6])) for i in (5, 7)]
    rows += [("", "Good", "food."), ("Good", "food", "."), ("Bad", "food", ".")]
    assert sentence_groups(uses(rows)).tolist() == [0, 0, 1, 1, 2]


def test_sentences_on_one_formula_are_not_one_sentence():
    ends = [f"of the little stream that runs by house {n}." for n in (*range(10), 0)]
    groups = sentence_groups(uses([("We sat on the", "bank", end) for end in ends]))
    assert len(set(groups.tolist())) == 10 and groups[0] == groups[-1]


def test_the_lottery_survives_sorting():
    rows = [(f"number {n}", "is", "here") for n in range(50)]
    drawn = [[each[i] for i in lottery(uses(each))[0]] for each in (rows, rows[::-1])]
    assert drawn[0] == drawn[1] != rows


def test_the_random_sample_is_the_coded_head_of_the_lottery():
    order = np.random.default_rng(0).permutation(1000)
    coded = np.arange(1000) < 100
    assert random_sample(order, coded) is None
    head = np.delete(order[:30], 12)
    coded[order[:40]] = False
    coded[head] = True
    assert random_sample(order, coded).tolist() == head.tolist()


@pytest.mark.parametrize(
    ("usual", "rare", "alike"),
    [
        ("Emotion", "emotion", True),
        ("emotion", "emotoin", True),
        ("temperature", "temperture", True),
        ("body part", "body_part", True),
        ("colour", "colours", True),
        ("emotion", "motion", False),
        ("n.COGNITION", "v.cognition", False),
        ("A1.11", "A11.1", False),
        ("A5.1+", "A5.1-", False),
        ("sense1", "sense2", False),
    ],
)
def test_label_variants(usual, rare, alike):
    assert label_variants(Counter({usual: 9, rare: 1})) == ({rare: usual} if alike else {})


def test_kappa_is_scikit_learns():
    random = np.random.default_rng(0)
    truth, seen = random.integers(3, size=90), np.arange(90) < 30
    chances = np.eye(3)[truth] + 1.5 * random.random((90, 3))
    table = accuracy_table(chances, truth, truth, seen)
    for kappa, rows in zip(table["kappa"], (slice(90), seen, ~seen), strict=True):
        assert kappa == pytest.approx(cohen_kappa_score(truth[rows], chances.argmax(1)[rows]))
