import pandas as pd
import pytest

from spacy_distsem.core.errors import DistsemError
from spacy_distsem.query.parser import parse_query
from spacy_distsem.query.sources import read_queries, typed_queries

QUERIES = {"so big": '"so" []{0,1} @"big"', "as": '"as"'}
FRAME = pd.DataFrame({"construction": list(QUERIES), "query": list(QUERIES.values())})


def lines(separator):
    return "".join(f"{name}{separator}{query}\n" for name, query in QUERIES.items())


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("q.txt", "# degree\n\n" + lines(": ")),
        ("q.txt", lines(" = ").replace("\n", "\r\n")),
        ("q.tsv", lines("\t")),
        ("q.tsv", "Name\tQuery\n" + lines("\t")),
        ("q.csv", "name;query\n" + lines(";")),
        ("q.csv", FRAME.to_csv(index=False)),
        ("q.csv", FRAME.iloc[:, ::-1].assign(note="x").to_csv(index=False, sep=";")),
        ("q.json", FRAME.set_index("construction")["query"].to_json()),
        ("q.yml", "".join(f"{name}: '{query}'\n" for name, query in QUERIES.items())),
    ],
    ids=range(9),
)
def test_files_of_named_queries(name, content, tmp_path):
    (tmp_path / name).write_bytes(content.encode())
    found = {query.name: query.pattern for query in read_queries(tmp_path / name)}
    assert found == {name: parse_query(text) for name, text in QUERIES.items()}


def test_a_fault_is_given_its_line(tmp_path):
    (tmp_path / "q.txt").write_text('a: "so"\n\nb: [pos=ADJ]\n')
    with pytest.raises(DistsemError, match=r"q\.txt, line 3: .*quotation marks"):
        read_queries(tmp_path / "q.txt")


def test_names():
    assert [query.name for query in typed_queries('[word="a"]')] == [""]
    first, second = typed_queries(['x: "a"', '"b"', 'x: "c"'])
    assert (first.name, first.pattern, second.name) == ("x", parse_query('"a" | "c"'), '"b"')
