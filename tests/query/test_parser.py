import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_distsem.core.errors import DistsemError
from spacy_distsem.query import syntax
from spacy_distsem.query.conditions import tester as make_tester
from spacy_distsem.query.parser import parse_query


def test_the_parts_of_a_query():
    def word(pattern):
        return syntax.Token(syntax.Test("word", pattern, ignore_case=True))

    adjective = syntax.Token(syntax.Test("pos", "ADJ", ignore_case=True))
    assert parse_query('"so|too" "an?"? @[pos="ADJ"]{1,2}') == syntax.Series(
        (
            word("so|too"),
            syntax.Repeat(word("an?"), 0, 1),
            syntax.Node(syntax.Repeat(adjective, 1, 2)),
        )
    )


@pytest.mark.parametrize(
    "spelling",
    [
        "'so' [lemma='be']",
        "“so”\u00a0[ LEMMA = “be” ]",
        '[word="so"%c] [hw="be"];',
        '[lc="so"]\n([lemma=="be"]) within s',
    ],
)
def test_other_spellings(spelling):
    assert parse_query(spelling) == parse_query('"so" [lemma="be"]')


@pytest.mark.parametrize(
    ("query", "passing"),
    [
        ('"us"', ["us", "US"]),
        ('"US"', ["US"]),
        ('[word="us"]', ["us"]),
        ('"u"', []),
        ('"caf."', ["cafe", "café", "cafe\u0301"]),
        ('"café"', ["café", "cafe\u0301"]),
        ('"cafe"%d', ["cafe", "café", "cafe\u0301"]),
        ('"n\'t"', ["n’t"]),
        ('"?"%l', ["?"]),
        ('"\\?|\\""', ["?", '"']),
        ('[word="[[:upper:]]+"]', ["US"]),
    ],
)
def test_values(query, passing):
    words = ["us", "US", "cafe", "café", "cafe\u0301", "n’t", "?", '"']
    assert list(filter(make_tester(parse_query(query).condition), words)) == passing


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("", "single quotes"),
        ("so tall", "single quotes"),
        ('"so" [pos="ADJ"', "character 16. ] should be here"),
        ('"so', "pair of quotation marks"),
        ('[form="so"]', "word, lemma, pos and tag"),
        ('"?"', "not a regular expression"),
        ('[pos="JJ"]', 'Write pos="ADJ", or use tag='),
        ('[pos="ADJ|NN"]', 'Write pos="NOUN"'),
        ('[pos="N.*"]', "numerals"),
        ('@"a" @"b"', "Only one @"),
        ('(@"a")+', "node cannot be repeated"),
        ('"a"? []*', "Every part is optional"),
        ('"a"{3,2}', "smaller first"),
        ('"a" containing "b"', "not part of a query"),
        ('"a"{1001}', "limit on repetitions"),
        ('(("a" "b")+ "c")+', "repeated group"),
        ("(" * 5000, "20 deep"),
        ("[] " * 201, "200 tokens"),
        ("a" * 100_001, "limit is 100,000"),
    ],
    ids=lambda value: value[:20],
)
def test_a_fault_is_explained(query, message):
    with pytest.raises(DistsemError, match=message):
        parse_query(query)


PIECES = [*'[]()"@|&!=?*+{},1\\% ', '"a"', "[]", "word", 'pos="ADJ"', "<s>", "{2}"]


@settings(max_examples=500, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join))
def test_any_text_is_a_query_or_gets_a_message(text):
    try:
        pattern = parse_query(text)
    except DistsemError as error:
        assert "^" in str(error)
    else:
        assert any(isinstance(part, syntax.Token) for part in syntax.walk(pattern))
