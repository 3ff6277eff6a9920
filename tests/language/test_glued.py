import pytest

from spacy_distsem import extract
from spacy_distsem.corpus.document import Document
from spacy_distsem.corpus.sources import open_corpus
from spacy_distsem.corpus.terms import TermMatcher


def read(text):
    corpus = open_corpus(Document("a", text)).read()
    for token, start in zip(corpus.tokens.tolist(), corpus.starts, strict=True):
        assert text.startswith(token, start)
    return corpus


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("of ideas.--it is", "of ideas . -- it is"),
        ("ideas,--such ideas:-- and", "ideas , -- such ideas : -- and"),
        ("the _idea_--_chooses_ it", "the idea -- chooses it"),
        ("a _good man_, _ and __ snake_case", "a good man , _ and _ _ snake_case"),
        ('a "hack"—an idea', 'a " hack " — an idea'),
        (
            "ideas.[12] Ideas[3] ideas,(4) ideas(5)",
            "ideas . [ 12 ] Ideas [ 3 ] ideas , ( 4 ) ideas ( 5 )",
        ),
        ("lin-3(0) f(2) http://a.org/b--c 1--2", "lin-3(0 ) f(2 ) http://a.org/b--c 1 - -2"),
    ],
)
def test_words_are_freed_from_dashes_and_footnote_marks(text, tokens):
    assert read(text).tokens.tolist() == tokens.split()


def test_terms_are_found_beside_a_dash_but_not_across_it():
    corpus = read("Of simple ideas.--Ideas[1] are simple,--ideas are.")
    matches = TermMatcher(["idea", "simple idea"], "en").find(corpus)
    assert corpus.quote(matches.start, matches.end) == ["simple ideas", "Ideas", "ideas"]
    assert len(corpus.sentence_offsets) == 3


def test_italics_do_not_break_a_query():
    hits = extract(Document("a", "_Quite_ a _good_ man."), query='"quite" "a" @"good" "man"').value
    assert hits["node"].tolist() == ["good"]


def test_a_corpus_keeps_its_own_tokens(tmp_path):
    (tmp_path / "a.vrt").write_text("<s>\nof\nideas.--it\n</s>\n")
    assert open_corpus(tmp_path).read().tokens.tolist() == ["of", "ideas.--it"]


@pytest.mark.parametrize("padding", [0, 5000])
def test_a_query_finds_them_in_short_and_in_skimmed_texts(padding):
    text = "It is so. " * padding + "Of ideas.--It has ideas.[3] And so,--ideas."
    hits = extract(Document("a", text), query='"ideas"').value
    assert [text[start : start + 5] for start in hits["start"]] == ["ideas"] * 3
