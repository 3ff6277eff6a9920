"""The figures of `analyze` and `evaluate agreement`."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from spacy_distsem.core.defaults import SIGNIFICANT
from spacy_distsem.core.results import Record
from spacy_distsem.reporting import charts
from spacy_distsem.reporting.figures import Figure, file_stem
from spacy_distsem.reporting.methods import column_named, map_note
from spacy_distsem.reporting.scatter import labelled_plot, word_map
from spacy_distsem.reporting.theme import EMPTY, MOST_GROUPS, OTHER

_MOST_ROWS, _MOST_COLUMNS = 60, 30


def map_figures(record: Record) -> Iterator[Figure]:
    """The map, coloured by each analysed column."""
    if "map" not in record.tables:
        return
    by = record.settings["by"]
    places = charts.pick(record.tables["map"], point="point", label="word", x="x", y="y")
    for column, rows in record.tables["map_values"].groupby("column", sort=False):
        values = rows["value"].replace("", EMPTY)
        sizes = rows["count"].groupby(values).sum().sort_values(ascending=False, kind="stable")
        groups = [name for name in sizes.index if name != EMPTY]
        if len(groups) > MOST_GROUPS:
            groups[MOST_GROUPS - 1 :] = [OTHER]
        groups += [EMPTY] * (EMPTY in sizes)
        points = rows[["point", "count"]].assign(group=values.where(values.isin(groups), OTHER))
        points = points.merge(places, on="point")
        spec = word_map(points, groups, by=by)
        title = f"{by.capitalize()}s by {column_named(str(column))}"
        yield Figure(file_stem("map", str(column)), title, map_note(places, by), spec)


def association_figures(record: Record) -> Iterator[Figure]:
    """Correspondence analysis and residuals, for each column."""
    classes = column_named(record.settings["class_column"])
    places, inertias = record.tables["correspondence"], record.tables["inertia"]
    for column, cells in record.tables["residuals"].groupby("column", sort=False):
        points = places[places["column"] == column]
        inertia = inertias[inertias["column"] == column]
        if len(inertia):
            yield _correspondence(points, list(inertia["share"]), classes, str(column))
        stars = np.where(cells["p_value"] <= SIGNIFICANT, "*", "")
        table = charts.pick(cells, row="class", column="value", value="residual", count="count")
        table["text"] = table["value"].map("{:.1f}".format).replace("-0.0", "0.0") + stars
        table, cut = _largest(table)
        yield Figure(
            file_stem("residuals", str(column)),
            f"Classes against {column}",
            "Blue: more than expected. Brown: fewer. These are residuals of the weighted table "
            f"that was tested, and * marks p\u00a0≤\u00a0{SIGNIFICANT} over the whole table.{cut}",
            charts.heatmap(table, ("", ""), "Residual", limit=4),
        )


def _correspondence(points: pd.DataFrame, shares: list[float], classes: str, column: str) -> Figure:
    axes = [f"Dimension {n} ({share:.0%} of inertia)" for n, share in enumerate(shares[:2], 1)]
    points = points.sort_values(["kind", "count"], ascending=[True, False])
    table = charts.pick(points, label="label", x="x", y="y")
    table["group"] = np.where(points["kind"] == "class", classes, column)
    note = (
        "Classes lie towards the values that they favour. This shows raw counts, unlike the test, "
        "so one common word or one text can pull a class far out."
    )
    if len(shares) > 1:
        note += " Labels that do not fit are left out." * (len(table) > _MOST_ROWS)
        spec = labelled_plot(table, [classes, column], axes=(axes[0], axes[1]))
    else:
        note += " This table has only one dimension."
        table = charts.pick(table, name="label", value="x", group="group")
        # A class may be called the same as a value, and still needs its own line.
        table.loc[table["name"].duplicated(), "name"] += " "
        spec = charts.intervals(table.sort_values("value"), axes[0], reference=0)
    title = f"Correspondence analysis of classes and {column}"
    return Figure(file_stem("correspondence", column), title, note, spec)


def confusion_figures(record: Record) -> Iterator[Figure]:
    """The confusion table of two labellings."""
    first, second = map(column_named, record.settings["columns"])
    wide = record.tables["confusion"]
    counts = wide.iloc[:, 1:].to_numpy()
    table = pd.DataFrame(
        {
            "row": np.repeat(wide.iloc[:, 0].to_numpy(), counts.shape[1]),
            "column": np.tile(wide.columns[1:], len(counts)),
            "count": counts.ravel(),
            "value": (counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)).ravel(),
        }
    )
    table, cut = _largest(table.assign(text=table["count"].astype(str).replace("0", "")))
    note = f"Rows of the table. The colour is the share of each label in {first}.{cut}"
    spec = charts.heatmap(table, (first, second), "Share")
    yield Figure("confusion", f"Agreement of {first} with {second}", note, spec)


def _largest(cells: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """As many cells as can be read, and a sentence if that is not all."""
    kept = cells
    for side, most in ("row", _MOST_ROWS), ("column", _MOST_COLUMNS):
        kept = kept[kept[side].isin(cells.groupby(side)["count"].sum().nlargest(most).index)]
    return kept, " Only the commonest labels are drawn." if len(kept) < len(cells) else ""
