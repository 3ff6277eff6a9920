"""spaCy's tokens, several times faster: each distinct chunk between spaces is split once."""

import re
from array import array
from itertools import chain, combinations, islice
from threading import Lock
from typing import TYPE_CHECKING
from unicodedata import normalize

import numpy as np

from spacy_distsem.core.coded import Coded, Positions, number, numbering, ranges
from spacy_distsem.core.errors import DistsemError

if TYPE_CHECKING:
    from spacy.language import Language

# spaCy's affix rules take quadratic time, so a longer chunk stays one token.
LONGEST_CHUNK = 2000
# Forgetting rare chunks keeps memory flat on a corpus of any size.
_MOST_CHUNKS = 200_000

_IS_SPACE = np.zeros(0x110000, bool)
_IS_SPACE[[code for code in range(0x3001) if chr(code).isspace()]] = True
_POSSESSIVES = {"'s", "’s"}
_PARTS = re.compile(r"\d[\d,.]*\d|\w+|['’]s|.")


def blank_pipeline(lang: str) -> "Language":
    """A spaCy pipeline with only a tokenizer, or an error that says how to get one."""
    import spacy

    try:
        return spacy.blank(lang.lower())
    except ImportError as error:
        raise DistsemError(
            f"spaCy cannot tokenise the language {lang!r}. Give a code such as en, de or fr, or "
            f"xx for general rules. spaCy says: {error}"
        ) from None


class Tokenizer:
    """Splits text as a blank spaCy pipeline does, leaving out its whitespace tokens."""

    def __init__(self, lang: str, plain: re.Pattern[str] | None = None) -> None:
        """Chunks that match `plain` split at each mark, unless spaCy has an exception for them."""
        self.lang, self._plain = lang, plain
        self._lock = Lock()
        self._forget()

    def _forget(self) -> None:
        self._nlp = blank_pipeline(self.lang)
        # A new word's shape and flags would cost more than splitting it.
        self._nlp.vocab.lex_attr_getters = {}  # type: ignore[attr-defined]
        self._exceptions = getattr(self._nlp.tokenizer, "rules", None)
        self._chunks = numbering()
        self._types = numbering()
        self._type_list: list[str] = []
        # Chunk c has the tokens first[c] to first[c + 1]; each has a type and a shift within it.
        self._first = array("i", [0])
        self._token_types = array("i")
        self._shifts = array("i")

    def __call__(self, text: str) -> tuple[Coded, Positions]:
        """The tokens as written, and the character offset of each."""
        with self._lock:
            if len(self._chunks) > _MOST_CHUNKS:
                self._forget()
            chunks = number(text.split(), self._chunks)
            self._learn(_newest(self._chunks, len(self._first) - 1))
            first = np.array(self._first, np.int32)
            lengths = np.diff(first)[chunks]
            slots = ranges(first[chunks], lengths)
            starts = np.repeat(_chunk_starts(text), lengths) + np.array(self._shifts)[slots]
            types = Coded(self._type_list, np.array(self._token_types, np.int32))
            return types.take(slots).in_order_of_appearance(), starts

    @property
    def uses_spaces(self) -> bool:
        """False for a language, such as Chinese, whose words a model of its own has to find."""
        return self._exceptions is not None

    def split_words(self) -> list[str] | None:
        """The exceptions that cut a run of letters in two; None if general rules do that too."""
        rules = self._nlp.Defaults
        affixes = chain(rules.prefixes or (), rules.suffixes or (), rules.infixes or ())
        if self._exceptions is None or any(str(affix).isalnum() for affix in affixes):
            return None
        return [
            text
            for text, tokens in self._exceptions.items()
            if len(tokens) > 1 and len(re.findall(r"[^\W_]+", text)) == 1
        ]

    def _learn(self, chunks: list[str]) -> None:
        tokens: list[str] = []
        known = len(self._token_types)
        for chunk in chunks:
            shift = 0
            for token in self._split(chunk):
                shift = max(chunk.find(token, shift), shift)
                tokens.append(token)
                self._shifts.append(shift)
                shift += len(token)
            self._first.append(known + len(tokens))
        self._token_types.frombytes(number(tokens, self._types).tobytes())
        self._type_list += _newest(self._types, len(self._type_list))

    def _split(self, chunk: str) -> list[str]:
        exceptions = self._exceptions
        if self._plain and chunk.isalpha() and chunk.isascii() and chunk not in (exceptions or ()):
            return [chunk]
        if exceptions is not None and len(chunk) > LONGEST_CHUNK:
            return [chunk]
        if exceptions and self._plain and self._plain.fullmatch(chunk):
            parts = _PARTS.findall(chunk)
            runs = ("".join(parts[i:j]) for i, j in combinations(range(len(parts) + 1), 2))
            if exceptions.keys() & runs <= _POSSESSIVES:
                return parts
        composed = normalize("NFC", chunk)
        if composed != chunk == normalize("NFD", chunk):
            # spaCy takes a separate accent for no letter, and would leave "côté." whole.
            return [normalize("NFD", token) for token in self._split(composed)]
        return [token.text for token in self._nlp.tokenizer(chunk)]


def _newest(numbers: dict[str, int], known: int) -> list[str]:
    return list(islice(reversed(numbers), len(numbers) - known))[::-1]


def _chunk_starts(text: str) -> Positions:
    codes = np.frombuffer(f" {text}".encode("utf-32-le", "surrogatepass"), np.uint32)
    is_space = _IS_SPACE[codes]
    return np.flatnonzero(is_space[:-1] > is_space[1:])
