"""Right values are those of R's glm(), given a start."""

import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import statreg as sr

pytestmark = pytest.mark.filterwarnings("error::statreg.StatregWarning")

EVENTS = [2, 3, 5, 8, 11, 16]
RISKS = pd.DataFrame(
    [(x, int(row < count)) for x, count in enumerate(EVENTS) for row in range(20)],
    columns=["x", "y"],
)


def risk_model(formula="y ~ x", **options):
    return sr.glm(formula, RISKS, family="binomial", link="log", **options)


@pytest.mark.parametrize("start", [None, [-2, 0.1], {"x": 0.1, "(Intercept)": -2}])
def test_a_log_binomial_model_finds_its_start(start):
    model = risk_model(start=start)
    assert_allclose(model.coef, [-2.195229, 0.396425], atol=2e-5)
    assert_allclose(model.with_vcov("HC0").coef, model.coef)
    assert "start = c(" in model.to_r()
    assert model.crosscheck().agrees and model.confint().notna().all(axis=None)


def test_a_start_is_found_without_an_intercept_and_beside_an_offset():
    assert_allclose(np.exp(risk_model("y ~ 0 + factor(x)").coef) * 20, EVENTS, rtol=1e-5)
    assert_allclose(risk_model("y ~ x + offset(x / 2)").coef, [-2.195229, -0.103575], atol=2e-5)


@pytest.mark.parametrize(
    ("start", "words"),
    [([1, 1], "leave start out"), ([1], "each of"), ("ab", "each of"), ({"z": 1, "x": 1}, "each")],
)
def test_a_bad_start_is_refused(start, words):
    with pytest.raises(sr.StatregError, match=words):
        risk_model(start=start)


def test_a_start_lets_a_gaussian_log_link_have_zeros():
    data = {"x": [0, 1, 2, 3, 4, 5], "y": [0, 2, 3, 9, 19, 55]}
    with pytest.raises(sr.DataError, match="Give start"):
        sr.glm("y ~ x", data, link="log")
    model = sr.glm("y ~ x", data, link="log", start=[0, 1])
    means = model.fitted.to_numpy()
    assert_allclose(((data["y"] - means) * means) @ model.model_matrix(), 0, atol=1e-2)


def test_a_fit_at_the_edge_is_warned_of_and_the_link_named_helps():
    data = RISKS.assign(y=RISKS.y.mask(RISKS.x == 5, 1))
    with warnings.catch_warnings(record=True, action="always") as caught:
        sr.glm("y ~ x", data, family="binomial", link="log")
    assert 'link="logit"' in str(caught[0].message)
    sr.glm("y ~ x", data, family="binomial", link="logit")
