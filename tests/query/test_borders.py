"""Long texts without punctuation: no hit depends on where a sentence or a file is cut."""

import json
import textwrap
from itertools import pairwise

import numpy as np
import pytest

from spacy_distsem import Document, extract
from spacy_distsem.core.coded import Coded
from spacy_distsem.corpus.document import Annotation
from spacy_distsem.query import pieces
from spacy_distsem.query.borders import across_borders
from spacy_distsem.query.hits import Hits, find_hits
from spacy_distsem.query.sources import typed_queries

CYCLE = "it was quite a cold day and "


def searcher(*queries):
    parsed = typed_queries(queries)
    return lambda documents: find_hits(documents, parsed, lang="en", model=None, context=20)


def rows(*batches):
    return [row for hits in batches for row in zip(*hits.columns.values(), strict=True)]


def tagged(text, sentence_starts=None):
    words = Coded.of(text.split())
    starts = np.cumsum([0, *(len(word) + 1 for word in text.split())])[:-1]
    pos = words.map(lambda word: "ADJ" if word == "cold" else "X")
    return Document("a", text, annotation=Annotation(words, starts, sentence_starts, words, pos))


@pytest.mark.parametrize("ending", [" ", "_NN1 ", "\tNN1\n"])
def test_a_file_of_several_batches_loses_no_hit(tmp_path, ending):
    (tmp_path / "talk.txt").write_text(CYCLE.replace(" ", ending) * 60_000)
    query = '"quite" "a" @"cold" "day" "and" "it" "was" "quite"'
    found = extract(tmp_path / "talk.txt", query=query, context=2, processes=1)
    assert found.value["start"].tolist() == list(range(7, 59_999 * len(CYCLE), len(CYCLE)))
    assert set(found.value["left"] + "|" + found.value["right"]) == {"quite a|day and"}
    assert (found.figures["hits"], found.figures["words"]) == (59_999, 420_000)


@pytest.mark.parametrize("annotated", [False, True])
@pytest.mark.parametrize(
    "queries",
    [
        ['x: "quite" "a" @[pos="ADJ"] []', 'y: "cold" []* "was"'],
        ['<s> @[] | @"and" </s>'],
    ],
)
def test_pieces_and_batches_give_the_hits_of_the_whole(queries, annotated):
    text = CYCLE * 3000
    whole = tagged(text) if annotated else Document("a", text)
    cuts = [0, *(len(CYCLE) * n + 13 for n in (700, 1400, 2100, 2990)), len(text)]
    a, b, c, d, e = (pieces.excerpt(whole, *ends) for ends in pairwise(cuts))
    search = searcher(*queries)
    saved = [Hits.from_bytes(search(batch).to_bytes()) for batch in ([a, b], [c], [d], [e])]
    expected = rows(search([whole]))
    assert len(expected) in (2, 5999)
    assert rows(*across_borders(saved, search)) == expected


def test_a_true_sentence_of_the_longest_length_still_ends():
    text = "so " * 3500
    for document in (
        Document("a", "so " * 1000 + "\n\n" + "so " * 2500),
        tagged(text, np.array([0, 1000])),
    ):
        assert len(rows(searcher('"so" "so"')([document]))) == 999 + 2499


def test_wrapped_lines_without_punctuation_run_on_and_others_do_not():
    words = np.random.default_rng(0).choice(["a", "cold", "morning", "afterwards"], 2000).tolist()
    wrapped = textwrap.fill(" ".join(words), 72)
    utterances = "\n".join(" ".join(words[first : first + 10]) for first in range(0, 2000, 10))
    search = searcher("[] @[]")
    assert len(rows(search([Document("a", f"{wrapped}\n\n{wrapped}")]))) == 2 * 1999
    assert len(rows(search([Document("a", utterances)]))) == 200 * 9


def test_long_matches_are_quoted_by_their_ends():
    text = (CYCLE * 1000).strip()
    columns = searcher("@[] []* </s>")([Document("a", text)]).columns
    assert columns["node"] == text.split()
    assert set(columns["end"]) == {len(text)}
    assert columns["match"][0].split() == [*text.split()[:20], "[…]", *text.split()[-20:]]
    assert len(json.dumps(columns)) < 200 * len(text)
