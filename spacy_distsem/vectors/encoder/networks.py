"""Running an encoder's layers: our own graph from safetensors, or someone's export to ONNX."""

import re
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
import onnx
import onnxruntime
from numpy.typing import NDArray

from spacy_distsem.core.coded import Vectors
from spacy_distsem.vectors.encoder import bert
from spacy_distsem.vectors.encoder.files import Files

Network: TypeAlias = Callable[[NDArray[np.int64]], Vectors]
"""From the pieces of sentences of one length to their states: (sentences, pieces, dim)."""

_LAYER_END = re.compile(r"layer\.(\d+)/(?:output/LayerNorm|output_layer_norm)/")
_PREDICTIONS = re.compile(r"logit|prob|score|pool|sentence", re.IGNORECASE)


def bert_network(files: Files, layers: tuple[float, float], sample: list[int]) -> Network:
    """`sample` is the pieces of some text, which shows how large each dimension tends to be."""
    config, weights = files.config, bert.read_weights(files)
    low, high = _layer_numbers(layers, config["num_hidden_layers"])
    embed = bert.Embeddings(config, weights)
    rough = _session(bert.build_graph(config, weights, high)).run(None, embed(np.array([sample])))
    session = _session(bert.build_graph(config, weights, high, [each[0] for each in rough]))
    wanted = [output.name for output in session.get_outputs()[2 * low :: 2]]
    return lambda ids: np.mean(session.run(wanted, embed(ids)), axis=0, dtype=np.float32)


def onnx_network(files: Files, layers: tuple[float, float]) -> Network:
    """An architecture unlike BERT's gives its own output, whatever the `layers`."""
    model = onnx.load(files.weights[0], load_external_data=False)
    _load_beside(model, files)
    _keep_layers(model.graph, layers)
    session = _session(model)
    # Dynamic quantisation scales a batch as a whole, so a sentence's vectors would depend on its
    # batch-mates (by 16% for MiniLM).
    alone = any(node.op_type.startswith("DynamicQuantize") for node in model.graph.node)

    def run(ids: NDArray[np.int64]) -> Vectors:
        if alone and len(ids) > 1:
            return np.concatenate([run(row[None]) for row in ids])
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
        outputs = session.run(None, {each.name: feed[each.name] for each in session.get_inputs()})
        states: Vectors = np.mean(outputs, axis=0, dtype=np.float32)
        if states.ndim != 3 or states.shape[:2] != ids.shape:
            raise ValueError("its output is not a vector for each piece")
        return states

    return run


def _load_beside(model: onnx.ModelProto, files: Files) -> None:
    """Weights in files of their own. In the hub's cache those are links, which onnx refuses."""
    data = {path.name: path for path in files.weights[1:]}
    for tensor in filter(onnx.external_data_helper.uses_external_data, model.graph.initializer):
        place = onnx.external_data_helper.ExternalDataInfo(tensor)
        with data[place.location].open("rb") as file:
            file.seek(place.offset or 0)
            tensor.raw_data = file.read(place.length or -1)
        tensor.data_location = onnx.TensorProto.DEFAULT
        del tensor.external_data[:]


def _session(model: onnx.ModelProto) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # batches run side by side instead
    options.log_severity_level = 4
    # Or else eight-bit products overflow on processors without VNNI.
    options.add_session_config_entry("session.x64quantprecision", "1")
    # That fused step takes many times as long as its parts.
    return onnxruntime.InferenceSession(
        model.SerializeToString(), options, disabled_optimizers=["SkipLayerNormFusion"]
    )


def _layer_numbers(layers: tuple[float, float], depth: int) -> tuple[int, int]:
    return max(round(layers[0] * depth), 1), max(round(layers[1] * depth), 1)


def _keep_layers(graph: onnx.GraphProto, layers: tuple[float, float]) -> None:
    """Make the chosen hidden layers the graph's outputs, and drop what comes after them."""
    ends = {
        int(match[1]): position
        for position, node in enumerate(graph.node)
        if node.op_type in ("Add", "LayerNormalization") and (match := _LAYER_END.search(node.name))
    }
    if ends:
        low, high = _layer_numbers(layers, len(ends))
        kept = list(ends.values())[low - 1 : high]
        names = [graph.node[position].output[0] for position in kept]
        del graph.node[kept[-1] + 1 :]
    else:
        names = [each.name for each in graph.output if not _PREDICTIONS.search(each.name)][:1]
    if not names:
        raise ValueError("it gives only predictions, and no hidden states")
    del graph.output[:]
    for name in names:
        graph.output.add().name = name
