"""Saved folders of JSON and `.npy`, and writes that finish whole or not at all."""

import io
import json
import os
import shutil
import uuid
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spacy_distsem.core.errors import DistsemError

FORMAT_VERSION = 1
MANIFEST = "distsem.json"
RECORD_NAME = "result.json"
# Lists what we wrote into a folder, so that rewriting it spares whatever the user added.
_WRITTEN = ".distsem-files"
# FAT, which memory sticks use, keeps times no finer.
_CLOCK_SECONDS = 2
_EDITABLE = (".csv", ".xlsx")


def _beside(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    # The suffix stays, since many writers choose their format by it.
    return path.with_name(f".partial-{uuid.uuid4().hex[:8]}{path.suffix}")


def names_below(folder: Path) -> list[str]:
    """Everything in a folder and its subfolders, by its path from there. Parents come first."""
    return sorted(entry.relative_to(folder).as_posix() for entry in folder.rglob("*"))


def edited_since(path: Path, marker: Path) -> bool:
    """Whether a file has been saved again since we wrote `marker`, which we do after the file."""
    return path.stat().st_mtime > marker.stat().st_mtime + _CLOCK_SECONDS


def _flush_to_disk(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def require_file_target(path: Path) -> None:
    """Refuse to put a file where a folder is."""
    if path.is_dir():
        raise DistsemError(f"{path} is a folder. Give the output a file name.")


def require_folder_target(path: Path) -> None:
    """Refuse to replace a file, or a folder with contents that we did not write."""
    if path.is_file():
        raise DistsemError(f"{path} is a file, but this output is a folder. Choose another name.")
    if path.is_dir() and any(path.iterdir()) and not (path / _WRITTEN).exists():
        raise DistsemError(
            f"The folder {path} holds files that distsem did not write. Choose a new folder."
        )


@contextmanager
def atomic_file(path: str | Path) -> Iterator[Path]:
    """Yield a temporary path that takes the name `path` if the block succeeds."""
    path = Path(path).resolve()
    require_file_target(path)
    partial = _beside(path)
    try:
        yield partial
        _flush_to_disk(partial)
        if path.exists():
            shutil.copymode(path, partial)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def atomic_folder(path: str | Path) -> Iterator[Path]:
    """Yield a temporary folder that takes the name `path` if the block succeeds.

    What we wrote there before is replaced. Files that the user added are kept, and tables that
    the user edited are kept under another name.
    """
    path = Path(path).resolve()
    require_folder_target(path)
    partial = _beside(path)
    partial.mkdir()
    try:
        yield partial
        written = names_below(partial)
        (partial / _WRITTEN).write_text(json.dumps(written), encoding="utf-8")
        for file in filter(Path.is_file, partial.rglob("*")):
            _flush_to_disk(file)
        _swap_in(partial, path)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _swap_in(partial: Path, path: Path) -> None:
    if not path.exists():
        partial.rename(path)
        return
    listing = path / _WRITTEN
    ours = set(json.loads(listing.read_text(encoding="utf-8")) if listing.exists() else [])
    old = path.rename(_beside(path))
    partial.rename(path)
    earlier = names_below(old)
    taken = {Path(name).name for name in earlier}
    for name in earlier:
        entry, target = old / name, path / name
        if name in ours:
            if entry.suffix not in _EDITABLE or not edited_since(entry, old / _WRITTEN):
                continue
            names = (target.with_stem(f"{target.stem}.edited-{number}") for number in count(1))
            target = next(each for each in names if each.name not in taken)
        if not os.path.lexists(target):
            target.parent.mkdir(parents=True, exist_ok=True)
            entry.rename(target)
    shutil.rmtree(old)


@dataclass(frozen=True)
class Bundle:
    """What a saved folder holds: JSON `meta`, named arrays, and named subfolders."""

    kind: str
    meta: dict[str, Any] = field(default_factory=dict)
    arrays: dict[str, NDArray[Any]] = field(default_factory=dict)
    parts: dict[str, "Bundle"] = field(default_factory=dict)

    def save(self, path: str | Path) -> None:
        """Write the folder atomically."""
        with atomic_folder(path) as folder:
            self.write(folder)

    def write(self, folder: Path | zipfile.Path) -> None:
        """Write into a folder that is already open, for callers that add files of their own."""
        if isinstance(folder, Path):
            folder.mkdir(exist_ok=True)
        manifest = {
            "format_version": FORMAT_VERSION,
            "kind": self.kind,
            "arrays": list(self.arrays),
            "parts": list(self.parts),
            "meta": self.meta,
        }
        with (folder / MANIFEST).open("wb") as file:
            file.write(json.dumps(manifest, ensure_ascii=False, separators=(",", ":")).encode())
        for name, array in self.arrays.items():
            with (folder / f"{name}.npy").open("wb") as file:
                np.save(file, array, allow_pickle=False)
        for name, part in self.parts.items():
            part.write(folder / name)

    @classmethod
    def load(cls, path: str | Path, *kinds: str) -> "Bundle":
        """Read a saved folder, which must be of one of the given kinds."""
        if not (Path(path) / MANIFEST).is_file():
            raise DistsemError(
                f"{path} is not a saved {kinds[0]} folder. Give the folder that a command "
                "wrote with -o."
            )
        return cls._read(Path(path), kinds)

    def to_bytes(self) -> bytes:
        """The folder as a zip archive, for spaCy's `to_bytes`."""
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            self.write(zipfile.Path(archive))
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes, *kinds: str) -> "Bundle":
        """Read what `to_bytes` made."""
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return cls._read(zipfile.Path(archive), kinds)

    @classmethod
    def _read(cls, folder: Path | zipfile.Path, kinds: tuple[str, ...]) -> "Bundle":
        try:
            manifest = json.loads((folder / MANIFEST).read_bytes())
            if manifest["format_version"] > FORMAT_VERSION:
                raise DistsemError(
                    f"{folder} has format version {manifest['format_version']}, and this release "
                    f"reads up to {FORMAT_VERSION}. Upgrade spacy-distsem."
                )
            if kinds and manifest["kind"] not in kinds:
                raise DistsemError(
                    f"{folder} is a saved {manifest['kind']} folder, where a {kinds[0]} folder "
                    "is needed. Check which folder went with which option."
                )
            arrays = {}
            for name in manifest["arrays"]:
                with (folder / f"{name}.npy").open("rb") as file:
                    arrays[name] = np.load(file, allow_pickle=False)
            parts = {name: cls._read(folder / name, ()) for name in manifest["parts"]}
            return cls(manifest["kind"], manifest["meta"], arrays, parts)
        except DistsemError:
            raise
        except (OSError, ValueError, KeyError, TypeError, EOFError) as error:
            raise DistsemError(
                f"{folder} is damaged or incomplete ({error}). Copy it again, or make it anew."
            ) from None
