import pytest

from spacy_distsem import Document
from spacy_distsem.query import hits
from spacy_distsem.query.parser import parse_query
from spacy_distsem.query.skimming import required_strings, skim
from spacy_distsem.query.sources import typed_queries


@pytest.mark.parametrize(
    ("query", "strings"),
    [
        ('"a" "Quite|rather" []', {"quite", "rather"}),
        ('"well-known" | "so"+', {"known", "so"}),
        ('"very"? "qu.te"', None),
        ('"so" | [pos="ADV"]', None),
        ('[word!="so"]', None),
    ],
)
def test_required_strings(query, strings):
    assert required_strings(parse_query(query)) == strings


@pytest.fixture(scope="module")
def documents(lee_corpus):
    text = lee_corpus.read_text()[:80_000] + "\nİt was dif\u00adﬁcult work. They do n't care."
    return [Document("news", text), Document("empty", ""), Document("short", "Difficult times.")]


@pytest.mark.parametrize(
    "query",
    ['[] "difficult" [pos="NOUN"]', '"however" []* </s>', '<s> "meanwhile"', '"don\'t" []'],
)
def test_skimming_finds_what_a_full_reading_does(query, documents, monkeypatch):
    def search():
        return hits.find_hits(documents, typed_queries(query), lang="en", model=None, context=20)

    skimmed = search()
    monkeypatch.setattr(hits, "skim", lambda *_, **__: None)
    assert skimmed.queries
    assert skimmed.to_bytes() == search().to_bytes()


def test_most_of_the_text_is_never_tokenised(documents):
    corpus = skim(documents, "en", {"difficult"}, margin=20, paragraphs=False)
    assert len(corpus) < len(documents[0].text.split()) / 4
