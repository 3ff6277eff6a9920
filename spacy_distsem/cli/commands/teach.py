"""`distsem teach`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from spacy_distsem.cli import options
from spacy_distsem.cli.printing import show
from spacy_distsem.core.defaults import LABEL_COLUMN, SEED, SPACE, SUGGESTIONS


def teach(
    output: Annotated[Path, Option("--output", "-o", help="The folder for the classes.")],
    table: Annotated[
        Path | None, Argument(metavar="[TABLE]", help="A table in which some rows have a label.")
    ] = None,
    label_column: Annotated[str, Option(help="The column with your labels.")] = LABEL_COLUMN,
    lexicon: Annotated[
        list[Path] | None, Option(help="A word,label table or a USAS lexicon. May be repeated.")
    ] = None,
    full_tags: Annotated[
        bool, Option("--full-tags", help="Keep USAS tags whole: A5.1+/X2.1 rather than A5.1.")
    ] = False,
    space: options.SpaceOption = SPACE,
    encoder: options.EncoderOption = None,
    suggestions: Annotated[int, Option(min=0, help="How many rows to suggest.")] = SUGGESTIONS,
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
    """Learn your own classes from a few coded rows, or from a lexicon.

    Reports how accurate the classes are, which rows to code next and which labels look like
    slips. `distsem annotate --classes` then fills in the other rows.

    Example: `distsem teach hits.xlsx -o my_classes --label-column meaning`
    """
    from spacy_distsem.commands.teach import teach

    result = teach(
        table,
        output=output,
        label_column=label_column,
        lexicon=lexicon or (),
        full_tags=full_tags,
        space=space,
        encoder=encoder,
        suggestions=suggestions,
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
