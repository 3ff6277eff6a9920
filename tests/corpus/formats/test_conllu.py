import conllu
import pytest

from spacy_distsem.core.errors import DistsemError
from spacy_distsem.corpus.formats import conllu as reader


def row(number, word, lemma="_", pos="_", tag="_", misc="_"):
    return f"{number}\t{word}\t{lemma}\t{pos}\t{tag}\t_\t_\t_\t_\t{misc}\n"


SENTENCES = (
    "# text = It isn't cold.\n"
    + row(1, "It", "it", "PRON", "PRP")
    + row("2-3", "isn't")
    + row(2, "is", "be", "AUX", "VBZ")
    + row(3, "n't", "not", "PART", "RB")
    + row("3.1", "elided")
    + row(4, "cold", "cold", "ADJ", "JJ", "SpaceAfter=No")
    + row(5, ".", ".", "PUNCT", ".")
    + "\n"
    + row("1-2", "du")
    + row(1, "de", "de", "ADP")
    + row(2, "le", "le", "DET")
    + row(3, "10 000", "_", "NUM")
    + "\n"
)
TEXT = f"# newdoc id = a\n# meta::genre = news\n{SENTENCES}# newdoc id = b\n{SENTENCES}"


@pytest.mark.parametrize("name", ["a.conllu", "a.txt"])
@pytest.mark.parametrize("saved", [TEXT, "\ufeff" + TEXT.replace("\n", "\r\n"), TEXT.rstrip()])
def test_it_agrees_with_the_conllu_library(read, name, saved):
    corpus = read(name, saved)
    sentences = [[t for t in each if isinstance(t["id"], int)] for each in conllu.parse(TEXT)]
    words = [word for sentence in sentences for word in sentence]
    assert corpus.tokens.tolist() == [word["form"] for word in words]
    assert corpus.lemmas.tolist() == [word["lemma"].strip("_") for word in words]
    assert corpus.pos.tolist() == [word["upos"] for word in words]
    assert corpus.tags.tolist() == [word["xpos"] or "" for word in words]
    assert corpus.sentence_offsets.tolist() == [0, 5, 8, 13, 16]
    assert [(each.name, each.file, each.text, each.metadata) for each in corpus.documents] == [
        (name, name, "It isn't cold. de le 10 000 ", {"id": "a", "genre": "news"}),
        (f"{name}:17", name, "It isn't cold. de le 10 000 ", {"id": "b"}),
    ]


@pytest.mark.parametrize("size", [30, 200, 500])
def test_cutting_the_file_into_parts_changes_nothing(read, monkeypatch, size):
    whole = read("a.conllu", TEXT * 2)
    monkeypatch.setattr(reader, "_PART_CHARACTERS", size)
    cut = read("a.conllu", TEXT * 2)
    assert cut.starts.tolist() == whole.starts.tolist()
    assert cut.sentence_offsets.tolist() == whole.sentence_offsets.tolist()
    for first, second in zip(cut.documents, whole.documents, strict=True):
        assert (first.name, first.text, first.metadata) == (
            second.name,
            second.text,
            second.metadata,
        )


def test_parts_of_speech_come_from_the_tags_if_need_be(read):
    corpus = read("a.conllu", row(1, "cold", tag="JJ") + row(2, "days", tag="NNS"))
    assert (corpus.pos.tolist(), corpus.lemmas) == (["ADJ", "NOUN"], None)


def test_a_line_with_spaces_for_tabs_is_named(read):
    with pytest.raises(DistsemError, match=r"a\.conllu, line 2: .*'2 days"):
        read("a.conllu", row(1, "cold") + row(2, "days").replace("\t", " "))


def test_an_endless_sentence_is_refused(read, monkeypatch):
    monkeypatch.setattr(reader, "_PART_CHARACTERS", 50)
    monkeypatch.setattr(reader, "LONGEST_RECORD", 200)
    with pytest.raises(DistsemError, match="line 3: the sentence runs past 200"):
        read("a.conllu", row(1, "cold") + "\n" + row(1, "cold") * 50)


def test_only_the_whole_entry_means_no_space(read):
    rows = [("a", "CorrectSpaceAfter=No"), ("way", "X=1|SpaceAfter=No"), (".", "_")]
    text = "".join(
        "\t".join([str(n), word, *"_" * 7, misc]) + "\n" for n, (word, misc) in enumerate(rows, 1)
    )
    assert read("a.conllu", text).documents[0].text == "a way. "
