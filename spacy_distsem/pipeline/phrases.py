"""The `distsem_phrases` component."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example

from spacy_distsem.core.defaults import MIN_COUNT
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.storage import Bundle
from spacy_distsem.core.wording import listed
from spacy_distsem.corpus.docs import corpus_from_docs
from spacy_distsem.expressions.finder import KIND, ExpressionFinder
from spacy_distsem.expressions.lists import read_expressions
from spacy_distsem.expressions.patterns import Expression
from spacy_distsem.expressions.spans import (
    SPANS_KEY,
    occurrences_in,
    parse_of,
    set_spans,
    span_words,
)
from spacy_distsem.pipeline.base import Component


class PhraseFinder(Component):
    """Sets `doc.spans["distsem_phrases"]`.

    A span's label is the expression as listed, and `span._.distsem_words` are its own tokens,
    without those in its gaps. Given no list, an English pipeline uses the built-in one.

    Example:
        nlp.add_pipe("distsem_phrases", config={"phrases": ["kick the bucket", "look up"]})
    """

    kind = KIND

    def __init__(
        self, nlp: Language, name: str, *, phrases: Sequence[str] = (), builtin: bool | None = None
    ) -> None:
        super().__init__(nlp, name)
        self.builtin = builtin
        self.finder: ExpressionFinder | None = None
        if phrases:
            self._list(self._read(phrases))

    def register_extensions(self) -> None:
        if not Span.has_extension("distsem_words"):
            Span.set_extension("distsem_words", getter=span_words)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]] | None = None,
        *,
        nlp: Language | None = None,
        phrases: list[str] | str | None = None,
        builtin: bool | None = None,
        min_count: int = MIN_COUNT,
    ) -> None:
        """Take a list or a file of `phrases`, and learn from the examples.

        Expressions that are marked in the references' `spans["distsem_phrases"]` are added, and
        those mostly left unmarked there are dropped. If there is no list and nothing is marked,
        expressions are discovered in the examples' text. The built-in list is used as well,
        unless there is a list of `phrases`; `builtin` decides otherwise.
        """
        if builtin is not None:
            self.builtin = builtin
            self.finder = self.finder and replace(self.finder, builtin=builtin)
        if phrases:
            self._list(self._read(phrases))
        docs = [example.reference for example in get_examples()] if get_examples else []
        if any(doc.spans.get(SPANS_KEY) for doc in docs):
            corpus, indices = corpus_from_docs(docs)
            marked = occurrences_in(docs, corpus, indices)
            finder = self.finder or ExpressionFinder((), self.lang, self._wants_builtin(True))
            self.finder = finder.taught(corpus, marked, parse_of(docs, corpus, indices))
        elif docs and self.finder is None:
            from spacy_distsem.expressions.discovery import discover

            found = discover(corpus_from_docs(docs)[0], min_count=int(min_count))
            expressions = list(map(Expression, found["phrase"]))
            if expressions:
                self.finder = ExpressionFinder(expressions, self.lang, self._wants_builtin(True))

    def annotate(self, docs: Sequence[Doc]) -> None:
        corpus, indices = corpus_from_docs(docs, self._finder().lang)
        found = self._finder().find(corpus, parse_of(docs, corpus, indices))
        set_spans(docs, corpus, indices, found)

    def score(self, examples: Iterable[Example], **_: object) -> dict[str, float | None]:
        """Exact-match precision, recall and F1 of the expressions' words."""
        right = found = marked = 0
        for example in examples:
            if SPANS_KEY in example.reference.spans:
                ours, theirs = _places(example.predicted), _places(example.reference)
                right += len(ours & theirs)
                found += len(ours)
                marked += len(theirs)
        return {
            "distsem_phrases_p": right / found if found else None,
            "distsem_phrases_r": right / marked if marked else None,
            "distsem_phrases_f": 2 * right / (found + marked) if found + marked else None,
        }

    def to_bundle(self) -> Bundle | None:
        return self.finder.to_bundle() if self.finder else None

    def load_bundle(self, bundle: Bundle) -> None:
        self.finder = ExpressionFinder.from_bundle(bundle)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        """Load the table that `distsem phrases` wrote, any list, or the folder of `to_disk`."""
        if Path(path).is_dir():
            return super().from_disk(path)
        self._list(self._read(Path(path)))
        return self

    def _read(self, source: Sequence[str] | str | Path) -> list[Expression]:
        expressions, skipped = read_expressions(source, self.lang)
        if skipped:
            warnings.warn(
                f"These are not expressions, and were left out: {listed(skipped)}.", stacklevel=2
            )
        return expressions

    def _list(self, expressions: list[Expression]) -> None:
        self.finder = ExpressionFinder(expressions, self.lang, self._wants_builtin(False))

    def _wants_builtin(self, by_default: bool) -> bool:
        return (by_default and self.language.has_grammar) if self.builtin is None else self.builtin

    def _finder(self) -> ExpressionFinder:
        if self.finder is None:
            if not self._wants_builtin(True):
                pipe = f'nlp.get_pipe("{self.name}")'
                raise DistsemError(
                    f"The component {self.name} has no expressions yet. Load some with "
                    f'{pipe}.from_disk("phrases.csv") or {pipe}.initialize(phrases=[...]).'
                )
            return ExpressionFinder((), self.lang, builtin=True)
        return self.finder


def _places(doc: Doc) -> set[tuple[int, ...]]:
    return {tuple(token.idx for token in span_words(span)) for span in doc.spans.get(SPANS_KEY, ())}
