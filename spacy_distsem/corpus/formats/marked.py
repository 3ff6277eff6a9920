"""What the writers take: a shard of a corpus, with values for its tokens."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from spacy_distsem.core.coded import Coded, Mask
from spacy_distsem.corpus.corpus import Corpus
from spacy_distsem.corpus.document import Document
from spacy_distsem.corpus.formats.parts import Part

CLASS, CONFIDENCE, PHRASE = ADDED = ("distsem_class", "distsem_confidence", "distsem_phrase")


@dataclass(frozen=True, eq=False)
class Marked:
    """One part's tokens, and what we add to them.

    Attributes:
        documents: The part's documents, of which the first is number `first` in `corpus`.
        added: For each of `ADDED` that applies, a value for each token of `corpus`, or "".
    """

    part: Part
    documents: list[Document]
    corpus: Corpus
    first: int
    added: dict[str, Coded]

    def tokens(self) -> slice:
        """The part's tokens in the corpus."""
        offsets = self.corpus.document_offsets
        return slice(int(offsets[self.first]), int(offsets[self.first + len(self.documents)]))

    def each(self) -> Iterator[tuple[Document, slice]]:
        """Each document with its tokens in the corpus."""
        last = self.first + len(self.documents)
        bounds = self.corpus.document_offsets[self.first : last + 1].tolist()
        return zip(self.documents, map(slice, bounds, bounds[1:]), strict=False)


@dataclass(frozen=True)
class Segment:
    """Output for a document or file. Neighbours of one name share `opening` and `closing`."""

    name: str
    body: str
    opening: str = ""
    closing: str = ""


def objects(layer: Coded) -> NDArray[np.object_]:
    """A layer as an array of strings, which slices without copying."""
    return np.array(layer.values, object)[layer.ids]


def python_values(name: str, layer: Coded, missing: object) -> NDArray[np.object_]:
    """An added layer with its confidences as numbers, and `missing` where there is none."""
    if name != CONFIDENCE:
        return objects(layer)
    return np.array([float(text) if text else missing for text in layer.values], object)[layer.ids]


def cell_matrix(columns: Sequence[Coded | NDArray[np.object_]]) -> NDArray[np.object_]:
    """A row of strings for each token. `joined` makes text of any rows."""
    return np.stack([objects(each) if isinstance(each, Coded) else each for each in columns], 1)


def joined(cells: NDArray[np.object_]) -> str:
    """The cells, end to end."""
    return "".join(cells.ravel().tolist())


def touches_next(corpus: Corpus) -> Mask:
    """Whether the next token of the same document follows without a space."""
    touches = np.zeros(len(corpus), bool)
    touches[:-1] = corpus.starts[1:] == (corpus.starts + corpus.tokens.apply(len, np.int64))[:-1]
    touches[corpus.document_offsets[corpus.document_offsets > 0] - 1] = False
    return touches


def one_line(text: str) -> str:
    """The text without tabs or line breaks."""
    return text if text.isalnum() else " ".join(text.split())


def identity(document: Document) -> dict[str, str]:
    """A document's `id` and `file`, then the rest of its metadata."""
    file = {"file": document.file} if document.file else {}
    return {"id": document.name, **file, **document.metadata}
