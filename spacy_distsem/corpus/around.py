"""What surrounds each use, as arrays."""

import numpy as np

from spacy_distsem.core.coded import Coded, Positions, offsets_of, ranges
from spacy_distsem.corpus.uses import Uses


def tokens_around(uses: Uses, offsets: tuple[int, ...], at: Positions | None = None) -> Coded:
    """For each offset in turn, every use's token that far away, or "" outside its sentence.

    Offsets count from the token `at`, or else outwards from the node's two ends.
    """
    first, last = uses.sentence_bounds()
    shifts = np.array(offsets)[:, None]
    positions = shifts + (np.where(shifts < 0, uses.start, uses.end - 1) if at is None else at)
    inside = (positions >= first) & (positions < last)
    tokens = uses.corpus.tokens.take(positions[inside])
    ids = np.full(positions.shape, len(tokens.values), np.int32)
    ids[inside] = tokens.ids
    return Coded([*tokens.values, ""], ids.ravel())


def sentences_of(uses: Uses) -> tuple[Positions, Positions, Positions]:
    """The sentences that hold the uses, each once and end to end.

    Returns their tokens' positions in the corpus, the sentences' offsets among those, and for
    each use what to add to a corpus position in its sentence to get a place among those.
    """
    first, last = uses.sentence_bounds()
    width = len(uses.corpus) + 1
    sentences, which = np.unique(first * width + last, return_inverse=True)
    firsts, lasts = np.divmod(sentences, width)
    offsets = offsets_of(lasts - firsts)
    return ranges(firsts, lasts - firsts), offsets, offsets[which] - first
