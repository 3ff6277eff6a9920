"""Which tokens meet a condition. Each test runs once for each distinct value."""

import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import lru_cache

import numpy as np
import regex

from spacy_distsem.core.coded import Coded, Mask
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.language.keys import cased_key
from spacy_distsem.language.language import language_for
from spacy_distsem.query.syntax import AllOf, AnyOf, Condition, Not, Test

SECONDS_PER_VALUE = 2.0

_WORDS = regex.compile(r"(?:[\w'’&-]|\\[.-]| )+(?:\|(?:[\w'’&-]|\\[.-]| )+)*")
_MARKS = regex.compile(r"\p{Mn}")
# The parts of a regular expression whose letters stand for no letter of the text.
_NOTATION = regex.compile(
    r"\\[pPNg][{<][^}>]*[}>] | \\[pP]\w | \\x\w{2} | \\u\w{4} | \\U\w{8} | \\."
    r"| \[:\^?[\w= ]+:\] | \(\?P?(?:<\w+>|=\w+)",
    regex.VERBOSE,
)
_EXACT = "(?-i:"
_SET_OR_ESCAPE = regex.compile(r"\[\^?\]?(?:\[:[^\]]*:\]|\\.|[^\]])*+\]|\\[pP]\{[^}]*\}|\\.")
_NAMES_A_CASE = regex.compile(r"(?i)(?:\[:|\\p\{)\^?(?:\w+[=:]|is)?(?:upper|lower|title|l[ult]\b)")


def listed_words(pattern: str) -> list[str]:
    """The words of a pattern such as `quite|rather`; none if it has other operators."""
    return pattern.replace("\\", "").split("|") if _WORDS.fullmatch(pattern) else []


def in_any_case(test: Test) -> Test:
    """A test that ignores case unless it has a capital. `[[:upper:]]` keeps its meaning."""
    if any(map(str.isupper, _NOTATION.sub("", test.pattern))):
        return test
    pattern = _SET_OR_ESCAPE.sub(
        lambda part: f"{_EXACT}{part[0]})" if _NAMES_A_CASE.search(part[0]) else part[0],
        test.pattern,
    )
    return replace(test, pattern=pattern, ignore_case=True)


@lru_cache(maxsize=1024)
def tester(test: Test, lang: str = "xx") -> Callable[[str], bool]:
    """Whether a value passes. Curly apostrophes and decomposed accents count as plain ones."""
    lower = language_for(lang if test.attribute in ("word", "lemma") else "xx").lower
    # A regular expression knows only the usual pairs of letters, and not Turkish I and ı.
    own_pairs = {ord(c): lower(c) for c in "Iİ" if test.ignore_case and lower(c) != c.lower()}

    def spell(text: str) -> str:
        text = cased_key(text)
        if own_pairs and _EXACT not in test.pattern:
            text = text.translate(own_pairs)
        if test.ignore_accents and not text.isascii():
            return _MARKS.sub("", unicodedata.normalize("NFD", text))
        return text

    if words := set(map(spell, listed_words(test.pattern))):
        if test.ignore_case:
            words = set(map(lower, words))
            return lambda value: lower(spell(value)) in words
        return lambda value: spell(value) in words

    expression = regex.compile(spell(test.pattern), regex.IGNORECASE if test.ignore_case else 0)

    @lru_cache(maxsize=100_000)
    def passes(value: str) -> bool:
        try:
            return bool(value and expression.fullmatch(spell(value), timeout=SECONDS_PER_VALUE))
        except TimeoutError:
            raise DistsemError(
                f"{test} takes too long on {value[:60]!r}. Avoid a repetition inside a repetition, "
                "such as (a+)+."
            ) from None

    return passes


class Conditions:
    """Conditions over the layers (`word`, `lemma`, `pos`, `tag`) of some tokens.

    A test of a layer that is absent may go either way, so what `met` then gives is every token
    that could meet the condition. That tells which tokens are worth tagging.
    """

    def __init__(self, layers: Mapping[str, Coded], lang: str = "xx") -> None:
        self._lang = lang
        self._layers = layers
        self._passing: dict[Test, Mask] = {}

    def with_layers(self, layers: Mapping[str, Coded]) -> "Conditions":
        """The same tokens, with more known of them."""
        extended = Conditions({**layers, **self._layers}, self._lang)
        extended._passing = self._passing
        return extended

    def _passes(self, test: Test) -> Mask:
        """For each distinct value of the test's layer, whether it passes."""
        if test not in self._passing:
            values = self._layers[test.attribute].values
            passes = tester(test, self._lang)
            self._passing[test] = np.fromiter(map(passes, values), bool, len(values))
        return self._passing[test]

    def met(self, condition: Condition, *, unknown: bool = True) -> Mask:
        """For each token, whether it meets `condition`."""
        size = len(self._layers["word"])
        match condition:
            case Not(inner):
                return ~self.met(inner, unknown=not unknown)
            case AllOf(conditions) | AnyOf(conditions):
                join = np.logical_and if isinstance(condition, AllOf) else np.logical_or
                mask = np.full(size, isinstance(condition, AllOf))
                for inner in conditions:
                    join(mask, self.met(inner, unknown=unknown), out=mask)
                return mask
        if condition.attribute not in self._layers:
            return np.full(size, unknown)
        return self._passes(condition)[self._layers[condition.attribute].ids]
