import json

import numpy as np
import pytest

from spacy_distsem import Space, check


def test_each_kind_of_faulty_row_is_counted():
    vectors = np.array([[1, 2], [1, 2], [0, 0], [0, 0], [np.inf, 1], [3, 1]], "f4")
    figures = check(Space(list("abcdef"), vectors)).figures
    assert (figures["shared_rows"], figures["zero_rows"], figures["nonfinite_rows"]) == (2, 2, 1)
    assert not figures["usable"]


@pytest.mark.parametrize(
    ("name", "content"),
    [("hits.csv", "node\nCat\ncat\ndog\nemu\nemu\n"), ("text.txt", "Cat, cat and dog and.")],
)
def test_coverage_counts_a_zero_vector_as_unknown(distsem, tmp_path, name, content):
    (tmp_path / "v.vec").write_text("cat 1 2\ndog 2 1\nemu 0 0\n")
    (tmp_path / name).write_text(content)
    result = distsem("check", "v.vec", name, "--json").json
    assert result["usable"] and result["token_coverage"] == pytest.approx(0.6)
    assert [row["count"] for row in result["tables"]["unknown_words"]] == [2]


def test_a_german_table_fails_the_check(distsem, tmp_path):
    (tmp_path / "hits.csv").write_text(
        "left,node,right\n"
        "Der Winter war in diesem Jahr sehr,kalt,und die Kinder blieben zu Hause\n"
        "Wir haben am Abend eine,warme,Suppe gekocht weil niemand hinaus wollte\n"
    )
    run = distsem("check", "en", "hits.csv", "--json")
    assert run.code == 1 and "language" in json.loads(run.out)["refusals"][0]
