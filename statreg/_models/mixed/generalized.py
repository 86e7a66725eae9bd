"""A generalized linear mixed model, and how it is fitted."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from statreg._contract import Classes, Comparison, Errors, Facts, Options, Tests
from statreg._contract.parametric import AnovaType
from statreg._design import Request
from statreg._errors import DataError
from statreg._models.glm.irls import iterate, linear_predictor, step_at
from statreg._models.glm.record import GlmFit, fit_glm, glm_facts
from statreg._models.mixed import steps
from statreg._models.mixed.estimates import moved
from statreg._models.mixed.numerics.elimination import TooLarge
from statreg._models.mixed.numerics.estimation import LaplaceEstimation
from statreg._models.mixed.numerics.laplace import LaplaceDeviance, Outcomes
from statreg._models.mixed.random_part import RandomPart
from statreg._models.mixed.record import MixedFit
from statreg._models.regression.covariance import Covariance
from statreg._models.regression.families import Family
from statreg._models.regression.observations import event_classes
from statreg._models.regression.record import ResidualStyle
from statreg._parts import InMemory
from statreg._stored import primed, stored

# The variance of the latent error that a link stands for; for the root, that of a root of a count.
_LINK_VARIANCES = {"logit": math.pi**2 / 3, "probit": 1.0, "cloglog": math.pi**2 / 6, "sqrt": 0.25}


def fit_glmer(request: Request, options: Options, family: Family) -> GeneralizedMixedFit:
    """Refits call this too, so it raises no warnings."""
    formula, spellings = steps.read_request(request)
    request.tables(()).whole("glmer()")
    pooled = fit_glm(steps.pooled_request(request, formula), options, family)
    _refuse_flawed_response(pooled)
    random = RandomPart.of(spellings, pooled.training)
    found, deviance = _estimate(pooled, random, ())
    try:
        modes = found.modes()
    except np.linalg.LinAlgError:
        raise DataError(
            "The groups' effects run off to infinity, since they can reproduce the response. "
            "Leave out slopes or groupings."
        ) from None
    optimum, unit = found.optimum, found.deviance.unit
    solution = moved(pooled.solution, unit * optimum.coefficients)
    fit = GeneralizedMixedFit(
        training=steps.whole_training(pooled, request, formula),
        nobs=pooled.nobs,
        layout=pooled.layout,
        options=options,
        estimates=Covariance(Errors(), math.inf, solution, unit, optimum.coefficient_covariance()),
        family=family,
        terms=steps.fitted_terms(random, found.bases, optimum.roots, modes, 1.0, 1.0),
        sigma=1.0,
        deviance=deviance,
        converged=optimum.converged,
        is_identified=optimum.is_identified,
        reml=False,
    )
    return primed(fit, pooled=pooled)


def _refuse_flawed_response(pooled: GlmFit) -> None:
    notes, label = {note.code: note for note in pooled.notes}, pooled.schema.response.label
    if "constant_response" in notes:
        raise DataError(notes["constant_response"].message)
    if "not_counts" in notes:
        remedy = (
            "Write cbind(successes, failures), or give the numbers of trials as weights."
            if pooled.family.outcome == "event"
            else "For a rate, model the count with + offset(log(exposure))."
        )
        raise DataError(f"{label} does not give whole counts, as the likelihood needs. {remedy}")


def _estimate(
    pooled: GlmFit, random: RandomPart, without: Collection[int]
) -> tuple[LaplaceEstimation, float]:
    family, part, start = pooled.family, pooled.parts.sample, pooled.iterations
    if without:
        start = iterate(pooled.parts, family, pooled.nobs, pooled.options.tol, without=without)
    rows = steps.rows_of(random, step_at(family, start.previous, part).problem, part)
    bases = steps.bases_of(random, InMemory(rows), start.solution, pooled.nobs)
    outcomes = Outcomes(family, part.response, part.weights_or_ones)
    try:
        deviance = LaplaceDeviance(
            rows, bases, outcomes, linear_predictor(family, start.solution, part)
        )
        with pooled.parts.bar("Fitting", None, pooled.request.progress) as bar:
            found = LaplaceEstimation.of(deviance, bar.advance)
    except TooLarge:
        raise steps.too_large(random) from None
    except np.linalg.LinAlgError:
        remedy = f"Use link={family.links[0]!r}."
        if family.link.name == family.links[0]:
            remedy = "Check the predictors, and that any offset is on the link's scale."
        raise DataError(
            f"With the groups' effects, the {family.link.name} link leads to means that the "
            f"{family.name} family cannot have. {remedy}"
        ) from None
    saturated = -2 * pooled.log_likelihood - pooled.deviance
    return found, found.optimum.evaluation.deviance + saturated


@stored
@dataclass(frozen=True, eq=False)
class GeneralizedMixedFit(MixedFit):
    in_r = "glmer"

    @cached_property
    def pooled(self) -> GlmFit:
        request = steps.pooled_request(self.request, self.schema.formula)
        return fit_glm(request, self.options, self.family)

    @property
    def own_facts(self) -> Facts:
        pooled = glm_facts(self.family, self.request)
        title = pooled.title.removesuffix(" regression").removesuffix(" model")
        method = pooled.method.replace("likelihood", "likelihood (Laplace approximation)")
        kind = f"mixed {pooled.kind}"
        return Facts(
            f"{title} mixed model",
            kind,
            method,
            pooled.outcome,
            pooled.ratio,
            extends=pooled.kind,
            term_test="Wald test",
        )

    @property
    def residual_style(self) -> ResidualStyle:
        return ResidualStyle("Linear predictor", "Pearson residuals", "Pearson residuals", True)

    @property
    def response_classes(self) -> Classes:
        return event_classes(self.schema.response) if self.family.outcome == "event" else Classes()

    def residual_variance(self, inverse_weight: float, response: float) -> float:
        """That of one trial; for counts, the log-normal form of Nakagawa et al. (2017)."""
        if self.family.outcome == "count" and self.link.name == "log":
            return math.log1p(1 / response)
        return _LINK_VARIANCES.get(self.link.name, math.nan)

    def estimation(self, without: Collection[int] = ()) -> tuple[LaplaceEstimation, float]:
        return _estimate(self.pooled, self.random_part, without)

    def refit(self, request: Request, options: Options | None = None) -> GeneralizedMixedFit:
        return fit_glmer(request, options or self.options, self.family)

    def test_terms(self, type: AnovaType, comparisons: Sequence[Comparison]) -> Tests:
        from statreg._models.mixed.anova import wald_tests

        return wald_tests(self, type, comparisons)
