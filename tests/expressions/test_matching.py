import numpy as np
import pytest

from spacy_distsem.core.errors import DistsemError
from spacy_distsem.corpus.corpus import encode
from spacy_distsem.corpus.document import Document
from spacy_distsem.expressions.finder import ExpressionFinder
from spacy_distsem.expressions.occurrences import Occurrences
from spacy_distsem.expressions.patterns import Expression

LISTED = (
    "kick the bucket, look up, take a look, wet oneself, make up one's mind, editor at large, "
    "red tape, make a mistake, put on, take into account, deal with, selfie stick, dr. who, "
    "red tape cutter, to bite the dust, to say the least, to the point, pull someone's leg"
).split(", ")
FINDER = ExpressionFinder(list(map(Expression, LISTED)))


def found(text, finder=FINDER):
    corpus = encode([Document("", text)], finder.lang)
    occurrences = finder.find(corpus)
    words = (" ".join(corpus.tokens[i] for i in each) for each in occurrences.word_lists())
    return list(zip(occurrences.names.tolist(), words, strict=True))


@pytest.mark.parametrize(
    ("text", "name", "words"),
    [
        ("He kicked the bucket.", "kick the bucket", "kicked the bucket"),
        ("He is KICKING the\nbucket.", "kick the bucket", "KICKING the bucket"),
        ("They kick the proverbial bucket.", "kick the bucket", "kick the bucket"),
        ("Look it up.", "look up", "Look up"),
        ("She looked the long word up.", "look up", "looked up"),
        ("I took a quick look at it.", "take a look", "took a look"),
        ("We made two bad mistakes.", "make a mistake", "made mistakes"),
        ("They wet themselves.", "wet oneself", "wet themselves"),
        ("He made up his mind.", "make up one's mind", "made up his mind"),
        ("Two editors-at-large came.", "editor at large", "editors - at - large"),
        ("Take the costs into account.", "take into account", "Take into account"),
        ("No selfie sticks here.", "selfie stick", "selfie sticks"),
        ("I watch Dr. Who.", "dr. who", "Dr. Who"),
        ("Another bit the dust.", "to bite the dust", "bit the dust"),
        ("Odd, to say the least.", "to say the least", "to say the least"),
        ("It is to the point.", "to the point", "to the point"),
        ("He pulled the old man's leg.", "pull someone's leg", "pulled 's leg"),
        ("A red tape cutter.", "red tape cutter", "red tape cutter"),
    ],
)
def test_variants_are_found(text, name, words):
    assert found(text) == [(name, words)]


@pytest.mark.parametrize(
    "text",
    [
        "He put the book on the table.",
        "It was red. Tape was scarce.",
        "He will take a cookie and look.",
        "They deal cards with care.",
        "She looked, and up he came.",
        "A red sticky tape.",
        "She said the least.",
        "",
    ],
)
def test_chance_meetings_are_not(text):
    assert found(text) == []


def test_one_expression_can_lie_in_the_gap_of_another():
    assert found("She looked red tape up.") == [("look up", "looked up"), ("red tape", "red tape")]


def test_built_in_entries_and_names():
    text = "The Mayor met Zelda Brightwater, and then she gave it up."
    names = [name for name, _ in found(text, ExpressionFinder(builtin=True))]
    assert names == ["Zelda Brightwater", "give up"]


def test_other_languages_have_no_built_in_list():
    with pytest.raises(DistsemError, match="English"):
        ExpressionFinder(lang="de", builtin=True)
    finder = ExpressionFinder([Expression("rote Karte")], "de")
    assert found("Die Rote Karte kam.", finder) == [("rote Karte", "Rote Karte")]


def test_marked_examples_add_expressions_and_drop_literal_ones():
    text = "We like blue cheese. I give up. You give up. They give up."
    marked = Occurrences.of([("blue cheese", "", [2, 3]), ("we like", "", [0, 1])])
    finder = ExpressionFinder(builtin=True).taught(encode([Document("", text)], "en"), marked)
    assert [name for name, _ in found("We like it, so give up.", finder)] == ["we like"]


def test_overlaps_go_to_the_longest_then_the_tightest():
    rows = [("gap", "", [0, 3]), ("tight", "", [3, 4]), ("b", "", [6, 7]), ("a", "", [5, 6, 7])]
    kept = Occurrences.of(rows).without_overlaps()
    assert kept.names.tolist() == ["tight", "a"]
    assert np.array_equal(kept.words, [3, 4, 5, 6, 7])
