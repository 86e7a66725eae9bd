"""scale() and poly(), learned from mergeable sums so that they work on partitions too."""

import itertools
import math
from dataclasses import dataclass
from functools import partial
from operator import add, itemgetter
from typing import Any

import numpy as np
import pandas as pd

from statreg._arrays import Floats
from statreg._design.arguments import Arguments
from statreg._design.functions.matrices import as_matrix, check_width
from statreg._design.functions.summaries import Moments
from statreg._design.operators import common_length, numbers, power, stretched
from statreg._design.values import Matrix, Numbers, Value
from statreg._errors import DataError, FormulaError
from statreg._parts import Parts
from statreg._stored import stored

_MAX_DEGREE = 50


def _column_moments(arguments: Arguments) -> list[Moments]:
    return [Moments.of(column) for column in as_matrix(arguments.value("x")).values.T]


def _add_each(one: list[Moments], other: list[Moments]) -> list[Moments]:
    return [first + second for first, second in zip(one, other, strict=True)]


def learn_scale(calls: Parts[Arguments]) -> tuple[Floats, Floats]:
    columns = calls.reduce(_column_moments, _add_each)
    means = np.array([column.mean for column in columns])
    centre = _setting(calls.sample, "center", means, np.zeros(len(columns)))
    # R divides by the root mean square about the centre, which is the sd only about the mean.
    root_mean_squares = [
        math.hypot(column.spread, (column.mean - at) * math.sqrt(column.count))
        / math.sqrt(max(1, column.count - 1))
        for column, at in zip(columns, centre, strict=True)
    ]
    divisor = _setting(calls.sample, "scale", np.array(root_mean_squares), np.ones(len(columns)))
    if (divisor == 0).any():
        raise DataError("A constant column cannot be scaled. Leave this term out.")
    return centre, divisor


def _setting(arguments: Arguments, name: str, if_true: Floats, if_false: Floats) -> Floats:
    if name not in arguments or numbers(arguments.option(name)).kind == "logical":
        return if_true if arguments.flag(name, True) else if_false
    if len(given := arguments.constants(name)) != len(if_true):
        raise arguments.invalid(name, "TRUE, FALSE or one number for each column")
    return given


def scale(arguments: Arguments, learned: tuple[Floats, Floats]) -> Value:
    matrix, (centre, divisor) = as_matrix(arguments.value("x")), learned
    return Matrix((matrix.values - centre) / divisor, matrix.names)


@stored
@dataclass(frozen=True)
class Recurrence:
    """Orthonormal polynomials in u = (x - centre)/unit, by the three-term recurrence.

    norms[k] q[k] = (u - shifts[k-1]) q[k-1] - norms[k-1] q[k-2], from q[0] = 1/norms[0].
    """

    centre: float
    unit: float
    shifts: tuple[float, ...]
    norms: tuple[float, ...]

    def columns(self, x: Floats) -> list[Floats]:
        return self.polynomials((x - self.centre) / self.unit)

    def polynomials(self, u: Any) -> list[Any]:
        """Evaluate them on numbers, or on a numpy Polynomial for their coefficients."""
        columns: list[Any] = [0.0, 1 / self.norms[0]]
        for shift, last, length in zip(self.shifts, self.norms, self.norms[1:], strict=False):
            columns.append(((u - shift) * columns[-1] - last * columns[-2]) / length)
        return columns[2:]


def _poly_inputs(arguments: Arguments) -> tuple[list[Floats], int]:
    """Return the columns and the degree. As in R, a lone constant after x is the degree."""
    dots = [node for _, node in arguments.binding.dots]
    others = [node for node in dots if arguments.scope.depends_on_rows(node)]
    if len(others) == len(dots):
        degree = arguments.integer("degree", 1, 1, _MAX_DEGREE)
    elif len(dots) == 1 and "degree" not in arguments:
        given = numbers(arguments.scope.evaluate(dots[0])).values
        if len(given) != 1 or given[0] not in range(1, _MAX_DEGREE + 1):
            raise arguments.invalid("degree", f"a whole number from 1 to {_MAX_DEGREE}")
        degree = int(given[0])
    else:
        raise FormulaError("Give poly()'s options by name, as in poly(x, z, degree = 2).")
    values = [arguments.value("x"), *map(arguments.scope.evaluate, others)]
    length = common_length(values)
    matrices = [stretched(as_matrix(value), length) for value in values]
    columns = [column for matrix in matrices for column in matrix.values.T]
    width = math.comb(len(columns) + degree, degree) - 1
    check_width(width, "Lower the degree.")
    arguments.scope.allocate(length, width)
    return columns, degree


def learn_poly(calls: Parts[Arguments]) -> list[Recurrence] | None:
    columns, degree = _poly_inputs(calls.sample)
    if calls.sample.flag("raw", False):
        return None
    inputs = calls.map(_poly_inputs).map(itemgetter(0))
    return [_learn_recurrence(inputs.map(itemgetter(i)), degree) for i in range(len(columns))]


def _learn_recurrence(parts: Parts[Floats], degree: int) -> Recurrence:
    moments, distinct = parts.reduce(partial(_survey, degree), _merge_surveys)
    if moments.missing or not math.isfinite(moments.spread):
        raise DataError(
            "poly() cannot take missing or infinite values. Drop those rows from the data first, "
            "or add raw = TRUE."
        )
    if len(distinct) <= degree:
        raise DataError(
            f"A polynomial of degree {degree} needs more than {degree} different values, and "
            f"there are {len(distinct)}. Lower the degree."
        )
    shifts, norms = [0.0], [math.sqrt(moments.count)]
    for _ in range(degree):
        # The next polynomial, not yet normalised, gives its own length and the following shift.
        trial = Recurrence(moments.mean, moments.sd, tuple(shifts), (*norms, 1.0))
        square, weighted = parts.reduce(partial(_sums, trial), add)
        shifts.append(weighted / square)
        norms.append(math.sqrt(square))
    return Recurrence(moments.mean, moments.sd, tuple(shifts[:-1]), tuple(norms))


def _survey(degree: int, x: Floats) -> tuple[Moments, frozenset[float]]:
    distinct = pd.unique(x[:1000])
    if len(distinct) <= degree:
        distinct = pd.unique(x)
    return Moments.of(x), frozenset(distinct[: degree + 1].tolist())


def _merge_surveys(
    one: tuple[Moments, frozenset[float]], other: tuple[Moments, frozenset[float]]
) -> tuple[Moments, frozenset[float]]:
    return one[0] + other[0], one[1] | other[1]


def _sums(recurrence: Recurrence, x: Floats) -> Floats:
    squares = recurrence.columns(x)[-1] ** 2
    return np.array([squares.sum(), squares @ ((x - recurrence.centre) / recurrence.unit)])


def degree_mixes(count: int, degree: int) -> list[tuple[int, ...]]:
    """List every mix of degrees up to the total, with the first variable's varying fastest."""
    picks = itertools.combinations_with_replacement(range(count + 1), degree)
    mixes = [tuple(pick.count(i) for i in range(count)) for pick in picks]
    return sorted((mix for mix in mixes if any(mix)), key=lambda mix: mix[::-1])


def poly(arguments: Arguments, recurrences: list[Recurrence] | None) -> Matrix | Numbers:
    inputs, degree = _poly_inputs(arguments)
    if recurrences is None:
        bases = [[power(x, times) for times in range(1, degree + 1)] for x in inputs]
    else:
        bases = [recurrence.columns(x) for recurrence, x in zip(recurrences, inputs, strict=True)]
    mixes = degree_mixes(len(inputs), degree)
    columns = [
        math.prod(basis[times - 1] for basis, times in zip(bases, mix, strict=True) if times)
        for mix in mixes
    ]
    return Matrix(np.array(columns).T, tuple(".".join(map(str, mix)) for mix in mixes))
