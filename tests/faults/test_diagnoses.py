"""What diagnose() must find, and what it must not."""

import re

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit

import statreg as sr
from statreg._models.regression.diagnostics import curves

pytestmark = pytest.mark.filterwarnings("error::statreg.StatregWarning")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def data(rng):
    return pd.DataFrame(rng.normal(size=(600, 3)), columns=["x", "z", "e"])


def advice(model):
    return dict(model.diagnose().notes)


@pytest.mark.parametrize(
    ("formula", "key", "family"),
    [
        ("y ~ x", "y", "gaussian"),
        ("y ~ x", "-y", "gaussian"),
        ("y > 0 ~ x", "y > 0", "binomial"),
        ("pmax(y, 0) ~ x", "y > 0", "gaussian"),
    ],
)
def test_rows_sorted_by_the_response_are_not_autocorrelated(data, formula, key, family):
    data = data.assign(y=data.x + data.e)
    model = sr.glm(formula, data.iloc[data.eval(key).argsort()], family=family)
    assert model.diagnose().to_frame().p_value["durbin_watson"] < 1e-6
    assert "autocorrelation" not in advice(model)
    assert "sorted by the response" in str(model.diagnose())


def test_a_glm_is_autocorrelated_only_if_its_scores_are(data, rng):
    wave = data.assign(y=rng.poisson(np.exp(np.sin(np.arange(600) / 10))))
    assert "autocorrelation" in advice(sr.glm("y ~ x", wave, family="quasipoisson"))
    for _ in range(20):
        until = rng.exponential(size=600)
        lives = data.assign(died=until < 1, years=np.minimum(until, 1))
        model = sr.glm("died ~ x + offset(log(years))", lives, family="poisson")
        assert "autocorrelation" not in advice(model)


def test_a_report_tests_the_order_only_where_there_is_a_time(data):
    rising = data.assign(y=np.exp(data.e).cumsum())
    assert "Durbin" not in sr.report(sr.fit("y ~ x", rising)).to_markdown()
    days = pd.date_range("2020-01-01", periods=len(data))
    columns = [{"when": days}, {"year": range(600)}, {"date": days.astype(str)}]
    for dated in (rising.set_axis(days), *(rising.assign(**own) for own in columns)):
        assert "autocorrelation" in advice(sr.fit("y ~ x", dated))
        assert "Durbin" in sr.report(sr.fit("y ~ x", dated)).to_markdown()


def test_a_curve_in_one_of_many_terms_is_found_and_its_spline_mends_it(rng):
    data = pd.DataFrame(rng.normal(size=(4000, 12))).add_prefix("x")
    data["y"] = rng.binomial(1, expit(data.iloc[:, :11].sum(axis=1) / 2 + np.abs(data.x11) - 1))
    model = sr.glm("y ~ .", data, family="binomial")
    assert "Write ns(x11, 4) in its place" in advice(model)["curvature"]
    assert "curvature" not in advice(model.update(". ~ . - x11 + ns(x11, 4)"))


@pytest.mark.parametrize("kind", ["dates", "mostly zero", "few rows", "gaps", "partitions"])
def test_the_curve_that_is_named_can_be_fitted(data, kind):
    x = data.x.clip(lower=0.8) if kind == "mostly zero" else data.x
    data = data.assign(x=x, y=3 * x**2 + data.e)[: 40 if kind in ("few rows", "gaps") else None]
    if kind == "gaps":
        data.loc[3, "x"] = np.nan
    if kind == "dates":
        data["x"] = pd.Timestamp("2020-01-01") + pd.to_timedelta((x * 100).round(), "D")
    model = sr.fit("y ~ x + z", dd.from_pandas(data, 3) if kind == "partitions" else data)
    term = re.search("Write (.*) in its place", advice(model)["curvature"])[1]
    assert model.update(f". ~ . - x + {term}").aic < model.aic - 20


def test_the_test_of_a_curve_is_that_of_its_spline(data):
    data = data.assign(y=data.x + np.sin(data.z) / 2 + data.e, w=np.arange(600) % 4)
    model = sr.fit("y ~ x + z", data, weights="w")
    fit = model._fit
    _, (curve, found) = curves.test_curves(fit, fit.fitted_parts()).items()
    low, span = curve.low, curve.span
    knots = ", ".join(str(low + span * knot) for knot in curve.knots)
    wider = model.update(
        f". ~ x + ns(z, knots = c({knots}), Boundary.knots = c({low}, {low + span}))"
    )
    assert_allclose(found.statistic, sr.anova(model, wider).to_frame().statistic.iloc[1])


def test_a_diagnosis_says_what_was_checked_and_not_that_all_is_well(data):
    text = str(sr.fit("I(x + e) ~ x + z", data).diagnose())
    assert "a curve in each of x and z" in text and "Not checked" in text
    assert "Nothing here" not in text


def test_an_effect_beside_fixed_effects_is_not_to_be_dropped(data, rng):
    state = np.arange(600) // 10
    data = data.assign(state=state, tax=rng.normal(size=60)[state] + data.x / 10)
    diagnosis = sr.fit("e ~ tax + factor(state)", data).diagnose()
    share = (data.tax - data.groupby("state").tax.transform("mean")).var() / data.tax.var()
    assert f"within each state, which is {100 * share:.2g}% of its variance" in str(diagnosis)
    assert "collinearity" not in dict(diagnosis.notes)


def test_the_errors_named_for_unequal_variance_are_defined(data):
    data = data.assign(g=np.minimum(np.arange(600), 3).astype(str), y=data.e * np.exp(data.x / 2))
    for formula in ("y ~ x", "y ~ x + g"):
        model = sr.fit(formula, data)
        kind = re.search(r"HC\d", advice(model)["unequal_variance"])[0]
        assert model.with_vcov(kind).tidy().std_error.notna().all()


def test_an_unusual_row_that_fits_the_others_gets_no_advice(data):
    data = data[:30].assign(x=data.x[:30].mask(lambda x: x.index == 0, 60))
    model = sr.fit("I(x + e) ~ x", data)
    assert model.influence().cooks_distance[0] > 1
    assert "influential_rows" not in advice(model) and "Row 0 moves" in str(model.diagnose())


@pytest.mark.parametrize(
    "options", [{}, {"weights": "w"}, {"cluster": "g"}, {"vcov": "HAC"}, {"family": "binomial"}]
)
@pytest.mark.parametrize("partitions", [0, 3])
def test_a_sample_of_many_rows_finds_the_curve_and_no_other(rng, options, partitions):
    rows = np.arange(3 * curves.MOST_ROWS)
    x, z, e = rng.normal(size=(3, len(rows)))
    y = x + z + np.abs(z) / 3 + e
    data = pd.DataFrame({"x": x, "z": z, "y": y > 0 if "family" in options else y})
    data = data.assign(w=np.minimum(1, rows % 5), g=rows // 50)
    data = dd.from_pandas(data, partitions) if partitions else data
    diagnosis = (sr.glm if "family" in options else sr.fit)("y ~ x + z", data, **options).diagnose()
    assert re.fullmatch(r"The effect of z .* in its place\.", dict(diagnosis.notes)["curvature"])
    assert "x and z, on a sample of 30,000 rows" in " ".join(str(diagnosis).split())
