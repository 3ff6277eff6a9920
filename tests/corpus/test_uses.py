import numpy as np

from spacy_distsem.corpus.corpus import encode
from spacy_distsem.corpus.document import Document
from spacy_distsem.corpus.uses import uses_at, uses_from_rows, word_uses
from spacy_distsem.tables.concordance import Concordance


def test_rows_keep_their_nodes_and_their_own_contexts():
    rows = Concordance(
        left=["Yes. It was a", "", "no node", ""],
        node=["well-known", "red tape", "", ""],
        right=["day. Then", "", "here", ""],
        pos=None,
        lemma=None,
    )
    uses = uses_from_rows(rows)
    quote = uses.corpus.quote
    assert quote(uses.start, uses.end) == rows.node
    assert quote(*uses.sentence_bounds()) == ["It was a well-known day.", "red tape", "", ""]
    assert uses.take(np.array([0])).lines(2).left == ["was a"]


def test_uses_of_a_corpus():
    corpus = encode([Document("a", "Cold, red\ntape!"), Document("b", "Yes")], "en")
    assert word_uses(corpus).nodes.tolist() == ["Cold", "red", "tape", "Yes"]
    lines = uses_at(corpus, np.array([2]), np.array([4])).lines()
    assert (lines.left, lines.node, lines.right) == (["Cold,"], ["red tape"], ["!"])
