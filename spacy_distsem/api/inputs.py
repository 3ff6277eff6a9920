"""Guarding a run's inputs, and recording which they were."""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path

from spacy_distsem.errors import DistsemError
from spacy_distsem.storage import RECORD_NAME, require_file_target, require_folder_target


def _paths(inputs: object) -> Iterator[Path]:
    """The existing paths among inputs, which may be nested lists and may hold anything else."""
    if isinstance(inputs, list | tuple):
        for item in inputs:
            yield from _paths(item)
    elif isinstance(inputs, str | Path) and os.path.exists(inputs):  # noqa: PTH110 (never raises)
        yield Path(inputs)


def check_output(output: str | Path | None, *inputs: object, folder: bool = False) -> None:
    """Refuse, before any work is done, an output that would fail or would destroy an input."""
    if output is None:
        return
    output = Path(output)
    for path in _paths(inputs):
        if output.exists() and output.samefile(path):
            raise DistsemError(
                f"The output {output} is also an input, and would be overwritten. Choose another "
                "name."
            )
    (require_folder_target if folder else require_file_target)(output)
    parent = next(parent for parent in output.absolute().parents if parent.exists())
    if not parent.is_dir() or not os.access(parent, os.W_OK):
        raise DistsemError(f"Cannot write {output}: {parent} is not a folder that is open to you.")


def input_hashes(*inputs: object) -> dict[str, str]:
    """The SHA-256 of each file or folder among the inputs, by name.

    Names leave out the user's folders, since reports are shared. More than 20 paths in one list,
    such as a corpus's files, get one hash together.
    """
    hashes: dict[str, str] = {}
    for given in inputs:
        paths = list(_paths(given))
        for group in [paths] if len(paths) > 20 else [[path] for path in paths]:
            name = group[0].absolute().name
            name += f" and {len(group) - 1} more files" if len(group) > 1 else ""
            digest = _digest(group)
            hashes[name if hashes.get(name, digest) == digest else f"{name} ({digest[:6]})"] = (
                digest
            )
    return hashes


def _digest(paths: list[Path]) -> str:
    digest = hashlib.sha256()
    for path in paths:
        for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
            if file.is_file() and (file == path or file.name != RECORD_NAME):
                with file.open("rb") as stream:
                    while block := stream.read(1 << 20):
                        digest.update(block)
    return digest.hexdigest()


def name_of(source: object) -> str | None:
    """How the settings name an input: without the user's folders, since reports are shared."""
    if source is None:
        return None
    if isinstance(source, str | Path):
        return Path(source).absolute().name if Path(source).exists() else str(source)
    return f"a {type(source).__name__} in memory"
