"""From a ranked text to a space, by any of the methods."""

import numpy as np

from spacy_distsem.core.coded import Vectors
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.training.settings import Settings
from spacy_distsem.training.vocabulary import RankedText
from spacy_distsem.vectors.space import Space

# Sound vectors are at most a few dozen long; those of a run that diverged, millions.
_LONGEST_VECTOR = 1_000


def train_space(text: RankedText, settings: Settings, *, threads: int, seed: int) -> Space:
    """A space with a row for each of `text.words`. A word that has no contexts gets zeros.

    GloVe's loss by epoch is in `meta["losses"]`.
    """
    has_context = _has_context(text)
    if not has_context.any():
        raise DistsemError(
            "No sentence of the corpus has two words to learn from. Give running text, not a list "
            "of words, or lower --min-count."
        )
    weights, meta = None, {}
    if settings.method == "skipgram":
        vectors, weights = _skipgram(text, settings, threads, seed)
    elif settings.method == "glove":
        vectors, meta["losses"] = _glove(text, settings, threads, seed)
    elif settings.method in ("ppmi", "lsa"):
        vectors = _factorise(text, settings, threads, seed)
    else:
        from spacy_distsem.training.gensim_adapter import train_gensim

        vectors, weights = train_gensim(text, settings, seed=seed)
    if not max(vectors.max(), -vectors.min()) < _LONGEST_VECTOR:
        raise DistsemError(
            f"Training diverged at a learning rate of {settings.learning_rate}, and nothing was "
            "saved. Lower --learning-rate."
        )
    vectors[~has_context] = 0
    return Space(text.words, vectors, text.counts, weights, meta=meta)


def _has_context(text: RankedText) -> np.typing.NDArray[np.bool_]:
    """Whether each word ever shares a sentence. Those that do not would stay random."""
    alone = text.ids[text.sentence_offsets[:-1][np.diff(text.sentence_offsets) == 1]]
    return np.bincount(alone, minlength=len(text.words)) < text.counts


def _skipgram(
    text: RankedText, settings: Settings, threads: int, seed: int
) -> tuple[Vectors, Vectors]:
    from spacy_distsem.training.skipgram import train_skipgram

    return train_skipgram(
        text.ids,
        text.sentence_offsets,
        text.counts,
        dim=settings.dim,
        window=settings.window,
        epochs=settings.epochs,
        negative=settings.negative,
        sample=settings.sample,
        learning_rate=settings.learning_rate,
        threads=threads,
        seed=seed,
    )


def _glove(
    text: RankedText, settings: Settings, threads: int, seed: int
) -> tuple[Vectors, list[float]]:
    from spacy_distsem.training.cooccurrence import count_cooccurrences
    from spacy_distsem.training.glove import train_glove

    with count_cooccurrences(text, window=settings.window, threads=threads, seed=seed) as cells:
        model = train_glove(
            cells,
            dim=settings.dim,
            epochs=settings.epochs,
            x_max=settings.x_max,
            learning_rate=settings.learning_rate,
            threads=threads,
            seed=seed,
        )
    return model.words + model.contexts, model.losses


def _factorise(text: RankedText, settings: Settings, threads: int, seed: int) -> Vectors:
    from threadpoolctl import threadpool_limits

    from spacy_distsem.training.count_models import ppmi_matrix, reduce_rows, tfidf_matrix

    if settings.method == "lsa":
        matrix = tfidf_matrix(text)
    else:
        from spacy_distsem.training.cooccurrence import count_cooccurrences

        with count_cooccurrences(text, window=settings.window, threads=threads, seed=seed) as cells:
            matrix = ppmi_matrix(cells)
    # BLAS rounds differently on more threads, and most of the time goes to sparse products.
    with threadpool_limits(1):
        return reduce_rows(matrix, dim=settings.dim, seed=seed)
