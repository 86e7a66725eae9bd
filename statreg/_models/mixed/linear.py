"""A linear mixed model, and how it is fitted."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from statreg._contract import Comparison, Errors, Facts, Options, Test, Tests
from statreg._contract.parametric import AnovaType
from statreg._design import Request
from statreg._document.anova import Column
from statreg._errors import DataError
from statreg._lstsq import Problem, Solution, solve
from statreg._models.linear.record import LinearFit, fit_linear
from statreg._models.mixed import steps
from statreg._models.mixed.estimates import Satterthwaite, moved
from statreg._models.mixed.numerics.elimination import TooLarge
from statreg._models.mixed.numerics.estimation import LinearEstimation
from statreg._models.mixed.numerics.linear import LinearDeviance
from statreg._models.mixed.numerics.rows import Rows
from statreg._models.mixed.random_part import RandomPart
from statreg._models.mixed.record import MixedFit
from statreg._models.regression.observations import Observations
from statreg._models.regression.record import ResidualStyle
from statreg._stored import kept, primed, stored


def fit_lmer(request: Request, options: Options, reml: bool) -> LinearMixedFit:
    """Refits call this too, so it raises no warnings."""
    formula, spellings = steps.read_request(request)
    pooled = fit_linear(steps.pooled_request(request, formula), options)
    for reason in pooled.flaws.values():
        raise DataError(
            f"No variance is left for the groups: without them, {reason}. Check the response, "
            "leave out terms, or add rows."
        )
    random = RandomPart.of(spellings, pooled.training)
    found = _estimate(pooled, random, (), reml)
    optimum, unit = found.optimum, found.unit
    best, sigma = optimum.evaluation, unit * math.sqrt(optimum.evaluation.variance)
    solution = moved(pooled.solution, unit * best.coefficients)
    changes = found.covariance_changes()
    fit = LinearMixedFit(
        training=steps.whole_training(pooled, request, formula),
        nobs=pooled.nobs,
        layout=pooled.layout,
        options=options,
        estimates=Satterthwaite(
            Errors(), pooled.df_residual, solution, unit, best.covariance, changes
        ),
        family=pooled.family,
        terms=steps.fitted_terms(random, found.bases, optimum.roots, found.modes(), unit, sigma),
        sigma=sigma,
        deviance=best.deviance,
        converged=optimum.converged,
        is_identified=optimum.is_identified,
        reml=reml,
    )
    return primed(fit, pooled=pooled)


def _estimate(
    pooled: LinearFit, random: RandomPart, without: Collection[int], reml: bool
) -> LinearEstimation:
    rows, fixed = pooled.parts.map(partial(_rows, random)), pooled.solution
    if without:
        fixed = solve(pooled.parts.map(_problem), pooled.nobs, pooled.options.tol, without=without)
    bases = steps.bases_of(random, rows, fixed, pooled.nobs)
    try:
        deviance = LinearDeviance.of(rows, bases, pooled.nobs, reml)
    except TooLarge:
        raise steps.too_large(random) from None
    with rows.bar("Fitting", None, pooled.request.progress) as bar:
        return LinearEstimation.of(deviance, bar.advance)


def _problem(part: Observations) -> Problem:
    return Problem(part.design, part.response - part.offset, part.weights)


def _rows(random: RandomPart, part: Observations) -> Rows:
    return steps.rows_of(random, _problem(part), part)


def _unweighted(part: Observations) -> Problem:
    return Problem(part.design, part.response, np.sign(part.weights_or_ones))


@stored
@dataclass(frozen=True, eq=False)
class LinearMixedFit(MixedFit):
    estimates: Satterthwaite

    in_r = "lmer"

    @cached_property
    def pooled(self) -> LinearFit:
        return fit_linear(steps.pooled_request(self.request, self.schema.formula), self.options)

    @kept
    def unweighted(self) -> Solution:
        """The design's factor without weights, by which lmerTest states its hypotheses."""
        solution = self.estimates.solution
        if self.request.weights is None:
            return solution
        return solve(self.pooled.parts.map(_unweighted), self.nobs, self.options.tol)

    @property
    def own_facts(self) -> Facts:
        method = "restricted maximum likelihood (REML)" if self.reml else "maximum likelihood"
        weights = "" if self.request.weights is None else "weights and "
        return Facts(
            "Linear mixed model",
            "linear mixed",
            f"{method}, with {weights}Satterthwaite's degrees of freedom",
            "measurement",
            is_restricted=self.reml,
            extends="linear",
        )

    @property
    def residual_style(self) -> ResidualStyle:
        name = "Residuals" if self.request.weights is None else "Weighted residuals"
        return ResidualStyle("Fitted values", name, "Scaled residuals", folded=False)

    def residual_variance(self, inverse_weight: float, response: float) -> float:
        return inverse_weight

    def estimation(self, without: Collection[int] = ()) -> tuple[LinearEstimation, float]:
        found = _estimate(self.pooled, self.random_part, without, reml=False)
        return found, found.optimum.evaluation.deviance

    def by_maximum_likelihood(self) -> LinearMixedFit:
        return fit_lmer(self.request, self.options, reml=False) if self.reml else self

    def refit(self, request: Request, options: Options | None = None) -> LinearMixedFit:
        return fit_lmer(request, options or self.options, self.reml)

    def test_terms(self, type: AnovaType, comparisons: Sequence[Comparison]) -> Tests:
        from statreg._models.mixed.anova import f_tests

        return f_tests(self, type, comparisons)

    def restriction_columns(self, test: Test) -> dict[str, Column]:
        return {"Df": [np.nan, test.df], "DenDF": [np.nan, test.df_denominator]}

    def response_sd(self) -> float:
        return self.pooled.response_sd()
