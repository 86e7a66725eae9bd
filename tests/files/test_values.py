"""Numbers, dates, booleans and missing values in their many spellings."""

import csv
import warnings

import numpy as np
import pandas as pd
import pytest

import statreg as sr

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(params=[1, 150], ids=["short", "long"])
def column(request, read):
    def read_column(*cells, sep=",", **options):
        rows = "".join(f'a{sep}"{cell}"\n' for cell in cells) * request.param
        return read(f"g{sep}x\n{rows}", **options)["x"].iloc[: len(cells)]

    return read_column


@pytest.mark.parametrize("rows", [50, 3000])
@pytest.mark.parametrize(("sep", "decimal"), [(",", "."), (";", ",")])
def test_every_float_comes_back_exactly(read, rows, sep, decimal):
    random = np.random.default_rng(0)
    values = random.normal(size=(rows, 2)) * 10.0 ** random.integers(-300, 300, (rows, 2))
    text = pd.DataFrame(values, columns=["x", "y"]).to_csv(index=False, sep=sep, decimal=decimal)
    assert (read(text).to_numpy() == values).all()


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,200", "1,234,567"], [1200, 1234567]),
        (["1,200", "3.5"], [1200, 3.5]),
        (["1,200", "0,125"], [1.2, 0.125]),
        (["1.200", "3,5"], [1200, 3.5]),
        (["1.200", "3.500"], [1.2, 3.5]),
        (["12,34,567", "1"], [1234567, 1]),
        (["1'200.5", "−3"], [1200.5, -3]),
        (["1E3", "-Inf", ".5", "+2"], [1000, -np.inf, 0.5, 2]),
    ],
)
def test_numbers(column, cells, expected):
    assert column(*cells).tolist() == expected


@pytest.mark.parametrize(("mark", "sep"), [(",", ","), (",", ";"), (".", ";")])
def test_a_mark_before_three_digits_needs_an_option(column, mark, sep):
    cells = [f"1{mark}200", "15"]
    with pytest.raises(sr.DataError, match=f"'x'.*line 2.*thousands=\"{mark}\".*decimal="):
        column(*cells, sep=sep)
    assert column(*cells, sep=sep, thousands=mark).tolist() == [1200, 15]
    assert column(*cells, sep=sep, decimal=mark).tolist() == [1.2, 15]


def test_an_ambiguous_number_far_down_is_found(read):
    with pytest.raises(sr.DataError, match=r"'1\.200' on line 302"):
        read("x;y\n" + "1;2\n" * 300 + "1.200;3\n")


def test_another_column_can_show_the_decimal_comma(read):
    assert read("wt;mpg\n2,620;21,5\n")["wt"].tolist() == [2.62]
    with pytest.raises(sr.DataError, match="'price' is ambiguous"):
        read("price;mpg\n2.620;21,5\n")


def test_long_identifiers_stay_distinct(column):
    assert column(2**60 + 1, 2**60 + 2, "").dropna().tolist() == [2**60 + 1, 2**60 + 2]
    assert column(10**22 + 1, 10**22 + 2).nunique() == 2


@pytest.mark.parametrize("gap", ["", "NA", "na", "n/a", "NaN", "NULL", "#N/A", ".", "-", "?", ":"])
def test_missing_numbers(column, gap):
    np.testing.assert_array_equal(column("1.5", gap, "2"), [1.5, np.nan, 2])


def test_words_that_only_resemble_missing_values_are_levels(column):
    cells = ["None", "Na", "Nan", "-", "?", "Mild"]
    assert column(*cells).tolist() == cells


def test_booleans(column):
    assert column("T", "F").tolist() == [True, False]
    assert column("F", "F").tolist() == ["F", "F"]
    assert column("True", "NA", "FALSE").tolist() == [True, pd.NA, False]


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-01-31", "2024-02-03"],
        ["2024/1/31", "2024/2/3"],
        ["2024. 1. 31.", "2024년 2월 3일"],
        ["31/01/2024", "03/02/2024"],
        ["1/31/2024", "2/3/2024"],
        ["1/31/24", "2/3/24"],
        ["31.01.2024", "03.02.2024"],
        ["31 Jan 2024", "3 February 2024"],
        ["31-Jan-24", "03FEB2024"],
        ["January 31, 2024", "Feb. 3rd, 2024"],
        ["2024-01-31", "3 Feb 2024"],
    ],
)
def test_dates(column, cells):
    expected = [pd.Timestamp(2024, 1, 31), pd.Timestamp(2024, 2, 3), pd.NaT]
    assert column(*cells, "NA").tolist() == expected


def test_times(column):
    assert column("1/31/2024 12:05 AM", "1/31/2024 1:05:09 pm").tolist() == [
        pd.Timestamp("2024-01-31 00:05"),
        pd.Timestamp("2024-01-31 13:05:09"),
    ]
    zoned = column("2024-03-31T01:00:00+01:00", "2024-03-31 00:00:00 UTC")
    assert zoned.tolist() == [pd.Timestamp("2024-03-31", tz="UTC")] * 2


@pytest.mark.parametrize(
    ("cell", "day_first", "otherwise"),
    [("03/04/2024", "2024-04-03", "2024-03-04"), ("24.03.15", "2015-03-24", "2024-03-15")],
)
def test_an_ambiguous_date_needs_dayfirst(column, cell, day_first, otherwise):
    with pytest.raises(sr.DataError, match=f"'x'.*{day_first} or {otherwise}.*dayfirst=True"):
        column(cell)
    assert column(cell, dayfirst=True)[0] == pd.Timestamp(day_first)
    assert column(cell, dayfirst=False)[0] == pd.Timestamp(otherwise)


def test_a_short_year_in_the_future_is_reported(column):
    with pytest.warns(sr.StatregWarning, match="2068.*four digits"):
        column("1/31/68", "1/31/85")


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["12 kg", "13.5 kg", "9 kg"], "units, as in '12 kg' on line 2"),
        (["$1,200", "$950"], "units"),
        (["12%", "15%"], "units"),
        (["1", "2", "about 3"], "'about 3' on line 4"),
        (["1", "2", "None"], "'None' on line 4"),
        (["1", "2", "10²"], "'10²' on line 4"),
        (["1.5", "2,5"], "mixes decimal marks"),
        (["2024-01-31", "2024-02-30"], "'2024-02-30' on line 3"),
        (["31/01/2024", "01/31/2024"], "order of day and month"),
    ],
)
def test_a_column_that_must_stay_text_says_why(column, cells, cause):
    with pytest.warns(sr.StatregWarning, match=f"'x' was read as text.*{cause}"):
        assert column(*cells).tolist() == cells


@pytest.mark.parametrize("cells", [["1st", "2nd", "3rd"], ["1.2.10", "1.3.11"], ["1-5", "6-10"]])
def test_labels_made_of_digits_stay_text_without_a_warning(column, cells):
    assert column(*cells).tolist() == cells


def test_identifiers_are_tidied_like_other_text(column):
    assert column("u1", "u2").tolist() == ["u1", "u2"]
    assert column("u1", "u2 ", "NA").fillna("gap").tolist() == ["u1", "u2", "gap"]


@pytest.mark.parametrize("debit", ["(1,300.5)", "1,300.5-"])
def test_negatives_as_in_accounts(column, debit):
    with pytest.warns(sr.StatregWarning, match="on line 3, read as negative"):
        values = column("12", debit, "-", "0.5")
    np.testing.assert_array_equal(values, [12, -1300.5, np.nan, 0.5])


def test_brackets_are_no_minus_in_labels_or_beside_one(column):
    assert column("(1)", "(2)").tolist() == ["(1)", "(2)"]
    with pytest.warns(sr.StatregWarning, match="read as text"):
        assert column("1.5", "-2.5", "(0.3)")[2] == "(0.3)"


def test_time_stamps_of_online_forms(column):
    stamps = column("2024/03/01 1:05:33 PM GMT+1", "2024/03/02 12:05:33 AM GMT-5:30")
    assert (
        stamps.tolist() == pd.to_datetime(["2024-03-01 12:05:33Z", "2024-03-02 05:35:33Z"]).tolist()
    )


def test_text_keeps_a_column_as_it_is_written(column):
    assert column("007", "1.50", "TRUE", text=["x"]).tolist() == ["007", "1.50", "TRUE"]
    assert column("007", "NA", text="x").fillna("gap").tolist() == ["007", "gap"]
    with pytest.raises(sr.DataError, match=r"no column 'X'\. Did you mean 'x'"):
        column("007", text=["X"])


def test_na_takes_the_place_of_the_usual_list(column):
    assert column("NA", "EU", "", na=[""]).fillna("gap").tolist() == ["NA", "EU", "gap"]
    assert column("a", "", "none", na=["none"]).fillna("gap").tolist() == ["a", "", "gap"]
    with pytest.warns(sr.StatregWarning, match="'NA' on line 4"):
        column("1", "2", "NA", na=[""])


@pytest.mark.parametrize("other", ["1.5", "1,200.5"])
def test_na_finds_a_number_in_any_spelling_and_an_empty_cell_among_numbers(column, other):
    assert column("-99", "-99.0", "", other, na=[-99]).isna().tolist() == [True, True, True, False]


@pytest.mark.parametrize("last", ["NA", " u1 ", "e\u0301", "2024-02-30", "3 Feb 2024", "."])
@pytest.mark.parametrize("kind", ["identifiers", "stamps", "numbers"])
def test_the_last_of_many_different_cells_is_read_like_the_last_of_few(read, kind, last):
    stamps = pd.date_range("2024-01-01", periods=2500, freq="h").astype(str).tolist()
    others = [f"Zoë {at}" if kind == "identifiers" else str(at / 7) for at in range(2500)]
    cells = stamps if kind == "stamps" else others
    warnings.filterwarnings("ignore", ".*read as text")
    few, many = (read("x,y\n\n" + ",1\n".join([*some, last, ""])) for some in (cells[-9:], cells))
    pd.testing.assert_frame_equal(many.tail(10).reset_index(drop=True), few)


def test_a_cell_may_be_very_long(read):
    limit = csv.field_size_limit()
    assert len(read(f'x,outline\n1,"{"0 1, " * 50_000}2"\n')["outline"][0]) == 250_001
    assert csv.field_size_limit() == limit < 250_000


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["$1,200.50", "-$3", "$-4", "950", "$ 2"], [1200.5, -3, -4, 950, 2]),
        (["($1,200.50)", "$(3)", "$4"], [-1200.5, -3, 4]),
        (["1.200,50 €", "-3 €"], [1200.5, -3]),
        (["EUR 5", "EUR 6.5"], [5, 6.5]),
        (["0.7%", "15 %", "0", "-1e1%"], [0.007, 0.15, 0, -0.1]),
        (["12 kg", "1e3kg"], [12, 1000]),
        (["1", "2"], [1, 2]),
    ],
)
def test_numbers_reads_past_a_unit(column, cells, expected):
    assert column(*cells, "-", numbers=["x"]).fillna(99).tolist() == [*expected, 99]


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["$5", "€5"], "mixes units, as in '\\$5' on line 2 and '€5' on line 3"),
        (["15%", "5"], "mixes units"),
        (["1.2k", "950"], "mixes units"),
        (["$1.2M", "$950"], "mixes units"),
        (["$5", "free"], "'free' on line 3"),
        (["1.5 kg", "2,5 kg"], "decimal marks"),
        (["$1,200", "$950"], "ambiguous"),
    ],
)
def test_numbers_refuses_what_it_would_have_to_guess(column, cells, cause):
    with pytest.raises(sr.DataError, match=cause):
        column(*cells, numbers=["x"])


def test_dates_reads_day_numbers(column):
    found = column("45322", "45322.354166666664", "20240201", "2024-02-02", dates=["x"])
    shown = ["01-31 00:00", "01-31 08:30", "02-01 00:00", "02-02 00:00"]
    assert found.tolist() == [pd.Timestamp(f"2024-{own}") for own in shown]
    with pytest.raises(sr.DataError, match=r"cannot be read as dates.*'7' on line 3"):
        column("45322", "7", dates=["x"])


def test_day_numbers_are_noticed_by_their_pattern(read):
    def rows(name, values):
        return read(f"{name},y\n" + "".join(f"{value},1\n" for value in values))

    with pytest.warns(sr.StatregWarning, match="45322, which may be the date 2024-01-31"):
        rows("Arrival", [*range(45322, 45352)] * 2)
    rows("Invoice", range(45322, 45382))
    rows("Salary", [*range(41000, 49000, 100)] * 2)
    rows("Sales to date", [45322, 31000])


def test_a_column_has_one_type(column):
    with pytest.raises(sr.StatregError, match="only one of"):
        column("1", text=["x"], numbers=["x"])
