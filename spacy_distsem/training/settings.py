"""The settings of a training run, and defaults that suit the corpus's size."""

from dataclasses import asdict, dataclass
from typing import Any, get_args

from spacy_distsem.core.defaults import TrainingMethod
from spacy_distsem.core.errors import DistsemError, require_at_least, require_choice

_LIMITS = {"dim": 2_000, "window": 1_000, "negative": 100, "epochs": 10_000, "learning_rate": 1}
_PREDICTIVE = ("window", "epochs", "negative", "sample", "learning_rate")
_OWN_SETTINGS: dict[str, tuple[str, ...]] = {
    "glove": ("window", "epochs", "x_max", "learning_rate"),
    "ppmi": ("window",),
    "lsa": (),
}


@dataclass(frozen=True, kw_only=True)
class Settings:
    """How to train. A setting that the method does not have is 0."""

    method: TrainingMethod
    dim: int
    min_count: int
    window: int = 0
    epochs: int = 0
    negative: int = 0
    sample: float = 0
    learning_rate: float = 0
    x_max: float = 0

    def in_effect(self) -> dict[str, Any]:
        """The settings that the method has."""
        return {name: asdict(self)[name] for name in ("method", *_names(self.method))}


def _names(method: TrainingMethod) -> tuple[str, ...]:
    return ("dim", "min_count", *_OWN_SETTINGS.get(method, _PREDICTIVE))


def check_settings(method: TrainingMethod, given: dict[str, Any]) -> None:
    """Refuse values that are out of range, or that the method would ignore."""
    require_choice("method", method, get_args(TrainingMethod))
    for name, value in given.items():
        option = name.replace("_", "-")
        if name not in _names(method):
            raise DistsemError(f"The method {method} has no {option}. Leave out --{option}.")
        if name == "learning_rate" and not 0 < value <= _LIMITS[name]:
            raise DistsemError(
                f"A learning rate of {value} cannot give usable vectors. Choose one above 0 and "
                "up to 1, or leave out --learning-rate."
            )
        if name == "sample" and not 0 <= value < 1:
            raise DistsemError(
                f"sample is {value}, but must be a share of the corpus such as 0.0001, or 0 for "
                "no subsampling."
            )
        if name not in ("sample", "learning_rate"):
            require_at_least(2 if name == "dim" else 1, **{name: value})
        if value > _LIMITS.get(name, value):
            raise DistsemError(f"{option} is {value}, but can be at most {_LIMITS[name]:,}.")


def choose_settings(method: TrainingMethod, words: int, given: dict[str, Any]) -> Settings:
    """Fill in what is not `given`, for a corpus of so many running words.

    A small corpus gets fewer dimensions, more epochs and milder subsampling.
    """
    size = sum(words >= limit for limit in (100_000, 1_000_000, 10_000_000, 100_000_000))
    suited = {
        "dim": (50, 100, 100, 200, 300)[size],
        "min_count": 1 if words < 2_000 else (2, 3, 5, 5, 10)[size],
        "window": 10 if method == "glove" else 5,
        "epochs": (50, 30, 15, 6, 3)[size],
        "negative": 5,
        "sample": 0 if words < 2_000 else (1e-3, 1e-4, 1e-4, 3e-5, 1e-5)[size],
        "learning_rate": 0.05,
        "x_max": (10, 10, 10, 30, 100)[size],
    }
    if method == "glove":
        suited |= {"epochs": (50, 50, 25, 15, 15)[size], "learning_rate": 0.15}
    chosen: dict[str, Any] = {name: suited[name] for name in _names(method)} | given
    return Settings(method=method, **chosen)
