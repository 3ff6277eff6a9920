"""Induced senses against DWUG's, and on pseudo-terms from Wikipedia.

python benchmarks/senses.py --data DIR [--encoder]
"""

import numpy as np
import pandas as pd
from common import argument_parser, timed
from sklearn.metrics import adjusted_rand_score

from spacy_distsem import load_space, senses
from spacy_distsem.core.defaults import ENCODER
from spacy_distsem.corpus.sources import open_corpus
from spacy_distsem.corpus.uses import uses_at
from spacy_distsem.language.english.wordnet import load_wordnet
from spacy_distsem.vectors.space import unit_rows

USES = 100


def dwug(data, encoder):
    uses = pd.read_csv(data / "gold/usages_dev.csv", keep_default_na=False, dtype=str)
    result, seconds = timed(senses, uses, group_column="lemma", encoder=encoder)
    print(f"{len(uses):,} uses in {seconds:.1f} s")
    labelled = result.value[uses["label"] != ""]
    for least in (1, 5, 10):
        scores = [
            adjusted_rand_score(word["label"], word["distsem_sense"])
            for _, word in labelled.groupby("lemma")
            if (word["label"].value_counts() >= least).sum() > 1
        ]
        print(f"{len(scores)} words with two senses of {least}+ uses: ARI {np.mean(scores):.3f}")
    single = labelled.assign(lemma=labelled["lemma"] + " " + labelled["label"])
    single = single[single.groupby("lemma")["lemma"].transform("size") >= 20]
    figures = senses(single, group_column="lemma", encoder=encoder).figures
    print(f"Single senses of 20+ uses that were split: {figures['split']} of {figures['words']}")


def pseudo_terms(data, encoder):
    """Pairs of nouns with few senses, whose vectors are unrelated."""
    corpus = open_corpus(sorted((data / "wikipedia").iterdir())[:4]).read()
    wordnet, space, random = load_wordnet(), load_space("en"), np.random.default_rng(1)
    counts = corpus.tokens.counts()
    nouns = sorted(
        word
        for word, count in zip(corpus.tokens.values, counts, strict=True)
        if USES <= count < 20 * USES and word.islower() and word in space
        if wordnet.pos_probabilities(word).get("NOUN", 0) > 0.95
        if wordnet.lemma(word) == word and wordnet.polysemy(word) <= 2
    )
    frames, mean = [], space.unit[:20_000].mean(axis=0)
    for pair in random.permutation(nouns)[:100].reshape(-1, 2).tolist():
        if np.dot(*unit_rows(space.unit[space.rows(pair)] - mean)) < 0.15:
            for word in pair:
                places = np.flatnonzero(corpus.tokens.ids == corpus.tokens.values.index(word))
                lines = uses_at(corpus, random.permutation(places)[:USES]).lines(20)
                frame = pd.DataFrame({"left": lines.left, "node": "wug", "right": lines.right})
                frame = frame.replace(rf"(?i)\b{word}s?\b", "wug", regex=True)
                frames.append(frame.assign(pair="-".join(pair), source=word))
    uses = pd.concat(frames, ignore_index=True)
    tagged = senses(uses, group_column="pair", encoder=encoder).value.groupby("pair")
    scores = [adjusted_rand_score(pair["source"], pair["distsem_sense"]) for _, pair in tagged]
    print(f"{len(scores)} pseudo-terms: ARI {np.mean(scores):.3f}, median {np.median(scores):.3f}")
    figures = senses(uses, group_column="source", encoder=encoder).figures
    print(f"Their words alone that were split: {figures['split']} of {figures['words']}")


if __name__ == "__main__":
    parser = argument_parser(__doc__)
    parser.add_argument("--encoder", nargs="?", const=ENCODER)
    arguments = parser.parse_args()
    dwug(arguments.data, arguments.encoder)
    if not arguments.encoder:
        pseudo_terms(arguments.data, None)
