"""`distsem phrases`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from spacy_distsem.cli import options
from spacy_distsem.cli.printing import show
from spacy_distsem.core.defaults import (
    LANG,
    MAX_WORDS,
    MEASURE,
    MIN_COUNT,
    SPACE,
    THRESHOLD,
    Measure,
)


def phrases(
    corpus: options.CorpusArgument,
    output: Annotated[Path, Option("--output", "-o", help="The table to write.")],
    candidates: Annotated[
        Path | None, Option(help="Score these expressions, one a line, and discover none.")
    ] = None,
    measure: Annotated[Measure, Option(help="The association measure to report.")] = MEASURE,
    min_count: Annotated[int, Option(help="Discover nothing rarer.")] = MIN_COUNT,
    max_words: Annotated[int, Option(help="Discover nothing longer.")] = MAX_WORDS,
    threshold: Annotated[
        float, Option(help="The least normalised PMI of a discovery, from 0 to 1.")
    ] = THRESHOLD,
    top: Annotated[int | None, Option(help="Keep only the strongest discoveries.")] = None,
    space: options.SpaceOption = SPACE,
    vectors: Annotated[
        Path | None, Option(help="Save a space here, with a vector for each expression.")
    ] = None,
    lang: options.LangOption = LANG,
    encoding: options.EncodingOption = None,
    processes: options.ProcessesOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Find multiword expressions, and score how far each is the sum of its parts.

    Example: `distsem phrases texts/ -o phrases.csv`
    """
    from spacy_distsem.commands.phrases import phrases

    result = phrases(
        corpus,
        output=output,
        candidates=candidates,
        measure=measure,
        min_count=min_count,
        max_words=max_words,
        threshold=threshold,
        top=top,
        space=space,
        vectors=vectors,
        lang=lang,
        encoding=encoding,
        processes=processes,
    )
    show(result, as_json=as_json)
