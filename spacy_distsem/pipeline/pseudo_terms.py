"""The `distsem_pseudo_terms` component."""

from collections.abc import Callable, Iterable, Sequence

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.storage import Bundle
from spacy_distsem.corpus.terms import TermMatcher
from spacy_distsem.pipeline.base import Component
from spacy_distsem.pipeline.merging import merge_terms


class PseudoTermMerger(Component):
    """Gives both terms of a pair the `NORM` `term1_term2` (Meyer et al., section 3.3).

    The text stays as written.

    Example:
        nlp.add_pipe("distsem_pseudo_terms", config={"pairs": [["contract", "felony"]]})
    """

    kind = "pseudo-terms"

    def __init__(self, nlp: Language, name: str, *, pairs: Sequence[Sequence[str]] = ()) -> None:
        super().__init__(nlp, name)
        self._set_pairs(pairs)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]] | None = None,
        *,
        nlp: Language | None = None,
        pairs: list[list[str]] | None = None,
    ) -> None:
        """Take the pairs of terms."""
        if pairs:
            self._set_pairs(pairs)

    def _set_pairs(self, pairs: Sequence[Sequence[str]]) -> None:
        for pair in pairs:
            if isinstance(pair, str) or len(pair) != 2:
                raise DistsemError(f'{pair!r} is not a pair. Write [["contract", "felony"]].')
        matcher = TermMatcher([term for pair in pairs for term in pair], self.lang)
        if len(matcher.terms) < 2 * len(pairs):
            raise DistsemError(
                f"A term occurs twice in the pairs {list(pairs)}, but a token has only one key. "
                "Put each term in one pair."
            )
        self.matcher, self.pairs = matcher, [list(pair) for pair in pairs]

    def annotate(self, docs: Sequence[Doc]) -> None:
        if not self.pairs:
            raise DistsemError(
                f"The component {self.name} has no pairs yet. Add it with "
                'config={"pairs": [["contract", "felony"]]}.'
            )
        keys = ["_".join(map(self.language.key, pair)) for pair in self.pairs for _ in pair]
        merge_terms(docs, self.matcher, keys)

    def to_bundle(self) -> Bundle | None:
        return Bundle(self.kind, {"pairs": self.pairs}) if self.pairs else None

    def load_bundle(self, bundle: Bundle) -> None:
        self._set_pairs(bundle.meta["pairs"])
