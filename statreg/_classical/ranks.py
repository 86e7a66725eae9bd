"""Tests of ranks: Wilcoxon's two, and Kruskal and Wallis's."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import scipy

from statreg._arrays import Floats
from statreg._classical.figures import (
    TWO_SIDED,
    EffectSize,
    Figures,
    Named,
    check_mu,
    checked_alternative,
    z_p_value,
)
from statreg._classical.result import HypothesisTest
from statreg._classical.samples import read_groups, read_samples
from statreg._classical.summaries import Tally
from statreg._errors import Caution, DataError, Note, counted

EXACT_BELOW = 50  # as in R
TIES = Note("ties", "Some values are tied, so the p-value is an approximation, as in R.")


def wilcox_test(
    formula: str, data: Any, *, mu: float = 0.0, alternative: str = "two-sided"
) -> HypothesisTest:
    """Wilcoxon's rank-sum (Mann-Whitney) or signed-rank test, as R's ``wilcox.test``.

    The p-value is exact for samples under 50 without ties or zero differences. Otherwise it comes
    from the normal approximation, with a continuity correction.

    Parameters
    ----------
    formula : str
        ``"y ~ g"`` for two groups, ``"y ~ 1"`` for one sample, or ``"Pair(a, b) ~ 1"`` for pairs.
        A shift is the first minus the second.
    data : frame
        Rows that miss a value are left out.
    mu : float
        The location, or the shift, under the null hypothesis.
    alternative : {"two-sided", "less", "greater"}

    Returns
    -------
    result
        Its frame has statistic, df, p_value, effect_size and nobs. The effect size is the
        rank-biserial correlation, which is positive where the first sample tends to be larger.

    Examples
    --------
    >>> import statreg as sr
    >>> sr.wilcox_test("mpg ~ am", sr.datasets.load("mtcars")).inline()
    'W = 42, p = .002, rank-biserial r = -.66'
    """
    alternative = checked_alternative(alternative)
    check_mu(mu)
    samples = read_samples(formula, data, ranked=True, several="kruskal_test")
    shifted, *others = samples.values[0] - mu, *samples.values[1:]
    if others:
        figures = rank_sum(Tally.of(shifted), Tally.of(others[0]), mu, alternative)
    else:
        figures = _signed_rank(shifted, samples.paired, mu, alternative)
    return HypothesisTest(figures, samples.name, samples.subject, samples.notes)


def kruskal_test(formula: str, data: Any) -> HypothesisTest:
    """Compare the ranks of several groups, as R's ``kruskal.test`` does.

    Parameters
    ----------
    formula : str
        ``"y ~ g"``. Numbers in g count as groups.
    data : frame
        Rows that miss a value are left out.

    Returns
    -------
    result
        Its frame has statistic, df, p_value, effect_size and nobs. The effect size is epsilon
        squared, the share of the ranks' variance that lies between the groups.

    Examples
    --------
    >>> import statreg as sr
    >>> sr.kruskal_test("Ozone ~ Month", sr.datasets.load("airquality")).inline()
    'H(4) = 29.27, p < .001, ε² = .25'
    """
    samples = read_groups(formula, data, ranked=True, joined_by=" by ")
    figures = kruskal([Tally.of(values) for values in samples.values])
    return HypothesisTest(figures, samples.name, samples.subject, samples.notes)


def rank_sum(first: Tally, second: Tally, mu: float = 0.0, alternative: str = TWO_SIDED) -> Figures:
    """The first sample comes with `mu` already taken off."""
    both, pairs = _pooled([first, second]), first.n * second.n
    w = float(first.counts @ both.ranks(first.values)) - first.n * (first.n + 1) / 2
    small = max(first.n, second.n) < EXACT_BELOW
    if exact := small and not both.has_ties:
        found = scipy.stats.mannwhitneyu(
            first.values, second.values, alternative=alternative, method="exact"
        )
        p_value = float(found.pvalue)
    else:
        sd = math.sqrt(pairs * both.rank_variance / (both.n - 1))
        p_value = z_p_value(w - pairs / 2, sd, alternative, continuity=0.5)
    return Figures(
        title=_title("rank sum", exact),
        method="Wilcoxon rank-sum test",
        p_value=p_value,
        n=both.n,
        statistic=Named("W", w),
        null=Named("location shift", mu),
        alternative=alternative,
        effect=_rank_biserial(w / pairs),
        notes=(TIES,) if small and not exact else (),
    )


def _signed_rank(differences: Floats, paired: bool, mu: float, alternative: str) -> Figures:
    signed = differences[differences != 0]
    n, zeros = len(signed), len(differences) - len(signed)
    if not n:
        raise DataError(
            f"Every {'difference' if paired else 'value'} is {mu:g}, which leaves none to rank. "
            "Check that the formula names the right columns."
        )
    sizes = Tally.of(np.abs(signed))
    ranks = sizes.ranks(np.abs(signed))
    v, total = float(ranks[signed > 0].sum()), n * (n + 1) / 2
    if exact := n < EXACT_BELOW and not zeros and not sizes.has_ties:
        p_value = float(
            scipy.stats.wilcoxon(signed, alternative=alternative, method="exact").pvalue
        )
    else:
        sd = math.sqrt(ranks @ ranks) / 2
        p_value = z_p_value(v - total / 2, sd, alternative, continuity=0.5)
    return Figures(
        title=_title("signed rank", exact),
        method="Wilcoxon signed-rank test",
        p_value=p_value,
        n=len(differences),
        statistic=Named("V", v),
        null=Named("location shift" if paired else "location", mu),
        alternative=alternative,
        effect=_rank_biserial(v / total),
        notes=tuple(_signed_rank_notes(sizes, zeros)),
    )


def _signed_rank_notes(sizes: Tally, zeros: int) -> Iterator[Note]:
    if zeros:
        yield Note(
            "zero_differences",
            f"The test leaves out {counted(zeros, 'difference')} of zero, and its p-value is an "
            "approximation, as in R.",
        )
    elif sizes.n < EXACT_BELOW and sizes.has_ties:
        yield TIES
    finite = sizes.values[np.isfinite(sizes.values)]
    if (np.diff(finite) < 1e-12 * finite[1:]).any():
        yield Note(
            "near_ties",
            "Some differences are equal but for rounding, as 0.3 - 0.1 and 0.4 - 0.2 are, and were "
            "ranked apart, as in R. To tie them, test the rounded differences, as in "
            "round(a - b, 8) ~ 1.",
        )


def kruskal(groups: Sequence[Tally]) -> Figures:
    everyone, k = _pooled(groups), len(groups)
    n = everyone.n
    ranks = everyone.ranks(np.concatenate([group.values for group in groups])) - (n + 1) / 2
    by_group = np.split(ranks, np.cumsum([len(group.values) for group in groups])[:-1])
    between = sum(float(g.counts @ r) ** 2 / g.n for g, r in zip(groups, by_group, strict=True))
    share = between / (n * everyone.rank_variance)
    crowded = Caution(
        "small_groups",
        f"There are {k:,} groups in {n:,} rows, too few rows in each for the p-value to hold. The "
        "groups go after the ~; to relate two measurements, use cor_test.",
    )
    return Figures(
        title="Kruskal-Wallis rank sum test",
        method="Kruskal-Wallis test",
        p_value=float(scipy.special.chdtrc(k - 1, (n - 1) * share)),
        n=n,
        statistic=Named("Kruskal-Wallis chi-squared", (n - 1) * share),
        df=(k - 1,),
        effect=EffectSize("ε²", "ε²", share),
        notes=(crowded,) if n < 2 * k else (),
    )


def _pooled(groups: Sequence[Tally]) -> Tally:
    everyone = Tally.pooled(groups)
    if len(everyone.values) < 2:
        raise DataError(
            "All values are the same, so their ranks tell no group from another. Check that the "
            "formula names the right columns."
        )
    return everyone


def _title(kind: str, exact: bool) -> str:
    return f"Wilcoxon {kind} {'exact test' if exact else 'test with continuity correction'}"


def _rank_biserial(share_in_favour: float) -> EffectSize:
    return EffectSize("Rank-biserial r", "rank-biserial r", 2 * share_in_favour - 1)
