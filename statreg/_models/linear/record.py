"""A least-squares fit, and how it is made."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import add, or_
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from statreg._arrays import Floats, norm
from statreg._contract import Comparison, Errors, Facts, LeastSquares, Options, Test, Tests
from statreg._contract.parametric import AnovaType
from statreg._design import Request, learn, r_numbers
from statreg._document.anova import Column
from statreg._document.blocks import Block
from statreg._document.rounding import significant
from statreg._errors import Note, StatregError, counted
from statreg._lstsq import Design, Problem, solve
from statreg._lstsq.factor import least_left
from statreg._models.linear import anova
from statreg._models.linear.notes import linear_notes
from statreg._models.regression.covariance import Covariance
from statreg._models.regression.families import GAUSSIAN
from statreg._models.regression.fitted_rows import FittedRows
from statreg._models.regression.notes import fit_notes
from statreg._models.regression.observations import Observations, prepare
from statreg._models.regression.record import Regression, ResidualStyle, RowsOf
from statreg._models.regression.sandwich import robust_covariance
from statreg._models.regression.submodels import LEAST_TOL, lost_directions
from statreg._models.summary import call_text
from statreg._parts import Parts
from statreg._sketch import Sketch
from statreg._stored import kept, primed, stored

if TYPE_CHECKING:
    from statreg._models.crosscheck import Opinion

_R_TOL = 1e-7


def fit_linear(request: Request, options: Options) -> LinearFit:
    """Refits call this too, so it raises no warnings."""
    training = learn(request)
    layout, parts, nobs = prepare(training, GAUSSIAN, options)
    solution = solve(parts.map(least_squares), nobs, options.tol)
    df = nobs - solution.rank
    sigma = solution.residual_norm / math.sqrt(df) if df else math.nan
    classical = Covariance(Errors(), df, solution, sigma, None)
    fit = primed(
        LinearFit(training, nobs, layout, options, classical, GAUSSIAN, sigma), parts=parts
    )
    if options.errors.is_classical:
        return fit
    robust = robust_covariance(fit, df, cluster_factor=(nobs - 1) / max(1, df))
    return primed(replace(fit, estimates=robust), parts=parts)


def least_squares(part: Observations) -> Problem:
    offset = part.frame.offset
    return Problem(
        part.design, part.response if offset is None else part.response - offset, part.weights
    )


@stored
@dataclass(frozen=True, eq=False)
class LinearFit(Regression):
    anova_title = "Analysis of variance"
    rounding = 1e-15
    remedies: ClassVar[dict[str, str]] = {
        "curvature": "a log, poly(x, 2), or an interaction",
    }

    @property
    def facts(self) -> Facts:
        method = f"{'ordinary' if self.request.weights is None else 'weighted'} least squares"
        return Facts(
            "Linear regression",
            "linear",
            method,
            "measurement",
            abbreviation="OLS",
            has_exact_intervals=True,
        )

    @property
    def deviance(self) -> float:
        return self.solution.residual_norm * self.solution.residual_norm

    @property
    def r_squared(self) -> float:
        if not self.model_df:
            return 0.0
        explained = float(norm(self.solution.effects[self.layout.intercept :]))
        total = math.hypot(explained, self.solution.residual_norm)
        return (explained / total) ** 2 if total else math.nan

    @property
    def adj_r_squared(self) -> float:
        if not self.model_df:
            return 0.0
        ratio = (self.nobs - self.layout.intercept) / (self.df_residual or math.nan)
        return 1 - (1 - self.r_squared) * ratio

    @kept
    def log_likelihood(self) -> float:
        return self.normal_likelihood(self.solution.residual_norm)

    @kept
    def residual_quantiles(self) -> tuple[Floats, bool]:
        """The five of a summary, and whether the middle three are exact."""
        sketch = self.fitted_parts().reduce(_residual_sketch, add)
        return sketch.quantiles(np.linspace(0, 1, 5)), sketch.is_exact

    @kept
    def has_unequal_weights(self) -> bool:
        return (
            self.request.weights is not None and len(self.parts.reduce(_extreme_weights, or_)) > 1
        )

    @property
    def rows_of(self) -> RowsOf:
        return partial(FittedRows, GAUSSIAN, self.solution)

    @property
    def residual_style(self) -> ResidualStyle:
        name = "Residuals" if self.request.weights is None else "Weighted residuals"
        return ResidualStyle("Fitted values", name, "Standardized residuals", folded=False)

    def findings(self) -> Iterator[Note]:
        return fit_notes(self, linear_notes(self))

    def statistics(self) -> dict[str, float]:
        shares = {"r_squared": self.r_squared, "adj_r_squared": self.adj_r_squared}
        return self.statistics_with(sigma=self.scale, **shares)

    def refit(self, request: Request, options: Options | None = None) -> LinearFit:
        from statreg._models.dispatch import linear_fit

        return linear_fit(request, options or self.options)

    def solve_again(self, parts: Parts[Observations], rows: int) -> tuple[RowsOf, bool]:
        solution = solve(parts.map(least_squares), rows, self.options.tol, refined=False)
        return partial(FittedRows, GAUSSIAN, solution), True

    def test_terms(self, type: AnovaType, comparisons: Sequence[Comparison]) -> Tests:
        return anova.test_terms(self, type, comparisons)

    def test_nested(self, models: Sequence[LinearFit]) -> Tests:
        return anova.test_nested(models)

    def misfit(self, without: frozenset[int], like: LinearFit) -> tuple[int, float]:
        lost = lost_directions(self.solution, without)
        length = math.hypot(self.solution.residual_norm, norm(self.solution.effects @ lost))
        return self.rank - lost.shape[1], 2 * self.nobs * math.log(length) if length else -math.inf

    def deviance_at(self, misfit: float) -> float:
        return float(np.exp(misfit / self.nobs))

    def least_squares(self) -> LeastSquares:
        solution = self.solution
        least = least_left(solution.norms, solution.spreads, self.options.tol or LEAST_TOL)
        return LeastSquares(solution.coordinates(), solution.effects, solution.residual_norm, least)

    def restriction_columns(self, test: Test) -> dict[str, Column]:
        columns = super().restriction_columns(test)
        if not self.estimates.errors.is_classical:
            return columns
        gain = test.statistic * test.df * self.scale * self.scale
        sums = {"Res.Df": columns["Res.Df"], "RSS": [self.deviance + gain, self.deviance]}
        return sums | {"Df": columns["Df"], "Sum of Sq": [np.nan, gain]}

    def first_stages(self) -> dict[str, LinearFit]:
        raise StatregError("This model has no instruments. Name them as in y ~ x | price ~ tax.")

    def call(self) -> str:
        return call_text(self, "lm")

    def printout(self) -> Iterable[Block]:
        from statreg._models.linear.summary import summary_blocks

        return summary_blocks(self)

    def to_r(self) -> str:
        from statreg._models.regression.r_script import to_r

        solution, tol = self.solution, self.options.tol
        if solution.rescued.any():  # go low enough for R to keep what it would take for a constant
            left = abs(solution.triangle.diagonal()) / solution.norms[solution.kept]
            tol = float(f"{left.min() / 10:.0e}")
        return to_r(self, "lm", {} if tol == _R_TOL else {"tol": r_numbers([tol])})

    def to_statsmodels(self) -> Any:
        from statreg._models.linear.crosscheck import to_statsmodels

        return to_statsmodels(self)

    def second_opinion(self) -> Opinion:
        from statreg._models.linear.crosscheck import second_opinion

        return second_opinion(self)

    def response_sd(self) -> float:
        constant = self.parts.map(_about_the_mean)
        solution = solve(constant, self.nobs, self.options.tol)
        return solution.residual_norm / float(solution.norms[0] * math.sqrt(1 - 1 / self.nobs))

    def fit_sentences(self) -> Iterator[str]:
        if self.model_df and not math.isnan(self.r_squared):
            figures = f"R² = {self.r_squared:.3f}, adjusted {self.adj_r_squared:.3f}"
            weighted = "" if self.request.weights is None else "weighted "
            spread = "variance" if self.layout.intercept else "sum of squares about zero"
            yield (
                f"With the offset in the model, {figures}."
                if self.schema.offsets
                else f"The model accounts for {self.r_squared:.1%} of the {weighted}{spread} of "
                f"{self.schema.response.prose} ({figures})."
            )
        df = counted(self.df_residual, "degree")
        yield f"The residual standard error is {significant(self.scale)} on {df} of freedom."


def _about_the_mean(part: Observations) -> Problem:
    return Problem(Design(part.design.rows, 1, True, ()), part.response, part.weights)


def _residual_sketch(fitted: FittedRows) -> Sketch:
    return Sketch.of(fitted.pearson_residuals)


def _extreme_weights(part: Observations) -> set[float]:
    weights = part.weights_or_ones
    return {weights.min(), weights.max()} if len(weights) else set()
