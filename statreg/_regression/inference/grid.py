"""Marginal means as combinations of the coefficients.

A mean averages the design rows of a reference grid. The whole grid can be huge, so each term is
averaged over the few axes that it depends on.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from statreg._arrays import Floats, Ints
from statreg._design import (
    SECONDS_PER_DAY,
    Factor,
    Layout,
    ModelFrame,
    Numbers,
    Scope,
    TermColumns,
    Value,
    Variable,
    as_table,
)
from statreg._errors import StatregError, listing
from statreg._regression.inference.axes import Axes
from statreg._regression.matrix import design_of, incomplete
from statreg._regression.record import Fit

_MOST_MEANS = 10_000
_MOST_POINTS = 5_000_000

Codes = Mapping[str, Ints]  # for each axis, the position of each grid point on it


@dataclass(frozen=True)
class Cells:
    """One mean for each cell, with the first axis varying fastest."""

    codes: Codes
    combinations: Floats  # cells by coefficients
    offsets: Floats  # NaN where the grid has a point that the model is not defined at


def cells_of(fit: Fit, axes: Axes, shown: Sequence[str]) -> Cells:
    codes, weights = _points(axes, shown, shown)
    if len(weights) > _MOST_MEANS:
        raise StatregError(
            f"{listing(shown)} would give {len(weights):,} means; the limit is {_MOST_MEANS:,}. "
            "Name fewer factors."
        )
    combinations, offsets = np.ones((len(weights), len(fit.layout.names))), np.zeros(len(weights))
    for term in fit.layout.terms:
        variables = [fit.schema.predictors[label] for label in term.term]
        combinations[:, term.columns] = _averaged(fit, axes, codes, variables, term)
    for offset in fit.schema.offsets:
        alone = TermColumns((offset.label,), (None,), range(1))
        offsets += _averaged(fit, axes, codes, [offset], alone)[:, 0]
    undefined = ~np.isfinite(combinations).all(axis=1)
    offsets[undefined], combinations[undefined] = np.nan, 0
    return Cells(codes, combinations, offsets)


def _points(axes: Axes, names: Sequence[str], shown: Sequence[str]) -> tuple[Codes, Floats]:
    """Cross some axes, and weigh the points so that those in one shown cell sum to 1."""
    sizes = {name: len(axes.by_name[name].points) for name in names}
    if (count := math.prod(sizes.values())) > _MOST_POINTS:
        raise StatregError(f"{listing(names)} have {count:,} combinations, too many to average.")
    positions = np.unravel_index(np.arange(count), [*sizes.values(), 1], order="F")
    codes, weights = dict(zip(names, positions, strict=False)), np.ones(count)
    for name in names:
        shares = np.full(count, 1 / sizes[name])
        if nest := axes.nests.get(name):
            # Where the parents' cell is empty, all levels stay, and the mean is not estimable.
            present = nest.present | ~nest.present.any(axis=-1, keepdims=True)
            table = present / present.sum(axis=-1, keepdims=True)
            shares = table[tuple(codes[axis] for axis in (*nest.parents, name))]
        weights *= shares > 0 if name in shown else shares
    return {name: own[weights > 0] for name, own in codes.items()}, weights[weights > 0]


def _averaged(
    fit: Fit, axes: Axes, cells: Codes, variables: list[Variable], term: TermColumns
) -> Floats:
    """Return a term's columns, averaged within each cell."""
    names = axes.with_parents([name for v in variables for name in axes.of_variable[v.label]])
    codes, weights = _points(axes, names, list(cells))
    values = {v.label: _evaluate(fit, axes, codes, v) for v in variables}
    frame, width = ModelFrame(pd.RangeIndex(len(weights)), values), len(term.columns)
    layout = Layout(("",) * width, False, (replace(term, columns=range(width)),), {})
    groups, wanted = np.zeros(len(weights), np.intp), np.zeros_like(next(iter(cells.values())))
    for name in filter(cells.__contains__, names):
        size = len(axes.by_name[name].points)
        groups, wanted = groups * size + codes[name], wanted * size + cells[name]
    keys, groups = np.unique(groups, return_inverse=True)
    sums = design_of(layout, frame, 1).group_sums(np.zeros(width), weights, groups, len(keys))
    sums[:, groups[incomplete(frame)]] = np.nan
    return sums.T[np.searchsorted(keys, wanted)]


def _evaluate(fit: Fit, axes: Axes, codes: Codes, variable: Variable) -> Value:
    own = [axes.by_name[name] for name in axes.of_variable[variable.label]]
    if own[0].node == variable.node:
        return variable.settle(own[0].points.take(codes[own[0].name]))
    table = as_table({axis.name: _column(axis.points)[codes[axis.name]] for axis in own})
    return variable.settle(Scope(table, fit.schema.learned).evaluate(variable.node))


def _column(points: Value) -> pd.Index:
    """Write an axis's points as the data held them."""
    if isinstance(points, Factor):
        return pd.Index(points.levels, dtype=object)
    assert isinstance(points, Numbers)
    if points.kind == "date":
        return pd.to_datetime(points.values * SECONDS_PER_DAY, unit="s")
    if points.kind == "datetime":
        return pd.to_datetime(points.values, unit="s", utc=True)
    if points.kind == "duration":
        return pd.to_timedelta(points.values * SECONDS_PER_DAY, unit="s")
    return pd.Index(points.values)
