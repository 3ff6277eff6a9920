"""`distsem check`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit

from spacy_distsem.cli import options
from spacy_distsem.cli.printing import show
from spacy_distsem.core.defaults import LANG


def check(
    space: options.SpaceArgument,
    data: Annotated[
        list[Path] | None,
        Argument(metavar="[TABLE|CORPUS...]", help="Data whose words the space should know."),
    ] = None,
    output: options.RecordOption = None,
    lang: options.LangOption = LANG,
    encoding: options.EncodingOption = None,
    sheet: options.SheetOption = None,
    word_column: options.WordColumnOption = None,
    left_column: options.LeftColumnOption = None,
    right_column: options.RightColumnOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Look for shared, zero and non-finite vectors, and measure coverage of your data.

    The exit status is 1 if other commands would refuse the space.

    Example: `distsem check glove.6B.300d.txt hits.xlsx`
    """
    from spacy_distsem.commands.check import check

    result = check(
        space,
        data or None,
        output=output,
        lang=lang,
        encoding=encoding,
        sheet=sheet,
        word_column=word_column,
        left_column=left_column,
        right_column=right_column,
    )
    show(result, as_json=as_json)
    if not result.value:
        raise Exit(1)
