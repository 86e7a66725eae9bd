"""Each command gives what the function gives, in each format."""

import csv
import inspect
import io
import json
import shlex
from pathlib import Path

import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import statreg as sr
from statreg._cli import flags

CARS = sr.datasets.load("mtcars")
IRIS = sr.datasets.load("iris")


def table(run):
    assert run.status == 0, run.err
    header, *rows = csv.reader(io.StringIO(run.out))
    return pd.DataFrame(rows, columns=header)


@pytest.mark.parametrize("source", [["cars.csv"], ["--dataset", "mtcars"], ["-"], []])
def test_fit_prints_the_summary(statreg, source):
    run = statreg("fit", "mpg ~ wt", *source, stdin=CARS.to_csv(sep=";", decimal=","))
    assert run == (0, f"{sr.fit('mpg ~ wt', CARS).summary()}\n", "")


@pytest.mark.filterwarnings("ignore::statreg.StatregWarning")
@pytest.mark.parametrize(
    ("command", "words", "options"),
    [
        ("fit", "--weights 1/wt --subset cyl>4", {"weights": "1/wt", "subset": "cyl>4"}),
        ("fit", "--vcov HAC --lags 2", {"vcov": "HAC", "lags": 2}),
        ("fit", "--cluster carb", {"cluster": "carb"}),
        ("fit", "--cluster carb --cluster qsec", {"cluster": ["carb", "qsec"]}),
        ("fit", "--contrasts factor(cyl)=sum", {"contrasts": {"factor(cyl)": "sum"}}),
        ("fit", "--subset hp>k --variables k=90", {"subset": "hp>90"}),
        ("glm", "--family gamma --link log --n-jobs 1", {"family": "gamma", "link": "log"}),
    ],
)
def test_flags_are_the_options(statreg, command, words, options):
    formula = "mpg ~ wt + factor(cyl)"
    printed = table(statreg(command, formula, *words.split(), "cars.csv", "--format", "csv"))
    expected = getattr(sr, command)(formula, CARS, **options).tidy()
    assert list(printed["term"]) == list(expected.index)
    assert_allclose(printed[expected.columns].astype(float), expected, rtol=1e-13)


@pytest.mark.parametrize(
    ("function", "offered"),
    [("fit", flags.FIT), ("glm", flags.GLM), ("rpart", flags.TREE), ("read_table", flags.FILE)],
)
def test_no_option_lacks_a_flag(function, offered):
    options = set(inspect.signature(getattr(sr, function)).parameters)
    assert options - {"formula", "data", "path", "progress"} <= {flag.option for flag in offered}


def test_tree_prints_nodes_and_the_cp_table(statreg):
    tree = sr.rpart("Species ~ .", IRIS)
    assert (
        statreg("tree", "Species ~ .", "--dataset", "iris").out == f"{tree}\n\n{tree.cp_table()}\n"
    )


def test_tree_takes_priors_losses_and_pruning(statreg):
    words = (
        "--dataset iris --prior .2,.3,.5 --loss 0,1,1;1,0,5;1,1,0 --cp 0 --minsplit 4 --prune 1se"
    )
    loss = [[0, 1, 1], [1, 0, 5], [1, 1, 0]]
    tree = sr.rpart("Species ~ .", IRIS, prior=[0.2, 0.3, 0.5], loss=loss, cp=0, minsplit=4)
    nodes = table(statreg("tree", "Species ~ .", *words.split(), "--format", "csv"))
    assert list(nodes["split"]) == list(tree.prune(rule="1se").nodes["split"])


def test_describe(statreg):
    run = statreg("describe", "--dataset", "iris", "--by", "species", "--format", "json")
    assert any(row["mean"] == pytest.approx(5.006) for row in json.loads(run.out)["statistics"])
    assert statreg("describe", "cars.csv").out == f"{sr.describe(CARS)}\n"


def test_json_is_strict_and_at_full_precision(statreg):
    run = statreg("fit", "mpg ~ wt + I(2 * wt)", "cars.csv", "--format", "json")
    fields = json.loads(run.out, parse_constant=pytest.fail)
    estimates = [row["estimate"] for row in fields["coefficients"]]
    assert estimates[1:] == [pytest.approx(-5.344471572722677, rel=1e-14), None]
    assert fields["statistics"]["nobs"] == 32
    assert [note["code"] for note in fields["notes"]] == ["aliased"]


@pytest.mark.parametrize("words", ["--format csv", "--predict cars.csv"])
def test_notes_go_to_standard_error_where_the_output_has_no_room(statreg, words):
    run = statreg("fit", "mpg ~ 0 + hp^2", "cars.csv", *words.split())
    assert [line.split(": ")[1] for line in run.err.splitlines()] == ["warning", "note"]


@pytest.mark.parametrize("name", ["g", "G"])
def test_levels_that_look_like_numbers_stay_levels_in_prediction(statreg, name):
    Path("old.csv").write_text("y,g\n1,01\n3,01\n7,a\n9,b\n")
    words = "fit y~g old.csv --predict - --format csv"
    printed = table(statreg(*words.split(), stdin=f"{name}\n01\n"))
    assert float(printed["prediction"][0]) == pytest.approx(2)


@pytest.mark.parametrize("form", ["text", "markdown", "csv", "json"])
@pytest.mark.parametrize(
    ("words", "figure"),
    [
        ("fit mpg~wt", "-5.344"),
        ("fit mpg~wt --crosscheck", "-5.344"),
        ("fit mpg~wt --predict cars.csv", "23.2826"),
        ("glm am~wt --family binomial", "12.040"),
        ("tree mpg~wt", "2.39"),
        ("describe", "3.2"),
    ],
)
def test_every_command_has_every_format(statreg, words, figure, form):
    run = statreg(*words.split(), "cars.csv", "--format", form)
    assert run.status == 0
    assert figure in run.out


def test_predictions_keep_every_row(statreg):
    Path("new.csv").write_text("WT;note\n2,5;03/04/2024\nNA;04/03/2024\n4;\n")
    printed = table(
        statreg("fit", "mpg ~ wt", "cars.csv", "--predict", "new.csv", "--format", "csv")
    )
    assert list(printed["row"]) == ["1", "2", "3"]
    assert printed["prediction"][1] == ""
    assert_allclose(printed["prediction"][[0, 2]].astype(float), [23.92394724, 15.90723988])


@pytest.mark.parametrize("gap", [",", "wt,hp", "NA,NA"])
def test_each_prediction_stands_under_the_number_of_its_row(statreg, gap):
    words = "fit mpg~wt+hp cars.csv --predict - --format csv"
    run = statreg(*words.split(), stdin=f"wt,hp\n2,100\n{gap}\n4,200\n,\n")
    expected = sr.fit("mpg ~ wt + hp", CARS).predict({"wt": [2, 4], "hp": [100, 200]})
    printed = table(run)
    assert list(printed["row"]) == ["1", "2", "3", "4"]
    assert list(printed["prediction"][[1, 3]]) == ["", ""]
    assert_allclose(printed["prediction"][[0, 2]].astype(float), expected)


def test_flags_for_text_and_missing_values(statreg):
    Path("old.csv").write_text("y,zip,land\n1,01,NA\n3,01,EU\n-99,1,EU\n7,1,NA\n9,1,EU\n8,1,EU\n")
    words = "fit y~zip+land old.csv --text zip --na -99 --format json"
    result = json.loads(statreg(*words.split()).out)
    assert [row["term"] for row in result["coefficients"]] == ["(Intercept)", "zip1", "landNA"]
    assert result["statistics"]["nobs"] == 5


def test_the_flags_that_a_warning_about_a_file_names_settle_it(statreg):
    Path("old.csv").write_text("y,x\n1,1\n3,no data\n4,--\n7,3\n9,4\n8,6\n")
    warning = statreg("fit", "y ~ x", "old.csv").err
    flags = shlex.split(warning[warning.index("--na") : warning.index(", or give")])
    run = statreg("fit", "y ~ x", "old.csv", "--format", "json", *flags)
    assert (run.err, json.loads(run.out)["statistics"]["nobs"]) == ("", 4)


def test_csv_opens_safely_in_a_spreadsheet(statreg):
    labels = ["=1+1", "@x", "+a", "-b", "-5", "a\r=b"]
    data = pd.DataFrame({"label": labels * 2, "x": list(range(6)) * 2})
    data.to_csv("labels.csv", index=False, quoting=csv.QUOTE_ALL)
    words = "label~x labels.csv --minsplit 2 --predict labels.csv --format csv"
    printed = table(statreg("tree", *words.split()))["prediction"]
    assert_array_equal(printed[:6], ["'=1+1", "'@x", "'+a", "'-b", "-5", "a\n=b"])


def test_report_is_saved_beside_the_output(statreg):
    run = statreg("fit", "mpg ~ wt", "cars.csv", "--report", "cars.md", "--crosscheck")
    assert run.status == 0
    assert "statsmodels" in run.out
    assert "-5.34" in Path("cars.md").read_text(encoding="utf-8").replace("−", "-")


def test_a_crosscheck_that_differs_sets_the_status(statreg, monkeypatch):
    kind = type(sr.fit("mpg ~ wt", CARS).crosscheck())
    monkeypatch.setattr(kind, "agrees", property(lambda _: False, lambda *_: None), raising=False)
    assert statreg("fit", "mpg ~ wt", "cars.csv", "--crosscheck").status == 1


def test_names_match_in_another_case_where_only_one_fits(statreg):
    CARS.rename(columns=str.upper).to_csv("upper.csv")
    words = ["mpg ~ log(wt)", "--weights", "1/hp", "--format", "csv"]
    assert statreg("fit", *words, "upper.csv") == statreg("fit", *words, "cars.csv")
    CARS.assign(WT=1).to_csv("both.csv")
    assert statreg("fit", *words, "both.csv") == statreg("fit", *words, "cars.csv")
    assert "no column 'Wt'" in statreg("fit", "mpg ~ Wt", "both.csv").err


def test_only_doubts_about_used_columns_are_raised(statreg):
    CARS.assign(day=["03/04/2024", "05/06/2024"] * 16, load="12 kg").to_csv("days.csv")
    assert statreg("fit", "mpg ~ wt", "days.csv") == statreg("fit", "mpg ~ wt", "cars.csv")
    assert statreg("fit", "mpg ~ . - day - load", "days.csv").status == 0
    refused = statreg("fit", "mpg ~ Day", "days.csv")
    assert refused.status == 2
    assert "Give --dayfirst for the first, or --no-dayfirst for" in refused.err
    assert statreg("fit", "mpg ~ Day", "days.csv", "--dayfirst").status == 0


def test_the_flag_that_a_message_names_settles_it(statreg):
    text = "x,y\ncm,kg\n1,2\n2,5\n3,6\n"
    assert "--drop-line 2 if the names are on line 1" in statreg("fit", "y ~ x", stdin=text).err
    printed = table(statreg("fit", "y ~ x", "--drop-line", "2", "--format", "csv", stdin=text))
    assert float(printed["estimate"][1]) == pytest.approx(2)


def test_a_saved_index_can_be_named(statreg):
    pytest.importorskip("pyarrow")
    CARS.set_index("wt").to_parquet("cars.parquet")
    assert statreg("fit", "mpg ~ wt", "cars.parquet") == statreg("fit", "mpg ~ wt", "cars.csv")
