"""Tagging one shard of a corpus, and rendering it for the output."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from spacy_distsem.classes.base import Classes, Tags
from spacy_distsem.classes.expression_units import tag_units
from spacy_distsem.core.coded import Coded, Positions
from spacy_distsem.corpus.corpus import Corpus, encode
from spacy_distsem.corpus.document import Document
from spacy_distsem.corpus.formats.marked import CLASS, CONFIDENCE, PHRASE
from spacy_distsem.corpus.formats.parts import Part
from spacy_distsem.corpus.formats.writing import CorpusWriter
from spacy_distsem.corpus.uses import Uses, word_uses
from spacy_distsem.expressions.finder import ExpressionFinder
from spacy_distsem.expressions.occurrences import Occurrences

_CONFIDENCE_DIGITS = 3


@dataclass(frozen=True)
class ShardTagger:
    """What a worker does. A shard gives its `words`, each class's `uses`, and its `output`."""

    classes: Classes
    lang: str
    min_confidence: float
    phrases: ExpressionFinder | None
    writer: CorpusWriter | None

    def __call__(self, parts: list[Part]) -> dict[str, Any]:
        read = [(part, part.documents()) for part in parts]
        corpus = encode([document for _, documents in read for document in documents], self.lang)
        uses = word_uses(corpus)
        found = self.phrases.find(corpus) if self.phrases and len(uses) else Occurrences.of([])
        added = _token_layers(uses, self._tags(uses, found))
        if self.phrases:
            names = Coded(found.names.values, np.repeat(found.names.ids, found.sizes))
            added[PHRASE] = _spread(names, found.words, corpus)
        labels = added[CLASS]
        counts = dict(zip(labels.values, labels.counts().tolist(), strict=True))
        return {
            "words": len(uses),
            "uses": {label: count for label, count in counts.items() if label and count},
            "output": self.writer and self.writer.render(read, corpus, added),
        }

    def _tags(self, uses: Uses, found: Occurrences) -> Tags:
        if len(uses):
            return tag_units(self.classes, uses, found).at_least(self.min_confidence)
        # A shard without words must still have the same columns as the others.
        probe = self._tags(word_uses(encode([Document("", "word")], self.lang)), found)
        return Tags(uses.nodes, None if probe.confidence is None else probe.confidence[:0])


def _token_layers(uses: Uses, tags: Tags) -> dict[str, Coded]:
    layers = {CLASS: _spread(tags.labels, uses.start, uses.corpus)}
    if tags.confidence is not None:
        tagged = tags.labels.apply(bool, bool) & ~np.isnan(tags.confidence)
        rounded = tags.confidence[tagged].astype(float).round(_CONFIDENCE_DIGITS)
        values, ids = np.unique(rounded, return_inverse=True)
        written = Coded(list(map(str, values.tolist())), ids.astype(np.int32))
        layers[CONFIDENCE] = _spread(written, uses.start[tagged], uses.corpus)
    return layers


def _spread(values: Coded, positions: Positions, corpus: Corpus) -> Coded:
    """A value for each token of the corpus: these at their positions, and "" elsewhere."""
    ids = np.full(len(corpus), len(values.values), np.int32)
    ids[positions] = values.ids
    return Coded([*values.values, ""], ids).map(str)
