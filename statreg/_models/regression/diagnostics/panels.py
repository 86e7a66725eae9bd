"""R's four diagnostic panels, and those that replace them for a response of zeros and ones."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import special

from statreg._arrays import Floats
from statreg._contract import Parametric
from statreg._design import Labels
from statreg._document import marks
from statreg._document.figures import COLOURS, finish, new_figure
from statreg._document.wrapping import wrapped
from statreg._errors import DataError, counted
from statreg._inference.plots.axes import plain_axis
from statreg._inference.plots.binning import is_zero_or_one
from statreg._inference.words import response_words
from statreg._models.regression.diagnostics.binned_panels import (
    Events,
    draw_binned_residuals,
    draw_rates,
)
from statreg._models.regression.diagnostics.influence import Influence
from statreg._models.regression.record import Regression, ResidualStyle

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_COOK_LEVELS = (0.5, 1.0)
_GUIDE: dict[str, Any] = {"color": "0.5", "linewidth": 0.8, "linestyle": ":"}
_QUANTILES_DRAWN = 600


@dataclass(frozen=True)
class Residuals:
    """The rows that have a standardized residual."""

    style: ResidualStyle
    index: pd.Index
    eta: Floats
    residuals: Floats  # Pearson's
    standard_pearson: Floats
    standard_deviance: Floats
    observed: Floats
    weights: Floats


@dataclass(frozen=True)
class _Rows(Residuals):
    hat: Floats
    cooks_distance: Floats


def plot_residuals(fit: Regression, labels: Labels | None = None, *, brief: bool = False) -> Figure:
    rows = _rows_of(fit)
    lone = fit.nobs - len(rows.index)
    remarks = [f"Not shown: {counted(lone, 'row')} with a leverage of 1."] if lone else []
    return four_panels(
        fit, labels, rows, fit.scale, lambda ax: _leverage(ax, fit, rows), remarks, brief
    )


def has_events(fit: Parametric, rows: Residuals) -> bool:
    return fit.facts.outcome == "event" and is_zero_or_one(rows.observed)


def four_panels(
    fit: Parametric,
    labels: Labels | None,
    rows: Residuals,
    scale: float,
    draw_last: Callable[[Axes], None],
    remarks: list[str],
    brief: bool,
) -> Figure:
    """With `brief`, draw only the upper two, and leave the title to a caption."""
    figure = new_figure(8.0, 2.7 if brief else 6.6)
    panels = list(figure.subplots(1 if brief else 2, 2).flat)
    for ax in panels:
        ax.margins(0.05, 0.09)
        plain_axis(ax.xaxis, 4 if brief else 5)
        plain_axis(ax.yaxis, 6)
    if has_events(fit, rows):
        events = Events(rows.observed, rows.eta, rows.weights, fit.link, scale)
        _binned(panels[0], panels[1], events)
        if not brief:
            _surprises(panels[2], rows)
        which = "Both" if brief else "The upper"
        remarks = [f"{which} panels group rows of similar fitted probability.", *remarks]
    else:
        for ax, draw in zip(panels, (_residuals, _quantiles, _spread), strict=False):
            draw(ax, rows)
    if not brief:
        draw_last(panels[-1])
        title = f"Residuals for {response_words(fit, labels or Labels.of(fit.schema))}"
        figure.suptitle(wrapped(title, 90), fontsize=10)
    if len(rows.index) > marks.MOST_POINTS and not (brief and has_events(fit, rows)):
        remarks = [f"{counted(len(rows.index), 'row')}; darker cells hold more.", *remarks]
    if remarks := [*remarks, *marks.key_to_rows(figure)]:
        figure.supxlabel(wrapped(" ".join(remarks), 115), fontsize=8.5, color="0.35")
    for ax in panels:
        finish(ax)
    return figure


def _rows_of(fit: Regression) -> _Rows:
    fitted = fit.fitted_rows("Plotting the residuals")
    rows = Influence(fit.scale, fitted)
    shown = np.isfinite(rows.rstandard)
    if fit.fits_exactly or not shown.any():
        raise DataError(
            "The model fits every row exactly, so there are no residuals to plot. Leave out terms, "
            "or add rows."
        )
    columns = (
        fitted.eta[fitted.part.counted],
        rows.pearson * fit.scale,
        rows.pearson / np.sqrt(rows.room),
        rows.rstandard,
        fitted.part.response[fitted.part.counted],
        fitted.part.weights_or_ones[fitted.part.counted],
        rows.hat,
        np.nan_to_num(rows.cooks_distance),
    )
    return _Rows(fit.residual_style, rows.index[shown], *(column[shown] for column in columns))


def _binned(residuals: Axes, rates: Axes, events: Events) -> None:
    _name(residuals, "Binned Residuals", "Fitted probability (grey: ± 2 SE)", "Observed − fitted")
    draw_binned_residuals(residuals, events)
    residuals.axhline(0, **_GUIDE)
    _name(rates, "Observed Rates and Fitted Curve", "Linear predictor", "Probability")
    draw_rates(rates, events)


def _surprises(ax: Axes, rows: Residuals) -> None:
    places, sizes = np.arange(1.0, len(rows.eta) + 1), np.abs(rows.standard_deviance)
    _name(ax, "Least Expected Outcomes", "Row position", "|Std. deviance residuals|")
    marks.draw_cloud(ax, places, sizes)
    ax.set_ylim(bottom=0)
    marks.label_extremes(ax, places, sizes, sizes, rows.index)


def _residuals(ax: Axes, rows: Residuals) -> None:
    _name(ax, "Residuals vs Fitted", rows.style.fitted, rows.style.residuals)
    _cloud_and_trend(ax, rows, rows.eta, rows.residuals)
    ax.axhline(0, **_GUIDE)
    marks.label_extremes(ax, rows.eta, rows.residuals, np.abs(rows.residuals), rows.index)


def _quantiles(ax: Axes, rows: Residuals) -> None:
    """As in R, a GLM's absolute residuals are set against the half-normal distribution."""
    values = np.abs(rows.standard_deviance) if rows.style.folded else rows.standard_deviance
    order, count = np.argsort(values), len(values)
    trim = 3 / 8 if count <= 10 else 1 / 2

    def quantile(shares: Floats) -> Floats:
        return np.asarray(special.ndtri((1 + shares) / 2 if rows.style.folded else shares))

    values = values[order]
    expected = quantile((np.arange(1, count + 1) - trim) / (count + 1 - 2 * trim))
    drawn = np.arange(count)
    if count > marks.MOST_POINTS:  # points that would cover each other are left out
        steps = (np.linspace(a[0], a[-1], _QUANTILES_DRAWN) for a in (expected, values))
        places = map(np.searchsorted, (expected, values), steps)
        drawn = np.unique(np.concatenate(list(places)).clip(0, count - 1))
    style = marks.point_style(len(drawn))
    ax.scatter(expected[drawn], values[drawn], color=COLOURS[0], **style)
    quarters = np.array([0.25, 0.75])
    across, up = quantile(quarters), np.quantile(values, quarters)
    ax.axline((across[0], up[0]), (across[1], up[1]), **_GUIDE)
    name = "|Std. deviance residuals|" if rows.style.folded else "Standardized residuals"
    _name(
        ax, "Q-Q Residuals", f"{'Half-normal' if rows.style.folded else 'Normal'} quantiles", name
    )
    marks.label_extremes(ax, expected, values, np.abs(values), rows.index[order])


def _spread(ax: Axes, rows: Residuals) -> None:
    roots = np.sqrt(np.abs(rows.standard_pearson))
    _name(ax, "Scale-Location", rows.style.fitted, f"√|{rows.style.standardized}|")
    _cloud_and_trend(ax, rows, rows.eta, roots)
    ax.set_ylim(bottom=0)
    marks.label_extremes(ax, rows.eta, roots, roots, rows.index)


def _leverage(ax: Axes, fit: Regression, rows: _Rows) -> None:
    """Where all rows have one leverage, as in a balanced design, spread them out in their order."""
    residuals, is_constant = rows.standard_pearson, np.ptp(rows.hat) <= 1e-8 * rows.hat.max()
    if is_constant:
        across = np.arange(1.0, len(residuals) + 1)
        _name(ax, "Residuals by Row (Constant Leverage)", "Row position", rows.style.standardized)
    else:
        across = rows.hat
        _name(ax, "Residuals vs Leverage", "Leverage", rows.style.standardized)
    _cloud_and_trend(ax, rows, across, residuals)
    ax.axhline(0, **_GUIDE)
    ax.set(xlim=(0, ax.get_xlim()[1]), ylim=ax.get_ylim())
    if fit.solution.rank:
        grid = np.linspace(0, ax.get_xlim()[1], 300)[1:]
        _cook_contours(ax, fit, grid, np.full_like(grid, rows.hat[0]) if is_constant else grid)
    marks.label_extremes(ax, across, residuals, rows.cooks_distance, rows.index)


def _cook_contours(ax: Axes, fit: Regression, across: Floats, hat: Floats) -> None:
    across, hat = across[hat < 1], hat[hat < 1]
    (bottom, top), name = ax.get_ylim(), ax.get_xlabel()
    for level, sign in itertools.product(_COOK_LEVELS, (1, -1)):
        heights = sign * np.sqrt(level * fit.solution.rank * (1 - hat) / hat)
        if bottom < heights[-1] < top:
            ax.plot(across, heights, color="0.45", linewidth=0.8, linestyle="--")
            end = (across[-1], heights[-1])
            ax.annotate(f" {level:g}", end, va="center", fontsize=7.5, color="0.35")
            ax.set_xlabel(f"{name} (dashed: Cook's distance)", fontsize=9)


def _cloud_and_trend(ax: Axes, rows: Residuals, x: Floats, y: Floats) -> None:
    marks.draw_cloud(ax, x, y)
    marks.draw_smoother(ax, x, y, robust=not rows.style.folded)


def _name(ax: Axes, title: str, x_name: str, y_name: str) -> None:
    ax.set_title(title, fontsize=10)
    ax.set_xlabel(x_name, fontsize=9)
    ax.set_ylabel(y_name, fontsize=9)
