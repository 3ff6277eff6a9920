"""Parse the common core of CQL, the query language of CQP and Sketch Engine."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import NoReturn, TypeVar

import regex

from spacy_distsem.core.errors import DistsemError
from spacy_distsem.language.pos import UNIVERSAL_TAGS, universal_pos
from spacy_distsem.query.conditions import in_any_case, tester
from spacy_distsem.query.syntax import (
    MAX_REPEATS,
    AllOf,
    AnyOf,
    Attribute,
    Choice,
    Condition,
    Edge,
    Node,
    Not,
    Pattern,
    Repeat,
    Series,
    Test,
    Token,
    walk,
)

T = TypeVar("T")

MAX_LENGTH = 100_000
MAX_TOKENS = 200
MAX_DEPTH = 20

_ATTRIBUTES: dict[str, Attribute] = {
    **dict.fromkeys(("word", "lc"), "word"),
    **dict.fromkeys(("lemma", "lemma_lc", "hw"), "lemma"),
    **dict.fromkeys(("pos", "upos"), "pos"),
    **dict.fromkeys(("tag", "xpos", "c5"), "tag"),
}
_STRING = r"""
    "((?:[^"\\]|\\.)*+)" | '((?:[^'\\]|\\.)*+)'
    | [“„]((?:[^”“\\]|\\.)*+)[”“] | ‘((?:[^’\\]|\\.)*+)’
"""
_OPERATORS = {"?": (0, 1), "*": (0, None), "+": (1, None)}
_EXAMPLE = '"quite|rather" "an?" @[pos="ADJ"] [pos="NOUN"]'


def parse_query(text: str) -> Pattern:
    """The pattern that `text` spells, or an error that points at the fault."""
    if len(text) > MAX_LENGTH:
        raise DistsemError(
            f"The query has {len(text):,} characters, and the limit is {MAX_LENGTH:,}. Split it."
        )
    return _Parser(text).query()


class _Parser:
    """Recursive descent, with a method for each rule of the grammar."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0
        self.depth = 0
        self.tokens = 0

    def query(self) -> Pattern:
        pattern = self.choice()
        self.take(r"within\s+(?:s\b|<s\s*/>)")
        self.take(";")
        if self.peek(r"\S"):
            self.fail(f"This is not part of a query. One looks like: {_EXAMPLE}")
        if _shortest(pattern) == 0:
            self.fail("Every part is optional. Make at least one token required.", at=0)
        if _most_nodes(pattern) > 1:
            self.fail("Only one @ is allowed. For a longer node, write @( ... ).", at=0)
        return pattern

    def choice(self) -> Pattern:
        parts = self.separated(self.series, r"\|")
        return parts[0] if len(parts) == 1 else Choice(parts)

    def series(self) -> Pattern:
        parts = [self.element()]
        while self.peek(r"""[@\[("'“„‘]|</?s>"""):
            parts.append(self.element())
        # A gap ends at the first chance, or `"if" []* "then"` would run past other hits.
        for place, part in enumerate(parts):
            if any(map(_shortest, parts[place + 1 :])):
                parts[place] = _lazy_if_gap(part)
        return parts[0] if len(parts) == 1 else Series(tuple(parts))

    def element(self) -> Pattern:
        if edge := self.take("</?s>"):
            self.count_token()
            return Edge(start=edge[0] == "<s>")
        is_node = self.take("@")
        part = self.repeated(self.atom())
        return Node(part) if is_node else part

    def atom(self) -> Pattern:
        if self.take(r"\("):
            with self.brackets(")"):
                return self.choice()
        self.count_token()
        if self.take(r"\["):
            with self.brackets("]"):
                return Token(AllOf(()) if self.peek(r"\]") else self.any_of())
        if not self.peek("""["'“„‘]"""):
            self.fail(
                'A word in quotation marks or a token like [pos="ADJ"] should be here. On a '
                f"command line, put the whole query in single quotes: '{_EXAMPLE}'"
            )
        test = self.value("word")
        return Token(test if test.ignore_case else in_any_case(test))

    def repeated(self, part: Pattern) -> Pattern:
        start = self.at
        if operator := self.take("[?*+]"):
            least, most = _OPERATORS[operator[0]]
        elif counts := self.take(r"\{\s*(?=[\d,])(\d{0,9})\s*(,?)\s*(\d{0,9})\s*\}"):
            least = int(counts[1] or 0)
            most = int(counts[3]) if counts[3] else None if counts[2] else least
            if max(least, most or 0) > MAX_REPEATS:
                self.fail(f"The limit on repetitions is {MAX_REPEATS}. Use * for any.", at=start)
            if most is not None and (most < max(least, 1) or (counts[3] and not counts[2])):
                self.fail("Write a count as {2}, {2,} or {0,3}, the smaller first.", at=start)
        else:
            return part
        if most != 1:
            for inner in walk(part):
                if isinstance(inner, Node):
                    self.fail("The node cannot be repeated. Put @ before the group.", at=start)
                if isinstance(inner, Repeat) and inner.most != 1 and type(inner.part) is not Token:
                    self.fail("A repeated group cannot hold another. Spell one out.", at=start)
        return Repeat(part, least, most)

    def any_of(self) -> Condition:
        conditions = self.separated(self.all_of, r"\|")
        return conditions[0] if len(conditions) == 1 else AnyOf(conditions)

    def all_of(self) -> Condition:
        conditions = self.separated(self.condition, "&")
        return conditions[0] if len(conditions) == 1 else AllOf(conditions)

    def condition(self) -> Condition:
        negated = bool(self.take("!"))
        if self.take(r"\("):
            with self.brackets(")"):
                condition = self.any_of()
        else:
            start = self.at
            name = found[0].lower() if (found := self.take(r"\w+")) else ""
            if name not in _ATTRIBUTES:
                self.fail("One of word, lemma, pos and tag should be here.", at=start)
            operator = self.take("!?==?") or self.fail("= or != should be here.")
            negated ^= operator[0].startswith("!")
            condition = self.value(_ATTRIBUTES[name], literal=operator[0].endswith("=="))
            if name.endswith("lc"):
                condition = replace(condition, ignore_case=True)
        return Not(condition) if negated else condition

    def value(self, attribute: Attribute, *, literal: bool = False) -> Test:
        start = self.at
        string = self.take(_STRING, re.VERBOSE) or self.fail(
            "A value between a pair of quotation marks should be here."
        )
        pattern = "".join(string.groups(""))
        flags = found[1] if (found := self.take("%([cdl]+)")) else ""
        if literal or "l" in flags:
            pattern = re.escape(re.sub(r"""\\(["'\\])""", r"\1", pattern))
        if not pattern.strip():
            self.fail("The value is empty. For any token, write [].", at=start)
        test = Test(attribute, pattern, "c" in flags or attribute == "pos", "d" in flags)
        try:
            passes = tester(test)
        except (regex.error, RecursionError, OverflowError) as error:
            self.fail(
                f"This is not a regular expression ({error}). To find a character such as ? or ( "
                "itself, put \\ before it.",
                at=start,
            )
        if attribute == "pos" and (fault := _pos_fault(pattern, passes)):
            self.fail(fault, at=start)
        return test

    def separated(self, rule: Callable[[], T], separator: str) -> tuple[T, ...]:
        parts = [rule()]
        while self.take(separator):
            parts.append(rule())
        return tuple(parts)

    @contextmanager
    def brackets(self, closing: str) -> Iterator[None]:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            self.fail(f"Brackets may be nested {MAX_DEPTH} deep at most.")
        yield
        if not self.take(re.escape(closing)):
            self.fail(f"{closing} should be here.")
        self.depth -= 1

    def count_token(self) -> None:
        self.tokens += 1
        if self.tokens > MAX_TOKENS:
            self.fail(f'A query may have {MAX_TOKENS} tokens. Join words as "one|two|three".')

    def peek(self, expression: str, flags: int = 0) -> re.Match[str] | None:
        while self.text[self.at : self.at + 1].isspace():
            self.at += 1
        return re.compile(expression, flags).match(self.text, self.at)

    def take(self, expression: str, flags: int = 0) -> re.Match[str] | None:
        if found := self.peek(expression, flags):
            self.at = found.end()
        return found

    def fail(self, reason: str, *, at: int | None = None) -> NoReturn:
        at = self.at if at is None else at
        line = re.sub(r"\s", " ", self.text)
        at += len(line[at:]) - len(line[at:].lstrip())
        first = max(at - 60, 0)
        raise DistsemError(
            f"The query has a fault at character {at + 1}. {reason}\n"
            f"  {line[first : at + 40]}\n  {' ' * (at - first)}^"
        )


def _pos_fault(pattern: str, passes: Callable[[str], bool]) -> str | None:
    """Tags of other tagsets would silently find nothing, or the wrong thing."""
    listed = pattern.split("|") if re.fullmatch(r"[\w|$.*]+", pattern) else [pattern]
    for part in filter(None, listed):
        test = tester(Test("pos", part, ignore_case=True)) if listed[1:] else passes
        tags = set(filter(test, UNIVERSAL_TAGS))
        if tags == {"NOUN", "NUM"} and "|" not in part:
            return f'"{part}" would find numerals (NUM) too. Write "NOUN" or "NOUN|PROPN".'
        if not tags:
            meant = universal_pos(part.rstrip(".*?+"))
            return (
                f'"{part}" is not a value of pos, which takes Universal Dependencies tags: '
                f"{', '.join(sorted(UNIVERSAL_TAGS))}. "
                + (f'Write pos="{meant}", or use' if meant else "Use")
                + " tag= for the corpus's own tagset."
            )
    return None


def _lazy_if_gap(part: Pattern) -> Pattern:
    """A gap is a repeated token that says only what it is not."""
    match part:
        case Repeat(Token(condition)) if _is_negative(condition):
            return replace(part, lazy=True)
        case Node(inner):
            return Node(_lazy_if_gap(inner))
    return part


def _is_negative(condition: Condition) -> bool:
    if isinstance(condition, AllOf):
        return all(map(_is_negative, condition.conditions))
    return isinstance(condition, Not)


def _shortest(pattern: Pattern) -> int:
    match pattern:
        case Series(parts):
            return sum(map(_shortest, parts))
        case Choice(parts):
            return min(map(_shortest, parts))
        case Repeat(part, least):
            return least and least * _shortest(part)
        case Node(part):
            return _shortest(part)
    return int(isinstance(pattern, Token))


def _most_nodes(pattern: Pattern) -> int:
    match pattern:
        case Series(parts):
            return sum(map(_most_nodes, parts))
        case Choice(parts):
            return max(map(_most_nodes, parts))
        case Repeat(part) | Node(part):
            return isinstance(pattern, Node) + _most_nodes(part)
    return 0
