"""Runs a line of `project.yml` alike on every system: `python -m spacy_distsem.cli.step "learn"`.

On Windows, `spacy project` leaves the quotation marks on each argument. The command's name is
written in them too, so that it shows whether this has happened.
"""

import subprocess
import sys
from itertools import takewhile
from pathlib import Path

import typer

from spacy_distsem.cli import app, project

# A variable that is "" or is left blank in YAML.
_EMPTY = ("", "null")
_BRIEF = "--brief"


def as_meant(arguments: list[str]) -> list[str]:
    """The arguments without Windows's quotation marks, and without options that are empty."""
    if arguments[0].startswith('"'):
        arguments = [each[1:-1] if each[:1] in ('"', "'") else each for each in arguments]
    kept: list[str] = []
    for argument in arguments:
        if argument not in _EMPTY:
            kept.append(argument)
        elif kept[-1].startswith("--"):
            kept.pop()
        else:
            sys.exit(f"Error: `{kept[0]}` needs a variable that is empty. Set it in project.yml.")
    return kept


def _spacy(arguments: list[str]) -> None:
    """Run one of spaCy's commands, whose many lines matter only if it fails."""
    command = [sys.executable, "-m", "spacy", *arguments]
    done = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    if done.returncode:
        sys.stdout.buffer.write(done.stdout)
        sys.exit(done.returncode)
    typer.echo("Done.")


def _report(work: str, *arguments: str) -> None:
    """Report on the named outputs in `work`, or else on those that were named the last time."""
    names = list(takewhile(lambda each: not each.startswith("-"), arguments))
    options = arguments[len(names) :]
    last = Path(work, ".reported")
    if names:
        last.write_text("\n".join(names), "utf-8")
    elif last.is_file():
        names = last.read_text("utf-8").splitlines()
    else:
        sys.exit(f"Error: No workflow has finished in {work}. Run one, such as `all`.")
    app.main(["report", *(str(Path(work, name)) for name in names), *options, _BRIEF])


def main(arguments: list[str]) -> None:
    """Run a command of `distsem`, or of spaCy."""
    match as_meant(arguments):
        case ["spacy", *rest]:
            _spacy(rest)
        case ["report", work, *rest]:
            _report(work, *rest)
        case ["workflow", name, *values]:
            project.run(name, values)
        case ["project", *rest]:
            app.main(["project", *rest])
        case command:
            app.main([*command, _BRIEF])


if __name__ == "__main__":
    main(sys.argv[1:])
