"""Profile intervals for standard deviations, correlations and coefficients.

A limit is where the deviance, minimized over all else, has risen by the square of the normal
quantile. To hold one parameter, a term's covariance is written in the data's own columns as LL',
with that parameter's columns first:

    standard deviation s held:   L = [s  0]      correlation r held:   L = [a²        0      ]
                                     [.  .]                                [b²r   b²√(1 - r²)]
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from statreg._arrays import Floats
from statreg._models.mixed.numerics import newton
from statreg._models.mixed.numerics.newton import Point
from statreg._models.mixed.numerics.system import Roots

_IMAGINARY = 1e-30  # a step by which a formula's derivative comes out exact
_MOST_STEPS = 40


class Target(NamedTuple):
    """A term's standard deviation (one column) or correlation (two), or else the last other."""

    term: int | None = None
    columns: tuple[int, ...] = ()


class Slopes(NamedTuple):
    deviance: float
    by_covariance: Sequence[Floats]  # of the roots
    by_others: Floats


@dataclass(frozen=True)
class Likelihood:
    """A deviance, and where its minimum is."""

    function: Callable[[Roots, Floats], Slopes | None]
    roots: Roots
    others: Floats  # the parameters beside the covariances
    has_sigma: bool  # the first of them is the log of the residual variance
    to_data_units: Sequence[Floats]  # for each term


def profile_limits(likelihood: Likelihood, target: Target, quantile: float) -> Floats:
    """A limit that the deviance never reaches is the parameter's bound."""
    return np.array([_limit(_Profile(likelihood, target), side, quantile) for side in (-1, 1)])


class _Profile:
    """Coordinates: the held parameter, each term's L with its rows scaled, and the others."""

    def __init__(self, likelihood: Likelihood, target: Target) -> None:
        self._likelihood, self._target = likelihood, target
        self._frames, self._units, entries = [], [], []
        self._sigma = float(np.exp(likelihood.others[0] / 2)) if likelihood.has_sigma else 1.0
        for term, root in enumerate(likelihood.roots):
            matrix = likelihood.to_data_units[term] if term == target.term else np.eye(len(root))
            first = list(target.columns) if term == target.term else []
            matrix = matrix[first + [at for at in range(len(root)) if at not in first]]
            # Beyond the held columns, any basis serves, and an orthogonal one serves best.
            matrix[len(first) :] = np.linalg.qr(matrix.T)[0].T[len(first) :]
            lower = np.linalg.qr((matrix @ root).T)[1].T
            lower = lower * np.where(lower.diagonal() < 0, -1, 1)
            units = np.hypot(np.linalg.norm(lower, axis=1), np.linalg.norm(matrix, axis=1))
            self._frames.append(np.linalg.inv(matrix) * units)
            self._units.append(units * self._sigma)
            entries.append((lower / units[:, None])[np.tri(len(root), dtype=bool)])
        starts = np.cumsum([0, *map(len, entries)])
        self._at = np.concatenate([*entries, likelihood.others])
        self._held = len(self._at) - 1 if target.term is None else int(starts[target.term])
        if len(target.columns) == 2:
            first_sd, *row = self._at[self._held : self._held + 3]
            second_sd = np.hypot(*row)
            angle = np.arctan2(*row) if second_sd else 0.0
            self._at[self._held : self._held + 3] = angle, np.sqrt(first_sd), np.sqrt(second_sd)
        self.estimate = float(self._at[self._held])
        self.bounds = [(-np.inf, np.inf), (0, np.inf), (-np.pi / 2, np.pi / 2)][len(target.columns)]
        self.least = self._point(self._at).value

    def in_data_units(self, held: float) -> float:
        if self._target.term is None:
            return held
        if len(self._target.columns) == 2:
            return float(np.sin(held))
        return float(held * self._units[self._target.term][0])

    def rise(self, held: float) -> tuple[float, float]:
        """Minimize over all else. Return the rise of the deviance, and its slope."""

        def function(free: Floats) -> Point[Any]:
            full = self._point(np.insert(free, self._held, held))
            return Point(free, full.value, np.delete(full.gradient, self._held), full)

        point = function(np.delete(self._at, self._held))
        for _ in range(_MOST_STEPS if len(point.at) and np.isfinite(point.value) else 0):
            count = len(point.at)
            hessian = newton.differences(newton.probes(function, point, count), [point] * count)
            if newton.promised_gain(point, hessian) < 1e-9:
                break
            before, point = point.value, newton.descend(function, point, hessian)
            if before - point.value < 1e-9:
                break
        self._at = point.details.at
        return point.value - self.least, float(point.details.gradient[self._held])

    def _roots(self, at: Any) -> tuple[list[Any], Any]:
        """Read a stack of coordinates, which may be complex."""
        roots, used = [], 0
        for term, frame in enumerate(self._frames):
            size = len(frame)
            own = at[:, used : (used := used + size * (size + 1) // 2)]
            lower = np.zeros((len(at), size, size), dtype=at.dtype)
            lower[:, np.tri(size, dtype=bool)] = own
            if term == self._target.term and len(self._target.columns) == 2:
                angle, first, second = own[:, :3].T
                lower[:, 0, 0] = first**2
                lower[:, 1, 0], lower[:, 1, 1] = second**2 * [np.sin(angle), np.cos(angle)]
            roots.append(frame @ lower)
        others = at[:, used:]
        if self._likelihood.has_sigma:
            roots = [root * self._sigma * np.exp(-others[:, :1, None] / 2) for root in roots]
        return roots, others

    def _point(self, at: Floats) -> Point[None]:
        stacks, others = self._roots(at + 1j * _IMAGINARY * np.eye(len(at)))
        roots = [stack[0].real for stack in stacks]
        found = self._likelihood.function(roots, others[0].real)
        if found is None:
            return Point(at, np.inf, np.zeros(len(at)), None)
        gradient = others.imag @ found.by_others
        for stack, root, slope in zip(stacks, roots, found.by_covariance, strict=True):
            gradient += (stack.imag * (2 * slope @ root)).sum(axis=(1, 2))
        return Point(at, found.deviance, gradient / _IMAGINARY, None)


def _limit(profile: _Profile, side: int, quantile: float) -> float:
    """Newton's method on the root of the rise, which is nearly straight, kept within a bracket."""
    room = abs(profile.bounds[side > 0] - profile.estimate)
    inside, outside, distance = 0.0, np.inf, min(0.1, room)
    for _ in range(_MOST_STEPS):
        rise, slope = profile.rise(profile.estimate + side * distance)
        root = np.sqrt(max(rise, 0.0))
        if abs(root - quantile) < 1e-6 or (root < quantile and distance == room):
            return profile.in_data_units(profile.estimate + side * distance)
        inside, outside = (distance, outside) if root < quantile else (inside, distance)
        is_rising = side * slope > 0 and np.isfinite(rise)
        step = (quantile - root) * 2 * root / (side * slope) if is_rising else np.inf
        distance = min(distance + step, 2.5 * distance, room)
        if not inside < distance < outside:
            distance = min((inside + outside) / 2, 2.5 * inside or np.inf, room)
    limit = profile.estimate + side * distance if outside < np.inf else side * np.inf
    return profile.in_data_units(limit)
