import datetime
import zipfile

import openpyxl
import pandas as pd
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.styles import Font
from openpyxl.worksheet.table import Table as ExcelTable

from spacy_distsem.core.errors import DistsemError
from spacy_distsem.tables.reading import read_table
from spacy_distsem.tables.writing import write_frame, write_table

DAY = datetime.datetime(1999, 12, 31)


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def tag(book, tmp_path, added, name="out.xlsx"):
    book.save(tmp_path / "in.xlsx")
    write_table(read_table(tmp_path / "in.xlsx"), added, tmp_path / name)
    return tmp_path / name


def test_only_the_new_cells_change(tmp_path):
    rows = [["Study"], [], [None, "word", "id", "day"], [None, "dim", "007", DAY], []]
    book = workbook(Notes=[["Coded in May"], [1]], Hits=[*rows, [None, True, 1.5, "=C6*2"]])
    book["Hits"]["D3"].font = Font(bold=True)
    chart = BarChart()
    chart.add_data(Reference(book["Notes"], 1, 2))
    book["Notes"].add_chart(chart)
    output = tag(book, tmp_path, {"c": ["=a<b", "_x0041_\x01"], "p": [0.5, None]})

    assert read_table(output).rows == [
        ("", "dim", "007", "1999-12-31", "=a<b", "0.5"),
        ("", "TRUE", "1.5", "", "_x0041_\x01", ""),
    ]
    sheet = openpyxl.load_workbook(output)["Hits"]
    assert [cell.value for cell in sheet[4]] == [None, "dim", "007", DAY, "=a<b", 0.5]
    assert (sheet["E4"].data_type, sheet["D6"].value, sheet["E3"].font.bold) == ("s", "=C6*2", True)
    assert openpyxl.load_workbook(output, read_only=True)["Hits"].max_column == 6
    with zipfile.ZipFile(tmp_path / "in.xlsx") as before, zipfile.ZipFile(output) as after:
        changed = [name for name in before.namelist() if before.read(name) != after.read(name)]
    assert changed == ["xl/worksheets/sheet2.xml"]


def test_sorting_in_excel_will_take_the_new_columns_along(tmp_path):
    rows = [["word", "n"], ["dim", 1]]
    filtered, tabled = workbook(A=rows), workbook(A=rows)
    filtered["A"].auto_filter.ref = "A1:B2"
    tabled["A"].add_table(ExcelTable(displayName="Hits", ref="A1:B2"))
    sheet = openpyxl.load_workbook(tag(filtered, tmp_path, {"c": ["x"]}))["A"]
    assert sheet.auto_filter.ref == "A1:C2"
    table = openpyxl.load_workbook(tag(tabled, tmp_path, {"c": ["x"]}))["A"].tables["Hits"]
    assert (table.ref, table.autoFilter.ref) == ("A1:C2", "A1:C2")
    assert table.column_names == ["word", "n", "c"]


def test_an_export_without_a_header_gains_one_unless_formulas_would_break(tmp_path):
    rows = [["we crossed a very", "narrow", "bridge that day."]]
    output = tag(workbook(A=rows), tmp_path, {"c": ["x"]})
    written = list(openpyxl.load_workbook(output)["A"].values)
    assert written == [("left", "node", "right", "c"), (*rows[0], "x")]
    with pytest.raises(DistsemError, match="no header row"):
        tag(workbook(A=rows, B=[["=A!B1"]]), tmp_path, {"c": ["x"]})


def test_a_sheet_can_be_named(tmp_path):
    workbook(A=[["word"], ["a"]], B=[["word"], ["b"]]).save(path := tmp_path / "in.xlsx")
    assert read_table(path).column("word") == ["a"]
    assert read_table(path, sheet="B").column("word") == ["b"]
    with pytest.raises(DistsemError, match=r"no sheet 'C'.*'A', 'B'"):
        read_table(path, sheet="C")


def test_a_stray_cell_far_away_is_refused_before_it_fills_the_memory(tmp_path):
    book = workbook(A=[["word"], ["a"]])
    book["A"]["ZZ60000"].font = Font(bold=True)
    book.save(path := tmp_path / "in.xlsx")
    assert len(read_table(path)) == 1
    book["A"]["ZZ60000"] = "oops"
    book.save(path)
    with pytest.raises(DistsemError, match="stray cell"):
        read_table(path)


def test_text_does_not_become_a_formula_in_another_format(tmp_path):
    frame = pd.DataFrame({"word": ["=a"], "n": [-2]})
    write_frame(frame, tmp_path / "made.xlsx")
    assert [c.data_type for c in openpyxl.load_workbook(tmp_path / "made.xlsx").active[2]] == [
        *"sn"
    ]
    write_table(read_table(tmp_path / "made.xlsx"), {}, tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text("utf-8-sig") == "word,n\n'=a,-2\n"


def test_a_cell_too_long_for_excel_is_refused(tmp_path):
    with pytest.raises(DistsemError, match=r"A2.*32,767"):
        write_frame(pd.DataFrame({"left": ["x" * 40_000]}), tmp_path / "out.xlsx")
    assert not list(tmp_path.iterdir())


def test_a_label_merged_over_rows_belongs_to_each(tmp_path):
    book = workbook(A=[["term", "cluster"], ["idea", "mind"], ["will"], ["noun", "speech"]])
    book["A"].merge_cells("B2:B3")
    book.save(tmp_path / "in.xlsx")
    assert read_table(tmp_path / "in.xlsx").column("cluster") == ["mind", "mind", "speech"]
