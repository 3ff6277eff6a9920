"""Token vectors from a Hugging Face encoder in ONNX form."""

import hashlib
import os
import re
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from spacy_distsem.core.coded import Coded, Ids, Positions, Vectors, offsets_of, ranges
from spacy_distsem.core.defaults import ENCODER, LAYERS
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.progress import track
from spacy_distsem.corpus.around import sentences_of
from spacy_distsem.corpus.uses import Uses
from spacy_distsem.language.language import language_for

if TYPE_CHECKING:
    from onnx import GraphProto

_LIBRARIES = ("onnx", "onnxruntime", "tokenizers", "huggingface_hub")
_MODEL_FILES = ("onnx/model.onnx", "model.onnx", "onnx/*.onnx", "*.onnx")
_LAYER_END = re.compile(r"layer\.(\d+)/(?:output/LayerNorm|output_layer_norm)/")
_WINDOW_PIECES = 126
_BATCH_PIECES = 512


def load_encoder(
    name: str | Path = ENCODER, lang: str | None = None, *, layers: tuple[float, float] = LAYERS
) -> "Encoder":
    """Open a folder with `tokenizer.json` and an `.onnx` file, or fetch a Hugging Face model.

    `layers` are the first and last hidden layer to average, as shares of the depth: (1, 1) is
    the model's own output. That is also what an architecture unlike BERT's always gives.
    """
    if name == ENCODER and lang is not None and language_for(lang).encoder != name:
        raise DistsemError(
            f"The default encoder reads only English, and the text is {lang!r}. Name one for that "
            "language after --encoder, or leave the option out."
        )
    if missing := [library for library in _LIBRARIES if not find_spec(library)]:
        raise DistsemError(
            f'An encoder needs {", ".join(missing)}. Run: pip install "spacy-distsem[encoder]"'
        )
    return _open(str(Path(name).resolve() if Path(name).exists() else name), layers)


def restore_encoder(description: dict[str, Any] | None) -> "Encoder | None":
    """The encoder whose `description` was saved, or None for None."""
    if description is None:
        return None
    encoder = load_encoder(description["name"], layers=tuple(description["layers"]))
    if encoder.description["sha256"] != description["sha256"]:
        raise DistsemError(
            f"The encoder {encoder.name} has changed since this tagger was fitted, so its tags "
            "would be wrong. Restore the earlier encoder, or fit the tagger again."
        )
    return encoder


@lru_cache(maxsize=2)
def _open(name: str, layers: tuple[float, float]) -> "Encoder":
    return Encoder(name, *(_find(Path(name)) if Path(name).exists() else _fetch(name)), layers)


def _find(folder: Path) -> tuple[Path, Path]:
    models = [path for pattern in _MODEL_FILES for path in sorted(folder.glob(pattern))]
    if not models or not (folder / "tokenizer.json").is_file():
        raise DistsemError(
            f"{folder} is not an encoder. Give a folder that holds tokenizer.json and model.onnx."
        )
    return models[0], folder / "tokenizer.json"


def _fetch(name: str) -> tuple[Path, Path]:
    from huggingface_hub import hf_hub_download

    try:
        tokenizer = hf_hub_download(name, "tokenizer.json")
        return Path(hf_hub_download(name, _MODEL_FILES[0])), Path(tokenizer)
    except Exception as error:  # the hub and its HTTP client share no narrower class
        raise DistsemError(
            f"The encoder {name!r} is not a folder, and could not be downloaded from Hugging Face "
            f"({type(error).__name__}). Check the name and your connection; the model must have "
            f"{_MODEL_FILES[0]}, as {ENCODER} does. Or leave out --encoder to work offline."
        ) from None


def _splitter(file: Path) -> Callable[[str, bool], list[int]]:
    """From a text, and whether to frame it as a sentence, to its pieces. "[SEP]" stays text."""
    from tokenizers import Tokenizer

    tokenizer: Any = Tokenizer.from_file(str(file))
    if hasattr(tokenizer, "compile"):
        tokenizer.padding = tokenizer.truncation = None
        encode = partial(tokenizer.compile().encode, encode_special_tokens=True)
    else:  # before tokenizers 1.0, which transformers holds back
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True
        encode = tokenizer.encode
    return lambda text, framed: encode(text, add_special_tokens=framed).ids


class Encoder:
    """Gives each use the mean vector of its word pieces, read in its sentence.

    Attributes:
        description: What a tagger saves in order to `restore_encoder` later.
        dim: The length of a vector.
    """

    def __init__(
        self, name: str, model_file: Path, tokenizer_file: Path, layers: tuple[float, float]
    ) -> None:
        import onnx
        import onnxruntime

        self.name = name
        with model_file.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        self.description = {"name": name, "layers": list(layers), "sha256": digest}
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # batches run side by side instead
        options.log_severity_level = 4
        try:
            self._split = _splitter(tokenizer_file)
            model = onnx.load(model_file)
            _keep_layers(model.graph, layers)
            self._session = onnxruntime.InferenceSession(model.SerializeToString(), options)
            (word,) = self._pieces(["a"])
            framed = self._split(" a", True)
            at = framed.index(word[0])
            self._opening, self._closing = framed[:at], framed[at + len(word) :]
            _, _, self.dim = self._run([np.array(word, np.int32)]).shape
        except Exception as error:  # these libraries raise plain Exceptions
            raise DistsemError(
                f"{name} cannot be read as a text encoder that gives a vector for each token "
                f"({str(error)[:200]}). Download it again, or use {ENCODER}."
            ) from None
        # Dynamic quantisation scales a batch as a whole, so a sentence's vectors would depend on
        # its batch-mates (by 16% for MiniLM).
        alone = any(node.op_type.startswith("DynamicQuantize") for node in model.graph.node)
        self._batch_pieces = 0 if alone else _BATCH_PIECES

    def __reduce__(self) -> tuple[Any, ...]:
        return restore_encoder, (self.description,)

    def encode(self, uses: Uses, *, threads: int | None = None) -> Vectors:
        """Shape (uses, dim), zero for an empty node. Equal sentences are encoded once."""
        vectors = np.zeros((len(uses), self.dim), np.float32)
        windows = self._windows(uses)

        def fill(batch: list[bytes]) -> None:
            states = self._run([np.frombuffer(key, np.int32) for key in batch])
            for key, pieces in zip(batch, states, strict=True):
                for row, start, end in windows[key]:
                    vectors[row] = pieces[start] if end == start + 1 else pieces[start:end].mean(0)

        batches = list(self._batches(sorted(windows, key=len)))
        with ThreadPoolExecutor(threads or os.cpu_count()) as pool:
            for _ in track(pool.map(fill, batches), "Encoding", len(batches)):
                pass
        return vectors

    def _pieces(self, words: list[str]) -> list[list[int]]:
        # Word by word, so that pieces align with tokens by construction.
        return [self._split(f" {word}", False) for word in words]

    def _piece_ids(self, tokens: Coded) -> tuple[Ids, Positions]:
        """The tokens' pieces in a row, and where each token's start."""
        pieces = self._pieces(tokens.values)
        type_offsets = offsets_of([len(each) for each in pieces])
        flat = np.array([piece for each in pieces for piece in each], np.int32)
        lengths = np.diff(type_offsets)[tokens.ids]
        return flat[ranges(type_offsets[tokens.ids], lengths)], offsets_of(lengths)

    def _windows(self, uses: Uses) -> dict[bytes, list[tuple[int, int, int]]]:
        """Each distinct window's pieces, with the row, start and end of the uses in it.

        A long sentence is read in windows that overlap by half, and a use takes the one in
        which it is most central.
        """
        first, last = uses.sentence_bounds()
        positions, _, shift = sentences_of(uses)
        ids, offsets = self._piece_ids(uses.corpus.tokens.take(positions))
        first, start, end, last = (
            offsets[at + shift] for at in (first, uses.start, uses.end, last)
        )
        stride = _WINDOW_PIECES // 2
        low = first + np.maximum((start + end) // 2 - first - stride // 2, 0) // stride * stride
        low = np.maximum(np.minimum(low, last - _WINDOW_PIECES), first)
        high = np.minimum(low + _WINDOW_PIECES, last)
        spans = np.stack([low, high, np.maximum(start, low) - low, np.minimum(end, high) - low], 1)
        windows: dict[bytes, list[tuple[int, int, int]]] = {}
        for row, (left, right, begin, stop) in enumerate(spans.tolist()):
            if stop > begin:
                windows.setdefault(ids[left:right].tobytes(), []).append((row, begin, stop))
        return windows

    def _batches(self, shortest_first: list[bytes]) -> Iterator[list[bytes]]:
        batch: list[bytes] = []
        for key in shortest_first:
            if batch and (len(batch) + 1) * (len(key) // 4) > self._batch_pieces:
                yield batch
                batch = []
            batch.append(key)
        if batch:
            yield batch

    def _run(self, windows: list[Ids]) -> Vectors:
        """Shape (windows, pieces, dim), counting pieces from each window's first."""
        rows = [[*self._opening, *window.tolist(), *self._closing] for window in windows]
        lengths = np.array([len(row) for row in rows])
        mask = np.arange(lengths.max()) < lengths[:, None]
        ids = np.zeros(mask.shape, np.int64)
        ids[mask] = np.concatenate(rows)
        feed: dict[str, NDArray[np.int64]] = {
            "input_ids": ids,
            "attention_mask": mask.astype(np.int64),
            "token_type_ids": np.zeros_like(ids),
        }
        wanted = {given.name: feed[given.name] for given in self._session.get_inputs()}
        states: Vectors = np.mean(self._session.run(None, wanted), axis=0, dtype=np.float32)
        return states[:, len(self._opening) :]


def _keep_layers(graph: "GraphProto", layers: tuple[float, float]) -> None:
    """Make the chosen hidden layers the graph's outputs, and drop what comes after them."""
    ends = {
        int(match[1]): position
        for position, node in enumerate(graph.node)
        if node.op_type in ("Add", "LayerNormalization") and (match := _LAYER_END.search(node.name))
    }
    if not ends:
        del graph.output[1:]
        return
    low, high = (max(round(share * len(ends)), 1) for share in layers)
    kept = list(ends.values())[low - 1 : high]
    del graph.output[:]
    for position in kept:
        graph.output.add().name = graph.node[position].output[0]
    del graph.node[kept[-1] + 1 :]
