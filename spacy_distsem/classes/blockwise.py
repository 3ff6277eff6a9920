"""What taught and lexicon classes share in tagging."""

from collections.abc import Callable

import numpy as np

from spacy_distsem.classes.base import Tags
from spacy_distsem.classes.clustered.vocabulary import content_word
from spacy_distsem.core.coded import Coded, Mask, Vectors
from spacy_distsem.core.progress import track
from spacy_distsem.corpus.uses import Uses

_BLOCK_CELLS = 10_000_000
_MOST_USES = 20_000


def content_words(uses: Uses) -> Mask:
    """Which uses are no stop words or numbers, for text whose parts of speech are unknown."""
    return uses.nodes.apply(lambda node: content_word(uses.language, node) is not None, bool)


def tag_in_blocks(
    uses: Uses, labels: list[str], weigh: Callable[[Uses], tuple[Vectors, list[str] | None]]
) -> Tags:
    """Tag a block at a time, so that memory stays flat.

    `weigh` gives probabilities of shape (uses, labels), zero for no tag, and any evidence.
    """
    best = np.zeros(len(uses), np.int32)
    confidence = np.zeros(len(uses), np.float32)
    evidence: list[str] = []
    size = min(_MOST_USES, max(_BLOCK_CELLS // len(labels), 1))
    for low in track(range(0, len(uses), size), "Tagging"):
        block = slice(low, low + size)
        chances, texts = weigh(uses.take(block))
        best[block], confidence[block] = chances.argmax(axis=1), chances.max(axis=1)
        evidence += texts or []
    untagged = confidence == 0
    best[untagged], confidence[untagged] = len(labels), np.nan
    return Tags(
        Coded([*labels, ""], best), confidence, evidence=Coded.of(evidence) if evidence else None
    )
