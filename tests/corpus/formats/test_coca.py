import pytest

from spacy_distsem.core.errors import DistsemError
from spacy_distsem.corpus.formats import coca

GAP = "@ " * 10
TEXTS = {
    "4001": f"<h> Frost <p> It ca n't {GAP}melt @ noon .",
    "4002": "@!ANN Snow fell . <p> Ice came",
}
TAGS = {"Frost": "nn1@", "ca": "vm", ".": "y", "@": "ii", "<p>": "null", "<h>": "null"}


def linear(mark="@@"):
    return "\r\n" + "".join(f"{mark}{number} {text}\r\n" for number, text in TEXTS.items())


def wlp(numbers="", marker="{0}@@{1}\t\t\n"):
    lines = []
    for number, text in TEXTS.items():
        lines.append(marker.format(before := numbers.format(number), number))
        lines += [f"{before}{w}\t{w.lower()}\t{TAGS.get(w, 'vv0')}\n" for w in text.split()]
    return "".join(lines)


@pytest.mark.parametrize("size", [7, 30, 10_000])
@pytest.mark.parametrize(
    "content",
    [
        linear(),
        linear("##"),
        "textID\ttext\n" + linear(),
        wlp(),
        wlp(marker="##{1}\n"),
        wlp("{}\t"),
        wlp("{}\t", marker=""),
        "textID\tID\tword\tlemma\tPoS\n" + wlp("{}\t17\t"),
    ],
    ids=range(8),
)
def test_markers_are_no_words_and_each_text_is_a_document(read, monkeypatch, content, size):
    monkeypatch.setattr(coca, "PIECE_CHARACTERS", size)
    corpus = read("a.txt", content)
    assert [(each.metadata["id"], " ".join(each.text.split())) for each in corpus.documents] == [
        ("4001", "Frost It ca n't melt @ noon ."),
        ("4002", "Snow fell . Ice came"),
    ]


@pytest.mark.parametrize("content", [linear(), wlp()], ids=["linear", "wlp"])
def test_no_sentence_runs_across_words_that_were_taken_out(read, content):
    assert read("a.txt", content).sentence_offsets.tolist() == [0, 1, 4, 8, 11, 13]


def test_wlp_has_lemmas_and_tags(read):
    corpus = read("a.txt", wlp("{}\t"))
    assert (corpus.lemmas[0], corpus.tags[0]) == ("frost", "nn1@")
    assert [corpus.pos[n] for n in (0, 2, 7)] == ["NOUN", "AUX", "PUNCT"]


def test_a_broken_line_is_named(read):
    with pytest.raises(DistsemError, match=r"a\.txt, line 3: the line should end with a word"):
        read("a.txt", "@@4001\t\t\nIce\tice\tnn1\nmelts\n")


def test_a_heading_in_markdown_is_prose(read):
    assert read("a.txt", "##1 Frost\nIt fell.").documents[0].text == "##1 Frost\nIt fell."
