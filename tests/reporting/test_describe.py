import json
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

import statreg as sr

R = json.loads(Path(__file__).with_name("structure.json").read_text("utf-8"))
CARS = sr.datasets.load("mtcars")
PENGUINS = sr.datasets.load("penguins")
FIGURES = ["mean", "sd", "min", "q1", "median", "q3", "max"]


def words(result):
    return [" ".join(line.split()) for line in str(result).split("\n")]


def test_figures_by_group_agree_with_r():
    frame = sr.describe(sr.datasets.load("airquality"), by="Month").to_frame()
    ozone = frame.xs("Ozone", level="variable")
    assert list(ozone.index) == list(R["ozone_by_month"])
    np.testing.assert_allclose(ozone[FIGURES], list(R["ozone_by_month"].values()), rtol=1e-13)
    assert ozone.loc["Overall", ["n", "missing"]].tolist() == [116, 37]


def test_shares_leave_out_missing_values():
    lines = words(sr.describe(sr.datasets.load("penguins")))
    assert lines[-3:] == ["sex female 165 49.5", "male 168 50.5", "(missing) 11"]


def test_groups_sort_as_numbers_and_missing_ones_are_kept():
    data = {"g": [10, 9, 9, None], "x": [1.0, 2.0, 4.0, None], "ok": [True, False, True, True]}
    lines = words(sr.describe(data, by="g"))
    assert "Characteristic 9 10 Missing Overall" in lines
    assert "N 2 1 1 4" in lines
    assert "Mean (SD) 3.0 (1.4) 1.0 – 2.3 (1.5)" in lines
    assert "ok 1 (50.0%) 1 (100.0%) 1 (100.0%) 3 (75.0%)" in lines


def test_identifiers_do_not_fill_the_table():
    lines = words(sr.describe({"id": [f"p{i}" for i in range(500)]}))
    assert lines[1:] == ["id (500 different values) 500 100.0"]


def test_dates_are_shown_as_dates():
    lines = words(sr.describe({"day": pd.date_range("2020-01-01", periods=5)}))
    days = " ".join(f"2020-01-0{day}" for day in range(1, 6))
    assert lines[1] == f"day 5 2020-01-03 1.58 days {days}"


@pytest.mark.parametrize(
    ("step", "shown"),
    [
        ("30D", "2020-03-01 [2020-01-31, 2020-03-31]"),
        ("2h", "2020-01-01 04:30 [2020-01-01 02:30, 2020-01-01 06:30]"),
        ("1s", "2020-01-01 00:30:02 [2020-01-01 00:30:01, 2020-01-01 00:30:03]"),
    ],
)
def test_times_are_local_and_as_exact_as_their_spread_needs(step, shown):
    times = pd.date_range("2020-01-01 00:30", periods=5, freq=step, tz="Asia/Tokyo")
    assert f"seen {shown}" in words(sr.describe({"seen": times}, summary="median"))


@pytest.mark.parametrize("size", [*range(1, 12), 1000])
def test_selected_quartiles_are_those_of_a_full_sort(size):
    x = np.random.default_rng(size).normal(size=size).round(1)
    found = sr.describe({"x": x}).to_frame().loc["x", FIGURES[2:]].astype(float)
    np.testing.assert_allclose(found, np.quantile(x, [0, 0.25, 0.5, 0.75, 1]), atol=1e-15)


def test_a_reports_table_counts_the_cases_that_weights_stand_for():
    cars = CARS.assign(gear=pd.Categorical(CARS.gear), side=list("ab") * 16, n=CARS.carb - 1)
    repeated = cars.loc[cars.index.repeat(cars.n)]
    weighted, plain = (
        words(sr.report(sr.polr("gear ~ qsec + side", data, weights=weights), sections=["data"]))
        for data, weights in ((cars, "n"), (repeated, None))
    )
    first = plain.index(f"N {len(repeated)}")
    assert weighted[weighted.index(plain[first]) :][:10] == plain[first:][:10]


@pytest.mark.parametrize(
    ("unit", "shown"),
    [
        (1e-300, "2.00 × 10⁻³⁰⁰"),
        (1e-8, "0.0000000200"),
        (1e13, "20,000,000,000,000"),
        (1e300, "2.00 × 10³⁰⁰"),
    ],
)
def test_extreme_units_keep_their_digits(unit, shown):
    result = sr.describe({"x": np.array([1.0, 2.0, 3.0]) * unit})
    assert result.to_frame().loc["x", "sd"] == pytest.approx(unit, rel=1e-14, abs=0)
    assert shown in str(result)


def test_constant_empty_and_infinite_columns():
    data = {"same": [0.1] * 3, "none": [np.nan] * 3, "far": [1, 2, np.inf]}
    frame = sr.describe(data).to_frame()
    assert frame.loc["same", ["mean", "sd"]].tolist() == [0.1, 0]
    assert frame.loc["none", ["n", "missing"]].tolist() == [0, 3]
    assert frame.loc["far", ["mean", "min", "median", "max"]].tolist() == [np.inf, 1, 2, np.inf]


def test_polars_gives_the_same_table():
    data = {"x": [1.5, None, 4.0], "g": ["b", "a", "b"]}
    assert str(sr.describe(pl.DataFrame(data), by="g")) == str(sr.describe(data, by="g"))


def test_bad_requests_name_their_cause():
    with pytest.raises(sr.DataError, match="Did you mean 'Species'"):
        sr.describe(sr.datasets.load("iris"), by="species")
    with pytest.raises(sr.DataError, match="'x' has 200 different values"):
        sr.describe({"x": range(200), "y": range(200)}, by="x")
    with pytest.raises(sr.DataError, match="no rows"):
        sr.describe({"x": []})


def overall(result, column):
    return result.to_frame().loc["Overall", column].groupby("variable").first()


def test_a_yes_or_no_variable_takes_one_row_and_the_frame_keeps_its_own():
    data = {"g": list("aabb"), "x": [0, 1, 1, 1], "said": ["No", "Yes", "No", None], "z": [0] * 4}
    result = sr.describe(data, by="g")
    assert words(result)[8:12] == [
        "x 1 (50.0%) 2 (100.0%) 3 (75.0%)",
        "said 1 (50.0%) 0 (0.0%) 1 (33.3%)",
        "Missing 0 1 1",
        "z 0 (0.0%) 0 (0.0%) 0 (0.0%)",
    ]
    frame = result.to_frame().loc["Overall"]
    assert list(frame.index) == ["x", "said", "said", "z"] and frame.loc["x", "mean"] == 0.75
    assert words(sr.describe({"x": data["x"]}))[1:] == ["x 1 3 75.0"]
    assert "N 2 (100.0%)" in words(sr.describe({"side": ["N", "N"]}, summary="mean"))


def test_summary_digits_and_labels():
    cars = CARS[["am", "mpg", "hp", "vs", "cyl"]].copy()
    cars.attrs["labels"] = {"mpg": "Mileage", "hp": "Horsepower"}
    lines = words(
        sr.describe(
            cars,
            "am",
            labels={"hp": "Power", "am0": "Automatic", "am1": "Manual", "cyl4": "Four"},
            summary={"mpg": "mean", "hp": "median", "vs": "mean", "cyl": "counts"},
            digits={"hp": 1},
        )
    )
    assert "Characteristic Automatic Manual Overall" in lines
    assert lines[8:13] == [
        "Mileage 17.1 (3.8) 24.4 (6.2) 20.1 (6.0)",
        "Power 175.0 [116.5, 192.5] 109.0 [66.0, 113.0] 123.0 [96.5, 180.0]",
        "vs 0.37 (0.50) 0.54 (0.52) 0.44 (0.50)",
        "cyl",
        "Four 3 (15.8%) 8 (61.5%) 11 (34.4%)",
    ]


def test_large_numbers_have_commas_and_rare_levels_are_not_zero():
    data = {"pay": np.arange(4000) * 100, "rare": np.arange(4000) == 0}
    lines = words(sr.describe(data, summary="mean"))
    assert "pay 199,950 (115,484)" in lines and "rare 1 (<0.1%)" in lines
    lines = words(sr.describe(PENGUINS[["body_mass", "year"]], summary="median"))
    assert "body_mass 4,050 [3,550, 4,750]" in lines and "year 2008 [2007, 2009]" in lines


def test_an_outlier_does_not_round_the_other_figures_away():
    data = {"g": list("aaaaabbbbb"), "crp": [0.1, 0.2, 0.3, 0.4, 0.5, 0.3, 0.4, 0.6, 0.8, 900]}
    lines = words(sr.describe(data, "g"))
    assert "Mean (SD) 0.3 (0.2) 180.4 (402.3) 90.4 (284.5)" in lines
    assert "Median [Q1, Q3] 0.30 [0.20, 0.40] 0.60 [0.40, 0.80] 0.40 [0.30, 0.57]" in lines


def test_p_values_are_those_of_the_tests_that_the_footnote_names():
    cars = CARS[["am", "mpg", "hp", "vs", "cyl"]]
    result = sr.describe(cars, "am", tests=True, summary={"hp": "median", "cyl": "counts"})
    tests = {
        "mpg": sr.t_test("mpg ~ am", cars),
        "hp": sr.wilcox_test("hp ~ am", cars),
        "vs": sr.crosstab("~ vs + am", cars).test(correct=False),
        "cyl": sr.crosstab("~ cyl + am", cars).test("fisher"),
    }
    expected = {name: test.to_frame().p_value.item() for name, test in tests.items()}
    assert overall(result, "p_value").to_dict() == pytest.approx(expected)
    assert "cyl 0.009†" in words(result)
    assert (
        "Tests: Welch's t test for means; Wilcoxon rank-sum test for medians; Pearson's "
        "chi-squared test without continuity correction for counts; † Fisher's exact test, where"
    ) in str(result)


@pytest.mark.parametrize(
    ("summary", "test"), [("mean", sr.oneway_test), ("median", sr.kruskal_test)]
)
def test_rows_without_a_group_are_not_tested(summary, test):
    data = PENGUINS[["island", "year"]].assign(island=PENGUINS.island.where(PENGUINS.sex.notna()))
    result = sr.describe(data, "island", tests=True, summary=summary)
    expected = test("year ~ island", data).to_frame().p_value.item()
    assert overall(result, "p_value")["year"] == pytest.approx(expected)


def test_a_variable_that_allows_no_test_or_another_test_is_marked():
    data = {
        "g": list("aabbcc"),
        "x": [1, 2, 4, 6, 3, 9],
        "y": [1, 2, 4, 6, None, None],
        "k": [5] * 6,
    }
    result = sr.describe(data, "g", tests=True, smd=True, summary="mean")
    assert overall(result, "test").to_dict() == {
        "x": "Welch's ANOVA",
        "y": "Welch's t test",
        "k": "",
    }
    assert "Tests: Welch's ANOVA for means; † Welch's t test; – no test" in str(result)


def test_standardized_differences_follow_their_definitions():
    def of_levels(one, other):
        covariance = sum(np.diag(p) - np.outer(p, p) for p in (one, other))[1:, 1:] / 2
        return np.sqrt((one - other)[1:] @ np.linalg.solve(covariance, (one - other)[1:]))

    data = CARS[["am", "mpg", "vs"]].assign(cyl=CARS.cyl.astype(str))
    by_am = data.groupby("am")
    share = by_am.vs.mean()
    assert overall(sr.describe(data, "am", smd=True), "smd").to_dict() == pytest.approx(
        {
            "mpg": np.ptp(by_am.mpg.mean()) / np.sqrt(by_am.mpg.var().mean()),
            "vs": np.ptp(share) / np.sqrt((share * (1 - share)).mean()),
            "cyl": of_levels(*pd.crosstab(data.am, data.cyl, normalize="index").to_numpy()),
        }
    )
    two_at_a_time = [sr.describe(data[data.cyl != cyl], "cyl", smd=True) for cyl in "468"]
    assert overall(sr.describe(data, "cyl", smd=True), "smd")["mpg"] == pytest.approx(
        np.mean([overall(result, "smd")["mpg"] for result in two_at_a_time])
    )
    apart = sr.describe({"g": list("aabb"), "x": [0, 0, 1, 1]}, "g", smd=True)
    assert overall(apart, "smd")["x"] == np.inf


@pytest.mark.filterwarnings("error")
def test_rs_missing_value_and_empty_text():
    r_na = np.array([0x7FF00000000007A2], dtype=np.uint64).view(float)
    data = {"x": np.concatenate([[1.0, 2.0], r_na]), "word": ["", "a", ""]}
    assert "word (empty) 2 66.7" in words(sr.describe(data))
    assert "Characteristic (empty) a Overall" in words(sr.describe(data, by="word"))
    assert "Characteristic 1 2 Missing Overall" in words(sr.describe(data, by="x"))


@pytest.mark.parametrize("partitions", [1, 9])
def test_dask_gives_the_same_table(partitions):
    dd = pytest.importorskip("dask.dataframe")
    data = PENGUINS.assign(
        island=PENGUINS.island.astype(str),
        heavy=PENGUINS.body_mass > 4000,
        day=pd.date_range("2020-01-01", periods=len(PENGUINS)),
    )
    options = {"by": "sex", "tests": True, "smd": True, "summary": {"bill_len": "median"}}
    ours, whole = (sr.describe(d, **options) for d in (dd.from_pandas(data, partitions), data))
    pd.testing.assert_frame_equal(ours.to_frame(), whole.to_frame(), rtol=1e-10)
    assert str(ours) == str(whole)


def test_quartiles_stay_exact_where_partitions_hold_too_many_values_to_tally():
    dd = pytest.importorskip("dask.dataframe")
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"g": rng.integers(2, size=90_001), "x": rng.normal(size=90_001)})
    data = data.assign(y=(1e9 + data.x).clip(lower=1e9))
    ours, whole = (
        sr.describe(frame, "g", tests=True, summary="median")
        for frame in (dd.from_pandas(data, 3), data)
    )
    quartiles = ["min", "q1", "median", "q3", "max"]
    assert ours.to_frame()[quartiles].equals(whole.to_frame()[quartiles])
    np.testing.assert_allclose(overall(ours, "p_value"), overall(whole, "p_value"), rtol=1e-3)
    assert "of rounded values" in str(ours) and "rounded" not in str(whole)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"tests": True}, "compare groups"),
        ({"summary": "medain"}, "Did you mean 'median'"),
        ({"summary": {"bodymass": "mean"}}, "Did you mean 'body_mass'"),
        ({"summary": {"sex": "mean"}}, "holds categories"),
        ({"summary": {"body_mass": "counts"}}, "too many to count"),
        ({"digits": -1}, "whole number"),
        ({"labels": ["Mass"]}, "takes a dict"),
    ],
)
def test_bad_options_name_their_cause(options, message):
    with pytest.raises(sr.StatregError, match=message):
        sr.describe(PENGUINS, **options)


def test_the_groups_of_a_labelled_0_1_column_are_no_and_yes():
    cars, labels = CARS[["am", "qsec", "vs"]], {"am": "Manual"}
    assert "Characteristic 0 1 Overall" in words(sr.describe(cars, "am"))
    assert "Characteristic No Yes Overall" in words(sr.describe(cars, "am", labels=labels))
    legend = sr.survfit("Surv(qsec, vs) ~ am", cars).plot(labels=labels).axes[0].get_legend()
    assert [text.get_text() for text in legend.get_texts()] == ["No", "Yes"]


@pytest.mark.parametrize(
    ("names", "rows"),
    [
        (("Automatic", "Manual"), ["am", "Automatic 19 (59.4%)", "Manual 13 (40.6%)"]),
        (("No", "Yes"), ["am 13 (40.6%)"]),
        (("Yes", "No"), ["am 19 (59.4%)"]),
    ],
)
def test_labels_decide_whether_a_0_1_column_says_yes(names, rows):
    labels = dict(zip(("am0", "am1"), names, strict=True))
    lines = words(sr.describe(CARS[["am"]], summary="mean", labels=labels))
    assert [line for line in lines if line.startswith(("am", *names))] == rows
