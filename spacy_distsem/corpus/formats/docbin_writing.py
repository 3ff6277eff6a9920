"""Annotated DocBin, written as a stream. `DocBin.to_disk` would hold the whole corpus in memory.

A DocBin is one compressed map of arrays and lists. Each shard compresses its share of each, and
`write_docbin` joins the shares without unpacking them.
"""

import shutil
import tempfile
import zlib
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import repeat
from pathlib import Path
from typing import IO, Any, TypeAlias

import numpy as np
import srsly
from numpy.typing import NDArray

from spacy_distsem.core.coded import Coded, offsets_of, run_of
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.corpus.corpus import Corpus
from spacy_distsem.corpus.formats.docbin import ARRAYS, LISTS, LONGEST_ARRAY, DocBinPart
from spacy_distsem.corpus.formats.marked import ADDED, Marked, identity, python_values

# Deflated bytes, and the checksum and length of what they unpack to.
Share: TypeAlias = tuple[bytes, int, int]

_ADLER_MODULUS = 65521
_ZLIB_HEADER = b"\x78\x01"
_LAST_BLOCK = b"\x03\x00"
_BINARY, _ARRAY, _MAP = b"\xc6", b"\xdd", b"\xdf"


@dataclass(frozen=True)
class DocBinShard:
    """A shard's share of each section of the file."""

    attrs: list[int]
    docs: int
    strings: list[str]
    shares: dict[str, Share]


def _share(data: bytes) -> Share:
    compressor = zlib.compressobj(1, wbits=-zlib.MAX_WBITS)
    packed = compressor.compress(data) + compressor.flush(zlib.Z_SYNC_FLUSH)
    return packed, zlib.adler32(data), len(data)


def _shard(
    attrs: list[int],
    arrays: Sequence[NDArray[Any]],
    lists: dict[str, list[Any]],
    strings: Iterable[str],
) -> DocBinShard:
    pack = srsly.msgpack.Packer(use_bin_type=True).pack
    sections = {name: array.tobytes() for name, array in zip(ARRAYS, arrays, strict=True)}
    sections |= {name: b"".join(map(pack, entries)) for name, entries in lists.items()}
    shares = {name: _share(data) for name, data in sections.items()}
    return DocBinShard(attrs, len(arrays[-1]), sorted(set(strings)), shares)


def _user_data(shard: Sequence[Marked], given: Iterable[dict[Any, Any]]) -> list[bytes]:
    """Each Doc's data, with our values under the keys that `token._` uses."""
    corpus = shard[0].corpus
    columns = []
    for name, layer in shard[0].added.items():
        filled = np.flatnonzero(layer.apply(bool, bool))
        values = python_values(name, layer, None)[filled]
        bounds = filled.searchsorted(corpus.document_offsets)
        columns.append((name, corpus.starts[filled].tolist(), values.tolist(), bounds.tolist()))
    pack = srsly.msgpack.Packer(use_bin_type=True).pack
    packed = []
    for number, data in enumerate(given):
        for name, starts, values, bounds in columns:
            rows = slice(*bounds[number : number + 2])
            keys = zip(repeat("._."), repeat(name), starts[rows], repeat(None))
            data.update(zip(keys, values[rows], strict=True))
        packed.append(pack(data))
    return packed


def amended_shard(shard: Sequence[Marked], parts: Sequence[DocBinPart]) -> DocBinShard:
    """The Docs as they are, with our values in their `user_data`."""
    for part in parts:
        require_same_attributes(parts[0].attrs, part.attrs)
    theirs = (
        {key: value for key, value in part.user_data(number).items() if not _is_ours(key)}
        for part in parts
        for number in range(len(part.lengths))
    )
    lists = {name: [entry for part in parts for entry in part.lists[name]] for name in LISTS}
    return _shard(
        parts[0].attrs,
        [np.concatenate([getattr(part, name) for part in parts]) for name in ARRAYS],
        lists | {"user_data": _user_data(shard, theirs)},
        (string for part in parts for string in part.other_strings),
    )


def _is_ours(key: object) -> bool:
    return isinstance(key, tuple) and len(key) == 4 and key[1] in ADDED


def require_same_attributes(first: list[int], other: list[int]) -> None:
    """One DocBin stores the same attributes for all its Docs."""
    if first != other:
        raise DistsemError(
            "The .spacy files store different token attributes, so they cannot become one file. "
            "Annotate them one at a time."
        )


def new_shard(shard: Sequence[Marked], *, has_annotation: bool) -> DocBinShard:
    """A Doc for each piece, whose text is the piece's own, white space included."""
    from spacy.attrs import IDS
    from spacy.strings import get_string_id

    corpus = shard[0].corpus
    spaces, blanks, places, owners = _white_space(corpus)

    def hashes(layer: Coded) -> NDArray[np.uint64]:
        return layer.apply(get_string_id, np.uint64)

    begins = np.full(len(corpus), -1, np.int64)
    begins[corpus.sentence_offsets[:-1]] = 1
    columns = {
        "ORTH": np.insert(hashes(corpus.tokens), places, hashes(blanks)),
        "SENT_START": np.insert(begins, places, -1),
    }
    own = {"POS": corpus.pos, "TAG": corpus.tags, "LEMMA": corpus.lemmas}
    for name, layer in own.items() if has_annotation else ():
        values = np.zeros(len(corpus), np.uint64) if layer is None else hashes(layer)
        columns[name] = np.insert(values, places, 0)
    lengths = np.diff(corpus.document_offsets) + np.bincount(
        owners, minlength=len(corpus.documents)
    )
    # White space at the start of a Doc belongs to its first sentence.
    firsts = offsets_of(lengths)[:-1]
    leading = firsts[owners[places == corpus.document_offsets[owners]]]
    columns["SENT_START"][leading[lengths[run_of(firsts, leading)] > 1] + 1] = -1
    columns["SENT_START"][leading] = 1

    described = ({**identity(each), "offset": each.offset} for each in corpus.documents)
    lists = {name: [default] * len(lengths) for name, default in LISTS.items()}
    layers = (corpus.tokens, blanks, *own.values())
    return _shard(
        [int(IDS[name]) for name in columns],
        [
            np.stack([column.astype(np.uint64) for column in columns.values()], 1),
            np.insert(spaces, places, False),
            lengths.astype(np.int32),
        ],
        lists | {"user_data": _user_data(shard, described)},
        (value for layer in layers if layer is not None for value in layer.values),
    )


def _white_space(
    corpus: Corpus,
) -> tuple[NDArray[np.bool_], Coded, NDArray[np.int64], NDArray[np.int64]]:
    """Whether a space follows each token; and the tokens that spaCy makes of other white space.

    Of each such token, it also gives the corpus token before which it goes, and its document.
    """
    text = "".join(document.text for document in corpus.documents)
    text_starts = offsets_of([len(document.text) for document in corpus.documents])
    offsets = corpus.document_offsets
    starts = corpus.starts + np.repeat(text_starts[:-1], np.diff(offsets))
    ends = starts + corpus.tokens.apply(len, np.int64)
    # A document has a gap before each token, and one more at its end.
    gap_starts = np.insert(ends, offsets[:-1], text_starts[:-1])
    gap_ends = np.insert(starts, offsets[1:], text_starts[1:])
    gap_offsets = offsets + np.arange(len(offsets))
    characters = np.frombuffer(f"{text}.".encode("utf-32-le", "surrogatepass"), np.uint32)
    is_space = (gap_ends > gap_starts) & (characters[gap_starts] == ord(" "))
    is_space[gap_offsets[:-1]] = False
    gap_starts += is_space
    gaps = np.flatnonzero(gap_ends > gap_starts)
    blanks = Coded.of(
        map(text.__getitem__, map(slice, gap_starts[gaps].tolist(), gap_ends[gaps].tolist()))
    )
    owners = run_of(gap_offsets, gaps)
    return np.delete(is_space, gap_offsets[:-1]), blanks, gaps - owners, owners


class _Deflated:
    """A growing file of shares, with the checksum and the length of their contents."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file = file
        self.checksum = 1
        self.length = 0

    def add(self, share: Share) -> None:
        packed, checksum, length = share
        self.file.write(packed)
        # zlib's adler32_combine, which Python does not expose.
        high, low = divmod(self.checksum, 1 << 16)
        high += (checksum >> 16) + length * (low - 1)
        low += (checksum & 0xFFFF) - 1
        self.checksum = (high % _ADLER_MODULUS) << 16 | low % _ADLER_MODULUS
        self.length += length


def write_docbin(shards: Iterable[DocBinShard], path: Path) -> None:
    """Join the shards into the file that `DocBin.from_disk` reads."""
    attrs: list[int] = []
    strings: set[str] = set()
    docs = 0
    with ExitStack() as stack:
        sections = {
            name: _Deflated(stack.enter_context(tempfile.TemporaryFile(dir=path.parent)))
            for name in (*ARRAYS, *LISTS)
        }
        for shard in shards:
            attrs = attrs or shard.attrs
            require_same_attributes(attrs, shard.attrs)
            strings.update(shard.strings)
            docs += shard.docs
            for name, share in shard.shares.items():
                sections[name].add(share)
            if sections["tokens"].length > LONGEST_ARRAY:
                raise DistsemError(
                    f"spaCy cannot read over {LONGEST_ARRAY // (8 * len(attrs)):,} tokens from one "
                    ".spacy file. Write .vrt, .conllu or .jsonl, or annotate the corpus in parts."
                )
        whole = _Deflated(stack.enter_context(path.open("wb")))
        whole.file.write(_ZLIB_HEADER)
        small = {"version": "0.1", "attrs": attrs, "strings": sorted(strings)}
        whole.add(_share(_MAP + (len(small) + len(sections)).to_bytes(4)))
        for name, value in small.items():
            whole.add(_share(srsly.msgpack_dumps(name) + srsly.msgpack_dumps(value)))
        for name, section in sections.items():
            kind, size = (_BINARY, section.length) if name in ARRAYS else (_ARRAY, docs)
            whole.add(_share(srsly.msgpack_dumps(name) + kind + size.to_bytes(4)))
            section.file.seek(0)
            shutil.copyfileobj(section.file, whole.file)
            whole.add((b"", section.checksum, section.length))
        whole.file.write(_LAST_BLOCK + whole.checksum.to_bytes(4))
