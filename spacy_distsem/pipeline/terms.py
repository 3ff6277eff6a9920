"""The `distsem_terms` component."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.storage import Bundle
from spacy_distsem.corpus.terms import Term, TermMatcher
from spacy_distsem.pipeline.base import Component, set_token_values
from spacy_distsem.pipeline.merging import merge_terms

TERM = "distsem_term"


class TermMerger(Component):
    """Makes each term one token, with its name in `token._.distsem_term` and its key in `NORM`.

    Terms are found as the commands find them: whatever their case, spacing or hyphens, with
    English plurals, and the longest match first. Other tokens have "".

    Example:
        nlp.add_pipe("distsem_terms", config={"terms": ["singular term", "stimulus"]})
    """

    kind = "terms"
    token_extensions = {TERM: ""}  # noqa: RUF012

    def __init__(self, nlp: Language, name: str, *, terms: Iterable[Term | str] = ()) -> None:
        super().__init__(nlp, name)
        self.matcher = TermMatcher(terms, self.lang) if terms else None

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]] | None = None,
        *,
        nlp: Language | None = None,
        terms: str | Path | list[str] | None = None,
        encoding: str | None = None,
    ) -> None:
        """Take the terms from a list, a terms file or a network, in place of the config's."""
        if terms is not None:
            from spacy_distsem.terms.lists import read_terms

            self.matcher = TermMatcher(read_terms(terms, encoding=encoding), self.lang)
        self._require_matcher()

    def annotate(self, docs: Sequence[Doc]) -> None:
        """Merge and mark the terms."""
        matcher = self._require_matcher()
        merged = merge_terms(docs, matcher, [term.key for term in matcher.terms])
        self.clear_earlier_run(docs)
        names = [matcher.terms[term].name for term in merged.term.tolist()]
        set_token_values(docs, TERM, merged.doc, merged.start, names)

    def to_bundle(self) -> Bundle | None:
        """The terms and their forms."""
        if self.matcher is None:
            return None
        return Bundle(self.kind, {"terms": {t.name: list(t.forms) for t in self.matcher.terms}})

    def load_bundle(self, bundle: Bundle) -> None:
        """Take over saved terms."""
        terms = [Term(name, tuple(forms)) for name, forms in bundle.meta["terms"].items()]
        self.matcher = TermMatcher(terms, self.lang)

    def _require_matcher(self) -> TermMatcher:
        if self.matcher is None:
            raise DistsemError(
                f'The component {self.name} has no terms. Add it with config={{"terms": [...]}}, '
                'or call its initialize(terms="terms.txt").'
            )
        return self.matcher
