"""Score spaces against an expert's network of terms, beside three baselines."""

from dataclasses import replace
from typing import Annotated, Any

import numpy as np
import pandas as pd

from spacy_distsem.commands import options
from spacy_distsem.commands.command import Command, Result
from spacy_distsem.commands.run import Run, described, named_spaces
from spacy_distsem.core.coded import Vectors
from spacy_distsem.core.defaults import MIN_CONTEXTS, MOST_NETWORK_TERMS, SEED, SIGNIFICANT, SPACE
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.estimates import estimate_of
from spacy_distsem.core.options import Option
from spacy_distsem.core.results import Record
from spacy_distsem.core.wording import counted, listed
from spacy_distsem.corpus.terms import Term, distinct_terms
from spacy_distsem.reporting import term_figures
from spacy_distsem.reporting.methods import joined
from spacy_distsem.tables.reading import TableSource
from spacy_distsem.terms import triplets as scoring
from spacy_distsem.terms.background import Background
from spacy_distsem.terms.blend import general_usage
from spacy_distsem.terms.learned import learned_entry
from spacy_distsem.terms.lists import read_network
from spacy_distsem.terms.network_scores import (
    BACKGROUND,
    NAMES,
    RANDOM,
    comparison_table,
    group_table,
    neighbor_table,
    score_table,
    term_table,
)
from spacy_distsem.terms.register import Neighborhoods
from spacy_distsem.vectors.health import require_distinct
from spacy_distsem.vectors.loading import SpaceSource
from spacy_distsem.vectors.space import Space

_FEW_TERMS = 20
_FEWEST_KNOWN = 0.5
_BASELINES = {
    BACKGROUND: "general vectors that never saw the corpus",
    NAMES: "the words that the terms' names share",
    RANDOM: "chance",
}


def _methods(record: Record) -> str:
    rows = record.tables["scores"].dropna(subset="accuracy").to_dict("records")
    spaces = record.settings["spaces"]
    own = (
        f"{estimate_of(r, 'accuracy'):.3f} for “{r['space']}”" for r in rows if r["space"] in spaces
    )
    baselines = (
        f"{row['accuracy']:.3f} for {_BASELINES[row['space']]}"
        for row in rows
        if row["space"] in _BASELINES
    )
    gains = joined(
        f"{estimate_of(row, 'difference'):+.3f} for “{row['space']}”"
        for row in record.tables["comparisons"].to_dict("records")
        if row["against"] == BACKGROUND
    )
    return (
        f"Vectors for {counted(record.figures['terms'], 'term')} were scored by how often a term "
        "is nearer to one of its own cluster in the network than to one of another (Meyer et al. "
        f"2019), over all {record.figures['triplets']:,} triplets, with intervals from a jackknife "
        f"over terms. Accuracy was {joined(own)}. The baselines were {joined(baselines)}."
    ) + bool(gains) * f" The difference from the general vectors was {gains}."


@Command(title="Network score", methods=_methods, charts=term_figures.network, reads=["encoding"])
def evaluate_network(
    run: Run,
    space: options.Spaces,
    *,
    network: Annotated[
        TableSource, Option("A table with `term,cluster`, or a column for each cluster.")
    ],
    output: options.RecordOutput = None,
    background: Annotated[
        SpaceSource | None,
        Option("The general space to beat.", shown="the one that `learn` used, or en"),
    ] = None,
    min_contexts: Annotated[
        int, Option("Leave out terms learned from fewer contexts.", least=1)
    ] = MIN_CONTEXTS,
    seed: options.Seed = SEED,
) -> Result[pd.DataFrame]:
    """Test whether terms lie nearest to those that experts put in their cluster.

    Scores stand beside three baselines: chance, words shared by the terms' names, and the
    background without the corpus. Several spaces are compared on the same terms. In a space from
    `learn`, only learned terms count.

    Example: `distsem evaluate network quine_terms --network network.csv`

    Returns:
        The first space's `accuracy`, `low`, `high` and `p_value` as figures. In `value` and the
        table `scores`, with the baselines as rows: space, accuracy (over all triplets), low, high
        (a 95% interval), p_value (by permutation), sampled (the paper's score), by_term (what
        that estimates), corpus_share. `comparisons` has space, against, difference, low, high.
        `clusters` and `relations` have group, terms, and a column for each space. `terms` has
        space, term, cluster, accuracy, contexts, corpus_share. `neighbors` has space, term, rank,
        neighbor, cosine, same_cluster, corpus_share, without the corpus's register (see
        `Neighborhoods`); `neighbors_as_scored` keeps it, as the scores and the paper do.
        `missing` has space, term, reason.
    """
    sources = named_spaces(space)
    if taken := sources.keys() & {BACKGROUND, NAMES, RANDOM, "group", "terms"}:
        sources = {f"{name} (space)" if name in taken else name: s for name, s in sources.items()}
    run.reads(network)
    net = read_network(network, encoding=run.reading.encoding)
    run.doubts += net.doubts
    if len(net.terms) > MOST_NETWORK_TERMS:
        raise DistsemError(
            f"The network has {len(net.terms):,} terms, and at most {MOST_NETWORK_TERMS:,} can be "
            "scored. Give a part of it."
        )
    spaces = {name: run.space(source) for name, source in sources.items()}
    net = replace(net, terms=distinct_terms(net.terms, run.lang))
    missing = pd.DataFrame(
        [
            (name, term.name, reason)
            for name, each in spaces.items()
            for term in net.terms
            if (reason := _why_missing(each, term, min_contexts))
        ],
        columns=["space", "term", "reason"],
    )
    lacking = list(dict.fromkeys(missing["term"]))
    terms = [term for term in net.terms if term.name not in set(lacking)]
    number = {term.name: place for place, term in enumerate(terms)}
    clusters, relations = (
        {group: [number[name] for name in names if name in number] for group, names in kind.items()}
        for kind in (net.clusters, net.relations)
    )
    clustered = sorted({member for members in clusters.values() for member in members})
    inside = np.ix_(clustered, clustered)
    related = scoring.related_pairs(list(clusters.values()), len(terms))[inside]
    sizes = related.sum(axis=1)
    if not (sizes * (len(sizes) - 1 - sizes)).any():
        raise DistsemError(
            f"Only {len(terms)} of the network's {len(net.terms)} terms can be scored, and a "
            f"triplet needs two from one cluster and one from another. Missing: {listed(lacking)}. "
            "Learn the network's terms first, with `distsem learn --terms NETWORK`."
        )

    cosines, distinctive = {}, {}
    for name, each in spaces.items():
        is_learned = "learned" in each.meta
        rows = each.rows(term.key if is_learned else term.name for term in terms)
        if not is_learned:
            require_distinct(each, rows.tolist())
        cosines[name] = scoring.cosine_matrix(each.vectors[rows])
        distinctive[name] = Neighborhoods(each).space.vectors[rows[clustered]]
    general, doubts = _general_usage(run, list(spaces.values()), terms, background)
    if general is not None:
        cosines[BACKGROUND] = scoring.cosine_matrix(general)
    cosines[NAMES] = scoring.name_cosines([term.key for term in terms])
    main = {name: matrix[inside] for name, matrix in cosines.items()}
    triplets = {name: scoring.count_triplets(matrix, related) for name, matrix in main.items()}
    by_term = term_table(spaces, net, [terms[member] for member in clustered], triplets)
    scores = score_table(main, triplets, related, seed)
    scores["corpus_share"] = scores["space"].map(by_term.groupby("space")["corpus_share"].mean())
    comparisons = comparison_table(triplets, list(spaces))
    places = {member: place for place, member in enumerate(clustered)}
    renumbered = {group: [places[m] for m in members] for group, members in clusters.items()}

    if lacking:
        doubts.append(
            f"{counted(len(lacking), 'term')} could not be scored: {listed(lacking, 50)}."
        )
    if small := [group for group, members in clusters.items() if len(members) < 2]:
        doubts.append(
            f"These clusters have under two terms left, so no score: {listed(small)}. A lone term "
            "still counts as an outsider to the other clusters."
        )
    grouped = {
        name for group in (*net.clusters.values(), *net.relations.values()) for name in group
    }
    if loose := [term.name for term in net.terms if term.name not in grouped]:
        doubts.append(f"These terms have no cluster, so no score: {listed(loose, 50)}.")
    if len(clustered) < _FEW_TERMS:
        doubts.append(f"With only {len(clustered)} terms, the intervals themselves are rough.")
    first = scores.iloc[0]
    has_corpus = {name: source != (background or SPACE) for name, source in sources.items()}
    return Result(
        question=f"Do the word vectors {joined(f'“{name}”' for name in spaces)} put "
        f"{counted(len(clustered), 'term')} nearest to those of their own group in "
        f"{described(network)}?",
        value=scores,
        answers=_verdicts(scores, comparisons, has_corpus),
        details=[
            f"Scored {len(clustered):,} of {len(net.terms):,} terms, over all their triplets. "
            "Chance is 0.5."
        ],
        doubts=doubts,
        figures={name: float(first[name]) for name in ("accuracy", "low", "high", "p_value")}
        | {"baselines": dict(scores[["space", "accuracy"]][len(spaces) :].to_numpy().tolist())}
        | {"terms": len(clustered), "triplets": int(triplets[NAMES].counts.sum())}
        | {"missing": lacking},
        tables={
            "scores": scores,
            "comparisons": comparisons,
            "clusters": group_table(main, renumbered),
            "relations": group_table(cosines, relations),
            "terms": by_term,
            "neighbors": neighbor_table(
                {name: scoring.cosine_matrix(v) for name, v in distinctive.items()},
                related,
                by_term,
            ),
            "neighbors_as_scored": neighbor_table(main, related, by_term),
            "missing": missing,
        },
        shown=["scores", "comparisons", "clusters", "relations"],
        settings={"spaces": list(spaces)},
    )


def _why_missing(space: Space, term: Term, min_contexts: int) -> str:
    if "learned" not in space.meta:
        return "" if term.name in space else "not in the space"
    if (entry := learned_entry(space, term)) is None:
        return "not learned from the corpus"
    return counted(entry["contexts"], "context") if entry["contexts"] < min_contexts else ""


def _general_usage(
    run: Run, spaces: list[Space], terms: list[Term], source: SpaceSource | None
) -> tuple[Vectors | None, list[str]]:
    """The terms' vectors from the background alone, and doubts about them."""
    learned = [space for space in spaces if space.meta.get("background")]
    if source is None and learned:
        names = list(dict.fromkeys(space.meta["background"] for space in learned))
        entries: list[Any] = [learned_entry(learned[0], term) for term in terms]
        doubt = f"The spaces have different backgrounds. The baseline is {names[0]}'s."
        return np.array([e["general"] for e in entries], np.float32), [doubt] * (len(names) > 1)
    background = Background(general := run.space(source or SPACE), general.lang or run.lang)
    usages = [general_usage(background, term) for term in terms]
    unknown = [term.name for term, u in zip(terms, usages, strict=True) if u.reliability < 1]
    languages = {space.lang for space in [*spaces, background.space]} - {None, "xx"}
    if len(unknown) > _FEWEST_KNOWN * len(terms) or len(languages) > 1:
        return None, [
            "The background does not know these terms, so it is no baseline. Give a general "
            "space for their language with --background."
        ]
    doubt = f"The background alone can only guess from spelling at: {listed(unknown)}."
    return np.array([usage.direction for usage in usages]), [doubt] * bool(unknown)


def _verdicts(
    scores: pd.DataFrame,
    comparisons: pd.DataFrame,
    spaces: dict[str, bool],
) -> list[str]:
    """For each space: its score, and unless it is the background, whether its corpus added any."""
    by_space = scores.set_index("space").to_dict("index")
    pairs = comparisons.set_index(["space", "against"]).to_dict("index")
    lines = _winner(by_space, pairs, list(spaces))
    for name, has_corpus in spaces.items():
        own = by_space[name]
        above = "above" if own["p_value"] < SIGNIFICANT else "not shown to be above"
        line = (
            f"{name}: accuracy {estimate_of(own, 'accuracy'):.3f}, {above} chance "
            f"(p = {own['p_value']:.2g})."
        )
        if own["corpus_share"] < 1:
            line += f" On average, {own['corpus_share']:.0%} of a vector is from the corpus."
        if has_corpus and (gain := pairs.get((name, BACKGROUND))) is not None:
            finding = "There is no evidence that the corpus added anything"
            if gain["low"] > 0:
                finding = "The corpus added something"
            elif gain["high"] < 0:
                finding = "The corpus added nothing, and general usage fits the network better"
            line += (
                f" {finding}: the background alone scores {by_space[BACKGROUND]['accuracy']:.3f}, "
                f"a difference of {estimate_of(gain, 'difference'):+.3f}."
            )
        if not pairs[name, NAMES]["low"] > 0:
            line += (
                " It is not shown to beat the words that the terms' names share "
                f"({by_space[NAMES]['accuracy']:.3f})."
            )
        lines.append(line)
    return lines


def _winner(scores: dict[Any, Any], pairs: dict[Any, Any], spaces: list[str]) -> list[str]:
    """Which of several spaces did best, and which it is shown to beat."""
    if len(spaces) < 2:
        return []
    best, *others = sorted(spaces, key=lambda name: -scores[name]["accuracy"])
    gaps = {name: pairs.get((best, name)) or pairs[name, best] for name in others}
    level = [name for name, gap in gaps.items() if not (gap["low"] > 0 or gap["high"] < 0)]
    lead = f"but its lead over {listed(level)} may be chance" if level else "clearly above the rest"
    return [f"{best} fits the network best ({scores[best]['accuracy']:.3f}), {lead}."]
