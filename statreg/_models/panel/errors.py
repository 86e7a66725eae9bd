"""Robust errors by fixest's conventions."""

import math
from dataclasses import replace
from functools import partial

import numpy as np
from pandas.util import hash_array

from statreg._arrays import Bools
from statreg._contract import Errors
from statreg._errors import StatregError
from statreg._formula import Formula
from statreg._models.panel.numerics.groups import Groups
from statreg._models.panel.numerics.solution import groups_of
from statreg._models.regression.covariance import Covariance
from statreg._models.regression.observations import Observations
from statreg._models.regression.record import Regression
from statreg._models.regression.sandwich import robust_covariance

_Seen = tuple[np.ndarray, Bools]  # for each grouping and level: a cluster, and whether others too


def check_errors(errors: Errors, formula: Formula) -> None:
    if errors.kind not in ("HC2", "HC3", "HC4"):
        return
    lack, remedy = "which two-stage least squares does not define", 'Use vcov="HC1" or cluster.'
    if not formula.instruments:
        lack = "which absorbed effects do not give"
        remedy = 'Use vcov="HC1" or cluster, or enter the factors as factor(g) in place of the |.'
    raise StatregError(f"{errors.kind} errors need each row's leverage, {lack}. {remedy}")


def cluster_parameters(fit: Regression) -> int:
    """Count the effects beyond the intercept, but not those of a factor nested in the clusters."""
    if not (fit.request.clusters and (groups := groups_of(fit.parts.sample.design))):
        return 0
    _, is_split = fit.parts.reduce(_clusters_seen, _merged)
    places = zip(groups.spans, groups.sizes, strict=True)
    return sum(size - 1 for span, size in places if is_split[:, span].any(axis=1).all())


def panel_covariance(fit: Regression, df: float, effects: int) -> tuple[Covariance, bool]:
    """Return the errors of the fit's options, and whether they had to be made positive.

    `effects` are as `cluster_parameters` counts them.
    """
    if fit.options.errors.is_classical:
        return fit.estimates, False
    factor = (fit.nobs - 1) / max(1, fit.nobs - fit.rank - effects)
    covariance = robust_covariance(fit, df, factor, by_fewest=True)
    if len(fit.request.clusters) < 2 or math.isnan(covariance.scale):
        return covariance, False
    return _made_positive(covariance, fit.shown)


def _made_positive(covariance: Covariance, shown: slice) -> tuple[Covariance, bool]:
    """Set the negative eigenvalues of a two-way covariance to zero (Cameron et al. 2011)."""
    assert covariance.middle is not None
    middle, solution = covariance.middle.copy(), covariance.solution
    if not len(own := middle[shown, shown]) or np.linalg.eigvalsh(own)[0] >= 0:
        return covariance, False
    roots = solution.whiten(solution.shifted(np.eye(len(solution.coef))[solution.kept]).T)
    roots = roots[shown, shown]
    sizes, axes = np.linalg.eigh(roots.T @ own @ roots)
    added = np.linalg.solve(roots.T, axes * np.sqrt(np.maximum(0, -sizes)))
    own += added @ added.T
    return replace(covariance, middle=middle), True


def _clusters_seen(part: Observations) -> _Seen:
    groups = groups_of(part.design)
    assert groups is not None
    seen = [
        one_per_level(groups, (hash_array(np.asarray(own.labels)) | 1)[own.codes])
        for own in part.frame.clusters
    ]
    return np.array([values for values, _ in seen]), np.array([marks for _, marks in seen])


def one_per_level(groups: Groups, values: np.ndarray) -> tuple[np.ndarray, Bools]:
    """Return some row's value for each level, or 0, and whether the level has other values."""
    some = np.zeros(sum(groups.sizes), dtype=values.dtype)
    varies = np.zeros(len(some), dtype=bool)
    for codes in map(partial(np.asarray, dtype=np.intp), groups.codes.T):
        some[codes] = values
        varies[codes[some[codes] != values]] = True
    return some, varies


def _merged(one: _Seen, other: _Seen) -> _Seen:
    differs = (one[0] != other[0]) & (one[0] != 0) & (other[0] != 0)
    return np.maximum(one[0], other[0]), one[1] | other[1] | differs
