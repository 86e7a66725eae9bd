"""What each used column was in the training data, and how other data is brought to that type."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import tzinfo
from functools import partial
from typing import Literal

import numpy as np

from statreg._design.clock import from_clock, parse_times
from statreg._design.collation import sort_text
from statreg._design.dtypes import is_all_midnight, numeric_kind, with_dates
from statreg._design.tables import Table
from statreg._design.values import (
    TIMES,
    Factor,
    Kind,
    Numbers,
    as_text,
    labelled,
    parse_numbers,
)
from statreg._errors import DataError, listing
from statreg._parts import Parts
from statreg._stored import stored

_TRUTH = {"true": 1.0, "false": 0.0, "t": 1.0, "f": 0.0, "1": 1.0, "0": 0.0}
_WORDS = {"number": "numbers", "integer": "numbers", "logical": "TRUE and FALSE", "text": "text"}
_WORDS |= {"date": "dates", "datetime": "dates", "duration": "durations", "factor": "categories"}


@stored
@dataclass(frozen=True)
class ColumnType:
    kind: Kind | Literal["text", "factor"]
    levels: tuple[str, ...] = ()  # of a factor alone
    ordered: bool = False
    zone: tzinfo | None = None
    categories: Kind | None = None  # where a factor's levels stand for numbers or truth values


def learn_column_types(tables: Parts[Table], names: Sequence[str]) -> dict[str, ColumnType]:
    sample = tables.sample
    types = {n: ColumnType(kind) for n in names if (kind := numeric_kind(sample.series(n)))}
    if open_names := [name for name in names if name not in types]:
        found = tables.reduce(partial(_describe_all, open_names), _merge_all)
        types |= {name: kind or ColumnType("number") for name, kind in found.items()}
    return types


def _describe_all(names: list[str], table: Table) -> dict[str, ColumnType | None]:
    return {name: _describe(table, name) for name in names}


def _describe(table: Table, name: str) -> ColumnType | None:
    """Return None where no value shows the type."""
    value = table.value(name)
    if isinstance(value, Factor) and value.declared:
        held = getattr(table.series(name).dtype, "categories", None)
        kind = None if held is None else numeric_kind(held.to_series())
        return ColumnType("factor", value.levels, value.ordered, categories=kind)
    if value.missing().all():
        return None
    if isinstance(value, Factor):
        return ColumnType("text")
    return ColumnType("date") if is_all_midnight(value) else ColumnType(value.kind, zone=value.zone)


def _merge_all(
    first: dict[str, ColumnType | None], second: dict[str, ColumnType | None]
) -> dict[str, ColumnType | None]:
    return {name: _merge(name, first[name], second[name]) for name in first}


def _merge(name: str, one: ColumnType | None, other: ColumnType | None) -> ColumnType | None:
    if one is None or other is None or one == other:
        return one or other
    kinds = {one.kind, other.kind}
    if kinds == {"factor"}:
        return replace(one, levels=_union(one.levels, other.levels))
    if kinds <= set(TIMES):
        return ColumnType("datetime", zone=one.zone or other.zone)
    if kinds == {"number", "integer"}:
        return ColumnType("number")
    raise DataError(
        f"Column {name!r} holds {_WORDS[one.kind]} in one partition and {_WORDS[other.kind]} in "
        "another. Give it one dtype."
    )


def _union(one: tuple[str, ...], other: tuple[str, ...]) -> tuple[str, ...]:
    """Keep a declared order where one partition has all the levels, and otherwise sort."""
    fewer, more = sorted((one, other), key=len)
    both = tuple(dict.fromkeys(more + fewer))
    if both == more and tuple(sorted(more)) != more:
        return more
    numbers = parse_numbers(both)
    return sort_text(both) if np.isnan(numbers).any() else tuple(both[i] for i in numbers.argsort())


def conform(value: Numbers | Factor, trained: ColumnType, name: str) -> Numbers | Factor:
    """Read a column as the type that it had in training, whatever its dtype is now."""
    if trained.kind == "text":
        return _as_codes(value)
    if trained.kind == "factor":
        labels = as_text(value)
        if isinstance(value, Numbers):
            labels = _spelt_as(labels, trained.levels)
        return replace(labels.on_levels(trained.levels), ordered=trained.ordered, declared=True)
    if isinstance(value, Factor):
        value = _parse(value, trained.kind, trained.zone, name)
    if value.kind == "datetime" and trained.kind in TIMES:
        value = _in_zone(value, trained.zone)
        return with_dates(value) if trained.kind == "date" else value
    if value.kind == trained.kind:
        return value
    present = value.values[~value.missing()]
    if {value.kind, trained.kind} <= {"number", "integer", "logical"} or not len(present):
        if trained.kind == "logical" and not np.isin(present, (0, 1)).all():
            raise _other_type(name, trained.kind, "numbers other than 0 and 1")
        is_fraction = trained.kind == "integer" and (present != np.floor(present)).any()
        return Numbers(value.values, "number" if is_fraction else trained.kind, trained.zone)
    raise _other_type(name, trained.kind, _WORDS[value.kind])


def _as_codes(value: Numbers | Factor) -> Factor:
    """A code such as "100000" comes back as a float once a value is missing."""
    text = as_text(value)
    if isinstance(value, Factor):
        return text
    return labelled(text.codes, [f"{float(x):.0f}" if "e+" in x else x for x in text.levels])


def _spelt_as(value: Factor, levels: tuple[str, ...]) -> Factor:
    """Match labels to levels that are the same number, such as 1e+05 to 100000."""
    numbers = parse_numbers(levels)
    if np.isnan(numbers).any() or len(spellings := dict(zip(numbers, levels, strict=True))) < len(
        levels
    ):
        return value
    return labelled(
        value.codes, list(map(spellings.get, parse_numbers(value.levels), value.levels))
    )


def _in_zone(value: Numbers, zone: tzinfo | None) -> Numbers:
    """Where only one of training and new data has a time zone, go by what the clock shows."""
    if (value.zone is None) == (zone is None):
        return replace(value, zone=zone)
    return Numbers(from_clock(value.clock_seconds(), zone), "datetime", zone)


def _parse(value: Factor, kind: Kind, zone: tzinfo | None, name: str) -> Numbers:
    if kind in TIMES:
        numbers, kind = parse_times(value.levels, zone), "datetime"
    elif kind == "logical":
        numbers = np.array([_TRUTH.get(level.lower(), np.nan) for level in value.levels])
    else:
        numbers, kind = parse_numbers(value.levels), "number"
    if len(odd := np.flatnonzero(np.isnan(numbers) & (value.counts() > 0))):
        raise _other_type(name, kind, "the text " + listing(repr(value.levels[i]) for i in odd))
    return Numbers(value.by_level(numbers), kind, zone)


def _other_type(name: str, trained: str, found: str) -> DataError:
    return DataError(
        f"Column {name!r} held {_WORDS[trained]} when the model was fitted, and holds {found} "
        "now. Convert it to the same type."
    )
