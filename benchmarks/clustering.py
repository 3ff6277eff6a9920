"""How well and how stably `cluster` finds human categories, beside plain k-means."""

import numpy as np
import pandas as pd
from common import argument_parser
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score as ari

import spacy_distsem
from spacy_distsem.language.english.wordnet import load_wordnet

SEEDS = range(5)


def ours(words, k, seed):
    frame = pd.DataFrame({"word": words})
    return spacy_distsem.annotate(frame, k=k, seed=seed).value["distsem_class"].to_numpy()


def between_seeds(runs):
    return np.mean([ari(runs[i], runs[j]) for i in SEEDS for j in range(i)])


def compare(name, words, k, space, gold=None):
    rows = space.rows(words)
    methods = {
        "cluster": [ours(words, k, seed) for seed in SEEDS],
        "k-means": [KMeans(k, random_state=s).fit_predict(space.vectors[rows]) for s in SEEDS],
        "k-means, unit, best of 10": [
            KMeans(k, n_init=10, random_state=s).fit_predict(space.unit[rows]) for s in SEEDS
        ],
    }
    print(f"{name}: {len(words)} words, k = {k}")
    for method, runs in methods.items():
        human = "" if gold is None else f", with people {np.mean([ari(gold, r) for r in runs]):.2f}"
        print(f"  {method}: ARI between seeds {between_seeds(runs):.2f}{human}")
    order = np.random.default_rng(0).permutation(len(words))
    reordered = ari(methods["cluster"][0][order], ours([words[i] for i in order], k, 0))
    chosen = ours(words, None, 0)
    human = "" if gold is None else f", with people {ari(gold, chosen):.2f}"
    print(f"  reordered rows {reordered:.2f}; without --k: {len(set(chosen))} classes{human}")


def main():
    gold = argument_parser(__doc__).parse_args().data / "gold"
    space = spacy_distsem.load_space("en")

    def known(name):
        table = pd.read_csv(gold / name, keep_default_na=False).set_axis(["word", "class"], axis=1)
        return table[table["word"].map(space.index.__contains__)].drop_duplicates("word")

    # The settings were chosen on the other half of Battig's categories and of the adjectives.
    battig = known("categories_battig.csv")
    held_out = battig[battig["class"].isin(sorted(set(battig["class"]))[1::2])]
    sets = {
        "Battig, held-out categories": held_out,
        "Battig, held-out, first 20 of each": held_out.groupby("class").head(20),
        "BLESS": known("categories_bless.csv"),
        "Adjective classes": known("adjective_classes.csv")[1::2],
    }
    for name, table in sets.items():
        compare(name, list(table["word"]), table["class"].nunique(), space, table["class"])
    wordnet = load_wordnet()
    adjectives = [word for word in space.words[:30_000] if wordnet.likeliest_pos(word) == "ADJ"]
    for size in (300, 1000):
        sample = np.random.default_rng(size).choice(adjectives, size, replace=False).tolist()
        compare("Random adjectives", sample, 10, space)


if __name__ == "__main__":
    main()
