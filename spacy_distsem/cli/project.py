"""`distsem project`: the template for `spacy project run`, and the steps that only it needs."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option


def new(folder: Annotated[Path, Argument(help="A new folder.")]) -> None:
    """Copy project.yml, with its term lists and configuration, into a new folder.

    Example: `distsem project new my_study`
    """
    from spacy_distsem.commands.project import copy_template

    copy_template(folder)
    typer.echo(f'Wrote {folder}. Run it with: python -m spacy project run all "{folder}"')


def run(
    workflow: Annotated[str, Argument(help="A workflow or a step, such as `all`.")],
    values: Annotated[list[str] | None, Argument(metavar="NAME=VALUE...")] = None,
    folder: Annotated[Path, Option(help="The project's folder.")] = Path(),
) -> None:
    """Do as `spacy project run` does, but let variables hold backslashes, as Windows paths do.

    Example: `distsem project run datasets "corpus=My Documents/texts" k=5`
    """
    from spacy_distsem.commands.project import run_workflow

    run_workflow(folder, workflow, _named(values or []))


def _named(values: list[str]) -> dict[str, str]:
    return {name: value for name, _, value in (each.partition("=") for each in values)}


def sample(folder: Annotated[Path, Argument(help="The folder to write.")]) -> None:
    """Write a sample corpus from the Wikipedia articles and news stories that gensim installs.

    Example: `distsem project sample sample`
    """
    from spacy_distsem.commands.project import write_sample

    done = "Wrote" if write_sample(folder) else "Kept the existing"
    typer.echo(f"{done} {folder / 'corpus'} and {folder / 'candidates'}")


def settings(
    values: Annotated[list[str], Argument(metavar="NAME=VALUE...")],
    watch: Annotated[list[str], Option(metavar="NAME", help="A setting that names an input.")],
    output: Annotated[
        Path, Option("--output", "-o", help="A folder for files that follow those inputs.")
    ],
) -> None:
    """Print the settings in effect, since `spacy project` ignores a misspelt variable.

    Example: `distsem project settings background=en --watch background -o results`
    """
    from spacy_distsem.commands.project import check_variables, record_fingerprint

    given = _named(values)
    check_variables(given)
    shown = (f"{name}: {value}" for name, value in given.items())
    typer.echo(f"Settings in effect (a variable by any other name is ignored): {'; '.join(shown)}")
    for name in watch:
        record_fingerprint(given.get(name, ""), output / f".watch-{name}")


STEPS = (new, run, sample, settings)
