"""The manual's examples run, and its links lead somewhere."""

import os
import re
import runpy
import shlex
from pathlib import Path

import pytest
from typer.main import get_command

from spacy_distsem.cli.app import build_app, name_encoder

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
RUNNABLE = [ROOT / "README.md", ROOT / "docs" / "components.md", ROOT / "docs" / "python.md"]


def blocks(page, languages):
    return re.findall(rf"^```(?:{languages})\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


def shell_lines(page):
    text = "".join(blocks(page, "sh|bash")).replace("\\\n", " ")
    return [words for line in text.splitlines() if (words := shlex.split(line, comments=True))]


def name_of(page):
    return page.name


@pytest.mark.parametrize("page", RUNNABLE, ids=name_of)
def test_python_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert blocks(page, "python")
    for block in blocks(page, "python"):
        exec(block, {})


@pytest.mark.parametrize("page", sorted(ROOT.glob("docs/tutorial-*.md")), ids=name_of)
def test_tutorials(page, distsem):
    for program, *arguments in shell_lines(page):
        if program == "cd":
            os.chdir(*arguments)
        else:
            run = distsem(*arguments)
            assert run.code == 0, run.err
    assert Path("report.html").stat().st_size > 10_000


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_other_command_lines_are_well_formed(page):
    in_help = re.findall(r"^Example: `(distsem [^`]+)`", page.read_text("utf-8"), re.M)
    for program, *arguments in [*shell_lines(page), *map(shlex.split, in_help)]:
        if program == "distsem":
            command = get_command(build_app())
            while hasattr(command, "commands"):
                command = command.commands[arguments.pop(0)]
            assert command.make_context(command.name, name_encoder(arguments)).params


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8").lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]


def test_the_command_reference_is_current():
    script = runpy.run_path(str(ROOT / "scripts" / "write_command_reference.py"))
    assert script["TARGET"].read_text("utf-8") == script["reference"]()


@pytest.mark.parametrize("script", sorted(ROOT.glob("benchmarks/*.py")), ids=name_of)
def test_benchmarks_still_import_what_they_measure(script):
    imports = re.findall(r"^from spacy_distsem.*?(?:\([^)]*\))?$", script.read_text("utf-8"), re.M)
    exec("\n".join(imports), names := {})
    assert len(names) > len(imports)
