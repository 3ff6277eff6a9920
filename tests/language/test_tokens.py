from unicodedata import normalize

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_distsem.core.errors import DistsemError
from spacy_distsem.language import tokens
from spacy_distsem.language.language import language_for
from spacy_distsem.language.tokens import Tokenizer

NLP = spacy.blank("en")


def ours(text, lang="en"):
    found, starts = language_for(lang).tokenizer(text)
    return list(zip(found.tolist(), starts.tolist(), strict=True))


def spacys(text, nlp=NLP):
    return [(token.text, token.idx) for token in nlp.tokenizer(text) if not token.is_space]


def test_real_text_gets_spacys_tokens(lee_corpus):
    text = lee_corpus.read_text()
    assert ours(text) == spacys(text)


@settings(max_examples=300, deadline=None, derandomize=True)
@given(
    st.sampled_from(["", "(", '"', "'"]),
    st.sampled_from(sorted(NLP.tokenizer.rules)) | st.text("aZmkgs019", min_size=1, max_size=5),
    st.sampled_from(["", ".", ",", ":", ";", ")", '"']),
)
def test_the_english_shortcut_agrees_with_spacy(before, word, after):
    assert ours(before + word + after) == spacys(before + word + after)


@pytest.mark.parametrize(
    ("lang", "text"),
    [
        ("en", "😀 e.g.\u00a0can't\r\n\twell-known\u2003end."),
        ("fr", "L'été, c'est l'arc-en-ciel d'aujourd'hui."),
        ("ru", "Это был холодный день, т.е. зима."),
        ("zh", "天气很冷。 是的"),
        ("en", ""),
    ],
)
def test_other_spaces_scripts_and_languages(lang, text):
    assert ours(text, lang) == spacys(text, spacy.blank(lang))


def test_forgetting_chunks_changes_nothing(monkeypatch):
    monkeypatch.setattr(tokens, "_MOST_CHUNKS", 2)
    tokenizer = Tokenizer("en")
    tokenizer("one two three four")
    assert tokenizer("four, five")[0].tolist() == ["four", ",", "five"]


def test_an_endless_chunk_stays_whole():
    assert ours("(" * 100_000) == [("(" * 100_000, 0)]


def test_an_unknown_language_is_named():
    with pytest.raises(DistsemError, match=r"'english'.*code such as"):
        language_for("english").tokenize("")


def test_separate_accents_are_split_like_composed_ones():
    text = normalize("NFD", "L'été est à côté. Sucré,salé ?")
    tokens, starts = language_for("fr").tokenizer(text)
    composed = [normalize("NFC", token) for token in tokens.tolist()]
    assert composed == "L' été est à côté . Sucré , salé ?".split()
    assert all(map(text.startswith, tokens.tolist(), starts))
