"""`distsem senses`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from spacy_distsem.cli import options
from spacy_distsem.cli.printing import show
from spacy_distsem.core.defaults import SEED, SPACE

GroupColumnOption = Annotated[
    str | None,
    Option(
        "--group-column",
        help="The column that says which word each row is a use of.",
        show_default="lemma, or else the node",
    ),
]


def senses(
    table: options.TableArgument,
    output: Annotated[Path, Option("--output", "-o", help="The table to write.")],
    group_column: GroupColumnOption = None,
    space: options.SpaceOption = SPACE,
    encoder: options.EncoderOption = None,
    seed: options.SeedOption = SEED,
    lang: options.OwnLangOption = None,
    encoding: options.EncodingOption = None,
    sheet: options.SheetOption = None,
    word_column: options.WordColumnOption = None,
    left_column: options.LeftColumnOption = None,
    right_column: options.RightColumnOption = None,
    node_words: options.NodeWordsOption = 1,
    as_json: options.JsonOption = False,
) -> None:
    """Sort concordance lines into word senses, leaving a word whole if it seems to have one.

    Example: `distsem senses hits.xlsx -o tagged.xlsx --encoder`
    """
    from spacy_distsem.commands.senses import senses

    result = senses(
        table,
        output=output,
        group_column=group_column,
        space=space,
        encoder=encoder,
        seed=seed,
        lang=lang,
        encoding=encoding,
        sheet=sheet,
        word_column=word_column,
        left_column=left_column,
        right_column=right_column,
        node_words=node_words,
    )
    show(result, as_json=as_json)
