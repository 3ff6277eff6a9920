"""Score spaces against human ratings of word pairs."""

import math
from pathlib import Path

import numpy as np
import pandas as pd

from spacy_distsem.commands.inputs import check_output, input_hashes
from spacy_distsem.commands.result import Result
from spacy_distsem.commands.spaces import SpaceSources, named_spaces, space_paths
from spacy_distsem.core.wording import counted, listed
from spacy_distsem.evaluation.similarity import pair_cosines, read_pairs, spearman
from spacy_distsem.language.keys import word_key
from spacy_distsem.tables.reading import TableSource
from spacy_distsem.vectors.health import require_usable
from spacy_distsem.vectors.loading import load_space

_FULL_ENOUGH = 0.9


def evaluate_similarity(
    space: SpaceSources,
    *,
    data: TableSource,
    output: str | Path | None = None,
    encoding: str | None = None,
) -> Result[pd.DataFrame]:
    """Correlate cosines with ratings, over the pairs that every given space knows.

    Args:
        space: One space, or a list or a mapping by name.
        data: Two words and a rating on each line, as in MEN, SimLex-999 and WordSim-353.
        output: A file for the result as JSON.

    Returns:
        The first space's `spearman` and `coverage` as figures. In `value` and the table `scores`:
        space, spearman, low, high (a 95% interval), pairs, coverage (the share of all pairs that
        this space knows). `pairs` has space, word1, word2, rating, cosine.
    """
    sources = named_spaces(space)
    inputs = [space_paths(*sources.values()), data]
    check_output(output, *inputs)
    pairs = read_pairs(data, encoding=encoding)
    words = list(dict.fromkeys(pairs.first + pairs.second))
    cosines, unknown = {}, {}
    for name, source in sources.items():
        loaded = load_space(source)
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

    summary = [
        f"{name}: Spearman's rho is {rho:.3f}"
        + ("" if math.isnan(low) else f" (95% interval {low:.3f} to {high:.3f})")
        + f" on {scored:,} of {counted(len(common), 'pair')}."
        for name, rho, low, high, *_ in scores.itertuples(index=False)
    ]
    summary += [f"Not in {name}: {listed(lacks)}." for name, lacks in unknown.items() if lacks]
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
        command="evaluate similarity",
        value=scores,
        summary=summary,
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
        inputs=input_hashes(*inputs),
    ).keep_as(output)
