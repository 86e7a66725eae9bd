"""Whether hazard ratios stay the same over time (Grambsch and Therneau 1994), as R's cox.zph.

Time is measured by the share of rows that have had the event, so that no late event dominates.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import scipy

from statreg._arrays import Floats
from statreg._contract import Test
from statreg._design import Labels, follow_up, time_words
from statreg._document.blocks import Picture
from statreg._document.figures import COLOURS, finish, new_figure
from statreg._document.reader_numbers import as_given
from statreg._document.wrapping import wrap, wrapped
from statreg._errors import StatregError, listing
from statreg._inference.words import parameter_parts
from statreg._models.cox.record import CoxFit
from statreg._models.likelihood import assumption
from statreg._models.regression.diagnostics.diagnosis import Diagnosis
from statreg._models.survival.curves import Curve

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_PANELS = 12
_MOST_POINTS = 2_000
_KNOTS = 4
_CAPTION = (
    "Each effect over time, with its 95% confidence band. Under proportional hazards, it stays "
    "near the dashed line, which is the model's estimate"
)


def _clock(fit: CoxFit) -> Floats:
    """Give, for each risk set, the share that had the event before its time."""
    frame = fit.training.frames.whole("The test of proportional hazards")
    curve = Curve.of(follow_up(frame), np.ones(len(frame)), robust=False)
    return np.asarray(
        1 - curve.survival[np.maximum(curve.times.searchsorted(fit.partial.sets.times) - 1, 0)]
    )


def diagnose(fit: CoxFit, labels: Labels | None) -> Diagnosis:
    clock, sets = _clock(fit), fit.partial.sets
    clock -= clock[sets.event_sets].mean()
    with np.errstate(all="ignore"):
        risks = fit.partial.risks(fit.maximum.at)
        once, twice = risks.point(clock), risks.point(clock**2)
    shared = once.information @ fit.maximum.root
    left = twice.information - shared @ shared.T

    def test(directions: Floats) -> Test:
        sizes, axes = np.linalg.eigh(directions.T @ left @ directions)
        # With all events at one time, nothing can change with it.
        is_told = sizes > 1e-10 * np.trace(twice.information) + 1e-20 * fit.basis.weight
        statistic = ((once.score @ directions @ axes)[is_told] ** 2 / sizes[is_told]).sum()
        return Test.of(float(statistic), int(is_told.sum()), math.inf)

    method = (
        "Grambsch and Therneau's score tests of the Schoenfeld residuals. A small p-value means "
        "that the hazard ratio changes with time."
    )
    if labels is None and fit.schema.labels:
        labels = Labels.of(fit.schema)
    return assumption.diagnosis(fit, "proportional_hazards", test, method, _advice, labels)


def _advice(terms: list[str]) -> str:
    return (
        f"The hazard ratio changes with time for {listing(terms, 5)}, so it is only an average. "
        "Put a factor inside strata(), with a number cut() into groups first; or split the rows in "
        "time with Surv(start, stop, event) and let the effect differ by period."
    )


def picture(fit: CoxFit, labels: Labels) -> Picture:
    return Picture.of(lambda: plot(fit, labels), _CAPTION, label="fig:hazards")


class _Effect(NamedTuple):
    name: str
    coefficients: Floats  # of one unit of it
    estimate: float
    scale: str


def _effects(fit: CoxFit, words: Labels) -> Iterator[_Effect]:
    """List the coefficients. A spline's mean nothing apart, so as in R its whole curve is one."""
    columns = fit.solution.kept[1:]
    values = fit.estimates.values[columns]
    for term in fit.layout.terms:
        own = np.isin(columns, term.columns)
        variables = [fit.schema.predictors[label] for label in term.term]
        if own.sum() > 1 and any(variable.kind == "matrix" for variable in variables):
            name = " × ".join(map(words.variable, variables))
            yield _Effect(name, values * own, 1.0, "Multiple of the curve")
            continue
        for at in np.flatnonzero(own):
            name = " × ".join(parameter_parts(fit, words, fit.parameters[columns[at]]))
            yield _Effect(name, np.eye(len(columns))[at], values[at], "Log hazard ratio")


def _scaled_residuals(fit: CoxFit, effects: list[_Effect]) -> Floats:
    """Return each effect as each event alone would estimate it."""
    root, to_coefficients = fit.maximum.root, fit.basis.coefficients()[fit.solution.kept[1:]]
    whitened = np.linalg.solve(
        to_coefficients @ root, np.array([e.coefficients for e in effects]).T
    )
    sizes = np.linalg.norm(whitened, axis=0)
    scale = np.linalg.pinv(whitened / sizes) @ root.T / sizes[:, None]
    residuals = scale @ fit.partial.risks(fit.maximum.at).schoenfeld()
    estimates = np.array([[own.estimate] for own in effects])
    return np.asarray(estimates + residuals * fit.partial.event_weights.sum())


def plot(fit: CoxFit, words: Labels) -> Figure:
    """Draw the scaled Schoenfeld residuals, whose mean at each time is the effect then."""
    if fit.flaws or not fit.rank:
        reason = next(iter(fit.flaws.values()), "the model has no terms")
        raise StatregError(f"There is no effect to draw over time: {reason}. See the notes.")
    effects, sets = list(_effects(fit, words)), fit.partial.sets
    shown, residuals = effects[:_MOST_PANELS], _scaled_residuals(fit, effects)
    x = _clock(fit)[sets.event_sets]
    across = min(len(shown), 2 if len(shown) <= 4 else 3)
    down = math.ceil(len(shown) / across)
    lines = max(len(wrap(own.name, 78 // across)) for own in shown)
    figure = new_figure(7.4, 0.4 + (1.6 + 0.15 * lines) * down if across > 1 else 4.0)
    figure.supxlabel(wrapped(time_words(fit.schema, words), 75), fontsize=10)
    if len(shown) < len(effects):
        figure.suptitle(f"The first {len(shown)} of {len(effects)} effects")
    ticks = _ticks(x, sets.times[sets.event_sets])
    for at, (effect, own) in enumerate(zip(shown, residuals, strict=False)):
        ax = figure.add_subplot(down, across, at + 1)
        _draw(ax, x, own, fit.partial.event_weights, effect.estimate)
        ax.set_title(wrapped(effect.name, 78 // across), fontsize=9)
        if at % across == 0 or effect.scale != shown[at - 1].scale:
            ax.set_ylabel(effect.scale, fontsize=9)
        ax.set_xticks(*ticks)
        finish(ax, _CAPTION)
    return figure


def _ticks(x: Floats, times: Floats) -> tuple[Floats, list[str]]:
    """Place round times, about evenly along the clock."""
    x, times = np.sort(x), np.sort(times)
    places = np.interp([0.08, 0.36, 0.64, 0.92], [0, 1], x[[0, -1]])
    wanted = np.unique(times[x.searchsorted(places)])
    gap = min(np.diff(wanted), default=wanted[0] or 1)
    rounded = np.unique(wanted.round(-math.floor(math.log10(gap / 1.5))))
    rounded = rounded[(times[0] <= rounded) & (rounded <= times[-1])]
    return np.interp(rounded, times, x), as_given(rounded.tolist())


def _draw(ax: Axes, x: Floats, y: Floats, weights: Floats, estimate: float) -> None:
    shown = slice(None, None, math.ceil(len(x) / _MOST_POINTS))
    ax.plot(x[shown], y[shown], ".", color="0.7", markersize=3 if len(x) < 300 else 1.5)
    ax.axhline(estimate, color="black", linestyle="--", linewidth=1)
    knots = np.unique(np.quantile(x, np.linspace(0, 1, _KNOTS)))
    if len(np.unique(x)) <= _KNOTS or len(knots) < 2:
        return
    spline = scipy.interpolate.CubicSpline(knots, np.eye(len(knots)), bc_type="natural")
    roots, grid = np.sqrt(weights), np.linspace(x.min(), x.max(), 60)
    smoother = np.linalg.pinv(spline(x) * roots[:, None]) * roots
    heights = smoother @ y
    spread = smoother * (y - spline(x) @ heights)
    margins = 1.96 * np.sqrt(np.diag(spline(grid) @ (spread @ spread.T) @ spline(grid).T))
    line = spline(grid) @ heights
    ax.fill_between(grid, line - margins, line + margins, color=COLOURS[0], alpha=0.25, linewidth=0)
    ax.plot(grid, line, color=COLOURS[0])
