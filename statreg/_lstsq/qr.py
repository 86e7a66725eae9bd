"""The careful way: a QR factorization, whose error grows with κ and not with its square."""

from functools import partial
from operator import add

import numpy as np
import scipy

from statreg._arrays import Bools, Floats, Ints, norm
from statreg._errors import DataError
from statreg._lstsq.blocks import fold_blocks, self_products
from statreg._lstsq.design import Problem
from statreg._lstsq.factor import Factorization, least_left
from statreg._lstsq.triangles import invert, qr_triangle
from statreg._parts import Parts

_MOST_CONDITION = 1e6  # up to which cross-products still give a rough triangle


def factor_by_qr(
    problems: Parts[Problem], shift: Floats, gram: Floats | None, allowed: Bools, tol: float
) -> Factorization:
    triangle = None if gram is None else _corrected_triangle(problems, shift, gram)
    if triangle is None:
        triangle = problems.reduce(partial(_householder_triangle, shift), _stack)
    if not np.isfinite(triangle).all():
        raise DataError(
            "The model's columns, or products of them, are too large to compute with. "
            "Divide the largest variables by a power of ten."
        )
    spreads = norm(triangle[1:].T)
    norms = np.hypot(spreads, triangle[0] + shift * triangle[0, 0])
    kept = _sweep(triangle, allowed, least_left(norms, spreads, tol))
    upper = triangle[: len(kept)]
    upper *= np.sign(upper[np.arange(len(kept)), kept])[:, None]
    residual_norm = float(norm(triangle[len(kept) :, -1]))
    return Factorization(kept, upper, invert(upper[:, kept]), residual_norm, norms, spreads, "qr")


def _corrected_triangle(problems: Parts[Problem], shift: Floats, gram: Floats) -> Floats | None:
    """Cholesky QR, twice: as accurate as Householder's, and three times as fast.

    Divided by the rough triangle, the columns are nearly orthonormal. Their cross-products are
    then safe, and tell what the rough triangle got wrong.
    """
    lengths = np.sqrt(gram.diagonal())
    if not ((lengths > 1e-120) & (lengths < np.inf)).all():
        return None
    rough, failed = scipy.linalg.lapack.dpotrf(gram / lengths / lengths[:, None])
    if failed or not norm(inverse := invert(rough)).max() < _MOST_CONDITION:
        return None
    products = problems.reduce(partial(_divided_products, shift, inverse / lengths[:, None]), add)
    if not np.abs(products - np.eye(len(gram))).sum(axis=0).max() < 0.5:
        return None
    return np.asarray(np.linalg.cholesky(products).T @ rough * lengths)


def _divided_products(shift: Floats, inverse: Floats, problem: Problem) -> Floats:
    def products(rows: slice) -> Floats:
        return self_products(inverse.T @ problem.weighted(rows, problem.block(rows, shift)))

    return fold_blocks(problem.design.rows, problem.width, problem.design.threads, products, add)


def _householder_triangle(shift: Floats, problem: Problem) -> Floats:
    """Factor each block of rows, and then the stacked triangles."""

    def factor(rows: slice) -> Floats:
        block = problem.weighted(rows, problem.block(rows, shift))
        if problem.weights is not None and not problem.weights[rows].all():
            block = block[:, problem.weights[rows] > 0]  # so that they cannot add to the rank
        return qr_triangle(block.T)

    design = problem.design
    return fold_blocks(design.rows, problem.width, design.threads, factor, _stack)


def _stack(one: Floats, other: Floats) -> Floats:
    return qr_triangle(np.vstack([one, other]))


def _sweep(triangle: Floats, allowed: Bools, least: Floats) -> Ints:
    """Choose columns in their order, and restore, in place, the triangle of those chosen.

    Each column passed over leaves one more entry below the diagonal of every later one.
    """
    kept: list[int] = []
    for column in np.flatnonzero(allowed).tolist():
        rows = triangle[len(kept) : column + 1]
        tail = rows[:, column]
        left = abs(tail[0]) if len(tail) == 1 else float(norm(tail))
        if left == 0 or left < least[column]:
            continue
        if len(tail) > 1:
            mirror = tail / left
            mirror[0] += np.copysign(1.0, mirror[0])
            rows -= np.outer(mirror / abs(mirror[0]), mirror @ rows)
            tail[1:] = 0.0
        kept.append(column)
    return np.array(kept, dtype=np.intp)
