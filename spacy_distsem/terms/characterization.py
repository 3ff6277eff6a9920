"""Which corpus has contexts most like the target's (Meyer et al., section 4.1 and Table 1)."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from spacy_distsem.terms.context_features import FEATURES, Measures

DECILES = np.arange(1, 10)


def decile_table(features: Mapping[str, Measures]) -> pd.DataFrame:
    """The nine deciles of each feature in each corpus: corpus, feature, decile, value."""
    rows = [
        (name, feature, decile, value)
        for name, contexts in features.items()
        for feature, column in zip(FEATURES, contexts.T, strict=True)
        if not np.isnan(column).all()
        for decile, value in zip(DECILES, np.quantile(column, DECILES / 10), strict=True)
    ]
    return pd.DataFrame(rows, columns=["corpus", "feature", "decile", "value"])


def distance_table(deciles: pd.DataFrame, target: str) -> pd.DataFrame:
    """The summed difference from the target's deciles: feature, corpus, distance, rank."""
    wide = deciles.pivot_table("value", ["feature", "decile"], "corpus", sort=False)
    differences = wide.sub(wide.pop(target), axis="index").abs()
    summed = differences.groupby(level="feature", sort=False).sum()
    table = summed.reset_index().melt("feature", var_name="corpus", value_name="distance")
    table["rank"] = table.groupby("feature")["distance"].rank(method="min").astype(int)
    return table


def ranking_table(distances: pd.DataFrame) -> pd.DataFrame:
    """The paper's Table 1: for each feature, the candidates from nearest to furthest."""
    ordered = distances.sort_values(["distance", "corpus"])
    columns = {
        feature: list(ordered.loc[ordered["feature"] == feature, "corpus"])
        for feature in distances["feature"].unique()
    }
    return pd.DataFrame({"rank": range(1, distances["corpus"].nunique() + 1), **columns})


def standings(distances: pd.DataFrame) -> pd.DataFrame:
    """The candidates, best first: by features won, as in the paper, then by mean rank.

    What is still tied goes to the smaller distances, each as a share of its feature's total.
    """
    totals = distances.groupby("feature")["distance"].transform("sum")
    scored = distances.assign(won=distances["rank"] == 1, share=distances["distance"] / totals)
    table = scored.groupby("corpus").agg(
        features_won=("won", "sum"), mean_rank=("rank", "mean"), share=("share", "sum")
    )
    table = table.sort_values(["features_won", "mean_rank", "share"], ascending=[False, True, True])
    return table.drop(columns="share").reset_index()
