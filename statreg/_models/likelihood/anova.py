"""Tests of terms and of nested models: likelihood ratios, or with robust errors Wald's."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from statreg._contract import Comparison, Test, Tests
from statreg._contract.parametric import AnovaType
from statreg._document.anova import AnovaTable, Column, wald_columns
from statreg._models.regression.anova import Gains, marginal_table, term_frame
from statreg._models.regression.nesting import restriction

if TYPE_CHECKING:
    from statreg._models.likelihood.record import LikelihoodFit
    from statreg._models.regression.record import Designed

_TITLE = "Analysis of Deviance Table"


def test_terms(fit: LikelihoodFit, type: AnovaType, comparisons: Sequence[Comparison]) -> Tests:
    covariance, refit = fit.classical if type == 1 else fit.estimates, cache(fit.submodel)
    pairs = [(refit(larger), refit(smaller)) for larger, smaller in comparisons]
    lost = [(fit.lost(larger), fit.lost(smaller)) for larger, smaller in comparisons]
    df = np.array([both.shape[1] - aside.shape[1] for aside, both in lost], dtype=float)
    drops = np.maximum(0, [2 * (larger.value - smaller.value) for larger, smaller in pairs])
    drops[df == 0] = 0 if type == 1 else np.nan
    sizes, converged = drops, all(model.converged for pair in pairs for model in pair)
    if not covariance.errors.is_classical:
        sizes = np.array([fit.wald(both) - fit.wald(aside) for aside, both in lost])
        converged = True
    frame = term_frame(fit, Gains(df, drops, sizes), covariance.df, "deviance")
    terms = frame.iloc[:-1]  # as in R, these models have no row of residuals
    response = f"Response: {fit.schema.response.label}"
    if type != 1:
        heading = f"{_TITLE} (Type {'I' * type} tests)\n\n{response}"
        return Tests(terms, marginal_table(heading, covariance, frame), converged)
    columns: dict[str, Column] = {
        "loglik": (np.append(0, drops.cumsum()) - fit.null_deviance) / 2,
        "Chisq": np.append(np.nan, drops),
        "Df": np.append(np.nan, df),
        "Pr(>|Chi|)": np.append(np.nan, terms["p_value"]),
    }
    heading = f"{_TITLE}\n\n{response}\nTerms added sequentially (first to last)\n"
    return Tests(terms, AnovaTable(heading, ["NULL", *terms.index], columns), converged)


def test_nested(fits: Sequence[LikelihoodFit]) -> Tests:
    return nested_table(fits, [_test(*pair) for pair in pairwise(fits)])


def nested_table(fits: Sequence[Designed], tests: Sequence[Test]) -> Tests:
    """There is a test for each model but the first."""
    tests = [Test(0, math.inf, np.nan, np.nan), *tests]
    df, denominators, statistics, p_values = np.array(tests, dtype=float).T
    df[0] = np.nan
    frame = pd.DataFrame(
        {
            "df_residual": [fit.df_residual for fit in fits],
            "deviance": [fit.deviance for fit in fits],
            "df": df,
            "statistic": statistics,
            "p_value": p_values,
        }
    )
    columns: dict[str, Column]
    title, columns = "Wald test", {"Df": df, **wald_columns(denominators[-1], statistics, p_values)}
    if fits[-1].estimates.errors.is_classical:
        title, columns = (
            "Likelihood ratio tests",
            {"loglik": [fit.log_likelihood for fit in fits], **columns},
        )
    return Tests(frame, AnovaTable(title, [str(at + 1) for at in range(len(fits))], columns))


def _test(smaller: LikelihoodFit, larger: LikelihoodFit) -> Test:
    effects, lost = restriction(smaller, larger)
    directions = larger.basis.lifted(lost)
    if larger.estimates.errors.is_classical:
        return Test.of(smaller.deviance - larger.deviance, directions.shape[1], math.inf)
    # Where the smaller model has a further offset, it holds the parameters at that.
    offset = (larger.solution.effects - effects) / math.sqrt(larger.basis.weight)
    origin = larger.basis.lifted(offset[:, None]).sum(axis=1)
    return Test.of(larger.wald(directions, origin), directions.shape[1], larger.estimates.df)
