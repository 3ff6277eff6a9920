"""Coded rows that look like slips. They are listed for the user, and never changed."""

import re
from collections import Counter
from difflib import SequenceMatcher
from itertools import permutations
from typing import NamedTuple

import numpy as np

from spacy_distsem.classes.taught.fingerprints import fingerprints
from spacy_distsem.classes.taught.fitting import Teaching
from spacy_distsem.corpus.uses import Uses
from spacy_distsem.language.english.wordnet import load_wordnet

_SURE = 0.8
_UNLIKELY = 0.05
_SHORTEST_TYPO = 4


class Slip(NamedTuple):
    """A use, the label that it may have been meant to have, and why."""

    row: int
    likely: str
    reason: str


def label_variants(counts: Counter[str]) -> dict[str, str]:
    """Each label that looks like a commoner one with other capitals, spacing or a typo."""
    rank = {label: place for place, (label, _) in enumerate(counts.most_common())}
    words = {label: re.findall(r"[^\W_]+|[+%@/]|-(?!\w)", label.casefold()) for label in rank}
    variants: dict[str, str] = {}
    for usual, label in permutations(rank, 2):
        if rank[usual] < rank[label] and label not in variants:
            rare = counts[label] <= max(counts[usual] / 3, 1)
            if _same(words[label], words[usual]) or (rare and _typo(words[label], words[usual])):
                variants[label] = usual
    return variants


def _same(first: list[str], second: list[str]) -> bool:
    # A1.11 and A11.1 are different codes, though "body part" and "bodypart" are one label.
    joined = "".join(first)
    return bool(first) and (first == second or (joined.isalpha() and joined == "".join(second)))


def _typo(first: list[str], second: list[str]) -> bool:
    """Whether one long word differs, by one letter or by two neighbours that changed places."""
    differing = [pair for pair in zip(first, second, strict=False) if pair[0] != pair[1]]
    if len(first) != len(second) or len(differing) != 1:
        return False
    one, other = differing[0]
    longest = max(len(one), len(other))
    if longest < _SHORTEST_TYPO or not (one + other).isalpha() or abs(len(one) - len(other)) > 1:
        return False
    if one.removesuffix("s") == other.removesuffix("s"):
        return True
    if all(map(load_wordnet().polysemy, (one, other))):
        return False  # two real words, like *motion* and *emotion*
    blocks = SequenceMatcher(None, one, other).get_matching_blocks()
    return sum(block.size for block in blocks) >= longest - 1


def find_slips(teaching: Teaching, uses: Uses, typed: list[str]) -> list[Slip]:
    """Misspelt labels, then equal rows coded differently, then labels that the model rejects."""
    names, truth = teaching.classes.labels, teaching.truth
    given = [names[label] for label in truth.tolist()]
    variants = label_variants(Counter(given))
    found = {
        place: (variants.get(label, label), "spelt almost like another label")
        for place, (row, label) in enumerate(zip(teaching.rows.tolist(), given, strict=True))
        if label in variants or label != typed[row]
    }
    coded = uses.take(teaching.rows)
    pos = None if coded.pos is None else coded.pos.ids.astype(np.int64)
    twins: dict[int, Counter[str]] = {}
    prints = fingerprints(coded, pos).tolist()
    for fingerprint, label in zip(prints, given, strict=True):
        twins.setdefault(fingerprint, Counter())[label] += 1
    for place, (fingerprint, label) in enumerate(zip(prints, given, strict=True)):
        rivals = [(other, n) for other, n in twins[fingerprint].most_common() if other != label]
        if rivals and rivals[0][1] >= twins[fingerprint][label]:
            found.setdefault(place, (rivals[0][0], "an identical row has another label"))
    if (chances := teaching.chances) is not None:
        own = chances[np.arange(len(truth)), truth]
        # A label that no other sentence has cannot be predicted, which does not make it wrong.
        suspect = np.flatnonzero((chances.max(axis=1) >= _SURE) & (own > 0) & (own <= _UNLIKELY))
        for place in suspect[np.argsort(own[suspect], kind="stable")].tolist():
            likely = names[int(chances[place].argmax())]
            found.setdefault(place, (likely, "similar rows have another label"))
    return [Slip(int(teaching.rows[place]), *why) for place, why in found.items()]
