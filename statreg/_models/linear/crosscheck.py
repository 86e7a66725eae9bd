"""A linear model in statsmodels."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from statreg._models.crosscheck import TOLERANCE, Opinion, Reading
from statreg._models.linear.record import LinearFit
from statreg._models.regression.second_opinion import NOISE, blank_opinion, read_coefficients
from statreg._models.regression.standardized import Standardized
from statreg._models.regression.statsmodels_fit import (
    Inputs,
    checked,
    quietly,
    sandwich_matrix,
    set_covariance,
)


def to_statsmodels(fit: LinearFit) -> Any:
    inputs = _inputs(fit, "A fit in statsmodels")
    with quietly():
        results = _least_squares(fit, inputs)
    return checked(fit, results)


def second_opinion(fit: LinearFit) -> Opinion:
    inputs = _inputs(fit, "A cross-check")
    data = Standardized.of(fit, inputs, float(inputs.response.abs().max()) or 1.0)
    opinion = blank_opinion(fit, data)
    say = opinion.conventions.append
    if fit.schema.offsets:
        say("Least squares in statsmodels has no offset, so it is subtracted from the response.")
    if not fit.layout.intercept:
        say(
            "Without an intercept R measures R² and F about zero; statsmodels, which would look "
            "for a constant among the columns, is told to do the same."
        )
    with quietly():
        _read_least_squares(fit, data, opinion)
    if "std_error" in opinion.readings and fit.options.errors.kind == "HC4":
        say("statsmodels has no HC4, so it is built from its residuals and its sandwich function.")
    if "aic" in opinion.readings:
        say("R counts the error variance as a parameter, so 2 is added to statsmodels' AIC.")
    return opinion


def _inputs(fit: LinearFit, purpose: str) -> Inputs:
    inputs = Inputs.of(fit, purpose)
    return (
        inputs
        if inputs.offset is None
        else replace(inputs, response=inputs.response - inputs.offset)
    )


def _least_squares(fit: LinearFit, inputs: Inputs) -> Any:
    import statsmodels.api as sm

    shared = {"endog": inputs.response, "exog": inputs.design, "hasconst": fit.layout.intercept}
    model = sm.OLS(**shared) if inputs.weights is None else sm.WLS(weights=inputs.weights, **shared)
    kind = fit.options.errors.kind
    if kind == "classical" or not fit.df_residual:
        return model.fit()
    if kind == "HC4":
        results = model.fit(cov_type="HC0", use_t=True)
        set_covariance(
            results, kind, sandwich_matrix(fit, inputs, results, model.wexog, results.wresid)
        )
        return results
    options = {
        "HAC": {"maxlags": fit.options.errors.lags, "use_correction": False},
        "cluster": {"groups": inputs.clusters.squeeze()},
    }
    return model.fit(cov_type=kind, cov_kwds=options.get(kind), use_t=True)


def _read_least_squares(fit: LinearFit, data: Standardized, opinion: Opinion) -> None:
    results = _least_squares(fit, data.inputs)
    model, readings = results.model, opinion.readings
    if not read_coefficients(fit, data, results, model.wexog, math.sqrt(results.ssr), opinion):
        return
    tolerance, count = opinion.tolerance, results.nobs
    readings["sigma"] = Reading(math.sqrt(results.scale) * data.unit, tolerance)
    if results.df_model:
        readings["r_squared"] = Reading(results.rsquared, tolerance, 1e-3)
        readings["adj_r_squared"] = Reading(results.rsquared_adj, tolerance, 1e-3)
        _read_overall_test(fit, results, opinion)
    rescaling = count * math.log(data.unit)
    readings["log_likelihood"] = Reading(results.llf - rescaling, tolerance, count / 100)
    readings["aic"] = Reading(results.aic + 2 + 2 * rescaling, tolerance, count / 100)


def _read_overall_test(fit: LinearFit, results: Any, opinion: Opinion) -> None:
    if "std_error" not in opinion.readings:
        return
    tolerance, slopes = opinion.tolerance, slice(int(fit.layout.intercept), None)
    statistic = results.fvalue
    if not fit.estimates.errors.is_classical:
        robust = np.asarray(results.cov_params())[slopes, slopes]
        root = np.linalg.cholesky(np.asarray(results.normalized_cov_params)[slopes, slopes])
        ratios = np.linalg.eigvalsh(np.linalg.solve(root, np.linalg.solve(root, robust).T))
        rounding = np.min(opinion.readings["std_error"].tolerance) - TOLERANCE
        tolerance += rounding * max(ratios[-1], results.scale) / ratios[0]
        if not (ratios[0] > 0 and tolerance < NOISE):
            opinion.conventions.append(
                "The robust covariance cannot test all coefficients at once, so F is not compared."
            )
            return
        statistic = results.f_test(np.eye(len(results.params))[slopes]).fvalue
    opinion.readings["f_statistic"] = Reading(float(np.squeeze(statistic)), tolerance, 1.0)
