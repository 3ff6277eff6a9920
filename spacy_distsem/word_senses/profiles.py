"""What sets groups of one word's uses apart: their typical context words and lines."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from spacy_distsem.core.coded import Coded, Positions, Vectors
from spacy_distsem.corpus.uses import Uses
from spacy_distsem.vectors.contexts import FOR_SENSES, context_matrix
from spacy_distsem.vectors.space import Space, unit_rows
from spacy_distsem.word_senses.induction import distinct_uses

_WINDOW = 10
_WORDS = 8
_LINES = 3
# Words with a larger share of the space's corpus than this say nothing of a meaning.
_FUNCTION_WORD_SHARE = 2e-3


@dataclass(frozen=True)
class Profile:
    """One group of uses, described from its own lines alone.

    Attributes:
        typical_words: Context words that it has more often than the other groups do.
        neighbors: Words of its contexts whose vectors are nearest to its meaning.
        lines: Its most central lines, as left context, node and right context.
    """

    typical_words: list[str]
    neighbors: list[str]
    lines: list[tuple[str, str, str]]


class Profiler:
    """Describes groups of uses in the terms of a space."""

    def __init__(self, space: Space) -> None:
        self._space = space
        self._shares = FOR_SENSES.shares(space)
        self._mean = space.vectors.mean(axis=0)

    def profiles(
        self, uses: Uses, vectors: Vectors, groups: Positions, count: int
    ) -> list[Profile]:
        """A profile for each of `count` groups. `vectors` are a `SenseReader`'s; -1 is no group."""
        language, tokens = uses.language, uses.corpus.tokens
        bounds = uses.start, uses.end, uses.corpus.sentence_offsets
        near = context_matrix(
            *bounds, tokens.ids.__getitem__, columns=len(tokens.values), window=_WINDOW
        )
        words = Coded(tokens.values, near.indices).take(slice(None)).map(language.key)
        holds = csr_array((near.data, words.ids, near.indptr), (len(uses), len(words.values)))
        holds = holds.copy()
        holds.sum_duplicates()
        members = groups == np.arange(count)[:, None]
        counts = members @ holds.sign()
        rows = self._space.rows(words.values)
        shares = np.where(rows >= 0, self._shares[rows], self._shares.min())
        nodes = set(uses.nodes.map(language.key).values)
        usable = (shares < max(_FUNCTION_WORD_SHARE, 10 * self._shares.min())) & np.array(
            [
                w.isalpha() and len(w) > 1 and w not in language.function_words and w not in nodes
                for w in words.values
            ],
            bool,
        )
        known = np.where(rows[:, None] >= 0, unit_rows(self._space.vectors[rows] - self._mean), 0)
        profiles = []
        for own, seen in zip(members, counts, strict=True):
            # The other groups' rate, with general usage as the evidence of twenty more lines.
            others = counts.sum(axis=0) - seen + 20 * 2 * _WINDOW * shares + 0.1
            expected = own.sum() * others / (members.sum() - own.sum() + 20)
            keyness = seen * np.log(seen.clip(0.5) / expected.clip(1e-9)) - (seen - expected)
            recurs = usable & (seen >= (2 if own.sum() >= 30 else 1))
            closeness = known @ vectors[own, : self._space.dim].sum(axis=0)
            profiles.append(
                Profile(
                    _best(words.values, np.where(recurs & (seen > expected), keyness, 0)),
                    _best(words.values, np.where(recurs, closeness, 0)),
                    _central_lines(uses, vectors, np.flatnonzero(own)),
                )
            )
        return profiles


def _best(words: list[str], scores: np.ndarray) -> list[str]:
    ranked = sorted((-scores[row], words[row]) for row in np.flatnonzero(scores > 0).tolist())
    return [word for _, word in ranked[:_WORDS]]


def _central_lines(uses: Uses, vectors: Vectors, rows: Positions) -> list[tuple[str, str, str]]:
    if len(distinct := rows[distinct_uses(vectors[rows])]):
        distances = ((vectors[distinct] - vectors[distinct].mean(axis=0)) ** 2).sum(axis=1)
        rows = distinct[np.argsort(distances, kind="stable")]
    lines = uses.take(rows[:_LINES]).lines()
    return list(zip(lines.left, lines.node, lines.right, strict=True))
