"""A cut as people are shown it, so that they send each value the way the tree does."""

from typing import NamedTuple

import numpy as np

from statreg._arrays import Floats
from statreg._document.numbers import format_number
from statreg.tree._growing.kernels.layout import Record, Records

_MOST_DIGITS = {np.float32: 6, np.float64: 13}  # with more, any number would seem to be rounded
_EXACT_DIGITS = 15


class Precision(NamedTuple):
    """How a column's values were recorded."""

    decimals: int
    kind: type[np.floating]


class ShownCut(NamedTuple):
    text: str
    is_lower: bool = False  # a value equal to it goes with the lower ones


def cut_digits(rule: Record, least: int = 7) -> int:
    """Return the digits at which the cut, as printed, still separates the training rows."""
    cut, below, above = float(rule["cut"]), float(rule["below"]), float(rule["above"])
    return next((d for d in range(least, 17) if below < float(f"{cut:.{d}g}") <= above), 17)


def precision_of(rules: Records) -> Precision | None:
    """Judge by the values next to a column's cuts. None means that they have all their digits."""
    values = np.append(rules["below"], rules["above"])
    if not len(values) or not np.abs(values).max() < 10.0**_EXACT_DIGITS:
        return None
    is_single = (values.astype(np.float32) == values).all()
    for kind in (np.float64, np.float32)[: 1 + is_single]:
        for decimals in range(2 * _EXACT_DIGITS):
            scaled = np.abs(values) * 10.0**decimals
            if decimals and scaled.max() >= 10.0 ** _MOST_DIGITS[kind]:
                break
            if _are_whole(scaled, float(np.finfo(kind).eps)):
                return Precision(decimals, kind)
    return None


def _are_whole(values: Floats, eps: float) -> bool:
    return bool((np.abs(values - values.round()) <= 2 * eps * values).all())


def shown_cut(rule: Record, precision: Precision | None, least_digits: int) -> ShownCut:
    """Half way between two recorded values needs one more decimal than they have."""
    cut = float(rule["cut"])
    if precision is not None:
        exact = round(cut, precision.decimals + 1)
        can_occur = exact == round(exact, precision.decimals)
        if rule["below"] < exact < rule["above"]:
            # The middle of 0.2 and 0.4 is a hair above 0.3, which therefore counts as lower.
            is_lower = can_occur and float(precision.kind(exact)) < cut
            return ShownCut(
                format_number(exact, _EXACT_DIGITS + 1 * (abs(exact) >= 1e14)), is_lower
            )
    return ShownCut(format_number(cut, cut_digits(rule, least_digits)))
