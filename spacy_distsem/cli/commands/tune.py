"""`distsem tune`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from spacy_distsem.cli import options, term_options
from spacy_distsem.cli.printing import show
from spacy_distsem.core import defaults
from spacy_distsem.core.defaults import SEED, SPACE


def tune(
    corpus: options.CorpusArgument,
    terms: Annotated[Path, Option(help="Tuning terms: not the terms that you study.")],
    output: Annotated[Path, Option("--output", "-o", help="The JSON file for the best settings.")],
    method: Annotated[defaults.TunedMethod, Option(help="What to tune.")] = defaults.TUNED_METHOD,
    objective: Annotated[
        defaults.Objective,
        Option(help="`recovery` of the terms' known meanings, or the `paper`'s midpoint cosine."),
    ] = defaults.OBJECTIVE,
    space: options.SpaceOption = SPACE,
    grid: Annotated[
        Path | None, Option(help="JSON with a list of values for each setting.")
    ] = None,
    trials: Annotated[
        int | None,
        Option(
            min=1,
            max=defaults.MOST_TRIALS,
            help="Try a random sample of so many settings.",
            show_default=", ".join(f"{n} for {name}" for name, n in defaults.TRIALS.items()),
        ),
    ] = None,
    contexts: Annotated[
        int, Option(help="Contexts for each pseudo-term.")
    ] = defaults.TUNING_CONTEXTS,
    pairs: Annotated[int, Option(help="The number of pseudo-terms.")] = defaults.TUNING_PAIRS,
    preset: term_options.OwnPresetOption = None,
    lang: options.OwnLangOption = None,
    processes: options.ProcessesOption = None,
    scheduler: options.SchedulerOption = None,
    encoding: options.EncodingOption = None,
    seed: options.SeedOption = SEED,
    as_json: options.JsonOption = False,
) -> None:
    """Choose settings for Nonce2Vec or Word2Vec on pseudo-terms, for `learn --params`.

    CORPUS may also be the JSON that `characterize` saved, to tune on the corpus that it chose.
    An interrupted search resumes when you run it again.

    Example: `distsem tune wikipedia/ --terms legal_terms.txt --method nonce2vec -o params.json`
    """
    from spacy_distsem.commands.tune import tune

    result = tune(
        corpus,
        terms=terms,
        method=method,
        output=output,
        objective=objective,
        space=space,
        grid=grid,
        trials=trials,
        contexts=contexts,
        pairs=pairs,
        preset=preset,
        lang=lang,
        processes=processes,
        scheduler=scheduler,
        encoding=encoding,
        seed=seed,
    )
    show(result, as_json=as_json)
