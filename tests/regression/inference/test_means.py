import math

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

import statreg as sr
from statreg._inference.multiplicity import range_tail


def test_frames_are_labelled_by_group_and_level_and_have_the_columns_of_tidy(penguins):
    model = sr.fit("body_mass ~ species * sex", penguins, vcov="HC3")
    means, pairs = model.means("species", by="sex"), model.pairwise("species", by="sex")
    assert means.to_frame().index[1] == ("female", "Chinstrap")
    assert pairs.to_frame().index[3] == ("male", "Adelie - Chinstrap")
    for result in (means, pairs):
        assert list(result.to_frame()) == list(model.tidy())
        assert "HC3" in str(result)
        assert "HC3" in result.to_html()


@pytest.mark.parametrize(
    ("formula", "name"),
    [
        ("mpg ~ cut(hp, 3)", "hp"),
        ("mpg ~ I(wt > 3)", "I(wt>3)"),
        ("mpg ~ I(cyl > 4)", "I(cyl > 4)"),
    ],
)
def test_a_grouping_made_in_the_formula_has_one_mean_for_each_level(cars, formula, name):
    model = sr.fit(formula, cars)
    found = np.sort(model.means(name).to_frame().estimate)
    np.testing.assert_allclose(found, np.unique(model.fitted.round(9)))


@pytest.mark.parametrize(("step", "zone"), [("1D", None), ("7h", None), ("7h", "Asia/Seoul")])
def test_dates_and_durations_stand_at_their_means(cars, step, zone):
    moments = pd.date_range("2020-01-01", periods=32, freq=step, tz=zone)
    data = cars.assign(day=moments, wait=pd.to_timedelta(cars.qsec, unit="D"), row=np.arange(32))
    model = sr.fit("mpg ~ factor(cyl) + as.numeric(day) + log(as.numeric(wait))", data)
    plain = sr.fit("mpg ~ factor(cyl) + row + log(qsec)", data)
    pd.testing.assert_frame_equal(model.means("cyl").to_frame(), plain.means("cyl").to_frame())


def test_many_factors_need_no_grid_of_all_their_combinations():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({f"f{i}": rng.choice(list("abcdefghij"), 900) for i in range(20)})
    model = sr.fit("y ~ .", data.assign(y=rng.normal(size=900)))
    expected = model.coef.iloc[0] + model.coef.iloc[10:].sum() / 10
    assert model.means("f0").to_frame().estimate["a"] == pytest.approx(expected)


def test_a_difference_can_be_estimable_where_the_means_are_not(cars):
    model = sr.fit("mpg ~ am + factor(cyl) * factor(gear)", cars)
    assert model.means("am").to_frame().isna().all(axis=None)
    assert model.pairwise("am").to_frame().estimate.item() == pytest.approx(-model.coef["am"])


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda m: m.means("wt"), r"factor\(wt\)"),
        (lambda m: m.means("cyll"), "Did you mean 'cyl'"),
        (lambda m: m.means("cyl", by="factor(cyl)"), "named twice"),
        (lambda m: m.means([]), "name of a factor"),
        (lambda m: m.means("cyl", level=95), "level=95"),
        (lambda m: m.pairwise("cyl", adjust="Tukey"), "Did you mean 'tukey'"),
    ],
)
def test_bad_arguments_are_refused(cars, ask, message):
    with pytest.raises(sr.StatregError, match=message):
        ask(sr.fit("mpg ~ wt + factor(cyl)", cars))


@pytest.mark.parametrize("df", [1, 2, 7, 300, 1e8, math.inf])
def test_the_range_of_two_means_is_a_t_test_far_into_the_tail(df):
    t = np.array([0, 0.01, 1, 3, 10, 30])
    expected = 2 * (special.stdtr(df, -t) if df < math.inf else special.ndtr(-t))
    np.testing.assert_allclose(range_tail(t * math.sqrt(2), 2, df), expected, rtol=1e-7)


@pytest.mark.parametrize(("size", "df"), [(3, 1), (5, 12), (40, 3), (300, 900), (8, math.inf)])
def test_the_studentized_range_agrees_with_scipy(size, df):
    q = np.array([0.5, 3.3, 6.1])
    expected = stats.studentized_range.sf(q, size, df)
    np.testing.assert_allclose(range_tail(q, size, df), expected, rtol=1e-6)


def test_geometric_means_keep_the_smallest_units(cars):
    small = sr.fit("log(mpg * 1e-30) ~ factor(cyl)", cars).means("cyl", scale="response")
    expected = np.exp(np.log(cars.mpg * 1e-30).groupby(cars.cyl).mean())
    np.testing.assert_allclose(small.to_frame().estimate, expected, rtol=1e-12)
    assert "geometric means of (mpg * 1e-30)" in str(small)


@pytest.mark.parametrize("response", ["log(mpg - 5)", "log(1 + mpg, 3)", "I(sqrt(mpg))"])
def test_the_response_scale_recovers_a_constant_in_each_group(cars, response):
    rows = cars.assign(mpg=cars.cyl * 3 + 1e-7 * cars.wt)
    means = sr.fit(f"{response} ~ factor(cyl)", rows).means("cyl", scale="response")
    np.testing.assert_allclose(means.to_frame().estimate, [12, 18, 24], rtol=1e-6)


def test_a_function_that_is_not_undone_is_named(cars):
    for model in (
        sr.fit("I(1/mpg) ~ factor(cyl)", cars),
        sr.glm("I(1/mpg) ~ factor(cyl)", cars, family="gamma"),
    ):
        assert "on the scale of I(1/mpg)" in str(model.means("cyl", scale="response"))


def test_only_logs_and_logits_give_ratios(cars):
    with pytest.raises(sr.StatregError, match="sqrt scale cannot be carried back"):
        sr.fit("sqrt(mpg) ~ factor(cyl)", cars).pairwise("cyl", scale="response")
