"""P-values and critical values for a family of comparisons."""

import math
from functools import lru_cache
from typing import Literal

import numpy as np
from scipy import special

from statreg._arrays import Floats
from statreg._contract import Combinations
from statreg._contract.estimates import critical_value
from statreg._inference.dunnett import dunnett
from statreg._lstsq import join_blocks

Adjustment = Literal["tukey", "dunnett", "sidak", "holm", "bonferroni", "fdr", "none"]

_WIDEST = 60.0  # a range of normal values beyond this has a chance below the least float
_NODES = np.linspace(0, 1, 801)


def family_size(pairs: int) -> float:
    """Return how many means have this many pairs."""
    return (1 + math.sqrt(1 + 8 * pairs)) / 2


def adjusted(
    family: Combinations, adjust: Adjustment, level: float, correlations: Floats | None = None
) -> tuple[Floats, Floats]:
    """Return the p-values of one family, and the critical values of its intervals.

    Holm's method and the false discovery rate have no intervals of their own, and take
    Bonferroni's. Dunnett's needs the estimates' correlations.
    """
    p_values, count = family.p_values, len(family.estimates)
    df = np.broadcast_to(family.df, count)
    if adjust == "none" or count < 2 or not df.all():
        return p_values, critical_value(level, df)
    critical = critical_value(1 - (1 - level) / count, df)
    if adjust == "bonferroni":
        return np.minimum(1, count * p_values), critical
    if adjust == "holm":
        order = np.argsort(p_values)
        p_values[order] = np.maximum.accumulate(np.arange(count, 0, -1) * p_values[order])
        return np.minimum(1, p_values), critical
    if adjust == "fdr":
        order = np.argsort(p_values)[::-1]
        p_values[order] = np.fmin.accumulate(count / np.arange(count, 0, -1) * p_values[order])
        return p_values, critical
    if adjust == "sidak":
        with np.errstate(divide="ignore"):
            return -np.expm1(count * np.log1p(-p_values)), critical_value(level ** (1 / count), df)
    if adjust == "dunnett":
        assert correlations is not None
        return dunnett(np.abs(family.statistics), df, correlations, level)
    size, ranges = family_size(count), np.abs(family.statistics) * math.sqrt(2)
    for own in np.unique(df).tolist():
        p_values[df == own] = range_tail(ranges[df == own], size, own)
        critical[df == own] = _tukey_critical(size, own, level, 2 * float(critical[df == own][0]))
    return p_values, critical


@lru_cache
def _tukey_critical(size: float, df: float, level: float, most: float) -> float:
    from scipy.optimize import brentq

    def excess(t: float) -> float:
        return float(range_tail(np.array([t * math.sqrt(2)]), size, df)[0]) - (1 - level)

    return float(brentq(excess, 0, most))


def range_tail(q: Floats, size: float, df: float) -> Floats:
    """Return the chance that the studentized range of `size` means exceeds each q.

    SciPy's takes many milliseconds for each value, and has no digits left below 1e-12. This one
    integrates the tail itself, over the log of the estimated standard deviation s.
    """
    from scipy.interpolate import CubicSpline

    spline = CubicSpline(*_normal_range(size))

    def log_tail(widths: Floats) -> Floats:
        return np.asarray(np.minimum(0, spline(np.minimum(widths, _WIDEST))))

    if df == math.inf:
        return np.exp(log_tail(q))
    reach = 10 / math.sqrt(2 * df)
    steps = -reach - 30 / df + _NODES * (2 * reach + 30 / df)

    def log_density(log_s: Floats) -> Floats:
        return df * (log_s - np.expm1(2 * log_s) / 2)

    def tails(rows: slice) -> Floats:
        own = np.minimum(q[rows, None], 1e100)
        log_s = steps - np.log1p(own**2 / (2 * df)) / 2  # about the peak of the integrand
        return np.asarray(np.exp(log_density(log_s) + log_tail(own * np.exp(log_s))).sum(axis=1))

    total = np.exp(log_density(steps)).sum()
    return np.asarray(np.minimum(1, join_blocks(len(q), 100, 1, tails) / total))


@lru_cache
def _normal_range(size: float) -> tuple[Floats, Floats]:
    """Tabulate the log of the chance that `size` standard normal values span more than a width."""
    widths = np.append(np.arange(0, 10, 0.01), np.arange(10, _WIDEST + 0.05, 0.1))
    largest = widths[:, None] / 2 + np.arange(-9, 9, 0.1)
    log_below = special.log_ndtr(largest)
    # Given the largest value, the chance that another lies more than the width below it.
    log_far = np.minimum(0, special.log_ndtr(largest - widths[:, None]) - log_below)
    with np.errstate(divide="ignore"):
        log_any = np.log(-np.expm1((size - 1) * np.log1p(-np.exp(log_far))))
    log_any = np.where(log_far < -100, log_far + math.log(size - 1), log_any)
    log_tails = special.logsumexp((size - 1) * log_below - largest**2 / 2 + log_any, axis=1)
    return widths, log_tails - log_tails[0]
