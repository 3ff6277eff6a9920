"""How often the class-by-column test finds an association. Without an effect, that should be 5%.

python benchmarks/association.py simulated|dealt --data DIR
"""

import json
import lzma

import numpy as np
import pandas as pd
from common import argument_parser

from spacy_distsem import extract
from spacy_distsem.stats.association import association_test

SCENARIOS = {
    "no effect, words have no habits": {"habits": 0},
    "no effect, words have habits": {},
    "no effect, common words share a class": {"by_frequency": True},
    "no effect, classes vary within words": {"mixed": 0.3},
    "no effect, 40 words": {"types": 40, "rows": 300},
    "no effect, words and 30 texts have habits": {"texts": 30, "subjects": 1},
    "class effect": {"effect": 0.5},
    "class effect, classes vary within words": {"effect": 0.5, "mixed": 0.3},
    "class effect, 100 texts": {"effect": 0.5, "texts": 100},
    "class effect, 10 texts": {"effect": 0.5, "texts": 10},
}
DEALS = {
    "two equal groups": {},
    "six groups, from 45% down to 3%": {"shares": (0.45, 0.25, 0.15, 0.08, 0.04, 0.03)},
    "12 of the texts": {"most": 12},
    "one text in five changes group halfway": {"changing": 0.2},
    "each text has its own rate of two values": {"rates": True},
    "one hit from each text": {"single": True},
}


def codes(*columns):
    return [np.unique(column, return_inverse=True)[1] for column in columns]


def simulate(
    random,
    *,
    types=400,
    rows=3000,
    texts=1,
    habits=1,
    subjects=0,
    effect=0,
    mixed=0,
    by_frequency=False,
):
    """Words, 8 classes, 2 constructions and texts. Habits, subjects and effects are in log odds."""
    own = np.arange(types) * 8 // types if by_frequency else random.integers(8, size=types)
    lengths = random.lognormal(size=texts)
    sizes = random.multinomial(rows, lengths / lengths.sum())
    rates = np.exp(subjects * random.normal(size=(texts, 8)))[:, own] / np.arange(1, types + 1)
    words = np.concatenate(
        [random.choice(types, n, p=p / p.sum()) for n, p in zip(sizes, rates, strict=True)]
    )
    sources = np.repeat(np.arange(texts), sizes)
    second = random.random(rows) < mixed
    classes = np.where(second, random.integers(8, size=types)[words], own[words])
    odds = habits * random.normal(size=types)[words] + effect * np.linspace(-1.5, 1.5, 8)[classes]
    odds += subjects * random.normal(size=texts)[sources]
    if mixed:
        odds += habits * random.normal(size=(types, 8))[words, classes] / 2
    return codes(words, classes, random.random(rows) < 1 / (1 + np.exp(0.5 - odds)), sources)


def simulated(data, repeats):
    print(f"{'share with p ≤ 0.05':44}Pearson  ours  any cell")
    for name, settings in SCENARIOS.items():
        random = np.random.default_rng(0)
        tests = [
            association_test(*simulate(random, **settings), permutations=199, seed=seed)
            for seed in range(repeats)
        ]
        print(f"{name:44}{rejections(tests)}", flush=True)


def rejections(tests):
    p_values = np.array([(test.p_rows, test.p_value, test.cell_p.min()) for test in tests])
    return "   ".join(f"{share:.3f}" for share in (p_values <= 0.05).mean(axis=0))


def adjectives(data, corpus):
    """Up to 3,000 attributive adjectives with Tsvetkov et al.'s classes."""
    hits = extract(data / corpus, query='@[pos="ADJ"] [pos="NOUN"]', context=0, processes=1).value
    classes = pd.read_csv(data / "gold/adjective_classes.csv").drop_duplicates("word")
    hits = hits.merge(classes, left_on="lemma", right_on="word")
    return hits.sample(3000, random_state=0).sort_index()[["word", "label", "file"]]


def verb_senses(data, verb):
    """One verb's dictionary senses in MASC and SemCor."""
    with lzma.open(data / "dictionary_senses.jsonl.xz", "rt", encoding="utf-8") as file:
        return pd.DataFrame(
            (lemma, sense, sentence["text"])
            for sentence in map(json.loads, file)
            for _, lemma, pos, sense in sentence["senses"]
            if (lemma, pos) == (verb, "VERB")
        )


def deal(random, hits, *, shares=(0.5, 0.5), most=None, changing=0, rates=False, single=False):
    """Words, classes, groups and texts, where the groups come from a random deal of the texts."""
    words, classes, texts = hits
    kept = np.isin(texts, random.permutation(texts.max() + 1)[:most])
    rows = np.flatnonzero(kept)
    if single:
        rows = random.permutation(rows)
        rows = rows[np.unique(texts[rows], return_index=True)[1]]
    words, classes, texts = codes(words[rows], classes[rows], texts[rows])
    count = texts.max() + 1
    groups = np.searchsorted(np.cumsum(shares), (random.permutation(count) + 0.5) / count)[texts]
    late = pd.Series(texts).groupby(texts).rank(method="first", pct=True).to_numpy() > 0.5
    groups = np.where(late & (random.random(count) < changing)[texts], 1 - groups, groups)
    if rates:
        groups = random.random(len(rows)) < random.beta(2, 2, count)[texts]
    return words, classes, *codes(groups), texts


def dealt(data, repeats):
    permit = pd.read_csv(data / "gold/coded_permit.csv", encoding_errors="replace")
    tables = {
        "adjectives in journals": adjectives(data, "journals"),
        "adjectives in philosophy": adjectives(data, "philosophy"),
        "senses of take": verb_senses(data, "take"),
        "complements of let": permit.query("V1 == 'let'")[["V1", "V2_type", "Text_id"]].dropna(),
    }
    for name, table in tables.items():
        hits = codes(*table.to_numpy(str).T)
        print(f"{name}: {len(table)} rows; words, classes, texts: {table.nunique().tolist()}")
        print(f"  {'share with p ≤ 0.05':42}Pearson  ours  any cell  mean V, and by chance")
        for design, settings in DEALS.items():
            random, tests = np.random.default_rng(0), []
            while len(tests) < repeats:
                columns = deal(random, hits, **settings)
                if columns[1].any() and columns[2].any():
                    tests.append(association_test(*columns, permutations=99, seed=len(tests)))
            v, chance = np.mean([(test.adjusted_v, test.chance_v) for test in tests], axis=0)
            print(f"  {design:42}{rejections(tests)}     {v:.3f} {chance:.3f}", flush=True)


if __name__ == "__main__":
    parser = argument_parser(__doc__)
    parser.add_argument("task", choices=["simulated", "dealt"])
    parser.add_argument("--repeats", type=int, default=1000)
    arguments = parser.parse_args()
    globals()[arguments.task](arguments.data, arguments.repeats)
