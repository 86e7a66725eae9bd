"""One style of numbers for a reader: commas between thousands, and no e-notation."""

import math
from collections.abc import Iterable, Sequence

from statreg._document.rounding import decimals_for

Interval = tuple[float, float, float]  # an estimate and its limits

_MOST_DECIMALS = 12
_LARGEST = 1e15
_RATIO_BOUND = 1e6  # beyond which a ratio, or its inverse, says only that the data set no limit
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def figure(number: float, decimals: int | None = None) -> str:
    """Round to decimals, or else to three digits. NaN is blank."""
    if not math.isfinite(number):
        return "" if math.isnan(number) else "∞" if number > 0 else "-∞"
    decimals = decimals_for(number) if decimals is None else decimals
    if abs(number) >= _LARGEST or (decimals > _MOST_DECIMALS and 0 < abs(number) < 1e-9):
        mantissa, power = f"{number:.2e}".split("e")
        return f"{mantissa} × 10{str(int(power)).translate(_RAISED)}"
    return f"{number:z,.{min(decimals, 15)}f}"


def degrees_of_freedom(df: float) -> str:
    """Give two decimals to those that are not whole."""
    return figure(df, 2).removesuffix(".00")


def percent(share: float) -> str:
    """Keep a share that is not 0 or 1 from reading so."""
    nearest = min(abs(share), abs(1 - share))
    decimals = min(6, max(1, decimals_for(100 * nearest, 2))) if nearest > 1e-9 else 1
    return f"{figure(100 * share, decimals)}%"


def shared_decimals(intervals: Iterable[Interval], *, ratio: bool = False) -> int:
    """Tell the narrowest interval's ends apart. Ratios get 2 decimals, and others 3 digits."""
    known = [own for own in intervals if math.isfinite(own[0])]
    widths = [high - low for estimate, low, high in known if high - low > 1e-9 * abs(estimate)]
    if ratio:
        return min(max(2, decimals_for(min(widths, default=0) / 2.5, 1)), _MOST_DECIMALS)
    least = decimals_for(min(widths, default=0), 2)
    sizes = [*(abs(own[0]) for own in known), *(width / 2 for width in widths if width < math.inf)]
    return max(least, decimals_for(max(sizes, default=0)))


def interval_figures(
    interval: Interval, decimals: int | None = None, *, ratio: bool = False
) -> list[str]:
    decimals = shared_decimals([interval], ratio=ratio) if decimals is None else decimals
    return [ratio_figure(x, decimals) if ratio else figure(x, decimals) for x in interval]


def ratio_figure(ratio: float, decimals: int) -> str:
    """The ends of a ratio's interval may lie powers of ten apart."""
    if ratio > _RATIO_BOUND:
        return f"> {_RATIO_BOUND:,.0f}"
    if ratio < 1 / _RATIO_BOUND:
        return f"< {1 / _RATIO_BOUND:f}"
    return figure(ratio, 0 if ratio >= 1000 else max(decimals, decimals_for(ratio, 1)))


def as_given(numbers: Sequence[float], digits: int = 4) -> list[str]:
    """Keep numbers that have few decimals as they are; otherwise show `digits` digits of each."""
    finite = [x for x in numbers if math.isfinite(x)]
    for decimals in range(digits + 1):
        if all(abs(x - round(x, decimals)) <= 1e-12 * abs(x) for x in finite):
            return [figure(x, decimals) for x in numbers]
    return [figure(x, decimals_for(x, digits)) for x in numbers]
