"""The training rows with some of their values changed, and the average predictions for them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from statreg._arrays import Bools, Floats, Ints
from statreg._contract import Fitted
from statreg._design import Factor, ModelFrame, Numbers, Scope, Table, Variable, as_text, sort_text
from statreg._design.operators import numeric, stretched, vector
from statreg._errors import DataError, listing
from statreg._formula import Name
from statreg._inference.averages import Quantities, Weighted, summed
from statreg._inference.grid import Settings, values_at
from statreg._parts import paired
from statreg._stored import without_rows

MOST_GROUPS = 1_000
_STEP = 2.0**-18  # of a column's spread, which leaves about ten digits of a slope
_SHRINKS = 25
_PLACES = (-1, 1 / 3, 1)  # uneven, since sign(x) at 0 lies midway between its two sides

Key = tuple[str | None, ...]  # a group's label in each column of `by`


@dataclass(frozen=True)
class Prediction:
    """The prediction where all rows have these values, and `added` more of some numbers."""

    settings: Settings
    added: Mapping[str, float] = field(default_factory=dict)

    def frames(self, fit: Fitted, table: Table, weights: Floats) -> Weighted:
        table = _with_settings(fit, table, self.settings)
        for name, amount in self.added.items():
            table = _with_numbers(fit, table, name, _numbers(fit, table, name).values + amount)
        return [(_frame(fit, table, self.settings), weights)]


@dataclass(frozen=True)
class Slope:
    """The prediction's derivative in a column, as a central difference in each row."""

    settings: Settings
    name: str
    step: float
    curves: tuple[tuple[Variable, Floats], ...]  # functions of the column, with their usual size
    held: tuple[Variable, ...]  # those that only jump, such as x > 3

    @staticmethod
    def of(fit: Fitted, name: str, held: Sequence[Variable]) -> "Slope":
        distribution = fit.profile[name]
        least, low, high, most = distribution.at(0.0, 0.25, 0.75, 1.0).values
        variables = [
            variable
            for variable in (*fit.schema.predictors.values(), *fit.schema.offsets)
            if name in variable.sources and variable.node != Name(name) and variable not in held
        ]
        usual = values_at(fit, {name: distribution.at(0.1, 0.5, 0.9)}, variables).values()
        sizes = [np.nan_to_num(np.abs(numeric(v).values), posinf=0).max(axis=0) for v in usual]
        step = _STEP * float(high - low or most - least or abs(most) or 1)
        step = max(step, 2.0**-40 * max(abs(low), abs(high)))
        return Slope({}, name, step, tuple(zip(variables, sizes, strict=True)), tuple(held))

    def frames(self, fit: Fitted, table: Table, weights: Floats) -> Weighted:
        table = _with_settings(fit, table, self.settings)
        scope = Scope(table, fit.schema.learned)
        held = {variable.name: scope.evaluate(variable.node) for variable in self.held}
        x = _numbers(fit, table, self.name).values
        steps = self._steps(fit, table, x)
        above, below = x + steps, x - steps
        multipliers = weights / (above - below)
        return [
            (_frame(fit, _with_numbers(fit, table, self.name, end), held | dict(self.settings)), by)
            for end, by in ((above, multipliers), (below, -multipliers))
        ]

    def _steps(self, fit: Fitted, table: Table, x: Floats) -> Floats:
        """Shorten the step where a function bends, as log does near 0. At a jump it is NaN."""
        steps, rows = np.full(len(x), self.step), np.arange(len(x))
        for _ in range(_SHRINKS):
            bends = self._bends(fit, table, x[rows], steps[rows])
            if not bends.any():
                return steps
            table, rows = table.take(np.flatnonzero(bends)), rows[bends]
            steps[rows] /= 8
        steps[rows] = np.nan
        return steps

    def _bends(self, fit: Fitted, table: Table, x: Floats, steps: Floats) -> Bools:
        bends = np.zeros(len(x), dtype=bool)
        for variable, size in self.curves:
            tables = (_with_numbers(fit, table, self.name, x + way * steps) for way in _PLACES)
            scopes = (Scope(own, fit.schema.learned) for own in tables)
            below, middle, above = (numeric(s.evaluate(variable.node)).values for s in scopes)
            allowed = 1e-4 * np.abs(above - below) + 1e-8 * size
            is_straight = np.abs(below + 2 * above - 3 * middle) <= allowed
            bends |= ~(is_straight & np.isfinite(allowed)).reshape(len(x), -1).all(axis=1)
        return bends


Question = Prediction | Slope


class Averages(NamedTuple):
    groups: list[Key]
    found: Quantities  # by question, outcome and group


def averaged(
    fit: Fitted, questions: Sequence[Question], by: Sequence[str] = (), on_link: bool = False
) -> Averages:
    """Answer all questions in one pass over the rows used, within each group of `by`."""
    parts = paired(fit.training.frames, fit.request.tables(by))
    work = partial(_part_sums, without_rows(fit), questions, by, on_link)
    sums = parts.reduce(work, partial(_merged, by))
    groups = _in_order(sums)
    means = np.stack([sums[key].sums / sums[key].weight for key in groups], axis=2)
    return Averages(groups, Quantities(means[..., 0], means[..., 1:]))


class _Group(NamedTuple):
    weight: float
    sums: Floats  # by question and outcome: the value, then its gradient
    places: tuple[float | None, ...]  # in the order of each column; None for text


def _in_order(groups: dict[Key, _Group]) -> list[Key]:
    """Text sorts as R sorts levels, and a missing value comes last."""
    texts = sort_text({label for key in groups for label in key if label is not None})
    ranks = {text: rank for rank, text in enumerate(texts)}

    def places(key: Key) -> list[float]:
        return [
            np.inf if label is None else ranks[label] if place is None else place
            for label, place in zip(key, groups[key].places, strict=True)
        ]

    return sorted(groups, key=places)


def _part_sums(
    fit: Fitted,
    questions: Sequence[Question],
    by: Sequence[str],
    on_link: bool,
    part: tuple[ModelFrame, Table],
) -> dict[Key, _Group]:
    frame, others = part
    weights = fit.row_weights(frame)
    rows, weights = frame.positions[weights > 0], weights[weights > 0]
    if not len(rows):
        return {}
    table = frame.table if len(rows) == len(frame.table) else frame.table.take(rows)
    columns = [_grouping(fit, others, name).take(rows) for name in by]
    groups, first = _groups(columns, len(rows))
    _check_count(by, len(first))
    with np.errstate(all="ignore"):
        found = [
            summed(fit, question.frames(fit, table, weights), groups, len(first), on_link)
            for question in questions
        ]
    sums = np.stack([np.dstack([own.values, own.gradients]) for own in found], axis=1)
    totals = np.bincount(groups, weights)
    return {
        tuple(_label(column, row) for column in columns): _Group(
            totals[at], sums[at], tuple(_order(column, row) for column in columns)
        )
        for at, row in enumerate(first)
    }


def _grouping(fit: Fitted, table: Table, name: str) -> Numbers | Factor:
    if name in fit.schema.learned.columns:
        return vector(Scope(table, fit.schema.learned).evaluate(Name(name)))
    return table.column(name)


def _groups(columns: list[Numbers | Factor], count: int) -> tuple[Ints, Ints]:
    """Number the groups, missing values among them, and find a row of each."""
    groups = np.zeros(count, np.intp)
    for column in columns:
        codes = (column if isinstance(column, Factor) else as_text(column)).codes + 1
        groups = pd.factorize(groups * (codes.max() + 1) + codes)[0]
    first = np.zeros(groups.max() + 1, np.intp)
    first[groups] = np.arange(count)
    return groups, first


def _label(column: Numbers | Factor, row: int) -> str | None:
    text = as_text(column.take(np.array([row])))
    return None if text.codes[0] < 0 else text.levels[text.codes[0]]


def _order(column: Numbers | Factor, row: int) -> float | None:
    if isinstance(column, Numbers):
        return float(column.values[row])
    return float(column.codes[row]) if column.declared else None


def _merged(
    by: Sequence[str], one: dict[Key, _Group], other: dict[Key, _Group]
) -> dict[Key, _Group]:
    both = {
        key: _Group(own.weight + other[key].weight, own.sums + other[key].sums, own.places)
        for key, own in one.items()
        if key in other
    }
    _check_count(by, len(merged := one | other | both))
    return merged


def _check_count(by: Sequence[str], count: int) -> None:
    if count > MOST_GROUPS:
        raise DataError(
            f"{listing(by)} makes more than {MOST_GROUPS:,} groups, which is the limit. For the "
            "effect at chosen values of a number, use at= in place of by=."
        )


def _with_settings(fit: Fitted, table: Table, settings: Settings) -> Table:
    columns = fit.schema.learned.columns
    return table.with_values(
        {name: stretched(value, len(table)) for name, value in settings.items() if name in columns}
    )


def _numbers(fit: Fitted, table: Table, name: str) -> Numbers:
    value = _grouping(fit, table, name)
    assert isinstance(value, Numbers)
    return value


def _with_numbers(fit: Fitted, table: Table, name: str, values: Floats) -> Table:
    return table.with_values({name: replace(_numbers(fit, table, name), values=values)})


def _frame(fit: Fitted, table: Table, settings: Settings) -> ModelFrame:
    """A setting may also name a variable, such as cut(x, 3), which no column's value sets."""
    frame = fit.frame(table, "missing")
    own = {
        label: stretched(variable.settle(settings[variable.name]), len(table))
        for label, variable in fit.schema.predictors.items()
        if variable.name in settings and variable.name not in fit.schema.learned.columns
    }
    return replace(frame, predictors={**frame.predictors, **own})
