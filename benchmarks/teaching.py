"""Accuracy of taught classes on STREUSLE's supersenses: trained on train, scored on dev.

python benchmarks/teaching.py --data DIR [few] [suggested] [all] [encoder] [supersenses]
"""

from dataclasses import replace

import numpy as np
from common import argument_parser, timed

from spacy_distsem.classes.calibration import calibration_error, fit_calibration
from spacy_distsem.classes.lexicon.tagger import supersense_classes
from spacy_distsem.classes.taught.fitting import teach_classes
from spacy_distsem.classes.taught.suggestions import lottery, random_sample, suggest
from spacy_distsem.core.defaults import SUGGESTIONS
from spacy_distsem.corpus.layers import pos_shares
from spacy_distsem.corpus.uses import uses_from_rows
from spacy_distsem.tables.concordance import read_concordance
from spacy_distsem.tables.reading import read_table
from spacy_distsem.vectors.encoder.reading import load_encoder
from spacy_distsem.vectors.loading import load_space

PARTS = ("few", "suggested", "all", "encoder", "supersenses")
FIRST_ROWS = 20


def gold(path):
    table = read_table(path)
    return uses_from_rows(read_concordance(table)), np.array(table.values("label"))


def score(classes, uses, labels):
    """Accuracy, with an untagged row counted as wrong, and the calibration error."""
    tags = classes.tag(uses)
    right = np.array(tags.labels.tolist()) == labels
    return right.mean(), calibration_error(np.nan_to_num(tags.confidence), right)


def wordnet_names(labels):
    """STREUSLE writes noun.food as n.FOOD, and noun.object as n.NATURALOBJECT."""
    kinds = {"n": "noun", "v": "verb"}
    return np.array([kinds[tag[0]] + tag[1:].lower().replace("natural", "") for tag in labels])


def fit_correction(classes, uses, labels):
    """Calibrate a lexicon's confidence, on the rows whose part of speech it surely covers."""
    shares = pos_shares(uses)
    reading = replace(classes, correction=None).read(uses, shares)
    right = np.array(classes.labels)[reading.chances.argmax(axis=1)] == labels
    rows = (shares @ classes.covered > 0.95) & reading.chances.any(axis=1)
    unchanged = np.array([0, 1, 0], np.float32)
    return fit_calibration(reading.chances[rows], reading.listed[rows], right[rows], unchanged)


def main():
    parser = argument_parser(__doc__)
    parser.add_argument("parts", nargs="*", default=PARTS)
    parser.add_argument("--samples", type=int, default=5)
    arguments = parser.parse_args()
    train, labels = gold(arguments.data / "gold" / "supersenses_train.csv")
    dev = gold(arguments.data / "gold" / "supersenses_dev.csv")
    space = load_space("en")

    def taught(uses, rows, **options):
        coded = np.where(np.isin(np.arange(len(uses)), rows), labels[: len(uses)], "")
        return teach_classes(uses, coded.tolist(), space, **options)

    def drawn(size, seed):
        return np.random.default_rng(seed).choice(len(train), size, replace=False)

    def from_random(size, seed, **options):
        teaching = taught(train, drawn(size, seed), **options)
        estimate = np.mean(teaching.chances.argmax(axis=1) == teaching.truth)
        return *score(teaching.classes, *dev), estimate

    def from_suggested(size, seed):
        order = lottery(train)[0]
        coded = np.isin(np.arange(len(train)), drawn(FIRST_ROWS, seed))
        teaching = taught(train, np.flatnonzero(coded))
        while (left := size - coded.sum()) > 0:
            coded[suggest(teaching.classes, train, order, coded, min(SUGGESTIONS, left))[0]] = True
            teaching = taught(train, np.flatnonzero(coded))
        scored = np.searchsorted(teaching.rows, random_sample(order, coded))
        estimate = np.mean((teaching.chances.argmax(axis=1) == teaching.truth)[scored])
        return *score(teaching.classes, *dev), estimate

    def show(name, run, size, samples=arguments.samples, **options):
        results, seconds = timed(lambda: [run(size, seed, **options) for seed in range(samples)])
        accuracy, error, estimate = np.array(results).T
        print(
            f"{name}: accuracy {accuracy.mean():.3f} ({accuracy.min():.3f} to "
            f"{accuracy.max():.3f}), calibration error {error.mean():.3f}, teach's own estimate "
            f"{estimate.mean():.3f}, {seconds / samples:.0f} s each",
            flush=True,
        )

    if "few" in arguments.parts:
        show("200 random rows", from_random, 200)
        show("400 random rows", from_random, 400)
    if "suggested" in arguments.parts:
        show("200 suggested rows", from_suggested, 200)
    if "all" in arguments.parts:
        show("all rows", from_random, len(train), samples=1)
    if "encoder" in arguments.parts:
        show("200 random rows, encoder", from_random, 200, encoder=load_encoder())
        show("all rows, encoder", from_random, len(train), samples=1, encoder=load_encoder())
    if "supersenses" in arguments.parts:
        classes = supersense_classes(space)
        correction = fit_correction(classes, train, wordnet_names(labels))
        print(f"correction that fits the training rows: {correction.round(2)}")
        accuracy, error = score(classes, dev[0], wordnet_names(dev[1]))
        print(f"--classes supersenses: accuracy {accuracy:.3f}, calibration error {error:.3f}")


if __name__ == "__main__":
    main()
