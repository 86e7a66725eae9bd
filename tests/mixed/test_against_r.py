"""lme4's, lmerTest's and emmeans' answers, as record_mixed.R wrote them."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import statreg as sr
from statreg._models.mixed.summary import abbreviate

RECORDED = json.loads(Path(__file__).with_name("recorded.json").read_text("utf-8"))


def numbers(values):
    return np.array(values, dtype=float)


@pytest.fixture(scope="module", params=RECORDED["models"])
def pair(request, trial):
    r = RECORDED["models"][request.param]
    options = {name: value for name, value in r["options"].items() if name != "profile"}
    return (sr.glmer if "family" in options else sr.lmer)(data=trial, **options), r


def test_likelihood_and_coefficients(pair):
    model, r = pair
    assert_allclose(
        [model.log_likelihood, model.aic, model.bic],
        [r["log_likelihood"], r["aic"], r["bic"]],
        atol=2e-5,
    )
    table, theirs = model.tidy(), r["coefficients"]
    assert list(table.index) == theirs["_row"]
    assert_allclose(table.estimate, theirs["Estimate"], atol=2e-5)
    assert_allclose(table.std_error, theirs["Std. Error"], rtol=2e-4)
    assert ("df" in table) == ("df" in theirs)
    if "df" in theirs:
        assert_allclose(table.df, theirs["df"], rtol=1e-4)
        assert_allclose(table.p_value, theirs["Pr(>|t|)"], rtol=2e-3)


def test_variances_and_random_effects(pair):
    model, r = pair
    table = model.variances().to_frame()
    assert_allclose(table.variance, r["variances"]["vcov"], atol=5e-5)
    assert_allclose(table.std_dev.fillna(table.correlation), r["variances"]["sdcor"], atol=5e-5)
    theirs = pd.DataFrame(r["effects"]).rename(columns={"grpvar": "group", "grp": "level"})
    both = theirs.merge(model.random_effects())
    assert len(both) == len(theirs)
    assert_allclose(both[["estimate", "std_error"]], both[["condval", "condsd"]], atol=5e-5)


def test_predictions_and_residuals(pair, trial):
    model, r = pair
    rows = trial.loc[model.fitted.index[:12]]
    for fitted in (model.fitted[:12], model.predict(rows)):
        assert_allclose(fitted, r["fitted"], rtol=1e-4)
    for typical in (model.predict(random=False)[:12], model.predict(rows, random=False)):
        assert_allclose(typical, r["typical"], rtol=1e-4)
    assert_allclose(model.residuals()[:12], r["residuals"], atol=1e-4)


def test_tests_of_terms(pair):
    model, r = pair
    if "family" in r["options"]:
        assert_allclose(model.anova(2).to_frame().statistic, r["anova"][0]["Chisq"], rtol=1e-3)
        return
    for type, theirs in enumerate(r["anova"], 1):
        ours = model.anova(type).to_frame()[["sum_sq", "df", "df_denominator", "statistic"]]
        columns = [theirs[name] for name in ("Sum Sq", "NumDF", "DenDF", "F value")]
        assert_allclose(ours.T, numbers(columns).reshape(4, -1), rtol=1e-4)
    if "pairs" in r:
        ours = model.pairwise("task").to_frame()[["estimate", "std_error", "df", "p_value"]]
        columns = [r["pairs"][name] for name in ("estimate", "SE", "df", "p.value")]
        assert_allclose(ours.T, columns, rtol=1e-3)


def test_summary_is_laid_out_as_in_r(pair):
    """Degrees of freedom are printed to eight digits, the last of them unsettled."""
    model, r = pair
    ours, theirs = (
        "\n".join(filter(None, map(str.rstrip, lines)))
        for lines in (str(model.summary()).splitlines(), r["summary"])
    )
    start = re.sub(r"\d", "0", ours).index(re.sub(r"\d", "0", theirs))
    figures = (
        re.findall(r"-?\d+\.?\d*(?:e-\d+)?", t) for t in (ours[start:][: len(theirs)], theirs)
    )
    assert_allclose(*map(numbers, figures), rtol=2e-5)


@pytest.mark.parametrize("name", ["slopes", "nested", "probit"])
def test_profile_intervals(trial, name):
    """lme4 reads its limits off a spline through the profile, so they are good to 3 digits."""
    r = RECORDED["models"][name]
    options = {name: value for name, value in r["options"].items() if name != "profile"}
    model = (sr.glmer if "family" in options else sr.lmer)(data=trial, **options)
    variances = model.variances(intervals=True).to_frame()
    ours = pd.concat([variances[["conf_low", "conf_high"]], model.confint()])
    assert_allclose(ours.T, [r["limits"]["2.5 %"], r["limits"]["97.5 %"]], atol=1e-3)


def test_models_are_compared_by_maximum_likelihood(trial):
    formulas = ["y ~ arm * time + (time | id)", "y ~ time + (1 | id)"]
    result = sr.anova(*(sr.lmer(f, trial) for f in formulas), sr.fit("y ~ time", trial))
    ours = result.to_frame()[["parameters", "aic", "statistic", "df", "p_value"]]
    theirs = [RECORDED["comparison"][n] for n in ("npar", "AIC", "Chisq", "Df", "Pr(>Chisq)")]
    assert_allclose(ours.T, numbers(theirs), rtol=1e-5)
    assert "refitted here by maximum likelihood" in str(result)


def test_abbreviations():
    assert abbreviate(RECORDED["abbreviations"]["names"], 6) == RECORDED["abbreviations"]["six"]
