"""Show a tagged Doc."""

from typing import TYPE_CHECKING

from spacy_distsem.reporting.notebook import doc_html

if TYPE_CHECKING:
    from spacy.tokens import Doc


def display(doc: "Doc") -> str:
    """A Doc's classes, senses, terms and expressions as displaCy's HTML, which a notebook shows."""
    return _Html(doc_html(doc))


class _Html(str):
    def _repr_html_(self) -> str:
        return str(self)
