"""Score a method by how well it learns made-up words from a few sentences."""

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
from spacy_distsem.evaluation.chimeras import probe_correlation, read_chimeras
from spacy_distsem.evaluation.definitions import learn_items
from spacy_distsem.stats.intervals import interval_text, mean_interval
from spacy_distsem.terms.parameters import ParamsSource
from spacy_distsem.vectors.loading import SpaceSource


def evaluate_chimeras(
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
    """Learn each chimera, and correlate its cosines to probe words with people's ratings.

    Args:
        data: On each line an id, sentences separated by `@@` with `___` for the word, probes and
            their ratings.
        method, params, map_corpus: As for `learn`.

    Returns:
        The figures `spearman` (the mean over chimeras), `low` and `high` (its 95% interval). In
        `value` and the table `chimeras`: id, sentences, spearman.
    """
    inputs = [space_paths(space), data, params, map_corpus]
    check_output(output, *inputs)
    chimeras = read_chimeras(data, encoding=encoding)
    learner, doubts = open_learner(space, method, params, map_corpus, encoding, seed)
    loaded = learner.background.space
    vectors = learn_items(learner, chimeras, named=False)
    table = pd.DataFrame(
        [
            (chimera.word, len(chimera.sentences), probe_correlation(loaded, chimera, vector))
            for chimera, vector in zip(chimeras, vectors, strict=True)
        ],
        columns=["id", "sentences", "spearman"],
    )
    scored = table["spearman"].dropna()
    if not len(scored):
        raise DistsemError(
            f"None of the {counted(len(table), 'chimera')} in {data} has three probes that the "
            "space knows. Give another space, or other data."
        )
    rho, low, high = mean_interval(scored, lowest=-1)
    unknown = sorted({probe for each in chimeras for probe in each.probes if probe not in loaded})
    if unknown:
        doubts.append(f"Skipped the probes not in the space: {listed(unknown)}.")
    return Result(
        command="evaluate chimeras",
        value=table,
        summary=[
            f"{learner.method}: mean Spearman's rho {rho:.3f} "
            f"({interval_text(low, high, 'chimeras')}) on {len(scored):,} of "
            f"{counted(len(table), 'chimera')}."
        ],
        doubts=doubts,
        figures={"spearman": rho, "low": low, "high": high}
        | {"scored": len(scored), "unknown": unknown},
        tables={"chimeras": table},
        settings={"space": name_of(space)} | learner.in_effect(),
        inputs=input_hashes(*inputs),
    ).keep_as(output)
