"""Score spaces on word analogies."""

from pathlib import Path

import numpy as np
import pandas as pd

from spacy_distsem.commands.inputs import check_output, input_hashes
from spacy_distsem.commands.result import Result
from spacy_distsem.commands.spaces import SpaceSources, named_spaces, space_paths
from spacy_distsem.core.defaults import ANALOGY_VOCABULARY
from spacy_distsem.core.errors import DistsemError, require_at_least
from spacy_distsem.core.wording import counted, listed
from spacy_distsem.evaluation.analogy import answer_analogies, read_analogies
from spacy_distsem.vectors.health import require_usable
from spacy_distsem.vectors.loading import load_space

_FULL_ENOUGH = 0.9


def evaluate_analogy(
    space: SpaceSources,
    *,
    data: str | Path,
    vocabulary: int = ANALOGY_VOCABULARY,
    output: str | Path | None = None,
    encoding: str | None = None,
) -> Result[pd.DataFrame]:
    """Answer `a` is to `b` as `c` is to what, for the questions whose four words a space knows.

    Args:
        space: One space, or a list or a mapping by name.
        data: Four words a line, under headings such as `: family`. A section whose name starts
            with `gram` or `synt` is syntactic, and any other semantic. Without a syntactic
            section, only the total is given.
        vocabulary: Only so many of the commonest words are asked about or given as answers.
        output: A file for the result as JSON.

    Returns:
        The first space's `accuracy`, `semantic`, `syntactic` and `coverage` as figures. In
        `value` and the table `scores`: space, part (semantic, syntactic, total), questions,
        answered, correct, accuracy, coverage. `sections` has the same for each section.
    """
    require_at_least(4, vocabulary=vocabulary)
    sources = named_spaces(space)
    inputs = [space_paths(*sources.values()), data]
    check_output(output, *inputs)
    analogies = read_analogies(data, encoding=encoding)
    parts = np.where(analogies.is_syntactic, "syntactic", "semantic")
    answers, unknown = [], {}
    for name, source in sources.items():
        loaded = load_space(source)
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
    summary += [f"Not in {name}: {listed(lacks)}." for name, lacks in unknown.items() if lacks]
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
        command="evaluate analogy",
        value=scores,
        summary=summary,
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
        settings={"spaces": list(sources), "vocabulary": vocabulary},
        inputs=input_hashes(*inputs),
    ).keep_as(output)


def _tally(answers: pd.DataFrame, by: str) -> pd.DataFrame:
    table = answers.groupby(["space", by], sort=False, as_index=False).agg(
        questions=("answered", "size"), answered=("answered", "sum"), correct=("correct", "sum")
    )
    table["accuracy"] = table["correct"] / table["answered"]
    table["coverage"] = table["answered"] / table["questions"]
    return table
