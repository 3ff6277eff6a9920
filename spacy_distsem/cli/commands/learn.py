"""`distsem learn`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from spacy_distsem.cli import options, term_options
from spacy_distsem.cli.printing import show
from spacy_distsem.core.defaults import MAX_CONTEXTS, SEED, SPACE, Method


def learn(
    corpus: options.CorpusArgument,
    terms: Annotated[Path, Option(help="One term a line, a table with `term`, or a network.")],
    output: Annotated[Path, Option("--output", "-o", help="The space folder to write.")],
    space: options.SpaceOption = SPACE,
    method: Annotated[
        Method | None, Option(help="How to learn.", show_default=term_options.METHOD_SHOWN)
    ] = None,
    params: term_options.ParamsOption = None,
    max_contexts: Annotated[
        int, Option(min=1, help="Learn a commoner term from a random sample of so many.")
    ] = MAX_CONTEXTS,
    map_corpus: term_options.MapCorpusOption = None,
    preset: term_options.OwnPresetOption = None,
    lang: options.OwnLangOption = None,
    processes: options.ProcessesOption = None,
    encoding: options.EncodingOption = None,
    seed: options.SeedOption = SEED,
    as_json: options.JsonOption = False,
) -> None:
    """Learn vectors for technical terms from a small corpus, and say how far to trust each.

    `blend` mixes the corpus's contexts with general usage, and shows each term's share from the
    corpus. The other methods use the corpus alone.

    Example: `distsem learn quine/ --terms terms.txt -o quine_terms`
    """
    from spacy_distsem.commands.learn import learn

    result = learn(
        corpus,
        terms=terms,
        output=output,
        space=space,
        method=method,
        params=params,
        max_contexts=max_contexts,
        map_corpus=map_corpus,
        preset=preset,
        lang=lang,
        processes=processes,
        encoding=encoding,
        seed=seed,
    )
    show(result, as_json=as_json)
