"""Least squares on columns less their projection on the absorbed effects (Frisch-Waugh-Lovell).

Those columns are never stored. A table holds each column's effects, and a block of rows has them
taken off when it is needed. So the memory grows with the levels, and rows may lie in partitions.
"""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from statreg._arrays import Floats, joint_norm, norm
from statreg._lstsq import Problem, Solution, fold_blocks, least_left, solve, typical_row
from statreg._models.panel.numerics.projection import Projection
from statreg._models.panel.numerics.solution import PanelDesign, PanelSolution, regressors
from statreg._parts import Parts

# As shares of a column's spread: what the projection may leave unfinished, what it may leave where
# so little of a column remains that this would matter, and the least that counts as variation.
_USUAL, _CAREFUL, _LEAST_TOL = 1e-10, 1e-13, 1e-9
_LITTLE = 1e-2
_STRETCH_CELLS = 800_000


@dataclass(frozen=True)
class Within:
    """Arrays run over the wide design's columns and then the response."""

    problems: Parts[Problem]  # as given, each with a PanelDesign
    rows: int
    tol: float
    effects: Floats | None  # by level, without the intercept's column; each averages zero
    norms: Floats
    spreads: Floats

    def regress(
        self,
        without: Collection[int],
        *,
        target: Floats | None = None,
        stages: tuple[tuple[int, Solution], ...] = (),
        refined: bool = True,
    ) -> PanelSolution:
        """Regress the response, or the combination `target` of the columns, on the wide design.

        With first `stages`, regress it on the model's own columns as these fit them.
        """
        problems = self.problems.map(partial(_within_problem, self.effects, target, stages))
        least = least_left(self.norms, self.spreads, max(self.tol, _LEAST_TOL))
        left_out = set(without)
        while True:
            # The solver would measure what is left of a column against the little it was given.
            solution = solve(problems, self.rows, self.tol, without=left_out, refined=refined)
            width = len(solution.coef)
            is_absorbed = (solution.spreads <= least[:width]) & (self.effects is not None)
            is_absorbed[:1] = False
            lost = solution.kept[solution.triangle.diagonal() < least[solution.kept]]
            if not len(lost):
                break
            left_out |= {int(lost[0]), *np.flatnonzero(is_absorbed).tolist()}
        level_effects = None
        aliases = solution.aliases.copy()
        if self.effects is not None:
            # What the projection leaves unfinished would look like a part of every other column.
            shares = np.abs(aliases[1:]) * solution.spreads[solution.kept[1:], None]
            aliases[1:][shares <= least[solution.aliased]] = 0.0
            mix = np.append(np.zeros(len(least) - 1), 1) if target is None else target.copy()
            mix[:width] -= np.nan_to_num(solution.coef)
            level_effects = self.effects @ mix[1:]
        given: dict[str, Any] = {
            "aliases": aliases,
            "norms": self.norms[:width],
            "spreads": self.spreads[:width],
        }
        given |= {
            "response_norm": float(self.norms[-1]),
            "response_spread": float(self.spreads[-1]),
        }
        return PanelSolution(
            **vars(solution) | given,
            level_effects=level_effects,
            column_effects=self.effects,
            within_spread=solution.response_spread,
            absorbed=np.flatnonzero(is_absorbed),
            stages=stages,
        )


def solve_within(
    problems: Parts[Problem],
    rows: int,
    tol: float,
    *,
    without: Collection[int] = (),
    refined: bool = True,
    start: Solution | None = None,
) -> PanelSolution:
    """Solve as `solve` does. `start` is the solution under similar weights."""
    return project(problems, rows, tol, without, refined, start)[1]


def project(
    problems: Parts[Problem],
    rows: int,
    tol: float,
    without: Collection[int] = (),
    refined: bool = True,
    start: Solution | None = None,
) -> tuple[Within, PanelSolution]:
    """Take the effects out of all columns, and regress the response on all."""
    effects = None
    if isinstance(start, PanelSolution):
        effects, without = start.column_effects, {*without, *start.aliased.tolist()}
    shift = problems.map(_widened).first(typical_row)
    assert shift is not None
    sums = problems.reduce(partial(_sums, shift, effects), _Sums.__add__)
    means = sums.overall / sums.overall[0]
    # The shift lies near the means, so this difference loses few digits.
    offsets = np.abs(means) * sums.lengths[0] / np.where(sums.lengths > 0, sums.lengths, 1)
    spreads = sums.lengths * np.sqrt(np.maximum(0, 1 - offsets**2))
    norms = np.hypot(spreads, (means + shift) * sums.lengths[0])
    own = slice(problems.sample.lead, None)
    within = Within(problems, rows, tol, effects, norms[own], spreads[own])
    if sums.by_level is None:
        return within, within.regress(without, refined=refined)
    improve = _improver(problems, sums.by_level[:, 0], spreads[1:])
    within = replace(within, effects=improve(effects, sums.by_level, _USUAL))
    solution = within.regress(without, refined=refined)
    left = np.zeros(len(spreads))
    left[solution.kept], left[-1] = solution.triangle.diagonal(), solution.residual_norm
    if np.delete(left < _LITTLE * spreads, list(without)).any():
        by_level = problems.reduce(partial(_sums, shift, within.effects), _Sums.__add__).by_level
        assert by_level is not None
        within = replace(within, effects=improve(within.effects, by_level, _CAREFUL))
        solution = within.regress(without, refined=refined)
    return within, solution


@dataclass(frozen=True)
class _Sums:
    """Weighted, of the shifted augmented columns."""

    overall: Floats
    lengths: Floats
    by_level: Floats | None  # of the columns less the effects found so far

    def __add__(self, other: _Sums) -> _Sums:
        by_level = None
        if self.by_level is not None and other.by_level is not None:
            by_level = self.by_level + other.by_level
        lengths = joint_norm(self.lengths, other.lengths)
        return _Sums(self.overall + other.overall, lengths, by_level)


def _sums(shift: Floats, effects: Floats | None, problem: Problem) -> _Sums:
    groups, wide = _design(problem).groups, _widened(problem)
    design, levels = wide.design, sum(groups.sizes) if groups else 0

    def of_stretch(stretch: slice) -> _Sums:
        left = np.empty((stretch.stop - stretch.start if groups else 0, wide.width))

        def of_block(own: slice) -> _Sums:
            rows = slice(stretch.start + own.start, stretch.start + own.stop)
            block = wide.block(rows, shift)
            if groups:
                left[own] = block.T
                left[own, 1:] -= 0.0 if effects is None else groups.dummies(rows) @ effects
            overall = block.sum(axis=1) if wide.weights is None else block @ wide.weights[rows]
            return _Sums(overall, norm(wide.weighted(rows, block)), None)

        count = stretch.stop - stretch.start
        sums = fold_blocks(count, wide.width, design.threads, of_block, _Sums.__add__)
        if not groups:
            return sums
        weights = None if wide.weights is None else wide.weights[stretch]
        return replace(sums, by_level=groups.dummies(stretch, weights).T @ left)

    # Each stretch yields a table of all levels, so it must be as long as that. Made by one thread,
    # these large arrays take each other's place in memory.
    least_rows = max(_STRETCH_CELLS // wide.width, levels)
    return fold_blocks(design.rows, 1, 1, of_stretch, _Sums.__add__, least_rows)


def _improver(
    problems: Parts[Problem], totals: Floats, spreads: Floats
) -> Callable[[Floats | None, Floats, float], Floats]:
    design = _design(problems.sample)
    assert design.groups is not None
    first = design.groups.sizes[0]
    projection = None
    if len(design.groups.sizes) > 1:
        projection = Projection(design.groups, problems.sample.weights, totals, design.threads)
    units = np.where(spreads > 0, spreads, 1)

    def improve(effects: Floats | None, by_level: Floats, tolerance: float) -> Floats:
        """Add to the effects what the sums show that they still lack."""
        centred = by_level[:, 1:]
        centred -= totals[:, None] * (centred[:first].sum(axis=0) / totals[:first].sum())
        if projection is None:
            found = centred / totals[:, None]
        else:
            found = projection.solve(centred / units, tolerance) * units
        found += 0.0 if effects is None else effects
        found[:first] -= totals @ found / totals[:first].sum()
        return found

    return improve


def _within_problem(
    effects: Floats | None,
    target: Floats | None,
    stages: tuple[tuple[int, Solution], ...],
    problem: Problem,
) -> Problem:
    design, response = _design(problem), problem.response
    if target is not None:
        response = design.wide.times(target[:-1], np.zeros(design.wide.width))
    if design.groups and effects is not None:
        own = effects[:, -1].copy() if target is None else effects @ target[1:]
        response = response - design.groups.spread(own)
    design = design if stages else PanelDesign.of(design.wide, design.groups, design.wide)
    return Problem(regressors(design, effects, stages), response, problem.weights)


def _widened(problem: Problem) -> Problem:
    return replace(problem, design=_design(problem).wide)


def _design(problem: Problem) -> PanelDesign:
    assert isinstance(problem.design, PanelDesign)
    return problem.design
