import csv
from functools import partial
from math import inf, nan

import openpyxl
import pandas as pd
import pytest

import statreg as sr
from statreg._document.blocks import Numbers, Paragraph, Span, Table
from statreg._document.result import TableResult

FORMULAS = ["=1+1", "+A1", "-A1", "@SUM(A1)", "{=A1}", " =A1", "https://example.org"]


def saved(result, path):
    """Return the first sheet's rows, from a workbook or a CSV file."""
    result.save(path)
    if path.suffix == ".xlsx":
        return [list(row) for row in openpyxl.load_workbook(path).worksheets[0].values]
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize(
    ("name", "read"),
    [("a.csv", pd.read_csv), ("a.xlsx", partial(pd.read_excel, engine="openpyxl"))],
)
def test_a_result_saves_its_frame_at_full_precision(tmp_path, name, read):
    summary = sr.fit("mpg ~ wt + hp", sr.datasets.load("mtcars")).summary()
    summary.save(tmp_path / name)
    back = read(tmp_path / name, index_col=0)
    pd.testing.assert_frame_equal(back, summary.to_frame(), rtol=1e-13, atol=0, check_names=False)


def test_numbers_behind_cells_become_columns(tmp_path):
    table = Table(
        ("", "OR (CI)", "p"),
        (("White", "Reference", ""), ("Black", "2.33 (0.9 to 5.77)", "< 0.001")),
        ("left", "decimal", "decimal"),
        spans=(Span("Crude", 1, 2),),
        numbers=(
            Numbers(1, (nan, 2.3275), "OR"),
            Numbers(1, (nan, 0.9375), "low"),
            Numbers(1, (nan, 5.7675), "high"),
            Numbers(2, (nan, 1e-9)),
        ),
    )
    result = TableResult(pd.DataFrame({"unused": [1]}), [table])
    assert saved(result, tmp_path / "a.xlsx")[1:] == [
        [None, "OR", "low", "high", "p"],
        ["White", "Reference", None, None, None],
        ["Black", 2.3275, 0.9375, 5.7675, 1e-9],
    ]
    sheet = openpyxl.load_workbook(tmp_path / "a.xlsx").active
    assert str(sheet.merged_cells) == "B1:E1"
    looks = [cell.number_format for cell in sheet[4][1:]]
    assert looks == ["0.00", "0.0", "0.00", '[<0.001]"< 0.001";General']
    header, _, black = saved(result, tmp_path / "a.csv")
    assert (header[2], black[2]) == ("Crude: low", "0.9375")


def test_printed_numbers_are_numbers_and_identifiers_are_not(tmp_path):
    cells = {"-1,200.5": -1200.5, "(1.5)": 1.5, "3.2**": 3.2, "1.2e-05": 1.2e-5, "7": 7}
    cells |= {text: text for text in ("007", "12345678901234567", "< 2e-16", "1,2", "3 (50%)")}
    table = Table(("a", "b"), tuple(("1", text) for text in cells), ("left", "decimal"))
    rows = saved(TableResult(pd.DataFrame(), [table]), tmp_path / "a.xlsx")
    assert rows[1:] == [["1", value] for value in cells.values()]


def test_every_kind_of_value_saves(tmp_path):
    frame = pd.DataFrame({"x": [inf, nan], "ok": [True, False], "é": pd.array([1, None])})
    result = TableResult(frame, [])
    assert saved(result, tmp_path / "a.xlsx")[1:] == [["Inf", True, 1], [None, False, None]]
    assert saved(result, tmp_path / "a.csv")[1:] == [["inf", "True", "1"], ["", "False", ""]]
    assert (tmp_path / "a.csv").read_text("utf-8").startswith("\ufeff")


@pytest.mark.parametrize("text", FORMULAS)
def test_text_never_becomes_a_formula(tmp_path, text):
    spans = (Span(text, 0, 1),)
    table = Table((text, text), ((text, text),), ("left", "decimal"), text, (text,), spans=spans)
    frame = pd.DataFrame({text: [text]}, index=[text])
    for result in (TableResult(frame, [table, Paragraph(text)]), sr.report({text: frame}, frame)):
        result.save(tmp_path / "a.xlsx")
        book = openpyxl.load_workbook(tmp_path / "a.xlsx")
        cells = [cell for sheet in book for row in sheet for cell in row if cell.value]
        assert {cell.data_type for cell in cells} == {"s"}
        links = {(c.hyperlink.target, c.hyperlink.location) for c in cells if c.hyperlink}
        assert links <= {(None, "'Table 1'!A1")}  # from the text to the table's own sheet
        assert {text, f"Table 1. {text}"} & {cell.value for cell in cells}
        fields = [field.strip() for row in saved(result, tmp_path / "a.csv") for field in row]
        assert not [field for field in fields if field.startswith(tuple("=+-@"))]


def test_a_report_saves_every_table_and_its_text(tmp_path):
    frames = {"Doses: a/b": {"x": [1]}, "doses  a b": {"x": [2]}, "Long " * 9: {"x": [3]}}
    document = sr.report("Take care.", {name: pd.DataFrame(d) for name, d in frames.items()})
    rows = saved(document, tmp_path / "a.csv")
    assert [row for row in rows if row and row[0].isdigit()] == [["1"], ["2"], ["3"]]
    document.save(tmp_path / "a.xlsx")
    *tables, text = openpyxl.load_workbook(tmp_path / "a.xlsx")
    assert [sheet["A3"].value for sheet in tables] == [1, 2, 3]
    assert ("Take care.",) in text.values


def test_what_a_format_cannot_hold_names_one_that_can(tmp_path):
    long = TableResult(pd.DataFrame({"x": ["a" * 40_000]}), [])
    with pytest.raises(sr.StatregError, match=r"32,767 characters.*\.csv"):
        long.save(tmp_path / "a.xlsx")
    assert saved(long, tmp_path / "a.csv")[1] == ["a" * 40_000]
    words = sr.report("Only words.")
    with pytest.raises(sr.StatregError, match=r"no table.*\.txt"):
        words.save(tmp_path / "b.csv")
    words.save(tmp_path / "b.txt")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.csv", "b.txt"]


def test_a_reports_workbook_opens_with_its_text_and_links_to_its_tables(tmp_path):
    sr.report("Long. " * 60, {"Doses": pd.DataFrame({"x": [1]})}, title="T").save(
        tmp_path / "r.xlsx"
    )
    text = openpyxl.load_workbook(tmp_path / "r.xlsx").worksheets[0]
    assert [cell.hyperlink.location for cell in text["A"] if cell.hyperlink] == ["'Table 1'!A1"]
    assert text.row_dimensions[2].height >= 4 * 15
