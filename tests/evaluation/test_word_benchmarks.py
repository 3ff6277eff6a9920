"""`evaluate similarity` and `evaluate analogy`."""

import numpy as np
import pandas as pd
import pytest

from spacy_distsem import DistsemError, Space, evaluate_analogy, evaluate_similarity
from spacy_distsem.evaluation.analogy import read_analogies
from spacy_distsem.evaluation.similarity import read_pairs
from spacy_distsem.vectors.conversion import to_gensim
from spacy_distsem.vectors.loading import take_rows

PAIRS = [("cup", "mug", 8.5), ("cup", "sun", 1.0), ("sun", "moon", 6.25)]


@pytest.fixture(scope="module")
def common(english):
    return take_rows(english, np.arange(10_000))


def test_similarity_and_coverage_are_gensims(common, lee_corpus):
    data = lee_corpus.with_name("simlex999.txt")
    _, expected, unknown = to_gensim(common).evaluate_word_pairs(str(data))
    figures = evaluate_similarity(common, data=data).figures
    assert figures["spearman"] == pytest.approx(expected.statistic, abs=1e-4)
    assert figures["coverage"] == pytest.approx(1 - unknown / 100)


def test_several_spaces_are_scored_on_the_same_pairs(english, common, lee_corpus):
    data = lee_corpus.with_name("wordsim353.tsv")
    scores = evaluate_similarity([english, common], data=data).value
    assert scores["spearman"][0] == pytest.approx(scores["spearman"][1])
    assert scores["coverage"][0] > scores["coverage"][1]


@pytest.mark.parametrize(
    ("name", "header", "layout"),
    [
        ("men.txt", "", "{} {} {}"),
        ("lemmas.txt", "", "{}-n {}-n {}"),
        ("pairs.tsv", "# A comment\n", "{}\t{}\t{}"),
        ("simlex.txt", "word1\tword2\tPOS\tSimLex999\tconc\n", "{}\t{}\tN\t{}\t3"),
        ("numbered.csv", "id,first,second,rating\n", "7,{},{},{}"),
        ("r.txt", '"a" "b" "c"\n', '"1" "{}" "{}" {}'),
        ("raters.csv", "word1,word2,Ann,Bo,Mean\n", "{},{},1,2,{}"),
        ("wordsim.csv", "Word 1,Word 2,Human (mean),1,2\n", "{},{},{},1,2"),
        ("rare_words.txt", "", "{}\t{}\t{}\t1\t2"),
        ("indented.txt", "", "\t{}\t{}\t{}\t\t"),
        ("bare.csv", "", "{},{},{}"),
        ("excel.csv", "\ufeffWord 1;Word 2;Mean\n", "{};{};{}"),
    ],
)
def test_pairs_are_read_in_every_layout(tmp_path, name, header, layout):
    text = header + "\r\n".join(layout.format(*pair) for pair in PAIRS)
    (tmp_path / name).write_text(text.replace(".", ",") if ";" in layout else text)
    pairs = read_pairs(tmp_path / name)
    assert list(zip(pairs.first, pairs.second, pairs.ratings, strict=True)) == PAIRS


def test_pairs_may_be_a_frame():
    assert read_pairs(pd.DataFrame(PAIRS, columns=["a", "b", "c"])).first == ["cup", "cup", "sun"]


@pytest.mark.parametrize(
    ("command", "text", "message"),
    [
        ("similarity", "cup mug 8\nsun moon high\n", "line 2"),
        ("similarity", "cup mug 8\nsun xqzz 3\n", "1 of the 2 pairs"),
        ("similarity", "cup,mug,8,5\nsun,moon,6\n", "decimal comma"),
        ("similarity", "a b Ann Bo\ncup mug 8 5\n", "several columns of numbers"),
        ("similarity", "cup mug NA\nsun moon 6\n", "line 1"),
        ("similarity", "cup mug 8?\nsun moon 6\n", "line 1"),
        ("analogy", ": family\nman king woman\n", "line 2"),
        ("analogy", "man king woman xqzz\n", "lacks a word of every question"),
    ],
)
def test_bad_data_is_named(distsem, tmp_path, command, text, message):
    (tmp_path / "data.txt").write_text(text)
    run = distsem("evaluate", command, "en", "--data", "data.txt")
    assert run.code == 1 and message in run.err


def test_analogies_are_gensims(common, lee_corpus, tmp_path):
    lines = lee_corpus.with_name("questions-words.txt").read_text().splitlines(keepends=True)
    data = tmp_path / "questions.txt"
    data.write_text("".join(x for i, x in enumerate(lines) if i % 20 == 0 or x.startswith(":")))
    expected, sections = to_gensim(common).evaluate_word_analogies(str(data))
    syntactic = [section for section in sections if section["section"].startswith("gram")]
    right, wrong = (sum(len(s[key]) for s in syntactic) for key in ("correct", "incorrect"))
    figures = evaluate_analogy(common, data=data).figures
    assert figures["accuracy"] == pytest.approx(expected)
    assert figures["syntactic"] == pytest.approx(right / (right + wrong))


def test_another_spelling_of_a_given_word_is_no_answer(tmp_path):
    words = ["man", "king", "woman", "KING", "Queen"]
    vectors = np.array([[1, 0, 0], [1, 0, 1], [0, 1, 0], [-0.3, 1, 0.7], [0, 1, 1]], "f4")
    (tmp_path / "q.txt").write_text("man king woman queen\n")
    space = Space(words, vectors)
    assert evaluate_analogy(space, data=tmp_path / "q.txt").figures["accuracy"] == 1
    with pytest.raises(DistsemError, match="lacks a word"):
        evaluate_analogy(space, data=tmp_path / "q.txt", vocabulary=4)


def test_a_narrow_english_space_is_scored_on_english_but_not_on_german(english, lee_corpus):
    learned = ("tion", "ity", "ism", "ment", "ness")
    rows = [row for row, word in enumerate(english.words) if row < 400 or word.endswith(learned)]
    narrow = take_rows(english, np.array(rows))
    figures = evaluate_similarity(narrow, data=lee_corpus.with_name("simlex999.txt")).figures
    assert 0 < figures["coverage"] < 0.2
    german = "Freiheit Wahrheit Schönheit Gedächtnis Wirklichkeit Erkenntnis Verstand Vernunft"
    pairs = pd.DataFrame({"a": german.split(), "b": german.split()[::-1], "rating": range(8)})
    with pytest.raises(DistsemError, match="language"):
        evaluate_similarity(narrow, data=pairs)


def test_a_pair_that_looks_like_a_header_hides_no_rows(tmp_path):
    (tmp_path / "pairs.csv").write_text("cup,mug,8\nsun,moon,6\nleft,right,3\ncat,dog,7\n")
    with pytest.raises(DistsemError, match="no header"):
        read_pairs(tmp_path / "pairs.csv")


def test_a_row_for_each_rater_is_doubted(common):
    assert (
        "3 different pairs" in evaluate_similarity(common, data=pd.DataFrame(PAIRS * 2)).doubts[-1]
    )


def test_analogies_as_a_spreadsheet_saves_them(tmp_path):
    text = 'a;b;c;d\n: family;;;\n"man";king;woman;queen\n;;;\n: Gram1;;;\ngo;went;see;saw\n'
    (tmp_path / "q.csv").write_text(text)
    analogies = read_analogies(tmp_path / "q.csv")
    assert analogies.words.values == "man king woman queen go went see saw".split()
    assert analogies.sections == ["family", "Gram1"]
    assert analogies.is_syntactic.tolist() == [False, True]


def test_own_analogies_are_not_called_semantic_or_compared_unfairly(english, common, tmp_path):
    (tmp_path / "q.txt").write_text(": plurals\ncar cars day days\ncar cars otter otters\n")
    result = evaluate_analogy({"all": english, "few": common}, data=tmp_path / "q.txt")
    assert set(result.value["part"]) == {"total"}
    assert "On the 1 that all answered" in result.doubts[-1]
