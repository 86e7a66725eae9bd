"""Confidence intervals from the profile of the likelihood."""

import math

import numpy as np
import scipy

from statreg._arrays import Floats
from statreg._contract.estimates import critical_value
from statreg._errors import StatregError
from statreg._models.likelihood.newton import maximize
from statreg._models.likelihood.record import LikelihoodFit

_FARTHEST = 50  # standard errors, beyond which a limit is not found


def profile_limits(fit: LikelihoodFit, level: float) -> Floats:
    """Give two for each parameter; NaN for those that are aliased or not shown."""
    if reason := next(iter(fit.flaws.values()), ""):
        raise StatregError(f"There are no profile intervals, because {reason}. See the notes.")
    critical, (values, errors, _) = (
        float(critical_value(level, math.inf)),
        fit.classical.coefficients(),
    )
    rows, limits = fit.likelihood.to_coefficients(), np.full((len(values), 2), np.nan)
    for at in np.arange(len(values))[fit.shown][~np.isnan(values[fit.shown])]:
        for side, sign in enumerate((-1, 1)):
            distance = _distance(fit, sign * rows[at] / errors[at], critical)
            limits[at, side] = values[at] + sign * distance * errors[at]
    return limits


def _distance(fit: LikelihoodFit, row: Floats, critical: float) -> float:
    """Find how far a combination with an error of 1 can rise before the fit is too much worse."""
    drift = fit.maximum.root @ (row @ fit.maximum.root)
    free = scipy.linalg.null_space(row[None])

    def excess(distance: float) -> float:
        best = maximize(fit.likelihood.at, fit.maximum.at + distance * drift, free)
        # Where the cutpoints cross, Wald's guess is no start. Such a value counts as too far.
        loss = 2 * (fit.log_likelihood - best.value)
        return math.sqrt(max(0.0, loss)) - critical if math.isfinite(loss) else _FARTHEST

    far = 1.2 * critical
    while excess(far) < 0:
        if (far := 1.5 * far) > _FARTHEST:
            return math.nan
    distance = float(scipy.optimize.brentq(excess, 0, far, xtol=1e-7))
    return distance if abs(excess(distance)) < 1e-4 else math.nan
