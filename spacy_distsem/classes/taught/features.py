"""Uses as the numbers that taught classes learn from."""

from dataclasses import dataclass, fields
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from scipy.sparse import csr_array, hstack

from spacy_distsem.classes.lexicon.tagger import LexiconClasses, Verdicts
from spacy_distsem.classes.taught.names import LabelNames, name_maps, with_constant
from spacy_distsem.classes.taught.words import (
    concepts_of,
    identity_of,
    sparse_features,
    taught_words,
)
from spacy_distsem.core.coded import Coded, Positions, Vectors, offsets_of
from spacy_distsem.corpus.around import tokens_around
from spacy_distsem.corpus.layers import pos_shares
from spacy_distsem.corpus.uses import Uses
from spacy_distsem.language.english.tagger import feature_matrix
from spacy_distsem.language.english.wordnet import OPEN_CLASSES, load_wordnet
from spacy_distsem.language.language import Word, language_for
from spacy_distsem.language.pos import TAG_COLUMNS, UNIVERSAL_TAGS
from spacy_distsem.vectors.encoder.reading import Encoder
from spacy_distsem.vectors.space import Space, unit_rows
from spacy_distsem.vectors.uses import context_vectors, encoder_vectors, word_vectors

NO_POS = len(UNIVERSAL_TAGS)
_NEIGHBOURS = {-2: 0.4, -1: 0.8, 1: 0.8, 2: 0.5}
_NEIGHBOUR_DIM = 48
_COMMON_WORDS = 8000
_POS_FEATURES = {f"pos {tag}": column for tag, column in TAG_COLUMNS.items()} | {"edge": NO_POS}


@dataclass(frozen=True)
class Features:
    """One row for each use.

    Attributes:
        word: Its vector, supersenses, part of speech and capital letter.
        sparse: Its lemma, spelling, WordNet ancestors and labels in the lexicon.
        context: The weighted context, the nearest tokens, and the encoder's vector.
        likeness: A unit vector for finding similar uses.
        named: For each label, the chance that WordNet puts the word under the label's name.
        typical: For each label, how near the word's vector is to such words and to the name.
        spread: `named` as the word's vector alone predicts it.
        listed: For each label, its chance by the lexicon.
        pos: The likeliest part of speech, as a column of `pos_shares`, or `NO_POS`.
        identity: The word's number among the coded words, or -1.
    """

    word: Vectors
    sparse: csr_array
    context: Vectors
    likeness: Vectors
    named: Vectors
    typical: Vectors
    spread: Vectors
    listed: Vectors
    pos: Positions
    identity: Positions

    def __len__(self) -> int:
        return len(self.pos)

    def take(self, rows: Positions) -> "Features":
        """The chosen rows."""
        return Features(*(getattr(self, field.name)[rows] for field in fields(self)))


@dataclass(frozen=True, eq=False)
class Describer:
    """Makes `Features`. It knows the coded words and the labels' names, but no row's label.

    Attributes:
        names: The sparse features of the coded words.
        identities: The coded words.
        projection: Shortens the vectors of neighbouring tokens.
        name_maps: See `name_maps`.
    """

    labels: list[str]
    lang: str
    space: Space
    encoder: Encoder | None
    lexicon: LexiconClasses | None
    names: list[str]
    identities: list[str]
    projection: Vectors
    name_maps: Vectors

    @classmethod
    def of(
        cls,
        uses: Uses,
        labels: list[str],
        space: Space,
        *,
        encoder: Encoder | None,
        lexicon: LexiconClasses | None,
    ) -> "Describer":
        """Prepare for the words of the coded `uses`."""
        lang = uses.corpus.lang
        words, _ = taught_words(uses, pos_shares(uses))
        synsets = (concepts_of(word)[1] if uses.language.wordnet else {} for word in words)
        names = sorted({name for each in map(sparse_features, words, synsets) for name in each})
        identities = sorted({identity_of(word) for word in words})
        common = space.words[:_COMMON_WORDS]
        vectors = word_vectors(Coded.of(common), space)
        weighted = vectors * np.arange(1, len(common) + 1, dtype=np.float32)[:, None] ** -0.25
        projection = np.linalg.eigh(weighted.T @ weighted)[1][:, -_NEIGHBOUR_DIM:].copy()
        maps = name_maps(labels, space, uses.language)
        return cls(labels, lang, space, encoder, lexicon, names, identities, projection, maps)

    def describe(self, uses: Uses, shares: Vectors) -> tuple[Features, Verdicts | None]:
        """The uses' features, given their `pos_shares`, and the lexicon's reading of them."""
        words, which = taught_words(uses, shares)
        supersenses, named, columns, values = zip(*map(self._word_features, words), strict=True)
        spellings = Coded.of([word.form for word in words] + [word.lemma for word in words])
        vectors = unit_rows(word_vectors(spellings, self.space).reshape(2, len(words), -1).sum(0))
        kinds = [OPEN_CLASSES.index(w.pos) if w.pos in OPEN_CLASSES else -1 for w in words]
        typical, spread = (with_constant(vectors) @ self.name_maps)[:, kinds, np.arange(len(words))]
        offsets = offsets_of([len(each) for each in columns])
        parts = np.concatenate(values), np.concatenate(columns), offsets
        sparse = csr_array(parts, (len(words), len(self.names)))[which]
        pos = np.array([TAG_COLUMNS.get(word.pos, NO_POS) for word in words])
        word = np.hstack([1.2 * vectors, supersenses, np.eye(NO_POS + 1, dtype=np.float32)[pos]])[
            which
        ]
        # The last column, for no part of speech, would say nothing.
        word[:, -1] = 0.4 * uses.nodes.apply(lambda node: node[:1].isupper(), np.float32)

        around = context_vectors(uses, self.space)
        encoded = [] if self.encoder is None else [encoder_vectors(uses, self.encoder)]
        likeness = unit_rows(np.hstack([vectors[which], 0.6 * around, *encoded]))
        context = [around, 0.5 * shares, *self._neighbours(uses), *(3 * each for each in encoded)]
        listed = np.zeros((len(uses), len(self.labels)), np.float32)
        reading = None
        if self.lexicon is not None:
            reading = self.lexicon.read(uses, shares)
            kept = np.where(reading.chances > 0.02, reading.chances, 0)
            sparse = hstack([sparse, csr_array(np.sqrt(kept))], format="csr")
            ours, theirs = self._shared_labels
            listed[:, ours] = reading.chances[:, theirs]
        identity = np.array([self._identity_numbers.get(identity_of(word), -1) for word in words])
        by_label = np.array(named)[which], typical[which], spread[which], listed
        features = Features(
            word, sparse, np.hstack(context), likeness, *by_label, pos[which], identity[which]
        )
        return features, reading

    def _neighbours(self, uses: Uses) -> list[Vectors]:
        tokens = tokens_around(uses, tuple(_NEIGHBOURS))
        vectors = word_vectors(Coded.of(map(str.lower, tokens.values)), self.space)
        parts = [vectors @ self.projection, 0.7 * self._parts_of_speech(tokens.values)]
        table = np.hstack(parts, dtype=np.float32)
        rows = tokens.ids.reshape(len(_NEIGHBOURS), -1)
        return [
            (np.float32(weight) * table)[ids]
            for weight, ids in zip(_NEIGHBOURS.values(), rows, strict=True)
        ]

    def _parts_of_speech(self, tokens: list[str]) -> Vectors:
        if not language_for(self.lang).has_grammar:
            return np.array([[not token] for token in tokens], np.float32)
        parts: Vectors = feature_matrix(tokens, _POS_FEATURES).toarray()
        return parts

    @cached_property
    def _word_features(self) -> Any:
        columns = {name: column for column, name in enumerate(self.names)}
        label_names = LabelNames(self.labels)
        wordnet = language_for(self.lang).wordnet
        all_supersenses = load_wordnet().supersense_names

        @lru_cache(maxsize=50_000)
        def features(word: Word) -> tuple[Any, ...]:
            supersenses, synsets = concepts_of(word) if wordnet else ({}, {})
            known = {
                columns[n]: v for n, v in sparse_features(word, synsets).items() if n in columns
            }
            return (
                0.6
                * np.sqrt([supersenses.get(name, 0) for name in all_supersenses], dtype=np.float32),
                label_names.chances(word.pos, supersenses, synsets),
                np.array(list(known), np.int32),
                np.array(list(known.values()), np.float32),
            )

        return features

    @cached_property
    def _identity_numbers(self) -> dict[str, int]:
        return {identity: number for number, identity in enumerate(self.identities)}

    @cached_property
    def _shared_labels(self) -> tuple[list[int], list[int]]:
        """The columns, here and in the lexicon, of the labels that both have."""
        assert self.lexicon is not None
        theirs = {label: column for column, label in enumerate(self.lexicon.labels)}
        ours = [column for column, label in enumerate(self.labels) if label in theirs]
        return ours, [theirs[self.labels[column]] for column in ours]
