"""The fast way: cross-products of the shifted columns, accepted only while they are safe.

Cross-products lose digits in proportion to the largest variance inflation factor. That is known
once they are factored, so an unsafe problem is handed on to QR.
"""

import itertools
from functools import partial
from operator import add

import numpy as np
import scipy

from statreg._arrays import Bools, Floats, Ints, joint_norm, norm
from statreg._lstsq.blocks import fold_blocks, self_products
from statreg._lstsq.design import Indicator, Problem
from statreg._lstsq.factor import Factorization, least_left
from statreg._lstsq.triangles import invert
from statreg._parts import Parts

_MOST_INFLATION = 1e3
# A rare baseline level inflates every dummy of its factor, though counts are summed exactly.
_MOST_INFLATION_WITH_INDICATORS = 1e6
_SUSPECT = 1e-10  # a column with less of its square left may be aliased
_RECOUNT_RESIDUALS = 1e-3  # with less of the response's square left, subtraction loses digits
_EXACT_FIT = 1e-10
_PANEL = 64


def cross_products(problems: Parts[Problem], shift: Floats) -> Floats:
    gram: Floats = problems.reduce(partial(_cross_products, shift), add)
    return gram


def factor_by_cholesky(
    problems: Parts[Problem], shift: Floats, gram: Floats, allowed: Bools, tol: float
) -> Factorization | None:
    squares = gram.diagonal()
    if not np.isfinite(squares).all() or (squares[squares > 0] < 1e-250).any() or not squares[-1]:
        return None
    lengths = np.sqrt(np.where(squares > 0, squares, 1.0))
    kept, upper = _cholesky(gram / lengths / lengths[:, None], allowed)
    inverse = invert(upper[:, kept])
    has_indicators = bool(problems.sample.design.indicators)
    limit = _MOST_INFLATION_WITH_INDICATORS if has_indicators else _MOST_INFLATION
    unexplained = 1 - upper[:, -1] @ upper[:, -1]
    if not len(kept) or norm(inverse).max() ** 2 > limit or unexplained < _EXACT_FIT:
        return None
    upper, inverse = upper * lengths, inverse / lengths[kept, None]
    means = gram[0] / gram[0, 0]
    spreads = np.sqrt(np.maximum(0, squares - means * gram[0]))
    norms = np.hypot(spreads, (means + shift) * lengths[0])
    least = least_left(norms, spreads, tol)
    if (upper[:, kept].diagonal() < least[kept]).any():
        return None
    residual_norm = np.sqrt(unexplained) * lengths[-1]
    suspects = np.setdiff1d(np.flatnonzero(allowed), kept)
    if len(suspects) or unexplained < _RECOUNT_RESIDUALS:
        # What cross-products cannot resolve is measured on the rows themselves.
        targets = np.append(suspects, len(gram) - 1)
        remainders = np.zeros((len(targets), len(gram)))
        remainders[:, kept] = -(inverse @ upper[:, targets]).T
        remainders[np.arange(len(targets)), targets] = 1.0
        *left, residual_norm = problems.reduce(partial(_lengths, remainders, shift), joint_norm)
        if (np.array(left) > least[suspects]).any():
            return None
    return Factorization(kept, upper, inverse, float(residual_norm), norms, spreads, "cholesky")


def _cross_products(shift: Floats, problem: Problem) -> Floats:
    design, lead = problem.design, problem.lead
    dense = np.concatenate([[0], design.dense_columns + lead, [problem.width - 1]])
    sparse = [at + lead for indicator in design.indicators for at in indicator.columns]

    def products(rows: slice) -> Floats:
        block = np.empty((len(dense), rows.stop - rows.start))
        block[0] = 1.0
        design.fill_dense(rows, shift[lead:-1], block[1:-1])
        np.subtract(problem.response[rows], shift[-1], out=block[-1])
        pieces = [self_products(problem.weighted(rows, block))]
        if design.indicators:
            problem.weighted(rows, block)
            for indicator in design.indicators:
                pieces.append(np.array([indicator.sums(rows, column) for column in block]).T)
        return np.vstack(pieces) if design.indicators else pieces[0]

    least_rows = 16_384 if design.indicators else 1024
    strip: Floats = fold_blocks(design.rows, len(dense), design.threads, products, add, least_rows)
    if not sparse:
        return strip
    gram = np.zeros((problem.width, problem.width))
    order = np.append(dense, sparse)
    gram[np.ix_(order, dense)], gram[np.ix_(dense, order)] = strip, strip.T
    for one, other in itertools.combinations_with_replacement(design.indicators, 2):
        across, down = (slice(i.columns.start + lead, i.columns.stop + lead) for i in (one, other))
        gram[across, down] = _indicator_products(one, other, problem.weights)
        gram[down, across] = gram[across, down].T
    return gram


def _indicator_products(one: Indicator, other: Indicator, weights: Floats | None) -> Floats:
    for values in (one.values, other.values):
        if values is not None:
            weights = values if weights is None else weights * values
    height, width = len(one.columns) + 1, len(other.columns) + 1
    if one is other:
        return np.diag(np.bincount(one.codes, weights, height)[:-1]).astype(float)
    table = np.bincount(one.codes * width + other.codes, weights, height * width)
    return table.reshape(height, width)[:-1, :-1].astype(float)


def _cholesky(gram: Floats, allowed: Bools) -> tuple[Ints, Floats]:
    """Factor unit columns in their order, passing over those of which almost nothing is left."""
    candidates = np.flatnonzero(allowed & (gram.diagonal() > 0))
    triangle, failed = scipy.linalg.lapack.dpotrf(gram[np.ix_(candidates, candidates)])
    if not failed and (triangle.diagonal() ** 2 > _SUSPECT).all():
        upper = np.zeros((len(candidates), len(gram)))
        others = np.setdiff1d(np.arange(len(gram)), candidates)
        upper[:, candidates] = triangle
        if len(candidates):
            products = gram[np.ix_(candidates, others)]
            upper[:, others] = scipy.linalg.solve_triangular(triangle, products, "T")
        return candidates, upper
    upper = np.zeros((len(candidates), len(gram)))
    kept: list[int] = []
    for start in range(0, len(candidates), _PANEL):
        panel, done = candidates[start : start + _PANEL], len(kept)
        rests = gram[panel] - upper[:done, panel].T @ upper[:done]
        for column, rest in zip(panel, rests, strict=True):
            rest -= upper[done : len(kept), column] @ upper[done : len(kept)]
            if rest[column] > _SUSPECT:
                rest[kept] = 0.0
                upper[len(kept)] = rest / np.sqrt(rest[column])
                kept.append(int(column))
    return np.array(kept, dtype=np.intp), upper[: len(kept)]


def _lengths(combinations: Floats, shift: Floats, problem: Problem) -> Floats:
    """Return the weighted norm of each combination of the augmented columns."""
    design, own = problem.design, slice(problem.lead, -1)

    def lengths(rows: slice) -> Floats:
        block = design.block_times(rows, combinations[:, own], shift[own])
        block[-1] += problem.response[rows] - shift[-1]
        return norm(problem.weighted(rows, block))

    width = len(design.dense_columns) + len(combinations)
    return fold_blocks(design.rows, width, design.threads, lengths, joint_norm)
