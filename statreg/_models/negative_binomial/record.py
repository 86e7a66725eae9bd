"""A negative binomial regression, and how it is fitted."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from statreg._contract import Comparison, Errors, Facts, Options, Test, Tests
from statreg._contract.parametric import AnovaType
from statreg._design import Request, learn
from statreg._document.blocks import Block
from statreg._document.rounding import decimals_for, fixed, significant
from statreg._errors import Note
from statreg._models import summary
from statreg._models.glm.irls import starting_at
from statreg._models.glm.record import GlmFit, start_values
from statreg._models.glm.summary import closing_lines
from statreg._models.likelihood.anova import nested_table
from statreg._models.negative_binomial.theta import fit_with_theta
from statreg._models.regression.covariance import Covariance
from statreg._models.regression.families import NegativeBinomial
from statreg._models.regression.nesting import restriction
from statreg._models.regression.observations import Observations, prepare
from statreg._models.regression.record import RowsOf
from statreg._models.regression.sandwich import robust_covariance
from statreg._parts import Parts
from statreg._stored import primed, stored

if TYPE_CHECKING:
    from statreg._models.crosscheck import Opinion


def fit_negative_binomial(
    request: Request, options: Options, family: NegativeBinomial, start: Any = None
) -> NegativeBinomialFit:
    """Refits call this too, so it raises no warnings."""
    training = learn(request)
    layout, parts, nobs = prepare(training, family, options)
    if start is not None:
        start = starting_at(parts, family, nobs, options.tol, start_values(start, layout.names))
    family, iterations, error = fit_with_theta(
        parts, family, nobs, options.tol, start, request.progress
    )
    classical = Covariance(Errors(), math.inf, iterations.solution, 1.0, None)
    fit = NegativeBinomialFit(
        training, nobs, layout, options, classical, family, 1.0, iterations, error
    )
    if not options.errors.is_classical:
        fit = replace(fit, estimates=robust_covariance(primed(fit, parts=parts), math.inf))
    return primed(fit, parts=parts)


@stored
@dataclass(frozen=True, eq=False)
class NegativeBinomialFit(GlmFit):
    """As in R, the coefficients' errors and the deviances take theta as known."""

    family: NegativeBinomial
    theta_error: float

    @property
    def facts(self) -> Facts:
        extends = f"poisson, {self.link.name}"
        return replace(super().facts, title="Negative binomial regression", extends=extends)

    @property
    def parameter_count(self) -> int:
        return self.rank + 1

    def statistics(self) -> dict[str, float]:
        return super().statistics() | {
            "theta": self.family.theta,
            "theta_std_error": self.theta_error,
        }

    def findings(self) -> Iterator[Note]:
        yield from super().findings()
        if math.isinf(self.family.theta):
            yield Note(
                "not_overdispersed",
                f"{self.schema.response.label} varies no more than the Poisson family allows, so "
                'theta is infinite and these are its estimates. family="poisson" will do.',
            )

    def refit(self, request: Request, options: Options | None = None) -> NegativeBinomialFit:
        return fit_negative_binomial(request, options or self.options, self.family)

    def solve_again(self, parts: Parts[Observations], rows: int) -> tuple[RowsOf, bool]:
        family, iterations, _ = fit_with_theta(parts, self.family, rows, self.options.tol)
        return iterations.rows_of(family), iterations.converged

    def test_terms(self, type: AnovaType, comparisons: Sequence[Comparison]) -> Tests:
        remark = (
            "As in R, theta stays at this model's. anova(smaller, larger) estimates it in each."
        )
        is_by_deviance = type == 1 or self.estimates.errors.is_classical
        return super().test_terms(type, comparisons)._replace(remarks=(remark,) * is_by_deviance)

    def test_nested(self, models: Sequence[GlmFit]) -> Tests:
        """Deviances with different thetas do not compare, so this goes by the likelihoods."""
        tests = [_test(*pair) for pair in pairwise(models)]
        remarks = [_AT_THE_EDGE] * (len({model.family.name for model in models}) > 1)
        return nested_table(models, tests)._replace(remarks=tuple(remarks))

    def call(self) -> str:
        return summary.call_text(self, "glm.nb", link=self.link.name)

    def printout(self) -> Iterator[Block]:
        yield summary.call_block(self.call())
        yield summary.coefficient_block(self)
        yield summary.lines_block([*closing_lines(self), "", "", *self._theta_lines()])
        yield from summary.error_blocks(self)

    def _theta_lines(self) -> Iterator[str]:
        decimals = decimals_for(self.theta_error)
        yield f"              Theta:  {fixed(self.family.theta, decimals)} "
        yield f"          Std. Err.:  {fixed(self.theta_error, decimals) or 'NA'} "
        yield ""
        yield f" 2 x log-likelihood:  {round(2 * self.log_likelihood, 3):.{max(3, decimals)}f} "

    def to_r(self) -> str:
        from statreg._models.regression.r_script import to_r

        options = {"link": self.link.name, "control": "glm.control(1e-12, 100)"}
        return to_r(self, "MASS::glm.nb", options | self.r_start)

    def second_opinion(self) -> Opinion:
        from statreg._models.negative_binomial.crosscheck import with_theta

        return with_theta(self, super().second_opinion())

    def fit_sentences(self) -> Iterator[str]:
        yield from super().fit_sentences()
        if math.isfinite(theta := self.family.theta):
            yield (
                f"Theta is {significant(theta)} (standard error {significant(self.theta_error)}): "
                f"counts with a mean of μ have a variance of μ + μ²/{significant(theta)}."
            )


_AT_THE_EDGE = (
    "The Poisson model lies at the edge of the negative binomial's range. Its test is by the "
    "likelihood ratio, whatever the errors, and the p-value allows for the edge."
)


def _test(smaller: GlmFit, larger: GlmFit) -> Test:
    hypothesis, df = restriction(smaller, larger), larger.rank - smaller.rank
    gain = 2 * (larger.log_likelihood - smaller.log_likelihood)
    if smaller.family.name == larger.family.name:
        if larger.estimates.errors.is_classical:
            return Test.of(gain, df, math.inf)
        return Test.of(larger.estimates.wald_along(*hypothesis), df, larger.estimates.df)
    if isinstance(smaller.family, NegativeBinomial):  # which no Poisson model contains
        return Test(df, math.inf, math.nan, math.nan)
    # An even mixture of chi-squared distributions (Self and Liang 1987).
    test, narrower = Test.of(gain, df + 1, math.inf), Test.of(gain, df, math.inf).p_value
    return test._replace(p_value=(test.p_value + (narrower if df else float(gain < 1e-8))) / 2)
