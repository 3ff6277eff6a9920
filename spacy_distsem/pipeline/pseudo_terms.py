"""The `distsem_pseudo_terms` component."""

from collections.abc import Callable, Iterable, Sequence

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from spacy_distsem.errors import DistsemError
from spacy_distsem.pipeline.base import Component
from spacy_distsem.pipeline.merging import merge_terms
from spacy_distsem.storage import Bundle
from spacy_distsem.terms.pseudo import pseudo_key
from spacy_distsem.text.terms import TermMatcher


class PseudoTermMerger(Component):
    """Gives both terms of a pair the `NORM` `term1_term2` (Meyer et al., section 3.3).

    Example:
        nlp.add_pipe("distsem_pseudo_terms", config={"pairs": [["contract", "felony"]]})
    """

    kind = "pseudo-terms"

    def __init__(self, nlp: Language, name: str, *, pairs: Sequence[Sequence[str]] = ()) -> None:
        super().__init__(nlp, name)
        self.pairs: list[list[str]] = []
        if pairs:
            self._adopt(pairs)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]] | None = None,
        *,
        nlp: Language | None = None,
        pairs: list[list[str]] | None = None,
    ) -> None:
        """Take these pairs in place of the config's."""
        if pairs:
            self._adopt(pairs)
        self._require_pairs()

    def annotate(self, docs: Sequence[Doc]) -> None:
        """Merge each term of a pair into one token with the pair's key."""
        self._require_pairs()
        merge_terms(docs, self._matcher, [pseudo_key(*pair) for pair in self.pairs for _ in pair])

    def to_bundle(self) -> Bundle | None:
        """The pairs."""
        return Bundle(self.kind, {"pairs": self.pairs}) if self.pairs else None

    def load_bundle(self, bundle: Bundle) -> None:
        """Take over saved pairs."""
        self._adopt(bundle.meta["pairs"])

    def _adopt(self, pairs: Sequence[Sequence[str]]) -> None:
        for pair in pairs:
            if isinstance(pair, str) or len(pair) != 2:
                raise DistsemError(
                    f'{pair!r} is not a pair of terms. Write pairs like [["contract", "felony"]].'
                )
        terms = [term for pair in pairs for term in pair]
        matcher = TermMatcher(terms, self.lang)
        if len(matcher.terms) < len(terms):
            distinct = [term.name for term in matcher.terms] + [None]
            repeated = next(a for a, b in zip(terms, distinct, strict=False) if a != b)
            raise DistsemError(
                f"The term {repeated!r} is listed twice, but a token can have only one key. Put "
                "each term in one pair."
            )
        self.pairs, self._matcher = [list(pair) for pair in pairs], matcher

    def _require_pairs(self) -> None:
        if not self.pairs:
            raise DistsemError(
                f"The component {self.name} has no pairs. Add it with "
                'config={"pairs": [["contract", "felony"]]}.'
            )
