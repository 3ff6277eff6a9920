"""Spaces at four bits a value, which is how the built-in space is stored."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spacy_distsem.core.coded import Vectors
from spacy_distsem.core.storage import Bundle
from spacy_distsem.vectors.space import Space

_KIND = "packed space"
_PACKED = ("vectors", "output_weights")
# The sixteen levels that lose least of a standard normal variable (Max 1960).
_UPPER_LEVELS = np.array([0.1284, 0.3881, 0.6568, 0.9424, 1.2562, 1.6181, 2.0690, 2.7326])
_LEVELS = np.concatenate([-_UPPER_LEVELS[::-1], _UPPER_LEVELS]).astype(np.float32)


def _pack(matrix: Vectors) -> dict[str, NDArray[Any]]:
    """Code each row's difference from the mean row, two values to a byte."""
    mean = matrix.mean(axis=0, dtype=np.float64).astype(np.float32)
    centred = matrix - mean
    lengths = np.linalg.norm(centred, axis=1, keepdims=True)
    standard = centred * np.sqrt(matrix.shape[1]) / np.where(lengths > 0, lengths, 1)
    codes = np.searchsorted((_LEVELS[1:] + _LEVELS[:-1]) / 2, standard).astype(np.uint8)
    scales = lengths / np.linalg.norm(_LEVELS[codes], axis=1, keepdims=True)
    codes = np.pad(codes, [(0, 0), (0, matrix.shape[1] % 2)])
    return {"codes": codes[:, ::2] * 16 + codes[:, 1::2], "scales": scales, "mean": mean}


def _unpack(codes: NDArray[np.uint8], scales: Vectors, mean: Vectors) -> Vectors:
    byte = np.arange(256)
    # Each byte's two floats are fetched as one eight-byte item.
    both = np.stack([_LEVELS[byte // 16], _LEVELS[byte % 16]], axis=1).view(np.int64).ravel()
    matrix = np.empty((len(codes), len(mean)), np.float32)
    for start in range(0, len(codes), 512):  # Blocks stay in the cache.
        rows = slice(start, start + 512)
        levels = both.take(codes[rows]).view(np.float32)[:, : len(mean)]
        np.add(levels * scales[rows], mean, out=matrix[rows])
    return matrix


def save_packed(space: Space, path: str | Path) -> None:
    """Write a space at an eighth of its size. Cosines move by about 0.01."""
    bundle = space.to_bundle()
    parts = {
        name: Bundle("packed matrix", arrays=_pack(bundle.arrays.pop(name)))
        for name in _PACKED
        if name in bundle.arrays
    }
    replace(bundle, kind=_KIND, parts=parts).save(path)


def load_packed(path: str | Path) -> Space:
    """Read what `save_packed` wrote."""
    bundle = Bundle.load(path, _KIND)
    unpacked = {name: _unpack(**part.arrays) for name, part in bundle.parts.items()}
    return Space.from_bundle(replace(bundle, arrays=bundle.arrays | unpacked))
