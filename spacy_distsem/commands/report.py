"""Turn any set of results into one HTML file."""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, TypeAlias

from spacy_distsem.commands import command_named, options
from spacy_distsem.commands.command import Command, Result
from spacy_distsem.commands.report_datasets import explore
from spacy_distsem.commands.report_sources import gather
from spacy_distsem.commands.run import (
    TABLE,
    Run,
)
from spacy_distsem.core.defaults import REPORT_TITLE, SEED
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.options import Option
from spacy_distsem.core.outputs import atomic_file
from spacy_distsem.core.results import Record
from spacy_distsem.core.wording import counted
from spacy_distsem.reporting.analysis_figures import map_figures
from spacy_distsem.reporting.page import Section, render_page
from spacy_distsem.tables.reading import TableSource

_MOST_FIGURES = 24
ResultSource: TypeAlias = Record | TableSource


@Command(title="Report", methods=lambda record: "", reads=TABLE)
def report(
    run: Run,
    results: Annotated[
        ResultSource | Iterable[ResultSource],
        Option(
            "Commands' outputs, folders of them, or tables.",
            "RESULTS...",
            typed=list[Path],
            setting=False,
        ),
    ],
    *,
    output: Annotated[options.Place, options.output("The .html file to write.", None)] = None,
    title: Annotated[str, Option("The page's heading.")] = REPORT_TITLE,
    space: options.MapSpace = None,
    by: options.MapBy = None,
    seed: options.Seed = SEED,
) -> Result[str]:
    """Turn results into one web page to explore, review and cite. It opens offline.

    In Python, Results and data frames may be among the results too.

    Example: `distsem report tagged.xlsx analysis -o report.html`

    Returns:
        The page's HTML in `value`. The figures are `results` (the commands shown), `rows` (how
        many the page holds) and `bytes`.
    """
    single = isinstance(results, str) or hasattr(results, "columns")
    given: list[Any] = list(results) if isinstance(results, Iterable) and not single else [results]
    if not given:
        raise DistsemError("There is nothing to report. Give at least one result or table.")
    if output is not None and Path(output).suffix.lower() not in (".html", ".htm"):
        raise DistsemError(f"The report is a web page, so end the name {output} in .html.")
    run.spare(given)
    if output is not None:
        run.writes(output)
    sources = gather(given, run)
    explored = explore(run, sources, space=space, by=by, seed=seed)
    records = [saved.record for saved in sources.runs]
    sections = [_section(record, maps=record not in explored.analyses) for record in records]
    doubts = sources.doubts + explored.doubts
    page = render_page(
        sections,
        explored.payloads,
        title=title,
        notes=explored.notes,
        doubts=doubts,
        own_maps=explored.own_maps,
    )
    if output is not None:
        with atomic_file(output) as partial:
            partial.write_text(page, encoding="utf-8", newline="\n")

    summary = [line for record in records for line in _brief(record)] + explored.notes
    if raised := len({doubt for record in records for doubt in record.doubts}):
        summary.append(
            f"The report's summary lists {counted(raised, 'doubt')} about these results."
        )
    rows = sum(len(payload["classes"]) for payload in explored.payloads if payload["review"])
    if rows:
        summary.append(f"The page holds the text of {counted(rows, 'row')}; share it accordingly.")
    return Result(
        value=page,
        answers=summary,
        doubts=doubts,
        figures={
            "results": [r.command for r in records],
            "rows": rows,
            "bytes": len(page.encode()),
        },
    )


def _brief(record: Record) -> list[str]:
    place = f" ({record.outputs[0]})" if record.outputs else ""
    first, *others = record.answers
    return [
        f"{command_named(record.command).title}{place}: {first}",
        *(f"  {other}" for other in others),
    ]


def _section(record: Record, *, maps: bool) -> Section:
    """A run as its command describes it, with or without maps that the report's own replaces."""
    command = command_named(record.command)
    figures = list(map_figures(record)) if maps and record.command == "analyze" else []
    figures += islice(command.charts(record), _MOST_FIGURES)
    return Section(record, command.title, command.methods(record), figures, command.notes)
