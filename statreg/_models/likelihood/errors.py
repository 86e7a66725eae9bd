"""Robust errors from each row's score."""

import math
from collections.abc import Collection
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from statreg._arrays import Floats
from statreg._contract import Errors
from statreg._errors import StatregError, listing
from statreg._lstsq import Dense, Design, Solution
from statreg._models.likelihood.record import LikelihoodFit
from statreg._models.regression.covariance import Covariance
from statreg._models.regression.families import GAUSSIAN
from statreg._models.regression.fitted_rows import FittedRows
from statreg._models.regression.observations import Observations
from statreg._models.regression.sandwich import middle_of


def check_errors(errors: Errors, kinds: Collection[str]) -> None:
    if errors.kind not in ("classical", "cluster", *kinds):
        raise StatregError(
            f"This model has no {errors.kind} errors. Its robust kinds are "
            f"{listing([*map(repr, kinds), 'cluster'])}."
        )


def robust_covariance(fit: LikelihoodFit, *, counts: bool, corrected: bool) -> Covariance:
    """If weights are `counts`, a row stands for that many that are independent.

    Clustered errors that are `corrected` allow for the number of clusters, as R's sandwich does.
    """
    errors, middle = score_variance(fit, fit.maximum.at, counts=counts, corrected=corrected)
    if errors.kind == "HC1":
        rows = fit.basis.weight if counts else fit.nobs
        middle = middle * (rows / (rows - fit.rank) if rows > fit.rank else math.nan)
    df = min(size for _, size in errors.clusters) - 1 if corrected and errors.clusters else math.inf
    return Covariance(errors, df, fit.estimates.solution, 1.0, middle)


def score_variance(
    fit: LikelihoodFit, parameters: Floats, *, counts: bool, corrected: bool
) -> tuple[Errors, Floats]:
    """Return the variance of the score, times the maximum's root on both sides."""
    root, errors = fit.maximum.root, fit.options.errors
    zeros = np.zeros(len(root))
    whitener = replace(fit.solution, shift=zeros, kept=np.arange(len(root)), inverse=root)
    power = 0.5 if counts and errors.kind in ("HC0", "HC1") else 1.0
    rows = fit.likelihood.scores(parameters).map(partial(_as_rows, whitener, power))
    return middle_of(fit, rows, 1.0, "own" if corrected else "none")


class _ScoreRows(FittedRows):
    """Scores in the form of a regression's: a design of scores, with residuals of 1."""

    @cached_property
    def working_residuals(self) -> Floats:
        return np.ones(self.part.design.rows)


def _as_rows(whitener: Solution, power: float, scored: tuple[Observations, Floats]) -> FittedRows:
    part, scores = scored
    width, count = scores.shape
    design = Design(count, width, False, (Dense(range(width), (scores,)),))
    weights = None if part.frame.weights is None else part.frame.weights**power
    return _ScoreRows(GAUSSIAN, whitener, replace(part, design=design, weights=weights))
