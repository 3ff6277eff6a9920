"""How a command's options are declared: once, on its function, for Python and the command line."""

import inspect
from dataclasses import dataclass
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from spacy_distsem.core.errors import DistsemError, require_at_least, require_choice


@dataclass(frozen=True)
class Option:
    """Annotates a parameter. One without it is for Python alone.

    Attributes:
        shown: The default in words, where None stands for something.
        typed: Its type on the command line, if that is not a number, a flag, a choice or a string.
            A list may be repeated.
        required: Whether the command line needs it, although Python does not.
        writes: What kind of output it names. A `record` is the result as JSON, or its main table.
        setting: False if it cannot bear on the result, and so is not recorded.
    """

    help: str
    metavar: str | None = None
    shown: str | None = None
    least: float | None = None
    most: float | None = None
    typed: Any = None
    required: bool = False
    writes: Literal["file", "folder", "record"] | None = None
    setting: bool = True
    short: str | None = None
    panel: str | None = None
    hidden: bool = False

    def check(self, name: str, value: Any, annotation: Any) -> None:
        """Refuse a value that is out of range, or not among the choices."""
        if value is None:
            return
        if choices := choices_of(annotation):
            for each in value if isinstance(value, list | tuple) else [value]:
                require_choice(name, each, choices)
        if self.least is not None:
            require_at_least(self.least, **{name: value})
        if self.most is not None and value > self.most:
            raise DistsemError(
                f"{name.replace('_', '-')} is {value:,}; the limit is {self.most:,}."
            )


def alternatives(annotation: Any) -> list[Any]:
    """The types that an annotation allows, besides None."""
    is_union = get_origin(annotation) in (Union, UnionType)
    return [
        each
        for each in (get_args(annotation) if is_union else [annotation])
        if each is not NoneType
    ]


def choices_of(annotation: Any) -> tuple[Any, ...]:
    """The values of a `Literal`, if the annotation starts with one."""
    first = alternatives(annotation)[0]
    return get_args(first) if get_origin(first) is Literal else ()


def options_of(signature: inspect.Signature) -> dict[str, tuple[Any, Option]]:
    """The type and the declaration of each parameter that has one."""
    return {
        name: get_args(parameter.annotation)[:2]
        for name, parameter in signature.parameters.items()
        if get_origin(parameter.annotation) is Annotated
    }
