"""Which of a lexicon's entries apply to a use."""

from functools import cached_property, lru_cache

import numpy as np
from scipy.sparse import csr_array

from spacy_distsem.classes.lexicon.entries import TEMPLATE, Lexicon
from spacy_distsem.classes.lexicon.templates import (
    TemplateMatcher,
    parse_template,
    plain_template,
    word_pattern,
)
from spacy_distsem.core.coded import Positions, Vectors, distinct_rows, offsets_of, ranges
from spacy_distsem.corpus.around import sentences_of
from spacy_distsem.corpus.layers import pos_shares
from spacy_distsem.corpus.uses import Uses, uses_at
from spacy_distsem.language.english.wordnet import OPEN_CLASSES
from spacy_distsem.language.language import Language
from spacy_distsem.language.pos import TAG_COLUMNS

ANY_POS = len(TAG_COLUMNS)


def _fit_of_entries() -> Vectors:
    """How well an entry for one part of speech (column) serves a use of another (row)."""
    fit = np.eye(ANY_POS, ANY_POS + 1, dtype=np.float32)
    fit[:, ANY_POS] = 1
    for alike in ("NOUN PROPN", "AUX VERB", "ADP SCONJ PART", "DET PRON"):
        columns = [TAG_COLUMNS[tag] for tag in alike.split()]
        fit[np.ix_(columns, columns)] = np.maximum(np.eye(len(columns)), 0.1)
    return fit


_FIT = _fit_of_entries()
# An entry for the wrong part of speech is better than none.
_LEAST_FIT = 0.002


class Lookup:
    """Matches uses with entries by form, lemma, part of speech and multiword template.

    Attributes:
        columns: Each entry's part of speech, as its column in `pos_shares`, or `ANY_POS`.
        multiword: Which entries have several words.
    """

    def __init__(self, lexicon: Lexicon, language: Language) -> None:
        self._lexicon, self._language = lexicon, language
        self.columns = np.array([TAG_COLUMNS.get(pos, ANY_POS) for pos in lexicon.pos])
        self.multiword = np.array([" " in word or "-" in word for word in lexicon.words])
        self._entries: dict[str, list[int]] = {}
        for entry, (word, pos) in enumerate(zip(lexicon.words, lexicon.pos, strict=True)):
            if pos != TEMPLATE:
                self._entries.setdefault(language.key(word), []).append(entry)
        self._wildcards = [
            (pattern, entries)
            for key, entries in self._entries.items()
            if "*" in key and (pattern := word_pattern(key, usas=bool(lexicon.listed[entries[0]])))
        ]
        self._candidates = lru_cache(100_000)(self._find_candidates)

    def weights(self, uses: Uses, shares: Vectors) -> csr_array:
        """Shape (uses, entries), given the uses' `pos_shares`. A row sums to 1, or to 0."""
        words, which = distinct_rows(uses.nodes, uses.lemmas)
        found = [self._candidates(*word) for word in words]
        offsets = offsets_of([len(each) for each in found])
        flat = np.array([entry for each in found for entry in each], np.int64)
        expressions = self._expressions(uses)
        counts = np.diff(offsets)[which]
        # The entry of a whole multiword node beats any template that its last token is part of.
        in_expression = (expressions >= 0) & ((uses.end - uses.start == 1) | (counts == 0))
        rows = np.repeat(np.arange(len(uses)), counts)
        entries = flat[ranges(offsets[which], counts)]
        rows, entries = rows[~in_expression[rows]], entries[~in_expression[rows]]
        rows = np.concatenate([rows, np.flatnonzero(in_expression)])
        entries = np.concatenate([entries, expressions[in_expression]])
        weights = (shares @ _FIT)[rows, self.columns[entries]] + _LEAST_FIT
        weights /= np.bincount(rows, weights, len(uses))[rows]
        return csr_array((weights, (rows, entries)), (len(uses), len(self._lexicon)))

    def _find_candidates(self, word: str, lemma: str) -> list[int]:
        """For each part of speech, the entries of the form itself, or else of its lemma."""
        language = self._language
        key = language.key(word)
        head, joint, rest = key.partition("_")
        sources = [(key, ""), (language.key(lemma), "")]
        sources += [(lemma, pos) for pos in OPEN_CLASSES for lemma in language.lemmas(key, pos)]
        sources += [(verb + joint + rest, "VERB") for verb in language.lemmas(head, "VERB")]
        found: list[int] = []
        for source, only in sources:
            served = {self._lexicon.pos[entry] for entry in found}
            found += [
                entry
                for entry in self._entries.get(source, ())
                if (pos := self._lexicon.pos[entry]) not in served
                and (not only or pos in ("", only))
            ]
        return found or [
            n for pattern, own in self._wildcards if pattern.fullmatch(key) for n in own
        ]

    @cached_property
    def _matcher(self) -> TemplateMatcher:
        entries = enumerate(zip(self._lexicon.words, self._lexicon.pos, strict=True))
        node_only = set(self._lexicon.node_only)
        return TemplateMatcher(
            (
                (entry, template)
                for entry, (word, pos) in entries
                if entry not in node_only
                for template in (
                    parse_template(word, self._language)
                    if pos == TEMPLATE
                    else plain_template(word, pos, self._language)
                )
            ),
            self._language,
        )

    def _expressions(self, uses: Uses) -> Positions:
        """The multiword entry that each use's last token is part of, or -1."""
        first, last = uses.sentence_bounds()
        if not (last - first > 1).any() or not len(self._matcher):
            return np.full(len(uses), -1)
        positions, offsets, shift = sentences_of(uses)
        tokens = uses_at(uses.corpus, positions)
        shares = pos_shares(tokens)
        found = np.append(self._matcher.find(tokens.nodes, offsets, shares), -1)
        return found[np.where(uses.end > uses.start, uses.end - 1 + shift, -1)]
