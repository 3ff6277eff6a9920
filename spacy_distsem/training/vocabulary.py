"""A corpus as trainers see it: ranks in a vocabulary, without its rare words."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from spacy_distsem.core.coded import Coded, Ids, Positions, offsets_of, ranges, run_of
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.corpus.keyed import KeyedText

PASSAGE_WORDS = 200


@dataclass(frozen=True, eq=False)
class RankedText:
    """`ids` index `words` and `counts`, which run from the commonest word down."""

    words: list[str]
    counts: Positions
    ids: Ids
    sentence_offsets: Positions
    document_offsets: Positions


def rank_words(text: KeyedText, *, min_count: int, keep: Collection[str] = ()) -> RankedText:
    """Drop words rarer than `min_count`, except those in `keep`. Ties go alphabetically."""
    counts, values = text.keys.counts(), text.keys.values
    is_kept = counts >= min_count
    if keep:
        is_kept |= np.fromiter(map(set(keep).__contains__, values), bool) & (counts > 0)
    kept = np.array(sorted(np.flatnonzero(is_kept).tolist(), key=values.__getitem__), np.int64)
    if np.count_nonzero(counts) < 2:
        raise DistsemError("The corpus has fewer than two different words. Give more text.")
    if len(kept) < 2:
        raise DistsemError(
            f"Of the corpus's {len(text):,} words, fewer than two occur at least {min_count} "
            "times. Give more text, or lower --min-count."
        )
    kept = kept[np.argsort(-counts[kept], kind="stable")]
    ranks = np.full(len(values), -1, np.int32)
    ranks[kept] = np.arange(len(kept))
    stays = is_kept[text.keys.ids]
    dropped = np.flatnonzero(~stays)
    sentences, documents = (
        offsets - np.searchsorted(dropped, offsets)
        for offsets in (text.sentence_offsets, text.document_offsets)
    )
    words = [values[i] for i in kept.tolist()]
    return RankedText(words, counts[kept], ranks[text.keys.ids[stays]], sentences, documents)


def passage_offsets(text: KeyedText | RankedText) -> Positions:
    """Cut documents, at sentence ends, into passages of about 200 words."""
    documents = text.document_offsets
    starts = text.sentence_offsets[text.sentence_offsets < documents[-1]]
    passage = (starts - documents[run_of(documents, starts)]) // PASSAGE_WORDS
    return np.union1d(starts[1:][np.diff(passage) > 0], documents)


def resample(text: KeyedText, random: np.random.Generator) -> KeyedText:
    """A bootstrap sample of the passages, each of which becomes a document."""
    passages = passage_offsets(text)
    drawn = np.sort(random.integers(len(passages) - 1, size=len(passages) - 1))
    sentences = np.union1d(text.sentence_offsets, passages)
    firsts = np.searchsorted(sentences, passages)
    lengths = np.diff(sentences)[ranges(firsts[drawn], np.diff(firsts)[drawn])]
    ids = np.concatenate([text.keys.ids[passages[i] : passages[i + 1]] for i in drawn.tolist()])
    return KeyedText(
        Coded(text.keys.values, ids), offsets_of(lengths), offsets_of(np.diff(passages)[drawn])
    )
