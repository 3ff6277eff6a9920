import zlib

import pytest
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from spacy_distsem.core.errors import DistsemError
from spacy_distsem.corpus.formats import docbin


def docs():
    vocab = Vocab()
    tagged = Doc(
        vocab,
        words=["Cold", "days", "\n", "come", "."],
        spaces=[True, False, False, False, False],
        lemmas=["cold", "day", "\n", "come", "."],
        pos=["ADJ", "NOUN", "SPACE", "VERB", "PUNCT"],
        tags=["JJ", "NNS", "_SP", "VBP", "."],
        sent_starts=[True, True, False, False, False],
    )
    tagged.user_data = {
        "year": 1990,
        ("._.", "genre", None, None): "news",
        ("._.", "x", 0, None): 1,
    }
    return [tagged, Doc(vocab), Doc(vocab, words=["One", ".", "Two", "ADJ"])]


@pytest.mark.parametrize("size", [2, 1000])
def test_it_reads_what_spacy_wrote(read, monkeypatch, size):
    monkeypatch.setattr(docbin, "PIECE_TOKENS", size)
    corpus = read("a.spacy", DocBin(docs=docs(), store_user_data=True).to_bytes())
    assert [each.text for each in corpus.documents] == [doc.text for doc in docs()]
    assert corpus.documents[0].metadata == {"id": "1", "year": "1990", "genre": "news"}
    tokens = [token for doc in docs() for token in doc if not token.is_space and token.text != "\n"]
    assert corpus.tokens.tolist() == [token.text for token in tokens]
    assert corpus.starts.tolist() == [token.idx for token in tokens]
    assert corpus.lemmas.tolist() == [token.lemma_ for token in tokens]
    assert corpus.pos.tolist() == [token.pos_ for token in tokens]
    assert corpus.tags.tolist() == [token.tag_ for token in tokens]
    assert corpus.sentence_offsets.tolist() == [0, 1, 4, 6, 8]


def test_it_reads_a_docbin_of_words_alone(read):
    corpus = read("a.spacy", DocBin(attrs=["ORTH"], docs=docs()).to_bytes())
    assert (len(corpus), corpus.pos, corpus.lemmas) == (8, None, None)


def test_an_empty_docbin_is_an_empty_corpus(read):
    with pytest.raises(DistsemError, match="The corpus is empty"):
        read("a.spacy", DocBin().to_bytes())


def test_a_damaged_docbin_is_named(read):
    whole = DocBin(docs=docs()).to_bytes()
    unpacked = zlib.decompress(whole)
    cut = [zlib.compress(unpacked[:size]) for size in range(0, len(unpacked), 37)]
    for data in (b"Plain text", whole[:-30], zlib.compress(b"\x01"), *cut):
        with pytest.raises(DistsemError, match=r"a\.spacy cannot be read"):
            read("a.spacy", data)
