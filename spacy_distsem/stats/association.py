"""Whether classes are associated with a column, given that words recur and texts have subjects.

Fifty hits of one word are not fifty witnesses for its class, nor are fifty hits in one text for its
genre. So words and texts, not rows, are what is shuffled, and their rows count for less the more
alike they are. An association must stand out from shuffles of the words, of the texts, and of both.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import chdtrc

from spacy_distsem.core.coded import ranges
from spacy_distsem.core.defaults import PERMUTATIONS, SEED
from spacy_distsem.stats.significance import smallest_p

Numbers: TypeAlias = NDArray[np.float64]
Codes: TypeAlias = NDArray[np.integer[Any]]

_CELLS_AT_ONCE = 2_000_000
_TIE = 1e-9
# With fewer words or texts, what each shows within its own rows could hardly ever be significant.
_FEWEST_TO_GENERALISE = 10
_SHUFFLES_FOR_VARIANCE = 100


@dataclass(frozen=True, eq=False)
class Association:
    """A test of classes (the arrays' rows) against groups (their columns).

    Attributes:
        chi2, p_rows, cramers_v, row_residuals: Pearson's test, which takes rows as independent.
        p_value: The share of shuffles that give as large a χ² on the weighted table.
        adjusted_v, chance_v: Cramér's V of the weighted table, and its mean over the shuffles.
        residuals: The adjusted residuals of the weighted table.
        cell_p: The share of shuffles in which any cell has as large a residual.
        recurrence: The correlation between two rows of one word, from 0 to 1.
        these_words, these_texts: Whether they were so few that rows were shuffled within them. The
            result then holds for these alone.
        least_p: The smallest p-value that so many texts allow, if the groups belong to texts.
    """

    counts: NDArray[np.int64]
    expected: Numbers
    chi2: float
    df: int
    p_rows: float
    cramers_v: float
    row_residuals: Numbers
    p_value: float
    adjusted_v: float
    chance_v: float
    residuals: Numbers
    cell_p: Numbers
    recurrence: float
    these_words: bool
    these_texts: bool
    least_p: float


@dataclass(frozen=True, eq=False)
class _Units:
    """Words or texts. Those of one band swap what they have of `moved`, and `kept` stays."""

    ids: Codes
    moved: Codes
    kept: Codes
    bands: Codes

    @property
    def too_few(self) -> bool:
        return len(self.bands) < _FEWEST_TO_GENERALISE and not belongs_to(self.ids, self.moved)


def cross_table(rows: Codes, columns: Codes) -> csr_array:
    """How often each pair of codes occurs."""
    return csr_array((np.ones(len(rows), np.int64), (rows, columns)))


def belongs_to(units: Codes, values: Codes) -> bool:
    """Whether values vary mainly between units, as genres do between texts, or within them."""
    return bool(units.any()) and _intraclass_correlation(cross_table(units, values), lone=1) > 0.5


def association_test(
    words: Codes,
    classes: Codes,
    groups: Codes,
    texts: Codes | None = None,
    *,
    permutations: int = PERMUTATIONS,
    seed: int = SEED,
) -> Association:
    """Test one row for each entry. Each array's codes run from 0 without gaps."""
    texts = np.zeros_like(words) if texts is None else texts
    counts = cross_table(classes, groups).toarray()
    word_sizes, text_sizes = np.bincount(words), np.bincount(texts)
    recurrence = _intraclass_correlation(cross_table(words, groups))
    # Texts mislead as far as both the classes and the groups cluster in them.
    clustering = np.prod(
        [_intraclass_correlation(cross_table(texts, x)) for x in (classes, groups)]
    )
    # The inverse of Kish's design effect.
    weights = 1 / (1 + (word_sizes[words] - 1) * recurrence + (text_sizes[texts] - 1) * clustering)
    weighted = csr_array((weights, (classes, groups))).toarray()
    statistic, residuals = _pearson(weighted)

    # A class may consist of common or of rare words.
    by_word = _Units(words, classes, groups, _size_bands(word_sizes, most=4, least=20))
    # A short text's genre can stand in for a long one's, but its mixture of groups is too erratic.
    of_texts = belongs_to(texts, groups)
    bands = _size_bands(text_sizes, most=1 if of_texts else 8, least=4)
    by_text = _Units(texts, groups, classes, bands)
    texts_per_group = np.bincount(cross_table(texts, groups).argmax(axis=1).ravel())
    nulls = _null_distributions(by_word, by_text, weights, permutations, seed)
    chi2, row_residuals = _pearson(counts.astype(float))
    df, smaller = (counts.shape[0] - 1) * (counts.shape[1] - 1), min(counts.shape) - 1
    return Association(
        counts=counts,
        expected=_expected(counts.astype(float)),
        chi2=float(chi2),
        df=df,
        p_rows=float(chdtrc(df, chi2)),
        cramers_v=float(np.sqrt(chi2 / len(words) / smaller)),
        row_residuals=row_residuals,
        p_value=max(float(_tail(null, statistic)) for null, _ in nulls),
        adjusted_v=float(np.sqrt(statistic / weighted.sum() / smaller)),
        chance_v=max(float(np.sqrt(null / weighted.sum() / smaller).mean()) for null, _ in nulls),
        residuals=residuals,
        cell_p=np.max([_tail(extremes, np.abs(residuals)) for _, extremes in nulls], axis=0),
        recurrence=recurrence,
        these_words=by_word.too_few,
        these_texts=by_text.too_few,
        least_p=smallest_p(texts_per_group.tolist()) if of_texts else 0,
    )


def _intraclass_correlation(by_value: csr_array, lone: float = 0) -> float:
    """Fleiss's κ among the rows of each unit that has several, or `lone` if none has.

    It is found with each unit counting once, and with each row; the larger is taken, so that the
    habit of one very common word is not missed.
    """
    sizes = by_value.sum(axis=1)
    repeated, sizes = by_value[sizes > 1], sizes[sizes > 1]
    if not len(sizes):
        return lone
    alike = (repeated.power(2).sum(axis=1) - sizes) / (sizes * (sizes - 1))
    kappas = [0.0]
    for votes in np.full(len(sizes), 1 / len(sizes)), sizes / sizes.sum():
        chance = (((votes / sizes) @ repeated) ** 2).sum()
        kappas.append(1 if chance > 1 - _TIE else (votes @ alike - chance) / (1 - chance))
    return float(min(max(kappas), 1))


def _null_distributions(
    words: _Units, texts: _Units, weights: Numbers, permutations: int, seed: int
) -> list[Numbers]:
    """For each way of shuffling, the χ² of each shuffle (row 0) and its largest residual (row 1).

    The chance variation of words and that of texts add up. Both include that of one word in one
    text, which must count only once, as in two-way clustering (Cameron, Gelbach and Miller 2011).
    """
    random = np.random.default_rng(seed)
    cells = (words.moved.max() + 1) * (words.kept.max() + 1)
    pairs = np.unique(
        words.ids.astype(np.int64) * len(texts.bands) + texts.ids, return_inverse=True
    )
    batch = max(_CELLS_AT_ONCE // int(max(len(pairs[0]), cells)), 1)

    def shuffled(units: _Units, count: int) -> Iterator[Numbers]:
        sizes = [min(batch, count - done) for done in range(0, count, batch)]
        for tables in _shuffled_tables(units, weights, sizes, random):
            yield tables if units.moved is words.moved else tables.swapaxes(1, 2)

    if len(words.bands) == 1 or len(texts.bands) == 1:
        only = texts if len(words.bands) == 1 else words
        return [np.hstack([_extremes(tables) for tables in shuffled(only, permutations)])]

    both = _Units(pairs[1], texts.moved, texts.kept, np.zeros_like(pairs[0]))
    shared, of_texts = (
        np.hstack(
            [_pearson(tables)[0] for tables in shuffled(units, _SHUFFLES_FOR_VARIANCE)]
        ).mean()
        for units in (both, texts)
    )
    excess = np.sqrt(max(1 - shared / (of_texts + _TIE), 0))
    found = []
    for first, second in zip(
        shuffled(words, permutations), shuffled(texts, permutations), strict=True
    ):
        expected = _expected(second)
        added = excess * (second - expected) * np.sqrt(_expected(first) / expected)
        found.append([_extremes(tables) for tables in (first, second, first + added)])
    return list(np.concatenate(found, axis=-1))


def _extremes(tables: Numbers) -> Numbers:
    chi2, residuals = _pearson(tables)
    return np.array([chi2, np.abs(residuals).max(axis=(1, 2))])


def _shuffled_tables(
    units: _Units, weights: Numbers, batches: list[int], random: np.random.Generator
) -> Iterator[Numbers]:
    """Batches of weighted tables, as they would be if `moved` and `kept` were unrelated.

    Units swap their values, or their mixtures of values. What a unit of several values shows within
    its own rows is added with a random sign or, if units are too few, by shuffling those rows.
    """
    ids, moved, kept, count = units.ids, units.moved, units.kept, len(units.bands)
    profiles, by_value = csr_array((weights, (ids, kept))), csr_array((weights, (ids, moved)))
    height, width = by_value.shape[1], profiles.shape[1]
    mixtures = (by_value / by_value.sum(axis=1)[:, None]).tocoo()
    cells = csr_array((weights, (ids, moved * width + kept)), (count, height * width))
    mixed = np.flatnonzero(np.diff(by_value.indptr) > 1)
    within = cells[mixed] - _outer_rows(mixtures.tocsr()[mixed], profiles[mixed])
    bands = [np.flatnonzero(units.bands == band) for band in np.unique(units.bands)]
    for size in batches:
        partners = np.empty((size, count), np.int64)
        for band in bands:
            partners[:, band] = random.permuted(np.tile(band, (size, 1)), axis=1)
        places = (np.arange(size)[:, None] * height + mixtures.col).ravel()
        dealt = csr_array(
            (np.tile(mixtures.data, size), (places, partners[:, mixtures.row].ravel())),
            (size * height, count),
        )
        tables = (dealt @ profiles).toarray().reshape(size, height, width)
        if units.too_few:
            from scipy.stats import random_table

            for own in (ids == unit for unit in mixed):
                rows, row_counts = np.unique(moved[own], return_counts=True)
                columns, column_counts = np.unique(kept[own], return_counts=True)
                drawn = random_table.rvs(row_counts, column_counts, size=size, random_state=random)
                scale = np.sqrt(np.mean(weights[own] ** 2))
                tables[:, rows[:, None], columns] += scale * (drawn - _expected(drawn))
        else:
            tables += (random.choice([-1.0, 1.0], (size, len(mixed))) @ within).reshape(
                tables.shape
            )
        yield tables


def _size_bands(sizes: Codes, *, most: int, least: int) -> Codes:
    """Up to `most` bands of units of similar size, with about `least` or more in each."""
    count = int(np.clip(len(sizes) // least, 1, most))
    edges = np.quantile(sizes, np.linspace(0, 1, count + 1)[1:-1], method="lower")
    # Ties can leave the top band too small to shuffle.
    edges = edges[[(sizes > edge).sum() >= least for edge in edges]] if len(edges) else edges
    return np.searchsorted(edges, sizes)


def _outer_rows(first: csr_array, second: csr_array) -> csr_array:
    """The outer product of each pair of rows, flattened."""
    entries = first.tocoo()
    lengths = np.diff(second.indptr)[entries.row]
    others = ranges(second.indptr[entries.row], lengths)
    columns = np.repeat(entries.col, lengths) * second.shape[1] + second.indices[others]
    values = np.repeat(entries.data, lengths) * second.data[others]
    shape = (first.shape[0], first.shape[1] * second.shape[1])
    return csr_array((values, (np.repeat(entries.row, lengths), columns)), shape)


def _expected(tables: Numbers) -> Numbers:
    rows, columns = tables.sum(axis=-1, keepdims=True), tables.sum(axis=-2, keepdims=True)
    expected: Numbers = rows * columns / rows.sum(axis=-2, keepdims=True)
    return expected


def _pearson(tables: Numbers) -> tuple[Numbers, Numbers]:
    """χ² and the adjusted residuals (Haberman 1973), of one table or a stack."""
    rows, columns = tables.sum(axis=-1, keepdims=True), tables.sum(axis=-2, keepdims=True)
    total = rows.sum(axis=-2, keepdims=True)
    expected = _expected(tables)
    plain = (tables - expected) / np.sqrt(expected)
    return (plain**2).sum(axis=(-2, -1)), plain / np.sqrt(
        (1 - rows / total) * (1 - columns / total)
    )


def _tail(null: Numbers, observed: Numbers) -> Numbers:
    """Permutation p-values, which count the observed table among the shuffles."""
    smaller = np.searchsorted(np.sort(null), observed * (1 - _TIE) - _TIE)
    p_values: Numbers = (len(null) - smaller + 1) / (len(null) + 1)
    return p_values
