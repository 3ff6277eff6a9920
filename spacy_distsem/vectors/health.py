"""Faults of a space that would give plausible wrong results, and the refusal of them."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import islice

import numpy as np

from spacy_distsem.core.coded import Positions
from spacy_distsem.core.defaults import SPACE
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.wording import listed
from spacy_distsem.language.keys import word_key
from spacy_distsem.vectors.conversion import BORROWERS
from spacy_distsem.vectors.foreign import is_english, require_same_language
from spacy_distsem.vectors.space import Space

# Large published files have a few coinciding rows, which do no harm.
_TOLERATED_SHARE = 0.05
_CONTEXT_SAMPLE = 20_000
_FINGERPRINT_COLUMNS = 8


def require_usable(
    space: Space, words: Iterable[str], *, context: Iterable[str] = (), lang: str | None = None
) -> None:
    """Refuse a space whose results for these words would be wrong.

    That is a space in another language, one that knows none of the words, or one in which they
    have faulty vectors or share vectors. Rare words that the space lacks are no fault.

    Args:
        words: The words that will be looked up. May be empty, if only contexts matter.
        context: Running text around them, as tokens or longer strings. A sample is read.
        lang: The language that the user named.
    """
    distinct = [word for word in dict.fromkeys(words) if word.strip()]
    require_language(space, distinct, context, lang)
    if not distinct:
        return
    rows = np.setdiff1d(space.rows(distinct), [-1])
    if not len(rows):
        raise DistsemError(
            f"The space knows none of the words ({_quoted(distinct)}). Check their spelling and "
            "language, and that they are in the column that was read; or give another --space."
        )
    vectors = space.vectors[rows]
    if len(faulty := rows[~(np.isfinite(vectors).all(axis=1) & vectors.any(axis=1))]):
        raise _faulty_error(space, faulty)
    require_distinct(space, rows.tolist())


def require_distinct(space: Space, rows: Iterable[int]) -> None:
    """Refuse rows of which more than a few are also the vectors of other words."""
    wanted = set(rows)
    groups = [group for group in shared_rows(space) if not wanted.isdisjoint(group)]
    if sum(len(wanted.intersection(group)) for group in groups) > _TOLERATED_SHARE * len(wanted):
        worst = max(groups, key=lambda group: len(wanted.intersection(group)))
        examples = _quoted(
            [space.words[row] for row in sorted(worst, key=wanted.__contains__)[::-1]]
        )
        raise DistsemError(
            f"In this space {examples} share one and the same vector, so they cannot be told "
            "apart. Use a space with a vector for each word, such as `en`."
        )


def require_language(
    space: Space, words: list[str], context: Iterable[str], lang: str | None
) -> None:
    """Refuse another language than the space's, but not English that a narrow space lacks."""
    context = list(islice(context, _CONTEXT_SAMPLE))
    try:
        require_same_language(space, words, context, lang)
    except DistsemError:
        if not is_english(space.words):
            raise
        from spacy_distsem.vectors.loading import load_space

        # To a space trained on Hume, `river` and `cat` are spelt like foreign words.
        require_same_language(load_space(SPACE), words, context, lang)


def require_sound(space: Space) -> None:
    """Refuse a space that is unfit for any words."""
    if (borrowers := space.meta.get(BORROWERS, 0)) > _TOLERATED_SHARE * len(space):
        raise DistsemError(
            f"This spaCy pipeline is pruned: {len(space) + borrowers:,} words share "
            f"{len(space):,} vectors, so that different words, even opposites, have the same "
            "vector. Use `--space en`, or a pipeline with a vector for each word (_lg)."
        )
    if len(faulty := nonfinite_rows(space)):
        raise _faulty_error(space, faulty)
    if not space.vectors.any():
        raise DistsemError("The space has no vectors, or only zeros. Train or fetch it again.")


def _faulty_error(space: Space, rows: Iterable[int]) -> DistsemError:
    return DistsemError(
        f"The vectors of {_quoted([space.words[row] for row in rows])} are zero or not finite. "
        "Train or fetch the space again."
    )


def _quoted(words: list[str]) -> str:
    return listed(map(repr, words), 5)


def zero_rows(space: Space) -> Positions:
    """The rows that hold nothing but zeros."""
    suspects = np.flatnonzero(~space.vectors[:, :1].any(axis=1))
    return suspects[~space.vectors[suspects].any(axis=1)]


def nonfinite_rows(space: Space) -> Positions:
    """The rows that hold nan or infinity, or are so long that their cosines would."""
    return np.flatnonzero(~np.isfinite(np.einsum("ij,ij->i", space.vectors, space.vectors)))


def shared_rows(space: Space) -> list[list[int]]:
    """Groups of rows with one non-zero vector, unless all are spellings of one word."""
    bits = np.ascontiguousarray(space.vectors[:, :_FINGERPRINT_COLUMNS], np.float32).view(np.uint32)
    mixers = np.random.default_rng(0).integers(2**63, size=bits.shape[1], dtype=np.uint64) | 1
    fingerprints = bits @ mixers
    ordered = np.sort(fingerprints)
    repeated = ordered[1:][ordered[1:] == ordered[:-1]]
    groups = defaultdict(list)
    for row in np.flatnonzero(np.isin(fingerprints, repeated)).tolist():
        groups[space.vectors[row].tobytes()].append(row)
    return [
        rows
        for rows in groups.values()
        if len({word_key(space.words[row]) for row in rows}) > 1 and space.vectors[rows[0]].any()
    ]
