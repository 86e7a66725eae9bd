"""Summaries such as mean(x). They are taken once, from the training rows, and then stay fixed."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from operator import add

import numpy as np

from statreg._arrays import Floats, norm
from statreg._design.arguments import DOTS, Arguments
from statreg._design.operators import numbers, on_one_clock
from statreg._design.values import Numbers, Value, scalar
from statreg._errors import DataError, FormulaError
from statreg._formula import deparse
from statreg._parts import InMemory, Parts

Learner = Callable[[Parts[Arguments]], Value]

# Hyndman and Fan's types 4 to 9 put the kth of n values at (k - a) / (n + 1 - a - b).
_PLOTTING_POSITIONS = {
    4: (0, 1),
    5: (0.5, 0.5),
    6: (0, 0),
    7: (1, 1),
    8: (1 / 3, 1 / 3),
    9: (3 / 8, 3 / 8),
}
_ROUNDING = 4 * np.finfo(float).eps


@dataclass(frozen=True)
class Moments:
    """A mergeable summary of the values that are present."""

    count: int
    missing: int
    total: float = 0.0
    spread: float = 0.0  # the root of the sum of squares about the mean, which cannot overflow
    low: float = math.inf
    high: float = -math.inf

    @staticmethod
    def of(values: Floats) -> Moments:
        present = values[~np.isnan(values)]
        if not len(present):
            return Moments(0, len(values))
        with np.errstate(all="ignore"):
            total = float(present.sum())
            spread = float(norm(present - total / len(present)))
        missing = len(values) - len(present)
        return Moments(len(present), missing, total, spread, present.min(), present.max())

    @property
    def mean(self) -> float:
        # Clipping keeps the mean of equal values exact.
        return min(max(self.total / self.count, self.low), self.high) if self.count else math.nan

    @property
    def sd(self) -> float:
        return self.spread / math.sqrt(self.count - 1) if self.count > 1 else math.nan

    def __add__(self, other: Moments) -> Moments:
        count, gap = self.count + other.count, 0.0
        if self.count and other.count:
            gap = (self.mean - other.mean) * math.sqrt(self.count * other.count / count)
        return Moments(
            count,
            self.missing + other.missing,
            self.total + other.total,
            math.hypot(self.spread, other.spread, gap),
            min(self.low, other.low),
            max(self.high, other.high),
        )


def recall(_: Arguments, learned: Value) -> Value:
    return learned


def all_rows(calls: Parts[Arguments], remedy: str) -> Arguments:
    arguments = calls.sample
    if not isinstance(calls, InMemory):
        raise DataError(
            f"{deparse(arguments.call)} needs all rows at once, and those of a Dask frame stay "
            f"in their partitions. Instead, {remedy}, or fit a sample in memory."
        )
    return arguments


def _inputs(name: str, arguments: Arguments) -> list[Numbers]:
    values = arguments.dots() if name == DOTS else [arguments.value(name)]
    return [numbers(value) for value in on_one_clock(*values)]


def _moments(name: str, arguments: Arguments) -> Moments:
    return sum((Moments.of(part.values) for part in _inputs(name, arguments)), Moments(0, 0))


def moments_of(calls: Parts[Arguments], name: str) -> Moments:
    return calls.reduce(partial(_moments, name), Moments.__add__)


def _complete(calls: Parts[Arguments], name: str) -> Moments:
    moments = moments_of(calls, name)
    _check_missing(calls.sample, moments.missing)
    return moments


def _check_missing(arguments: Arguments, missing: int) -> None:
    if missing and not arguments.flag("na.rm", False):
        raise DataError(
            f"{deparse(arguments.call)} is NA, because {missing:,} of its values are missing. "
            "Add na.rm = TRUE."
        )


def _like(calls: Parts[Arguments], name: str, *results: float) -> Numbers:
    """A typical date is a date, but a typical integer need not be whole."""
    source = _inputs(name, calls.sample)[0]
    kind = "number" if source.kind in ("integer", "logical") else source.kind
    return replace(source, values=np.array(results, dtype=float), kind=kind)


def _present(calls: Parts[Arguments]) -> Floats:
    arguments = all_rows(calls, "compute it with Dask and write the number into the formula")
    values = arguments.numbers("x")
    present = values[~np.isnan(values)]
    _check_missing(arguments, len(values) - len(present))
    if not len(present):
        raise DataError("All of these values are missing. Leave this term out.")
    return present


def mean(calls: Parts[Arguments]) -> Value:
    if (trim := calls.sample.number("trim", 0)) <= 0:
        return _like(calls, "x", _complete(calls, "x").mean)
    values = np.sort(_present(calls))
    cut = min(int(len(values) * min(trim, 0.5)), (len(values) - 1) // 2)
    return _like(calls, "x", values[cut : len(values) - cut].mean())


def sd(calls: Parts[Arguments]) -> Value:
    return scalar(_complete(calls, "x").sd)


def var(calls: Parts[Arguments]) -> Value:
    if calls.sample.binding.dots:
        raise FormulaError("var() takes one column here. Give na.rm by name.")
    return scalar(float(np.square(_complete(calls, "x").sd)))


def total(calls: Parts[Arguments]) -> Value:
    if len(calls.sample.binding.dots) > 1:
        raise FormulaError("sum() takes one column here. For a sum in each row, write I(a + b).")
    return scalar(_complete(calls, DOTS).total)


def minimum(calls: Parts[Arguments]) -> Value:
    return _like(calls, DOTS, _complete(calls, DOTS).low)


def maximum(calls: Parts[Arguments]) -> Value:
    return _like(calls, DOTS, _complete(calls, DOTS).high)


def extent(calls: Parts[Arguments]) -> Value:
    moments = _complete(calls, DOTS)
    return _like(calls, DOTS, moments.low, moments.high)


def _length(arguments: Arguments) -> int:
    return len(arguments.vector("x"))


def length(calls: Parts[Arguments]) -> Value:
    return scalar(calls.reduce(_length, add))


def _weighted_sums(arguments: Arguments) -> Floats:
    x, weights = arguments.numbers("x"), arguments.numbers("w")
    if len(x) != len(weights):
        raise arguments.invalid("w", "one weight for each value")
    if np.isnan(weights[present := ~np.isnan(x)]).any():
        raise arguments.invalid("w", "free of missing values")
    return np.array([x[present] @ weights[present], weights[present].sum(), (~present).sum()])


def weighted_mean(calls: Parts[Arguments]) -> Value:
    weighted, weights, missing = calls.reduce(_weighted_sums, add)
    _check_missing(calls.sample, int(missing))
    return scalar(weighted / weights)


def mad(calls: Parts[Arguments]) -> Value:
    values, arguments = _present(calls), calls.sample
    centre = arguments.number("center", float(np.median(values)))
    return scalar(arguments.number("constant", 1.4826) * float(np.median(np.abs(values - centre))))


def median(calls: Parts[Arguments]) -> Value:
    return _like(calls, "x", float(np.median(_present(calls))))


def _quantiles(calls: Parts[Arguments], probabilities: Floats) -> Floats:
    """numpy's last bit can differ from R's, which moves a row that lies on a break of cut()."""
    kind, values = calls.sample.integer("type", 7, 1, 9), np.sort(_present(calls))
    if kind <= 3:
        exact = len(values) * probabilities - (kind == 3) / 2
        place = np.floor(exact * (1 + _ROUNDING))
        on_a_value = (0.0, 0.5, place % 2)[kind - 1]
        way = np.where(exact != place if kind == 3 else exact > place, 1.0, on_a_value)
    else:
        a, b = _PLOTTING_POSITIONS[kind]
        exact, slack = a + probabilities * (len(values) + 1 - a - b), _ROUNDING * (kind != 7)
        place = np.floor(exact * (1 + slack))
        way = np.where(np.abs(exact - place) < slack, 0.0, np.maximum(0.0, exact - place))
    below = values.take(place.astype(int) - (way < 1), mode="clip")
    above = values.take(place.astype(int) - (way == 0), mode="clip")
    with np.errstate(invalid="ignore"):  # of infinite values
        return np.asarray(np.where(below == above, below, (1 - way) * below + way * above))


def quantile(calls: Parts[Arguments]) -> Value:
    arguments = calls.sample
    probabilities = arguments.constants("probs") if "probs" in arguments else np.linspace(0, 1, 5)
    if ((probabilities < 0) | (probabilities > 1)).any() or len(probabilities) > 10_001:
        raise arguments.invalid("probs", "up to 10,001 numbers from 0 to 1")
    return _like(calls, "x", *_quantiles(calls, probabilities))


def interquartile_range(calls: Parts[Arguments]) -> Value:
    lower, upper = _quantiles(calls, np.array([0.25, 0.75]))
    return scalar(upper - lower)
