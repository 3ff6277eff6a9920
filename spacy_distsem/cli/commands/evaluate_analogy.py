"""`distsem evaluate analogy`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from spacy_distsem.cli import options
from spacy_distsem.cli.printing import show
from spacy_distsem.cli.term_options import NoMethodOption
from spacy_distsem.core.defaults import ANALOGY_VOCABULARY


def evaluate_analogy(
    spaces: options.SpacesArgument,
    data: Annotated[Path, Option(help="Four words a line, under headings such as `: family`.")],
    vocabulary: Annotated[
        int, Option(help="Use only so many of the commonest words.")
    ] = ANALOGY_VOCABULARY,
    _method: NoMethodOption = None,
    output: options.RecordOption = None,
    encoding: options.EncodingOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Score semantic and syntactic analogies: man is to king as woman is to what?

    Example: `distsem evaluate analogy my_space --data questions-words.txt`
    """
    from spacy_distsem.commands.evaluate_analogy import evaluate_analogy

    result = evaluate_analogy(
        spaces, data=data, vocabulary=vocabulary, output=output, encoding=encoding
    )
    show(result, as_json=as_json)
