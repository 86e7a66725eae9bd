"""The tables of tests that linear and generalized linear models share."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from statreg._arrays import Floats, norm
from statreg._contract import Comparison, Test, Tests
from statreg._document.anova import AnovaTable, Column, deviance_columns, wald_columns
from statreg._models.regression.covariance import Covariance
from statreg._models.regression.nesting import Restriction
from statreg._models.regression.record import Regression
from statreg._models.regression.submodels import lost_directions

if TYPE_CHECKING:
    from statreg._models.regression.record import Designed


class Gains(NamedTuple):
    """What each term adds."""

    df: Floats
    deviance: Floats  # for least squares, the sum of squares
    chi_squared: Floats


def wald_gains(fit: Regression, comparisons: Sequence[Comparison]) -> Gains:
    effects, covariance = fit.solution.effects, fit.estimates
    rows: list[tuple[float, float, float]] = []
    for comparison in comparisons:
        aside, lost = (lost_directions(fit.solution, columns) for columns in comparison)
        df = lost.shape[1] - aside.shape[1]
        length = np.float64(
            norm(lost @ (effects @ lost) - aside @ (effects @ aside)) if df else np.nan
        )
        with np.errstate(all="ignore"):
            chi_squared = float((length / fit.scale) ** 2)
            if not covariance.errors.is_classical:
                chi_squared = covariance.wald_along(effects, lost) - covariance.wald_along(
                    effects, aside
                )
            rows.append((df, float(length**2), chi_squared))
    return Gains(*np.array(rows, dtype=float).reshape(-1, 3).T)


def term_frame(fit: Designed, gains: Gains, df_denominator: float, name: str) -> pd.DataFrame:
    """`name` heads the column of the gains."""
    tests = [
        Test.of(x, int(df), df_denominator)
        for x, df in zip(gains.chi_squared, gains.df, strict=True)
    ]
    columns = {
        "df": np.append(gains.df, fit.df_residual).astype(int),
        name: np.append(gains.deviance, fit.deviance),
        "statistic": [*(test.statistic for test in tests), np.nan],
        "p_value": [*(test.p_value for test in tests), np.nan],
    }
    return pd.DataFrame(
        columns, pd.Index([*(t.label for t in fit.layout.terms), "Residuals"], name="term")
    )


def marginal_table(heading: str, covariance: Covariance, frame: pd.DataFrame) -> AnovaTable:
    """Lay out tests of type II or III, as car does."""
    if covariance.df == math.inf:
        frame = frame.iloc[:-1]
    df, gain, statistics, p_values = frame.to_numpy(dtype=float).T
    columns: dict[str, Column]
    if not covariance.errors.is_classical:
        columns = {"Df": df, **wald_columns(covariance.df, statistics, p_values)}
    elif covariance.df == math.inf:
        columns = {"LR Chisq": statistics, "Df": df, "Pr(>Chisq)": p_values}
    else:
        columns = {"Sum Sq": gain, "Df": df, "F value": statistics, "Pr(>F)": p_values}
    return AnovaTable(heading, list(frame.index), columns)


def nested_tests(
    fits: Sequence[Regression],
    restrictions: Sequence[Restriction],
    lengths: Floats,
    title: str,
    headings: Sequence[str],
) -> Tests:
    """`lengths` are the roots of the drops in deviance. `headings` are for a classical table."""
    largest, df = fits[-1], np.diff([fit.rank for fit in fits])
    with np.errstate(all="ignore"):
        gains, chi_squared = np.append(np.nan, lengths**2), (lengths / largest.scale) ** 2
    steps = zip(fits[1:], restrictions, chi_squared, df.tolist(), strict=True)
    tests = [
        Test.of(size, count, largest.estimates.df)
        if largest.estimates.errors.is_classical
        else Test.of(fit.estimates.wald_along(*own), count, fit.estimates.df)
        for fit, own, size, count in steps
    ]
    frame = pd.DataFrame(
        {
            "df_residual": [fit.df_residual for fit in fits],
            "deviance": [fit.deviance for fit in fits],
            "df": np.append(np.nan, df),
            "statistic": [np.nan, *(test.statistic for test in tests)],
            "p_value": [np.nan, *(test.p_value for test in tests)],
        }
    )
    left_df, left, gained_df, statistics, p_values = frame.to_numpy(dtype=float).T
    columns = dict(zip(headings, (left_df, left, gained_df, gains), strict=True))
    columns |= deviance_columns(largest.estimates.df, statistics, p_values)
    if not largest.estimates.errors.is_classical:
        title, columns = "Wald test", {"Res.Df": left_df, "Df": gained_df}
        columns |= wald_columns(largest.estimates.df, statistics, p_values)
    return Tests(frame, AnovaTable(title, [str(at + 1) for at in range(len(fits))], columns))
