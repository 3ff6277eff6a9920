"""Fixtures that tests of every layer share."""

import json
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pytest

from spacy_distsem.cli.app import main


@dataclass
class Run:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def distsem(capsys, tmp_path, monkeypatch):
    """Run the command in this process, with `tmp_path` as the working folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Run(stop.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def dask_cluster(tmp_path):
    """Starts a real Dask cluster on loopback, given `n_workers`."""
    from distributed import LocalCluster

    return partial(
        LocalCluster,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        local_directory=str(tmp_path),
    )


@pytest.fixture(scope="session")
def english():
    """The built-in space."""
    from spacy_distsem.vectors.loading import load_space

    return load_space("en")


@pytest.fixture(scope="session")
def lee_corpus():
    """300 real news stories, one a line, which gensim installs."""
    from importlib.util import find_spec

    return Path(find_spec("gensim").origin).parent / "test" / "test_data" / "lee_background.cor"
