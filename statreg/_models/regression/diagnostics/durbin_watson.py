"""The Durbin-Watson test against positive autocorrelation, in the order of the rows.

With D the matrix of first differences and A = D.T @ D, the statistic is e.T @ A @ e / e.T @ e.
Its distribution depends on the design through Q, the orthonormal basis (Durbin and Watson 1950).
"""

import math
from dataclasses import dataclass
from functools import partial
from operator import add

import numpy as np
from scipy import linalg, special

from statreg._arrays import Floats
from statreg._lstsq import fold_blocks
from statreg._models.regression.diagnostics.influence import orthonormal_rows
from statreg._models.regression.diagnostics.residual_tests import Finding
from statreg._models.regression.fitted_rows import FittedRows
from statreg._models.regression.record import Regression
from statreg._parts import Parts

_EXACT_BELOW = 100  # rows, as in lmtest


@dataclass(frozen=True)
class _Run:
    """Sums over consecutive rows of [Q, e]. Arrays have a column for each row."""

    steps: Floats  # the cross-product of first differences
    bends: float  # the sum of Q's squared second differences
    squares: float  # of e
    head: Floats
    tail: Floats

    @staticmethod
    def of(block: Floats) -> "_Run":
        steps = np.diff(block)
        bends = np.square(np.diff(steps[:-1])).sum()
        head, tail = block[:, :_EXACT_BELOW].copy(), block[:, -2:].copy()
        return _Run(steps @ steps.T, bends, float(block[-1] @ block[-1]), head, tail)

    def __add__(self, later: "_Run") -> "_Run":
        step = np.diff(np.hstack([self.tail[:, -1:], later.head[:, :1]]))
        bends = np.diff(np.hstack([self.tail, later.head[:, :2]])[:-1], 2)
        return _Run(
            self.steps + later.steps + step @ step.T,
            self.bends + later.bends + np.square(bends).sum(),
            self.squares + later.squares,
            np.hstack([self.head, later.head])[:, :_EXACT_BELOW],
            np.hstack([self.tail, later.tail])[:, -2:],
        )


def durbin_watson(fit: Regression, rows: Parts[FittedRows]) -> Finding:
    """The size is the correlation of neighbours, beyond what the design alone gives."""
    count, df = fit.nobs, fit.df_residual
    if df < 2:
        return Finding()
    run = rows.reduce(partial(_run, fit.scale), _Run.__add__)
    statistic, steps = run.steps[-1, -1] / run.squares, run.steps[:-1, :-1]
    mean = (2 * (count - 1) - np.trace(steps)) / df
    if count < _EXACT_BELOW:
        residual_steps = np.diff(linalg.qr(run.head[:-1].T)[0][:, count - df :], axis=0)
        p_value = _chance_below_zero(linalg.svdvals(residual_steps) ** 2, df, statistic)
    else:
        ends = np.square([np.diff(run.head[:-1, :2]), np.diff(run.tail[:-1])]).sum()
        second_moment = 2 * (3 * count - 4) - 2 * (run.bends + ends) + np.square(steps).sum()
        variance = 2 * (second_moment - df * mean**2) / (df * (df + 2))
        p_value = special.ndtr((statistic - mean) / math.sqrt(max(variance, 1e-24)))
    return Finding(statistic, p_value, (mean - statistic) / 2, "DW")


def _run(scale: float, fitted: FittedRows) -> _Run:
    part, residuals = fitted.part, fitted.pearson_residuals / scale
    _ = fitted.working_weights  # cached before the threads ask for it

    def run(rows: slice) -> _Run:
        block = np.vstack([orthonormal_rows(fitted, rows), residuals[rows]])
        return _Run.of(block if part.weights is None else block[:, part.weights[rows] > 0])

    design = part.design
    return fold_blocks(design.rows, design.width, design.threads, run, _Run.__add__)


def robust_p_value(fit: Regression, rows: Parts[FittedRows]) -> float:
    """Scale the products of neighbours by their own size, so that no single pair decides."""
    sums: Floats = rows.reduce(partial(_products, fit.scale), add)
    total, squares = sums
    return float(special.ndtr(-total / math.sqrt(squares))) if squares else 1.0


def _products(scale: float, fitted: FittedRows) -> Floats:
    """Take the scores, since a GLM's Pearson residuals need not have a mean of zero."""
    weights = 1.0 if fitted.working_weights is None else fitted.working_weights
    scores = (fitted.working_residuals / scale * weights)[fitted.part.counted]
    products = scores[1:] * scores[:-1]
    return np.array([products.sum(), products @ products])


def _chance_below_zero(eigenvalues: Floats, count: int, statistic: float) -> float:
    """Return P(sum((eigenvalues - statistic) * z**2) < 0) for `count` standard normal z.

    This inverts the moment generating function along a line through its saddle point, where even
    a tiny probability keeps its digits.
    """
    weights = np.pad(eigenvalues, (0, count - len(eigenvalues))) - statistic
    if weights.max() < 1e-12 or weights.min() > -1e-12:
        return float(weights.max() < 1e-12)
    sign = 1 if weights.sum() > 0 else -1  # work on the smaller tail
    weights = sign * weights
    points = np.linspace(0.002, 0.998, 200) / (2 * weights.min())
    heights = -np.log1p(-2 * np.outer(points, weights)).sum(axis=1) / 2 - np.log(-points)
    saddle, step = points[heights.argmin()], 0.1
    distances = -saddle * np.exp(np.arange(-35, 35, step))
    line = saddle + 1j * distances
    generating = np.exp(-np.log(1 - 2 * np.outer(line, weights)).sum(axis=1) / 2)
    tail = float((generating / -line).real @ distances) * step / math.pi
    return tail if sign > 0 else 1 - tail
