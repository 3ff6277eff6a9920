"""Whatever `--space` names, as a `Space`."""

import bz2
import gzip
import lzma
import zlib
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from spacy_distsem.core.defaults import SPACE
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.storage import MANIFEST, Bundle
from spacy_distsem.core.wording import counted
from spacy_distsem.vectors import conversion
from spacy_distsem.vectors.files import read_vectors
from spacy_distsem.vectors.health import require_sound, zero_rows
from spacy_distsem.vectors.packed import load_packed
from spacy_distsem.vectors.space import Space

SpaceSource: TypeAlias = Space | str | Path

BUILT_IN = Path(__file__).parent.parent / "data" / "en"

_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_FASTTEXT = (793712314).to_bytes(4, "little")
_PICKLES = (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05")


def load_space(source: SpaceSource) -> Space:
    """Load a space folder, `en`, a word2vec, GloVe or fastText file, or a spaCy pipeline.

    gensim's `KeyedVectors` are converted. A word whose vector is zero is left out, so that it is
    reported as unknown. A space that is unfit for any use is refused.
    """
    space = read_space(source)
    if is_built_in(source):
        return space
    require_sound(space)
    if len(zero := zero_rows(space)):
        return take_rows(space, np.setdiff1d(np.arange(len(space)), zero))
    return space


def read_space(source: SpaceSource) -> Space:
    """`load_space` without its checks, for reporting on a space as it is."""
    if isinstance(source, Space):
        return source
    if not isinstance(source, str | Path):
        if not hasattr(source, "index_to_key"):
            raise DistsemError(
                f"A {type(source).__name__} is not a space. Give a path, a Space (a result's "
                "`.value`) or gensim's KeyedVectors (a model's `.wv`)."
            )
        return conversion.from_gensim(source)
    if is_built_in(source):
        return _english()
    path = Path(source).expanduser()
    if path.is_file():
        return _read_file(path)
    if (path / MANIFEST).is_file():
        return Space.from_bundle(Bundle.load(path, "space"))
    if folder := conversion.pipeline_folder(path):
        return conversion.read_pipeline(folder, source)
    problem = f"The folder {source} holds no space" if path.is_dir() else f"There is no {source}"
    raise DistsemError(
        f"{problem}. A space is `en`, a folder that `distsem train` wrote, a word2vec, GloVe or "
        "fastText file, or an installed spaCy pipeline."
    )


def is_built_in(source: SpaceSource) -> bool:
    """Whether `source` means the built-in space. A folder of that name is `./en`."""
    return isinstance(source, str) and source == SPACE


def take_rows(space: Space, rows: np.typing.NDArray[np.integer]) -> Space:
    """The space with only these words."""
    return replace(
        space,
        words=[space.words[row] for row in rows.tolist()],
        vectors=space.vectors[rows],
        counts=None if space.counts is None else space.counts[rows],
        output_weights=None if space.output_weights is None else space.output_weights[rows],
    )


@cache
def _english() -> Space:
    return load_packed(BUILT_IN)


def _noting_homographs(space: Space, path: Path) -> Space:
    if several := [rows for rows in space.untagged.values() if rows[1:]]:
        first, second = (space.words[row] for row in several[0][:2])
        space.meta.setdefault("skipped", []).append(
            f"{path.name} has several vectors for {counted(len(several), 'word')}, such as {first} "
            f"and {second}. A word that is given without its part of speech gets the first."
        )
    return space


def _read_file(path: Path) -> Space:
    try:
        with _OPENERS.get(path.suffix.lower(), open)(path, "rb") as stream:
            start = stream.peek(4)[:4]
            if start.startswith(_PICKLES):
                raise DistsemError(
                    f"{path} is a pickle, as gensim's own files are, and opening one can run any "
                    "code. If you trust it, load it with gensim and write it out with "
                    "`save_word2vec_format`."
                )
            if start == b"PK\3\4":
                raise DistsemError(f"{path} is a zip archive. Unpack it, and give the vector file.")
            # Early fastText models have no mark, and start with their dimension.
            if start == _FASTTEXT or (path.suffix == ".bin" and start.endswith(b"\0\0")):
                return conversion.read_fasttext(path)
            return _noting_homographs(read_vectors(stream, path), path)
    except (EOFError, zlib.error, lzma.LZMAError, gzip.BadGzipFile) as error:
        raise DistsemError(f"{path} cannot be unpacked ({error}). Get the file again.") from None
