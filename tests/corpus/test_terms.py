import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy import blank
from spacy.matcher import PhraseMatcher
from spacy.util import filter_spans

from spacy_distsem.core.errors import DistsemError
from spacy_distsem.corpus.corpus import encode
from spacy_distsem.corpus.document import Document
from spacy_distsem.corpus.keyed import keyed_text
from spacy_distsem.corpus.terms import Term, TermMatcher

NLP = blank("en")
TERMS = [
    "singular term",
    "abstract_singular_term",
    "Singular Term",
    "one-word sentence",
    "indeterminacy of translation",
    "part of speech",
    "stimulus",
    "new",
    "Occam's razor",
    Term("paraphrase", ("paraphrased",)),
]


def corpus_of(text):
    return encode([Document("text", text)], "en")


def found(text, terms=TERMS, lang="en"):
    matcher = TermMatcher(terms, lang)
    return [matcher.terms[term].key for term in matcher.find(corpus_of(text)).term]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("an abstract singular term", ["abstract_singular_term"]),
        ("singular terms; Singular  Term; singular\nterm; singular_term", ["singular_term"] * 4),
        ("one-word sentences, or a one word sentence", ["one-word_sentence"] * 2),
        ("the indeterminacy of translation", ["indeterminacy_of_translation"]),
        ("parts of speech and stimuli", ["part_of_speech", "stimulus"]),
        ("Occam’s razor, paraphrased", ["occam's_razor", "paraphrase"]),
        ("the news is singular, term or not; singular - term", []),
        ("It is singular\n\nTerm papers", []),
    ],
)
def test_terms_as_they_are_written(text, expected):
    assert found(text) == expected


def test_a_listed_term_is_not_another_terms_plural():
    assert found("mean means", ["mean", "means"]) == ["mean", "means"]


def test_no_terms_and_no_text():
    assert found("text", []) == found("") == []


@pytest.mark.parametrize("terms", ["singular term", ["--"]])
def test_what_cannot_be_a_term_list_is_refused(terms):
    with pytest.raises(DistsemError):
        TermMatcher(terms, "en")


def phrases(most):
    return st.lists(st.sampled_from(["aa", "bb", "cc"]), min_size=1, max_size=most).map(" ".join)


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.lists(phrases(4), min_size=1, max_size=5), phrases(25))
def test_matches_are_those_of_spacys_phrase_matcher(terms, text):
    reference = PhraseMatcher(NLP.vocab)
    reference.add("term", list(NLP.pipe(terms)))
    spans = filter_spans(reference(NLP(text), as_spans=True))
    matches = TermMatcher(terms, "en").find(corpus_of(text))
    assert list(zip(matches.start, matches.end, strict=True)) == [(s.start, s.end) for s in spans]


@pytest.mark.parametrize(
    ("preset", "expected"),
    [
        ("words", "in 1960 x was quite a singular_term it is"),
        ("cased", "In 1960 x was quite a singular_term It is"),
        ("meyer", "in was quite singular_term it is"),
    ],
)
def test_presets(preset, expected):
    corpus = corpus_of("In 1960, x was quite a singular term. It is!")
    text = keyed_text(corpus, preset=preset, terms=TermMatcher(TERMS, "en"))
    assert text.keys.tolist() == expected.split()
    assert text.sentence_offsets.tolist() == [0, len(text) - 2, len(text)]
    assert corpus.tokens[text.positions[-3]] == "singular"
