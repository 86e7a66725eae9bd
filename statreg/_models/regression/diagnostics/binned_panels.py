"""Panels for a response of zeros and ones, whose single residuals only form two bands."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from statreg._arrays import Floats
from statreg._contract import Link
from statreg._document import marks
from statreg._document.figures import COLOURS
from statreg._inference.plots.binning import Bins

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_BINS = 60


@dataclass(frozen=True)
class Events:
    observed: Floats
    eta: Floats
    weights: Floats
    link: Link
    scale: float  # the root of the dispersion

    @cached_property
    def fitted(self) -> Floats:
        return self.link.inverse(self.eta)

    @cached_property
    def bins(self) -> Bins:
        """As in Gelman and Hill (2007), the number of bins is the root of that of the rows."""
        return Bins.along(self.eta, self.weights, min(_MOST_BINS, math.isqrt(len(self.eta))))


def draw_binned_residuals(ax: Axes, events: Events) -> None:
    bins, fitted = events.bins, events.fitted
    places = bins.means(fitted)
    margins = 2 * events.scale * np.sqrt(bins.means(fitted * (1 - fitted)) / bins.sizes)
    ax.scatter(places, bins.means(events.observed) - places, 22, COLOURS[0], zorder=3)
    ax.fill_between(places, -margins, margins, color="0.9")


def draw_rates(ax: Axes, events: Events) -> None:
    grid, bins = np.linspace(events.eta.min(), events.eta.max(), 200), events.bins
    ax.scatter(bins.means(events.eta), bins.means(events.observed), 22, COLOURS[0], zorder=3)
    ax.plot(grid, events.link.inverse(grid), color=marks.ACCENT, linewidth=1.4)
