"""Whether counts vary more than the binomial or Poisson family allows."""

from dataclasses import dataclass
from operator import add

import numpy as np
import scipy

from statreg._arrays import Floats
from statreg._models.regression.fitted_rows import FittedRows
from statreg._models.regression.record import Regression

LEAST_EXCESS = 0.25  # of the variance, below which errors are at most 12% too small


@dataclass(frozen=True)
class Dispersion:
    """Pearson's statistic, with Farrington's (1996) correction, and less weight on sparse rows.

    Uncorrected, a single event where next to none is expected outweighs all other rows.
    """

    ratio: float
    p_value: float

    @staticmethod
    def of(fit: Regression) -> "Dispersion | None":
        """Return None where no row counts more than one event, so that none can vary too much."""
        excess, room, variance, several = fit.fitted_parts().reduce(_sums, add)
        if not (several and fit.df_residual and variance > 0):
            return None
        share = fit.df_residual / fit.nobs  # of the variation that the fit leaves
        ratio = (excess + room) / (room * share)
        df = 2 * room**2 * share / variance
        return Dispersion(ratio, float(scipy.special.chdtrc(df, max(0.0, ratio) * df)))


def has_fixed_variance(fit: Regression) -> bool:
    return fit.family.name in ("binomial", "poisson")


def advice(fit: Regression, ratio: float, robust: str) -> str:
    """`robust` spells the way to HC0 errors. The quasi family is named where it gets this ratio."""
    name = fit.family.name
    pearson = fit.fitted_parts().reduce(_pearson, add) / fit.df_residual
    is_sound = abs(pearson / ratio - 1) < 0.2
    remedy = f'family="quasi{name}" or {robust}' if is_sound else robust
    if fit.family.outcome == "count" and not fit.schema.formula.has_sections:
        remedy = f'family="negative_binomial"{"," if is_sound else " or"} {remedy}'
    if fit.request.weights is not None and fit.family.outcome == "count":
        remedy += ", after repeating the rows if the weights count equal rows"
    return (
        f"{fit.schema.response.label} varies {pearson if is_sound else ratio:.3g} times as much as "
        f"the {name} family allows, so the standard errors are too small. Use {remedy}."
    )


def _pearson(fitted: FittedRows) -> float:
    residuals = fitted.pearson_residuals
    return float(residuals @ residuals)


def _sums(fitted: FittedRows) -> Floats:
    part, is_event = fitted.part, fitted.family.outcome == "event"
    y, mu = part.response[part.counted], fitted.mu[part.counted]
    weights = part.weights_or_ones[part.counted]
    # Weights are the trials behind a share, or the exposure behind a rate. Others repeat the row.
    if part.trials is not None:
        sizes = part.trials[part.counted]
    else:
        is_whole = (y == np.rint(y)).all()
        sizes = np.ones(len(y)) if is_whole and not is_event else weights
    variance = fitted.family.variance(mu)
    shares = np.minimum(1, sizes * variance) * weights / sizes
    room = np.maximum(0, 1 - is_event / sizes)  # a single yes or no has none
    excess = (sizes * (y - mu) - (1 - 2 * is_event * mu)) * (y - mu) / variance - 1
    several = (y > 0) & (y < 1) if is_event else y * sizes > 1.5
    return np.array([shares @ excess, shares @ room, 2 * shares**2 @ room, several.sum()])
