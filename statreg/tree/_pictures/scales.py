"""The axes of a partition plot: a predictor or the response, as numbers, dates or levels."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from matplotlib import dates
from matplotlib.axis import Axis

from statreg._arrays import Floats, Ints
from statreg._design import SECONDS_PER_DAY
from statreg._document.console import display_width
from statreg._document.wrapping import wrapped
from statreg._inference.plots.axes import plain_axis
from statreg.tree._fit import FittedTree

_MOST_TICKS = 60
_INCHES_PER_LETTER, _INCHES_PER_LINE = 0.07, 0.17


@dataclass(frozen=True)
class Scale:
    """What one axis shows. Levels stand at 0, 1, 2 and so on."""

    name: str
    values: Floats
    levels: Sequence[str] = ()
    kind: str = "number"
    may_zoom: bool = False

    @cached_property
    def span(self) -> tuple[float, float]:
        if self.levels:
            return -0.5, len(self.levels) - 0.5
        low, inner_low, inner_high, high = np.nanquantile(self.values, [0, 0.01, 0.99, 1]).tolist()
        bulk = inner_high - inner_low
        if self.may_zoom and 0 < 5 * bulk < high - low:  # a few outliers would flatten the rest
            low, high = max(low, inner_low - bulk / 2), min(high, inner_high + bulk / 2)
        margin = 0.05 * (high - low) or 0.05 * abs(low) or 0.5
        return low - margin, high + margin

    def place(self, values: Any) -> Floats:
        """matplotlib counts times in days."""
        placed: Floats = np.asarray(values, dtype=float)
        if self.kind not in ("date", "datetime"):
            return placed
        origin = float(dates.date2num(np.datetime64("1970-01-01")))  # type: ignore[no-untyped-call]
        return origin + (placed / SECONDS_PER_DAY if self.kind == "datetime" else placed)

    def points(self, rows: Ints, seed: int) -> Floats:
        """Rows of one level are scattered across it, the same way each time."""
        jitter = np.random.default_rng(seed).uniform(-0.3, 0.3, len(rows)) if self.levels else 0
        return self.place(self.values[rows] + jitter)

    @cached_property
    def _ticks(self) -> dict[int, str]:
        step = 1 + (len(self.levels) - 1) // _MOST_TICKS or 1
        return {i: wrapped(self.levels[i], 40) for i in range(0, len(self.levels), step)}

    @cached_property
    def room(self) -> tuple[float, float]:
        """The inches that the levels' names need along the axis, and away from it."""
        labels = [label.split("\n") for label in self._ticks.values()]
        longest = max((display_width(line) for lines in labels for line in lines), default=0)
        lines = len(labels) * max(map(len, labels), default=0)
        return _INCHES_PER_LINE * lines, _INCHES_PER_LETTER * longest

    def dress(self, axis: Axis) -> None:
        axis.set_label_text(self.name)
        if self.levels:
            axis.set_ticks(list(self._ticks), [self.levels[at] for at in self._ticks])
        elif self.kind in ("date", "datetime"):
            axis.set_major_locator(locator := dates.AutoDateLocator())  # type: ignore[no-untyped-call]
            axis.set_major_formatter(dates.ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
        elif not 1e-3 < max(map(abs, self.span)) < 1e4:  # a year needs no comma
            plain_axis(axis, 5)


def feature_scale(fit: FittedTree, position: int) -> Scale:
    feature = fit.features[position]
    levels = feature.truths if feature.variable.kind == "logical" else feature.levels
    return Scale(feature.name, fit.sample.x[position], levels, feature.variable.kind, may_zoom=True)


def response_scale(fit: FittedTree) -> Scale:
    outcome, name = fit.sample.outcome, fit.schema.response.name
    if fit.method == "class":
        return Scale(name, outcome.slot.astype(float), fit.classes.labels)
    if fit.method != "anova":
        rates = outcome.y * outcome.weight / np.where(outcome.mass > 0, outcome.mass, np.nan)
        return Scale("Relative risk" if fit.method == "exp" else "Rate of events", rates)
    name += " less the offset" * bool(fit.schema.offsets)
    return Scale(name, outcome.in_response_units(outcome.y))
