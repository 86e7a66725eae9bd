"""The deviance of a linear mixed model, with the coefficients and the residual variance solved for.

With M = X'V⁻¹X and the penalized sum of squares r², the deviance is

    log|A| + log|M| + ν log(2πσ²) + r²/σ²

where σ² = r²/ν. REML has ν = n - p; maximum likelihood has ν = n, and no log|M|. Its derivative by
the covariance of u sums, over the levels, I - A⁻¹ - SM⁻¹S' - uu'/σ², where S = A⁻¹Λ'Z'WX.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import partial
from operator import add
from typing import NamedTuple

import numpy as np

from statreg._arrays import Floats
from statreg._models.mixed.numerics.cross_products import CrossProducts, cross_products
from statreg._models.mixed.numerics.factor import Factorization
from statreg._models.mixed.numerics.rows import Bases, Rows
from statreg._models.mixed.numerics.system import Covariances, Modes, Pair, Roots, System
from statreg._parts import Parts


class Held(NamedTuple):
    direction: Floats
    value: float


@dataclass(frozen=True)
class LinearEvaluation:
    """The response is in units of the residuals' length in the fit without groups."""

    deviance: float
    by_covariance: list[Floats]
    determined: list[Floats]
    by_held: Floats  # by the log of the residual variance, and by a held combination
    variance: float  # of the residuals
    coefficients: Floats  # on the fixed basis, beyond the fit without groups
    covariance: Floats  # of them
    by_coefficient: Floats = field(default_factory=lambda: np.empty(0))
    information: Floats = field(default_factory=lambda: np.empty((0, 0)))


@dataclass(frozen=True)
class _Solved:
    covariances: Covariances
    factor: Factorization
    root: Floats  # of M⁻¹
    log_determinant: float  # of M
    coefficients: Floats
    sum_of_squares: float
    by_held: float  # its slope
    spherical: Floats
    shares: Floats  # root' S'


@dataclass(frozen=True)
class LinearDeviance:
    bases: Bases
    sums: CrossProducts
    system: System
    count: int  # of rows with a weight
    reml: bool

    @staticmethod
    def of(parts: Parts[Rows], bases: Bases, count: int, reml: bool) -> LinearDeviance:
        sums = parts.reduce(partial(cross_products, bases), add)
        system = System(bases.shape, {pair: cells.keys for pair, cells in sums.random.items()})
        return LinearDeviance(bases, sums, system, count, reml)

    @property
    def df(self) -> int:
        return self.count - self.reml * self.bases.fixed.rank

    @property
    def products(self) -> dict[Pair, Floats]:
        return {pair: cells.sums for pair, cells in self.sums.random.items()}

    def __call__(
        self, roots: Roots, _: Floats, variance: float | None = None, held: Held | None = None
    ) -> LinearEvaluation | None:
        """A profile gives the residual variance, and may hold a combination of coefficients."""
        try:
            solved = self._solve(roots, held)
        except np.linalg.LinAlgError:
            return None
        system, covariances, unit = self.system, solved.covariances, self.bases.fixed.residual_norm
        scaled = solved.sum_of_squares / self.df if variance is None else variance
        deviance = solved.factor.log_determinant - self.sums.log_weights
        deviance += self.df * (np.log(2 * np.pi * scaled) + 2 * np.log(unit))
        deviance += solved.sum_of_squares / scaled
        determined = system.determined(solved.factor.inverse_entries())
        if self.reml and len(solved.root):
            # R's criterion is that of the user's own columns.
            own_columns = 2 * np.log(np.abs(self.bases.fixed.triangle.diagonal())).sum()
            deviance += solved.log_determinant + own_columns
            shared = system.term_sums(solved.shares, solved.shares)
            determined = list(map(np.subtract, determined, shared))
        seen = system.term_sums(solved.spherical[None], solved.spherical[None] / scaled)
        return LinearEvaluation(
            deviance=float(deviance),
            by_covariance=covariances.unscaled(list(map(np.subtract, determined, seen))),
            determined=covariances.unscaled(determined),
            by_held=np.array([self.df - solved.sum_of_squares / scaled, solved.by_held / scaled]),
            variance=scaled,
            coefficients=solved.coefficients,
            covariance=scaled * solved.root @ solved.root.T,
        )

    def modes(self, roots: Roots) -> list[Modes]:
        solved = self._solve(roots)
        inverse = solved.factor.inverse_entries()
        return solved.covariances.modes(self.system, solved.spherical, inverse)

    def _solve(self, roots: Roots, held: Held | None = None) -> _Solved:
        system, sums = self.system, self.sums
        covariances = Covariances(system.shape, roots)
        factor = system.factor(covariances.scaled(self.products))
        both = zip(covariances.by_grouping, sums.mixed, strict=True)
        mixed = system.join([root.T @ own if len(root) > 1 else root * own for root, own in both])
        solved = factor.solve(mixed)
        lower = np.linalg.cholesky(sums.fixed - solved @ mixed.T)
        root = np.linalg.inv(lower[:-1, :-1]).T
        coefficients, sum_of_squares, pull = root @ lower[-1, :-1], lower[-1, -1] ** 2, 0.0
        if held is not None:
            gap, leeway = held.value - held.direction @ coefficients, held.direction @ root
            pull = gap / (leeway @ leeway)
            coefficients, sum_of_squares = (
                coefficients + pull * root @ leeway,
                sum_of_squares + gap * pull,
            )
        return _Solved(
            covariances=covariances,
            factor=factor,
            root=root,
            log_determinant=2 * float(np.log(lower.diagonal()[:-1]).sum()),
            coefficients=coefficients,
            sum_of_squares=float(sum_of_squares),
            by_held=2 * pull,
            spherical=solved[-1] - coefficients @ solved[:-1],
            shares=root.T @ solved[:-1],
        )
