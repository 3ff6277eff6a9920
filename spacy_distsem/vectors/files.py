"""Vector files: word2vec's text and binary formats, GloVe's, and fastText's `.vec`."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO

import numpy as np

from spacy_distsem.core.coded import Vectors
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.outputs import atomic_file
from spacy_distsem.core.progress import track
from spacy_distsem.core.wording import counted, listed
from spacy_distsem.vectors.space import Space

_BLOCK = 1 << 16
_BATCH = 5_000
_HEADER = re.compile(rb"\s*(\d{1,18})[ \t]+(\d{1,9})\s*")
_CONTROL = re.compile(rb"[\0-\x08\x0e-\x1f]")
_TEXT_ROW = re.compile(rb".*[ \t][!-~]+\s*")
_NUMBER = re.compile(rb"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?|[-+]?(nan|inf|infinity)", re.I)
_COLUMN = re.compile(rb'"?[A-Za-z_]*(\d{1,9})"?')
_QUOTED = re.compile(r'".+"')
_FRACTION = re.compile(r"-?\d*\.\d+(e[-+]?\d+)?", re.I)
# word2vec keeps 48 to 98 bytes of a word, by version.
_SHORTEST_CUT = 48
_REMEDY = "Mend or delete that line, or get the file again."

NumberedLine = tuple[int, bytes]
Rows = tuple[list[NumberedLine], Vectors]


def read_vectors(stream: BinaryIO, name: object) -> Space:
    """Read a text file with or without a header, or a binary one. `name` is for messages.

    `meta["skipped"]` has a sentence for each kind of row that was left out.
    """
    head = list(islice(stream, 100))
    if head and head[0].startswith((b"\xff\xfe", b"\xfe\xff")):
        raise DistsemError(f"{name} is in UTF-16, but vector files are in UTF-8. Save it as UTF-8.")
    head[:1] = [line.removeprefix(b"\xef\xbb\xbf") for line in head[:1]]
    if len(head) == 1:
        head = head[0].splitlines(keepends=True)  # Excel for Mac ends lines with a bare CR.
    if _names_columns(head[:2]):
        head[0] = b"\n"
    header = _HEADER.fullmatch(head[0]) if head else None
    lines = (line for line in enumerate(chain(head, stream), 1) if line[1].strip())
    if header is None:
        keys, vectors = _read_text(lines, _commonest_width(head, name), name)
        return _as_words(_checked(keys, vectors, name, "line"), name)
    count, dim = map(int, header.groups())
    if dim < 2:
        raise DistsemError(f"{name}, line 1: the header gives {dim} dimensions, which is too few.")
    if is_binary := _is_binary(head[1:], dim):
        blocks = chain(head[1:], iter(lambda: stream.read(_BLOCK), b""))
        keys, vectors = _read_binary(blocks, dim, name)
    else:
        keys, vectors = _read_text(islice(lines, 1, None), dim, name)
    if len(keys) != count:
        raise DistsemError(
            f"{name}, line 1: the header promises {count:,} words, but the file has "
            f"{len(keys):,}. If the file is complete, correct that number."
        )
    return _checked(keys, vectors, name, "entry" if is_binary else "line")


def _names_columns(lines: list[bytes]) -> bool:
    """Whether the first line numbers the columns, as R (`"V1" "V2"`) and pandas (`0 1`) do."""
    if len(lines) < 2 or b"." not in lines[1] or (dim := _trailing_numbers(lines[1])) < 2:
        return False
    names = lines[0].split()
    numbers = [int(found[1]) if (found := _COLUMN.fullmatch(n)) else None for n in names[-dim:]]
    counts_up = numbers in (list(range(dim)), list(range(1, dim + 1)))
    return counts_up and len(names) <= dim + 1 and not _HEADER.fullmatch(lines[0])


def _as_words(space: Space, name: object) -> Space:
    """A saved matrix's row names as words, without the quotation marks that R puts round them."""
    if all(map(_FRACTION.fullmatch, space.words)):
        raise DistsemError(
            f"{name} has numbers but no words. Save it with each vector's word at the start of "
            "its line."
        )
    if all(map(_QUOTED.fullmatch, space.words)):
        return replace(space, words=[word[1:-1].replace('\\"', '"') for word in space.words])
    return space


def _is_binary(lines: list[bytes], dim: int) -> bool:
    if not (first := next(filter(bytes.strip, lines), None)):
        return False
    if _trailing_numbers(first) >= dim:
        return False
    values = b"".join(lines).partition(b" ")[2][: 4 * dim]
    return bool(_CONTROL.search(values)) or not (values.isascii() or _TEXT_ROW.fullmatch(first))


def _trailing_numbers(line: bytes) -> int:
    fields = line.split()[1:]
    return next((n for n, f in enumerate(fields[::-1]) if not _NUMBER.fullmatch(f)), len(fields))


def _commonest_width(lines: list[bytes], name: object) -> int:
    widths = Counter(map(_trailing_numbers, filter(bytes.strip, lines))).most_common(1)
    if not widths or widths[0][0] < 2:
        raise DistsemError(
            f"{name} is not a vector file: from line 1 on, each line should be a word and its "
            "numbers, with spaces between them. To make vectors from a corpus, run `distsem train`."
        )
    return widths[0][0]


def _read_text(lines: Iterator[NumberedLine], dim: int, name: object) -> Rows:
    keys: list[NumberedLine] = []
    values = bytearray()
    for batch in track(iter(lambda: list(islice(lines, _BATCH)), []), "Reading vectors"):
        split = [_split_row(line, dim, f"{name}, line {number}") for number, line in batch]
        keys += [(number, key) for (number, _), (key, _) in zip(batch, split, strict=True)]
        try:
            values += _parse([numbers for _, numbers in split], dim).data
        except ValueError:
            for (number, _), (_, numbers) in zip(batch, split, strict=True):
                _require_numbers(numbers.split(), dim, f"{name}, line {number}")
            raise
    return keys, np.frombuffer(values, np.float32).reshape(-1, dim)


def _parse(rows: list[bytes], dim: int) -> Vectors:
    matrix = np.loadtxt(rows, np.float32, comments=None, ndmin=2, encoding="ascii")
    return matrix.reshape(len(rows), dim)


def _split_row(line: bytes, dim: int, place: str) -> tuple[bytes, bytes]:
    """A row's key and its numbers. It is split from the right, since a key may hold spaces."""
    line = line.strip()
    if line.count(b" ") == dim and b"\t" not in line and b"  " not in line:
        key, _, numbers = line.partition(b" ")
        return key, numbers
    key, *fields = line.rsplit(None, dim)
    _require_numbers(fields, dim, place)
    *others, last = key.split()
    # `route 66` and `web 2.0` are keys, but not a word and a number written like the rest.
    if others and _NUMBER.fullmatch(last) and _decimals(last) >= min(2, *map(_decimals, fields)):
        raise DistsemError(f"{place} has more than the {dim} numbers of a vector. {_REMEDY}")
    return key, b" ".join(fields)


def _decimals(number: bytes) -> int:
    return len(number.partition(b".")[2])


def _require_numbers(fields: list[bytes], dim: int, place: str) -> None:
    if len(fields) != dim:
        raise DistsemError(f"{place} has {len(fields)} numbers, but a vector has {dim}. {_REMEDY}")
    for field in fields:
        if not _NUMBER.fullmatch(field):
            shown = field[:40].decode(errors="replace")
            raise DistsemError(
                f"{place} has {shown!r} where one of its {dim} numbers should be. {_REMEDY}"
            )


def _read_binary(blocks: Iterable[bytes], dim: int, name: object) -> Rows:
    keys: list[bytes] = []
    values = bytearray()
    rest = b""
    for block in blocks:
        data, start = rest + block, 0
        while 0 <= (space := data.find(b" ", start)) < len(data) - 4 * dim:
            keys.append(data[start:space].lstrip(b"\n"))
            start = space + 1 + 4 * dim
            values += data[space + 1 : start]
        rest = data[start:]
        if len(rest) > 4 * dim + _BLOCK:
            break
    if rest.strip():
        raise DistsemError(f"{name} breaks off in entry {len(keys) + 1}. Get the file again.")
    return list(enumerate(keys, 1)), np.frombuffer(values, "<f4").reshape(-1, dim)


def _checked(keys: list[NumberedLine], vectors: Vectors, name: object, unit: str) -> Space:
    rows: dict[str, int] = {}
    repeated, cut = [], []
    for row, (number, key) in enumerate(keys):
        try:
            word = key.decode()
        except UnicodeDecodeError as error:
            if not _is_cut(key, error):
                raise DistsemError(
                    f"{name}, {unit} {number}: the word {key[:40].decode(errors='replace')!r} is "
                    "not in UTF-8. Save the file as UTF-8."
                ) from None
            cut.append(f"{unit} {number}")
            continue
        if rows.setdefault(word, row) != row:
            repeated.append(f"{word!r} in {unit} {number}")
    kept = list(rows.values())
    if len(kept) < len(keys):
        # In place and in batches: a copy of a large file's vectors would double the memory.
        for start in range(0, len(kept), _BATCH):
            batch = kept[start : start + _BATCH]
            vectors[start : start + len(batch)] = vectors[batch]
        vectors = vectors[: len(kept)]
    if len(faulty := np.flatnonzero(~np.isfinite(vectors).all(axis=1))):
        number, key = keys[kept[faulty[0]]]
        raise DistsemError(
            f"{name}, {unit} {number}: the vector of {key.decode()!r} holds nan or infinity. "
            f"Delete that {unit}, or train the vectors again."
        )
    reasons = {"already has a vector": repeated, "breaks off in the middle of a character": cut}
    skipped = [
        f"Skipped {counted(len(places), 'row')} of {Path(str(name)).name} whose word {reason}: "
        f"{listed(places, 3)}."
        for reason, places in reasons.items()
        if places
    ]
    return Space(list(rows), vectors, meta={"skipped": skipped} if skipped else {})


def _is_cut(key: bytes, error: UnicodeDecodeError) -> bool:
    """Whether a key is UTF-8 that stops too soon, and not a word like `café` in Latin-1."""
    is_western = key[:-1].isascii() and key[-1:].decode("latin-1").islower()
    return error.reason == "unexpected end of data" and (
        len(key) >= _SHORTEST_CUT or not is_western
    )


def write_vectors(space: Space, path: str | Path, *, binary: bool = False) -> None:
    """Write word2vec's text or binary format, from which every value reads back exactly.

    Spaces in keys become `_`, since other programs cannot read them.
    """
    keys = [re.sub(rb"\s", b"_", word.encode()) for word in space.words]
    if len(set(keys)) < len(keys):
        key = Counter(keys).most_common(1)[0][0].decode()
        raise DistsemError(f"Two words would both be written as {key!r}. Remove one of them.")
    with atomic_file(path) as partial, partial.open("wb") as file:
        file.write(b"%d %d\n" % (len(space), space.dim))
        for start in track(range(0, len(space), _BATCH), "Writing vectors"):
            batch = slice(start, start + _BATCH)
            rows = _encoded(space.vectors[batch].astype("<f4"), binary)
            file.writelines(b"%b %b\n" % entry for entry in zip(keys[batch], rows, strict=True))


def _encoded(vectors: Vectors, binary: bool) -> Iterable[bytes]:
    if binary:
        return (row.tobytes() for row in vectors)
    template = b" ".join([b"%.9g"] * vectors.shape[1])
    return (template % tuple(row) for row in vectors.tolist())
