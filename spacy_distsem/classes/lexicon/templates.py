"""Multiword entries, with the wildcards and optional slots of USAS templates, found in text."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from spacy_distsem.core.coded import Coded, Positions, Vectors, numbering, offsets_of, ranges
from spacy_distsem.language.english.tagger import TAG_COLUMNS
from spacy_distsem.language.keys import word_key
from spacy_distsem.language.pos import universal_pos

_ANY_POS = (1 << len(TAG_COLUMNS)) - 1
_NOUN_PHRASE = ("DET", "ADJ", "NOUN", "PROPN", "PRON", "NUM")
# Tagsets draw these lines in different places.
_ALIKE = ({"AUX", "VERB"}, {"ADP", "ADV", "PART", "SCONJ"}, {"DET", "PRON"})
_LEAST_POS_SHARE = 0.2
_MOST_SLOTS = 4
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


def _elements(word: str, pos: str, head: int = -1) -> Template:
    parts = [part for part in _PARTS.split(word_key(word)) if part]
    bits = [_ANY_POS] * len(parts)
    if parts:
        bits[head] = _bits(pos)
    return tuple(map(Element, parts, bits))


def plain_template(word: str, pos: str) -> list[Template]:
    """The template of an entry such as *give up* or *well-known*; none for a single token."""
    if word.isalnum():
        return []
    elements = _elements(word, "*" if "-" in word else pos, 0 if pos == "VERB" else -1)
    return [elements] if len(elements) > 1 else []


def parse_template(text: str) -> list[Template]:
    """Each token sequence that a USAS template allows, or none if it cannot be read.

    A slot such as `{ADV/Np}` holds nothing or one token, or two if it allows a noun phrase.
    """
    choices: list[list[Template]] = []
    for item in text.split():
        word, _, pos = item.rpartition("_")
        if item[0] + item[-1] == "{}":
            filler = Element("*", _bits(item[1:-1]), member=False)
            choices.append([(filler,) * size for size in range(3 if "Np" in item else 2)])
        elif elements := _elements(word, "*" if "-" in word else pos):
            choices.append([elements])
        else:
            return []
    if sum(len(options) > 1 for options in choices) > min(_MOST_SLOTS, len(choices) - 1):
        return []
    return [sum(parts, ()) for parts in product(*choices)]


class Patterns:
    """Finds which of many words and wildcard patterns (`box*`, `*ology`) a word matches."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._exact: dict[str, int] = {}
        self._prefixes: dict[str, int] = {}
        self._others: list[tuple[re.Pattern[str], int]] = []
        for index, pattern in enumerate(patterns):
            if "*" not in pattern:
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
    """Walks a trie of templates from every token at once."""

    def __init__(
        self, templates: Iterable[tuple[int, Template]], lemmas_of: Callable[[str], list[str]]
    ) -> None:
        """`templates` pairs each with its entry's number."""
        patterns = numbering()
        edges: dict[int, int] = {}
        rows = []
        for entry, template in templates:
            node = 0
            for element in template:
                node = edges.setdefault(node << 32 | patterns[element.pattern], len(edges) + 1)
            # The longer template wins, then the one with fewer wildcards.
            members = [element.pattern for element in template if element.member]
            rank = 100 * len(members) - 10 * members.count("*") - "".join(members).count("*")
            rows.append((node, entry, rank, template))
        rows.sort(key=lambda row: row[0])
        self._ends, self._entries, self._ranks = (
            np.array([row[:3] for row in rows], np.int64).reshape(-1, 3).T
        )
        self._offsets = offsets_of([len(row[3]) for row in rows])
        self._bits = np.array([each.pos_bits for row in rows for each in row[3]], np.int64)
        self._members = np.array([each.member for row in rows for each in row[3]], bool)
        self._edges, self._targets = np.array([*sorted(edges.items()), (2**62, 0)], np.int64).T
        known = Patterns(patterns)
        self._patterns_of = lru_cache(100_000)(
            lambda token: known.matching(key := word_key(token), lemmas_of(key))
        )

    def __len__(self) -> int:
        return len(self._entries)

    def find(self, tokens: Coded, sentence_ends: Positions, pos_shares: Vectors) -> Positions:
        """For each token, the entry of the expression that it is part of, or -1.

        `sentence_ends` gives the position after each token's sentence. A row of `pos_shares`
        that is all zeros fits every part of speech.
        """
        found = np.full(len(tokens), -1, np.int64)
        starts, rows = self._walk(tokens, sentence_ends)
        bits = (pos_shares >= _LEAST_POS_SHARE) @ (1 << np.arange(len(TAG_COLUMNS)))
        bits[bits == 0] = _ANY_POS
        lengths = np.diff(self._offsets)[rows]
        misfit = (
            bits[ranges(starts, lengths)] & self._bits[ranges(self._offsets[rows], lengths)] == 0
        )
        fits = np.diff(offsets_of(misfit)[offsets_of(lengths)]) == 0
        starts, rows = starts[fits], rows[fits]
        order = np.lexsort((rows, starts, -self._ranks[rows]))
        for start, row in zip(starts[order].tolist(), rows[order].tolist(), strict=True):
            members = (
                start + self._members[self._offsets[row] : self._offsets[row + 1]].nonzero()[0]
            )
            if found[members].max() < 0:
                found[members] = self._entries[row]
        return found

    def _walk(self, tokens: Coded, sentence_ends: Positions) -> tuple[Positions, Positions]:
        """The start and template of every match of words, whatever their parts of speech."""
        matching = list(map(self._patterns_of, tokens.values))
        offsets = offsets_of([len(each) for each in matching])
        patterns = np.array([pattern for each in matching for pattern in each], np.int64)
        starts, nodes = np.arange(len(tokens)), np.zeros(len(tokens), np.int64)
        matches = [np.zeros((2, 0), np.int64)]
        depth = 0
        while len(starts):
            types = tokens.ids[starts + depth]
            counts = offsets[types + 1] - offsets[types]
            wanted = np.repeat(nodes, counts) << 32 | patterns[ranges(offsets[types], counts)]
            edges = np.searchsorted(self._edges, wanted)
            taken = self._edges[edges] == wanted
            starts, nodes = np.repeat(starts, counts)[taken], self._targets[edges[taken]]
            first = np.searchsorted(self._ends, nodes)
            counts = np.searchsorted(self._ends, nodes, side="right") - first
            matches.append(np.stack([np.repeat(starts, counts), ranges(first, counts)]))
            depth += 1
            inside = starts + depth < sentence_ends[starts]
            starts, nodes = starts[inside], nodes[inside]
        starts, rows = np.hstack(matches)
        return starts, rows
