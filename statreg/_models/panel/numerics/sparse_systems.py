"""Ways to solve a sparse, symmetric system that may be singular, for several columns at once."""

from collections.abc import Callable

import numpy as np
import scipy

from statreg._arrays import Bools, Floats, Ints
from statreg._models.panel.numerics.groups import Sparse

Operator = Callable[[Floats], Floats]

MOST_STEPS = 10_000
_MOST_REFINEMENTS = 50


class Search:
    """A solution on its way. Each method goes on from where the last one stopped."""

    def __init__(self, target: Floats, weights: Floats, tolerance: float) -> None:
        self.found, self._left = np.zeros_like(target), target.copy()
        self._target, self._weights, self._tolerance = target, weights, tolerance

    @property
    def is_done(self) -> bool:
        return bool((self._errors() <= self._tolerance).all())

    def by_gradients(self, times: Operator, roughly_solve: Operator, patience: float) -> None:
        """Preconditioned conjugate gradients, while each `patience` steps gain two digits."""
        directions, sizes = np.zeros_like(self.found), np.ones(self.found.shape[1])
        goal, last_gain = np.inf, 0
        for step in range(MOST_STEPS):
            unsolved = np.flatnonzero((errors := self._errors()) > self._tolerance)
            if errors.max() < goal:
                goal, last_gain = errors.max() / 100, step
            if not len(unsolved) or step - last_gain > patience:
                return
            own = slice(None) if len(unsolved) == len(sizes) else unsolved
            rough = roughly_solve(left := self._left[:, own])
            size = np.einsum("ij,ij->j", left, rough)
            direction = rough + size / sizes[own] * directions[:, own]
            image = times(direction)
            curvature = np.einsum("ij,ij->j", direction, image)
            if not (curvature > 0).all():
                return  # rounding has led along a direction that the system does not see
            self.found[:, own] += size / curvature * direction
            self._left[:, own] -= size / curvature * image
            sizes[own], directions[:, own] = size, direction

    def by_refinement(self, times: Operator, nearly_solve: Operator) -> None:
        """Start afresh, and solve again for what each solve leaves."""
        self.found, self._left = np.zeros_like(self.found), self._target
        for count in range(_MOST_REFINEMENTS):
            self.found += nearly_solve(self._left)
            self._left = self._target - times(self.found)
            if count and self.is_done:
                return

    def _errors(self) -> Floats:
        return np.sqrt((1 / self._weights) @ self._left**2)


def factored(matrix: Sparse, order: Ints) -> Operator:
    """Factor a positive definite matrix in the given order."""
    factor = scipy.sparse.linalg.splu(
        matrix[order][:, order].tocsc(),
        permc_spec="NATURAL",
        diag_pivot_thresh=0,
        options={"SymmetricMode": True},
    )
    position = np.argsort(order)
    return lambda target: np.asarray(factor.solve(target[order])[position])


def tree_solver(matrix: Sparse, diagonal: Floats) -> Operator:
    """Keep only the strongest links that form no cycle, which factor without any new entry."""
    others = scipy.sparse.diags_array(1.0 - _is_hub(matrix))
    links = scipy.sparse.triu(others @ matrix @ others, 1, format="csr")
    tree = scipy.sparse.csgraph.minimum_spanning_tree(-abs(links))
    tree = links.multiply(tree != 0)
    tree = (tree + tree.T).tocsr()
    dominant = np.maximum(diagonal, abs(tree).sum(axis=1)) * (1 + 1e-6)
    leaves_first = scipy.sparse.csgraph.reverse_cuthill_mckee(tree, symmetric_mode=True)
    return factored(tree + scipy.sparse.diags_array(dominant), leaves_first)


def narrow_order(matrix: Sparse) -> tuple[Ints, Floats]:
    """Order the levels so that linked ones lie close, and hubs last. Bound the factor's columns."""
    degrees, is_hub = np.diff(matrix.indptr), _is_hub(matrix)
    order = np.flatnonzero(~is_hub)
    if len(order):
        among = matrix[order][:, order]
        order = order[scipy.sparse.csgraph.reverse_cuthill_mckee(among, symmetric_mode=True)]
    order = np.append(order, np.flatnonzero(is_hub))
    position = np.argsort(order)
    first = position.copy()
    np.minimum.at(first, np.repeat(np.arange(len(order)), degrees), position[matrix.indices])
    # A row that starts early adds one entry to each column that it passes.
    heights = np.cumsum(np.bincount(first, minlength=len(order)) - 1) + 1
    return order, heights.astype(float)


def _is_hub(matrix: Sparse) -> Bools:
    """Mark the levels that meet a great many others, as years do."""
    return np.asarray(np.diff(matrix.indptr) > 10 * np.sqrt(matrix.shape[0]))
