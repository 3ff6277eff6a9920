"""Opening a corpus file as text, compressed or not."""

import bz2
import gzip
import io
import lzma
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from spacy_distsem.decoding import detect_encoding, require_encoding, undecodable
from spacy_distsem.errors import DistsemError

_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_SAMPLE_BYTES = 4_000_000


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """Open a file, uncompressed. Faults while reading it become messages that name it."""
    try:
        with _OPENERS.get(path.suffix.lower(), open)(path, "rb") as file:
            yield file
    except UnicodeError as error:
        raise undecodable(path, error) from None
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise DistsemError(
            f"{path} cannot be read ({error}). Replace it, or take it out of the corpus."
        ) from None


@contextmanager
def open_text(path: Path, encoding: str | None = None) -> Iterator[IO[str]]:
    """Open a file as text, with its line ends as they are."""
    with open_bytes(path) as file:
        if encoding is None:
            sample = file.read(_SAMPLE_BYTES)
            if len(sample) == _SAMPLE_BYTES:
                sample += _rest_of_character(file, sample)
            encoding = detect_encoding(sample, path)
            file.seek(0)
        require_encoding(encoding)
        yield io.TextIOWrapper(file, encoding=encoding, newline="")


def _rest_of_character(file: IO[bytes], sample: bytes) -> bytes:
    """Read on until the sample ends on a whole character in UTF-8 and in UTF-16."""
    rest = b""
    while max((sample[-2:] + rest)[-2:]) > 0x7F and len(rest) < _SAMPLE_BYTES:
        if not (more := file.read(2)):
            break
        rest += more
    return rest
