"""A corpus as the keys that training sees: normalised, with terms as units."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from spacy_distsem.core.coded import Coded, Positions, number, numbering, ranges
from spacy_distsem.core.defaults import PRESET, Preset
from spacy_distsem.corpus.corpus import Corpus, join_offsets
from spacy_distsem.corpus.terms import TermMatcher


@dataclass(frozen=True, eq=False)
class KeyedText:
    """Keys in running order. Offsets count keys, and a sentence may be empty.

    Attributes:
        positions: For text made from one corpus, the (first) corpus token behind each key.
        words: The corpus's count of words. There are fewer keys if a term has several words.
    """

    keys: Coded
    sentence_offsets: Positions
    document_offsets: Positions
    positions: Positions | None = None
    words: int = 0

    def __len__(self) -> int:
        return len(self.keys)


def keyed_text(
    corpus: Corpus, *, preset: Preset = PRESET, terms: TermMatcher | None = None
) -> KeyedText:
    """Normalise a corpus. Its sentences and documents keep their numbers."""
    numbers = numbering()
    dropped = numbers[""]
    ids = number(map(corpus.language.normalizer(preset), corpus.tokens.values), numbers)[
        corpus.tokens.ids
    ]
    if terms is not None:
        matches = terms.find(corpus)
        ids[ranges(matches.start, matches.end - matches.start)] = dropped
        ids[matches.start] = number((term.key for term in terms.terms), numbers)[matches.term]
    positions = np.flatnonzero(ids != dropped)
    return KeyedText(
        Coded(list(numbers), ids).take(positions),
        np.searchsorted(positions, corpus.sentence_offsets),
        np.searchsorted(positions, corpus.document_offsets),
        positions,
        corpus.count_words(),
    )


def concatenate_keyed(parts: Iterable[KeyedText]) -> KeyedText:
    """Join a stream of one or more parts, holding only their ids."""
    sentences = []
    documents = []
    words = []

    def keys() -> Iterator[Coded]:
        for part in parts:
            sentences.append(part.sentence_offsets)
            documents.append(part.document_offsets)
            words.append(part.words)
            yield part.keys

    joined = Coded.concatenate(keys())
    return KeyedText(joined, join_offsets(sentences), join_offsets(documents), words=sum(words))
