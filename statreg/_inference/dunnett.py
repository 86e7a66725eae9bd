"""The chance that the largest of several correlated t statistics exceeds a size.

That is the sum of their own chances, less what they share: given that one exceeds the size, divide
by how many do. The average is over fixed Sobol points, so results repeat, and are good to about
three digits however small they are. A large chance is better averaged over the directions in which
the statistics can lie, each with the chance of lying far enough out.
"""

import math
from collections.abc import Callable

import numpy as np
import scipy

from statreg._arrays import Floats
from statreg._contract.estimates import critical_value

_POINTS = 16  # as a power of two, shared among the statistics
_LARGE = 0.25


def dunnett(sizes: Floats, df: Floats, correlations: Floats, level: float) -> tuple[Floats, Floats]:
    """Return p-values and critical values."""
    p_values, critical = np.full((2, len(sizes)), np.nan)
    if not (np.isfinite(correlations).all() and np.isfinite(sizes).all()):
        return p_values, critical
    for own in np.unique(df).tolist():
        tail = _tail(correlations, own)
        p_values[df == own] = list(map(tail, sizes[df == own]))
        critical[df == own] = _critical(tail, len(sizes), own, level)
    return p_values, critical


def _critical(tail: Callable[[float], float], count: int, df: float, level: float) -> float:
    """It lies between the value for one test and Bonferroni's."""
    low, high = (float(critical_value(1 - (1 - level) / tests, df)) for tests in (1, count))
    root = scipy.optimize.brentq(
        lambda t: tail(t) - (1 - level), 0.99 * low, 1.01 * high, xtol=1e-5
    )
    return float(root)


def _tail(correlations: Floats, df: float) -> Callable[[float], float]:
    count = len(correlations)
    lengths, axes = np.linalg.eigh(correlations)
    roots = (axes * np.sqrt(lengths.clip(0)))[:, ::-1]
    roots /= np.linalg.norm(roots, axis=1, keepdims=True)
    shared = roots @ roots.T
    sobol = scipy.stats.qmc.Sobol(count + 2, seed=0)
    points = sobol.random_base2(_POINTS - math.ceil(math.log2(count))).T.clip(1e-12, 1 - 1e-12)
    normal = roots @ scipy.special.ndtri(points[2:])
    squares = scipy.special.chdtri(df + 1, points[1]) if df < math.inf else None
    directions = scipy.stats.qmc.Sobol(count, seed=0).random_base2(_POINTS).T
    directions = scipy.special.ndtri(directions.clip(1e-12, 1 - 1e-12))
    largest = np.abs(roots @ directions).max(axis=0) / np.linalg.norm(directions, axis=0)

    def by_direction(size: float) -> float:
        radii = (size / largest) ** 2
        if df < math.inf:
            return float(scipy.special.fdtrc(count, df, radii / count).mean())
        return float(scipy.special.chdtrc(count, radii).mean())

    def tail(size: float) -> float:
        one = float(scipy.special.stdtr(df, -size))
        if one < 1e-250:
            return 2 * one * count
        beyond = -scipy.special.stdtrit(df, one * points[0])
        # A large t makes a small estimated variance likely, which widens the others too.
        spread = 1.0 if squares is None else np.sqrt((df + beyond**2) / squares)
        total = 0.0
        for first, own in enumerate(shared[:, :, None]):
            others = own * beyond + (normal - own * normal[first]) * spread
            total += np.mean(1 / np.maximum(1, np.count_nonzero(np.abs(others) >= size, axis=0)))
        return 2 * one * total if 2 * one * total < _LARGE else by_direction(size)

    return tail
