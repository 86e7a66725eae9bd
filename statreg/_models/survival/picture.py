"""Survival curves as a journal prints them, over a table of the numbers at risk."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from statreg._design.quantities import Quantity
from statreg._document.figures import COLOURS, finish, panel, wrap_labels
from statreg._document.wrapping import wrapped
from statreg._errors import StatregError
from statreg._models.survival.curves import Curve
from statreg._models.survival.table import survival_by

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Named = list[tuple[str, Curve]]

_DASHES = ("-", "--", "-.", ":")
_MOST_CURVES = 12
_MOST_MARKS = 200  # of censored times on a curve, beyond which they would hide it
_LINE = 13  # points


def plot_curves(
    curves: Named, level: float, time: str, by: list[Quantity], remark: str, ax: Axes | None
) -> Figure:
    """`by` says what the groups are, and `remark` stands in a corner."""
    from matplotlib.ticker import MaxNLocator, PercentFormatter

    if len(curves) > _MOST_CURVES:
        raise StatregError(
            f"{len(curves):,} curves are too many to tell apart. Merge the groups into "
            f"{_MOST_CURVES} at most, as cut(x, 3) does for a number."
        )
    curves = [(wrapped(name, 24), curve) for name, curve in curves]
    lines = sum(name.count("\n") + 1 for name, _ in curves)
    ax = panel(ax, 6.4, 3.9 + (lines + 1) * _LINE / 72)
    # All curves have marks or none has, or one without would seem to have no censoring.
    marked = all(len(_censored(curve)) <= _MOST_MARKS for _, curve in curves)
    for at, (name, curve) in enumerate(curves):
        draw_curve(ax, curve, level, name, at, marked=marked)
    end = max(float(curve.follow_up.stop.max()) for _, curve in curves) or 1.0
    margin = max(14, *(len(line) for name, _ in curves for line in name.split("\n")))
    digits = max(len(f"{curve.weights.sum():,.0f}") for _, curve in curves)
    count = min(10, (74 - margin) // (max(digits, len(f"{end:.0f}") + 2) + 1))  # that fit across
    ticks = np.asarray(MaxNLocator(count, steps=[1, 2, 5, 10]).tick_values(0, end))
    ticks = ticks[(ticks >= 0) & (ticks <= 1.02 * end)]
    ax.set(xlabel=time, ylabel="Survival probability", xticks=ticks)
    ax.set(xlim=(-0.04 * end, 1.03 * end), ylim=(0, 1.02))
    ax.yaxis.set_major_formatter(PercentFormatter(1.0, decimals=0))
    ax.spines[["top", "right"]].set_visible(False)
    if len(curves) > 1:
        title = ", ".join(own.label for own in by)
        ax.legend(
            title=wrapped(title, 30), frameon=False, alignment="left", fontsize=9, title_fontsize=9
        )
    ax.set_title(remark, loc="right", fontsize=9)
    wrap_labels(ax)
    _numbers_at_risk(ax, curves, ticks)
    return finish(ax, f"{survival_by(by)}, with {100 * level:g}% confidence bands")


def draw_curve(
    ax: Axes, curve: Curve, level: float, name: str, at: int, *, marked: bool = True
) -> None:
    colour, stop = COLOURS[at % len(COLOURS)], curve.follow_up.stop
    times = np.concatenate([[0], curve.times[1:], [stop.max()]])
    survival, low, high = (np.append(y, y[-1]) for y in (curve.survival, *curve.limits(level)))
    # A band that ends in NaN, where survival reaches zero, would lose its last step.
    low, high = (np.where(np.isnan(y), np.roll(y, 1), y) for y in (low, high))
    ax.fill_between(times, low, high, step="post", color=colour, alpha=0.15, linewidth=0)
    dashes = _DASHES[at % len(_DASHES)]
    ax.plot(times, survival, drawstyle="steps-post", color=colour, linestyle=dashes, label=name)
    if marked and len(censored := _censored(curve)) <= _MOST_MARKS:
        ax.plot(censored, curve.survival[curve.step_at(censored)], "|", color=colour, markersize=6)


def _censored(curve: Curve) -> np.ndarray:
    return np.unique(curve.follow_up.stop[curve.follow_up.event == 0])


def _numbers_at_risk(ax: Axes, curves: Named, ticks: np.ndarray) -> None:
    top = 36 + _LINE * ax.get_xlabel().count("\n")  # points below the axis

    def write(text: str, x: float | None, line: float, **style: object) -> None:
        ax.annotate(
            text,
            (x or 0, 0),
            xycoords="axes fraction" if x is None else ax.get_xaxis_transform(),
            xytext=(-12 if x is None else 0, -top - _LINE * line),
            textcoords="offset points",
            ha="right" if x is None else "center",
            va="top",
            fontsize="small",
            annotation_clip=False,
            **style,  # type: ignore[arg-type]
        )

    write("Number at risk", None, 0, fontweight="bold")
    line = int(len(curves) > 1)
    for name, curve in curves:
        if len(curves) > 1:
            write(name, None, line)
        for tick, count in zip(ticks, curve.at_risk(ticks), strict=True):
            write(f"{count:,.0f}", tick, line)
        line += name.count("\n") + 1
