"""Verbal expressions in a dependency parse, where distance and word order do not matter."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from spacy_distsem.core.coded import Coded, Positions
from spacy_distsem.language.english.closed_classes import PARTICLES, PREPOSITIONS

_OBJECTS = frozenset({"dobj", "obj", "nsubjpass", "nsubj:pass", "dative", "iobj"})
_RELATIVE = frozenset({"relcl", "acl:relcl", "acl"})
# A word that is linked in one of these ways belongs to another clause, or is the agent.
_OUTSIDE = frozenset({"nsubj", "csubj", "conj", "advcl", "parataxis", "punct", "mark", "aux"})
_ADVERBIAL = frozenset({"prt", "compound:prt", "advmod"})
_DEPTH = 3


@dataclass(frozen=True, eq=False)
class Parse:
    """Each corpus token's head (itself for a root) and relation ("" where unparsed)."""

    heads: Positions
    relations: Coded


class Tree:
    """A parse in plain lists, with the slots that each token can fill."""

    def __init__(self, parse: Parse, slots: Sequence[Sequence[str]]) -> None:
        self.heads: list[int] = parse.heads.tolist()
        self.relations = parse.relations.tolist()
        self.slots = slots
        self.children: defaultdict[int, list[int]] = defaultdict(list)
        for token in np.flatnonzero(parse.heads != np.arange(len(parse.heads))).tolist():
            self.children[self.heads[token]].append(token)

    def around(self, verb: int) -> dict[str, list[int]]:
        """The tokens that can be in an expression with a verb, by slot and nearest first."""
        level = self._dependents(verb)
        # *the decision that she made*
        if self.relations[verb] in _RELATIVE and not self._objects(verb, pronouns=False):
            level.append(self.heads[verb])
        tokens: list[int] = []
        for _ in range(_DEPTH):
            tokens += level
            level = [c for token in level for c in self._dependents(token) if c != verb]
        fillers = defaultdict(list)
        for token in tokens:
            for slot in self.slots[token]:
                fillers[slot].append(token)
        return fillers

    def fill(
        self, verb: int, slots: Sequence[str], fillers: Mapping[str, list[int]]
    ) -> list[int] | None:
        """The verb and a token for each of the other slots, if they hang together."""
        for tokens in self._choices(slots, fillers, [verb]):
            is_joined = sum(self.heads[t] in tokens and self.heads[t] != t for t in tokens)
            if is_joined == len(tokens) - 1 and self._is_idiomatic(tokens, slots):
                return sorted(tokens)
        return None

    def _choices(
        self, slots: Sequence[str], fillers: Mapping[str, list[int]], chosen: list[int]
    ) -> Iterator[list[int]]:
        if not slots:
            yield chosen
            return
        # The bound keeps a freak sentence of repeated words cheap.
        for token in fillers.get(slots[0], [])[:3]:
            if token not in chosen:
                yield from self._choices(slots[1:], fillers, [*chosen, token])

    def _is_idiomatic(self, tokens: list[int], slots: Sequence[str]) -> bool:
        verb, *others = tokens
        if slots[0].startswith("l"):
            return True
        if others != sorted(others):
            return False
        word = slots[0][1:]
        if word in PARTICLES or word in PREPOSITIONS:
            if others[0] < verb:
                return False
            # *put the book on the table* is not *put on*.
            is_adverb = self.relations[others[0]] in _ADVERBIAL
            return is_adverb or len(others) > 1 or not self._objects(verb, pronouns=True)
        return others[0] > verb or any(
            self.relations[token] in _OBJECTS or token == self.heads[verb] for token in others
        )

    def _dependents(self, token: int) -> list[int]:
        return [c for c in self.children.get(token, ()) if self.relations[c] not in _OUTSIDE]

    def _objects(self, verb: int, *, pronouns: bool) -> list[int]:
        return [
            child
            for child in self.children.get(verb, ())
            if self.relations[child] in _OBJECTS and (pronouns or child > verb)
        ]
