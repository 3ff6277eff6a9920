"""Term lists, and where their terms occur in a corpus."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from spacy_distsem.core.coded import Ids, Positions, numbering
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.corpus.corpus import Corpus, encode
from spacy_distsem.corpus.document import Document
from spacy_distsem.language.keys import is_word, word_key

_REGULAR_PLURALS = ((r"([^aeiou])y$", r"\1ies"), (r"(s|x|z|ch|sh)$", r"\1es"), (r"$", "s"))
_OTHER_PLURALS = (
    (r"(?<=\w{4})us$", "i"),
    (r"(?<=\w{3})um$", "a"),
    (r"(?<=[sx])is$", "es"),
    (r"(?<=eri|men)on$", "a"),
    (r"(?<=ul)a$", "ae"),
    (r"(?<=\w{3})[ei]x$", "ices"),
    (r"(?<=\w{2})o$", "oes"),
    (r"man$", "men"),
)
# These look like the plurals of other words.
_NOT_PLURALS = frozenset({"news", "his", "its", "has", "was", "does", "thus", "hers", "ours"})


@dataclass(frozen=True)
class Term:
    """A term as the user wrote it. Without `forms`, an English term also matches its plural."""

    name: str
    forms: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        """The term's key in a space."""
        return word_key(self.name)


@dataclass(frozen=True)
class TermMatches:
    """Matches in corpus order, none overlapping: tokens `start` to `end` are term number `term`."""

    start: Positions
    end: Positions
    term: Ids


def distinct_terms(terms: Iterable[Term | str]) -> list[Term]:
    """Each term once, in order, with the forms of all its listings."""
    if isinstance(terms, str):
        raise DistsemError(f"Terms must be a list, such as [{terms!r}], not one string.")
    distinct: dict[str, Term] = {}
    for listed in terms:
        term = Term(listed) if isinstance(listed, str) else listed
        if not is_word(term.name):
            raise DistsemError(f"The term {term.name!r} has no letter or digit. Remove it.")
        first = distinct.setdefault("_".join(_words(term.key)), term)
        forms = tuple(dict.fromkeys(first.forms + term.forms))
        distinct["_".join(_words(term.key))] = Term(first.name, forms)
    return list(distinct.values())


def _words(key: str) -> list[str]:
    return re.split(r"[_-]+", key.strip("_-"))


def english_plurals(term: str) -> list[str]:
    """A term's possible plurals: `singular terms`, `stimuli`, `parts of speech`."""
    words = term.lower().replace("_", " ").split()
    heads = [len(words) - 1, *([words.index("of") - 1] if "of" in words[1:] else [])]
    plurals = []
    for head in heads:
        word = words[head]
        if len(word) < 3 or not word[-1].isalpha():
            continue
        regular = next(rule for rule in _REGULAR_PLURALS if re.search(rule[0], word))
        for pattern, ending in (regular, *_OTHER_PLURALS):
            plural = re.sub(pattern, ending, word, count=1)
            if plural != word and plural not in _NOT_PLURALS:
                plurals.append(" ".join([*words[:head], plural, *words[head + 1 :]]))
    return plurals


class TermMatcher:
    """Finds terms whatever their case, spacing, line breaks or hyphens, within a sentence.

    Of overlapping matches the longest wins. A listed term wins over another term's form.
    """

    def __init__(self, terms: Iterable[Term | str], lang: str) -> None:
        self.terms = distinct_terms(terms)
        spellings = [(term.name, number) for number, term in enumerate(self.terms)]
        for number, term in enumerate(self.terms):
            spellings += [(form, number) for form in term.forms]
        for number, term in enumerate(self.terms):
            if lang == "en" and not term.forms:
                spellings += [(plural, number) for plural in english_plurals(term.name)]
        self._build_trie(spellings, lang)

    def _build_trie(self, spellings: list[tuple[str, int]], lang: str) -> None:
        variants = [
            (variant, term)
            for spelling, term in spellings
            for variant in dict.fromkeys(
                (spelling.replace("_", " "), re.sub("[_-]", " ", spelling), word_key(spelling))
            )
        ]
        patterns = encode([Document("", variant) for variant, _ in variants], lang)
        keys = patterns.tokens.map(word_key).tolist()
        bounds = patterns.document_offsets.tolist()
        words = numbering()
        edges: dict[tuple[int, int], int] = {}
        accepted: dict[int, int] = {}
        for (_, term), first, last in zip(variants, bounds, bounds[1:], strict=False):
            state = 0
            for key in keys[first:last]:
                if key != "-":
                    state = edges.setdefault((state, words[key]), len(edges) + 1)
            accepted.setdefault(state, term)
        self._words = dict(words)
        ordered = sorted(edges)
        self._edges = np.array([state * len(words) + word for state, word in ordered], np.int64)
        self._targets = np.array([edges[edge] for edge in ordered], np.int64)
        self._accepts = np.array([accepted.get(s, -1) for s in range(len(edges) + 1)], np.int32)

    def find(self, corpus: Corpus) -> TermMatches:
        """Walk the trie from all positions at once, a word at a time."""
        hyphen = -2
        known = self._words | {"-": hyphen}
        words = corpus.tokens.apply(lambda token: known.get(word_key(token), -1), np.int32)
        words = np.append(words, np.full(2, -1, np.int32))
        start = position = np.flatnonzero(words >= 0)
        limit = corpus.sentence_offsets[corpus.sentence_of(start) + 1]
        state = np.zeros(len(start), np.int64)
        found = [(start[:0], start[:0], self._accepts[:0])]
        while len(start):
            edge = state * len(self._words) + words[position]
            slot = np.minimum(np.searchsorted(self._edges, edge), len(self._edges) - 1)
            alive = (self._edges[slot] == edge) & (words[position] >= 0) & (position < limit)
            start, position, limit = start[alive], position[alive] + 1, limit[alive]
            state = self._targets[slot[alive]]
            done = self._accepts[state] >= 0
            found.append((start[done], position[done], self._accepts[state[done]]))
            # A hyphen joins two words if it touches the first; with a space before, it is a dash.
            hyphens = np.flatnonzero(words[position] == hyphen)
            touching = corpus.starts[position[hyphens]] == corpus.ends(position[hyphens] - 1)
            position[hyphens[touching]] += 1
        start, end, term = (np.concatenate(column) for column in zip(*found, strict=True))
        chosen = longest_matches(start, end)
        return TermMatches(start[chosen], end[chosen], term[chosen])


def longest_matches(start: Positions, end: Positions) -> Positions:
    """The matches to keep, in corpus order: of those that overlap, the longest, then the first."""
    order = np.argsort(start, kind="stable")
    start, end = start[order], end[order]
    overlaps_earlier = start[1:] < np.maximum.accumulate(end)[:-1]
    keep = np.ones(len(start), bool)
    keep[1:] &= ~overlaps_earlier
    keep[:-1] &= ~overlaps_earlier
    contested = np.flatnonzero(~keep)
    taken: set[int] = set()
    for match in contested[np.argsort((start - end)[contested], kind="stable")].tolist():
        tokens = range(start[match], end[match])
        if taken.isdisjoint(tokens):
            taken.update(tokens)
            keep[match] = True
    return order[keep]
