"""Score an exported encoder beside its untouched base, on sets that training never reads.

These figures are for reporting. Choose settings on the held-out lemmas that train.py scores.
"""

import argparse
import json
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from data import Sentence, Use, window
from held_out import DISTANCES, Word, split_scores
from model import SenseEncoder
from safetensors import safe_open
from scipy.stats import spearmanr
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.preprocessing import normalize

SETS = ("usages_dev", "homonyms_dev", "supersenses_dev", "supersenses_train", "coded_trofi")
USES_PER_WORD = 100
TAUGHT_ROWS = 200
DRAWS = 5
NO_SENSE = "-1"


def read_sets(folder: Path) -> dict[str, pd.DataFrame]:
    sets = {
        name: pd.read_csv(folder / f"{name}.csv", dtype=str, keep_default_na=False).sample(
            frac=1, random_state=0
        )
        for name in SETS
    }
    sets["homonyms_dev"] = sets["homonyms_dev"].groupby("lemma").head(USES_PER_WORD)
    sets["supersenses_train"] = sets["supersenses_train"].head(TAUGHT_ROWS * DRAWS)
    return {name: table.reset_index(drop=True) for name, table in sets.items()}


def encode_rows(encoder: SenseEncoder, table: pd.DataFrame, context_words: int) -> np.ndarray:
    sentences: list[Sentence] = []
    for left, node, right in table[["left", "node", "right"]].itertuples(index=False):
        use = Use(len(left) + 1, len(left) + 1 + len(node), sense=0)
        sentences.append(window(f"{left} {node} {right}", use, context_words))
    return encoder.encode(sentences)


def change_scores(table: pd.DataFrame, vectors: np.ndarray, folder: Path) -> dict[str, float]:
    gold = pd.read_csv(folder / "change_dev.csv")
    of_means, of_pairs = [], []
    for lemma in gold["lemma"]:
        periods = table[table["lemma"] == lemma].groupby("period")
        means = np.array([vectors[rows.index].mean(0) for _, rows in periods])
        of_pairs.append(1 - means[0] @ means[1])
        of_means.append(1 - normalize(means).prod(0).sum())
    return {
        "change, distance of means": spearmanr(of_means, gold["change"]).statistic,
        "change, mean distance of pairs": spearmanr(of_pairs, gold["change"]).statistic,
    }


def sense_scores(table: pd.DataFrame, vectors: np.ndarray, distance: float | None) -> dict:
    by_lemma = table[table["label"] != NO_SENSE].groupby("lemma")
    words = [Word(vectors[rows.index], rows["label"].to_numpy()) for _, rows in by_lemma]
    ari, whole = split_scores(words)
    scores = {"ARI at the set's best distance": ari.max()}
    if distance is not None:
        chosen = np.abs(DISTANCES - distance).argmin()
        scores["ARI at the exported distance"] = ari[chosen]
        scores["single senses left whole"] = whole[chosen]
    return scores


def score(
    encoder: SenseEncoder, folder: Path, context_words: int, distance: float | None
) -> dict[str, float]:
    """Return the figures. Without a `distance` the encoder is untrained, and is standardised."""
    sets = read_sets(folder)
    vectors = {name: encode_rows(encoder, table, context_words) for name, table in sets.items()}
    if distance is None:
        sample = vectors["supersenses_train"]
        vectors = {name: (rows - sample.mean(0)) / sample.std(0) for name, rows in vectors.items()}
    vectors = {name: normalize(rows) for name, rows in vectors.items()}
    labels = {name: table["label"].to_numpy() for name, table in sets.items()}

    scores = change_scores(sets["usages_dev"], vectors["usages_dev"], folder)
    for name in ("usages_dev", "homonyms_dev"):
        figures = sense_scores(sets[name], vectors[name], distance)
        scores |= {f"{name}, {measure}": value for measure, value in figures.items()}
    scores[f"supersenses from {TAUGHT_ROWS} rows"] = np.mean(
        [
            RidgeClassifier()
            .fit(vectors["supersenses_train"][rows], labels["supersenses_train"][rows])
            .score(vectors["supersenses_dev"], labels["supersenses_dev"])
            for rows in np.arange(TAUGHT_ROWS * DRAWS).reshape(DRAWS, -1)
        ]
    )
    predicted = cross_val_predict(
        RidgeClassifier(), vectors["coded_trofi"], labels["coded_trofi"], cv=KFold(5)
    )
    scores["TroFi, five folds"] = np.mean(predicted == labels["coded_trofi"])
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("change", type=Path, help="the file that export.py wrote")
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds gold/")
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    with safe_open(options.change, "numpy") as file:
        metadata, names = file.metadata(), file.keys()
        change = {name: file.get_tensor(name) for name in names}
    distance = json.loads(metadata["split_distances"])["coarse"]["distance"]

    columns = {}
    for name, weights, split in [("trained", change, distance), ("base", {}, None)]:
        encoder = SenseEncoder(metadata["base"], metadata["revision"], int(metadata["layers"]))
        encoder.merge(weights)
        encoder.halve_precision()
        columns[name] = score(encoder, options.data / "gold", int(metadata["context_words"]), split)
    print(pd.DataFrame(columns).round(3).to_string(na_rep=""))


if __name__ == "__main__":
    main()
