"""Choose the way to factor a problem, and turn the factor into a solution."""

from collections.abc import Collection

import numpy as np

from statreg._arrays import Floats
from statreg._lstsq.cholesky import cross_products, factor_by_cholesky
from statreg._lstsq.design import Problem
from statreg._lstsq.factor import Factorization
from statreg._lstsq.qr import factor_by_qr
from statreg._lstsq.refinement import refine
from statreg._lstsq.solution import Solution
from statreg._lstsq.triangles import solve_upper
from statreg._parts import Parts

_SMALL_WORK = 1_000_000  # rows times columns squared, up to which care costs nothing
_SHIFT_ROWS = 256


def solve(
    problems: Parts[Problem],
    rows: int,
    tol: float,
    *,
    without: Collection[int] = (),
    refined: bool = True,
) -> Solution:
    """Solve a weighted least-squares problem whose `rows` rows may lie in several parts.

    The columns in `without` are treated as aliased. `refined=False` saves the extra digits where
    the solution is only one step of an iteration.
    """
    sample = problems.sample
    allowed = np.zeros(sample.width, dtype=bool)
    allowed[sample.lead : -1] = True
    allowed[[sample.lead + column for column in without]] = False
    with np.errstate(all="ignore"):
        shift = problems.first(typical_row) if allowed[0] else None
        shift = np.zeros(sample.width) if shift is None else shift
        factor = gram = None
        if rows * sample.width**2 > _SMALL_WORK and rows > sample.width:
            gram = cross_products(problems, shift)
            factor = factor_by_cholesky(problems, shift, gram, allowed, tol)
        factor = factor or factor_by_qr(problems, shift, gram, allowed, tol)
        coef, residual_norm = _coefficients(factor, shift), factor.residual_norm
        if refined and factor.method == "qr" and len(coef):
            coef, residual_norm = refine(problems, factor, shift, coef)
        if len(coef) >= rows:
            residual_norm = 0.0
        return _solution(factor, shift, coef, residual_norm, sample.lead, tol)


def typical_row(problem: Problem) -> Floats | None:
    """Find a shift near the columns' means, from rows spread over the part."""
    design = problem.design
    if not design.rows:
        return None
    rows = slice(0, design.rows, max(1, design.rows // _SHIFT_ROWS))
    response = problem.response[rows]
    block = np.empty((len(design.dense_columns) + 1, len(response)))
    design.fill_dense(rows, np.zeros(design.width), block[:-1])
    block[-1] = response
    weights = np.ones(len(response)) if problem.weights is None else problem.weights[rows]
    if not weights.any():
        return np.zeros(problem.width)
    # Measured from a row that counts, a constant column shifts to exactly zero.
    anchor = block[:, weights.argmax(), None]
    shift = np.zeros(problem.width)
    shift[np.append(design.dense_columns, -1)] = anchor[:, 0] + (block - anchor) @ (
        weights / weights.sum()
    )
    return shift


def _coefficients(factor: Factorization, shift: Floats) -> Floats:
    if not len(factor.kept):
        return np.empty(0)
    coef = solve_upper(factor.upper[:, factor.kept], factor.upper[:, -1])
    coef[0] += shift[-1] - shift[factor.kept] @ coef
    return coef


def _solution(
    factor: Factorization,
    shift: Floats,
    kept_coef: Floats,
    residual_norm: float,
    lead: int,
    tol: float,
) -> Solution:
    own, kept = slice(lead, -1), factor.kept - lead
    triangle, effects = factor.upper[:, factor.kept], factor.upper[:, -1].copy()
    coef = np.full(len(shift) - lead - 1, np.nan)
    shifted_coef, rescued = np.zeros(len(coef)), np.zeros(len(coef), dtype=bool)
    coef[kept] = shifted_coef[kept] = kept_coef
    if shift.any():
        shifted_coef[0] = (
            shift[-1] + (effects[0] - triangle[0, 1:] @ kept_coef[1:]) / triangle[0, 0]
        )
        effects[0] += shift[-1] * triangle[0, 0]
    rescued[kept] = triangle.diagonal() < tol * factor.norms[factor.kept]
    return Solution(
        coef=coef,
        shift=shift[own],
        shifted_coef=shifted_coef,
        kept=kept,
        triangle=triangle,
        inverse=factor.inverse,
        effects=effects,
        residual_norm=residual_norm,
        response_norm=float(factor.norms[-1]),
        response_spread=float(factor.spreads[-1]),
        norms=factor.norms[own],
        spreads=factor.spreads[own],
        aliases=factor.inverse @ factor.upper[:, own][:, np.isnan(coef)],
        rescued=rescued,
        method=factor.method,
    )
