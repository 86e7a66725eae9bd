"""The estimates of a least-squares solution, with their covariance."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from statreg._arrays import Bools, Floats, norm
from statreg._contract import Combinations, Estimates, Test
from statreg._lstsq import Design, Solution
from statreg._stored import stored

_SHARE = 1e-6  # below which a column's part in an aliased one is rounding


@stored
@dataclass(frozen=True, eq=False)
class Covariance(Estimates):
    """For the kept columns of Z, the covariance is scale**2 * inverse @ middle @ inverse.T.

    It stays in factors, because a standard error of 1e200 has no square in float64.
    """

    solution: Solution
    scale: float
    middle: Floats | None  # None is the identity, which gives classical errors

    @property
    def values(self) -> Floats:
        return self.solution.coef

    def coefficients(self) -> Combinations:
        return Combinations(self.solution.coef, self.coefficient_errors, self.df)

    @cached_property
    def coefficient_errors(self) -> Floats:
        """NaN where aliased."""
        errors = np.full(len(self.solution.coef), np.nan)
        errors[self.solution.kept] = self.errors_of_whitened(self._coefficient_roots())
        return errors

    def covariance(self) -> Floats:
        roots, kept = self._coefficient_roots(), self.solution.kept
        full = np.full((len(self.solution.coef),) * 2, np.nan)
        with np.errstate(over="ignore", under="ignore", invalid="ignore"):
            roots = roots * self.scale
            own = roots.T @ (roots if self.middle is None else self.middle @ roots)
            full[np.ix_(kept, kept)] = (own + own.T) / 2
        return full

    def combine(self, rows: Floats) -> Combinations:
        roots = self.solution.whiten(self.solution.shifted(rows).T)
        return Combinations(self.solution.estimate(rows), self.errors_of_whitened(roots), self.df)

    def estimable(self, rows: Floats) -> Bools:
        return self.solution.is_estimable(self.solution.shifted(rows).T)

    def order_dependent(self) -> Bools:
        marks = np.zeros(len(self.solution.coef), dtype=bool)
        marks[self.solution.kept] = self.alias_sources().any(axis=1)
        return marks

    def alias_sources(self) -> Bools:
        """Tell, kept by aliased, the columns that each aliased one follows from."""
        solution = self.solution
        kept, norms = solution.kept, solution.norms
        # Beside a column's own size, a source that is far from zero would look like rounding.
        sizes = np.maximum(solution.spreads, _SHARE * norms)
        sizes = np.where(solution.spreads > 0, sizes, norms)
        with np.errstate(all="ignore"):
            shares = solution.unshifted_aliases() * sizes[kept, None] / sizes[solution.aliased]
        return np.asarray((np.abs(shares) > _SHARE) & (norms[solution.aliased] > 0))

    def apply(self, design: Design) -> Floats:
        return self.solution.predict(design)

    def errors_of_whitened(self, roots: Floats) -> Floats:
        """Take one column for each combination, as `Solution.whiten` gives them."""
        lengths = norm(roots.T)
        with np.errstate(all="ignore"):
            if self.middle is not None:
                units = roots / np.where(lengths > 0, lengths, 1)
                variances = np.einsum("ij,ij->j", units, self.middle @ units)
                if len(self.errors.clusters) < 2:  # a sum of squares, so negative by rounding alone
                    variances = np.maximum(variances, 0)
                lengths = lengths * np.sqrt(variances)
            return lengths * self.scale

    def wald(self, rows: Floats, values: Floats) -> Test:
        roots = self.solution.whiten(self.solution.shifted(rows).T)
        lengths = norm(roots.T)
        basis, triangle = np.linalg.qr(roots / lengths)
        gaps = (rows @ np.nan_to_num(self.solution.coef) - values) / lengths
        chi_squared = self.wald_of_whitened(np.linalg.solve(triangle.T, gaps), basis)
        return Test.of(chi_squared, len(rows), self.df)

    def wald_along(self, effects: Floats, directions: Floats) -> float:
        """Return the chi-squared statistic for no effect along some orthonormal directions."""
        return (
            self.wald_of_whitened(effects @ directions, directions) if directions.shape[1] else 0.0
        )

    def wald_of_whitened(self, effects: Floats, basis: Floats) -> float:
        """Test that orthonormal combinations of the effects, `basis` in columns, are zero."""
        with np.errstate(all="ignore"):
            gaps = effects / self.scale
            if self.middle is None:
                return float(gaps @ gaps)
            if not np.isfinite(self.middle).all():
                return np.nan
            sizes, axes = np.linalg.eigh(basis.T @ self.middle @ basis)
            if sizes[0] <= 1e-12 * sizes[-1]:
                return np.nan
            return float(((gaps @ axes) ** 2 / sizes).sum())

    def _coefficient_roots(self) -> Floats:
        solution = self.solution
        roots = solution.inverse.copy()
        roots[:1] -= solution.shift[solution.kept] @ solution.inverse
        return roots.T
