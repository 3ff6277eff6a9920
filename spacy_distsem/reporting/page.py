"""The report's one HTML file.

Everything that the script shows travels as compressed JSON in base64, and is put on the page as
text, so nothing in a user's data can become markup.
"""

import base64
import gzip
import json
from collections.abc import Mapping, Sequence
from importlib.resources import files
from typing import Any

import vl_convert
from jinja2 import Environment, PackageLoader, StrictUndefined

from spacy_distsem.core.results import Record
from spacy_distsem.reporting import theme
from spacy_distsem.reporting.lineage import Step
from spacy_distsem.reporting.methods import paragraph, provenance
from spacy_distsem.reporting.privacy import folder_remover
from spacy_distsem.reporting.record_tables import table_payloads
from spacy_distsem.reporting.references import cited_in
from spacy_distsem.reporting.sections import Section, named_apart
from spacy_distsem.reporting.studies import Study
from spacy_distsem.reporting.table_notes import Explored

_SCRIPTS = ("dom", "results", "colors", "map", "explorer", "review", "main")

templates = Environment(
    loader=PackageLoader("spacy_distsem.reporting", "assets"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render_page(
    studies: Sequence[Study],
    sections: Mapping[Step, Section],
    explored: Sequence[Explored],
    *,
    title: str,
    doubts: Sequence[str],
) -> str:
    """The page, with its library, styles and data inside it."""
    records = [step.record for step in sections]
    remove_folders = folder_remover(path for record in records for path in record.outputs)
    results = [
        {
            "figures": [vars(each) | {"spec": each.titled()} for each in figures],
            # A step that the user did not name may quote lines that they would not share.
            "tables": [
                table
                for table in table_payloads(section.step.record, section.notes)
                if section.step.named or "left" not in table["columns"]
            ],
        }
        for section, figures in zip(sections.values(), named_apart(sections.values()), strict=True)
    ]
    # The names of withheld columns are withheld too.
    datasets = [each.payload | {"withheld": len(each.payload["withheld"])} for each in explored]
    style = {name: getattr(theme, name) for name in ("RAMP", "GREY", "OTHER", "EMPTY")}
    style["STYLES"] = theme.group_styles([""] * theme.MOST_GROUPS)
    payload = remove_folders({"results": results, "datasets": datasets, "theme": style})
    packed = gzip.compress(json.dumps(payload, separators=(",", ":")).encode(), 6, mtime=0)

    loose = [each for each in explored if not _steps_of(each)]
    parts = [
        _study(study, sections, [e for e in explored if {*_steps_of(e)[:1]} & {*study.steps}])
        for study in studies
    ]
    paragraphs = [part["methods"] for part in parts] + [each.methods for each in loose]
    text = {
        "title": title,
        "studies": parts,
        "notes": [each.note for each in loose],
        "doubts": [*doubts, *(doubt for each in loose for doubt in each.doubts)],
        "software": provenance(records),
        "loose_methods": " ".join(each.methods for each in loose).strip(),
        "references": cited_in(" ".join(paragraphs)),
    }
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


def _steps_of(table: Explored) -> list[Step]:
    return list(filter(None, [table.shown.maker, *table.shown.readers]))


def _study(
    study: Study, sections: Mapping[Step, Section], tables: Sequence[Explored]
) -> dict[str, Any]:
    """A study's words. Its summary says nothing twice."""
    runs, said = {}, set[object]()
    for step in dict.fromkeys([*study.conclusions, *study.steps]):
        record, section = step.record, sections[step]
        gist = [(section.question, line) for line in (section.warning, *section.findings)]
        runs[step] = {
            "number": list(sections).index(step) + 1,
            "title": section.title,
            "command": record.command,
            "output": record.output_name,
            "question": section.question,
            "answer": section.answer,
            "warning": section.warning,
            "findings": section.findings,
            "details": [line for line in record.details if line not in section.findings],
            "doubts": record.doubts,
            "new_doubts": [doubt for doubt in record.doubts if doubt not in said],
            "is_new": not said.issuperset([*gist, *record.doubts]),
            "settings": _settings(record),
            "inputs": record.inputs,
        }
        said.update([*gist, *record.doubts])
    texts = [sections[step].paper for step in study.steps] + [each.methods for each in tables]
    return {
        "conclusions": [runs[step] for step in study.conclusions],
        "earlier": [runs[step] for step in study.steps if step not in study.conclusions],
        "notes": [t.note for t in tables if len(t.shown.rows) > len(t.payload["lines"])],
        "doubts": [doubt for each in tables for doubt in each.doubts],
        "methods": paragraph(texts),
    }


def _settings(record: Record) -> dict[str, str]:
    return {
        name: value
        if isinstance(value, str)
        else json.dumps(value, ensure_ascii=False, default=str)
        for name, value in record.settings.items()
        if value not in (None, [], {})
    }
