"""Estimates with their intervals, one line for each coefficient."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from statreg._contract import Parametric
from statreg._document.figures import COLOURS, finish, panel
from statreg._document.marks import shortened
from statreg._errors import StatregError
from statreg._inference.tidy import tidy

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_SHOWN = 40
_RATIO_RANGE = (1e-6, 1e6)  # an interval that reaches beyond runs off the picture


def plot_coef(
    fit: Parametric, level: float, exponentiate: bool, standardize: bool, ax: Axes | None
) -> Figure:
    table = tidy(fit, level, exponentiate, standardize)
    if table.empty:
        raise StatregError("The model has no coefficients to plot. Add a predictor.")
    has_term = [bool(parameter.term) for parameter in fit.parameters[fit.shown]]
    table = table.loc[has_term] if any(has_term) else table
    count = len(table)
    strongest = np.argsort(-table["statistic"].abs().to_numpy(), kind="stable")[:_MOST_SHOWN]
    table = table.iloc[np.sort(strongest)]
    figures = table[["estimate", "conf_low", "conf_high"]].to_numpy().T
    estimates, lows, highs = figures.clip(1e-300, 1e300) if exponentiate else figures
    ax = panel(ax, 6.4, max(2.0, 1.2 + 0.26 * len(table)))
    places = np.arange(len(table))
    if exponentiate:
        ratio_axis(ax, figures)
    ax.axvline(float(exponentiate), color="0.5", linewidth=0.8, linestyle=":")
    ax.hlines(places, lows, highs, color=COLOURS[0], linewidth=1.6)
    ax.plot(estimates, places, "o", color=COLOURS[0], markersize=5)
    names = (
        shortened(name, 40) + (" (NA)" if np.isnan(estimate) else "")
        for name, estimate in zip(table.index, estimates, strict=True)
    )
    ax.set_yticks(places, list(names))
    ax.set_ylim(len(table) - 0.4, -0.6)
    ax.grid(axis="y", color="0.93", linewidth=0.7)
    errors = (
        ""
        if fit.estimates.errors.is_classical
        else f"\nStandard errors: {fit.estimates.errors.name()}"
    )
    quantity = _quantity(fit, exponentiate, standardize)
    ax.set_xlabel(f"{quantity}, with {100 * level:g}% interval{errors}", fontsize=9)
    chosen = (
        f"\nThe {len(table)} of {count:,} with the smallest p-values" if count > len(table) else ""
    )
    title = f"Coefficients for {shortened(fit.schema.response.label, 40)}{chosen}"
    ax.set_title(title, fontsize=10)
    return finish(ax)


def _quantity(fit: Parametric, exponentiate: bool, standardize: bool) -> str:
    name = (fit.facts.ratio.capitalize() or "exp(estimate)") if exponentiate else "Estimate"
    return f"{name} per standard deviation" if standardize else name


def ratio_axis(ax: Axes, figures: np.ndarray) -> None:
    """Use a log scale, on which a doubling and a halving are equally far, with plain numbers."""
    from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator, StrMethodFormatter

    seen = np.append(figures[~np.isnan(figures)], 1.0).clip(*_RATIO_RANGE)
    span = max(seen.max() / seen.min(), 1 + 1e-9)
    ax.set_xscale("log")
    ax.set_xlim(seen.min() / span**0.05, seen.max() * span**0.05)
    wide = LogLocator(subs=(1, 2, 5) if span < 500 else (1,), numticks=7)
    ax.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]) if span < 8 else wide)
    ax.xaxis.set_minor_locator(NullLocator())
    ax.xaxis.set_major_formatter(StrMethodFormatter("{x:.10g}"))
