"""How each column and variable is distributed over the training rows.

This is all that a question about typical values may know of the data: marginal means, the line of a
picture, or the cases that a sentence compares.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd

from statreg._arrays import Bools, Floats, Ints
from statreg._design.collation import sort_text
from statreg._design.nesting import Nest, nests_of
from statreg._design.schema import ModelFrame, Schema, Variable
from statreg._design.values import Factor, Matrix, Numbers, Value, as_text
from statreg._formula import Name
from statreg._parts import Parts
from statreg._sketch import Sketch
from statreg._stored import stored

_MOST_TEXTS = 1_000
SHARES = (0.0, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 1.0)


@stored
@dataclass(frozen=True)
class Distribution:
    """Text and factors have `distinct` values, and numbers a `mean` and `quantiles`.

    Numbers have `distinct` values too if they take only two, or the model makes levels of them.
    Rows of weight zero count, as in emmeans, but not in the quantiles.
    """

    distinct: Numbers | Factor | None
    counts: Ints  # of each distinct value
    mean: Numbers | Matrix | None
    quantiles: Numbers | None  # at SHARES
    is_categorical: bool  # a mean would be no value that the model knows

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """The distinct values in words; none for a number that takes many."""
        if self.distinct is None:
            return ()
        text = as_text(self.distinct)
        return tuple(text.levels[code] for code in text.codes)

    @property
    def points(self) -> Value:
        """Each distinct value, or else the mean."""
        points = self.mean if self.distinct is None else self.distinct
        assert points is not None
        return points

    def at(self, *shares: float) -> Numbers:
        assert self.quantiles is not None
        return self.quantiles.take(np.array([SHARES.index(share) for share in shares]))


@stored
@dataclass(frozen=True)
class Profile:
    distributions: Mapping[str, Distribution]  # by a column's name, or a variable's
    nests: Mapping[str, Nest]

    def __getitem__(self, name: str) -> Distribution:
        return self.distributions[name]

    def axes(self, variable: Variable) -> tuple[str, ...]:
        """Name the columns whose points span a variable, or else itself, as for cut(x, 3)."""
        is_spanned = self.has_sources(variable) and (
            variable.kind != "factor" or all(self[name].labels for name in variable.sources)
        )
        return variable.sources if is_spanned else (variable.name,)

    def has_sources(self, variable: Variable) -> bool:
        """Tell whether made-up values of its columns can give a variable."""
        return not variable.positional and all(n in self.distributions for n in variable.sources)


def profile_of(schema: Schema, frames: Parts[ModelFrame]) -> Profile:
    variables = [schema.response, *schema.predictors.values(), *schema.offsets]
    most = {name: 2 for variable in variables for name in (variable.name, *variable.sources)}
    for variable in variables:
        most |= {name: max(most[name], len(variable.levels)) for name in variable.sources}
    values = frames.map(partial(_values, schema))
    tallies = values.reduce(partial(_tally_all, most), partial(_merge_all, most))
    declared = {variable.name: variable.levels for variable in variables}
    declared |= {name: column.levels for name, column in schema.learned.columns.items()}
    own = {variable.name for variable in variables}
    # Text that names rows, as in substr(id, 1, 2), would make the profile hold them.
    tallies = {n: t for n, t in tallies.items() if n in own or not t.names_rows(most[n])}
    levelled = {name for variable in variables if variable.levels for name in variable.sources}
    profile = Profile({n: t.settled(declared[n], n in levelled) for n, t in tallies.items()}, {})
    axes = {label: profile.axes(variable) for label, variable in schema.predictors.items()}
    labels = {name: profile[name].labels for own in axes.values() for name in own}
    nests = nests_of(schema.formula, axes, labels, values.map(_first))
    return replace(profile, nests=nests)


_Values = tuple[dict[str, Value], Bools | slice]  # and the rows that have weight


def _values(schema: Schema, frame: ModelFrame) -> _Values:
    assert frame.response is not None
    values = {schema.response.name: frame.response}
    values |= {v.name: frame.predictors[label] for label, v in schema.predictors.items()}
    values |= {v.name: frame.evaluate(v.node, schema.learned) for v in schema.offsets}
    for name in (*schema.response.sources, *schema.predictor_columns):
        values[name] = frame.evaluate(Name(name), schema.learned)
    return values, frame.counted


def _first(values: _Values) -> dict[str, Value]:
    return values[0]


@dataclass(frozen=True)
class _Tally:
    like: Value  # without rows, for its type
    distinct: pd.Series | None  # rows by value; None for too many numbers
    count: int
    total: Floats
    sketch: Sketch

    def names_rows(self, most: int) -> bool:
        found = self.distinct
        return found is not None and len(found) > max(most, min(_MOST_TEXTS, found.sum() / 2))

    def settled(self, declared: tuple[str, ...], makes_levels: bool) -> Distribution:
        like, found = self.like, pd.Series(dtype=int) if self.distinct is None else self.distinct
        if isinstance(like, Factor):
            levels = tuple(x for x in declared if x in found.index) or sort_text(found.index)
            counts = found[list(levels)].to_numpy(int)
            return Distribution(Factor(np.arange(len(levels)), levels), counts, None, None, True)
        mean, found = replace(like, values=self.total / max(1, self.count)), found.sort_index()
        if isinstance(like, Matrix) or not self.sketch.count:
            return Distribution(None, np.empty(0, int), mean, None, False)
        distinct = replace(like, values=found.index.to_numpy(float)) if len(found) else None
        is_categorical = distinct is not None and (makes_levels or like.kind == "logical")
        quantiles = replace(like, values=self.sketch.values_at(np.array(SHARES)))
        return Distribution(distinct, found.to_numpy(int), mean, quantiles, is_categorical)


def _tally_all(most: Mapping[str, int], values: _Values) -> dict[str, _Tally]:
    return {name: _tally(value, values[1], most[name]) for name, value in values[0].items()}


def _tally(value: Value, counted: Bools | slice, most: int) -> _Tally:
    if isinstance(value, Matrix) and len(value.names) == 1:
        value = Numbers(value.values[:, 0])
    like, nothing = value.take(np.empty(0, int)), np.empty(0)
    if isinstance(value, Factor):
        counts = pd.Series(value.counts(), pd.Index(value.levels, dtype=object))
        return _Tally(like, counts[counts > 0], 0, nothing, Sketch.of(nothing))
    missing, distinct = value.missing(), None
    numbers = value.values[~missing] if missing.any() else value.values
    weighted = value.values[counted] if isinstance(value, Numbers) else nothing
    if isinstance(value, Numbers) and len(pd.unique(numbers[: 10 * most])) <= most:
        distinct = _if_few(pd.Series(numbers + 0.0).value_counts(), most)
    with np.errstate(all="ignore"):
        total = numbers.sum(axis=0, keepdims=True)
    return _Tally(like, distinct, len(numbers), total, Sketch.of(weighted))


def _if_few(distinct: pd.Series, most: float) -> pd.Series | None:
    return distinct if len(distinct) <= most else None


def _merge_all(
    most: Mapping[str, int], first: dict[str, _Tally], second: dict[str, _Tally]
) -> dict[str, _Tally]:
    return {name: _merge(first[name], second[name], most[name]) for name in first}


def _merge(one: _Tally, other: _Tally, most: int) -> _Tally:
    distinct = None
    if one.distinct is not None and other.distinct is not None:
        limit = np.inf if isinstance(one.like, Factor) else most
        distinct = _if_few(one.distinct.add(other.distinct, fill_value=0), limit)
    count, total = one.count + other.count, one.total + other.total
    return _Tally(one.like, distinct, count, total, one.sketch + other.sketch)
