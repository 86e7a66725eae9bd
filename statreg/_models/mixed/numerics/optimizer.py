"""Minimize a deviance over covariance matrices, and over any free coefficients.

Each round describes every covariance anew, as a triangular root along its current principal axes,
in units of its current size. So there are no bounds to stick to and no units to choose: a zero
variance is an ordinary point, and is a minimum exactly if the Hessian there says so. A fit ends
with a fresh Hessian, which both checks the optimum and gives the uncertainty of the parameters.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

import numpy as np

from statreg._arrays import Floats
from statreg._models.mixed.numerics import newton
from statreg._models.mixed.numerics.newton import Point
from statreg._models.mixed.numerics.system import Roots, principal_axes

_ZERO = 3e-4  # a smaller standard deviation, in standard errors of a level's estimate, is none
_AT_OPTIMUM = 1e-10  # the gain in deviance that may be left
_CLOSE_ENOUGH = 1e-5  # where rounding allows no better
_MOST_ROUNDS = 30
_MOST_RESCALINGS = 12
_UNDETERMINED = 1e-4  # a curvature that a flat valley may show, if it bends
_WELL_DETERMINED = 40.0  # a curvature from which the deviance has shown no second minimum


class Evaluation(Protocol):
    """A deviance and its derivatives."""

    @property
    def deviance(self) -> float: ...

    @property
    def by_covariance(self) -> Sequence[Floats]: ...

    @property
    def determined(self) -> Sequence[Floats]:
        """The part of `by_covariance` that comes from the log determinants."""

    @property
    def by_coefficient(self) -> Floats: ...

    @property
    def information(self) -> Floats:
        """Roughly half the Hessian of the free coefficients."""


E = TypeVar("E", bound=Evaluation)
Objective = Callable[[Roots, Floats], E | None]  # None where the model is impossible


@dataclass(frozen=True)
class Optimum(Generic[E]):
    roots: Roots  # each has a column of zeros for every dimension that its covariance lacks
    coefficients: Floats
    evaluation: E
    converged: bool
    hessian: Floats  # over the entries of the roots, then the coefficients
    ahead: list[E]  # a step of newton.PROBE along each of them
    behind: list[E]

    @property
    def _count(self) -> int:
        return len(self.hessian) - len(self.coefficients)

    @property
    def is_identified(self) -> bool:
        values, _ = newton.curvatures(self.hessian[: self._count, : self._count])
        return bool(values[0] > _UNDETERMINED)

    def spread(self) -> Floats:
        """Return S, where SS' is the covariance of the roots' entries. Flat directions get none."""
        values, directions = newton.curvatures(self.hessian[: self._count, : self._count])
        return np.asarray(directions[:, values > 0] * np.sqrt(2 / values[values > 0]))

    def coefficient_covariance(self) -> Floats:
        """Invert the Hessian over all parameters, so that the errors allow for the covariances'."""
        free = slice(self._count, None)
        shared = self.hessian[free, : self._count] @ self.spread() / 2
        values, vectors = np.linalg.eigh(self.hessian[free, free] / 2 - shared @ shared.T)
        # A coefficient on its way to infinity has no curvature left.
        return np.asarray(vectors / np.maximum(values, 1e-14 * values.max(initial=1)) @ vectors.T)


def minimize(
    objective: Objective[E],
    starts: Sequence[Roots],
    coefficients: Floats,
    advance: Callable[[], None],
) -> Optimum[E]:
    """Keep the best of the starts. Where the data say little about a variance, try more."""

    def counted(roots: Roots, coefficients: Floats) -> E | None:
        advance()
        return objective(roots, coefficients)

    def possible(starts: Iterable[Roots], free: Floats) -> Iterator[tuple[Roots, Floats, E]]:
        for roots in starts:
            if (evaluation := counted(roots, free)) is not None:
                yield roots, free, evaluation

    ends = [_approach(counted, *_rescale(counted, *own)) for own in possible(starts, coefficients)]
    if not ends:
        raise np.linalg.LinAlgError
    best = _polish(counted, *min(ends, key=lambda end: end[2].deviance))
    count = len(best.hessian) - len(coefficients)
    if best.converged and np.linalg.eigvalsh(best.hessian[:count, :count])[0] > _WELL_DETERMINED:
        return best
    for own in possible(_other_starts(best), best.coefficients):
        end = _approach(counted, *own)
        if end[2].deviance < best.evaluation.deviance - 1e-6:
            best = _polish(counted, *end)
    return best


def _other_starts(found: Optimum[E]) -> Iterator[Roots]:
    """Move each poorly determined term in turn, to a small and to a large covariance."""
    at = 0
    for term, root in enumerate(found.roots):
        own = slice(at, at := at + len(root) * (len(root) + 1) // 2)
        if np.linalg.eigvalsh(found.hessian[own, own])[0] <= _WELL_DETERMINED:
            for size in (0.2, 4.0):
                yield [*found.roots[:term], size * np.eye(len(root)), *found.roots[term + 1 :]]


class _Chart(Generic[E]):
    """Coordinates about some covariances: the lower triangles, then the free coefficients."""

    def __init__(self, objective: Objective[E], roots: Roots, coefficients: Floats) -> None:
        self._objective = objective
        self._frames, self._triangles, entries = [], [], []
        for root in roots:
            axes, deviations = principal_axes(root)
            units = np.hypot(deviations, 1)
            self._frames.append(axes * units)
            self._triangles.append(np.tri(len(root), dtype=bool))
            entries.append(np.diag(deviations / units)[self._triangles[-1]])
        self.origin = np.concatenate([*entries, coefficients])
        self.count = len(self.origin) - len(coefficients)

    def read(self, at: Floats) -> tuple[Roots, Floats]:
        roots, used = [], 0
        for frame, triangle in zip(self._frames, self._triangles, strict=True):
            lower = np.zeros(frame.shape)
            lower[triangle] = at[used : (used := used + len(frame) * (len(frame) + 1) // 2)]
            roots.append(frame @ lower)
        return roots, at[used:]

    def __call__(self, at: Floats, known: E | None = None) -> Point[E | None]:
        roots, coefficients = self.read(at)
        evaluation = known or self._objective(roots, coefficients)
        if evaluation is None:
            return Point(at, np.inf, np.zeros(len(at)), None)
        terms = zip(self._frames, evaluation.by_covariance, roots, self._triangles, strict=True)
        slopes = [(2 * frame.T @ slope @ root)[triangle] for frame, slope, root, triangle in terms]
        gradient = np.concatenate([*slopes, evaluation.by_coefficient])
        return Point(at, evaluation.deviance, gradient, evaluation)

    def descend(self, start: Point[E | None], hessian: Floats) -> tuple[Roots, Floats, E]:
        end = newton.descend(self, start, hessian)
        assert end.details is not None
        return *self.read(end.at), end.details


def _rescale(
    objective: Objective[E], roots: Roots, coefficients: Floats, now: E
) -> tuple[Roots, Floats, E]:
    """Find the covariances' sizes by the updates of Fellner and Schall, which need no Hessian."""
    for _ in range(_MOST_RESCALINGS):
        terms = zip(roots, now.by_covariance, now.determined, strict=True)
        stretches = [_stretch(r.T @ slope @ r, r.T @ part @ r) for r, slope, part in terms]
        moved = [root @ stretch for root, stretch in zip(roots, stretches, strict=True)]
        stepped = coefficients - np.linalg.lstsq(2 * now.information, now.by_coefficient, None)[0]
        then = objective(moved, stepped)
        if then is None or not then.deviance < now.deviance:
            break
        gain, roots, coefficients, now = now.deviance - then.deviance, moved, stepped, then
        if gain < 1 or max(np.abs(s - np.eye(len(s))).max() for s in stretches) < 0.1:
            break
    return roots, coefficients, now


def _stretch(slope: Floats, expected: Floats) -> Floats:
    """Solve M @ expected @ M = observed, where the slope is expected - observed."""

    def power(matrix: Floats, exponent: float, least: float, most: float = np.inf) -> Floats:
        values, vectors = np.linalg.eigh(matrix)
        return np.asarray(vectors * np.clip(values, least, most) ** exponent @ vectors.T)

    expected = expected + 1e-6 * np.eye(len(slope))
    half, inverse = power(expected, 0.5, 1e-6), power(expected, -0.5, 1e-6)
    return power(inverse @ power(half @ (expected - slope) @ half, 0.5, 0) @ inverse, 1, 0.3, 30)


def _approach(
    objective: Objective[E], roots: Roots, coefficients: Floats, evaluation: E
) -> tuple[Roots, Floats, E]:
    """Descend with cheap Hessians, until a round ends near where it began."""
    for _ in range(_MOST_ROUNDS):
        chart = _Chart(objective, roots, coefficients)
        start, count = chart(chart.origin, evaluation), chart.count
        rows = newton.differences(newton.probes(chart, start, count), [start] * count)
        hessian = np.block([[rows], [rows[:, count:].T, 2 * evaluation.information]])
        roots, coefficients, evaluation = chart.descend(start, hessian)
        end = _Chart(objective, roots, coefficients)
        if np.abs(end(end.origin, evaluation).gradient).max() < 1e-2:
            break
        if start.value - evaluation.deviance < _CLOSE_ENOUGH:
            break
    return roots, coefficients, evaluation


def _polish(
    objective: Objective[E], roots: Roots, coefficients: Floats, evaluation: E
) -> Optimum[E]:
    """Descend until the Hessian at the very point shows a minimum."""
    gained = np.inf
    for rounds_left in reversed(range(_MOST_ROUNDS)):
        axes = [principal_axes(root) for root in roots]
        roots = [directions * np.where(sd < _ZERO, 0, sd) for directions, sd in axes]
        chart = _Chart(objective, roots, coefficients)
        is_moved = any((sd < _ZERO).any() for _, sd in axes)
        point = chart(chart.origin, None if is_moved else evaluation)
        ahead, behind = (newton.probes(chart, point, len(point.at), sign) for sign in (1, -1))
        hessian = newton.differences(ahead, behind)
        left, evaluation = newton.promised_gain(point, hessian), point.details or evaluation
        if left < _AT_OPTIMUM or gained < _AT_OPTIMUM or not rounds_left:
            break
        roots, coefficients, lower = chart.descend(point, hessian)
        gained, evaluation = evaluation.deviance - lower.deviance, lower
    is_inside = all(probe.details is not None for probe in ahead + behind)
    return Optimum(
        roots,
        coefficients,
        evaluation,
        is_inside and left < _CLOSE_ENOUGH,
        (hessian + hessian.T) / 2,
        *([probe.details or evaluation for probe in side] for side in (ahead, behind)),
    )
