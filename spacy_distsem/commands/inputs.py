"""Guarding a run's inputs, and recording which they were."""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path

from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.results import load_record, record_path
from spacy_distsem.core.storage import (
    RECORD_NAME,
    edited_since,
    require_file_target,
    require_folder_target,
)

# Reports and figures get no record, so they are known by their contents, or else by their kind.
_REPORT_MARK = b"""content="default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval';"""
_MARKS = {".html": _REPORT_MARK, ".htm": _REPORT_MARK, ".pdf": b"svg2pdf", ".svg": b"", ".png": b""}
_LARGEST_RECORD = 200_000_000


def _paths(inputs: object) -> Iterator[Path]:
    """The existing paths among inputs, which may be nested lists and may hold anything else."""
    if isinstance(inputs, list | tuple):
        for item in inputs:
            yield from _paths(item)
    elif isinstance(inputs, str | Path) and os.path.exists(inputs):  # noqa: PTH110 (never raises)
        yield Path(inputs)


def check_output(output: str | Path | None, *inputs: object, folder: bool = False) -> None:
    """Refuse, before any work is done, an output that would fail or destroy the user's work."""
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
    if output.is_file() and output.stat().st_size:
        _require_ours(output)


def _require_ours(file: Path) -> None:
    if (record := record_path(file)).is_file():
        if edited_since(file, record):
            raise DistsemError(
                f"{file} has been saved again since distsem wrote it, so your changes would be "
                "lost. Rename or delete it, or choose another name for the output."
            )
    elif not _looks_like_ours(file):
        raise DistsemError(
            f"{file} already exists, and there is no record that distsem wrote it. Rename or "
            "delete it, or choose another name for the output."
        )


def _looks_like_ours(file: Path) -> bool:
    if (mark := _MARKS.get(file.suffix.lower())) is not None and mark in file.read_bytes():
        return True
    try:
        return file.stat().st_size < _LARGEST_RECORD and bool(load_record(file).command)
    except DistsemError:
        return False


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
