"""How a variable differs between the groups. Rows without a group, or a value, take no part."""

import math
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from statreg._arrays import Floats
from statreg._classical.counts import LEAST_EXPECTED, chi_squared, expected_counts, fisher
from statreg._classical.figures import Figures
from statreg._classical.means import oneway, two_sample_t
from statreg._classical.ranks import kruskal, rank_sum
from statreg._classical.summaries import Moments
from statreg._errors import DataError
from statreg._reporting.description.counting import Column, Groups, Sample
from statreg._reporting.description.summaries import Levels, Summary, Test

_NO_TEST = Test("", math.nan)


def compare_groups(summary: Summary, column: Column, groups: Groups) -> Test:
    if summary.levels is not None:
        return _test_counts(_counts(summary.levels, groups))
    samples = _samples(column, groups)
    if len(samples) < 2:
        return _NO_TEST
    try:
        if summary.shown == "median":
            return _test_ranks(samples)
        figures = _test_means([sample.moments for sample in samples])
    except DataError:  # too few values, or none that differ
        return _NO_TEST
    return Test(figures.method, figures.p_value, "means")


def _samples(column: Column, groups: Groups) -> list[Sample]:
    return [sample for sample in column.samples[: len(groups.levels)] if sample.moments.n]


def _counts(levels: Levels, groups: Groups) -> Floats:
    counts = levels.counts[: len(groups.levels)].astype(float)
    return np.asarray(counts[counts.any(axis=1)][:, counts.any(axis=0)])


def _test_means(moments: Sequence[Moments]) -> Figures:
    names = [""] * len(moments)
    return two_sample_t(names, moments) if len(moments) == 2 else oneway(names, moments)


def _test_ranks(samples: Sequence[Sample]) -> Test:
    bits = max(sample.lost_bits for sample in samples)
    tallies = [sample.rounded(bits).tally for sample in samples]
    figures = rank_sum(tallies[0], tallies[1]) if len(tallies) == 2 else kruskal(tallies)
    return Test(figures.method + (" of rounded values" if bits else ""), figures.p_value, "medians")


def _test_counts(counts: Floats) -> Test:
    if min(counts.shape) < 2:
        return _NO_TEST
    if expected_counts(counts).min() < LEAST_EXPECTED:
        figures = fisher(counts)
        return Test(figures.method, figures.p_value)
    figures = chi_squared(counts, correct=False)
    return Test(f"{figures.method} without continuity correction", figures.p_value, "counts")


def standardized_difference(summary: Summary, column: Column, groups: Groups) -> float:
    if summary.levels is None:
        moments = [sample.moments for sample in _samples(column, groups)]
        pairs = [_between_means(*pair) for pair in combinations(moments, 2)]
    else:
        counts = _counts(summary.levels, groups)
        shares = counts / counts.sum(axis=1, keepdims=True)
        pairs = [_between_shares(*pair) for pair in combinations(shares, 2)]
    return sum(pairs) / len(pairs) if pairs else math.nan


def _between_means(one: Moments, other: Moments) -> float:
    gap, sd = abs(one.mean - other.mean), math.hypot(one.sd, other.sd) / math.sqrt(2)
    if sd == 0:
        return math.inf if gap else 0.0
    return gap / sd


def _between_shares(one: Floats, other: Floats) -> float:
    """Yang and Dalton's Mahalanobis distance, which for two levels is the usual difference.

    The mean of the two covariances is that of the mean shares, less a term of rank one. So the
    distance follows from the chi-squared distance, with no matrix to invert.
    """
    if not (one * other).any():
        return math.inf
    used = one + other > 0
    squared = float(((one - other)[used] ** 2 / ((one + other)[used] / 2)).sum())
    return math.sqrt(squared / (1 - squared / 4))
