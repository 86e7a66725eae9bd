"""Confidence intervals from the profile of the deviance.

A profile limit is the value of one coefficient at which the best fit of all others is worse than
the model by a critical amount. The root of that loss is nearly linear in the coefficient, so a few
secant steps find it.
"""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy import special

from statreg._arrays import Floats
from statreg._errors import DataError
from statreg._models.glm.irls import iterate
from statreg._models.glm.record import GlmFit
from statreg._models.regression.observations import Observations

_CLOSE = 1e-6  # in standard errors
_MOST_TRIALS = 60
_FARTHEST = 1e3  # standard errors, beyond which a flat profile counts as endless


def _columns(fit: GlmFit) -> list[int]:
    return [int(column) for column in fit.solution.kept[fit.shown]]


def profile_limits(fit: GlmFit, level: float) -> Floats:
    critical = -float(special.ndtri((1 - level) / 2))
    limits = np.full((len(fit.layout.names), 2), np.nan)
    errors, covariances = fit.classical.coefficient_errors, fit.classical.covariance()
    with (
        fit.parts.bar("Profiling", len(_columns(fit)), fit.request.progress) as bar,
        np.errstate(all="ignore"),
    ):
        for column in _columns(fit):
            drift = np.nan_to_num(covariances[column] / errors[column], posinf=0, neginf=0)
            drift[column] = errors[column]
            for side, sign in enumerate((-1, 1)):
                distance = _distance(_Profile(fit, column, sign * drift), critical)
                limits[column, side] = fit.solution.coef[column] + sign * distance * errors[column]
            bar.advance()
    return limits


@dataclass(frozen=True)
class _Point:
    distance: float  # from the estimate, in standard errors
    root: float  # of the loss in deviance over the dispersion; inf where no fit was found
    coef: Floats


@dataclass(frozen=True)
class _Profile:
    """One side of one coefficient's profile."""

    fit: GlmFit
    column: int
    drift: Floats  # of all coefficients for each standard error, by Wald's approximation

    def at(self, distance: float, near: _Point) -> _Point:
        fit, solution, column = self.fit, self.fit.solution, self.column
        coef = near.coef + (distance - near.distance) * self.drift
        value, coef[column] = coef[column], 0.0
        # The free intercept takes up the column's shift, which keeps the offset small.
        shift = solution.shift if column else np.zeros(len(coef))
        coef[0] += value * shift[column]
        shifted = coef.copy()
        shifted[0] += shift @ coef
        parts = fit.parts.map(partial(_with_fixed, column, value, shift))
        refit = partial(
            iterate,
            parts,
            fit.family,
            fit.nobs,
            fit.options.tol,
            without=[column, *solution.aliased],
        )
        for start in (replace(solution, coef=coef, shifted_coef=shifted, shift=shift), None):
            try:
                result = refit(start=start)
            except DataError:
                continue
            if result.converged:
                coef = np.nan_to_num(result.solution.coef)
                coef[0] -= value * shift[column]
                coef[column] = value
                loss = max(0.0, result.deviance - fit.deviance)
                return _Point(distance, math.sqrt(loss) / fit.scale, coef)
        return _Point(distance, math.inf, near.coef)


def _with_fixed(column: int, value: float, shift: Floats, part: Observations) -> Observations:
    coef = np.zeros(part.design.width)
    coef[column] = value
    offset = part.offset + part.design.times(coef, shift)
    return replace(part, frame=replace(part.frame, offset=offset))


def _distance(profile: _Profile, critical: float) -> float:
    """Find where the profile reaches `critical`: inf if it never does, NaN if it breaks off."""
    inside = earlier = _Point(0.0, 0.0, np.nan_to_num(profile.fit.solution.coef))
    outside, distance = math.inf, critical
    for _ in range(_MOST_TRIALS):
        point = profile.at(distance, inside)
        if abs(point.root - critical) < _CLOSE:
            return distance
        if point.root < critical:
            inside = point
        else:
            outside = distance
        if inside.distance > _FARTHEST:
            return math.inf
        slope = np.float64(point.root - earlier.root) / (point.distance - earlier.distance)
        distance, earlier = point.distance + (critical - point.root) / slope, point
        if not inside.distance < distance < min(outside, 4 * point.distance):
            distance = min((inside.distance + outside) / 2, 4 * point.distance)
    return math.nan
