"""What `teach` tells the user: how far to trust the classes, and what to code or check next."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from spacy_distsem.classes.base import Classes
from spacy_distsem.classes.calibration import calibration_error
from spacy_distsem.classes.lexicon.tagger import LexiconClasses
from spacy_distsem.classes.taught.fitting import Teaching
from spacy_distsem.classes.taught.scores import (
    accuracy_table,
    calibration_table,
    class_table,
)
from spacy_distsem.classes.taught.slips import find_slips, label_variants
from spacy_distsem.classes.taught.suggestions import lottery, random_sample, suggest
from spacy_distsem.commands.result import Result
from spacy_distsem.core.coded import Positions
from spacy_distsem.core.wording import counted, listed
from spacy_distsem.corpus.uses import Uses

_FEW_ROWS = 50
_QUOTED_TOKENS = 8


def describe_teaching(
    teaching: Teaching, uses: Uses, typed: list[str], lines: Sequence[int], *, suggestions: int
) -> Result[Classes]:
    """Scores, slips and suggestions. `typed` and `lines` are the uses' labels and lines on file."""
    classes = teaching.classes
    counts = Counter(classes.labels[label] for label in teaching.truth.tolist())
    coded = np.isin(np.arange(len(uses)), teaching.rows)
    order = lottery(uses)
    result: Result[Classes] = Result(command="teach", value=classes)
    result.figures = {"coded_rows": len(teaching.rows), "k": len(classes.labels)}
    result.summary.append(
        f"Learned {counted(len(classes.labels), 'class')} from "
        f"{counted(len(teaching.rows), 'coded row')} of {len(uses):,}."
    )
    _add_scores(result, teaching, random_sample(order, coded), complete=bool(coded[order].all()))

    slips = find_slips(teaching, uses, typed)
    rows = np.array([slip.row for slip in slips], np.int64)
    result.tables["slips"] = _quote(uses, rows, lines).assign(
        label=[typed[row] for row in rows.tolist()],
        likely=[slip.likely for slip in slips],
        reason=[slip.reason for slip in slips],
    )
    rows, is_random = suggest(classes, uses, order, coded, suggestions)
    guesses = classes.tag(uses.take(rows))
    # Random rows will test the model, so its guess must not sway whoever codes them.
    result.tables["suggestions"] = _quote(uses, rows, lines).assign(
        guess=np.where(is_random, "", np.array(guesses.labels.tolist(), object)),
        confidence=np.where(is_random, np.nan, np.array(guesses.confidence, float).round(3)),
        reason=np.where(is_random, "random", "informative"),
    )
    result.shown = ["suggestions", "slips", *(["accuracy"] if "accuracy" in result.tables else [])]
    if slips:
        result.summary.append(
            f"Check {counted(len(slips), 'possible slip')}. No label was changed."
        )
    if len(rows):
        result.summary.append(
            f"Next, code the {counted(len(rows), 'suggested row')} and teach again. The random "
            "ones keep the accuracy estimate fair."
        )

    if merged := sorted({typed[row] for row in teaching.rows.tolist()} - set(classes.labels)):
        result.doubts.append(
            f"These labels were learned under their commoner spelling: {listed(map(repr, merged))}."
        )
    if variants := label_variants(counts):
        pairs = listed(f"{label!r} and {usual!r}" for label, usual in variants.items())
        result.doubts.append(f"These labels look alike, but count as different classes: {pairs}.")
    if single := [label for label, count in counts.items() if count == 1]:
        result.doubts.append(
            f"Only one row was coded as {listed(map(repr, single))}. Such a class is seldom "
            "assigned, and cannot be checked."
        )
    if not set(counts).issuperset(classes.labels):
        result.summary.append("The lexicon's labels are classes too, since your rows use them.")
    elif classes.describer.lexicon is not None:
        result.summary.append("The lexicon served as a clue; every class is one that you coded.")
    words = uses.nodes.take(order)
    space = classes.describer.space
    if unknown := [word for word in words.values if not all(map(space.__contains__, word.split()))]:
        result.doubts.append(
            f"The space lacks {counted(len(unknown), 'word')} of {len(words.values):,}, where the "
            f"tag rests on spelling, dictionaries and context: {listed(unknown)}."
        )
    return result


def _add_scores(
    result: Result[Classes], teaching: Teaching, sample: Positions | None, *, complete: bool
) -> None:
    if teaching.chances is None:
        result.figures |= {"accuracy": None, "kappa": None}
        result.doubts.append(
            "All coded rows are from one sentence, so accuracy cannot be estimated. Code more."
        )
        return
    scored = np.arange(len(teaching.rows))
    if sample is not None:
        scored = np.searchsorted(teaching.rows, sample)
    chances, truth = teaching.chances[scored], teaching.truth[scored]
    table = accuracy_table(chances, truth, teaching.baseline[scored], teaching.seen[scored])
    overall, seen, unseen = table.to_dict("records")
    result.tables |= {
        "accuracy": table,
        "classes": class_table(teaching.chances, teaching.truth, teaching.classes.labels),
        "calibration": calibration_table(chances, truth),
    }
    result.figures |= {name: overall[name] for name in ("accuracy", "kappa", "baseline")} | {
        "accuracy_interval": [overall["low"], overall["high"]],
        "seen_accuracy": seen["accuracy"],
        "unseen_accuracy": unseen["accuracy"],
        "calibration_error": calibration_error(chances.max(1), chances.argmax(1) == truth),
        "scored_rows": len(scored),
        "scored_on": "all coded rows" if sample is None else "random rows",
    }
    which = "coded rows" if sample is None else "rows that were suggested at random"
    result.summary.append(
        f"On the {len(scored):,} {which}, cross-validated accuracy is {overall['accuracy']:.2f} "
        f"(95% interval {overall['low']:.2f} to {overall['high']:.2f}) and κ is "
        f"{overall['kappa']:.2f}. Giving each word its commonest label scores "
        f"{overall['baseline']:.2f}."
    )
    if sample is None and not complete:
        result.doubts.append(
            "The estimate holds for the uncoded rows only if the coded ones are typical of them. "
            "Once you have coded the suggested rows, it rests on a random sample."
        )
    if len(scored) < _FEW_ROWS:
        result.doubts.append(f"With {counted(len(scored), 'row')} to score, the estimate is rough.")


def _quote(uses: Uses, rows: Positions, lines: Sequence[int]) -> pd.DataFrame:
    quoted = uses.take(rows).lines(_QUOTED_TOKENS)
    numbers = {"row": rows, "line": np.array([lines[row] for row in rows.tolist()], np.int64)}
    return pd.DataFrame(
        {**numbers, "left": quoted.left, "node": quoted.node, "right": quoted.right}
    )


def describe_lexicon(classes: LexiconClasses) -> Result[Classes]:
    """What a lexicon holds, and how well it extends to other words."""
    lexicon = classes.lexicon
    examples = list(map(", ".join, classes.typical_words(5)))
    entries = np.bincount(lexicon.shares.indices)
    table = pd.DataFrame({"class": lexicon.labels, "entries": entries, "examples": examples})
    summary = [f"Learned {counted(len(table), 'class')} from {len(lexicon):,} lexicon entries."]
    if classes.extension_accuracy is not None:
        summary.append(
            "An unlisted word takes the class of its nearest listed words. Tried on listed words, "
            f"that gives their first label {classes.extension_accuracy:.0%} of the time."
        )
    doubts = [
        "Without coded rows, accuracy on your data is unknown, and the confidence for listed words "
        "is only a guide. Code some rows and give their table too."
    ]
    if len(table) == 1:
        doubts.append("The lexicon has one class only, so only the words that it lists are tagged.")
    return Result(
        command="teach",
        value=classes,
        summary=summary,
        doubts=doubts,
        figures={
            "k": len(table),
            "entries": len(lexicon),
            "extension_accuracy": classes.extension_accuracy,
        },
        tables={"classes": table.sort_values("entries", ascending=False, ignore_index=True)},
        shown=["classes"],
    )
