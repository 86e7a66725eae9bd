"""statsmodels' figures for a model, in R's conventions, and how far each can be trusted."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from statreg._arrays import Floats, norm
from statreg._contract.links import EPSILON
from statreg._errors import counted, listing
from statreg._models.crosscheck import TOLERANCE, Opinion, Reading
from statreg._models.regression.notes import VANISHING
from statreg._models.regression.record import Regression
from statreg._models.regression.standardized import Standardized

NOISE = 1e-3  # a figure that rounding can change by more is not compared


def blank_opinion(fit: Regression, data: Standardized) -> Opinion:
    """Say what statsmodels is given."""
    changes = {
        "centred": fit.layout.intercept,
        "scaled": True,
        "made orthogonal": data.condition > 1,
    }
    shared = {
        "design matrix": True,
        "response": True,
        "weights": fit.request.weights,
        "offset": fit.schema.offsets,
    }
    return Opinion(
        f"Both fits share statreg's {listing(name for name in shared if shared[name])}, so this "
        "checks the arithmetic and not the reading of the formula. statsmodels gets the columns "
        f"{listing(name for name in changes if changes[name])}, and its results are "
        "converted back.",
        list(_design_sentences(fit)),
    )


def read_coefficients(
    fit: Regression,
    data: Standardized,
    results: Any,
    design: Floats,
    residual: float,
    opinion: Opinion,
) -> bool:
    """Return whether the residuals, of length `residual`, are more than rounding error."""
    params, bread = results.params.to_numpy(), np.asarray(results.normalized_cov_params)
    rows, sizes = data.combinations()
    condition = math.sqrt(np.trace(bread) * np.square(design).sum())
    signal = float(norm(np.abs(design) @ np.abs(params)))
    unit_errors = np.sqrt(np.abs(((rows @ bread) * rows).sum(axis=1)))
    rounding = 20 * EPSILON * condition * data.condition
    tolerance = TOLERANCE + rounding * math.sqrt(len(design))
    floor = unit_errors * sizes * max(1e-5 * signal, residual / math.sqrt(len(design)))
    opinion.readings["estimate"] = Reading(rows @ params * sizes, min(tolerance, NOISE), floor)
    cancelled = 20 * EPSILON * signal / residual if residual else math.inf
    if not fit.df_residual or (fit.family.has_dispersion and cancelled > NOISE):
        opinion.conventions.append(
            "The fit is exact, so errors, tests and the likelihood show only rounding, and are not "
            "compared."
        )
        return False
    opinion.tolerance = tolerance = min(NOISE, tolerance + cancelled * fit.family.has_dispersion)
    if not fit.estimates.errors.is_classical:
        # A sandwich squares the condition, and leverage near 1 magnifies it.
        room = 1 - ((design @ bread) * design).sum(axis=1).max()
        if fit.options.errors.kind in ("HC2", "HC3", "HC4"):
            if room < 1e-9:
                opinion.conventions.append(
                    "A row has a leverage of 1, for which this kind of standard error is zero over "
                    "zero, so errors and tests are not compared."
                )
                return True
            tolerance += 20 * EPSILON * condition**2 / room
        tolerance += 20 * EPSILON * condition**2
    opinion.conventions += _error_sentences(fit)
    classical = unit_errors * math.sqrt(results.scale)
    errors = _read_errors(results, rows, sizes, classical, tolerance, opinion)
    ours = fit.estimates.coefficient_errors[fit.solution.kept] / sizes
    opinion.vanishing = ~(np.fmax(errors, ours) > VANISHING * classical)
    return True


def _read_errors(
    results: Any, rows: Floats, sizes: Floats, classical: Floats, tolerance: float, opinion: Opinion
) -> Floats:
    test = results.t_test(rows)
    errors, p_values = np.ravel(test.sd), np.ravel(test.pvalue)
    # A robust variance far below the classical one is a small difference of large sums.
    rounding = (tolerance - TOLERANCE) * np.fmax(1, (classical / errors) ** 2)
    tolerances = np.minimum(NOISE, TOLERANCE + rounding)
    low, high = test.conf_int().T * sizes
    magnified = 1 - 2 * np.log(np.fmax(p_values, 1e-300))
    opinion.readings |= {
        "std_error": Reading(errors * sizes, tolerances),
        "p_value": Reading(p_values, tolerances * magnified, 1e-290),
        "conf_low": Reading(low, tolerances, high - low),
        "conf_high": Reading(high, tolerances, high - low),
    }
    return errors


def _design_sentences(fit: Regression) -> Iterator[str]:
    if aliased := [fit.layout.names[column] for column in fit.solution.aliased]:
        yield (
            "R drops an aliased column and statsmodels would spread the effect over all, so it "
            f"gets the design without {listing(aliased, 5)}."
        )
    if weightless := fit.training.counts.kept - fit.nobs:
        yield (
            "statsmodels would count rows of weight zero in the degrees of freedom, so it gets "
            f"the data without {counted(weightless, 'such row')}."
        )


def _error_sentences(fit: Regression) -> Iterator[str]:
    kind, df = fit.options.errors.kind, fit.estimates.df
    if kind == "cluster":
        yield (
            f"Clustered tests use t on {counted(int(df), 'degree')} of freedom, one less than the "
            f"{'smaller ' if len(fit.request.clusters) > 1 else ''}number of clusters; statsmodels "
            "would use z."
        )
    elif df < float("inf") and kind != "classical":
        yield "Tests use t, as in R; statsmodels would use z here, and is told to use t."
