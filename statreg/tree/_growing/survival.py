"""Times to an event as a rate tree's response (LeBlanc and Crowley, 1992).

Each time becomes the number of events that a typical row would have had by then: the cumulative
hazard of all rows together, which runs straight from one event to the next. A node's rate of events
on that clock is its risk relative to the whole.
"""

from dataclasses import replace

import numpy as np

from statreg._arrays import Bools, Floats
from statreg._design import Matrix, ModelFrame, Schema, require_events, row_label
from statreg._errors import DataError

_MOST_INTERVALS = 1000  # as in R, more times of events than this give way to their quantiles
_ROUNDING = 8 * np.finfo(float).eps


def as_rates(method: str, schema: Schema, frame: ModelFrame) -> ModelFrame:
    """Turn a Surv() response into cbind(exposure, events). Any other stays as it is."""
    if method != "exp":
        return frame
    assert isinstance(frame.response, Matrix)
    require_events(schema, frame)
    *entry, stop, event = frame.response.values.T
    start = entry[0] if entry else np.zeros(len(stop))
    _refuse(frame, start < 0, "The start is negative")
    _refuse(frame, np.isinf(stop), "The time is infinite")
    _refuse(frame, stop <= start, f"The time is not above {'the start' if entry else 'zero'}")
    columns = np.array([_expected_events(start, stop, event), event]).T
    return replace(frame, response=Matrix(columns, ("exposure", "events")))


def _expected_events(start: Floats, stop: Floats, event: Floats) -> Floats:
    """As in R, weights play no part in the clock."""
    ends = _interval_ends(stop[event > 0])
    edges = np.concatenate([[start.min()], ends[:-1], [stop.max()]])
    widths, count = np.diff(edges), len(ends)

    def time_before(times: Floats) -> Floats:
        """Add up, for each interval, how much of it lies before each of the times."""
        inside = edges[1:-1].searchsorted(times)
        later = len(times) - np.bincount(inside, minlength=count).cumsum()
        return np.asarray(later * widths + np.bincount(inside, times - edges[inside], count))

    events = np.bincount(edges[1:-1].searchsorted(stop), event, count)
    hazard = np.append(0, np.cumsum(events * widths / (time_before(stop) - time_before(start))))
    return np.asarray(np.interp(stop, edges, hazard) - np.interp(start, edges, hazard))


def _interval_ends(times_of_events: Floats) -> Floats:
    ends = np.unique(times_of_events)
    ends = ends[np.diff(ends, append=np.inf) > _ROUNDING * ends]
    if len(ends) <= _MOST_INTERVALS:
        return ends
    # Rounding decides in which interval an event on a quantile falls, so the steps are R's type 7.
    places = 1 + (len(ends) - 1) * (np.arange(_MOST_INTERVALS + 1) / _MOST_INTERVALS)
    lower, upper, share = np.floor(places).astype(int), np.ceil(places).astype(int), places % 1
    return np.asarray((1 - share) * ends[lower - 1] + share * ends[upper - 1])


def _refuse(frame: ModelFrame, rows: Bools, problem: str) -> None:
    if rows.any():
        raise DataError(
            f"{problem} in {rows.sum():,} of the rows, first in row {row_label(frame.index, rows)}."
            " A survival tree needs some time at risk in every row. Correct those rows, or leave "
            "them out with subset."
        )
