"""Annotated JSON Lines: our values go in lists that run beside the list of tokens."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from spacy_distsem.corpus.formats.jsonl import JsonlPart, Record
from spacy_distsem.corpus.formats.marked import (
    ADDED,
    CONFIDENCE,
    Marked,
    Segment,
    identity,
    objects,
    python_values,
)

_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))


def _dumped(values: dict[str, Any]) -> str:
    text = _ENCODER.encode(values)
    # Some programs take these for line ends.
    for character in () if text.isascii() else "\x85\u2028\u2029":
        text = text.replace(character, f"\\u{ord(character):04x}")
    return text


def jsonl_segments(shard: Sequence[Marked], *, is_one_file: bool) -> Iterator[Segment]:
    """Records stay as they are, with our keys at their ends. Other text gets a record a piece."""
    corpus = shard[0].corpus
    added = {name: python_values(name, layer, None) for name, layer in shard[0].added.items()}
    own = {"lemmas": corpus.lemmas, "pos": corpus.pos, "tags": corpus.tags}
    layers = {name: objects(layer) for name, layer in own.items() if layer is not None}
    split = {"tokens": objects(corpus.tokens), "starts": corpus.starts}

    def lists(columns: dict[str, Any], tokens: slice) -> dict[str, list[Any]]:
        return {name: column[tokens].tolist() for name, column in columns.items()}

    for marked in shard:
        if isinstance(part := marked.part, JsonlPart):
            lines = part.stretch.text.split("\n")
            for record, (_, tokens) in zip(part.records, marked.each(), strict=True):
                additions = _additions(record, lists(split, tokens), lists(added, tokens))
                lines[record.index] = _amended(lines[record.index], record, additions)
            body = "\n".join(lines)
            if not is_one_file:
                body = body.removeprefix("\ufeff")
                body += "" if body.endswith("\n") or not body else "\n"
            yield Segment(part.origin.name, body)
            continue
        for document, tokens in marked.each():
            metadata = identity(document)
            first, last = corpus.sentence_offsets.searchsorted([tokens.start, tokens.stop])
            values = {
                "id": metadata.pop("id"),
                "offset": document.offset,
                "meta": metadata,
                "text": document.text,
                **lists(split, tokens),
                "sentence_starts": (corpus.sentence_offsets[first:last] - tokens.start).tolist(),
                **{name: found for name, found in lists(layers, tokens).items() if any(found)},
                **lists(added, tokens),
            }
            yield Segment(document.name, f"{_dumped(values)}\n")


def _additions(
    record: Record, split: dict[str, list[Any]], added: dict[str, list[Any]]
) -> dict[str, list[Any]]:
    if record.kept is None:
        # In many collections `tokens` is a count.
        is_taken = any(record.values.get(name, found) != found for name, found in split.items())
        return {f"distsem_{name}" if is_taken else name: split[name] for name in split} | added
    count = len(record.values["tokens"])
    if len(record.kept) < count:
        for name, values in added.items():
            spread = np.full(count, None if name == CONFIDENCE else "", object)
            spread[record.kept] = values
            added[name] = spread.tolist()
    return added


def _amended(line: str, record: Record, additions: dict[str, list[Any]]) -> str:
    start, end = line.index("{"), line.rindex("}")
    if record.values.keys().isdisjoint({*additions, *ADDED}):
        return f"{line[:end]},{_dumped(additions)[1:-1]}{line[end:]}"
    theirs = {key: value for key, value in record.values.items() if key not in ADDED}
    return line[:start] + _dumped(theirs | additions) + line[end + 1 :]
