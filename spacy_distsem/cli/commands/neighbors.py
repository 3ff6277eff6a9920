"""`distsem neighbors`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from spacy_distsem.cli import options
from spacy_distsem.cli.printing import show
from spacy_distsem.core.defaults import NEIGHBORS, RETRAININGS, SEED, SPACE


def neighbors(
    words: Annotated[
        list[str], Argument(metavar="WORD...", help="Words; put a multiword term in quotes.")
    ],
    space: Annotated[
        list[str] | None,
        Option(
            help="A space folder, `en`, a vector file or a spaCy pipeline. Repeat it to set "
            "spaces side by side.",
            show_default=SPACE,
        ),
    ] = None,
    n: Annotated[int, Option("--n", "-n", min=1, help="Neighbours for each word.")] = NEIGHBORS,
    plot: Annotated[Path | None, Option(help="Draw them in an .svg, .png or .pdf file.")] = None,
    retrain: Annotated[
        list[Path] | None,
        Option(
            metavar="CORPUS",
            help="The space's own corpus: retrain on samples of it, and report how stable each "
            "neighbour is. May be repeated.",
        ),
    ] = None,
    runs: Annotated[int, Option(min=2, help="How many times to retrain.")] = RETRAININGS,
    output: options.RecordOption = None,
    encoding: options.EncodingOption = None,
    seed: options.SeedOption = SEED,
    as_json: options.JsonOption = False,
) -> None:
    """List the words that are used most like the given ones.

    Example: `distsem neighbors ironic cold --space en --space my_space --plot neighbors.svg`
    """
    from spacy_distsem.commands.neighbors import neighbors

    result = neighbors(
        words,
        space=space or SPACE,
        n=n,
        retrain=retrain or None,
        runs=runs,
        plot=plot,
        output=output,
        encoding=encoding,
        seed=seed,
    )
    show(result, as_json=as_json)
