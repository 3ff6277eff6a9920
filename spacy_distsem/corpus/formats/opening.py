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

from spacy_distsem.core.decoding import detect_encoding, require_encoding, undecodable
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
_DECLARED = re.compile(rb"""<\?xml[^>]*\sencoding=["']([\w.:-]+)["']""")
_SAMPLE_BYTES = 4_000_000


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


def marked_encoding(start: bytes) -> str | None:
    """The encoding that a byte order mark shows, named so that decoding keeps the mark."""
    return next((name for mark, name in _MARKED.items() if start.startswith(mark)), None)


@contextmanager
def open_text(path: Path, encoding: str | None = None) -> Iterator[io.TextIOWrapper]:
    """Open a file as text, with its line ends and any byte order mark as they are.

    What a file says of its own encoding counts for more than `encoding`.
    """
    with open_bytes(path) as file:
        sample = file.read(_SAMPLE_BYTES)
        encoding = marked_encoding(sample) or _declared_encoding(sample) or encoding
        if encoding is None:
            if len(sample) == _SAMPLE_BYTES:
                sample += _rest_of_character(file)
            encoding = detect_encoding(sample, path)
        del sample
        require_encoding(encoding)
        file.seek(0)
        yield io.TextIOWrapper(file, encoding=encoding, newline="")


def _declared_encoding(sample: bytes) -> str | None:
    """UTF-8 is checked and not trusted: an editor changes the bytes and leaves the declaration."""
    found = _DECLARED.match(sample)
    if found is None or found[1].lower().startswith(b"utf"):
        return None
    # A file in a one-byte encoding is almost never valid UTF-8 by chance.
    is_utf8 = not sample.isascii() and "\ufffd" not in sample.decode(errors="replace")[:-1]
    return None if is_utf8 else found[1].decode()


def _rest_of_character(file: IO[bytes]) -> bytes:
    """Read on until the sample ends on a whole character in UTF-8."""
    rest = b""
    while len(rest) < 3 and b"\x80" <= (more := file.read(1)) < b"\xc0":
        rest += more
    return rest
