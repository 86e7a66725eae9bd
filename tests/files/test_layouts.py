"""However a table is laid out in a text file, it reads as the same frame."""

import re
import unicodedata

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import statreg as sr

pytestmark = pytest.mark.filterwarnings("error")

HEADER = "id,name,day,smoker,größe,income\n"
ROWS = """\
1,José,2024-01-15,true,172.5,1200.5
2,None,2024-02-03,false,165.125,45000
3,Zoë,2024-03-22,true,180.75,
4,,2024-04-09,false,158.2,1234567.25
"""
CLEAN = pd.DataFrame(
    {
        "id": [1, 2, 3, 4],
        "name": ["José", "None", "Zoë", np.nan],
        "day": pd.to_datetime(["2024-01-15", "2024-02-03", "2024-03-22", "2024-04-09"]),
        "smoker": [True, False, True, False],
        "größe": [172.5, 165.125, 180.75, 158.2],
        "income": [1200.5, 45000, np.nan, 1234567.25],
    }
)


def european(text):
    return text.replace(",", ";").replace(".", ",")


VARIANTS = {
    "clean": lambda text: text,
    "semicolons": lambda text: text.replace(",", ";"),
    "tabs": lambda text: text.replace(",", "\t"),
    "bars": lambda text: text.replace(",", "|"),
    "decimal commas": european,
    "quoted decimal commas": lambda text: re.sub(r"(\d+)\.(\d+)", r'"\1,\2"', text),
    "thousands commas": lambda text: text.replace("1234567.25", '"1,234,567.25"'),
    "thousands points": lambda text: european(text).replace("45000", "45.000"),
    "thousands spaces": lambda text: european(text).replace("45000", "45\xa0000"),
    "byte-order mark": lambda text: "\ufeff" + text.replace("id", '"id"'),
    "windows line ends": lambda text: text.replace("\n", "\r\n"),
    "old mac line ends": lambda text: text.replace("\n", "\r"),
    "mixed line ends": lambda text: text.replace("5\n", "5\r\n"),
    "no last line end": str.rstrip,
    "spaces": lambda text: text.replace(",", " , ").replace("\n", " \n"),
    "all quoted": lambda text: re.sub(r"[^,\n]+", r'"\g<0>"', text).replace(",", ", "),
    "empty rows": lambda text: "\n" + text.replace("\n3,", "\n\n  \n3,") + "\n\n",
    "trailing separator": lambda text: text.replace("\n", ",\n"),
    "trailing separator on rows": lambda text: re.sub(r"(?<!income)\n", ",\n", text),
    "trailing separator on the last row": lambda text: text.rstrip() + ",\n",
    "title": lambda text: "Survey, spring 2024\n" + text,
    "padded title": lambda text: "Survey,,,,,\n,,,,,\n" + text,
    "title over semicolons": lambda text: "Survey, spring, 2024\n\n" + european(text),
    "comments": lambda text: "# by: us\n# a, b, c, d, e, f, g\n" + text,
    "export details": lambda text: "Exported,2024-05-01\nRows,4\n" + text,
    "separator line": lambda text: "sep=;\n" + text.replace(",", ";"),
    "joined files": lambda text: text.replace("\n3,", "\n" + HEADER + "3,", 1),
    "boolean case": lambda text: text.replace("true", "TRUE").replace("false", "fAlse"),
    "decomposed accents": lambda text: unicodedata.normalize("NFD", text),
    "missing as NA": lambda text: text.replace(",\n", ",NA\n").replace(",,", ",N/A,"),
    "missing as a point": lambda text: text.replace(",\n", ",.\n"),
    "spreadsheet error": lambda text: text.replace(",\n", ",#DIV/0!\n"),
    "full-width digits": lambda text: text.replace("172.5", "１７２．５"),
}


# Only the first rows show the layout, so every case is read both short and long.
@pytest.fixture(params=[1, 80], ids=["short", "long"])
def repeats(request):
    return request.param


@pytest.mark.parametrize("variant", VARIANTS)
def test_reads_as_the_clean_file(read, variant, repeats):
    frame = read(VARIANTS[variant](HEADER + ROWS * repeats))
    assert_frame_equal(frame, pd.concat([CLEAN] * repeats, ignore_index=True), check_exact=True)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("172.5", " 172.5 "),
        ("172.5", "１７２．５"),
        ("1200.5", '"1,200.5"'),
        (",\n", ",-\n"),
        ("\n3,", "\n\n3,"),
        ("\n3,", "\n" + HEADER + "3,"),
    ],
)
def test_an_oddity_far_down_is_handled_like_an_early_one(read, old, new):
    frame = read(HEADER + ROWS * 79 + ROWS.replace(old, new))
    assert_frame_equal(frame, pd.concat([CLEAN] * 80, ignore_index=True), check_exact=True)


@pytest.mark.parametrize("sep", [",", "\t", " ", ";"])
@pytest.mark.parametrize("name", ["mtcars", "penguins"])
def test_header_one_short_as_r_writes_it(read, name, sep):
    data = sr.datasets.load(name)
    frame = read(data.to_csv(sep=sep, index_label=False, na_rep="NA"))
    assert_frame_equal(frame, data, check_dtype=False, check_categorical=False)


def test_labels_of_repeated_rows_stay_apart(read):
    with pytest.warns(sr.StatregWarning, match="first column labels the rows"):
        frame = read('"V1" "y"\n"1" 5 2\n"1.1" 6 2\n"1.10" 7 2\n')
    assert frame["V1"].to_dict() == {"1": 5, "1.1": 6, "1.10": 7}


def test_unnamed_first_column_labels_the_rows(read):
    cars = sr.datasets.load("mtcars")
    assert_frame_equal(read(cars.to_csv()), cars)
    assert_frame_equal(read(cars[["wt"]].to_csv()), cars[["wt"]])


def test_other_unnamed_and_repeated_names_lose_nothing(read):
    frame = read(",x,,x\na,1,2,3\na,4,5,6\n")
    assert list(frame.columns) == ["V1", "x", "V3", "x"]
    assert frame.iloc[1].tolist() == ["a", 4, 5, 6]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x\n1,5\n2,25\n3\n", {"x": [1.5, 2.25, 3]}),
        ("city\nNew York\nSan José\n", {"city": ["New York", "San José"]}),
        ("Title\nx,y\n1,2\n3,4\n", {"x": [1, 3], "y": [2, 4]}),
        ("mass, kg;size, m\n1,5;2,5\n", {"mass, kg": [1.5], "size, m": [2.5]}),
        ("id,tags\n1,a;b\n2,c;d\n", {"id": [1, 2], "tags": ["a;b", "c;d"]}),
        ("land,2019,2020\nA,1,2\n", {"land": ["A"], "2019": [1], "2020": [2]}),
        ("Title\nland,2019,2020\nA,1,2\n", {"land": ["A"], "2019": [1], "2020": [2]}),
        ("#,x\n1,2\n", {"#": [1], "x": [2]}),
        ("a,b\nu,v\nw,z\n", {"a": ["u", "w"], "b": ["v", "z"]}),
        ("a,b,c\n1,,\n2,,\n3,4,5\n", {"a": [1, 2, 3], "b": [None, None, 4], "c": [None, None, 5]}),
        ('a,b\n1,"two\nlines"\n', {"a": [1], "b": ["two\nlines"]}),
        ("Trial 7\nx; y\n1; 2\n3; 4\n", {"x": [1, 3], "y": [2, 4]}),
        ("name\nAnn\nLee, Bo\n", {"name": ["Ann", "Lee, Bo"]}),
        (',"a,",b\n0,1,u\n1,2,"v"\n2,3,w\n', {"a,": [1, 2, 3], "b": ["u", "v", "w"]}),
        ('"a", "b,"\n1, u\n2, "v"\n3, w\n', {"a": [1, 2, 3], "b,": ["u", "v", "w"]}),
        ('5" x,"a\nb"\n1,2\n3,4\n', {'5" x': [1, 3], "a\nb": [2, 4]}),
        ("x  y\n1   2\n 3 4\n", {"x": [1, 3], "y": [2, 4]}),
    ],
)
def test_small_tables_that_invite_a_wrong_guess(read, text, expected):
    assert_frame_equal(read(text), pd.DataFrame(expected))


def test_a_row_of_missing_values_is_still_a_row(read, repeats):
    assert len(read("x,y\n" + "1,2\nNA,NA\n\n3,4\n" * repeats)) == 3 * repeats
    assert (
        read("x\n" + '1\n""\n3\n' * repeats)["x"].isna().tolist() == [False, True, False] * repeats
    )


def test_rows_of_bare_separators_are_left_out_and_counted(read, repeats):
    text = HEADER + ROWS * repeats
    with pytest.warns(sr.StatregWarning, match=f"{repeats + 2} rows without any value.* line 4"):
        frame = read(text.replace("\n3,", "\n,,,,,\n3,") + ",,,,,\n,,\n")
    assert_frame_equal(frame, read(text))


def test_an_empty_line_in_a_single_column_is_counted(read):
    with pytest.warns(sr.StatregWarning, match="1 row without any value.* line 3"):
        assert read("x\n1\n\n3\n\n")["x"].tolist() == [1, 3]


def test_rows_that_equal_the_names_can_be_data(read, repeats):
    assert len(read("male,smoker\n" + "male,smoker\nmale,no\nfemale,no\n" * repeats)) == 3 * repeats
    with pytest.warns(sr.StatregWarning, match="names again on line 2 and 4"):
        assert len(read("male,smoker\nmale,smoker\nfemale,no\nmale,smoker\n")) == 3


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("id,arm,cured,,\nA1,a,yes,,ask\nA2,b,no,,ok\nA3,b,yes,,ok\n", "id arm cured V5"),
        ("id,arm,\nA1,a,\nA2,b,ok\nA3,b,ok\n", "id arm V3"),
        ("id,x,,\nA1,1,,ask\nA2,2,,ok\nA3,3,,ok\n", "id x V4"),
        ("#id,arm\nA1,a\nA2,b\nA3,a\n", "#id arm"),
        ("#id,x,y\nA1,5,\nA2,6,1\nA3,7,1\n", "#id x y"),
        ("#id,x\n#1,5\nA2,6\nA3,7\n", "#id x"),
        ("#id,x\n#1,5\n#2,6\n#3,7\n", "#id x"),
        ("# by us\n#id,x\nA1,5\nA2,6\nA3,7\n", "#id x"),
        ("# by us\nid,arm\nA1,a\nA2,b\nA3,a\n", "id arm"),
        ("Trial\nid,arm,cured\nA1,a,no\nA2,b,no\nA3,a,yes\n", "id arm cured"),
    ],
)
def test_no_row_of_data_becomes_the_names(read, text, names):
    frame = read(text)
    assert (list(frame.columns), len(frame)) == (names.split(), 3)


@pytest.mark.parametrize(
    "text",
    [
        "id,conc\nA,<0.5\nB,1.2\nC,1.5\n",
        "id,lead,zinc\nA,<0.5,<0.1\nB,1.2,3\nC,1.5,4\n",
        "name,score\na,absent\nb,3\n",
        "name,first,second\na,absent,absent\nb,3,4\n",
    ],
)
def test_a_word_in_the_first_row_is_no_header(read, text):
    with pytest.warns(sr.StatregWarning, match="was read as text.* on line 2"):
        assert len(read(text)) == text.count("\n") - 1


def test_a_last_row_with_only_an_identifier_is_no_remark(read, repeats):
    with pytest.warns(sr.StatregWarning, match="'id' was read as text.*'A4'"):
        assert (
            read("id,x,y\n" + "1,2,3\n2,4,5\n3,6,7\n" * repeats + "A4,,\n")["id"].iloc[-1] == "A4"
        )


def test_sums_in_the_last_row_are_reported_unless_they_are_chance(read):
    counts = pd.DataFrame(np.random.default_rng(0).poisson(0.1, (20, 2000))).add_prefix("x")
    assert ((counts[:19].sum() == counts.iloc[19]) & (counts.iloc[19] > 0)).sum() > 2
    assert_frame_equal(read(counts.to_csv(index=False)), counts)
    counts.loc[20] = counts.sum()
    with pytest.warns(sr.StatregWarning, match="sums of the rows above on line 22"):
        read(counts.to_csv(index=False))


def test_a_short_row_is_not_hidden_by_a_quoted_separator(read, repeats):
    with pytest.warns(sr.StatregWarning, match="1 row with fewer cells"):
        read("name,x\n" + "Bo,1\n" * repeats + '"Lee, Ann",2\nCy\nDi,4\n')


@pytest.mark.parametrize("sep", ["§", "^", "\\", "."])
def test_any_character_can_be_the_separator(read, sep):
    frame = read(f'a{sep}b\n1{sep}"u{sep}v"\n', sep=sep)
    assert frame.to_dict("list") == {"a": [1], "b": [f"u{sep}v"]}


def test_header_alone_gives_no_rows(read):
    assert read(HEADER).shape == (0, 6)


def test_row_of_units_needs_skip(read, repeats):
    text = HEADER + ",,,,cm,EUR\n" + ROWS * repeats
    with pytest.raises(sr.DataError, match=r"two header rows.*'größe'.*'cm'.*skip=\[2\]"):
        read(text)
    assert_frame_equal(read(text, skip=[2]), read(HEADER + ROWS * repeats))


def test_row_of_units_for_one_column_of_many_needs_skip(read):
    with pytest.raises(sr.DataError, match=r"two header rows.*skip=\[2\]"):
        read("id,price,share,area\n,$,-,\n1,12.5,0.2,54\n2,23.1,0.3,80\n3,9.8,0.5,41\n")


@pytest.mark.parametrize("groups", ["Who,,,,Size,\n", "Who,,Size,,,\n", "a,a,a,a,b,b\n"])
def test_row_of_group_names_needs_skip(read, groups):
    with pytest.raises(sr.DataError, match=r"two header rows.*skip=1 "):
        read(groups + HEADER + ROWS)
    assert_frame_equal(read(groups + HEADER + ROWS, skip=1), CLEAN)


def test_skip_can_declare_a_wordy_first_row_to_be_data(read):
    with pytest.warns(sr.StatregWarning, match="'control' on line 2"):
        frame = read("dose,who\ncontrol,a\n1,b\n2,c\n", skip=0)
    assert frame["dose"].tolist() == ["control", "1", "2"]


def test_totals_are_left_out(read, repeats):
    total = f"Total,,,,{676.575 * repeats:.2f},\n"
    with pytest.warns(sr.StatregWarning, match=f"totals on line {4 * repeats + 2}"):
        frame = read(HEADER + ROWS * repeats + total)
    assert_frame_equal(frame, read(HEADER + ROWS * repeats))


def test_a_label_without_sums_is_kept_with_a_warning(read):
    with pytest.warns(sr.StatregWarning, match=r"labelled 'Total'.*skip=\[4\]"):
        assert len(read("firm,sales\nShell,3\nBP,4\nTotal,2\n")) == 3


def test_remarks_below_the_table_are_left_out(read, repeats):
    with pytest.warns(sr.StatregWarning, match="'Source: us'"):
        frame = read(HEADER + ROWS * repeats + "\nSource: us\nAll rights reserved,,,,,\n")
    assert_frame_equal(frame, read(HEADER + ROWS * repeats))


def test_a_row_with_too_many_cells_is_refused(read, repeats):
    with pytest.raises(sr.DataError, match=f"Line {4 * repeats + 2} .* has 7 cells"):
        read(HEADER + ROWS * repeats + "5,Lee, Ann,2024-01-01,true,1,2\n")


@pytest.mark.parametrize("text", ["x,y\n1,5,2,5\n3,5,4,5\n", "x,y\n1,5,2\n1,7,3\n"])
def test_unquoted_decimal_commas_between_commas_are_refused(read, text):
    with pytest.raises(sr.DataError, match=r"Line 2 .* names 2 columns"):
        read(text)


def test_a_row_cut_short_is_reported(read, repeats):
    with pytest.warns(sr.StatregWarning, match=f"fewer cells.*line {4 * repeats + 2}"):
        read(HEADER + ROWS * repeats + "5,Ann,2024-01-01,true,17")


def test_stray_quotation_marks_are_reported(read, repeats):
    with pytest.raises(sr.DataError, match=f"line {4 * repeats + 2} .* quotation mark"):
        read(HEADER + ROWS * repeats + '5,"Ann,2024-01-01,true,1,2\n' + ROWS)
    with pytest.warns(sr.StatregWarning, match="line 2 .* whole rows"):
        read('x,y,z\n1,",2\n3,",4\n' + "5,a,6\n" * 4 * repeats)


def test_a_file_without_names_is_reported(read):
    with pytest.warns(sr.StatregWarning, match="looks like data"):
        read("5.1,3.5,setosa\n4.9,3.0,setosa\n")


@pytest.mark.parametrize("remark", ["Source: us\n", "\nSource: us,,\nMay 2024 edition,,\n"])
def test_remarks_below_a_column_of_words_are_left_out(read, repeats, remark):
    text = "name,n,x\n" + "Ann,1,2.5\nBo,2,3.5\nCy,3,4\n" * repeats
    with pytest.warns(sr.StatregWarning, match="'Source: us'"):
        assert_frame_equal(read(text + remark), read(text))
    assert read(text + "Di,,\n")["name"].iloc[-1] == "Di"


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("top", ["\n\n", '"Two\nlines"\n', 'A 5" disk\n'])
def test_what_stands_above_the_names_costs_no_row(read, top, end):
    frame = read((top + HEADER + ROWS * 80).replace("\n", end))
    assert frame["id"].tolist() == [1, 2, 3, 4] * 80


@pytest.mark.parametrize("above", [5, 300])
def test_a_surplus_cell_is_refused_even_if_it_is_missing(read, above):
    with pytest.raises(sr.DataError, match=f"Line {above + 2} .* has 3 cells"):
        read("x,y\n" + "1,2\n" * above + "1,5,NA\n" + "1,2\n" * 300)


@pytest.mark.parametrize("name", ["weight;kg", "weight; kg", "weight|kg"])
def test_a_lone_name_with_a_separator_keeps_its_decimal_commas(read, name):
    assert read(f"{name}\n61,5\n72,25\n").to_dict("list") == {name: [61.5, 72.25]}


def test_one_unit_among_dashes_is_a_second_header(read):
    with pytest.raises(sr.DataError, match="two header rows"):
        read("id,weight,g\n-,kg,-\n1,2,a\n2,4,b\n")


def test_a_total_of_money_is_left_out(read):
    with pytest.warns(sr.StatregWarning, match="totals on line 4"):
        frame = read("shop,sales\nA,$1.50\nB,$2.25\nTotal,$3.75\n", numbers=["sales"])
    assert frame["sales"].tolist() == [1.5, 2.25]


@pytest.mark.parametrize("label", ["{} Total", "Subtotal", "Total {}"])
def test_subtotals_are_left_out(read, repeats, label):
    parts = [f"{x},1\n{x},2\n" * repeats + f"{label.format(x)},{3 * repeats}\n" for x in "NS"]
    with pytest.warns(sr.StatregWarning) as caught:
        frame = read("region,x\n" + "".join(parts) + f"Grand Total,{6 * repeats}\n")
    assert frame["x"].tolist() == [1, 2] * 2 * repeats
    assert f"subtotals on lines {2 * repeats + 2} and" in str(caught[0].message)
    assert "has totals" in str(caught[1].message)


def test_rows_that_only_resemble_subtotals_stay(read):
    sales = "Crest,1\nColgate Total,1\nOral B,3\nColgate Total,3\nAim,1\n"
    assert len(read("product,units\n" + sales)) == 5
    assert len(read("test,x\nLDL,1\nHDL,2\nTotal fat,7\nLDL,2\nHDL,2\nTotal fat,5\n")) == 6


@pytest.mark.parametrize(
    ("rows", "lines"),
    [
        ("F,1 M,2 Total,3 F,2 M,2 Total,4", [4, 7]),
        ("HDL,1 LDL,2 Total_fat,3 HDL,2 LDL,2 Total_fat,4", [4, 7]),
        ("N,1 N,2 N_Total,3 S,4 S,6 S_Total,9", [4, 7]),
        ("N_Total,3 N,1 N,2 S_Total,10 S,4 S,6", [2, 5]),
        ("Total,9 a,1 b,2 c,6", [2]),
        ("a,1 b,2 c,4 Total_March,7", [5]),
    ],
)
def test_totals_that_may_be_data_are_kept_with_a_warning(read, rows, lines):
    text = "label,x\n" + rows.replace(" ", "\n").replace("_", " ")
    with pytest.warns(sr.StatregWarning, match="kept as data") as caught:
        assert len(read(text)) == len(rows.split())
    assert f"skip={lines}" in str(caught[0].message)
    assert not read(text, skip=lines)["label"].str.contains("Total").any()


def test_subtotals_of_two_tiers_are_left_out(read):
    north = "N,a,1\nN,a,2\n,a Total,3\nN,b,4\n,b Total,4\nN Total,,7\n"
    south = "S,a,4\nS,a,6\n,a Total,10\nS Total,,10\n"
    with pytest.warns(sr.StatregWarning, match="totals on line"):
        frame = read(f"region,shop,x\n{north}{south}Grand Total,,17\n")
    assert frame["x"].tolist() == [1, 2, 4, 4, 6]


def test_a_sheet_with_a_margin_saved_as_it_is_shown(read):
    text = """,City,Sales
,Austin," $1,500 "
,Austin, $  -   
,Austin, $   700 
,Austin Total," $2,200 "
,Waco, $(50)
,Waco, $150 
,Waco Total, $100 
,Grand Total," $2,300 "
,,
,* preliminary,
"""  # noqa: W291
    with pytest.warns(sr.StatregWarning, match="left out"):
        frame = read(text, numbers=["Sales"], thousands=",")
    assert frame["Sales"].tolist() == [1500, 0, 700, -50, 150]


@pytest.mark.parametrize("rows", ["1.200 €\t3\n950 €\t4", "1.200\t12,50 €\n950\t3,20 €"])
def test_a_point_before_three_digits_is_in_doubt_among_money(read, rows):
    with pytest.raises(sr.DataError, match=r"can be 1200 or 1\.2"):
        read("a\tb\n" + rows, numbers=["a", "b"])
    assert read("a\tb\n" + rows, numbers=["a", "b"], thousands=".")["a"].tolist() == [1200, 950]
