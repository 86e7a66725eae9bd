"""Ill-conditioned problems, judged by exact rational arithmetic on the same floats."""

from fractions import Fraction
from functools import cache, partial

import numpy as np
import pandas as pd
import pytest

import statreg as sr

ROWS = 40
pytestmark = pytest.mark.filterwarnings("ignore::statreg.StatregWarning")


def rotated(condition, rng):
    """Columns off centre, whose centred singular values run from 1 down to 1/condition."""
    rotation, _ = np.linalg.qr(rng.normal(size=(5, 5)))
    return rng.normal(size=(ROWS, 5)) * np.geomspace(1, 1 / condition, 5) @ rotation + 3


def powers(low, high, degree, _):
    return np.linspace(low, high, ROWS)[:, None] ** np.arange(1, degree + 1)


def trends(rng):
    """Yearly series that all grow together."""
    years = np.arange(ROWS)[:, None]
    series = np.exp(years / 30 + rng.normal(size=(ROWS, 5)) / 1e3) * np.geomspace(1e2, 1e6, 5)
    return np.hstack([1980 + years, series.round(1)])


def hilbert(_):
    return 1 / (np.arange(1, ROWS + 1)[:, None] + np.arange(7))


def times(rng):
    """Seconds since 1970 within a minute, and another column as far from zero."""
    return rng.uniform(0, 60, (ROWS, 2)) + np.array([1.7e9, 1e12])


def scales(rng):
    return rotated(1e3, rng) * np.geomspace(1e-100, 1e100, 5)


# The design, the noise, and the correct digits that coefficients and standard errors must have.
PROBLEMS = {
    **{f"condition {c:g}": (partial(rotated, c), 1, 11, 11) for c in (1, 10, 40, 100, 1e3, 1e4)},
    "condition 1e6": (partial(rotated, 1e6), 1, 12, 9),
    "condition 1e9": (partial(rotated, 1e9), 1, 12, 6),
    "degree 5, nearly exact": (partial(powers, 0, 39, 5), 1e-9, 12, 12),
    "degree 5, mostly noise": (partial(powers, 0, 39, 5), 1e4, 12, 12),
    "degree 10": (partial(powers, -9, -3, 10), 1e-3, 12, 6),
    "cubic in years": (partial(powers, 1981, 2020, 3), 1e-2, 12, 10),
    "trends": (trends, 1e-2, 12, 11),
    "hilbert": (hilbert, 1e-3, 12, 8),
    "times": (times, 1, 12, 12),
    "scales": (scales, 1, 12, 11),
}


@cache
def problem(name, weighted):
    """Return the data, and the exact coefficients, variances for a sigma of 1, and residual sum."""
    make, noise, _, _ = PROBLEMS[name]
    rng = np.random.default_rng(0)
    x = make(rng)
    y = (x / x.std(axis=0)) @ rng.uniform(1, 2, x.shape[1]) + noise * rng.normal(size=ROWS)
    w = rng.permutation(np.geomspace(1e-3, 1e3, ROWS)) if weighted else np.ones(ROWS)
    data = pd.DataFrame(x).add_prefix("x").assign(y=y, w=w)
    exact = np.vectorize(Fraction, otypes=[object])
    x, y, w = exact(np.column_stack([np.ones(ROWS), x])), exact(y), exact(w)
    system = np.column_stack([x.T * w @ x, exact(np.eye(x.shape[1]))])
    for at in range(len(system)):
        pivot = system[at] / system[at, at]
        system -= np.outer(system[:, at], pivot)
        system[at] = pivot
    inverse = system[:, len(system) :]
    coef = inverse @ (x.T * w @ y)
    squares = w @ (y - x @ coef) ** 2
    return data, coef.astype(float), inverse.diagonal().astype(float), float(squares)


def digits(ours, exact):
    """Count the correct digits of the worst figure."""
    return -np.log10(max(np.abs(np.asarray(ours) / exact - 1).max(), 1e-16))


@pytest.mark.parametrize("name", PROBLEMS)
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("copies", [1, 1000])
def test_correct_digits(name, weighted, copies):
    data, coef, variances, squares = problem(name, weighted)
    weights = "w" if weighted else None
    model = sr.fit("y ~ . - w", pd.concat([data] * copies), weights=weights, tol=1e-13)
    errors = np.sqrt(variances * squares / (ROWS * copies - len(coef)))
    found = digits(model.coef, coef), digits(model.tidy().std_error, errors)
    assert found[0] >= PROBLEMS[name][2] and found[1] >= PROBLEMS[name][3]
