"""The values that each predictor takes in a reference grid, by the rules of emmeans.

A factor takes each level, a number with two values both, and any other number its mean. These are
values of the data's columns, so log(x) stands at the log of the mean. A variable that its columns
cannot span in this way, such as cut(x, 3), is an axis itself.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import permutations
from operator import or_

import numpy as np
import pandas as pd

from statreg._arrays import Bools, Floats
from statreg._design import (
    Factor,
    Learned,
    Matrix,
    Numbers,
    Scope,
    Table,
    Value,
    Variable,
    as_text,
    names_used,
    sort_text,
)
from statreg._formula import Name, Node
from statreg._parts import Parts, paired
from statreg._regression.observations import Observations
from statreg._regression.record import Fit


@dataclass(frozen=True)
class Axis:
    name: str
    node: Node
    points: Value
    labels: tuple[str, ...]  # none for a number that stands at its mean


@dataclass(frozen=True)
class Nest:
    """The factors within which another is nested, and which of its levels each cell of them has."""

    parents: tuple[str, ...]
    present: Bools  # by the parents' levels, and last by its own


@dataclass(frozen=True)
class Axes:
    by_name: Mapping[str, Axis]
    of_variable: Mapping[str, tuple[str, ...]]  # the axes that each variable follows from
    nests: Mapping[str, Nest]

    def with_parents(self, names: Sequence[str]) -> list[str]:
        found = list(dict.fromkeys(names))
        for name in found:
            if name in self.nests:
                found += [parent for parent in self.nests[name].parents if parent not in found]
        return found


def axes_of(fit: Fit, asked: Collection[str]) -> Axes:
    """`asked` names what the means are for, which may make a condition such as x > 0 an axis."""
    schema = fit.schema
    variables = [*schema.predictors.values(), *schema.offsets]
    columns = {v.label: tuple(schema.learned.row_columns(v.node)) for v in variables}
    nodes: dict[str, Node] = {name: Name(name) for own in columns.values() for name in own}
    nodes |= {v.label: v.node for v in variables if v.positional}
    most = dict.fromkeys(nodes, 2)
    for variable in variables:
        most |= {name: max(most[name], len(variable.levels)) for name in columns[variable.label]}
    surveys = _values(fit, nodes).reduce(partial(_survey_all, most), partial(_merge_all, most))
    found = {name: _axis(name, node, surveys[name], fit) for name, node in nodes.items()}
    of_variable = {}
    for variable in variables:
        own = columns[variable.label]
        if variable.positional or _stands_alone(variable, [found[n] for n in own], asked):
            own = (variable.label,)
            if variable.levels:
                found[variable.label] = _levels(variable.label, variable.node, variable.levels)
        of_variable[variable.label] = own
    by_name = {name: found[name] for own in of_variable.values() for name in own}
    return Axes(by_name, of_variable, _nests(fit, by_name, of_variable))


def _stands_alone(variable: Variable, columns: list[Axis], asked: Collection[str]) -> bool:
    is_wanted = variable.label in asked
    if not variable.levels or isinstance(variable.node, Name):
        return False
    if not all(axis.labels for axis in columns):
        return variable.kind == "factor" or is_wanted
    return is_wanted and [len(axis.labels) for axis in columns] != [len(variable.levels)]


def _values(fit: Fit, nodes: Mapping[str, Node]) -> Parts[dict[str, Value]]:
    """Evaluate expressions on the rows that the model used."""
    pairs = paired(fit.request.tables(names_used(nodes.values())), fit.parts)
    return pairs.map(partial(_evaluate, nodes, fit.schema.learned))


def _evaluate(
    nodes: Mapping[str, Node], learned: Learned, pair: tuple[Table, Observations]
) -> dict[str, Value]:
    scope, rows = Scope(pair[0], learned), pair[1].frame.rows
    return {
        n: scope.evaluate(node).take(slice(None) if rows is None else rows)
        for n, node in nodes.items()
    }


@dataclass(frozen=True)
class _Survey:
    count: int
    total: Floats | None  # None for text
    distinct: frozenset[object] | None  # None for too many numbers


def _survey_all(most: Mapping[str, int], values: dict[str, Value]) -> dict[str, _Survey]:
    return {name: _survey(value, most[name]) for name, value in values.items()}


def _survey(value: Value, most: int) -> _Survey:
    if isinstance(value, Factor):
        return _Survey(0, None, frozenset(value.levels[i] for i in np.flatnonzero(value.counts())))
    numbers = value.values[~value.missing()]
    distinct = None
    if isinstance(value, Numbers) and len(pd.unique(numbers[: 10 * most])) <= most:
        found = pd.unique(numbers)
        distinct = frozenset(found.tolist()) if len(found) <= most else None
    return _Survey(len(numbers), numbers.sum(axis=0, keepdims=True), distinct)


def _merge_all(
    most: Mapping[str, int], first: dict[str, _Survey], second: dict[str, _Survey]
) -> dict[str, _Survey]:
    return {name: _merge(first[name], second[name], most[name]) for name in first}


def _merge(one: _Survey, other: _Survey, most: int) -> _Survey:
    distinct = None
    if one.distinct is not None and other.distinct is not None:
        distinct = one.distinct | other.distinct
    if one.total is None or other.total is None:
        return _Survey(0, None, distinct)
    is_few = distinct is not None and len(distinct) <= most
    return _Survey(one.count + other.count, one.total + other.total, distinct if is_few else None)


def _axis(name: str, node: Node, survey: _Survey, fit: Fit) -> Axis:
    column = fit.schema.learned.columns.get(name)
    if survey.total is None:
        used = set(map(str, survey.distinct or ()))
        declared = tuple(level for level in column.levels if level in used) if column else ()
        return _levels(name, node, declared or sort_text(used))
    mean = survey.total / max(1, survey.count)
    if mean.ndim == 2:
        return Axis(name, node, Matrix(mean, ("",) * mean.shape[1]), ())
    kind = "number" if column is None or column.kind in ("text", "factor") else column.kind
    if not survey.distinct:
        return Axis(name, node, Numbers(mean, kind), ())
    zone = column.zone if column else None
    points = Numbers(np.sort(np.array(list(survey.distinct), dtype=float)), kind, zone)
    text = as_text(points)
    return Axis(name, node, points, tuple(text.levels[code] for code in text.codes))


def _levels(name: str, node: Node, levels: tuple[str, ...]) -> Axis:
    return Axis(name, node, Factor(np.arange(len(levels)), levels), levels)


def _nests(
    fit: Fit, axes: Mapping[str, Axis], of_variable: Mapping[str, tuple[str, ...]]
) -> dict[str, Nest]:
    """A factor is nested in another if no term has it alone, or if its level tells the other's."""
    used = {name for label in fit.schema.predictors for name in of_variable[label]}
    factors = [name for name, axis in axes.items() if len(axis.labels) > 1 and name in used]
    pairs = list(permutations(factors, 2))
    nested = {pair for pair in pairs if _only_appears_with(fit, of_variable, *pair)}
    # No cell is empty unless a column is aliased, or interaction() has dropped it as a level.
    is_complete = not len(fit.solution.aliased) and all(len(s) < 2 for s in of_variable.values())
    finer = [(a, b) for a, b in pairs if len(axes[a].labels) > len(axes[b].labels)]
    if finer and not is_complete:
        for pair, present in zip(finer, _presence(fit, axes, finer), strict=True):
            if (present.sum(axis=1) == 1).all() and pair[::-1] not in nested:
                nested.add(pair)
    parents = {child: tuple(p for p in factors if (child, p) in nested) for child in factors}
    groups = [(*own, child) for child, own in parents.items() if own]
    if is_complete or not groups:
        tables = [np.ones([len(axes[name].labels) for name in group], bool) for group in groups]
    else:
        tables = _presence(fit, axes, groups)
    return {group[-1]: Nest(group[:-1], table) for group, table in zip(groups, tables, strict=True)}


def _only_appears_with(
    fit: Fit, of_variable: Mapping[str, tuple[str, ...]], child: str, parent: str
) -> bool:
    """As in emmeans, only a variable made from one column counts: interaction(a, b) crosses."""
    terms = fit.schema.formula.terms
    own, others = (
        [
            {i for i, term in enumerate(terms) if label in term}
            for label in fit.schema.predictors
            if of_variable[label] == (name,)
        ]
        for name in (child, parent)
    )
    return bool(own) and any(set[int]().union(*own) < places for places in others)


def _presence(fit: Fit, axes: Mapping[str, Axis], groups: Sequence[tuple[str, ...]]) -> list[Bools]:
    """Cross-tabulate each group of axes, as whether a cell has any row."""
    labels = {name: axes[name].labels for group in groups for name in group}
    values = _values(fit, {name: axes[name].node for name in labels})
    return values.reduce(partial(_cells, labels, groups), _either)


def _cells(
    labels: Mapping[str, tuple[str, ...]],
    groups: Sequence[tuple[str, ...]],
    values: dict[str, Value],
) -> list[Bools]:
    codes = {
        name: as_text(value).codes_in(labels[name])
        for name, value in values.items()
        if not isinstance(value, Matrix)
    }
    tables = []
    for group in groups:
        # One more place on each side takes the code of a missing value, -1.
        table = np.zeros([len(labels[name]) + 1 for name in group], bool)
        table[tuple(codes[name] for name in group)] = True
        tables.append(table[(slice(-1),) * len(group)])
    return tables


def _either(first: list[Bools], second: list[Bools]) -> list[Bools]:
    return list(map(or_, first, second))
