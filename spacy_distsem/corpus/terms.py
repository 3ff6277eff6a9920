"""Term lists, and where their terms occur in a corpus."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from spacy_distsem.core.coded import Ids, Positions, offsets_of, ranges
from spacy_distsem.core.defaults import LANG
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.corpus.corpus import Corpus, encode
from spacy_distsem.corpus.document import Document
from spacy_distsem.corpus.matching import Trie, next_token, without_overlaps
from spacy_distsem.language.keys import is_word
from spacy_distsem.language.language import language_for


@dataclass(frozen=True)
class Term:
    """A term as the user wrote it. Without `forms`, it also matches the language's inflections."""

    name: str
    forms: tuple[str, ...] = ()
    lang: str = field(default=LANG, compare=False)

    @property
    def key(self) -> str:
        """The term's key in a space."""
        return language_for(self.lang).key(self.name)

    def spellings(self) -> list[str]:
        """The term in all its forms."""
        words = self.key.split("_")
        return [self.name, *(self.forms or language_for(self.lang).inflections(words))]


@dataclass(frozen=True)
class TermMatches:
    """Matches in corpus order, none overlapping: tokens `start` to `end` are term number `term`."""

    start: Positions
    end: Positions
    term: Ids


def distinct_terms(terms: Iterable[Term | str], lang: str = LANG) -> list[Term]:
    """Each term once, in order, with the forms of all its listings."""
    if isinstance(terms, str):
        raise DistsemError(f"Terms must be a list, such as [{terms!r}], not one string.")
    distinct: dict[str, Term] = {}
    for listed in terms:
        term = replace(Term(listed) if isinstance(listed, str) else listed, lang=lang)
        if not is_word(term.name):
            raise DistsemError(f"The term {term.name!r} has no letter or digit. Remove it.")
        first = distinct.setdefault("_".join(_words(term.key)), term)
        forms = tuple(dict.fromkeys(first.forms + term.forms))
        distinct["_".join(_words(term.key))] = replace(first, forms=forms)
    return list(distinct.values())


def _words(key: str) -> list[str]:
    return re.split(r"[_-]+", key.strip("_-"))


class TermMatcher:
    """Finds terms whatever their case, spacing, line breaks or hyphens, within a sentence.

    Of overlapping matches the longest wins. A listed term wins over another term's form.
    """

    def __init__(self, terms: Iterable[Term | str], lang: str) -> None:
        self.terms, self.language = distinct_terms(terms, lang), language_for(lang)
        numbered = list(enumerate(self.terms))
        names = self._split([(term.name, number) for number, term in numbered])
        forms = self._split([(form, number) for number, term in numbered for form in term.forms])
        spellings = [(tuple(f"={word}" for word in words), term) for words, term in names + forms]
        spellings += [
            (slots, term)
            for words, term in names
            if not self.terms[term].forms
            for slots in self.language.noun_spellings(words)
        ]
        self._trie = Trie(slots for slots, _ in spellings)
        self._owners = np.array([term for _, term in spellings], np.int32)
        self._filled_by = self._trie.filled_by(self.language)

    def _split(self, written: list[tuple[str, int]]) -> list[tuple[list[str], int]]:
        """The keys of each text's words, in every way that a corpus might tokenise it."""
        key = self.language.key
        variants = [
            (variant, term)
            for text, term in written
            for variant in dict.fromkeys(
                (text.replace("_", " "), re.sub("[_-]", " ", text), key(text))
            )
        ]
        patterns = encode([Document("", variant) for variant, _ in variants], self.language.code)
        keys, bounds = patterns.tokens.map(key).tolist(), patterns.document_offsets.tolist()
        return [
            ([word for word in keys[first:last] if word != "-"], term)
            for (_, term), (first, last) in zip(variants, pairwise(bounds), strict=True)
        ]

    def find(self, corpus: Corpus) -> TermMatches:
        """The terms' uses."""
        keys = list(map(self.language.key, corpus.tokens.values))
        is_hyphen, types = np.array([key == "-" for key in keys], bool), corpus.tokens.ids

        def past_hyphens(words: Positions, states: Positions) -> tuple[Positions, Positions]:
            rows, following = next_token(words, states)
            # A hyphen joins two words if it touches the first; with a space before, it is a dash.
            hyphens = np.flatnonzero(is_hyphen[types.take(following, mode="clip")])
            at = following[hyphens].clip(max=len(corpus) - 1)
            following[hyphens[corpus.starts[at] == corpus.ends(at - 1)]] += 1
            return rows, following

        filled = [self._filled_by.get(key, ()) for key in keys]
        walk = self._trie.walk(filled, types, corpus.sentence_offsets, past_hyphens)
        found = [np.stack([numbers, words[:, 0], words[:, -1] + 1]) for numbers, words in walk]
        spelling, start, end = np.hstack([np.zeros((3, 0), np.int64), *found])
        # Several spellings of one term often fit the same tokens, and need not compete.
        order = np.lexsort((spelling, start, start - end))
        order = order[(np.diff(start[order], prepend=-1) | np.diff(end[order], prepend=-1)) != 0]
        spelling, start, end = spelling[order], start[order], end[order]
        sizes = end - start
        kept = without_overlaps(ranges(start, sizes), offsets_of(sizes), np.arange(len(start)))
        chosen = np.flatnonzero(kept)[np.argsort(start[kept])]
        return TermMatches(start[chosen], end[chosen], self._owners[spelling[chosen]])


def forms_found(corpus: Corpus, matches: TermMatches) -> Counter[tuple[int, str]]:
    """How often each term, by its number, was matched in each form."""
    forms = map(corpus.language.lower, corpus.quote(matches.start, matches.end))
    return Counter(zip(matches.term.tolist(), forms, strict=True))
