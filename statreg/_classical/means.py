"""Tests of means: t tests and the one-way analysis of variance."""

import math
from collections.abc import Sequence
from functools import partial, reduce
from operator import add
from typing import Any

import numpy as np
import scipy

from statreg._classical.figures import (
    TWO_SIDED,
    EffectSize,
    Estimate,
    Figures,
    Named,
    check_mu,
    checked_alternative,
    interval,
    t_p_value,
)
from statreg._classical.result import HypothesisTest
from statreg._classical.samples import read_groups, read_samples
from statreg._classical.summaries import Moments
from statreg._contract.estimates import check_level
from statreg._errors import DataError, check_choice, listing

_ROUNDING = 10 * 2.0**-52


def t_test(
    formula: str,
    data: Any,
    *,
    equal_var: bool = False,
    mu: float = 0.0,
    alternative: str = "two-sided",
    level: float = 0.95,
) -> HypothesisTest:
    """Test a mean, or a difference in means, as R's ``t.test`` does.

    Parameters
    ----------
    formula : str
        ``"y ~ g"`` for two groups, ``"y ~ 1"`` for one sample, or ``"Pair(a, b) ~ 1"`` for pairs.
        A difference is the first minus the second.
    data : frame
        Rows that miss a value are left out.
    equal_var : bool
        Whether two groups share one variance. The default is Welch's test, in which they need not.
    mu : float
        The mean, or the difference, under the null hypothesis.
    alternative : {"two-sided", "less", "greater"}
    level : float
        The confidence interval's coverage.

    Returns
    -------
    result
        Its frame has statistic, df, p_value, estimate, conf_low, conf_high, effect_size and nobs.
        The effect size is Cohen's d: the estimate's distance from `mu`, in standard deviations of
        the sample, of the pairs' differences, or of the two groups pooled.

    Examples
    --------
    >>> import statreg as sr
    >>> sr.t_test("mpg ~ am", sr.datasets.load("mtcars"))
        Welch Two Sample t-test
    <BLANKLINE>
    data:  mpg by am
    t = -3.7671, df = 18.332, p-value = 0.001374
    ...
    Effect size: Cohen's d = -1.478
    """
    alternative = checked_alternative(alternative)
    check_choice("equal_var", equal_var, (False, True))
    check_mu(mu)
    check_level(level)
    samples = read_samples(formula, data, ranked=False, several="oneway_test")
    moments = [Moments.of(values) for values in samples.values]
    if samples.groups:
        figures = two_sample_t(samples.groups, moments, equal_var, mu, alternative, level)
    else:
        figures = _one_sample_t(moments[0], samples.paired, mu, alternative, level)
    return HypothesisTest(figures, samples.name, samples.subject, samples.notes)


def oneway_test(formula: str, data: Any, *, equal_var: bool = False) -> HypothesisTest:
    """Test whether several groups have one mean, as R's ``oneway.test`` does.

    Parameters
    ----------
    formula : str
        ``"y ~ g"``. Numbers in g count as groups.
    data : frame
        Rows that miss a value are left out.
    equal_var : bool
        Whether the groups share one variance. The default is Welch's test, in which they need not.

    Returns
    -------
    result
        Its frame has statistic, df, df_denominator, p_value, effect_size and nobs. The effect size
        is eta squared, the share of the sum of squares that lies between the groups.

    Examples
    --------
    >>> import statreg as sr
    >>> sr.oneway_test("mpg ~ cyl", sr.datasets.load("mtcars")).inline()
    'F(2, 18.03) = 31.62, p < .001, η² = .73'
    """
    check_choice("equal_var", equal_var, (False, True))
    samples = read_groups(formula, data, ranked=False, joined_by=" and ")
    figures = oneway(samples.groups, [Moments.of(values) for values in samples.values], equal_var)
    return HypothesisTest(figures, samples.name, samples.subject, samples.notes)


def _one_sample_t(
    sample: Moments, paired: bool, mu: float, alternative: str, level: float
) -> Figures:
    if sample.n < 2:
        raise DataError("A t test needs two complete rows or more. Check how they were selected.")
    error = sample.sd / math.sqrt(sample.n)
    _require_variation(error, [sample])
    what = "mean difference" if paired else "mean"
    figures = _t_figures(Named(what, mu), sample.mean, error, sample.n - 1, alternative, level)
    return figures(
        title="Paired t-test" if paired else "One Sample t-test",
        method="paired t test" if paired else "one-sample t test",
        n=sample.n,
        sample_estimates={what if paired else "mean of x": sample.mean},
        effect=_cohens_d((sample.mean - mu) / sample.sd),
    )


def two_sample_t(
    groups: Sequence[str],
    moments: Sequence[Moments],
    equal_var: bool = False,
    mu: float = 0.0,
    alternative: str = TWO_SIDED,
    level: float = 0.95,
) -> Figures:
    first, second = moments
    n = first.n + second.n
    _require_rows(groups, moments, equal_var)
    pooled_sd = math.hypot(first.scatter, second.scatter) / math.sqrt(n - 2)
    errors = [(pooled_sd if equal_var else group.sd) / math.sqrt(group.n) for group in moments]
    error = math.hypot(*errors)
    _require_variation(error, moments)
    shares = [(part / error) ** 2 for part in errors]
    df = (
        n - 2
        if equal_var
        else 1 / sum(s * s / (m.n - 1) for s, m in zip(shares, moments, strict=True))
    )
    null = Named(f"difference in means between group {groups[0]} and group {groups[1]}", mu)
    difference = first.mean - second.mean
    figures = _t_figures(null, difference, error, df, alternative, level)
    return figures(
        title="Two Sample t-test" if equal_var else "Welch Two Sample t-test",
        method="Student's t test" if equal_var else "Welch's t test",
        n=n,
        sample_estimates={
            f"mean in group {name}": group.mean for name, group in zip(groups, moments, strict=True)
        },
        effect=_cohens_d((difference - mu) / pooled_sd),
    )


def _t_figures(
    null: Named, estimate: float, error: float, df: float, alternative: str, level: float
) -> partial[Figures]:
    """Fill in what all t tests share."""
    t = (estimate - null.value) / error
    name = "Mean" if null.name == "mean" else "Difference"
    return partial(
        Figures,
        p_value=t_p_value(t, df, alternative),
        statistic=Named("t", t),
        df=(df,),
        null=null,
        alternative=alternative,
        estimate=Estimate(
            name, estimate, *interval(estimate, error, df, level, alternative), level
        ),
    )


def _cohens_d(value: float) -> EffectSize:
    return EffectSize("Cohen's d", "d", value, at_most_one=False)


def oneway(groups: Sequence[str], moments: Sequence[Moments], equal_var: bool = False) -> Figures:
    _require_rows(groups, moments, equal_var)
    total, k = reduce(add, moments), len(moments)
    _require_variation(math.hypot(*(group.scatter for group in moments)) / total.n, moments)
    # Counted from the overall mean in overall standard deviations, no square overflows.
    sizes = np.array([group.n for group in moments], dtype=float)
    means = np.array([(group.mean - total.mean) / total.sd for group in moments])
    squares = np.array([(group.scatter / total.sd) ** 2 for group in moments])
    between, within = float(sizes @ means**2), float(squares.sum())
    if equal_var:
        df = float(total.n - k)
        statistic = between / (k - 1) / (within / df)
    else:
        if constant := [repr(g) for g, m in zip(groups, moments, strict=True) if m.sd == 0]:
            raise DataError(
                f"The values in {listing(constant)} do not vary, and Welch's test divides by each "
                "group's variance. Use equal_var=True, or kruskal_test."
            )
        weights = sizes * (sizes - 1) / squares
        shares = weights / weights.sum()
        spread = float(((1 - shares) ** 2 / (sizes - 1)).sum()) / (k * k - 1)
        df = 1 / (3 * spread)
        statistic = float(weights @ (means - shares @ means) ** 2) / (k - 1)
        statistic /= 1 + 2 * (k - 2) * spread
    return Figures(
        title="One-way analysis of means"
        + ("" if equal_var else " (not assuming equal variances)"),
        method="one-way ANOVA" if equal_var else "Welch's ANOVA",
        p_value=float(scipy.special.fdtrc(k - 1, df, statistic)),
        n=total.n,
        statistic=Named("F", statistic),
        df=(k - 1, df),
        effect=EffectSize("η²", "η²", between / (between + within)),
    )


def _require_rows(groups: Sequence[str], moments: Sequence[Moments], equal_var: bool) -> None:
    lone = [repr(name) for name, group in zip(groups, moments, strict=True) if group.n < 2]
    if len(lone) == len(groups):
        raise DataError(
            "Each group has one row, which shows no variation within groups. The groups go after "
            "the ~; to relate two measurements, use cor_test."
        )
    if lone and not equal_var:
        raise DataError(
            f"Welch's test needs two rows in each group, and there is one in {listing(lone)}. "
            "Leave such groups out, or use equal_var=True."
        )


def _require_variation(error: float, moments: Sequence[Moments]) -> None:
    if not error > _ROUNDING * max(abs(group.mean) for group in moments):
        where = " within groups" if len(moments) > 1 else ""
        raise DataError(
            f"The values do not vary{where}, beyond rounding, so a mean has no standard error. "
            "Check that the formula names the right columns."
        )
