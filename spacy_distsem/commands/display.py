"""Show a tagged Doc."""

from typing import TYPE_CHECKING

from spacy_distsem.core.errors import DistsemError
from spacy_distsem.reporting.notebook import doc_html

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span


def display(doc: "Doc | Span") -> str:
    """A Doc's classes, senses, terms and expressions as displaCy's HTML, which a notebook shows.

    A Span, such as a sentence, is shown alone.
    """
    from spacy.tokens import Doc, Span

    if not isinstance(doc, Doc | Span):
        raise DistsemError(
            f"display takes a Doc or a Span, not a {type(doc).__name__}. Give nlp(text)."
        )
    return _Html(doc_html(doc))


class _Html(str):
    def _repr_html_(self) -> str:
        return str(self)
