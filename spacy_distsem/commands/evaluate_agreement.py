"""Compare two labellings of the same rows."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from spacy_distsem.commands import options
from spacy_distsem.commands.command import Command, Result
from spacy_distsem.commands.run import Run, described
from spacy_distsem.core.coded import Coded
from spacy_distsem.core.defaults import WEIGHTS, Weights
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.estimates import Estimate, estimate_of
from spacy_distsem.core.options import Option
from spacy_distsem.core.results import Record
from spacy_distsem.core.wording import counted, listed
from spacy_distsem.reporting.analysis_figures import confusion_figures
from spacy_distsem.reporting.figures import check_figure_path
from spacy_distsem.reporting.methods import column_named, joined
from spacy_distsem.stats.agreement import Kappa, agreement_weights, cohen_kappa
from spacy_distsem.tables.categories import (
    case_doubts,
    commonest_first,
    copied_labels,
    read_categories,
)
from spacy_distsem.tables.cells import parse_number, unify

_FEW_ROWS = 30


def _methods(record: Record) -> str:
    figures = record.figures
    scores = {row["measure"]: row for row in record.tables["scores"].to_dict("records")}
    columns = joined(map(column_named, record.settings["columns"]))
    text = (
        f"On {counted(figures['rows'], 'row')}, {columns} agreed in "
        f"{_percent(figures['agreement'])}; κ (Cohen 1960) was "
        f"{estimate_of(scores['kappa'], 'value'):.2f}"
    )
    if "weighted_kappa" in scores:
        text += (
            f", and with {record.settings['weights']} weights (Cohen 1968) "
            f"{estimate_of(scores['weighted_kappa'], 'value'):.2f}"
        )
    text += ". Intervals are for large samples (Fleiss et al. 1969)."
    if pd.notna(figures["ari"]):
        text += (
            f" The adjusted Rand index (Hubert and Arabie 1985) was {figures['ari']:.2f}, and the "
            f"V-measure (Rosenberg and Hirschberg 2007) {figures['v_measure']:.2f}."
        )
    return text


@Command(title="Agreement", methods=_methods, charts=confusion_figures, reads=["encoding", "sheet"])
def evaluate_agreement(
    run: Run,
    table: options.Table,
    *,
    columns: Annotated[
        Sequence[str], Option("The two columns of labels.", "A B", typed=tuple[str, str])
    ],
    weights: Annotated[
        Weights | None, Option("The credit for near misses on a scale.", shown=WEIGHTS)
    ] = None,
    order: Annotated[
        Sequence[str] | str | None,
        Option("The scale, for weighted κ of labels that are words.", "LOW,...,HIGH"),
    ] = None,
    keep_na: options.KeepNa = False,
    plot: Annotated[options.Place, options.plot("Draw the confusion table")] = None,
    output: options.RecordOutput = None,
) -> Result[pd.DataFrame]:
    """Compare two columns of labels: Cohen's κ, adjusted Rand index, V-measure and confusions.

    Weighted κ is given too if the labels are numbers or have an order.

    Example: `distsem evaluate agreement coded.xlsx --columns first_coder second_coder`

    Returns:
        In `value` and the table `confusion`, a row for each label of the first column. The table
        `scores` has measure, value, low, high. The figures are `kappa`, `weighted_kappa` (each
        with an `_interval`), `agreement`, `ari`, `v_measure` and `rows`.
    """
    if isinstance(columns, str) or len(columns) != 2:
        raise DistsemError(f"Name two columns to compare, not {columns!r}.")
    if plot is not None:
        check_figure_path(plot)
    read = run.table(table, expect=columns)
    if read.position(columns[0]) == read.position(columns[1]):
        raise DistsemError(f"Both columns are {columns[0]!r}. Name two different ones.")
    cells, doubts = read_categories(read, columns, keep_na=keep_na)
    filled = np.array([bool(a and b) for a, b in zip(*cells, strict=True)], bool)
    copied = filled & np.array(copied_labels(read, *columns), bool)
    if not (kept := np.flatnonzero(filled & ~copied)).size:
        raise DistsemError(
            "annotate copied your labels into distsem_class, so the columns agree by construction. "
            "teach reports a cross-validated κ; or compare labels that the classes never saw."
            if copied.any()
            else f"No row of {read.name} has a label in both {columns[0]!r} and {columns[1]!r}. "
            "Check the two names."
        )
    both = Coded.concatenate(Coded.of(column).take(kept) for column in cells)
    both, positions = _on_scale(commonest_first(both, "' or '".join(columns)), order, weights)
    first, second = both.ids.reshape(2, -1)
    confusion = np.zeros((len(both.values),) * 2, np.int64)
    np.add.at(confusion, (first, second), 1)

    result = _describe(confusion, both.values, columns)
    if positions is not None:
        weights = weights or WEIGHTS
        kappa = _kappa(confusion, agreement_weights(positions, weights))
        result.figures |= _figures("weighted_kappa", kappa)
        if not math.isnan(kappa.low):
            result.answers.append(
                f"With {weights} weights for near misses, κ is {_spelt(kappa)}, on the scale "
                f"from {both.values[0]!r} to {both.values[-1]!r}."
            )
            if order is None and np.ptp(np.diff(positions)) > 1e-9:
                doubts.append(
                    "The numbers are unevenly spaced, and weighted κ goes by their differences. "
                    "If they are ranks, list them with --order to make the steps equal."
                )
    _add_partition_scores(result, first, second)
    if empty := int((~filled).sum()):
        result.details.append(f"Left out {counted(empty, 'row')} without a label in both columns.")
    if copied.any():
        doubts.append(f"Left out {counted(copied.sum(), 'row')} where annotate copied your label.")
    result.doubts += doubts + case_doubts(both.values, " and ".join(columns))
    scale = None if positions is None else both.values
    result.settings = {"columns": list(columns), "weights": weights, "order": scale}
    result.question = (
        f"How far do {joined(map(column_named, columns))} agree in {described(table)}?"
    )
    if plot is not None:
        next(confusion_figures(result)).save(Path(plot))
    return result


def _on_scale(
    labels: Coded, order: Sequence[str] | str | None, weights: Weights | None
) -> tuple[Coded, NDArray[np.float64] | None]:
    """The labels in the order of their scale, and their places on it if there is one."""
    if order is not None:
        steps = order.split(",") if isinstance(order, str) else list(map(str, order))
        places = {step.strip(): float(n) for n, step in enumerate(steps)}
        if len(set(unify(list(places)))) < len(steps):
            raise DistsemError("--order lists a label twice. List each once.")
        folded = {step.casefold(): place for step, place in places.items()}
        if lacking := [label for label in labels.values if label.casefold() not in folded]:
            raise DistsemError(f"--order lacks {listed(map(repr, lacking))}. List every label.")
        numbers = [places.get(label, folded[label.casefold()]) for label in labels.values]
    else:
        numbers = list(map(parse_number, labels.values))
    if not all(map(math.isfinite, numbers)):
        if weights is not None:
            others = [repr(x) for x, n in zip(labels.values, numbers, strict=True) if math.isnan(n)]
            raise DistsemError(
                f"Weighted κ needs a scale, and not all labels are numbers: {listed(others)}. "
                "List the labels from one end to the other, as in --order low,middle,high, and "
                "empty the cells that hold no rating."
            )
        return labels, None
    # 2 and 2.0 are one rating, but 1.1 and 1.10 may be two codes.
    keys = [
        (number, 0 if number.is_integer() else len(label))
        for number, label in zip(numbers, labels.values, strict=True)
    ]
    scale = sorted(set(keys))
    ranks = np.array([scale.index(key) for key in keys], np.int32)
    names = [labels.values[keys.index(key)] for key in scale]
    return Coded(names, ranks[labels.ids]), np.array([number for number, _ in scale])


def _kappa(confusion: NDArray[np.int64], credit: NDArray[np.float64] | None = None) -> Kappa:
    """κ, without an interval where it is 0 however the rows pair up."""
    kappa = cohen_kappa(confusion, credit)
    first, second = confusion.any(axis=1), confusion.any(axis=0)
    if min(first.sum(), second.sum()) < 2 or (credit is None and not (first & second).any()):
        return replace(kappa, low=math.nan, high=math.nan)
    return kappa


def _describe(
    confusion: NDArray[np.int64], labels: list[str], columns: Sequence[str]
) -> Result[pd.DataFrame]:
    rows, kappa = int(confusion.sum()), _kappa(confusion)
    agreement = float(np.trace(confusion) / rows)
    in_first, in_second = confusion.sum(axis=1) > 0, confusion.sum(axis=0) > 0
    wide = pd.DataFrame(confusion, labels, labels).iloc[
        np.flatnonzero(in_first), np.flatnonzero(in_second)
    ]
    wide = wide.reset_index(names=f"{columns[0]} \\ {columns[1]}")
    figures = _figures("kappa", kappa) | {"agreement": agreement, "rows": rows}
    result = Result(value=wide, figures=figures)
    result.tables["confusion"] = wide
    result.shown = ["confusion"] * bool(in_second.sum() <= 12) + ["scores"]
    names, shared = " and ".join(columns), in_first & in_second
    if not shared.any():
        result.answers.append(
            f"{names} have no label in common in {counted(rows, 'row')}, so κ says nothing here."
        )
    elif math.isnan(kappa.value):
        result.answers.append(f"Every row has the label {labels[0]!r}, so κ is undefined.")
    elif math.isnan(kappa.low):
        result.answers.append(
            f"{names} agree on {_percent(agreement)} of {counted(rows, 'row')}. But "
            f"{columns[int(in_first.sum() > 1)]} has one label throughout, so κ is 0 whatever the "
            "other column says."
        )
    else:
        result.answers.append(
            f"{names} agree on {_percent(agreement)} of {counted(rows, 'row')}, where chance would "
            f"give {_percent(kappa.chance)}. Cohen's κ is {_spelt(kappa)}."
        )
        if kappa.high < 0:
            result.doubts.append("The agreement is worse than chance. Check for swapped labels.")
        elif kappa.low <= 0:
            result.doubts.append("The agreement may be no better than chance.")
        if lone := [repr(label) for label, both in zip(labels, shared, strict=True) if not both]:
            result.doubts.append(f"Only one column uses {listed(lone)}. Check for slips of typing.")
    if rows < _FEW_ROWS:
        result.doubts.append(f"With only {counted(rows, 'row')}, these figures are rough.")
    return result


def _add_partition_scores(
    result: Result[pd.DataFrame], first: NDArray[np.int32], second: NDArray[np.int32]
) -> None:
    from sklearn.metrics import adjusted_rand_score, v_measure_score

    figures = result.figures
    # scikit-learn calls it a perfect match if neither column divides the rows.
    figures["ari"] = figures["v_measure"] = math.nan
    if np.ptp(first) or np.ptp(second):
        figures["ari"] = float(adjusted_rand_score(first, second))
        figures["v_measure"] = float(v_measure_score(first, second))
        result.details.append(
            f"Whatever the labels are called, the groupings match with an adjusted Rand index of "
            f"{figures['ari']:.2f} (0 is chance) and a V-measure of {figures['v_measure']:.2f}."
        )
    measures = ("agreement", "kappa", "weighted_kappa", "ari", "v_measure")
    scores = [
        (name, figures[name], *figures.get(f"{name}_interval", (np.nan, np.nan)))
        for name in measures
        if name in figures
    ]
    table = pd.DataFrame(scores, columns=["measure", "value", "low", "high"])
    result.tables = {"scores": table, **result.tables}


def _figures(name: str, kappa: Kappa) -> dict[str, object]:
    return {name: kappa.value, f"{name}_interval": [kappa.low, kappa.high]}


def _percent(share: float) -> str:
    """Never rounded to all or nothing."""
    decimals = 0
    while 0 < share < 1 and round(100 * share, decimals) in (0, 100):
        decimals += 1
    return f"{share:.{decimals}%}"


def _spelt(kappa: Kappa) -> str:
    return f"{Estimate(kappa.value, kappa.low, kappa.high):.2f}"
