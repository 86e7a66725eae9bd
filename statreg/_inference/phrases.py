"""A row of a result as words for a sentence, for `inline`."""

import math
from collections.abc import Mapping

import pandas as pd

from statreg._document import apa


def estimate_phrase(name: str, level: float, df: float | None, row: pd.Series) -> str:
    """Word tidy's columns. `name` is such as "OR" or "M =". Without `df` there is no test."""
    if math.isnan(row["estimate"]):
        return ""
    figures, is_ratio = row[["estimate", "conf_low", "conf_high"]], not name.endswith("=")
    interval = apa.estimate_clause(name, *figures, level=level, ratio=is_ratio)
    if df is None or math.isnan(row["statistic"]):
        return interval
    df = float(row.get("df", df))
    test = apa.statistic_clause("t" if df < math.inf else "z", row["statistic"], df)
    return apa.phrase(interval, test, apa.p_clause(row["p_value"]))


def term_phrase(df_denominator: float, row: pd.Series) -> str:
    """Word an F test or, without degrees of freedom for the denominator, a chi-squared test."""
    if math.isnan(row["statistic"]):
        return ""
    below = float(row.get("df_denominator", df_denominator))
    test = apa.statistic_clause(
        "F" if below < math.inf else "χ²", row["statistic"], row["df"], below
    )
    share = row.get("partial_eta_squared")
    size = "" if share is None else f"partial η² = {apa.number(share, bounded=True)}"
    return apa.phrase(test, apa.p_clause(row["p_value"]), size)


def step_phrase(df_denominators: Mapping[str, float], row: pd.Series) -> str:
    """Word one of several tests that each have their own denominator, by the row's name."""
    return term_phrase(df_denominators[str(row.name)], row)
