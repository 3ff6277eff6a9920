"""The one exception that users' mistakes raise."""

from collections.abc import Collection


class DistsemError(ValueError):
    """A fault in the input, with a message that names the cause and a remedy."""


def require_choice(name: str, value: object, choices: Collection[object]) -> None:
    """Refuse a setting that is not among its valid values."""
    if value not in choices:
        listed = ", ".join(map(str, choices))
        raise DistsemError(f"Unknown {name} {value!r}. Choose one of: {listed}.")


def require_at_least(minimum: float, **settings: float | None) -> None:
    """Refuse any of the named settings that is given and below `minimum`."""
    for name, value in settings.items():
        if value is not None and not value >= minimum:
            option = name.replace("_", "-")
            raise DistsemError(f"{option} is {value}, but must be at least {minimum}.")
