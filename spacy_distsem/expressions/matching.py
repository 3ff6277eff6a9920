"""Find listed expressions across inflection, reflexives, hyphens and short gaps."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np

from spacy_distsem.core.coded import Coded, Mask, Positions, numbering, offsets_of, ranges
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.corpus.around import distinct_pairs
from spacy_distsem.corpus.corpus import Corpus
from spacy_distsem.expressions.grammar import GAP_TYPES, LONGEST_GAP, gap_type, gaps_fit, tag_shares
from spacy_distsem.expressions.occurrences import Occurrences
from spacy_distsem.expressions.parsed import Parse, Tree
from spacy_distsem.expressions.patterns import (
    HYPHEN,
    Expression,
    fillers,
    key_of,
    pattern_of,
    split_words,
)
from spacy_distsem.language.keys import word_key

MOST_WORDS = 20
_LIKELY = 0.3


class ExpressionMatcher:
    """A trie of expressions, walked from all the tokens of a corpus at once.

    Attributes:
        expressions: Each with its part of speech filled in.
        same_as: For each expression, the first that is spelt by the same tokens. Occurrences
            are reported under that one's name.
    """

    def __init__(self, expressions: Iterable[Expression], lang: str) -> None:
        self.lang = lang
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
            pattern = pattern_of(words, expression.pos, lang)
            firsts = [numbers.setdefault(each, len(self.same_as)) for each in pattern.spellings]
            self.same_as.append(firsts[0])
            self.expressions.append(Expression(expression.name, pattern.pos, expression.cautious))
        self._spellings = list(numbers)
        self._owners = np.array(list(numbers.values()), np.int64)
        self._names = Coded.of(expression.name for expression in self.expressions)
        self._pos = Coded.of(expression.pos for expression in self.expressions)
        self._cautious = np.array([expression.cautious for expression in self.expressions], bool)
        self._build_trie()

    def _build_trie(self) -> None:
        slots = numbering()
        edges: dict[tuple[int, int], int] = {}
        accepted = {}
        gaps = {}
        for number, spelling in enumerate(self._spellings):
            state = 0
            for place, slot in enumerate(spelling):
                state = edges.setdefault((state, slots[slot]), len(edges) + 1)
                if place and spelling[0][0] == "v" and (gap := gap_type(spelling, place)) != "none":
                    # Where spellings share this step, the longer one's looser rule applies, and
                    # the shorter one's is checked when it ends.
                    gaps[state, place == len(spelling) - 1] = GAP_TYPES.index(gap)
            accepted[state] = number
        self._slots = dict(slots)
        self._filled_by: dict[str, list[str]] = {}
        for slot in slots:
            for key in fillers(slot):
                self._filled_by.setdefault(key, []).append(slot)
        codes = np.array([state * len(slots) + slot for state, slot in edges], np.int64)
        order = np.argsort(codes)
        self._edges, self._targets = codes[order], order + 1
        self._accepts = np.full(len(edges) + 1, -1)
        self._accepts[list(accepted)] = list(accepted.values())
        self._gaps = np.full((2, len(edges) + 1), GAP_TYPES.index("none"))
        self._opens_gap = np.zeros(len(edges) + 1, bool)
        for (state, ends), gap_number in gaps.items():
            self._gaps[int(ends), state] = gap_number
            self._opens_gap[codes[state - 1] // len(slots)] = True

    def find_all(self, corpus: Corpus, parse: Parse | None = None) -> Occurrences:
        """Every occurrence, even inside or across another."""
        found = [Occurrences.of([])]
        if not len(corpus) or not self._spellings:
            return found[0]
        types, type_of = distinct_pairs(corpus.tokens, corpus.lemmas)
        filled = [self._filled(token, lemma) for token, lemma in types]
        for numbers, words in self._walk(corpus, filled, type_of):
            has_gap = ~self._is_tight(corpus, words)
            keep = self._grammar_fits(corpus, numbers, words, has_gap)
            if parse is not None:
                keep &= ~has_gap | ~parse.relations.take(words[:, 0]).apply(bool, bool)
            found.append(self._occurrences(corpus, numbers[keep], words[keep]))
        if parse is not None:
            tree = Tree(parse, [filled[number] for number in type_of.tolist()])
            found.append(Occurrences.of(self._in_tree(corpus, tree)))
        return _once(Occurrences.concatenate(found))

    def _filled(self, token: str, lemma: str) -> list[str]:
        filled = self._filled_by.get(key_of(token), [])
        if not lemma:
            return filled
        by_lemma = (kind + word_key(lemma) for kind in "vnl")
        return filled + [slot for slot in by_lemma if slot in self._slots and slot not in filled]

    def _walk(
        self, corpus: Corpus, filled: list[list[str]], type_of: Positions
    ) -> Iterator[tuple[Positions, Positions]]:
        """For each length, the matching expressions and a row of tokens for each."""
        slots = np.array([self._slots[slot] for each in filled for slot in each], np.int64)
        offsets = offsets_of(list(map(len, filled)))
        is_hyphen = np.append(corpus.tokens.apply(_is_hyphen, bool), False)
        words = np.flatnonzero(np.diff(offsets)[type_of])[:, None]
        limit = np.repeat(corpus.sentence_offsets[1:], np.diff(corpus.sentence_offsets))
        state = np.zeros(len(words), np.int64)
        gap = np.zeros(len(words), bool)
        while len(words):
            types = type_of[words[:, -1]]
            choices = np.diff(offsets)[types]
            rows = np.repeat(np.arange(len(words)), choices)
            edge = state[rows] * len(self._slots) + slots[ranges(offsets[types], choices)]
            place = np.minimum(np.searchsorted(self._edges, edge), len(self._edges) - 1)
            alive = self._edges[place] == edge
            rows, state = rows[alive], self._targets[place[alive]]
            words, gap = words[rows], gap[rows]
            goes_on, ends = ~gap, (self._accepts[state] >= 0) & ~gap
            if gap.any():
                bounds = words[gap, -2] + 1, words[gap, -1]
                goes_on[gap] = gaps_fit(corpus, self._gaps[0, state[gap]], *bounds)
                ends[gap] = gaps_fit(corpus, self._gaps[1, state[gap]], *bounds)
            if ends.any():
                yield self._owners[self._accepts[state[ends]]], words[ends]
            words, state = words[goes_on], state[goes_on]
            steps = np.where(self._opens_gap[state], LONGEST_GAP + 1, 1)
            rows = np.repeat(np.arange(len(words)), steps)
            step = ranges(np.ones(len(words), np.int64), steps)
            last = words[rows, -1]
            gap = step > 1
            following = last + step + (~gap & is_hyphen[last + 1])
            inside = (following < limit[last]) & ~(gap & is_hyphen[last + 1])
            rows, gap = rows[inside], gap[inside]
            words, state = np.column_stack([words[rows], following[inside]]), state[rows]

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
