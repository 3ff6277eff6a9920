"""`distsem compare`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from spacy_distsem.cli import options
from spacy_distsem.cli.commands.analyze import DocumentColumnOption, KeepNaOption
from spacy_distsem.cli.commands.senses import GroupColumnOption
from spacy_distsem.cli.printing import show
from spacy_distsem.core.defaults import COMPARED_WORDS, MAX_USES, SEED, SPACE, UNIT, Unit


def compare(
    inputs: options.InputsArgument,
    by: Annotated[
        str,
        Option(help="The column of the table or metadata to compare by; or `file` or `folder`."),
    ],
    output: Annotated[Path, Option("--output", "-o", help="The table to write.")],
    terms: Annotated[
        Path | None,
        Option(
            help="A file of terms.",
            show_default=f"a table's words, or a corpus's {COMPARED_WORDS} commonest",
        ),
    ] = None,
    group_column: GroupColumnOption = None,
    document_column: DocumentColumnOption = None,
    unit: Annotated[
        Unit, Option(help="What to resample. `auto` takes documents, unless each group is one.")
    ] = UNIT,
    max_uses: Annotated[int, Option(help="Sample so many uses of a term in a group.")] = MAX_USES,
    keep_na: KeepNaOption = False,
    space: options.SpaceOption = SPACE,
    encoder: options.EncoderOption = None,
    seed: options.SeedOption = SEED,
    lang: options.OwnLangOption = None,
    encoding: options.EncodingOption = None,
    metadata: options.MetadataOption = None,
    sheet: options.SheetOption = None,
    word_column: options.WordColumnOption = None,
    left_column: options.LeftColumnOption = None,
    right_column: options.RightColumnOption = None,
    node_words: options.NodeWordsOption = 1,
    processes: options.ProcessesOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Test whether terms mean something different across authors, periods or genres.

    Each group's neighbours, sense shares and typical lines are in `distsem report` and `--json`.

    Example: `distsem compare books/ --metadata books.csv --by author --terms terms.txt -o out.csv`
    """
    from spacy_distsem.commands.compare import compare

    result = compare(
        inputs,
        by=by,
        output=output,
        terms=terms,
        group_column=group_column,
        document_column=document_column,
        unit=unit,
        max_uses=max_uses,
        keep_na=keep_na,
        space=space,
        encoder=encoder,
        seed=seed,
        lang=lang,
        encoding=encoding,
        metadata=metadata,
        sheet=sheet,
        word_column=word_column,
        left_column=left_column,
        right_column=right_column,
        node_words=node_words,
        processes=processes,
    )
    show(result, as_json=as_json)
