"""Score a method by how well it learns made-up words from a few sentences."""

from pathlib import Path
from typing import Annotated

import pandas as pd

from spacy_distsem.commands import options
from spacy_distsem.commands.backgrounds import open_learner
from spacy_distsem.commands.command import Command, Result
from spacy_distsem.commands.phrasing import applying, learning_method
from spacy_distsem.commands.run import Run, described
from spacy_distsem.core.defaults import SEED
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.estimates import estimate_of
from spacy_distsem.core.options import Option
from spacy_distsem.core.results import Record
from spacy_distsem.core.wording import counted, listed
from spacy_distsem.evaluation.chimeras import probe_correlation, read_chimeras
from spacy_distsem.evaluation.definitions import learn_items
from spacy_distsem.reporting import term_figures
from spacy_distsem.stats.intervals import mean_estimate


def _methods(record: Record) -> str:
    return (
        f"Vectors for {counted(record.figures['scored'], 'made-up word')} were learned from a few "
        f"sentences each with {learning_method(record)} (the chimera task, Lazaridou et al. 2017). "
        "Their cosines with probe words had a mean Spearman's ρ with human ratings of "
        f"{estimate_of(record.figures, 'spearman'):.3f}."
    )


@Command(title="Chimeras", methods=_methods, charts=term_figures.chimeras, reads=["encoding"])
def evaluate_chimeras(
    run: Run,
    space: options.Space,
    *,
    data: Annotated[
        str | Path,
        Option("An id, sentences, probes and ratings on each line."),
    ],
    method: options.FewShot = None,
    params: options.Params = None,
    map_corpus: options.MapCorpus = None,
    output: options.RecordOutput = None,
    seed: options.Seed = SEED,
) -> Result[pd.DataFrame]:
    """Test how well a method learns made-up words from a few sentences, against human ratings.

    Example: `distsem evaluate chimeras en --data chimeras.txt --method nonce2vec`

    Returns:
        The figures `spearman` (the mean over chimeras), `low` and `high` (its 95% interval). In
        `value` and the table `chimeras`: id, sentences, spearman.
    """
    run.reads(data)
    chimeras = read_chimeras(data, encoding=run.reading.encoding)
    learner = open_learner(run, space, method, params, map_corpus, seed)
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
    rho = mean_estimate(scored, lowest=-1)
    unknown = sorted({probe for each in chimeras for probe in each.probes if probe not in loaded})
    return Result(
        value=table,
        question=f"How well does {learner.method} learn the made-up words of {described(data)}?",
        answers=[
            f"{learner.method}: mean Spearman's rho {rho:.3f} on {len(scored):,} of "
            f"{counted(len(table), 'chimera')}."
        ],
        doubts=applying({f"Skipped the probes not in the space: {listed(unknown)}.": unknown}),
        figures={"spearman": rho.value, "low": rho.low, "high": rho.high}
        | {"scored": len(scored), "unknown": unknown},
        tables={"chimeras": table},
        settings=learner.in_effect(),
    )
