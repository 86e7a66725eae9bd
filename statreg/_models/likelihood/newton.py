"""Newton's method, for parameters in which 1 is a large effect."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from statreg._arrays import Floats
from statreg._progress import Progress
from statreg._stored import stored

MOST_ITERATIONS = 100
_MOST_HALVINGS = 30
_LONGEST_STEP = 5.0  # beyond the distance already covered
_LEAST_MOVE = 1e-6  # of a step that is more than rounding
# Shares of the log-likelihood at the start: a loss that may be rounding, and gains that are left.
_NOISE, _SMALL, _NOTHING = 1e-9, 1e-12, 1e-18


@dataclass(frozen=True)
class Point:
    """A log-likelihood with its derivatives. Those of parts of the rows add up."""

    value: float  # NaN or minus infinity where the parameters are impossible
    score: Floats
    information: Floats  # minus the second derivatives

    def __add__(self, other: "Point") -> "Point":
        return Point(
            self.value + other.value, self.score + other.score, self.information + other.information
        )

    def along(self, directions: Floats) -> "Point":
        information = directions.T @ self.information @ directions
        return Point(self.value, self.score @ directions, information)

    @property
    def is_possible(self) -> bool:
        return all(np.isfinite(own).all() for own in (self.value, self.score, self.information))

    @property
    def root(self) -> Floats:
        """A square root of the inverse information. A wrong curvature counts by its size."""
        sizes, axes = np.linalg.eigh(self.information)
        return np.asarray(
            axes / np.sqrt(np.maximum(abs(sizes), 1e-16 * abs(sizes).max(initial=0) or 1))
        )


@stored
@dataclass(frozen=True)
class Maximum:
    at: Floats
    value: float
    root: Floats  # root @ root.T is the covariance
    last_step: Floats
    converged: bool
    endless: bool  # the likelihood still rises along the last step, towards a limit

    def standardized(self, change: Floats) -> Floats:
        """Restate a change of the parameters in uncorrelated standard errors."""
        return np.asarray(np.linalg.solve(self.root, change), dtype=float)


def maximize(
    evaluate: Callable[[Floats], Point],
    start: Floats,
    free: Floats | None = None,
    bar: Progress | None = None,
) -> Maximum:
    """Climb from `start`, along the orthonormal columns of `free` alone if they are given.

    Near a maximum, each step squares the gain that is left. Towards a limit at infinity, each
    takes off only a fixed share of it, which tells the two apart.
    """
    free = np.eye(len(start)) if free is None else free
    at, earlier_gain, step = start, np.inf, 0 * start
    point = evaluate(at)
    size = abs(point.value)
    if not point.is_possible:
        return Maximum(at, np.nan, np.nan * free, step, converged=False, endless=False)
    for _ in range(MOST_ITERATIONS):
        root = free @ point.along(free).root
        step = root @ (point.score @ root)
        gain = float(point.score @ step) / 2
        if gain <= _NOTHING * size or earlier_gain <= _SMALL * size:
            if gain > 0.1 * earlier_gain and np.linalg.norm(step) > _LEAST_MOVE:
                return Maximum(at, point.value, root, step, converged=True, endless=True)
            return Maximum(at + step, point.value + gain, root, step, converged=True, endless=False)
        step /= max(1.0, np.linalg.norm(step) / (_LONGEST_STEP + np.linalg.norm(at - start)))
        for _ in range(_MOST_HALVINGS):
            trial = evaluate(at + step)
            if trial.is_possible and trial.value >= point.value - _NOISE * size:
                break
            step /= 2
        else:
            break
        at, point, earlier_gain = at + step, trial, gain
        if bar is not None:
            bar.advance()
    # Far out, the numbers overflow before the gain has died away.
    is_far = bool(np.linalg.norm(at - start) > 4 * _LONGEST_STEP)
    return Maximum(at, point.value, root, step, converged=False, endless=is_far)
