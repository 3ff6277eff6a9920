"""`distsem annotate`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from spacy_distsem.cli import options
from spacy_distsem.cli.printing import show
from spacy_distsem.core.defaults import BY, SEED, SPACE


def annotate(
    inputs: options.InputsArgument,
    output: Annotated[
        Path,
        Option(
            "--output",
            "-o",
            help="For a table .csv, .tsv or .xlsx; for a corpus .spacy, .jsonl, .conllu or .vrt.",
        ),
    ],
    classes: Annotated[
        str | None,
        Option(
            help="A folder that `cluster` or `teach` wrote, or `supersenses`.",
            show_default="cluster first",
        ),
    ] = None,
    min_confidence: Annotated[
        float, Option(min=0, max=1, help="Taught classes leave less certain uses untagged.")
    ] = 0.0,
    label_column: Annotated[
        str | None,
        Option(help="Your own labels, which are kept.", show_default="the one that was taught"),
    ] = None,
    vectors: Annotated[bool, Option("--vectors", help="Add each word's vector too.")] = False,
    phrases: Annotated[
        str | None,
        Option(metavar="FILE", help="For a corpus: expressions to tag as units, or `builtin`."),
    ] = None,
    k: options.KOption = None,
    by: options.ByOption = BY,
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
    scheduler: options.SchedulerOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Add a semantic class to each row of a table, or to each word of a corpus.

    Without --classes, the words are clustered first, and the classes saved beside the output.

    Example: `distsem annotate hits.xlsx -o tagged.xlsx`
    """
    from spacy_distsem.commands.annotate import annotate

    result = annotate(
        inputs,
        output=output,
        classes=classes,
        min_confidence=min_confidence,
        label_column=label_column,
        vectors=vectors,
        phrases=phrases,
        k=k,
        by=by,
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
        scheduler=scheduler,
    )
    show(result, as_json=as_json)
