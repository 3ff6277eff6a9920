"""Results and progress in the terminal."""

import math
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

import typer
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from spacy_distsem.core import progress
from spacy_distsem.core.wording import counted

if TYPE_CHECKING:
    import pandas as pd

    from spacy_distsem.core.results import Record

_MOST_ROWS = 30
_SECONDS_BETWEEN_LINES = 10


def show(result: "Record", *, as_json: bool, brief: bool) -> None:
    """Print a command's result for people, the answer first; or as JSON."""
    if as_json:
        typer.echo(result.to_json())
        return
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 200
    say = partial(console.print, soft_wrap=True)
    if brief:
        doubts = f" ({counted(len(result.doubts), 'doubt')})" * bool(result.doubts)
        written = f" Wrote {result.outputs[0]}{doubts}." if result.outputs else doubts
        say("\n".join(result.answers) + written)
        return
    for line in result.answers:
        say(line, style="bold")
    for name in result.shown:
        if len(table := result.for_readers(name)):
            console.line()
            console.print(_table(name, table))
    doubts_and_advice = [*(f"Doubt: {doubt}" for doubt in result.doubts), *result.advice]
    for line in [*result.details, *doubts_and_advice, *(f"Wrote {o}" for o in result.outputs)]:
        say(line)


def _table(name: str, frame: "pd.DataFrame") -> Table:
    hidden = len(frame) - _MOST_ROWS
    table = Table(
        title=Text(name.replace("_", " ").capitalize(), style="bold"),
        title_justify="left",
        caption=f"and {hidden:,} more rows; --json lists all" if hidden > 0 else None,
        box=box.SIMPLE_HEAD,
    )
    for column, dtype in frame.dtypes.items():
        justify: Any = "right" if dtype.kind in "iuf" else "left"
        table.add_column(Text(str(column)), justify=justify, overflow="fold")
    for row in frame.head(_MOST_ROWS).itertuples(index=False):
        table.add_row(*(Text(_cell(value)) for value in row))
    return table


def _cell(value: object) -> str:
    if isinstance(value, float):
        if math.isnan(value):
            return ""
        return f"{value:.2g}" if 0 < abs(value) < 0.001 else f"{value:.3f}"
    return "" if value is None or repr(value) == "<NA>" else str(value)


def _display(steps: Iterable[Any], description: str, total: int | None) -> Iterator[Any]:
    console = Console(stderr=True)
    if console.is_terminal:
        from rich.progress import track

        yield from track(steps, description, total, console=console, transient=True)
        return
    reported = time.monotonic()
    for done, step in enumerate(steps):
        if time.monotonic() - reported > _SECONDS_BETWEEN_LINES:
            typer.echo(f"{description}: step {done}{f' of {total}' if total else ''}", err=True)
            reported = time.monotonic()
        yield step


@contextmanager
def showing_progress() -> Iterator[None]:
    """Show progress on standard error: a bar in a terminal, and a line now and then in a log."""
    token = progress.display.set(_display)
    try:
        yield
    finally:
        progress.display.reset(token)
