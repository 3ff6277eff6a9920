"""Multiword entries, with the wildcards and optional slots of USAS templates, found in text."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from spacy_distsem.core.coded import Coded, Positions, Vectors, offsets_of, ranges
from spacy_distsem.corpus.matching import Trie, without_overlaps
from spacy_distsem.language.english.closed_classes import NUMERALS
from spacy_distsem.language.language import Language, language_for
from spacy_distsem.language.pos import TAG_COLUMNS, universal_pos

_ANY_POS = (1 << len(TAG_COLUMNS)) - 1
_NOUN_PHRASE = ("DET", "ADJ", "NOUN", "PROPN", "PRON", "NUM")
# Tagsets draw these lines in different places.
_ALIKE = ({"AUX", "VERB"}, {"ADP", "ADV", "PART", "SCONJ"}, {"DET", "PRON"})
_LEAST_POS_SHARE = 0.2
_MOST_SLOTS = 4
_ANY_LANGUAGE = language_for("xx")
_NUMBER = r"\d[\d.,/]*"
_SHORTEST_STEM = 3
# The tokens of a word, as spaCy splits English.
_PARTS = re.compile(r"(?<=[^\W\d]|\*)(-)(?=[^\W\d]|\*)|(?<=\w)('s)$|_")


class Element(NamedTuple):
    """One token of a template. A token in a slot is matched, but is no part of the expression."""

    pattern: str
    pos_bits: int
    member: bool = True


Template = tuple[Element, ...]


@lru_cache(maxsize=256)
def _bits(tags: str) -> int:
    wanted = {universal_pos(tag) for tag in tags.split("/") if tag not in ("Np", "*")}
    wanted.update(_NOUN_PHRASE if "Np" in tags.split("/") else ())
    if not wanted or "" in wanted:
        return _ANY_POS
    wanted.update(*(alike for alike in _ALIKE if alike & wanted))
    return sum(1 << TAG_COLUMNS[tag] for tag in wanted)


def _elements(word: str, pos: str, language: Language, head: int = -1) -> Template:
    parts = [part for part in _PARTS.split(language.key(word)) if part]
    bits = [_ANY_POS] * len(parts)
    if parts:
        bits[head] = _bits(pos)
    return tuple(map(Element, parts, bits))


def word_pattern(key: str, *, usas: bool) -> re.Pattern[str] | None:
    """What a one-word entry with a star matches, or None if the star is only a star, as in `f***`.

    In USAS a leading star stands for a number: `*-acre`, `*MB`. In a plain table a star at either
    end stands for any letters: `abandon*`, `*ology`.
    """
    stem = key.strip("*")
    if "*" in stem or "**" in key or not stem:
        return None
    if usas:
        number = rf"({_NUMBER}|{'|'.join(NUMERALS)})" if stem[0] == "-" else _NUMBER
        return None if key[-1] == "*" else re.compile(number + re.escape(stem))
    if len(stem) < _SHORTEST_STEM:
        return None
    return re.compile(".*".join(map(re.escape, key.split("*"))))


def plain_template(word: str, pos: str, language: Language) -> list[Template]:
    """The template of an entry such as *give up* or *well-known*; none for a single token."""
    if word.isalnum():
        return []
    elements = _elements(word, "*" if "-" in word else pos, language, 0 if pos == "VERB" else -1)
    if word.startswith("*-"):
        elements = (Element("*", _bits("NUM")), *elements[1:])
    return [elements] if len(elements) > 1 else []


def parse_template(text: str, language: Language = _ANY_LANGUAGE) -> list[Template]:
    """Each token sequence that a USAS template allows, or none if it cannot be read.

    A slot such as `{ADV/Np}` holds nothing or one token, or two if it allows a noun phrase.
    """
    choices: list[list[Template]] = []
    for item in text.split():
        word, _, pos = item.rpartition("_")
        if item[0] + item[-1] == "{}":
            filler = Element("*", _bits(item[1:-1]), member=False)
            choices.append([(filler,) * size for size in range(3 if "Np" in item else 2)])
        elif elements := _elements(word, "*" if "-" in word else pos, language):
            choices.append([elements])
        else:
            return []
    if sum(len(options) > 1 for options in choices) > min(_MOST_SLOTS, len(choices) - 1):
        return []
    return [sum(parts, ()) for parts in product(*choices)]


class _Patterns:
    """Finds which of many words and wildcard patterns (`box*`, `*ology`) a word matches."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._exact: dict[str, int] = {}
        self._prefixes: dict[str, int] = {}
        self._others: list[tuple[re.Pattern[str], int]] = []
        for index, pattern in enumerate(patterns):
            if "*" not in pattern or "**" in pattern:
                self._exact[pattern] = index
            elif "*" not in pattern[:-1]:
                self._prefixes[pattern[:-1]] = index
            else:
                regex = ".*".join(map(re.escape, pattern.split("*")))
                self._others.append((re.compile(regex), index))
        self._longest = max(map(len, self._prefixes), default=0)
        self._any_other = re.compile("|".join(regex.pattern for regex, _ in self._others))

    def matching(self, key: str, lemmas: Iterable[str] = ()) -> list[int]:
        """The patterns that the word matches, or that are one of its lemmas."""
        found = [self._exact[word] for word in {key, *lemmas} if word in self._exact]
        sizes = range(min(len(key), self._longest) + 1)
        found += [self._prefixes[key[:size]] for size in sizes if key[:size] in self._prefixes]
        if len(key) < 50 and self._any_other.fullmatch(key):
            found += [index for regex, index in self._others if regex.fullmatch(key)]
        return found


class TemplateMatcher:
    """Finds templates by their words, and then checks their parts of speech."""

    def __init__(self, templates: Iterable[tuple[int, Template]], language: Language) -> None:
        """`templates` pairs each with its entry's number."""
        numbered = list(templates)
        self._entries = np.array([entry for entry, _ in numbered], np.int64)
        listed = [template for _, template in numbered]
        self._trie = Trie([element.pattern for element in template] for template in listed)
        self._ranks = np.array(list(map(_rank, listed)), np.int64)
        self._offsets = offsets_of(list(map(len, listed)))
        self._bits = np.array([each.pos_bits for row in listed for each in row], np.int64)
        self._members = np.array([each.member for row in listed for each in row], bool)
        patterns = _Patterns(self._trie.slots)

        @lru_cache(100_000)
        def filled_by(token: str) -> list[int]:
            key = language.key(token)
            lemmas = language.lemmas(key, "NOUN") + language.lemmas(key, "VERB")
            return patterns.matching(key, lemmas)

        self._filled_by = filled_by

    def __len__(self) -> int:
        return len(self._entries)

    def find(self, tokens: Coded, sentence_offsets: Positions, pos_shares: Vectors) -> Positions:
        """For each token, the entry of the expression that it is part of, or -1.

        A row of `pos_shares` that is all zeros fits every part of speech.
        """
        filled = list(map(self._filled_by, tokens.values))
        walk = self._trie.walk(filled, tokens.ids, sentence_offsets)
        matches = [np.stack([words[:, 0], numbers]) for numbers, words in walk]
        starts, rows = np.hstack([np.zeros((2, 0), np.int64), *matches])

        bits = (pos_shares >= _LEAST_POS_SHARE) @ (1 << np.arange(len(TAG_COLUMNS)))
        bits[bits == 0] = _ANY_POS
        lengths = np.diff(self._offsets)[rows]
        positions, elements = ranges(starts, lengths), ranges(self._offsets[rows], lengths)
        misfits = bits[positions] & self._bits[elements] == 0
        fits = np.diff(offsets_of(misfits)[offsets_of(lengths)]) == 0
        members = self._members[elements] & np.repeat(fits, lengths)
        words, offsets = positions[members], offsets_of(members)[offsets_of(lengths)]

        kept = without_overlaps(words, offsets, np.lexsort((rows, starts, -self._ranks[rows])))
        owners = np.repeat(np.where(kept, self._entries[rows], -1), np.diff(offsets))
        found = np.full(len(tokens), -1, np.int64)
        found[words[owners >= 0]] = owners[owners >= 0]
        return found


def _rank(template: Template) -> int:
    """The longer template wins, then the one with fewer wildcards."""
    members = [element.pattern for element in template if element.member]
    return 100 * len(members) - 10 * members.count("*") - "".join(members).count("*")
