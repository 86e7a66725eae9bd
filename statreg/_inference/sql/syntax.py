"""Names, values and sums in SQL."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from numbers import Integral, Real

import numpy as np

from statreg._errors import StatregError

_LONGEST_SUM = 100  # databases limit an expression's depth, and a + b + c has depth three


class NoSqlFormError(Exception):
    pass


@contextmanager
def naming(predictor: str) -> Iterator[None]:
    """Tell the user which predictor could not be translated."""
    try:
        yield
    except NoSqlFormError:
        raise StatregError(
            f"The predictor {predictor} has no SQL form. Add it to the data as a column of "
            "numbers or text, and fit the model on that column."
        ) from None


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(value: object) -> str:
    if isinstance(value, bool | np.bool_):
        return "TRUE" if value else "FALSE"
    if isinstance(value, Integral):
        return str(value)
    if isinstance(value, Real) and math.isfinite(value):
        # With an exponent a number is a double, and without one a decimal.
        digits = repr(float(value) + 0.0).upper()
        return digits if "E" in digits else f"{digits.removesuffix('.0')}E0"
    return "'" + str(value).replace("'", "''") + "'"


def number(value: float) -> str:
    """Write a number that can follow any operator: two minus signs would start a comment."""
    return literal(float(value)) if value >= 0 else f"({literal(float(value))})"


def total(parts: Sequence[str], joint: str = " + ") -> str:
    if len(parts) <= _LONGEST_SUM:
        return joint.join(parts)
    starts = range(0, len(parts), _LONGEST_SUM)
    return total([f"({joint.join(parts[at : at + _LONGEST_SUM])})" for at in starts], joint)


def polynomial(x: str, coefficients: Sequence[float]) -> str:
    """Write it by Horner's rule. The constant comes first in `coefficients`."""
    sql = number(coefficients[-1])
    for coefficient in coefficients[-2::-1]:
        sql = f"({sql} * {x} + {number(coefficient)})"
    return sql
