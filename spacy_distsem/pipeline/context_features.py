"""The `distsem_context_features` component."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span, Token
from spacy.training import Example

from spacy_distsem.core.coded import Coded
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.storage import Bundle
from spacy_distsem.corpus.docs import corpus_from_docs
from spacy_distsem.corpus.keyed import keyed_text
from spacy_distsem.language.keys import is_word
from spacy_distsem.language.language import language_for
from spacy_distsem.pipeline.base import Component, reference_docs, set_token_values
from spacy_distsem.pipeline.terms import TERM
from spacy_distsem.terms.context_features import (
    FEATURES,
    Reference,
    context_features,
    relative_frequencies,
)
from spacy_distsem.terms.wordnets import synset_counts
from spacy_distsem.vectors.health import require_usable
from spacy_distsem.vectors.loading import load_space

FREQUENCY, POLYSEMY, CONTEXT = "distsem_frequency", "distsem_polysemy", "distsem_context"
_MOST_REMEMBERED = 200_000


class ContextFeatures(Component):
    """Sets `token._.distsem_frequency` and `token._.distsem_polysemy`.

    From these, `._.distsem_context` on any Span or Doc gives the six features of Meyer et al.,
    leaving out punctuation and the terms that `distsem_terms` marked.

    Example:
        nlp.add_pipe("distsem_context_features")
    """

    kind = "context features"
    token_extensions = {FREQUENCY: float("nan"), POLYSEMY: float("nan")}  # noqa: RUF012

    def __init__(self, nlp: Language, name: str) -> None:
        super().__init__(nlp, name)
        self._adopt(None)

    def register_extensions(self) -> None:
        super().register_extensions()
        for kind in (Span, Doc):
            if not kind.has_extension(CONTEXT):
                kind.set_extension(CONTEXT, getter=_features_of)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]] | None = None,
        *,
        nlp: Language | None = None,
        space: str | Path | None = None,
        wordnet: str | Path | None = None,
    ) -> None:
        """Set the reference, which English does not need.

        Args:
            space: A trained space, whose counts are the frequencies. Without one, a language
                other than English takes them from the examples.
            wordnet: An Open Multilingual Wordnet `.tab` file. By default NLTK's, if installed.
        """
        frequencies: Mapping[str, float]
        if space is not None:
            loaded = load_space(space)
            require_usable(loaded, [], lang=self.lang)
            frequencies = relative_frequencies(loaded)
        elif (
            self.reference is None
            and not self.language.space
            and (docs := reference_docs(get_examples))
        ):
            keys = keyed_text(corpus_from_docs(docs)[0]).keys
            frequencies = dict(zip(keys.values, (keys.counts() / len(keys)).tolist(), strict=True))
        else:
            frequencies = self._reference().frequencies
        kept = self.reference.synsets if self.reference and wordnet is None else None
        self._adopt(Reference(self.lang, frequencies, kept or synset_counts(self.lang, wordnet)))

    def annotate(self, docs: Sequence[Doc]) -> None:
        corpus, _ = corpus_from_docs(docs)
        reference, known = self._reference(), self._measures
        if len(known) > _MOST_REMEMBERED:
            known.clear()
        for token in corpus.tokens.values:
            if token not in known:
                key = self.language.key(token)
                known[token] = reference.frequency(key), reference.polysemy(key)
        numbers = corpus.document_of(np.arange(len(corpus)))
        for column, name in enumerate((FREQUENCY, POLYSEMY)):
            values = np.array([known[token][column] for token in corpus.tokens.values], object)
            set_token_values(docs, name, numbers, corpus.starts, values[corpus.tokens.ids].tolist())

    def to_bundle(self) -> Bundle | None:
        if self.reference is None and not self.language.space:
            return None
        reference = self._reference()
        meta = {"words": list(reference.frequencies), "synsets": reference.synsets}
        shares = np.array(list(reference.frequencies.values()))
        return Bundle(self.kind, meta, {"frequencies": shares})

    def load_bundle(self, bundle: Bundle) -> None:
        shares = zip(bundle.meta["words"], bundle.arrays["frequencies"].tolist(), strict=True)
        self._adopt(Reference(self.lang, dict(shares), bundle.meta["synsets"]))

    def _adopt(self, reference: Reference | None) -> None:
        self.reference = reference
        self._measures: dict[str, tuple[float, float]] = {}

    def _reference(self) -> Reference:
        if self.reference is None and not self.language.space:
            raise DistsemError(
                f"The component {self.name} has no word frequencies for {self.lang!r}. Load some "
                f'with nlp.get_pipe("{self.name}").initialize(space="FOLDER"), '
                "from `distsem train`."
            )
        return self.reference or _built_in(self.lang)


@cache
def _built_in(lang: str) -> Reference:
    return Reference(lang, relative_frequencies(load_space(str(language_for(lang).space))))


def _features_of(text: Span | Doc) -> dict[str, float]:
    has_terms = Token.has_extension(TERM)
    tokens = [t for t in text if is_word(t.text) and not (has_terms and t._.get(TERM))]
    frequency, polysemy = (
        np.array([token._.get(name) for token in tokens], float) for name in (FREQUENCY, POLYSEMY)
    )
    words = Coded.of(language_for(text.vocab.lang or "xx").key(token.text) for token in tokens)
    row = context_features(words, frequency, polysemy, np.array([0, len(words)]))[0]
    features = dict(zip(FEATURES, row.tolist(), strict=True))
    return features | {name: int(features[name]) for name in ("words", "unique_words")}
