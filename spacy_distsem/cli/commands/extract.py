"""`distsem extract`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from spacy_distsem.cli import options
from spacy_distsem.cli.printing import show
from spacy_distsem.core.defaults import CONTEXT, LANG


def extract(
    corpus: options.CorpusArgument,
    output: Annotated[Path, Option("--output", "-o", help="The table: .csv, .tsv or .xlsx.")],
    query: Annotated[
        list[str] | None,
        Option(metavar="CQL", help="A query, perhaps led by `name:`. May be repeated."),
    ] = None,
    queries: Annotated[
        Path | None,
        Option(help="A file with `name: query` on each line, or a table with these two columns."),
    ] = None,
    model: Annotated[
        str | None,
        Option(
            help="A spaCy pipeline for lemmas and parts of speech.",
            show_default="the corpus's own, or WordNet",
        ),
    ] = None,
    context: Annotated[int, Option(min=0, help="Tokens on each side of the node.")] = CONTEXT,
    metadata: options.MetadataOption = None,
    lang: options.LangOption = LANG,
    encoding: options.EncodingOption = None,
    processes: options.ProcessesOption = None,
    scheduler: options.SchedulerOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Search a corpus with CQL and write a concordance, one row per hit.

    A token is a word in quotation marks, or tests of word, lemma, pos or tag in square brackets.
    Values are regular expressions. `?`, `*`, `+` and `{m,n}` repeat a token; `@` marks the node.

    Example: `distsem extract texts --query '"quite|rather" "an?" @[pos="ADJ"] [pos="NOUN"]' -o
    hits.xlsx`
    """
    from spacy_distsem.commands.extract import extract

    result = extract(
        corpus,
        query=query,
        queries=queries,
        output=output,
        metadata=metadata,
        model=model,
        context=context,
        lang=lang,
        encoding=encoding,
        processes=processes,
        scheduler=scheduler,
        keep_rows=False,
    )
    show(result, as_json=as_json)
