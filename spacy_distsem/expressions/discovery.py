"""Discover expressions by association, with the function words inside them kept.

A sequence's association is that of its weakest split into two parts, so *kick the bucket* must
beat chance both as *kick* + *the bucket* and as *kick the* + *bucket*.
"""

import re
from collections.abc import Sequence
from itertools import islice
from typing import get_args

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from spacy_distsem.core.coded import Coded, Mask, Positions
from spacy_distsem.core.defaults import MAX_WORDS, MEASURE, MIN_COUNT, THRESHOLD, Measure
from spacy_distsem.core.errors import DistsemError, require_at_least, require_choice
from spacy_distsem.corpus.corpus import Corpus
from spacy_distsem.expressions.association import association
from spacy_distsem.expressions.ngrams import Level, Words, base_of, count_sequences, levels
from spacy_distsem.expressions.patterns import split_words
from spacy_distsem.language.english.closed_classes import PREPOSITIONS, REFLEXIVES
from spacy_distsem.language.english.wordnet import load_wordnet
from spacy_distsem.language.language import Language

LONGEST = 10
# The log-likelihood that chance exceeds once in a million times.
_SIGNIFICANT = 24
# A sequence is a fragment if a longer one accounts for this share of it.
_FRAGMENT_SHARE = 0.8
_SAMPLED_SPELLINGS = 30
_BASE_FORM_PREFERENCE = 8
_CLITIC_SPACE = re.compile(r" (?='|n't)|(?<=\w') ")


def check_settings(measure: Measure, min_count: int, max_words: int, threshold: float) -> None:
    """Refuse settings under which discovery would make no sense."""
    require_choice("measure", measure, get_args(Measure))
    require_at_least(2, min_count=min_count, max_words=max_words)
    if max_words > LONGEST:
        raise DistsemError(f"max-words is {max_words}, but must be at most {LONGEST}.")
    if not 0 <= threshold < 1:
        raise DistsemError(f"threshold is {threshold}, but must be from 0 to 1, such as 0.35.")


def discover(
    corpus: Corpus,
    *,
    measure: Measure = MEASURE,
    min_count: int = MIN_COUNT,
    max_words: int = MAX_WORDS,
    threshold: float = THRESHOLD,
) -> pd.DataFrame:
    """The columns `phrase`, `count` (without gaps) and `association`, the strongest first.

    Args:
        threshold: The least normalised PMI, whichever `measure` is reported.
    """
    check_settings(measure, min_count, max_words, threshold)
    words = Words.of(corpus)
    total = words.total
    counted = list(islice(levels(words, min_count), max_words + 1))
    roles = _roles(list(words.base_numbers), corpus.language)
    rows: list[tuple[str, int, float]] = []
    covered = np.zeros(0, np.int64)
    for length in range(len(counted), 1, -1):
        level = counted[length - 1]
        covered = covered if len(covered) else np.zeros(len(level.counts), np.int64)
        if length > max_words:
            # What mostly occurs inside something too long to list is boilerplate.
            covered = level.counts
        else:
            chosen = np.flatnonzero(
                _well_formed(level, roles) & (covered < _FRAGMENT_SHARE * level.counts)
            )
            for test, least in (("npmi", threshold), ("log-likelihood", _SIGNIFICANT)):
                chosen = chosen[_weakest(test, counted[:length], chosen, total) >= least]  # type: ignore[arg-type]
            scores = _weakest(measure, counted[:length], chosen, total).tolist()
            names = _names(words, level, chosen, corpus.language)
            rows += zip(names, level.counts[chosen].tolist(), scores, strict=True)
            covered[chosen] = level.counts[chosen]
        below = np.zeros(len(counted[length - 2].counts), np.int64)
        np.maximum.at(below, level.prefix, covered)
        np.maximum.at(below, level.suffix, covered)
        covered = below
    # A few odd tokens, such as those with underscores, do not come back from their spelling.
    lengths = map(len, split_words((row[0] for row in rows), corpus.lang))
    rows = [row for row, length in zip(rows, lengths, strict=True) if 2 <= length <= LONGEST]
    rows.sort(key=lambda row: (-row[2], row[0]))
    return pd.DataFrame(rows, columns=["phrase", "count", "association"])


def score_listed(
    corpus: Corpus, names: Sequence[str], counts: Positions, measure: Measure
) -> NDArray[np.float64]:
    """The association of listed expressions that occur `counts` times, gaps included."""
    words = Words.of(corpus)
    numbers = words.base_numbers
    sequences = [
        tuple(numbers.get(base_of(key, corpus.language), numbers.get(key, -1)) for key in keys)
        for keys in (
            [key for key in each if key in numbers or key.isalnum()]
            for each in split_words(names, corpus.lang)
        )
    ]
    splits = [
        (row, each[:cut], each[cut:])
        for row, each in enumerate(sequences)
        for cut in range(1, len(each))
    ]
    found = count_sequences(words, [part for _, *parts in splits for part in parts])
    table = np.array([(row, found[a], found[b]) for row, a, b in splits], np.int64).reshape(-1, 3)
    rows, left, right = table.T
    joint = counts[rows]
    # Across a gap, a part can occur more often than it does unbroken.
    scores = association(
        measure, joint, np.maximum(left, joint), np.maximum(right, joint), words.total
    )
    weakest = np.full(len(names), np.nan)
    np.fmin.at(weakest, rows, scores)
    return weakest


def _weakest(
    measure: Measure, counted: Sequence[Level], chosen: Positions, total: int
) -> NDArray[np.float64]:
    """The least association over the splits of the chosen sequences of the last level."""
    lefts, rights = [], []
    left = right = chosen
    for above, below in zip(counted[:0:-1], counted[-2::-1], strict=True):
        left, right = above.prefix[left], above.suffix[right]
        lefts.append(below.counts[left])
        rights.append(below.counts[right])
    joint = counted[-1].counts[chosen]
    scores = association(measure, joint, np.array(lefts), np.array(rights[::-1]), total)
    weakest: NDArray[np.float64] = scores.min(axis=0)
    return weakest


def _roles(bases: list[str], language: Language) -> Mask:
    """Three rows: whether each word can begin an expression, can end one, and has content."""
    function = first = last = set(language.function_words)
    if language.has_grammar:
        function = function - {"one", "like"}
        first = function - PREPOSITIONS - {"a", "no"}
        last = function - PREPOSITIONS - REFLEXIVES
    is_number = np.array([base[:1].isdigit() for base in bases])
    roles = [[base not in barred for base in bases] for barred in (first, last, function)]
    allowed: Mask = np.array(roles) & ~is_number
    return allowed


def _well_formed(level: Level, roles: Mask) -> Mask:
    begins, ends, has_content = roles
    words = level.words
    formed: Mask = begins[words[:, 0]] & ends[words[:, -1]] & has_content[words].any(axis=1)
    return formed


def _names(words: Words, level: Level, chosen: Positions, language: Language) -> list[str]:
    """Each sequence's uninflected spelling if that is in fair use, or else its commonest."""
    place = np.full(len(level.counts), -1, np.int32)
    place[chosen] = np.arange(len(chosen))
    owners = place[level.rows]
    occurrences = np.flatnonzero(owners >= 0)
    # A sample is enough to tell which spelling is usual.
    lots = np.random.default_rng(0).random(len(occurrences))
    occurrences = occurrences[lots * level.counts[level.rows[occurrences]] < _SAMPLED_SPELLINGS]
    positions = level.starts[occurrences, None] + np.arange(level.words.shape[1])
    forms = words.forms.ids[positions]
    spelling = owners[occurrences].astype(np.int64)
    for column in forms.T:
        spelling = pd.factorize(spelling * len(words.forms.values) + column)[0]
    _, first, votes = np.unique(spelling, return_index=True, return_counts=True)
    keys = np.array(words.forms.values, object)[forms[first]]
    inflected = keys != np.array(list(words.base_numbers), object)[words.bases[positions[first]]]
    # Matching inflects a first verb and a last noun again, so only those may lose their endings.
    weights = votes.astype(float)
    for edge, pos in ((0, "VERB"), (-1, "NOUN")):
        rows = np.flatnonzero(inflected[:, edge])
        tags = Coded.of(keys[rows, edge]).map(lambda key: load_wordnet().likeliest_pos(key))
        weights[rows[tags.apply(pos.__eq__, bool)]] /= _BASE_FORM_PREFERENCE
    owner = owners[occurrences[first]]
    order = np.lexsort((-weights, owner))
    best = order[np.unique(owner[order], return_index=True)[1]]
    names = [" ".join(each) for each in keys[best].tolist()]
    # *doctor 's* and *l' étang* are written solid, if the tokeniser then parts them again.
    spaced = [row for row, name in enumerate(names) if _CLITIC_SPACE.search(name)]
    solid = [_CLITIC_SPACE.sub("", names[row]) for row in spaced]
    for number, name, parts in zip(spaced, solid, split_words(solid, language.code), strict=True):
        if parts == names[number].split():
            names[number] = name
    return names
