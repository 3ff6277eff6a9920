"""Tagging a corpus, a shard at a time. A run that was interrupted goes on where it stopped."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import srsly

from spacy_distsem.classes.base import Classes, Tags
from spacy_distsem.classes.expression_units import tag_units
from spacy_distsem.core.coded import Coded, Positions
from spacy_distsem.core.outputs import atomic_file, atomic_folder
from spacy_distsem.core.parallel import checkpoints
from spacy_distsem.core.storage import Bundle
from spacy_distsem.corpus.corpus import Corpus, encode
from spacy_distsem.corpus.document import Document
from spacy_distsem.corpus.formats.marked import CLASS, CONFIDENCE, PHRASE
from spacy_distsem.corpus.formats.parts import Part
from spacy_distsem.corpus.formats.writing import CorpusWriter, Rendered
from spacy_distsem.corpus.reading import CorpusReader, doubtful_files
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
            "doubtful": doubtful_files(corpus),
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


class Totals:
    """Counts the words and classes of the shards that pass through it.

    Attributes:
        resumed: How many of them an earlier run had finished.
    """

    def __init__(self, reader: CorpusReader) -> None:
        self._reader = reader
        self.words = self.resumed = 0
        self.uses: Counter[str] = Counter()

    def count(self, shards: Iterable[dict[str, Any]]) -> Iterator[Rendered]:
        """Pass on what is to be written."""
        for shard in shards:
            self._reader.examine(shard["doubtful"])
            self.words += shard["words"]
            self.uses.update(shard["uses"])
            yield shard["output"]
        if not self.words:
            raise self._reader.empty_error()


def tag_corpus(
    reader: CorpusReader,
    work: ShardTagger,
    output: Path | None,
    *,
    processes: int | None,
    scheduler: str | None,
) -> Totals:
    """Tag every word, and write the corpus if there is an `output`."""
    totals = Totals(reader)
    tag = partial(reader.map_parts, work, processes=processes, scheduler=scheduler)
    if output is None or (writer := work.writer) is None:
        list(totals.count(tag()))
        return totals
    key = [reader.fingerprint(), writer, work.min_confidence, *_contents(work.classes.to_bundle())]
    key += _contents(work.phrases.to_bundle()) if work.phrases else []
    with (
        checkpoints(output, key, encode=srsly.msgpack_dumps, decode=srsly.msgpack_loads) as saved,
        closing(tag(saved=saved)) as shards,
        (atomic_folder if writer.is_folder else atomic_file)(output) as draft,
    ):
        writer.write(totals.count(shards), draft)
    totals.resumed = saved.reused
    return totals


def _contents(bundle: Bundle) -> Iterator[object]:
    yield json.dumps(bundle.meta, sort_keys=True)
    for name, array in bundle.arrays.items():
        yield from ((name, array.shape, array.dtype.str), array.tobytes())
    for name, part in bundle.parts.items():
        yield from (name, *_contents(part))
