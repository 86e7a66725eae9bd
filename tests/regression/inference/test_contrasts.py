"""Contrasts, letters, estimates and effect sizes. R's figures are in test_recorded.py."""

import math
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, stats

import statreg as sr
from statreg._design import cell_weights
from statreg._inference.dunnett import dunnett

pytestmark = pytest.mark.filterwarnings("ignore::statreg.StatregWarning")


def one_way(levels, shift=0.0):
    rng = np.random.default_rng(3)
    g = np.repeat(np.arange(levels), rng.integers(2, 30, levels))
    return sr.fit("y ~ factor(g)", {"g": g, "y": shift * g + rng.normal(size=len(g))})


@pytest.mark.parametrize("size", [0.5, 2.5, 7.0])
def test_dunnett_has_three_digits_far_into_the_tail(size):
    """Given the control's mean, the comparisons of a balanced design are independent."""

    def density(z):
        beyond = stats.norm.sf(size * 2**0.5 - z) + stats.norm.sf(size * 2**0.5 + z)
        return stats.norm.pdf(z) * -np.expm1(5 * np.log1p(-min(beyond, 1 - 1e-16)))

    expected = 2 * integrate.quad(density, 0, 15, epsabs=0)[0]
    p_values, _ = dunnett(np.full(5, size), np.full(5, np.inf), (np.eye(5) + 1) / 2, 0.95)
    assert p_values[0] == pytest.approx(expected, rel=2e-3, abs=0)


def test_dunnett_for_all_pairs_of_equal_groups_is_tukey(penguins):
    model = sr.fit("bill_len ~ factor(year)", penguins.dropna().groupby("year").head(8))
    found = model.pairwise("year", adjust="dunnett").to_frame()
    pd.testing.assert_frame_equal(found, model.pairwise("year").to_frame(), rtol=3e-3)


def test_trends_have_the_weights_of_the_printed_tables():
    model = one_way(8)
    means = model.means("g").to_frame().estimate
    trends = model.contrast("g", "poly").to_frame().estimate
    assert trends["cubic"] == pytest.approx(means @ np.array([-7, 5, 7, 3, -3, -7, -5, 7]))
    assert trends["degree 6"] == pytest.approx(means @ np.array([1, -5, 9, -5, -5, 9, -5, 1]))


def test_remarks_on_contrasts_that_may_mislead(cars):
    model = sr.fit("mpg ~ factor(carb)", cars)
    assert "evenly spaced" in str(model.contrast("carb", "poly"))
    assert "do not sum to zero" in str(model.contrast("carb", {"odd": {1: 1, 2.0: -0.9}}))


def test_at_chooses_the_control(cars):
    found = sr.fit("mpg ~ factor(cyl)", cars).contrast("cyl", "control", at={"cyl": [8, 4]})
    assert list(found.to_frame().index) == ["cyl4 - cyl8"]


def test_an_empty_cell_blanks_only_the_contrasts_that_need_it(cars):
    model = sr.fit("mpg ~ factor(cyl) * factor(gear)", cars)
    frame = model.contrast("gear", "control", by="cyl", adjust="dunnett").to_frame()
    assert list(frame.p_value.isna()) == [False] * 4 + [True, False]
    letters = model.means("gear", by="cyl", letters=True).to_frame().letters
    assert list(letters["8"]) == ["a", "", "a"]


def test_means_share_a_letter_just_where_they_do_not_differ():
    model = one_way(12, shift=0.3)
    letters = model.means("g", letters=True, level=0.9).to_frame().letters
    shared = [bool(set(one) & set(other)) for one, other in combinations(letters, 2)]
    assert shared == list(model.pairwise("g").to_frame().p_value >= 0.1)
    assert len(set("".join(letters))) > 2


@pytest.mark.parametrize("most", [100_000, 6])
def test_proportional_means_average_the_predictions_of_the_rows(penguins, monkeypatch, most):
    monkeypatch.setattr(cell_weights, "_MOST_CELLS", most)
    birds = penguins.dropna()
    model = sr.fit("body_mass ~ species + island * sex + factor(year)", birds, weights="bill_dep")
    found = model.means("species", weights="proportional").to_frame().estimate
    for name, mean in found.items():
        predicted = model.predict(birds.assign(species=name))
        assert mean == pytest.approx(np.average(predicted, weights=birds.bill_dep))


def test_proportional_means_of_a_nest_are_those_of_its_rows(cars):
    found = sr.fit("mpg ~ factor(cyl) + plant", cars).means("cyl", weights="proportional")
    np.testing.assert_allclose(found.to_frame().estimate, cars.groupby("cyl").mpg.mean())


@pytest.mark.parametrize("response", ["scale(mpg)", "scale(log(mpg))", "scale(mpg, scale = FALSE)"])
def test_scale_is_undone_for_means_and_differences(cars, response):
    plain = "log(mpg)" if "log" in response else "mpg"
    scaled, model = (sr.fit(f"{y} ~ factor(cyl)", cars) for y in (response, plain))
    for ask in ("means", "pairwise"):
        found, expected = (getattr(m, ask)("cyl", scale="response") for m in (scaled, model))
        columns = ["estimate", "std_error", "conf_low", "conf_high"]
        pd.testing.assert_frame_equal(found.to_frame()[columns], expected.to_frame()[columns])


def test_an_estimate_of_a_coefficient_is_its_row_of_tidy(cars):
    model = sr.glm("carb ~ log(hp) * factor(am)", cars, family="poisson", cluster="cyl")
    found = model.estimate(list(model.coef.index), level=0.9).to_frame()
    np.testing.assert_allclose(found, model.tidy(0.9))
    ratio = model.estimate({"ratio": "exp(log(hp))"}).to_frame().estimate["ratio"]
    assert ratio == pytest.approx(np.exp(model.coef["log(hp)"]))


def test_an_estimate_that_the_data_does_not_determine_is_blank(cars):
    result = sr.fit("mpg ~ wt + twice", cars).estimate(["wt", "wt + 2*twice", "log(wt + 2*twice)"])
    slope = sr.fit("mpg ~ wt", cars).coef["wt"]
    np.testing.assert_allclose(result.to_frame().estimate, [np.nan, slope, np.nan])
    assert "cannot estimate wt:" in str(result) and "has no value" in str(result)


def test_effect_sizes_follow_from_f(penguins):
    model = sr.fit("body_mass ~ species * sex", penguins)
    result = model.anova(type=2, effect_sizes=True)
    frame = result.to_frame()
    gain, excess = frame.df * frame.statistic, frame.df * (frame.statistic - 1)
    np.testing.assert_allclose(frame.partial_eta_squared, gain / (gain + model.df_residual))
    np.testing.assert_allclose(frame.partial_omega_squared, excess / (excess + model.nobs))
    assert "Partial omega squared" in str(result)


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda m: m.contrast("cyl", "consec"), "Did you mean 'consecutive'"),
        (lambda m: m.contrast("cyl", [1, -1, 0]), "a dict of names and weights"),
        (lambda m: m.contrast("cyl", {"a": [1, -1]}), "3 numbers, one each for 4, 6 and 8"),
        (lambda m: m.contrast("cyl", {"a": {5: 1}}), "'5', which is no level"),
        (lambda m: m.contrast("cyl", ["poly", "poly"]), "has 2 for 1 factor"),
        (lambda m: m.contrast("cyl", {"a": [0, 0, 0]}), "all zero"),
        (lambda m: m.contrast("cyl", {"a": [1, 1, 0]}, scale="response"), "do not sum to zero"),
        (lambda m: m.contrast("cyl", "control", adjust="tukey"), "dunnett"),
        (lambda m: m.contrast("cyl", "poly", at={"cyl": 4}), "one level"),
        (lambda m: m.means("wt"), "at={'wt'"),
        (lambda m: m.means("cyl", offset=0), "no offset"),
        (lambda m: m.means("cyl", weights="cells"), "'equal', 'proportional'"),
        (lambda m: m.estimate("wt = 0"), "test()"),
        (lambda m: m.estimate("wtt / 2"), "Did you mean 'wt'"),
        (lambda m: m.estimate("eval(wt)"), "The functions are exp"),
        (lambda m: m.estimate("2 + 2"), "any coefficient"),
        (lambda m: m.estimate("exp(" * 99 + "wt" + ")" * 99), "too deep"),
        (lambda m: m.estimate([]), "takes expressions"),
        (lambda m: m.anova(effect_sizes=True), "sum of squares"),
        (lambda m: m.plot_effect("wt", by="wt"), "both 'wt'"),
        (lambda m: m.plot_effect("hp"), "no predictor 'hp'"),
        (lambda m: m.plot_effect("wt", reference=[1, 2]), "one value"),
    ],
)
def test_bad_arguments_name_their_cause(cars, ask, message):
    with pytest.raises(sr.StatregError, match=message):
        ask(sr.glm("carb ~ wt + factor(cyl)", cars, family="poisson"))


def test_a_row_can_be_quoted_in_a_sentence(cars):
    model = sr.fit("mpg ~ wt + factor(cyl)", cars)
    assert model.means("cyl").inline(4) == "M = 23.68, 95% CI 21.54 to 25.81"
    slope = "average effect = -3.21, 95% CI -4.75 to -1.66, t(28) = -4.25, p < .001"
    assert model.effects().inline("wt") == slope
    sizes = model.anova(type=2, effect_sizes=True)
    assert sizes.inline("factor(cyl)") == "F(2, 28) = 7.29, p = .003, partial η² = .34"
    manual = sr.glm("am ~ factor(cyl)", cars, family="binomial")
    odds = manual.pairwise("cyl", scale="response", adjust="none").inline("cyl4 / cyl8")
    assert odds == "OR 16.00, 95% CI 2.16 to 118.27, z = 2.72, p = .007"
    assert manual.anova().inline() == "χ²(2) = 9.29, p = .010"


@pytest.mark.parametrize("size", [0.6, 1.1, 1.8, 2.2])
def test_large_dunnett_p_values_of_independent_tests_are_sidaks(size):
    p_values, _ = dunnett(np.full(11, size), np.full(11, np.inf), np.eye(11), 0.95)
    assert p_values[0] == pytest.approx(1 - math.erf(size / math.sqrt(2)) ** 11, abs=5e-4)


def test_interaction_contrasts_are_the_products_of_the_weights(penguins):
    model = sr.fit("log(body_mass) ~ species * sex", penguins)
    found = model.contrast(["sex", "species"], ["control", {"big": [-1, 0, 1]}], scale="response")
    cells = {"male Gentoo": 1, "female Gentoo": -1, "male Adelie": -1, "female Adelie": 1}
    by_hand = model.contrast(["sex", "species"], {"male / female, big": cells}, scale="response")
    pd.testing.assert_frame_equal(found.to_frame(), by_hand.to_frame())
    assert "Men versus female, big" in str(sr.report(found, labels={"sexmale": "Men"}))
    with pytest.raises(sr.StatregError, match="no order for a trend"):
        model.contrast(["sex", "species"], "poly")


def test_nested_factors_have_no_interaction_contrasts():
    plots = {"site": list("aaaabbbb"), "plot": list("ppqqrrss"), "y": [1, 2, 4, 3, 7, 5, 6, 9]}
    with pytest.raises(sr.StatregError, match="are nested"):
        sr.fit("y ~ site / plot", plots).contrast(["site", "plot"], ["control", "control"])
