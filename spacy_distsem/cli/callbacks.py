"""A command's function, as the callback that Typer needs."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any, get_args, get_origin

import typer

from spacy_distsem.commands import function_named
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.options import Option, alternatives, choices_of, options_of

_PRINTING = {
    "json": "Print the result as one JSON object.",
    "brief": "Print only the answer, and what was written.",
}


def callback_for(name: str) -> Callable[..., None]:
    """Runs the command and prints its result. Its signature declares the command line."""
    function = function_named(name)
    signature = inspect.signature(function)

    def callback(*, json: bool, brief: bool, **given: Any) -> None:
        from spacy_distsem.cli.printing import show

        stated = {key: value for key, value in given.items() if value not in (None, [])}
        result = function(**stated, **function.command.on_command_line)
        show(result, as_json=json, brief=brief)
        if result.failed:
            raise typer.Exit(1)

    parameters = [
        _parameter(signature.parameters[key], *declared)
        for key, declared in options_of(signature).items()
    ]
    for key, help in _PRINTING.items():
        flag = inspect.Parameter(key, inspect.Parameter.KEYWORD_ONLY, default=False)
        parameters.append(_parameter(flag, bool, Option(help)))
    callback.__dict__["__signature__"] = inspect.Signature(parameters)
    callback.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    callback.__doc__ = function.__doc__.partition("\n\nArgs:")[0]
    return callback


def _parameter(own: inspect.Parameter, annotation: Any, option: Option) -> inspect.Parameter:
    first = alternatives(annotation)[0]
    typed = option.typed or (first if first in (int, float, bool) or choices_of(first) else str)
    default, shown = own.empty if option.required else own.default, option.shown
    if get_origin(typed) is list and default is not own.empty:
        default, shown = None, shown or default or None
    details: dict[str, Any] = {"help": option.help, "metavar": option.metavar}
    if own.kind is own.KEYWORD_ONLY:
        details |= {"show_default": shown or True, "rich_help_panel": option.panel}
        declared = typer.Option(*_flags(own.name, option), hidden=option.hidden, **details)
    else:
        declared = typer.Argument(**details)
    annotation = Annotated[typed | None if default is None else typed, declared]
    return inspect.Parameter(own.name, own.KEYWORD_ONLY, default=default, annotation=annotation)


def _flags(name: str, option: Option) -> list[str]:
    return [f"--{name.replace('_', '-')}", *filter(None, [option.short])]


def refuse_repeats(name: str, arguments: list[str]) -> None:
    """Refuse two values for an option that takes one, of which Typer would keep the last."""
    signature = inspect.signature(function_named(name))
    for key, (annotation, option) in options_of(signature).items():
        if annotation is bool or get_origin(option.typed) is list:
            continue
        flags, values = _flags(key, option), []
        for place, argument in enumerate(arguments):
            flag, joined, value = argument.partition("=")
            if flag in flags:
                size = len(get_args(option.typed)) or 1
                values.append(value if joined else " ".join(arguments[place + 1 :][:size]))
        if len(set(values)) > 1:
            raise DistsemError(
                f"{flags[0]} is given twice ({values[0]} and {values[-1]}), but takes one value. "
                "Run the command once for each."
            )
