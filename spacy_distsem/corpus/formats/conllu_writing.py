"""Annotated CoNLL-U: our values go in the MISC column."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from spacy_distsem.core.coded import Coded
from spacy_distsem.corpus.corpus import Corpus
from spacy_distsem.corpus.document import Document
from spacy_distsem.corpus.formats.conllu import NO_SPACE, ConlluPart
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

_STARTS_WITH_DOCUMENT = re.compile(r"\ufeff?\s*(?:#.*\n)*?# ?newdoc\b")
_OURS = tuple(f"{name}=" for name in ADDED)
# As Universal Dependencies escapes the values in MISC.
_ESCAPES = str.maketrans({"\\": "\\\\", "|": "\\p"})


def conllu_segments(shard: Sequence[Marked], *, is_one_file: bool) -> Iterator[Segment]:
    """CoNLL-U lines stay as they are, apart from our entries. Other text is laid out anew."""
    entries = _entries(shard[0].added)
    lines = None
    for marked in shard:
        if isinstance(marked.part, ConlluPart):
            yield _amended(marked.part, entries.take(marked.tokens()), is_one_file)
            continue
        if lines is None:
            lines = _new_lines(marked.corpus, entries)
        for document, tokens in marked.each():
            if tokens.stop > tokens.start:
                yield Segment(document.name, joined(lines[tokens]), _opening(document))


def _entries(added: dict[str, Coded]) -> Coded:
    """Our part of each token's MISC."""
    return _with_bars([layer.map(partial(_entry, name)) for name, layer in added.items()])


def _entry(name: str, value: str) -> str:
    return value and f"{name}={one_line(value).translate(_ESCAPES)}"


def _with_bars(layers: Sequence[Coded]) -> Coded:
    """Join layers token by token, once for each combination that occurs."""
    result, *others = layers
    for other in others:
        width = len(other.values)
        pairs, ids = np.unique(result.ids.astype(np.int64) * width + other.ids, return_inverse=True)
        both = (
            (result.values[pair // width], other.values[pair % width]) for pair in pairs.tolist()
        )
        result = Coded(["|".join(filter(None, each)) for each in both], ids.astype(np.int32))
    return result


def _amended(part: ConlluPart, entries: Coded, is_one_file: bool) -> Segment:
    text = part.stretch.text
    lines = text.split("\n")
    was_annotated = any(name in text for name in _OURS)
    for index, ours in zip(part.parsed[1], entries.tolist(), strict=True):
        if ours or was_annotated:
            line = lines[index].rstrip("\r")
            columns, _, misc = line.rpartition("\t")
            theirs = [] if misc in ("_", "") else misc.split("|")
            kept = [entry for entry in theirs if not entry.startswith(_OURS)]
            if ours or kept != theirs:
                misc = "|".join([*kept, ours] if ours else kept) or "_"
                lines[index] = f"{columns}\t{misc}{lines[index][len(line) :]}"
    body = "\n".join(lines)
    if is_one_file:
        return Segment(part.origin.name, body)
    if not text.strip("\ufeff \r\n"):
        return Segment(part.origin.name, "")
    opening = "" if _STARTS_WITH_DOCUMENT.match(text) else _opening(part.origin)
    closing = "\n" * (2 - min(2, text[len(text.rstrip()) :].count("\n")))
    return Segment(part.origin.name, body.removeprefix("\ufeff"), opening, closing)


def _opening(document: Document) -> str:
    metadata = {one_line(key): one_line(value) for key, value in identity(document).items()}
    lines = [f"# newdoc id = {metadata.pop('id')}\n"]
    lines += [f"# meta::{key.replace('=', '_')} = {value}\n" for key, value in metadata.items()]
    return "".join(lines)


def _new_lines(corpus: Corpus, entries: Coded) -> NDArray[np.object_]:
    """Each token's cells. A sentence's comments go with its first, and the blank line last."""
    firsts, lasts = corpus.sentence_offsets[:-1], corpus.sentence_offsets[1:]
    places = np.arange(len(corpus)) - np.repeat(firsts, lasts - firsts)
    numbers = np.array([f"{n + 1}\t" for n in range(places.max(initial=0) + 1)], object)[places]
    documents = map(corpus.documents.__getitem__, corpus.document_of(firsts).tolist())
    numbers[firsts] = [
        f"# sent_id = {'_'.join(document.name.replace('/', ' ').split())}-{document.offset + start}"
        f"\n# text = {text}\n1\t"
        for document, start, text in zip(
            documents, corpus.starts[firsts].tolist(), corpus.quote(firsts, lasts), strict=True
        )
    ]
    blank = Coded([""], np.zeros(len(corpus), np.int32))
    layers = (corpus.tokens, corpus.lemmas, corpus.pos, corpus.tags)
    spacing = Coded(["", NO_SPACE], touches_next(corpus).astype(np.int32))
    cells = cell_matrix(
        [
            numbers,
            *(
                (layer or blank).map(lambda value: f"{one_line(value) or '_'}\t")
                for layer in layers
            ),
            _with_bars([spacing, entries]).map(lambda misc: f"_\t_\t_\t_\t{misc or '_'}\n"),
        ]
    )
    cells[lasts - 1, -1] += "\n"
    return cells
