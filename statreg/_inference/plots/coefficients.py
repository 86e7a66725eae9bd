"""Estimates with their intervals, one line for each coefficient."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from statreg._contract import Parameter, Parametric
from statreg._design import Labels
from statreg._design.contrasts import Dummies
from statreg._document.figures import COLOURS, GREY, finish, note_below, panel, wrap_labels
from statreg._document.reader_numbers import interval_figures
from statreg._document.wrapping import wrap
from statreg._errors import StatregError, listing
from statreg._inference.plots.axes import plain_axis, ratio_axis
from statreg._inference.tidy import tidy
from statreg._inference.words import error_words, parameter_parts, response_words, says_yes

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_SHOWN = 100
_NAME_WIDTH = 36
_LINE_INCHES, _LETTER_INCHES = 0.15, 0.06


def plot_coef(
    fit: Parametric,
    level: float,
    exponentiate: bool,
    standardize: bool,
    labels: Labels,
    ax: Axes | None,
) -> Figure:
    table = tidy(fit, level, exponentiate, standardize).assign(parameter=fit.parameters[fit.shown])
    if table.empty:
        raise StatregError("The model has no coefficients to plot. Add a predictor.")
    has_term = [bool(parameter.term) for parameter in fit.parameters[fit.shown]]
    table = table.loc[has_term] if any(has_term) else table
    count = len(table)
    strongest = np.argsort(-table["statistic"].abs().to_numpy(), kind="stable")[:_MOST_SHOWN]
    table = table.iloc[np.sort(strongest)]
    figures = table[["estimate", "conf_low", "conf_high"]].to_numpy().T
    names = [_name(fit, labels, parameter) for parameter in table["parameter"]]
    heights = row_inches(names, _NAME_WIDTH)
    notes = list(_notes(fit, labels, list(table["parameter"]), count))
    inches = heights.sum() + _LINE_INCHES * len(wrap(" ".join(notes), 90))
    texts = [_interval_text(own, exponentiate) for own in figures.T]
    left, right = (
        _LETTER_INCHES * max(map(len, own))
        for own in ([line for name in names for line in wrap(name, _NAME_WIDTH)], texts)
    )
    ax = panel(ax, max(6.4, 3.6 + left + right), max(2.0, 1.1 + inches))
    if exponentiate:
        ratio_axis(ax, figures)
    else:
        plain_axis(ax.xaxis, 5)
    drawn = figures.clip(1e-300, 1e300) if exponentiate else figures
    places = draw_intervals(ax, names, heights, drawn, float(exponentiate))
    quantity = _quantity(fit, exponentiate, standardize)
    ax.set_xlabel(f"{quantity}, with {100 * level:g}% interval", fontsize=9)
    title = f"Coefficients for {response_words(fit, labels)}"
    ax.set_title(title, fontsize=10)
    _write_beside(ax, places, texts)
    wrap_labels(ax, _NAME_WIDTH, right - 1.5)  # the title may reach over the margins
    note_below(ax, notes)
    return finish(ax, title)


def row_inches(names: list[str], width: int) -> np.ndarray:
    """Give each row the height that its wrapped name needs."""
    return np.array([_LINE_INCHES * (0.7 + len(wrap(name, width))) for name in names])


def draw_intervals(
    ax: Axes, names: list[str], heights: np.ndarray, figures: np.ndarray, null: float
) -> np.ndarray:
    """Draw estimates with their lows and highs, from the top down, and return their places."""
    (estimates, lows, highs), places = figures, np.cumsum(heights) - heights / 2
    ax.axvline(null, color="0.5", linewidth=0.8, linestyle=":")
    ax.hlines(places, lows, highs, color=COLOURS[0], linewidth=1.6)
    ax.plot(estimates, places, "o", color=COLOURS[0], markersize=5)
    ax.set_yticks(places, names)
    ax.set_ylim(heights.sum() + 0.03, -0.03)
    ax.grid(axis="y", color="0.93", linewidth=0.7)
    return np.asarray(places)


def _name(fit: Parametric, labels: Labels, parameter: Parameter) -> str:
    outcome = parameter.outcome and labels.level(fit.schema.response, parameter.outcome)
    return ", ".join(filter(None, (outcome, " × ".join(parameter_parts(fit, labels, parameter)))))


def _interval_text(figures: np.ndarray, is_ratio: bool) -> str:
    estimate, low, high = interval_figures(tuple(figures), ratio=is_ratio)
    text = f"{estimate} ({low} to {high})" if low else estimate or "not estimated"
    return text.replace("-", "−")


def _write_beside(ax: Axes, places: np.ndarray, texts: list[str]) -> None:
    """In small units a clear effect sits on the zero line, and only its figures show it."""
    edge = ax.get_yaxis_transform()
    for place, text in zip(places, texts, strict=True):
        ax.annotate(text, (1, place), (6, 0), edge, "offset points", va="center", size=8, c=GREY)


def _notes(fit: Parametric, labels: Labels, shown: list[Parameter], count: int) -> Iterator[str]:
    if count > len(shown):
        yield f"The {len(shown)} of {count:,} coefficients with the smallest p-values are shown."
    if references := list(dict.fromkeys(_references(fit, labels, shown))):
        yield f"Reference level{'s' * (len(references) > 1)}: {listing(references, 12)}."
    if not fit.estimates.errors.is_classical:
        yield f"Standard errors: {error_words(fit, labels)}."


def _references(fit: Parametric, labels: Labels, shown: list[Parameter]) -> Iterator[str]:
    if any(own.outcome for own in shown):
        yield f"{labels.level(fit.schema.response, fit.outcomes[0])} for the outcome"
    terms = {own.term for own in shown}
    for own in (own for own in fit.layout.terms if own.term in terms):
        for label, coding in zip(own.term, own.codings, strict=True):
            variable = fit.schema.predictors[label]
            if not isinstance(coding, Dummies):
                continue
            if coding.names != variable.levels[1:] or not says_yes(
                labels, variable, variable.levels
            ):
                for level in (x for x in variable.levels if x not in coding.names):
                    yield f"“{labels.level(variable, level)}” for {labels.variable(variable)}"


def _quantity(fit: Parametric, exponentiate: bool, standardize: bool) -> str:
    name = (fit.facts.ratio.capitalize() or "exp(estimate)") if exponentiate else "Estimate"
    return f"{name} per standard deviation" if standardize else name
