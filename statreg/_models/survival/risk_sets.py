"""Who is at risk at each time of an event, as sums that take one pass over the rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from statreg._arrays import Floats, Ints
from statreg._design import Factor, FollowUp, Request, Value, categories
from statreg._design.functions.factors import cross
from statreg._design.operators import vector
from statreg._errors import DataError, StatregError


@dataclass(frozen=True)
class RiskSets:
    """The distinct times of events, numbered by stratum and then by time.

    A row is at risk in the sets from its `first` to before its `end`. Each stratum starts with a
    set that no row is in, so that `first - 1` and `end - 1` stay within the row's own stratum.
    """

    times: Floats  # of each set; minus infinity for those that start a stratum
    starts: Ints  # the set that starts each stratum, and then the number of sets
    first: Ints | None  # None where each row is at risk from its stratum's start
    end: Ints
    events: Ints  # the rows that end in an event, which is in their last set

    @staticmethod
    def of(times: FollowUp, strata: Ints | None = None, count: int = 1) -> "RiskSets":
        events = np.flatnonzero(times.event)
        distinct = np.unique(times.stop[events])
        span = len(distinct) + 1
        base = np.zeros(1, dtype=np.intp) if strata is None else strata * span
        stops = base + distinct.searchsorted(times.stop, "right")
        keys = np.arange(span)
        if strata is not None:
            keys = np.union1d(stops[events], np.arange(count) * span)
        first = None
        if times.start is not None:
            first = keys.searchsorted(base + distinct.searchsorted(times.start, "right"), "right")
        end = stops + 1 if strata is None else keys.searchsorted(stops, "right")
        starts = keys.searchsorted(np.arange(count + 1) * span)
        return RiskSets(np.append(-np.inf, distinct)[keys % span], starts, first, end, events)

    @cached_property
    def last(self) -> Ints:
        return self.end - 1

    @cached_property
    def event_sets(self) -> Ints:
        return self.last[self.events]

    def ended(self, values: Floats | None) -> Floats:
        """Add up, in each set, a value for each of the `events`."""
        return np.bincount(self.event_sets, values, len(self.times)).astype(float, copy=False)

    def at_risk(self, values: Floats) -> Floats:
        """Add up, in each set, a value for each row."""
        changes = np.bincount(self.last, values, len(self.times))
        if self.first is not None:
            changes -= np.bincount(self.first - 1, values, len(self.times))
        return self.running(changes.astype(float, copy=False), backwards=True)

    def while_at_risk(self, values: Floats) -> Floats:
        """Add up, for each row, a value for each set. Those that start a stratum must be zero."""
        totals = self.running(values)
        return totals[self.last] - (0 if self.first is None else totals[self.first - 1])

    def running(self, values: Floats, *, backwards: bool = False) -> Floats:
        """Accumulate within each stratum. One sum over all would lose the digits of small ones."""
        totals, order = np.empty_like(values), slice(None, None, -1 if backwards else 1)
        for sets in self._strata_by_length:
            totals[sets[:, order]] = values[sets[:, order]].cumsum(axis=1)
        return totals

    @cached_property
    def _strata_by_length(self) -> list[Ints]:
        """Strata of one length are summed together, since matched pairs make very many."""
        lengths = np.diff(self.starts)
        return [self.starts[:-1][lengths == n, None] + np.arange(n) for n in np.unique(lengths)]


def combined(values: list[Value], rows: int) -> Factor:
    """Make one factor of the combinations that occur. The first grouping varies slowest."""
    if not values:
        return Factor(np.zeros(rows, dtype=np.intp), ("",))
    crossed = cross([categories(vector(value)) for value in values], ", ", first_slowest=True)
    used = tuple(crossed.levels[code] for code in np.flatnonzero(crossed.counts()))
    return Factor(crossed.codes_in(used), used)


def refuse_partitions(request: Request) -> None:
    if request.data is not None and not request.is_in_memory:
        raise DataError(
            "Survival models sort all rows by time, and those of a Dask frame stay in their "
            'partitions. Bring the columns into memory, as in data[["time", "event", "x"]]'
            ".compute()."
        )


def checked_times(times: Any) -> Floats:
    given = np.atleast_1d(times)
    if given.ndim != 1 or given.dtype.kind not in "iuf" or not (given >= 0).all() or not len(given):
        raise StatregError("times takes numbers from 0 up, in the data's unit, such as [30, 365].")
    return given.astype(float)
