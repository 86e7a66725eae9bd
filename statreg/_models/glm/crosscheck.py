"""statsmodels' figures for a GLM, in R's conventions."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from statreg._arrays import Floats, norm
from statreg._contract.links import EPSILON
from statreg._models.crosscheck import TOLERANCE, Opinion, Reading
from statreg._models.glm.record import GlmFit
from statreg._models.glm.statsmodels_fit import converged_glm, glm_of, iterated_glm, use_sandwich
from statreg._models.regression.second_opinion import NOISE, blank_opinion, read_coefficients
from statreg._models.regression.standardized import Standardized
from statreg._models.regression.statsmodels_fit import (
    Inputs,
    quietly,
)

_CONVERGENCE = 1e-5  # of a deviance; R stops once a step gains under 1e-8
_SEPARATED = (
    "Some estimates are infinite, and each program stops at an arbitrary point, so only deviances "
    "and likelihoods are compared."
)
_SHORTENED = (
    "The last step was shortened to keep the means possible, which statsmodels cannot do, so it "
    "only recomputes deviance and likelihood from statreg's coefficients."
)


def second_opinion(fit: GlmFit) -> Opinion:
    data = Standardized.of(fit, Inputs.of(fit, "A cross-check"))
    opinion = blank_opinion(fit, data)
    with quietly():
        _read_glm(fit, data, opinion)
    if "std_error" not in opinion.readings:
        return opinion
    say = opinion.conventions.append
    if not fit.estimates.errors.is_classical:
        say(
            "statsmodels' robust errors for a GLM use the observed information and other "
            "small-sample factors, so its sandwich functions get the expected information and "
            "the factors of R's sandwich."
        )
    elif fit.family.has_dispersion:
        say("Tests use t, as in R; statsmodels would use z here, and is told to use t.")
    say("The intervals are Wald's, as in tidy(); statsmodels has no profile intervals.")
    return opinion


def _read_glm(fit: GlmFit, data: Standardized, opinion: Opinion) -> None:
    inputs, kept, readings = data.inputs, fit.solution.kept, opinion.readings
    ours = data.coefficients_of(fit.solution, kept)
    before = data.coefficients_of(fit.iterations.previous or fit.solution, kept)
    is_separated = any(note.code in ("separation", "constant_response") for note in fit.notes)
    results = None if is_separated else iterated_glm(fit, inputs, before, 1)
    model = glm_of(fit, inputs)
    means = model.predict(ours if results is None else results.params.to_numpy())
    y, weights = model.endog, inputs.weights_or_ones
    deviance = model.family.deviance(y, means, weights)
    null_deviance = _null_deviance(fit, inputs, model)
    floor = 1e-6 * np.nan_to_num(null_deviance, posinf=0) if fit.family.has_dispersion else 1.0
    if results is None:
        opinion.conventions.append(_SEPARATED if is_separated else _SHORTENED)
        opinion.tolerance = _CONVERGENCE
        is_inexact = True
    else:
        is_inexact = _read_last_step(fit, data, results, opinion)
    rounding = _gamma_rounding(fit)
    readings["deviance"] = Reading(deviance, opinion.tolerance + rounding, floor)
    if math.isfinite(null_deviance):
        readings["null_deviance"] = Reading(null_deviance, _null_tolerance(fit) + rounding, floor)
    if is_inexact or not fit.family.has_dispersion:
        _read_likelihood(fit, inputs, model, means, deviance, opinion)
    if (final := converged_glm(fit, inputs, ours)) is not None:
        readings["converged_deviance"] = Reading(final.deviance, _CONVERGENCE, floor)
        drift = float(np.max(np.abs(final.params - ours) / final.bse))
        if "estimate" in readings and drift >= 0:
            opinion.conventions.append(
                "Left to converge fully, statsmodels gives the deviance at convergence, and "
                f"coefficients within {max(drift, 1e-6):.1g} standard errors of these."
            )
    else:
        opinion.conventions.append(
            "On its own, statsmodels reaches impossible means, so convergence is not checked."
        )


def _read_last_step(fit: GlmFit, data: Standardized, results: Any, opinion: Opinion) -> bool:
    opinion.conventions.append(
        "R stops iterating sooner than statsmodels, and takes errors and dispersion from the "
        "weights of its last step, so statsmodels repeats that step."
    )
    roots = np.sqrt(results.model.weights)
    residual = float(norm(np.asarray(results.resid_working) * roots))
    if fit.family.has_dispersion and fit.df_residual:
        results._results.scale = residual**2 / results.df_resid
    use_sandwich(fit, data.inputs, results)
    design = results.model.exog * roots[:, None]
    is_inexact = read_coefficients(fit, data, results, design, residual, opinion)
    if is_inexact and fit.family.has_dispersion:
        opinion.readings["dispersion"] = Reading(results.scale, opinion.tolerance)
    return is_inexact


def _gamma_rounding(fit: GlmFit) -> float:
    """A gamma deviance and likelihood are differences of terms as large as 1 / dispersion."""
    is_gamma = fit.family.base == "gamma" and fit.scale > 0
    return min(NOISE, 20 * EPSILON / fit.scale**2) if is_gamma else 0.0


def _null_tolerance(fit: GlmFit) -> float:
    return _CONVERGENCE if fit.layout.intercept and fit.schema.offsets else TOLERANCE


def _null_deviance(fit: GlmFit, inputs: Inputs, model: Any) -> float:
    y, weights = model.endog, inputs.weights_or_ones
    if not fit.layout.intercept:
        means = model.predict(np.zeros(model.exog.shape[1]))
        if not fit.family.allows(np.ones(1), means):
            return math.nan
    elif inputs.offset is None:
        means = np.full(len(y), np.average(y, weights=weights))
    else:
        null = iterated_glm(fit, replace(inputs, design=inputs.design.iloc[:, :1]), None, 100)
        return math.nan if null is None else float(null.deviance)
    return float(model.family.deviance(y, means, weights))


def _read_likelihood(
    fit: GlmFit, inputs: Inputs, model: Any, means: Floats, deviance: float, opinion: Opinion
) -> None:
    family, y, weights = model.family, model.endog, inputs.weights_or_ones
    say, outcome = opinion.conventions.append, fit.family.outcome
    if fit.family.quasi:
        return
    if outcome == "count" and any(note.code == "not_counts" for note in fit.notes):
        say("A Poisson likelihood needs whole counts, so it and AIC are not compared.")
        return
    if fit.family.is_normal:
        likelihood = family.loglike(y, means, var_weights=weights, scale=deviance / len(y))
    elif outcome == "event":
        if inputs.weights is not None:
            say("R's likelihood counts whole trials and successes, so statsmodels is given those.")
        trials = inputs.trials if inputs.trials is not None and inputs.trials.max() > 1 else weights
        family.n = np.rint(trials)
        shares = np.rint(trials * y) / np.maximum(1, family.n)
        likelihood = family.loglike(shares, means, freq_weights=weights / trials)
    else:
        if inputs.weights is not None and fit.family.has_dispersion:
            say("R's likelihood counts a weight as repeated rows, and so statsmodels does too.")
        scale = deviance / weights.sum() if fit.family.has_dispersion else 1.0
        likelihood = family.loglike(y, means, freq_weights=weights, scale=scale)
    if fit.family.has_dispersion:
        say("R counts the dispersion as a parameter, so 2 is added to statsmodels' AIC.")
        say("R's likelihood takes the dispersion from the deviance, so statsmodels is given that.")
    count, floor = model.exog.shape[1] + fit.parameter_count - fit.rank, max(1.0, len(y) / 100)
    tolerance = opinion.tolerance + _gamma_rounding(fit)
    opinion.readings["log_likelihood"] = Reading(likelihood, tolerance, floor)
    opinion.readings["aic"] = Reading(2 * count - 2 * likelihood, tolerance, floor)
