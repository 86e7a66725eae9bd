"""Times as seconds since 1970, and what a clock in some time zone shows for them."""

import re
from collections.abc import Sequence
from datetime import datetime, tzinfo

import numpy as np
import pandas as pd

from statreg._arrays import Floats
from statreg._errors import DataError

SECONDS_PER_DAY = 86_400

_YEAR_1, _YEAR_10000 = -62_135_596_800, 253_402_300_800
_WITH_OFFSET = re.compile(r":\d\d(\.\d+)? ?(Z|[-+]\d\d(:?\d\d)?)\s*$")


def seconds_since_1970(times: np.ndarray) -> Floats:
    return np.asarray((times - np.datetime64(0, "s")) / np.timedelta64(1, "s"), dtype=float)


def _times(seconds: Floats) -> np.ndarray:
    if ((seconds < _YEAR_1) | (seconds >= _YEAR_10000)).any():
        raise DataError("A date lies outside the years 1 to 9999. Check the unit of its numbers.")
    return np.rint(seconds * 1e6).astype("M8[us]")


def as_datetimes(seconds: Floats) -> list[datetime]:
    return list(_times(seconds).tolist())


def to_clock(seconds: Floats, zone: tzinfo | None) -> Floats:
    """Return what the clocks in a zone show at these times."""
    if zone is None:
        return seconds
    local = pd.DatetimeIndex(_times(seconds)).tz_localize("UTC").tz_convert(zone)
    return seconds_since_1970(local.tz_localize(None).to_numpy())


def from_clock(seconds: Floats, zone: tzinfo | None) -> Floats:
    """Return the times at which the clocks in a zone show these times; of two, the first."""
    if zone is None:
        return seconds
    local = pd.DatetimeIndex(_times(seconds)).tz_localize(
        zone, ambiguous=np.ones(len(seconds), dtype=bool), nonexistent="shift_forward"
    )
    return seconds_since_1970(local.tz_convert(None).to_numpy())


def parse_times(
    labels: Sequence[str], zone: tzinfo | None = None, layout: str = "ISO8601"
) -> Floats:
    """Read each label as a time, or as NaN. One that names no offset is a time in `zone`."""
    # pandas would read "now" and "today" off the machine's clock.
    cells = np.array([None if label.isalpha() else label for label in labels], dtype=object)
    has_offset = np.array([bool(_WITH_OFFSET.search(label)) for label in labels], dtype=bool)
    seconds = np.empty(len(cells))
    for group, own_zone in ((has_offset, None), (~has_offset, zone)):
        times = pd.to_datetime(cells[group], format=layout, errors="coerce", utc=True)
        shown = seconds_since_1970(times.tz_localize(None).to_numpy())
        seconds[group] = from_clock(shown, own_zone)
    return seconds
