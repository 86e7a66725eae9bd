"""A weighted sum of the columns of poly(), ns() or bs(), in SQL."""

import math

import numpy as np
from numpy.polynomial import Polynomial

from statreg._arrays import Floats
from statreg._design import Variable
from statreg._design.functions import resolve
from statreg._design.functions.bases import Recurrence, degree_mixes
from statreg._design.functions.splines import Knots
from statreg._formula import Call
from statreg._inference.sql.expressions import Expressions
from statreg._inference.sql.syntax import NoSqlFormError, number, polynomial, total

_MAX_DEGREE = 12  # beyond it, powers of x lose the digits that orthogonal polynomials keep


def combination(variable: Variable, expressions: Expressions, weights: Floats) -> str:
    call = variable.node
    if not isinstance(call, Call) or call.function not in ("poly", "polym", "ns", "bs"):
        return f"{number(weights[0])} * {expressions.number(call)}"
    binding, learned = resolve(call)[1], expressions.learned
    others = [node for _, node in binding.dots if learned.row_columns(node)]
    inputs = [expressions.number(node) for node in (binding.named["x"], *others)]
    if isinstance(state := learned.states[call], Knots):
        return _spline(inputs[0], state, weights, is_natural=call.function == "ns")
    return _poly(inputs, state, weights)


def _poly(inputs: list[str], recurrences: list[Recurrence] | None, weights: Floats) -> str:
    degrees = (d for d in range(1, _MAX_DEGREE + 1) if math.comb(len(inputs) + d, d) > len(weights))
    if (degree := next(degrees, None)) is None:
        raise NoSqlFormError
    powers = [np.eye(degree + 1)] * len(inputs)
    if recurrences:
        powers = [_powers(own) for own in recurrences]
        inputs = [
            f"(({x} - {number(own.centre)}) / {number(own.unit)})"
            for x, own in zip(inputs, recurrences, strict=True)
        ]
    if len(inputs) == 1:
        return polynomial(inputs[0], (weights @ powers[0][1:]).tolist())
    products = []
    for weight, mix in zip(weights, degree_mixes(len(inputs), degree), strict=True):
        factors = zip(inputs, powers, mix, strict=True)
        own = [polynomial(x, table[at, : at + 1].tolist()) for x, table, at in factors if at]
        products.append(" * ".join([number(weight), *own]))
    return f"({total(products)})"


def _powers(recurrence: Recurrence) -> Floats:
    """Row k holds the coefficients of the polynomial of degree k."""
    polynomials = recurrence.polynomials(Polynomial([0, 1]))
    table = np.zeros((len(polynomials) + 1,) * 2)
    for degree, own in enumerate(polynomials, 1):
        table[degree, : degree + 1] = own.coef
    return table


def _spline(x: str, knots: Knots, weights: Floats, is_natural: bool) -> str:
    """Between two knots a spline is a polynomial, which its derivatives at the first one give."""
    basis = knots.basis()
    weights = knots.without_curvature() @ weights if is_natural else weights

    def piece(start: float, degree: int) -> str:
        slopes = [basis(start, nu=k) @ weights / math.factorial(k) for k in range(degree + 1)]
        return polynomial(f"({x} - {number(start)})", slopes)

    starts = np.unique([knots.low, *knots.inner]).tolist()
    pieces, ends = [piece(start, knots.degree) for start in starts], starts[1:]
    if is_natural:
        pieces = [piece(knots.low, 1), *pieces, piece(knots.high, 1)]
        ends = [*starts, knots.high]
    whens = [f"WHEN {x} < {number(end)} THEN {own}" for end, own in zip(ends, pieces, strict=False)]
    return f"CASE {' '.join(whens)} ELSE {pieces[-1]} END" if whens else pieces[0]
