"""How the training rows' weight is spread over combinations of levels, for proportional means."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from operator import add

import numpy as np

from statreg._arrays import Floats
from statreg._design.operators import vector
from statreg._design.profile import Profile
from statreg._design.schema import ModelFrame, Schema
from statreg._design.values import as_text
from statreg._parts import Parts

CellWeights = tuple[tuple[tuple[str, ...], Floats], ...]  # tables, with the names of their axes

_MOST_CELLS = 100_000


def cell_weights_of(
    schema: Schema,
    profile: Profile,
    frames: Parts[ModelFrame],
    weigh: Callable[[ModelFrame], Floats],
) -> CellWeights:
    """Cross all factors or, where that table would be large, those of each term."""
    variables = {v.label: v for v in (*schema.predictors.values(), *schema.offsets)}

    def factors(labels: Sequence[str]) -> tuple[str, ...]:
        names = [n for x in labels for n in profile.axes(variables[x]) if profile[n].labels]
        for name in names:
            if nest := profile.nests.get(name):
                names += [parent for parent in nest.parents if parent not in names]
        return tuple(dict.fromkeys(names))

    def is_small(names: tuple[str, ...]) -> bool:
        return math.prod(len(profile[name].labels) for name in names) <= _MOST_CELLS

    groups = [factors(list(variables))]
    if not is_small(groups[0]):
        terms = [*schema.formula.terms, *([offset.label] for offset in schema.offsets)]
        groups = list(filter(is_small, dict.fromkeys(map(factors, terms))))
    labels = {name: profile[name].labels for names in groups for name in names}
    if not labels:
        return ()
    tables = frames.reduce(partial(_tables, schema, labels, groups, weigh), _added)
    return tuple(zip(groups, tables, strict=True))


def _tables(
    schema: Schema,
    labels: Mapping[str, tuple[str, ...]],
    groups: Sequence[tuple[str, ...]],
    weigh: Callable[[ModelFrame], Floats],
    frame: ModelFrame,
) -> list[Floats]:
    offsets = (own for own in schema.offsets if own.label in labels)
    made = {own.label: frame.evaluate(own.node, schema.learned) for own in offsets}
    made, codes = made | dict(frame.predictors), {}
    for name, own in labels.items():
        is_column = name in schema.learned.columns
        value = frame.column(name, schema.learned) if is_column else vector(made[name])
        codes[name] = as_text(value).codes_in(own)
    weights, tables = weigh(frame), []
    for names in groups:
        shape = [len(labels[name]) for name in names]
        cells, counted = np.zeros(len(frame), np.intp), weights
        for name, size in zip(names, shape, strict=True):
            # A value can be missing in a row that is used, as under is.na(x).
            cells, counted = cells * size + codes[name].clip(0), counted * (codes[name] >= 0)
        tables.append(np.bincount(cells, counted, math.prod(shape)).astype(float).reshape(shape))
    return tables


def _added(first: list[Floats], second: list[Floats]) -> list[Floats]:
    return list(map(add, first, second))
