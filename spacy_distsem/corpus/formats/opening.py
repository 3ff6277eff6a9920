"""Opening a corpus file as text, compressed or not."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from charset_normalizer.utils import any_specified_encoding

from spacy_distsem.core.decoding import detect_encoding, undecodable
from spacy_distsem.core.errors import DistsemError

COMPRESSED = (".gz", ".bz2", ".xz")
BYTE_ORDER_MARK = "\ufeff"

# By content, since browsers unpack a download and leave its name as it was.
_OPENERS: dict[bytes, Callable[..., Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9]": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_MARKED = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_SAMPLE_BYTES = 4_000_000
_NOT_ASCII = bytes(range(128, 256))


def format_suffix(path: Path) -> str:
    """The extension in lower case, after that of any compression has been taken off."""
    return (path.with_suffix("") if path.suffix.lower() in COMPRESSED else path).suffix.lower()


def unreadable(path: object, cause: object) -> DistsemError:
    """The error for a file that is damaged or closed to us."""
    return DistsemError(
        f"{path} cannot be read ({cause}). Replace it, or take it out of the corpus."
    )


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """Open a file, uncompressed. Faults while reading it become messages that name it."""
    try:
        with path.open("rb") as file:
            start = file.peek()
            opener = next((way for magic, way in _OPENERS.items() if re.match(magic, start)), None)
            yield opener(file) if opener else file
    except UnicodeError as error:
        raise undecodable(path, error) from None
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise unreadable(path, getattr(error, "strerror", None) or error) from None


def stated_encoding(start: bytes) -> str | None:
    """What a file says of its own encoding, named so that decoding keeps a byte order mark."""
    if not start.startswith(b"<?xml"):
        return next((name for mark, name in _MARKED.items() if start.startswith(mark)), None)
    # An editor changes the bytes and leaves the declaration, and few bytes are UTF-8 by chance.
    declared = any_specified_encoding(start.partition(b">")[0]) or "utf"
    is_utf8 = not start.isascii() and "\ufffd" not in start.decode(errors="replace")[:-1]
    return None if is_utf8 or declared.startswith("utf") else declared


@contextmanager
def open_text(path: Path, encoding: str | None = None) -> Iterator[io.TextIOWrapper]:
    """Open a file as text, with its line ends and any byte order mark as they are.

    What a file says of its own encoding counts for more than `encoding`.
    """
    with open_bytes(path) as file:
        sample = file.read(_SAMPLE_BYTES)
        if len(sample) == _SAMPLE_BYTES:
            sample = sample.rstrip(_NOT_ASCII)  # it may end within a character
        encoding = stated_encoding(sample) or encoding or detect_encoding(sample, path)
        del sample
        file.seek(0)
        yield io.TextIOWrapper(file, encoding=encoding, newline="")
