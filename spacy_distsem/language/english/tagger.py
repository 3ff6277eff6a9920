"""English parts of speech in context, for text that comes without them.

A small network over seven tokens, which `scripts/build_tagger.py` fits on SemCor. Unlike
Universal Dependencies it calls the copula a VERB, since semantic lexicons give it a meaning and
give auxiliaries none.
"""

from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
from scipy.sparse import csr_array

from spacy_distsem.core.coded import Positions, Vectors, offsets_of
from spacy_distsem.corpus.around import distinct_pairs, tokens_around
from spacy_distsem.corpus.uses import Uses
from spacy_distsem.language.english.wordnet import FOLDER, load_wordnet
from spacy_distsem.language.keys import word_key
from spacy_distsem.language.pos import UNIVERSAL_TAGS, universal_pos

OFFSETS = (-3, -2, -1, 0, 1, 2, 3)
TAG_COLUMNS = {tag: column for column, tag in enumerate(UNIVERSAL_TAGS)}
_SUFFIXES = ("s", "ed", "ing", "ly", "er", "est", "al", "ic", "ous", "ive", "ion", "y", "le", "en")
_VERBAL = [TAG_COLUMNS["AUX"], TAG_COLUMNS["VERB"]]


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
    rows = [
        {columns[name]: value for name, value in token_features(token).items() if name in columns}
        for token in tokens
    ]
    values = np.array([value for row in rows for value in row.values()], np.float32)
    indices = np.array([column for row in rows for column in row], np.int64)
    offsets = offsets_of([len(row) for row in rows])
    return csr_array((values, indices, offsets), (len(tokens), len(columns)))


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


def predict_pos(uses: Uses, at: Positions | None = None) -> Vectors:
    """Shape (uses, `UNIVERSAL_TAGS`): the probabilities for each node's last token, or for `at`."""
    network = _network()
    around = tokens_around(uses, OFFSETS, uses.end - 1 if at is None else at)
    features = feature_matrix(around.values, network.columns)
    hidden = np.tile(network.hidden_bias, (len(uses), 1))
    for weights, ids in zip(network.hidden, around.ids.reshape(len(OFFSETS), -1), strict=True):
        hidden += (features @ weights)[ids]
    scores = np.maximum(hidden, 0) @ network.output + network.output_bias
    odds: Vectors = np.exp(scores - scores.max(axis=1, keepdims=True))
    odds /= odds.sum(axis=1, keepdims=True)
    # WordNet lists numerals as adjectives, so SemCor teaches the network to call them that.
    numerals = around.apply(lambda token: token_features(token).get("pos NUM") == 1, bool)
    own = numerals.reshape(len(OFFSETS), -1)[OFFSETS.index(0)]
    odds[own] = np.eye(len(UNIVERSAL_TAGS))[TAG_COLUMNS["NUM"]]
    return odds


def pos_shares(uses: Uses, *, english: bool) -> Vectors:
    """Like `predict_pos`, but a part of speech that the source gives is believed.

    A lone word or a multiword node is judged by its frequencies in WordNet, if it is there.
    Rows are zero where nothing is known.
    """
    shares = np.zeros((len(uses), len(UNIVERSAL_TAGS)), np.float32)
    if english:
        shares = predict_pos(uses)
        first, last = uses.sentence_bounds()
        whole = (uses.end - uses.start > 1) | ((first == uses.start) & (last == uses.end))
        nodes = uses.nodes.take(whole)
        known = list(map(load_wordnet().pos_probabilities, nodes.values))
        table = np.array([[each.get(tag, 0) for tag in UNIVERSAL_TAGS] for each in known])
        listed = table.reshape(-1, len(UNIVERSAL_TAGS))[nodes.ids]
        shares[whole] = np.where(listed.any(axis=1, keepdims=True), listed, shares[whole])
    if uses.pos is None:
        return shares
    named, which = distinct_pairs(uses.pos, uses.nodes)
    given = np.array([TAG_COLUMNS.get(universal_pos(*pair), -1) for pair in named], int)[which]
    verbal = shares[:, _VERBAL] + np.array([1e-6, 1e-3], np.float32)
    shares[given >= 0] = np.eye(len(UNIVERSAL_TAGS))[given[given >= 0]]
    if english:
        # Tagsets disagree on which verbs are auxiliaries, so that much is ours to decide.
        rows = np.flatnonzero(np.isin(given, _VERBAL))
        shares[rows[:, None], _VERBAL] = verbal[rows] / verbal[rows].sum(axis=1, keepdims=True)
    return shares
