"""The fixed effects, with Satterthwaite's degrees of freedom where the model is linear.

An estimated variance v counts as a multiple of a chi-squared variable with 2v²/Var(v) degrees of
freedom, where Var(v) follows from the Hessian of the deviance. Several combinations are tested by
the rule of Fai and Cornelius (1996), as in lmerTest (Kuznetsova, Brockhoff and Christensen 2017).
"""

from dataclasses import dataclass, replace

import numpy as np

from statreg._arrays import Floats, norm
from statreg._contract import Combinations, Test
from statreg._lstsq import Solution
from statreg._models.regression.covariance import Covariance
from statreg._stored import stored


def moved(solution: Solution, change: Floats) -> Solution:
    """Add to the coefficients a change that is given on the solution's orthonormal basis."""
    step = np.zeros(len(solution.coef))
    step[solution.kept] = solution.inverse @ change
    coef = solution.coef + step
    coef[:1] -= solution.shift @ step
    shifted = solution.shifted_coef + step
    return replace(solution, coef=coef, shifted_coef=shifted, effects=solution.effects + change)


@stored
@dataclass(frozen=True, eq=False)
class Satterthwaite(Covariance):
    """`df` is only their upper limit."""

    middle: Floats
    changes: Floats  # of the middle, for one standard error of each independent parameter

    def coefficients(self) -> Combinations:
        df = np.full(len(self.values), np.nan)
        df[self.solution.kept] = self._df(self._coefficient_roots())
        return super().coefficients()._replace(df=df)

    def combine(self, rows: Floats) -> Combinations:
        return super().combine(rows)._replace(df=self._df(self._whitened(rows)))

    def wald(self, rows: Floats, values: Floats) -> Test:
        test = super().wald(rows, values)
        return Test.of(test.statistic * test.df, test.df, self.joint_df(self._whitened(rows)))

    def joint_df(self, roots: Floats) -> float:
        """Match the mean of the F statistic, which is the average of independent squared t's."""
        sizes, axes = np.linalg.eigh(self.middle)
        spread = roots.T @ (axes * np.sqrt(np.abs(sizes)))
        df = self._df(roots @ np.linalg.svd(spread, full_matrices=False)[0])
        if np.ptp(df) < 1e-6 * df.min():
            return float(df.mean())
        return 2.0 if df.min() <= 2 else float(2 + len(df) / (1 / (df - 2)).sum())

    def _whitened(self, rows: Floats) -> Floats:
        return self.solution.whiten(self.solution.shifted(rows).T)

    def _df(self, roots: Floats) -> Floats:
        with np.errstate(all="ignore"):
            units = roots / norm(roots.T)
            variances = ((self.middle @ units) * units).sum(axis=0)
            noise = sum(((change @ units) * units).sum(axis=0) ** 2 for change in self.changes)
            return np.asarray(np.where(roots.any(axis=0), 2 * variances**2 / noise, self.df))
