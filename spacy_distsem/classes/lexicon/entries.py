"""A semantic lexicon: words with their weighted labels."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from spacy_distsem.core.coded import number, numbering, offsets_of
from spacy_distsem.core.storage import Bundle

TEMPLATE = "template"


class Entry(NamedTuple):
    """A word with its labels' weights. `pos` is a UD tag, "" for any, or `TEMPLATE`."""

    word: str
    pos: str
    weights: dict[str, float]
    listed: str = ""
    node_only: bool = False


@dataclass(frozen=True, eq=False)
class Lexicon:
    """Entries, column by column.

    Attributes:
        listed: Each entry's tags as the lexicon writes them, where `labels` would not show that.
        shares: Shape (entries, labels): how likely each label is, out of context.
        node_only: Multiword entries that count as a whole node, but are not sought in its context.
    """

    labels: list[str]
    words: list[str]
    pos: list[str]
    listed: list[str]
    shares: csr_array
    node_only: list[int] = field(default_factory=list)

    @classmethod
    def of(cls, entries: Iterable[Entry]) -> "Lexicon":
        """Collect entries. A later one replaces an earlier one for the same word and `pos`."""
        kept = list({(entry.word, entry.pos): entry for entry in entries}.values())
        labels = numbering()
        columns = number((label for entry in kept for label in entry.weights), labels)
        values = np.array([w for entry in kept for w in entry.weights.values()], np.float32)
        offsets = offsets_of([len(entry.weights) for entry in kept])
        values /= np.repeat(np.add.reduceat(values, offsets[:-1]), np.diff(offsets))
        words, pos, _, written, node_only = map(list, zip(*kept, strict=True))
        shares = csr_array((values, columns, offsets))
        return cls(list(labels), words, pos, written, shares, np.flatnonzero(node_only).tolist())

    def __len__(self) -> int:
        return len(self.words)

    def quote(self, entry: int) -> str:
        """The entry on one line, as evidence."""
        span = slice(*self.shares.indptr[entry : entry + 2])
        columns = self.shares.indices[span][np.argsort(-self.shares.data[span], kind="stable")]
        tags = self.listed[entry] or ", ".join(self.labels[column] for column in columns)
        pos = "" if self.pos[entry] in ("", TEMPLATE) else f" ({self.pos[entry]})"
        return f"{self.words[entry]}{pos}: {tags}"

    def to_bundle(self) -> Bundle:
        """The lexicon as it is stored inside classes."""
        meta = {name: value for name, value in vars(self).items() if name != "shares"}
        arrays = {name: getattr(self.shares, name) for name in ("data", "indices", "indptr")}
        return Bundle("lexicon", meta, arrays)

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> "Lexicon":
        """The inverse of `to_bundle`."""
        parts = tuple(bundle.arrays[name] for name in ("data", "indices", "indptr"))
        return cls(**bundle.meta, shares=csr_array(parts))
