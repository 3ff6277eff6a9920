"""Lists and networks as people type and lay them out."""

import pytest

from spacy_distsem.classes.lexicon.reading import read_lexicons
from spacy_distsem.core.errors import DistsemError
from spacy_distsem.expressions.lists import read_expressions
from spacy_distsem.tables.reading import read_table
from spacy_distsem.terms.lists import read_network, read_terms

TERMS = ["red tape", "free will", "sense datum"]
NETWORK = {"pets": ["cat", "dog"], "tools": ["saw", "axe", "awl"]}


@pytest.fixture
def saved(tmp_path):
    def save(text, name="list.csv"):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return save


@pytest.mark.parametrize("name", ["list.txt", "list.csv"])
@pytest.mark.parametrize(
    "layout",
    [
        "{}, {}, {}",
        "{};{};{};\n",
        "{}\t{}\t{}\n",
        "# Mine\nTerms: {}, {}, {}\n",
        "term\n{}, {}, {}\n",
        '"{}", "{}", "{}"',
        "- {}\n- {}\n- {}\n",
        "1. {}\n2. {}\n3. {}\n",
        "{},\n{},\n{}\n",
        "phrase,count\n{},30\n{},7\n{},2\n",
        "phrase,count,association,compositionality,gappy\n{},30,2.5,,0\n{},7,1.5,,1\n{},2,1,,0\n",
        "Mine,Figures\nphrase,count\n{},30\n{},7\n{},2\n",
        "phrase\n{}\n{}\n{}\n",
        "{},NA\n{},7\n{},2\n",
        "Term,Author\n{},Hume\n,Kant\n{},Reid\n{},Mill\n",
        "Begriff;Anzahl\n{};30\n{};7\n{};2\n",
        "{};0,5\n{};1,5\n{};2\n",
        "1\t{}\n2\t{}\n3\t{}\n",
        "Terms,Notes\n{},check\n{},Hume\n{},Russell\n",
        "item,meaning\n{},the rules of an office\n{},the power to choose freely\n{},\n",
    ],
)
def test_terms_and_expressions_are_read_alike(saved, layout, name):
    path = saved(layout.format(*TERMS), name)
    assert [term.name for term in read_terms(path)] == TERMS
    assert [each.name for each in read_expressions(path, "en")[0]] == TERMS


@pytest.mark.parametrize(
    "text",
    [
        "pets,cat,dog\ntools,saw,axe,awl\n",
        "My network,,,\n\npets,cat,dog,\ntools,saw,axe,awl\n",
        "Tools,saw,axe,awl\nPets,cat,dog,NA\n",
        "pets:\n- cat\n- dog\n\ntools:\n- saw\n- axe\n- awl\n",
        "tools: saw, axe, awl\npets: cat, dog\n",
        "cluster: tools;saw;axe;awl\ncluster: pets;cat;dog\n",
        'cluster,terms\npets,"cat, dog"\ntools,"saw, axe, awl"\n',
    ],
)
def test_a_row_for_each_cluster(saved, text):
    clusters = read_network(saved(text)).clusters
    assert {name.lower(): terms for name, terms in clusters.items()} == NETWORK
    assert len(read_terms(saved(text))) == 5


def test_a_cluster_may_be_called_words(saved):
    path = saved("Words,Things\nnoun,cat\nverb,saw\n,axe\n")
    assert [term.name for term in read_terms(path)] == ["noun", "verb", "cat", "saw", "axe"]
    even = read_network(saved("Terms,Things\nnoun,cat\nverb,saw\n"))
    assert even.clusters == {"Terms": ["noun", "verb"], "Things": ["cat", "saw"]}


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (read_network, "pets,cat,dog,pug\ntools,saw,axe,awl\n", "whether the first row"),
        (read_network, "a,b,c\nd,e\nf,g,h\ni,j\n", "whether the first row"),
        (read_terms, "idea, cause\nself, will\ntime, space\n", "whether the first row"),
        (read_terms, "Words,Things\nnoun,cat\nverb,saw\n", "Call it `term`"),
        (read_network, "term,cluster\ncat,pet\nsky,\nsaw,tool\nsea,\n", "line 3 may mean"),
        (read_network, "cluster,term\npet,cat\ntool,saw\n,sea\n", "line 4 may mean"),
    ],
)
def test_what_has_two_readings_is_refused(saved, read, text, message):
    with pytest.raises(DistsemError, match=message):
        read(saved(text, "list.txt"))


def test_an_outline_is_filled_down_and_says_so(saved):
    network = read_network(saved("cluster,term\npets,cat\n,dog\ntools,saw\n,axe\n,awl\n"))
    assert network.clusters == NETWORK and "cluster above" in network.doubts[0]


@pytest.mark.parametrize("units", [",YYYY,tokens", "(name),(AD),(n)", ",-,-", "text,year,%"])
def test_a_row_of_units_is_no_data(saved, units):
    table = read_table(saved(f"file,year,words\n{units}\na.txt,1690,12\nb.txt,1748,7\n"))
    assert (table.values("file"), table.line(0)) == (["a.txt", "b.txt"], 3)


@pytest.mark.parametrize("first", ["c.txt,unknown", "text,1700", ",NA"])
def test_an_odd_first_row_is_data(saved, first):
    assert len(read_table(saved(f"file,year\n{first}\na.txt,1690\nb.txt,1748\n"))) == 3


def test_a_lexicon_without_a_header(saved):
    lexicon, _ = read_lexicons([saved("form,shape\nring,shape\nicy,cold\nhot,NA\n")])
    assert (lexicon.words, lexicon.labels) == (["form", "ring", "icy"], ["shape", "cold"])
    with pytest.raises(DistsemError, match="may not hold the labels"):
        read_lexicons([saved("good,bad\nfine,vile\nkind,mean\nfair,foul\nwise,dull\n")])
