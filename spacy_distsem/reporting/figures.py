"""A figure, and writing it as SVG, PDF or PNG. The report draws these same specifications."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from textwrap import wrap
from typing import cast, get_args

import pandas as pd

from spacy_distsem.core.defaults import FigureFormat
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.outputs import atomic_file
from spacy_distsem.core.results import Record
from spacy_distsem.core.wording import listed
from spacy_distsem.reporting.scatter import labelled_plot
from spacy_distsem.reporting.theme import CONFIG, Spec

_PNG_PIXELS_PER_INCH = 200
MOST_BARS, MOST_DOTS = 30, 3000
_MOST_PANELS = 24
# The renderer measures each label as XML, and a character that XML forbids ends the process.
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Figure:
    """A Vega or Vega-Lite specification with a file name, a title, and a note on how to read it."""

    name: str
    title: str
    note: str
    spec: Spec

    def titled(self) -> Spec:
        """The specification with its title and note, as it is saved."""
        title = {"text": self.title, "subtitle": wrap(self.note, 90)}
        return cast("Spec", _drawable(self.spec | {"title": title}))

    def svg(self) -> str:
        """The drawing. Nothing is fetched."""
        import vl_convert

        lite = "vega-lite" in self.spec["$schema"]
        draw = vl_convert.vegalite_to_svg if lite else vl_convert.vega_to_svg
        return draw(self.titled(), allowed_base_urls=[])

    def save(self, path: Path) -> None:
        """Write the figure in the format of the path's extension."""
        import vl_convert

        check_figure_path(path)
        svg = self.svg()
        with atomic_file(path) as partial:
            match path.suffix.lower():
                case ".svg":
                    partial.write_text(svg, encoding="utf-8")
                case ".pdf":
                    partial.write_bytes(vl_convert.svg_to_pdf(svg))
                case _:
                    partial.write_bytes(vl_convert.svg_to_png(svg, ppi=_PNG_PIXELS_PER_INCH))


def _drawable(value: object) -> object:
    """The value with forbidden characters spelt out, so that labels which differ still do."""
    if isinstance(value, str):
        return _NOT_XML.sub(lambda found: f"<U+{ord(found[0]):04X}>", value)
    if isinstance(value, dict):
        return {key: _drawable(item) for key, item in value.items()}
    return list(map(_drawable, value)) if isinstance(value, list) else value


def table_of(record: Record, name: str) -> pd.DataFrame:
    """One of a record's tables, which is empty if the run made none."""
    return record.tables.get(name, pd.DataFrame())


def first_rows(table: pd.DataFrame, which: str) -> tuple[pd.DataFrame, str]:
    """As many rows as a figure can show, and a sentence if that is not all."""
    note = f"The {MOST_BARS} {which}, of {len(table):,}." if len(table) > MOST_BARS else ""
    return table.head(MOST_BARS), note


def check_figure_path(path: str | Path) -> None:
    """Refuse a name that does not say which format to write."""
    if Path(path).suffix.lower()[1:] not in get_args(FigureFormat):
        raise DistsemError(
            f"Cannot tell a figure's format from the name {path}. End it in .svg, .pdf or .png."
        )


def file_stem(*words: str) -> str:
    """A name that is safe on every file system."""
    return re.sub(r"\W+", "_", "_".join(words).casefold()).strip("_")[:60]


def neighbor_figures(table: pd.DataFrame) -> Iterator[Figure]:
    """Desagulier's Figure 1 in two dimensions, for each word and space of a `neighbor_map`."""
    for (word, space), rows in table.groupby(["word", "space"], sort=False):
        points = rows[["x", "y"]].assign(label=rows["neighbor"].str.replace("_", " "))
        points["group"] = ["word", *["neighbour"] * (len(rows) - 1)]
        spec = labelled_plot(points, ["word", "neighbour"], axes=("Component 1", "Component 2"))
        yield Figure(
            file_stem("neighbors", str(word), str(space)),
            f"Nearest neighbours of “{word}” in {space}",
            "Placed by the principal components of their cosine matrix.",
            spec | {"legends": []},
        )


def save_neighbor_plot(table: pd.DataFrame, path: Path) -> None:
    """Write all the plots of a `neighbor_map` into one file."""
    figures = list(neighbor_figures(table))
    if len(figures) > _MOST_PANELS:
        raise DistsemError(
            f"--plot would draw {len(figures)} panels; the limit is {_MOST_PANELS}. Give "
            "fewer words."
        )
    if len(figures) > 1:
        spec = {
            "$schema": figures[0].spec["$schema"],
            "config": CONFIG,
            "layout": {"columns": 2, "padding": 30, "bounds": "full", "align": "all"},
            "marks": list(map(_panel, figures)),
        }
        title = f"Nearest neighbours of {listed(table['word'].unique())}"
        figures = [Figure("neighbors", title, figures[0].note, spec)]
    figures[0].save(path)


def _panel(figure: Figure) -> Spec:
    spec = figure.spec
    sizes = {name: {"value": spec[name]} for name in ("width", "height")}
    return {
        "type": "group",
        "title": {"text": figure.title, "fontSize": 13},
        "encode": {"update": sizes},
        "signals": [*spec["signals"], *({"name": name, **size} for name, size in sizes.items())],
        **{key: spec[key] for key in ("data", "scales", "axes", "marks")},
    }
