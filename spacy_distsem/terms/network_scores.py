"""A network's triplets as tables: scores with their baselines, by space, by group and by term."""

import math
from itertools import combinations

import numpy as np
import pandas as pd

from spacy_distsem.core.coded import Mask, Vectors
from spacy_distsem.corpus.terms import Term
from spacy_distsem.terms import triplets as scoring
from spacy_distsem.terms.learned import learned_entry
from spacy_distsem.terms.lists import Network
from spacy_distsem.vectors.space import Space

BACKGROUND, NAMES, RANDOM = "background alone", "shared words", "random"
_NEIGHBORS = 5


def score_table(
    cosines: dict[str, Vectors], triplets: dict[str, scoring.Triplets], related: Mask, seed: int
) -> pd.DataFrame:
    """Each space's and each baseline's accuracy, with its interval and its p-value."""
    rows: list[tuple[object, ...]] = []
    chances = [scoring.chance_accuracies(matrix, related, seed) for matrix in cosines.values()]
    for (name, own), chance in zip(triplets.items(), chances, strict=True):
        p_value = (1 + (chance >= own.accuracy - 1e-12).sum()) / (1 + len(chance))
        sampled = scoring.sampled_accuracy(cosines[name], related, seed)
        rows.append((name, own.accuracy, *own.interval, p_value, sampled, np.nanmean(own.by_term)))
    if BACKGROUND not in cosines:
        rows.insert(-1, (BACKGROUND, *[math.nan] * 6))
    rows.append((RANDOM, 0.5, *np.quantile(chances[0], [0.025, 0.975]), math.nan, math.nan, 0.5))
    columns = ["space", "accuracy", "low", "high", "p_value", "sampled", "by_term"]
    return pd.DataFrame(rows, columns=columns)


def comparison_table(triplets: dict[str, scoring.Triplets], spaces: list[str]) -> pd.DataFrame:
    """The paired difference between each of the `spaces` and each later row of the scores."""
    rows = []
    for one, other in combinations(triplets, 2):
        if one in spaces:
            difference = triplets[one].accuracy - triplets[other].accuracy
            margin = scoring.margin(triplets[one].without_each - triplets[other].without_each)
            rows.append((one, other, difference, difference - margin, difference + margin))
    return pd.DataFrame(rows, columns=["space", "against", "difference", "low", "high"])


def group_table(cosines: dict[str, Vectors], groups: dict[str, list[int]]) -> pd.DataFrame:
    """Each group against all terms outside it."""
    rows = []
    for group, members in groups.items():
        related = scoring.related_pairs([members], len(cosines[NAMES]))
        scores = [scoring.count_triplets(each, related).accuracy for each in cosines.values()]
        rows.append((group, len(members), *scores))
    return pd.DataFrame(rows, columns=["group", "terms", *cosines])


def term_table(
    spaces: dict[str, Space],
    network: Network,
    terms: list[Term],
    triplets: dict[str, scoring.Triplets],
) -> pd.DataFrame:
    """Each term's accuracy in each space, and what the corpus gave it."""
    homes: dict[str, list[str]] = {}
    for cluster, members in network.clusters.items():
        for member in members:
            homes.setdefault(member, []).append(cluster)
    rows = [
        (name, term.name, ", ".join(homes[term.name]), accuracy, *figures)
        for name, space in spaces.items()
        for term, accuracy in zip(terms, triplets[name].by_term, strict=True)
        for entry in [learned_entry(space, term) or {}]
        for figures in [(entry.get("contexts", math.nan), entry.get("corpus_share", math.nan))]
    ]
    columns = ["space", "term", "cluster", "accuracy", "contexts", "corpus_share"]
    return pd.DataFrame(rows, columns=columns)


def neighbor_table(cosines: dict[str, Vectors], related: Mask, terms: pd.DataFrame) -> pd.DataFrame:
    """Each term's nearest terms in each space, as in Tables 3 and 4 of Meyer et al."""
    rows = []
    for space, own in terms.groupby("space", sort=False):
        names, shares = own["term"].tolist(), own["corpus_share"].tolist()
        for term, row in enumerate(cosines[str(space)]):
            order = np.argsort(-row, kind="stable")
            rows += [
                (space, names[term], rank, names[n], row[n], related[term, n], shares[term])
                for rank, n in enumerate(order[order != term][:_NEIGHBORS], 1)
            ]
    columns = ["space", "term", "rank", "neighbor", "cosine", "same_cluster", "corpus_share"]
    return pd.DataFrame(rows, columns=columns).astype({"cosine": float}).round(4)
