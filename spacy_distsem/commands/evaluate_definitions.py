"""Score a method by how well it learns known words from their definitions."""

from pathlib import Path

import pandas as pd

from spacy_distsem.commands.backgrounds import open_learner
from spacy_distsem.commands.inputs import check_output, input_hashes, name_of
from spacy_distsem.commands.result import Result
from spacy_distsem.commands.spaces import space_paths
from spacy_distsem.core.defaults import SEED, FewShotMethod
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.wording import counted, listed
from spacy_distsem.corpus.sources import CorpusSource
from spacy_distsem.evaluation.definitions import ranks_of, read_definitions, relearn
from spacy_distsem.stats.intervals import interval_text, mean_interval
from spacy_distsem.terms.parameters import ParamsSource
from spacy_distsem.vectors.loading import SpaceSource


def evaluate_definitions(
    space: SpaceSource,
    *,
    data: str | Path,
    method: FewShotMethod | None = None,
    params: ParamsSource | None = None,
    map_corpus: CorpusSource | None = None,
    output: str | Path | None = None,
    encoding: str | None = None,
    seed: int = SEED,
) -> Result[pd.DataFrame]:
    """Hide each word, learn it from one sentence, and rank its true vector among all words.

    Args:
        data: A word and its definition on each line, with `___` where the word stands.
        method, params, map_corpus: As for `learn`.

    Returns:
        The figures `mrr`, `low` and `high` (its 95% interval) and `median_rank`. In `value` and
        the table `words`: word, rank.
    """
    inputs = [space_paths(space), data, params, map_corpus]
    check_output(output, *inputs)
    given = read_definitions(data, encoding=encoding)
    learner, doubts = open_learner(space, method, params, map_corpus, encoding, seed)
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
    mrr, low, high = mean_interval(1 / table["rank"], lowest=0)
    median = table["rank"].median()
    doubts += [
        "Ranks depend on the space's size, and a space trained on Wikipedia has seen some of these "
        "definitions. Compare methods on one space, not with published figures."
    ]
    if unknown:
        doubts.append(
            f"Skipped {counted(len(unknown), 'word')} not in the space: {listed(unknown)}."
        )
    return Result(
        command="evaluate definitions",
        value=table,
        summary=[
            f"{learner.method}: mean reciprocal rank {mrr:.3f} "
            f"({interval_text(low, high, 'words')}) on {counted(len(table), 'word')}. "
            f"The median rank is {median:,.0f} of {len(loaded):,}."
        ],
        doubts=doubts,
        figures={"mrr": mrr, "low": low, "high": high, "median_rank": median}
        | {"scored": len(table), "unknown": unknown},
        tables={"words": table},
        settings={"space": name_of(space)} | learner.in_effect(),
        inputs=input_hashes(*inputs),
    ).keep_as(output)
