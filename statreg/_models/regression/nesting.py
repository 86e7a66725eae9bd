"""Whether one model is a special case of another, judged by their columns and not their names."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from statreg._arrays import Floats, norm
from statreg._errors import StatregError, listing
from statreg._inference.shared_rows import is_within
from statreg._lstsq import Dense, Design, Indicator, Problem, solve
from statreg._models.regression.observations import Observations
from statreg._models.regression.submodels import LEAST_TOL, lost_directions
from statreg._parts import paired

if TYPE_CHECKING:
    from statreg._models.regression.record import Designed

Restriction = tuple[Floats, Floats]
Columns = TypeVar("Columns", Dense, Indicator)


def restriction(smaller: Designed, larger: Designed) -> Restriction:
    """State the smaller model as a hypothesis about the larger, or refuse it as not nested.

    Returns effects, and the directions along which the smaller model holds them to be zero.
    """
    if is_within(smaller, larger):
        terms = set(larger.schema.formula.terms) - set(smaller.schema.formula.terms)
        directions = lost_directions(larger.solution, larger.layout.columns_of(terms))
        if directions.shape[1] == larger.solution.rank - smaller.solution.rank:
            return larger.solution.effects, directions
    return _by_regression(smaller, larger)


def _by_regression(smaller: Designed, larger: Designed) -> Restriction:
    """Factor both designs side by side, so that the smaller one's columns come out as aliased."""
    solution, width = larger.solution, len(larger.layout.names)
    problems = paired(larger.parts, smaller.parts).map(_side_by_side)
    idle = [*solution.aliased, *(width + smaller.solution.aliased)]
    joint = solve(problems, larger.nobs, LEAST_TOL, without=idle, refined=False)
    if len(extra := joint.kept[joint.kept >= width] - width):
        names = [*smaller.layout.names, "the offset"]
        cause = f"cannot stand in for {listing((names[at] for at in extra), 4)} in"
        if extra[0] == len(smaller.layout.names):
            cause = "has no term that makes up for the different offset in"
        raise StatregError(
            f"The models are not nested: {larger.schema.formula.text} {cause} "
            f"{smaller.schema.formula.text}. Compare them by aic or cross_validate(), or test each "
            "against a model with the terms of both."
        )
    # The smaller model's columns, and last its extra offset, in the larger one's basis.
    wanted = np.append(width + smaller.solution.kept, len(joint.coef) - 1)
    mixes = np.zeros((width, len(wanted)))
    mixes[joint.kept] = joint.aliases[:, np.searchsorted(joint.aliased, wanted)]
    if larger.layout.intercept:
        mixes[0] += (solution.shift - joint.shift[:width]) @ mixes
        # Beside an intercept, columns may stay centred, which keeps their digits.
        centred = (width < wanted) & (wanted < wanted[-1]) & smaller.layout.intercept
        mixes[0] += np.where(centred, 0, joint.shift[wanted])
    spanned = solution.triangle @ mixes[solution.kept]
    columns, offset = spanned[:, :-1], spanned[:, -1]
    basis = np.linalg.qr(columns / norm(columns.T), mode="complete").Q
    return solution.effects - offset, basis[:, smaller.solution.rank :]


def _side_by_side(pair: tuple[Observations, Observations]) -> Problem:
    """Lay out the larger design, the smaller, and the offset that the smaller has in excess."""
    larger, smaller = pair
    first, second, rows = larger.design, smaller.design, larger.design.rows

    def moved(item: Columns) -> Columns:
        start, stop = item.columns.start, item.columns.stop
        return replace(item, columns=range(first.width + start, first.width + stop))

    ones = [Dense(range(1), (np.ones((1, rows)),))] if second.intercept else []
    excess = np.zeros((1, rows)) + smaller.offset - larger.offset
    excess[np.abs(excess) <= 1e-14 * np.abs(larger.offset)] = 0
    dense = (*ones, *second.dense, Dense(range(second.width, second.width + 1), (excess,)))
    design = Design(
        rows,
        first.width + second.width + 1,
        first.intercept,
        (*first.dense, *map(moved, dense)),
        (*first.indicators, *map(moved, second.indicators)),
        first.threads,
    )
    return Problem(design, larger.response, larger.weights)
