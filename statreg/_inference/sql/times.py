"""Dates and times in SQL. Databases share no function for them, but write them alike as text."""

import re

import pandas as pd

from statreg._inference.sql.syntax import NoSqlFormError, identifier

_PLACES = {"Y": (1, 4), "m": (6, 2), "d": (9, 2), "H": (12, 2), "M": (15, 2), "S": (18, 9)}


def _field(name: str, code: str) -> str:
    start, length = _PLACES[code]
    text = f"SUBSTR(CAST({identifier(name)} AS TEXT), {start}, {length})"
    if code in "HMS":  # which a date lacks
        text = f"'0' || {text}"
    return f"CAST({text} AS DOUBLE PRECISION)"


def _days(name: str) -> str:
    """Count whole days from 1970, in the Gregorian calendar."""
    year, month, day = (_field(name, code) for code in "Ymd")
    ending = f"({year} + FLOOR(({month} + 9) / 12))"  # the year in which the next February lies
    leaps = f"FLOOR(7 * {ending} / 4) - FLOOR(3 * FLOOR(({ending} + 99) / 100) / 4)"
    return f"(367 * {year} - {leaps} + FLOOR(275 * {month} / 9) + {day} - 719559)"


def seconds(name: str) -> str:
    hour, minute, second = (_field(name, code) for code in "HMS")
    return f"(86400 * {_days(name)} + 3600 * {hour} + 60 * {minute} + {second})"


def cycle(name: str, layout: str) -> tuple[str, dict[int, pd.Timestamp]]:
    """Return a number that settles how strftime spells a time, and a time for each such number."""
    codes, start = set(re.findall("%(.)", layout)), pd.Timestamp("1970-01-01")
    if codes <= set("aAuw"):
        week = dict(enumerate(pd.date_range(start, periods=7)))
        return f"({_days(name)} - 7 * FLOOR({_days(name)} / 7))", week
    if codes <= set("HIp"):
        return _field(name, "H"), dict(enumerate(pd.date_range(start, periods=24, freq="h")))
    if codes == {"d"}:
        return _field(name, "d"), dict(enumerate(pd.date_range(start, periods=31), 1))
    if codes <= set("mbB"):
        return _field(name, "m"), dict(enumerate(pd.date_range(start, periods=12, freq="MS"), 1))
    if codes == {"Y"}:
        return _field(name, "Y"), {
            own.year: own for own in pd.date_range("1700", "2260", freq="YS")
        }
    if codes <= set("YmbB"):
        months = {100 * x.year + x.month: x for x in pd.date_range("1700", "2260", freq="MS")}
        return f"(100 * {_field(name, 'Y')} + {_field(name, 'm')})", months
    raise NoSqlFormError
