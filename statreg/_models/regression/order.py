"""What the order of the rows follows: a time, the response, or neither."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from operator import add

import numpy as np
import pandas as pd

from statreg._arrays import Floats
from statreg._contract import Fitted
from statreg._design import ModelFrame, Numbers, Schema
from statreg._design.clock import parse_times
from statreg._errors import DataError
from statreg._stored import without_rows

_NAME_OF_A_TIME = re.compile(
    r"(?i)(^|[\W_])(date|year|yr|quarter|month|week|day|hour|time|timestamp|period|wave|trend)s?"
    r"($|[\W_])|^t$"
)
_INDEX = "the index"


@dataclass(frozen=True)
class Steps:
    """How values change from each row to the next. Those of neighbouring parts add up."""

    ups: int
    downs: int
    ties: int
    ends: tuple[float, ...]  # the first value and the last, if there are any

    @staticmethod
    def of(values: Floats) -> "Steps":
        values = values[~np.isnan(values)]
        later, earlier = values[1:], values[:-1]
        ups, downs = int((later > earlier).sum()), int((later < earlier).sum())
        return Steps(ups, downs, len(later) - ups - downs, (*values[:1], *values[-1:]))

    def __add__(self, later: "Steps") -> "Steps":
        join = Steps.of(np.array([*self.ends[1:], *later.ends[:1]]))
        ends = self.ends + later.ends
        return Steps(
            self.ups + join.ups + later.ups,
            self.downs + join.downs + later.downs,
            self.ties + join.ties + later.ties,
            ends[:1] + ends[-1:],
        )

    @property
    def count(self) -> int:
        return self.ups + self.downs + self.ties

    @property
    def reversals(self) -> int:
        """The steps against the main direction."""
        return min(self.ups, self.downs)

    @property
    def is_series(self) -> bool:
        """Whether time runs on from row to row, as it also does within the units of a panel."""
        return max(self.ups, self.downs) > 0.7 * self.count


@dataclass(frozen=True)
class Times:
    """The columns that hold a date, or a number named like a time, and a dated index."""

    steps: Mapping[str, Steps]
    dates: frozenset[str]

    @staticmethod
    def of(fit: Fitted) -> "Times":
        return fit.training.frames.reduce(partial(_times, fit.schema), Times.__add__)

    def __add__(self, later: "Times") -> "Times":
        steps = {n: own + later.steps[n] for n, own in self.steps.items() if n in later.steps}
        return Times(steps, self.dates)

    @property
    def has_series(self) -> bool:
        return any(own.is_series for own in self.steps.values())

    def out_of_order(self, fit: Fitted) -> str | None:
        """Name a time that the rows do not follow, unless they follow another."""
        if any(own.ups + own.downs and not own.reversals for own in self.steps.values()):
            return None
        for name, own in self.steps.items():
            if name in self.dates and own.reversals:
                return name
            # A mere number may go round, as the day of the month does.
            if name in fit.schema.predictor_columns and own.reversals and not self.has_series:
                return name
        return None


def _times(schema: Schema, frame: ModelFrame) -> Times:
    found = list(_time_columns(schema, frame))
    steps = {name: Steps.of(values[frame.counted]) for name, values, _ in found}
    return Times(steps, frozenset(name for name, _, is_date in found if is_date))


def _time_columns(schema: Schema, frame: ModelFrame) -> Iterator[tuple[str, Floats, bool]]:
    if isinstance(frame.index, pd.DatetimeIndex | pd.PeriodIndex):
        yield _INDEX, np.where(frame.index.isna(), np.nan, frame.index.asi8), True
    table = frame.table
    for name in table.names:
        if name in schema.response.sources:
            continue
        is_named = bool(_NAME_OF_A_TIME.search(name))
        try:
            # Other libraries' columns cannot be looked at without converting them.
            is_dated = (
                isinstance(table.native, pd.DataFrame) and table.series(name).dtype.kind == "M"
            )
            if not (is_named or is_dated or name in schema.learned.columns):
                continue
            value = frame.column(name, schema.learned)
        except DataError:
            continue  # a column that no model could use
        if isinstance(value, Numbers):
            if (is_date := value.kind in ("date", "datetime")) or is_named:
                yield name, value.values, is_date
        elif is_named:
            yield name, value.by_level(parse_times(value.levels)), True


def follows_response(fit: Fitted) -> bool:
    """Whether the rows are sorted, or nearly, by the response or by whether it is zero."""
    observed = fit.training.frames.map(partial(_response, without_rows(fit)))
    values, shuffled, zeros, shuffled_zeros = observed.reduce(_response_steps, _add_each)
    return (
        values.reversals <= 0.25 * shuffled.reversals
        or zeros.reversals <= 1 < 0.1 * shuffled_zeros.reversals
    )


def _response(fit: Fitted, frame: ModelFrame) -> Floats:
    return fit.observed(frame).values[frame.counted]


def _response_steps(y: Floats) -> list[Steps]:
    shuffled = np.random.default_rng(0).permutation(y)
    return [Steps.of(values) for values in (y, shuffled, 1.0 * (y == 0), 1.0 * (shuffled == 0))]


def _add_each(first: list[Steps], second: list[Steps]) -> list[Steps]:
    return list(map(add, first, second))
