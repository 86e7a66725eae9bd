"""Tests of Pearson's, Spearman's and Kendall's correlations."""

import math
from collections.abc import Callable
from functools import cache
from itertools import chain, permutations
from typing import Any

import numpy as np
import scipy
from numpy.polynomial.polynomial import polyval2d

from statreg._arrays import Floats, Ints
from statreg._classical.figures import (
    EffectSize,
    Estimate,
    Figures,
    Named,
    checked_alternative,
    interval,
    sided,
    t_p_value,
    z_p_value,
)
from statreg._classical.ranks import EXACT_BELOW, TIES
from statreg._classical.result import HypothesisTest
from statreg._classical.samples import read_two
from statreg._classical.summaries import Tally
from statreg._contract.estimates import check_level
from statreg._errors import DataError, Note, check_choice

_MOST_ENUMERATED, _MOST_BY_SERIES = 9, 1290  # rows of Spearman's test, as in R

# The Edgeworth series of Best and Roberts (1975), "The upper tail probabilities of Spearman's rho":
# the coefficients of the powers of z² (down) and of 1/n (across).
_EDGEWORTH = np.array(
    [
        [0.2274, 0.2531, 0.1745],
        [-0.0758, 0.1033, 0.3932],
        [0.0, -0.0879, -0.0151],
        [0.0, 0.0072, -0.0831],
        [0.0, 0.0, 0.0131],
        [0.0, 0.0, -0.00046],
    ]
)


def cor_test(
    formula: str,
    data: Any,
    *,
    method: str = "pearson",
    alternative: str = "two-sided",
    level: float = 0.95,
) -> HypothesisTest:
    """Test a correlation, as R's ``cor.test`` does.

    Parameters
    ----------
    formula : str
        ``"~ a + b"``.
    data : frame
        Rows that miss a value are left out.
    method : {"pearson", "spearman", "kendall"}
    alternative : {"two-sided", "less", "greater"}
    level : float
        The coverage of the confidence interval, which Pearson's correlation has from four rows on.

    Returns
    -------
    result
        Its frame has statistic, df, p_value, estimate, any conf_low and conf_high, effect_size,
        which is the correlation again, and nobs.

    Examples
    --------
    >>> import statreg as sr
    >>> sr.cor_test("~ Ozone + Wind", sr.datasets.load("airquality")).inline()
    'r(114) = -.60, p < .001'
    """
    alternative = checked_alternative(alternative)
    check_choice("method", method, METHODS)
    check_level(level)
    rows = read_two(formula, data)
    a, b = rows.columns
    x, y = (column.numbers(ranked=method != "pearson") for column in rows.columns)
    if len(rows) < 3:
        raise DataError(
            "A correlation's test needs three complete rows or more. Check how they were selected."
        )
    for column, values in ((a, x), (b, y)):
        if values.min() == values.max():
            raise DataError(
                f"{column.name} does not vary in the complete rows, so it has no correlation. "
                "Check how the rows were selected."
            )
    figures = METHODS[method](x, y, alternative, level)
    return HypothesisTest(figures, f"{a.name} and {b.name}", rows.subject(" and "), rows.notes)


def _pearson(x: Floats, y: Floats, alternative: str, level: float) -> Figures:
    n, (r, t) = len(x), _r_and_t(x, y)
    ends = (math.nan, math.nan)
    if n > 3:
        z = math.asinh(t / math.sqrt(n - 2))  # Fisher's, with its digits where r is near 1
        low, high = interval(z, 1 / math.sqrt(n - 3), math.inf, level, alternative)
        ends = (math.tanh(low), math.tanh(high))
    return Figures(
        title="Pearson's product-moment correlation",
        method="Pearson's correlation",
        p_value=t_p_value(t, n - 2, alternative),
        n=n,
        statistic=Named("t", t),
        df=(n - 2,),
        null=Named("correlation", 0),
        alternative=alternative,
        estimate=Estimate("r", r, *ends, level),
        sample_estimates={"cor": r},
        effect=EffectSize("r", "r", r),
    )


def _r_and_t(x: Floats, y: Floats) -> tuple[float, float]:
    """With unit vectors, 1 - r and 1 + r are sums of squares, which lose no digits."""
    u, v = _unit(x), _unit(y)
    apart, together = float(((u - v) ** 2).sum()), float(((u + v) ** 2).sum())
    r = (together - apart) / (together + apart)
    if abs(r) == 1:
        return r, r * math.inf
    return r, 2 * r * math.sqrt((len(x) - 2) / (apart * together))


def _unit(values: Floats) -> Floats:
    centred = values - values.mean()
    return np.asarray(centred / scipy.linalg.norm(centred))


def _spearman(x: Floats, y: Floats, alternative: str, level: float) -> Figures:
    n, across, down = len(x), Tally.of(x), Tally.of(y)
    rho, t = _r_and_t(across.ranks(x), down.ranks(y))
    s, tied = (n**3 - n) * (1 - rho) / 6, across.has_ties or down.has_ties
    notes = [TIES] if tied and n < EXACT_BELOW else []
    if tied or n > _MOST_BY_SERIES:
        p_value = t_p_value(t, n - 2, alternative)
    else:
        s = round(s)
        p_value = sided(_s_at_least(s, n), _s_at_least((n**3 - n) // 3 - s, n), alternative)
        if p_value < math.exp(-math.lgamma(n + 1)) or p_value == 0:  # than any one order has
            message = (
                "The series that gives this p-value, as in R, fails so far out in the tail. "
                "Report it as p < 0.001."
            )
            notes.append(Note("far_tail", message))
    return Figures(
        title="Spearman's rank correlation rho",
        method="Spearman's rank correlation",
        p_value=p_value,
        n=n,
        statistic=Named("S", s),
        null=Named("rho", 0),
        alternative=alternative,
        estimate=Estimate("ρ", rho),
        sample_estimates={"rho": rho},
        effect=EffectSize("ρ", "ρ", rho),
        notes=tuple(notes),
    )


def _s_at_least(s: int, n: int) -> float:
    """Return the chance that the squared differences of untied ranks sum to `s` or more."""
    if n <= _MOST_ENUMERATED:
        return float(_orders_by_s(n)[s:].sum() / math.factorial(n))
    if s == 0:
        return 1.0
    z = (6 * (s - 1) / (n**3 - n) - 1) * math.sqrt(n - 1)
    correction = z / n * polyval2d(z * z, 1 / n, _EDGEWORTH) * math.exp(-z * z / 2)
    return float(np.clip(scipy.special.ndtr(-z) + correction, 0, 1))


@cache
def _orders_by_s(n: int) -> Ints:
    orders = np.fromiter(chain.from_iterable(permutations(range(n))), np.int8).reshape(-1, n)
    return np.bincount(((orders - np.arange(n, dtype=np.int8)) ** 2).sum(axis=1))


def _kendall(x: Floats, y: Floats, alternative: str, level: float) -> Figures:
    n, across, down = len(x), Tally.of(x), Tally.of(y)
    exact = n < EXACT_BELOW and not (across.has_ties or down.has_ties)
    found = scipy.stats.kendalltau(
        x, y, method="exact" if exact else "asymptotic", alternative=alternative
    )
    tau, p_value = float(found.statistic), float(found.pvalue)
    if exact:
        statistic = Named("T", round((tau + 1) * n * (n - 1) / 4))
    else:
        statistic = Named("z", _kendall_z(tau, across, down))
        p_value = z_p_value(statistic.value, 1, alternative)
    return Figures(
        title="Kendall's rank correlation tau",
        method="Kendall's rank correlation",
        p_value=p_value,
        n=n,
        statistic=statistic,
        null=Named("tau", 0),
        alternative=alternative,
        estimate=Estimate("τ", tau),
        sample_estimates={"tau": tau},
        effect=EffectSize("τ", "τ", tau),
        notes=(TIES,) if n < EXACT_BELOW and not exact else (),
    )


def _kendall_z(tau: float, across: Tally, down: Tally) -> float:
    """Standardize the concordant less the discordant pairs, allowing for ties."""

    def not_all_tied(tally: Tally, size: int) -> float:
        """Count the ordered pairs, or triples, whose values are not all the same."""
        tied = np.prod([tally.counts - float(step) for step in range(size)], axis=0).sum()
        return math.perm(tally.n, size) - float(tied)

    pairs, triples = (not_all_tied(across, size) * not_all_tied(down, size) for size in (2, 3))
    variance = pairs / (2 * math.perm(down.n, 2)) + triples / (9 * math.perm(down.n, 3))
    return tau * math.sqrt(pairs / variance) / 2


METHODS: dict[str, Callable[[Floats, Floats, str, float], Figures]] = {
    "pearson": _pearson,
    "spearman": _spearman,
    "kendall": _kendall,
}
