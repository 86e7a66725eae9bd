"""Figures for a sentence, in the style of the American Psychological Association."""

import math

from statreg._document.rounding import decimals_for, fixed, trimmed

ABBREVIATIONS = {"odds ratio": "OR", "risk ratio": "RR", "rate ratio": "IRR", "hazard ratio": "HR"}


def number(value: float, decimals: int = 2, *, bounded: bool = False) -> str:
    """Round to decimals. A `bounded` figure, which cannot exceed 1 in size, has no leading zero."""
    text = fixed(value, decimals) or "NA"
    return text.replace("0.", ".", 1) if bounded and abs(value) < 1 else text


def p_clause(p_value: float) -> str:
    """Give "p = .009", "p < .001" or "p > .999"; NaN gives ""."""
    if math.isnan(p_value):
        return ""
    if p_value < 0.001:
        return "p < .001"
    return "p > .999" if p_value > 0.999 else f"p = {number(p_value, 3, bounded=True)}"


def statistic_clause(symbol: str, value: float, *df: float, bounded: bool = False) -> str:
    """Give "F(2, 28) = 7.29", "t(17.78) = -1.86" or "z = 2.61". A df that is not finite is none."""
    degrees = ", ".join(trimmed(fixed(x, 2)) for x in df if math.isfinite(x))
    return f"{symbol}{f'({degrees})' if degrees else ''} = {number(value, bounded=bounded)}"


def estimate_clause(
    name: str,
    estimate: float,
    low: float = math.nan,
    high: float = math.nan,
    *,
    level: float = 0.95,
    ratio: bool = False,
    bounded: bool = False,
) -> str:
    """Give "OR 2.79, 95% CI 1.29 to 6.05". `name` is such as "OR" or "b =".

    There are two decimals, or as many more as show two digits of the interval's width. The
    figures of a `ratio` may lie powers of ten apart, so each keeps two digits of its own.
    """
    size = high - low if math.isfinite(high - low) and high > low else estimate
    shared = max(2, decimals_for(size, 2))
    middle, start, end = (
        number(x, max(shared, decimals_for(x, 2)) if ratio else shared, bounded=bounded)
        for x in (estimate, low, high)
    )
    known = not (math.isnan(low) and math.isnan(high))
    return phrase(f"{name} {middle}".strip(), f"{100 * level:g}% CI {start} to {end}" * known)


def phrase(*clauses: str) -> str:
    """Join the clauses that are not empty."""
    return ", ".join(filter(None, clauses))
