"""The `distsem_context_features` component."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example

from spacy_distsem.coded import Coded, offsets_of
from spacy_distsem.defaults import LANG, SPACE
from spacy_distsem.errors import DistsemError
from spacy_distsem.lexicon.multilingual import wordnet_senses
from spacy_distsem.pipeline.base import Component, set_token_values
from spacy_distsem.pipeline.terms import TERM
from spacy_distsem.storage import Bundle
from spacy_distsem.terms.features import FEATURES, Reference, context_features, space_frequencies
from spacy_distsem.text.corpus import Corpus
from spacy_distsem.text.docs import corpus_from_docs
from spacy_distsem.text.keys import is_word, word_key
from spacy_distsem.vectors.loading import load_space

FREQUENCY, POLYSEMY, CONTEXT = "distsem_frequency", "distsem_polysemy", "distsem_context"
_MOST_REMEMBERED = 500_000


class ContextFeatures(Component):
    """Measures words and their contexts as Meyer et al. do (section 3.3).

    It sets `token._.distsem_frequency`, the word's share of a reference corpus, and
    `token._.distsem_polysemy`, its number of WordNet synsets. `._.distsem_context` is a dict of
    the six features: on a span, of its words other than those that `distsem_terms` marked, and on
    a Doc, the mean over its sentences. A Doc without sentence boundaries is given them.

    English needs no data. For another language, call `initialize(space=...)`.

    Example:
        nlp.add_pipe("distsem_context_features")
        [sentence._.distsem_context["entropy"] for sentence in nlp(text).sents]
    """

    kind = "context features"
    token_extensions = {FREQUENCY: math.nan, POLYSEMY: math.nan}  # noqa: RUF012

    def __init__(self, nlp: Language, name: str) -> None:
        super().__init__(nlp, name)
        self._adopt(None)

    def register_extensions(self) -> None:
        """The getters read only the tokens' stored values, so they serve every pipeline."""
        super().register_extensions()
        if not Span.has_extension(CONTEXT):
            Span.set_extension(CONTEXT, getter=_span_context)
        if not Doc.has_extension(CONTEXT):
            Doc.set_extension(CONTEXT, getter=_doc_context)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]] | None = None,
        *,
        nlp: Language | None = None,
        space: str | None = None,
        wordnet: str | bool = True,
    ) -> None:
        """Take frequencies from a space that `distsem train` made.

        Args:
            wordnet: Outside English, polysemy comes from your NLTK wordnets. Give an `nltk_data`
                folder to say where they are, or False to leave polysemy NaN.
        """
        if space is not None:
            senses: dict[str, int] | None = None if wordnet else {}
            if wordnet and self.lang != LANG:
                senses = wordnet_senses(self.lang, None if wordnet is True else wordnet)
            self._adopt(Reference(space_frequencies(load_space(space)), senses))
        self._require_data()

    def annotate(self, docs: Sequence[Doc]) -> None:
        """Store each token's two figures."""
        self._require_data()
        corpus, indices = corpus_from_docs(docs)
        known = self._figures
        if len(known) > _MOST_REMEMBERED:
            known.clear()
        reference = self.reference or _english()
        for token in set(corpus.tokens.values).difference(known):
            key = word_key(token)
            known[token] = (reference.frequency(key), reference.polysemy(key))
        figures = np.array([known[token] for token in corpus.tokens.values], object).reshape(-1, 2)
        numbers = corpus.document_of(np.arange(len(corpus)))
        for name, column in zip((FREQUENCY, POLYSEMY), figures.T, strict=True):
            set_token_values(docs, name, numbers, corpus.starts, column[corpus.tokens.ids].tolist())
        _mark_sentences(docs, corpus, indices)

    def to_bundle(self) -> Bundle | None:
        """The reference figures, unless they are the built-in ones."""
        return self.reference and Bundle(self.kind, vars(self.reference))

    def load_bundle(self, bundle: Bundle) -> None:
        """Take over saved figures."""
        self._adopt(Reference(**bundle.meta))

    def _adopt(self, reference: Reference | None) -> None:
        self.reference = reference
        self._figures: dict[str, tuple[float, float]] = {}

    def _require_data(self) -> None:
        if self.reference is None and self.lang != LANG:
            raise DistsemError(
                f"The component {self.name} has word figures only for English. For {self.lang!r}, "
                'run `distsem train` on a reference corpus, then call initialize(space="FOLDER").'
            )


@cache
def _english() -> Reference:
    return Reference(space_frequencies(load_space(SPACE)))


def _mark_sentences(docs: Sequence[Doc], corpus: Corpus, indices: np.ndarray) -> None:
    firsts = corpus.sentence_offsets[:-1]
    bounds = np.searchsorted(firsts, corpus.document_offsets).tolist()
    starts = indices[firsts]
    for doc, first, last in zip(docs, bounds, bounds[1:], strict=False):
        if not doc.has_annotation("SENT_START"):
            marks = np.full(len(doc), -1, np.int64)
            marks[0] = marks[starts[first + 1 : last]] = 1
            doc.from_array(["SENT_START"], marks.view(np.uint64))


def _measure(doc: Doc, spans: Iterable[Span]) -> dict[str, float] | None:
    """The mean features of the spans that have words; None if the Doc was not annotated."""
    stored: dict[Any, Any] = doc.user_data
    contexts = [
        [
            token
            for token in span
            if is_word(token.text) and not stored.get(("._.", TERM, token.idx, None))
        ]
        for span in spans
    ]
    tokens = [token for context in contexts for token in context]
    frequency, polysemy = (
        np.array([getattr(token._, name) for token in tokens], np.float64)
        for name in (FREQUENCY, POLYSEMY)
    )
    if np.isnan(frequency).any():
        return None
    words = Coded.of(word_key(token.text) for token in tokens).ids
    offsets = offsets_of([len(context) for context in contexts if context] or [0])
    features = context_features(words, offsets, frequency, polysemy)
    return {name: float(features[name].mean()) for name in FEATURES}


def _span_context(span: Span) -> dict[str, float] | None:
    return _measure(span.doc, [span])


def _doc_context(doc: Doc) -> dict[str, float] | None:
    return _measure(doc, doc.sents if doc.has_annotation("SENT_START") else [doc[:]])
