"""Score spaces against an expert's network of terms, beside three baselines."""

import math
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from spacy_distsem.commands.backgrounds import open_background
from spacy_distsem.commands.inputs import check_output, input_hashes, name_of
from spacy_distsem.commands.network_findings import (
    BACKGROUND,
    NAMES,
    RANDOM,
    neighbor_table,
    verdicts,
)
from spacy_distsem.commands.result import Result
from spacy_distsem.commands.spaces import SpaceSources, named_spaces, space_paths
from spacy_distsem.core.coded import Mask, Vectors
from spacy_distsem.core.defaults import METHOD, MIN_CONTEXTS, MOST_NETWORK_TERMS, SEED, SPACE
from spacy_distsem.core.errors import DistsemError, require_at_least
from spacy_distsem.core.wording import counted, listed
from spacy_distsem.corpus.terms import Term
from spacy_distsem.tables.reading import TableSource
from spacy_distsem.terms import triplets as scoring
from spacy_distsem.terms.blend import general_usage
from spacy_distsem.terms.learned import learned_entry
from spacy_distsem.terms.lists import Network, read_network
from spacy_distsem.terms.register import Neighborhoods
from spacy_distsem.vectors.health import require_distinct
from spacy_distsem.vectors.loading import SpaceSource, load_space
from spacy_distsem.vectors.space import Space

_FEW_TERMS = 20
_FEWEST_KNOWN = 0.5


def evaluate_network(
    space: SpaceSources,
    *,
    network: TableSource,
    output: str | Path | None = None,
    background: SpaceSource | None = None,
    min_contexts: int = MIN_CONTEXTS,
    encoding: str | None = None,
    seed: int = SEED,
) -> Result[pd.DataFrame]:
    """Ask how often a term is nearer to one of its own cluster than to one of another.

    All spaces are scored on the same terms. In a space from `learn`, only learned terms count.

    Args:
        space: One space, or a list or a mapping by name.
        background: The space behind the baseline `background alone`. By default it is the one
            that `learn` used, or else `en`.
        min_contexts: Terms that were learned from fewer contexts are left out.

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
    require_at_least(1, min_contexts=min_contexts)
    require_at_least(0, seed=seed)
    if taken := sources.keys() & {BACKGROUND, NAMES, RANDOM, "group", "terms"}:
        sources = {f"{name} (space)" if name in taken else name: s for name, s in sources.items()}
    inputs = [space_paths(*sources.values(), background or SPACE), network]
    check_output(output, *inputs)
    net = read_network(network, encoding=encoding)
    if len(net.terms) > MOST_NETWORK_TERMS:
        raise DistsemError(
            f"The network has {len(net.terms):,} terms, and at most {MOST_NETWORK_TERMS:,} can be "
            "scored. Give a part of it."
        )
    spaces = {name: load_space(source) for name, source in sources.items()}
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
    general, doubts = _general_usage(list(spaces.values()), terms, background)
    if general is not None:
        cosines[BACKGROUND] = scoring.cosine_matrix(general)
    cosines[NAMES] = scoring.name_cosines([term.key for term in terms])
    main = {name: matrix[inside] for name, matrix in cosines.items()}
    triplets = {name: scoring.count_triplets(matrix, related) for name, matrix in main.items()}
    by_term = _term_table(spaces, net, [terms[member] for member in clustered], triplets)
    scores = _scores(main, triplets, related, seed)
    scores["corpus_share"] = scores["space"].map(by_term.groupby("space")["corpus_share"].mean())
    comparisons = _comparisons(triplets, list(spaces))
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
        command="evaluate network",
        value=scores,
        summary=verdicts(scores, comparisons, has_corpus, len(clustered), len(net.terms)),
        doubts=doubts,
        figures={name: float(first[name]) for name in ("accuracy", "low", "high", "p_value")}
        | {"baselines": dict(scores[["space", "accuracy"]][len(spaces) :].to_numpy().tolist())}
        | {"terms": len(clustered), "triplets": int(triplets[NAMES].counts.sum())}
        | {"missing": lacking},
        tables={
            "scores": scores,
            "comparisons": comparisons,
            "clusters": _group_scores(main, renumbered),
            "relations": _group_scores(cosines, relations),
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
        settings={"spaces": list(spaces), "background": name_of(background)}
        | {"min_contexts": min_contexts, "seed": seed},
        inputs=input_hashes(*inputs),
    ).keep_as(output)


def _why_missing(space: Space, term: Term, min_contexts: int) -> str:
    if "learned" not in space.meta:
        return "" if term.name in space else "not in the space"
    if (entry := learned_entry(space, term)) is None:
        return "not learned from the corpus"
    return counted(entry["contexts"], "context") if entry["contexts"] < min_contexts else ""


def _general_usage(
    spaces: list[Space], terms: list[Term], source: SpaceSource | None
) -> tuple[Vectors | None, list[str]]:
    """The terms' vectors from the background alone, and doubts about them."""
    learned = [space for space in spaces if space.meta.get("background")]
    if source is None and learned:
        names = list(dict.fromkeys(space.meta["background"] for space in learned))
        entries: list[Any] = [learned_entry(learned[0], term) for term in terms]
        doubt = f"The spaces have different backgrounds. The baseline is {names[0]}'s."
        return np.array([e["general"] for e in entries], np.float32), [doubt] * (len(names) > 1)
    background = open_background(source or SPACE, None, METHOD)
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


def _scores(
    cosines: dict[str, Vectors], triplets: dict[str, scoring.Triplets], related: Mask, seed: int
) -> pd.DataFrame:
    rows: list[tuple[object, ...]] = []
    chances = [scoring.chance_accuracies(matrix, related, seed) for matrix in cosines.values()]
    for (name, own), chance in zip(triplets.items(), chances, strict=True):
        p_value = (1 + (chance >= own.accuracy - 1e-12).sum()) / (1 + len(chance))
        sampled = scoring.sampled_accuracy(cosines[name], related, seed)
        rows.append((name, own.accuracy, *own.interval, p_value, sampled, np.nanmean(own.by_term)))
    if BACKGROUND not in cosines:
        rows.insert(-1, (BACKGROUND, *[math.nan] * 6))
    rows.append((RANDOM, 0.5, *np.quantile(chances[0], [0.025, 0.975]), math.nan, math.nan, 0.5))
    columns = ["space", "accuracy", "low", "high", "p_value", "sampled", "by_term"]
    return pd.DataFrame(rows, columns=columns)


def _comparisons(triplets: dict[str, scoring.Triplets], spaces: list[str]) -> pd.DataFrame:
    rows = []
    for one, other in combinations(triplets, 2):
        if one in spaces:
            difference = triplets[one].accuracy - triplets[other].accuracy
            margin = scoring.margin(triplets[one].without_each - triplets[other].without_each)
            rows.append((one, other, difference, difference - margin, difference + margin))
    return pd.DataFrame(rows, columns=["space", "against", "difference", "low", "high"])


def _group_scores(cosines: dict[str, Vectors], groups: dict[str, list[int]]) -> pd.DataFrame:
    """Each group against all terms outside it."""
    rows = []
    for group, members in groups.items():
        related = scoring.related_pairs([members], len(cosines[NAMES]))
        scores = [scoring.count_triplets(each, related).accuracy for each in cosines.values()]
        rows.append((group, len(members), *scores))
    return pd.DataFrame(rows, columns=["group", "terms", *cosines])


def _term_table(
    spaces: dict[str, Space],
    network: Network,
    terms: list[Term],
    triplets: dict[str, scoring.Triplets],
) -> pd.DataFrame:
    homes: dict[str, list[str]] = {}
    for cluster, members in network.clusters.items():
        for member in members:
            homes.setdefault(member, []).append(cluster)
    rows = [
        (name, term.name, ", ".join(homes[term.name]), accuracy, *figures)
        for name, space in spaces.items()
        for term, accuracy in zip(terms, triplets[name].by_term, strict=True)
        for entry in [learned_entry(space, term) or {}]
        for figures in [(entry.get("contexts", math.nan), entry.get("corpus_share", math.nan))]
    ]
    columns = ["space", "term", "cluster", "accuracy", "contexts", "corpus_share"]
    return pd.DataFrame(rows, columns=columns)
