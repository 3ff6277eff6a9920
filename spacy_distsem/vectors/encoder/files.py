"""An encoder's files: in a folder, or on the Hugging Face hub at one revision."""

import json
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.outputs import content_hash

TOKENIZER, CONFIG = "tokenizer.json", "config.json"
SAFETENSORS, ONNX = "safetensors", "onnx"
ARCHITECTURES = ("bert", "roberta", "xlm-roberta", "camembert")
_WEIGHTS = {
    SAFETENSORS: ("model.safetensors", "model-*.safetensors"),
    ONNX: ("onnx/model.onnx", "model.onnx", "onnx/*.onnx", "*.onnx"),
}
_NEEDS = (
    f"{TOKENIZER}, and either model.onnx or the {CONFIG} and model.safetensors of a BERT, RoBERTa "
    "or XLM-R model"
)


@dataclass(frozen=True)
class Files:
    """Where an encoder is.

    Attributes:
        weights: Safetensors; or an ONNX graph, and any files that hold its weights.
        revision: The hub's commit, or None for a folder.
    """

    name: str
    folder: Path
    format: str
    weights: tuple[Path, ...]
    revision: str | None

    @property
    def config(self) -> dict[str, Any]:
        return dict(json.loads((self.folder / CONFIG).read_bytes()))

    def description(self) -> dict[str, Any]:
        """How to find it again, and hashes of all that its vectors depend on."""
        others = [TOKENIZER, *[CONFIG] * (self.format == SAFETENSORS)]
        return {
            "name": self.name,
            "format": self.format,
            "revision": self.revision,
            "sha256": content_hash(*self.weights),
            "settings_sha256": content_hash(*(self.folder / name for name in others)),
        }


def find_files(name: str, *, format: str | None = None, revision: str | None = None) -> Files:
    """Look in the folder `name`, or else download. By default safetensors come before ONNX."""
    formats = [format] if format else list(_WEIGHTS)
    if Path(name).exists():
        found = _in_folder(name, Path(name), formats, None)
    else:
        found = _from_hub(name, formats, revision)
    if found is None:
        raise DistsemError(
            f"{name} is not an encoder, or its download was cut short. It needs {_NEEDS}."
        )
    return found


def _in_folder(name: str, folder: Path, formats: list[str], revision: str | None) -> Files | None:
    for format in formats if (folder / TOKENIZER).is_file() else ():
        matches = (sorted(folder.glob(pattern)) for pattern in _WEIGHTS[format])
        weights = next(filter(None, matches), [])
        if weights and format == ONNX:
            data = sorted(weights[0].parent.glob(f"{weights[0].name}?data*"))
            return Files(name, folder, format, (weights[0], *data), revision)
        if weights and _is_known_architecture(folder):
            return Files(name, folder, format, tuple(weights), revision)
    return None


def _is_known_architecture(folder: Path) -> bool:
    try:
        return json.loads((folder / CONFIG).read_bytes())["model_type"] in ARCHITECTURES
    except (OSError, ValueError, KeyError, TypeError):
        return False


def _from_hub(name: str, formats: list[str], revision: str | None) -> Files | None:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError

    try:
        # The hub's cache has a folder for each commit, named after it.
        folder = Path(hf_hub_download(name, TOKENIZER, revision=revision)).parent
        fetch = partial(hf_hub_download, name, revision=folder.name)
        for format in formats:
            with suppress(EntryNotFoundError):
                if format == ONNX:
                    if b"model.onnx_data" in Path(fetch("onnx/model.onnx")).read_bytes():
                        fetch("onnx/model.onnx_data")
                elif fetch(CONFIG) and _is_known_architecture(folder):
                    fetch("model.safetensors")
                if found := _in_folder(name, folder, [format], folder.name):
                    return found
    except Exception as error:  # the hub and its HTTP client share no narrower class
        raise DistsemError(
            f"The encoder {name!r} is not a folder, and could not be downloaded from Hugging Face "
            f"({type(error).__name__}). Check the name and your connection. Or leave out "
            "--encoder to work offline."
        ) from None
    return None
