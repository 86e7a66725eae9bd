"""Conditions, look-ups and conversions, row by row."""

from dataclasses import replace
from functools import reduce

import numpy as np
import pandas as pd

from statreg._design.arguments import Arguments
from statreg._design.functions.dates import in_units
from statreg._design.levels import as_numbers
from statreg._design.operators import (
    common_length,
    comparable,
    elementwise,
    is_wide,
    numbers,
    on_one_clock,
    rounding_notes,
    stretched,
    vector,
)
from statreg._design.values import Factor, Numbers, Value, as_text, logical, parse_numbers
from statreg._errors import Caution, DataError, listing
from statreg._formula import deparse

_TRUTH = dict.fromkeys(("TRUE", "true", "True", "T"), 1.0)
_TRUTH |= dict.fromkeys(("FALSE", "false", "False", "F"), 0.0)


def identity(arguments: Arguments) -> Value:
    return arguments.value("x")


def offset(arguments: Arguments) -> Value:
    return Numbers(arguments.numbers("object"))


def ifelse(arguments: Arguments) -> Value:
    if not arguments.is_column("test") and any(map(arguments.is_column, ("yes", "no"))):
        raise arguments.invalid("test", "a condition on a column")
    test = numbers(arguments.value("test"))
    return _choose(test, _branch(arguments, "yes"), _branch(arguments, "no"))


def _choose(test: Numbers, yes: Numbers | Factor, no: Numbers | Factor) -> Numbers | Factor:
    length = common_length((test, yes, no))
    both = concatenate([stretched(yes, length), stretched(no, length)])
    rows = np.arange(length) + length * (test.values == 0)
    return both.take_or_missing(np.where(test.missing(), -1, rows))


def replace_where(arguments: Arguments) -> Value:
    x, where, new = arguments.vector("x"), arguments.vector("list"), arguments.vector("values")
    if isinstance(where, Factor) or where.kind != "logical":
        raise arguments.invalid("list", "a condition, such as is.na(x)")
    if arguments.is_column("values") or len(new) != 1:
        raise arguments.invalid("values", "one value; ifelse() chooses between columns")
    result = _choose(logical(where.values == 1), new, x)
    if isinstance(x, Numbers) or not x.declared:
        return result
    if not new.missing()[0] and as_text(new).codes_in(x.known)[0] < 0:
        raise arguments.invalid("values", "a level of the factor, or use as.character(x)")
    return replace(x, codes=as_text(result).codes_in(x.levels))


def _branch(arguments: Arguments, name: str) -> Numbers | Factor:
    value = arguments.vector(name)
    if isinstance(value, Factor) and value.declared:
        label = arguments.label(name)
        message = (
            f"ifelse() takes the level numbers of the factor {label}, as in R. "
            f"For its labels, write as.character({label})."
        )
        arguments.scope.notes.append(Caution("factor_as_numbers", message))
        return level_numbers(value)
    return value


def concatenate(values: list[Numbers | Factor]) -> Numbers | Factor:
    """Join vectors in the widest of their types, as R's c() does."""
    if not any(isinstance(value, Factor) for value in values):
        parts = [numbers(value) for value in on_one_clock(*values)]
        kinds = {part.kind for part in parts}
        kinds = kinds - {"logical"} or kinds
        kind = kinds.pop() if len(kinds) == 1 else "number"
        zone = next((part.zone for part in parts if part.zone is not None), None)
        return Numbers(np.concatenate([part.values for part in parts]), kind, zone)
    texts = [as_text(value) for value in values]
    levels = tuple(dict.fromkeys(level for part in texts for level in part.levels))
    return Factor(np.concatenate([part.codes_in(levels) for part in texts]), levels, declared=False)


def xor(arguments: Arguments) -> Value:
    x, y = numbers(arguments.value("x")), numbers(arguments.value("y"))
    common_length((x, y))
    return logical((x.values != 0) ^ (y.values != 0), x.missing() | y.missing())


def is_na(arguments: Arguments) -> Value:
    if is_wide(value := arguments.value("x")):
        return elementwise(lambda values: np.isnan(values).astype(float), value)
    return logical(value.missing())


def complete_cases(arguments: Arguments) -> Value:
    common_length(values := arguments.dots())
    return logical(~reduce(np.logical_or, (value.missing() for value in values)))


def is_infinite(arguments: Arguments) -> Value:
    return logical(np.isinf(arguments.numbers("x")))


def match(arguments: Arguments) -> Value:
    items, pool = comparable(arguments.vector("x"), vector(arguments.option("table")), True)
    first = np.flatnonzero(~pd.Index(pool).duplicated())
    absent = numbers(arguments.option("nomatch")).values if "nomatch" in arguments else [np.nan]
    if len(absent) != 1:
        raise arguments.invalid("nomatch", "one number")
    found = pd.Index(pool[first]).get_indexer(items)
    return Numbers(np.append(first + 1.0, np.trunc(absent))[found], "integer")


def find_interval(arguments: Arguments) -> Value:
    x, breaks = arguments.numbers("x"), arguments.constants("vec")
    if not len(breaks) or (breaks[1:] < breaks[:-1]).any():
        raise arguments.invalid("vec", "numbers in rising order")
    left_open = arguments.flag("left.open", False)
    found = np.searchsorted(breaks, x, side="left" if left_open else "right")
    if arguments.flag("rightmost.closed", False):
        found[x == breaks[0 if left_open else -1]] = 1 if left_open else len(breaks) - 1
    if arguments.flag("all.inside", False):
        found = np.clip(found, 1, len(breaks) - 1)
    return Numbers(np.where(np.isnan(x), np.nan, found), "integer")


def is_finite(arguments: Arguments) -> Value:
    return logical(np.isfinite(arguments.numbers("x")))


def level_numbers(value: Factor) -> Numbers:
    if (value.codes >= len(value.known)).any():
        level = value.levels[int(value.codes.max())]
        raise DataError(
            f"The level {level!r} has no number, because the model knows only "
            f"{listing(map(repr, value.known))}. Correct or drop those rows."
        )
    return Numbers(value.by_level(np.arange(1.0, len(value.levels) + 1)), "integer")


def as_numeric(arguments: Arguments) -> Numbers:
    if "units" in arguments:
        return in_units(arguments)
    value = arguments.vector("x")
    if isinstance(value, Numbers):
        return Numbers(value.values)
    label, parsed = arguments.label("x"), parse_numbers(value.levels)
    if value.declared:
        if np.isfinite(parsed).all() and (parsed != np.arange(1, len(parsed) + 1)).any():
            message = (
                f"{deparse(arguments.call)} numbers the levels 1, 2, ..., as in R. For the values "
                f"{listing(value.levels[:3])}, write as.numeric(as.character({label}))."
            )
            arguments.scope.notes.append(Caution("factor_as_numbers", message))
        return level_numbers(value)
    if len(odd := np.flatnonzero(np.isnan(parsed) & (value.counts() > 0))):
        call, lost = as_numbers(label, cells := [value.levels[i] for i in odd])
        remedy = f"Write {call}" if len(lost) < len(odd) else "Correct these cells"
        message = (
            f"{deparse(arguments.call)} reads {listing(map(repr, cells))} as missing. {remedy} if "
            "they hold values."
        )
        arguments.scope.notes.append(Caution("text_not_numeric", message))
    is_whole = [level.strip("+- ").isdecimal() for level in value.levels]
    arguments.scope.notes += rounding_notes(label, parsed[is_whole])
    return Numbers(value.by_level(parsed))


def as_integer(arguments: Arguments) -> Value:
    values = as_numeric(arguments).values
    return Numbers(np.where(np.isfinite(values), np.trunc(values), np.nan), "integer")


def as_logical(arguments: Arguments) -> Value:
    value = arguments.vector("x")
    if isinstance(value, Numbers):
        return logical(value.values != 0, value.missing())
    return Numbers(value.by_level([_TRUTH.get(level, np.nan) for level in value.levels]), "logical")


def as_character(arguments: Arguments) -> Value:
    return as_text(arguments.vector("x"))


def unclass(arguments: Arguments) -> Value:
    value = arguments.value("x")
    if isinstance(value, Factor):
        return level_numbers(value) if value.declared else value
    is_time = isinstance(value, Numbers) and value.kind not in ("integer", "logical")
    return Numbers(value.values) if is_time else value


def as_vector(arguments: Arguments) -> Value:
    value = arguments.vector("x")
    return as_text(value) if isinstance(value, Factor) else vector(unclass(arguments))


def drop(arguments: Arguments) -> Value:
    return value if is_wide(value := arguments.value("x")) else vector(value)
