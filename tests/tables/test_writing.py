import csv
import io

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_distsem.core.errors import DistsemError
from spacy_distsem.tables.escaping import escape_formula, unescape_formula
from spacy_distsem.tables.reading import read_table
from spacy_distsem.tables.writing import with_columns, write_frame, write_rows, write_table

QUICK = settings(max_examples=150, derandomize=True, deadline=None, database=None)


def tagged(tmp_path, content, added, suffix=".csv"):
    source, output = tmp_path / f"in{suffix}", tmp_path / f"out{suffix}"
    source.write_bytes(content)
    write_table(read_table(source), added, output)
    return output.read_bytes()


def test_the_users_bytes_stay_and_ours_follow_their_dialect(tmp_path):
    content = 'Title\r\n\r\n"word";n\r\n"=été";1,10\r\n;\r\nNA\r\nx;007'
    expected = 'Title\r\n\r\n"word";n;c;p\r\n"=été";1,10;\'=a;0,25\r\n;\r\nNA;;"b;";-1\r\nx;007;é;'
    added = {"c": ["=a", "b;", "é"], "p": [0.25, -1.0, float("nan")]}
    assert tagged(tmp_path, content.encode("cp1252"), added) == expected.encode("cp1252")


def test_a_column_of_ours_is_replaced_where_it_stands(tmp_path):
    content = b'"word",distsem_class,"note"\n"a,b","old, one","x ""y"""\n'
    expected = b'"word",distsem_class,"note",n\n"a,b",new,"x ""y""",0.1\n'
    added = {"distsem_class": ["new"], "n": np.float32([0.1])}
    assert tagged(tmp_path, content, added) == expected


@pytest.mark.parametrize(
    ("before", "after"),
    [("utf-8", "utf-8"), ("utf-8-sig", "utf-8-sig"), ("utf-16", "utf-16"), ("cp1252", "utf-8-sig")],
)
def test_the_encoding_changes_only_if_it_must(before, after, tmp_path):
    written = tagged(tmp_path, "word,n\ncafé,1\n".encode(before), {"c": ["δ"]})
    assert written == "word,n,c\ncafé,1,δ\n".encode(after)


def test_a_list_gains_a_header_and_a_separator(tmp_path):
    written = tagged(tmp_path, b"one\nyes, but\nthree\n", {"c": ["a", "b", "c"]})
    assert written == b'word,c\none,a\n"yes, but",b\nthree,c\n'


def test_a_table_typed_with_spaces_keeps_them(tmp_path):
    written = tagged(tmp_path, b'word, note\na, "b, c"\n', {"c": ["x,y"]})
    assert written == b'word, note, c\na, "b, c", "x,y"\n'


def test_the_input_and_earlier_outputs_are_safe(tmp_path):
    source, output = tmp_path / "in.csv", tmp_path / "out.csv"
    source.write_text("word\na\n")
    output.write_text("earlier")
    with pytest.raises(DistsemError, match="is the input"):
        write_table(read_table(source), {"c": ["x"]}, tmp_path / "." / "in.csv")
    with pytest.raises(DistsemError, match=r"\.csv, \.tsv or \.xlsx"):
        write_table(read_table(source), {"c": ["x"]}, tmp_path / "out.docx")
    with pytest.raises(ZeroDivisionError):
        write_rows(["n"], ([1 / n] for n in (1, 0)), output)
    assert {p.name: p.read_text() for p in tmp_path.iterdir()} == {
        "in.csv": "word\na\n",
        "out.csv": "earlier",
    }


def test_generated_cells_stay_text_on_one_row(tmp_path):
    frame = pd.DataFrame({"left": ["=1+1", "@a", "- b\r\nc", None], "n": [-1.5, 2, 3, np.nan]})
    write_frame(frame, tmp_path / "out.csv")
    expected = "\ufeffleft,n\r\n'=1+1,-1.5\r\n'@a,2\r\n'- b c,3\r\n,\r\n"
    assert (tmp_path / "out.csv").read_bytes().decode() == expected


def test_frames_come_back_as_their_own_kind():
    given = pd.DataFrame({"word": ["a", "b"], "n": [1, 2]}, index=[7, 3])
    result = with_columns(read_table(given), {"c": ["x", "y"]})
    pd.testing.assert_frame_equal(result, given.assign(c=["x", "y"]))
    assert list(given) == ["word", "n"]
    result = with_columns(read_table(pl.DataFrame({"word": ["a"], "c": ["x"]})), {"c": [0.5]})
    assert result.equals(pl.DataFrame({"word": ["a"], "c": [0.5]}))


@QUICK
@given(st.text("'=+-@ a", max_size=5))
def test_escaping_can_be_undone_and_leaves_no_formula(text):
    assert unescape_formula(escape_formula(text)) == text
    assert not escape_formula(text).lstrip().startswith(tuple("=+-@"))


@QUICK
@given(
    rows=st.lists(
        st.tuples(*[st.text("\t\n,;|\"' =#é07", max_size=6)] * 2), min_size=1, max_size=5
    ),
    delimiter=st.sampled_from(",;\t"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    encoding=st.sampled_from(["utf-8-sig", "utf-16"]),
)
def test_what_the_csv_module_wrote_it_reads_back_with_our_column(
    tmp_path_factory, rows, delimiter, quoting, encoding
):
    if delimiter == "\t":  # a tab inside a cell of a tab file is taken for a separator
        rows = [[cell.replace("\t", "") for cell in row] for row in rows]
    rows = [["left", "node", "right"], *([left, "dim", right] for left, right in rows)]
    stream = io.StringIO()
    csv.writer(stream, delimiter=delimiter, quoting=quoting).writerows(rows)
    added = {"c": [f"x{delimiter * (delimiter != chr(9))}y"] * (len(rows) - 1)}
    written = tagged(tmp_path_factory.getbasetemp(), stream.getvalue().encode(encoding), added)
    read = csv.reader(io.StringIO(written.decode(encoding), newline=""), delimiter=delimiter)
    assert list(read) == [[*row, c] for row, c in zip(rows, ["c", *added["c"]], strict=True)]


@QUICK
@given(st.lists(st.tuples(*[st.text('" a,', max_size=4)] * 2), min_size=1, max_size=5))
def test_an_unquoted_tab_file_keeps_every_line(tmp_path_factory, rows):
    lines = ["left\tnode\tright", *(f"{left}\tdim\t{right}" for left, right in rows)]
    content = "\n".join(lines).encode()
    written = tagged(tmp_path_factory.getbasetemp(), content, {"c": ["c"] * len(rows)}, ".txt")
    assert written.decode().split("\n") == [f"{line}\tc" for line in lines]


COLUMNS = ["left", "node", "-year", "id"]
ROWS = [("- so", "=a", "-350", "007"), ("'--and", "12", "1850", "12"), ("@b", "c", "n.d.", "3")]


@pytest.mark.parametrize("second", ["csv", "tsv", "xlsx"])
@pytest.mark.parametrize("first", ["csv", "tsv", "xlsx", "frame"])
def test_an_escape_never_becomes_data(tmp_path, first, second):
    source, output = tmp_path / f"a.{first}", tmp_path / f"b.{second}"
    if first == "frame":
        source = pd.DataFrame(ROWS, columns=COLUMNS)
    else:
        write_rows(COLUMNS, ROWS, source)
    write_table(read_table(source), {"c": ["-x", "y", "z"]}, output)
    for table in read_table(source), read_table(output):
        frame = with_columns(table, {})
        assert list(frame[COLUMNS].itertuples(index=False, name=None)) == ROWS
    if second == "xlsx":
        year = "-350" if first == "frame" else -350
        _, one, two, _ = openpyxl.load_workbook(output).active.values
        assert (one, two[:2], two[3]) == (("- so", "=a", year, "007", "-x"), ROWS[1][:2], "12")
    else:
        lines = output.read_text("utf-8-sig").replace("\t", ",").splitlines()
        assert lines[:2] == ["left,node,'-year,id,c", "'- so,'=a,-350,007,'-x"]


def test_an_authors_apostrophe_is_not_taken_for_an_escape(tmp_path):
    (source := tmp_path / "in.csv").write_text("left,node,year\n'--and,dim,'-350\n- so,old,-20\n")
    frame = with_columns(read_table(source), {})
    assert (list(frame["left"]), list(frame["year"])) == (["'--and", "- so"], ["-350", "-20"])


def test_only_a_whole_number_goes_without_an_escape():
    numbers, formulas = ["-350", "-0,5", "+1.5e-3"], ["-1+1", "-3-A1", "=1", "-", "-inf"]
    assert list(map(escape_formula, numbers)) == numbers
    assert list(map(escape_formula, formulas)) == ["'" + text for text in formulas]
