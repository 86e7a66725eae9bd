"""The same model in statsmodels, with a dummy for each absorbed level."""

import math
from typing import Any

import numpy as np
import pandas as pd
import scipy

from statreg._arrays import Floats, norm
from statreg._errors import StatregError
from statreg._models.crosscheck import Opinion, Reading
from statreg._models.glm.statsmodels_fit import family_of
from statreg._models.panel.errors import cluster_parameters
from statreg._models.panel.numerics.solution import PanelDesign
from statreg._models.panel.record import Panel, PanelGlmFit
from statreg._models.regression.observations import Observations
from statreg._models.regression.statsmodels_fit import quietly

_MOST_LEVELS, _MOST_CELLS = 2_000, 30_000_000
_TOLERANCE, _GLM_TOLERANCE = 1e-6, 1e-3


def second_opinion(fit: Panel) -> Opinion:
    part = fit.parts.whole("A cross-check")
    levels = sum(fit.absorbed.sizes) if fit.absorbed else 0
    if levels > _MOST_LEVELS or levels * fit.nobs > _MOST_CELLS:
        raise StatregError(
            f"A cross-check needs a dummy for each of the {levels:,} absorbed levels in "
            f"{fit.nobs:,} rows, which is too many. Cross-check the model on a subset, or run "
            "to_r() in R."
        )
    dummies = "a dummy for each absorbed level" if levels else "the instruments"
    opinion = Opinion(f"statsmodels was given the same rows and columns, and {dummies}.", [])
    columns, instruments, units = _columns(fit, part)
    tolerance, shown = _TOLERANCE, slice(fit.shown.start, fit.rank)
    with quietly():
        if isinstance(fit, PanelGlmFit):
            coef, bread, scores, scale, deviance = _by_glm(fit, part, columns)
            tolerance = _GLM_TOLERANCE
            opinion.conventions.append(
                "statreg stops by R's rule and statsmodels goes further, so differences up to "
                f"{tolerance:g} count as agreement."
            )
        else:
            coef, bread, scores, scale, deviance = _by_least_squares(part, columns, instruments)
    covariance = scale * bread
    if not fit.estimates.errors.is_classical:
        covariance = bread @ _middle(fit, part, scores, opinion) @ bread
    errors = np.sqrt(np.abs(units @ covariance[: fit.rank, : fit.rank] @ units.T).diagonal())[shown]
    readings = opinion.readings
    readings["deviance"] = Reading(deviance, _TOLERANCE)
    if len(errors):
        readings["estimate"] = Reading((units @ coef[: fit.rank])[shown], tolerance, errors)
    if fit.is_repaired:
        opinion.conventions.append("The errors were made positive, and so are not compared.")
    elif len(errors) and not fit.flaws:
        readings["std_error"] = Reading(errors, tolerance)
    return opinion


def _columns(fit: Panel, part: Observations) -> tuple[Floats, Floats | None, Floats]:
    """Return the standardized columns and instruments, and what restores the coefficients."""
    design, solution = part.design, fit.solution
    assert isinstance(design, PanelDesign)
    wide = design.wide.block(slice(None))[:, part.counted]
    centres = np.zeros(len(wide))
    if design.intercept:
        centres[1:] = wide[1:].mean(axis=1)
    lengths = norm(wide - centres[:, None])
    wide = ((wide - centres[:, None]) / np.where(lengths > 0, lengths, 1)[:, None]).T
    units = np.diag(1 / lengths[solution.kept])
    units[0] -= centres[solution.kept] / lengths[solution.kept]
    effects = np.empty((len(wide), 0))
    if design.groups:
        dummies = design.groups.dummies().toarray()
        effects = scipy.linalg.orth(dummies - dummies.mean(axis=0), rcond=1e-10)
    columns = np.hstack([wide[:, solution.kept], effects])
    if not solution.stages:
        return columns, None, units
    return columns, np.hstack([wide[:, solution.stages[0][1].kept], effects]), units


_Figures = tuple[Floats, Floats, Floats, float, float]  # coef, bread, scores, scale, deviance


def _by_least_squares(part: Observations, columns: Floats, instruments: Floats | None) -> _Figures:
    import statsmodels.api as sm

    y, weights = (part.response - part.offset)[part.counted], part.weights_or_ones[part.counted]
    regressors = columns
    if instruments is not None:
        regressors = instruments @ sm.WLS(columns, instruments, weights).fit().params.reshape(
            instruments.shape[1], -1
        )
    results = sm.WLS(y, regressors, weights).fit()
    residuals = y - columns @ results.params
    deviance = float(weights @ residuals**2)
    scores = regressors * (weights * residuals)[:, None]
    scale = deviance / (results.df_resid or math.nan)
    return results.params, results.normalized_cov_params, scores, scale, deviance


def _by_glm(fit: PanelGlmFit, part: Observations, columns: Floats) -> _Figures:
    import statsmodels.api as sm

    offset = np.zeros(len(columns)) + part.offset
    model = sm.GLM(part.response, columns, family_of(fit), offset, var_weights=part.weights_or_ones)
    results = model.fit(tol=1e-12, scale="X2" if fit.family.has_dispersion else 1.0)
    scores = model.score_obs(results.params, scale=1.0)
    return results.params, results.normalized_cov_params, scores, results.scale, results.deviance


def _middle(fit: Panel, part: Observations, scores: Floats, opinion: Opinion) -> Any:
    from statsmodels.stats import sandwich_covariance as sandwich

    errors, (rows, width) = fit.estimates.errors, scores.shape
    if errors.kind == "HAC":
        return sandwich.S_hac_simple(scores, errors.lags)
    if errors.kind != "cluster":
        return sandwich.S_white_simple(scores) * (rows / (rows - width)) ** (errors.kind == "HC1")
    opinion.conventions.append(
        "statsmodels' clustered errors are given fixest's correction for small samples, which "
        "does not count the effects that are nested in the clusters."
    )
    ways = [own.codes[part.counted] for own in part.frame.clusters]
    if len(ways) == 2:
        ways.append(ways[0] * (ways[1].max() + 1) + ways[1])
    sums = [sandwich.S_crosssection(scores, pd.factorize(way)[0]) for way in ways]
    fewest = min(count for _, count in errors.clusters)
    factor = fewest / (fewest - 1) * (rows - 1) / (rows - fit.rank - cluster_parameters(fit))
    return factor * (sum(sums[:2]) - sum(sums[2:]))
