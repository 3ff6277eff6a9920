"""`distsem train`"""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from spacy_distsem.cli import options
from spacy_distsem.cli.printing import show
from spacy_distsem.core.defaults import LANG, PRESET, SEED, TRAINING_METHOD, TrainingMethod


def _setting(description: str) -> Any:
    return Option(help=description, rich_help_panel="Settings (by default, to suit the corpus)")


def train(
    corpus: options.CorpusArgument,
    output: Annotated[Path, Option("--output", "-o", help="The space folder to write.")],
    method: Annotated[
        TrainingMethod, Option(help="The last three are gensim's, and use one thread.")
    ] = TRAINING_METHOD,
    terms: Annotated[
        Path | None, Option(help="A file of terms, each of which is trained as one word.")
    ] = None,
    senses: Annotated[
        bool,
        Option(
            "--senses",
            help="Give each sense its own vector (bank_1, bank_2), for the --terms or else for "
            "common words.",
        ),
    ] = False,
    dim: Annotated[int | None, _setting("The length of each vector.")] = None,
    window: Annotated[int | None, _setting("Context words on each side.")] = None,
    epochs: Annotated[int | None, _setting("Passes over the corpus.")] = None,
    min_count: Annotated[int | None, _setting("Leave out words rarer than this.")] = None,
    sample: Annotated[
        float | None, _setting("Thin out words above this share of the corpus; 0 for none.")
    ] = None,
    negative: Annotated[int | None, _setting("Noise words for each observed pair.")] = None,
    learning_rate: Annotated[float | None, _setting("The size of the first steps.")] = None,
    x_max: Annotated[float | None, _setting("GloVe: the count that gets full weight.")] = None,
    preset: options.PresetOption = PRESET,
    threads: Annotated[
        int | None, Option(min=1, help="How many cores to use.", show_default="all")
    ] = None,
    scheduler: options.SchedulerOption = None,
    lang: options.LangOption = LANG,
    encoding: options.EncodingOption = None,
    seed: options.SeedOption = SEED,
    as_json: options.JsonOption = False,
) -> None:
    """Train word vectors on a corpus.

    The same seed gives the same vectors, on any number of threads.

    Example: `distsem train texts -o my_space --method glove --terms terms.txt`
    """
    from spacy_distsem.commands.train import train

    result = train(
        corpus,
        output=output,
        method=method,
        dim=dim,
        window=window,
        epochs=epochs,
        min_count=min_count,
        sample=sample,
        negative=negative,
        learning_rate=learning_rate,
        x_max=x_max,
        terms=terms,
        senses=senses,
        preset=preset,
        lang=lang,
        encoding=encoding,
        threads=threads,
        scheduler=scheduler,
        seed=seed,
    )
    show(result, as_json=as_json)
