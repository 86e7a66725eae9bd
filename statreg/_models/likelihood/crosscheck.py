"""statsmodels' figures for a model that is fitted by Newton's method."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from statreg._arrays import Floats, Ints
from statreg._design import design_of
from statreg._errors import StatregError
from statreg._models.crosscheck import Opinion, Reading
from statreg._models.likelihood.record import LikelihoodFit
from statreg._models.regression.observations import Observations
from statreg._models.regression.statsmodels_fit import quietly

_MOST_ROWS = 2_000_000


class Rows(NamedTuple):
    part: Observations
    taken: Ints  # each row as often as its weight says
    columns: Floats  # those that are not aliased, standardized, and without a hidden intercept


class Answer(NamedTuple):
    """statsmodels' fit. Its coefficients come first, an equation at a time."""

    parameters: Floats
    covariance: Floats
    log_likelihood: float
    scores: Callable[[], Floats] | None  # rows by parameters


def second_opinion(
    fit: LikelihoodFit, refit: Callable[[Rows], Answer], tolerance: float
) -> Opinion:
    part, basis = fit.parts.whole("A cross-check"), fit.basis
    weights = np.ones(len(part.frame)) if part.frame.weights is None else part.frame.weights
    if not part.frame.has_whole_weights or weights.sum() > max(_MOST_ROWS, len(weights)):
        raise StatregError(
            "statsmodels takes no weights for this model, and these cannot be given as repeated "
            "rows. Check it with to_r() instead."
        )
    taken = np.repeat(np.arange(len(weights)), weights.astype(int))
    kept = basis.solution.kept[not basis.constant :]
    columns = design_of(fit.layout, part.frame, 1).block(slice(None))[kept][:, taken].T
    is_slope = (kept > 0) | (not fit.layout.intercept)
    centres = columns.mean(axis=0) * is_slope * fit.layout.intercept
    units = np.where(is_slope, np.sqrt(((columns - centres) ** 2).mean(axis=0)), 1)
    opinion = Opinion("Both programs were given the same standardized design columns.", [])
    if fit.flaws or not len(kept):
        raise StatregError(
            f"There are no estimates to compare: {next(iter(fit.flaws.values()), 'it has none')}. "
            "See the model's notes."
        )
    with quietly():
        answer = refit(Rows(part, taken, (columns - centres) / units))
        covariance = _covariance(fit, answer, part, taken)
    back = np.diag(1 / units)
    back[0] -= basis.constant * centres / units
    back = np.kron(np.eye(basis.equations), back).astype(float)
    own = slice(len(back))
    errors = np.sqrt(np.diag(back @ answer.covariance[own, own] @ back.T))
    opinion.readings["estimate"] = Reading(back @ answer.parameters[own], tolerance, errors)
    opinion.readings["log_likelihood"] = Reading(answer.log_likelihood, tolerance / 100)
    if covariance is None:
        name = fit.estimates.errors.name()
        opinion.conventions.append(f"The errors ({name}) have no equal in statsmodels.")
    else:
        errors = np.sqrt(np.diag(back @ covariance[own, own] @ back.T))
        opinion.readings["std_error"] = Reading(errors, tolerance)
    if part.frame.weights is not None:
        opinion.conventions.append("statsmodels takes no weights here, so rows are repeated.")
    return opinion


def _covariance(fit: LikelihoodFit, answer: Answer, part: Observations, taken: Ints) -> Any:
    from statsmodels.stats import sandwich_covariance

    errors = fit.estimates.errors
    if errors.is_classical:
        return answer.covariance
    if answer.scores is None or errors.kind == "HAC" or len(errors.clusters) > 1:
        return None
    pieces = answer.scores(), answer.covariance
    if errors.kind != "cluster":
        return sandwich_covariance.cov_white_simple(pieces, use_correction=errors.kind == "HC1")
    groups = np.unique(part.frame.clusters[0].codes[taken], return_inverse=True)[1]
    count = groups.max() + 1
    return (
        sandwich_covariance.cov_cluster(pieces, groups, use_correction=False) * count / (count - 1)
    )
