"""`distsem cluster`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from spacy_distsem.cli import options
from spacy_distsem.cli.printing import show
from spacy_distsem.core.defaults import BY, CORPUS_MIN_COUNT, SEED, SPACE


def cluster(
    inputs: options.InputsArgument,
    output: Annotated[Path, Option("--output", "-o", help="The folder for the classes.")],
    k: options.KOption = None,
    by: options.ByOption = BY,
    space: options.SpaceOption = SPACE,
    encoder: options.EncoderOption = None,
    pos: Annotated[str | None, Option(help="Cluster only NOUN, VERB, ADJ or ADV.")] = None,
    min_count: Annotated[
        int | None,
        Option(
            min=1,
            help="For a corpus: leave out rarer words.",
            show_default=f"{CORPUS_MIN_COUNT}, or 1 in a short text",
        ),
    ] = None,
    seed: options.SeedOption = SEED,
    lang: options.OwnLangOption = None,
    encoding: options.EncodingOption = None,
    metadata: options.MetadataOption = None,
    sheet: options.SheetOption = None,
    word_column: options.WordColumnOption = None,
    left_column: options.LeftColumnOption = None,
    right_column: options.RightColumnOption = None,
    node_words: options.NodeWordsOption = 1,
    as_json: options.JsonOption = False,
) -> None:
    """Group the words of a table or a corpus into named semantic classes.

    Edit classes.csv in the folder to rename, merge or correct them. Clustering into the same
    folder again keeps your edits.

    Example: `distsem cluster hits.xlsx -o adjective_classes --k 10`
    """
    from spacy_distsem.commands.cluster import cluster

    result = cluster(
        inputs,
        output=output,
        k=k,
        by=by,
        space=space,
        encoder=encoder,
        pos=pos,
        min_count=min_count,
        seed=seed,
        lang=lang,
        encoding=encoding,
        metadata=metadata,
        sheet=sheet,
        word_column=word_column,
        left_column=left_column,
        right_column=right_column,
        node_words=node_words,
    )
    show(result, as_json=as_json)
