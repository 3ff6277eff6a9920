"""Find listed expressions across inflection, reflexives, hyphens and short gaps."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np

from spacy_distsem.core.coded import Coded, Mask, Positions, distinct_rows, offsets_of, ranges
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.corpus.corpus import Corpus
from spacy_distsem.corpus.matching import Trie
from spacy_distsem.expressions.grammar import GAP_TYPES, LONGEST_GAP, gap_type, gaps_fit, tag_shares
from spacy_distsem.expressions.occurrences import Occurrences
from spacy_distsem.expressions.parsed import Parse, Tree
from spacy_distsem.expressions.patterns import HYPHEN, Expression, key_of, pattern_of, split_words
from spacy_distsem.language.keys import word_key
from spacy_distsem.language.language import language_for

MOST_WORDS = 20
_LIKELY = 0.3


class ExpressionMatcher:
    """Finds expressions.

    Attributes:
        expressions: Each with its part of speech filled in.
        same_as: For each expression, the first that is spelt by the same tokens. Occurrences
            are reported under that one's name.
    """

    def __init__(self, expressions: Iterable[Expression], lang: str) -> None:
        self.language = language_for(lang)
        given = list(expressions)
        self.expressions: list[Expression] = []
        self.same_as: list[int] = []
        numbers: dict[tuple[str, ...], int] = {}
        for expression, words in zip(
            given, split_words((e.name for e in given), lang), strict=True
        ):
            if not 2 <= len(words) <= MOST_WORDS:
                raise DistsemError(
                    f"An expression has 2 to {MOST_WORDS} words, and {expression.name[:80]!r} has "
                    f"{len(words)}. Correct it, or take it off the list."
                )
            pattern = pattern_of(words, expression.pos, self.language)
            firsts = [numbers.setdefault(each, len(self.same_as)) for each in pattern.spellings]
            self.same_as.append(firsts[0])
            self.expressions.append(Expression(expression.name, pattern.pos, expression.cautious))
        self._spellings = list(numbers)
        self._owners = np.array(list(numbers.values()), np.int64)
        self._names = Coded.of(expression.name for expression in self.expressions)
        self._pos = Coded.of(expression.pos for expression in self.expressions)
        self._cautious = np.array([expression.cautious for expression in self.expressions], bool)
        self._trie = Trie(self._spellings)
        self._slot_names = list(self._trie.slots)
        self._filled_by = self._trie.filled_by(self.language)
        self._mark_gaps()

    def _mark_gaps(self) -> None:
        """What may stand before each spelling's last slot, and before a state that goes on."""
        none = GAP_TYPES.index("none")
        self._last_gaps = np.full(len(self._spellings), none)
        self._inner_gaps = np.full(self._trie.size, none)
        self._opens_gap = np.zeros(self._trie.size, bool)
        for number, spelling in enumerate(self._spellings):
            states = self._trie.path(spelling) if spelling[0][0] == "v" else []
            for place in range(1, len(states) - 1):
                if (gap := GAP_TYPES.index(gap_type(spelling, place))) != none:
                    self._opens_gap[states[place]] = True
                    if place == len(spelling) - 1:
                        self._last_gaps[number] = gap
                    else:
                        self._inner_gaps[states[place + 1]] = gap

    def find_all(self, corpus: Corpus, parse: Parse | None = None) -> Occurrences:
        """Every occurrence, even inside or across another."""
        found = [Occurrences.of([])]
        if not len(corpus) or not self._spellings:
            return found[0]
        types, type_of = distinct_rows(corpus.tokens, corpus.lemmas)
        filled = [self._filled(token, lemma) for token, lemma in types]
        for numbers, words in self._walk(corpus, filled, type_of):
            has_gap = ~self._is_tight(corpus, words)
            keep = self._grammar_fits(corpus, numbers, words, has_gap)
            if parse is not None:
                keep &= ~has_gap | ~parse.relations.take(words[:, 0]).apply(bool, bool)
            found.append(self._occurrences(corpus, numbers[keep], words[keep]))
        if parse is not None:
            named = [[self._slot_names[slot] for slot in each] for each in filled]
            tree = Tree(parse, [named[number] for number in type_of.tolist()])
            found.append(Occurrences.of(self._in_tree(corpus, tree)))
        return _once(Occurrences.concatenate(found))

    def _filled(self, token: str, lemma: str) -> list[int]:
        filled = self._filled_by.get(key_of(token, self.language), [])
        if not lemma:
            return filled
        by_lemma = (self._trie.slots.get(kind + self.language.key(lemma)) for kind in "vnl")
        return filled + [slot for slot in by_lemma if slot is not None and slot not in filled]

    def _walk(
        self, corpus: Corpus, filled: list[list[int]], type_of: Positions
    ) -> Iterator[tuple[Positions, Positions]]:
        """For each length, the matching expressions and a row of tokens for each."""
        is_hyphen = np.append(corpus.tokens.apply(_is_hyphen, bool), False)

        def last_gap_fits(words: Positions, types: Positions) -> Mask:
            fits = np.ones(len(words), bool)
            if words.shape[1] > 1:
                start, end = words[:, -2] + 1, words[:, -1]
                if (gap := (end > start) & ~is_hyphen[start]).any():
                    fits[gap] = gaps_fit(corpus, types[gap], start[gap], end[gap])
            return fits

        def advance(words: Positions, states: Positions) -> tuple[Positions, Positions]:
            hyphen = is_hyphen[words[:, -1] + 1]
            steps = np.where(self._opens_gap[states] & ~hyphen, LONGEST_GAP + 1, 1)
            steps *= last_gap_fits(words, self._inner_gaps[states])
            return np.repeat(np.arange(len(words)), steps), ranges(words[:, -1] + 1 + hyphen, steps)

        for spellings, words in self._trie.walk(filled, type_of, corpus.sentence_offsets, advance):
            if (fits := last_gap_fits(words, self._last_gaps[spellings])).any():
                yield self._owners[spellings[fits]], words[fits]

    def _is_tight(self, corpus: Corpus, words: Positions) -> Mask:
        """Whether nothing but hyphens stands between the words."""
        tight: Mask = (np.diff(words) == 1 + _hyphen_after(corpus, words)).all(axis=1)
        return tight

    def _grammar_fits(
        self, corpus: Corpus, numbers: Positions, words: Positions, has_gap: Mask
    ) -> Mask:
        keep = np.ones(len(numbers), bool)
        pos = self._pos.take(numbers)
        cautious = self._cautious[numbers]
        verbal = pos.apply("VERB".__eq__, bool) & (cautious | has_gap)
        keep[verbal] = tag_shares(corpus, words[verbal, 0], "VERB", "AUX") > _LIKELY
        nominal = pos.apply("NOUN".__eq__, bool) & cautious & (words.shape[1] == 2)
        verbs = tag_shares(corpus, words[nominal].ravel(), "VERB", "AUX").reshape(-1, 2)
        keep[nominal] = verbs.max(axis=1) < 1 - _LIKELY
        return keep

    def _occurrences(self, corpus: Corpus, numbers: Positions, words: Positions) -> Occurrences:
        """A hyphen between two words counts among them."""
        slots = np.repeat(words, 2, axis=1)[:, :-1]
        slots[:, 1::2] += 1
        used = np.ones(slots.shape, bool)
        used[:, 1::2] = _hyphen_after(corpus, words)
        names, pos = self._names.take(numbers), self._pos.take(numbers)
        return Occurrences(names, pos, slots[used], offsets_of(used.sum(axis=1)))

    @cached_property
    def _by_verb(self) -> dict[str, list[tuple[tuple[str, ...], Expression]]]:
        """The other slots of the spellings that a verb can head."""
        index = defaultdict(list)
        for spelling, number in zip(self._spellings, self._owners.tolist(), strict=True):
            for place, slot in enumerate(spelling):
                if slot[0] in "vl":
                    others = spelling[:place] + spelling[place + 1 :]
                    index[slot].append((others, self.expressions[number]))
        return dict(index)

    def _in_tree(self, corpus: Corpus, tree: Tree) -> Iterator[tuple[str, str, list[int]]]:
        verbs: Iterable[int] = list(tree.children)
        if corpus.pos is not None:
            verbs = np.flatnonzero(corpus.pos.apply(("VERB", "AUX").__contains__, bool)).tolist()
        for verb in verbs:
            spellings = [each for slot in tree.slots[verb] for each in self._by_verb.get(slot, ())]
            nearby = tree.around(verb) if spellings else {}
            for others, expression in spellings:
                if others[-1] in nearby and (words := tree.fill(verb, others, nearby)):
                    yield expression.name, expression.pos, words


def _is_hyphen(token: str) -> bool:
    return len(token) == 1 and word_key(token) == HYPHEN


def _hyphen_after(corpus: Corpus, words: Positions) -> Mask:
    """For each word but the last of a row, whether only a hyphen parts it from the next."""
    between: Mask = np.diff(words) == 2
    between[between] = corpus.tokens.take(words[:, :-1][between] + 1).apply(_is_hyphen, bool)
    return between


def _once(found: Occurrences) -> Occurrences:
    """Of an expression's occurrences from one token, the fullest and then the tightest."""
    start = found.start
    order = np.lexsort((found.end, -found.sizes, found.names.ids, start))
    is_new = np.ones(len(order), bool)
    is_new[1:] = (np.diff(start[order]) != 0) | (np.diff(found.names.ids[order]) != 0)
    return found.take(order[is_new])
