"""Where lemmas and parts of speech come from: the corpus, a trained pipeline, or WordNet."""

from collections.abc import Collection
from pathlib import Path

import numpy as np

from spacy_distsem.core.coded import Coded, Mask, Positions, offsets_of
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.corpus.corpus import Corpus
from spacy_distsem.corpus.model_tagger import load_model, tag_with_model
from spacy_distsem.language.english.closed_classes import CLOSED_CLASSES

CORPUS = "the corpus's own annotation"
WORDNET = "WordNet"
_NEEDS = {"pos": "parts of speech", "lemma": "lemmas", "tag": "tags of its own"}


def find_layers(
    corpus: Corpus, positions: Positions, *, model: str | None, required: Collection[str]
) -> tuple[dict[str, Coded], dict[str, list[str]]]:
    """The `lemma`, `pos` and `tag` layers, sure to be filled at `positions`, and their sources.

    A `model` that is given tags everything. Otherwise each document keeps what it has, and
    WordNet supplies what an English one lacks. A `required` layer that stays missing is an error.
    """
    blank = Coded([""], np.zeros(len(corpus), np.int32))
    if model is not None:
        tagged = tag_with_model(load_model(model, corpus.lang), corpus, positions)
        for name in required:
            if tagged[name].values == [""]:
                raise DistsemError(
                    f"The query tests {name}, which the pipeline {model} does not set. Give "
                    "another --model."
                )
        layers = {name: _filled(blank, positions, values) for name, values in tagged.items()}
        return layers, {name: [Path(model).name] for name in layers}

    own = {"pos": corpus.pos, "lemma": corpus.lemmas, "tag": corpus.tags}
    layers = {name: layer or blank for name, layer in own.items()}
    sources: dict[str, list[str]] = {name: [] for name in own}
    lengths = np.diff(corpus.document_offsets)
    for name, layer in layers.items():
        has_own = _documents_with(layer, corpus)
        lacking = ~has_own & (lengths > 0)
        if has_own.any():
            sources[name].append(CORPUS)
        if lacking.any() and name != "tag" and _is_english(corpus):
            sources[name].append(WORDNET)
            wanted = positions[lacking[corpus.document_of(positions)]]
            layers[name] = _filled(layer, wanted, _from_wordnet(name, corpus, layers, wanted))
        elif lacking.any() and name in required:
            remedy = ', or test pos, as in [pos="ADJ"]'
            if name != "tag":
                remedy = ", and its language with --lang: WordNet tags only English running text"
            raise DistsemError(
                f"The query tests {name}, but {corpus.documents[lacking.argmax()].name} has no "
                f"{_NEEDS[name]}. Name a trained spaCy pipeline with --model{remedy}."
            )
    return layers, sources


def _is_english(corpus: Corpus) -> bool:
    """`en` is only the default. In English, about four words in ten are function words."""
    sample = corpus.tokens.take(slice(None, None, len(corpus) // 5000 + 1))
    words = sample.apply(str.isalpha, bool).sum()
    function_words = sample.apply(lambda token: token.lower() in CLOSED_CLASSES, bool).sum()
    return corpus.lang == "en" and bool(words < 50 or function_words >= 0.12 * words)


def _from_wordnet(name: str, corpus: Corpus, layers: dict[str, Coded], wanted: Positions) -> Coded:
    from spacy_distsem.corpus.wordnet_tagger import lemmatize, tag_parts_of_speech

    if name == "pos":
        return tag_parts_of_speech(corpus, wanted)
    return lemmatize(corpus.tokens.take(wanted), layers["pos"].take(wanted))


def _documents_with(layer: Coded, corpus: Corpus) -> Mask:
    return np.diff(offsets_of(layer.apply(bool, bool))[corpus.document_offsets]) > 0


def _filled(layer: Coded, positions: Positions, values: Coded) -> Coded:
    ids = layer.ids.copy()
    ids[positions] = values.ids + len(layer.values)
    return Coded(layer.values + values.values, ids)
