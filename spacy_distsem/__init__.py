"""Distributional semantics for corpus linguists and humanities researchers.

Each command is a function here. spaCy imports this package whenever it makes a pipeline, so
everything is loaded on first use.
"""

from importlib import import_module
from typing import Any

from spacy_distsem.commands import NAMES

_FUNCTIONS = [name.replace(" ", "_") for name in NAMES] + ["display"]
_MODULES = {name: f"commands.{name}" for name in _FUNCTIONS} | {
    "DistsemError": "core.errors",
    "Document": "corpus.document",
    "Result": "commands.command",
    "Space": "vectors.space",
    "load_classes": "classes.loading",
    "load_space": "vectors.loading",
}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
