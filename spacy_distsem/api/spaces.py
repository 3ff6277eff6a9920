"""One space or several, for the commands that set them side by side."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from spacy_distsem.errors import DistsemError
from spacy_distsem.vectors.loading import SpaceSource, is_built_in, space_name

SpaceSources: TypeAlias = SpaceSource | Sequence[SpaceSource] | Mapping[str, SpaceSource]


def named_spaces(sources: SpaceSources) -> dict[str, SpaceSource]:
    """Give each space a short name of its own, unless the caller's mapping does."""
    if isinstance(sources, Mapping):
        named = dict(sources)
    else:
        given: list[Any] = list(sources) if isinstance(sources, list | tuple) else [sources]
        names = [space_name(source) for source in given]
        named = {
            f"{name} ({number})" if names.count(name) > 1 else name: source
            for number, (name, source) in enumerate(zip(names, given, strict=True), 1)
        }
    if not named:
        raise DistsemError("Give at least one space, such as `en`.")
    return named


def space_paths(*sources: SpaceSource) -> list[Path]:
    """The files and folders behind these spaces, to guard and to hash."""
    return [Path(s) for s in sources if isinstance(s, str | Path) and not is_built_in(s)]
