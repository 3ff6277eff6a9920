"""gensim's Word2Vec and fastText, on one thread, since on more they cannot be repeated."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from gensim.models import FastText, Word2Vec
from gensim.models.word2vec import MAX_WORDS_IN_BATCH

from spacy_distsem.core.coded import Vectors
from spacy_distsem.core.progress import track
from spacy_distsem.training.settings import Settings
from spacy_distsem.training.vocabulary import RankedText

_BUCKETS_PER_WORD = 20
_MOST_BUCKETS = 2_000_000


@dataclass(frozen=True)
class _Sentences:
    """The text as gensim reads it, once an epoch. It would not train a long sentence's end."""

    text: RankedText

    def __iter__(self) -> Iterator[list[str]]:
        words = np.array(self.text.words, object)
        for start, end in pairwise(self.text.sentence_offsets.tolist()):
            for cut in range(start, end, MAX_WORDS_IN_BATCH):
                yield words[self.text.ids[cut : min(end, cut + MAX_WORDS_IN_BATCH)]].tolist()


def train_gensim(text: RankedText, settings: Settings, *, seed: int) -> tuple[Vectors, Vectors]:
    """Input vectors and output weights, in the order of `text.words`."""
    options = {
        "vector_size": settings.dim,
        "window": settings.window,
        "negative": settings.negative,
        "sample": settings.sample,
        "sg": settings.method != "cbow",
        "min_count": 1,
        "workers": 1,
        "seed": seed % 2**32,
    }
    if settings.method == "fasttext":
        model = FastText(bucket=min(_BUCKETS_PER_WORD * len(text.words), _MOST_BUCKETS), **options)
    else:
        model = Word2Vec(**options)
    model.build_vocab_from_freq(dict(zip(text.words, text.counts.tolist(), strict=True)))
    rates = np.linspace(settings.learning_rate, model.min_alpha, settings.epochs + 1).tolist()
    for start, end in track(list(pairwise(rates)), f"Training {settings.method}"):
        model.alpha = start
        model.train(
            _Sentences(text), total_words=len(text.ids), epochs=1, start_alpha=start, end_alpha=end
        )
    rows = [model.wv.key_to_index[word] for word in text.words]
    return model.wv.vectors[rows], model.syn1neg[rows]
