"""Each file format, and what is said about a file that cannot be read."""

import datetime as dt
import re
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import statreg as sr

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

FROM_R = Path(__file__).with_name("from_r")
PENGUINS = sr.datasets.load("penguins").reset_index(drop=True)


def assert_penguins(frame):
    assert_frame_equal(frame, PENGUINS, check_dtype=False, check_categorical=False, rtol=0, atol=0)


@pytest.mark.parametrize("name", ["a.csv.gz", "a.tsv.bz2", "a.txt.xz", "a.zip", "A.CSV", "a"])
def test_text_files(tmp_path, name):
    PENGUINS.to_csv(tmp_path / name, index=False)
    assert_penguins(sr.read_table(tmp_path / name))


@pytest.mark.parametrize("encoding", ["cp949", "utf-16"])
@pytest.mark.parametrize("rows", [1, 300])
def test_other_encodings_are_never_guessed(tmp_path, encoding, rows):
    path = tmp_path / "a.csv"
    path.write_text("x,y\n" + "a,1\n" * rows + "몸무게,2\n", encoding=encoding)
    with pytest.raises(sr.DataError, match=r"not utf-8 text.*cp1252.*cp949"):
        sr.read_table(path)
    assert sr.read_table(path, encoding=encoding).iloc[-1].tolist() == ["몸무게", 2]


@pytest.mark.parametrize("kind", ["parquet", "feather"])
def test_arrow_files(tmp_path, kind):
    pytest.importorskip("pyarrow")
    getattr(PENGUINS, f"to_{kind}")(tmp_path / f"a.{kind}")
    assert_frame_equal(sr.read_table(tmp_path / f"a.{kind}"), PENGUINS)


@pytest.fixture
def workbook(tmp_path):
    pytest.importorskip("python_calamine")
    openpyxl = pytest.importorskip("openpyxl")

    def save(**sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "a.xlsx")
        return tmp_path / "a.xlsx"

    return save


def test_spreadsheet_with_a_title_a_margin_and_typed_in_text(workbook):
    rows = [
        [None, "Survey"],
        [],
        [None, " x ", "day", "ok", "n", 2024],
        [None, 1.234, dt.date(2024, 3, 4), True, 1, "1,5"],
        [],
        [None, "n/a", dt.datetime(2024, 3, 5, 6, 7), "false", "2", "2,5"],
    ]
    frame = sr.read_table(workbook(data=rows))
    assert list(frame.columns) == ["x", "day", "ok", "n", "2024"]
    assert frame.iloc[0].tolist() == [1.234, pd.Timestamp("2024-03-04"), True, 1, 1.5]
    assert frame.iloc[1, 1:].tolist() == [pd.Timestamp("2024-03-05 06:07"), False, 2, 2.5]
    assert np.isnan(frame["x"][1])


def test_stored_numbers_ignore_the_marks_of_text_cells(workbook):
    path = workbook(data=[["x", "y"], [1.234, "1.200"], [2.345, "3,5"]])
    for options in [{}, {"decimal": ","}]:
        assert sr.read_table(path, **options).to_numpy().tolist() == [[1.234, 1200], [2.345, 3.5]]


def test_text_cells_show_the_decimal_comma_to_other_text_cells(workbook):
    rows = [["x", "n"], ["172,5", "1.200"], [1.234, 5]]
    with pytest.raises(sr.DataError, match="'n' is ambiguous"):
        sr.read_table(workbook(data=rows))
    rows[1][1] = "1,200"
    assert sr.read_table(workbook(data=rows)).to_numpy().tolist() == [[172.5, 1.2], [1.234, 5]]


def test_a_text_cell_with_leading_zeros_keeps_its_column_text(workbook):
    path = workbook(data=[["id", "n", "land"], ["00001", "1", "NA"], [12345, "2", "EU"]])
    expected = {"id": ["00001", "12345"], "n": [1, 2], "land": ["NA", "EU"]}
    assert sr.read_table(path, na=[""]).to_dict("list") == expected
    assert sr.read_table(path, text=["n"])["n"].tolist() == ["1", "2"]


def test_choice_of_sheet(workbook):
    path = workbook(blank=[], one=[["x"], [1]], two=[["x"], [2]])
    with pytest.warns(sr.StatregWarning, match="'one'.*not 'two'"):
        assert sr.read_table(path)["x"][0] == 1
    assert sr.read_table(path, sheet="two")["x"][0] == 2
    assert sr.read_table(path, sheet=1)["x"][0] == 1
    with pytest.raises(sr.DataError, match="Did you mean 'two'"):
        sr.read_table(path, sheet="Two")


@pytest.mark.parametrize("kind", ["dta", "sav"])
def test_labelled_codes_become_unordered_factors(tmp_path, kind):
    readstat = pytest.importorskip("pyreadstat")
    data = pd.DataFrame({"g": [2, 1, np.nan], "age": [30.5, 99, 41], "word": ["é", "", "b"]})
    data["day"] = dt.date(2024, 3, 4)
    labels = {"g": {1: "zero", 2: "all"}, "age": {99: "refused"}}
    path = tmp_path / f"a.{kind}"
    getattr(readstat, f"write_{kind}")(data, str(path), variable_value_labels=labels)
    with pytest.warns(sr.StatregWarning, match=r"'age' was kept as codes.*\(refused\)"):
        frame = sr.read_table(path)
    assert frame["g"].dtype == pd.CategoricalDtype(["zero", "all"], ordered=False)
    assert frame["g"].cat.codes.tolist() == [1, 0, -1]
    assert frame["age"].tolist() == [30.5, 99, 41]
    assert sr.fit("age ~ 1", frame, subset="age != 99").coef.iloc[0] == pytest.approx(35.75)
    assert frame["word"].isna().tolist() == [False, True, False]
    assert frame["day"].tolist() == [pd.Timestamp("2024-03-04")] * 3


@pytest.mark.parametrize("name", ["typed.rds", "typed.RData"])
def test_files_saved_by_r(name):
    pytest.importorskip("rdata")
    frame = sr.read_table(FROM_R / name)
    assert frame.loc[3].tolist() == [
        *[1 / 3, 3, False, "None", "a", "low"],
        pd.Timestamp("1960-05-06"),
        pd.Timestamp("2020-01-01", tz="Asia/Seoul"),
    ]
    assert frame.loc[2].drop("rank").isna().all()
    assert frame.loc[1, "word"] == "é"
    assert list(frame["group"].cat.categories) == ["z", "a"]
    assert frame["rank"].cat.ordered


def test_one_of_several_data_frames_is_read_once_it_is_saved_alone():
    pytest.importorskip("rdata")
    with pytest.raises(sr.DataError, match=r"data frames d and typed.*saveRDS"):
        sr.read_table(FROM_R / "two.RData")
    assert sr.read_table(FROM_R / "typed.rds").shape == (3, 8)


def test_columns_of_rs_other_classes_have_rs_values():
    pytest.importorskip("rdata")
    frame = sr.read_table(FROM_R / "odd.rds")
    assert list(frame.index) == ["a", "b", "c"]
    times = [
        pd.Timestamp(t, tz="Europe/Berlin") for t in ("2023-10-29 01:30:15", "2024-07-01 12:00")
    ]
    assert [
        (name, cells.to_numpy(object, na_value="gap").tolist()) for name, cells in frame.items()
    ] == [
        ("id", [1, 2, 3]),
        ("id", [7, 8, "gap"]),
        ("series", [5, 6, 7]),
        ("scaled", [-1, 0, 1]),
        ("asked", ["no", "NA", "yes"]),
        ("clock", [times[0], "gap", times[1]]),
        ("long", [2**53 + 1, "gap", -2]),
        ("pay", [10, "gap", "gap"]),
        ("agrees", ["Yes", "gap", "No"]),
        ("as_is", ["u", "gap", "w"]),
    ]
    assert frame.attrs == {"labels": {"id": "Number of the case", "pay": "Pay by the hour"}}
    with np.errstate(all="raise"):  # R's own NA would be an invalid number
        frame.iloc[:, 1].to_numpy() + 1


def test_what_is_lost_of_an_r_column_is_said():
    pytest.importorskip("rdata")
    with pytest.warns(sr.StatregWarning) as said:
        frame = sr.read_table(FROM_R / "lossy.rds")
    causes = ["'arm'.*contrasts=", "'wait'.*difftime", "'both'.*matrix.*do.call", "'items'.*list"]
    for warning, cause in zip(said, causes, strict=True):
        assert re.search(cause, str(warning.message))
    assert frame["wait"].tolist() == [1, 2, 3, 4]
    assert not frame.attrs
    # The remedies: R's coefficients under the factor's own contrasts, and the spread matrix.
    assert sr.fit("y ~ arm", frame, contrasts={"arm": "sum"}).coef.round(9).tolist() == [4, -1.5]
    assert sr.read_table(FROM_R / "spread.rds")["both.high"].tolist() == [5, 6, 7, 8]


@pytest.mark.parametrize("name", ["survey.sas7bdat.xz", "survey.xpt", "survey.dta"])
def test_sas_and_stata_files_with_their_labels(name):
    pytest.importorskip("pyreadstat")
    frame = sr.read_table(FROM_R / name)
    assert frame.iloc[2, :3].tolist() == [41, "b", pd.Timestamp("2024-03-04")]
    assert frame.iloc[1, :2].isna().all()
    assert frame.attrs == {"labels": {"age": "Age in years"}}


def test_a_labelled_missing_value_of_stata_is_no_level():
    pytest.importorskip("pyreadstat")
    agrees = sr.read_table(FROM_R / "survey.dta")["agrees"]
    assert (list(agrees.cat.categories), list(agrees.cat.codes)) == (["No", "Yes"], [1, -1, 0])


@pytest.mark.parametrize("kind", ["sav", "por"])
def test_spss_files_with_and_without_labels(tmp_path, kind):
    write = getattr(pytest.importorskip("pyreadstat"), f"write_{kind}")
    data, path = pd.DataFrame({"AGE": [30.5, 41.0], "N": [1.0, 2.0]}), tmp_path / f"a.{kind}"
    write(data, str(path), column_labels={"AGE": "Age in years"})
    assert_frame_equal(frame := sr.read_table(path), data)
    assert frame.attrs == {"labels": {"AGE": "Age in years"}}
    write(data, str(path))
    assert not sr.read_table(path).attrs
    with pytest.raises(sr.StatregError, match=r'na=\["9"\] has no meaning'):
        sr.read_table(path, na=["9"])


@pytest.mark.parametrize(
    "ending", ["xlsx", "parquet", "dta", "sav", "xpt", "rds", "csv.gz", "xz", "zip"]
)
def test_a_damaged_file_is_named(tmp_path, ending):
    for module in ["python_calamine", "pyarrow", "pyreadstat", "rdata"]:
        pytest.importorskip(module)
    (tmp_path / f"a.{ending}").write_text("x,y\n1,2\n")
    with pytest.raises(sr.DataError, match=f"a.{ending} cannot be"):
        sr.read_table(tmp_path / f"a.{ending}")


def test_an_archive_must_hold_one_file(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.csv", "x\n1\n")
        archive.writestr("__MACOSX/._a.csv", "")
    assert sr.read_table(tmp_path / "a.zip")["x"].tolist() == [1]
    with zipfile.ZipFile(tmp_path / "a.zip", "a") as archive:
        archive.writestr("b.csv", "x\n2\n")
    with pytest.raises(sr.DataError, match=r"a\.csv and b\.csv"):
        sr.read_table(tmp_path / "a.zip")


def test_missing_and_empty_files(tmp_path):
    (tmp_path / "cars.csv").write_text("\n,,\n")
    with pytest.raises(FileNotFoundError, match=r"Did you mean 'cars\.csv'"):
        sr.read_table(tmp_path / "car.csv")
    with pytest.raises(sr.DataError, match="is empty"):
        sr.read_table(tmp_path / "cars.csv")
    with pytest.raises(sr.DataError, match="is a folder"):
        sr.read_table(tmp_path)


@pytest.mark.parametrize(
    "options",
    [
        {"sep": ";;"},
        {"decimal": "x"},
        {"decimal": ",", "thousands": ","},
        {"skip": -1},
        {"skip": [0]},
        {"skip": "2"},
        {"encoding": "utf-9"},
        {"sheet": "one"},
        {"dayfirst": "yes"},
    ],
)
def test_bad_options_are_named(tmp_path, options):
    (tmp_path / "a.csv").write_text("x,y\n1,2\n")
    with pytest.raises(sr.StatregError, match=next(iter(options))):
        sr.read_table(tmp_path / "a.csv", **options)
