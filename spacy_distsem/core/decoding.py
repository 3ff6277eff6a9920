"""Bytes to text, in the encodings that users really save in."""

import codecs
import re
from pathlib import Path

from charset_normalizer import from_bytes

from spacy_distsem.core.errors import DistsemError

_REMEDY = "Save it as UTF-8, or name its encoding with --encoding."
# Any bytes pass for Windows-1252. These betray Cyrillic, Greek, Japanese, damaged UTF-8, or
# Mac Roman, whose accents would be such as "cafŽ" and "na•ve".
_NOT_WESTERN = re.compile(
    rb"[\xc0-\xff]{4}|(?:[\x81-\x83].){4}|\xc3[\xa0-\xbf]|\xe2\x80"
    rb"|[a-z](?:[\x88\x8a\x8c\x8e\x9f]|\x95[a-z])"
)


def detect_encoding(data: bytes, name: object) -> str:
    """Tell UTF-8, UTF-16 and Windows-1252 apart. `name` is the file's, for messages."""
    # No threshold: logic and phonetics look like noise to the library, yet are text.
    matches = from_bytes(
        data,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        threshold=float("inf"),
        preemptive_behaviour=False,
    )
    for encoding in ("utf_8", "utf_16", "cp1252"):
        for match in matches:
            if encoding in match.could_be_from_charset and "\0" not in str(match):
                if encoding == "cp1252" and _NOT_WESTERN.search(data):
                    break
                return "utf_8_sig" if encoding == "utf_8" and match.bom else encoding
    raise DistsemError(f"{name} is not text in UTF-8, UTF-16 or Windows-1252. {_REMEDY}")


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
