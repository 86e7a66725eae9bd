"""Fit on one file, save, and score another."""

import csv
import io
import json
from pathlib import Path

import pytest

import statreg as sr

NEXT_MONTH = "ID,WT,cyl,row\n007,2.5,4,a\n,,,\n0080,3.5,5,b\n1.50,4,8,c\n"


def cells(run):
    assert run.status == 0, run.err
    return list(csv.DictReader(io.StringIO(run.out)))


@pytest.fixture
def fuel(statreg):
    Path("next.csv").write_text(NEXT_MONTH)
    return statreg("fit", "mpg ~ wt + factor(cyl)", "cars.csv", "--save", "fuel.statreg")


@pytest.mark.parametrize("form", ["text", "markdown", "csv", "json"])
@pytest.mark.parametrize("command", ["fit", "glm", "tree"])
def test_show_prints_what_the_fit_printed(statreg, command, form):
    fitted = statreg(command, "mpg ~ wt + hp", "cars.csv", "--save", "m.statreg", "--format", form)
    assert statreg("show", "m.statreg", "--format", form) == fitted and fitted.status == 0


def test_each_row_gets_one_output_with_its_kept_cells_as_typed(statreg, fuel):
    refused = statreg("predict", "fuel.statreg", "next.csv")
    assert refused.status == 2 and "'5'" in refused.err and "--unseen missing" in refused.err
    words = "predict fuel.statreg next.csv --keep ID --keep row --unseen missing --format csv"
    run = statreg(*words.split())
    rows = cells(run)
    assert [(row[".row"], row["ID"], row["row"]) for row in rows] == [
        ("1", "007", "a"),
        ("2", "", ""),
        ("3", "0080", "b"),
        ("4", "1.50", "c"),
    ]
    expected = sr.load_model("fuel.statreg").predict({"wt": [2.5, 4], "cyl": [4, 8]})
    assert [row["prediction"] for row in rows] == [str(expected[0]), "", "", str(expected[1])]
    assert "1 row (3)" in run.err


def test_codes_stay_levels_in_a_file_that_is_too_short_to_show_it(statreg):
    Path("shops.csv").write_text("sales,shop\n1,01\n2,01\n5,A7\n6,A7\n9,1\n8,1\n")
    statreg("fit", "sales ~ shop", "shops.csv", "--save", "m.statreg")
    (row,) = cells(statreg("predict", "m.statreg", "--format", "csv", stdin="shop\n01\n"))
    assert float(row["prediction"]) == pytest.approx(1.5)


def test_probabilities_stand_beside_the_class(statreg):
    statreg("tree", "Species ~ .", "--dataset", "iris", "--save", "m.statreg")
    words = "predict m.statreg --dataset iris --probabilities --keep Species --format json"
    row = json.loads(statreg(*words.split()).out)["predictions"][60]
    assert row["row"] == 61 and row["Species"] == row["prediction"] == "versicolor"
    assert row["probability_versicolor"] == pytest.approx(49 / 54)


def test_a_misspelt_or_absent_column_is_named(statreg, fuel):
    assert "'ID'" in statreg("predict", "fuel.statreg", "next.csv", "--keep", "IDs").err
    assert "no column 'cyl'" in statreg("predict", "fuel.statreg", stdin="wt\n3\n").err


def test_rows_and_labels_are_saved_if_asked(statreg, fuel):
    with pytest.raises(sr.StatregError, match="rows=True"):
        sr.load_model("fuel.statreg").residuals()
    Path("labels.csv").write_text("wt,Weight in tons\n")
    statreg(
        *["fit", "mpg~wt", "cars.csv", "--save", "m.statreg", "--rows", "--labels", "labels.csv"]
    )
    model = sr.load_model("m.statreg")
    assert len(model.residuals()) == 32 and model._fit.schema.labels == {"wt": "Weight in tons"}
    assert statreg("show", "fuel.statreg", "--report", "fuel.html").status == 0
    assert "<table" in Path("fuel.html").read_text("utf-8")


def test_a_folder_is_fitted_and_saved(statreg):
    Path("parts").mkdir()
    cars = sr.datasets.load("mtcars")
    for name, part in (("a", cars[:20]), ("b", cars[20:])):
        part.to_csv(f"parts/{name}.csv", index=False)
    Path("labels.csv").write_text("wt,Weight\n")
    run = statreg("fit", "mpg ~ wt", "parts", "--save", "m.statreg", "--labels", "labels.csv")
    assert statreg("show", "m.statreg").out == run.out != ""
    assert sr.load_model("m.statreg")._fit.schema.labels == {"wt": "Weight"}


def test_show_prints_the_sql(statreg, fuel):
    run = statreg("show", "fuel.statreg", "--sql")
    assert run.out == sr.load_model("fuel.statreg").to_sql() + "\n" and run.status == 0


def test_a_tree_gives_a_row_of_totals_no_prediction(statreg):
    statreg("tree", "factor(am) ~ wt", "cars.csv", "--save", "gears.statreg")
    new = "car,wt\nA,2\nB,NA\nC,4\nTotal,6\n"
    run = statreg("predict", "gears.statreg", "--probabilities", "--format", "csv", stdin=new)
    *cars, total = run.out.splitlines()[1:]
    assert [row.split(",")[1] for row in cars] == ["1", "0", "0"] and total == "4,,,"


def test_a_saved_model_gives_the_report_that_its_fit_gave(statreg, tmp_path):
    (tmp_path / "words.csv").write_text("wt,Weight\nmpg,Economy\n")
    flags = ["--labels", "words.csv", "--title", "Fuel", "--author", "Fleet", "--date", "May"]
    statreg("fit", "mpg ~ wt", "cars.csv", "--save", "m.statreg", "--rows")
    statreg("fit", "mpg ~ wt", "cars.csv", "--report", "fitted.txt", *flags)
    statreg("show", "m.statreg", "--report", "shown.txt", *flags)
    fitted, shown = ((tmp_path / name).read_text("utf-8") for name in ("fitted.txt", "shown.txt"))
    assert fitted == shown and fitted.startswith("Fuel")
    assert all(word in fitted for word in ("Fleet", "May", "Weight"))


@pytest.mark.parametrize("name", ["scored.xlsx", "scored.csv"])
def test_predictions_are_written_to_a_file(statreg, fuel, name):
    words = "predict fuel.statreg next.csv --keep ID --keep WT --unseen missing --output"
    run = statreg(*words.split(), name)
    assert (run.status, run.out) == (0, "")
    scored = sr.read_table(name, text=["ID"]).dropna()
    expected = sr.load_model("fuel.statreg").predict({"wt": [2.5, 4], "cyl": [4, 8]})
    assert scored[["row", "ID", "WT"]].to_numpy().tolist() == [[1, "007", 2.5], [4, "1.50", 4]]
    assert scored["prediction"].tolist() == pytest.approx(expected.tolist(), rel=1e-14)
    assert "would replace next.csv" in statreg(*words.split(), "next.csv").err


def test_a_name_with_a_line_break_and_a_response_on_another_scale(statreg):
    Path("homes.csv").write_text('"Homes\nsold",x\n10,1\n30,2\n70,3\n')
    run = statreg("fit", "log(`Homes sold`) ~ x", "homes.csv", "--predict", "homes.csv")
    assert run.status == 0 and "predictions are of log(`Homes sold`)" in run.err
