"""Numbers as a paper prints them. R's console formats are in statreg._document.numbers."""

import math

from statreg._document.numbers import format_number

_FIXED_RANGE = (1e-5, 1e12)


def decimals_for(size: float, digits: int = 3) -> int:
    """Count the decimals that show a number of this size to `digits` significant digits."""
    if size == 0 or not math.isfinite(size):
        return 0
    return max(0, digits - 1 - int(f"{size:.{digits - 1}e}".split("e")[1]))


def fixed(number: float, decimals: int, digits: int = 3) -> str:
    """Round to decimals; a very small or large number gets an exponent, and NaN a blank."""
    if not math.isfinite(number):
        return "" if math.isnan(number) else format_number(number)
    smallest, largest = _FIXED_RANGE
    if abs(number) >= largest or (0 < abs(number) < smallest and decimals > 5):
        return f"{number:.{digits - 1}e}"
    return "0" if number == 0 and decimals > 15 else f"{number:z.{decimals}f}"


def significant(number: float, digits: int = 3) -> str:
    """Round to significant digits, but keep all those before the point."""
    return fixed(number, decimals_for(number, digits), digits)


def trimmed(text: str) -> str:
    """Drop the zeros that end a rounded number's decimals."""
    return text.rstrip("0").rstrip(".") if "." in text and "e" not in text else text


def p_cell(p_value: float) -> str:
    return "< 0.001" if p_value < 0.001 else fixed(p_value, 3)


def p_clause(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"


def interval_texts(estimate: float, low: float, high: float, *, ratio: bool = False) -> list[str]:
    """Round an estimate and its interval alike, with enough decimals to tell the three apart."""
    width = high - low
    least = decimals_for(width, 2) if width > 1e-9 * abs(estimate) else 0
    if ratio:  # whose ends may lie powers of ten apart
        return [fixed(x, max(least, decimals_for(x))) for x in (estimate, low, high)]
    shared = max(least, decimals_for(max(abs(estimate), width / 2)))
    return [
        fixed(estimate, shared + (decimals_for(estimate, 2) > shared)),
        fixed(low, shared),
        fixed(high, shared),
    ]
