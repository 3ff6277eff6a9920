"""Vectors for uses of one word, which differ as far as its meaning does.

Unlike `vectors.uses` they leave out the word's own vector, so they rest on the text alone.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from scipy.special import softmax

from spacy_distsem.core.coded import Vectors
from spacy_distsem.core.defaults import LANG
from spacy_distsem.core.storage import Bundle
from spacy_distsem.corpus.uses import Uses
from spacy_distsem.language.language import language_for
from spacy_distsem.vectors.contexts import FOR_SENSES, contexts_in
from spacy_distsem.vectors.encoder.reading import Encoder, load_encoder, restore_encoder
from spacy_distsem.vectors.space import Space, unit_rows
from spacy_distsem.vectors.uses import encoder_vectors, space_from_bundle, space_to_bundle

NETWORK = Path(__file__).parent.parent / "data" / "senses" / "network.npz"
_MOST_WORDS = 200_000
_LAYERS = (0.5, 1.0)
_SUPERSENSE_WEIGHT = 3.0
# Brings an unknown encoder's differences to about the size of the contexts'.
_PLAIN_ENCODER_WEIGHT = 2.5


def load_sense_encoder(name: str | Path, lang: str = LANG) -> Encoder:
    """An encoder that gives the mean of its upper layers."""
    return load_encoder(name, lang, layers=_LAYERS)


@dataclass(frozen=True, eq=False)
class SenseReader:
    """Turns uses into vectors, the same before and after it is saved.

    Attributes:
        space: What each word says about a word near it.
        network: For the default encoder, weights from `scripts/build_sense_network.py`. They give
            the chance of each WordNet supersense, and the directions in which senses differ.
    """

    space: Space
    encoder: Encoder | None = None
    network: dict[str, Vectors] | None = None

    @classmethod
    def of(cls, space: Space, encoder: str | Path | None = None, lang: str = LANG) -> "SenseReader":
        """Read with a space, through its à la carte map if it has one."""
        weights = FOR_SENSES.weights(space)
        mass = (weights * FOR_SENSES.shares(space)).astype(np.float32)
        table = space.vectors[:_MOST_WORDS] - mass @ space.vectors / mass.sum()
        if space.alacarte is not None:
            table = table @ space.alacarte[0]
        table *= weights[:_MOST_WORDS, None] / np.abs(table).max()
        # Saved at half precision, so fitted at it too.
        halved = table.astype(np.float16).astype(np.float32)
        space = Space(space.words[:_MOST_WORDS], halved, lang=space.lang)
        if encoder is None:
            return cls(space)
        loaded = load_sense_encoder(encoder, lang)
        fitted_for, network = _network()
        fits = language_for(lang).has_grammar and fitted_for == loaded.description["sha256"]
        return cls(space, loaded, network if fits else None)

    @property
    def sense_distance(self) -> float:
        """The squared distance at which the mean vectors of two senses typically lie."""
        return 0.25 if self.encoder is None else 2.0 if self.network is None else 8.0

    def contexts(self, uses: Uses) -> Vectors:
        """The word's meaning as each context alone suggests it, at length 1 or zero."""
        return unit_rows(contexts_in(self.space, uses, FOR_SENSES) @ self.space.vectors)

    def read(self, uses: Uses) -> Vectors:
        """A vector for each use, the context's part first. It is zero if there is no context."""
        contexts = self.contexts(uses)
        if self.encoder is None:
            return contexts
        tokens, weights = encoder_vectors(uses, self.encoder), self.network
        if weights is None:
            parts = [_PLAIN_ENCODER_WEIGHT * tokens]
        else:
            hidden = np.maximum(tokens @ weights["hidden"] + weights["hidden_bias"], 0)
            scores = hidden @ weights["output"] + weights["output_bias"]
            roots = np.sqrt(softmax(scores, axis=1))
            parts = [_SUPERSENSE_WEIGHT * roots, tokens @ weights["directions"]]
        vectors = np.hstack([contexts, *parts], dtype=np.float32)
        vectors[~contexts.any(axis=1)] = 0
        return vectors

    def to_bundle(self) -> Bundle:
        """The reader as it is stored. The encoder is named, not copied."""
        meta = {"encoder": self.encoder and self.encoder.description}
        return Bundle(
            "sense reader", meta, dict(self.network or {}), {"space": space_to_bundle(self.space)}
        )

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> "SenseReader":
        """The inverse of `to_bundle`."""
        space = space_from_bundle(bundle.parts["space"])
        return cls(space, restore_encoder(bundle.meta["encoder"]), bundle.arrays or None)


@cache
def _network() -> tuple[str, dict[str, Vectors]]:
    with np.load(NETWORK) as saved:
        weights = {name: saved[name].astype(np.float32) for name in saved if name != "encoder"}
        return str(saved["encoder"]), weights
