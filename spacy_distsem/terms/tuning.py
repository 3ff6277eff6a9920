"""Scoring a method's settings on pseudo-terms, and searching among the settings."""

import math
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from spacy_distsem.core.coded import Coded, Vectors, offsets_of
from spacy_distsem.core.defaults import TunedMethod
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.corpus.keyed import KeyedText
from spacy_distsem.terms.background import Background, Evidence
from spacy_distsem.terms.blend import general_usage
from spacy_distsem.terms.learners import Learner
from spacy_distsem.terms.nonce2vec import NonceSettings
from spacy_distsem.terms.pseudo import PseudoCorpus
from spacy_distsem.training.settings import choose_settings
from spacy_distsem.training.vocabulary import rank_words
from spacy_distsem.vectors.space import unit_rows

SCORES = ("recovery", "paper", "wrong_pair")
# The first value of each is the default, so that the first trial shows what tuning gains.
GRIDS: dict[TunedMethod, dict[str, list[Any]]] = {
    "nonce2vec": {
        "learning_rate": [1.0, 0.1, 0.5, 2.0],
        "decay": [70, 20, 300, 2000],
        "negative": [3, 1, 10],
        "window": [15, 5],
        "sample": [6e-6, 1e-6, 1e-4, 1e-3],
        "sample_decay": [1.9, 1.0],
        "epochs": [1, 3],
    },
    "word2vec": {
        "learning_rate": [0.05, 0.005, 0.025, 0.1],
        "epochs": [15, 5, 30],
        "dim": [100, 50],
        "window": [5, 2, 10],
        "negative": [5, 10],
        "sample": [1e-4, 1e-3],
    },
}
_LANDMARKS = 1_000
_FEWEST_LANDMARK_USES = 3


def settings_to_try(
    grid: Mapping[str, Sequence[Any]], trials: int, seed: int
) -> list[dict[str, Any]]:
    """The whole grid, or if it is larger than `trials`, its first setting and a random sample."""
    size = math.prod(map(len, grid.values()))
    numbers = [0, *sorted(random.Random(seed).sample(range(1, size), min(trials, size) - 1))]
    settings = []
    for number in numbers:
        setting = {}
        for name, values in grid.items():
            number, place = divmod(number, len(values))
            setting[name] = values[place]
        settings.append(setting)
    return settings


def midpoint_scores(vectors: Vectors, pairs: list[tuple[int, int]]) -> tuple[float, float]:
    """The paper's objective, and the same for the midpoints of pairs that share no term.

    `vectors` are the terms', then the pseudo-terms'.
    """
    midpoints = unit_rows(vectors[np.array(pairs)].mean(axis=1))
    cosines = unit_rows(vectors[-len(pairs) :]) @ midpoints.T
    return float(cosines.diagonal().mean()), _mean(cosines[_apart(pairs)])


def recovery(learned: Vectors, general: Vectors, members: Sequence[Sequence[int]]) -> float:
    """How much better each learned vector matches its own general usage than the others'.

    Both are given as profiles: cosines with the same landmark words, each in its own space. The
    score is the mean correlation with the right profile, minus that with wrong ones, so vectors
    that are random or all alike score 0.
    """
    learned, general = (unit_rows(p - p.mean(axis=1, keepdims=True)) for p in (learned, general))
    correlations = learned @ general.T
    return float(correlations.diagonal().mean()) - _mean(correlations[_apart(members)])


def _apart(members: Sequence[Sequence[int]]) -> np.typing.NDArray[np.bool_]:
    return np.array([[set(one).isdisjoint(other) for other in members] for one in members])


def _mean(values: Vectors) -> float:
    return float(values.mean()) if len(values) else math.nan


@dataclass(frozen=True, eq=False)
class Trials:
    """Calling this with a setting learns all terms and pseudo-terms, and gives the `SCORES`.

    Without a background, `recovery` is NaN. A setting that diverges has only NaN.
    """

    method: TunedMethod
    corpus: PseudoCorpus
    background: Background | None
    seed: int

    def __call__(self, setting: dict[str, Any]) -> list[float]:
        try:
            learn = self._nonce2vec if self.method == "nonce2vec" else self._word2vec
            vectors, landmarks = learn(setting)
        except DistsemError:
            return [math.nan] * len(SCORES)
        recovered = math.nan
        if self.background is not None and len(landmarks) > 2:
            members = [(term,) for term in range(len(self.corpus.terms))]
            profiles = unit_rows(vectors) @ _centred(landmarks).T
            recovered = recovery(profiles, self._general_profiles, [*members, *self.corpus.pairs])
        return [recovered, *midpoint_scores(vectors, self.corpus.pairs)]

    def _nonce2vec(self, setting: dict[str, Any]) -> tuple[Vectors, Vectors]:
        assert self.background is not None
        learner = Learner(self.background, "nonce2vec", NonceSettings(**setting), self.seed)
        vectors = list(map(learner.vector, self.corpus.units, self._evidence))
        return np.array(vectors), self._landmarks[1]

    def _word2vec(self, setting: dict[str, Any]) -> tuple[Vectors, Vectors]:
        """One model of all the contexts, since models trained apart share no dimensions."""
        from spacy_distsem.training.methods import train_space

        text = self._text
        settings = choose_settings("skipgram", len(text), setting)
        keys = [_marked(unit.key) for unit in self.corpus.units]
        ranked = rank_words(text, min_count=settings.min_count, keep=keys + self._landmarks[0])
        space = train_space(ranked, settings, threads=1, seed=self.seed)
        terms, landmarks = (
            [space.index[key] for key in part] for part in (keys, self._landmarks[0])
        )
        return space.vectors[terms], space.vectors[landmarks]

    @cached_property
    def _evidence(self) -> list[Evidence]:
        assert self.background is not None
        return self.background.evidence(self.corpus.contexts, self.corpus.units)

    @cached_property
    def _text(self) -> KeyedText:
        contexts, keys = self.corpus.contexts, [_marked(unit.key) for unit in self.corpus.units]
        sentences = [contexts.spell(i, keys[term]) for i, term in enumerate(contexts.term)]
        offsets = offsets_of(list(map(len, sentences)))
        words = Coded.of(word for sentence in sentences for word in sentence)
        return KeyedText(words, offsets, offsets[[0, -1]])

    @cached_property
    def _landmarks(self) -> tuple[list[str], Vectors]:
        """The contexts' commonest content words, and their vectors in the background."""
        if self.background is None:
            return [], np.zeros((0, 0), np.float32)
        words, space = self.corpus.contexts.words, self.background.space
        rows, counts = space.rows(words.values), words.counts()
        own = np.concatenate([self.background.own_rows(term) for term in self.corpus.terms])
        weights = np.where(np.isin(rows, [-1, *own]), 0, self.background.weights[rows])
        order = np.lexsort((rows, -counts * (weights >= np.quantile(weights[weights > 0], 0.05))))
        chosen = order[:_LANDMARKS]
        chosen = chosen[(counts[chosen] >= _FEWEST_LANDMARK_USES) & (weights[chosen] > 0)]
        return [words.values[i] for i in chosen], space.vectors[rows[chosen]]

    @cached_property
    def _general_profiles(self) -> Vectors:
        assert self.background is not None
        terms = np.array([general_usage(self.background, t).direction for t in self.corpus.terms])
        vectors = np.vstack([terms, terms[np.array(self.corpus.pairs)].mean(axis=1)])
        return vectors @ _centred(self._landmarks[1]).T


def _marked(key: str) -> str:
    """A key that no word has, since a term may also occur in another term's contexts."""
    return f"<{key}>"


def _centred(vectors: Vectors) -> Vectors:
    return unit_rows(vectors - vectors.mean(axis=0))


def influence(trials: pd.DataFrame, parameters: Sequence[str], score: str) -> pd.DataFrame:
    """The mean score at each value, and the share of the variance that each parameter explains."""
    trials = trials[trials[score].notna()]
    variance = trials[score].var(ddof=0)
    rows = []
    for name in parameters:
        groups = trials.groupby(name)[score]
        explained = groups.transform("mean").var(ddof=0) / variance if variance else 0.0
        rows += [(name, str(v), len(own), own.mean(), explained) for v, own in groups]
    table = pd.DataFrame(rows, columns=["parameter", "value", "trials", "mean_score", "influence"])
    return table.sort_values("influence", ascending=False, kind="stable", ignore_index=True)
