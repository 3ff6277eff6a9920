"""Score spaces against human ratings of word pairs."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
import pandas as pd

from spacy_distsem.commands import options
from spacy_distsem.commands.command import Command, Result
from spacy_distsem.commands.phrasing import vectors_named
from spacy_distsem.commands.run import Run, described, named_spaces
from spacy_distsem.core.estimates import Estimate, estimate_of
from spacy_distsem.core.options import Option
from spacy_distsem.core.results import Record
from spacy_distsem.core.wording import counted, listed
from spacy_distsem.evaluation.similarity import pair_cosines, read_pairs, spearman
from spacy_distsem.language.keys import word_key
from spacy_distsem.reporting import charts
from spacy_distsem.reporting.charts import pick
from spacy_distsem.reporting.figures import MOST_DOTS, Figure
from spacy_distsem.tables.reading import TableSource
from spacy_distsem.vectors.health import require_usable

_FULL_ENOUGH = 0.9


def _methods(record: Record) -> str:
    scores = (
        f"{estimate_of(row, 'spearman'):.3f} for {vectors_named(row['space'])}"
        for row in record.tables["scores"].to_dict("records")
    )
    return (
        f"On {counted(record.figures['scored'], 'word pair')}, Spearman's ρ between cosines and "
        f"human ratings was {', and '.join(scores)}."
    )


def _charts(record: Record) -> Iterator[Figure]:
    scores = pick(record.tables["scores"], name="space", value="spearman", low="low", high="high")
    spec = charts.intervals(scores, "Spearman's ρ", reference=0)
    yield Figure("similarity", "Correlation with human ratings", "With 95% intervals.", spec)
    pairs = record.tables["pairs"].dropna()
    note = f"A sample of {MOST_DOTS:,} pairs." if len(pairs) > MOST_DOTS else ""
    pairs = pairs.sample(min(len(pairs), MOST_DOTS), random_state=0).sort_index()
    dots = pick(pairs, x="rating", y="cosine", group="space")
    spec = charts.scatter(
        dots.assign(name=pairs["word1"] + ", " + pairs["word2"]), ("Rating", "Cosine")
    )
    yield Figure("pairs", "Cosines against ratings", note, spec)


@Command(title="Similarity", methods=_methods, charts=_charts, reads=["encoding"])
def evaluate_similarity(
    run: Run,
    space: options.Spaces,
    *,
    data: Annotated[TableSource, Option("Two words and a rating on each line.")],
    method: options.NoMethod = None,
    output: options.RecordOutput = None,
) -> Result[pd.DataFrame]:
    """Correlate cosines with human ratings of word pairs, such as MEN or SimLex-999.

    Several spaces are scored on the pairs that all of them know.

    Example: `distsem evaluate similarity my_space en --data simlex999.txt`

    Returns:
        The first space's `spearman` and `coverage` as figures. In `value` and the table `scores`:
        space, spearman, low, high (a 95% interval), pairs, coverage (the share of all pairs that
        this space knows). `pairs` has space, word1, word2, rating, cosine.
    """
    sources = named_spaces(space)
    options.refuse_method(method)
    run.reads(data)
    pairs = read_pairs(data, encoding=run.reading.encoding)
    words = list(dict.fromkeys(pairs.first + pairs.second))
    cosines, unknown = {}, {}
    for name, source in sources.items():
        loaded = run.space(source)
        require_usable(loaded, words)
        cosines[name] = pair_cosines(loaded, pairs)
        unknown[name] = [word for word in words if word not in loaded]
    common = np.all(np.isfinite(list(cosines.values())), axis=0)
    scored = int(common.sum())
    scores = pd.DataFrame(
        [
            (name, *spearman(np.where(common, each, np.nan), pairs.ratings), scored, coverage)
            for name, each in cosines.items()
            for coverage in [np.isfinite(each).mean()]
        ],
        columns=["space", "spearman", "low", "high", "pairs", "coverage"],
    )
    rated = pd.DataFrame({"word1": pairs.first, "word2": pairs.second, "rating": pairs.ratings})
    listing = pd.concat(
        [rated.assign(space=name, cosine=each.round(6)) for name, each in cosines.items()]
    )[["space", *rated.columns, "cosine"]]

    answers = [
        f"{name}: Spearman's rho is {Estimate(rho, low, high):.3f} on {scored:,} of "
        f"{counted(len(common), 'pair')}."
        for name, rho, low, high, *_ in scores.itertuples(index=False)
    ]
    details = [f"Not in {name}: {listed(lacks)}." for name, lacks in unknown.items() if lacks]
    doubts = []
    if common.mean() < _FULL_ENOUGH:
        doubts.append(
            f"Only {common.mean():.0%} of the pairs could be scored, so the figure cannot be "
            "compared with published ones."
        )
    # Published sets repeat a pair or two, which does no harm.
    distinct = len(
        {frozenset(map(word_key, pair)) for pair in zip(pairs.first, pairs.second, strict=True)}
    )
    if distinct < _FULL_ENOUGH * len(common):
        doubts.append(
            f"The {len(common):,} rows hold only {counted(distinct, 'different pair')}. Each row "
            "was scored, so the interval is too narrow. Give each pair once, with its mean rating."
        )
    first = scores.iloc[0]
    return Result(
        question=f"Do cosines agree with the human ratings in {described(data)}?",
        value=scores,
        answers=answers,
        details=details,
        doubts=doubts,
        figures={
            "spearman": float(first["spearman"]),
            "coverage": float(first["coverage"]),
            "pairs": len(common),
            "scored": scored,
            "unknown": sorted(set().union(*unknown.values())),
        },
        tables={"scores": scores, "pairs": listing.reset_index(drop=True)},
        shown=["scores"],
        settings={"spaces": list(sources)},
    )
