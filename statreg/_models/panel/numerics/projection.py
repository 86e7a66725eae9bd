"""Solve for the effects of all levels, given the weighted sums of some columns in each level.

The dummies of the largest factor are orthogonal, so its effects follow exactly from the others'.
With D its levels' weights, C its cross table with the other factors, and G theirs with each other,
what is left to solve is

    S v = b,    S = G - C' inv(D) C.

Where many rows link the levels, S is nearly diagonal and dear to form, and conjugate gradients end
in ten steps. Where few do, they need thousands, but S is sparse and cheap to factor. Between the
two, S's strongest links make a good preconditioner. Nothing tells these cases apart beforehand, so
each way is followed for as long as its progress costs less than the next way would.
"""

from collections.abc import Callable
from itertools import combinations
from operator import add

import numpy as np
import scipy

from statreg._arrays import Floats, Ints
from statreg._errors import DataError
from statreg._lstsq import fold_blocks
from statreg._models.panel.numerics.groups import (
    Groups,
    Sparse,
    by_level,
    cross_table,
    dummies,
    spans,
)
from statreg._models.panel.numerics.sparse_systems import (
    Search,
    factored,
    narrow_order,
    tree_solver,
)

_FEW_STEPS = 4
_BLOCK_ROWS = 131_072
_RIDGE = 1e-12  # S is singular, since a constant can move from one factor's effects to another's
_MOST_FILL = 50_000_000  # entries of a triangular factor
_MOST_PAIRS = 500_000_000  # of levels that meet in one level of the largest factor
_STEP_COST = 20_000  # Python's share of a step, in multiplications


class Projection:
    """The normal equations of two factors or more, under one set of weights."""

    def __init__(
        self, groups: Groups, weights: Floats | None, totals: Floats, threads: int
    ) -> None:
        self._threads = threads
        largest = int(np.argmax(groups.sizes))
        others = [at for at in range(len(groups.sizes)) if at != largest]
        self._own = spans(groups.sizes)[largest]
        self._rest = np.delete(np.arange(len(totals)), self._own)
        self._own_totals, self._rest_totals = totals[self._own], totals[self._rest]
        rest = Groups.of(
            [groups.factor(at) for at in others], tuple(groups.sizes[at] for at in others)
        )
        self._among_rest = _cross_tables(rest, weights, self._rest_totals)
        self._blocks = self._scaled_links(groups.factor(largest), rest, weights)

    def solve(self, sums: Floats, tolerance: float) -> Floats:
        """Return levels by columns of effects, or raise an error.

        `tolerance` bounds, for each column, the weighted norm of the level means that are left.
        """
        roots = np.sqrt(self._own_totals)[:, None]
        own = sums[self._own] / roots
        target = sums[self._rest] - self._fold(lambda at, links: links.T @ own[at])
        found = self._solve_rest(target, tolerance)
        for at, links in self._blocks:
            own[at] -= links @ found
        effects = np.empty_like(sums)
        effects[self._own], effects[self._rest] = own / roots, found
        return effects

    def _scaled_links(
        self, codes: Ints, rest: Groups, weights: Floats | None
    ) -> list[tuple[slice, Sparse]]:
        """Return C over the root of D, in blocks of levels that the threads can share."""
        count, width = len(self._own_totals), len(self._rest)
        order, starts = by_level(codes, count)
        size = max(1, count * max(_BLOCK_ROWS, 4 * width) // len(codes))

        def links(at: int) -> tuple[slice, Sparse]:
            ends = starts[at : at + size + 1]
            rows = order[ends[0] : ends[-1]]
            values = np.repeat(self._own_totals[at : at + size] ** -0.5, np.diff(ends))
            values *= 1.0 if weights is None else weights[rows]
            members = values, np.arange(len(rows), dtype=ends.dtype), ends - ends[0]
            own = dummies(rest.codes.take(rows, axis=0), width)
            return slice(at, at + size), scipy.sparse.csr_array(members) @ own

        return [links(at) for at in range(0, count, size)]

    def _fold(self, work: Callable[[slice, Sparse], Floats]) -> Floats:
        """Add up `work` over the blocks."""

        def one(rows: slice) -> Floats:
            return work(*self._blocks[rows.start // _BLOCK_ROWS])

        rows = len(self._blocks) * _BLOCK_ROWS
        return fold_blocks(rows, 1, self._threads, one, add, _BLOCK_ROWS)

    def _times(self, effects: Floats) -> Floats:
        """Return S @ effects without forming S."""
        through_largest = self._fold(lambda _, links: links.T @ (links @ effects))
        return np.asarray(self._among_rest @ effects - through_largest)

    def _solve_rest(self, target: Floats, tolerance: float) -> Floats:
        def cost(entries: int) -> float:
            return float(entries * target.shape[1] + _STEP_COST)

        entries = 2 * sum(links.nnz for _, links in self._blocks) + self._among_rest.nnz
        pairs = sum(float((np.diff(links.indptr) ** 2.0).sum()) for _, links in self._blocks)
        can_form = min(pairs, len(self._rest) ** 2) <= _MOST_PAIRS
        search = Search(target, self._rest_totals, tolerance)
        diagonal = self._diagonal()
        patience = _FEW_STEPS + 4 * pairs / cost(entries) if can_form else np.inf

        def by_diagonal(left: Floats) -> Floats:
            return left / diagonal[:, None]

        search.by_gradients(self._times, by_diagonal, patience)
        if can_form and not search.is_done:
            matrix = self._formed()
            order, heights = narrow_order(matrix)
            can_factor = heights.sum() <= _MOST_FILL
            patience = float(heights @ heights) / cost(min(matrix.nnz, entries)) / 8
            patience = patience if can_factor else np.inf
            if patience > _FEW_STEPS and matrix.nnz > entries:
                search.by_gradients(self._times, by_diagonal, patience)
            elif patience > _FEW_STEPS:
                search.by_gradients(matrix.__matmul__, tree_solver(matrix, diagonal), patience)
            if can_factor and not search.is_done:
                ridged = matrix + scipy.sparse.diags_array(_RIDGE * self._rest_totals)
                search.by_refinement(matrix.__matmul__, factored(ridged, order))
        if not search.is_done:
            raise DataError(
                "The absorbed effects did not converge: very few rows link the factors' levels, or "
                "the weights differ by too many powers of ten. Absorb fewer factors, or merge the "
                "smallest groups."
            )
        return search.found

    def _diagonal(self) -> Floats:
        """That of S. A level that the largest factor explains has only rounding there."""

        def explained(_: slice, links: Sparse) -> Floats:
            return np.bincount(links.indices, links.data**2, len(self._rest)).astype(float)

        left = self._rest_totals - self._fold(explained)
        return np.where(left > 1e-9 * self._rest_totals, left, self._rest_totals)

    def _formed(self) -> Sparse:
        return (self._among_rest - self._fold(lambda _, links: links.T.tocsr() @ links)).tocsr()


def _cross_tables(groups: Groups, weights: Floats | None, totals: Floats) -> Sparse:
    """Return the weighted cross-products of all the dummies."""
    places, sizes = spans(groups.sizes), groups.sizes
    tables: list[list[Sparse]] = [[None] * len(sizes) for _ in sizes]
    for at, place in enumerate(places):
        tables[at][at] = scipy.sparse.diags_array(totals[place])
    for one, other in combinations(range(len(sizes)), 2):
        shape = sizes[one], sizes[other]
        tables[one][other] = cross_table(groups.factor(one), groups.factor(other), shape, weights)
        tables[other][one] = tables[one][other].T
    return scipy.sparse.block_array(tables, format="csr")
