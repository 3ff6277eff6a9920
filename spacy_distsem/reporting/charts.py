"""Plain charts in Vega-Lite.

Columns are renamed to fixed names first, since Vega-Lite reads field names as code.
"""

from collections.abc import Iterable

import pandas as pd

from spacy_distsem.reporting.theme import COLORS, CONFIG, GREY, INK, MUTED, Spec, short_names

_WIDTH = 380
_STEP = 22


def chart(table: pd.DataFrame, **spec: object) -> Spec:
    """A specification that holds its data."""
    table = table.replace({column: short_names(table[column]) for column in table})
    values = table.astype(object).where(table.notna(), None).to_dict("records")
    schema = "https://vega.github.io/schema/vega-lite/v6.json"
    return {"$schema": schema, "config": CONFIG, "data": {"values": values}, **spec}


def pick(table: pd.DataFrame, **columns: str | None) -> pd.DataFrame:
    """Those of the named columns that the table has, under their new names."""
    return pd.DataFrame({new: table[old] for new, old in columns.items() if old in table})


def number(field: str, title: str | None, **more: object) -> Spec:
    """A quantitative channel."""
    return {"field": field, "type": "quantitative", "title": title, **more}


def category(field: str, title: str | None = None, **more: object) -> Spec:
    """A nominal channel, in the order of the table."""
    return {"field": field, "type": "nominal", "title": title, "sort": None, **more}


def bars(table: pd.DataFrame, axis: str) -> Spec:
    """Horizontal bars of `value` by `name`, stacked by `group` if there is one."""
    encoding = {"y": category("name"), "x": number("value", axis, axis={"tickCount": 6})}
    if "group" in table:
        encoding |= {"color": category("group"), "order": {"field": "group"}}
    mark = {"type": "bar", "color": COLORS[0], "stroke": "white", "strokeWidth": 0.5}
    return chart(table, mark=mark, encoding=encoding, width=_WIDTH, height={"step": _STEP})


def intervals(table: pd.DataFrame, axis: str, *, reference: float | None = None) -> Spec:
    """A dot at `value` for each `name`, a line from `low` to `high`, and a tick at `baseline`."""
    scale = {"scale": {"zero": False, "padding": 12}, "axis": {"tickCount": 6}}
    row = {"y": category("name", axis={"grid": True})}
    layers: list[Spec] = []
    if reference is not None:
        rule = {"type": "rule", "color": GREY, "strokeDash": [4, 3], "strokeWidth": 1.5}
        at = {"x": {"datum": reference, "type": "quantitative"}}
        layers.append({"data": {"values": [{}]}, "mark": rule, "encoding": at})
    if "low" in table:
        ends = {"x": number("low", axis, **scale), "x2": {"field": "high"}}
        layers.append({"mark": {"type": "rule", "color": MUTED}, "encoding": row | ends})
    if "baseline" in table:
        tick = {"type": "tick", "color": INK, "thickness": 2}
        layers.append({"mark": tick, "encoding": row | {"x": number("baseline", axis, **scale)}})
    dot = {"type": "point", "filled": True, "color": COLORS[0], "size": 80, "opacity": 0.9}
    colored = row | dict.fromkeys(("color", "shape") if "group" in table else (), category("group"))
    layers.append({"mark": dot, "encoding": colored | {"x": number("value", axis, **scale)}})
    return chart(table, layer=layers, width=_WIDTH, height={"step": _STEP + 2})


def lines(table: pd.DataFrame, axes: tuple[str, str]) -> Spec:
    """`y` against `x`, with a line for each `group` if there is one."""
    encoding = {
        "x": number("x", axes[0], scale={"zero": False}, axis={"tickCount": 6}),
        "y": number("y", axes[1], scale={"zero": False}, axis={"tickCount": 5}),
    }
    if "group" in table:
        encoding |= {"color": category("group"), "strokeDash": category("group")}
    mark = {"type": "line", "color": COLORS[0], "point": "group" not in table}
    return chart(table, mark=mark, encoding=encoding, width=_WIDTH, height=220)


def scatter(table: pd.DataFrame, axes: tuple[str, str]) -> Spec:
    """A dot for each row, coloured by `group` if there is one, and named by `name` on hover."""
    spec = lines(table, axes)
    spec["mark"] = {"type": "circle", "color": COLORS[0], "size": 36, "opacity": 0.65}
    spec["encoding"].pop("strokeDash", None)
    if "name" in table:
        spec["encoding"]["tooltip"] = {"field": "name"}
    return spec | {"height": 300}


def panels(spec: Spec, *, columns: int = 3, free: Iterable[str] = "y") -> Spec:
    """The same chart once for each value of `panel`, with its own scale on the `free` axes."""
    outer = {key: spec[key] for key in ("$schema", "config", "data")}
    inner = {key: value for key, value in spec.items() if key not in outer}
    height = inner["height"] if isinstance(inner["height"], dict) else 140
    return outer | {
        "facet": category("panel"),
        "columns": columns,
        "spec": inner | {"width": 190, "height": height},
        # Labels of unequal width would push the panels off an axis that they shared.
        "resolve": {"scale": dict.fromkeys(free, "independent"), "axis": {"x": "independent"}},
    }


def heatmap(
    table: pd.DataFrame, axes: tuple[str, str], legend: str, *, limit: float | None = None
) -> Spec:
    """`text` in cells coloured by `value`, which runs from `-limit` to `limit` if that is given."""
    strong = 0.6 * (limit or table["value"].max())
    scale: Spec = {"range": ["#f7f7f7", "#08519c"], "domainMin": 0}
    if limit:
        scale = {"range": ["#b35806", "#f7f7f7", "#08519c"], "domain": [-limit, 0, limit]}
        scale |= {"clamp": True, "interpolate": "lab"}
    columns = table["column"].nunique()
    longest = table["column"].astype(str).str.len().max()
    level = longest * columns <= 60
    axis = {"orient": "top", "labelAngle": 0 if level else -45, "ticks": False, "domain": False}
    axis |= {"labelPadding": 6}
    ink = {"condition": {"test": f"abs(datum.value) > {strong}", "value": "white"}, "value": INK}
    return chart(
        table,
        encoding={
            "y": category("row", axes[0], axis=axis | {"orient": "left", "labelAngle": 0}),
            "x": category("column", axes[1], axis=axis),
        },
        layer=[
            {
                "mark": {"type": "rect", "stroke": "white"},
                "encoding": {
                    "color": number("value", legend, scale=scale, legend={"gradientLength": 90})
                },
            },
            {
                "mark": {"type": "text", "fontSize": 11},
                "encoding": {"text": {"field": "text"}, "color": ink},
            },
        ],
        width={"step": int(max(7 * longest + 12, 48)) if level else 38},
        height={"step": _STEP + 2},
    )


def strips(table: pd.DataFrame, axis: str) -> Spec:
    """A row of translucent dots at `value` for each `name`."""
    encoding = {
        "y": category("name", axis={"grid": True}),
        "x": number("value", axis, scale={"zero": False, "padding": 8}, axis={"tickCount": 4}),
    }
    mark = {"type": "circle", "color": COLORS[0], "size": 60, "opacity": 0.5}
    return chart(table, mark=mark, encoding=encoding, width=_WIDTH, height={"step": _STEP})
