"""`distsem evaluate agreement`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from spacy_distsem.cli import options
from spacy_distsem.cli.commands.analyze import KeepNaOption
from spacy_distsem.cli.printing import show
from spacy_distsem.core.defaults import WEIGHTS, Weights


def evaluate_agreement(
    table: options.TableArgument,
    columns: Annotated[tuple[str, str], Option(metavar="A B", help="The two columns of labels.")],
    weights: Annotated[
        Weights | None,
        Option(help="The credit for near misses on a scale.", show_default=WEIGHTS),
    ] = None,
    order: Annotated[
        str | None,
        Option(metavar="LOW,...,HIGH", help="The scale, for weighted κ of labels that are words."),
    ] = None,
    keep_na: KeepNaOption = False,
    plot: Annotated[
        Path | None, Option(help="Draw the confusion table in this .svg, .pdf or .png file.")
    ] = None,
    output: options.RecordOption = None,
    encoding: options.EncodingOption = None,
    sheet: options.SheetOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Compare two columns of labels: Cohen's κ, adjusted Rand index, V-measure and confusions.

    Example: `distsem evaluate agreement coded.xlsx --columns first_coder second_coder`
    """
    from spacy_distsem.commands.evaluate_agreement import evaluate_agreement

    result = evaluate_agreement(
        table,
        columns=columns,
        weights=weights,
        order=order,
        keep_na=keep_na,
        plot=plot,
        output=output,
        encoding=encoding,
        sheet=sheet,
    )
    show(result, as_json=as_json)
