"""Cross-validated probabilities, summed up as tables."""

import numpy as np
import pandas as pd

from spacy_distsem.core.coded import Mask, Positions, Vectors
from spacy_distsem.stats.agreement import cohen_kappa

_STEPS = 10


def _confusion(chances: Vectors, truth: Positions) -> Positions:
    confusion = np.zeros((chances.shape[1],) * 2, np.int64)
    np.add.at(confusion, (truth, chances.argmax(axis=1)), 1)
    return confusion


def accuracy_table(
    chances: Vectors, truth: Positions, baseline: Positions, seen: Mask
) -> pd.DataFrame:
    """Accuracy with Wilson's 95% interval, κ and the baseline: for all, seen and unseen words.

    The baseline is the better of each row's `baseline` and the commonest class throughout.
    """
    from scipy.stats import binomtest

    rows = []
    for name, chosen in {"all": np.ones_like(seen), "seen": seen, "unseen": ~seen}.items():
        row: dict[str, object] = {"words": name, "rows": int(chosen.sum())}
        if chosen.any():
            guess, gold = chances[chosen].argmax(axis=1), truth[chosen]
            test = binomtest(int((guess == gold).sum()), len(gold))
            low, high = test.proportion_ci(method="wilson")
            kappa = cohen_kappa(_confusion(chances[chosen], gold)).value
            row |= {"accuracy": test.statistic, "low": low, "high": high, "kappa": kappa}
            row["baseline"] = max(
                np.mean(baseline[chosen] == gold), np.bincount(gold).max() / len(gold)
            )
        rows.append(row)
    return pd.DataFrame(rows)


def class_table(chances: Vectors, truth: Positions, labels: list[str]) -> pd.DataFrame:
    """Each coded class's precision and recall, and what its rows are most often taken for."""
    confusion = _confusion(chances, truth)
    right = confusion.diagonal()
    mistakes = confusion - np.diag(right)
    table = pd.DataFrame({"class": labels, "coded": confusion.sum(axis=1)})
    table["precision"] = right / pd.Series(confusion.sum(axis=0))
    table["recall"] = right / table["coded"]
    table["confused_with"] = [labels[row.argmax()] if row.any() else "" for row in mistakes]
    table = table[table["coded"] > 0]
    return table.sort_values("coded", ascending=False, kind="stable", ignore_index=True)


def calibration_table(chances: Vectors, truth: Positions) -> pd.DataFrame:
    """What each `--min-confidence` would keep, and how accurate those rows are."""
    right = pd.Series(chances.argmax(axis=1) == truth)
    kept = {least / _STEPS: right[chances.max(axis=1) >= least / _STEPS] for least in range(_STEPS)}
    rows = [(least, len(each), each.mean()) for least, each in kept.items()]
    return pd.DataFrame(rows, columns=["confidence", "rows", "accuracy"])
