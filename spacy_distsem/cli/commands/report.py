"""`distsem report`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from spacy_distsem.cli import options
from spacy_distsem.cli.commands.analyze import MapByOption, MapSpaceOption
from spacy_distsem.cli.printing import show
from spacy_distsem.core.defaults import REPORT_TITLE, SEED


def report(
    results: Annotated[
        list[Path],
        Argument(metavar="RESULTS...", help="Commands' outputs, folders of them, or tables."),
    ],
    output: Annotated[Path, Option("--output", "-o", help="The .html file to write.")],
    title: Annotated[str, Option(help="The page's heading.")] = REPORT_TITLE,
    space: MapSpaceOption = None,
    by: MapByOption = None,
    seed: options.SeedOption = SEED,
    lang: options.OwnLangOption = None,
    encoding: options.EncodingOption = None,
    sheet: options.SheetOption = None,
    word_column: options.WordColumnOption = None,
    left_column: options.LeftColumnOption = None,
    right_column: options.RightColumnOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Turn results into one web page to explore, review and cite. It opens offline.

    Example: `distsem report tagged.xlsx analysis -o report.html`
    """
    from spacy_distsem.commands.report import report

    result = report(
        results,
        output=output,
        title=title,
        space=space,
        by=by,
        seed=seed,
        lang=lang,
        encoding=encoding,
        sheet=sheet,
        word_column=word_column,
        left_column=left_column,
        right_column=right_column,
    )
    show(result, as_json=as_json)
