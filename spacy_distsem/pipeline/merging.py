"""Making each term one token, without harm to a Doc's spans or the pipeline's vectors."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby

from spacy.strings import StringStore
from spacy.tokens import Doc, Span
from spacy.vectors import Vectors

from spacy_distsem.core.coded import Ids, Positions
from spacy_distsem.corpus.docs import corpus_from_docs
from spacy_distsem.corpus.terms import TermMatcher


@dataclass(frozen=True)
class MergedTerms:
    """For each use of a term: its Doc's number, its character offset, and the term's number."""

    doc: Positions
    start: Positions
    term: Ids


def merge_terms(docs: Sequence[Doc], matcher: TermMatcher, norms: Sequence[str]) -> MergedTerms:
    """Merge each match in place, and give it its term's entry of `norms` as its `NORM`."""
    corpus, indices = corpus_from_docs(docs)
    matches = matcher.find(corpus)
    numbers = corpus.document_of(matches.start)
    columns = (numbers, indices[matches.start], indices[matches.end - 1] + 1, matches.term)
    uses = zip(*(column.tolist() for column in columns), strict=True)
    for number, group in groupby(uses, key=lambda use: use[0]):
        doc, found = docs[number], list(group)
        if longer := [doc[start:end] for _, start, end, _ in found if end - start > 1]:
            with (
                _keeping_spans(doc),
                _without_vectors(doc, longer),
                doc.retokenize() as retokenizer,
            ):
                for span in longer:
                    retokenizer.merge(span)
        # Set afterwards, since the retokenizer would write NORM into the shared vocabulary.
        removed = 0
        for _, start, end, term in found:
            doc[start - removed].norm_ = norms[term]
            removed += end - start - 1
    return MergedTerms(numbers, corpus.starts[matches.start], matches.term)


@contextmanager
def _without_vectors(doc: Doc, spans: list[Span]) -> Iterator[None]:
    """spaCy would store the parts' mean as the term's vector, where it would pass for learned."""
    vectors = doc.vocab.vectors
    if not vectors.shape[1]:
        yield
        return
    for span in spans:
        doc.vocab[span.text]  # a new word is given its row in the table when first seen
    doc.vocab.vectors = Vectors()
    try:
        yield
    finally:
        # The vocabulary has these strings already, and would go through them all again.
        vectors.strings = StringStore()
        doc.vocab.vectors = vectors


@contextmanager
def _keeping_spans(doc: Doc) -> Iterator[None]:
    """spaCy does not move span groups when tokens merge."""
    groups = {
        name: [(span.start_char, span.end_char, span.label, span.kb_id, span.id) for span in group]
        for name, group in doc.spans.items()
    }
    yield
    for name, spans in groups.items():
        for place, (start, end, label, kb_id, span_id) in enumerate(spans):
            moved = doc.char_span(
                start, end, label, kb_id, alignment_mode="expand", span_id=span_id
            )
            doc.spans[name][place] = moved
