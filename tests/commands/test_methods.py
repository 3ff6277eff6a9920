"""A command's methods text says what ran, and nothing else."""

import pandas as pd
import pytest

import spacy_distsem as distsem
from spacy_distsem.commands import command_named

ROWS = pd.DataFrame(
    [
        (f"On day {day} it looked", word, "to all of us.", label)
        for label, words in {"colour": "red green blue", "mood": "sad glad angry"}.items()
        for word in words.split()
        for day in range(4)
    ],
    columns=["left", "node", "right", "label"],
)


def methods(result):
    return command_named(result.command).methods(result)


@pytest.mark.parametrize(("by", "is_spectral"), [("word", True), ("use", False)])
def test_only_words_are_clustered_by_their_graph(by, is_spectral):
    assert ("spectral" in methods(distsem.cluster(ROWS, by=by, k=2))) is is_spectral


def test_teaching_gives_its_interval_its_baseline_and_its_rows():
    taught = distsem.teach(ROWS)
    low, high = taught.figures["accuracy_interval"]
    for part in "On all coded rows", f"{low:.2f} to {high:.2f}", "baseline scored", "WordNet":
        assert part in methods(taught)
    assert "In 24 rows, our own label" in methods(distsem.annotate(ROWS, classes=taught.value))


def test_saved_classes_claim_no_clustering():
    tagged = distsem.annotate(ROWS, classes=distsem.cluster(ROWS, k=2).value)
    assert "k-means" not in methods(tagged)
    assert not {"k", "by", "seed"} & tagged.settings.keys()


def test_listed_expressions_are_not_called_discovered():
    text = distsem.Document("a", "Der rote Faden. " * 6)
    said = methods(distsem.phrases(text, candidates=["rote Faden"], lang="de"))
    assert "discovered" not in said
    assert "Compositionality" not in said


def test_only_gensims_own_trainer_is_credited_to_it(lee_corpus):
    trained = distsem.train(lee_corpus, method="word2vec", dim=8, epochs=1)
    assert "gensim" in methods(trained)
    assert "8 dimensions" in methods(trained)
    learned = distsem.learn(lee_corpus, terms=["police"], method="word2vec", params={"epochs": 1})
    assert "gensim" not in methods(learned)
