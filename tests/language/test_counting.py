import importlib
import random

import pytest

from spacy_distsem.language.counting import count_words
from spacy_distsem.language.keys import is_word
from spacy_distsem.language.language import language_for


def by_tokens(text, language):
    return sum(map(is_word, language.tokenize(text)[0].tolist()))


@pytest.mark.parametrize(
    ("text", "words"),
    [("", 0), ("— …", 0), ("(cannot)", 2), ("He didn’t pay 1,000 for 5km.", 8), ("a--b.[3]", 3)],
)
def test_known_counts(text, words):
    assert count_words(text, language_for("en")) == words


def test_real_text(lee_corpus):
    text, english = lee_corpus.read_text("utf-8"), language_for("en")
    assert count_words(text, english) == by_tokens(text, english)


@pytest.mark.parametrize("lang", ["en", "de", "fr", "id", "tr", "ru", "zh"])
def test_exceptions_among_random_marks(lang):
    language, draw = language_for(lang), random.Random(0)
    words = " ".join(importlib.import_module(f"spacy.lang.{lang}.examples").sentences).split()
    words += [*(language.tokenizer.split_words() or ()), "Rp5", "RpRp", "12", "é", "e\u0301"]
    marks = [*[""] * 20, *"()\"“”'’.,;:!?-–_*/%$°[]", "--", "..."]
    chunks = (draw.choice(marks) + draw.choice(words) + draw.choice(marks) for _ in range(5000))
    text = "".join(chunk + draw.choice([" ", " ", " ", "\n", "\xa0", ""]) for chunk in chunks)
    assert count_words(text, language) == by_tokens(text, language)
