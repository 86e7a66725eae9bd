"""Values from the training rows at which a report describes a model."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from statreg._arrays import Floats, Ints
from statreg._design import Factor, Numbers, as_text, sort_text
from statreg._document.rounding import decimals_for, fixed, trimmed
from statreg._parts import InMemory
from statreg._regression.observations import Observations
from statreg._regression.record import Fit


class Extent(NamedTuple):
    """Of one column of numbers, over the rows that count."""

    lowest: float
    highest: float
    total: float
    is_whole: bool  # checked only where the numbers lie from 0 to 1

    @property
    def is_binary(self) -> bool:
        return self.is_whole and (self.lowest, self.highest) == (0, 1)


class Point(NamedTuple):
    words: str
    value: Any


def extents_of(fit: Fit) -> dict[str, Extent]:
    """Measure, in one pass, each predictor that is a single column of numbers."""
    return fit.parts.reduce(_extents, _merged)


def _extents(part: Observations) -> dict[str, Extent]:
    return {
        label: _extent(value.values[part.counted])
        for label, value in part.frame.predictors.items()
        if not isinstance(value, Factor) and value.values.shape[1:] in ((), (1,))
    }


def _extent(numbers: Floats) -> Extent:
    lowest, highest = float(numbers.min(initial=np.inf)), float(numbers.max(initial=-np.inf))
    is_whole = lowest >= 0 and highest <= 1 and not (numbers % 1).any()
    with np.errstate(over="ignore"):
        return Extent(lowest, highest, float(numbers.sum()), is_whole)


def _merged(first: dict[str, Extent], second: dict[str, Extent]) -> dict[str, Extent]:
    return {
        label: Extent(
            min(one.lowest, other.lowest),
            max(one.highest, other.highest),
            one.total + other.total,
            one.is_whole and other.is_whole,
        )
        for (label, one), other in zip(first.items(), second.values(), strict=True)
    }


def variable_points(fit: Fit, label: str, shares: Sequence[float]) -> list[Point]:
    part = fit.parts.sample
    value = part.frame.predictors[label]
    assert not isinstance(value, Factor)
    numbers = value.values.ravel()[part.counted]
    return _rounded(numbers[_at_quantiles(numbers, shares)])


def column_points(fit: Fit, name: str, shares: Sequence[float]) -> list[Point]:
    """Return a column's quantiles, or its levels. Rows in partitions give none."""
    if not isinstance(fit.parts, InMemory):
        return []
    part, table = fit.parts.sample, fit.request.data
    rows = (np.arange(len(table)) if part.frame.rows is None else part.frame.rows)[part.counted]
    rows = rows[~table.column(name).missing()[rows]]
    if not len(rows):
        return []
    column = table.column(name).take(rows)
    if isinstance(column, Factor):
        codes = column.codes if column.declared else column.codes_in(sort_text(column.levels))
        chosen = np.unique(codes, return_index=True)[1]
    else:
        chosen = _at_quantiles(column.values, shares)
    picked = column.take(chosen)
    if isinstance(picked, Numbers) and picked.kind == "number" and not _makes_levels(fit, name):
        return _rounded(picked.values)
    text = as_text(picked)
    unit = " days" * (isinstance(picked, Numbers) and picked.kind == "duration")
    values = table.series(name).iloc[rows[chosen]]
    return [Point(text.levels[code] + unit, x) for code, x in zip(text.codes, values, strict=True)]


def _makes_levels(fit: Fit, column: str) -> bool:
    """A rounded value of such a column might be no level of the factor that is made from it."""
    return any(
        variable.levels and column in fit.schema.learned.row_columns(variable.node)
        for variable in fit.schema.predictors.values()
    )


def _at_quantiles(numbers: Floats, shares: Sequence[float]) -> Ints:
    """Find the different quantiles, or the two ends where most of the numbers are equal."""
    points = np.unique(np.quantile(numbers, shares, method="inverted_cdf"))
    if len(points) == 1:
        points = np.unique([numbers.min(), numbers.max()])
    return np.array([np.argmax(numbers == point) for point in points], dtype=np.intp)


def _rounded(points: Floats) -> list[Point]:
    """Round the values along with their words, so that a reader can repeat the prediction."""
    size = np.diff(points).min(initial=np.abs(points).max(initial=0))
    texts = (trimmed(fixed(x, max(decimals_for(size, 2), decimals_for(x)), 6)) for x in points)
    return [Point(text, float(text)) for text in texts]
