"""A sparse positive definite matrix, factored block by block in the order of an `Elimination`.

With a block's square D and its border B, the multipliers are F = D⁻¹B, and the neighbours lose
B'F. Going back, the neighbours' part T of the inverse gives the block's own: -FT beside it, and
D⁻¹ + FTF' on it (Takahashi, Fagan and Chen 1973). No other entry of the inverse is ever needed.

Arrays are stacks of matrices along their last axis, where numpy is fastest on tiny matrices.
"""

from contextlib import AbstractContextManager, nullcontext

import numpy as np

from statreg._arrays import Floats
from statreg._lstsq import blas_threads
from statreg._models.mixed.numerics.elimination import Batch, Elimination

_TINY = 6  # rows, up to which a loop over them beats a LAPACK call for each matrix
_LARGE = 60
_WORTH_THREADS = 3_000
_WORTH_BLAS = 500  # multiplications in one product


def threads_for(order: Elimination) -> AbstractContextManager[None]:
    """Keep BLAS to one thread where threads would cost more than they gain.

    Large blocks go to SciPy's BLAS, and the rest to NumPy's. The idle threads of each spin, and
    take the cores from the other.
    """
    largest = max(len(batch.own) for batch in order.batches)
    return blas_threads(1) if _LARGE <= largest < _WORTH_THREADS else nullcontext()


class Factorization:
    def __init__(self, order: Elimination, entries: Floats) -> None:
        """Use up `entries`, in which each border holds the sum of itself and its mirror image."""
        self._order, self.log_determinant = order, 0.0
        self._steps: list[tuple[Batch, Floats, Floats]] = []
        for batch, updates in zip(order.batches, order.updates, strict=True):
            size, count = batch.own.shape
            inverse, log_determinant = _inverted(entries[batch.squares].reshape(size, size, count))
            self.log_determinant += log_determinant
            multipliers = border = entries[batch.borders].reshape(size, -1, count) / 2
            if border.size:
                multipliers = _product(inverse, border)
                passed = _passed_on(batch, border.swapaxes(0, 1), multipliers)
                np.subtract.at(entries, updates.ravel(), passed.ravel())
            self._steps.append((batch, inverse, multipliers))

    def solve(self, rows: Floats) -> Floats:
        """Multiply each row by the inverse."""
        rows = np.array(rows, order="C")
        starts = np.arange(len(rows))[:, None, None] * self._order.size
        for batch, _, multipliers in self._steps:
            if multipliers.size:
                passed = _passed_on(batch, rows.take(batch.own, axis=1), multipliers)
                np.subtract.at(rows.ravel(), (starts + batch.neighbours).ravel(), passed.ravel())
        for batch, inverse, multipliers in reversed(self._steps):
            own = _product(rows.take(batch.own, axis=1), inverse)
            if multipliers.size:
                own -= _passed_back(rows.take(batch.neighbours, axis=1), multipliers)
            rows.ravel()[starts + batch.own] = own
        return rows

    def inverse_entries(self) -> Floats:
        """Return the inverse wherever the factor has an entry, in the same flat storage."""
        entries = np.empty(self._order.entries)
        steps = zip(reversed(self._steps), reversed(self._order.updates), strict=True)
        for (batch, inverse, multipliers), updates in steps:
            if multipliers.size:
                beside = _passed_back(entries.take(updates), multipliers)
                entries[batch.borders] = -beside.swapaxes(0, 1).ravel()
                inverse = inverse + _product(multipliers, beside)
            entries[batch.squares] = inverse.ravel()
        return entries


def _passed_on(batch: Batch, left: Floats, multipliers: Floats) -> Floats:
    """Return left @ multipliers, summed over the blocks if they share their neighbours."""
    if batch.neighbours.shape[-1] == 1:
        return np.tensordot(left, multipliers, ([1, 2], [0, 2]))
    return _product(left, multipliers)


def _passed_back(left: Floats, multipliers: Floats) -> Floats:
    """Return left @ multipliers', where one left matrix may serve all blocks."""
    if left.shape[-1] == 1:
        return np.tensordot(left[..., 0], multipliers, (1, 1))
    return _product(left, multipliers.swapaxes(0, 1))


def _product(left: Floats, right: Floats) -> Floats:
    rows, inner, _ = left.shape
    if inner == 1:
        return left * right
    if rows * inner * right.shape[1] < _WORTH_BLAS:
        return np.asarray(np.einsum("ikn,kjn->ijn", left, right))
    one, other = (np.ascontiguousarray(side.transpose(2, 0, 1)) for side in (left, right))
    return np.asarray((one @ other).transpose(1, 2, 0))


def _inverted(squares: Floats) -> tuple[Floats, float]:
    """Return the inverses, and the sum of the log determinants."""
    size = len(squares)
    if size <= _TINY:
        return _swept(squares)
    stack = squares.transpose(2, 0, 1)
    if size < _LARGE:
        diagonals = np.linalg.cholesky(stack).diagonal(axis1=1, axis2=2)
        return np.asarray(np.linalg.inv(stack)).transpose(1, 2, 0), 2 * float(
            np.log(diagonals).sum()
        )
    from scipy.linalg.lapack import dpotrf, dpotri

    inverses, total = np.empty_like(stack, order="C"), 0.0
    for square, inverse in zip(stack, inverses, strict=True):
        triangle, failed = dpotrf(square.T, overwrite_a=True)
        if failed:
            raise np.linalg.LinAlgError
        total += 2 * float(np.log(triangle.diagonal()).sum())
        half, _ = dpotri(triangle, overwrite_c=True)
        np.add(half, half.T, out=inverse)
        np.fill_diagonal(inverse, half.diagonal())
    return inverses.transpose(1, 2, 0), total


def _swept(squares: Floats) -> tuple[Floats, float]:
    """Sweep each pivot in turn, which leaves minus the inverse."""
    swept, total = squares.copy(), 0.0
    for at in range(len(swept)):
        row = swept[at].copy()
        if not row[at].min() > 0:
            raise np.linalg.LinAlgError
        total += float(np.log(row[at]).sum())
        scaled = row / row[at]
        swept -= row[:, None] * scaled
        swept[at] = swept[:, at] = scaled
        swept[at, at] = -1 / row[at]
    return -swept, total
