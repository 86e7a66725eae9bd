"""Newton's method for a function that knows its gradient, in units where 1 is a long step.

The Hessian comes from differences of gradients, and is kept up to date by BFGS on the way down.
"""

from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from statreg._arrays import Floats

T = TypeVar("T")

PROBE = 1e-4  # the step of a difference
_SETTLED = 1e-12  # the gain in deviance that is not worth another step
_FLAT = 1e-7  # of the largest curvature: what differences cannot tell from none
_LONGEST_STEP = 0.7
_FAR = 2.0  # from where the Hessian was taken
_MOST_STEPS = 25
_MOST_HALVINGS = 12


class Point(NamedTuple, Generic[T]):
    at: Floats
    value: float  # infinite where the model is impossible
    gradient: Floats
    details: T


Function = Callable[[Floats], Point[T]]


def probes(function: Function[T], point: Point[T], count: int, sign: int = 1) -> list[Point[T]]:
    """Step a little along each of the first `count` axes."""
    return [function(point.at + step) for step in sign * PROBE * np.eye(count, len(point.at))]


def differences(ahead: list[Point[T]], behind: list[Point[T]]) -> Floats:
    """Return a row of the Hessian for each pair of points."""
    pairs = zip(ahead, behind, strict=True)
    return np.array([(a.gradient - b.gradient) / (a.at - b.at).sum() for a, b in pairs])


def curvatures(hessian: Floats) -> tuple[Floats, Floats]:
    """Return the curvatures, with zero for flat ones, and directions that the Hessian keeps apart.

    The Hessian is scaled first, since one variance may rest on 3 levels and the next on a million.
    """
    scale = 1 / np.sqrt(np.maximum(np.abs(hessian.diagonal()), 1.0))
    values, vectors = np.linalg.eigh((hessian + hessian.T) / 2 * scale * scale[:, None])
    return np.where(np.abs(values) > _FLAT, values, 0.0), vectors * scale[:, None]


def promised_gain(point: Point[T], hessian: Floats) -> float:
    """Return how much lower the minimum lies, by the quadratic model. Infinite at a saddle."""
    values, directions = curvatures(hessian)
    if values[0] < -100 * _FLAT:
        return np.inf
    return float((point.gradient @ directions) ** 2 @ (1 / np.maximum(values, 100 * _FLAT))) / 2


def descend(function: Function[T], start: Point[T], hessian: Floats) -> Point[T]:
    """Go down until nothing is gained, or the Hessian is too old to trust."""
    values, directions = curvatures(hessian)
    inverse = directions / np.maximum(np.abs(values), _FLAT) @ directions.T
    point = start
    if values[0] < -100 * _FLAT:
        downhill = directions[:, 0] * (-1 if point.gradient @ directions[:, 0] > 0 else 1)
        point = _along(function, point, downhill / np.abs(downhill).max() / 2) or point
    for _ in range(_MOST_STEPS):
        step = -inverse @ point.gradient
        if -step @ point.gradient < 2 * _SETTLED or np.abs(point.at - start.at).max() > _FAR:
            break
        if (lower := _along(function, point, step)) is None:
            break
        moved, turned = lower.at - point.at, lower.gradient - point.gradient
        if (bend := moved @ turned) > 0:
            kept = np.eye(len(step)) - np.outer(moved, turned) / bend
            inverse = kept @ inverse @ kept.T + np.outer(moved, moved) / bend
        else:
            inverse = 2 * inverse
        point = lower
    return point


def _along(function: Function[T], point: Point[T], step: Floats) -> Point[T] | None:
    step = step * min(1.0, _LONGEST_STEP / np.abs(step).max())
    for _ in range(_MOST_HALVINGS):
        tried = function(point.at + step)
        # Near the minimum, rounding hides a gain in the value that the slopes still show.
        is_level = tried.value < point.value + 1e-7 + 1e-12 * abs(point.value)
        if tried.value < point.value or (is_level and (point.gradient + tried.gradient) @ step < 0):
            return tried
        step = step / 3
    return None
