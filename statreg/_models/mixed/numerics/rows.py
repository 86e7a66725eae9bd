"""The rows of a mixed model, and columns that are free of the data's units and origins."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from statreg._arrays import Floats, Ints
from statreg._lstsq import Design, Problem, Solution, solve
from statreg._models.mixed.numerics.system import Shape
from statreg._parts import Parts


@dataclass(frozen=True)
class Rows:
    """One part of the rows."""

    fixed: Problem  # for a generalized model, the working problem of the fit without groups
    random: tuple[Design, ...]  # for each term
    codes: tuple[Ints, ...]  # for each grouping


@dataclass(frozen=True)
class Bases:
    """Orthogonal columns that span the design's, so that cross-products lose no digits.

    The fixed ones have length 1. A term's have length 1 within an average level.
    """

    shape: Shape
    fixed: Solution  # the fit without groups
    random: tuple[Solution, ...]

    @staticmethod
    def of(
        parts: Parts[Rows],
        fixed: Solution,
        count: int,
        levels: Sequence[int],
        groupings: Sequence[int],
        tol: float,
    ) -> Bases:
        """`groupings` runs over the terms. A term loses the columns that are aliased within it."""
        random = tuple(
            solve(parts.map(partial(_term_problem, term)), count, tol, refined=False)
            for term in range(len(groupings))
        )
        return Bases(Shape.of(levels, groupings, [term.rank for term in random]), fixed, random)

    def fixed_columns(self, part: Rows, rows: slice) -> Floats:
        return self.fixed.whiten(part.fixed.design.block(rows, self.fixed.shift))

    def random_columns(self, part: Rows, rows: slice) -> list[Floats]:
        """Return the columns of each grouping."""
        columns: list[list[Floats]] = [[] for _ in self.shape.levels]
        for basis, design, term in zip(self.random, part.random, self.shape.terms, strict=True):
            whitened = basis.whiten(design.block(rows, basis.shift))
            columns[term.grouping].append(whitened * np.sqrt(self.shape.levels[term.grouping]))
        return [np.vstack(own) for own in columns]

    def to_data_units(self, term: int) -> Floats:
        """Return the matrix that turns a term's effects into those of its own kept columns."""
        basis = self.random[term]
        matrix = basis.inverse * np.sqrt(self.shape.levels[self.shape.terms[term].grouping])
        matrix[:1] -= basis.shift[basis.kept] @ matrix
        return np.asarray(matrix)


def _term_problem(term: int, part: Rows) -> Problem:
    return Problem(part.random[term], part.fixed.response, part.fixed.weights)
