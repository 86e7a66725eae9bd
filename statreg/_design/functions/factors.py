"""Functions that make and rearrange factors."""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import or_

import numpy as np
import pandas as pd

from statreg._arrays import Floats
from statreg._design.arguments import Arguments
from statreg._design.collation import sort_text
from statreg._design.functions.summaries import moments_of
from statreg._design.levels import check_level_count
from statreg._design.operators import common_length, numbers, stretched, vector
from statreg._design.values import (
    TIMES,
    Factor,
    Numbers,
    Value,
    as_text,
    labelled,
    scalar,
    text,
)
from statreg._errors import DataError, listing, suggestion
from statreg._parts import Parts
from statreg._stored import stored

_MAX_INTERVALS = 10_000
_NA = "NA"  # the level that missing values get, where they get one

Levels = tuple[str, ...]


def learn_levels(
    calls: Parts[Arguments], read: Callable[[Arguments], Numbers | Factor], keep_unused: bool
) -> Levels:
    """Find the levels in R's order: numbers by size, text by alphabet, a factor's as declared."""
    found = calls.reduce(partial(_distinct, read), _union)
    if isinstance(found, Numbers):
        return as_text(found.take(np.argsort(found.values))).levels
    if found.declared and keep_unused:
        return found.levels
    used = tuple(found.levels[code] for code in np.sort(found.codes))
    return used if found.declared else sort_text(used)


def _distinct(
    read: Callable[[Arguments], Numbers | Factor], arguments: Arguments
) -> Numbers | Factor:
    value = read(arguments)
    if isinstance(value, Factor):
        value = replace(value, codes=np.flatnonzero(value.counts()), levels=value.known, unseen=0)
    else:
        distinct = pd.unique(value.values)
        value = replace(value, values=distinct[~np.isnan(distinct)])
    check_level_count(len(value), "This")
    return value


def _union(one: Numbers | Factor, other: Numbers | Factor) -> Numbers | Factor:
    if isinstance(one, Numbers):
        both: Numbers | Factor = replace(one, values=np.union1d(one.values, numbers(other).values))
    else:
        assert isinstance(other, Factor)
        other = other.on_levels(one.levels)
        both = replace(one, codes=np.union1d(one.codes, other.codes), levels=other.levels)
    check_level_count(len(both), "This")
    return both


def read_argument(name: str, arguments: Arguments) -> Numbers | Factor:
    return arguments.vector(name)


def on_levels(value: Numbers | Factor, levels: Levels) -> Factor:
    """Make a factor of the training levels, with any others kept as unseen."""
    if isinstance(value, Factor) and value.declared:
        return replace(value.on_levels(levels), contrast=None)
    return replace(as_text(value).on_levels(levels), declared=True)


def learn_declared(calls: Parts[Arguments]) -> Levels:
    return learn_levels(calls, partial(read_argument, "x"), keep_unused=True)


def learn_factor(calls: Parts[Arguments]) -> Levels:
    arguments = calls.sample
    levels: list[str | None]
    if "levels" in arguments:
        levels = _labels_for_x(arguments, "levels")
        if len(set(levels)) < len(levels):
            raise arguments.invalid("levels", "free of repeats")
    else:
        levels = list(learn_levels(calls, _x, keep_unused=False))
        if _keeps_missing(arguments) and calls.reduce(_has_missing, or_):
            levels.append(None)
    excluded = _excluded(arguments)
    return _naming_missing([level for level in levels if level not in excluded])


def _x(arguments: Arguments) -> Numbers | Factor:
    """Whole numbers are spelt as doubles where the levels are: 1e+05, not 100000."""
    x = arguments.vector("x")
    if isinstance(x, Numbers) and x.kind == "integer" and "levels" in arguments:
        given = vector(arguments.option("levels"))
        if isinstance(given, Numbers) and given.kind == "number":
            return Numbers(x.values)
    return x


def _labels_for_x(arguments: Arguments, name: str) -> list[str | None]:
    """Spell the values of an argument as the same values of x are spelt."""
    given, x = vector(arguments.option(name)), _x(arguments)
    check_level_count(len(given), name)
    if isinstance(given, Numbers) and isinstance(x, Numbers):
        is_whole = (given.values[~given.missing()] % 1 == 0).all()
        if {given.kind, x.kind} == {"number", "integer"} and is_whole:
            given = Numbers(given.values, x.kind)
    labels = as_text(given)
    return [labels.levels[code] if code >= 0 else None for code in labels.codes]


def _excluded(arguments: Arguments) -> set[str | None]:
    if "exclude" in arguments:
        return set(_labels_for_x(arguments, "exclude"))
    return set() if "exclude" in arguments.binding.nulls else {None}


def _keeps_missing(arguments: Arguments) -> bool:
    return None not in _excluded(arguments)


def _has_missing(arguments: Arguments) -> bool:
    return bool(arguments.vector("x").missing().any())


def _naming_missing(levels: Sequence[str | None]) -> Levels:
    if None in levels and _NA in levels:
        raise DataError('A level is already called "NA". Rename it, or make it a missing value.')
    return tuple(_NA if level is None else level for level in levels)


def _missing_as_level(value: Factor) -> Factor:
    if _NA not in value.known:
        return value
    return replace(value, codes=np.where(value.missing(), value.levels.index(_NA), value.codes))


def factor(arguments: Arguments, levels: Levels) -> Factor:
    value = on_levels(_x(arguments), levels)
    if _keeps_missing(arguments):
        value = _missing_as_level(value)
    # A value outside the given levels is missing, as is an excluded one. Any other is unseen.
    excluded = _excluded(arguments)
    others = () if "levels" in arguments else value.levels[len(levels) :]
    kept = (*levels, *(level for level in others if level not in excluded))
    value = replace(value, codes=value.codes_in(kept), levels=kept, unseen=len(kept) - len(levels))
    if "labels" in arguments:
        value = _relabel(value, arguments)
    return replace(value, ordered=arguments.flag("ordered", value.ordered))


def _relabel(value: Factor, arguments: Arguments) -> Factor:
    count = len(value.known)
    labels = ["NA" if label is None else label for label in arguments.strings("labels")]
    if len(labels) == 1 and count != 1:
        labels = [f"{labels[0]}{number + 1}" for number in range(count)]
    if len(labels) != count:
        levels = listing(value.levels[:count])
        raise arguments.invalid("labels", f"one for each of the {count} levels, {levels}")
    # An unseen value must not pass for a label that happens to be spelt like it.
    unseen = [
        f"{level} (unlabelled)" if level in labels else level for level in value.levels[count:]
    ]
    merged = labelled(value.codes, [*labels, *unseen])
    return replace(value, codes=merged.codes, levels=merged.levels)


def ordered(arguments: Arguments, levels: Levels) -> Factor:
    return replace(factor(arguments, levels), ordered=True)


def relevel(arguments: Arguments, levels: Levels) -> Factor:
    value = on_levels(arguments.vector("x"), levels)
    if value.ordered:
        raise DataError("An ordered factor has no baseline. Use factor(x, ordered = FALSE) first.")
    if isinstance(arguments.vector("x"), Numbers):
        raise DataError("relevel() needs a factor, and gets numbers. Wrap them in factor().")
    if isinstance(arguments.option("ref"), Numbers):
        number = arguments.number("ref")
        if number not in range(1, len(levels) + 1):
            raise arguments.invalid("ref", f"a position up to {len(levels)}, or a level in quotes")
        baseline = levels[int(number) - 1]
    elif (baseline := arguments.string("ref")) not in levels:
        raise DataError(
            f"{baseline!r} is not a level.{suggestion(baseline, levels)} "
            f"The levels are {listing(map(repr, levels))}."
        )
    return value.on_levels((baseline, *(level for level in levels if level != baseline)))


def learn_add_na(calls: Parts[Arguments]) -> Levels:
    levels = learn_declared(calls)
    if calls.sample.flag("ifany", False) and not calls.reduce(_has_missing, or_):
        return levels
    return _naming_missing([*levels, None])


def add_na(arguments: Arguments, levels: Levels) -> Factor:
    return _missing_as_level(on_levels(arguments.vector("x"), levels))


def levels_of(calls: Parts[Arguments]) -> Value:
    return text(*learn_declared(calls))


def level_count(calls: Parts[Arguments]) -> Value:
    return scalar(len(learn_declared(calls)))


def cross(factors: list[Factor], separator: str, first_slowest: bool) -> Factor:
    """Make a factor with one level for each combination."""
    length = common_length(factors)
    check_level_count(math.prod(len(factor.levels) for factor in factors), "This combination")
    codes, missing = np.zeros(length, dtype=np.intp), np.zeros(length, dtype=bool)
    order = factors if first_slowest else factors[::-1]
    for factor in order:
        codes = codes * len(factor.levels) + stretched(factor, length).codes
        missing |= factor.missing()
    direction = 1 if first_slowest else -1
    combinations = itertools.product(*(factor.levels for factor in order))
    labels = [separator.join(combination[::direction]) for combination in combinations]
    return replace(labelled(np.where(missing, -1, codes), labels), declared=True)


def read_dot(position: int, arguments: Arguments) -> Numbers | Factor:
    return vector(arguments.scope.evaluate(arguments.binding.dots[position].value))


def _crossed(each: list[Levels], arguments: Arguments) -> Factor:
    factors = [
        on_levels(read_dot(position, arguments), levels) for position, levels in enumerate(each)
    ]
    return cross(factors, arguments.string("sep", "."), arguments.flag("lex.order", False))


def learn_interaction(calls: Parts[Arguments]) -> tuple[list[Levels], Levels]:
    positions = range(len(calls.sample.dots()))
    each = [learn_levels(calls, partial(read_dot, i), keep_unused=True) for i in positions]
    if calls.sample.flag("drop", False):
        return each, learn_levels(calls, partial(_crossed, each), keep_unused=False)
    return each, _crossed(each, calls.sample).levels


def interaction(arguments: Arguments, learned: tuple[list[Levels], Levels]) -> Factor:
    each, levels = learned
    return _crossed(each, arguments).on_levels(levels)


@stored
@dataclass(frozen=True)
class Intervals:
    breaks: Floats
    labels: Levels | None  # None numbers the intervals
    closed_right: bool
    include_lowest: bool


def learn_cut(calls: Parts[Arguments]) -> Intervals:
    arguments = calls.sample
    if numbers(arguments.value("x")).kind in TIMES:
        raise DataError('cut() takes numbers, not dates. For months, write format(x, "%Y-%m").')
    breaks = np.sort(arguments.constants("breaks"))
    if len(breaks) == 1:
        breaks = _even_breaks(calls, arguments.integer("breaks", None, 2, _MAX_INTERVALS))
    if not 2 <= len(breaks) <= _MAX_INTERVALS + 1 or (breaks[1:] == breaks[:-1]).any():
        shown = listing(f"{number:g}" for number in breaks[:20])
        raise arguments.invalid("breaks", f"2 to {_MAX_INTERVALS:,} different numbers, not {shown}")
    right, lowest = arguments.flag("right", True), arguments.flag("include.lowest", False)
    labels: Levels | None
    if "labels" not in arguments:
        labels = _interval_labels(breaks, arguments.integer("dig.lab", 3, 1, 17), right, lowest)
    elif arguments.strings("labels") == ["FALSE"]:
        labels = None
    elif len(labels := tuple(map(str, arguments.strings("labels")))) != len(breaks) - 1:
        raise arguments.invalid("labels", f"one for each of the {len(breaks) - 1} intervals")
    return Intervals(breaks, labels, right, lowest)


def _even_breaks(calls: Parts[Arguments], count: int) -> Floats:
    """Split the range evenly, and move its ends out by a thousandth so that both fall inside."""
    moments = moments_of(calls, "x")
    low, high = moments.low, moments.high
    if not np.isfinite([low, high]).all():
        raise DataError("cut() cannot divide a range that is empty or infinite. Give breaks.")
    margin = ((high - low) or abs(low) or 1) / 1000
    breaks = np.linspace(*((low, high) if high > low else (low - margin, high + margin)), count + 1)
    breaks[[0, -1]] = low - margin, high + margin
    return breaks


def _interval_labels(breaks: Floats, least_digits: int, right: bool, lowest: bool) -> Levels:
    for digits in range(least_digits, max(least_digits, 12) + 1):
        ends = [f"{number + 0.0:.{digits}g}".replace("inf", "Inf") for number in breaks]
        if len(set(ends)) == len(ends):
            break
    else:
        return tuple(f"Range_{number}" for number in range(1, len(breaks)))
    if ends[0] == "-Inf" and ends[-1] == "Inf":
        ends[-1] = " Inf"
    opening, closing = "(]" if right else "[)"
    labels = [f"{opening}{low},{high}{closing}" for low, high in itertools.pairwise(ends)]
    if lowest and right:
        labels[0] = "[" + labels[0][1:]
    elif lowest:
        labels[-1] = labels[-1][:-1] + "]"
    return tuple(labels)


def cut(arguments: Arguments, intervals: Intervals) -> Value:
    x, breaks, right = arguments.numbers("x"), intervals.breaks, intervals.closed_right
    codes = np.searchsorted(breaks, x, side="left" if right else "right") - 1
    if intervals.include_lowest:
        codes[x == breaks[0 if right else -1]] = 0 if right else len(breaks) - 2
    codes[codes >= len(breaks) - 1] = -1
    if intervals.labels is None:
        return Numbers(np.where(codes < 0, np.nan, codes + 1.0), "integer")
    is_ordered = arguments.flag("ordered_result", False)
    return replace(labelled(codes, intervals.labels), declared=True, ordered=is_ordered)
