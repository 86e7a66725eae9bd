"""One pass that learns what the predictors hold."""

from collections.abc import Sequence
from functools import partial
from operator import add

from statreg._parts import Parts
from statreg.tree._growing.features import Feature, feature_matrix
from statreg.tree._growing.partitioned.bins import Values, sampled_rows
from statreg.tree._growing.partitioned.folds import Labelled


def survey(parts: Parts[Labelled], features: Sequence[Feature], rows: int) -> list[Values]:
    return parts.reduce(partial(_values, features, rows), _add_each)


def _values(features: Sequence[Feature], rows: int, part: Labelled) -> list[Values]:
    sampled = sampled_rows(part.start, len(part.frame), rows)
    return [Values.of(column, sampled) for column in feature_matrix(features, part.frame)]


def _add_each(one: list[Values], other: list[Values]) -> list[Values]:
    return list(map(add, one, other))
