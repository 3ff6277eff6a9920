import datetime
import re
import zipfile

import openpyxl
import pandas as pd
import pytest
import xlsxwriter
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.formatting.rule import FormulaRule
from openpyxl.styles import Font
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.table import Table as ExcelTable

from spacy_distsem.core.errors import DistsemError
from spacy_distsem.tables.reading import read_table
from spacy_distsem.tables.workbook import NO_VALUE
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
        ("", "TRUE", "1.5", NO_VALUE, "_x0041_\x01", ""),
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


HITS = [["we crossed a very", word, "bridge that day."] for word in ("narrow", "old", "long")]
HEADED = [["left", "node", "right"], *HITS]
TAGS = {"c": ["x", "y", "z"]}


def rewrite(path, change, extra=()):
    """Pass every part of a workbook through `change`, for what openpyxl cannot write."""
    with zipfile.ZipFile(path) as archive:
        parts = {name: change(archive.read(name).decode()) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, xml in (parts | dict(extra)).items():
            archive.writestr(name, xml)


def part(path, name="xl/worksheets/sheet1.xml"):
    with zipfile.ZipFile(path) as archive:
        return archive.read(name).decode()


def tag_rewritten(rows, tmp_path, change, extra=()):
    workbook(A=rows).save(path := tmp_path / "in.xlsx")
    rewrite(path, change, extra)
    write_table(read_table(path), TAGS, tmp_path / "out.xlsx")
    return tmp_path / "out.xlsx"


def test_all_that_names_a_cell_follows_it_when_a_header_is_inserted(tmp_path):
    formula = (
        "=LOG10(A1)&'Jo''s'!B2&\"'Jo''s'!B2\"&COUNTA('Jo''s'!$A$1:$C$3,'Jo''s'!1:2,'Jo''s'!B:B)"
    )
    book = workbook(**{"Jo's": HITS, "Sums": [[formula]]})
    sheet = book["Jo's"]
    sheet["B2"].comment = Comment("see A1", "Jo")
    sheet["B3"].hyperlink = "other.xlsx"
    sheet["D1"] = "=LEN(B1)+Sums!A1"
    sheet.merge_cells("C2:C3")
    sheet.row_dimensions[2].hidden = True
    sheet.add_data_validation(
        DataValidation(type="list", formula1="$B$1:$B$3", sqref="C1:C1048576")
    )
    sheet.conditional_formatting.add("B1:B3", FormulaRule(['B1="A1"']))
    book.defined_names["nodes"] = DefinedName("nodes", attr_text="'Jo''s'!$B$1:$B$3")
    chart = BarChart()
    chart.add_data(Reference(sheet, 4, 1, 4, 3))
    sheet.add_chart(chart, "H2")

    output = tag(book, tmp_path, TAGS)
    book = openpyxl.load_workbook(output)
    sheet = book["Jo's"]
    assert [row[1::3] for row in sheet.values] == [
        ("node", "c"), ("narrow", "x"), ("old", "y"), ("long", "z"),
    ]  # fmt: skip
    assert (sheet["B3"].comment.text, sheet["B4"].hyperlink.target) == ("see A1", "other.xlsx")
    assert re.search(r"Row>(\d+)<", part(output, "xl/drawings/commentsDrawing1.vml"))[1] == "2"
    assert sheet["D2"].value == "=LEN(B2)+Sums!A1"
    assert str(sheet.merged_cells) == "C3:C4"
    assert [line for line, row in sheet.row_dimensions.items() if row.hidden] == [3]
    [validation] = sheet.data_validations.dataValidation
    assert (str(validation.sqref), validation.formula1) == ("C2:C1048576", "$B$2:$B$4")
    assert sheet.conditional_formatting["B2:B4"][0].formula == ['B2="A1"']
    assert book.defined_names["nodes"].value == "'Jo''s'!$B$2:$B$4"
    assert book["Sums"]["A1"].value == (
        "=LOG10(A1)&'Jo''s'!B3&\"'Jo''s'!B2\"&COUNTA('Jo''s'!$A$2:$C$4,'Jo''s'!2:3,'Jo''s'!B:B)"
    )
    assert "$D$2:$D$4" in part(output, "xl/charts/chart1.xml")
    assert "row>2<" in part(output, "xl/drawings/drawing1.xml")


def test_a_stale_list_of_formula_cells_is_dropped(tmp_path):
    link = '<Relationship Id="c" Type="x/calcChain" Target="calcChain.xml"/></Relationships>'
    output = tag_rewritten(
        HITS,
        tmp_path,
        lambda xml: xml.replace("</Relationships>", link) if "styles.xml" in xml else xml,
        {"xl/calcChain.xml": "<calcChain/>"},
    )
    with zipfile.ZipFile(output) as archive:
        assert not any("calcChain" in name + part(output, name) for name in archive.namelist())


def test_the_anchor_of_a_control_is_not_a_row(tmp_path):
    anchor = (
        '<controls><from xmlns:d="d"><d:row>2</d:row><row>3</row></from></controls></worksheet>'
    )
    output = tag_rewritten(HEADED, tmp_path, lambda xml: xml.replace("</worksheet>", anchor))
    assert part(output).endswith(anchor)


def strict(xml):
    usual, iso = "http://schemas.openxmlformats.org/", "http://purl.oclc.org/ooxml/"
    for name in "spreadsheetml/2006/main", "officeDocument/2006/relationships":
        xml = xml.replace(usual + name, iso + name.replace("/2006", ""))
    return xml


def prefixed(xml):
    if "<sheetData" not in xml:
        return xml
    return re.sub(r"<(/?)(?=\w)", r"<\1x:", xml).replace("xmlns=", "xmlns:x=")


def unnumbered(xml):
    return re.sub(r' r="\w+"', "", xml)


@pytest.mark.parametrize("rows", [HEADED, HITS])
@pytest.mark.parametrize("dialect", [strict, prefixed, unnumbered])
def test_other_dialects_are_read_and_amended(tmp_path, dialect, rows):
    table = read_table(tag_rewritten(rows, tmp_path, dialect))
    assert table.rows == [(*hit, c) for hit, c in zip(HITS, "xyz", strict=True)]
    assert table.columns == ["left", "node", "right", "c"]


def test_a_filter_or_table_grows_past_a_note_beside_it(tmp_path):
    filtered, tabled, plain = (workbook(A=HEADED) for _ in range(3))
    filtered["A"].auto_filter.ref = "A1:C4"
    tabled["A"].add_table(ExcelTable(displayName="Hits", ref="A1:C4"))
    header = ["left", "node", "right", "column 4", "column 5", "c"]
    for book in filtered, tabled, plain:
        book["A"]["E3"] = "check"
        sheet = openpyxl.load_workbook(output := tag(book, tmp_path, TAGS))["A"]
        assert [cell.value for cell in sheet[3]] == [*HITS[1], None, "check", "y"]
        if book is plain:
            assert [cell.value for cell in sheet[1]][3:] == ["column 4", None, "c"]
        if book is filtered:
            assert sheet.auto_filter.ref == "A1:F4"
            assert "$A$1:$F$4" in part(output, "xl/workbook.xml")
        if book is tabled:
            assert [cell.value for cell in sheet[1]] == header
            assert (sheet.tables["Hits"].ref, sheet.tables["Hits"].column_names) == (
                "A1:F4",
                header,
            )


def test_a_table_of_codes_beside_the_data_does_not_take_in_the_tags(tmp_path):
    book = workbook(A=[[*HEADED[0], None, "code"], [*HITS[0], None, "a"], *HITS[1:]])
    book["A"].add_table(ExcelTable(displayName="Codes", ref="E1:E2"))
    assert openpyxl.load_workbook(tag(book, tmp_path, TAGS))["A"].tables["Codes"].ref == "E1:E2"
    book["A"].add_table(ExcelTable(displayName="Hits", ref="A1:C4"))
    with pytest.raises(DistsemError, match=r"E1:E2 keep the Excel table A1:C4"):
        tag(book, tmp_path, TAGS)


def test_tags_land_neither_under_a_merge_nor_out_of_sight(tmp_path):
    book = workbook(A=[["Study"], [], *HEADED])
    book["A"].merge_cells("A1:Z1")
    book["A"].merge_cells("C4:E4")
    book["A"].column_dimensions.group("E", "XFD", hidden=True)
    sheet = openpyxl.load_workbook(tag(book, tmp_path, TAGS))["A"]
    assert [cell.value for cell in sheet["F"][2:]] == [*"cxyz"]
    runs = [(run.min, run.max, run.hidden) for run in sheet.column_dimensions.values()]
    assert runs == [(5, 5, True), (6, 6, False), (7, 16384, True)]
    with pytest.raises(DistsemError, match="C4:E4 are merged"):
        tag(book, tmp_path, {"right": TAGS["c"]})


def test_sheets_that_fit_alike_are_named(tmp_path):
    others = {"Notes": [["Coded in May by the two of us"]], "Counts": [["word", "n"], ["old", 1]]}
    path = tmp_path / "in.xlsx"
    workbook(**others, Blank=HEADED[:1], A=HEADED).save(path)
    assert len(read_table(path)) == 3
    workbook(**others, A=HEADED, B=[["sentence", "word"], ["an old hat", "old"]], C=HITS).save(path)
    with pytest.raises(DistsemError, match=r"3 sheets .*: 'A', 'B', 'C'\..*--sheet"):
        read_table(path)
    assert read_table(path, sheet="B").column("word") == ["old"]
    with pytest.raises(DistsemError, match=r"no sheet 'D'.*'A', 'B'"):
        read_table(path, sheet="D")
    workbook(Notes=others["Notes"], A=[["dim"], ["old"]], B=[["run"], ["go"], ["sit"]]).save(path)
    with pytest.raises(DistsemError, match=r": 'A', 'B'\."):
        read_table(path)


def test_formulas_without_values_are_never_read_as_empty(tmp_path):
    path = tmp_path / "in.xlsx"
    workbook(A=[["word", "size"], ["dim", "=LEN(A2)"], [None, "=LEN(A3)"]]).save(path)
    assert read_table(path).rows == [("dim", NO_VALUE)]
    with pytest.raises(DistsemError, match="no saved value, in B2"):
        read_table(path, expect=["size"])
    for rows in [["word"], ["=B!A1"]], [["=B!A1"]], [["word", "id"], ["dim", 1], ["=B!A1", 2]]:
        workbook(A=rows).save(path)
        with pytest.raises(DistsemError, match="no saved value"):
            read_table(path)


def test_a_placeholder_of_zero_is_no_value_but_a_saved_result_is(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "in.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["word", "dim", "old"])
        sheet.write_column(0, 1, ["label", "=LEN(A2)-3"])
        sheet.write_formula(2, 1, "=UPPER(A3)", None, "OLD")
    with pytest.raises(DistsemError, match="in B2:"):
        read_table(path)
    rewrite(path, lambda xml: xml.replace(' fullCalcOnLoad="1"', ""))
    assert read_table(path).column("label") == ["0", "OLD"]
    rewrite(path, lambda xml: xml.replace(">OLD<", "><"))
    assert read_table(path).column("label") == ["0", ""]


def test_a_formula_that_shows_nothing_is_not_written_over(tmp_path):
    cell = '<c r="D2" t="str"><f>""</f><v></v></c></row><row r="3"'
    output = tag_rewritten(HEADED, tmp_path, lambda xml: xml.replace('</row><row r="3"', cell))
    assert [c.value for c in openpyxl.load_workbook(output)["A"][2][3:]] == ['=""', "x"]


def test_a_new_workbook_holds_any_text_and_keeps_types(tmp_path):
    texts = ["a\x00\x02\x0b\uffff", "_x0041_", "<r>a</r>", "{=1}", "http://a.b", " 12", "12"]
    values = [DAY, True, 2**60, datetime.date(1850, 1, 2), float("inf"), -0.5, None]
    frame = pd.DataFrame({"word": texts, "=a\x01": values})
    for name in "one.xlsx", "two.xlsx":
        write_frame(frame, tmp_path / name)
    assert (tmp_path / "one.xlsx").read_bytes() == (tmp_path / "two.xlsx").read_bytes()
    sheet = openpyxl.load_workbook(tmp_path / "one.xlsx").active
    assert [cell.data_type for cell in sheet["A"]] == ["s"] * 8
    assert [cell.value for cell in sheet["B"][1:]] == [
        DAY, True, str(2**60), "1850-01-02", "inf", -0.5, None,
    ]  # fmt: skip
    assert read_table(tmp_path / "one.xlsx").column("word")[1:] == texts[1:]
    assert read_table(tmp_path / "one.xlsx").column("word")[0].startswith(texts[0][:4])


def test_a_filter_on_whole_columns_grows_too(tmp_path):
    (book := workbook(A=HEADED))["A"].auto_filter.ref = "A:C"
    assert openpyxl.load_workbook(tag(book, tmp_path, TAGS))["A"].auto_filter.ref == "A1:D1048576"


def test_a_sheet_that_goes_on_without_a_header_is_not_skipped(tmp_path):
    workbook(A=HEADED, B=[["it was a", "big", "dog too"]] * 3).save(path := tmp_path / "two.xlsx")
    with pytest.raises(DistsemError, match="2 sheets that could be the table"):
        read_table(path)
