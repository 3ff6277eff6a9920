"""The `distsem` command: its subcommands, and how it ends on a mistake."""

import io
import sys
from collections.abc import Collection
from pathlib import Path

import typer

from spacy_distsem.cli import project
from spacy_distsem.cli.callbacks import callback_for, refuse_repeats
from spacy_distsem.commands import CONTENTS, NAMES
from spacy_distsem.core.defaults import ENCODER
from spacy_distsem.core.errors import DistsemError


def _group(description: str) -> typer.Typer:
    return typer.Typer(
        help=description,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode="markdown",
        context_settings={"help_option_names": ["-h", "--help"]},
    )


def build_app(wanted: Collection[str] = NAMES) -> typer.Typer:
    """The program. Only the `wanted` commands are imported; the others are just listed."""
    app = _group(
        "Semantic classes, senses and term vectors for corpus linguists.\n\n"
        "Example: `distsem annotate hits.xlsx -o tagged.xlsx`"
    )
    evaluate = _group(
        "Score vectors or labels against human judgements.\n\n"
        "Example: `distsem evaluate network terms_space --network network.csv`"
    )
    steps = _group(
        "Start a project for `spacy project run`.\n\nExample: `distsem project new my_study`"
    )
    app.add_typer(evaluate, name="evaluate", rich_help_panel="Results")
    app.add_typer(steps, name="project", rich_help_panel="Results")
    for step in project.STEPS:
        steps.command()(step)
    for panel, commands in CONTENTS.items():
        for name, summary in commands.items():
            *group, word = name.split()
            add = (evaluate if group else app).command(
                word, short_help=summary, rich_help_panel=panel
            )
            add(callback_for(name) if name in wanted else lambda: None)
    return app


def name_encoder(arguments: list[str]) -> list[str]:
    """Give a bare `--encoder` its default, since Typer has no options with optional values."""
    return [
        f"--encoder={ENCODER}"
        if argument == "--encoder" and (following.startswith("-") or Path(following).is_file())
        else argument
        for argument, following in zip(arguments, [*arguments[1:], "--"], strict=False)
    ]


def main(arguments: list[str] | None = None) -> None:
    """Run a command. A user's mistake ends it with one message and no traceback."""
    from spacy_distsem.cli.printing import showing_progress

    # Redirected on Windows, the output would be in a code page that lacks κ and most scripts.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        arguments = name_encoder(sys.argv[1:] if arguments is None else arguments)
        wanted = [name for name in NAMES if arguments[: len(name.split())] == name.split()]
        for name in wanted:
            refuse_repeats(name, arguments)
        with showing_progress():
            build_app(wanted)(arguments, prog_name="distsem")
    except DistsemError as error:
        message = str(error)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        message = (
            f"{place}{error.strerror or error}. Check the path, the free disk space, and that no "
            "other program has the file open."
        )
    except MemoryError:
        message = "There is not enough memory. Use a smaller input, or fewer dimensions."
    typer.echo(f"Error: {message}", err=True)
    sys.exit(1)
