"""Marginal means as combinations of the design's columns, by the rules of emmeans.

In the reference grid a factor takes each level, a number with two values both, and any other number
its mean. These are values of the data's columns, so log(x) stands at the log of the mean. A mean
averages the grid's design rows. The whole grid can be huge, so each term is averaged over the few
axes that it depends on.
"""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from statreg._arrays import Bools, Floats, Ints
from statreg._contract import Parametric
from statreg._design import (
    Distribution,
    Factor,
    Layout,
    ModelFrame,
    TermColumns,
    Variable,
    blank_table,
    design_of,
    incomplete,
)
from statreg._design.cell_weights import CellWeights
from statreg._design.nesting import Nest
from statreg._errors import StatregError, listing
from statreg._inference.averages import Quantities, linear_values, summed
from statreg._inference.grid import Settings, frame_at, values_at

_MOST_MEANS = 10_000
_MOST_POINTS = 5_000_000

Codes = Mapping[str, Ints]  # for each axis, the position of each grid point on it


@dataclass(frozen=True)
class Weights:
    """The weight of the rows used in the cells of some axes."""

    tables: CellWeights
    points: Mapping[str, Ints]  # for each axis that the tables know, its points' places in them
    restricted: tuple[str, ...]  # only rows at the chosen points of these count

    def table(self, names: Sequence[str]) -> Floats:
        for own, table in self.tables:
            if {*names, *self.restricted} <= set(own):
                for name in self.restricted:
                    table = table.take(self.points[name], own.index(name))
                table = np.moveaxis(table, [own.index(n) for n in names], range(len(names)))
                if not table.any():
                    raise StatregError(
                        'No row has the levels in at, so weights="proportional" has nothing to go '
                        "by. Choose other levels, or equal weights."
                    )
                return np.asarray(table.sum(axis=tuple(range(len(names), len(own)))))
        raise StatregError(
            f"{listing(dict.fromkeys([*names, *self.restricted]))} cannot be weighted in "
            "proportion, because the model's factors have too many combinations. Use equal weights."
        )


@dataclass(frozen=True)
class Axes:
    by_name: Mapping[str, Distribution]
    of_variable: Mapping[str, tuple[str, ...]]  # the axes that each variable follows from
    nests: Mapping[str, Nest]
    chosen: Collection[str]  # the axes whose points the user gave
    offset: float | None  # in place of the model's own
    weights: Weights | None  # None for equal ones

    def with_parents(self, names: Sequence[str]) -> list[str]:
        found = list(dict.fromkeys(names))
        for name in found:
            if name in self.nests:
                found += [parent for parent in self.nests[name].parents if parent not in found]
        return found


@dataclass(frozen=True)
class Cells:
    """One mean for each cell, with the first axis varying fastest."""

    codes: Codes
    combinations: Floats  # cells by parameters; of a probability, its gradient
    offsets: Floats  # what is left of the mean; NaN where the model is not defined on the grid


def axes_of(
    fit: Parametric,
    asked: Collection[str],
    chosen: Mapping[str, Distribution],
    offset: float | None = None,
    proportional: bool = False,
) -> Axes:
    """`asked` names what the means are for, which may make a condition such as x > 0 an axis."""
    profile = replace(fit.profile, distributions={**fit.profile.distributions, **chosen})
    of_variable = {}
    for variable in (*fit.schema.predictors.values(), *_offsets(fit, offset)):
        sizes = [len(profile[name].labels) for name in profile.axes(variable)]
        is_own = variable.label in asked and variable.levels and sizes != [len(variable.levels)]
        is_own = is_own and chosen.keys().isdisjoint(variable.sources)
        of_variable[variable.label] = (variable.name,) if is_own else profile.axes(variable)
    by_name = {name: profile[name] for own in of_variable.values() for name in own}
    if unused := [name for name in chosen if name not in by_name]:
        raise StatregError(
            f"at cannot set {listing(unused)}: offset= replaces it, or it makes a factor together "
            "with another number. Leave it out, or give that number in at too."
        )
    places = {name: _places(axis, fit.profile[name]) for name, axis in by_name.items()}
    points = {name: own for name, own in places.items() if len(own) and own.min() >= 0}
    nests = {
        name: Nest(nest.parents, nest.present[np.ix_(*(points[n] for n in (*nest.parents, name)))])
        for name, nest in profile.nests.items()
        if {name, *nest.parents} <= points.keys()
    }
    restricted = tuple(name for name in chosen if name in points)
    weights = Weights(fit.cell_weights, points, restricted) if proportional else None
    return Axes(by_name, of_variable, nests, tuple(chosen), offset, weights)


def _offsets(fit: Parametric, offset: float | None) -> tuple[Variable, ...]:
    return fit.schema.offsets if offset is None else ()


def _places(axis: Distribution, found: Distribution) -> Ints:
    """Find an axis's points among the values that the data had; -1 for others."""
    return Factor(np.arange(len(axis.labels)), axis.labels).codes_in(found.labels)


def cells_of(fit: Parametric, axes: Axes, shown: Sequence[str]) -> Cells:
    """For a model of classes, all cells come once for each class in turn."""
    codes, weights = _points(axes, shown, shown)
    if len(weights) > _MOST_MEANS:
        raise StatregError(
            f"{listing(shown)} would give {len(weights):,} means; the limit is {_MOST_MEANS:,}. "
            "Name fewer factors."
        )
    if fit.outcomes:
        return _class_cells(fit, axes, codes)
    rows = np.ones((len(weights), len(fit.layout.names)))
    offsets = np.full(len(weights), axes.offset or 0.0)
    for term in fit.layout.terms:
        variables = [fit.schema.predictors[label] for label in term.term]
        rows[:, term.columns] = _averaged(fit, axes, codes, variables, term)
    for offset in _offsets(fit, axes.offset):
        alone = TermColumns((offset.label,), (None,), (("",),), range(1))
        offsets += _averaged(fit, axes, codes, [offset], alone)[:, 0]
    return _defined(codes, fit.equations(rows)[0], offsets)


def _defined(codes: Codes, combinations: Floats, offsets: Floats) -> Cells:
    undefined = ~(np.isfinite(combinations).all(axis=1) & np.isfinite(offsets))
    offsets[undefined], combinations[undefined] = np.nan, 0
    return Cells(codes, combinations, offsets)


def _class_cells(fit: Parametric, axes: Axes, cells: Codes) -> Cells:
    """Probabilities are not linear in the terms, so these are averaged over the whole grid."""
    settings, weights, groups, wanted = _grid(axes, list(axes.by_name), cells)
    frame = frame_at(fit, settings)
    if axes.offset is not None:
        frame = replace(frame, offset=np.full(len(frame), axes.offset))
    found = summed(fit, [(frame, weights)], groups, int(groups.max()) + 1).take(wanted)
    values, gradients = Quantities(found.values.T, found.gradients.swapaxes(0, 1)).flat()
    codes = {name: np.tile(own, len(fit.outcomes)) for name, own in cells.items()}
    return _defined(codes, gradients, values - linear_values(fit, gradients))


def _points(axes: Axes, names: Sequence[str], shown: Sequence[str]) -> tuple[Codes, Floats]:
    """Cross some axes, and weigh the points so that those in one shown cell sum to 1."""
    sizes = {name: len(axes.by_name[name].points) for name in names}
    if (count := math.prod(sizes.values())) > _MOST_POINTS:
        raise StatregError(f"{listing(names)} have {count:,} combinations, too many to average.")
    positions = np.unravel_index(np.arange(count), [*sizes.values(), 1], order="F")
    codes, weights = dict(zip(names, positions, strict=False)), np.ones(count)
    counted = [n for n in names if axes.weights and n in axes.weights.points and n not in shown]
    for name in (name for name in names if name not in counted):
        shares = np.full(count, 1 / sizes[name])
        if nest := axes.nests.get(name):
            shares = _shares(nest.present, 1)[tuple(codes[axis] for axis in (*nest.parents, name))]
        weights *= shares > 0 if name in shown else shares
    if axes.weights and counted:
        order = [*(name for name in axes.with_parents(counted) if name not in counted), *counted]
        weights *= _shares(axes.weights.table(order), len(counted))[tuple(codes[n] for n in order)]
    return {name: own[weights > 0] for name, own in codes.items()}, weights[weights > 0]


def _shares(table: Floats | Bools, count: int) -> Floats:
    """Let the last axes sum to 1. An empty cell keeps all levels, and is not estimable."""
    last = tuple(range(-count, 0))
    filled = np.where(table.any(axis=last, keepdims=True), table, 1.0)
    return np.asarray(filled / filled.sum(axis=last, keepdims=True))


def _grid(axes: Axes, names: list[str], cells: Codes) -> tuple[Settings, Floats, Ints, Ints]:
    """Return the points of some axes, their weights and their groups, and each cell's group."""
    codes, weights = _points(axes, names, list(cells))
    settings = {name: axes.by_name[name].points.take(own) for name, own in codes.items()}
    groups, wanted = np.zeros(len(weights), np.intp), np.zeros_like(next(iter(cells.values())))
    for name in filter(cells.__contains__, names):
        size = len(axes.by_name[name].points)
        groups, wanted = groups * size + codes[name], wanted * size + cells[name]
    keys, groups = np.unique(groups, return_inverse=True)
    return settings, weights, groups, np.searchsorted(keys, wanted)


def _averaged(
    fit: Parametric, axes: Axes, cells: Codes, variables: list[Variable], term: TermColumns
) -> Floats:
    """Return a term's columns, averaged within each cell."""
    names = axes.with_parents([name for v in variables for name in axes.of_variable[v.label]])
    settings, weights, groups, wanted = _grid(axes, names, cells)
    table, width = blank_table(len(weights)), len(term.columns)
    frame = ModelFrame(table, table.index, values_at(fit, settings, variables))
    layout = Layout(("",) * width, False, (replace(term, columns=range(width)),), {})
    design = design_of(layout, frame, 1)
    sums = design.group_sums(np.zeros(width), weights, groups, int(groups.max()) + 1)
    sums[:, groups[incomplete(frame)]] = np.nan
    return sums.T[wanted]
