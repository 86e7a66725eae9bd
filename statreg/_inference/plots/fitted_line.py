"""The response against one predictor, with the fitted line and its band."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from statreg._arrays import Floats, Ints
from statreg._contract import Parametric
from statreg._contract.estimates import check_level
from statreg._design import SECONDS_PER_DAY, Factor, Labels, ModelFrame, Numbers, Value, categories
from statreg._design.operators import vector
from statreg._document import marks
from statreg._document.figures import (
    COLOURS,
    distinct_colours,
    finish,
    marker,
    panel,
    side_legend,
    wrap_labels,
)
from statreg._errors import DataError, StatregError
from statreg._inference.grid import frame_at, typical
from statreg._inference.plots.binning import Bins, bin_count, is_zero_or_one
from statreg._inference.prediction import intervals
from statreg._inference.settings import column_of, in_words, no_predictor
from statreg._inference.words import event_words, value_words

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_GRID_POINTS = 200
_MOST_GROUPS = 16
_FEW_VALUES = 6  # up to which each value of a numeric `by` gets a line
_MOST_HELD_NAMED = 6
_MOST_TICKS = 40
_MOST_IN_A_RUG = 1_000


@dataclass(frozen=True)
class _Column:
    """The drawn rows of a column. For categories, a value is a position among `points`."""

    name: str
    values: Floats
    points: Numbers | Factor  # of a quantity, any of its values
    labels: tuple[str, ...] | None

    def at(self, values: Floats) -> Value:
        if self.labels is None and isinstance(self.points, Numbers):
            return replace(self.points, values=values)
        return self.points.take(values.astype(np.intp))

    @property
    def time(self) -> Numbers | None:
        """The points, where the axis shows dates or times."""
        is_time = isinstance(self.points, Numbers) and self.points.kind in ("date", "datetime")
        return (
            self.points
            if isinstance(self.points, Numbers) and is_time and not self.labels
            else None
        )


@dataclass(frozen=True)
class _Group:
    label: str
    rows: Ints
    setting: dict[str, Value]  # the value of `by` along its line
    colour: str
    marker: str = "o"
    shift: float = 0.0  # sideways, where x is categorical


def plot_fit(
    fit: Parametric,
    x: str,
    by: str | None,
    data: Any,
    level: float,
    labels: Labels,
    ax: Axes | None,
) -> Figure:
    check_level(level)
    x, by = column_of(fit, x), None if by is None else column_of(fit, by)
    if x not in (columns := fit.schema.predictor_columns):
        raise no_predictor(fit, x)
    if x not in fit.profile.distributions:
        raise StatregError(f"{x} names rows, so the model has no line along it. Choose another.")
    if by == x:
        raise StatregError(f"x and by are both {x!r}. Give by another column, or leave it out.")
    if data is None:
        frame = fit.training.frames.whole("Without data=, plotting the points")
    else:
        frame = fit.frame(data, response=True)
    (y, trials), across = fit.observed(frame), _read_column(fit, frame, labels, x)
    grouping = None if by is None else _read_column(fit, frame, labels, by, _FEW_VALUES)
    usable = np.isfinite(across.values) & np.isfinite(y)
    weights = np.ones(len(y))
    for sizes in (frame.weights, trials):
        weights = weights if sizes is None else weights * sizes
    usable &= weights > 0
    groups = _groups(grouping, usable)
    if not any(len(group.rows) for group in groups):
        names = f"{fit.schema.response.label} and {x}{f' and {by}' if by else ''}"
        raise DataError(f"No row has a value for {names}, so there is nothing to plot.")
    # The training rows set the other predictors, so that held-out rows meet the same line.
    others = (name for name in columns if name not in (x, by))
    held = {
        name: typical(fit.profile[name]) for name in others if name in fit.profile.distributions
    }
    ax = panel(ax)
    if is_zero_or_one(y[usable]):
        _draw_rates(ax, across, y, weights, groups)
        remark = "; open marks are observed rates" + ", not adjusted" * bool(held)
    else:
        remark = _crowding(_draw_points(ax, across, y, groups), int(usable.sum()))
    lines = groups
    if by not in columns:
        lines = [_Group("", np.flatnonzero(usable), {}, "0.15" if by else marks.ACCENT)]
    for group in lines:
        _draw_fit(ax, fit, across, group, level)
    _name_axes(ax, fit, labels, across)
    if by is not None:
        _legend(ax, labels.column(by), groups)
    ax.set_title(_caption(fit, labels, held, level) + remark, fontsize=8.5, color="0.3")
    wrap_labels(ax)
    return finish(ax)


def _read_column(
    fit: Parametric, frame: ModelFrame, labels: Labels, name: str, most: int = 0
) -> _Column:
    """Numbers count as categories if the model treats them so, or there are at most `most`."""
    value = frame.column(name, fit.schema.learned)
    is_coded = name in fit.profile.distributions and fit.profile[name].is_categorical
    if isinstance(value, Numbers) and not is_coded and pd.Series(value.values).nunique() > most:
        return _Column(name, value.values, value, None)
    factor = categories(value)
    used, first, codes = np.unique(factor.codes, return_index=True, return_inverse=True)
    positions = np.where(factor.missing(), np.nan, codes - np.count_nonzero(used < 0))
    levels = tuple(value_words(fit, labels, name, factor.levels[code]) for code in used[used >= 0])
    return _Column(name, positions, value.take(first[used >= 0]), levels)


def _groups(by: _Column | None, usable: np.ndarray) -> list[_Group]:
    """A quantity gets a line at the middle of each third, and each row joins the nearest."""
    if by is None:
        return [_Group("", np.flatnonzero(usable), {}, COLOURS[0])]
    usable = usable & np.isfinite(by.values)
    if not usable.any():
        return []
    if by.labels is None:
        settings = np.unique(np.quantile(by.values[usable], [1 / 6, 1 / 2, 5 / 6], method="lower"))
    else:
        settings = np.arange(len(by.labels), dtype=float)
    if len(settings) > _MOST_GROUPS:
        raise DataError(
            f"{by.name} has {len(settings):,} levels, and a picture can tell {_MOST_GROUPS} apart. "
            "Pass some of the groups as data=."
        )
    nearest = np.searchsorted((settings[1:] + settings[:-1]) / 2, by.values)
    return [
        _Group(
            by.labels[number] if by.labels else in_words(vector(by.at(setting[None]))),
            np.flatnonzero(usable & (nearest == number)),
            {by.name: by.at(setting[None])},
            distinct_colours(len(settings))[number],
            marker(number),
            0.7 * ((number + 0.5) / len(settings) - 0.5),
        )
        for number, setting in enumerate(settings)
    ]


def _places(across: _Column, values: Floats) -> Floats:
    """matplotlib counts all times in days."""
    is_seconds = across.time is not None and across.time.kind == "datetime"
    return values / SECONDS_PER_DAY if is_seconds else values


def _draw_points(ax: Axes, across: _Column, y: Floats, groups: list[_Group]) -> int:
    """Return how many rows are drawn. Shading cannot show groups, so large ones are sampled."""
    x = _places(across, across.values)
    if across.labels is not None:
        x = x + np.random.default_rng(0).uniform(-0.22, 0.22, len(x)) / len(groups)
    if len(groups) == 1 and not groups[0].label:
        marks.draw_cloud(ax, x[groups[0].rows], y[groups[0].rows])
        return len(groups[0].rows)
    is_crowded = sum(len(group.rows) for group in groups) > marks.MOST_POINTS
    most = marks.MOST_POINTS // len(groups) if is_crowded else marks.MOST_POINTS
    samples = [group.rows[marks.some_rows(len(group.rows), most)] for group in groups]
    style = marks.point_style(sum(map(len, samples)))
    for group, rows in zip(groups, samples, strict=True):
        shift = 0.0 if across.labels is None else group.shift
        ax.scatter(x[rows] + shift, y[rows], color=group.colour, marker=group.marker, **style)
    return sum(map(len, samples))


def _draw_rates(
    ax: Axes, across: _Column, y: Floats, weights: Floats, groups: list[_Group]
) -> None:
    """Draw the share of ones by level; along a quantity by bin, between rugs of the rows."""
    x = _places(across, across.values)
    for group in (group for group in groups if len(group.rows)):
        rows = group.rows
        style: dict[str, Any] = {"marker": group.marker, "edgecolors": group.colour}
        if across.labels is None:
            count = bin_count(len(rows))
            rug = rows[marks.some_rows(len(rows), _MOST_IN_A_RUG)]
            ax.scatter(x[rug], y[rug], 30, group.colour, marker="|", linewidths=0.6, alpha=0.5)
        else:
            count = len(across.labels)
        bins = Bins.along(x[rows], weights[rows], count)
        places = bins.means(x[rows]) + (0.0 if across.labels is None else group.shift)
        ax.scatter(places, bins.means(y[rows]), 70, facecolors="none", zorder=2.5, **style)
    ax.update_datalim([(0, 0), (0, 1)], updatex=False)


def _draw_fit(ax: Axes, fit: Parametric, across: _Column, group: _Group, level: float) -> None:
    if not len(values := across.values[group.rows]):
        return
    is_line = across.labels is None
    grid = np.linspace(values.min(), values.max(), _GRID_POINTS) if is_line else np.unique(values)
    frame = frame_at(fit, {**group.setting, across.name: across.at(grid)})
    with np.errstate(all="ignore"):
        band = intervals(fit, frame, level)[["fit", "lower", "upper"]].to_numpy().T
        mean, low, high = np.where(fit.estimable(frame) & np.isfinite(band[0]), band, np.nan)
    places = _places(across, grid)
    if is_line:
        ax.plot(places, mean, color=group.colour, linewidth=1.8, zorder=3)
        bottom, top = ax.get_ylim()
        ax.fill_between(places, low, high, color=group.colour, alpha=0.18, linewidth=0)
        # A band that explodes must not flatten the points.
        lowest, highest, room = *ax.get_ylim(), (top - bottom) / 2
        if lowest < bottom - room or highest > top + room:
            ax.set_ylim(max(lowest, bottom - room), min(highest, top + room))
    else:
        places, colour = places + group.shift, "0.1" if group.label else group.colour
        ax.vlines(places, low, high, color=colour, linewidth=1.6, zorder=3)
        # Lines help to compare the groups' profiles; alone, one would suggest values in between.
        shape = group.marker + "-" * bool(group.label)
        ax.plot(places, mean, shape, color=group.colour, markeredgecolor="0.1", zorder=4)


def _name_axes(ax: Axes, fit: Parametric, labels: Labels, across: _Column) -> None:
    from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

    name = labels.variable(fit.schema.response)
    if fit.facts.outcome == "event":
        name = f"Probability of {event_words(fit, labels)}"
    ax.set_ylabel(name, fontsize=10)
    ax.set_xlabel(labels.column(across.name), fontsize=10)
    if across.labels is not None:
        step = -(-len(across.labels) // _MOST_TICKS)
        ax.set_xticks(np.arange(0, len(across.labels), step), across.labels[::step])
        ax.set_xlim(-0.6, len(across.labels) - 0.4)
    elif across.time is not None:
        locator = AutoDateLocator(across.time.zone, 3, 8)  # type: ignore[no-untyped-call]
        ax.xaxis.set_major_locator(locator)
        formatter = ConciseDateFormatter(locator, across.time.zone)  # type: ignore[no-untyped-call]
        ax.xaxis.set_major_formatter(formatter)


def _legend(ax: Axes, title: str, groups: list[_Group]) -> None:
    from matplotlib.lines import Line2D

    keys = [Line2D([], [], color=g.colour, marker=g.marker, markersize=5) for g in groups]
    side_legend(ax, title, keys, [group.label for group in groups])


def _caption(fit: Parametric, labels: Labels, held: dict[str, Value], level: float) -> str:
    settings = [
        f"{labels.column(name)} = {value_words(fit, labels, name, in_words(vector(value)))}"
        for name, value in list(held.items())[:_MOST_HELD_NAMED]
    ]
    if rest := len(held) - len(settings):
        settings.append(f"and {rest} more at their mean or commonest level")
    text = f"Fitted mean with {100 * level:g}% confidence interval"
    return f"{text}, at {', '.join(settings)}" if held else text


def _crowding(drawn: int, count: int) -> str:
    if drawn < count:
        return f"; a sample of {drawn:,} of the {count:,} rows"
    return f"; {count:,} rows, darker where more" if count > marks.MOST_POINTS else ""
