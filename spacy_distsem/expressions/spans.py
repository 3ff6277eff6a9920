"""Occurrences as spaCy spans, and back.

A span runs from an expression's first word to its last. Its label is the expression as listed,
its `kb_id_` the part of speech, and its `id_` the places of its words, such as "0 2". These
three survive every way of saving and merging Docs, which extensions do not.
"""

import re
from collections.abc import Sequence

import numpy as np
from spacy.tokens import Doc, Span, Token

from spacy_distsem.core.coded import Coded, Positions, offsets_of
from spacy_distsem.corpus.corpus import Corpus
from spacy_distsem.expressions.occurrences import Occurrences
from spacy_distsem.expressions.parsed import Parse
from spacy_distsem.language.pos import UNIVERSAL_TAGS

SPANS_KEY = "distsem_phrases"
_PLACES = re.compile(r"0(?: \d+)+")


def span_words(span: Span) -> list[Token]:
    """An expression's own tokens, without those in its gaps."""
    if _PLACES.fullmatch(span.id_):
        return [span[place] for place in map(int, span.id_.split()) if place < len(span)]
    return [token for token in span if not token.is_space]


def set_spans(docs: Sequence[Doc], corpus: Corpus, indices: Positions, found: Occurrences) -> None:
    """Replace each Doc's expressions. `corpus` and `indices` are from `corpus_from_docs`."""
    spans: list[list[Span]] = [[] for _ in docs]
    in_docs = Occurrences(found.names, found.pos, indices[found.words], found.offsets)
    for number, name, pos, words in zip(
        corpus.document_of(found.start).tolist(),
        found.names.tolist(),
        found.pos.tolist(),
        in_docs.word_lists(),
        strict=True,
    ):
        places = " ".join([str(word - words[0]) for word in words])
        span = Span(docs[number], words[0], words[-1] + 1, label=name, kb_id=pos, span_id=places)
        spans[number].append(span)
    for doc, group in zip(docs, spans, strict=True):
        doc.spans[SPANS_KEY] = group


def occurrences_in(docs: Sequence[Doc], corpus: Corpus, indices: Positions) -> Occurrences:
    """The expressions marked in Docs. `corpus` and `indices` are from `corpus_from_docs`."""
    found = []
    bounds = corpus.document_offsets.tolist()
    for doc, first, last in zip(docs, bounds, bounds[1:], strict=False):
        for span in doc.spans.get(SPANS_KEY, ()):
            tokens = [token for token in span_words(span) if not token.is_space]
            words = first + indices[first:last].searchsorted([token.i for token in tokens])
            is_ours = bool(span.label_ and span.kb_id_ in UNIVERSAL_TAGS)
            name = span.label_ if is_ours else " ".join(token.lower_ for token in tokens)
            if tokens:
                found.append((name, span.kb_id_ if is_ours else "", words.tolist()))
    return Occurrences.of(found)


def parse_of(docs: Sequence[Doc], corpus: Corpus, indices: Positions) -> Parse | None:
    """The Docs' dependency trees over the corpus's tokens, or None if they have none."""
    attributes: list[int | str] = ["HEAD", "DEP"]
    shifts, relations = np.concatenate([doc.to_array(attributes) for doc in docs]).T
    if not relations.any():
        return None
    doc_starts = offsets_of([len(doc) for doc in docs])[:-1]
    kept = indices + np.repeat(doc_starts, np.diff(corpus.document_offsets))
    position = np.full(len(shifts), -1)
    position[kept] = np.arange(len(kept))
    heads = position[kept + shifts[kept].astype(np.int64)]
    distinct, ids = np.unique(relations[kept], return_inverse=True)
    names = [docs[0].vocab.strings[key] for key in distinct.tolist()]
    return Parse(
        np.where(heads < 0, np.arange(len(kept)), heads), Coded(names, ids.astype(np.int32))
    )
