"""Average effects against calculus and against `predict`. R's figures are in test_recorded.py."""

from dataclasses import dataclass, fields

import numpy as np
import pandas as pd
import pytest

import statreg as sr
from statreg._models.glm.record import GlmFit

pytestmark = pytest.mark.filterwarnings("ignore::statreg.StatregWarning")


def rows(count=400, **columns):
    rng = np.random.default_rng(0)
    made = {name: make(rng, count) for name, make in columns.items()}
    return pd.DataFrame({"y": rng.normal(size=count), "z": rng.normal(size=count), **made})


@pytest.mark.parametrize(
    ("term", "make", "slope"),
    [
        ("log(x)", lambda r, n: np.exp(r.normal(0, 6, n)), lambda x: 1 / x),
        (
            "log1p(x)",
            lambda r, n: r.exponential(5e4, n) * (r.random(n) < 0.8),
            lambda x: 1 / (1 + x),
        ),
        ("I(x^2)", lambda r, n: r.gamma(0.05, 1, n), lambda x: 2 * x),
        ("I(1/x)", lambda r, n: r.normal(size=n), lambda x: -1 / x**2),
        ("pmax(x, 0.5)", lambda r, n: r.integers(-3, 4, n), lambda x: x > 0.5),
        ("x", lambda r, n: 1e9 + r.normal(size=n), np.ones_like),
        ("x", lambda r, n: 1e-100 * r.normal(size=n), np.ones_like),
    ],
)
def test_a_slope_keeps_its_digits_at_any_scale(term, make, slope):
    data = rows(x=make)
    model = sr.fit(f"I(y + 1e8) ~ z + {term}", data)
    found, own = model.effects("x").to_frame().iloc[0], model.tidy().iloc[2]
    factor = np.mean(slope(data.x))
    assert found.estimate == pytest.approx(own.estimate * factor, rel=1e-7, abs=0)
    assert found.std_error == pytest.approx(own.std_error * abs(factor), rel=1e-7, abs=0)


def test_grouped_counts_and_weights_give_the_effects_of_their_rows(cars):
    cars = cars[cars.w > 0]
    repeated = sr.glm("am ~ wt + vs", cars.loc[cars.index.repeat(cars.w)], family="binomial")
    weighted = sr.glm("am ~ wt + vs", cars, family="binomial", weights="w")
    grouped = sr.glm("cbind(am * w, (1 - am) * w) ~ wt + vs", cars, family="binomial")
    for model in (weighted, grouped):
        found = model.effects().to_frame()
        pd.testing.assert_frame_equal(found, repeated.effects().to_frame(), rtol=1e-3)
        assert "in proportion to their" in str(model.effects())


def test_the_frame_has_the_data_s_own_values_in_order(air):
    air = air.assign(late=air.Day > 15, estimate=np.where(air.Month > 6, "B", "a"))
    air.loc[air.Month == 9, "estimate"] = None
    model = sr.fit("Ozone ~ Wind * Temp", air)
    frame = model.effects("Wind", by=["estimate", "late"], at={"Temp": [80, 60]}).to_frame()
    assert list(frame)[:6] == ["variable", "contrast", "estimate_", "late", "Temp", "estimate"]
    assert frame.estimate_.fillna("").tolist() == ["a", "a", "B", "B", "", ""] * 2
    assert frame.late.tolist() == [False, True] * 6
    slopes = model.coef["Wind"] + model.coef["Wind:Temp"] * frame.Temp
    np.testing.assert_allclose(frame.estimate, slopes)
    assert frame.Temp.tolist() == [80] * 6 + [60] * 6


@pytest.mark.parametrize(
    "term", ['relevel(species, "Gentoo")', "C(species, base = 3)", "C(species, contr.SAS)"]
)
def test_levels_are_set_against_the_model_s_reference(penguins, term):
    model = sr.fit(f"body_mass ~ {term}", penguins)
    frame, contrasts = model.effects().to_frame(), model.contrast("species", "control").to_frame()
    assert (
        list(frame.contrast) == list(contrasts.index) == ["Adelie - Gentoo", "Chinstrap - Gentoo"]
    )
    np.testing.assert_allclose(frame.estimate, model.coef[1:])


def test_a_step_has_an_effect_of_its_own(cars):
    model = sr.fit("mpg ~ gear + I(gear >= 4) + cut(hp, 3)", cars)
    result = model.effects()
    assert list(result.to_frame().variable) == ["gear", "I(gear >= 4)", *["cut(hp, 3)"] * 2]
    np.testing.assert_allclose(result.to_frame().estimate, model.coef[1:])
    assert "leaves out the jumps of I(gear >= 4)" in str(result)


def test_a_date_has_a_slope_for_each_day(cars):
    dated = cars.assign(day=pd.Timestamp("2020-01-01") + pd.to_timedelta(cars.hp, "D"))
    model = sr.fit("mpg ~ poly(day, 2)", dated)
    found = model.effects(at={"day": "2020-04-10"})
    expected = sr.fit("mpg ~ poly(hp, 2)", cars).effects(at={"hp": 100}).to_frame()
    np.testing.assert_allclose(found.to_frame().estimate, expected.estimate, rtol=1e-7)
    assert "The unit of day is a day" in str(found)


@pytest.mark.parametrize(
    ("formula", "blank", "reason"),
    [
        ("mpg ~ wt + twice + hp", [True, True, False], "other predictors determine"),
        ("mpg ~ factor(cyl) * factor(gear)", [False, True, True, False], "has no rows"),
        ("mpg ~ wt + sqrt(carb - 1)", [False, True], "square root of zero"),
        ("mpg ~ wt + floor(carb)", [False, True], "at a jump"),
        ("mpg ~ wt + round(drat)", [False, True], "is rounded"),
        ("mpg ~ wt + rank(hp)", [False, True], "at a jump"),
        ("mpg ~ wt + one", [False, True], "only one value"),
    ],
)
def test_what_cannot_be_estimated_is_blank_with_the_reason(cars, formula, blank, reason):
    result = sr.fit(formula, cars.assign(one=5)).effects()
    assert list(result.to_frame().iloc[:, 2:].isna().all(axis=1)) == blank
    assert reason in str(result)


def test_by_keeps_to_the_combinations_that_occur(cars):
    model = sr.fit("mpg ~ factor(cyl) * factor(gear)", cars)
    frame = model.effects("gear", by="cyl").to_frame()
    assert list(frame.estimate.isna()) == [False, False, True, False, False, False]


@dataclass(frozen=True, eq=False)
class TwoClasses(GlmFit):
    """A logistic fit that answers as a model of classes does."""

    outcomes = ("no", "yes")

    def respond(self, frame):
        values, slopes = super().respond(frame)
        return np.vstack([1 - values, values]), np.vstack([-slopes, slopes])


def test_a_model_of_classes_gets_effects_and_means_for_each(cars):
    model = sr.glm("vs ~ factor(am) + wt", cars, family="binomial")
    own = {field.name: getattr(model._fit, field.name) for field in fields(model._fit)}
    classes = type(model)(TwoClasses(**own))
    for ask in (lambda m: m.effects(), lambda m: m.means("am", scale="response")):
        no, yes = (own for _, own in ask(classes).to_frame().groupby("outcome"))
        expected = ask(model).to_frame()[["estimate", "std_error"]]
        np.testing.assert_allclose(yes[["estimate", "std_error"]], expected)
        np.testing.assert_allclose(no.std_error, expected.std_error)
    difference = classes.contrast("am", "control").to_frame().estimate["yes"].item()
    assert difference == pytest.approx(np.diff(expected.estimate)[0])


def test_without_rows_only_effects_are_refused(cars, tmp_path):
    model = sr.fit("mpg ~ wt + factor(cyl) * am", cars)
    sr.save_model(model, tmp_path / "model.statreg")
    bare = sr.load_model(tmp_path / "model.statreg")
    for ask in (
        lambda m: m.means("cyl", weights="proportional", at={"wt": 3}, letters=True),
        lambda m: m.contrast("cyl", "control", adjust="dunnett"),
        lambda m: m.estimate("wt / am"),
        lambda m: m.plot_effect("cyl", "am").axes[0].lines[1].get_ydata(),
    ):
        assert str(ask(bare)) == str(ask(model))
    with pytest.raises(sr.StatregError, match="rows=True"):
        bare.effects()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"variables": "wtt"}, "Did you mean 'wt'"),
        ({"variables": 3}, "takes the name of a predictor"),
        ({"by": "gears"}, "Did you mean 'gear'"),
        ({"by": "wt", "at": {"wt": 3}}, "both by and at"),
        ({"at": [3]}, "takes a dict"),
        ({"at": {"hp": 3}}, "no predictor 'hp'"),
        ({"at": {"cyl": 5}}, "no level '5'"),
        ({"at": {"wt": []}}, "one value of wt"),
        ({"at": {"wt": [1, np.nan]}}, "no missing"),
        ({"at": {"wt": [[1, 2], [3]]}}, "one value of wt"),
        ({"at": {"wt": "heavy"}}, "the text 'heavy'"),
        ({"at": {"log(wt)": 1}}, "values of the column wt"),
        ({"ratio": True, "scale": "link"}, "Leave out scale"),
        ({"ratio": True}, "ratio of averages of log"),
    ],
)
def test_bad_arguments_name_their_cause(cars, options, message):
    with pytest.raises(sr.StatregError, match=message):
        sr.fit("log(mpg) ~ log(wt) + factor(cyl)", cars).effects(**options)


def test_a_curve_is_the_average_of_predict(cars):
    for model in (
        sr.glm("vs ~ hp + am", cars, family="binomial"),
        sr.rpart("mpg ~ hp + qsec", cars),
    ):
        x, y = model.plot_effect("hp").axes[0].lines[0].get_data()
        expected = [model.predict(cars.assign(hp=hp)).mean() for hp in x[::20]]
        np.testing.assert_allclose(y[::20], expected)
        assert np.ptp(y) > 0


def test_a_tree_of_classes_has_a_curve_for_each():
    iris = sr.datasets.load("iris")
    tree = sr.rpart("Species ~ .", iris)
    found = [line.get_ydata()[-1] for line in tree.plot_effect("Petal.Length").axes[0].lines]
    np.testing.assert_allclose(
        found, tree.predict_proba(iris.assign(**{"Petal.Length": 6.9})).mean()
    )


def test_an_interaction_plot_shows_the_means(penguins):
    penguins.attrs["labels"] = {"body_mass": "Mass", "sex": "Sex"}
    model = sr.fit("log(body_mass) ~ species * sex + bill_len", penguins)
    ax = model.plot_effect("species", "sex", labels={"species": "$Kind$"}).axes[0]
    means = model.means("species", by="sex", scale="response").to_frame()
    np.testing.assert_allclose(np.hstack([own.get_ydata() for own in ax.lines]), means.estimate)
    words = ax.get_xlabel(), ax.get_ylabel(), ax.get_legend().get_title().get_text()
    assert words == ("$Kind$", "Mass, geometric mean", "Sex")


def test_odds_ratios_against_a_reference_and_observed_rates(cars):
    model = sr.glm("am ~ wt + factor(vs)", cars, family="binomial")
    x, y = model.plot_effect("wt", reference=3).axes[0].lines[0].get_data()
    np.testing.assert_allclose(y, np.exp(model.coef["wt"] * (x - 3)))
    rates = model.plot_effect("vs").axes[0].collections[-1].get_offsets()[:, 1]
    np.testing.assert_allclose(rates, cars.groupby("vs").am.mean())
    halves = cars.groupby(cars.wt > cars.wt.quantile(0.5, "lower"))[["wt", "am"]].mean()
    np.testing.assert_allclose(
        model.plot_effect("wt").axes[0].collections[-1].get_offsets(), halves
    )


@pytest.mark.filterwarnings("error::RuntimeWarning", "ignore::statreg.StatregWarning")
def test_infinite_ratios_run_off_the_picture(cars):
    model = sr.glm("I(wt > 3) ~ wt", cars, family="binomial")
    figure = model.plot_effect("wt", reference=3)
    figure.draw_without_rendering()
    assert figure.axes[0].get_ylim()[1] < 1e7
