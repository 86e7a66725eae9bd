"""Analysis of variance. The solution's effects give every sum of squares, without the rows."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from statreg._arrays import norm
from statreg._contract import Comparison, Tests
from statreg._contract.parametric import AnovaType
from statreg._document.anova import AnovaTable
from statreg._models.regression.anova import (
    Gains,
    marginal_table,
    nested_tests,
    term_frame,
    wald_gains,
)
from statreg._models.regression.nesting import restriction

if TYPE_CHECKING:
    from statreg._models.linear.record import LinearFit


def test_terms(fit: LinearFit, type: AnovaType, comparisons: Sequence[Comparison]) -> Tests:
    response = f"\n\nResponse: {fit.schema.response.label}"
    if type > 1:
        frame = term_frame(fit, wald_gains(fit, comparisons), fit.estimates.df, "sum_sq")
        heading = f"Anova Table (Type {'I' * type} tests){response}"
        return Tests(frame, marginal_table(heading, fit.estimates, frame))
    gains = _sequential_gains(fit)
    frame = term_frame(fit, gains, fit.df_residual, "sum_sq")[np.append(gains.df > 0, True)]
    df, sums, statistics, p_values = frame.to_numpy(dtype=float).T
    with np.errstate(all="ignore"):
        columns = {"Df": df, "Sum Sq": sums, "Mean Sq": sums / df}
    columns |= {"F value": statistics, "Pr(>F)": p_values}
    return Tests(
        frame, AnovaTable(f"Analysis of Variance Table{response}", list(frame.index), columns)
    )


def _sequential_gains(fit: LinearFit) -> Gains:
    solution = fit.solution
    ends = (
        np.searchsorted(solution.kept, [t.columns.start, t.columns.stop]) for t in fit.layout.terms
    )
    effects = [solution.effects[start:stop] for start, stop in ends]
    lengths = np.array([norm(own) for own in effects])
    with np.errstate(all="ignore"):
        return Gains(np.array(list(map(len, effects))), lengths**2, (lengths / fit.scale) ** 2)


def test_nested(fits: Sequence[LinearFit]) -> Tests:
    restrictions = [restriction(*pair) for pair in pairwise(fits)]
    lengths = np.array([norm(effects @ directions) for effects, directions in restrictions])
    headings = "Res.Df", "RSS", "Df", "Sum of Sq"
    return nested_tests(fits, restrictions, lengths, "Analysis of Variance Table", headings)
