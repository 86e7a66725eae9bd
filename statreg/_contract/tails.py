"""Upper tails of t and F.

Importing scipy.special would double statreg's share of the wait for a first summary, so
small models sum the incomplete beta function's continued fraction here (DLMF 8.17.22).
"""

import math

import numpy as np
import scipy

from statreg._arrays import Floats

_MOST_DF = 1_000  # beyond which differences of log-gammas lose digits
_MOST_VALUES = 30
_RANGE = (1e-100, 1e100)


def t_tails(statistics: Floats, df: Floats | float) -> Floats:
    """Return the chance of a larger absolute value. Infinite degrees of freedom give z."""
    sizes = np.abs(statistics)
    is_small = (
        np.ndim(df) == 0 and df <= _MOST_DF and sizes.ndim == 1 and len(sizes) <= _MOST_VALUES
    )
    if is_small and (sizes < 1e50).all():
        return np.array([f_tail(t * t, 1, float(df)) for t in sizes.tolist()])
    tails = np.where(np.isinf(df), scipy.special.ndtr(-sizes), scipy.special.stdtr(df, -sizes))
    return np.asarray(2 * tails)


def f_tail(statistic: float, count: float, df: float) -> float:
    if not (_RANGE[0] < statistic < _RANGE[1] and 0 < count <= _MOST_DF and 0 < df <= _MOST_DF):
        return float(scipy.special.fdtrc(count, df, statistic))
    total = df + count * statistic
    x, rest, a, b = df / total, count * statistic / total, df / 2, count / 2
    # The fraction converges quickly on one side of the mean only.
    return _beta(x, rest, a, b) if x < (a + 1) / (a + b + 2) else 1 - _beta(rest, x, b, a)


def _beta(x: float, rest: float, a: float, b: float) -> float:
    """Return I_x(a, b), by Lentz's method. `rest` is 1 - x with all its digits."""
    fraction, upper, lower = 1.0, 1.0, 0.0
    for step in range(1, 1_000):
        m = step // 2
        top = -(a + m) * (a + b + m) if step % 2 else m * (b - m)
        term = x * top / ((a + step - 1) * (a + step))
        upper, lower = 1 + term / upper, 1 / (1 + term * lower)
        fraction *= upper * lower
        if abs(upper * lower - 1) < 1e-15:
            break
    scale = math.lgamma(a + b) - math.lgamma(a) - math.lgamma(b)
    return math.exp(scale + a * math.log(x) + b * math.log(rest)) / (a * fraction)
