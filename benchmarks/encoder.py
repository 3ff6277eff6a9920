"""Our encoders beside transformers on PyTorch: how alike their vectors are, and their speed.

It needs `torch` and `transformers`. With --reference DIR it writes the tests' tiny models instead.

python benchmarks/encoder.py --data DIR [MODEL ...]
"""

import json
import time
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from common import argument_parser
from tokenizers import Tokenizer, models, pre_tokenizers, processors, trainers
from transformers import AutoConfig, AutoModel, AutoTokenizer

from spacy_distsem.corpus.uses import uses_from_rows
from spacy_distsem.tables.concordance import Concordance
from spacy_distsem.vectors.encoder.reading import load_encoder
from spacy_distsem.vectors.space import unit_rows

MODELS = [
    "sentence-transformers/all-MiniLM-L6-v2",
    "google-bert/bert-base-uncased",
    "FacebookAI/roberta-base",
    "FacebookAI/xlm-roberta-base",
]
ROWS, BATCH = 300, 32
REFERENCE_TEXT = "She didn’t see (cold) rivers, well-known banks or 1,000 naïve geese."


def peer_vectors(model, tokenizer, texts, spans):
    """The mean of each span's pieces, in batches of like length."""
    vectors = np.zeros((len(texts), model.config.hidden_size), np.float32)
    order = np.argsort(list(map(len, texts)))
    for rows in np.array_split(order, len(order) // BATCH + 1):
        batch = tokenizer(
            [texts[row] for row in rows],
            padding=True,
            return_offsets_mapping=True,
            return_tensors="pt",
        )
        offsets = batch.pop("offset_mapping").numpy()
        with torch.inference_mode():
            states = model(**batch).last_hidden_state.numpy()
        for row, own, pieces in zip(rows, offsets, states, strict=True):
            start, end = spans[row]
            vectors[row] = pieces[(own[:, 0] < end) & (own[:, 1] > start)].mean(0)
    return vectors


def cpu_timed(function, *arguments, **options):
    start = time.process_time()
    return function(*arguments, **options), time.process_time() - start


def compare(data, names):
    table = pd.read_csv(data / "gold" / "homonyms_dev.csv", keep_default_na=False)
    table = table[table["left"] != ""].sample(2 * ROWS, random_state=0)
    # The peer reads a row whole, so only rows of one short sentence are comparable.
    uses = uses_from_rows(
        Concordance(*(table[side].tolist() for side in ("left", "node", "right")))
    )
    lengths = np.diff(uses.corpus.document_offsets)
    first, last = uses.sentence_bounds()
    rows = np.flatnonzero((last - first == lengths) & (lengths < 60))[:ROWS]
    table, uses = table.iloc[rows], uses.take(rows)
    texts = (table["left"] + " " + table["node"] + " " + table["right"]).tolist()
    starts = table["left"].str.len() + 1
    spans = list(zip(starts, starts + table["node"].str.len(), strict=True))
    for name in names:
        model, tokenizer = AutoModel.from_pretrained(name), AutoTokenizer.from_pretrained(name)
        encoder = load_encoder(name, layers=(1, 1))
        theirs, slow = cpu_timed(peer_vectors, model.float(), tokenizer, texts, spans)
        ours, fast = cpu_timed(encoder.encode, uses, threads=1)
        mean = theirs.mean(axis=0)
        cosines = (unit_rows(ours - mean) * unit_rows(theirs - mean)).sum(axis=1)
        print(
            f"{name}: centred cosine {cosines.mean():.3f}, least {cosines.min():.3f}; "
            f"{len(rows) / fast:.0f} rows/s, {slow / fast:.1f} times as fast"
        )


def write_reference(folder: Path):
    """A random model of each kind, with the states that transformers gives a text's pieces."""
    frame = ["<s>", "<pad>", "</s>", "<unk>"]
    spaces = [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()]
    kinds = {
        "bert": (models.WordPiece(unk_token="<unk>"), pre_tokenizers.BertPreTokenizer()),
        "roberta": (models.BPE(), pre_tokenizers.ByteLevel(add_prefix_space=False)),
        "xlm-roberta": (models.BPE(), pre_tokenizers.Sequence(spaces)),
    }
    for kind, (pieces, splitter) in kinds.items():
        tokenizer = Tokenizer(pieces)
        tokenizer.pre_tokenizer = splitter
        trainer = trainers.WordPieceTrainer if kind == "bert" else trainers.BpeTrainer
        texts = [REFERENCE_TEXT, __doc__]
        tokenizer.train_from_iterator(texts, trainer(vocab_size=150, special_tokens=frame))
        tokenizer.post_processor = processors.TemplateProcessing(
            single="<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)]
        )
        sizes = {"hidden_size": 32, "intermediate_size": 48, "max_position_embeddings": 130}
        sizes |= {"num_hidden_layers": 2, "num_attention_heads": 2, "vocab_size": 150}
        torch.manual_seed(0)
        config = AutoConfig.for_model(kind, pad_token_id=1, **sizes)
        model = AutoModel.from_config(config, add_pooling_layer=False).eval()
        for name, weight in model.named_parameters():
            weight.data = torch.randn_like(weight) / 5 + name.endswith("LayerNorm.weight")
        model.half().save_pretrained(folder / kind)
        tokenizer.save(str(folder / kind / "tokenizer.json"), pretty=False)
        encoded = tokenizer.encode(REFERENCE_TEXT)
        with torch.inference_mode():
            states = model.float()(torch.tensor([encoded.ids])).last_hidden_state[0]
        found = {"offsets": encoded.offsets, "states": states.double().round(decimals=3).tolist()}
        (folder / kind / "expected.json").write_text(json.dumps(found | {"text": REFERENCE_TEXT}))


if __name__ == "__main__":
    parser = argument_parser(__doc__)
    parser.add_argument("models", nargs="*", default=MODELS)
    parser.add_argument("--reference", type=Path)
    options = parser.parse_args()
    torch.set_num_threads(1)
    if options.reference:
        write_reference(options.reference)
    else:
        compare(options.data, options.models)
