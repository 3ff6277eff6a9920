"""When a query ignores case, and by whose rules."""

import pytest

from spacy_distsem import Document, extract


@pytest.mark.parametrize(
    ("query", "nodes"),
    [
        ('"[[:upper:]].*"', "Unkind McCoy UN"),
        (r'"\p{Lu}\p{Ll}+"', "Unkind"),
        ('"[[:lower:]]+"', "undo mccoy"),
        ('"[^[:lower:]]+"', "UN"),
        ('"mc[[:upper:]].*"', "McCoy"),
        (r'"un\S+"', "Unkind undo"),
        (r'"un\p{L}+"', "Unkind undo"),
        (r'"m(?P<twice>c)(?P=twice)\D+"', "McCoy mccoy"),
        (r'"Un\S+"', "Unkind"),
        ('"[A-Z]+"', "UN"),
    ],
)
def test_only_letters_decide_on_case(query, nodes):
    found = extract(Document("a", "Unkind undo McCoy mccoy UN"), query=query)
    assert found.value["node"].tolist() == nodes.split()


@pytest.mark.parametrize(
    ("query", "nodes"),
    [
        ('"ılık"', "ılık Ilık ILIK"),
        ('"ilik"', "ilik İlik İLİK"),
        ('"ıl.*"', "ılık Ilık ILIK"),
        ('"[i]l.k"', "ilik İlik İLİK"),
        ('[word="IL.K"%c]', "ılık Ilık ILIK"),
        ('"İlik"', "İlik"),
        ('"[[:upper:]]l.k"', "Ilık ILIK İlik İLİK"),
    ],
)
def test_case_follows_the_language(query, nodes):
    filler = "bu su çok soğuk ama " * 1000
    text = filler + filler.join(["ılık ", "Ilık ", "ILIK ", "ilik ", "İlik ", "İLİK "])
    found = extract(Document("a", text), query=query, lang="tr")
    assert found.value["node"].tolist() == nodes.split()
    assert len(found.tables["commonest_nodes"]) == 1 + ("upper" in query)
