"""Functions of dates, date-times and durations."""

import re
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime, tzinfo
from operator import methodcaller
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from statreg._design.arguments import Arguments
from statreg._design.clock import SECONDS_PER_DAY, as_datetimes, to_clock
from statreg._design.operators import as_time, binary, in_seconds, numbers, vector
from statreg._design.values import TIMES, Factor, Numbers, Value, labelled

_SECONDS = {"secs": 1, "mins": 60, "hours": 3_600, "days": 86_400, "weeks": 604_800}
_DAY_CODES, _HOUR_CODES, _FINE_CODES = "YymdbBaAjuwUWVG", "HIp", "MS"
_SHORTHANDS = {"%F": "%Y-%m-%d", "%T": "%H:%M:%S", "%R": "%H:%M"}
_MAX_LAYOUT_LENGTH = 100


def _zone(arguments: Arguments) -> tzinfo | None:
    if not (name := arguments.string("tz", "")):
        return None
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise arguments.invalid("tz", 'a time zone, such as "Europe/Paris"') from None


def _layout(arguments: Arguments) -> str:
    """Read the argument `format`, with only those codes that mean the same on every system."""
    layout = re.sub(
        "%.", lambda code: _SHORTHANDS.get(code[0], code[0]), arguments.string("format")
    )
    known, codes = _DAY_CODES + _HOUR_CODES + _FINE_CODES, re.findall("%(.?)", layout)
    is_plain = layout.isprintable() and len(layout) <= _MAX_LAYOUT_LENGTH
    if not (is_plain and codes and len(set(codes)) == len(codes) and set(codes) <= set(known)):
        raise arguments.invalid("format", f"made of the codes %{', %'.join(known)}, each once")
    return layout


def _parsed(arguments: Arguments, text: Factor, zone: tzinfo | None) -> Numbers:
    if "format" not in arguments:
        return as_time(text, zone)
    if set(re.findall("%.", layout := _layout(arguments))) & {"%U", "%W", "%V", "%G"}:
        raise arguments.invalid("format", "free of week numbers")
    return as_time(text, zone, layout)


def _time(arguments: Arguments, name: str) -> Numbers:
    value = arguments.vector(name)
    if isinstance(value, Factor):
        return as_time(value, None)
    if value.kind not in TIMES:
        raise arguments.invalid(name, "a date or a date-time")
    return value


def _origin(arguments: Arguments) -> float:
    if "origin" not in arguments:
        return 0.0
    if len(arguments.option("origin")) != 1:
        raise arguments.invalid("origin", "one date")
    return float(_time(arguments, "origin").clock_seconds()[0])


def as_date(arguments: Arguments) -> Value:
    value, zone = arguments.vector("x"), _zone(arguments)
    if isinstance(value, Factor):
        value = _parsed(arguments, value, None)
    if value.kind == "date":
        return value
    if value.kind != "datetime":
        return Numbers(value.values + _origin(arguments) / SECONDS_PER_DAY, "date")
    # As in R, the day is that in UTC unless tz names another zone.
    seconds = value.values if value.zone is None else to_clock(value.values, zone)
    return Numbers(seconds // SECONDS_PER_DAY, "date")


def as_date_time(arguments: Arguments) -> Value:
    value, zone = arguments.vector("x"), _zone(arguments)
    if isinstance(value, Factor):
        return _parsed(arguments, value, zone)
    if value.kind not in TIMES:
        return Numbers(value.values + _origin(arguments), "datetime", zone)
    return Numbers(in_seconds(value, None).values, "datetime", zone or value.zone)


def _per_unit(span: Numbers, arguments: Arguments) -> Numbers:
    unit = _SECONDS[arguments.choice("units", _SECONDS)]
    return Numbers(in_seconds(span, None).values / unit)


def difftime(arguments: Arguments) -> Value:
    if "units" not in arguments:
        raise arguments.invalid("units", 'given, as in units = "days"')
    span = binary("-", _time(arguments, "time1"), _time(arguments, "time2"))
    return _per_unit(numbers(span), arguments)


def in_units(arguments: Arguments) -> Numbers:
    """Serve as.numeric(x, units = ...), which settles the unit that a note would give."""
    notes = arguments.scope.notes
    earlier = len(notes)
    span = vector(arguments.value("x"))
    notes[earlier:] = [note for note in notes[earlier:] if note.code != "date_unit"]
    if isinstance(span, Factor) or span.kind not in ("duration", "elapsed"):
        raise arguments.invalid("x", "a duration or a difference of dates, to go with units")
    return _per_unit(span, arguments)


def _spelt(times: Numbers, resolution: int, spell: Callable[[datetime], str]) -> Factor:
    """Spell each distinct day, hour or second once."""
    codes, distinct = pd.factorize(np.floor(times.clock_seconds() / resolution) * resolution)
    return labelled(codes, list(map(spell, as_datetimes(distinct))))


def format_time(arguments: Arguments) -> Value:
    times, layout = _time(arguments, "x"), _layout(arguments)
    if times.kind == "datetime" and (zone := _zone(arguments)):
        times = replace(times, zone=zone)
    codes = set(re.findall("%(.)", layout))
    resolution = 1 if codes & {*_FINE_CODES} else 3_600 if codes & {*_HOUR_CODES} else 86_400
    return _spelt(times, resolution, methodcaller("strftime", layout))


def name_of(code: str, arguments: Arguments) -> Value:
    layout = code.lower() if arguments.flag("abbreviate", False) else code
    return _spelt(_time(arguments, "x"), SECONDS_PER_DAY, methodcaller("strftime", layout))


def quarters(arguments: Arguments) -> Value:
    return _spelt(_time(arguments, "x"), SECONDS_PER_DAY, lambda day: f"Q{(day.month + 2) // 3}")
