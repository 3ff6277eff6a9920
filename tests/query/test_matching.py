import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_distsem.core.coded import Coded, offsets_of
from spacy_distsem.query.conditions import Conditions
from spacy_distsem.query.matching import find_matches, reachable
from spacy_distsem.query.parser import parse_query

QUICK = settings(max_examples=200, derandomize=True, deadline=None, database=None)


def search(query, sentences):
    """Each letter is a token. Gives (start, end, node start, node end) for each hit."""
    conditions = Conditions({"word": Coded.of("".join(sentences))})
    found = find_matches(parse_query(query), conditions.met, offsets_of(list(map(len, sentences))))
    return list(zip(found.start, found.end, found.node_start, found.node_end, strict=True))


@pytest.mark.parametrize(
    ("query", "text", "expected"),
    [
        ('"a"+ @"b"', "aaab", ["aaa[b]"]),
        ('"a" "b"*', "abba", ["[abb]", "[a]"]),
        ('"a" "a"', "aaa", ["[aa]", "[aa]"]),
        ('"a" []* "b"', "acbab", ["[acb]", "[ab]"]),
        ('"a" [word!="c"]* @"b"', "abb", ["a[b]"]),
        ('"a" []{0,2}', "abcb", ["[abc]"]),
        ('@"a" "a"* "b"', "aab", ["[a]ab", "[a]b"]),
        ('@"a"+ "b"', "aab", ["[aa]b"]),
        ('"a" @"b"? "c"', "abcac", ["a[b]c", "a[]c"]),
        ('@"b"? "c"', "bc", ["[b]c"]),
        ('"a" @("b" "c" | "b")', "abcab", ["a[bc]", "a[b]"]),
        ('@"a" "b" | "c" @"a"', "abca", ["[a]b", "c[a]"]),
        ('("a" "b"){2,}', "abababa", ["[ababab]"]),
        ('"a" "b"', "ca bc", []),
        ("<s> [] | [] [] </s>", "abcd", ["[a]", "[cd]"]),
        ('[!(word="a" | word="b") & word="[a-c]"]', "abcd", ["[c]"]),
    ],
)
def test_which_matches_are_hits(query, text, expected):
    joined = text.replace(" ", "")
    found = search(query, text.split())
    assert [f"{joined[s:a]}[{joined[a:b]}]{joined[b:e]}" for s, e, a, b in found] == expected


def outermost(spans):
    spans = set(spans)
    return sorted(
        s for s in spans if not any(o != s and o[0] <= s[0] and s[1] <= o[1] for o in spans)
    )


ATOMS = {'"a"': "a", '"b"': "b", '"a|c"': "[ac]", '("a" "b")': "(?:ab)", '("b" "c"?)': "(?:bc?)"}
COUNTS = st.sampled_from(["", "", "?", "*", "+", "{2}", "{1,3}", "{0,2}"])
PARTS = st.lists(st.tuples(st.sampled_from(list(ATOMS)), COUNTS), max_size=3)
SENTENCES = st.lists(st.text("abc", min_size=1, max_size=9), min_size=1, max_size=3)


@QUICK
@given(PARTS, PARTS, SENTENCES, st.sampled_from(["", "*", "{1,2}"]))
def test_agrees_with_regular_expressions(before, after, sentences, gap):
    def spell(parts, atom):
        return "".join(atom(text) + count for text, count in parts)

    query = f'{spell(before, str)} []{gap} "c" {spell(after, str)}'
    expression = re.compile(
        f"{spell(before, ATOMS.get)}.{gap and gap + '?'}c{spell(after, ATOMS.get)}"
    )
    expected = [
        (shift + start, shift + found.end())
        for shift, sentence in zip(offsets_of(list(map(len, sentences))), sentences, strict=False)
        for start in range(len(sentence))
        if (found := expression.match(sentence, start))
    ]
    assert [hit[:2] for hit in search(query, sentences)] == outermost(expected)


@pytest.fixture(scope="module")
def vocab():
    from spacy.vocab import Vocab

    return Vocab()


@QUICK
@given(st.lists(st.tuples(st.sampled_from("ab"), COUNTS), max_size=3), SENTENCES)
def test_agrees_with_spacys_matcher(vocab, parts, sentences):
    from spacy.matcher import Matcher
    from spacy.tokens import Doc

    parts = [("c", ""), *parts, ("c", "")]
    matcher = Matcher(vocab)
    matcher.add("query", [[{"ORTH": word, **({"OP": n} if n else {})} for word, n in parts]])
    expected = [match[1:] for match in matcher(Doc(vocab, list("".join(sentences))))]
    query = " ".join(f'"{word}"{count}' for word, count in parts)
    assert [hit[:2] for hit in search(query, ["".join(sentences)])] == outermost(expected)


def test_many_gaps_do_not_multiply_the_work():
    # Backtracking would try about 1000 ** 20 ways to fail.
    assert search('"a" []* ' * 20 + '"b" "a"', ["a" * 999 + "b"]) == []


def test_only_tokens_that_could_match_are_worth_tagging():
    conditions = Conditions({"word": Coded.of("xaxxxxxax")})
    pattern = parse_query('"a" [pos!="ADJ"]{1,2}')
    assert reachable(pattern, conditions.met, np.array([0, 5, 9])).tolist() == [1, 2, 3, 7, 8]
