"""From a token as written to the key under which a space knows it."""

import unicodedata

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
    """`Language.key`, for a name or a word whose language is English or unknown."""
    return cased_key(text).lower()


def is_word(token: str) -> bool:
    """Whether a token has a letter or a digit."""
    return token.isalnum() or any(map(str.isalnum, token))


def letters_only(key: str) -> str:
    """A key without its digits and punctuation."""
    if key.isalpha():
        return key
    # Marks are kept, since many scripts write their vowels with them.
    return "".join(c for c in key if c == "_" or unicodedata.category(c)[0] in "LM").strip("_")
