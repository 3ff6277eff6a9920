"""Classes by use: each use is tagged by its word and its context together."""

from collections import Counter, defaultdict
from dataclasses import dataclass, fields
from functools import cached_property
from statistics import fmean
from typing import Any

import numpy as np

from spacy_distsem.classes.base import KIND, YOUR_CORRECTION, Tags
from spacy_distsem.classes.clustered.base import UNTAGGED, Clusters, Member, name_clusters
from spacy_distsem.classes.clustered.centres import Centres
from spacy_distsem.classes.clustered.vocabulary import content_word
from spacy_distsem.core.coded import Coded, Ids
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.storage import Bundle
from spacy_distsem.corpus.layers import distinct_readings
from spacy_distsem.corpus.uses import Uses
from spacy_distsem.vectors.encoder.reading import Encoder, restore_encoder
from spacy_distsem.vectors.space import Space
from spacy_distsem.vectors.uses import (
    portable_space,
    space_from_bundle,
    space_to_bundle,
    use_vectors,
)

METHOD = "use clusters"
_BLOCK = 20_000


@dataclass(frozen=True, eq=False, kw_only=True)
class UseClusters(Clusters):
    """Clustered uses. A member is a word with the cluster that most of its uses fell in."""

    space: Space
    encoder: Encoder | None
    centres: Centres

    @property
    def known_words(self) -> Space:
        return self.space

    @property
    def needs_context(self) -> bool:
        return True

    def assign(self, uses: Uses) -> tuple[Ids, np.ndarray]:
        """Each use's cluster and its stability, before the user's edits."""
        clusters = np.full(len(uses), UNTAGGED, np.int32)
        stability = np.full(len(uses), np.nan, np.float32)
        for low in range(0, len(uses), _BLOCK):
            block = uses.take(slice(low, low + _BLOCK))
            vectors = use_vectors(block, self.space, encoder=self.encoder)
            known = vectors.any(axis=1) & (block.end > block.start)
            rows = low + np.flatnonzero(known)
            clusters[rows], stability[rows] = self.centres.assign(vectors[known])
        return clusters, stability

    def tag(self, uses: Uses, *, evidence: bool = False) -> Tags:
        clusters, stability = self.assign(uses)
        labels = np.array([*self.names, ""], object)[clusters]
        corrections = uses.nodes.apply(
            lambda node: self.correction(self.language.key(node), ""), object
        )
        corrected = np.flatnonzero([label is not None for label in corrections])
        labels[corrected], stability[corrected] = corrections[corrected], np.nan
        why = np.where(clusters == UNTAGGED, "unknown word", "").astype(object)
        why[corrected] = YOUR_CORRECTION
        return Tags(Coded.of(labels), None, stability, Coded.of(why) if evidence else None)

    def tag_text(self, uses: Uses) -> Tags:
        """Tag the words that were clustered, in any inflection."""
        readings, ids = distinct_readings(uses)
        rows = np.flatnonzero(np.array([self._covers(*each) for each in readings], bool)[ids])
        tags = self.tag(uses.take(rows))
        label_ids = np.full(len(uses), len(tags.labels.values), np.int32)
        stability = np.full(len(uses), np.nan, np.float32)
        label_ids[rows], stability[rows] = tags.labels.ids, tags.stability
        return Tags(Coded([*tags.labels.values, ""], label_ids).map(str), stability=stability)

    def _covers(self, node: str, pos: str, lemma: str) -> bool:
        entry = content_word(self.language, node, pos, lemma)
        return self.language.key(node) in self._words or (
            entry is not None and entry[0] in self._words
        )

    @cached_property
    def _words(self) -> set[str]:
        return {member.word for member in self.members} | {word for word, _ in self.corrections}

    def to_bundle(self) -> Bundle:
        encoder = self.encoder and self.encoder.description
        return Bundle(
            KIND,
            {"method": METHOD, **self._meta(), "encoder": encoder},
            {each.name: getattr(self.centres, each.name) for each in fields(Centres)},
            {"space": space_to_bundle(self.space)},
        )

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> "UseClusters":
        """The inverse of `to_bundle`."""
        arrays: dict[str, Any] = bundle.arrays
        return cls(
            **cls._fields(bundle.meta),
            space=space_from_bundle(bundle.parts["space"]),
            encoder=restore_encoder(bundle.meta["encoder"]),
            centres=Centres(**arrays),
        )


def cluster_uses(
    uses: Uses, space: Space, *, encoder: Encoder | None, k: int | None, seed: int
) -> UseClusters:
    """Cluster a sample of uses that is small enough to hold as vectors."""
    from spacy_distsem.classes.clustered.consensus import consensus_clustering

    space = portable_space(space, uses.corpus.tokens.values)
    vectors = use_vectors(uses, space, encoder=encoder)
    known = vectors.any(axis=1) & (uses.end > uses.start)
    if not known.any():
        raise DistsemError(
            "The space knows none of these words or their contexts. Check --word-column, or give "
            "a --space that knows them."
        )
    fit = consensus_clustering(vectors[known], k=k, seed=seed, by_neighbours=False)
    words = uses.nodes.take(known).map(uses.language.key).tolist()
    counts: defaultdict[str, Counter[int]] = defaultdict(Counter)
    stability: defaultdict[str, list[float]] = defaultdict(list)
    for word, cluster, firmness in sorted(
        zip(words, fit.labels.tolist(), fit.stability.tolist(), strict=True)
    ):
        counts[word][cluster] += 1
        stability[word].append(firmness)
    members = [
        Member(word, "", each.most_common(1)[0][0], each.total(), fmean(stability[word]), "uses")
        for word, each in counts.items()
    ]
    typical = [
        sorted(
            (word for word in counts if counts[word][cluster]), key=lambda w: -counts[w][cluster]
        )
        for cluster in range(len(fit.centres.centres))
    ]
    return UseClusters(
        lang=uses.corpus.lang,
        members=sorted(members, key=lambda member: (member.cluster, -member.count)),
        names=name_clusters(typical),
        space=space,
        encoder=encoder,
        centres=fit.centres,
    )
