"""The residual panels of a mixed model, and the caterpillar plot of its groups."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from scipy import special

from statreg._contract.estimates import critical_value
from statreg._contract.links import IDENTITY
from statreg._design import Labels
from statreg._document import marks
from statreg._document.figures import COLOURS, finish, new_figure
from statreg._document.wrapping import wrap, wrapped
from statreg._inference.words import capitalized
from statreg._models.mixed.random_part import FittedTerm
from statreg._models.mixed.record import MixedFit
from statreg._models.regression.diagnostics.panels import Residuals, four_panels, has_events

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_NAMED = 40
_MOST_DRAWN = 400
_MOST_ACROSS = 3
_NAME_WIDTH = 30


def plot_residuals(fit: MixedFit, labels: Labels | None = None, *, brief: bool = False) -> Figure:
    words = labels or Labels.of(fit.schema)
    fitted = fit.fitted_parts().whole("Plotting the residuals")
    rows = fitted.part.counted
    pearson, deviance = fitted.pearson_residuals[rows], fitted.deviance_residuals[rows]
    columns = fitted.eta[rows], pearson, pearson / fit.sigma, deviance / fit.sigma
    observed = fitted.part.response[rows], fitted.part.weights_or_ones[rows]
    residuals = Residuals(fit.residual_style, fitted.part.frame.index[rows], *columns, *observed)
    tilt = "The groups' effects are shrunk, so binned residuals rise a little even in a true model."
    remarks = [tilt] * has_events(fit, residuals)
    return four_panels(
        fit,
        words,
        residuals,
        fit.sigma,
        lambda ax: _effect_quantiles(ax, fit, words),
        remarks,
        brief,
    )


def _effect_quantiles(ax: Axes, fit: MixedFit, labels: Labels) -> None:
    """Each effect is divided by its own spread, which is less where its group has few rows."""
    drawn = 0
    for term in fit.terms:
        for spread, sd, effects, errors in zip(
            term.spreads(), term.deviations, term.effects, term.errors, strict=True
        ):
            shares = 1 - (errors / sd) ** 2 if sd else np.zeros(len(errors))
            if (told := shares > 1e-6).any():
                values = np.sort(effects[told] / sd / np.sqrt(shares[told]))
                expected = special.ndtri((np.arange(len(values)) + 0.5) / len(values))
                label = wrapped(": ".join(spread.words(labels)), 36)
                shown, style = _thinned(len(values)), marks.point_style(len(values))
                colour = COLOURS[drawn % len(COLOURS)]
                ax.scatter(expected[shown], values[shown], color=colour, label=label, **style)
                drawn += 1
    ax.set_title("Q-Q Random Effects", fontsize=10)
    if not drawn:
        ax.text(0.5, 0.5, "The groups do not differ.", ha="center", transform=ax.transAxes)
        ax.set(xticks=[], yticks=[])
        return
    ax.axline((0, 0), slope=1, color="0.5", linewidth=0.8, linestyle=":")
    ax.set_xlabel("Normal quantiles", fontsize=9)
    ax.set_ylabel("Standardized effects", fontsize=9)
    ax.legend(fontsize=7.5, frameon=False, loc="upper left", handletextpad=0.1)


def _thinned(count: int) -> np.ndarray:
    """Pick evenly among sorted values, and keep both tails whole."""
    ends = np.arange(min(count, 20))
    even = np.linspace(0, count - 1, min(count, _MOST_DRAWN)).round().astype(int)
    return np.unique(np.concatenate([even, ends, count - 1 - ends]))


def plot_random_effects(fit: MixedFit, level: float, labels: Labels) -> Figure:
    quantile = float(critical_value(level, np.inf))
    lines = []  # of panels that share their groups
    for groups in fit.random_part.groupings:
        own = [(t, at) for t in fit.terms if t.belongs_to(groups) for at in range(len(t.kept))]
        order = np.argsort(own[0][0].effects[0], kind="stable")
        lines += [(order, own[at : at + _MOST_ACROSS]) for at in range(0, len(own), _MOST_ACROSS)]
    heights = [_height(panels[0][0]) for _, panels in lines]
    across = max(len(panels) for _, panels in lines)
    figure = new_figure(max(5.0, 1.0 + 2.5 * across), sum(heights) + 0.3)
    grid = figure.add_gridspec(len(lines), across, height_ratios=heights)
    for row, (order, panels) in enumerate(lines):
        for column, (term, at) in enumerate(panels):
            ax = figure.add_subplot(grid[row, column])
            name, effect = list(term.spreads())[at].words(labels)
            ax.set_title(wrapped(capitalized(effect), 26), fontsize=10)
            _caterpillar(ax, term, at, order, quantile)
            if not column:
                _name_groups(ax, term, order, name)
    scale = "" if fit.link is IDENTITY else f" on the {fit.link.name} scale"
    figure.supxlabel(
        f"Difference from a typical group{scale}, with {100 * level:g}% interval", fontsize=9
    )
    for ax in figure.axes:
        finish(ax)
    return figure


def _height(term: FittedTerm) -> float:
    names = term.groups.labels
    if len(names) > _MOST_NAMED:
        return 3.2
    return 1.0 + len(names) * (0.12 * max(len(wrap(name, _NAME_WIDTH)) for name in names))


def _caterpillar(ax: Axes, term: FittedTerm, at: int, order: np.ndarray, quantile: float) -> None:
    places, is_named = _thinned(len(order)), len(order) <= _MOST_NAMED
    effects, margins = term.effects[at, order[places]], quantile * term.errors[at, order[places]]
    ax.axvline(0, color="0.5", linewidth=0.8, linestyle=":")
    thickness, alpha = (1.4, 1.0) if is_named else (0.6, 0.35)
    ax.hlines(places, effects - margins, effects + margins, COLOURS[0], lw=thickness, alpha=alpha)
    ax.plot(effects, places, "o", color=COLOURS[0], markersize=4 if is_named else 1.5)
    ax.locator_params(axis="x", nbins=5)
    ax.set_yticks([])
    if is_named:
        ax.set_ylim(-0.7, len(order) - 0.3)


def _name_groups(ax: Axes, term: FittedTerm, order: np.ndarray, name: str) -> None:
    shown = len(_thinned(len(order)))
    if len(order) <= _MOST_NAMED:
        names = [wrapped(term.groups.labels[group], _NAME_WIDTH) for group in order]
        ax.set_yticks(range(len(order)), names, fontsize=8)
    else:
        name += (
            f" ({f'{shown:,} of ' if shown < len(order) else ''}{len(order):,} groups, in order)"
        )
    ax.set_ylabel(wrapped(name, int(13 * (_height(term) - 0.6))), fontsize=9)
