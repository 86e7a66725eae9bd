"""Tests of independence in a table of counts that has no empty row or column."""

import math
from dataclasses import replace

import numpy as np
import scipy

from statreg._arrays import Floats
from statreg._classical.figures import TWO_SIDED, EffectSize, Estimate, Figures, Named
from statreg._classical.fisher import REPLICATES, exact_p_value, simulated_p_value
from statreg._errors import Caution, Note

LEAST_EXPECTED = 5

_FISHER = "Fisher's Exact Test for Count Data"


def expected_counts(counts: Floats) -> Floats:
    return np.asarray(np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum())


def chi_squared(counts: Floats, *, correct: bool) -> Figures:
    found = scipy.stats.chi2_contingency(counts, correction=correct)
    expected = expected_counts(counts)
    corrected = correct and counts.shape == (2, 2) and (counts != expected).any()
    yates = " with Yates' continuity correction" if corrected else ""
    notes = []
    if small := int((expected < LEAST_EXPECTED).sum()):
        message = (
            f"The expected count is under {LEAST_EXPECTED} in {small} of the {counts.size} cells "
            f"(the least is {expected.min():.3g}), so the p-value may be inaccurate. "
            'test("fisher") needs no large counts.'
        )
        notes.append(Caution("small_expected_counts", message))
    return Figures(
        title=f"Pearson's Chi-squared test{yates}",
        method=f"Pearson's chi-squared test{yates}",
        p_value=float(found.pvalue),
        n=counts.sum().item(),
        statistic=Named("X-squared", float(found.statistic)),
        df=(int(found.dof),),
        effect=_cramers_v(counts),
        notes=tuple(notes),
    )


def fisher(counts: Floats, alternative: str = TWO_SIDED, seed: int = 0) -> Figures:
    whole = counts.astype(np.intp)
    p_value: float | None
    if counts.shape == (2, 2):
        p_value = float(scipy.stats.fisher_exact(whole, alternative).pvalue)
    else:
        p_value = exact_p_value(whole)
    figures = Figures(
        title=_FISHER,
        method="Fisher's exact test",
        p_value=simulated_p_value(whole, seed) if p_value is None else p_value,
        n=int(whole.sum()),
        alternative=alternative,
        effect=_cramers_v(counts),
    )
    if p_value is not None:
        return figures
    error = math.sqrt(figures.p_value * (1 - figures.p_value) / REPLICATES)
    message = (
        f"The table is too large to enumerate, so the p-value comes from {REPLICATES:,} random "
        f"tables, drawn with seed={seed}. Its standard error is {error:.5f}, and it cannot be "
        f"under {1 / REPLICATES:.5f}."
    )
    return replace(
        figures,
        title=f"{_FISHER} with simulated p-value (based on {REPLICATES:.0e} replicates)",
        method=f"Fisher's test, simulated from {REPLICATES:,} tables",
        notes=(Note("simulated", message),),
    )


def with_odds_ratio(figures: Figures, counts: Floats, level: float) -> Figures:
    """Add a two-by-two table's conditional odds ratio, with its exact interval."""
    tail = (1 - level) / 2 if figures.alternative == TWO_SIDED else 1 - level
    ratio, low, high = _conditional_odds_ratio(counts, tail)
    low = 0.0 if figures.alternative == "less" else low
    high = math.inf if figures.alternative == "greater" else high
    return replace(
        figures,
        null=Named("odds ratio", 1),
        estimate=Estimate("Odds ratio", ratio, low, high, level, is_ratio=True),
        sample_estimates={"odds ratio": ratio},
    )


def _conditional_odds_ratio(counts: Floats, tail: float) -> tuple[float, float, float]:
    """Solve for the ratios at which the first cell is as expected, or on the edge of a tail.

    scipy's odds_ratio takes minutes on counts of 100,000. Only tables near the observed one
    matter: those that move up to some dozens of standard deviations into or out of its diagonal.
    """
    a, b, c, d = counts.ravel().tolist()
    reach = 500 + 40 * math.isqrt(int(counts.min()))
    moves = np.arange(-min(a, d, reach), min(b, c, reach) + 1.0)
    up = moves[1:]
    steps = np.log((b - up + 1) * (c - up + 1) / ((a + up) * (d + up)))
    logs = np.append(0, np.cumsum(steps))

    def solve(values: Floats, mean: float) -> float:
        def excess(log_ratio: float) -> float:
            return float(scipy.special.softmax(logs + moves * log_ratio) @ values) - mean

        return math.exp(scipy.optimize.brentq(excess, -200, 200, xtol=1e-14))

    is_least, is_most = a * d == 0, b * c == 0
    return (
        0.0 if is_least else math.inf if is_most else solve(moves, 0),
        0.0 if is_least else solve((moves >= 0).astype(float), tail),
        math.inf if is_most else solve((moves <= 0).astype(float), tail),
    )


def _cramers_v(counts: Floats) -> EffectSize:
    expected = expected_counts(counts)
    most = counts.sum() * (min(counts.shape) - 1)
    return EffectSize(
        "Cramér's V", "V", math.sqrt(((counts - expected) ** 2 / expected).sum() / most)
    )
