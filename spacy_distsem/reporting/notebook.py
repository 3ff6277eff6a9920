"""Results and tagged Docs in a notebook. Both are plain HTML, which needs no script or network."""

import base64
from html import escape
from typing import TYPE_CHECKING

from spacy_distsem.core.results import Record
from spacy_distsem.reporting.figures import Figure
from spacy_distsem.reporting.page import templates
from spacy_distsem.reporting.theme import COLORS

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span

_MOST_FIGURES = 6
_MOST_ROWS = 20
_TOKEN_TAGS = ("distsem_term", "distsem_class", "distsem_sense")


def notebook_html(result: Record, title: str, figures: list[Figure]) -> str:
    """A result's summary, doubts, figures and tables."""
    figures = figures[:_MOST_FIGURES]
    tables = {
        name: table.to_html(index=False, max_rows=_MOST_ROWS, na_rep="", float_format=_number)
        for name, table in result.tables.items()
        if len(table)
    }
    return templates.get_template("notebook.html.j2").render(
        title=title,
        result=result,
        figures=[(each.title, base64.b64encode(each.svg().encode()).decode()) for each in figures],
        tables=tables,
    )


def _number(value: float) -> str:
    return f"{value:.2g}" if 0 < abs(value) < 0.001 else f"{value:.3f}"


def doc_html(text: "Doc | Span") -> str:
    """A Doc or Span with its terms, classes, senses and expressions highlighted by displaCy."""
    from spacy import displacy
    from spacy.tokens import Token
    from spacy.util import filter_spans

    names = list(filter(Token.has_extension, _TOKEN_TAGS))
    # The style for entities, since in that for spans long labels cover each other.
    doc, part = text.doc, text[:]
    phrases = doc.spans.get("distsem_phrases", [])
    units = [span for span in phrases if part.start <= span.start and span.end <= part.end]
    units += [doc[token.i : token.i + 1] for token in part]
    marked = []
    for span in filter_spans(units):
        tags = [span.label_, *(token._.get(name) for token in span for name in names)]
        if label := ", ".join(dict.fromkeys(filter(None, tags))):
            # displaCy escapes the text, but not the labels.
            start, end = span.start_char - part.start_char, span.end_char - part.start_char
            marked.append({"start": start, "end": end, "label": escape(label)})
    colors = {
        label: f"color-mix(in srgb, {COLORS[number % len(COLORS)]} 30%, white)"
        for number, label in enumerate(dict.fromkeys(each["label"] for each in marked))
    }
    content = {"text": text.text, "ents": marked, "title": None}
    return displacy.render(content, "ent", manual=True, jupyter=False, options={"colors": colors})
