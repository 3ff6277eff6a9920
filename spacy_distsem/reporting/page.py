"""The report's one HTML file.

Everything that the script shows travels as compressed JSON in base64, and is put on the page as
text, so nothing in a user's data can become markup.
"""

import base64
import gzip
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

import vl_convert
from jinja2 import Environment, PackageLoader, StrictUndefined

from spacy_distsem.core.results import Record
from spacy_distsem.reporting import theme
from spacy_distsem.reporting.figures import Figure
from spacy_distsem.reporting.methods import methods
from spacy_distsem.reporting.privacy import folder_remover
from spacy_distsem.reporting.record_tables import table_payloads

_SCRIPTS = ("dom", "results", "colors", "map", "explorer", "review", "main")

templates = Environment(
    loader=PackageLoader("spacy_distsem.reporting", "assets"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


@dataclass(frozen=True, eq=False)
class Section:
    """One run's part of the report."""

    record: Record
    title: str
    methods: str
    figures: list[Figure]
    notes: Mapping[str, str]


def render_page(
    sections: Sequence[Section],
    datasets: Sequence[dict[str, Any]],
    *,
    title: str,
    notes: Sequence[str],
    doubts: Sequence[str],
    own_maps: Sequence[dict[str, object]],
) -> str:
    """The page, with its library, styles and data inside it."""
    records = [section.record for section in sections]
    remove_folders = folder_remover(path for record in records for path in record.outputs)
    results = [
        {
            "figures": [vars(each) | {"spec": each.titled()} for each in section.figures],
            "tables": table_payloads(section.record, section.notes),
        }
        for section in sections
    ]
    style = {name: getattr(theme, name) for name in ("RAMP", "GREY", "OTHER", "EMPTY")}
    style["STYLES"] = theme.group_styles([""] * theme.MOST_GROUPS)
    payload = remove_folders({"results": results, "datasets": datasets, "theme": style})
    packed = gzip.compress(json.dumps(payload, separators=(",", ":")).encode(), 6, mtime=0)

    runs, said = [], set[str]()
    for section, record in zip(sections, records, strict=True):
        runs.append(
            {
                "title": section.title,
                "output": record.output_name,
                "command": record.command,
                "findings": record.answers,
                "summary": record.answers + record.details,
                "doubts": record.doubts,
                "new_doubts": [doubt for doubt in record.doubts if doubt not in said],
                "settings": _settings(record),
                "inputs": record.inputs,
            }
        )
        said.update(record.doubts)
    text: dict[str, object] = {"title": title, "runs": runs, "notes": notes, "doubts": doubts}
    text["methods"] = vars(methods(records, [each.methods for each in sections], own_maps=own_maps))
    assets = files("spacy_distsem.reporting") / "assets"
    return templates.get_template("report.html.j2").render(
        **remove_folders(text),
        explore=bool(datasets),
        cards=any(dataset["cards"] for dataset in datasets),
        review=any(dataset["review"] for dataset in datasets),
        payload=base64.b64encode(packed).decode(),
        library=vl_convert.javascript_bundle("window.vegaEmbed = vegaEmbed;"),
        script="\n".join((assets / f"{name}.js").read_text("utf-8") for name in _SCRIPTS),
        style=(assets / "report.css").read_text("utf-8"),
    )


def _settings(record: Record) -> dict[str, str]:
    return {
        name: value
        if isinstance(value, str)
        else json.dumps(value, ensure_ascii=False, default=str)
        for name, value in record.settings.items()
        if value not in (None, [], {})
    }
