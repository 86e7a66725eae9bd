import math
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest

import statreg as sr

CARS = sr.datasets.load("mtcars")
AIR = sr.datasets.load("airquality")
PENGUINS = sr.datasets.load("penguins")


def effect(result):
    return result.to_frame().effect_size.item()


def codes(result):
    return [note.code for note in result.notes]


def test_effect_sizes_agree_with_their_definitions():
    line = sr.fit("mpg ~ am", CARS)
    d = -line.coef["am"] / line.glance()["sigma"]
    assert effect(sr.t_test("mpg ~ am", CARS)) == pytest.approx(d)
    gaps = CARS.wt - CARS.drat - 1
    assert effect(sr.t_test("Pair(wt, drat) ~ 1", CARS, mu=1)) == pytest.approx(
        gaps.mean() / gaps.std()
    )
    signs = np.sign(
        np.subtract.outer(*(group.to_numpy() for _, group in CARS.mpg.groupby(CARS.am)))
    )
    assert effect(sr.wilcox_test("mpg ~ am", CARS)) == pytest.approx(signs.mean())
    assert effect(sr.wilcox_test("x ~ 1", {"x": [-1, 2, 3, 4]})) == pytest.approx(0.8)
    for test, y in ((sr.oneway_test, CARS.mpg), (sr.kruskal_test, CARS.mpg.rank())):
        explained = sr.fit("y ~ factor(cyl)", CARS.assign(y=y)).glance()["r_squared"]
        assert effect(test("mpg ~ cyl", CARS)) == pytest.approx(explained)
    assert effect(sr.crosstab("~ vs + am", CARS).test()) == pytest.approx(CARS.vs.corr(CARS.am))


def test_frames_have_the_columns_that_exist():
    table = sr.crosstab("~ vs + am", CARS)
    with_interval = "statistic df p_value estimate conf_low conf_high effect_size nobs"
    for result, columns in [
        (sr.t_test("mpg ~ am", CARS), with_interval),
        (sr.cor_test("~ mpg + wt", CARS), with_interval),
        (table.test("fisher"), with_interval),
        (table.test(), "statistic df p_value effect_size nobs"),
        (sr.wilcox_test("mpg ~ am", CARS), "statistic df p_value effect_size nobs"),
        (sr.oneway_test("mpg ~ cyl", CARS), "statistic df df_denominator p_value effect_size nobs"),
        (sr.correlations(CARS), "estimate statistic df p_value conf_low conf_high nobs"),
    ]:
        assert list(result.to_frame()) == columns.split()


def test_inline_is_in_apa_style():
    assert sr.t_test("mpg ~ am", CARS).inline() == "t(18.33) = -3.77, p = .001, d = -1.48"
    one_sided = sr.t_test("mpg ~ 1", CARS, mu=18, alternative="greater")
    assert one_sided.inline() == "t(31) = 1.96, one-sided p = .029, d = 0.35"
    assert sr.cor_test("~ mpg + wt", CARS, method="kendall").inline() == "τ = -.73, p < .001"
    fisher = sr.crosstab("~ vs + am", CARS).test("fisher")
    assert fisher.inline() == "OR 1.96, 95% CI 0.38 to 10.59, p = .473"
    assert sr.crosstab("~ cyl + am", CARS).test("fisher").inline() == "p = .009, V = .52"


def test_every_kind_of_frame_gives_the_same_result_which_pickles():
    data = {"y": [1.5, None, 4.0, 2.5, 7.0, 3.0], "g": list("baabab")}
    frames = (data, pd.DataFrame(data), pl.DataFrame(data), pl.DataFrame(data).to_arrow())
    results = [pickle.loads(pickle.dumps(sr.t_test("y ~ g", frame))) for frame in frames]
    assert len({(str(result), result.inline()) for result in results}) == 1


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_units_do_not_matter(unit):
    scaled = CARS.assign(mpg=CARS.mpg * unit)
    for test, formula in [
        (sr.t_test, "mpg ~ am"),
        (sr.oneway_test, "mpg ~ cyl"),
        (sr.cor_test, "~ mpg + wt"),
    ]:
        assert test(formula, scaled).inline() == test(formula, CARS).inline()


def test_lost_rows_are_counted_and_those_that_an_expression_loses_warn():
    assert "37 of 153 rows" in sr.t_test("Ozone ~ 1", AIR).notes[0].message
    with pytest.warns(sr.StatregWarning, match=r"sqrt\(mpg - 11\) has no value in 2 rows"):
        assert sr.t_test("sqrt(mpg - 11) ~ am", CARS).to_frame().nobs.item() == 30


def test_a_third_group_is_named_with_the_remedy():
    with pytest.raises(sr.DataError, match=r"'Gentoo' \(n = 123\).*oneway_test"):
        sr.t_test("body_mass ~ species", PENGUINS)
    with pytest.raises(sr.DataError, match="kruskal_test"):
        sr.wilcox_test("body_mass ~ species", PENGUINS)
    two = PENGUINS[PENGUINS.species != "Gentoo"]  # whose categories still list the third
    assert sr.t_test("body_mass ~ species", two).to_frame().nobs.item() == 219


def test_tests_of_ranks_take_ordered_categories_and_infinite_values():
    grades = pd.Categorical.from_codes(CARS.gear.astype(int) - 3, ["low", "mid", "high"], True)
    data = CARS.assign(grade=grades, far=CARS.gear.replace(5, np.inf))
    for y in ("grade", "far"):
        assert (
            sr.wilcox_test(f"{y} ~ vs", data).inline() == sr.wilcox_test("gear ~ vs", data).inline()
        )


def test_notes_on_ranks():
    assert codes(sr.wilcox_test("mpg ~ am", CARS)) == ["ties"]
    assert codes(sr.wilcox_test("carb ~ 1", CARS, mu=2)) == ["zero_differences"]
    pairs = {"a": [0.3, 0.4, 1, 5], "b": [0.1, 0.2, 3, 1]}
    assert codes(sr.wilcox_test("Pair(a, b) ~ 1", pairs)) == ["near_ties"]
    assert codes(sr.wilcox_test("round(a - b, 8) ~ 1", pairs)) == ["ties"]
    in_step = {"a": range(10), "b": range(10)}
    assert codes(sr.cor_test("~ a + b", in_step, method="spearman")) == ["far_tail"]
    with pytest.warns(sr.StatregWarning, match="29 groups in 32 rows"):
        sr.kruskal_test("mpg ~ wt", CARS)


def test_kendalls_exact_p_value_keeps_its_digits():
    in_step = sr.cor_test("~ a + b", {"a": range(30), "b": range(30)}, method="kendall")
    assert in_step.to_frame().p_value.item() == pytest.approx(2 / math.factorial(30), 1e-9, 0)


def test_small_expected_counts_warn_and_fisher_does_not():
    table = sr.crosstab("~ cyl + am", CARS)
    with pytest.warns(sr.StatregWarning, match="under 5 in 3 of the 6 cells"):
        table.test()
    assert table.test("fisher").notes == ()


def test_weights_count_cases_and_percentages_have_their_margins():
    cells = CARS.groupby(["vs", "am"]).size().rename("n").reset_index()
    weighted = sr.crosstab("~ vs + am", cells, weights="n")
    assert str(weighted.test("fisher")) == str(sr.crosstab("~ vs + am", CARS).test("fisher"))
    for percent, margin in (("row", "index"), ("column", "columns")):
        ours = sr.crosstab("~ cyl + am", CARS, percent=percent).to_frame()
        np.testing.assert_allclose(ours, 100 * pd.crosstab(CARS.cyl, CARS.am, normalize=margin))
    survey = sr.crosstab("~ vs + am", CARS, weights="wt")
    with pytest.warns(sr.StatregWarning, match="not whole"):
        survey.test()
    with pytest.raises(sr.DataError, match="not whole"):
        survey.test("fisher")


def test_a_test_leaves_out_levels_without_cases():
    table = sr.crosstab("~ species + sex", PENGUINS[PENGUINS.species != "Gentoo"])
    assert table.to_frame().loc["Gentoo"].tolist() == [0, 0]
    assert table.test().to_frame().df.item() == 1 and "empty_levels" in codes(table.test())


def test_documents_use_labels():
    cars = CARS.copy()
    cars.attrs["labels"] = {"mpg": "Mileage", "am": "Gearbox", "am0": "Automatic", "am1": "Manual"}
    document = sr.t_test("mpg ~ am", cars).to_markdown()
    assert "Mileage by Gearbox (Automatic against Manual)" in document and "p-value" not in document
    table = sr.crosstab("~ vs + am", cars, labels={"vs": "Engine"})
    assert "Engine by Gearbox" in table.to_markdown() and "Manual" in table.to_markdown()
    assert "1. Mileage" in str(sr.correlations(cars))


@pytest.mark.parametrize("method", ["pearson", "spearman", "kendall"])
def test_correlations_are_pairwise_tests(method):
    table = sr.correlations(AIR.assign(same=1, word="a"), method=method)
    single = sr.cor_test("~ Ozone + Solar.R", AIR, method=method)
    shared = ["estimate", "p_value", "nobs"]
    frame = table.to_frame()[shared]
    assert frame.loc["Ozone", "Solar.R"].tolist() == single.to_frame()[shared].iloc[0].tolist()
    assert table.inline(("Solar.R", "Ozone")) == single.inline()
    assert frame.loc["Wind", "same"].isna().tolist() == [True, True, False]
    assert "N = 111 to 153" in str(table) and codes(table) == ["columns_left_out"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sr.t_test("mpg ~ amm", CARS), "Did you mean 'am'"),
        (lambda: sr.t_test("mpg ~ am + vs", CARS), r"interaction\(a, b\)"),
        (lambda: sr.t_test("~ mpg", CARS), "y ~ group"),
        (lambda: sr.t_test("Pair(mpg, wt) ~ am", CARS), "y ~ group"),
        (lambda: sr.t_test("Pair(mpg) ~ 1", CARS), "two columns"),
        (lambda: sr.t_test("species ~ sex", PENGUINS), "crosstab"),
        (lambda: sr.t_test("am ~ am", CARS), "do not vary within groups"),
        (lambda: sr.t_test("log(am) ~ vs", CARS), "infinite in 19"),
        (lambda: sr.t_test("mpg ~ am", CARS[CARS.am == 1]), "only the level '1'"),
        (lambda: sr.t_test("mpg ~ am", CARS[:0]), "no rows"),
        (lambda: sr.t_test("mpg ~ 1", CARS[:1]), "two complete rows"),
        (lambda: sr.t_test("mpg ~ 1", CARS, alternative="larger"), "'greater'"),
        (lambda: sr.t_test("mpg ~ 1", CARS, level=95), "such as 0.95"),
        (lambda: sr.t_test("mpg ~ 1", CARS, mu="3"), "one finite number"),
        (lambda: sr.wilcox_test("Pair(wt, wt) ~ 1", CARS), "none to rank"),
        (lambda: sr.oneway_test("mpg ~ carb", CARS), "one in '6' and '8'"),
        (lambda: sr.oneway_test("vs ~ cyl", CARS), "'8' do not vary"),
        (lambda: sr.oneway_test("mpg ~ 1", CARS), "y ~ group"),
        (lambda: sr.cor_test("mpg ~ wt", CARS), r"~ a \+ b"),
        (lambda: sr.cor_test("~ mpg + poly(wt, 2)", CARS), "one value for each row"),
        (lambda: sr.cor_test("~ mpg + am", CARS[CARS.am == 1]), "am does not vary"),
        (lambda: sr.crosstab("~ vs + am", CARS, weights="-wt"), "negative"),
        (lambda: sr.crosstab("~ vs + am", CARS).test(alternative="less"), "has sides"),
        (lambda: sr.correlations(PENGUINS[["sex", "year"]]), "two columns of numbers"),
    ],
)
def test_bad_requests_name_their_cause(call, message):
    with pytest.raises(sr.StatregError, match=message):
        call()


def test_equal_variances_are_a_remedy_where_welchs_test_has_no_answer():
    for formula in ("mpg ~ carb", "vs ~ cyl"):
        model = sr.fit(formula.replace("~ ", "~ factor(") + ")", CARS)
        ours = sr.oneway_test(formula, CARS, equal_var=True).to_frame().p_value.item()
        assert ours == pytest.approx(model.anova().to_frame().p_value.iloc[0])


def test_a_reports_labels_reach_tests_and_counts():
    labels = {"mpg": "Economy", "am": "Gearbox", "am0": "Auto", "am1": "Manual", "cyl4": "Four"}
    parts = sr.t_test("mpg ~ am", CARS), sr.crosstab("~ cyl + am", CARS)
    text = " ".join(str(sr.report(*parts, labels=labels, sections=[])).split())
    assert "Economy by Gearbox (Auto against Manual)" in text
    assert "The mean is 17.15 for Auto and 24.39 for Manual." in text
    assert "Auto Manual Total" in text and "Four 3 8 11" in text


def test_correlations_follow_a_text_in_apa_style():
    test, table = sr.cor_test("~ mpg + wt", CARS), sr.correlations(CARS[["mpg", "wt"]])
    text = " ".join(str(sr.report(f"So {test.inline()}.", test, table, sections=[])).split())
    assert "-.868 -.934 to -.744 -9.56 30 < .001" in text and "-.87***" in text
