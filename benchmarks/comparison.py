"""Graded change against DWUG's, and false positives when texts are dealt into groups at random.

python benchmarks/comparison.py change|dealt --data DIR [--encoder]
"""

import lzma
from collections import Counter

import numpy as np
import pandas as pd
from common import argument_parser, timed
from scipy.stats import bootstrap, spearmanr

from spacy_distsem import Document, compare
from spacy_distsem.comparison.change import FEWEST_UNITS, difference
from spacy_distsem.comparison.samples import Sample, resampling_units, sample_corpus, whole_texts
from spacy_distsem.core.defaults import ENCODER, MAX_USES
from spacy_distsem.corpus.sources import open_corpus
from spacy_distsem.corpus.terms import Term, TermMatcher
from spacy_distsem.corpus.uses import uses_from_rows
from spacy_distsem.language.language import language_for
from spacy_distsem.vectors.loading import load_space
from spacy_distsem.word_senses.induction import distinct_uses
from spacy_distsem.word_senses.reader import SenseReader
from spacy_distsem.word_senses.text import content_words

DEALS = 1000
EQUAL, NINE_TO_ONE, SIX = (0.5, 0.5), (0.9, 0.1), (0.45, 0.25, 0.15, 0.08, 0.04, 0.03)


def change(data, encoder):
    uses, gold = data / "gold/usages_dev.csv", pd.read_csv(data / "gold/change_dev.csv")
    result, seconds = timed(compare, uses, by="period", group_column="lemma", encoder=encoder)
    table = result.value.merge(gold, on="lemma")
    columns = table["change_x"], table["change_y"]
    low, high = bootstrap(
        columns, lambda a, b: spearmanr(a, b)[0], paired=True, n_resamples=2000, rng=0
    ).confidence_interval
    print(f"Spearman {spearmanr(*columns)[0]:.3f} ({low:.2f} to {high:.2f}), {seconds:.1f} s")


def read_uses(source, words, encoder):
    """Each word's distinct uses with their vectors, and the length of each text."""
    matcher = TermMatcher([Term(word, (word,)) for word in words], "en")
    sample = sample_corpus(
        open_corpus(source), matcher, "file", most=MAX_USES, keep_na=True, seed=0, processes=1
    )
    reader, found = SenseReader.of(load_space("en"), encoder, "en"), []
    for rows in sample.uses.groupby("term").indices.values():
        vectors = reader.read(uses_from_rows(sample.rows.take(rows.tolist()), "en"))
        kept = distinct_uses(vectors)
        uses = sample.uses.iloc[rows[kept]][["document", "position", "lot"]]
        found.append((uses.reset_index(drop=True), vectors[kept] / reader.sense_distance**0.5))
    return found, pd.Series({name: length for (_, name), length in sample.lengths.items()})


def deal(random, uses, vectors, lengths, shares, joined):
    """Test one word after a deal of the texts, or return None if it is then too rare."""
    texts = lengths.sample(frac=1, random_state=random).to_frame("length")
    texts["group"] = np.searchsorted(np.cumsum(shares), (np.arange(len(texts)) + 0.5) / len(texts))
    uses = uses.join(texts["group"], on="document")
    uses = uses[uses.groupby("group")["lot"].rank() <= MAX_USES]
    if joined:
        starts = texts.groupby("group")["length"].cumsum() - texts["length"]
        uses = uses.assign(
            position=uses["position"] + uses["document"].map(starts), document=uses["group"]
        )
        texts = texts.groupby("group", as_index=False).sum()
    sizes = dict(zip(zip(texts["group"], texts.index, strict=True), texts["length"], strict=True))
    sample = Sample(uses, Counter(), sizes, True, 0)
    units, whole = resampling_units(sample, "auto")[0], whole_texts(sample, "auto")
    kept = pd.Series(units).groupby(uses["group"].to_numpy()).transform("nunique") >= FEWEST_UNITS
    rows = np.flatnonzero(kept)
    names, groups = np.unique(uses["group"].iloc[rows], return_inverse=True)
    if len(names) < 2:
        return None
    whole = None if whole is None else whole[rows]
    vectors = vectors[uses.index[rows]]
    return difference(vectors, units[rows], groups, whole, permutations=199, random=random)


def dealt(data, encoder):
    text = lzma.decompress(sorted((data / "wikipedia").iterdir())[0].read_bytes()).decode()
    articles = [Document(f"no. {n}", each) for n, each in enumerate(text.strip().split("\n\n"))]
    words = content_words(Counter(text.lower().split()), language_for("en"), 5000)[::25]
    designs = {
        "Wikipedia, 200 words": (
            articles,
            words,
            [(EQUAL, False), (SIX, False), (EQUAL, True), (NINE_TO_ONE, True), (SIX, True)],
        ),
        "journals, show": (data / "journals", ["show"], [(EQUAL, False), (SIX, False)]),
        "philosophy, 40 words": (
            data / "philosophy",
            words[:40],
            [(EQUAL, False), ((0.8, 0.2), False), (SIX, False)],
        ),
    }
    for name, (source, terms, splits) in designs.items():
        found, lengths = read_uses(source, terms, encoder)
        for shares, joined in splits:
            random, tests = np.random.default_rng(0), []
            while len(tests) < DEALS:
                word = found[random.integers(len(found))]
                tests += filter(None, [deal(random, *word, lengths, shares, joined)])
            table = pd.DataFrame(map(vars, tests))
            print(
                f"{name}, {len(lengths)} texts as {shares}{', one file each' * joined}: "
                f"{(table['p_value'] <= 0.05).mean():.1%} at p ≤ 0.05; "
                f"{((table['low'] > 0) | (table['high'] < 0)).mean():.1%} of intervals miss 0; "
                f"mean change {table['change'].mean():.3f}",
                flush=True,
            )


if __name__ == "__main__":
    parser = argument_parser(__doc__)
    parser.add_argument("task", choices=["change", "dealt"])
    parser.add_argument("--encoder", nargs="?", const=ENCODER)
    arguments = parser.parse_args()
    globals()[arguments.task](arguments.data, arguments.encoder)
