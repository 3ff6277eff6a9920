"""The look of every figure. Colours are safe for colour-blind readers, and shapes back them up."""

from collections import Counter
from collections.abc import Iterable
from typing import Any, TypeAlias

Spec: TypeAlias = dict[str, Any]

INK = "#1f2933"
MUTED = "#5b6672"
GREY = "#b4bbc3"
FONT = "Helvetica, Arial, 'Liberation Sans', sans-serif"
# Okabe and Ito's palette without its yellow, with three from Paul Tol's muted one before black.
COLORS = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00"]
COLORS += ["#332288", "#999933", "#882255", "#333333"]
SHAPES = ["circle", "square", "triangle-up", "diamond", "cross", "triangle-down", "triangle-right"]
# Viridis, for ordered values.
RAMP = ["#440154", "#3b528b", "#21918c", "#5ec962", "#d8c800"]
MOST_GROUPS = len(COLORS) * len(SHAPES)
OTHER = "(other)"
EMPTY = "(none)"
_ENDS = 35

_GUIDE = {"labelFontSize": 12, "titleFontSize": 12, "labelColor": INK, "titleColor": MUTED}
CONFIG: Spec = {
    "font": FONT,
    "background": "white",
    "padding": 12,
    # Vega-Lite would build descriptions as expressions, into which no user's text may go.
    "aria": False,
    "view": {"stroke": None},
    "title": {
        "anchor": "start",
        "frame": "bounds",
        "font": FONT,
        "subtitleFont": FONT,
        "fontSize": 15,
        "color": INK,
        "subtitleColor": MUTED,
        "subtitleFontSize": 12,
        "subtitlePadding": 5,
        "offset": 12,
    },
    "axis": _GUIDE
    | {
        "labelFont": FONT,
        "titleFont": FONT,
        "titleFontWeight": "normal",
        "titlePadding": 8,
        "gridColor": "#e9ecef",
        "domainColor": GREY,
        "tickColor": GREY,
        "labelLimit": 0,
    },
    "legend": _GUIDE | {"labelFont": FONT, "titleFont": FONT, "labelLimit": 0, "symbolLimit": 0},
    "header": _GUIDE | {"labelFontWeight": "bold"},
    "range": {"category": COLORS},
}


def short_names(names: Iterable[object]) -> dict[Any, Any]:
    """Very long names without their middle, unless two would then be the same."""
    long = {name for name in names if isinstance(name, str) and len(name) > 2 * _ENDS + 1}
    short = {name: f"{name[:_ENDS]}…{name[-_ENDS:]}" for name in long}
    uses = Counter(short.values())
    return {name: cut for name, cut in short.items() if uses[cut] == 1}


def group_styles(names: Iterable[str]) -> list[dict[str, str]]:
    """A colour and a shape for each group. No two of the first `MOST_GROUPS` look alike."""
    styles = []
    for number, name in enumerate(names):
        color = GREY if name in (OTHER, EMPTY) else COLORS[number % len(COLORS)]
        shape = SHAPES[number // len(COLORS) % len(SHAPES)]
        styles.append({"name": name, "color": color, "shape": shape})
    return styles
