"""What makes a function a command: checked options, guarded outputs, and a record of the run."""

import inspect
import json
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import wraps
from pathlib import Path
from textwrap import fill
from typing import Any, Concatenate, Generic, TypeVar

import pandas as pd

from spacy_distsem.commands.run import Reading, Run, name_of
from spacy_distsem.core.decoding import noting_guesses
from spacy_distsem.core.options import Option, options_of
from spacy_distsem.core.outputs import atomic_file, content_hash, guarded, sealed
from spacy_distsem.core.results import Record
from spacy_distsem.core.wording import listed
from spacy_distsem.reporting.figures import Figure
from spacy_distsem.tables.writing import write_frame

T = TypeVar("T")
_SPREADSHEETS = (".csv", ".tsv", ".xlsx")
_MOST_LISTED = 20


@dataclass(kw_only=True, repr=False, eq=False)
class Result(Record, Generic[T]):
    """A record of the run, and in `value` what it made: a space, classes or a data frame.

    Attributes:
        unused: The options that had no bearing on this run, and so are not among its settings.
        failed: Whether the command line ends with exit code 1.
        marks: What a later run needs in order to know this one's rows again.
    """

    value: T
    unused: Sequence[str] = ()
    failed: bool = False
    marks: str = ""

    def _repr_html_(self) -> str:
        from spacy_distsem.commands import command_named
        from spacy_distsem.reporting.notebook import notebook_html

        described = command_named(self.command)
        return notebook_html(self, described.title, list(described.charts(self)))


@dataclass(frozen=True, kw_only=True)
class Command:
    """A command as the terminal and the report see it.

    Attributes:
        title: What a run of it is called in a heading.
        methods: What a run did, in sentences that could go into a paper.
        charts: A run's figures, made from its record alone.
        notes: How to read its tables, by their names.
        reads: The options of `Reading` that it takes.
        on_command_line: Values for parameters that are not options.
    """

    title: str
    methods: Callable[[Record], str]
    charts: Callable[[Record], Iterable[Figure]] = lambda record: ()
    notes: Mapping[str, str] = field(default_factory=dict)
    reads: Sequence[str] = ()
    on_command_line: Mapping[str, object] = field(default_factory=dict)

    def __call__(
        self, body: Callable[Concatenate[Run, ...], Result[T]]
    ) -> Callable[..., Result[T]]:
        """Make the public function of a `body`, whose first parameter is the `Run`."""
        _, *own = inspect.signature(body).parameters.values()
        reading = inspect.signature(Reading).parameters
        signature = inspect.signature(body).replace(
            parameters=own + [reading[n] for n in self.reads]
        )
        options = options_of(signature)
        name = body.__name__.replace("_", " ")

        @wraps(body)
        def function(*arguments: Any, **keywords: Any) -> Result[T]:
            bound = signature.bind(*arguments, **keywords)
            bound.apply_defaults()
            given = bound.arguments
            for key, (annotation, option) in options.items():
                option.check(key, given[key], annotation)
            with guarded(name) as outputs, noting_guesses() as guessed:
                run = Run(Reading(**{key: given.pop(key) for key in self.reads}), outputs)
                run.spare(list(given.values())[:1])
                for key, (_, option) in sorted(options.items(), key=lambda o: o[0] != "output"):
                    if option.writes and given[key] is not None:
                        run.writes(given[key], folder=option.writes == "folder")
                result = body(run, **given)
                result.command = name
                run.doubts += _encoding_doubts(guessed)
                settings = {
                    k: v for k, v in given.items() if k in options and options[k][1].setting
                }
                _complete(result, run, settings)
                is_record = options["output"][1].writes == "record"
                _commit(result, run, given["output"] if is_record else None)
            return result

        function.__dict__.update(command=self, __signature__=signature)
        function.__doc__ = _with_arguments(inspect.cleandoc(body.__doc__ or ""), options)
        return function


def _with_arguments(text: str, options: Mapping[str, tuple[Any, Option]]) -> str:
    lines = (
        f"{name}: {option.help}" + (f" By default: {option.shown}." if option.shown else "")
        for name, (_, option) in options.items()
        if not option.hidden
    )
    listed = (fill(line, 92, initial_indent=" " * 4, subsequent_indent=" " * 8) for line in lines)
    description, heading, returns = text.partition("\n\nReturns:")
    return "\n".join([description, "", "Args:", *listed]) + heading + returns


def _complete(result: Result[Any], run: Run, settings: Mapping[str, object]) -> None:
    """Add what the run knows of itself: its settings, its inputs, and doubts about them."""
    used = {name: _recorded(value) for name, value in settings.items() if name not in result.unused}
    result.settings = used | run.settings() | result.settings
    result.doubts = list(dict.fromkeys([*run.doubts, *result.doubts]))
    result.inputs, places = run.hashes()
    if run.outputs.claims:
        home = run.outputs.claims[0].target.parent
        for name, place in places.items():
            with suppress(ValueError):  # on Windows, another drive
                result.sources[name] = Path(os.path.relpath(place.resolve(), home)).as_posix()


def _encoding_doubts(guessed: Mapping[str, str]) -> list[str]:
    samples = listed((f"{name} ({word!r})" for name, word in guessed.items()), 3)
    doubt = f"Read as Windows-1252: {samples}. If that looks garbled, give --encoding."
    return [doubt] * bool(guessed)


def _recorded(value: object) -> object:
    if isinstance(value, Mapping):
        return {str(name): _recorded(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_recorded, value[:_MOST_LISTED]))
    return value if isinstance(value, int | float) else name_of(value)


def _commit(result: Result[Any], run: Run, as_record: str | Path | None) -> None:
    if as_record is not None and Path(as_record).suffix.lower() in _SPREADSHEETS:
        is_table = isinstance(result.value, pd.DataFrame)
        write_frame(result.value if is_table else result.tables[result.shown[0]], as_record)
        as_record = None
    written = run.outputs.written
    paths = [*filter(None, [as_record]), *(claim.path for claim in written), *result.outputs]
    result.outputs = list(map(str, paths))
    result.hashes = {c.path.name: content_hash(c.draft) for c in written if not c.is_folder}
    if not paths:
        return
    if as_record is not None:
        with atomic_file(as_record) as draft:
            draft.write_text(json.dumps(sealed(result.to_dict())), encoding="utf-8")
        if draft.suffix.lower() != ".json":
            result.hashes[draft.name] = content_hash(draft)
    run.outputs.commit(json.dumps(result.to_dict() | {"marks": result.marks}))
    result.advice += [f"Your version of a file was kept as {p}." for p in run.outputs.set_aside]
