"""Analysis of deviance, which refits the model without each term."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from statreg._arrays import norm
from statreg._contract import Comparison, Tests
from statreg._contract.parametric import AnovaType
from statreg._document.anova import AnovaTable, Column, deviance_columns
from statreg._models.glm.likelihood import submodel
from statreg._models.regression.anova import (
    Gains,
    marginal_table,
    nested_tests,
    term_frame,
    wald_gains,
)
from statreg._models.regression.covariance import Covariance
from statreg._models.regression.fitted_rows import FittedRows
from statreg._models.regression.nesting import restriction

if TYPE_CHECKING:
    from statreg._models.glm.record import GlmFit

_TITLE = "Analysis of Deviance Table"


def test_terms(fit: GlmFit, type: AnovaType, comparisons: Sequence[Comparison]) -> Tests:
    covariance, refit = (
        fit.classical if type == 1 else _covariance(fit),
        cache(partial(submodel, fit)),
    )
    pairs = [(refit(larger), refit(smaller)) for larger, smaller in comparisons]
    df = np.array([larger.rank - smaller.rank for larger, smaller in pairs], dtype=float)
    drops = np.maximum(0, [smaller.deviance - larger.deviance for larger, smaller in pairs])
    drops[df == 0] = 0 if type == 1 else np.nan
    converged = all(model.converged for pair in pairs for model in pair)
    with np.errstate(all="ignore"):
        gains = Gains(df, drops, drops / covariance.scale**2)
    if not covariance.errors.is_classical:
        gains, converged = wald_gains(fit, comparisons)._replace(deviance=drops), True
    frame = term_frame(fit, gains, covariance.df, "deviance")
    if type == 1:
        return Tests(frame, _sequential_table(fit, frame), converged)
    heading = f"{_TITLE} (Type {'I' * type} tests)\n\nResponse: {fit.schema.response.label}"
    shown = frame.copy()
    if covariance.errors.is_classical and fit.family.has_dispersion:
        heading += "\nError estimate based on Pearson residuals\n"
        shown.iloc[-1, 1] = covariance.scale**2 * fit.df_residual
    return Tests(frame, marginal_table(heading, covariance, shown), converged)


def _covariance(fit: GlmFit) -> Covariance:
    if fit.family.has_dispersion and fit.estimates.errors.is_classical and fit.df_residual:
        # car takes the dispersion at the final means, and summary() one step before them.
        length = fit.fitted_parts().reduce(_pearson_norm, math.hypot)
        return replace(fit.estimates, scale=length / math.sqrt(fit.df_residual))
    return fit.estimates


def _pearson_norm(fitted: FittedRows) -> float:
    return float(norm(fitted.pearson_residuals))


def _sequential_table(fit: GlmFit, frame: pd.DataFrame) -> AnovaTable:
    df, gain, statistics, p_values = frame.to_numpy(dtype=float).T
    heading = (
        f"{_TITLE}\n\nModel: {fit.family.r_name}, link: {fit.link.name}\n\n"
        f"Response: {fit.schema.response.label}\n\nTerms added sequentially (first to last)\n\n"
    )
    # Summed from the residuals up, each row shows what is left after its term.
    left_df, left = np.cumsum(df[::-1])[::-1], np.cumsum(gain[::-1])[::-1]
    left[0] = fit.null_deviance
    df, gain, statistics, p_values = (
        np.append(np.nan, x[:-1]) for x in (df, gain, statistics, p_values)
    )
    columns: dict[str, Column] = {
        "Df": df,
        "Deviance": gain,
        "Resid. Df": left_df,
        "Resid. Dev": left,
    }
    columns |= deviance_columns(fit.classical.df, statistics, p_values)
    return AnovaTable(heading, ["NULL", *frame.index[:-1]], columns)


def test_nested(fits: Sequence[GlmFit]) -> Tests:
    restrictions = [restriction(*pair) for pair in pairwise(fits)]
    drops = np.maximum(0, -np.diff([fit.deviance for fit in fits]))
    lengths = np.sqrt(drops) * np.sign(np.diff([fit.rank for fit in fits]))
    headings = "Resid. Df", "Resid. Dev", "Df", "Deviance"
    return nested_tests(fits, restrictions, lengths, _TITLE, headings)
