"""B-splines and natural cubic splines, on the bases that R's bs() and ns() document."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from statreg._arrays import Floats
from statreg._design.arguments import Arguments
from statreg._design.functions.matrices import MAX_MATRIX_COLUMNS
from statreg._design.functions.summaries import all_rows, moments_of
from statreg._design.values import Matrix
from statreg._errors import Caution, DataError
from statreg._formula import deparse
from statreg._parts import Parts
from statreg._stored import stored


@stored
@dataclass(frozen=True)
class Knots:
    inner: Floats
    low: float
    high: float
    degree: int
    intercept: bool

    def basis(self) -> Any:
        """Return a callable that gives every B-spline, or its derivative, at each x."""
        from scipy.interpolate import BSpline

        ends = np.repeat([self.low, self.high], self.degree + 1)
        knots = np.sort(np.concatenate([ends, self.inner]))
        count = len(knots) - self.degree - 1
        return BSpline(knots, np.eye(count)[:, 0 if self.intercept else 1 :], self.degree)

    def without_curvature(self) -> Floats:
        """Return, as columns, the combinations of the basis that are straight at both ends."""
        curvature = self.basis()([self.low, self.high], nu=2)
        return np.asarray(np.linalg.qr(curvature.T, mode="complete").Q[:, 2:])


def _learn(degree: int, columns_without_knots: int, calls: Parts[Arguments]) -> Knots:
    arguments = calls.sample
    intercept = arguments.flag("intercept", False)
    if "Boundary.knots" in arguments:
        boundary = np.sort(arguments.constants("Boundary.knots"))
    else:
        moments = moments_of(calls, "x")
        boundary = np.array([moments.low, moments.high])
    if len(boundary) != 2 or not np.isfinite(boundary).all() or boundary[0] >= boundary[1]:
        raise DataError("A spline needs two finite, different ends. Check x and Boundary.knots.")
    low, high = boundary
    least = columns_without_knots + intercept
    if "knots" in arguments:
        inner = np.sort(arguments.constants("knots"))
        if len(inner) > MAX_MATRIX_COLUMNS:
            raise arguments.invalid("knots", f"at most {MAX_MATRIX_COLUMNS} numbers")
    elif count := arguments.integer("df", least, least, MAX_MATRIX_COLUMNS) - least:
        x = all_rows(calls, "give the knots yourself, as in knots = c(2, 5)").numbers("x")
        inner = _quantile_knots(x, count, low, high)
    else:
        inner = np.empty(0)
    if ((inner <= low) | (inner >= high)).any():
        raise DataError(
            f"The knots must lie strictly between {low:g} and {high:g}. Give other knots, "
            "a lower df, or Boundary.knots."
        )
    arguments.scope.allocate(len(arguments.value("x")), least + len(inner))
    return Knots(inner, low, high, degree, intercept)


def _quantile_knots(x: Floats, count: int, low: float, high: float) -> Floats:
    inside = x[(x >= low) & (x <= high)]
    if not len(inside):
        raise DataError("No value lies between the Boundary.knots. Widen them.")
    knots: Floats = np.quantile(inside, np.linspace(0, 1, count + 2)[1:-1])
    # Many equal values can put a knot on an end. R moves it an eighth of the way to the next.
    for end in (low, high):
        if len(others := knots[knots != end]):
            knots[knots == end] += (others[np.abs(others - end).argmin()] - end) / 8
    return knots


learn_ns = partial(_learn, 3, 1)


def learn_bs(calls: Parts[Arguments]) -> Knots:
    degree = calls.sample.integer("degree", 3, 1, 20)
    return _learn(degree, degree, calls)


def bs(arguments: Arguments, knots: Knots) -> Matrix:
    x = arguments.numbers("x")
    if ((x < knots.low) | (x > knots.high)).any():
        message = (
            f"{deparse(arguments.call)} is extended beyond its ends, {knots.low:g} and "
            f"{knots.high:g}, where it can swing widely. ns() continues in a straight line."
        )
        arguments.scope.notes.append(Caution("spline_extrapolated", message))
    return _numbered(knots.basis()(x))


def ns(arguments: Arguments, knots: Knots) -> Matrix:
    x, basis = arguments.numbers("x"), knots.basis()
    nearest = np.clip(x, knots.low, knots.high)
    columns = basis(nearest)
    outside = np.flatnonzero(np.abs(x - nearest) > 0)
    columns[outside] += (x - nearest)[outside, None] * basis(nearest[outside], nu=1)
    return _numbered(columns @ knots.without_curvature())


def _numbered(columns: Floats) -> Matrix:
    return Matrix(columns, tuple(str(number + 1) for number in range(columns.shape[1])))
