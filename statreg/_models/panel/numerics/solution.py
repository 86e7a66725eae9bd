"""A design and a solution that also know the absorbed effects and the instruments.

Both extend the solver's own, so the iteration of a GLM, residuals and robust errors need no second
version. An absorbed model keeps an intercept, which is the rows' average effect.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from statreg._arrays import Bools, Floats, Ints
from statreg._lstsq import Dense, Design, Solution, join_blocks
from statreg._models.panel.numerics.groups import Groups
from statreg._stored import stored

_ROUNDING = 1e-6


@dataclass(frozen=True, kw_only=True)
class PanelDesign(Design):
    groups: Groups | None
    wide: Design  # the same columns, and after them those of the instruments

    @staticmethod
    def of(design: Design, groups: Groups | None, wide: Design) -> PanelDesign:
        own = design.rows, design.width, design.intercept, design.dense, design.indicators
        return PanelDesign(*own, design.threads, groups=groups, wide=wide)


def groups_of(design: Design) -> Groups | None:
    return design.groups if isinstance(design, PanelDesign) else None


@stored
@dataclass(frozen=True, kw_only=True)
class PanelSolution(Solution):
    """Norms and spreads are those of the columns as given, before any effect is taken out."""

    level_effects: Floats | None  # about the intercept
    column_effects: Floats | None  # levels by wide columns and response
    within_spread: float  # of the response
    absorbed: Ints  # the aliased columns that the effects alone explain
    stages: tuple[tuple[int, Solution], ...] = ()  # each endogenous column, and its first stage

    def predict(self, design: Design) -> Floats:
        predicted = super().predict(design)
        if (groups := groups_of(design)) and self.level_effects is not None:
            predicted += groups.spread(self.level_effects)
        return predicted

    def strays(self, design: Design) -> Bools:
        """Tell the rows whose aliased columns do not follow from the others and the effects."""
        assert isinstance(design, PanelDesign)
        within = regressors(design, self.column_effects)
        typical = self.norms[self.aliased, None] / self.norms[0]

        def worst(rows: slice) -> Floats:
            block = within.block(rows, self.shift)
            gaps = block[self.aliased] - self.aliases.T @ block[self.kept]
            return np.asarray((np.abs(gaps) - _ROUNDING * typical).max(axis=0))

        return join_blocks(design.rows, design.width, design.threads, worst) > 0

    def regressors(self, design: Design) -> Design:
        assert isinstance(design, PanelDesign)
        return regressors(design, self.column_effects, self.stages)

    def with_coefficients(self, coef: Floats) -> Self:
        assert self.level_effects is not None
        return replace(super().with_coefficients(coef), level_effects=0 * self.level_effects)

    def halfway_from(self, earlier: Self) -> Self:
        halfway = super().halfway_from(earlier)
        assert self.level_effects is not None and earlier.level_effects is not None
        return replace(halfway, level_effects=(self.level_effects + earlier.level_effects) / 2)


def regressors(
    design: PanelDesign, effects: Floats | None, stages: tuple[tuple[int, Solution], ...] = ()
) -> Design:
    """Return the columns less their effects, and each endogenous one as its first stage fits it."""
    if effects is None and not stages:
        return design
    columns = range(design.intercept, design.width)
    computed = _Computed(columns, (), partial(_regressor_block, design, effects, stages))
    return Design(design.rows, design.width, design.intercept, (computed,), (), design.threads)


@dataclass(frozen=True)
class _Computed(Dense):
    compute: Callable[[slice], Floats]

    def block(self, rows: slice | Ints) -> Floats:
        assert isinstance(rows, slice)
        return self.compute(rows)


def _regressor_block(
    design: PanelDesign,
    effects: Floats | None,
    stages: tuple[tuple[int, Solution], ...],
    rows: slice,
) -> Floats:
    block = design.wide.block(rows)
    if design.groups and effects is not None:
        block[1:] -= (design.groups.dummies(rows) @ effects)[:, : len(block) - 1].T
    fitted = [stage.shifted_coef @ (block - stage.shift[:, None]) for _, stage in stages]
    for (column, _), values in zip(stages, fitted, strict=True):
        block[column] = values
    return np.asarray(block[design.intercept : design.width])
