import textwrap

import numpy as np
import pytest
import spacy

from spacy_distsem.corpus.corpus import encode
from spacy_distsem.corpus.docs import corpus_from_docs
from spacy_distsem.corpus.document import Document

PROSE = [
    "The long argument that was first set out in the later letters of David Hume to Adam Smith "
    "came to be read in France and Germany as a plain denial of Newton.",
    "It was nothing of the kind, as every careful reader of the Treatise and the Enquiry in "
    "Scotland and England soon saw.",
]
CASES = [
    ["Mr. Mill agreed.", "Did he?!", "“Yes.”", "(He did.)", '"No," she said.'],
    ["There are two, viz. the first and the last.", "That is all."],
    ["it has no capitals .", "so it splits ."],
    ['He said "Stop."', '"Why?"', "Nobody knew."],
]


def split(corpus):
    return corpus.quote(corpus.sentence_offsets[:-1], corpus.sentence_offsets[1:])


def sentences(*texts):
    return split(encode([Document(str(n), text) for n, text in enumerate(texts)], "en"))


@pytest.mark.parametrize("expected", CASES)
def test_punctuation(expected):
    assert sentences(" ".join(expected)) == expected


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_hard_wraps_are_not_boundaries_but_blank_lines_are(line_end):
    text = "CHAPTER ONE\n\n" + textwrap.fill(" ".join(PROSE * 2), 60)
    assert sentences(text.replace("\n", line_end)) == ["CHAPTER ONE", *PROSE * 2]


def test_a_heading_on_its_own_line_is_a_sentence():
    assert sentences("\n".join(["History", *PROSE])) == ["History", *PROSE]


def test_a_line_that_goes_on_in_lower_case():
    assert sentences("It was quite a\nlarge crowd.") == ["It was quite a large crowd."]


def test_lines_without_punctuation_are_sentences():
    assert sentences("the cat sat\n" * 30) == ["the cat sat"] * 30


def test_documents_never_share_a_sentence():
    assert sentences("no stop", "", "here either") == ["no stop", "here either"]


def test_endless_text_is_cut():
    offsets = encode([Document("a", "word " * 2500)], "en").sentence_offsets
    assert np.diff(offsets).tolist() == [1000, 1000, 500]


def test_docs_are_split_as_files_are():
    texts = [" ".join(case) for case in CASES] + ["", "  Title\n\nText  here."]
    corpus, indices = corpus_from_docs(list(spacy.blank("en").pipe(texts)))
    assert split(corpus) == sentences(*texts)
    assert [document.text for document in corpus.documents] == texts
    assert indices[-4:].tolist() == [1, 3, 5, 6]


def test_a_docs_own_sentences_are_kept():
    doc = spacy.blank("en")("One. Two three")
    doc[2].is_sent_start, doc[3].is_sent_start = False, True
    assert split(corpus_from_docs([doc])[0]) == ["One. Two", "three"]
