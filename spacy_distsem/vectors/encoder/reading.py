"""Opening an encoder, and reading each use in its sentence."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from spacy_distsem.core.coded import Vectors
from spacy_distsem.core.defaults import ENCODER, ENCODER_REVISION, LAYERS
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.progress import track
from spacy_distsem.core.workers import usable_cores
from spacy_distsem.corpus.around import sentences_of
from spacy_distsem.corpus.uses import Uses
from spacy_distsem.language.language import language_for
from spacy_distsem.vectors.encoder.files import ONNX, TOKENIZER, Files, find_files
from spacy_distsem.vectors.encoder.pieces import Splitter

_LIBRARIES = ("onnx", "onnxruntime", "safetensors", "tokenizers", "huggingface_hub")
_WINDOW_PIECES = 126
_BATCH_PIECES = 256
# Saved taggers rest on the vectors that this calibrates, so it must not change.
_SAMPLE = (
    "When the old ferry reached the harbour in 1907, nobody on board could say why it had taken so "
    "long. Prices rose, committees met, and a few patient scholars wrote that words mean what "
    "people use them for."
)


def load_encoder(
    name: str | Path = ENCODER, lang: str | None = None, *, layers: tuple[float, float] = LAYERS
) -> "Encoder":
    """Open a folder, or fetch a model from Hugging Face.

    `layers` are the first and last hidden layer to average, as shares of the depth: (1, 1) is
    the model's own output.
    """
    if name == ENCODER and lang is not None and language_for(lang).encoder != name:
        raise DistsemError(
            f"The default encoder reads only English, and the text is {lang!r}. Name one for that "
            "language after --encoder, or leave the option out."
        )
    return _open(_find(str(Path(name).resolve() if Path(name).exists() else name)), layers)


def restore_encoder(description: dict[str, Any] | None) -> "Encoder | None":
    """The encoder whose `description` was saved, or None for None."""
    if description is None:
        return None
    # Format version 1 may lack all but the name, the layers and the weights' hash.
    files = _find(description["name"], description.get("format", ONNX), description.get("revision"))
    encoder = _open(files, tuple(description["layers"]))
    if not description.items() <= encoder.description.items():
        raise DistsemError(
            f"The encoder {encoder.name} has changed since this tagger was fitted, so its tags "
            "would be wrong. Restore the earlier encoder, or fit the tagger again."
        )
    return encoder


@lru_cache(maxsize=8)
def _find(name: str, format: str | None = None, revision: str | None = None) -> Files:
    if missing := [library for library in _LIBRARIES if not find_spec(library)]:
        raise DistsemError(
            f'An encoder needs {", ".join(missing)}. Run: pip install "spacy-distsem[encoder]"'
        )
    if name == ENCODER:
        format, revision = ONNX, revision or ENCODER_REVISION
    return find_files(name, format=format, revision=revision)


@lru_cache(maxsize=2)
def _open(files: Files, layers: tuple[float, float]) -> "Encoder":
    return Encoder(files, layers)


class Encoder:
    """Gives each use the mean vector of its word pieces, read in its sentence.

    Attributes:
        description: What a tagger saves in order to `restore_encoder` later.
        dim: The length of a vector.
    """

    def __init__(self, files: Files, layers: tuple[float, float]) -> None:
        from spacy_distsem.vectors.encoder.networks import bert_network, onnx_network

        self.name = files.name
        self.description = files.description() | {"layers": list(layers)}
        try:
            self._splitter = Splitter(files.folder / TOKENIZER)
            sample = self._splitter.framed(_SAMPLE)[:_WINDOW_PIECES]
            if files.format == ONNX:
                self._network = onnx_network(files, layers)
            else:
                self._network = bert_network(files, layers, sample)
            self.dim = self._network(np.array([sample[:3]], np.int64)).shape[2]
        except Exception as error:  # these libraries raise plain Exceptions
            raise DistsemError(
                f"{self.name} cannot be read as a text encoder that gives a vector for each token "
                f"({type(error).__name__}: {str(error)[:200]}). Download it again, or name another."
            ) from None

    def __reduce__(self) -> tuple[Any, ...]:
        return restore_encoder, (self.description,)

    def encode(self, uses: Uses, *, threads: int | None = None) -> Vectors:
        """Shape (uses, dim), zero for an empty node. Equal sentences are encoded once."""
        vectors = np.zeros((len(uses), self.dim), np.float32)
        windows = self._windows(uses)
        opening, closing = self._splitter.opening, self._splitter.closing

        def fill(batch: list[bytes]) -> None:
            rows = [[*opening, *np.frombuffer(key, np.int32).tolist(), *closing] for key in batch]
            states = self._network(np.array(rows, np.int64))[:, len(opening) :]
            for key, pieces in zip(batch, states, strict=True):
                for row, start, end in windows[key]:
                    vectors[row] = pieces[start] if end == start + 1 else pieces[start:end].mean(0)

        batches = list(_batches(sorted(windows, key=len)))
        with ThreadPoolExecutor(threads or usable_cores()) as pool:
            for _ in track(pool.map(fill, batches), "Encoding", len(batches)):
                pass
        return vectors

    def _windows(self, uses: Uses) -> dict[bytes, list[tuple[int, int, int]]]:
        """Each distinct window's pieces, with the row, start and end of the uses in it.

        A long sentence is read in windows that overlap by half, and a use takes the one in
        which it is most central.
        """
        rows = np.flatnonzero(uses.end > uses.start)
        if not len(uses := uses.take(rows)):
            return {}
        first, last = uses.sentence_bounds()
        positions, offsets, shift = sentences_of(uses)
        pieces = self._splitter.split(uses.corpus, positions, offsets)
        first, start = (pieces.first[at + shift] for at in (first, uses.start))
        end, last = (pieces.last[at + shift - 1] for at in (uses.end, last))
        stride = _WINDOW_PIECES // 2
        low = first + np.maximum((start + end) // 2 - first - stride // 2, 0) // stride * stride
        low = np.maximum(np.minimum(low, last - _WINDOW_PIECES), first)
        high = np.minimum(low + _WINDOW_PIECES, last)
        spans = [rows, low, high, np.maximum(start, low) - low, np.minimum(end, high) - low]
        windows: dict[bytes, list[tuple[int, int, int]]] = {}
        for row, left, right, begin, stop in np.column_stack(spans).tolist():
            if stop > begin:
                windows.setdefault(pieces.ids[left:right].tobytes(), []).append((row, begin, stop))
        return windows


def _batches(shortest_first: list[bytes]) -> Iterator[list[bytes]]:
    """Windows of one length, so that none is padded."""
    for length, group in groupby(shortest_first, key=lambda key: len(key) // 4):
        keys, size = list(group), max(_BATCH_PIECES // length, 1)
        yield from (keys[first : first + size] for first in range(0, len(keys), size))
