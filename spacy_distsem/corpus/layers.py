"""The one step that gives words their lemmas and parts of speech.

They are those of a `--model` if one is named, else the source's own, else the language's.
"""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import numpy as np

from spacy_distsem.core.coded import Coded, Mask, Positions, Vectors, distinct_rows, offsets_of
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.corpus.around import tokens_around
from spacy_distsem.corpus.corpus import Corpus
from spacy_distsem.corpus.model_tagger import load_model, tag_with_model
from spacy_distsem.corpus.uses import Uses, uses_at, uses_from_rows
from spacy_distsem.language.language import Word, language_for
from spacy_distsem.language.pos import TAG_COLUMNS, TAGGER_OFFSETS, UNIVERSAL_TAGS
from spacy_distsem.tables.concordance import Concordance

CORPUS = "the corpus's own annotation"
WORDNET = "WordNet"
_NEEDS = {"pos": "parts of speech", "lemma": "lemmas", "tag": "tags of its own"}
_VERBAL = [TAG_COLUMNS["AUX"], TAG_COLUMNS["VERB"]]
_BLOCK = 20_000


def pos_shares(uses: Uses) -> Vectors:
    """Shape (uses, `UNIVERSAL_TAGS`): how likely each part of speech is; zeros if none is known.

    One that the source gives is believed. A lone word or a multiword node is judged by the
    dictionary, if it is there.
    """
    language = uses.language
    shares = np.zeros((len(uses), len(UNIVERSAL_TAGS)), np.float32)
    if language.has_grammar:
        shares = language.tag(tokens_around(uses, TAGGER_OFFSETS, uses.end - 1))
        first, last = uses.sentence_bounds()
        whole = (uses.end - uses.start > 1) | ((first == uses.start) & (last == uses.end))
        nodes = uses.nodes.take(whole)
        known = list(map(language.pos_probabilities, nodes.values))
        table = np.array([[each.get(tag, 0) for tag in UNIVERSAL_TAGS] for each in known])
        listed = table.reshape(-1, len(UNIVERSAL_TAGS))[nodes.ids]
        shares[whole] = np.where(listed.any(axis=1, keepdims=True), listed, shares[whole])
    if uses.pos is None:
        return shares
    given = uses.pos.apply(lambda tag: TAG_COLUMNS.get(tag, -1), int)
    verbal = shares[:, _VERBAL] + np.array([1e-6, 1e-3], np.float32)
    shares[given >= 0] = np.eye(len(UNIVERSAL_TAGS))[given[given >= 0]]
    if language.has_grammar:
        # Tagsets disagree on which verbs are auxiliaries, so that much is ours to decide.
        rows = np.flatnonzero(np.isin(given, _VERBAL))
        shares[rows[:, None], _VERBAL] = verbal[rows] / verbal[rows].sum(axis=1, keepdims=True)
    return shares


def likeliest_tags(shares: Vectors) -> Coded:
    """The part of speech that each row of `pos_shares` favours, or ""."""
    columns = np.where(shares.any(axis=1), shares.argmax(axis=1), len(UNIVERSAL_TAGS))
    return Coded([*UNIVERSAL_TAGS, ""], columns.astype(np.int32))


def with_pos(uses: Uses) -> Uses:
    """The uses with a part of speech read from the context, wherever the source gives none."""
    if not uses.language.has_grammar:
        return uses
    pos = uses.pos or Coded.blank(len(uses))
    lacking = np.flatnonzero(~pos.apply(bool, bool))
    blocks = np.array_split(lacking, len(lacking) // _BLOCK + 1)
    found = (likeliest_tags(pos_shares(replace(uses, pos=None).take(rows))) for rows in blocks)
    return replace(uses, pos=pos.replaced(lacking, Coded.concatenate(found)))


def distinct_readings(uses: Uses) -> tuple[list[tuple[str, ...]], Positions]:
    """The different (node, part of speech, lemma) triples, and which each use is."""
    return distinct_rows(uses.nodes, uses.pos, uses.lemmas)


def read_words(uses: Uses) -> tuple[list[Word], Positions]:
    """The words, and which of them each use is. `with_pos` first lets the context decide."""
    readings, which = distinct_readings(uses)
    return [uses.language.read(*reading) for reading in readings], which


def words_of(rows: Concordance, lang: str) -> Coded:
    """Which word each row is a use of: its lemma, so that *banks* and *Bank* are one word.

    A lemma that the source does not give is chosen for the spelling as a whole, so that a slip of
    the tagger cannot part one word's uses. A word that has only one form is called by that.
    """
    language = language_for(lang)
    readings, which = distinct_readings(uses_from_rows(rows, lang, context=False))
    words = [language.read(*reading) for reading in readings]
    present = {word.form for word in words}
    lemmas, forms = [], defaultdict(set)
    for (_, pos, given), word in zip(readings, words, strict=True):
        # *Leaves* belongs with *leaf* if that is there, and *leave* is not.
        others = [] if given else language.lemmas(word.form, pos)
        lemma = next((each for each in (word.lemma, *others) if each in present), word.lemma)
        lemmas.append(lemma)
        forms[lemma].add(lemma if given else word.form)
    names = {lemma: lemma if len(own) > 1 else own.pop() for lemma, own in forms.items()}
    return Coded.of(names[lemma].replace("_", " ") for lemma in lemmas).take(which)


def find_layers(
    corpus: Corpus, positions: Positions, *, model: str | None, required: Collection[str]
) -> tuple[dict[str, Coded], dict[str, list[str]]]:
    """The `lemma`, `pos` and `tag` layers, sure to be filled at `positions`, and their sources.

    A `required` layer that stays missing is an error.
    """
    blank = Coded.blank(len(corpus))
    if model is not None:
        tagged = tag_with_model(load_model(model, corpus.lang), corpus, positions)
        for name in required:
            if tagged[name].values == [""]:
                raise DistsemError(
                    f"The query tests {name}, which the pipeline {model} does not set. Give "
                    "another --model."
                )
        layers = {name: blank.replaced(positions, values) for name, values in tagged.items()}
        return layers, {name: [Path(model).name] for name in layers}

    own = {"pos": corpus.pos, "lemma": corpus.lemmas, "tag": corpus.tags}
    layers = {name: layer or blank for name, layer in own.items()}
    sources: dict[str, list[str]] = {name: [] for name in own}
    lengths = np.diff(corpus.document_offsets)
    built_in: dict[str, Coded] = {}
    for name, layer in layers.items():
        has_own = _documents_with(layer, corpus)
        lacking = ~has_own & (lengths > 0)
        if has_own.any():
            sources[name].append(CORPUS)
        if lacking.any() and name != "tag" and _can_tag(corpus):
            sources[name].append(WORDNET)
            built_in = built_in or _built_in_layers(uses_at(corpus, positions))
            wanted = lacking[corpus.document_of(positions)]
            layers[name] = layer.replaced(positions[wanted], built_in[name].take(wanted))
        elif lacking.any() and name in required:
            remedy = ', or test pos, as in [pos="ADJ"]'
            if name != "tag":
                remedy = ", and its language with --lang: WordNet tags only English running text"
            raise DistsemError(
                f"The query tests {name}, but {corpus.documents[lacking.argmax()].name} has no "
                f"{_NEEDS[name]}. Name a trained spaCy pipeline with --model{remedy}."
            )
    return layers, sources


def _built_in_layers(uses: Uses) -> dict[str, Coded]:
    readings, which = distinct_readings(with_pos(uses))
    words = [uses.language.read(*reading) for reading in readings]
    # Names keep their capitals, as in tagged corpora.
    lemmas = (
        node if word.pos == "PROPN" or node == "I" else word.lemma.replace("_", " ")
        for (node, _, _), word in zip(readings, words, strict=True)
    )
    pos = (word.pos for word in words)
    return {"pos": Coded.of(pos).take(which), "lemma": Coded.of(lemmas).take(which)}


def _can_tag(corpus: Corpus) -> bool:
    """The language may be only the default. About four words in ten should be function words."""
    language = corpus.language
    if not language.has_grammar:
        return False
    sample = corpus.tokens.take(slice(None, None, len(corpus) // 5000 + 1))
    words = sample.apply(str.isalpha, bool).sum()
    function_words = sample.map(language.key).apply(language.function_words.__contains__, bool)
    return bool(words < 50 or function_words.sum() >= 0.12 * words)


def _documents_with(layer: Coded, corpus: Corpus) -> Mask:
    return np.diff(offsets_of(layer.apply(bool, bool))[corpus.document_offsets]) > 0
