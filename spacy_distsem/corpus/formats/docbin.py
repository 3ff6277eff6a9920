"""spaCy's DocBin, read in parts. `DocBin.from_disk` would hold the whole corpus in memory."""

import tempfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import islice, pairwise, repeat
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from spacy_distsem.core.coded import Coded, offsets_of
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.corpus.document import Document
from spacy_distsem.corpus.formats.building import annotated, join_tokens
from spacy_distsem.corpus.formats.jsonl import plain_values
from spacy_distsem.corpus.formats.opening import open_bytes, unreadable
from spacy_distsem.corpus.formats.parts import PIECE_TOKENS, CorpusFile, Part, new_document

ARRAYS = ("tokens", "spaces", "lengths")
# These have one entry for each Doc, and this is the entry of a Doc that has nothing there.
LISTS: dict[str, Any] = {"cats": {}, "flags": {}, "span_groups": b"", "user_data": None}
# spaCy reads no array that is longer, and a whole file is not much more.
LONGEST_ARRAY = 2**31 - 1
_LARGEST_FILE = 4 * LONGEST_ARRAY
_BLOCK = 1 << 20
_BINARY_HEADERS = {0xC4: 1, 0xC5: 2, 0xC6: 4}


@dataclass(frozen=True, eq=False)
class DocBinPart(Part):
    """Whole Docs, as a DocBin stores them.

    Attributes:
        first: The number of the first Doc in the file, from 1.
        tokens: A row for each token, and a column for each of `attrs`.
        strings: Those that `tokens` refers to, by hash.
        other_strings: In a file's first part, all its strings, since spans have some too.
    """

    origin: Document
    first: int
    attrs: list[int]
    tokens: NDArray[np.uint64]
    spaces: NDArray[np.bool_]
    lengths: NDArray[np.int32]
    lists: dict[str, list[Any]]
    strings: dict[int, str]
    other_strings: list[str]

    @property
    def size(self) -> int:
        return 5 * len(self.tokens)

    def documents(self) -> list[Document]:
        try:
            bounds = pairwise(offsets_of(self.lengths).tolist())
            return [self._document(n, slice(*rows)) for n, rows in enumerate(bounds)]
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise unreadable(self.origin.name, f"not a whole DocBin: {error}") from None

    def user_data(self, number: int) -> dict[Any, Any]:
        """What a Doc's `user_data` holds."""
        import srsly

        packed = self.lists["user_data"][number]
        return dict(srsly.msgpack_loads(packed, use_list=False)) if packed else {}

    def _document(self, number: int, rows: slice) -> Document:
        from spacy.attrs import IDS

        def column(name: str) -> NDArray[np.uint64]:
            if IDS[name] not in self.attrs:
                return np.zeros(rows.stop - rows.start, np.uint64)
            return self.tokens[rows, self.attrs.index(IDS[name])]

        def coded(name: str) -> Coded:
            keys, ids = np.unique(column(name), return_inverse=True)
            return Coded([self.strings[key] for key in keys.tolist()], ids.astype(np.int32))

        place = self.first + number
        # A Doc extension is stored as ("._.", name, None, None).
        entries = {
            key[1] if isinstance(key, tuple) and key[2:] == (None, None) else key: value
            for key, value in self.user_data(number).items()
        }
        metadata = {"id": str(place), **plain_values(entries)}
        start = new_document(self.origin, place if place > 1 else None, metadata)
        words = coded("ORTH")
        spaced = self.spaces[rows] | self.lists["flags"][number].get("has_unknown_spaces", False)
        text, starts = join_tokens(words.tolist(), np.where(spaced, " ", "").tolist())
        kept = np.flatnonzero(words.apply(str.strip, bool))
        marks = column("SENT_START")
        if not len(kept):
            return replace(start, text=text)
        return annotated(
            start,
            text,
            words.take(kept),
            starts[kept],
            # spaCy marks the first token of every Doc, so only a later mark shows real boundaries.
            sentence_starts=kept.searchsorted(np.flatnonzero(marks == 1))
            if marks[1:].any()
            else None,
            lemmas=coded("LEMMA").take(kept),
            pos=coded("POS").take(kept).map(lambda pos: "X" if pos == "SPACE" else pos),
            tags=coded("TAG").take(kept),
        )


def read_docbin(file: CorpusFile, encoding: str | None = None) -> Iterator[DocBinPart]:
    """Unpack the file into a temporary one, and read its sections side by side."""
    from srsly.msgpack import UnpackException

    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        unpacked = Path(folder) / "unpacked"
        with unpacked.open("wb") as target:
            target.writelines(_decompressed(file.path))
        try:
            with unpacked.open("rb") as stream:
                places = _find_sections(stream)
            sections = {name: stack.enter_context(unpacked.open("rb")) for name in places}
            for name, place in places.items():
                sections[name].seek(place)
            yield from _parts(file.origin(), sections)
        except (ValueError, KeyError, TypeError, UnpackException) as error:
            raise unreadable(file.path, f"not a whole DocBin: {error}") from None


def _decompressed(path: Path) -> Iterator[bytes]:
    decompressor = zlib.decompressobj()
    size = 0
    with open_bytes(path) as source:
        while not decompressor.eof:
            data = decompressor.unconsumed_tail or source.read(_BLOCK)
            block = decompressor.decompress(data, _BLOCK)
            if not data and not block:
                raise unreadable(path, "it ends too soon")
            if (size := size + len(block)) > _LARGEST_FILE:
                raise DistsemError(f"{path} unpacks to over 8 GB. Save its Docs in several files.")
            yield block


def _unpacker(stream: IO[bytes]) -> Any:
    from srsly.msgpack import Unpacker

    return Unpacker(stream, raw=False, max_buffer_size=LONGEST_ARRAY, read_size=1 << 16)


def _array_size(stream: IO[bytes]) -> int:
    return int.from_bytes(stream.read(_BINARY_HEADERS[int.from_bytes(stream.read(1))]))


def _find_sections(stream: IO[bytes]) -> dict[str, int]:
    """Where each value of the file's one map starts."""
    unpacker = _unpacker(stream)
    count, place = unpacker.read_map_header(), unpacker.tell()
    places = {}
    for _ in range(count):
        stream.seek(place)
        unpacker = _unpacker(stream)
        name = unpacker.unpack()
        places[name] = place + unpacker.tell()
        if name in ARRAYS:
            stream.seek(places[name])
            place = _array_size(stream) + stream.tell()
            continue
        for _ in range(unpacker.read_array_header() if name in LISTS else 1):
            unpacker.skip()
        place += unpacker.tell()
    return places


def _entries(stream: IO[bytes] | None, default: object) -> Iterator[Any]:
    if stream is not None:
        unpacker = _unpacker(stream)
        yield from islice(unpacker, unpacker.read_array_header())
    yield from repeat(default)


def _parts(origin: Document, sections: Mapping[str, IO[bytes]]) -> Iterator[DocBinPart]:
    from spacy.attrs import IDS
    from spacy.parts_of_speech import NAMES
    from spacy.strings import get_string_id

    attrs = _unpacker(sections["attrs"]).unpack()
    listed = _unpacker(sections["strings"]).unpack()
    strings = {get_string_id(string): string for string in listed}
    strings |= {int(key): name for key, name in NAMES.items()} | {0: ""}
    worded = [
        attrs.index(IDS[name]) for name in ("ORTH", "LEMMA", "POS", "TAG") if IDS[name] in attrs
    ]
    sizes = {name: _array_size(sections[name]) for name in ARRAYS}
    lengths = np.frombuffer(sections["lengths"].read(sizes["lengths"]), np.int32)
    offsets = offsets_of(lengths)
    if (lengths < 0).any() or sizes["tokens"] != 8 * len(attrs) * offsets[-1]:
        raise ValueError("its lengths do not fit its tokens")
    entries = {name: _entries(sections.get(name), default) for name, default in LISTS.items()}
    firsts = np.flatnonzero(np.diff(offsets[:-1] // PIECE_TOKENS, prepend=-1)).tolist() or [0]
    for first, last in pairwise([*firsts, len(lengths)]):
        count = int(offsets[last] - offsets[first])
        tokens = np.frombuffer(sections["tokens"].read(8 * len(attrs) * count), np.uint64)
        tokens = tokens.reshape(count, len(attrs))
        yield DocBinPart(
            origin,
            first + 1,
            attrs,
            tokens,
            np.frombuffer(sections["spaces"].read(count), bool),
            lengths[first:last],
            {name: list(islice(values, last - first)) for name, values in entries.items()},
            {key: strings[key] for key in [0, *np.unique(tokens[:, worded]).tolist()]},
            [] if first else listed,
        )
