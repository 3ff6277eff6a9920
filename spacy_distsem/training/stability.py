"""How much of a word's neighbourhood survives a retraining."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from loky import cpu_count

from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.progress import track
from spacy_distsem.corpus.keyed import KeyedText
from spacy_distsem.corpus.reading import CorpusReader
from spacy_distsem.corpus.terms import Term, TermMatcher
from spacy_distsem.training.methods import train_space
from spacy_distsem.training.settings import Settings
from spacy_distsem.training.vocabulary import rank_words, resample
from spacy_distsem.vectors.nearest import nearest
from spacy_distsem.vectors.space import Space


def neighbor_stability(
    space: Space,
    corpus: CorpusReader,
    keys: Sequence[str],
    *,
    n: int,
    runs: int,
    seed: int,
) -> dict[tuple[str, str], float]:
    """For each (key, neighbour), the share of retrainings that put it among the `n` nearest.

    Each run has the space's own settings and vocabulary, a new seed, and a bootstrap sample of
    the corpus's passages, so that the accidents of the text count as well as those of training.
    """
    text = _training_text(space, corpus)
    recipe = {name: value for name, value in space.meta["training"].items() if name != "seed"}
    random = np.random.default_rng(seed)
    found: Counter[tuple[str, str]] = Counter()
    for _ in track(range(runs), "Retraining"):
        ranked = rank_words(resample(text, random), min_count=len(text) * 2, keep=space.words)
        run_seed = int(random.integers(2**31))
        again = train_space(ranked, Settings(**recipe), threads=cpu_count(), seed=run_seed)
        for key in filter(again.index.__contains__, keys):
            found.update((key, again.words[row]) for row in nearest(again, again.index[key], n)[0])
    return {pair: count / runs for pair, count in found.items()}


def _training_text(space: Space, corpus: CorpusReader) -> KeyedText:
    if "training" not in space.meta or space.preset is None or space.meta.get("senses"):
        raise DistsemError(
            "Only a space that `distsem train` made, without --senses, can be retrained. To "
            "compare other spaces, give --space several times."
        )
    corpus = replace(corpus, lang=space.lang or corpus.lang)
    terms = [Term(name, tuple(forms)) for name, forms in space.meta["terms"].items()]
    matcher = TermMatcher(terms, corpus.lang) if terms else None
    text = corpus.read_keyed(preset=space.preset, terms=matcher)
    if len(text) != space.meta["corpus_words"]:
        raise DistsemError(
            f"This corpus has {len(text):,} words and terms, but the space was trained on "
            f"{space.meta['corpus_words']:,}. Give --retrain the space's own corpus, and --space "
            "the space that was trained on it."
        )
    return text
