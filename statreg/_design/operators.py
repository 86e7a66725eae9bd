"""R's arithmetic, comparisons and logic on whole columns, with R's rules for missing values."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import tzinfo
from typing import Any

import numpy as np

from statreg._arrays import Floats
from statreg._design.clock import SECONDS_PER_DAY, from_clock, parse_times
from statreg._design.collation import sort_text
from statreg._design.levels import as_numbers
from statreg._design.values import (
    TIMES,
    Factor,
    Kind,
    Matrix,
    Numbers,
    Value,
    as_text,
    logical,
    parse_numbers,
)
from statreg._errors import Caution, DataError, FormulaError, Note, listing
from statreg._formula import quote_string

_LONG_IDS = (
    "Whole numbers of 16 digits or more lose their last digits here. Convert the column to text "
    'first, with astype(str), and quote the value, as in id == "1234567890123456001".'
)


def rounding_notes(label: str, whole: Floats) -> list[Note]:
    """Warn of whole numbers that became floats, if these are too coarse to hold them."""
    if max(np.fmax.reduce(whole, initial=0), -np.fmin.reduce(whole, initial=0)) < 2**53:
        return []
    message = (
        f"{label} has whole numbers of 16 digits or more, whose last digits are lost in a formula. "
        "If they matter, subtract in the data first, as in x - x.min(), where integers are exact."
    )
    return [Caution("digits_lost", message)]


def power(base: Floats, exponent: Floats | float) -> Floats:
    """Raise as R does. numpy's own `**` misses even whole powers by a bit on some processors."""
    if np.size(exponent) == 1 and np.all(exponent == 2):
        return base * base
    return np.asarray(np.float_power(base, exponent))


_ARITHMETIC: dict[str, Callable[[Floats, Floats], Floats]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": power,
    "%%": np.mod,
    "%/%": np.floor_divide,
}
_COMPARISONS: dict[str, Callable[[Floats, Floats], Any]] = {
    "==": np.equal,
    "!=": np.not_equal,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
}


def common_length(values: Sequence[Value]) -> int:
    """Only a single value is recycled: R's wider recycling hides mistakes."""
    lengths = sorted({len(value) for value in values} - {1})
    if len(lengths) > 1:
        raise FormulaError(
            f"These have different lengths, {listing(lengths)}. "
            "To compare with several values, use %in%."
        )
    return lengths[0] if lengths else 1


def stretched(value: Value, length: int) -> Any:
    return value if len(value) == length else value.take(np.zeros(length, dtype=np.intp))


def _conversion(text: Factor) -> str:
    """Return the call that reads text as numbers, or nothing if it would lose every value."""
    call, lost = as_numbers("as.character(x)", text.levels)
    return call if len(lost) < len(text.levels) else ""


def numeric(value: Value) -> Numbers | Matrix:
    if isinstance(value, Factor):
        level = quote_string(value.levels[0] if value.levels else "a")
        raise DataError(
            f"This needs numbers, and gets text such as {listing(map(repr, value.levels[:3]))}. "
            f"Write {_conversion(value) or f'a condition, such as x == {level}'}."
        )
    return value


def is_wide(value: Value) -> bool:
    return isinstance(value, Matrix) and len(value.names) > 1


def vector(value: Value) -> Numbers | Factor:
    if not isinstance(value, Matrix):
        return value
    if is_wide(value):
        raise FormulaError("This needs one column, and gets several. Pick one with [, 1].")
    return Numbers(value.values[:, 0])


def numbers(value: Value) -> Numbers:
    column = numeric(vector(value))
    assert isinstance(column, Numbers)
    return column


def elementwise(function: Callable[..., Floats], *values: Value) -> Numbers | Matrix:
    """Apply a numpy function; a matrix keeps its shape and names."""
    common_length(values)
    inputs = [numeric(value) for value in values]
    matrices = [value for value in inputs if isinstance(value, Matrix)]
    if not matrices:
        return Numbers(function(*(value.values for value in inputs)))
    if len({len(matrix.names) for matrix in matrices}) > 1:
        raise FormulaError("These have different numbers of columns. Pick one with [, 1].")
    arrays = (v.values if isinstance(v, Matrix) else v.values[:, None] for v in inputs)
    return Matrix(function(*arrays), matrices[0].names)


def unary(operator: str, value: Value) -> Value:
    if operator == "!":
        return logical(numbers(value).values == 0, value.missing())
    return elementwise(np.negative if operator == "-" else np.positive, value)


def binary(operator: str, left: Value, right: Value) -> Value:
    if operator == "%in%":
        return _member(vector(left), vector(right))
    common_length((left, right))
    if operator in _ARITHMETIC:
        left, right = on_one_clock(left, right)
        is_whole = isinstance(left, Numbers) and left.kind == "integer"
        if operator == "%%" and is_whole and (np.abs(numeric(left).values) >= 2**53).any():
            raise DataError(_LONG_IDS)
        result = elementwise(_ARITHMETIC[operator], left, right)
        if operator in "+-" and isinstance(left, Numbers) and isinstance(right, Numbers):
            return Numbers(result.values, _kind_of_sum(left, right), left.zone or right.zone)
        return result
    if operator in _COMPARISONS and any(map(is_wide, (left, right))):
        compare = _COMPARISONS[operator]
        return elementwise(
            lambda a, b: np.where(np.isnan(a) | np.isnan(b), np.nan, compare(a, b)), left, right
        )
    missing = left.missing() | right.missing()
    if operator in _COMPARISONS:
        one, other = comparable(vector(left), vector(right), operator in ("==", "!="))
        return logical(_COMPARISONS[operator](one, other), missing)
    one, other = numbers(left).values, numbers(right).values
    if operator == "&":
        is_false = (one == 0) | (other == 0)
        return logical(~is_false, missing & ~is_false)
    is_true = (np.abs(one) > 0) | (np.abs(other) > 0)
    return logical(is_true, missing & ~is_true)


def _kind_of_sum(left: Numbers, right: Numbers) -> Kind:
    if left.kind == right.kind and left.kind in TIMES:
        return "duration" if left.kind == "date" else "elapsed"
    times: tuple[Kind, ...] = ("datetime", "date", "elapsed", "duration")
    return next((kind for kind in times if kind in (left.kind, right.kind)), "number")


def on_one_clock(*values: Value) -> list[Value]:
    """Count seconds throughout where they meet days, in the time zone that any side has."""
    timed = [v for v in values if isinstance(v, Numbers) and v.kind in ("datetime", "elapsed")]
    if not timed:
        return list(values)
    zone = next((value.zone for value in timed if value.zone is not None), None)
    return [in_seconds(value, zone) if isinstance(value, Numbers) else value for value in values]


def in_seconds(value: Numbers, zone: tzinfo | None) -> Numbers:
    if value.kind == "duration":
        return Numbers(value.values * SECONDS_PER_DAY, "elapsed")
    if value.kind in TIMES and value.zone is None:
        return Numbers(from_clock(value.clock_seconds(), zone), "datetime", zone)
    return value


def _member(items: Numbers | Factor, pool: Numbers | Factor) -> Numbers:
    one, other = comparable(items, pool, equality=True)
    return logical(np.isin(one, other) | (np.isnan(one) & np.isnan(other).any()))


def comparable(left: Numbers | Factor, right: Numbers | Factor, equality: bool) -> list[Floats]:
    """Turn both sides into numbers that compare as R compares the sides."""
    sides = [left, right]
    if times := [side for side in sides if isinstance(side, Numbers) and side.kind in TIMES]:
        sides = [as_time(s, times[0].zone) if isinstance(s, Factor) else s for s in sides]
    factors = [side for side in sides if isinstance(side, Factor)]
    _refuse_long_ids(left, right)
    if not factors:
        return [numbers(side).values for side in on_one_clock(*sides)]
    texts = [as_text(side) for side in sides]
    labels = tuple(dict.fromkeys(texts[0].levels + texts[1].levels))
    if not equality:
        labels = _ranked(factors, texts, labels)
    ranked = [replace(side, codes=side.codes_in(labels), levels=labels) for side in texts]
    return [side.by_level(np.arange(len(labels), dtype=float)) for side in ranked]


def _refuse_long_ids(left: Numbers | Factor, right: Numbers | Factor) -> None:
    """Refuse a comparison that may hold only because long whole numbers were rounded."""
    for one, other in ((left, right), (right, left)):
        if not isinstance(other, Numbers) or len(other) > len(one):
            continue
        if len(long := other.values[np.abs(other.values) >= 2**53]):
            if isinstance(one, Factor):
                found = parse_numbers([level for level in one.levels if level.isdecimal()])
            else:
                found = one.values if one.kind == "integer" else np.empty(0)
            if np.isin(long, found).any():
                raise DataError(_LONG_IDS)


def _ranked(factors: list[Factor], texts: list[Factor], labels: tuple[str, ...]) -> tuple[str, ...]:
    if ordered := [factor for factor in factors if factor.ordered]:
        known = ordered[0].known
        used = (side.levels[i] for side in texts for i in np.flatnonzero(side.counts()))
        if unknown := [label for label in used if label not in known]:
            raise DataError(
                f"{unknown[0]!r} has no place in the order {listing(map(repr, known), 20)}. "
                "Compare with one of these levels."
            )
        return known
    if len(factors) == 2 and not any(factor.declared for factor in factors):
        return sort_text(labels)
    remedies = ["==", "%in%", "ordered(x, levels = ...)", _conversion(factors[0])]
    raise DataError(
        "< and > need numbers or ordered levels, and get text or an unordered factor. "
        f"Use {' or '.join(filter(None, remedies))}."
    )


def as_time(value: Factor, zone: tzinfo | None, layout: str = "ISO8601") -> Numbers:
    seconds = parse_times(value.levels, zone, layout)
    if len(odd := np.flatnonzero(np.isnan(seconds) & (value.counts() > 0))):
        form = (
            'with the year first, such as "2024-01-31"' if layout == "ISO8601" else f"as {layout}"
        )
        raise DataError(
            f"{value.levels[odd[0]]!r} is not a date written {form}. Correct it, or name its "
            'form, as in as.Date(x, format = "%d/%m/%Y").'
        )
    return Numbers(value.by_level(seconds), "datetime", zone)
