"""Joining and slicing the pieces in which a long document is streamed."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from spacy_distsem.core.coded import Coded, offsets_of
from spacy_distsem.corpus.document import Annotation, Document

_LAYERS = ("tokens", "lemmas", "pos", "tags")


def continues(earlier: Document, later: Document) -> bool:
    """Whether `later` goes on exactly where `earlier` stops."""
    return (
        earlier.name == later.name
        and 0 < later.offset == earlier.offset + len(earlier.text)
        and (earlier.annotation is None) == (later.annotation is None)
    )


def joined(documents: Iterable[Document]) -> list[Document]:
    """The documents, with each run of pieces made one."""
    runs: list[list[Document]] = []
    for document in documents:
        if runs and continues(runs[-1][-1], document):
            runs[-1].append(document)
        else:
            runs.append([document])
    return [_join(run) if run[1:] else run[0] for run in runs]


def _join(pieces: Sequence[Document]) -> Document:
    whole = replace(pieces[0], text="".join(piece.text for piece in pieces))
    given = [piece.annotation for piece in pieces if piece.annotation]
    if not given:
        return whole
    counts = [len(each.tokens) for each in given]
    shifts = np.repeat([piece.offset - whole.offset for piece in pieces], counts)
    fields: dict[str, Any] = {"starts": np.concatenate([each.starts for each in given]) + shifts}
    if any(each.sentence_starts is not None for each in given):
        fields["sentence_starts"] = np.concatenate(
            [
                first + each.sentence_starts
                for first, each in zip(offsets_of(counts), given, strict=False)
                if each.sentence_starts is not None
            ]
        )
    for name in _LAYERS:
        if any(layers := [getattr(each, name) for each in given]):
            fields[name] = Coded.concatenate(
                layer or Coded.of([""] * count) for layer, count in zip(layers, counts, strict=True)
            )
    return replace(whole, annotation=Annotation(**fields))


def excerpt(document: Document, start: int, end: int) -> Document:
    """`text[start:end]`, with the tokens that start in it."""
    part = replace(document, text=document.text[start:end], offset=document.offset + start)
    if (given := document.annotation) is None:
        return part
    first, last = np.searchsorted(given.starts, [start, end])
    fields: dict[str, Any] = {"starts": given.starts[first:last] - start}
    if (marks := given.sentence_starts) is not None:
        fields["sentence_starts"] = marks[(first <= marks) & (marks < last)] - first
    for name in _LAYERS:
        if (layer := getattr(given, name)) is not None:
            fields[name] = layer.take(slice(first, last))
    return replace(part, annotation=Annotation(**fields))


def to_json(document: Document) -> dict[str, Any]:
    """The document as JSON values."""
    saved = {name: getattr(document, name) for name in Document.__slots__}
    saved["metadata"] = dict(document.metadata)
    if given := document.annotation:
        fields = ((name, getattr(given, name)) for name in Annotation.__slots__)
        saved["annotation"] = {name: each.tolist() for name, each in fields if each is not None}
    return saved


def from_json(saved: dict[str, Any]) -> Document:
    """The inverse of `to_json`."""
    fields: dict[str, Any] = {
        name: Coded.of(values) if name in _LAYERS else np.array(values, np.int64)
        for name, values in (saved["annotation"] or {}).items()
    }
    return replace(Document(**saved), annotation=Annotation(**fields) if fields else None)
