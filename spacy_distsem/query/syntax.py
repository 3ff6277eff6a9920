"""The parts of a query."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias

Attribute: TypeAlias = Literal["word", "lemma", "pos", "tag"]

MAX_REPEATS = 1000


@dataclass(frozen=True)
class Test:
    """`lemma="be"%c`: the whole value of an attribute matches a regular expression."""

    attribute: Attribute
    pattern: str
    ignore_case: bool = False
    ignore_accents: bool = False

    def __str__(self) -> str:
        return f'{self.attribute}="{self.pattern}"'


@dataclass(frozen=True)
class Not:
    """`!condition`"""

    condition: "Condition"


@dataclass(frozen=True)
class AllOf:
    """`a & b`. With no conditions it is `[]`, which any token meets."""

    conditions: tuple["Condition", ...]


@dataclass(frozen=True)
class AnyOf:
    """`a | b`"""

    conditions: tuple["Condition", ...]


Condition: TypeAlias = Test | Not | AllOf | AnyOf


@dataclass(frozen=True)
class Token:
    """`[condition]`"""

    condition: Condition


@dataclass(frozen=True)
class Edge:
    """`<s>` or `</s>`: the start or end of a sentence, which takes up no token."""

    start: bool


@dataclass(frozen=True)
class Series:
    """Patterns one after another."""

    parts: tuple["Pattern", ...]


@dataclass(frozen=True)
class Choice:
    """`a | b c`"""

    parts: tuple["Pattern", ...]


@dataclass(frozen=True)
class Repeat:
    """`part{least,most}`. A lazy one takes as few tokens as it can, and any other as many."""

    part: "Pattern"
    least: int
    most: int | None
    lazy: bool = False


@dataclass(frozen=True)
class Node:
    """`@part`"""

    part: "Pattern"


Pattern: TypeAlias = Token | Edge | Series | Choice | Repeat | Node


@dataclass(frozen=True)
class Query:
    """A query as typed and as parsed. Its `name`, if any, fills the `construction` column."""

    name: str
    text: str
    pattern: Pattern


def walk(part: Pattern | Condition) -> Iterator[Pattern | Condition]:
    """`part` and everything inside it."""
    yield part
    inside: tuple[Pattern | Condition, ...] = ()
    match part:
        case Token(only) | Not(only) | Repeat(only) | Node(only):
            inside = (only,)
        case Series(several) | Choice(several) | AllOf(several) | AnyOf(several):
            inside = several
    for each in inside:
        yield from walk(each)


def tests_in(part: Pattern | Condition) -> list[Test]:
    """The distinct tests of a pattern, in order."""
    return list(dict.fromkeys(each for each in walk(part) if isinstance(each, Test)))
