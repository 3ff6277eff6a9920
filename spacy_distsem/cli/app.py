"""The `distsem` command: its subcommands, and how it ends on a mistake."""

import io
import sys
from importlib import import_module
from pathlib import Path

import typer

from spacy_distsem.cli import project
from spacy_distsem.core.defaults import ENCODER
from spacy_distsem.core.errors import DistsemError

_COMMANDS = {
    "Datasets": "extract annotate cluster teach analyze",
    "Senses, expressions and change": "senses phrases compare",
    "Vectors": "train neighbors check export",
    "Technical terms": "characterize tune learn",
    "Results": "report",
    "Evaluations": "evaluate_network evaluate_similarity evaluate_analogy evaluate_definitions "
    "evaluate_chimeras evaluate_agreement",
}


def _group(description: str) -> typer.Typer:
    return typer.Typer(
        help=description,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode="markdown",
        context_settings={"help_option_names": ["-h", "--help"]},
    )


app = _group(
    "Semantic classes, senses and term vectors for corpus linguists.\n\n"
    "Example: `distsem annotate hits.xlsx -o tagged.xlsx`"
)
_evaluate = _group(
    "Score vectors or labels against human judgements.\n\n"
    "Example: `distsem evaluate network terms_space --network network.csv`"
)
app.add_typer(_evaluate, name="evaluate", rich_help_panel="Results")
_project = _group(
    "Start a project for `spacy project run`.\n\nExample: `distsem project new my_study`"
)
app.add_typer(_project, name="project", rich_help_panel="Results")
for _step in (project.new, project.sample, project.settings):
    _project.command()(_step)

for _panel, _names in _COMMANDS.items():
    for _name in _names.split():
        _function = getattr(import_module(f"spacy_distsem.cli.commands.{_name}"), _name)
        _parent = _evaluate if _name.startswith("evaluate_") else app
        _parent.command(_name.removeprefix("evaluate_"), rich_help_panel=_panel)(_function)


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
        with showing_progress():
            app(name_encoder(sys.argv[1:] if arguments is None else arguments), prog_name="distsem")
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
