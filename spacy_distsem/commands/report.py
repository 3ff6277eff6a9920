"""Turn any set of results into one HTML file."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeAlias, get_args

from spacy_distsem.commands.inputs import check_output
from spacy_distsem.commands.report_datasets import explore
from spacy_distsem.commands.report_sources import gather
from spacy_distsem.commands.result import Result
from spacy_distsem.core.defaults import REPORT_TITLE, SEED, By
from spacy_distsem.core.errors import DistsemError, require_choice
from spacy_distsem.core.results import Record
from spacy_distsem.core.storage import atomic_file
from spacy_distsem.core.wording import counted
from spacy_distsem.reporting.page import Section, doubts_of, findings, render_page
from spacy_distsem.reporting.record_figures import record_figures
from spacy_distsem.reporting.record_tables import record_title
from spacy_distsem.tables.reading import TableSource
from spacy_distsem.vectors.loading import SpaceSource

ResultSource: TypeAlias = Record | TableSource


def report(
    results: ResultSource | Iterable[ResultSource],
    *,
    output: str | Path | None = None,
    title: str = REPORT_TITLE,
    space: SpaceSource | None = None,
    by: By | None = None,
    seed: int = SEED,
    lang: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    word_column: str | None = None,
    left_column: str | None = None,
    right_column: str | None = None,
) -> Result[str]:
    """Write a page that opens offline, with a summary, map, review, figures and methods.

    Args:
        results: Any mix of Results, commands' outputs, folders of those, saved records, and tables
            as files or data frames.
        output: The .html file to write.
        space: For a map that `analyze` has not made. By default the space that tagged the table,
            or "en".
        by: Map each word or each use. By default as `analyze` did or would.

    Returns:
        The page's HTML in `value`. The figures are `results` (the commands shown), `rows` (how
        many the page holds) and `bytes`.
    """
    single = isinstance(results, str) or hasattr(results, "columns")
    given: list[Any] = list(results) if isinstance(results, Iterable) and not single else [results]
    if not given:
        raise DistsemError("There is nothing to report. Give at least one result or table.")
    require_choice("by", by or "word", get_args(By))
    if output is not None and Path(output).suffix.lower() not in (".html", ".htm"):
        raise DistsemError(f"The report is a web page, so end the name {output} in .html.")
    check_output(output, given)
    options = {"word_column": word_column, "left_column": left_column, "right_column": right_column}
    sources = gather(given, options | {"encoding": encoding, "sheet": sheet})
    explored = explore(sources, space=space, by=by, lang=lang, seed=seed)
    records = [run.record for run in sources.runs]
    sections = [Section(r, record_figures(r, maps=r not in explored.analyses)) for r in records]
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
    if raised := len({doubt for record in records for doubt in doubts_of(record)}):
        summary.append(
            f"The report's summary lists {counted(raised, 'doubt')} about these results."
        )
    rows = sum(len(payload["classes"]) for payload in explored.payloads if payload["review"])
    if rows:
        summary.append(f"The page holds the text of {counted(rows, 'row')}; share it accordingly.")
    return Result(
        command="report",
        value=page,
        summary=summary,
        doubts=doubts,
        figures={
            "results": [r.command for r in records],
            "rows": rows,
            "bytes": len(page.encode()),
        },
        settings={"title": title, "seed": seed},
        outputs=[] if output is None else [str(output)],
    )


def _brief(record: Record) -> list[str]:
    place = f" ({record.outputs[0]})" if record.outputs else ""
    first, *others = findings(record)
    return [f"{record_title(record)}{place}: {first}", *(f"  {other}" for other in others)]
