"""Fit the part-of-speech network of `lexicon/tagger.py` on SemCor. Run build_wordnet.py first.

python scripts/build_tagger.py --nltk-data nltk_data
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

import nltk
import numpy as np
from nltk.corpus import semcor
from scipy.sparse import hstack
from sklearn.neural_network import MLPClassifier

from spacy_distsem.core.coded import Coded
from spacy_distsem.language.english.closed_classes import CLOSED_CLASSES
from spacy_distsem.language.english.tagger import feature_matrix, token_features
from spacy_distsem.language.english.wordnet import FOLDER
from spacy_distsem.language.pos import TAG_COLUMNS, TAGGER_OFFSETS, UNIVERSAL_TAGS, universal_pos

FEATURES = 450
HIDDEN = 48
EPOCHS = 4


def tag_of(word: Element, following: Element | None) -> str:
    penn, key = word.get("pos", "."), word.text.lower()
    shares = CLOSED_CLASSES.get(key, {})
    if penn == "TO":
        before_verb = following is not None and following.get("pos", "")[:2] in ("VB", "RB")
        return "PART" if before_verb else "ADP"
    if penn.startswith("VB") and "AUX" in shares:
        # SemCor gives a sense to main verbs only.
        return "VERB" if word.get("lemma") else "AUX"
    if penn == "IN" and "SCONJ" in shares and "ADP" not in shares:
        return "SCONJ"
    return next(iter(shares)) if len(shares) == 1 else universal_pos(penn)


def tagged_tokens() -> Iterator[tuple[str, str]]:
    """Tokens and tags, with blanks between sentences. Parts of expressions have no tag."""
    for name in semcor.fileids():
        for sentence in [] if name.startswith("brownv") else semcor.xml(name).iter("s"):
            yield from [("", "")] * max(TAGGER_OFFSETS)
            for word, following in zip(sentence, [*sentence[1:], None], strict=True):
                tag = tag_of(word, following)
                parts = word.text.replace("``", '"').replace("''", '"').split("_")
                for position, part in enumerate(parts):
                    is_head = position == {"VERB": 0, "NOUN": len(parts) - 1}.get(tag)
                    in_name = tag == "PROPN" and part.istitle()
                    yield part, tag if len(parts) == 1 or is_head or in_name else ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nltk-data", type=Path, required=True)
    nltk.data.path.insert(0, str(parser.parse_args().nltk_data.resolve()))
    words, tags = zip(*tagged_tokens(), *[("", "")] * max(TAGGER_OFFSETS), strict=True)
    counts = Counter(name for word in words for name in token_features(word))
    names = [name for name, _ in counts.most_common(FEATURES)]
    tokens = Coded.of(words)
    features = feature_matrix(tokens.values, {name: column for column, name in enumerate(names)})
    targets = np.array([TAG_COLUMNS.get(tag, -1) for tag in tags])
    rows = np.flatnonzero(targets >= 0)
    inputs = hstack(
        [features[tokens.ids[rows + offset]] for offset in TAGGER_OFFSETS], format="csr"
    )
    targets, held_out = targets[rows], len(rows) // 20
    network = MLPClassifier((HIDDEN,), alpha=0.01, batch_size=256, random_state=0)
    classes = np.arange(len(UNIVERSAL_TAGS))
    for epoch in range(EPOCHS):
        network.partial_fit(inputs[held_out:], targets[held_out:], classes=classes)
        print(f"Epoch {epoch + 1}: {network.score(inputs[:held_out], targets[:held_out]):.3f}")
    np.savez_compressed(
        FOLDER / "tagger.npz",
        features=np.array(names),
        hidden=network.coefs_[0]
        .reshape(len(TAGGER_OFFSETS), len(names), HIDDEN)
        .astype(np.float16),
        hidden_bias=network.intercepts_[0],
        output=network.coefs_[1],
        output_bias=network.intercepts_[1],
    )


if __name__ == "__main__":
    main()
