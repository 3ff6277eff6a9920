"""Results and tagged Docs in a notebook. Both are plain HTML, which needs no script or network."""

import base64
from html import escape
from typing import TYPE_CHECKING

from spacy_distsem.reporting.page import templates
from spacy_distsem.reporting.record_figures import record_figures
from spacy_distsem.reporting.record_tables import record_title
from spacy_distsem.reporting.theme import COLORS
from spacy_distsem.results import Record

if TYPE_CHECKING:
    from spacy.tokens import Doc

_MOST_FIGURES = 6
_MOST_ROWS = 20
_TOKEN_TAGS = ("distsem_term", "distsem_class", "distsem_sense")


def notebook_html(result: Record) -> str:
    """A result's summary, doubts, figures and tables."""
    figures = record_figures(result)[:_MOST_FIGURES]
    tables = {
        name: table.to_html(index=False, max_rows=_MOST_ROWS, na_rep="", float_format=_number)
        for name, table in result.tables.items()
        if len(table)
    }
    return templates.get_template("notebook.html.j2").render(
        title=record_title(result),
        result=result,
        figures=[(each.title, base64.b64encode(each.svg().encode()).decode()) for each in figures],
        tables=tables,
    )


def _number(value: float) -> str:
    return f"{value:.2g}" if 0 < abs(value) < 0.001 else f"{value:.3f}"


def doc_html(doc: "Doc") -> str:
    """A Doc with its terms, classes, senses and expressions underlined by displaCy."""
    from spacy import displacy
    from spacy.tokens import Token

    marked = [(span.start, span.end, span.label_) for span in doc.spans.get("distsem_phrases", [])]
    for name in filter(Token.has_extension, _TOKEN_TAGS):
        marked += [(token.i, token.i + 1, label) for token in doc if (label := token._.get(name))]
    # displaCy escapes the text, but not the labels.
    spans = [
        {"start_token": start, "end_token": end, "label": escape(str(label))}
        for start, end, label in marked
    ]
    labels = dict.fromkeys(span["label"] for span in spans)
    colors = {
        label: f"color-mix(in srgb, {COLORS[number % len(COLORS)]} 45%, white)"
        for number, label in enumerate(labels)
    }
    content = {"text": doc.text, "tokens": [token.text for token in doc], "spans": spans}
    return displacy.render(content, "span", manual=True, jupyter=False, options={"colors": colors})
