"""The settings of Nonce2Vec and Word2Vec, as users give them and `tune` saves them."""

import json
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeAlias, get_args, get_type_hints

from spacy_distsem.core.errors import DistsemError, require_choice
from spacy_distsem.terms.nonce2vec import NonceSettings
from spacy_distsem.training.settings import check_settings

ParamsSource: TypeAlias = str | Path | Mapping[str, Any]

_NAMES = {
    "nonce2vec": [field.name for field in fields(NonceSettings)],
    "word2vec": ["dim", "window", "epochs", "negative", "sample", "learning_rate", "min_count"],
}
_WHOLE = {"dim", "window", "window_decay", "epochs", "negative", "min_count"}
_NONCE_RANGES = {
    "learning_rate": (0, 10),
    "decay": (1, 1e12),
    "negative": (1, 100),
    "window": (1, 1_000),
    "window_decay": (0, 1_000),
    "sample": (0, 1),
    "sample_decay": (1, 100),
    "epochs": (1, 1_000),
}


def read_object(source: ParamsSource, example: str) -> dict[str, Any]:
    """A mapping, or the JSON object in a file."""
    if isinstance(source, Mapping):
        return dict(source)
    try:
        content = json.loads(Path(source).read_bytes())
    except OSError as error:
        raise DistsemError(f"Cannot read {source}: {error.strerror}.") from None
    except ValueError as error:
        raise DistsemError(f"{source} is not JSON ({error}). Write it like {example}.") from None
    if not isinstance(content, dict):
        raise DistsemError(f"{source} holds no settings by name. Write it like {example}.")
    return content


def read_params(source: ParamsSource) -> tuple[str | None, dict[str, Any]]:
    """The method that the settings are for, if they say, and the settings."""
    params = read_object(source, '{"method": "nonce2vec", "learning_rate": 0.5}')
    return params.pop("method", None), params


def check_params(method: str, params: Mapping[str, Any]) -> None:
    """Refuse a setting that the method lacks, or whose value cannot give usable vectors."""
    if params and method not in _NAMES:
        raise DistsemError(
            f"The method {method} has no settings, but got {', '.join(params)}. Leave them out, "
            "or choose the method nonce2vec or word2vec."
        )
    for name, value in params.items():
        require_choice(f"{method} setting", name, _NAMES[method])
        if choices := get_args(get_type_hints(NonceSettings).get(name)):
            require_choice(name, value, choices)
            continue
        if isinstance(value, bool) or not isinstance(value, int if name in _WHOLE else int | float):
            kind = "whole number" if name in _WHOLE else "number"
            raise DistsemError(f"{name} is {value!r}, but must be a {kind}.")
        if method == "word2vec":
            check_settings("skipgram", {name: value})
        elif not (limits := _NONCE_RANGES[name])[0] <= value <= limits[1]:
            raise DistsemError(
                f"{name} is {value}, which cannot give usable vectors. Choose a value from "
                f"{limits[0]:g} to {limits[1]:g}."
            )
