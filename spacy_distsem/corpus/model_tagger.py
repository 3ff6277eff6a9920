"""Lemmas and parts of speech from a trained spaCy pipeline, for chosen tokens of a corpus."""

from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from spacy_distsem.core.coded import Coded, Positions, ranges
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.corpus.corpus import Corpus

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc


@cache
def load_model(name: str, lang: str) -> "Language":
    """An installed pipeline, or one in a folder, without the entity recogniser."""
    import spacy

    try:
        nlp = spacy.load(name, exclude=["ner"])
    except OSError:
        raise DistsemError(
            f"There is no spaCy pipeline {name!r}. Give a pipeline's folder, or install one, as in "
            "`python -m spacy download en_core_web_sm`."
        ) from None
    if nlp.lang not in (lang, "xx"):
        raise DistsemError(
            f"The pipeline {name} is for the language {nlp.lang!r}, and the corpus is read as "
            f"{lang!r}. Add --lang {nlp.lang}, or give another --model."
        )
    return nlp


def tag_with_model(nlp: "Language", corpus: Corpus, positions: Positions) -> dict[str, Coded]:
    """The `lemma`, `pos` and `tag` at each of the sorted `positions`.

    Each sentence is tagged by itself, so a token's tag does not depend on the query.
    """
    from spacy.tokens import Doc

    sentences = np.unique(corpus.sentence_of(positions))
    firsts = corpus.sentence_offsets[sentences]
    lengths = corpus.sentence_offsets[sentences + 1] - firsts
    tagged = ranges(firsts, lengths)
    words = corpus.tokens.take(tagged).tolist()
    spaces = (corpus.ends(tagged) != np.roll(corpus.starts[tagged], -1)).tolist()

    def docs() -> Iterator["Doc"]:
        first = 0
        for last in np.cumsum(lengths).tolist():
            yield Doc(nlp.vocab, words[first:last], spaces[first:last])
            first = last

    found: list[tuple[str, str, str]] = []
    for doc, length in zip(nlp.pipe(docs(), batch_size=128), lengths.tolist(), strict=True):
        if len(doc) != length:
            raise DistsemError("The --model merges or splits tokens. Give one that only tags them.")
        found += [(token.lemma_, token.pos_, token.tag_) for token in doc]
    chosen = np.searchsorted(tagged, positions)
    return {
        name: Coded.of(labels[index] for labels in found).take(chosen)
        for index, name in enumerate(("lemma", "pos", "tag"))
    }
