"""Scores on the lemmas that training never saw labelled. Every setting is chosen on these."""

from dataclasses import dataclass

import numpy as np
from data import INVENTORIES, Corpus, Sentence, window
from model import SenseEncoder
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.metrics import adjusted_rand_score, roc_auc_score
from sklearn.preprocessing import normalize

DISTANCES = np.arange(0.1, 1.1, 0.025).round(3)
# A sense or a cluster with a smaller share of a word's uses is a stray, and does not split it.
STRAY_SHARE = 0.1
# A split distance must leave at least this share of single senses whole.
WHOLE_SHARE = 0.8


@dataclass(frozen=True)
class Word:
    """The unit vectors of a word's uses, and their senses."""

    vectors: np.ndarray
    senses: np.ndarray

    def clusterings(self) -> list[np.ndarray]:
        """Return the average-linkage clusters at each of `DISTANCES`."""
        tree = linkage(self.vectors, "average", "cosine")
        return [fcluster(tree, distance, "distance") for distance in DISTANCES]


def balanced_sample(
    corpus: Corpus, inventory: str, words: int, context_words: int
) -> list[list[Sentence]]:
    """Return, for each word, two to four uses of each of up to four senses."""
    random = np.random.default_rng(0)
    sample = []
    for (source, _, _), senses in corpus.concordances(held_out=True).items():
        attested = [uses for uses in senses.values() if len(uses) > 1]
        if source == inventory and len(attested) > 1:
            attested = sorted(attested, key=len)[-4:]
            drawn = [uses[i] for uses in attested for i in random.permutation(len(uses))[:4]]
            sample.append([window(text, use, context_words) for (text, _), use in drawn])
    return [sample[index] for index in random.permutation(len(sample))[:words]]


def natural_sample(
    corpus: Corpus, inventory: str, context_words: int, fewest: int = 20, most: int = 40
) -> list[list[Sentence]]:
    """Return uses of each frequent word, with its senses in their natural proportions."""
    random = np.random.default_rng(0)
    sample = []
    for (source, _, _), senses in corpus.concordances(held_out=True).items():
        uses = [use for found in senses.values() for use in found]
        if source == inventory and len(uses) >= fewest:
            drawn = [uses[index] for index in random.permutation(len(uses))[:most]]
            sample.append([window(text, use, context_words) for (text, _), use in drawn])
    return sample


def encode_words(encoder: SenseEncoder, sample: list[list[Sentence]]) -> list[Word]:
    vectors = normalize(encoder.encode([sentence for word in sample for sentence in word]))
    parts = np.split(vectors, np.cumsum([len(word) for word in sample])[:-1])
    return [
        Word(part, np.array([sentence.uses[0].sense for sentence in word]))
        for part, word in zip(parts, sample, strict=True)
    ]


def separation(words: list[Word]) -> dict[str, float]:
    """Measure how well cosines tell senses apart.

    `auc` is over the pairs of all words together, so it needs cosines that mean the same for each.
    `ari` is at the one distance that is best for all. `one_shot` is the chance that a use is nearer
    to a use of its own sense than to one of another.
    """
    cosines, matches, one_shot, rand_indices = [], [], [], []
    for word in words:
        similar, same = word.vectors @ word.vectors.T, word.senses[:, None] == word.senses
        pairs = np.triu_indices(len(same), 1)
        cosines.append(similar[pairs])
        matches.append(same[pairs])
        triples = (same & ~np.eye(len(same), dtype=bool))[:, :, None] & ~same[:, None, :]
        one_shot.append((similar[:, :, None] > similar[:, None, :])[triples].mean())
        rand_indices.append([adjusted_rand_score(word.senses, c) for c in word.clusterings()])
    return {
        "auc": roc_auc_score(np.concatenate(matches), np.concatenate(cosines)),
        "ari": np.mean(rand_indices, 0).max(),
        "one_shot": np.mean(one_shot),
    }


def is_single(labels: np.ndarray) -> bool:
    return (np.unique(labels, return_counts=True)[1] >= STRAY_SHARE * len(labels)).sum() == 1


def split_scores(words: list[Word]) -> tuple[np.ndarray, np.ndarray]:
    """Return, by distance, the ARI of words with several senses and the share of others whole."""
    rand_indices, whole = [], []
    for word in words:
        if is_single(word.senses):
            whole.append([is_single(clusters) for clusters in word.clusterings()])
        else:
            rand_indices.append([adjusted_rand_score(word.senses, c) for c in word.clusterings()])
    return np.mean(rand_indices, 0), np.mean(whole or [np.full(len(DISTANCES), np.nan)], 0)


def choose_split(words: list[Word]) -> dict[str, float]:
    """Return the best cosine distance at which to stop average linkage, with its scores."""
    ari, whole = split_scores(words)
    best = np.where(whole >= WHOLE_SHARE, ari, -1).argmax()
    scores = {"distance": DISTANCES[best], "ari": ari[best], "whole": whole[best]}
    return {name: round(float(value), 3) for name, value in scores.items()} | {"words": len(words)}


def report(encoder: SenseEncoder, corpus: Corpus, words: list[int], context_words: int) -> str:
    """Return a line of scores for each inventory, of which `words` gives the sample sizes."""
    lines = []
    for inventory, count in zip(INVENTORIES, words, strict=True):
        sample = balanced_sample(corpus, inventory, count, context_words)
        scores = separation(encode_words(encoder, sample))
        figures = " ".join(f"{name} {value:.3f}" for name, value in scores.items())
        lines.append(f"{inventory} ({len(sample)} words): {figures}")
    return "\n".join(lines)
