import pytest

from spacy_distsem.core.errors import DistsemError
from spacy_distsem.corpus.terms import Term
from spacy_distsem.terms.lists import read_network, read_terms


@pytest.fixture
def saved(tmp_path):
    def save(text, name="terms.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save


@pytest.mark.parametrize("first", ["noun", "word", "context", "class", "stimulus"])
def test_the_first_line_of_a_list_is_a_term(saved, first):
    path = saved(f"{first}\r\n\r\nsingular term \r\nSingular_Term\r\n", "terms.txt", "utf-16")
    assert read_terms(path) == [Term(first), Term("singular term")]


def test_forms_come_from_a_table_or_json(saved):
    expected = [Term("modulus", ("moduli", "moduluses")), Term("logic")]
    assert read_terms(saved("term,forms\nmodulus,moduli | moduluses\nlogic,\n")) == expected
    path = saved('{"modulus": ["moduli", "moduluses"], "logic": []}', "forms.json")
    assert read_terms(path) == expected


def test_both_layouts_give_one_network(saved):
    long = "term,cluster\ncat,Pets\ndog,pets\nsaw,tools\ncat,relational: cut\nsaw,relational: cut\n"
    wide = "cluster a: Pets;cluster b: tools;relational: cut\ncat;saw;cat\ndog;;saw\n"
    for network in map(read_network, (saved(long, "long.csv"), saved(wide, "wide.csv"))):
        clusters = {name.lower(): terms for name, terms in network.clusters.items()}
        assert clusters == {"pets": ["cat", "dog"], "tools": ["saw"]}
        assert network.relations == {"cut": ["cat", "saw"]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,kind\ncat,pet\ndog,pet\nsaw,tool\naxe,tool\n", "has no column `term`"),
        ("term,cluster\ncat,pet\ndog,pet\n", "two clusters or more"),
        ("term,cluster\ncat,pet\n???,tool\n", "line 3"),
        ("cluster,a,b\npet,cat,dog\ntool,saw,axe\n", "has no column `term`"),
        ("pet,,tool\ncat,purrs,saw\ndog,,axe\n", "column 2"),
        ("cluster\npet\ntool\n", "only the column"),
    ],
)
def test_what_is_not_a_network_is_refused(saved, text, message):
    with pytest.raises(DistsemError, match=message):
        read_network(saved(text))


@pytest.mark.parametrize(
    "text",
    [
        '"","pet","tool"\n"1","cat","saw"\n"2","dog","axe"\n"3","pug",NA\n',
        "No.;pet;tool\n1;cat;saw\n2;dog;axe\n3;pug;\n",
        "cluster,term\npet,cat\n,dog\n,pug\ntool,saw\n,axe\n",
        "term,cluster\ncat,pet\nsky,\ndog,pet\npug,pet\nsaw,tool\naxe,tool\nsea,NA\nair,NA\n",
    ],
)
def test_row_numbers_padding_and_merged_cells_make_no_clusters(saved, text):
    expected = {"pet": ["cat", "dog", "pug"], "tool": ["saw", "axe"]}
    assert read_network(saved(text)).clusters == expected


def test_a_cell_may_name_two_clusters(saved):
    text = "term,cluster\ncat,pet\nsaw,tool\nmouse,Pet; tool\nsoul,mind/body\n"
    expected = {"pet": ["cat", "mouse"], "tool": ["saw", "mouse"], "mind/body": ["soul"]}
    assert read_network(saved(text)).clusters == expected
