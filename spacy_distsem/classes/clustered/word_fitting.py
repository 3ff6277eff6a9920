"""Fitting classes by word (Desagulier, section 4)."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable

import numpy as np

from spacy_distsem.classes.clustered.base import UNTAGGED, Entry, Member, name_clusters
from spacy_distsem.classes.clustered.by_word import WordClusters
from spacy_distsem.classes.clustered.consensus import consensus_clustering
from spacy_distsem.classes.clustered.vocabulary import Vocabulary
from spacy_distsem.core.coded import Positions, Vectors
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.corpus.uses import Uses
from spacy_distsem.language.language import language_for
from spacy_distsem.vectors.space import Space
from spacy_distsem.vectors.unknown import estimate, estimated_vectors
from spacy_distsem.vectors.uses import FEWEST_CONTEXTS, context_estimates

Contexts = Callable[[Collection[str]], Iterable[Uses]]
"""Gives the uses of the words that have these keys."""

_FEWEST_WORDS_APART = 10
_LEAST_SHARE_APART = 0.02
_COMMON_POS_SHARE = 0.25
_LEAST_CONTEXT_STABILITY = 0.8
_OUTLYING_SHARE = 0.02


def cluster_words(
    vocabulary: Vocabulary,
    space: Space,
    *,
    lang: str,
    k: int | None,
    seed: int,
    contexts: Contexts | None = None,
) -> WordClusters:
    """Cluster a vocabulary into `k` classes in all, each part of speech apart.

    Words known only from `contexts` join a class if they do so stably, but do not shape one.
    """
    entries = sorted(vocabulary.counts)
    counts = np.array([vocabulary.counts[entry] for entry in entries])
    estimates = [
        estimate(word, space, lang=lang, lemma=vocabulary.lemmas.get((word, pos), ""), pos=pos)
        for word, pos in entries
    ]
    vectors = estimated_vectors(estimates, space)
    sources = [each.describe(space) or "unknown word" for each in estimates]
    known = np.array([bool(each.rows) for each in estimates])
    _require_enough(entries, known, k)
    unknown: Counter[str] = Counter()
    for row in np.flatnonzero(~known):
        unknown[entries[row][0]] += counts[row]
    if contexts is not None and max(unknown.values(), default=0) >= FEWEST_CONTEXTS:
        learned = context_estimates(contexts(unknown), space)
        for row in np.flatnonzero(~known):
            if entries[row][0] in learned:
                vectors[row], sources[row] = learned[entries[row][0]], "contexts"

    labels = np.full(len(entries), UNTAGGED)
    stability = np.zeros(len(entries))
    closeness = np.zeros(len(entries))
    cosines: list[Vectors] = []
    groups = _groups([pos for _, pos in entries], known, k)
    for rows, share in zip(groups, _shares([known[rows].sum() for rows in groups], k), strict=True):
        shaping = rows[known[rows]]
        fit = consensus_clustering(vectors[shaping], k=share, seed=seed, counts=counts[shaping])
        first = sum(part.shape[1] for part in cosines)
        labels[shaping], stability[shaping] = first + fit.labels, fit.stability
        joining = rows[~known[rows] & vectors[rows].any(axis=1)]
        joined, stability[joining] = fit.centres.assign(vectors[joining])
        firm = stability[joining] >= _LEAST_CONTEXT_STABILITY
        labels[joining[firm]] = first + joined[firm]
        own = fit.centres.cosines(vectors[shaping])
        closeness[shaping] = own[np.arange(len(shaping)), fit.labels]
        cosines.append(fit.centres.cosines(space.vectors))

    least_cosine = _least_cosine(closeness[known], labels[known])
    # A typical word is central, firmly in its class, and one that the user has often met.
    typicality = closeness * (1 + stability) * (1 + 0.15 * np.log(counts))
    typicality *= [1 if source == "space" else 0.5 for source in sources]
    uses = np.bincount(labels[labels != UNTAGGED], counts[labels != UNTAGGED])
    by_size = np.argsort(-uses, kind="stable")
    renumbered = np.append(np.argsort(by_size), UNTAGGED)[labels]
    members = [
        Member(
            entries[row][0],
            entries[row][1],
            int(renumbered[row]),
            int(counts[row]),
            round(float(stability[row]), 2) if known[row] else None,
            "unknown word" if labels[row] == UNTAGGED else sources[row],
        )
        for row in np.lexsort((-typicality, renumbered, renumbered == UNTAGGED))
    ]
    clusters: list[list[Member]] = [[] for _ in by_size]
    for member in members:
        if member.cluster != UNTAGGED:
            clusters[member.cluster].append(member)
    return WordClusters(
        lang=lang,
        members=members,
        names=name_clusters([[member.word for member in cluster] for cluster in clusters]),
        cosines=Space(space.words, np.hstack(cosines)[:, by_size].astype(np.float16)),
        least_cosine=least_cosine,
        cluster_pos=[_common_pos(cluster, lang) for cluster in clusters],
    )


def _require_enough(entries: list[Entry], known: np.ndarray, k: int | None) -> None:
    words = {word for (word, _), has_vector in zip(entries, known, strict=True) if has_vector}
    if not words:
        examples = ", ".join(word for word, _ in entries[:5])
        raise DistsemError(
            f"The space has no vector for any of these words ({examples}). Check --word-column, or "
            "give a --space that knows them."
        )
    if k is not None and k > len(words):
        raise DistsemError(
            f"Cannot make {k} classes from {len(words):,} different words that have a vector. "
            "Lower --k, or leave it out."
        )


def _groups(tags: list[str], known: np.ndarray, k: int | None) -> list[Positions]:
    """The rows of each part of speech. Rare ones, often tagging slips, join the commonest."""
    sizes = Counter(tag for tag, has_vector in zip(tags, known, strict=True) if has_vector and tag)
    least = max(_FEWEST_WORDS_APART, _LEAST_SHARE_APART * known.sum())
    apart = sorted((tag for tag in sizes if sizes[tag] >= least), key=lambda t: (-sizes[t], t))
    if len(apart) < 2 or (
        k is not None and not len(apart) <= k <= sum(map(sizes.__getitem__, apart))
    ):
        return [np.arange(len(tags))]
    numbers = np.array([apart.index(tag) if tag in apart else 0 for tag in tags])
    return [np.flatnonzero(numbers == number) for number in range(len(apart))]


def _shares(sizes: list[int], k: int | None) -> list[int] | list[None]:
    """Share out `k` classes so that the largest group of words per class gets the next."""
    if k is None:
        return [None] * len(sizes)
    shares = [1] * len(sizes)
    for _ in range(k - len(sizes)):
        shares[int(np.argmax(np.divide(sizes, shares)))] += 1
    return shares


def _least_cosine(closeness: np.ndarray, labels: np.ndarray) -> float:
    """How far from a centre nearly all members would be, had they not helped to place it."""
    total = np.bincount(labels, closeness)[labels]  # the length of the sum of a class's vectors
    rest = np.sqrt(np.maximum(total**2 - 2 * total * closeness + 1, 1e-9))
    left_out = ((total * closeness - 1) / rest)[np.bincount(labels)[labels] > 1]
    return max(float(np.quantile(left_out, _OUTLYING_SHARE)), 0.1) if len(left_out) else 0.1


def _common_pos(members: list[Member], lang: str) -> list[str]:
    shares: defaultdict[str, float] = defaultdict(float)
    for member in members:
        likely = (
            {member.pos: 1.0} if member.pos else language_for(lang).pos_probabilities(member.word)
        )
        for pos, share in likely.items():
            shares[pos] += share
    least = _COMMON_POS_SHARE * sum(shares.values())
    return sorted(pos for pos, share in shares.items() if share >= least)
