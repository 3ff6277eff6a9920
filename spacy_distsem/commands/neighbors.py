"""List words' nearest neighbours, in one space or several."""

from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated

import pandas as pd

from spacy_distsem.commands import options
from spacy_distsem.commands.command import Command, Result
from spacy_distsem.commands.phrasing import WITHOUT_REGISTER, learned_notes, vectors_named
from spacy_distsem.commands.run import Run, SpaceSources, named_spaces
from spacy_distsem.core.defaults import NEIGHBORS, RETRAININGS, SEED, SPACE
from spacy_distsem.core.errors import DistsemError, require_at_least
from spacy_distsem.core.options import Option
from spacy_distsem.core.results import Record
from spacy_distsem.core.wording import counted, listed
from spacy_distsem.corpus.sources import CorpusSource
from spacy_distsem.language.keys import word_key
from spacy_distsem.reporting.figures import check_figure_path, neighbor_figures, save_neighbor_plot
from spacy_distsem.terms.register import RANKED_APART, Neighborhoods
from spacy_distsem.vectors.health import require_distinct, require_language
from spacy_distsem.vectors.nearest import neighbor_map
from spacy_distsem.vectors.space import Space

_MOST_ON_MAP = 100
_FEW_USES = 20
_SUGGESTED_FROM = 100_000


def _methods(record: Record) -> str:
    settings = record.settings
    text = (
        f"Nearest neighbours in {' and in '.join(map(vectors_named, settings['spaces']))} were "
        "ranked by cosine, and plotted by the principal components of their cosine matrix "
        "(Desagulier 2019)."
    )
    if "runs" in settings:
        text += (
            f" A neighbour's stability is the share of {settings['runs']} retrainings on bootstrap "
            "samples of the corpus that kept it."
        )
    return text + WITHOUT_REGISTER * bool(record.figures.get("ranked_apart"))


@Command(
    title="Neighbours",
    methods=_methods,
    charts=lambda record: neighbor_figures(record.tables["neighbor_map"]),
    reads=["encoding"],
)
def neighbors(
    run: Run,
    words: Annotated[
        str | Iterable[str],
        Option("Words; put a multiword term in quotes.", "WORD...", typed=list[str], setting=False),
    ],
    *,
    space: Annotated[
        SpaceSources,
        Option(
            "A space folder, `en`, a vector file or a spaCy pipeline. Repeat it to set spaces side "
            "by side.",
            typed=list[str],
            setting=False,
        ),
    ] = SPACE,
    n: Annotated[int, Option("Neighbours for each word.", least=1, short="-n")] = NEIGHBORS,
    plot: Annotated[options.Place, options.plot("Draw them")] = None,
    retrain: Annotated[
        CorpusSource | None,
        Option(
            "The space's own corpus: retrain on samples of it, and report how stable each "
            "neighbour is. May be repeated.",
            "CORPUS",
            typed=list[Path],
        ),
    ] = None,
    runs: Annotated[int, Option("How many times to retrain.", least=2)] = RETRAININGS,
    output: options.RecordOutput = None,
    seed: options.Seed = SEED,
) -> Result[pd.DataFrame]:
    """List the words that are used most like the given ones.

    Example: `distsem neighbors ironic cold --space en --space my_space --plot neighbors.svg`

    Returns:
        In `value` and the table `neighbors`: word, space, rank, neighbor, cosine; with several
        spaces `spaces`, the number that list this neighbour; with `retrain`, `stability`.
        `neighbor_map` (word, space, neighbor, cosine, x, y, z) holds each word and up to 100
        neighbours, placed by PCA of their cosine matrix. `nearest to WORD` is for reading.
        In a space from `learn`, the learned terms are ranked apart (see `Neighborhoods`), in
        `learned terms nearest to WORD`: space, rank, term, cosine.
    """
    words = list(dict.fromkeys([words] if isinstance(words, str) else words))
    require_at_least(1, words=len(words))
    if plot is not None:
        check_figure_path(plot)
    spaces = {name: run.space(source) for name, source in named_spaces(space).items()}
    corpus = None if retrain is None else run.corpus(retrain)
    # `train --senses` puts a word's senses in its place.
    splits = [each.meta.get("senses", {}) for each in spaces.values()]
    asked = (
        key
        for word in words
        for split in splits
        for key in split.get(run.language.key(word), [word])
    )
    words = list(dict.fromkeys(asked))
    doubts = [doubt for name, each in spaces.items() for doubt in _doubts(name, each, words)]
    around = {name: Neighborhoods(each) for name, each in spaces.items()}
    found = [
        _look_up(w, name, around[name], n) for w in words for name, s in spaces.items() if w in s
    ]
    if not found:
        raise DistsemError(f"{' '.join(doubts)} Check the spelling, or give another --space.")
    table, points = (pd.concat(parts, ignore_index=True) for parts in zip(*found, strict=True))

    answers = [
        f"Nearest to {word} in {name}: {', '.join(rows['neighbor'].head(3))}."
        for (word, name), rows in table.groupby(["word", "space"], sort=False)
    ]
    summary = []
    for each in spaces.values():
        summary += learned_notes(each, [each.words[each.find(w)] for w in words if w in each])
    terms = _learned_terms(words, around, n)
    apart = any(each.is_term.any() for each in around.values())
    summary += [RANKED_APART] * apart
    if len(spaces) > 1:
        listings = table.groupby(["word", table["neighbor"].map(word_key)])
        table["spaces"] = listings["space"].transform("nunique")
        shared = (table["spaces"] == len(spaces)).mean()
        summary.append(
            f"{shared:.0%} of the neighbours are listed in every space. Compare ranks, not "
            "cosines: each space has its own scale."
        )
    if corpus is not None:
        from spacy_distsem.training.stability import neighbor_stability

        for name, each in spaces.items():
            keys = {word: each.words[each.find(word)] for word in words if word in each}
            shares = neighbor_stability(
                each, corpus, sorted({*keys.values()}), n=n, runs=runs, seed=seed
            )
            here = table[table["space"] == name]
            pairs = zip(here["word"].map(keys), here["neighbor"], strict=True)
            table.loc[here.index, "stability"] = [shares.get(pair, 0.0) for pair in pairs]
        summary.append(
            f"Stability is the share of {runs} retrainings, on resampled text, that keep a "
            f"neighbour among the nearest {n}. {(table['stability'] > 0.5).sum()} of "
            f"{counted(len(table), 'neighbour')} survive most of them."
        )
    if plot is not None:
        save_neighbor_plot(points, Path(plot))
    readable = _for_reading(table, len(spaces)) | terms
    return Result(
        question=f"Which words are used most like {listed(words)}?",
        value=table,
        answers=answers,
        details=summary,
        doubts=doubts,
        figures={
            "unknown": [word for word in words if all(word not in s for s in spaces.values())],
            "ranked_apart": apart,
        },
        tables={"neighbors": table, "neighbor_map": points, **readable},
        shown=list(readable),
        settings={"spaces": list(spaces)},
        unused=() if corpus else ("runs", "seed"),
    )


def _look_up(
    word: str, name: str, around: Neighborhoods, n: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """One word's neighbours, and its map."""
    space = around.space
    row = space.find(word)
    rows, cosines = around.words(row, n)
    others = [space.words[other] for other in rows]
    ranks = range(1, len(rows) + 1)
    rounded = cosines.astype(float).round(6)
    label = {"word": word, "space": name}
    table = pd.DataFrame({**label, "rank": ranks, "neighbor": others, "cosine": rounded})
    points = pd.DataFrame({**label, "neighbor": [word, *others], "cosine": [1.0, *rounded]})
    points = points.head(1 + _MOST_ON_MAP)
    points[["x", "y", "z"]] = neighbor_map(space, [row, *rows[:_MOST_ON_MAP]]).round(4)
    return table, points


def _learned_terms(
    words: list[str], spaces: dict[str, Neighborhoods], n: int
) -> dict[str, pd.DataFrame]:
    """For each word that is a learned term, the other terms that are nearest to it."""
    tables = {}
    for word in words:
        rows = [
            (name, rank, around.space.words[other], round(float(cosine), 6))
            for name, around in spaces.items()
            if (row := around.saved.find(word)) >= 0 and around.is_term[row]
            for rank, (other, cosine) in enumerate(zip(*around.terms(row, n), strict=True), 1)
        ]
        if rows:
            columns = ["space", "rank", "term", "cosine"]
            tables[f"learned terms nearest to {word}"] = pd.DataFrame(rows, columns=columns)
    return tables


def _doubts(name: str, space: Space, words: list[str]) -> list[str]:
    """Say which words are unknown or rare, having refused a space that is wrong for them."""
    require_language(space, words, (), None)
    rows = {word: row for word in words if (row := space.find(word)) >= 0}
    require_distinct(space, rows.values())
    doubts = []
    for word in words:
        if word not in rows:
            like = [w for w in space.words[:_SUGGESTED_FROM] if w[:1] == word_key(word)[:1]]
            close = get_close_matches(word_key(word), like, cutoff=0.8)
            hint = f" It has {listed(close)}." if close else ""
            doubts.append(f"{word!r} is not in {name}.{hint}")
        elif space.words[rows[word]] in space.meta.get("learned", ()):
            continue  # Its count is the background's, and its contexts are in the summary.
        elif space.counts is not None and (count := int(space.counts[rows[word]])) < _FEW_USES:
            doubts.append(
                f"{word!r} occurred only {counted(count, 'time')} in the corpus of {name}, so its "
                "neighbours are uncertain."
            )
    return doubts


def _for_reading(table: pd.DataFrame, spaces: int) -> dict[str, pd.DataFrame]:
    """A table for each word, with the spaces side by side as in Desagulier's Table 7."""
    tables = {}
    for word, rows in table.groupby("word", sort=False):
        columns = []
        for name, part in rows.groupby("space", sort=False):
            part = part.set_index("rank").filter(["neighbor", "cosine", "stability"])
            columns.append(part.add_prefix(f"{name}: ") if spaces > 1 else part)
        tables[f"nearest to {word}"] = pd.concat(columns, axis=1).reset_index()
    return tables
