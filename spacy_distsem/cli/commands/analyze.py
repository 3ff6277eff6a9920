"""`distsem analyze`"""

from pathlib import Path
from typing import Annotated, cast

from typer import Option

from spacy_distsem.cli import options
from spacy_distsem.cli.printing import show
from spacy_distsem.core.defaults import FIGURE_FORMAT, PERMUTATIONS, SEED, By, FigureFormat

MapByOption = Annotated[
    By | None,
    Option("--by", help="Map each word, or each use.", show_default="word, unless under 30 words"),
]
MapSpaceOption = Annotated[
    str | None,
    Option("--space", help="The vectors for the map.", show_default="those that tagged, or en"),
]
KeepNaOption = Annotated[
    bool, Option("--keep-na", help="Count NA and the like as a value, not as missing.")
]
DocumentColumnOption = Annotated[
    str | None,
    Option(
        help="The column that says which text a row is from.",
        show_default="file, or a concordancer's own",
    ),
]


def analyze(
    table: options.TableArgument,
    output: Annotated[Path, Option("--output", "-o", help="The folder for figures and tables.")],
    against: Annotated[
        list[str] | None,
        Option(
            metavar="COLUMN",
            help="Relate the classes to this column, and colour a map by it. May be repeated.",
            show_default="construction and label, or columns with a few categories",
        ),
    ] = None,
    class_column: Annotated[
        str | None, Option(help="The column of classes.", show_default="distsem_class")
    ] = None,
    document_column: DocumentColumnOption = None,
    by: MapByOption = None,
    space: MapSpaceOption = None,
    format: Annotated[
        list[str] | None,
        Option(metavar="svg|pdf|png", help="May be repeated.", show_default=FIGURE_FORMAT),
    ] = None,
    permutations: Annotated[int, Option(help="Shuffles in each test.")] = PERMUTATIONS,
    keep_na: KeepNaOption = False,
    seed: options.SeedOption = SEED,
    lang: options.OwnLangOption = None,
    encoding: options.EncodingOption = None,
    sheet: options.SheetOption = None,
    word_column: options.WordColumnOption = None,
    left_column: options.LeftColumnOption = None,
    right_column: options.RightColumnOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Map a tagged table, and test its classes against other columns.

    The test allows for many rows having the same word, or coming from the same text.

    Example: `distsem analyze tagged.xlsx -o analysis --against construction --format pdf`
    """
    from spacy_distsem.commands.analyze import analyze

    result = analyze(
        table,
        output=output,
        against=against or (),
        class_column=class_column,
        document_column=document_column,
        by=by,
        space=space,
        format=cast("list[FigureFormat]", format or [FIGURE_FORMAT]),
        permutations=permutations,
        keep_na=keep_na,
        seed=seed,
        lang=lang,
        encoding=encoding,
        sheet=sheet,
        word_column=word_column,
        left_column=left_column,
        right_column=right_column,
    )
    show(result, as_json=as_json)
