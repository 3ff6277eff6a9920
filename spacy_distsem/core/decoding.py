"""Bytes to text, in the encodings that users really save in."""

import codecs
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from charset_normalizer import from_bytes

from spacy_distsem.core.errors import DistsemError

_REMEDY = "Save it as UTF-8, or name its encoding with --encoding."
# The library's measure of gibberish. Western text in Windows-1252 stays below this.
_MOST_CHAOS = 0.1
_guesses: ContextVar[dict[str, str] | None] = ContextVar("guesses", default=None)


def detect_encoding(data: bytes, name: object) -> str:
    """Tell UTF-8, UTF-16 and Windows-1252 apart. `name` is the file's, for messages."""
    # No threshold: logic and phonetics look like noise to the library, yet are valid Unicode.
    matches = from_bytes(
        data,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        threshold=float("inf"),
        preemptive_behaviour=False,
    )
    fits = {e: match for match in matches for e in match.could_be_from_charset}
    fits = {e: match for e, match in fits.items() if "\0" not in str(match)}
    if "utf_8" in fits:
        return "utf_8_sig" if fits["utf_8"].bom else "utf_8"
    if "utf_16" in fits:
        return "utf_16"
    if (western := fits.get("cp1252")) and western.chaos < _MOST_CHAOS:
        if (samples := _guesses.get()) is not None:
            samples[Path(str(name)).name] = next(
                (w[:40] for w in str(western).split() if not w.isascii()), ""
            )
        return "cp1252"
    raise DistsemError(f"{name} is not text in UTF-8, UTF-16 or Windows-1252. {_REMEDY}")


@contextmanager
def noting_guesses() -> Iterator[dict[str, str]]:
    """Collect a word from each file taken for Windows-1252, as any one-byte encoding may be."""
    samples: dict[str, str] = {}
    token = _guesses.set(samples)
    try:
        yield samples
    finally:
        _guesses.reset(token)


def require_encoding(encoding: str) -> None:
    """Refuse a name that Python does not know."""
    try:
        codecs.lookup(encoding)
    except LookupError:
        raise DistsemError(
            f"Unknown encoding {encoding!r}. Examples: utf-8, cp1251, mac-roman, shift-jis."
        ) from None


def undecodable(name: object, error: UnicodeError) -> DistsemError:
    """The error for bytes that do not fit the encoding."""
    encoding = getattr(error, "encoding", "the given encoding")
    return DistsemError(f"{name} is not valid {encoding} throughout. {_REMEDY}")


def read_text(path: str | Path, encoding: str | None = None) -> str:
    """Read a whole file, with its line ends as they are and without a byte order mark."""
    path = Path(path)
    if not path.is_file():
        raise DistsemError(f"There is no file {path}. Check the spelling and the folder.")
    data = path.read_bytes()
    encoding = encoding or detect_encoding(data, path)
    require_encoding(encoding)
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except UnicodeError as error:
        raise undecodable(path, error) from None
