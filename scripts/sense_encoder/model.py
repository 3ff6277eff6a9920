"""A frozen BERT, RoBERTa or XLM-R with a low-rank change to its upper layers."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from data import Sentence
from huggingface_hub import snapshot_download
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModel

ARCHITECTURES = ("bert", "roberta", "xlm-roberta")
BASE_FILES = ["config.json", "model.safetensors", "tokenizer.json"]
MAX_PIECES = 128
# oneDNN compiles and keeps a kernel for each shape, so packed batches come in few lengths.
PACKING_STEP = 64


@dataclass(frozen=True)
class Pieces:
    """Tokenised sentences.

    Attributes:
        ids: (sentences, longest), padded on the right.
        present: Like `ids`, false for padding.
        pooling: (uses, pieces present); each row averages the pieces of one use.
    """

    ids: Tensor
    present: Tensor
    pooling: Tensor


class LowRankLinear(nn.Module):
    """A frozen linear layer whose weight has `up @ down` added to it."""

    def __init__(self, frozen: nn.Linear, rank: int) -> None:
        super().__init__()
        self.frozen = frozen
        self.down = nn.Parameter(torch.randn(rank, frozen.in_features) / frozen.in_features**0.5)
        self.up = nn.Parameter(torch.zeros(frozen.out_features, rank))

    def forward(self, states: Tensor) -> Tensor:
        return self.frozen(states).addmm_(
            functional.linear(states, self.down.to(states.dtype)), self.up.to(states.dtype).T
        )


class SenseEncoder(nn.Module):
    """Gives each use the mean of its pieces in the last layer kept."""

    def __init__(self, base: str, revision: str | None = None, layers: int | None = None) -> None:
        super().__init__()
        folder = Path(snapshot_download(base, revision=revision, allow_patterns=BASE_FILES))
        self.base, self.revision = base, folder.name
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(MAX_PIECES)
        self.network = AutoModel.from_pretrained(folder, dtype=torch.float32)
        self.network.eval().requires_grad_(False)
        if (kind := self.network.config.model_type) not in ARCHITECTURES:
            raise ValueError(f"{base} is a {kind} model, not one of {', '.join(ARCHITECTURES)}")
        self.network.encoder.layer = self.layers = self.network.encoder.layer[:layers]
        self.precision = torch.float32
        self.width = self.network.config.hidden_size

    @property
    def mask_id(self) -> int:
        vocabulary = self.tokenizer.get_vocab()
        return vocabulary.get("[MASK]") or vocabulary["<mask>"]

    def halve_precision(self) -> "SenseEncoder":
        """Multiply in bfloat16. Sums between layers stay in float32."""
        self.precision = torch.bfloat16
        for module in self.layers.modules():
            if isinstance(module, nn.Linear):
                module.bfloat16()
        return self

    def adapt(self, trained_layers: int, rank: int) -> None:
        for layer in self.layers[-trained_layers:]:
            for name, module in list(layer.named_modules()):
                if isinstance(module, nn.Linear):
                    layer.set_submodule(name, LowRankLinear(module, rank))
        self.layers[-1].output.LayerNorm.requires_grad_(True)

    @torch.no_grad()
    def standardise(self, sample: list[Sentence]) -> np.ndarray:
        """Centre and scale the output on a sample, and return the sample's new vectors.

        Otherwise a few large dimensions would decide every cosine.
        """
        vectors = torch.from_numpy(self.encode(sample))
        norm = self.layers[-1].output.LayerNorm
        norm.weight /= vectors.std(0)
        norm.bias.sub_(vectors.mean(0)).div_(vectors.std(0))
        return ((vectors - vectors.mean(0)) / vectors.std(0)).numpy()

    def change(self) -> dict[str, np.ndarray]:
        """Return what was trained, under the names that `merge` reads."""
        return {
            name: weight.detach().numpy().astype(np.float16)
            for name, weight in self.network.named_parameters()
            if weight.requires_grad
        }

    @torch.no_grad()
    def merge(self, change: dict[str, np.ndarray]) -> None:
        """Apply an exported change to the untouched base."""
        for name, weight in self.network.named_parameters():
            module = name.removesuffix(".weight")
            if name in change:
                weight.copy_(torch.from_numpy(change[name]))
            elif f"{module}.up" in change:
                up, down = (change[f"{module}.{part}"].astype("float32") for part in ("up", "down"))
                weight += torch.from_numpy(up @ down)

    def tokenise(self, sentences: list[Sentence]) -> Pieces:
        encodings = self.tokenizer.encode_batch([sentence.text for sentence in sentences])
        ids = [torch.tensor(encoding.ids) for encoding in encodings]
        lengths = torch.tensor([len(row) for row in ids])
        pooling = np.zeros((sum(len(uses) for _, uses in sentences), lengths.sum()), np.float32)
        row = first = 0
        for sentence, encoding in zip(sentences, encodings, strict=True):
            starts, ends = np.array(encoding.offsets).T
            for use in sentence.uses:
                inside = (starts < use.end) & (ends > use.start)
                pooling[row, first : first + len(inside)] = inside / max(1, inside.sum())
                row += 1
            first += len(starts)
        padding = self.network.config.pad_token_id
        return Pieces(
            nn.utils.rnn.pad_sequence(ids, batch_first=True, padding_value=padding),
            torch.arange(lengths.max()) < lengths[:, None],
            torch.from_numpy(pooling),
        )

    def forward(self, pieces: Pieces) -> Tensor:
        """Return (uses, width). Only attention sees padding, which is half of a mixed batch."""
        places = pieces.present.flatten().nonzero()[:, 0]
        states = self.network.embeddings(input_ids=pieces.ids).flatten(0, 1)[places]
        states = functional.pad(states, (0, 0, 0, -len(places) % PACKING_STEP))
        for layer in self.layers:
            attended = self.attend(layer.attention.self, states.to(self.precision), pieces.present)
            output = layer.attention.output
            states = output.LayerNorm(states + output.dense(attended))
            expanded = layer.intermediate(states.to(self.precision))
            states = layer.output.LayerNorm(states + layer.output.dense(expanded))
        return pieces.pooling @ states[: len(places)]

    def attend(self, attention: nn.Module, states: Tensor, present: Tensor) -> Tensor:
        sources = present.flatten().cumsum(0) - 1
        places = present.flatten().nonzero()[:, 0]
        shape = (*present.shape, self.network.config.num_attention_heads, -1)
        query, key, value = (
            project(states).index_select(0, sources).view(shape).transpose(1, 2).float()
            for project in (attention.query, attention.key, attention.value)
        )
        mixed = functional.scaled_dot_product_attention(query, key, value, present[:, None, None])
        packed = mixed.to(states.dtype).transpose(1, 2).reshape(-1, self.width)
        return packed.index_select(0, functional.pad(places, (0, len(states) - len(places))))

    @torch.no_grad()
    def encode(self, sentences: list[Sentence]) -> np.ndarray:
        """Return (uses, width), in the order of the sentences and of their uses."""
        order = np.argsort([len(sentence.text) for sentence in sentences])
        vectors = {}
        for rows in np.array_split(order, 1 + len(order) // 32):
            batch = [sentences[row] for row in rows]
            encoded = self(self.tokenise(batch)).split([len(uses) for _, uses in batch])
            vectors.update(zip(rows, encoded, strict=True))
        return torch.cat([vectors[row] for row in range(len(sentences))]).numpy()
