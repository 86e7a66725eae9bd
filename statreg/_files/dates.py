"""Dates and times in their usual spellings."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta

import pandas as pd

ISO = r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?)?"
_TIME = (
    r"(?:(?:T|,? +)(?P<hour>\d\d?)(?P<rest>:\d\d(?::\d\d(?:\.\d+)?)?) ?(?P<half>[AP]M)? ?"
    r"(?P<zone>(?:Z|UTC|GMT)?(?:(?P<sign>[-+])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?))?"
)
_MONTH = r"([a-z]{3,9})\.?"
_DAY = r"(\d\d?)(?:st|nd|rd|th)?"
# Each spelling, with what its parts are if the day comes first and, where unclear, if it does not.
_SPELLINGS = {
    re.compile(date + _TIME, re.ASCII | re.IGNORECASE): orders
    for date, orders in {
        r"(\d{4})[-/.년年] ?(\d\d?)[-/.월月] ?(\d\d?)[.일日]?": ("ymd", "ymd"),
        r"(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4})": ("dmy", "mdy"),
        r"(\d\d?)/(\d\d?)/(\d\d)": ("dmy", "mdy"),
        # Unpadded, 1.2.10 is more likely a version or a section.
        r"(\d\d)[-.](\d\d)[-.](\d\d)": ("dmy", "ymd"),
        rf"{_DAY}[- /]?{_MONTH},?[- /]?(\d{{4}}|\d\d)": ("dmy", "dmy"),
        rf"{_MONTH} {_DAY},? (\d{{4}})": ("mdy", "mdy"),
    }.items()
}
_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:end]: at for at, name in enumerate(_NAMES.split(), 1) for end in (3, 4, None)}
_FIRST_SHORT_YEAR = 1969  # POSIX's rule, and R's
_DAY_ZERO = datetime(1899, 12, 30)  # of spreadsheets, from March 1900 on


def is_serial(cell: str) -> bool:
    """Whether it can be a spreadsheet's count of days, with the time as a fraction."""
    return bool(re.fullmatch(r"[1-9][0-9]{4}([.,][0-9]+)?", cell))


def spelled_out(cell: str) -> str:
    """Write 45322 or 20240131 as a date. A day's fraction is exact only to the millisecond."""
    if is_serial(cell):
        milliseconds = round(float(cell.replace(",", ".")) * 86_400_000)
        return (_DAY_ZERO + timedelta(milliseconds=milliseconds)).isoformat()
    return re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", cell)


def match(cell: str) -> re.Match[str] | None:
    return next(filter(None, (spelling.fullmatch(cell) for spelling in _SPELLINGS)), None)


def possible_dates(cells: Sequence[str]) -> list[pd.Series]:
    """Return the readings that suit all cells: with the day first, and then otherwise."""
    if not all(map(match, cells)):
        return []
    found = list(filter(None, map(match, cells)))
    zoned = {bool(parts["zone"]) for parts in found}
    if len(zoned) > 1:
        return []
    readings = (
        pd.to_datetime(pd.Series(texts), format="ISO8601", errors="coerce", utc=True in zoned)
        for texts in dict.fromkeys(tuple(_iso(parts, way) for parts in found) for way in (0, 1))
    )
    return [dates for dates in readings if dates.notna().all()]


def _iso(parts: re.Match[str], way: int) -> str:
    year, month, day = (parts[_SPELLINGS[parts.re][way].index(part) + 1] for part in "ymd")
    if len(year) == 2:
        year = str(_FIRST_SHORT_YEAR + (int(year) - _FIRST_SHORT_YEAR) % 100)
    hour = int(parts["hour"] or 0)
    if parts["half"]:
        hour = hour % 12 + 12 * (parts["half"].upper() == "PM")
    offset = (
        f"{parts['sign']}{parts['hours']:0>2}:{parts['minutes'] or '00'}" if parts["sign"] else ""
    )
    time = f"{hour:02}{parts['rest'] or ':00'}{offset or ('Z' if parts['zone'] else '')}"
    return f"{year}-{_MONTHS.get(month.lower(), month):0>2}-{day:0>2}T{time}"
