"""Write docs/commands.md from the commands' own help."""

import inspect
from pathlib import Path
from typing import Literal, get_args, get_origin, get_type_hints

from typer.main import get_command

from spacy_distsem.cli.app import build_app

TARGET = Path(__file__).parent.parent / "docs" / "commands.md"
OPENING = """# Commands

`python -m spacy_distsem` is the same as `distsem`. A mistake ends a command with one message and
exit code 1, or 2 if the command line itself is malformed.
"""


def commands(group, words=("distsem",)):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, (*words, name))
        else:
            yield " ".join((*words, name)), command


def row(command, parameter):
    if parameter.param_type_name == "argument":
        name = parameter.metavar or parameter.name.upper()
    else:
        name = ", ".join(parameter.opts + parameter.secondary_opts)
        annotation = get_type_hints(command.callback)[parameter.name]
        kinds = (annotation, *get_args(annotation))
        choices = [value for k in kinds if get_origin(k) is Literal for value in get_args(k)]
        name += f" {'|'.join(map(str, choices))}" if choices else ""
    default = parameter.show_default if isinstance(parameter.show_default, str) else None
    if default is None and parameter.default is not None and parameter.default is not False:
        default = parameter.default
    default = "required" if parameter.required else "" if default is None else default
    cells = [f"`{name}`", parameter.help or "", str(default)]
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def reference():
    tables = {
        name: [row(command, each) for each in command.params]
        for name, command in commands(get_command(build_app()))
    }
    every_row = [each for rows in tables.values() for each in rows]
    shared = [each for each in dict.fromkeys(every_row) if every_row.count(each) >= 4]
    shared = [each for each in shared if each.startswith("| `--")]
    heading = ["| Option | Meaning | Default |", "|---|---|---|"]
    lines = [OPENING, "## Shared options", "", *heading, *shared]
    for name, command in commands(get_command(build_app())):
        paragraphs = inspect.cleandoc(command.help).split("\n\n")
        lines += ["", f"## {name}", ""]
        lines += [f"{' '.join(paragraph.split())}\n" for paragraph in paragraphs]
        lines += heading + [each for each in tables[name] if each not in shared]
        names = [
            each.split("`")[1].split()[0].rstrip(",") for each in tables[name] if each in shared
        ]
        if names:
            lines += ["", f"Shared: {', '.join(f'`{each}`' for each in names)}."]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    TARGET.write_text(reference(), encoding="utf-8")
