"""Classes that a semantic lexicon teaches."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from spacy_distsem.classes.base import KIND, Classes, Tags
from spacy_distsem.classes.blockwise import content_words, tag_in_blocks
from spacy_distsem.classes.calibration import calibrated
from spacy_distsem.classes.lexicon.entries import TEMPLATE, Lexicon
from spacy_distsem.classes.lexicon.extension import Extension
from spacy_distsem.classes.lexicon.lookup import ANY_POS, Lookup
from spacy_distsem.classes.lexicon.supersenses import supersense_lexicon
from spacy_distsem.core.coded import Coded, Ids, Mask, Positions, Vectors
from spacy_distsem.core.defaults import LANG, SEED
from spacy_distsem.core.storage import Bundle
from spacy_distsem.corpus.around import tokens_around
from spacy_distsem.corpus.layers import likeliest_tags, pos_shares
from spacy_distsem.corpus.uses import Uses
from spacy_distsem.language.english.closed_classes import CLOSED_CLASSES
from spacy_distsem.language.english.wordnet import OPEN_CLASSES
from spacy_distsem.language.keys import word_key
from spacy_distsem.language.pos import TAG_COLUMNS, TAGGER_OFFSETS, UNIVERSAL_TAGS
from spacy_distsem.vectors.space import Space, unit_rows
from spacy_distsem.vectors.uses import (
    context_vectors,
    portable_space,
    space_from_bundle,
    space_to_bundle,
    word_vectors,
)

METHOD = "lexicon"
# How often the right label is among those listed for the word; see docs/teaching.md.
_LISTED_RIGHT = 0.88
# `benchmarks/teaching.py supersenses` fits these on STREUSLE's training rows.
_SUPERSENSE_CORRECTION = np.array([-0.31, 0.88, -0.34], np.float32)
_CONTEXT_WEIGHT = 5
_WORD_WEIGHT = 6
_GRAMMAR_WEIGHT = 30
# A table's rows were chosen by the user, so they need less cover than a word of running text.
_ROW_COVER, _MAYBE_COVERED, _TEXT_COVER = 0.05, 0.3, 0.6
_GRAMMATICAL = [TAG_COLUMNS[tag] for tag in ("ADP", "CCONJ", "DET", "PART", "SCONJ")]
_NAMES_AND_NUMBERS = [TAG_COLUMNS["PROPN"], TAG_COLUMNS["NUM"]]


@dataclass(frozen=True)
class Verdicts:
    """What the lexicon makes of each use.

    Attributes:
        chances: Shape (uses, labels). A row sums to the chance that any label of it is right.
        entries: The entry that spoke loudest, or -1.
        listed: Whether that entry is the word's own rather than a neighbour's.
    """

    chances: Vectors
    entries: Positions
    listed: Mask


@dataclass(eq=False)
class LexiconClasses(Classes):
    """Chooses among a word's listed labels by context, and extends them to unlisted words.

    Attributes:
        calibration: Turns the neighbours' vote on an unlisted word into a probability.
        extension_accuracy: How often that vote gives a listed word its first label.
        correction: Calibrates every confidence, for a lexicon that was tried on coded text.
    """

    lexicon: Lexicon
    space: Space
    lang: str = LANG
    calibration: Vectors | None = None
    extension_accuracy: float | None = None
    correction: Vectors | None = None

    @property
    def labels(self) -> list[str]:
        return self.lexicon.labels

    @property
    def known_words(self) -> Space:
        return self.space

    @property
    def needs_context(self) -> bool:
        return True

    def tag(self, uses: Uses, *, evidence: bool = False) -> Tags:
        return tag_in_blocks(uses, self.labels, lambda block: self._tag(block, explain=evidence))

    def tag_text(self, uses: Uses) -> Tags:
        return tag_in_blocks(uses, self.labels, lambda block: self._tag(block, text=True))

    def read(self, uses: Uses, shares: Vectors, *, text: bool = False) -> Verdicts:
        """Weigh every label for each use, given its `pos_shares`.

        A use gets none if it is unlikely to have a part of speech that the lexicon deals with. In
        running `text` that is judged more strictly.
        """
        weights = self._lookup.weights(uses, shares)
        listed = np.diff(weights.indptr) > 0
        cover = np.where(shares.any(axis=1), shares @ self.covered, 1)
        cover[weights @ (self._lookup.columns == ANY_POS) > 0] = 1
        # In running text *hot* shares the class of *hot dog*. A table's row is about its own node.
        cover[(weights @ self._lookup.multiword > 0) & (text | (uses.end - uses.start > 1))] = 1
        if text and self.covered[TAG_COLUMNS["DET"]] < 1:
            # Such a lexicon is about content words, and would take *t* for an element's symbol.
            alone = weights @ self._lookup.multiword == 0
            cover[
                alone
                & self.language.lack_meaning(tokens_around(uses, TAGGER_OFFSETS, uses.end - 1))
            ] = 0
        wanted = cover >= (_TEXT_COVER if text else _ROW_COVER)
        if text and not self.language.has_grammar:
            wanted &= listed | shares.any(axis=1) | content_words(uses)

        prior = (weights @ self.lexicon.shares).tocoo()
        rows, labels = prior.coords
        vectors = word_vectors(uses.nodes, self.space)
        clues = _WORD_WEIGHT * vectors + _CONTEXT_WEIGHT * context_vectors(uses, self.space)
        clues[uses.nodes.apply(lambda node: word_key(node) in CLOSED_CLASSES, bool)] = 0
        odds = prior.data * np.exp(np.einsum("ij,ij->i", clues[rows], self._centroids[labels]))
        odds *= 1 + _GRAMMAR_WEIGHT * np.einsum("ij,ji->i", shares[rows], self._grammar[:, labels])
        chances = np.zeros((len(uses), len(self.labels)), np.float32)
        chances[rows, labels] = _LISTED_RIGHT * odds / np.bincount(rows, odds)[rows]

        entries = self._sources(weights, chances.argmax(axis=1))

        # With one class there is nothing to choose between: the lexicon is then a word list.
        rest = np.flatnonzero(wanted & ~listed & (uses.end > uses.start) & (len(self.labels) > 1))
        chances[rest], entries[rest] = self._extend(
            uses.nodes.ids[rest], vectors[rest], shares[rest]
        )
        if self.correction is not None:
            chances = calibrated(chances, listed, self.correction)
        chances *= np.where(wanted, cover, 0).astype(np.float32)[:, None]
        return Verdicts(chances, np.where(wanted, entries, -1), listed & wanted)

    def explain(self, reading: Verdicts) -> list[str]:
        """Each use's entry, in words."""
        return [
            "" if entry < 0 else ("" if own else "not listed; like ") + self.lexicon.quote(entry)
            for entry, own in zip(reading.entries.tolist(), reading.listed.tolist(), strict=True)
        ]

    def typical_words(self, count: int) -> list[list[str]]:
        """For each label, its listed words that are common and central in the space."""
        entries, vectors = self._extension.entries, self._extension.vectors
        shares = self.lexicon.shares[entries].tocsc()
        found = []
        for label, centroid in enumerate(self._centroids):
            span = slice(*shares.indptr[label : label + 2])
            places = shares.indices[span]
            fit = shares.data[span] * (vectors[places] @ centroid) / np.log(places + 100)
            best = entries[places[np.argsort(-fit, kind="stable")]]
            found.append(list(dict.fromkeys(self.lexicon.words[entry] for entry in best))[:count])
        return found

    def _tag(
        self, uses: Uses, *, text: bool = False, explain: bool = False
    ) -> tuple[Vectors, list[str] | None]:
        shares = pos_shares(uses)
        reading = self.read(uses, shares, text=text)
        if not explain:
            return reading.chances, None
        texts = self.explain(reading)
        tags = likeliest_tags(shares)
        for row in np.flatnonzero(~reading.chances.any(axis=1) & (uses.end > uses.start)).tolist():
            is_covered = not tags[row] or self.covered[TAG_COLUMNS[tags[row]]]
            texts[row] = "unknown word" if is_covered else f"the lexicon has no {tags[row]} classes"
        for row in np.flatnonzero((reading.entries < 0) & reading.chances.any(axis=1)).tolist():
            texts[row] = f"not listed; commonest for {UNIVERSAL_TAGS[shares[row].argmax()]}"
        return reading.chances, texts

    def _sources(self, weights: csr_array, labels: Positions) -> Positions:
        """The entry that does most for each use's label, or -1."""
        sources = np.full(len(labels), -1)
        if weights.nnz:
            rows = np.repeat(np.arange(len(labels)), np.diff(weights.indptr))
            support = weights.data * self.lexicon.shares[weights.indices, labels[rows]]
            strongest_last = np.argsort(support, kind="stable")
            sources[rows[strongest_last]] = weights.indices[strongest_last]
        return sources

    def _extend(self, nodes: Ids, vectors: Vectors, shares: Vectors) -> tuple[Vectors, Positions]:
        assert self.calibration is not None
        columns = np.where(shares.any(axis=1), (shares * self.covered).argmax(axis=1), ANY_POS)
        pairs = nodes.astype(np.int64) * (ANY_POS + 1) + columns
        _, first, which = np.unique(pairs, return_index=True, return_inverse=True)
        guesses = self._extension.guess(vectors[first], columns[first])
        chances = calibrated(guesses.shares, guesses.closeness, self.calibration)
        # Only names and numbers mean much the same whichever word they are.
        unknown = (guesses.nearest < 0) & np.isin(columns[first], _NAMES_AND_NUMBERS)
        chances[unknown] = _LISTED_RIGHT * self._labels_by_pos[columns[first][unknown]]
        return chances[which], guesses.nearest[which]

    @cached_property
    def _lookup(self) -> Lookup:
        return Lookup(self.lexicon, self.language)

    @cached_property
    def _extension(self) -> Extension:
        return Extension(self.lexicon, self._lookup.columns, self.space)

    @cached_property
    def _centroids(self) -> Vectors:
        """The direction of each label's words in the space."""
        extension = self._extension
        return unit_rows(self.lexicon.shares[extension.entries].T @ extension.vectors)

    @cached_property
    def _labels_by_pos(self) -> Vectors:
        """How each part of speech's entries are shared among the labels."""
        columns = self._lookup.columns
        totals = np.stack([self.lexicon.shares.T @ (columns == each) for each in range(ANY_POS)])
        shares: Vectors = (totals / np.maximum(totals.sum(1, keepdims=True), 1)).astype(np.float32)
        return shares

    @cached_property
    def _grammar(self) -> Vectors:
        """The labels that the lexicon gives function words, which then count more for them.

        An auxiliary is taken for a function word, so *is* in *is made* is no verb of being.
        """
        grammar = np.zeros_like(self._labels_by_pos)
        grammar[[*_GRAMMATICAL, TAG_COLUMNS["AUX"]]] = self._labels_by_pos[_GRAMMATICAL].mean(
            axis=0
        )
        grammar[TAG_COLUMNS["PRON"]] = self._labels_by_pos[TAG_COLUMNS["PRON"]]
        return grammar

    @cached_property
    def covered(self) -> Vectors:
        """1 for each part of speech that the lexicon deals with, and less where that is a guess."""
        tags = set(self.lexicon.pos) - {"", TEMPLATE}
        bare = [w for w, pos in zip(self.lexicon.words, self.lexicon.pos, strict=True) if not pos]
        if bare:
            likeliest = Coded.of(self.language.read(word).pos for word in bare)
            counts = likeliest.tally()
            common = {tag for tag, count in counts.items() if tag and count >= 0.1 * len(bare)}
            tags |= common or set(UNIVERSAL_TAGS)
        if "NOUN" in tags:
            tags.add("PROPN")
        maybe = dict.fromkeys(OPEN_CLASSES if bare else (), _MAYBE_COVERED)
        return np.array([tag in tags or maybe.get(tag, 0) for tag in UNIVERSAL_TAGS], np.float32)

    def __reduce__(self) -> tuple[object, ...]:
        """spaCy's worker processes get a copy without the caches, which cannot be sent."""
        return self.from_bundle, (self.to_bundle(),)

    def to_bundle(self) -> Bundle:
        assert self.calibration is not None
        meta = {"method": METHOD, "lang": self.lang, "extension_accuracy": self.extension_accuracy}
        parts = {"lexicon": self.lexicon.to_bundle(), "space": space_to_bundle(self.space)}
        arrays = {"calibration": self.calibration}
        if self.correction is not None:
            arrays["correction"] = self.correction
        return Bundle(KIND, meta, arrays, parts)

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> "LexiconClasses":
        """The inverse of `to_bundle`."""
        return cls(
            Lexicon.from_bundle(bundle.parts["lexicon"]),
            space_from_bundle(bundle.parts["space"]),
            bundle.meta["lang"],
            bundle.arrays["calibration"],
            bundle.meta["extension_accuracy"],
            bundle.arrays.get("correction"),
        )


def lexicon_classes(
    lexicon: Lexicon, space: Space, *, lang: str = LANG, seed: int = SEED
) -> LexiconClasses:
    """Classes from a lexicon alone."""
    classes = LexiconClasses(lexicon, portable_space(space), lang)
    classes.calibration, accuracy = classes._extension.calibrate(seed=seed)
    classes.extension_accuracy = None if np.isnan(accuracy) else accuracy
    return classes


def supersense_classes(space: Space) -> LexiconClasses:
    """WordNet's 26 noun and 15 verb supersenses, for English."""
    classes = lexicon_classes(supersense_lexicon(), space)
    classes.correction = _SUPERSENSE_CORRECTION
    return classes
