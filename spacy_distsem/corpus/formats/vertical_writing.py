"""Annotated vertical text: our values go in columns after the others."""

import html
import re
from collections.abc import Iterator, Sequence

import numpy as np

from spacy_distsem.core.coded import Coded
from spacy_distsem.corpus.document import Document
from spacy_distsem.corpus.formats.marked import (
    ADDED,
    Marked,
    Segment,
    cell_matrix,
    identity,
    joined,
    one_line,
    touches_next,
)
from spacy_distsem.corpus.formats.vertical import VerticalPart
from spacy_distsem.corpus.formats.vertical_layout import COLUMN_NAMES, Layout

_CLOSING = "</text>\n"


def _cell(value: str) -> str:
    return html.escape(one_line(value), quote=False) or "_"


def _opening(document: Document) -> str:
    attributes = {
        re.sub(r"^(?=\d|$)|\W", "_", key): html.escape(one_line(value)).replace("&#x27;", "'")
        for key, value in identity(document).items()
    }
    listed = " ".join(f'{key}="{value}"' for key, value in attributes.items())
    return f"<text {listed}>\n"


def _own_layers(marked: Marked, has_annotation: bool) -> dict[str, Coded]:
    corpus = marked.corpus
    layers = (
        {"lemma": corpus.lemmas, "pos": corpus.pos, "tag": corpus.tags} if has_annotation else {}
    )
    blank = Coded([""], np.zeros(len(corpus), np.int32))
    return {"word": corpus.tokens, **{name: layer or blank for name, layer in layers.items()}}


def new_header(marked: Marked, *, has_annotation: bool) -> str:
    """The comment that names the columns."""
    names = " ".join([*_own_layers(marked, has_annotation), *marked.added])
    return f"<!-- #vrt positional-attributes: {names} -->\n"


def new_segments(shard: Sequence[Marked], *, has_annotation: bool) -> Iterator[Segment]:
    """`<text>` and `<s>` elements, with `<g/>` between tokens that have no space between them."""
    corpus = shard[0].corpus
    words, *others = (_own_layers(shard[0], has_annotation) | shard[0].added).values()
    begins = np.zeros(len(corpus) + 1, np.int32)
    begins[corpus.sentence_offsets] = 1
    ends = ["\n", "\n</s>\n", "\n<g/>\n", "\n</s>\n<g/>\n"]
    cells = cell_matrix(
        [
            Coded(["", "<s>\n"], begins[:-1]),
            words.map(_cell),
            *(layer.map(lambda value: f"\t{_cell(value)}") for layer in others),
            Coded(ends, begins[1:] + 2 * touches_next(corpus).astype(np.int32)),
        ]
    )
    for marked in shard:
        for document, tokens in marked.each():
            if tokens.stop > tokens.start:
                yield Segment(document.name, joined(cells[tokens]), _opening(document), _CLOSING)


def kept_columns(layout: Layout) -> list[int]:
    """The columns that stay: all but those that an earlier run added."""
    ours = {place for place, name in enumerate(layout.names) if name in ADDED}
    return [place for place in range(layout.width) if place not in ours]


def amended_segment(marked: Marked, part: VerticalPart, *, is_one_file: bool) -> Segment:
    """The lines as they are, with our columns at their ends."""
    layout = part.layout
    kept = kept_columns(layout)
    text = part.stretch.text
    lines = text.split("\n")
    added = [layer.take(marked.tokens()).map(_cell).tolist() for layer in marked.added.values()]
    for index, *ours in zip(part.parsed[1], *added, strict=True):
        line = lines[index].rstrip("\r")
        cells = line.split("\t")
        cells += [""] * (layout.width - len(cells))
        if len(kept) < layout.width:
            cells = [cells[place] for place in kept]
        lines[index] = "\t".join(cells + ours) + lines[index][len(line) :]
    body = "\n".join(lines)
    if layout.names:

        def renamed(found: re.Match[str]) -> str:
            names = [name for name in found[2].split() if name not in ADDED]
            names += [f"column{place + 1}" for place in range(len(names), len(kept))]
            return f"{found[1]}{' '.join([*names, *marked.added])}{found[3]}"

        body = COLUMN_NAMES.sub(renamed, body)
    if is_one_file:
        return Segment(part.origin.name, body)
    body = body.removeprefix("\ufeff")
    closing = "" if body.endswith("\n") or not body else "\n"
    if layout.document:
        return Segment(part.origin.name, body, "", closing)
    return Segment(part.origin.name, body, _opening(part.origin), closing + _CLOSING)
