"""A model frame's variables as the solver's design."""

import math
from collections.abc import Mapping

import numpy as np

from statreg._arrays import Bools, Floats, side_by_side
from statreg._design.contrasts import Coding, Dummies
from statreg._design.layout import Layout, TermColumns
from statreg._design.schema import ModelFrame, Taken
from statreg._design.values import Factor, Matrix, Numbers, Value
from statreg._lstsq import Dense, Design, Indicator, Lookup

_MANY_DUMMIES = 8  # from here on, group sums beat columns of 0 and 1
_MANY_ROWS = 2_000


def design_of(layout: Layout, frame: ModelFrame, threads: int) -> Design:
    """Rows in which `incomplete` is true get arbitrary values."""
    if isinstance(frame.predictors, Taken):
        return _design(layout, frame.predictors.whole, len(frame), threads).take(
            frame.predictors.rows
        )
    return _design(layout, frame.predictors, len(frame), threads)


def _design(layout: Layout, predictors: Mapping[str, Value], rows: int, threads: int) -> Design:
    dense: list[Dense] = []
    indicators: list[Indicator] = []
    plain: list[tuple[int, Floats]] = []
    for term in layout.terms:
        values = [predictors[label] for label in term.term]
        if len(values) == 1 and isinstance(values[0], Numbers):
            plain.append((term.columns.start, values[0].values))
        elif _is_indicator(term, values):
            indicators.append(_indicator(term, values))
        else:
            parts = map(_part, values, term.codings)
            dense.append(Dense(term.columns, tuple(parts)))
    dense += _merged(plain, rows)
    dense.sort(key=lambda item: item.columns.start)
    width = len(layout.names)
    return Design(rows, width, layout.intercept, tuple(dense), tuple(indicators), threads)


def column_sums(layout: Layout, frame: ModelFrame) -> Floats:
    count, width = len(frame), len(layout.names)
    design = design_of(layout, frame, 1)
    return design.group_sums(np.zeros(width), np.ones(count), np.zeros(count, np.intp), 1)[:, 0]


def incomplete(frame: ModelFrame) -> Bools:
    """Mark new rows that miss a level. A missing number needs no mark: NaN spreads by itself."""
    marks = np.zeros(len(frame), dtype=bool)
    for value in frame.predictors.values():
        if isinstance(value, Factor):
            marks |= value.missing()
    return marks


def _merged(plain: list[tuple[int, Floats]], rows: int) -> list[Dense]:
    """Let neighbouring numeric columns share one Dense, since each costs a numpy call per block."""
    runs: list[tuple[int, list[Floats]]] = []
    for at, column in plain:
        if not runs or runs[-1][0] + len(runs[-1][1]) != at:
            runs.append((at, []))
        runs[-1][1].append(column)
    merged = []
    for at, columns in runs:
        for matrix in side_by_side(columns) if rows > _MANY_ROWS else [np.array(columns)]:
            merged.append(Dense(range(at, at + len(matrix)), (matrix,)))
            at += len(matrix)
    return merged


def _part(value: Value, coding: Coding | None) -> Floats | Lookup:
    if isinstance(value, Factor):
        assert coding is not None
        return Lookup(value.codes, np.ascontiguousarray(coding.dense().T))
    return value.values.T if isinstance(value, Matrix) else value.values[None]


def _is_indicator(term: TermColumns, values: list[Value]) -> bool:
    return len(term.columns) >= _MANY_DUMMIES and all(
        isinstance(coding, Dummies) or isinstance(value, Numbers)
        for value, coding in zip(values, term.codings, strict=True)
    )


def _indicator(term: TermColumns, values: list[Value]) -> Indicator:
    count, stride = len(term.columns), 1
    positions = []
    for value, coding in zip(values, term.codings, strict=True):
        if isinstance(value, Factor) and isinstance(coding, Dummies):
            own = coding.column_of_level
            positions.append(np.where(own < 0, count, own * stride).take(value.codes))
            stride *= len(coding.names)
    codes = positions[0] if len(positions) == 1 else np.minimum(sum(positions), count)
    numbers = [value.values for value in values if isinstance(value, Numbers)]
    return Indicator(term.columns, codes, np.asarray(math.prod(numbers)) if numbers else None)
