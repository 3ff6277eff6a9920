"""English parts of speech in context, for text that comes without them.

A small network over seven tokens, which `scripts/build_tagger.py` fits on SemCor. Unlike
Universal Dependencies it calls the copula a VERB, since semantic lexicons give it a meaning and
give auxiliaries none.
"""

from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import chain, repeat

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax

from spacy_distsem.core.coded import Coded, Vectors, offsets_of
from spacy_distsem.language.english.closed_classes import CLOSED_CLASSES
from spacy_distsem.language.english.wordnet import FOLDER, load_wordnet
from spacy_distsem.language.keys import word_key
from spacy_distsem.language.pos import TAGGER_OFFSETS, UNIVERSAL_TAGS

_SUFFIXES = ("s", "ed", "ing", "ly", "er", "est", "al", "ic", "ous", "ive", "ion", "y", "le", "en")


@lru_cache(maxsize=100_000)
def token_features(token: str) -> dict[str, float]:
    """What the tagger knows of a token out of context. "" is the edge of the sentence."""
    if not token:
        return {"edge": 1.0}
    wordnet, key = load_wordnet(), word_key(token)
    shares = wordnet.pos_probabilities(key) or {"unknown": 1.0}
    features = {f"pos {tag}": share**0.5 for tag, share in shares.items()}
    features |= {f"suffix {suffix}": 1.0 for suffix in _SUFFIXES if key.endswith(suffix)}
    flags = {
        f"word {key}": True,
        "capital": token[0].isupper(),
        "hyphen": "-" in key[1:],
        "digit": key[:1].isdigit(),
        "past": "VERB" in shares
        and wordnet.lemma(key, "VERB") != key
        and not key.endswith(("s", "ing")),
    }
    return features | {name: 1.0 for name, holds in flags.items() if holds}


def feature_matrix(tokens: list[str], columns: dict[str, int]) -> csr_array:
    """A row of `token_features` for each token."""
    rows = list(map(token_features, tokens))
    names = chain.from_iterable(rows)
    indices = np.fromiter(map(columns.get, names, repeat(-1)), np.int64)
    values = np.fromiter(chain.from_iterable(map(dict.values, rows)), np.float32)
    known = indices >= 0
    offsets = offsets_of(known)[offsets_of(list(map(len, rows)))]
    return csr_array((values[known], indices[known], offsets), (len(tokens), len(columns)))


@dataclass(frozen=True)
class _Network:
    columns: dict[str, int]
    hidden: Vectors
    hidden_bias: Vectors
    output: Vectors
    output_bias: Vectors


@cache
def _network() -> _Network:
    with np.load(FOLDER / "tagger.npz") as saved:
        columns = {name: column for column, name in enumerate(saved["features"].tolist())}
        names = ("hidden", "hidden_bias", "output", "output_bias")
        return _Network(columns, *(saved[name].astype(np.float32) for name in names))


def predict_pos(around: Coded) -> Vectors:
    """Shape (uses, `UNIVERSAL_TAGS`), from the tokens at the `TAGGER_OFFSETS` of each use."""
    network = _network()
    features = feature_matrix(around.values, network.columns)
    columns = around.ids.reshape(len(TAGGER_OFFSETS), -1)
    hidden = np.tile(network.hidden_bias, (columns.shape[1], 1))
    for weights, ids in zip(network.hidden, columns, strict=True):
        hidden += (features @ weights).take(ids, axis=0)
    odds: Vectors = softmax(np.maximum(hidden, 0) @ network.output + network.output_bias, axis=1)
    own = Coded(around.values, columns[TAGGER_OFFSETS.index(0)]).take(slice(None))
    possible = np.frombuffer(b"".join(map(_possible_tags, own.values)), bool)
    odds += np.float32(1e-9)
    odds *= possible.reshape(-1, len(UNIVERSAL_TAGS))[own.ids]
    odds /= odds.sum(axis=1, keepdims=True)
    return odds


@lru_cache(maxsize=100_000)
def _possible_tags(token: str) -> bytes:
    """SemCor teaches the network that numerals are adjectives, and the *to* of *go to* a verb."""
    if token_features(token).get("pos NUM") == 1:
        return bytes(tag == "NUM" for tag in UNIVERSAL_TAGS)
    if (listed := CLOSED_CLASSES.get(word_key(token))) is None:
        return bytes([True]) * len(UNIVERSAL_TAGS)
    barred = {"NOUN", "ADJ", *["VERB"] * ("AUX" not in listed)} - listed.keys()
    return bytes(tag not in barred for tag in UNIVERSAL_TAGS)
