import hashlib
import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
from huggingface_hub import hf_hub_download

from spacy_distsem.core.defaults import ENCODER
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.corpus.corpus import encode
from spacy_distsem.corpus.document import Document
from spacy_distsem.corpus.uses import uses_at, uses_from_rows
from spacy_distsem.tables.concordance import Concordance
from spacy_distsem.vectors.encoder.reading import load_encoder, restore_encoder

# Random models, made by `benchmarks/encoder.py --reference`.
TINY = Path(__file__).parent / "encoders"
ROWS = [
    ("It was a", "cold", "day."),
    ("She wore an", "unfashionably long", "coat, as her grandmother always had."),
    ("", "", "nothing"),
    ("", "naïve", ""),
]


def uses(rows):
    left, node, right = map(list, zip(*rows, strict=True))
    return uses_from_rows(Concordance(left=left, node=node, right=right, pos=None, lemma=None))


@pytest.fixture(scope="module")
def quantised(tmp_path_factory):
    folder = tmp_path_factory.mktemp("encoder")
    for name in ("onnx/model_quantized.onnx", "tokenizer.json"):
        (folder / Path(name).name).write_bytes(Path(hf_hub_download(ENCODER, name)).read_bytes())
    return folder


def test_pieces_align_with_the_plain_model(quantised):
    vocabulary = json.loads((quantised / "tokenizer.json").read_bytes())["model"]["vocab"]
    pieces = (
        "[CLS] she wore an un ##fa ##shi ##ona ##bly long coat , as her grandmother always had . "
        "[SEP]"
    ).split()
    ids = np.array([[vocabulary[piece] for piece in pieces]])
    feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
    states = onnxruntime.InferenceSession(quantised / "model_quantized.onnx").run(None, feed)[0][0]
    start, end = pieces.index("un"), pieces.index("coat")
    vectors = load_encoder(quantised, layers=(1, 1)).encode(uses(ROWS))
    np.testing.assert_allclose(vectors[1], states[start:end].mean(0), atol=1e-4)
    assert not vectors[2].any()


def test_a_vector_does_not_depend_on_its_batch():
    encoder = load_encoder()
    alone = [encoder.encode(uses([row]))[0] for row in ROWS]
    np.testing.assert_allclose(encoder.encode(uses(ROWS)), alone, atol=1e-4)


def test_a_node_deep_in_a_long_sentence_is_found():
    filler = "and then some more words " * 150
    rows = [(filler, "giraffe", filler), (filler, "giraffe", ""), ("", "giraffe", ""), ROWS[0]]
    similarity = np.corrcoef(load_encoder().encode(uses(rows)))[2]
    assert min(similarity[:2]) > 0.6 > similarity[3]


def test_restoring_checks_the_model():
    encoder = load_encoder()
    assert pickle.loads(pickle.dumps(encoder)) is encoder  # as spaCy's worker processes do
    with pytest.raises(DistsemError, match="has changed"):
        restore_encoder(encoder.description | {"sha256": "0"})


def test_unusable_encoders_are_explained(tmp_path):
    with pytest.raises(DistsemError, match="could not be downloaded"):
        load_encoder("no such model")
    with pytest.raises(DistsemError, match=r"needs tokenizer\.json"):
        load_encoder(tmp_path)
    for name in ("tokenizer.json", "model.onnx"):
        (tmp_path / name).write_text("cut short")
    with pytest.raises(DistsemError, match="cannot be read"):
        load_encoder(tmp_path)


def cosines(first, second):
    return (first * second).sum(1) / np.linalg.norm(first, axis=1) / np.linalg.norm(second, axis=1)


@pytest.mark.parametrize("kind", ["bert", "roberta", "xlm-roberta"])
def test_safetensors_give_the_vectors_of_transformers(kind):
    expected = json.loads((TINY / kind / "expected.json").read_text())
    corpus = encode([Document("", expected["text"])], "en")
    every = np.arange(len(corpus))
    starts, ends = np.array(expected["offsets"]).T
    states = np.array(expected["states"])
    spans = zip(corpus.starts, corpus.ends(every), strict=True)
    theirs = np.array([states[(starts < end) & (ends > start)].mean(0) for start, end in spans])
    ours = load_encoder(TINY / kind, layers=(1, 1)).encode(uses_at(corpus, every))
    assert cosines(ours - theirs.mean(0), theirs - theirs.mean(0)).min() > 0.99


@pytest.mark.parametrize("layers", [(0.5, 0.5), (0.5, 1)])
def test_a_real_model_agrees_with_its_export(layers):
    rows = uses([row for row in ROWS if row[1]])
    names = "sentence-transformers/all-MiniLM-L6-v2", ENCODER
    ours, exported = (load_encoder(name, layers=layers) for name in names)
    assert ours.description["format"] == "safetensors"
    assert len(ours.description["revision"]) == 40
    assert cosines(ours.encode(rows), exported.encode(rows)).min() > 0.995


def test_eight_bit_vectors_do_not_depend_on_their_batch():
    rows = [("It was a", word, "day.") for word in ("cold", "well", "bank", "see", "or")] * 2
    encoder = load_encoder(TINY / "bert")
    alone = [encoder.encode(uses([row]))[0] for row in rows]
    assert np.array_equal(encoder.encode(uses(rows)), alone)


@pytest.mark.parametrize("name", ["model.safetensors", "tokenizer.json", "config.json"])
def test_every_file_is_hashed(tmp_path, name):
    saved = load_encoder(TINY / "bert").description
    copy = shutil.copytree(TINY / "bert", tmp_path / "copy")
    content = (copy / name).read_bytes()
    is_weights = name.endswith("tensors")
    (copy / name).write_bytes(content[:-2] + b"\0\0" if is_weights else content + b" ")
    with pytest.raises(DistsemError, match="has changed"):
        restore_encoder(saved | {"name": str(copy)})


def lookup_model(folder, output):
    """An ONNX graph that only looks pieces up, with its weights in a file of their own."""
    table = np.arange(150 * 4, dtype=np.float32).reshape(150, 4)
    graph = onnx.helper.make_graph(
        [onnx.helper.make_node("Gather", ["table", "input_ids"], [output])],
        "lookup",
        [onnx.helper.make_tensor_value_info("input_ids", onnx.TensorProto.INT64, [None, None])],
        [onnx.helper.make_tensor_value_info(output, onnx.TensorProto.FLOAT, None)],
        [onnx.numpy_helper.from_array(table, "table")],
    )
    model = onnx.helper.make_model(
        graph, opset_imports=[onnx.helper.make_opsetid("", 17)], ir_version=9
    )
    onnx.save(model, folder / "model.onnx", save_as_external_data=True, location="model.onnx_data")
    shutil.copy(TINY / "bert" / "tokenizer.json", folder)
    return folder


def test_onnx_weights_in_a_file_of_their_own_are_read_and_hashed(tmp_path):
    encoder = load_encoder(lookup_model(tmp_path, "last_hidden_state"))
    assert np.diff(encoder.encode(uses(ROWS[:1]))).tolist() == [[1, 1, 1]]
    both = b"".join((tmp_path / name).read_bytes() for name in ("model.onnx", "model.onnx_data"))
    assert encoder.description["sha256"] == hashlib.sha256(both).hexdigest()


def test_predictions_are_no_hidden_states(tmp_path):
    with pytest.raises(DistsemError, match="no hidden states"):
        load_encoder(lookup_model(tmp_path, "logits"))
