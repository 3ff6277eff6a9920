"""Gather the hits of many batches. They wait on disk, so memory does not grow with them."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import IO, Any

from spacy_distsem.language.language import language_for
from spacy_distsem.query.hits import HIT_COLUMNS, Hits


class HitCollection:
    """Totals and rows. The columns are known only at the end: any text may add metadata."""

    def __init__(self, spool: IO[str], lang: str) -> None:
        self.counts: Counter[int] = Counter()
        self.nodes: Counter[str] = Counter()
        self.words = 0
        self.sources: dict[str, set[str]] = defaultdict(set)
        self._names: dict[str, None] = {}
        self._spool = spool
        self._lower = language_for(lang).lower

    def add(self, hits: Hits) -> None:
        """Take in the next batch."""
        self.counts.update(hits.queries)
        self.nodes.update(map(self._lower, hits.columns["node"]))
        self.words += hits.words
        for layer, sources in hits.sources.items():
            self.sources[layer].update(sources)
        self._names |= dict.fromkeys(hits.columns)
        self._spool.write(json.dumps(hits.columns) + "\n")

    @property
    def columns(self) -> list[str]:
        """`file` and the metadata, then the columns of the hit itself."""
        described = [name for name in self._names if name not in HIT_COLUMNS]
        return described + [name for name in HIT_COLUMNS if name in self._names]

    def rows(self) -> Iterator[tuple[Any, ...]]:
        """Every hit, in the order of the corpus."""
        self._spool.seek(0)
        for batch in map(json.loads, self._spool):
            blank = [""] * len(batch["file"])
            yield from zip(*(batch.get(name, blank) for name in self.columns), strict=True)
