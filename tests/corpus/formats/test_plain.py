import bz2
import gzip
import io
import lzma

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_distsem.core.errors import DistsemError
from spacy_distsem.corpus.formats import opening
from spacy_distsem.corpus.formats.parts import stretches

TEXT = "A naïve café – cold.\r\nIt’s shut."


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    ("name", "compress"),
    [
        ("a.txt", bytes),
        ("a.txt.gz", gzip.compress),
        ("a.bz2", bz2.compress),
        ("a.txt.xz", lzma.compress),
        ("unpacked by the browser.txt.gz", bytes),
    ],
)
def test_every_way_of_saving_gives_the_same_text(read, name, compress, encoding):
    assert read(name, compress(TEXT.encode(encoding))).documents[0].text == TEXT


def test_a_named_encoding_is_used(read):
    assert read("a.txt", "Холодно.".encode("cp1251"), encoding="cp1251").tokens[0] == "Холодно"


@pytest.mark.parametrize("size", range(20, 24))
def test_a_sample_that_ends_within_a_character_is_still_utf8(read, monkeypatch, size):
    monkeypatch.setattr(opening, "_SAMPLE_BYTES", size)
    assert read("a.txt", "寒い日 " * 9).documents[0].text == "寒い日 " * 9


def test_a_truncated_download_is_named(read):
    with pytest.raises(DistsemError, match=r"a\.txt\.gz cannot be read"):
        read("a.txt.gz", gzip.compress(b"A cold day. " * 50)[:-12])


def test_a_long_novel_is_read_whole(read):
    text = "It was a cold\nday in the town.\n\n" * 40_000
    corpus = read("novel.txt", text)
    assert [document.text for document in corpus.documents] == [text]
    assert len(corpus) == 9 * 40_000
    assert text[corpus.starts[-2] :].startswith("town.")


def test_endless_text_without_a_space_is_refused(read):
    with pytest.raises(DistsemError, match="line 1: 500,000 characters have no space"):
        read("a.txt", "x" * 600_000)


def book(text):
    return (
        "The Project Gutenberg eBook of Frost\n\n*** START OF THE PROJECT GUTENBERG EBOOK FROST ***"
        f"\n\nProduced by a\nvolunteer\n\n{text}\n\nEnd of Project Gutenberg's Frost\n\n"
        "*** END OF THE PROJECT GUTENBERG EBOOK FROST ***\nThe licence.\n"
    )


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_boilerplate_is_left_out_and_offsets_stay_true(read, line_end):
    text = (book("First words") + book("Second book")).replace("\n", line_end)
    corpus = read("a.txt", text)
    assert corpus.tokens.tolist() == ["First", "words", "Second", "book"]
    assert corpus.starts[2] + corpus.documents[0].offset == text.index("Second")


def test_the_oldest_boilerplate_is_left_out(read):
    text = "A Project Gutenberg Etext\n*END*THE SMALL PRINT! FOR ETEXTS*END*\n\nFrost came\n"
    assert read("a.txt", text).tokens.tolist() == ["Frost", "came"]


def test_a_text_about_project_gutenberg_is_kept(read):
    assert read("a.txt", "News.\nEnd of Project Gutenberg feared\nMore news").tokens[-1] == "news"


@pytest.mark.parametrize("layout", ["{other}{book}", "{book}{other}"])
def test_other_text_is_not_taken_for_boilerplate(read, layout):
    with pytest.raises(DistsemError, match="other text besides Project Gutenberg"):
        read("a.txt", layout.format(other="Real words.\n" * 6000, book=book("Frost")))


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.text("ab \n", max_size=60), st.integers(1, 12))
def test_stretches_make_up_the_text_and_know_their_lines(text, size):
    found = list(stretches(io.StringIO(text), size, [r"\n\n", r"\n"], 100, str))
    assert "".join(stretch.text for stretch in found) == text
    before = ""
    for stretch in found:
        assert stretch.first_line == before.count("\n") + 1
        assert before.endswith("\n") or not before
        before += stretch.text


@pytest.mark.parametrize(
    "text",
    [
        "<s>The_AT0 cold_AJ0 wind_NN1 blew_VVD ._PUN</s>\n",
        "\tThe/DT cold/JJ wind/NN blew/VBD ./.",
        "The/at cold/jj wind/nn blew/vbd ./.",
    ],
)
def test_tags_on_words_are_not_read_as_words(read, text):
    corpus = read("a.txt", text)
    assert corpus.tokens.tolist() == ["The", "cold", "wind", "blew", "."]
    assert corpus.pos.tolist() == ["DET", "ADJ", "NOUN", "VERB", "PUNCT"]


@pytest.mark.parametrize(
    "text",
    [
        "and/or his/her in/out up/down",
        "Ann:\tHello there, Bo.\nBo:\tHello to you.\n",
        "<title>A cold day</title>\nIt was cold that day.\nWe stayed in.\n",
        "cold\nwarm\nhot\n",
        "1\tThe day was cold.\n2\tWe stayed in.\n",
        "File, he said, and left the room without another word.\n",
    ],
)
def test_prose_that_looks_a_little_like_another_format_is_prose(read, text):
    assert read("a.txt", text).documents[0].text == text
