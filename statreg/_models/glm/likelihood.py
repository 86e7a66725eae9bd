"""The likelihood of a GLM, and the deviance of its submodels."""

from __future__ import annotations

import math
from collections.abc import Collection
from dataclasses import replace
from functools import partial
from operator import add
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from statreg._errors import DataError
from statreg._lstsq import Design
from statreg._models.glm.irls import iterate, response_sums
from statreg._models.regression.families import Family
from statreg._models.regression.fitted_rows import FittedRows
from statreg._models.regression.observations import Observations
from statreg._models.regression.submodels import lost_directions

if TYPE_CHECKING:
    from statreg._models.glm.record import GlmFit


class Submodel(NamedTuple):
    rank: int
    deviance: float  # NaN where the link allows no fit
    converged: bool = True


def submodel(fit: GlmFit, without: Collection[int]) -> Submodel:
    if not without:
        return Submodel(fit.solution.rank, fit.deviance)
    if len(without) == len(fit.layout.names) - fit.layout.intercept:
        deviance = fit.null_deviance
        return Submodel(int(fit.layout.intercept), deviance, bool(np.isfinite(deviance)))

    try:
        result = iterate(fit.parts, fit.family, fit.nobs, fit.options.tol, without=without)
    except DataError:
        rank = fit.solution.rank - lost_directions(fit.solution, without).shape[1]
        return Submodel(rank, np.nan, converged=False)
    return Submodel(result.solution.rank, result.deviance, result.converged)


def null_deviance(fit: GlmFit) -> float:
    """Return the deviance with only the intercept, if there is one, and the offset."""
    if fit.layout.intercept and fit.schema.offsets:
        return iterate(
            fit.parts.map(_intercept_only), fit.family, fit.nobs, fit.options.tol
        ).deviance
    mean = None
    if fit.layout.intercept:
        total, weight = fit.parts.reduce(response_sums, add)
        mean = float(total / weight)
    return float(fit.parts.reduce(partial(_deviance_at, fit.family, mean), add))


def _intercept_only(part: Observations) -> Observations:
    return replace(part, design=Design(part.design.rows, 1, True, (), (), part.design.threads))


def _deviance_at(family: Family, mean: float | None, part: Observations) -> float:
    zeros = np.zeros(len(part.response))
    with np.errstate(all="ignore"):
        mu = family.link.inverse(zeros + part.offset) if mean is None else zeros + mean
        deviances = np.where(part.response == mu, 0.0, family.unit_deviance(part.response, mu))
        return float(part.weights_or_ones @ deviances)


def log_likelihood(fit: GlmFit) -> float:
    if fit.family.quasi:
        return math.nan
    if fit.family.is_normal:
        return fit.normal_likelihood(math.sqrt(fit.deviance))
    _, weight = fit.parts.reduce(response_sums, add)
    has_trials = fit.parts.reduce(_has_trials, max) if fit.schema.response.columns else False
    density = partial(_log_density, fit.deviance / weight, has_trials)
    return float(fit.fitted_parts().reduce(density, add))


def _has_trials(part: Observations) -> bool:
    return part.trials is not None and bool((part.trials > 1).any())


def _log_density(dispersion: float, has_trials: bool, fitted: FittedRows) -> float:
    part, rows = fitted.part, fitted.part.counted
    weights = part.weights_or_ones[rows]
    trials = part.trials[rows] if has_trials and part.trials is not None else weights
    with np.errstate(all="ignore"):
        densities = fitted.family.log_density(
            part.response[rows], fitted.mu[rows], trials, dispersion
        )
        return float((weights * densities).sum())
