import pytest

from spacy_distsem.core.errors import DistsemError
from spacy_distsem.corpus.formats import vertical

ROWS = [
    {"word": "She", "penn": "PRP", "c5": "PNP", "lemma": "she", "ud": "PRON", "x": "she-d"},
    {"word": "walked", "penn": "VBD", "c5": "VVD", "lemma": "walk", "ud": "VERB", "x": "walk-v"},
    {"word": "into", "penn": "IN", "c5": "PRP", "lemma": "into", "ud": "ADP", "x": "into-i"},
    {"word": "towns", "penn": "NNS", "c5": "NN2", "lemma": "town", "ud": "NOUN", "x": "town-n"},
]


def lines(*columns):
    return "".join("\t".join(row[name] for name in columns) + "\n" for row in ROWS)


@pytest.mark.parametrize(
    "columns",
    [
        ("word", "penn", "lemma"),
        ("word", "lemma", "c5"),
        ("word", "penn", "x"),
        ("word", "c5", "lemma", "penn", "ud"),
    ],
)
@pytest.mark.parametrize("name", ["a.vrt", "treetagger.txt"])
def test_columns_are_recognised_by_their_contents(read, name, columns):
    corpus = read(name, lines(*columns))
    assert corpus.tokens.tolist() == [row["word"] for row in ROWS]
    assert corpus.lemmas.tolist() == [row["lemma"] for row in ROWS]
    assert corpus.pos.tolist() == [row["ud"] for row in ROWS]
    tagset = next(name for name in columns if name in ("penn", "c5"))
    assert corpus.tags.tolist() == [row[tagset] for row in ROWS]


def test_columns_of_numbers_are_not_the_words(read):
    numbered = "".join(
        f"7\t{n}\t{line}\n" for n, line in enumerate(lines("word", "penn").splitlines())
    )
    assert read("a.txt", numbered).tokens.tolist() == [row["word"] for row in ROWS]


@pytest.mark.parametrize("text", ["cold JJ\ndays NNS\n", "cold\tJJ\rdays\tNNS\r"])
def test_other_separators_are_refused(read, text):
    with pytest.raises(DistsemError, match=r"a\.vrt is not vertical text"):
        read("a.vrt", text)


def test_declared_columns_win(read):
    header = "<!-- #vrt positional-attributes: lemma word ignored pos/ -->\n"
    corpus = read("a.vrt", header + lines("lemma", "word", "c5", "ud"))
    assert (corpus.tokens[1], corpus.lemmas[1], corpus.pos[1]) == ("walked", "walk", "VERB")
    assert corpus.tags is None


def test_a_column_in_lower_case_is_not_taken_for_lemmas(read):
    assert read("a.vrt", "Towns\ttowns\tNNS\n" * 300).lemmas is None


def test_an_unknown_tagset_is_kept_and_not_guessed_at(read):
    corpus = read("a.vrt", "Sie\tPPER\nfreut\tVVFIN\nsich\tPRF\nsehr\tADV\n", lang="de")
    assert (corpus.tags.tolist(), corpus.pos) == (["PPER", "VVFIN", "PRF", "ADV"], None)


DOCUMENTS = (
    "<corpus>\n<doc id=\"a\" title='R&amp;D > all' year=1990>\n<s>\nAT&amp;T\tNP\n<\tSYM\nR&D\tNN\n"
    '<g/>\n.\tSENT\n</s>\n<s>\nand\n</s>\n</doc>\n<doc id="b">\n<p>\nOne\tCD\n</p>\n<p>\nTwo\tCD\n'
    "</p>\n</doc>\n</corpus>\n"
)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("size", [100, 10_000])
def test_documents_sentences_glue_and_escapes(read, monkeypatch, size, line_end):
    monkeypatch.setattr(vertical, "_PART_CHARACTERS", size)
    corpus = read("a.xml", DOCUMENTS.replace("\n", line_end))
    assert [(each.text.strip(), each.metadata) for each in corpus.documents] == [
        ("AT&T < R&D. and", {"id": "a", "title": "R&D > all", "year": "1990"}),
        ("One\n\nTwo", {"id": "b"}),
    ]
    assert corpus.tags.tolist() == ["NP", "SYM", "NN", "SENT", "", "CD", "CD"]
    assert corpus.sentence_offsets.tolist() == [0, 4, 5, 6, 7]


def test_a_stray_column_far_down_is_named(read):
    with pytest.raises(DistsemError, match=r"a\.vrt, line 20001: the line has more columns"):
        read("a.vrt", "cold\tJJ\n" * 20_000 + "wa\trm\tJJ\n")


def test_the_columns_do_not_depend_on_where_the_sample_ends(read, monkeypatch):
    text = "<!-- #vrt positional-attributes: word pos tag -->\n<s>\n" + "day\tNOUN\t_\n" * 9
    for size in range(len(text) - 12, len(text) + 1):
        monkeypatch.setattr("spacy_distsem.corpus.formats.vertical._SAMPLE_CHARACTERS", size)
        assert read("a.vrt", text).pos.tolist() == ["NOUN"] * 9
