import inspect
import os
import subprocess
import sys

import pytest

import spacy_distsem
from spacy_distsem.cli.app import name_encoder
from spacy_distsem.core.defaults import ENCODER

HEAVY = {"gensim", "nltk", "numba", "pandas", "sklearn", "scipy", "spacy_distsem.commands.annotate"}


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import spacy; spacy.blank('en')", HEAVY),
        ("import spacy_distsem.cli.app, spacy_distsem.cli.printing", {*HEAVY, "spacy", "numpy"}),
    ],
)
def test_starting_imports_nothing_heavy(code, unwanted):
    printed = subprocess.check_output(
        [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"]
    )
    modules = set(printed.decode().split())
    assert "spacy_distsem" in modules
    assert not unwanted & modules


def test_every_public_name_exists():
    assert all(callable(getattr(spacy_distsem, name)) for name in spacy_distsem.__all__)


def test_a_bare_encoder_option_gets_the_default(tmp_path):
    (table := tmp_path / "hits.csv").touch()
    for rest in ([], ["-o", "out"], [str(table)]):
        assert name_encoder(["--encoder", *rest]) == [f"--encoder={ENCODER}", *rest]
    assert name_encoder(["--encoder", "my/model"]) == ["--encoder", "my/model"]


@pytest.mark.parametrize("twice", [["--by", "a", "--by", "b"], ["--by=a", "--by", "b"]])
def test_an_option_given_twice_is_refused(distsem, twice):
    run = distsem("compare", "hits.csv", "-o", "out.csv", *twice)
    assert (run.code, "--by is given twice (a and b)" in run.err) == (1, True)


def test_a_function_takes_the_options_of_its_command():
    assert "node_words" in inspect.signature(spacy_distsem.analyze).parameters
    assert "node_words: The node's length" in spacy_distsem.analyze.__doc__
    with pytest.raises(spacy_distsem.DistsemError, match="Unknown by 'row'"):
        spacy_distsem.analyze("hits.csv", by="row")


def test_a_file_in_the_way_gets_a_message(distsem, tmp_path):
    (tmp_path / "file").touch()
    run = distsem("project", "sample", "file/sample")
    assert (run.code, run.err.count("\n")) == (1, 1)
    assert run.err.startswith("Error: ")


def test_redirected_output_is_utf8_under_any_code_page(tmp_path):
    (tmp_path / "a.csv").write_text("a,b\nx,x\ny,y\nx,y\n")
    command = "-m spacy_distsem evaluate agreement a.csv --columns a b".split()
    printed = subprocess.check_output(
        [sys.executable, *command], cwd=tmp_path, env=os.environ | {"PYTHONIOENCODING": "cp1252"}
    )
    assert "κ" in printed.decode("utf-8")
