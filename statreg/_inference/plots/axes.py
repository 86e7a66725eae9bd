"""Axes whose numbers a reader can read: commas between thousands, and no "1e-6" in a corner."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

import numpy as np

from statreg._document.rounding import trimmed

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis

_RAISED = str.maketrans("−0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_RANGE = (1e-6, 1e6)  # an interval that reaches beyond runs off the picture


def plain_axis(axis: Axis, most_steps: int) -> None:
    from matplotlib.ticker import FuncFormatter, MaxNLocator

    axis.set_major_locator(MaxNLocator(most_steps, steps=[1, 2, 2.5, 5, 10]))
    axis.set_major_formatter(FuncFormatter(lambda x, _: _tick(x)))


def _tick(x: float) -> str:
    digits, _, power = f"{x:z,.10g}".replace("-", "−").partition("e")
    return (
        f"{digits}×10{power.lstrip('+').replace('−0', '−').translate(_RAISED)}" if power else digits
    )


def ratio_axis(ax: Axes, figures: np.ndarray, along: Literal["x", "y"] = "x") -> None:
    """Use a log scale, on which a doubling and a halving are equally far, with plain numbers."""
    from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

    seen = np.append(figures[~np.isnan(figures)], 1.0).clip(*_RANGE)
    span = max(seen.max() / seen.min(), 1 + 1e-9)
    limits = seen.min() / span**0.05, seen.max() * span**0.05
    ax.set(**{f"{along}scale": "log", f"{along}lim": limits})
    steps = (1, 2, 3, 5) if span < 30 else (1, 2, 5) if span < 500 else (1,)
    wide = LogLocator(subs=steps, numticks=7 if span < 1e4 else 4)
    axis = ax.xaxis if along == "x" else ax.yaxis
    axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]) if span < 6 else wide)
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(FuncFormatter(lambda x, _: trimmed(f"{x:,.10f}")))
