"""From a token as written to the key under which a space knows it."""

import unicodedata
from collections.abc import Callable
from typing import get_args

from spacy_distsem.core.defaults import Preset
from spacy_distsem.core.errors import require_choice

# Typographic variants and invisible characters must not make two words of one.
_SPELLING: dict[int, int | str | None] = {}
_SPELLING |= str.maketrans("’‘ʼ‐‑", "'''--", "\u00ad\u200b\ufeff")
_SPELLING |= {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}


def cased_key(text: str) -> str:
    """The text in one Unicode spelling, with its words joined by `_`."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_SPELLING)
    return text if text.isalnum() else "_".join(text.split())


def word_key(text: str) -> str:
    """The key of a word or term: `Singular  Term` gives `singular_term`."""
    return cased_key(text).lower()


def is_word(token: str) -> bool:
    """Whether a token has a letter or a digit."""
    return token.isalnum() or any(map(str.isalnum, token))


def _meyer(token: str) -> str:
    key = word_key(token)
    if not key.isalpha():
        # Marks are kept, since many scripts write their vowels with them.
        key = "".join(c for c in key if c == "_" or unicodedata.category(c)[0] in "LM").strip("_")
    return key if len(key) > 1 else ""


_PRESETS: dict[Preset, Callable[[str], str]] = {
    "words": lambda token: word_key(token) if is_word(token) else "",
    "cased": lambda token: cased_key(token) if is_word(token) else "",
    "meyer": _meyer,
}


def normalizer(preset: Preset) -> Callable[[str], str]:
    """The function that gives a token's key, or "" for a token that the preset drops.

    `words` lowercases and drops punctuation, and `cased` only drops punctuation. `meyer` also
    drops digits and one-letter words, as in section 3.4 of Meyer et al.
    """
    require_choice("preset", preset, get_args(Preset))
    return _PRESETS[preset]
