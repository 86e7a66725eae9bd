"""Two-stage least squares, and the classical tests of its instruments."""

from dataclasses import dataclass, replace

import numpy as np

from statreg._arrays import Floats, Ints, norm
from statreg._lstsq import Problem, Solution
from statreg._models.panel.numerics.solution import PanelSolution
from statreg._models.panel.numerics.within import Within, project
from statreg._parts import Parts

_ROUNDING = 1e-8


@dataclass(frozen=True)
class TwoStage:
    """Columns are numbered as in the wide design."""

    within: Within
    solution: PanelSolution  # with the residuals of the model itself, not of its second stage
    stages: dict[int, PanelSolution]  # by endogenous column; none for one that is aliased
    instruments: Ints  # those that add something to the controls
    unidentified: Ints  # columns that only the first stages made aliased
    columns: Floats  # the wide columns and the response, in a few rows with the same products
    residuals: Floats  # in the same rows

    @property
    def controls(self) -> Ints:
        return np.setdiff1d(self.solution.kept, list(self.stages))

    @property
    def spare(self) -> int:
        """The instruments beyond those needed."""
        return len(self.instruments) - len(self.stages)

    @property
    def idle(self) -> Ints:
        """The instruments that add nothing."""
        listed = np.arange(len(self.solution.coef), self.columns.shape[1] - 1)
        return np.setdiff1d(listed, self.instruments)

    def first_stage(self, target: Floats) -> PanelSolution:
        """Regress a combination of the columns on the controls and instruments."""
        without = [*self.stages, *self.solution.aliased.tolist()]
        return self.within.regress(without, target=target)

    def fitted(self, columns: list[int]) -> Floats:
        """Project some of `columns` on the controls and instruments."""
        basis = np.linalg.qr(self.columns[:, np.r_[self.controls, self.instruments]])[0]
        return np.asarray(basis @ (basis.T @ self.columns[:, columns]))

    def sargan(self, rows: int) -> float:
        """The rows times the share of the residuals that the instruments explain."""
        residuals = self.residuals
        left = _left_over(residuals, self.columns[:, np.r_[self.controls, self.instruments]])
        with np.errstate(all="ignore"):
            return float(rows * (norm(residuals - left) / norm(residuals)) ** 2)

    def wu_hausman(self) -> tuple[float, int]:
        """The squares that the first stages' residuals add to least squares, over those then left.

        Their rank follows. It falls short where the instruments fix a sum of endogenous columns,
        as age does that of schooling and experience.
        """
        own, endogenous = self.columns[:, self.solution.kept], list(self.stages)
        residuals = self.columns[:, endogenous] - self.fitted(endogenous)
        units = _left_over(residuals, own) / norm(self.columns[:, endogenous].T)
        axes, sizes, _ = np.linalg.svd(units, full_matrices=False)
        added, before = axes[:, sizes > _ROUNDING], _left_over(self.columns[:, -1], own)
        gained = added.T @ before
        with np.errstate(all="ignore"):
            return float((norm(gained) / norm(before - added @ gained)) ** 2), len(gained)

    def net_of_others(self, column: int) -> Floats:
        """Return an endogenous column less its two-stage fit on the others, as a combination.

        Instruments that move every endogenous column alike explain nothing of this (Sanderson and
        Windmeijer 2016).
        """
        others = [other for other in self.stages if other != column]
        fitted = np.hstack([self.fitted(others), self.columns[:, self.controls]])
        lengths = norm(fitted.T)
        coef = np.linalg.lstsq(fitted / lengths, self.columns[:, column], rcond=None)[0] / lengths
        combination = unit(column, self.columns.shape[1])
        combination[others] = -coef[: len(others)]
        return combination


def two_stage(problems: Parts[Problem], endogenous: list[int], rows: int, tol: float) -> TwoStage:
    within, on_all = project(problems, rows, tol)
    width, columns = problems.sample.design.width, _compressed(on_all)
    varying = [column for column in endogenous if column in on_all.kept]
    stages = {
        column: within.regress(endogenous, target=unit(column, columns.shape[1]))
        for column in varying
    }
    first = next(iter(stages.values()), None) or within.regress(endogenous)
    aliased = [column for column in first.aliased if column < width and column not in stages]
    second = within.regress(aliased, stages=tuple(stages.items())) if stages else first
    residuals = _residuals(columns, second, problems.sample.design.intercept)
    second = replace(second, residual_norm=float(norm(residuals)))
    instruments = first.kept[first.kept >= width]
    return TwoStage(
        within,
        second,
        stages,
        instruments,
        np.setdiff1d(second.aliased, aliased),
        columns,
        residuals,
    )


def unit(column: int, width: int) -> Floats:
    return np.asarray(np.arange(width) == column, dtype=float)


def _compressed(solution: Solution) -> Floats:
    """Return the triangle of all shifted columns, aliased ones too, and of the response."""
    columns = np.zeros((solution.rank + 1, len(solution.coef) + 1))
    columns[:-1, :-1] = solution.coordinates()
    columns[:-1, -1], columns[-1, -1] = solution.effects, solution.residual_norm
    return columns


def _residuals(columns: Floats, solution: Solution, has_intercept: bool) -> Floats:
    """The first row holds the columns' means, where the intercept leaves no residual."""
    residuals = columns[:, -1] - columns[:, solution.kept] @ solution.coef[solution.kept]
    residuals[:has_intercept] = 0.0
    return np.asarray(residuals)


def _left_over(values: Floats, columns: Floats) -> Floats:
    basis = np.linalg.qr(columns)[0]
    return np.asarray(values - basis @ (basis.T @ values))
