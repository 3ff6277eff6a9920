"""`distsem export`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from spacy_distsem.cli import options
from spacy_distsem.cli.printing import show
from spacy_distsem.core.defaults import ExportFormat


def export(
    space: options.SpaceArgument,
    output: Annotated[Path, Option("--output", "-o", help="The file, or spaCy's folder.")],
    format: Annotated[
        ExportFormat | None,
        Option(
            help="word2vec's text or binary format, or a spaCy pipeline.",
            show_default="binary for .bin, else text",
        ),
    ] = None,
    as_json: options.JsonOption = False,
) -> None:
    """Write a space for gensim, R, spaCy and other programs.

    Example: `distsem export my_space -o my_space.vec`
    """
    from spacy_distsem.commands.export import export

    show(export(space, output=output, format=format), as_json=as_json)
