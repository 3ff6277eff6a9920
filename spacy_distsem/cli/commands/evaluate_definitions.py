"""`distsem evaluate definitions`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from spacy_distsem.cli import options, term_options
from spacy_distsem.cli.printing import show
from spacy_distsem.core.defaults import SEED


def evaluate_definitions(
    space: options.SpaceArgument,
    data: Annotated[Path, Option(help="A word, a tab and its definition on each line.")],
    method: term_options.FewShotOption = None,
    params: term_options.ParamsOption = None,
    map_corpus: term_options.MapCorpusOption = None,
    output: options.RecordOption = None,
    encoding: options.EncodingOption = None,
    seed: options.SeedOption = SEED,
    as_json: options.JsonOption = False,
) -> None:
    """Test how well a method learns known words anew, each from its definition alone.

    Example: `distsem evaluate definitions en --data definitions.txt --method nonce2vec`
    """
    from spacy_distsem.commands.evaluate_definitions import evaluate_definitions

    result = evaluate_definitions(
        space,
        data=data,
        method=method,
        params=params,
        map_corpus=map_corpus,
        output=output,
        encoding=encoding,
        seed=seed,
    )
    show(result, as_json=as_json)
