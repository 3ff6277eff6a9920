"""Classes by word: every use of a word gets the same tag."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from spacy_distsem.classes.base import FAR_WORD, KIND, NEW_WORD, YOUR_CORRECTION, Tags
from spacy_distsem.classes.clustered.base import Clusters, Entry, Member
from spacy_distsem.classes.clustered.vocabulary import content_word
from spacy_distsem.core.coded import Coded
from spacy_distsem.core.storage import Bundle
from spacy_distsem.corpus.layers import distinct_readings, with_pos
from spacy_distsem.corpus.uses import Uses
from spacy_distsem.vectors.space import Space
from spacy_distsem.vectors.unknown import estimate

METHOD = "word clusters"
_MOST_REMEMBERED = 200_000

_Tag = tuple[str, float | None, str]
"""A label, its stability and its evidence."""
_NO_TAG: _Tag = ("", None, "")


@dataclass(frozen=True, eq=False, kw_only=True)
class WordClusters(Clusters):
    """Clustered words, and what it takes to place words that the fit never saw.

    Attributes:
        cosines: For every word of the space, its cosine with each cluster's centre. This is all
            that tagging needs of the vectors, at a small part of their size.
        least_cosine: A new word that is further than this from every centre stays untagged.
        cluster_pos: The parts of speech that are common in each cluster.
        pos_in_context: Whether the words' parts of speech were read from their contexts in the fit,
            as they then are in the text to tag.
    """

    cosines: Space
    least_cosine: float
    cluster_pos: list[list[str]]
    pos_in_context: bool = False

    @property
    def known_words(self) -> Space:
        return self.cosines

    @property
    def needs_context(self) -> bool:
        return False

    def tag(self, uses: Uses, *, evidence: bool = False) -> Tags:
        readings, ids = distinct_readings(uses)
        tags = [self._tag_hit(*reading) for reading in readings]
        return _spread(tags, ids, evidence=evidence)

    def tag_text(self, uses: Uses) -> Tags:
        readings, ids = distinct_readings(with_pos(uses) if self.pos_in_context else uses)
        known = self._text_tags
        if len(known) > _MOST_REMEMBERED:
            known.clear()
        for reading in readings:
            if reading not in known:
                known[reading] = self._tag_token(*reading)
        return _spread([known[reading] for reading in readings], ids, evidence=False)

    def _tag_hit(self, node: str, pos: str, lemma: str) -> _Tag:
        """A table's row: the user chose this word, so its part of speech only guides us."""
        key = self.language.key(node)
        if found := self._listed(key, pos) or self._listed(key, ""):
            return found
        entry = content_word(self.language, node, pos, lemma) if key else None
        if entry and (found := self._listed(entry[0], pos)):
            return found[0], found[1], f"lemma: {entry[0]}"
        allowed = [not pos or pos in common for common in self.cluster_pos]
        return self._nearest(key, lemma, pos, allowed if any(allowed) else [True] * len(allowed))

    def _tag_token(self, node: str, pos: str, lemma: str) -> _Tag:
        """A word of running text: classes of adjectives must not spread to every noun."""
        key = self.language.key(node)
        if found := self._listed(key, pos):
            return found
        if not (entry := content_word(self.language, node, pos, lemma)):
            return _NO_TAG
        lemma, pos = entry
        allowed = [not pos or pos in common for common in self.cluster_pos]
        if not any(allowed):
            return _NO_TAG
        return self._listed(lemma, pos) or self._nearest(key, lemma, pos, allowed)

    def _listed(self, key: str, pos: str) -> _Tag | None:
        """The tag of a word that was fitted or corrected. A missing `pos` matches any."""
        entries = self._entries
        member = entries.get((key, pos)) or entries.get((key, "")) if pos else self._words.get(key)
        if (corrected := self.correction(key, member.pos if member else pos)) is not None:
            return corrected, None, YOUR_CORRECTION
        if member is None:
            return None
        why = "" if member.source == "space" else member.source
        return self.name_of(member.cluster), member.stability, why

    def _nearest(self, key: str, lemma: str, pos: str, allowed: list[bool]) -> _Tag:
        found = estimate(key, self.cosines, lang=self.lang, lemma=lemma, pos=pos)
        if not found.rows:
            return "", None, "unknown word" if key else ""
        cosines = np.where(allowed, found.average(self.cosines.vectors), -1)
        if cosines.max() < self.least_cosine:
            return "", None, FAR_WORD
        return self.names[cosines.argmax()], None, NEW_WORD

    @cached_property
    def _entries(self) -> dict[Entry, Member]:
        return {member.entry: member for member in self.members}

    @cached_property
    def _words(self) -> dict[str, Member]:
        """Each word in its commonest part of speech."""
        return {each.word: each for each in sorted(self.members, key=lambda each: each.count)}

    @cached_property
    def _text_tags(self) -> dict[tuple[str, ...], _Tag]:
        return {}

    def to_bundle(self) -> Bundle:
        own = {"least_cosine": self.least_cosine, "cluster_pos": self.cluster_pos}
        own |= {"pos_in_context": self.pos_in_context}
        meta = {"method": METHOD, **self._meta(), **own}
        return Bundle(KIND, meta, parts={"cosines": self.cosines.to_bundle()})

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> "WordClusters":
        """The inverse of `to_bundle`."""
        return cls(
            **cls._fields(bundle.meta),
            cosines=Space.from_bundle(bundle.parts["cosines"]),
            least_cosine=bundle.meta["least_cosine"],
            cluster_pos=bundle.meta["cluster_pos"],
            pos_in_context=bundle.meta.get("pos_in_context", False),
        )


def _spread(tags: list[_Tag], ids: np.ndarray, *, evidence: bool) -> Tags:
    """Give each use the tag of its reading."""

    def column(strings: list[str]) -> Coded:
        coded = Coded.of(strings)
        return Coded(coded.values, coded.ids[ids])

    return Tags(
        column([label for label, _, _ in tags]),
        stability=np.array([stability for _, stability, _ in tags], np.float32)[ids],
        evidence=column([why for _, _, why in tags]) if evidence else None,
    )
