"""What `evaluate network` found, in plain words and as neighbours to read."""

import numpy as np
import pandas as pd

from spacy_distsem.core.coded import Mask, Vectors
from spacy_distsem.stats.intervals import interval_text

BACKGROUND, NAMES, RANDOM = "background alone", "shared words", "random"
_NEIGHBORS = 5
_SIGNIFICANT = 0.05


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


def verdicts(
    scores: pd.DataFrame,
    comparisons: pd.DataFrame,
    spaces: dict[str, bool],
    scored: int,
    listed: int,
) -> list[str]:
    """For each space: its score, and unless it is the background, whether its corpus added any."""
    by_space = scores.set_index("space").to_dict("index")
    pairs = comparisons.set_index(["space", "against"]).to_dict("index")
    lines = [f"Scored {scored:,} of {listed:,} terms, over all their triplets. Chance is 0.5."]
    for name, has_corpus in spaces.items():
        own = by_space[name]
        above = "above" if own["p_value"] < _SIGNIFICANT else "not shown to be above"
        line = (
            f"{name}: accuracy {own['accuracy']:.3f} ({_interval(own, '.3f')}), {above} chance "
            f"(p = {own['p_value']:.2g})."
        )
        if own["corpus_share"] < 1:
            line += f" On average, {own['corpus_share']:.0%} of a vector is from the corpus."
        if has_corpus and (gain := pairs.get((name, BACKGROUND))) is not None:
            finding = "There is no evidence that the corpus added anything"
            if gain["low"] > 0:
                finding = "The corpus added something"
            elif gain["high"] < 0:
                finding = "The corpus added nothing, and general usage fits the network better"
            line += (
                f" {finding}: the background alone scores {by_space[BACKGROUND]['accuracy']:.3f} "
                f"(difference {gain['difference']:+.3f}, {_interval(gain, '+.3f')})."
            )
        if not pairs[name, NAMES]["low"] > 0:
            line += (
                " It is not shown to beat the words that the terms' names share "
                f"({by_space[NAMES]['accuracy']:.3f})."
            )
        lines.append(line)
    return lines


def _interval(row: dict[object, float], form: str) -> str:
    return interval_text(row["low"], row["high"], "terms", form)
