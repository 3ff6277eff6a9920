import json
import pickle
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from huggingface_hub import hf_hub_download

from spacy_distsem.core.defaults import ENCODER
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.corpus.uses import uses_from_rows
from spacy_distsem.tables.concordance import Concordance
from spacy_distsem.vectors.encoder import load_encoder, restore_encoder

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
    with pytest.raises(DistsemError, match=r"holds tokenizer\.json"):
        load_encoder(tmp_path)
    for name in ("tokenizer.json", "model.onnx"):
        (tmp_path / name).write_text("cut short")
    with pytest.raises(DistsemError, match="cannot be read"):
        load_encoder(tmp_path)
