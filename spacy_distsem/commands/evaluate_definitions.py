"""Score a method by how well it learns known words from their definitions."""

from pathlib import Path
from typing import Annotated

import pandas as pd

from spacy_distsem.commands import options
from spacy_distsem.commands.backgrounds import open_learner
from spacy_distsem.commands.command import Command, Result
from spacy_distsem.commands.phrasing import learning_method
from spacy_distsem.commands.run import Run, described
from spacy_distsem.core.defaults import SEED
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.estimates import estimate_of
from spacy_distsem.core.options import Option
from spacy_distsem.core.results import Record
from spacy_distsem.core.wording import counted, listed
from spacy_distsem.evaluation.definitions import ranks_of, read_definitions, relearn
from spacy_distsem.reporting import term_figures
from spacy_distsem.stats.intervals import mean_estimate


def _methods(record: Record) -> str:
    return (
        f"Vectors for {counted(record.figures['scored'], 'word')} were learned from one sentence "
        f"each with {learning_method(record)} (the definitional task, Herbelot and Baroni 2017). "
        "The mean reciprocal rank of their true vectors was "
        f"{estimate_of(record.figures, 'mrr'):.3f}."
    )


@Command(title="Definitions", methods=_methods, charts=term_figures.definitions, reads=["encoding"])
def evaluate_definitions(
    run: Run,
    space: options.Space,
    *,
    data: Annotated[
        str | Path,
        Option("On each line a word, a tab, and its definition with `___` for the word."),
    ],
    method: options.FewShot = None,
    params: options.Params = None,
    map_corpus: options.MapCorpus = None,
    output: options.RecordOutput = None,
    seed: options.Seed = SEED,
) -> Result[pd.DataFrame]:
    """Test how well a method learns known words anew, each from its definition alone.

    Example: `distsem evaluate definitions en --data definitions.txt --method nonce2vec`

    Returns:
        The figures `mrr`, `low` and `high` (its 95% interval) and `median_rank`. In `value` and
        the table `words`: word, rank.
    """
    run.reads(data)
    given = read_definitions(data, encoding=run.reading.encoding)
    learner = open_learner(run, space, method, params, map_corpus, seed)
    loaded = learner.background.space
    known = [definition for definition in given if definition.word in loaded]
    unknown = [definition.word for definition in given if definition.word not in loaded]
    if not known:
        raise DistsemError(
            f"The space knows none of the {counted(len(given), 'word')} defined in {data}. Give "
            "another space, or other data."
        )
    words = [definition.word for definition in known]
    ranks = ranks_of(loaded, relearn(learner, known), loaded.rows(words))
    table = pd.DataFrame({"word": words, "rank": ranks})
    mrr = mean_estimate(1 / table["rank"], lowest=0)
    median = table["rank"].median()
    doubts = [
        "Ranks depend on the space's size, and a space trained on Wikipedia has seen some of these "
        "definitions. Compare methods on one space, not with published figures."
    ]
    if unknown:
        doubts.append(
            f"Skipped {counted(len(unknown), 'word')} not in the space: {listed(unknown)}."
        )
    return Result(
        question=f"How well does {learner.method} learn the words defined in {described(data)}?",
        value=table,
        answers=[
            f"{learner.method}: mean reciprocal rank {mrr:.3f} on "
            f"{counted(len(table), 'word')}. "
            f"The median rank is {median:,.0f} of {len(loaded):,}."
        ],
        doubts=doubts,
        figures={"mrr": mrr.value, "low": mrr.low, "high": mrr.high, "median_rank": median}
        | {"scored": len(table), "unknown": unknown},
        tables={"words": table},
        settings=learner.in_effect(),
    )
