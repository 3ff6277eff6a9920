"""A vector space, and the folder in which it is saved."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from spacy_distsem.core.coded import Ids, Positions, Vectors
from spacy_distsem.core.defaults import Preset
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.storage import Bundle
from spacy_distsem.language.keys import cased_key
from spacy_distsem.language.language import Language, language_for

_ARRAYS = ("vectors", "counts", "output_weights", "alacarte")
# `dog_NOUN` as in the NLPL repository, `dog|NOUN` as in sense2vec, `dog/NN`, and `dog-n`.
_TAGGED = re.compile(r"(.+)(?:[_|/][A-Z][A-Z\d$]*|-[nvjar])")
_KEYS_SAMPLED = 1000


def unit_rows(vectors: Vectors) -> Vectors:
    """Scale each vector to length 1. Zero vectors stay zero."""
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))[..., None]
    lengths[lengths == 0] = 1
    unit: Vectors = vectors / lengths
    return unit


@dataclass(frozen=True, eq=False, repr=False)
class Space:
    """Words and their vectors, commonest first where frequency is known.

    Attributes:
        words: The keys. A multiword term joins its words with `_`.
        vectors: Shape (words, dimensions).
        counts: Each word's frequency in the training corpus, if we trained the space.
        output_weights: Skip-gram's context weights, which Nonce2Vec trains against.
        alacarte: The map from a word's mean context vector to its own vector.
        preset: The normalisation that made the keys, if we trained the space.
        lang: The language's code, if known.
        meta: How the space was made, as JSON values. `skipped`, if there, lists in sentences
            what a vector file held that is not used.
    """

    words: list[str]
    vectors: Vectors
    counts: Positions | None = None
    output_weights: Vectors | None = None
    alacarte: Vectors | None = None
    preset: Preset | None = None
    lang: str | None = None
    meta: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.vectors.ndim != 2 or len(self.vectors) != len(self.words):
            raise DistsemError(
                f"A space of {len(self.words)} words cannot have vectors of shape "
                f"{self.vectors.shape}. Give one row for each word."
            )

    def __len__(self) -> int:
        return len(self.words)

    def __repr__(self) -> str:
        return f"Space({len(self):,} words, {self.dim} dimensions)"

    def __contains__(self, word: str) -> bool:
        return self.find(word) >= 0

    def __getitem__(self, word: str) -> Vectors:
        if (row := self.find(word)) < 0:
            raise DistsemError(f"{word!r} is not in this space. Check its spelling.")
        vector: Vectors = self.vectors[row]
        return vector

    @property
    def dim(self) -> int:
        """The number of dimensions."""
        return int(self.vectors.shape[1])

    @property
    def language(self) -> Language:
        """The object for `lang`, or general rules."""
        return language_for(self.lang or "xx")

    @cached_property
    def index(self) -> dict[str, int]:
        """The row of each key, exactly as it is stored."""
        return dict(zip(self.words, range(len(self)), strict=True))

    @cached_property
    def unit(self) -> Vectors:
        """The vectors at length 1, whose dot products are cosines."""
        return unit_rows(self.vectors)

    @cached_property
    def _respelled(self) -> dict[str, int]:
        # Reversed, so that the commonest spelling wins.
        return {
            key: row
            for row, word in reversed(list(enumerate(self.words)))
            if not (word.isascii() and word.isalpha() and word.islower())
            and (key := self.language.key(word).replace("-", "_"))
        }

    @cached_property
    def untagged(self) -> dict[str, list[int]]:
        """If most keys end in a part of speech, as `dog_NOUN` does, each bare word's rows."""
        sample = self.words[:: len(self) // _KEYS_SAMPLED + 1]
        rows: dict[str, list[int]] = {}
        if 2 * sum(1 for word in sample if _TAGGED.fullmatch(word)) > len(sample):
            for row, tagged in enumerate(map(_TAGGED.fullmatch, self.words)):
                if tagged:
                    word = self.language.key(tagged[1]).replace("::", "_").replace("-", "_")
                    rows.setdefault(word, []).append(row)
        return rows

    def find(self, word: str) -> int:
        """A word's row, or -1. The exact key comes first, then any case, spacing or hyphens.

        Where keys end in a part of speech, a word without one finds its commonest.
        """
        for spell in (str, cased_key, self.language.key):
            if (row := self.index.get(spell(word))) is not None:
                return row
        key = self.language.key(word).replace("-", "_")
        return self.untagged[key][0] if key in self.untagged else self._respelled.get(key, -1)

    def rows(self, words: Iterable[str]) -> Ids:
        """`find` for many words."""
        return np.fromiter(map(self.find, words), np.int32)

    def to_bundle(self) -> Bundle:
        """The space as it is stored, alone or inside saved classes."""
        meta = {"preset": self.preset, "lang": self.lang, "meta": self.meta, "words": self.words}
        arrays = {name: array for name in _ARRAYS if (array := getattr(self, name)) is not None}
        return Bundle("space", meta, arrays)

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> "Space":
        """The inverse of `to_bundle`."""
        fields: dict[str, Any] = {**bundle.meta, **bundle.arrays}
        return cls(**fields)

    def save(self, path: str | Path) -> None:
        """Write the space's folder, which `--space` and `load_space` read."""
        if not np.isfinite(self.vectors).all():
            raise DistsemError(
                "Some vectors are not finite, so nothing was saved. Lower the learning rate."
            )
        self.to_bundle().save(path)
