"""A generalized linear model, and how it is fitted."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from statreg._arrays import Floats, norm
from statreg._contract import Classes, Comparison, Errors, Facts, Options, Test, Tests
from statreg._contract.parametric import AnovaType
from statreg._design import Request, learn, r_numbers
from statreg._document.blocks import Block
from statreg._document.rounding import significant
from statreg._errors import Note, StatregError, counted, listing
from statreg._models.glm import anova, likelihood, summary
from statreg._models.glm.irls import Iterations, iterate, starting_at
from statreg._models.glm.notes import glm_notes
from statreg._models.regression.covariance import Covariance
from statreg._models.regression.families import Family
from statreg._models.regression.fitted_rows import FittedRows
from statreg._models.regression.notes import fit_notes
from statreg._models.regression.observations import Observations, event_classes, prepare
from statreg._models.regression.record import Regression, ResidualStyle, RowsOf
from statreg._models.regression.sandwich import robust_covariance
from statreg._parts import Parts
from statreg._stored import kept, primed, stored

if TYPE_CHECKING:
    from statreg._models.crosscheck import Opinion

_R_TOL = 1e-11
_TITLES = {
    ("binomial", "logit"): "Logistic regression",
    ("binomial", "probit"): "Probit regression",
    ("poisson", "log"): "Poisson regression",
    ("quasipoisson", "log"): "Quasi-Poisson regression",
}
_ABBREVIATIONS = {
    ("binomial", "logit"): "Logit",
    ("binomial", "probit"): "Probit",
    ("poisson", "log"): "Poisson",
}
_RATIOS = {
    ("event", "logit"): "odds ratio",
    ("event", "log"): "risk ratio",
    ("count", "log"): "rate ratio",
    ("measurement", "log"): "mean ratio",
}


def fit_glm(request: Request, options: Options, family: Family, start: Any = None) -> GlmFit:
    """Refits call this too, so it raises no warnings."""
    training = learn(request)
    layout, parts, nobs = prepare(training, family, options)
    if start is not None:
        start = starting_at(parts, family, nobs, options.tol, start_values(start, layout.names))
    iterations = iterate(parts, family, nobs, options.tol, start=start, progress=request.progress)
    classical = classical_covariance(parts, family, iterations, nobs - iterations.solution.rank)
    fit = GlmFit(training, nobs, layout, options, classical, family, classical.scale, iterations)
    if not options.errors.is_classical:
        fit = replace(fit, estimates=robust_covariance(primed(fit, parts=parts), math.inf))
    return primed(fit, parts=parts)


def start_values(start: Any, names: tuple[str, ...]) -> Floats:
    with suppress(TypeError, ValueError, KeyError):
        is_named = hasattr(start, "keys") and len(start) == len(names)
        values = np.array([start[name] for name in names] if is_named else start, float, ndmin=1)
        if values.shape == (len(names),) and not np.isinf(values).any():
            return np.where(np.isnan(values), 0, values)  # NaN is aliased in an earlier model
    raise StatregError(
        f"start needs a number for each of {listing(names)}. Give a list in that order, or a dict."
    )


def classical_covariance(
    parts: Parts[Observations], family: Family, iterations: Iterations, df: int
) -> Covariance:
    if not family.has_dispersion:
        return Covariance(Errors(), math.inf, iterations.solution, 1.0, None)
    length = parts.map(iterations.rows_of(family)).reduce(_working_norm, math.hypot)
    scale = length / math.sqrt(df) if df else math.nan
    return Covariance(Errors(), df, iterations.solution, scale, None)


def glm_facts(family: Family, request: Request) -> Facts:
    link = family.link.name
    parts = [f"the {'quasi-' if family.quasi else ''}{family.title} family", f"the {link} link"]
    if request.weights is not None:
        parts.append("prior weights")
    return Facts(
        _TITLES.get((family.name, link), "Generalized linear model"),
        f"{family.name}, {link}",
        f"{'quasi-' if family.quasi else 'maximum '}likelihood, with {listing(parts)}",
        family.outcome,
        _RATIOS.get((family.outcome, link), ""),
        abbreviation=_ABBREVIATIONS.get((family.name, link), ""),
    )


def _working_norm(fitted: FittedRows) -> float:
    assert fitted.working_weights is not None
    return float(norm(fitted.working_residuals * np.sqrt(fitted.working_weights)))


@stored
@dataclass(frozen=True, eq=False)
class GlmFit(Regression):
    iterations: Iterations

    anova_title = "Analysis of deviance"
    rounding = 1e-11
    remedies: ClassVar[dict[str, str]] = {
        "curvature": "a log, poly(x, 2), an interaction or another link",
    }

    @property
    def facts(self) -> Facts:
        return glm_facts(self.family, self.request)

    @property
    def response_classes(self) -> Classes:
        return event_classes(self.schema.response) if self.family.outcome == "event" else Classes()

    @property
    def deviance(self) -> float:
        return self.iterations.deviance

    @kept
    def null_deviance(self) -> float:
        return likelihood.null_deviance(self)

    @kept
    def log_likelihood(self) -> float:
        return likelihood.log_likelihood(self)

    @property
    def rows_of(self) -> RowsOf:
        return self.iterations.rows_of(self.family)

    @property
    def residual_style(self) -> ResidualStyle:
        return ResidualStyle(
            "Linear predictor", "Pearson residuals", "Std. Pearson residuals", True
        )

    def findings(self) -> Iterator[Note]:
        yield from fit_notes(self)
        yield from glm_notes(self)

    def statistics(self) -> dict[str, float]:
        return self.statistics_with(null_deviance=self.null_deviance, dispersion=self.scale**2)

    def overall_test(self) -> Test:
        """With classical errors, go by the drop in deviance."""
        if not self.estimates.errors.is_classical:
            return super().overall_test()
        with np.errstate(all="ignore"):
            drop = np.float64(max(0.0, self.null_deviance - self.deviance)) / self.scale**2
        return Test.of(float(drop), self.model_df, self.estimates.df)

    def refit(self, request: Request, options: Options | None = None) -> GlmFit:
        from statreg._models.dispatch import glm_fit

        options = options or self.options
        if (start := self.iterations.start) is not None and request.formula == self.request.formula:
            with suppress(StatregError):  # other rows may not suit the start
                return glm_fit(request, options, self.family, start.coef)
        return glm_fit(request, options, self.family)

    def solve_again(self, parts: Parts[Observations], rows: int) -> tuple[RowsOf, bool]:
        iterations = iterate(parts, self.family, rows, self.options.tol)
        return iterations.rows_of(self.family), iterations.converged

    def test_terms(self, type: AnovaType, comparisons: Sequence[Comparison]) -> Tests:
        return anova.test_terms(self, type, comparisons)

    def test_nested(self, models: Sequence[GlmFit]) -> Tests:
        return anova.test_nested(models)

    def misfit(self, without: frozenset[int], like: GlmFit) -> tuple[int, float]:
        """As in R, a dispersion other than the Gaussian one is held fixed."""
        rank, deviance, _ = likelihood.submodel(self, without)
        length = math.sqrt(max(0.0, deviance))
        if not self.family.is_normal:
            return rank, (length / like.scale) ** 2
        return rank, 2 * self.nobs * math.log(length) if length else -math.inf

    def deviance_at(self, misfit: float) -> float:
        if self.family.is_normal:
            return float(np.exp(misfit / self.nobs))
        return misfit * self.scale**2

    def call(self) -> str:
        return summary.call_text(self)

    def printout(self) -> Iterable[Block]:
        return summary.summary_blocks(self)

    def to_r(self) -> str:
        from statreg._models.regression.r_script import to_r

        remarks = []
        if self.options.tol != _R_TOL or self.solution.rescued.any():
            remarks = ["# glm() has no tol of its own, so it may find other columns aliased."]
        return to_r(self, "glm", {"family": summary.family_in_r(self)} | self.r_start, *remarks)

    @property
    def r_start(self) -> dict[str, str]:
        start = self.iterations.start
        return {} if start is None else {"start": r_numbers(start.coef)}

    def to_statsmodels(self) -> Any:
        from statreg._models.glm.statsmodels_fit import to_statsmodels

        return to_statsmodels(self)

    def second_opinion(self) -> Opinion:
        from statreg._models.glm.crosscheck import second_opinion

        return second_opinion(self)

    def fit_sentences(self) -> Iterator[str]:
        yield (
            f"The deviance is {significant(self.deviance, 4)} on "
            f"{counted(self.df_residual, 'degree')} of freedom, against "
            f"{significant(self.null_deviance, 4)} without predictors."
        )
        if self.family.has_dispersion:
            yield f"The dispersion is estimated as {significant(self.scale**2)}."
