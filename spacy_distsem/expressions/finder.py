"""The expressions that a pipeline or an annotated corpus treats as units."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from spacy_distsem.core.defaults import LANG
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.storage import Bundle
from spacy_distsem.corpus.corpus import Corpus
from spacy_distsem.expressions.matching import MOST_WORDS, ExpressionMatcher
from spacy_distsem.expressions.occurrences import Occurrences
from spacy_distsem.expressions.parsed import Parse
from spacy_distsem.expressions.patterns import Expression, split_words
from spacy_distsem.expressions.proper_names import find_names
from spacy_distsem.language.english.closed_classes import CLOSED_CLASSES, PARTICLES, PREPOSITIONS
from spacy_distsem.language.english.wordnet import load_wordnet
from spacy_distsem.language.language import language_for

KIND = "expressions"
# An expression is worth finding if annotators marked about this share of its occurrences.
_MARKED_SHARE = 0.35
_PLAIN_COMPLEMENTS = (PREPOSITIONS | {"it"}) - PARTICLES - {"after"}


@dataclass(frozen=True, eq=False)
class ExpressionFinder:
    """Listed expressions, and for English the built-in ones.

    Attributes:
        builtin: Whether to add WordNet's multiword entries and names of several words.
        ignored: Expressions that marked examples showed to be mostly literal.
    """

    listed: Sequence[Expression] = ()
    lang: str = LANG
    builtin: bool = False
    ignored: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        if self.builtin and not language_for(self.lang).has_grammar:
            raise DistsemError(
                f"The built-in expressions are English, and the text is {self.lang!r}. Give a "
                "list of your own, such as the table that `distsem phrases` writes."
            )
        self._matcher  # noqa: B018 (a faulty list is refused now, not at the first text)

    @cached_property
    def _matcher(self) -> ExpressionMatcher:
        return ExpressionMatcher(self.listed, self.lang)

    def find(self, corpus: Corpus, parse: Parse | None = None) -> Occurrences:
        """Occurrences in corpus order. No word is in two, but one may lie in another's gap."""
        found = self._find_listed(corpus, parse)
        rows = np.flatnonzero(~found.names.apply(self.ignored.__contains__, bool))
        parts = [found.take(rows), *([find_names(corpus)] if self.builtin else [])]
        return Occurrences.concatenate(parts).without_overlaps()

    def _find_listed(self, corpus: Corpus, parse: Parse | None) -> Occurrences:
        matchers = [self._matcher, *([_wordnet_matcher()] if self.builtin else [])]
        return Occurrences.concatenate([each.find_all(corpus, parse) for each in matchers])

    def taught(
        self, corpus: Corpus, marked: Occurrences, parse: Parse | None = None
    ) -> "ExpressionFinder":
        """Add the expressions marked in a corpus, and ignore those mostly left unmarked there."""
        names = sorted(set(zip(marked.names.tolist(), marked.pos.tolist(), strict=True)))
        lengths = map(len, split_words((name for name, _ in names), self.lang))
        added = [
            Expression(name, pos, cautious=True)
            for (name, pos), length in zip(names, lengths, strict=True)
            if 2 <= length <= MOST_WORDS
        ]
        finder = replace(self, listed=[*self.listed, *added])
        found = finder._find_listed(corpus, parse)
        right = set(map(tuple, marked.word_lists()))
        owners = {word: words for words in right for word in words}
        votes: Counter[tuple[str, bool]] = Counter()
        for name, words in zip(found.names.tolist(), found.word_lists(), strict=True):
            # Inside a longer expression, an occurrence is evidence of nothing.
            if not set(words) < set(owners.get(words[0], ())):
                votes[name, tuple(words) in right] += 1
        ignored = {
            name
            for name, _ in votes
            if votes[name, True] < _MARKED_SHARE * (votes[name, True] + votes[name, False])
        }
        return replace(finder, ignored=frozenset(ignored - {each.name for each in self.listed}))

    def to_bundle(self) -> Bundle:
        """The finder as it is stored."""
        listed = [[each.name, each.pos, each.cautious] for each in self.listed]
        meta = {"lang": self.lang, "builtin": self.builtin, "ignored": sorted(self.ignored)}
        return Bundle(KIND, meta | {"listed": listed})

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> "ExpressionFinder":
        """The inverse of `to_bundle`."""
        meta = bundle.meta
        listed = [Expression(*each) for each in meta["listed"]]
        return cls(listed, meta["lang"], meta["builtin"], frozenset(meta["ignored"]))


def wordnet_expressions() -> Iterable[Expression]:
    """WordNet's multiword entries, but for those whose words mostly meet by chance."""
    wordnet = load_wordnet()
    for name, pos in wordnet.multiwords():
        first, *rest = name.split()
        if pos == "VERB":
            # *be on*, *have it*, *look at*
            is_trivial = first == "be" or " ".join(rest) in _PLAIN_COMPLEMENTS
        else:
            # *in on*, *the city*
            is_trivial = first in ("the", "and") or (
                all(word in CLOSED_CLASSES for word in (first, *rest))
                and wordnet.count(name, pos) < 10
            )
        if not is_trivial:
            yield Expression(name, pos, cautious=True)


@cache
def _wordnet_matcher() -> ExpressionMatcher:
    return ExpressionMatcher(wordnet_expressions(), "en")
