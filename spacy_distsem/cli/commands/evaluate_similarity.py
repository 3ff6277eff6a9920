"""`distsem evaluate similarity`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from spacy_distsem.cli import options
from spacy_distsem.cli.printing import show
from spacy_distsem.cli.term_options import NoMethodOption


def evaluate_similarity(
    spaces: options.SpacesArgument,
    data: Annotated[Path, Option(help="Two words and a rating on each line.")],
    _method: NoMethodOption = None,
    output: options.RecordOption = None,
    encoding: options.EncodingOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Correlate cosines with human ratings of word pairs, such as MEN or SimLex-999.

    Several spaces are scored on the pairs that all of them know.

    Example: `distsem evaluate similarity my_space en --data simlex999.txt`
    """
    from spacy_distsem.commands.evaluate_similarity import evaluate_similarity

    show(evaluate_similarity(spaces, data=data, output=output, encoding=encoding), as_json=as_json)
