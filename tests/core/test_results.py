import json

import numpy as np
import pandas as pd
import pytest

from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.results import Record, load_record


def test_a_record_is_strict_json_and_loads_again(tmp_path):
    tables = {
        "scores": pd.DataFrame({"term": ["NA", "007"], "score": [0.5, np.nan]}),
        "missing": pd.DataFrame(columns=["term"]),
    }
    figures = {"accuracy": np.float64(0.75), "low": float("nan")}
    record = Record(command="evaluate network", figures=figures, tables=tables)
    (tmp_path / "r.json").write_text(record.to_json())
    content = json.loads((tmp_path / "r.json").read_text())
    assert (content["accuracy"], content["low"]) == (0.75, None)
    loaded = load_record(tmp_path / "r.json")
    assert loaded.figures == {"accuracy": 0.75, "low": None}
    pd.testing.assert_frame_equal(loaded.tables["scores"], tables["scores"])
    assert list(loaded.tables["missing"].columns) == ["term"]


@pytest.mark.parametrize("content", ["[1]", "{}", "not json"])
def test_other_files_are_refused(tmp_path, content):
    (tmp_path / "r.json").write_text(content)
    with pytest.raises(DistsemError, match="not the result"):
        load_record(tmp_path / "r.json")
