"""Notes on a generalized linear model: its outcome, convergence, separation and dispersion."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from statreg._arrays import Bools, Floats, lesser
from statreg._contract.links import EPSILON
from statreg._errors import Caution, Note, listing
from statreg._formula import quote_name
from statreg._lstsq import fold_blocks
from statreg._models.glm.irls import (
    MOST_ITERATIONS,
    Iterations,
    linear_predictor,
    offset_range,
    other_link,
)
from statreg._models.regression import dispersion
from statreg._models.regression.families import Family
from statreg._models.regression.observations import Observations

if TYPE_CHECKING:
    from statreg._models.glm.record import GlmFit

_LARGEST_LOG = 40  # no exposure is as large as exp(40)
_STILL_MOVING = 0.02  # on the link's scale, in the last step


@dataclass(frozen=True)
class _Symptoms:
    pearson: float
    fractional_rows: int  # whose count is not whole
    fractional_totals: int  # nor is it for a rate times its exposure
    certain_rows: int  # fitted at the very edge of the range
    outward_step: float  # the most that the last step moved a row toward a response at the edge
    other_step: float  # the most that it moved a row in any other way

    def __add__(self, other: _Symptoms) -> _Symptoms:
        return _Symptoms(
            self.pearson + other.pearson,
            self.fractional_rows + other.fractional_rows,
            self.fractional_totals + other.fractional_totals,
            self.certain_rows + other.certain_rows,
            max(self.outward_step, other.outward_step),
            max(self.other_step, other.other_step),
        )

    @property
    def is_separated(self) -> bool:
        """Whether the last step could repeat for ever, improving some rows and harming none."""
        return self.outward_step > max(_STILL_MOVING, 200 * self.other_step)


def glm_notes(fit: GlmFit) -> Iterator[Note]:
    iterations = fit.iterations
    yield from _outcome_notes(fit)
    yield from _offset_notes(fit)
    symptoms = None
    if fit.family.outcome != "measurement":
        symptoms = fit.parts.reduce(partial(_symptoms, fit.family, iterations), _Symptoms.__add__)
        yield from _count_notes(fit, symptoms)
    if symptoms is not None and (
        symptoms.is_separated or (symptoms.certain_rows and fit.deviance < 1e-6)
    ):
        yield _separation(fit, iterations)
    elif not iterations.converged:
        yield Caution(
            "not_converged",
            f"The fit did not converge in {MOST_ITERATIONS} iterations; "
            f"{listing(_moving(fit, iterations), 5)} still changed most. Do not rely on it: "
            "simplify the model, or try another link.",
        )
    elif iterations.at_boundary:
        yield Caution(
            "at_boundary",
            f"The {fit.family.link.name} link led to impossible means on the way, and the fit "
            f"stopped at the edge of their range, where its tests fail. {other_link(fit.family)}",
        )
    elif iterations.passed_r:
        yield Note(
            "small_deviance",
            f"In the units of {fit.schema.response.label}, the deviance is so small that R's glm() "
            "stops too early; here the fit went on until it settled. Rescale it to get these "
            "figures in R.",
        )
    elif symptoms is not None and symptoms.certain_rows:
        yield Note(
            "extreme_fitted_values",
            "The fitted mean is numerically at the edge of its range in "
            f"{symptoms.certain_rows:,} of the rows. Check them for extreme predictor values.",
        )


def _offset_notes(fit: GlmFit) -> Iterator[Note]:
    offsets = fit.schema.offsets
    if fit.link.name != "log" or len(offsets) != 1 or len(offsets[0].sources) != 1:
        return
    name = quote_name(offsets[0].sources[0])
    if offsets[0].label != f"offset({name})":
        return
    low, high = fit.parts.reduce(offset_range, lesser) * [1, -1]
    if low >= 0 and high > _LARGEST_LOG:
        yield Caution(
            "offset_not_logged",
            f"offset({name}) multiplies the mean by exp({name}), which reaches exp({high:.4g}). "
            f"For an exposure, such as years at risk, write offset(log({name})).",
        )


def _outcome_notes(fit: GlmFit) -> Iterator[Note]:
    response = fit.schema.response
    if fit.family.outcome != "event":
        return
    lead = f"The model is for the probability that {response.label} is"
    if response.kind == "logical":
        yield Note("outcome", f"{lead} TRUE.")
    elif len(response.levels) == 2:
        yield Note("outcome", f"{lead} {response.levels[1]!r} rather than {response.levels[0]!r}.")
    elif response.levels:
        yield Caution(
            "outcomes_merged",
            f"{lead} anything but {response.levels[0]!r}, as in R: "
            f"{listing(map(repr, response.levels[1:]))} count as one outcome. To choose another, "
            f'write a condition such as {response.label} == "{response.levels[1]}". To keep '
            "them apart, use multinom(), or polr() if they are ordered.",
        )


def _count_notes(fit: GlmFit, symptoms: _Symptoms) -> Iterator[Note]:
    if fit.family.has_dispersion:
        return
    if symptoms.fractional_rows:
        yield _not_counts(fit, symptoms)
    df = fit.df_residual
    if not (df and fit.estimates.errors.is_classical and dispersion.has_fixed_variance(fit)):
        return
    # Pearson's statistic is at hand, and spares most fits the better test.
    if symptoms.pearson > (1 + dispersion.LEAST_EXCESS) * df:
        found = dispersion.Dispersion.of(fit)
        if found and found.ratio > 1 + dispersion.LEAST_EXCESS and found.p_value < 0.01:
            yield Caution("overdispersion", dispersion.advice(fit, found.ratio, 'vcov="HC0"'))


def _not_counts(fit: GlmFit, symptoms: _Symptoms) -> Note:
    name, label = fit.family.name, fit.schema.response.label
    is_event, is_weighted = fit.family.outcome == "event", fit.request.weights is not None
    subject = f"{label} times the weights" if is_event and is_weighted else label
    cause = f"{subject} does not give whole counts in {symptoms.fractional_rows:,} of the rows"
    if not fit.estimates.errors.is_classical or not symptoms.fractional_totals:
        return Note("not_counts", f"{cause}, so the likelihood and AIC do not apply.")
    remedy = 'Use vcov="HC0"'
    if not is_weighted and dispersion.has_fixed_variance(fit):
        trials = "Give the number of trials as weights, or use" if is_event else "Use"
        remedy = f'{trials} family="quasi{name}"'
    return Caution("not_counts", f"{cause}, so the {name} errors and AIC do not apply. {remedy}.")


def _symptoms(family: Family, iterations: Iterations, part: Observations) -> _Symptoms:
    is_binomial = family.outcome == "event"
    all_eta = linear_predictor(family, iterations.solution, part)
    all_steps = all_eta - linear_predictor(family, iterations.previous, part)

    def symptoms(rows: slice) -> _Symptoms:
        weights = np.ones(rows.stop - rows.start) if part.weights is None else part.weights[rows]
        y, mu = part.response[rows], family.link.inverse(all_eta[rows])
        step, is_counted = all_steps[rows] * (weights > 0), weights > 0
        outward = step * (is_binomial * (y == 1) - 1.0 * (y == 0))
        trials = weights if part.trials is None else part.trials[rows]
        is_fractional = _is_fractional(y * trials if is_binomial else y) & is_counted
        certain = (mu < 10 * EPSILON) | (is_binomial & (mu > 1 - 10 * EPSILON))
        return _Symptoms(
            float(weights @ ((y - mu) ** 2 / family.variance(mu))),
            int(np.count_nonzero(is_fractional)),
            int(np.count_nonzero(_is_fractional(y[is_fractional] * trials[is_fractional]))),
            int(np.count_nonzero(certain & is_counted)),
            float(outward.max(initial=0)),
            float((np.abs(step) * (outward <= 0)).max(initial=0)),
        )

    design = part.design
    return fold_blocks(
        design.rows, 1, design.threads, symptoms, _Symptoms.__add__, least_rows=32_768
    )


def _is_fractional(counts: Floats) -> Bools:
    return np.asarray(np.abs(counts - np.rint(counts)) > 1e-3)


def _separation(fit: GlmFit, iterations: Iterations) -> Note:
    label = fit.schema.response.label
    lows = fit.parts.reduce(partial(_extremes, fit.family.outcome == "event"), lesser)
    low_without, high_without, low_with, high_with = lows * np.array([[1], [-1], [1], [-1]])
    if np.isinf(low_without).all() or np.isinf(low_with).all():
        return Caution(
            "constant_response",
            f"The response {label} is the same in every row, so there is nothing to explain. "
            "Check the column and the subset.",
        )
    varies = np.minimum(low_without, low_with) < np.maximum(high_without, high_with)
    splits = varies & ((high_without <= low_with) | (high_with <= low_without))
    culprits = np.array(fit.layout.names)[splits].tolist() or _moving(fit, iterations)
    verb = "predicts" if len(culprits) == 1 else f"{'each' if splits.any() else 'together'} predict"
    return Caution(
        "separation",
        f"{listing(culprits, 5)} {verb} {label} perfectly in some or all rows (separation), so "
        "some estimates are infinite and their standard errors and p-values mean nothing. Leave "
        "out a term, merge levels, or add rows.",
    )


def _extremes(is_binomial: bool, part: Observations) -> Floats:
    """Return each column's minimum and negated maximum, among failures and among successes."""

    def extremes(rows: slice) -> Floats:
        block, y = part.design.block(rows), part.response[rows]
        is_counted = part.weights is None or part.weights[rows] > 0
        fails = (y < 1 if is_binomial else y >= 0) & is_counted
        sides = (block[:, fails], block[:, (y > 0) & is_counted])
        return np.array([(s * side).min(axis=1, initial=np.inf) for side in sides for s in (1, -1)])

    design = part.design
    return fold_blocks(design.rows, design.width, design.threads, extremes, lesser)


def _moving(fit: GlmFit, iterations: Iterations) -> list[str]:
    """Name the terms whose coefficients moved the linear predictor most in the last step."""
    before = 0.0 if iterations.previous is None else np.nan_to_num(iterations.previous.coef)
    with np.errstate(all="ignore"):
        change = np.nan_to_num(np.abs(fit.solution.coef - before) * fit.solution.spreads)
    sizes = {term.label: change[term.columns].max() for term in fit.layout.terms}
    moving = [label for label, size in sizes.items() if size >= 0.1 * max(sizes.values())]
    return moving or ["the intercept"]
