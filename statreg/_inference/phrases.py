"""A row of a result as words for a sentence, for `inline`."""

import math
from collections.abc import Mapping
from functools import partial

import pandas as pd

from statreg._contract import Test
from statreg._document import apa
from statreg._document.inline import Phrase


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


def test_phrase(test: Test) -> str:
    """Word an F test or, without degrees of freedom for the denominator, a chi-squared test."""
    if math.isnan(test.statistic):
        return ""
    symbol = "F" if test.df_denominator < math.inf else "χ²"
    statistic = apa.statistic_clause(symbol, test.statistic, test.df, test.df_denominator)
    return apa.phrase(statistic, apa.p_clause(test.p_value))


def term_phrase(df_denominator: float, row: pd.Series) -> str:
    """Word a row that holds a test, and perhaps its own denominator and an effect size."""
    below = float(row.get("df_denominator", df_denominator))
    words = test_phrase(Test(row["df"], below, row["statistic"], row["p_value"]))
    if not words or "partial_eta_squared" not in row:
        return words
    return f"{words}, partial η² = {apa.number(row['partial_eta_squared'], bounded=True)}"


def by_name(phrases: Mapping[str, str]) -> Phrase:
    """Quote rows that are worded already."""
    return partial(_named, phrases)


def _named(phrases: Mapping[str, str], row: pd.Series) -> str:
    return phrases.get(str(row.name), "")
