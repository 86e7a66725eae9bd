"""The response against one predictor, with the fitted line and its band."""

from __future__ import annotations

import textwrap
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from statreg._arrays import Floats, Ints
from statreg._design import SECONDS_PER_DAY, Table, as_table, evaluate_rows
from statreg._document.figures import COLOURS, MARKERS, finish, panel
from statreg._errors import DataError, StatregError
from statreg._parts import InMemory
from statreg._regression.covariance import check_level
from statreg._regression.observations import response_of
from statreg._regression.plots import marks
from statreg._regression.plots.curves import (
    Column,
    column_named,
    fitted_band,
    read_column,
    require_predictor,
)
from statreg._regression.record import Fit

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_GRID_POINTS = 200
_MOST_GROUPS = 16
_FEW_VALUES = 6  # up to which each value of a numeric `by` gets a line
_MOST_HELD_NAMED = 6
_MOST_TICKS = 40


@dataclass(frozen=True)
class _Group:
    label: str
    rows: Ints
    setting: dict[str, Any]  # the value of `by` along its line
    colour: str
    marker: str = "o"
    shift: float = 0.0  # sideways, where x is categorical


def plot_fit(fit: Fit, x: str, by: str | None, data: Any, level: float, ax: Axes | None) -> Figure:
    check_level(level)
    x, by = column_named(fit, x), None if by is None else column_named(fit, by)
    require_predictor(fit, x)
    if by == x:
        raise StatregError(f"x and by are both {x!r}. Give by another column, or leave it out.")
    table, rows, y = _training_rows(fit) if data is None else _new_rows(fit, as_table(data))
    across = read_column(fit, table, rows, x)
    grouping = None if by is None else read_column(fit, table, rows, by, _FEW_VALUES)
    usable = np.isfinite(across.values) & np.isfinite(y)
    groups = _groups(grouping, usable)
    if not any(len(group.rows) for group in groups):
        names = f"{fit.schema.response.label} and {x}{f' and {by}' if by else ''}"
        raise DataError(f"No row has a value for {names}, so there is nothing to plot.")
    # The training rows set the other predictors, so that held-out rows meet the same line.
    source = _training_rows(fit)[:2] if isinstance(fit.parts, InMemory) else (table, rows)
    held = [read_column(fit, *source, n) for n in fit.schema.predictor_columns if n not in (x, by)]
    ax = panel(ax)
    drawn = _draw_points(ax, across, y, groups)
    lines = groups
    if by not in fit.schema.predictor_columns:
        lines = [_Group("", np.flatnonzero(usable), {}, "0.15" if by else marks.ACCENT)]
    for group in lines:
        _draw_fit(ax, fit, across, group, held, level)
    _name_axes(ax, fit, across)
    if by is not None:
        _legend(ax, by, groups)
    ax.set_title(_caption(held, level, drawn, int(usable.sum())), fontsize=8.5, color="0.3")
    return finish(ax)


def _training_rows(fit: Fit) -> tuple[Table, Ints, Floats]:
    part = fit.parts.whole("Without data=, plotting the points")
    rows = np.arange(len(part.frame)) if part.frame.rows is None else part.frame.rows
    return fit.request.data, rows[part.counted], part.response[part.counted]


def _new_rows(fit: Fit, table: Table) -> tuple[Table, Ints, Floats]:
    frame = evaluate_rows(fit.schema, table, response=True)
    response, trials = response_of(frame, fit.schema.response.label)
    rows = np.arange(len(table)) if trials is None else np.flatnonzero(trials > 0)
    return table, rows, response[rows]


def _groups(by: Column | None, usable: np.ndarray) -> list[_Group]:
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
            by.describe(setting),
            np.flatnonzero(usable & (nearest == number)),
            {by.name: by.as_data(np.array([setting]))[0]},
            COLOURS[number % len(COLOURS)],
            MARKERS[(number + number // len(COLOURS)) % len(MARKERS)],
            0.7 * ((number + 0.5) / len(settings) - 0.5),
        )
        for number, setting in enumerate(settings)
    ]


def _places(across: Column, values: Floats) -> Floats:
    """matplotlib counts all times in days."""
    is_seconds = across.kind == "datetime" and across.labels is None
    return values / SECONDS_PER_DAY if is_seconds else values


def _draw_points(ax: Axes, across: Column, y: Floats, groups: list[_Group]) -> int:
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


def _draw_fit(
    ax: Axes, fit: Fit, across: Column, group: _Group, held: list[Column], level: float
) -> None:
    if not len(values := across.values[group.rows]):
        return
    is_line = across.labels is None
    grid = np.linspace(values.min(), values.max(), _GRID_POINTS) if is_line else np.unique(values)
    columns = {column.name: column.as_data(np.full(len(grid), column.typical)) for column in held}
    columns |= {name: [cell] * len(grid) for name, cell in group.setting.items()}
    mean, low, high = fitted_band(fit, {**columns, across.name: across.as_data(grid)}, level)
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
        ax.plot(places, mean, group.marker, color=group.colour, markeredgecolor="0.1", zorder=4)


def _name_axes(ax: Axes, fit: Fit, across: Column) -> None:
    from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

    response = fit.schema.response
    name = response.label
    if fit.family.base == "binomial":
        outcome = f" = {response.levels[1]}" if len(response.levels) == 2 else ""
        outcome = f" ≠ {response.levels[0]}" if len(response.levels) > 2 else outcome
        name = (
            f"Probability of {response.columns[0] or name if response.columns else name}{outcome}"
        )
    ax.set_ylabel(marks.shortened(name, 50), fontsize=10)
    ax.set_xlabel(marks.shortened(across.name, 70), fontsize=10)
    if across.labels is not None:
        step = -(-len(across.labels) // _MOST_TICKS)
        labels = [marks.shortened(label, 24) for label in across.labels[::step]]
        is_tight = len(labels) * max(map(len, labels)) > 60
        slant: dict[str, Any] = {"rotation": 60, "ha": "right", "rotation_mode": "anchor"}
        ax.set_xticks(np.arange(0, len(across.labels), step), labels, **(slant if is_tight else {}))
        ax.set_xlim(-0.6, len(across.labels) - 0.4)
    elif across.kind in ("date", "datetime"):
        locator = AutoDateLocator(across.zone, 3, 8)  # type: ignore[no-untyped-call]
        ax.xaxis.set_major_locator(locator)
        formatter = ConciseDateFormatter(locator, across.zone)  # type: ignore[no-untyped-call]
        ax.xaxis.set_major_formatter(formatter)


def _legend(ax: Axes, title: str, groups: list[_Group]) -> None:
    from matplotlib.lines import Line2D

    keys = [Line2D([], [], color=g.colour, marker=g.marker, markersize=5) for g in groups]
    legend = ax.legend(
        keys,
        ["" for _ in groups],
        title=marks.shortened(title, 24),
        loc="upper left",
        bbox_to_anchor=(1, 1),
        frameon=False,
        fontsize=9,
        title_fontsize=9,
    )
    # Set afterwards, since matplotlib drops a label that starts with an underscore.
    for text, group in zip(legend.get_texts(), groups, strict=True):
        text.set_text(marks.shortened(group.label, 24))


def _caption(held: list[Column], level: float, drawn: int, count: int) -> str:
    settings = [
        f"{marks.shortened(c.name, 24)}\xa0=\xa0{marks.shortened(c.describe(c.typical), 24)}"
        for c in held[:_MOST_HELD_NAMED]
    ]
    if rest := len(held) - len(settings):
        settings.append(f"and {rest} more at their mean or commonest level")
    text = f"Fitted mean with {100 * level:g}% confidence interval"
    text += f", at {', '.join(settings)}" * bool(held)
    if count > marks.MOST_POINTS:
        sampled = f"a sample of {drawn:,} of the {count:,} rows"
        text += f"; {sampled}" if drawn < count else f"; {count:,} rows, darker where more"
    return textwrap.fill(text, 80).replace("\xa0", " ")
