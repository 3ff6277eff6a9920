"""The graph of a BERT, RoBERTa or XLM-R encoder, built from its safetensors.

Its linear layers multiply in eight bits, which is about three times as fast.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

from spacy_distsem.core.coded import Vectors
from spacy_distsem.vectors.encoder.files import Files

_INPUT = "embeddings"
_CONTRIB = "com.microsoft"
_STEP, _ZERO = np.float32(1 / 127), np.uint8(128)
_PREFIX = re.compile(r"^.*?(?=embeddings\.|encoder\.layer\.)")
_ACTIVATIONS = {"gelu": "none", "gelu_new": "tanh", "gelu_pytorch_tanh": "tanh"}


def read_weights(files: Files) -> dict[str, NDArray[Any]]:
    """By their names in a bare encoder. Early models call a norm's weights gamma and beta."""
    weights = {}
    for path in files.weights:
        for name, array in load_file(path).items():
            name = _PREFIX.sub("", name, count=1)
            weights[name.replace(".gamma", ".weight").replace(".beta", ".bias")] = array
    return weights


class Embeddings:
    """The first step, kept out of the graph, where a large vocabulary would be copied twice."""

    def __init__(self, config: Mapping[str, Any], weights: Mapping[str, NDArray[Any]]) -> None:
        self._words, places, types = (
            weights[f"embeddings.{kind}_embeddings.weight"]
            for kind in ("word", "position", "token_type")
        )
        first = 0 if config["model_type"] == "bert" else config.get("pad_token_id", 1) + 1
        self._places = places[first:].astype(np.float32) + types[0].astype(np.float32)

    def __call__(self, ids: NDArray[np.int64]) -> dict[str, Vectors]:
        return {_INPUT: self._words[ids].astype(np.float32) + self._places[: ids.shape[1]]}


def build_graph(
    config: Mapping[str, Any],
    weights: Mapping[str, NDArray[Any]],
    depth: int,
    sample: Sequence[Vectors] | None = None,
) -> ModelProto:
    """From the embeddings of sentences of one length to every norm's result, up to `depth` layers.

    Output 0 is the normed embeddings, and output `2 * n` the result of layer `n`.

    Args:
        sample: Those outputs for some text, which make the graph more exact.
    """
    if config.get("position_embedding_type", "absolute") != "absolute" or config.get("is_decoder"):
        raise ValueError("it is not a plain encoder with absolute positions")
    graph = _Graph(config, weights, sample)
    states = graph.norm("embeddings.LayerNorm", _INPUT)
    for number in range(depth):
        states = graph.layer(f"encoder.layer.{number}", states)
    shape = ["sentences", "pieces", config["hidden_size"]]
    given, *made = (
        helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)
        for name in (_INPUT, *graph.normed)
    )
    return helper.make_model(
        helper.make_graph(graph.nodes, "encoder", [given], made, graph.constants),
        opset_imports=[helper.make_opsetid("", 20), helper.make_opsetid(_CONTRIB, 1)],
        ir_version=9,
    )


class _Graph:
    """Each method adds nodes, and returns the name of their result."""

    def __init__(
        self,
        config: Mapping[str, Any],
        weights: Mapping[str, NDArray[Any]],
        sample: Sequence[Vectors] | None,
    ) -> None:
        self._config, self._weights, self._sample = config, weights, sample
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []
        self.normed: list[str] = []

    def layer(self, name: str, states: str) -> str:
        parts = [f"{name}.attention.self.{part}" for part in ("query", "key", "value")]
        attended = self._add(
            f"{_CONTRIB}:MultiHeadAttention",
            *self._linear(states, *parts),
            num_heads=self._config["num_attention_heads"],
        )
        states = self._rejoin(f"{name}.attention.output", attended, states)
        expanded = self._add(
            "Gelu",
            *self._linear(states, f"{name}.intermediate.dense"),
            approximate=_ACTIVATIONS[self._config["hidden_act"]],
        )
        return self._rejoin(f"{name}.output", expanded, states)

    def norm(self, name: str, states: str) -> str:
        epsilon = float(self._config.get("layer_norm_eps", 1e-12))
        inputs = states, *self._weight_and_bias(name)
        self.normed.append(self._add("LayerNormalization", *inputs, epsilon=epsilon))
        return self.normed[-1]

    def _rejoin(self, name: str, branch: str, states: str) -> str:
        summed = self._add("Add", *self._linear(branch, f"{name}.dense"), states)
        return self.norm(f"{name}.LayerNorm", summed)

    def _linear(self, states: str, *names: str) -> list[str]:
        """The results of linear layers that have the same input."""
        layers = list(map(self._weight_and_bias, names))
        if self._sample is not None and states in self.normed:
            # A few dimensions are far larger than the rest, and would use up all eight bits. Part
            # of their size moves into the weights, as in SmoothQuant (Xiao et al. 2023).
            seen = self._sample[self.normed.index(states)]
            mean = np.median(seen, axis=0)
            spread = np.sqrt(np.abs(seen - mean).mean(axis=0).clip(1e-3))
            states = self._add("Mul", self._add("Sub", states, mean), 1 / spread)
            layers = [(weight * spread, bias + weight @ mean) for weight, bias in layers]
        whole, sizes = self._rounded(states)
        results = []
        for weight, bias in layers:
            steps = np.abs(weight).max(axis=1).clip(1e-12) / 127
            factors = whole, np.rint(weight / steps[:, None]).astype(np.int8).T
            product = self._add(f"{_CONTRIB}:MatMulIntegerToFloat", *factors, _STEP, steps, _ZERO)
            results.append(self._add("Add", self._add("Mul", product, sizes), bias))
        return results

    def _rounded(self, states: str) -> tuple[str, str]:
        """Each piece's vector in eight bits, on a scale of its own, so that no other affects it."""
        last = np.array([-1])
        high, low = self._add("ReduceMax", states, last), self._add("ReduceMin", states, last)
        sizes = self._add("Max", high, self._add("Neg", low), np.float32(1e-9))
        scaled = self._add("Mul", states, self._add("Reciprocal", sizes))
        return self._add("QuantizeLinear", scaled, _STEP, _ZERO), sizes

    def _weight_and_bias(self, name: str) -> tuple[Vectors, Vectors]:
        weight, bias = (self._weights[f"{name}.{part}"] for part in ("weight", "bias"))
        return weight.astype(np.float32, copy=False), bias.astype(np.float32, copy=False)

    def _add(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """An input is the name of an earlier result, or an array."""
        domain, _, operator = operator.rpartition(":")
        result = f"{operator}_{len(self.nodes)}"
        names = [x if isinstance(x, str) else f"{result}_{n}" for n, x in enumerate(inputs)]
        self.constants += [
            numpy_helper.from_array(np.asarray(given), name)
            for given, name in zip(inputs, names, strict=True)
            if not isinstance(given, str)
        ]
        self.nodes.append(helper.make_node(operator, names, [result], domain=domain, **attributes))
        return result
