"""Uncorrelated columns of size 1 that span a design, so that no unit or offset costs digits."""

import math
from dataclasses import dataclass, replace
from operator import attrgetter

import numpy as np

from statreg._arrays import Floats
from statreg._design import INTERCEPT, Layout, Schema
from statreg._lstsq import Design, Problem, Solution, solve
from statreg._models.regression.observations import Observations
from statreg._parts import Parts
from statreg._stored import stored


@stored
@dataclass(frozen=True)
class Basis:
    """A likelihood's parameters are the basis's coefficients in each equation, and then extras.

    Without `constant`, the design's intercept only centres the other columns.
    """

    solution: Solution  # of the design; it tells which columns are aliased
    weight: float  # of all rows
    constant: bool
    equations: int = 1
    extras: int = 0

    @staticmethod
    def of(
        parts: Parts[Observations],
        rows: int,
        tol: float,
        constant: bool,
        equations: int = 1,
        extras: int = 0,
    ) -> "Basis":
        solution = solve(parts.map(_problem), rows, tol, refined=False)
        weight = parts.map(attrgetter("weights_or_ones")).reduce(np.sum, np.add)
        return Basis(solution, float(weight), constant, equations, extras)

    @property
    def width(self) -> int:
        """Of one equation."""
        return self.solution.rank - (not self.constant)

    @property
    def size(self) -> int:
        return self.equations * self.width + self.extras

    def block(self, design: Design, rows: slice) -> Floats:
        """Return the basis's columns for some rows, one in each row."""
        whitened = self.solution.whiten(design.block(rows, self.solution.shift))
        return np.asarray(whitened[not self.constant :] * math.sqrt(self.weight))

    def coefficients(self) -> Floats:
        """Turn one equation's parameters into a coefficient for each design column."""
        solution = self.solution
        matrix = np.zeros((len(solution.coef), solution.rank))
        matrix[solution.kept] = solution.inverse
        matrix[:1] -= solution.shift @ matrix
        return np.asarray(matrix[:, not self.constant :] * math.sqrt(self.weight))

    def lifted(self, directions: Floats) -> Floats:
        """Repeat directions of the solution's orthonormal basis, in columns, for each equation."""
        repeated = np.kron(np.eye(self.equations), directions[not self.constant :])
        return np.vstack([repeated, np.zeros((self.extras, repeated.shape[1]))])

    def span(self, columns: range) -> Floats:
        """Return orthonormal combinations of the basis that span some centred design columns."""
        own = self.solution.triangle[1:, np.isin(self.solution.kept, columns)]
        return np.asarray(np.linalg.qr(own / abs(own).max(axis=0, initial=0)).Q)

    def restated(self, values: Floats, root: Floats, effects: Floats) -> Solution:
        """State estimates as the least-squares solution that has the same covariance.

        `values` hold a coefficient for each design column of each equation, and then the extras.
        They are `root @ effects`, where the effects are uncorrelated with a variance of 1.
        """
        own, copies = self.solution, self.equations

        def repeated(by_column: np.ndarray, extra: object) -> np.ndarray:
            return np.append(np.tile(by_column, copies), np.full(self.extras, extra))

        is_kept = repeated(~np.isnan(own.coef), True)
        aliases = np.kron(np.eye(copies), own.unshifted_aliases())
        return replace(
            own,
            coef=np.where(is_kept, values, np.nan),
            shift=np.zeros(len(values)),
            shifted_coef=values,
            kept=np.flatnonzero(is_kept),
            triangle=np.linalg.pinv(root[is_kept]),
            inverse=root[is_kept],
            effects=effects,
            norms=repeated(own.norms, 1.0),
            spreads=repeated(own.spreads, 1.0),
            aliases=np.vstack([aliases, np.zeros((self.extras, aliases.shape[1]))]),
            rescued=repeated(own.rescued, False),
        )


def with_intercept(schema: Schema) -> Schema:
    """Code factors as beside an intercept, whose place cutpoints or a baseline hazard take."""
    return replace(schema, formula=replace(schema.formula, intercept=True))


def slopes_of(layout: Layout) -> slice:
    assert layout.names[0] == INTERCEPT
    return slice(1, len(layout.names))


def _problem(part: Observations) -> Problem:
    return Problem(part.design, part.response, part.weights)
