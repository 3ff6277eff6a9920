"""Score spaces on word analogies."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd

from spacy_distsem.commands import options
from spacy_distsem.commands.command import Command, Result
from spacy_distsem.commands.phrasing import vectors_named
from spacy_distsem.commands.run import Run, described, named_spaces
from spacy_distsem.core.defaults import ANALOGY_VOCABULARY
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.options import Option
from spacy_distsem.core.results import Record
from spacy_distsem.core.wording import counted, listed
from spacy_distsem.evaluation.analogy import answer_analogies, read_analogies
from spacy_distsem.reporting import charts
from spacy_distsem.reporting.charts import pick
from spacy_distsem.reporting.figures import Figure
from spacy_distsem.vectors.health import require_usable

_FULL_ENOUGH = 0.9


def _methods(record: Record) -> str:
    scores = record.tables["scores"]
    totals = (
        f"{row['accuracy']:.1%} of {row['answered']:,} for {vectors_named(row['space'])}"
        for row in scores[scores["part"] == "total"].to_dict("records")
    )
    return (
        "Analogy questions (Mikolov et al. 2013a) were answered if all four words were known. The "
        f"right answers were {', and '.join(totals)}."
    )


def _charts(record: Record) -> Iterator[Figure]:
    scores = pick(record.tables["sections"], name="section", value="accuracy", group="space")
    spec = charts.intervals(scores.dropna(), "Accuracy")
    yield Figure("analogies", "Accuracy on each kind of analogy", "", spec)


@Command(title="Analogies", methods=_methods, charts=_charts, reads=["encoding"])
def evaluate_analogy(
    run: Run,
    space: options.Spaces,
    *,
    data: Annotated[str | Path, Option("Four words a line, under headings such as `: family`.")],
    vocabulary: Annotated[
        int, Option("Use only so many of the commonest words.", least=4)
    ] = ANALOGY_VOCABULARY,
    method: options.NoMethod = None,
    output: options.RecordOutput = None,
) -> Result[pd.DataFrame]:
    """Score semantic and syntactic analogies: man is to king as woman is to what?

    A section whose name starts with `gram` or `synt` is syntactic, and any other semantic. Without
    a syntactic section, only the total is given.

    Example: `distsem evaluate analogy my_space --data questions-words.txt`

    Returns:
        The first space's `accuracy`, `semantic`, `syntactic` and `coverage` as figures. In
        `value` and the table `scores`: space, part (semantic, syntactic, total), questions,
        answered, correct, accuracy, coverage. `sections` has the same for each section.
    """
    options.refuse_method(method)
    sources = named_spaces(space)
    run.reads(data)
    analogies = read_analogies(data, encoding=run.reading.encoding)
    parts = np.where(analogies.is_syntactic, "syntactic", "semantic")
    answers, unknown = [], {}
    for name, source in sources.items():
        loaded = run.space(source)
        require_usable(loaded, analogies.words.values)
        unknown[name] = [w for w in analogies.words.values if not 0 <= loaded.find(w) < vocabulary]
        asked, correct = answer_analogies(loaded, analogies, vocabulary=vocabulary)
        if not asked.any():
            raise DistsemError(
                f"{name} lacks a word of every question ({listed(unknown[name])}). Give a larger "
                "space, or other questions."
            )
        outcome = {"section": analogies.sections, "answered": asked, "correct": correct}
        answers.append(pd.DataFrame({"space": name, "part": parts, **outcome}))
    with_totals = [rows for each in answers for rows in (each, each.assign(part="total"))]
    scores = _tally(pd.concat(with_totals), "part")
    if not analogies.is_syntactic.any():
        # Nothing says that a user's own sections, such as plurals, are semantic.
        scores = scores[scores["part"] == "total"].reset_index(drop=True)
    totals = scores[scores["part"] == "total"].to_dict("records")
    first = scores[scores["space"] == totals[0]["space"]].set_index("part")["accuracy"]

    summary = [
        f"{row['space']}: {row['accuracy']:.1%} right, of the {row['answered']:,} that it could "
        f"answer among {counted(row['questions'], 'question')}."
        for row in totals
    ]
    details = [f"Not in {name}: {listed(lacks)}." for name, lacks in unknown.items() if lacks]
    doubts = [
        f"{row['space']} could answer only {row['coverage']:.0%} of the questions. Counting the "
        f"rest as wrong, it scores {row['correct'] / row['questions']:.1%}."
        for row in totals
        if row["coverage"] < _FULL_ENOUGH
    ]
    common = np.all([each["answered"] for each in answers], axis=0)
    if any(row["answered"] > common.sum() for row in totals):
        doubt = "The spaces answered different questions, so their accuracies cannot be compared."
        if common.any():
            shares = (f"{x['space'][0]} {x['correct'][common].mean():.1%}" for x in answers)
            doubt += f" On the {common.sum():,} that all answered: {', '.join(shares)}."
        doubts.append(doubt)
    return Result(
        question=f"How many of the analogies in {described(data)} do the vectors solve?",
        value=scores,
        answers=summary,
        details=details,
        doubts=doubts,
        figures={
            "accuracy": totals[0]["accuracy"],
            "semantic": first.get("semantic"),
            "syntactic": first.get("syntactic"),
            "coverage": totals[0]["coverage"],
            "unknown": sorted(set().union(*unknown.values())),
        },
        tables={"scores": scores, "sections": _tally(pd.concat(answers), "section")},
        shown=["scores"],
        settings={"spaces": list(sources)},
    )


def _tally(answers: pd.DataFrame, by: str) -> pd.DataFrame:
    table = answers.groupby(["space", by], sort=False, as_index=False).agg(
        questions=("answered", "size"), answered=("answered", "sum"), correct=("correct", "sum")
    )
    table["accuracy"] = table["correct"] / table["answered"]
    table["coverage"] = table["answered"] / table["questions"]
    return table
