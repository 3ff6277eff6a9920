"""One space or several, for the commands that set them side by side."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from spacy_distsem.commands.inputs import name_of
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.wording import counted
from spacy_distsem.vectors.loading import SpaceSource, is_built_in
from spacy_distsem.vectors.space import Space

SpaceSources: TypeAlias = SpaceSource | Sequence[SpaceSource] | Mapping[str, SpaceSource]


def named_spaces(sources: SpaceSources) -> dict[str, SpaceSource]:
    """Give each space a short name of its own, unless the caller's mapping does."""
    if isinstance(sources, Mapping):
        named = dict(sources)
    else:
        given: list[Any] = list(sources) if isinstance(sources, list | tuple) else [sources]
        names = [str(name_of(source)) for source in given]
        named = {
            f"{name} ({number})" if names.count(name) > 1 else name: source
            for number, (name, source) in enumerate(zip(names, given, strict=True), 1)
        }
    if not named:
        raise DistsemError("Give at least one space, such as `en`.")
    return named


def learned_notes(space: Space, keys: Iterable[str] | None = None) -> list[str]:
    """For a space from `learn`: how much of its terms' vectors, or these keys', is the corpus's."""
    if not (learned := space.meta.get("learned")):
        return []
    if space.meta.get("method") == "word2vec":
        return ["Every vector in the space comes wholly from the corpus."]
    if keys is None:
        shares = [entry["corpus_share"] for entry in learned.values()]
        return [
            f"{counted(len(shares), 'term')} learned: {min(shares):.0%} to {max(shares):.0%} of "
            "each vector is from the corpus. All else in the space is general usage."
        ]
    return [
        f"{key}: {entry['corpus_share']:.0%} from the corpus "
        f"({counted(entry['contexts'], 'context')}), any rest from general usage."
        if (entry := learned.get(key))
        else f"{key} was not learned from the corpus: its vector is general usage."
        for key in keys
    ]


def space_paths(*sources: SpaceSource) -> list[Path]:
    """The files and folders behind these spaces, to guard and to hash."""
    return [Path(s) for s in sources if isinstance(s, str | Path) and not is_built_in(s)]
