"""Labelled scatter plots in Vega, whose label layout keeps words from overlapping."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from spacy_distsem.core.defaults import By
from spacy_distsem.reporting.theme import (
    COLORS,
    CONFIG,
    FONT,
    GREY,
    INK,
    MUTED,
    Spec,
    group_styles,
    short_names,
)

_ANCHORS = [
    "right",
    "left",
    "top",
    "bottom",
    "top-right",
    "bottom-right",
    "top-left",
    "bottom-left",
]
_GAP = 6
# Labels tried. More seldom fit, and measuring each takes a millisecond.
_MOST_LABELS = {"word": 800, "use": 150}
_SHORT = "truncate({}, 40, 'center')"
_X, _Y = {"scale": "x", "field": "x"}, {"scale": "y", "field": "y"}


def word_map(points: pd.DataFrame, groups: Sequence[str], *, by: By) -> Spec:
    """A map of `points` (point, label, x, y, group, count), with as many labels as fit.

    A point that is in several groups gets a ring for each. The report swaps the data `rows` and
    `groups` and moves the signals `xdom` and `ydom`, so that its map is this same figure.
    """
    width = int(np.clip(42 * np.sqrt(points["point"].nunique()), 480, 1200))
    spec = _plane(points, groups, width, int(width * 0.85))
    spec["signals"] += [{"name": "labels", "value": _MOST_LABELS[by]}, {"name": "dot", "value": 1}]
    in_view = "inrange(datum.x, xdom) && inrange(datum.y, ydom)"
    fields = ["point", "label", "x", "y", "group", "faded"]
    spec["data"] += [
        _derived(
            "rings",
            "rows",
            {"type": "aggregate", "groupby": fields, **_sum("count", "count")},
            {"type": "joinaggregate", "groupby": ["point"], **_sum("count", "total")},
            {
                "type": "window",
                "groupby": ["point"],
                "sort": {"field": ["count", "group"]},
                "ignorePeers": True,
                **_sum("count", "inside"),
            },
            {"type": "collect", "sort": _descending("faded", "total", "inside")},
        ),
        _derived(
            "labelled",
            "rings",
            {"type": "filter", "expr": f"!datum.faded && {in_view}"},
            {"type": "aggregate", "groupby": fields[:4], **_sum("count", "count")},
            {
                "type": "window",
                "sort": {"field": ["count", "point"], "order": ["descending", "ascending"]},
                "ops": ["row_number"],
                "as": ["rank"],
            },
            {"type": "filter", "expr": "datum.rank <= labels"},
        ),
    ]
    area = "dot * min(30 + 18 * log(datum.total) / LN2, 220) * datum.inside / datum.total"
    dots = _dots("rings", {"signal": area})
    dots["encode"]["update"]["opacity"] = {"signal": "datum.faded ? 0.1 : 0.75"}
    outlines = _labels({"value": 11}, {"value": "white"}, gaps=[3])
    outlines["encode"]["update"] |= {
        # The layout has no setting for space between labels, so white full stops make some.
        "text": {"signal": f"'.' + {_SHORT.format('datum.label')} + '.'"},
        "stroke": {"value": "white"},
        "strokeWidth": {"value": 2.5},
        "strokeJoin": {"value": "round"},
        "strokeOpacity": {"value": 0.8},
    }
    copied = ("x", "y", "font", "fontSize", "align", "baseline", "opacity")
    text = {name: {"field": name} for name in copied} | {"fill": {"value": INK}}
    text["text"] = {"signal": f"datum.opacity ? {_SHORT.format('datum.datum.label')} : ''"}
    text["dx"] = {"signal": "datum.align === 'left' ? 3 : datum.align === 'right' ? -3 : 0"}
    words = {"type": "text", "from": {"data": "words"}, "encode": {"update": text}}
    spec["marks"] = [dots, outlines, words]
    return spec


def labelled_plot(points: pd.DataFrame, groups: Sequence[str], *, axes: tuple[str, str]) -> Spec:
    """A plot of few `points` (label, x, y, group), with equal scales and every label if it can."""
    points = points.replace({"label": short_names(points["label"])})
    width = int(np.clip(145 * np.sqrt(len(points)), 520, 1100))
    spans = np.ptp(points[["x", "y"]].to_numpy(float), axis=0)
    height = int(width * np.clip(spans[1] / (spans[0] or 1), 0.55, 1))
    spec = _plane(points.assign(rank=np.arange(len(points))), groups, width, height, margin=0.14)
    # Without a canvas the layout cannot see the dots, so an unseen label holds each dot's place.
    spec["data"].append(
        _derived(
            "labelled",
            "rows",
            {"type": "formula", "as": "copies", "expr": "[true, false]"},
            {"type": "flatten", "fields": ["copies"], "as": ["spacer"]},
            {"type": "formula", "as": "rank", "expr": "datum.spacer ? -1 : datum.rank"},
        )
    )
    spec["axes"] = [
        {"scale": scale, "orient": side, "title": title, "tickCount": 6, "labelFlush": False}
        for scale, side, title in zip("xy", ("bottom", "left"), axes, strict=True)
    ]
    zero = {"stroke": {"value": GREY}, "strokeDash": {"value": [3, 3]}}
    across = {"x": {"value": 0}, "x2": {"signal": "width"}, "y": {"scale": "y", "value": 0}}
    down = {"y": {"value": 0}, "y2": {"signal": "height"}, "x": {"scale": "x", "value": 0}}
    color = {"signal": f"datum.group === data('groups')[0].name ? '{COLORS[0]}' : '{INK}'"}
    size_of_text = {"signal": "datum.spacer ? 8 : 12"}
    words = _labels(size_of_text, color, gaps=[_GAP, 16, 30, 48, 70, 100, 140])
    leader = {
        "x": {"scale": "x", "field": "datum.x"},
        "y": {"scale": "y", "field": "datum.y"},
        "x2": {"field": "x"},
        "y2": {"field": "y"},
        "stroke": {"value": MUTED},
        "strokeWidth": {"value": 0.5},
        "opacity": {"signal": "datum.datum.spacer ? 0 : datum.opacity"},
    }
    spec["marks"] = [
        *(
            {"type": "rule", "clip": True, "encode": {"update": zero | line}}
            for line in (across, down)
        ),
        words,
        {"type": "rule", "from": {"data": "words"}, "encode": {"update": leader}},
        _dots("rows", {"value": 60}),
    ]
    for style, shape in zip(spec["data"][1]["values"], ("triangle-up", "circle"), strict=False):
        style["shape"] = shape
    return spec


def _plane(
    points: pd.DataFrame, groups: Sequence[str], width: int, height: int, margin: float = 0.04
) -> Spec:
    """Data, scales and legend. A unit is as long on one axis as on the other."""
    low, high = points[["x", "y"]].min().to_numpy(), points[["x", "y"]].max().to_numpy()
    unit = max((high - low) / [width, height]) * (1 + 2 * margin) or 1 / width
    reach = np.array([width, height]) * unit / 2
    domains = np.column_stack([(low + high) / 2 - reach, (low + high) / 2 + reach]).tolist()
    styled = {"type": "ordinal", "domain": {"data": "groups", "field": "name"}}
    return {
        "$schema": "https://vega.github.io/schema/vega/v6.json",
        "config": CONFIG,
        "width": width,
        "height": height,
        "signals": [
            {"name": f"{axis}dom", "value": domain}
            for axis, domain in zip("xy", domains, strict=True)
        ],
        "data": [
            {"name": "rows", "values": points.to_dict("records")},
            {"name": "groups", "values": group_styles(groups)},
        ],
        "scales": [
            {"name": "x", "zero": False, "domain": {"signal": "xdom"}, "range": "width"},
            {"name": "y", "zero": False, "domain": {"signal": "ydom"}, "range": "height"},
            *(
                {"name": name, **styled, "range": {"signal": f"pluck(data('groups'), '{name}')"}}
                for name in ("color", "shape")
            ),
        ],
        "legends": [{"fill": "color", "shape": "shape", "symbolStrokeWidth": 0}],
    }


def _dots(data: str, size: Spec) -> Spec:
    style = {
        "fill": {"scale": "color", "field": "group"},
        "shape": {"scale": "shape", "field": "group"},
    }
    return {
        "name": "dots",
        "type": "symbol",
        "clip": True,
        "from": {"data": data},
        "encode": {"update": {"x": _X, "y": _Y, "size": size, **style}},
    }


def _labels(size: Spec, color: Spec, *, gaps: list[int]) -> Spec:
    """Text for the data `labelled`, lowest `rank` first. What finds no place is hidden."""
    text = {
        "text": {"signal": "datum.spacer ? 'm' : datum.label"},
        "x": _X | {"offset": {"signal": f"datum.spacer ? {-_GAP - 3} : 0"}},
        "y": _Y,
        "font": {"value": FONT},
        "fontSize": size,
        "fill": color,
        "fillOpacity": {"signal": "datum.spacer ? 0 : 1"},
    }
    layout = {
        "type": "label",
        "size": {"signal": "[width, height]"},
        "sort": {"field": "datum.rank"},
        "anchor": _ANCHORS * len(gaps),
        "offset": [gap for gap in gaps for _ in _ANCHORS],
        "avoidBaseMark": False,
    }
    return {
        "name": "words",
        "type": "text",
        "from": {"data": "labelled"},
        "encode": {"update": text},
        "transform": [layout],
    }


def _derived(name: str, source: str, *transforms: Spec) -> Spec:
    return {"name": name, "source": source, "transform": list(transforms)}


def _sum(field: str, name: str) -> Spec:
    return {"ops": ["sum"], "fields": [field], "as": [name]}


def _descending(*fields: str) -> Spec:
    return {"field": list(fields), "order": ["descending"] * len(fields)}
