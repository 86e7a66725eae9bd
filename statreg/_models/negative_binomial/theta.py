"""The negative binomial's theta, by turns with the coefficients."""

import math
from dataclasses import replace
from functools import partial
from operator import add
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from statreg._arrays import Floats
from statreg._lstsq import Solution
from statreg._models.glm.irls import Iterations, iterate, linear_predictor
from statreg._models.likelihood.newton import Point, maximize
from statreg._models.regression.families import NegativeBinomial
from statreg._models.regression.observations import Observations
from statreg._parts import Parts

_MOST_TURNS = 50
_SETTLED = 1e-6  # a change of theta, in its standard errors
_NO_EXCESS = 1e-5  # a share of the variance beyond Poisson's that rounding would hide


class Found(NamedTuple):
    family: NegativeBinomial
    iterations: Iterations
    error: float  # of theta


class _Counts(NamedTuple):
    y: Floats
    mu: Floats
    weights: Floats
    distinct: Floats  # counts repeat, which spares most of the gamma functions
    totals: Floats  # the weight of each


def fit_with_theta(
    parts: Parts[Observations],
    family: NegativeBinomial,
    rows: int,
    tol: float,
    start: Solution | None = None,
    progress: bool | None = False,
) -> Found:
    """Begin with Poisson's fit, and stay there if the counts vary no more than it allows."""
    fit = partial(iterate, parts, rows=rows, tol=tol, progress=progress)
    poisson = replace(family, theta=math.inf)
    iterations = first = fit(poisson, start=start)
    counts = parts.map(partial(_counts, family, iterations.solution))
    excess, squares, total = counts.reduce(_moments, add)
    if not excess > _NO_EXCESS * total:
        return Found(poisson, first, math.nan)
    at = np.log([squares / excess])
    for _ in range(_MOST_TURNS):
        maximum = maximize(lambda at: counts.reduce(partial(_point, at), add), at)  # noqa: B023
        if maximum.at[0] > math.log(squares / total / _NO_EXCESS):
            return Found(poisson, first, math.nan)
        at, change, spread = maximum.at, abs(maximum.at - at)[0], abs(maximum.root[0, 0])
        family = replace(family, theta=math.exp(at[0]))
        iterations = fit(family, start=iterations.solution)
        if is_settled := change < _SETTLED * spread:
            break
        counts = parts.map(partial(_counts, family, iterations.solution))
    converged = iterations.converged and bool(is_settled)
    return Found(
        family, replace(iterations, converged=converged, start=start), family.theta * spread
    )


def _counts(family: NegativeBinomial, solution: Solution, part: Observations) -> _Counts:
    mu = family.link.inverse(linear_predictor(family, solution, part))
    y, weights = part.response[part.counted], part.weights_or_ones[part.counted]
    codes, distinct = pd.factorize(y)
    return _Counts(
        y, mu[part.counted], weights, distinct, np.bincount(codes, weights).astype(float)
    )


def _moments(counts: _Counts) -> Floats:
    """The first is twice the likelihood's slope in 1 / theta, at Poisson's fit."""
    y, mu, weights, _, _ = counts
    return np.array([weights @ ((y - mu) ** 2 - y), weights @ mu**2, weights @ mu])


def _point(at: Floats, counts: _Counts) -> Point:
    """Differentiate in the logarithm of theta."""
    (y, mu, weights, distinct, totals), theta = counts, np.exp(at[0])
    with np.errstate(all="ignore"):
        logs, inverse = np.log1p(mu / theta), 1 / (theta + mu)
        value = totals @ NegativeBinomial.log_ways(distinct, theta)
        value += weights @ (special.xlogy(y, mu * inverse) - theta * logs)
        slope = totals @ (special.digamma(distinct + theta) - special.digamma(theta))
        slope += weights @ ((mu - y) * inverse - logs)
        bend = totals @ (special.polygamma(1, distinct + theta) - special.polygamma(1, theta))
        bend += weights @ (inverse * (mu / theta - (mu - y) * inverse))
    information = -theta * (theta * bend + slope)
    return Point(float(value), np.array([theta * slope]), np.array([[information]]))
