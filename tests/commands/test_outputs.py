"""An output replaces only what distsem wrote."""

import os
import time

import pandas as pd
import pytest

from spacy_distsem import Document, extract, report
from spacy_distsem.commands.inputs import check_output
from spacy_distsem.commands.result import Result
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.reporting.figures import save_neighbor_plot


def find(output):
    return extract([Document("a", "It is very cold.")], query='"very" @[]', output=output)


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "a.json", "a.html", "a.pdf", "a.txt"])
def test_a_file_of_the_users_is_refused(tmp_path, name):
    (tmp_path / name).write_text('{"mine": 1}')
    with pytest.raises(DistsemError, match="already exists"):
        check_output(tmp_path / name)


def test_our_table_is_replaced_until_the_user_edits_it(tmp_path):
    find(hits := tmp_path / "hits.csv")
    find(hits)
    hits.write_text("coded by hand")
    os.utime(hits, (time.time() + 60,) * 2)
    with pytest.raises(DistsemError, match="changes would be lost"):
        find(hits)
    assert hits.read_text() == "coded by hand"


def test_our_outputs_without_a_record_are_replaced(tmp_path):
    result = Result(command="extract", value=None, summary=["Done."]).keep_as(tmp_path / "a.json")
    report(result, output=tmp_path / "a.html")
    points = pd.DataFrame({"word": "a", "space": "s", "neighbor": ["a", "b"], "x": [0, 1], "y": 0})
    for name in ("a.pdf", "a.svg", "a.png"):
        save_neighbor_plot(points, tmp_path / name)
    for path in tmp_path.iterdir():
        check_output(path)
