"""Saved folders of JSON and `.npy`."""

import io
import json
import zipfile
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.outputs import atomic_folder

FORMAT_VERSION = 1
MANIFEST = "distsem.json"
EMPTY = "empty component"


@dataclass(frozen=True)
class Bundle:
    """What a saved folder holds: JSON `meta`, named arrays, and named subfolders."""

    kind: str
    meta: dict[str, Any] = field(default_factory=dict)
    arrays: dict[str, NDArray[Any]] = field(default_factory=dict)
    parts: dict[str, "Bundle"] = field(default_factory=dict)

    def save(self, path: str | Path) -> None:
        """Write the folder, in place of an earlier one of its kind."""
        self.require_room(path)
        with atomic_folder(path) as folder:
            self.write(folder)

    def require_room(self, path: str | Path) -> None:
        """Refuse to replace another kind of saved work."""
        with suppress(OSError, ValueError, KeyError):
            kind = json.loads((Path(path) / MANIFEST).read_bytes())["kind"]
            if kind in (self.kind, EMPTY):
                return
        if (Path(path) / MANIFEST).exists():
            raise DistsemError(f"{path} holds other saved work. Choose another folder.")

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
