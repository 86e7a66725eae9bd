"""Each term's part of the linear predictor, with partial residuals, as R's termplot() draws it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from statreg._arrays import Floats, Ints
from statreg._contract import Parametric
from statreg._contract.estimates import check_level
from statreg._design import (
    SECONDS_PER_DAY,
    Factor,
    Labels,
    ModelFrame,
    Numbers,
    TermColumns,
    Value,
    Variable,
    design_of,
)
from statreg._document import marks
from statreg._document.figures import COLOURS, finish, new_figure, wrap_labels
from statreg._document.wrapping import wrapped
from statreg._errors import StatregError, listing
from statreg._inference.plots.axes import plain_axis

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_PANELS, _MOST_ROWS, _MOST_TICKS = 24, 3_000, 20
_LEAST_SMOOTHED = 10  # distinct values


def plot_terms(fit: Parametric, level: float, labels: Mapping[str, str] | None) -> Figure:
    check_level(level)
    words, whole = Labels.of(fit.schema, labels), fit.training.frames.whole("Plotting the terms")
    terms = [own for own in fit.layout.terms if _has_axis(fit, own)]
    if not terms:
        raise StatregError(
            "The model has no term of one variable, with one curve, to draw. Use plot_effect()."
        )
    shown = terms[:_MOST_PANELS]
    axes = [_axis(fit, whole, fit.schema.predictors[own.term[0]], words) for own in shown]
    rows = _drawn_rows(whole, [values for values, _ in axes])
    design, residuals = _centred_design(fit, whole, rows), _working_residuals(fit, whole)
    across = min(len(shown), 2 if len(shown) == 4 else 3)
    down = -(-len(shown) // across)
    figure = new_figure(max(5.2, 3.4 * across), 0.7 + 2.9 * down)
    for at, (own, (values, name)) in enumerate(zip(shown, axes, strict=True)):
        ax = figure.add_subplot(down, across, at + 1, sharey=figure.axes[0] if at else None)
        combinations = np.zeros((len(rows), len(fit.parameters)))
        combinations[:, _parameters(fit, own)] = design[:, own.columns]
        part = fit.estimates.combine(combinations)
        band = np.column_stack([part.estimates, part.limits(level)])
        points = None if residuals is None else part.estimates + residuals[rows]
        variable = fit.schema.predictors[own.term[0]]
        if isinstance(values := values.take(rows), Factor):
            names = [words.level(variable, level) for level in values.levels]
            _draw_levels(ax, values.codes, names, band, points)
        else:
            assert isinstance(values, Numbers)
            _draw_curve(ax, values, band, points)
        ax.set(xlabel=name, ylabel="" if at % across else "Partial effect")
        ax.tick_params(labelleft=not at % across)
        plain_axis(ax.yaxis, 6)
        ax.set_title(_title(fit, own, words), fontsize=8.5, color="0.3")
    caption = _caption(fit, words, level, residuals is not None)
    if len(terms) > len(shown):
        caption += f" The first {len(shown)} of {len(terms):,} terms are shown."
    if len(rows) < fit.nobs:
        caption += f" {len(rows):,} of {fit.nobs:,} rows are shown."
    figure.suptitle(wrapped(caption, int(13 * figure.get_figwidth())), fontsize=9)
    for ax in figure.axes:
        wrap_labels(ax)
        finish(ax)
    return figure


def _parameters(fit: Parametric, own: TermColumns) -> list[int]:
    return [at for at, parameter in enumerate(fit.parameters) if parameter.term == own.term]


def _has_axis(fit: Parametric, own: TermColumns) -> bool:
    variable = fit.schema.predictors[own.term[0]]
    is_single = len(own.term) == 1 and (variable.kind != "matrix" or len(variable.sources) == 1)
    return is_single and len(_parameters(fit, own)) == len(own.columns)


def _axis(
    fit: Parametric, frame: ModelFrame, variable: Variable, words: Labels
) -> tuple[Value, str]:
    """Draw log(x) or a spline against x itself."""
    if not variable.levels and len(variable.sources) == 1:
        column = frame.column(name := variable.sources[0], fit.schema.learned)
        if variable.kind == "matrix" or (
            isinstance(column, Numbers) and not column.missing().any()
        ):
            return column, words.column(name)
    return frame.predictors[variable.label], words.variable(variable)


def _drawn_rows(frame: ModelFrame, axes: list[Value]) -> Ints:
    """A sample of the rows that count, with every level and the ends of every number."""
    counted = np.arange(len(frame))[frame.counted]
    chosen = [marks.some_rows(len(counted), _MOST_ROWS)]
    for values in axes:
        if isinstance(own := values.take(counted), Factor):
            chosen.append(np.unique(own.codes, return_index=True)[1])
        else:
            chosen.append(np.array([np.nanargmin(own.values), np.nanargmax(own.values)]))
    return np.asarray(counted[np.unique(np.concatenate(chosen))])


def _centred_design(fit: Parametric, frame: ModelFrame, rows: Ints) -> Floats:
    """As in R, a part is measured from its mean over the rows, if there is an intercept."""
    predictors = {label: value.take(rows) for label, value in frame.predictors.items()}
    some = replace(frame, index=frame.index[rows], predictors=predictors)
    block = design_of(fit.layout, some, 1).block(slice(None)).T
    return block - fit.column_means if fit.layout.intercept else block


def _working_residuals(fit: Parametric, frame: ModelFrame) -> Floats | None:
    if fit.facts.outcome in ("class", "time"):
        return None
    eta = fit.linear(frame)
    return (fit.observed(frame).values - fit.link.inverse(eta)) / fit.link.slope(eta)


def _draw_curve(ax: Axes, values: Numbers, band: Floats, points: Floats | None) -> None:
    x = values.values / (SECONDS_PER_DAY if values.kind == "datetime" else 1)
    order = np.argsort(x)
    ax.plot(x[order], band[order, 0], color=marks.ACCENT, linewidth=1.8, zorder=3)
    ax.fill_between(x[order], *band[order, 1:].T, color=marks.ACCENT, alpha=0.18, linewidth=0)
    if points is not None:
        ax.scatter(x, points, color=COLOURS[0], **marks.point_style(len(x)))
        if len(np.unique(x)) >= _LEAST_SMOOTHED:
            # Resisting outliers would pull the smoother off skewed residuals' mean.
            marks.draw_smoother(ax, x, points, robust=False)
            for smoother in ax.lines[1:]:
                smoother.set(color="0.15", linestyle="--", linewidth=1.1)
    if values.kind in ("date", "datetime"):
        ax.xaxis_date()
        ax.tick_params("x", labelrotation=45)


def _draw_levels(
    ax: Axes, codes: Ints, names: list[str], band: Floats, points: Floats | None
) -> None:
    places, firsts = np.unique(codes, return_index=True)
    parts, lows, highs = band[firsts].T
    ax.hlines(parts, places - 0.35, places + 0.35, color=marks.ACCENT, linewidth=1.8, zorder=3)
    ax.bar(places, highs - lows, 0.7, lows, color=marks.ACCENT, alpha=0.18)
    ax.use_sticky_edges = False
    if points is not None:
        x = codes + np.random.default_rng(0).uniform(-0.25, 0.25, len(codes))
        ax.scatter(x, points, color=COLOURS[0], **marks.point_style(len(x)))
    every = -(-len(names) // _MOST_TICKS)
    ax.set_xticks(np.arange(0, len(names), every), names[::every])


def _title(fit: Parametric, own: TermColumns, words: Labels) -> str:
    """Name the terms through which the same columns act too."""
    variables = fit.schema.predictors
    sources = set(variables[own.term[0]].sources)
    others = [
        " × ".join(words.variable(variables[label]) for label in other.term)
        for other in fit.layout.terms
        if other is not own and any(sources & set(variables[n].sources) for n in other.term)
    ]
    if np.isnan(fit.estimates.values[_parameters(fit, own)]).all():
        return "Aliased, and so not estimated"
    return f"Leaves out {listing(others, 3)}" if others else ""


def _caption(fit: Parametric, words: Labels, level: float, has_points: bool) -> str:
    scale = "" if fit.link.name == "identity" else f", on the {fit.link.name} scale"
    points = " Points are partial residuals; a dashed line follows them." if has_points else ""
    return (
        f"Each term's part in {words.variable(fit.schema.response)}{scale}, with "
        f"{100 * level:g}% intervals.{points}"
    )
