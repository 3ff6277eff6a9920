"""Progress of long work. Library code only reports it; the command line decides to show it."""

from collections.abc import Callable, Iterable, Sized
from contextvars import ContextVar
from typing import Any, TypeVar

T = TypeVar("T")
Display = Callable[[Iterable[Any], str, int | None], Iterable[Any]]

display: ContextVar[Display | None] = ContextVar("display", default=None)


def track(steps: Iterable[T], description: str, total: int | None = None) -> Iterable[T]:
    """Iterate over coarse steps (files, epochs, trials), showing progress if that is on."""
    show = display.get()
    if total is None and isinstance(steps, Sized):
        total = len(steps)
    return steps if show is None else show(steps, description, total)
