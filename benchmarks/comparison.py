"""Graded change against DWUG's, and false positives when Wikipedia is split at random.

python benchmarks/comparison.py change|random --data DIR [--encoder]
"""

import lzma
from collections import Counter

import numpy as np
import pandas as pd
from common import argument_parser, timed
from scipy.stats import bootstrap, spearmanr

from spacy_distsem import Document, compare
from spacy_distsem.core.defaults import ENCODER
from spacy_distsem.word_senses.text import content_words


def change(data, encoder):
    uses, gold = data / "gold/usages_dev.csv", pd.read_csv(data / "gold/change_dev.csv")
    result, seconds = timed(compare, uses, by="period", group_column="lemma", encoder=encoder)
    table = result.value.merge(gold, on="lemma")
    columns = table["change_x"], table["change_y"]
    low, high = bootstrap(
        columns, lambda a, b: spearmanr(a, b)[0], paired=True, n_resamples=2000, rng=0
    ).confidence_interval
    print(f"Spearman {spearmanr(*columns)[0]:.3f} ({low:.2f} to {high:.2f}), {seconds:.1f} s")


def random(data, encoder):
    text = lzma.decompress(sorted((data / "wikipedia").iterdir())[0].read_bytes()).decode()
    articles = [article for article in text.split("\n\n") if article.strip()]
    common = content_words(Counter(text.lower().split()), "en", 5000)
    designs = {
        "2 groups, by document": ([0.5, 0.5], False),
        "6 unequal groups, by document": ([0.45, 0.25, 0.15, 0.08, 0.04, 0.03], False),
        "2 groups, 9 to 1, of one long file, by blocks": ([0.9, 0.1], True),
        "2 groups of one long file, by blocks": ([0.5, 0.5], True),
        "6 unequal groups of one long file, by blocks": (
            [0.45, 0.25, 0.15, 0.08, 0.04, 0.03],
            True,
        ),
    }
    for design, (name, (shares, joined)) in enumerate(designs.items()):
        tables = []
        for seed in range(3):
            generator = np.random.default_rng([design, seed])
            groups = generator.choice(len(shares), len(articles), p=shares)
            texts = pd.DataFrame({"group": groups, "text": articles}).sample(
                frac=1, random_state=seed
            )
            if joined:
                texts = texts.groupby("group", as_index=False).agg("\n\n".join)
            documents = [
                Document(str(n), row.text, {"group": str(row.group)})
                for n, row in enumerate(texts.itertuples())
            ]
            terms = generator.permutation(common)[:200].tolist()
            tables.append(compare(documents, by="group", terms=terms, encoder=encoder).value)
        table = pd.concat(tables).dropna()
        rare = table["uses"] < table["uses"].median()
        print(
            f"{name}: of {len(table)} terms, {(table['p_uncorrected'] < 0.05).mean():.1%} at p < "
            f"0.05 and {(table['p_value'] < 0.05).sum()} after correction; "
            f"{((table['low'] > 0) | (table['high'] < 0)).mean():.1%} of intervals miss 0; mean "
            f"change {table['change'][rare].mean():.3f} if rare, "
            f"{table['change'][~rare].mean():.3f} if common",
            flush=True,
        )


if __name__ == "__main__":
    parser = argument_parser(__doc__)
    parser.add_argument("task", choices=["change", "random"])
    parser.add_argument("--encoder", nargs="?", const=ENCODER)
    arguments = parser.parse_args()
    globals()[arguments.task](arguments.data, arguments.encoder)
