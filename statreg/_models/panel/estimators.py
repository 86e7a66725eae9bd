"""Fit a model with absorbed effects or instruments. Refits call these too, so they never warn."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np

from statreg._arrays import Floats
from statreg._contract import Errors, Options, Test
from statreg._design import Layout, Request, Training
from statreg._errors import DataError, FormulaError, counted, listing
from statreg._formula import expand
from statreg._lstsq import Solution
from statreg._models.glm.irls import iterate
from statreg._models.glm.record import classical_covariance
from statreg._models.linear.record import least_squares
from statreg._models.panel.absorbed import AbsorbedTraining
from statreg._models.panel.errors import check_errors, cluster_parameters, panel_covariance
from statreg._models.panel.numerics.solution import PanelDesign, PanelSolution
from statreg._models.panel.numerics.two_stage import TwoStage, two_stage, unit
from statreg._models.panel.numerics.within import solve_within
from statreg._models.panel.record import (
    InstrumentedFit,
    InstrumentTests,
    PanelFit,
    PanelGlmFit,
    residual_df,
)
from statreg._models.panel.rows import layouts, learn_panel, panel_observations
from statreg._models.regression.covariance import Covariance
from statreg._models.regression.families import GAUSSIAN, Family
from statreg._models.regression.observations import Observations
from statreg._parts import Parts
from statreg._stored import primed

_MOST_ITERATIONS = 100

Fit = TypeVar("Fit", bound=PanelFit | PanelGlmFit)


def fit_panel(request: Request, options: Options) -> PanelFit:
    training, layout, wide, parts = _prepare(request, options, GAUSSIAN)
    problems, nobs = parts.map(least_squares), training.counts.weighted
    if not (endogenous := layout.columns_of(training.schema.formula.endogenous)):
        solution = solve_within(problems, nobs, options.tol)
        return _with_errors(_linear(PanelFit, training, layout, options, solution), parts)
    found = two_stage(problems, sorted(endogenous), nobs, options.tol)
    _require_identified(found, wide, sorted(endogenous))
    fit = _with_errors(_linear(InstrumentedFit, training, layout, options, found.solution), parts)
    return primed(replace(fit, tests=_instrument_tests(fit, wide, found)), parts=parts)


def fit_panel_glm(request: Request, options: Options, family: Family) -> PanelGlmFit:
    if expand(request.formula, request.columns).instruments:
        raise FormulaError(
            "glm() takes no instruments: two-stage least squares is for linear models. Use fit()."
        )
    training, layout, _, parts = _prepare(request, options, family)
    nobs = training.counts.weighted
    iterations = iterate(parts, family, nobs, options.tol, progress=request.progress)
    # With many effects, a link that is not canonical often needs more steps than glm() allows.
    while not iterations.converged and iterations.count < _MOST_ITERATIONS:
        more = iterate(
            parts, family, nobs, options.tol, start=iterations.solution, progress=request.progress
        )
        iterations = replace(more, count=iterations.count + more.count, start=None)
    if not iterations.converged:
        raise DataError(
            f"The fit did not converge in {iterations.count} iterations. Some predictors or "
            f"effects may tell {training.schema.response.label} perfectly in some rows. Leave out "
            "terms, absorb fewer factors, or try another link."
        )
    df = residual_df(training, iterations.solution)
    classical = classical_covariance(parts, family, iterations, df)
    training = _with_effects(training, iterations.solution)
    fit = PanelGlmFit(
        training, nobs, layout, options, classical, family, classical.scale, iterations
    )
    return _with_errors(fit, parts, math.inf)


def _prepare(
    request: Request, options: Options, family: Family
) -> tuple[Training, Layout, Layout, Parts[Observations]]:
    check_errors(options.errors, expand(request.formula, request.columns))
    training = learn_panel(request, family)
    layout, wide = layouts(training, options.contrasts)
    parts = panel_observations(training, layout, wide, family, options.threads)
    return training, layout, wide, parts


def _with_effects(training: Training, solution: Solution) -> Training:
    if not isinstance(training, AbsorbedTraining):
        return training
    assert isinstance(solution, PanelSolution) and solution.level_effects is not None
    absorbed = replace(training.absorbed, effects=solution.level_effects)
    return primed(replace(training, absorbed=absorbed), grouped=training.grouped)


Linear = TypeVar("Linear", bound=PanelFit)


def _linear(
    kind: type[Linear], training: Training, layout: Layout, options: Options, solution: Solution
) -> Linear:
    df = residual_df(training, solution)
    sigma = solution.residual_norm / math.sqrt(df) if df else math.nan
    classical, nobs = Covariance(Errors(), df, solution, sigma, None), training.counts.weighted
    return kind(
        _with_effects(training, solution), nobs, layout, options, classical, GAUSSIAN, sigma
    )


def _with_errors(fit: Fit, parts: Parts[Observations], df: float | None = None) -> Fit:
    primed(fit, parts=parts)
    df = fit.df_residual if df is None else df
    covariance, is_repaired = panel_covariance(fit, df, cluster_parameters(fit))
    return primed(replace(fit, estimates=covariance, is_repaired=is_repaired), parts=parts)


def _require_identified(found: TwoStage, wide: Layout, endogenous: list[int]) -> None:
    names = wide.names
    if not found.stages:
        raise DataError(
            f"{listing(names[at] for at in endogenous)} is constant, or does not vary within the "
            "absorbed effects, so its effect cannot be estimated. Absorb fewer factors."
        )
    own = listing(names[at] for at in found.stages)
    if len(found.instruments) < len(found.stages):
        idle = [names[at] for at in found.idle]
        cause = f" {listing(idle)} adds nothing to the other columns and effects." if idle else ""
        raise DataError(
            f"There are too few instruments: {len(found.instruments)} for "
            f"{counted(len(found.stages), 'endogenous column')} ({own}).{cause} Give at least as "
            "many instruments as endogenous columns."
        )
    if len(found.unidentified):
        raise DataError(
            f"As the instruments predict it, {own} cannot be told from the other predictors, so "
            "the model is not identified. Give each endogenous variable an instrument that moves "
            "it, and leave out controls that follow from it."
        )


def _instrument_tests(fit: InstrumentedFit, wide: Layout, found: TwoStage) -> InstrumentTests:
    count, width, spare = len(found.stages), len(wide.names) + 1, found.spare

    def strength(target: Floats, stage: Solution, df: int) -> Test:
        first = _linear(PanelFit, fit.training, wide, fit.options, stage)
        first = _with_errors(first, fit.parts.map(partial(_first_stage_rows, target)))
        test = first.estimates.wald(np.eye(width - 1)[found.instruments], np.zeros(count + spare))
        return Test.of(test.statistic * test.df, df, test.df_denominator)

    first_stages = {
        wide.names[at]: strength(unit(at, width), stage, count + spare)
        for at, stage in found.stages.items()
    }
    conditional = dict(first_stages)
    for at in found.stages if count > 1 else ():
        target = found.net_of_others(at)
        conditional[wide.names[at]] = strength(target, found.first_stage(target), spare + 1)
    ratio, added = found.wu_hausman()
    df = max(0, fit.df_residual - added)
    return InstrumentTests(
        first_stages,
        conditional,
        Test.of(ratio * df if df else math.nan, added, df),
        Test.of(found.sargan(fit.nobs), spare, math.inf),
        tuple(wide.names[at] for at in found.idle),
    )


def _first_stage_rows(target: Floats, part: Observations) -> Observations:
    design = part.design
    assert isinstance(design, PanelDesign)
    response = design.wide.times(target[:-1], np.zeros(design.wide.width))
    wide = PanelDesign.of(design.wide, design.groups, design.wide)
    return replace(part, frame=replace(part.frame, offset=None), design=wide, response=response)
