"""Points, smoothers and labels that stay readable and quick however many rows there are."""

from __future__ import annotations

import warnings
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from statreg._arrays import Floats, Ints
from statreg._document.blocks import printable
from statreg._document.console import display_width
from statreg._document.figures import COLOURS

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_POINTS = 5_000
ACCENT = COLOURS[5]
_CELLS = (120, 90)
_MOST_SMOOTHED = 20_000
_LABELLED = 3
_LONGEST_NAME = 22
_LETTER_WIDTH = 0.019  # of a label, as a share of a panel's width


def some_rows(count: int, most: int) -> Ints:
    """Pick the same rows every time."""
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, most, replace=False))


def point_style(count: int) -> dict[str, Any]:
    """Make points smaller and fainter as they get more."""
    crowding = np.log10(max(count, 1))
    size, alpha = (np.interp(crowding, (1.5, 3.7), ends) for ends in ((22, 5), (0.8, 0.3)))
    return {"s": float(size), "alpha": float(alpha), "linewidths": 0}


def draw_cloud(ax: Axes, x: Floats, y: Floats) -> None:
    """Draw points; beyond MOST_POINTS, cells shaded by count, in which one row still shows."""
    from matplotlib.colors import LinearSegmentedColormap, LogNorm

    if len(x) <= MOST_POINTS:
        ax.scatter(x, y, color=COLOURS[0], **point_style(len(x)))
        return
    (x_cells, x_edges), (y_cells, y_edges) = _cells(x, _CELLS[0]), _cells(y, _CELLS[1])
    counts = np.bincount(y_cells * _CELLS[0] + x_cells, minlength=_CELLS[0] * _CELLS[1])
    shades = LinearSegmentedColormap.from_list("rows", ["#A5CBE6", COLOURS[0], "#03304F"])
    mesh = ax.pcolormesh(
        x_edges,
        y_edges,
        np.ma.masked_array(counts, counts == 0).reshape(_CELLS[::-1]),
        cmap=shades,
        norm=LogNorm(1, max(10, counts.max())),
        rasterized=True,
    )
    mesh.sticky_edges.x.clear()
    mesh.sticky_edges.y.clear()


def _cells(values: Floats, count: int) -> tuple[Ints, Floats]:
    low, high = values.min(), values.max()
    if low == high:
        low, high = low - (abs(low) or 1) / 2, high + (abs(high) or 1) / 2
    cells = ((values - low) / (high - low) * count).astype(np.intp)
    return np.minimum(cells, count - 1), np.linspace(low, high, count + 1)


def draw_smoother(ax: Axes, x: Floats, y: Floats, robust: bool) -> None:
    """Draw lowess with the settings of R's panel.smooth()."""
    from statsmodels.nonparametric.smoothers_lowess import lowess

    rows = some_rows(len(x), _MOST_SMOOTHED)
    x, y = x[rows], y[rows]
    if len(x) < 4 or not np.ptp(x) > 1e-10 * np.abs(x).max():
        return
    # Rounding keeps the rows of one group, whose fitted values differ by noise, tied.
    places, unit = np.round((x - x.min()) / np.ptp(x), 9), np.abs(y).max() or 1.0
    distinct, groups = np.unique(places, return_inverse=True)
    if len(distinct) < 5:  # too few for local lines, so join the means
        places, heights = distinct, np.bincount(groups, y / unit) / np.bincount(groups)
    else:
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            places, heights = lowess(y / unit, places, 2 / 3, 3 * robust, 0.01).T
    ax.plot(x.min() + places * np.ptp(x), heights * unit, color=ACCENT, linewidth=1.4)


def label_extremes(ax: Axes, x: Floats, y: Floats, sizes: Floats, index: pd.Index) -> None:
    """Ring and name the rows of the largest sizes."""
    rows = np.argpartition(-sizes, min(_LABELLED, len(sizes) - 1))[:_LABELLED]
    rows = rows[np.argsort(-y[rows], kind="stable")]
    ax.scatter(x[rows], y[rows], s=22, facecolors="none", edgecolors="0.15", linewidths=0.7)
    (left, right), (bottom, top) = ax.get_xlim(), ax.get_ylim()
    rings, others = (
        np.array([(x[own] - left) / (right - left), (y[own] - bottom) / (top - bottom)]).T
        for own in (rows, np.append(some_rows(len(x), MOST_POINTS), rows))
    )
    taken = rings
    for row, ring, label in zip(rows, rings, index[rows], strict=True):
        text = _short_name(ax, str(label))
        width = _LETTER_WIDTH * display_width(text)
        side, across, up = _clearest_spot(ring, width, taken, others)
        covered = np.linspace((across, up), (across + side * width, up), 12)
        taken = np.vstack([taken, covered])
        # A line that reached a number from the side would read as a minus, so it joins a
        # displaced label from above or below, and a neighbouring one has none.
        inset = min(0.5, _LETTER_WIDTH / max(width, _LETTER_WIDTH))
        leader: dict[str, Any] = {
            "arrowstyle": "-",
            "color": "0.5",
            "linewidth": 0.5,
            "shrinkA": 0,
            "patchA": None,
        }
        leader["relpos"] = (inset if side > 0 else 1 - inset, float(up < ring[1]))
        ax.annotate(
            text,
            (x[row], y[row]),
            (across, up),
            textcoords="axes fraction",
            ha="left" if side > 0 else "right",
            va="center",
            fontsize=7.5,
            color="0.15",
            arrowprops=None if up == ring[1] else leader,
        ).set_in_layout(False)


def _clearest_spot(
    ring: Floats, width: float, taken: Floats, others: Floats
) -> tuple[int, float, float]:
    """Return the side and start of a label that covers least, all in shares of the axes."""

    def cost(spot: tuple[int, float, float]) -> float:
        side, across, up = spot
        middle, reach = (across + side * width / 2, up), (width / 2 + 0.015, 0.045)
        clashes, hidden = ((abs(p - middle) < reach).all(axis=1).sum() for p in (taken, others))
        is_outside = not (0 < across + side * width < 1.02 and 0.02 < up < 1)
        return float(100 * (clashes + is_outside) + min(hidden, 20) + 8 * abs(up - ring[1]))

    rises = (0, 0.055, -0.055, 0.11, -0.11, 0.165, -0.165)
    sides = (1, -1) if ring[0] < 0.5 else (-1, 1)
    return min(((s, ring[0] + 0.02 * s, ring[1] + rise) for s in sides for rise in rises), key=cost)


def _short_name(ax: Axes, name: str) -> str:
    """A long name would hide points, so it gets a letter that the whole figure shares."""
    name, letters = printable(name).replace("\n", " "), _letters(ax.figure)
    if display_width(name) <= _LONGEST_NAME:
        return name
    return letters.setdefault(name, f"({chr(ord('a') + len(letters))})")


def key_to_rows(figure: Figure) -> list[str]:
    """Spell out the names that `label_extremes` replaced by letters."""
    pairs = [f"{letter} {name}" for name, letter in _letters(figure).items()]
    return [f"Rows: {'; '.join(pairs)}."] * bool(pairs)


def _letters(figure: object) -> dict[str, str]:
    from statreg._document.paper_figure import PaperFigure

    assert isinstance(figure, PaperFigure)
    return figure.row_letters
