"""Turn any set of results into one HTML file."""

from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, TypeAlias

from spacy_distsem.commands import NAMES, command_named, options
from spacy_distsem.commands.command import Command, Result
from spacy_distsem.commands.report_tables import Tables
from spacy_distsem.commands.run import TABLE, Run
from spacy_distsem.core.defaults import REPORT_TITLE, SEED
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.options import Option
from spacy_distsem.core.outputs import atomic_file, record_path
from spacy_distsem.core.results import Record
from spacy_distsem.core.wording import counted, listed
from spacy_distsem.reporting.analysis_figures import map_figures
from spacy_distsem.reporting.lineage import Lineage, Step
from spacy_distsem.reporting.page import render_page
from spacy_distsem.reporting.sections import Section
from spacy_distsem.reporting.studies import group_studies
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
    column: Annotated[
        str | Sequence[str],
        Option(
            "Put this column of the tables into the page too. May be repeated.",
            "COLUMN",
            shown="only the concordance, the classes and the columns analysed",
            typed=list[str],
        ),
    ] = (),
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
    tables = _gather(given, run)
    lineage, columns = tables.lineage, [column] if isinstance(column, str) else column
    explored = tables.explore(columns, space=space, by=by, seed=seed)
    mapped = [step for each in explored if each.payload["map"] for step in each.shown.analyses]
    studies = group_studies(lineage.steps, NAMES)
    steps = [step for study in studies for step in study.steps]
    sections = {step: _section(step, maps=step not in mapped) for step in steps}
    page = render_page(studies, sections, explored, title=title, doubts=lineage.doubts)
    if output is not None:
        with atomic_file(output) as partial:
            partial.write_text(page, encoding="utf-8", newline="\n")

    notes = [each.note for each in explored]
    leading = [sections[study.conclusions[0]] for study in studies]
    result = Result(
        value=page,
        answers=[f"{each.question} {each.answer}" for each in leading] or notes,
        doubts=[section.warning for section in sections.values() if section.warning],
    )
    result.doubts += [*lineage.doubts, *(doubt for each in explored for doubt in each.doubts)]
    if raised := len({doubt for step in steps for doubt in step.record.doubts}):
        result.details.append(f"The summary lists {counted(raised, 'doubt')} about these results.")
    own = [each.payload for each in explored if each.payload["review"]]
    if rows := sum(len(payload["classes"]) for payload in own):
        result.details.append(
            f"The page holds the text of {counted(rows, 'row')}; share it accordingly."
        )
    if withheld := dict.fromkeys(name for payload in own for name in payload["withheld"]):
        result.advice.append(f"Not in the page: {listed(withheld)}. --column adds a column.")
    commands = [step.record.command for step in steps]
    result.figures = {"results": commands, "rows": rows, "bytes": len(page.encode())}
    return result


def _gather(given: Iterable[Any], run: Run) -> Tables:
    """Read records, folders of them, tables and Results, and trace what they came from."""
    lineage, bare = Lineage(), list[Any]()
    for item in given:
        if isinstance(item, Record):
            lineage.add(item, record_path(item.outputs[0]) if item.outputs else None)
        elif hasattr(item, "columns"):
            bare.append(item)
        elif not isinstance(item, str | Path):
            raise DistsemError(
                f"A {type(item).__name__} cannot go into a report. Give the Result that a function "
                "returned, its output's path, or a data frame."
            )
        elif not lineage.add_path(Path(item)):
            bare.append(Path(item))
    tables = Tables(run, lineage)
    lineage.trace()
    for table in bare:
        tables.add(table)
    tables.add_those_of_runs()
    lineage.trace()
    return tables


def _section(step: Step, *, maps: bool) -> Section:
    """A run as its command describes it, with or without maps that the report's own replaces."""
    record, command = step.record, command_named(step.record.command)
    figures = list(map_figures(record)) if maps and record.command == "analyze" else []
    figures += islice(command.charts(record), _MOST_FIGURES)
    return Section(step, command.title, command.methods(record), figures, command.notes)
