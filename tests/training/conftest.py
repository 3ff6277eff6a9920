import numpy as np
import pytest

from spacy_distsem.core.coded import Coded, offsets_of
from spacy_distsem.corpus.keyed import KeyedText


@pytest.fixture(scope="session")
def keyed():
    """Make a `KeyedText` of one document from lists of words."""

    def make(sentences):
        sentences = list(sentences)
        offsets = offsets_of([len(sentence) for sentence in sentences])
        keys = Coded.of(word for sentence in sentences for word in sentence)
        return KeyedText(keys, offsets, offsets[[0, -1]])

    return make


@pytest.fixture(scope="session")
def topics(keyed):
    """1,200 words `topic_member`, in stretches of text that each draw on one of 30 topics."""
    random = np.random.default_rng(0)
    return keyed(
        [f"{topic}_{member}" for member in random.integers(40, size=10)]
        for topic in np.repeat(random.permutation(150) % 30, 20)
    )
