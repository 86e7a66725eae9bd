"""The optimum and the errors against a dense likelihood, written here from its definition."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, stats

import statreg as sr

pytestmark = pytest.mark.filterwarnings("ignore::statreg.StatregWarning")


def small(seed):
    rng = np.random.default_rng(seed)
    g = np.repeat(np.arange(6), rng.integers(2, 9, 6))
    x, e = rng.normal(size=(2, len(g)))
    level, slope = rng.normal(size=(2, 6)) * rng.choice([0, 0.5, 2], (2, 1))
    return pd.DataFrame({"g": g, "x": x, "y": level[g] + slope[g] * x + e})


@pytest.mark.parametrize("seed", range(8))
def test_no_search_finds_a_higher_likelihood(seed):
    data = small(seed)
    x, same = np.column_stack([np.ones(len(data)), data.x]), np.equal.outer(*[data.g.values] * 2)

    def deviance(entries):
        z = x @ [[entries[0], 0], entries[1:]]
        root = np.linalg.cholesky(np.eye(len(x)) + same * (z @ z.T))
        squares = np.linalg.lstsq(*(np.linalg.solve(root, own) for own in (x, data.y)), None)[1][0]
        return 2 * np.log(root.diagonal()).sum() + len(x) * (
            1 + np.log(2 * np.pi * squares / len(x))
        )

    starts = np.random.default_rng(0).normal(size=(4, 3))
    best = min(optimize.minimize(deviance, start).fun for start in starts)
    model = sr.lmer("y ~ x + (x | g)", data, reml=False)
    assert -2 * model.log_likelihood == pytest.approx(best, abs=1e-6)


@pytest.mark.parametrize(("link", "curve"), [("logit", stats.logistic), ("cauchit", stats.cauchy)])
def test_errors_come_from_the_hessian_over_all_parameters(link, curve):
    rng = np.random.default_rng(3)
    g, x = np.arange(90) // 6, rng.normal(size=90)
    y = rng.binomial(3, curve.cdf(0.5 + x + rng.normal(size=15)[g]))

    def deviance(parameters):
        sd, eta, u = parameters[0], parameters[1] + parameters[2] * x, np.zeros(15)
        for _ in range(80):
            mu, slope = curve.cdf(eta + sd * u[g]), curve.pdf(eta + sd * u[g])
            information = 1 + sd**2 * np.bincount(g, 3 * slope**2 / (mu * (1 - mu)))
            u += (sd * np.bincount(g, (y - 3 * mu) * slope / (mu * (1 - mu))) - u) / information
        return -2 * stats.binom.logpmf(y, 3, mu).sum() + u @ u + np.log(information).sum()

    model = sr.glmer(
        "cbind(y, 3 - y) ~ x + (1 | g)", {"g": g, "x": x, "y": y}, family="binomial", link=link
    )
    at, steps = np.array([model.variances().to_frame().std_dev[0], *model.coef]), 1e-3 * np.eye(3)
    assert -2 * model.log_likelihood == pytest.approx(deviance(at), abs=1e-6)
    assert_allclose([deviance(at + a) - deviance(at - a) for a in steps], 0, atol=1e-6)
    hessian = [
        [sum(i * j * deviance(at + i * a + j * b) for i in (1, -1) for j in (1, -1)) for b in steps]
        for a in steps
    ]
    assert_allclose(model.vcov(), 8e-6 * np.linalg.inv(hessian)[1:, 1:], rtol=1e-3)


def test_a_zero_variance_has_a_profile_interval_from_zero():
    y = np.array([1, 2, 6, 2, 3, 4, 0, 4, 5, 1, 3, 6, 2, 2, 4.0])
    model = sr.lmer("y ~ (1 | g)", {"y": y, "g": np.arange(15) // 3}, reml=False)
    low, high = model.variances(intervals=True).to_frame().loc[0, ["conf_low", "conf_high"]]

    def deviance(sigma):
        covariance = sigma**2 * np.eye(15) + high**2 * np.kron(np.eye(5), np.ones((3, 3)))
        return -2 * stats.multivariate_normal.logpdf(y - y.mean(), cov=covariance)

    least = optimize.minimize_scalar(deviance, bounds=(0.5, 5)).fun
    assert low == 0
    assert least + 2 * model.log_likelihood == pytest.approx(stats.chi2.ppf(0.95, 1), abs=1e-4)


def test_a_far_second_optimum_is_found():
    """With x far from zero, (x || g) reaches the slopes only through two huge variances."""
    rng = np.random.default_rng(0)
    g, (x, e) = np.arange(1200) // 30, rng.normal(size=(2, 1200))
    y = rng.normal(0, 3, 40)[g] + rng.normal(0, 2, 40)[g] * x + 2 * e
    model = sr.lmer("y ~ x + (x || g)", {"g": g, "x": 3 + x / 10, "y": y})
    assert model.sigma == pytest.approx(2, rel=0.05)  # the near optimum leaves 2.6
