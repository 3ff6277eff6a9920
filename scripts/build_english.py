"""Train the built-in space `en` on a folder of Wikipedia text, and pack it into the package.

Usage: python scripts/build_english.py DIR/wikipedia
"""

import argparse
from pathlib import Path

import numpy as np

from spacy_distsem.commands.train import train
from spacy_distsem.language.english.wordnet import load_wordnet
from spacy_distsem.vectors.loading import BUILT_IN, load_space, take_rows
from spacy_distsem.vectors.packed import save_packed

RECIPE = {
    "dim": 192,
    "window": 4,
    "epochs": 10,
    "min_count": 5,
    "sample": 2e-5,
    "negative": 15,
    "learning_rate": 0.05,
}
WORDS = 86_000
NOTICE = """\
These vectors were trained by `distsem train` on 13,516 articles of the English Wikipedia, as it
stood in about 2018. The articles are by Wikipedia contributors (https://en.wikipedia.org), under
CC BY-SA 3.0 (https://creativecommons.org/licenses/by-sa/3.0/). The files in this folder hold no
running text, and are offered under that same licence.
"""


def chosen_rows(words: list[str]) -> np.ndarray:
    """Every word that WordNet knows, and the commonest of the rest, which are mostly names."""
    wordnet = load_wordnet()
    is_listed = np.array([word.isalpha() and wordnet.polysemy(word) > 0 for word in words])
    return np.sort(np.argsort(~is_listed, kind="stable")[:WORDS])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="the corpus, or a space already trained on it")
    source = parser.parse_args().source
    is_trained = (source / "vectors.npy").exists()
    space = load_space(source) if is_trained else train(source, **RECIPE).value
    space = take_rows(space, chosen_rows(space.words))
    save_packed(space, BUILT_IN)
    (BUILT_IN / "NOTICE").write_text(NOTICE, encoding="utf-8")
    size = sum(file.stat().st_size for file in BUILT_IN.rglob("*") if file.is_file())
    print(f"{space}, {size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
