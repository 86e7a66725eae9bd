"""Whether hazard ratios stay the same over time (Grambsch and Therneau 1994), as R's cox.zph.

Time is measured by the share of rows that have had the event, so that no late event dominates.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np
import scipy

from statreg._arrays import Floats
from statreg._contract import Test
from statreg._design import Labels, follow_up, time_words
from statreg._document.blocks import Picture
from statreg._document.figures import COLOURS, finish, new_figure, wrap_labels
from statreg._document.rounding import significant, trimmed
from statreg._document.wrapping import wrap, wrapped
from statreg._errors import StatregError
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

    method = "Score tests against effects that change with time."
    return assumption.diagnosis(fit, "proportional_hazards", test, method, _advice, labels)


def _advice(terms: list[str]) -> str:
    return (
        f"{assumption.effect_of(terms)} changes with time, so one hazard ratio is only an average. "
        "Put a factor inside strata(), or split the rows in time with Surv(start, stop, event) and "
        "let the effect differ by period."
    )


def picture(fit: CoxFit, labels: Labels) -> Picture:
    caption = (
        "Each effect over time, with its 95% confidence band. Under proportional hazards, it stays "
        "near the dashed line, which is the model's estimate"
    )
    return Picture.of(lambda: plot(fit, labels), caption, label="fig:hazards")


def plot(fit: CoxFit, words: Labels) -> Figure:
    """Draw the scaled Schoenfeld residuals, whose mean at each time is the effect then."""
    if fit.flaws or not fit.rank:
        reason = next(iter(fit.flaws.values()), "the model has no terms")
        raise StatregError(f"There is no effect to draw over time: {reason}. See the notes.")
    model, root = fit.partial, fit.maximum.root
    columns, weights = fit.solution.kept[1:][:_MOST_PANELS], model.event_weights
    scale = fit.basis.coefficients()[columns] @ root @ root.T * weights.sum()
    residuals = scale @ model.risks(fit.maximum.at).schoenfeld()
    x, times = _clock(fit)[model.sets.event_sets], model.sets.times[model.sets.event_sets]
    across = min(len(columns), 2 if len(columns) <= 4 else 3)
    down = math.ceil(len(columns) / across)
    names = [" × ".join(parameter_parts(fit, words, fit.parameters[at])) for at in columns]
    lines = max(len(wrap(name, 66 // across)) for name in names)
    figure = new_figure(6.4, 0.6 + (1.9 + 0.15 * lines) * down if across > 1 else 4.0)
    figure.supxlabel(wrapped(time_words(fit.schema, words), 75), fontsize=10)
    if len(columns) < fit.rank:
        figure.suptitle(f"The first {len(columns)} of {fit.rank} coefficients")
    order = np.argsort(x)
    ticks = np.unique(x[order][np.linspace(0, len(x) - 1, 4).astype(int)])
    texts = [trimmed(significant(t)) for t in times[order][x[order].searchsorted(ticks)]]
    for at, (column, own) in enumerate(zip(columns, residuals, strict=True)):
        ax, estimate = figure.add_subplot(down, across, at + 1), fit.estimates.values[column]
        _draw(ax, x, estimate + own, weights, estimate)
        ax.set_title(names[at], fontsize=9)
        ax.set_ylabel("Log hazard ratio" if at % across == 0 else "")
        wrap_labels(ax)
        ax.set_xticks(ticks, texts)
        finish(ax)
    return figure


def _draw(ax: Axes, x: Floats, y: Floats, weights: Floats, estimate: float) -> None:
    shown = slice(None, None, math.ceil(len(x) / _MOST_POINTS))
    ax.plot(x[shown], y[shown], ".", color="0.6", markersize=3)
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
