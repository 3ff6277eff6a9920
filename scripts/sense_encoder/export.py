"""Write a trained change, with all that is needed to use it, as one safetensors file.

Tensors are float16, and named as in transformers without the `bert.` or `roberta.` in front:

- `X.up` and `X.down`: add `up @ down`, computed in float32, to the base's `X.weight`.
- The last layer's `output.LayerNorm.weight` and `.bias` replace the base's.
- `supersenses.weight` and `.bias`: logits from a use's unit vector, for the names in the metadata.

A use's vector is the mean, in the last layer kept, of the pieces that overlap its characters.
Metadata values are strings; `supersenses` and `split_distances` hold JSON.
"""

import argparse
import json
from pathlib import Path

import held_out
import numpy as np
import torch
from data import Corpus, window
from model import SenseEncoder
from safetensors.numpy import save_file
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize
from train import CHECKPOINT, build

FORMAT = "1"
# Coarse senses are a dictionary's, and fine ones WordNet's.
GRAINS = {"coarse": "dictionary", "fine": "wordnet"}
# Words on each side that keep nearly any sentence whole, and within the limit on pieces.
CONTEXT_OF_A_SENTENCE = 50
SOURCES = "SemCor 3.0; WordNet 3.0; FrameNet 1.7; word senses for SemCor and MASC, Yuan et al. 2016"


def fit_supersenses(encoder: SenseEncoder, corpus: Corpus, sentences: int) -> LogisticRegression:
    """Fit a classifier to running text, as training over-represents rare senses."""
    senses = corpus.senses
    labelled = []
    for text, uses in corpus.sentences:
        known = [use for use in uses if senses[use.sense].inventory in {"wordnet", "name"}]
        known = [use for use in known if senses[use.sense].supersense]
        # WordNet's examples have one use each.
        if len(known) > 1:
            labelled.append(window(text, known[0], CONTEXT_OF_A_SENTENCE, known))
    drawn = [labelled[i] for i in np.random.default_rng(0).permutation(len(labelled))[:sentences]]
    vectors = normalize(encoder.encode(drawn))
    rows = [senses[use.sense] for _, uses in drawn for use in uses]
    labels = np.array([sense.supersense for sense in rows])
    unseen = np.array([sense.held_out for sense in rows])
    classifier = LogisticRegression(C=10, max_iter=200).fit(vectors[~unseen], labels[~unseen])
    scored = unseen & np.array([sense.pos in "nv" for sense in rows])
    accuracy = classifier.score(vectors[scored], labels[scored])
    print(f"supersenses of {scored.sum()} uses of held-out nouns and verbs: {accuracy:.3f}")
    return classifier


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpus", type=Path, help="the folder that prepare.py wrote")
    parser.add_argument("run", type=Path, help="the folder that train.py wrote")
    parser.add_argument("output", type=Path)
    parser.add_argument("--sentences", type=int, default=4000, help="to fit supersenses on")
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    corpus = Corpus.load(options.corpus)
    saved = torch.load(options.run / CHECKPOINT)
    training = argparse.Namespace(**saved["options"])
    adapted, _ = build(training, corpus)
    adapted.load_state_dict(saved["encoder"], strict=False)
    change = adapted.change()

    # What follows is fitted to the rounded and merged weights, which are those that users run.
    encoder = SenseEncoder(training.base, training.revision, training.layers)
    encoder.merge(change)
    encoder.halve_precision()
    classifier = fit_supersenses(encoder, corpus, options.sentences)
    distances = {}
    for grain, inventory in GRAINS.items():
        sample = held_out.natural_sample(corpus, inventory, training.context_words)
        distances[grain] = held_out.choose_split(held_out.encode_words(encoder, sample))
        print(f"{grain} senses: {distances[grain]}")

    head = {"supersenses.weight": classifier.coef_, "supersenses.bias": classifier.intercept_}
    metadata = {
        "format": FORMAT,
        "base": training.base,
        "revision": training.revision,
        "layers": str(training.layers),
        "rank": str(training.rank),
        "pooling": "mean",
        "projection": "none",
        "context_words": str(training.context_words),
        "supersenses": json.dumps(classifier.classes_.tolist()),
        "split_distances": json.dumps(distances),
        "sources": SOURCES,
    }
    tensors = {name: np.ascontiguousarray(a, np.float16) for name, a in (change | head).items()}
    save_file(tensors, options.output, metadata)
    print(f"{options.output}: {options.output.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
