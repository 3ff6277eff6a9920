import math

import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_distsem.core.errors import DistsemError
from spacy_distsem.tables.categories import read_categories
from spacy_distsem.tables.cells import parse_number
from spacy_distsem.tables.reading import is_table, read_table

CLEAN = "file,year\na.txt,1690\nb.txt,1748\n"


@pytest.fixture
def save(tmp_path):
    def save(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ", "),
        CLEAN.replace(",", "|"),
        CLEAN.replace("\n", ",\n") + ",,\n",
        CLEAN.replace("file", " File "),
        CLEAN.encode("utf-16"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "My corpus\n\n" + CLEAN,
        "My corpus,\n" + CLEAN,
        "Made by,me\nMade on,Monday\n\n" + CLEAN,
        "# a note, with, commas\n" + CLEAN.replace("\nb", "\n\n  \n# another\nb"),
        f"```csv\n{CLEAN}```\n",
        CLEAN + "Total,3438\n",
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(content, save):
    table = read_table(save(content), expect=["file"])
    assert (table.values("file"), table.numbers("year")) == (["a.txt", "b.txt"], [1690, 1748])


def test_cells_stay_as_typed_and_rows_know_their_lines(save):
    table = read_table(save('word,n\nnull,007\n\n"NA\nx",1.10\nnull,007\ntotal\n'))
    assert table.rows == [("null", "007"), ("NA\nx", "1.10"), ("null", "007"), ("total", "")]
    assert [table.line(row) for row in range(4)] == [2, 4, 6, 7]
    assert table.to_frame()["n"].tolist() == ["007", "1.10", "007", ""]


def test_words_in_the_data_do_not_pass_for_a_header(save):
    table = read_table(save("mind;speech\ncontext;word\nidea;term\n"), expect=["term", "cluster"])
    assert (table.columns, len(table)) == (["mind", "speech"], 2)


def test_pasted_exports_repeat_their_header(save):
    assert read_table(save("left,node,right\na,b,c\n" * 2)).column("node") == ["b", "b"]


@pytest.mark.parametrize("header", ["", "Term\n", "My list\n\nterm\n"])
def test_a_list_may_have_a_header(header, save):
    entries = ["left", '"', "word", "yes, but", '"', "C#"]
    table = read_table(save(header + "\n".join(entries), "list.txt"), expect=["term"])
    assert table.column("term") == entries


def test_quotation_marks_in_a_tab_file_never_join_rows(save):
    table = read_table(save('left\tnode\tright\n"So\ta\tb\nno"\tc\td\n"x\te\tf"\n', "t.txt"))
    assert table.column("left") == ['"So', 'no"', '"x']


def test_a_spreadsheets_tab_file_may_quote_a_line_break(save):
    table = read_table(save('left\tnode\n"a\nb"\tc\n"""d"\te\n', "t.txt"))
    assert table.column("left") == ["a\nb", '"d']


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (",,\n \n", "is empty"),
        ("word,label\na,b\nc,d,oops\n", "line 3.*'oops'"),
        ('left,node\na,b\n"c,d\ne,f\n', "line 3.*quotation mark"),
        ('left,node\n"c,d\n"e,f\ng,h\n', "line 2.*quotation mark"),
        ("word,n\n" + "a,1\n" * 300 + "x" * 200_000, "line 302.*131,072 characters"),
        ("a," * 20_000, "limit is 16,384"),
        (b"PK\x03\x04broken", "not a workbook"),
    ],
    ids=range(8),
)
def test_a_faulty_file_is_named_with_its_line(content, message, save):
    with pytest.raises(DistsemError, match=f"table.csv.*{message}"):
        read_table(save(content))


def test_a_missing_file_or_column_is_named(save, tmp_path):
    with pytest.raises(DistsemError, match=r"nowhere.csv: No such file"):
        read_table(tmp_path / "nowhere.csv")
    table = read_table(save("word,a,A \nx,y,z\n"))
    with pytest.raises(DistsemError, match=r"no column 'b'.*'word', 'a', 'A'"):
        table.column("b")
    with pytest.raises(DistsemError, match="2 columns called"):
        table.column("a_")
    with pytest.raises(DistsemError, match=r"line 2: 'y'.*not a number"):
        table.numbers("a")


def test_numbers_take_a_decimal_comma(save):
    numbers = read_table(save("word;n\na;1,5\nb;−2\nc;NA\n")).numbers("n")
    assert numbers[:2] == [1.5, -2] and math.isnan(numbers[2])


def test_an_encoding_can_be_named(save):
    path = save("word\nслово\n".encode("cp1251"))
    assert read_table(path, encoding="cp1251").column("word") == ["слово"]
    with pytest.raises(DistsemError, match="--encoding"):
        read_table(path, encoding="utf-8")


@pytest.mark.parametrize("library", [pd, pl])
def test_frames(library):
    table = read_table(library.DataFrame({"word": ["a", None], "year": [1690.0, float("nan")]}))
    assert table.rows == [("a", "1690"), ("", "")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("dim\nred tape\nbright\n", True),
        ("word,label\ndim,dark\n", True),
        ("Wort\tKlasse\ntrüb\tdunkel\n", True),
        ("Words\n\nThey fail us when we need them most, and\nthen they come back.\n", False),
        ("He looked up, left, right, and down.\nThen he crossed the road.\nIt was wide.\n", False),
        ("\tIt was late at night.\n\tWe went home.\n", False),
        ("<s>\nWe\tPRP\twe\nleft\tVBD\tleave\n</s>\n", False),
        ("We\nleft\n.\nThey\nstayed\n.\n", False),
        ("One long line of prose with no end " * 5000, False),
        ("", False),
    ],
    ids=range(10),
)
def test_a_text_file_is_a_table_or_a_corpus(text, expected, save):
    assert is_table(save(text, "file.txt")) is expected


def test_a_long_utf16_export_is_a_table(save):
    assert is_table(save(("left\tnode\tright\n" + "é a\tb\tc\n" * 9000).encode("utf-16"), "t.txt"))


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from([*'\t\n\r,;|"# é1\\\x1f', "word", "left", "right", "sep="])))
def test_any_text_gives_a_rectangle_or_a_message(tmp_path_factory, pieces):
    path = tmp_path_factory.getbasetemp() / "noise.txt"
    path.write_bytes("".join(pieces).encode())
    assert is_table(path) in (True, False)
    try:
        table = read_table(path)
    except DistsemError as error:
        assert "noise.txt" in str(error)
    else:
        assert table.to_frame().shape == (len(table), len(table.columns))


def test_a_frequency_list_needs_no_header(save):
    assert read_table(save("dim\t12\n#tag\t4\n", "list.txt")).column("word") == ["dim", "#tag"]


def test_labels_stay_as_typed_and_are_counted_in_one_spelling():
    typed = ["ESSAY", "essay.", "essay", "ｅssay", "S", "s", "1690", "1690.0", "1.1", "1.10", "."]
    meant = [*["essay"] * 4, "S", "s", "1690", "1690", "1.1", "1.10", "."]
    table = read_table(pd.DataFrame({"genre": typed}))
    [cells], [note] = read_categories(table, ["genre"])
    assert cells == meant and "'ESSAY' as 'essay'" in note
    assert table.labels("genre") == typed


def test_one_rule_for_missing_values():
    typed = ["NA", "#N/A", " n/a", "#REF!", "Na", "null", "None"]
    table = read_table(pd.DataFrame({"label": typed}))
    meant = ["", "", "", "", "Na", "null", "None"]
    assert table.labels("label") == read_categories(table, ["label"])[0][0] == meant
    assert table.labels("label", keep_na=True)[:2] == typed[:2]


@pytest.mark.parametrize(
    ("cell", "number"),
    [("1,25", 1.25), ("−,5", -0.5), ("1,234.5", 1234.5), ("1.234,5", 1234.5), ("12 000", 12000)],
)
def test_numbers_in_any_locale(cell, number):
    assert parse_number(cell) == number


@pytest.mark.parametrize("cell", ["inf", "1_0", "1,2,3", "A1", ""])
def test_what_is_no_number(cell):
    assert math.isnan(parse_number(cell))


@pytest.mark.parametrize("rows", ["trüb;8,5\nhell;1,0\n", "a, b, c;x\nd, e, f;y\n"])
def test_commas_in_every_row_do_not_hide_the_semicolons(rows, save):
    assert read_table(save("Wort;Wert\n" + rows)).columns == ["Wort", "Wert"]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("noun\nverb\nclause\n", ["noun", "verb", "clause"]),
        ("word,30\ndog,12\ncat,3\n", ["word", "dog", "cat"]),
        ("word,1990\ndog,12\ncat,3\n", ["dog", "cat"]),
    ],
)
def test_a_first_word_that_looks_like_a_heading(save, content, words):
    assert read_table(save(content)).values("word") == words


def test_a_row_that_excel_quoted_whole(save):
    table = read_table(save('word,class,note\nred,a,\n"icy,b,""cold, wet"""\nsad,c,\n'))
    assert table.rows[1] == ("icy", "b", "cold, wet")
