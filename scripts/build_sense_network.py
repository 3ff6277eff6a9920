"""Fit the network of `classes/sense_vectors.py` on SemCor, as the default encoder reads it.

python scripts/build_sense_network.py --nltk-data nltk_data
"""

import argparse
from pathlib import Path

import nltk
import numpy as np
import pandas as pd
from nltk.corpus import semcor
from scipy.linalg import eigh
from sklearn.neural_network import MLPClassifier

from spacy_distsem.core.defaults import ENCODER
from spacy_distsem.corpus.corpus import encode
from spacy_distsem.corpus.document import Document
from spacy_distsem.corpus.uses import Uses, uses_at
from spacy_distsem.vectors.uses import encoder_vectors
from spacy_distsem.word_senses.reader import NETWORK, load_sense_encoder

HIDDEN = 256
EPOCHS = 6
DIRECTIONS = 128
INPUT_SCALE = 12
USES_PER_SENSE = 25
USES_PER_WORD = 50


def tagged_uses() -> tuple[Uses, pd.DataFrame]:
    """The single words that have a sense, with their lemma and sense key."""
    documents, rows = [], []
    for name in sorted(semcor.fileids()):
        for sentence in [] if name.startswith("brownv") else semcor.xml(name).iter("s"):
            text = ""
            for word in sentence:
                spelt = (word.text or "").replace("``", '"').replace("''", '"')
                is_tagged = word.get("lexsn") and word.get("wnsn", "0").isdigit()
                if is_tagged and spelt.isalpha() and not word.get("pn"):
                    rows.append((len(documents), len(text), word.get("lemma"), word.get("lexsn")))
                text += spelt.replace("_", " ") + " "
            documents.append(Document("", text))
    table = pd.DataFrame(rows, columns=["sentence", "offset", "lemma", "key"])
    corpus = encode(documents, "en")
    width = corpus.starts.max() + 1
    places = corpus.document_of(np.arange(len(corpus))) * width + corpus.starts
    return uses_at(corpus, places.searchsorted(table.sentence * width + table.offset)), table


def group_means(vectors: np.ndarray, groups: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    codes = pd.factorize(groups)[0]
    sizes = np.bincount(codes)
    sums = np.zeros((len(sizes), vectors.shape[1]), np.float32)
    np.add.at(sums, codes, vectors)
    return (sums / sizes[:, None].astype(np.float32))[codes], sizes[codes]


def directions(vectors: np.ndarray, words: pd.Series, senses: pd.Series) -> np.ndarray:
    """Discriminants of a word's senses, pooled over words, under which a sense has variance 1."""
    word_means, word_sizes = group_means(vectors, words)
    sense_means, sense_sizes = group_means(vectors, senses)
    weights = (np.minimum(1, USES_PER_WORD / word_sizes) * (word_sizes >= 5)).astype(np.float32)
    within, between = vectors - sense_means, sense_means - word_means
    noise = (within.T * weights) @ within / (weights @ (1 - 1 / sense_sizes))
    chance = weights @ (1 / sense_sizes - 1 / word_sizes) * noise
    signal = ((between.T * weights) @ between - chance) / weights.sum()
    gains, axes = eigh(signal, noise + 0.02 * np.trace(noise) / len(noise) * np.eye(len(noise)))
    scaled = (axes * gains.clip(0))[:, -DIRECTIONS:]
    return scaled / np.sqrt(np.trace(scaled.T @ noise @ scaled))


def fit(vectors: np.ndarray, table: pd.DataFrame) -> dict[str, np.ndarray]:
    words, supersenses = table.lemma + table.key.str[0], table.key.str[2:4]
    rows = table.sample(frac=1, random_state=0).groupby(["lemma", "key"]).head(USES_PER_SENSE).index
    model = MLPClassifier(
        (HIDDEN,),
        alpha=1e-3,
        batch_size=256,
        learning_rate_init=2e-3,
        max_iter=EPOCHS,
        random_state=0,
    ).fit(INPUT_SCALE * vectors[rows], supersenses[rows])
    arrays = {
        "hidden": INPUT_SCALE * model.coefs_[0],
        "hidden_bias": model.intercepts_[0],
        "output": model.coefs_[1],
        "output_bias": model.intercepts_[1],
        "directions": directions(vectors, words, words + supersenses),
    }
    return {name: array.astype(np.float16) for name, array in arrays.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nltk-data", type=Path, required=True)
    nltk.data.path.insert(0, str(parser.parse_args().nltk_data.resolve()))
    uses, table = tagged_uses()
    encoder = load_sense_encoder(ENCODER)
    arrays = fit(encoder_vectors(uses, encoder), table)
    NETWORK.parent.mkdir(exist_ok=True)
    np.savez_compressed(NETWORK, encoder=encoder.description["sha256"], **arrays)


if __name__ == "__main__":
    main()
