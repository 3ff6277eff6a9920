"""How often the class-by-column test finds an association, on simulated Zipfian datasets.

Without a class effect a sound test rejects in 5% of the datasets.
"""

import argparse

import numpy as np

from spacy_distsem.stats.association import association_test

SCENARIOS = {
    "no effect, words have no habits": {"habits": 0},
    "no effect, words have habits": {},
    "no effect, common words share a class": {"by_frequency": True},
    "no effect, classes vary within words": {"mixed": 0.3},
    "no effect, 40 words": {"types": 40, "rows": 300},
    "class effect": {"effect": 0.5},
    "class effect, classes vary within words": {"effect": 0.5, "mixed": 0.3},
}


def simulate(random, *, types=400, rows=3000, habits=1, effect=0, mixed=0, by_frequency=False):
    """Words, 8 classes and 2 constructions. Habits and effects are in log odds."""
    frequencies = 1 / np.arange(1, types + 1)
    words = random.choice(types, rows, p=frequencies / frequencies.sum())
    own = np.arange(types) * 8 // types if by_frequency else random.integers(8, size=types)
    second = random.random(rows) < mixed
    classes = np.where(second, random.integers(8, size=types)[words], own[words])
    odds = habits * random.normal(size=types)[words] + effect * np.linspace(-1.5, 1.5, 8)[classes]
    if mixed:
        odds += habits * random.normal(size=(types, 8))[words, classes] / 2
    groups = random.random(rows) < 1 / (1 + np.exp(0.5 - odds))
    return [np.unique(codes, return_inverse=True)[1] for codes in (words, classes, groups)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--datasets", type=int, default=1000)
    datasets = parser.parse_args().datasets
    print(f"{'share with p ≤ 0.05':42}Pearson  ours  any cell")
    for name, settings in SCENARIOS.items():
        random = np.random.default_rng(0)
        tests = [
            association_test(*simulate(random, **settings), permutations=199, seed=seed)
            for seed in range(datasets)
        ]
        p_values = np.array([(test.p_rows, test.p_value, test.cell_p.min()) for test in tests])
        print(f"{name:42}" + "   ".join(f"{x:.3f}" for x in (p_values <= 0.05).mean(axis=0)))


if __name__ == "__main__":
    main()
