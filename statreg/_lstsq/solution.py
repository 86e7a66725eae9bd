"""The unlabelled result of a least-squares fit."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from statreg._arrays import Bools, Floats, Ints
from statreg._lstsq.design import Design
from statreg._stored import stored

_ESTIMABLE = 1e-6
_MANY_ROWS = 10_000
_HARMLESS_SHIFT = 1e3  # in residual standard errors, of which rounding then costs 1e-13


@stored
@dataclass(frozen=True)
class Solution:
    """With Z = X - shift, the weighted kept columns of Z are Q @ triangle, for an orthonormal Q.

    Shifting changes the intercept alone, and keeps the digits of columns far from zero. Without an
    intercept, the shift is zero.
    """

    coef: Floats  # of X; NaN where aliased
    shift: Floats
    shifted_coef: Floats  # of Z; 0 where aliased
    kept: Ints
    triangle: Floats
    inverse: Floats  # of the triangle
    effects: Floats  # Q.T @ response; their squares are the sequential sums of squares
    residual_norm: float
    response_norm: float
    response_spread: float  # its norm about its mean
    norms: Floats  # of each column of X
    spreads: Floats  # likewise, about its mean
    aliases: Floats  # kept by aliased: each aliased column of Z from the kept ones
    rescued: Bools  # kept, though R would take the column for a constant
    method: Literal["cholesky", "qr"]

    @property
    def rank(self) -> int:
        return len(self.kept)

    @property
    def aliased(self) -> Ints:
        return np.flatnonzero(np.isnan(self.coef))

    def predict(self, design: Design) -> Floats:
        """Shifting costs a copy of each block, and is left out where it would save no digits."""
        if design.rows > _MANY_ROWS and self.shift.any():
            noise = self.residual_norm / self.triangle[0, 0]
            if np.abs(self.shift) @ np.abs(self.shifted_coef) < _HARMLESS_SHIFT * noise:
                return design.times(np.nan_to_num(self.coef), np.zeros_like(self.shift))
        return design.times(self.shifted_coef, self.shift)

    def regressors(self, design: Design) -> Design:
        """Return the columns that the triangle factors, on which scores and leverages rest."""
        return design

    def coordinates(self) -> Floats:
        """Return every column of Z, aliased ones too, in the basis Q."""
        columns = np.empty((self.rank, len(self.coef)))
        columns[:, self.kept] = self.triangle
        columns[:, self.aliased] = self.triangle @ self.aliases
        return columns

    def with_coefficients(self, coef: Floats) -> Self:
        """Return a solution that predicts by these coefficients alone."""
        shifted = coef.copy()
        shifted[:1] += self.shift @ coef
        return replace(self, coef=coef, shifted_coef=shifted)

    def halfway_from(self, earlier: Self) -> Self:
        """Return this solution with coefficients midway between its own and earlier ones."""
        old = earlier.shifted_coef.copy()
        if len(old):
            old[0] += (self.shift - earlier.shift) @ old
        coef = (self.coef + np.nan_to_num(earlier.coef)) / 2
        return replace(self, coef=coef, shifted_coef=(self.shifted_coef + old) / 2)

    def shifted(self, combinations: Floats) -> Floats:
        """Restate combinations of X's coefficients, one in each row, as combinations of Z's."""
        return combinations - combinations[:, :1] * self.shift

    def estimate(self, combinations: Floats) -> Floats:
        """Evaluate combinations of the coefficients, with the aliased ones as zero."""
        return self.shifted(combinations) @ self.shifted_coef

    def whiten(self, block: Floats) -> Floats:
        """Turn a block of Z into the same rows of Q, without the weights."""
        return self.inverse.T @ (block if self.rank == len(block) else block[self.kept])

    def is_estimable(self, block: Floats) -> Bools:
        """Tell for each row of a block of Z whether the choice of aliased columns is immaterial."""
        aliased, kept = block[self.aliased], block[self.kept]
        gap = np.abs(aliased - self.aliases.T @ kept)
        typical = self.norms[self.aliased, None] / (self.triangle[0, 0] if self.shift.any() else 1)
        size = np.abs(aliased) + np.abs(self.aliases.T) @ np.abs(kept) + _ESTIMABLE * typical
        return ~np.asarray((gap > _ESTIMABLE * size).any(axis=0))

    def upper(self) -> Floats:
        """Return every column of Z, the aliased ones too, in the basis Q."""
        upper = np.empty((self.rank, len(self.coef)))
        upper[:, self.kept], upper[:, self.aliased] = self.triangle, self.triangle @ self.aliases
        return upper

    def unshifted_aliases(self) -> Floats:
        """Return `aliases` for the columns of X."""
        aliases = self.aliases.copy()
        aliases[:1] += self.shift[self.aliased] - self.shift[self.kept] @ self.aliases
        return aliases
