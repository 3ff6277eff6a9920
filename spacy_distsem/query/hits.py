"""The concordance rows that queries find in one batch of a corpus."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, TypeAlias

import numpy as np

from spacy_distsem.core.coded import Coded, Mask, Positions
from spacy_distsem.corpus.corpus import Corpus, encode
from spacy_distsem.corpus.document import Document
from spacy_distsem.corpus.layers import find_layers
from spacy_distsem.corpus.sentences import find_sentence_starts, possible_cuts
from spacy_distsem.language.counting import count_words
from spacy_distsem.language.language import language_for
from spacy_distsem.query import pieces
from spacy_distsem.query.conditions import Conditions
from spacy_distsem.query.matching import Matches, covered, find_matches, longest, reachable
from spacy_distsem.query.skimming import required_strings, skim
from spacy_distsem.query.splitting import allow_split_words
from spacy_distsem.query.syntax import Choice, Query, tests_in

Columns: TypeAlias = dict[str, list[Any]]

HIT_COLUMNS = ("construction", "start", "end", "match", "left", "node", "right", "lemma", "pos")
_TAGGER_WINDOW = 5
# A longer node, or a match with more besides its node, is quoted by its ends. Otherwise the
# concordance could grow with the square of a sentence's length.
_LONGEST_NODE = 1000
_MOST_BESIDES_NODE = 200
_END_TOKENS = 20
# For the margin of a batch: characters to allow for a token, and the tokens for `*` or `+`.
_TOKEN_CHARACTERS = 20
_OPEN_REACH = 500
_LEAST_MARGIN = 5000


@dataclass(frozen=True, eq=False)
class Hits:
    """What a batch gave.

    Attributes:
        columns: `file`, the documents' metadata, then those of `HIT_COLUMNS` that apply.
        queries: The number of the query that found each hit.
        words: The number of words searched.
        sources: Where each of `lemma`, `pos` and `tag` came from.
        margin: How near, in characters, to the batch's ends a hit may depend on text beyond them.
        head, tail: The batch's first and last text, twice as long as `margin`.
    """

    columns: Columns
    queries: list[int]
    words: int
    sources: dict[str, list[str]]
    margin: int
    head: Document
    tail: Document

    def starting(self, name: str, low: int, high: int) -> Mask:
        """Whether each match starts in this stretch of the named document."""
        places = zip(self.columns["file"], self.columns["start"], strict=True)
        return np.array([file == name and low <= start < high for file, start in places], bool)

    def where(self, kept: Mask) -> "Hits":
        """Only these hits."""
        rows = kept.tolist()
        columns = {name: list(compress(cells, rows)) for name, cells in self.columns.items()}
        return replace(self, columns=columns, queries=list(compress(self.queries, rows)))

    def to_bytes(self) -> bytes:
        """JSON, for resuming an interrupted run."""
        return json.dumps(vars(self), default=pieces.to_json).encode()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Hits":
        """Read what `to_bytes` made."""
        saved = json.loads(data)
        return cls(**saved | {end: pieces.from_json(saved[end]) for end in ("head", "tail")})


def find_hits(
    documents: Sequence[Document],
    queries: Sequence[Query],
    *,
    lang: str,
    model: str | None,
    context: int,
) -> Hits:
    """Run `queries`, tagging only the tokens where the words alone leave a match possible."""
    documents = pieces.joined(documents)
    patterns = [allow_split_words(query.pattern, lang) for query in queries]
    any_query = Choice(tuple(patterns))
    reach = longest(any_query)
    skimmed = None
    if language_for(lang).tokenizer.uses_spaces and (strings := required_strings(any_query)):
        # A pipeline needs whole sentences, and so does a match of any length.
        paragraphs = model is not None or reach == np.inf
        margin = context + _TAGGER_WINDOW + (0 if paragraphs else int(reach))
        skimmed = skim(documents, lang, strings, margin=margin, paragraphs=paragraphs)
    corpus = skimmed or encode(documents, lang)
    texts = (document.text for document in documents)
    words = count_words("\n".join(texts), corpus.language) if skimmed else corpus.count_words()
    required = {test.attribute for test in tests_in(any_query)} - {"word"}
    offsets = _sentences(corpus, documents)
    conditions = Conditions({"word": corpus.tokens}, lang)
    if required:
        worth_tagging = [reachable(pattern, conditions.met, offsets) for pattern in patterns]
        layers, sources = find_layers(corpus, _union(worth_tagging), model=model, required=required)
        conditions = conditions.with_layers(layers)
    found = [find_matches(pattern, conditions.met, offsets) for pattern in patterns]
    if not required:
        nodes = _union([covered(m.node_start, m.node_end) for m in found])
        layers, sources = find_layers(corpus, nodes, model=model, required=())

    matches, order = _in_text_order(found)
    columns = _document_columns(corpus, matches)
    numbers = np.repeat(np.arange(len(found)), list(map(len, found)))[order].tolist()
    if queries[0].name:
        columns["construction"] = [queries[number].name for number in numbers]
    columns |= _text_columns(corpus, matches, context)
    for name in ("lemma", "pos"):
        if sources[name]:
            columns[name] = _node_labels(layers[name], matches, joined=name == "lemma")
    tokens = context + (_OPEN_REACH if reach == np.inf else int(reach))
    margin = _LEAST_MARGIN + _TOKEN_CHARACTERS * tokens
    length = len(documents[-1].text)
    head = pieces.excerpt(documents[0], 0, 2 * margin)
    tail = pieces.excerpt(documents[-1], max(length - 2 * margin, 0), length)
    return Hits(columns, numbers, words, sources, margin, head, tail)


def _sentences(corpus: Corpus, documents: Sequence[Document]) -> Positions:
    """The corpus's sentences without the breaks that are forced on very long ones."""
    suspects = possible_cuts(corpus.sentence_offsets)
    cuts = []
    for number in np.unique(corpus.document_of(suspects - 1)):
        first, last = corpus.document_offsets[number : number + 2]
        given = documents[number].annotation
        if given and given.sentence_starts is not None:
            begins = given.sentence_starts
        else:
            tokens, starts = corpus.tokens.take(slice(first, last)), corpus.starts[first:last]
            bounds, text = np.array([0, last - first]), documents[number].text
            begins = np.flatnonzero(find_sentence_starts(tokens, starts, bounds, [text]))
        inside = suspects[(first < suspects) & (suspects < last)]
        cuts += np.setdiff1d(inside, first + begins).tolist()
    return np.setdiff1d(corpus.sentence_offsets, cuts) if cuts else corpus.sentence_offsets


def _union(positions: list[Positions]) -> Positions:
    return positions[0] if len(positions) == 1 else np.unique(np.concatenate(positions))


def _in_text_order(found: list[Matches]) -> tuple[Matches, Positions]:
    sides = np.hstack([[m.start, m.end, m.node_start, m.node_end] for m in found])
    order = np.argsort(sides[0], kind="stable")
    return Matches(*sides[:, order]), order


def _document_columns(corpus: Corpus, matches: Matches) -> Columns:
    """`file` and the metadata. A name that one of our columns has gets `text_` before it."""
    documents = corpus.documents
    numbers = corpus.document_of(matches.start).tolist()
    columns: Columns = {"file": [documents[number].name for number in numbers]}
    for key in dict.fromkeys(key for document in documents for key in document.metadata):
        name = f"text_{key}" if key.lower() in ("file", *HIT_COLUMNS) else key
        columns[name] = [documents[number].metadata.get(key, "") for number in numbers]
    return columns


def _text_columns(corpus: Corpus, matches: Matches, context: int) -> Columns:
    documents = corpus.document_of(matches.start)
    shifts = np.array([document.offset for document in corpus.documents], np.int64)[documents]
    first = np.maximum(matches.node_start - context, corpus.document_offsets[documents])
    last = np.minimum(matches.node_end + context, corpus.document_offsets[documents + 1])
    node_lengths = matches.node_end - matches.node_start
    long_node = node_lengths > _LONGEST_NODE
    long_match = long_node | (matches.end - matches.start - node_lengths > _MOST_BESIDES_NODE)
    return {
        "start": (shifts + corpus.starts[matches.start]).tolist(),
        "end": (shifts + corpus.ends(matches.end - 1)).tolist(),
        "match": _quote(corpus, matches.start, matches.end, long_match),
        "left": corpus.quote(first, matches.node_start),
        "node": _quote(corpus, matches.node_start, matches.node_end, long_node),
        "right": corpus.quote(matches.node_end, last),
    }


def _quote(corpus: Corpus, start: Positions, end: Positions, shortened: Mask) -> list[str]:
    quotes = corpus.quote(start, np.where(shortened, start + _END_TOKENS, end))
    endings = corpus.quote(end[shortened] - _END_TOKENS, end[shortened])
    for row, ending in zip(np.flatnonzero(shortened).tolist(), endings, strict=True):
        quotes[row] += f" […] {ending}"
    return quotes


def _node_labels(layer: Coded, matches: Matches, *, joined: bool) -> list[str]:
    """A longer node has its tokens' lemmas in a row, and the part of speech of its last token."""
    labels = layer.take(matches.node_end - 1).tolist()
    lengths = matches.node_end - matches.node_start
    for row in np.flatnonzero(lengths != 1 if joined else lengths == 0).tolist():
        tokens = range(matches.node_start[row], matches.node_end[row])
        labels[row] = " ".join(
            map(layer.__getitem__, tokens if len(tokens) <= _LONGEST_NODE else ())
        )
    return labels
