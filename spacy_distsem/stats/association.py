"""Whether classes are associated with a column, given that words recur.

Fifty hits of one word are not fifty witnesses for its class: the word has habits of its own. So
words, not rows, are what is shuffled, and a word's rows count for less the more alike they are.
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

Numbers: TypeAlias = NDArray[np.float64]
Codes: TypeAlias = NDArray[np.integer[Any]]

_CELLS_AT_ONCE = 2_000_000
_TIE = 1e-9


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


def cross_table(rows: Codes, columns: Codes) -> csr_array:
    """How often each pair of codes occurs."""
    return csr_array((np.ones(len(rows), np.int64), (rows, columns)))


def association_test(
    words: Codes,
    classes: Codes,
    groups: Codes,
    *,
    permutations: int = PERMUTATIONS,
    seed: int = SEED,
) -> Association:
    """Test one row for each entry. Each array's codes run from 0 without gaps."""
    counts = cross_table(classes, groups).toarray()
    by_group = cross_table(words, groups)
    sizes = by_group.sum(axis=1)
    recurrence = _intraclass_correlation(by_group)
    # Kish's design effect. It ignores the classes, so shuffling them leaves the weights valid.
    weights = 1 / (1 + (sizes - 1) * recurrence)
    weighted = csr_array((weights[words], (classes, groups))).toarray()
    statistic, residuals = _pearson(weighted)

    statistics, extremes = [], []
    for tables in _shuffled_tables(words, classes, groups, weights, permutations, seed):
        shuffled, shuffled_residuals = _pearson(tables)
        statistics.append(shuffled)
        extremes.append(np.abs(shuffled_residuals).max(axis=(1, 2)))
    null = np.concatenate(statistics)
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
        p_value=float(_tail(null, statistic)),
        adjusted_v=float(np.sqrt(statistic / weighted.sum() / smaller)),
        chance_v=float(np.sqrt(null / weighted.sum() / smaller).mean()),
        residuals=residuals,
        cell_p=_tail(np.concatenate(extremes), np.abs(residuals)),
        recurrence=recurrence,
    )


def _intraclass_correlation(by_group: csr_array) -> float:
    """Fleiss's κ among the rows of each word that recurs.

    It is found with each word counting once, and with each row; the larger is taken, so that the
    habit of one very common word is not missed.
    """
    sizes = by_group.sum(axis=1)
    repeated, sizes = by_group[sizes > 1], sizes[sizes > 1]
    if not len(sizes):
        return 0.0
    alike = (repeated.power(2).sum(axis=1) - sizes) / (sizes * (sizes - 1))
    kappas = [0.0]
    for votes in np.full(len(sizes), 1 / len(sizes)), sizes / sizes.sum():
        chance = (((votes / sizes) @ repeated) ** 2).sum()
        kappas.append(1 if chance > 1 - _TIE else (votes @ alike - chance) / (1 - chance))
    return float(min(max(kappas), 1))


def _shuffled_tables(
    words: Codes, classes: Codes, groups: Codes, weights: Numbers, permutations: int, seed: int
) -> Iterator[Numbers]:
    """Batches of weighted tables, as they would be if classes and groups were unrelated.

    Words of about the same frequency swap their classes, or their mixtures of classes. What a word
    of several classes shows within its own rows is added with a random sign.
    """
    by_class, by_group = cross_table(words, classes), cross_table(words, groups)
    sizes = by_group.sum(axis=1)
    height, width = by_class.shape[1], by_group.shape[1]
    mixtures = (by_class / sizes[:, None]).tocoo()
    profiles = (by_group * weights[:, None]).tocsr()
    cells = csr_array(
        (weights[words], (words, classes * width + groups)), (len(sizes), height * width)
    )
    mixed = np.flatnonzero(np.diff(by_class.indptr) > 1)
    within = cells[mixed] - _outer_rows(mixtures.tocsr()[mixed], profiles[mixed])
    bands = _frequency_bands(sizes)
    in_bands = np.argsort(bands, kind="stable")
    random = np.random.default_rng(seed)
    batch = max(_CELLS_AT_ONCE // max(mixtures.nnz, height * width), 1)
    for done in range(0, permutations, batch):
        size = min(batch, permutations - done)
        partners = np.empty((size, len(sizes)), np.int64)
        partners[:, in_bands] = np.argsort(bands + random.random((size, len(sizes))), axis=1)
        places = (np.arange(size)[:, None] * height + mixtures.col).ravel()
        dealt = csr_array(
            (np.tile(mixtures.data, size), (places, partners[:, mixtures.row].ravel())),
            (size * height, len(sizes)),
        )
        between = (dealt @ profiles).toarray().reshape(size, height, width)
        signs = random.choice([-1.0, 1.0], (size, len(mixed)))
        yield between + (signs @ within).reshape(between.shape)


def _frequency_bands(sizes: Codes) -> Codes:
    """Up to four bands of at least 20 words, since a class may consist of common or rare words."""
    count = int(np.clip(len(sizes) // 20, 1, 4))
    edges = np.quantile(sizes, np.linspace(0, 1, count + 1)[1:-1], method="lower")
    # Ties can leave the top band too small to shuffle.
    edges = edges[[(sizes > edge).sum() >= 20 for edge in edges]] if len(edges) else edges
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
