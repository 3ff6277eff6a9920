from typing import get_args

import numpy as np
import pytest

from spacy_distsem.core.defaults import TrainingMethod
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.training.methods import train_space
from spacy_distsem.training.settings import check_settings, choose_settings
from spacy_distsem.training.vocabulary import passage_offsets, rank_words, resample


def fit(text, method, *, threads=1, seed=0, **given):
    settings = choose_settings(method, len(text), given)
    return train_space(rank_words(text, min_count=1), settings, threads=threads, seed=seed)


def topic_purity(space):
    """The share of words whose nearest neighbour is of their own topic."""
    topic = np.array([word.split("_")[0] for word in space.words])
    cosines = space.unit @ space.unit.T
    np.fill_diagonal(cosines, -1)
    return np.mean(topic[cosines.argmax(axis=1)] == topic)


@pytest.mark.parametrize("method", sorted({*get_args(TrainingMethod)} - {"glove"}))
def test_every_method_finds_planted_topics(topics, method):
    epochs = {} if method in ("ppmi", "lsa") else {"epochs": 4}
    assert topic_purity(fit(topics, method, dim=32, **epochs)) > 0.9


def test_glove_finds_planted_topics(keyed):
    # GloVe never sees a count of zero, so words of different topics must sometimes meet.
    random = np.random.default_rng(0)
    topics = np.where(
        random.random((3000, 10)) < 0.8,
        random.integers(8, size=(3000, 1)),
        random.integers(8, size=(3000, 10)),
    )
    text = keyed([f"{topic}_{random.integers(15)}" for topic in row] for row in topics)
    assert topic_purity(fit(text, "glove", dim=16)) > 0.9


@pytest.mark.parametrize("method", ["skipgram", "glove"])
def test_the_seed_alone_decides_the_bytes(topics, method):
    one, three, other = (
        fit(topics, method, dim=16, epochs=2, threads=threads, seed=seed).vectors.tobytes()
        for threads, seed in [(1, 0), (3, 0), (1, 1)]
    )
    assert one == three != other


@pytest.mark.parametrize("method", ["skipgram", "word2vec"])
def test_the_end_of_a_very_long_sentence_is_trained(topics, keyed, method):
    assert topic_purity(fit(keyed([topics.keys.tolist()]), method, dim=32, epochs=4)) > 0.9


def test_a_run_that_diverges_is_an_error(topics):
    with pytest.raises(DistsemError, match="diverged"):
        fit(topics, "skipgram", learning_rate=1, negative=50, epochs=1)


def test_a_word_list_is_not_trained(keyed):
    with pytest.raises(DistsemError, match="running text"):
        fit(keyed([["cat"], ["dog"]] * 5), "skipgram")


@pytest.mark.parametrize(
    ("method", "given", "message"),
    [
        ("skipgram", {"learning_rate": 100}, "learning rate of 100"),
        ("glove", {"learning_rate": float("nan")}, "learning rate of nan"),
        ("skipgram", {"sample": 10_000}, "share of the corpus"),
        ("skipgram", {"window": 0}, "at least 1"),
        ("ppmi", {"dim": 10**6}, "at most 2,000"),
        ("lsa", {"window": 5}, "has no window"),
        ("bert", {}, "Choose one of"),
    ],
)
def test_bad_settings_are_named(method, given, message):
    with pytest.raises(DistsemError, match=message):
        check_settings(method, given)


def test_ranking_drops_rare_words_but_not_terms(keyed):
    text = keyed([["b", "rare", "a"], ["once"], ["a", "term", "b", "c", "c", "c"]])
    ranked = rank_words(text, min_count=2, keep=["term", "absent"])
    assert ranked.words == ["c", "a", "b", "term"]
    assert ranked.counts.tolist() == [3, 2, 2, 1]
    assert ranked.ids.tolist() == [2, 1, 1, 3, 2, 0, 0, 0]
    assert ranked.sentence_offsets.tolist() == [0, 2, 2, 8]


def test_a_bootstrap_sample_has_whole_passages_and_about_63_percent_of_them(topics):
    sample = resample(topics, np.random.default_rng(0))
    assert passage_offsets(topics).tolist() == list(range(0, 30_001, 200))
    assert sample.sentence_offsets.tolist() == topics.sentence_offsets.tolist()
    original, drawn = ({*map(bytes, t.keys.ids.reshape(-1, 200))} for t in (topics, sample))
    assert drawn < original
    assert 0.55 < len(drawn) / len(original) < 0.72
