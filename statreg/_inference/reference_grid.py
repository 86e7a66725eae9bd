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

from statreg._arrays import Floats, Ints
from statreg._contract import Parametric
from statreg._design import (
    Distribution,
    Layout,
    ModelFrame,
    TermColumns,
    Variable,
    blank_table,
    design_of,
    incomplete,
)
from statreg._design.nesting import Nest
from statreg._errors import StatregError, listing
from statreg._inference.grid import values_at

_MOST_MEANS = 10_000
_MOST_POINTS = 5_000_000

Codes = Mapping[str, Ints]  # for each axis, the position of each grid point on it


@dataclass(frozen=True)
class Axes:
    by_name: Mapping[str, Distribution]
    of_variable: Mapping[str, tuple[str, ...]]  # the axes that each variable follows from
    nests: Mapping[str, Nest]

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
    combinations: Floats  # cells by design columns
    offsets: Floats  # NaN where the grid has a point that the model is not defined at


def axes_of(fit: Parametric, asked: Collection[str]) -> Axes:
    """`asked` names what the means are for, which may make a condition such as x > 0 an axis."""
    profile, of_variable = fit.profile, {}
    for variable in (*fit.schema.predictors.values(), *fit.schema.offsets):
        sizes = [len(profile[name].labels) for name in variable.sources]
        is_own = variable.label in asked and variable.levels and sizes != [len(variable.levels)]
        of_variable[variable.label] = (variable.name,) if is_own else profile.axes(variable)
    by_name = {name: profile[name] for own in of_variable.values() for name in own}
    nests = {n: nest for n, nest in profile.nests.items() if {n, *nest.parents} <= by_name.keys()}
    return Axes(by_name, of_variable, nests)


def cells_of(fit: Parametric, axes: Axes, shown: Sequence[str]) -> Cells:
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
        alone = TermColumns((offset.label,), (None,), (("",),), range(1))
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
    fit: Parametric, axes: Axes, cells: Codes, variables: list[Variable], term: TermColumns
) -> Floats:
    """Return a term's columns, averaged within each cell."""
    names = axes.with_parents([name for v in variables for name in axes.of_variable[v.label]])
    codes, weights = _points(axes, names, list(cells))
    settings = {name: axes.by_name[name].points.take(own) for name, own in codes.items()}
    table, width = blank_table(len(weights)), len(term.columns)
    frame = ModelFrame(table, table.index, values_at(fit, settings, variables))
    layout = Layout(("",) * width, False, (replace(term, columns=range(width)),), {})
    groups, wanted = np.zeros(len(weights), np.intp), np.zeros_like(next(iter(cells.values())))
    for name in filter(cells.__contains__, names):
        size = len(axes.by_name[name].points)
        groups, wanted = groups * size + codes[name], wanted * size + cells[name]
    keys, groups = np.unique(groups, return_inverse=True)
    sums = design_of(layout, frame, 1).group_sums(np.zeros(width), weights, groups, len(keys))
    sums[:, groups[incomplete(frame)]] = np.nan
    return sums.T[np.searchsorted(keys, wanted)]
