"""JSON Lines: one document on each line. Our values go in lists beside that of its tokens."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from spacy_distsem.core.coded import Coded, Positions
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.corpus.document import Document
from spacy_distsem.corpus.formats.marked import (
    ADDED,
    CONFIDENCE,
    Marked,
    Segment,
    identity,
    objects,
    python_values,
)
from spacy_distsem.corpus.formats.opening import open_text
from spacy_distsem.corpus.formats.parts import (
    LONGEST_RECORD,
    PIECE_CHARACTERS,
    CorpusFile,
    Part,
    Stretch,
    annotated,
    join_tokens,
    lines_of,
    new_document,
    stretches,
)

_TEXT_KEYS = ("text", "content", "body")
# Each layer's names as a list beside `tokens`, and as a key of each token.
_LAYERS = {
    "lemmas": ("lemmas", "lemma"),
    "pos": ("upos", "pos", "pos_tags"),
    "tags": ("tags", "tag", "xpos"),
}
_SURROGATE = re.compile("[\ud800-\udfff]")
_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))


def read_jsonl(file: CorpusFile, encoding: str | None = None) -> Iterator["JsonlPart"]:
    """A file in parts of whole lines."""

    def too_long(line: int) -> str:
        return (
            f"{file.name}, line {line}: the record runs past {LONGEST_RECORD:,} characters. Split "
            "its text over several records."
        )

    with open_text(file.path, encoding) as stream:
        size = file.part_size(PIECE_CHARACTERS)
        for stretch in stretches(stream, size, [r"\n"], LONGEST_RECORD, too_long):
            yield JsonlPart(stretch, file.origin())


@dataclass(frozen=True, slots=True)
class Record:
    """A line's index in its part, its object and its document.

    Attributes:
        kept: If the object has tokens, the places of those that are not white space.
    """

    index: int
    values: dict[str, Any]
    document: Document
    kept: Positions | None


@dataclass(frozen=True)
class JsonlPart(Part):
    """Records with a `text`, or `tokens`, or both. Their other plain values are metadata."""

    stretch: Stretch
    origin: Document

    @property
    def size(self) -> int:
        return len(self.stretch.text)

    def documents(self) -> list[Document]:
        return [record.document for record in self.records]

    @cached_property
    def records(self) -> list[Record]:
        """Each line that is not blank."""
        records = []
        for index, line in enumerate(lines_of(self.stretch.text)):
            if not line.strip():
                continue
            number = self.stretch.first_line + index
            try:
                record = json.loads(line)
                if not isinstance(record, dict):
                    raise ValueError("it is not an object in { }")
                start = new_document(self.origin, number if number > 1 else None, {})
                records.append(Record(index, record, *_document(record, start, number)))
            except (ValueError, RecursionError) as error:
                cause = "it is nested too deeply" if isinstance(error, RecursionError) else error
                raise DistsemError(
                    f"{self.origin.name}, line {number}: the record cannot be read: "
                    f"{getattr(error, 'msg', cause)}. Each line must be one JSON object, such as "
                    '{"text": "A cold day."}'
                ) from None
        return records


def _whole(text: str) -> str:
    """Half an emoji, which a cut-off post may end in, cannot be written to any file."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def plain_values(values: Mapping[Any, Any]) -> dict[str, str]:
    """The entries that are metadata: strings, numbers and truth values, also one level down."""
    nested = [values[key] for key in ("meta", "metadata") if isinstance(values.get(key), dict)]
    return {
        _whole(key): _whole(value) if isinstance(value, str) else json.dumps(value)
        for entries in (values, *nested)
        for key, value in entries.items()
        if isinstance(key, str) and isinstance(value, str | int | float)
    }


def _document(
    record: dict[str, Any], origin: Document, line: int
) -> tuple[Document, Positions | None]:
    text_key = next((key for key in _TEXT_KEYS if isinstance(record.get(key), str)), None)
    text = None if text_key is None else _whole(record[text_key])
    metadata = plain_values({key: value for key, value in record.items() if key != text_key})
    start = new_document(origin, None, {"id": str(line), **metadata})
    tokens = record.get("tokens")
    if isinstance(tokens, list) and tokens and isinstance(tokens[0], str | dict):
        return _with_tokens(record, start, text)
    if text is None and not any(key in record for key in _TEXT_KEYS) and tokens != []:
        raise ValueError(f'it has no "text"; its keys are {", ".join(list(record)[:10]) or "none"}')
    if text is None and any(record.get(key) is not None for key in _TEXT_KEYS):
        raise ValueError("its text is not a string")
    return replace(start, text=text or ""), None


def _with_tokens(
    record: dict[str, Any], start: Document, text: str | None
) -> tuple[Document, Positions]:
    tokens = record["tokens"]
    columns = dict(record)
    if all(isinstance(token, dict) for token in tokens):
        keys = dict.fromkeys(key for token in tokens for key in token)
        columns = {key: [token.get(key) for token in tokens] for key in keys}
        tokens = columns.get("text") or columns.get("form") or columns.get("word")
        if tokens is None and text is not None and "start" in keys and "end" in keys:
            bounds = list(zip(columns["start"], columns["end"], strict=True))
            if all(isinstance(bound, int) for pair in bounds for bound in pair):
                tokens = [text[first:last] for first, last in bounds]
    if tokens is None or set(map(type, tokens)) != {str}:
        raise ValueError('its tokens are neither strings nor objects with a "text"')
    words = Coded.of(tokens).map(_whole)
    kept = np.flatnonzero(words.apply(str.strip, bool))
    words = words.take(kept)
    if text is None:
        text, starts = join_tokens(words.tolist(), [" "] * len(words))
    else:
        starts = _find_tokens(words.tolist(), text)

    def layer(name: str) -> Coded | None:
        for values in map(columns.get, _LAYERS[name]):
            if isinstance(values, list) and len(values) == len(tokens):
                strings = Coded.of(value if isinstance(value, str) else "" for value in values)
                return strings.map(_whole).take(kept)
        return None

    firsts = record.get("sentence_starts")
    if not isinstance(firsts, list) or not all(
        isinstance(first, int) and 0 <= first < len(tokens) for first in firsts
    ):
        firsts = None
    document = annotated(
        start,
        text,
        words,
        starts,
        sentence_starts=None if firsts is None else np.searchsorted(kept, firsts),
        lemmas=layer("lemmas"),
        pos=layer("pos"),
        tags=layer("tags"),
    )
    return document, kept


def _find_tokens(words: list[str], text: str) -> Positions:
    starts = []
    position = 0
    for word in words:
        found = text.find(word, position)
        if found < 0:
            raise ValueError(f"its token {word[:40]!r} is not in its text, after the one before")
        starts.append(found)
        position = found + len(word)
    return np.array(starts, np.int64)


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
