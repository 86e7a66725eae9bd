"""Correct a QR solution from residuals computed to about 28 digits.

With r = y - X b and g = X'W r, the exact solution is b + (R'R)^-1 g (Björck's refinement with the
residual recomputed). Both r and g are differences of nearly equal numbers, so both need the extra
digits. BLAS supplies them: each factor is cut into slices of 19 bits on one grid, and sums of up
to 2**14 products of such slices are exact in float64 (Ozaki's scheme).
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from statreg._arrays import Floats, norm
from statreg._lstsq.blocks import fold_blocks
from statreg._lstsq.design import Problem
from statreg._lstsq.factor import Factorization
from statreg._parts import Parts

_BITS = 19
_GRIDS = (0.75 * 2.0 ** (54 - _BITS), 0.75 * 2.0 ** (54 - 2 * _BITS))
_MOST_STEPS = 4
_CONVERGED = 1e-9  # the next step would be smaller than rounding
_RESOLVED = 1e-26


class _Gradient(NamedTuple):
    """g as the unevaluated sum high + low, in the columns' units, and the weighted norm of r."""

    high: Floats
    low: Floats
    residual_norm: float


def refine(
    problems: Parts[Problem], factor: Factorization, shift: Floats, coef: Floats
) -> tuple[Floats, float]:
    """Return better coefficients of the kept, unshifted columns, and the residual norm."""
    kept, residual_norm = factor.kept, factor.residual_norm
    exponents = np.frexp(factor.norms)[1]
    inverse = np.ldexp(factor.inverse, exponents[kept, None])
    unit_shift = np.ldexp(shift[kept], exponents[0] - exponents[kept])
    scaled = np.ldexp(coef, exponents[kept] - exponents[-1])
    combination = np.zeros(len(shift))
    combination[-1] = 1.0
    for _ in range(_MOST_STEPS):
        combination[kept] = -scaled
        high, low, length = problems.reduce(partial(_gradient, combination, exponents), _merge)
        # Shifting cancels as many digits as a column is far from zero, so it needs both parts.
        high, low = _two_sum(high[kept], low[kept])
        moved, error = _two_product(unit_shift, high[:1])
        correction = ((high - moved) + (low - error - unit_shift * low[0])) @ inverse
        step = inverse @ correction
        step[0] -= unit_shift @ step
        size, removed = np.abs(step).max(), float(norm(correction))
        if not size <= np.abs(scaled).max() / 2:
            break  # too ill conditioned to converge, or nothing but rounding to begin with
        scaled = scaled + step
        left = np.sqrt(max(0.0, length - removed)) * np.sqrt(length + removed)
        residual_norm = float(np.ldexp(left, exponents[-1]))
        if size <= _CONVERGED * np.abs(scaled).max() and removed <= length / 2:
            break
    # In an exact fit, a trace left in place of zero would get an infinite t value.
    scaled[np.abs(scaled) < _RESOLVED * np.abs(scaled).max()] = 0.0
    return np.ldexp(scaled, exponents[-1] - exponents[kept]), residual_norm


def _gradient(combination: Floats, exponents: np.ndarray, problem: Problem) -> _Gradient:
    no_shift = np.zeros(problem.width)

    def piece(rows: slice) -> _Gradient:
        block = problem.block(rows, no_shift)
        largest = np.maximum(block.max(axis=1, initial=0), -block.min(axis=1, initial=0))
        own = np.maximum(np.frexp(largest)[1], -1020)
        block *= np.ldexp(1.0, -own)[:, None]
        slices = _slices(block)
        to_units = own - exponents
        high, low = _exact_product(np.ldexp(combination, to_units), slices)
        if problem.weights is None:
            length = norm(high)
        else:
            weights = problem.weights[rows]
            length = norm(high * np.sqrt(weights))
            high, error = _two_product(high, weights)
            low = low * weights + error
        sums, rest = _exact_product(high, [part.T for part in slices], low)
        return _Gradient(np.ldexp(sums, to_units), np.ldexp(rest, to_units), float(length))

    return fold_blocks(problem.design.rows, problem.width, problem.design.threads, piece, _merge)


def _merge(one: _Gradient, other: _Gradient) -> _Gradient:
    high, error = _two_sum(one.high, other.high)
    length = float(np.hypot(one.residual_norm, other.residual_norm))
    return _Gradient(high, one.low + other.low + error, length)


def _slices(values: Floats) -> list[Floats]:
    """Cut numbers up to 1 into two short slices and a rest, which takes the place of `values`."""
    slices = []
    for grid in _GRIDS:
        leading = values + grid
        leading -= grid
        values -= leading
        slices.append(leading)
    return [*slices, values]


def _exact_product(
    vector: Floats, slices: list[Floats], low: Floats | float = 0.0
) -> tuple[Floats, Floats]:
    """Return (vector + low) @ matrix in two parts. The matrix, in slices, has numbers up to 1."""
    exponent = np.frexp(np.abs(vector).max(initial=0))[1]
    whole = np.ldexp(vector, -exponent)
    first, second, third = _slices(whole.copy())
    third += np.ldexp(low, -exponent)
    leading, by_second, by_third = np.array([first, second, third]) @ slices[0]
    of_second, minor = np.array([first, second + third]) @ slices[1]
    high, error = _two_sum(leading, by_second + of_second)
    high, rest = _two_sum(high, error + (by_third + minor + whole @ slices[2]))
    return np.ldexp(high, exponent), np.ldexp(rest, exponent)


def _two_sum(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """Knuth: a rounded sum and its exact error."""
    total = a + b
    part = total - a
    return total, (a - (total - part)) + (b - part)


def _two_product(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """Dekker: a rounded product and its exact error."""
    (a_high, a_low), (b_high, b_low) = _halves(a), _halves(b)
    product = a * b
    return product, ((a_high * b_high - product) + a_high * b_low + a_low * b_high) + a_low * b_low


def _halves(values: Floats) -> tuple[Floats, Floats]:
    spread = values * (2.0**27 + 1)
    high = spread - (spread - values)
    return high, values - high
