"""`distsem evaluate network`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from spacy_distsem.cli import options
from spacy_distsem.cli.printing import show
from spacy_distsem.core.defaults import MIN_CONTEXTS, SEED


def evaluate_network(
    spaces: options.SpacesArgument,
    network: Annotated[
        Path, Option(help="A table with `term,cluster`, or a column for each cluster.")
    ],
    output: options.RecordOption = None,
    background: Annotated[
        str | None,
        Option(help="The general space to beat.", show_default="the one that `learn` used, or en"),
    ] = None,
    min_contexts: Annotated[
        int, Option(min=1, help="Leave out terms learned from fewer contexts.")
    ] = MIN_CONTEXTS,
    encoding: options.EncodingOption = None,
    seed: options.SeedOption = SEED,
    as_json: options.JsonOption = False,
) -> None:
    """Test whether terms lie nearest to those that experts put in their cluster.

    Scores stand beside three baselines: chance, words shared by the terms' names, and the
    background without the corpus. Several spaces are compared on the same terms.

    Example: `distsem evaluate network quine_terms --network network.csv`
    """
    from spacy_distsem.commands.evaluate_network import evaluate_network

    result = evaluate_network(
        spaces,
        network=network,
        output=output,
        background=background,
        min_contexts=min_contexts,
        encoding=encoding,
        seed=seed,
    )
    show(result, as_json=as_json)
