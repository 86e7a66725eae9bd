"""Bring several models to the rows that all of them use."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial, reduce
from itertools import pairwise
from operator import or_

import numpy as np
import pandas as pd

from statreg._arrays import Floats, Ints
from statreg._contract import Parametric
from statreg._design import ModelFrame, Request
from statreg._errors import DataError
from statreg._formula import Chain, Group, Name, Node, names_in
from statreg._parts import paired
from statreg._stored import without_rows

_REMEDIES = {
    "rows": "Fit them to one frame.",
    "response": "Only models of one response, fitted to the same data, can be compared.",
    "weights": "Fit them with the same weights.",
}


def is_within(smaller: Parametric, larger: Parametric) -> bool:
    """Tell, without the rows, that two models share them, and one has every column of the other."""
    columns = {(own.term, own.suffixes) for own in larger.layout.terms}
    schemes = [
        {n: str(c.scheme) for n, c in fit.layout.contrasts.items()} for fit in (smaller, larger)
    ]
    return (
        smaller.layout.intercept == larger.layout.intercept
        and all((own.term, own.suffixes) in columns for own in smaller.layout.terms)
        and schemes[0].items() <= schemes[1].items()
        and smaller.training.checksums.items() <= larger.training.checksums.items()
    )


def on_shared_rows(fits: Sequence[Parametric]) -> list[Parametric]:
    """Refit where rows differ, and refuse models that then differ in response or weights."""
    if all(is_within(*pair) for pair in pairwise(fits)):
        return list(fits)
    if differences := _differences(fits):
        in_memory = all(fit.request.is_in_memory for fit in fits)
        requests = _requests_in_memory(fits) if in_memory else _requests_in_partitions(fits)
        fits = [
            fit if request is fit.request else fit.refit(request)
            for fit, request in zip(fits, requests, strict=True)
        ]
        differences = _differences(fits)
    for what, remedy in _REMEDIES.items():
        if what in differences:
            raise DataError(f"The models differ in their {what}. {remedy}")
    return list(fits)


def _differences(fits: Sequence[Parametric]) -> set[str]:
    found: set[str] = set()
    for other in fits[1:]:
        compare = partial(_compare, without_rows(fits[0]), without_rows(other))
        found |= paired(fits[0].training.frames, other.training.frames).reduce(compare, or_)
    return found


def _compare(
    first: Parametric, second: Parametric, pair: tuple[ModelFrame, ModelFrame]
) -> set[str]:
    one, other = pair
    if len(one) != len(other):
        return {"rows"}
    (y, trials), (other_y, other_trials) = first.observed(one), second.observed(other)
    weights = _product(one.weights, trials), _product(other.weights, other_trials)
    agrees = {
        "response": np.allclose(y, other_y, rtol=1e-12, atol=0),
        "weights": np.allclose(*weights, rtol=1e-12, atol=0),
    }
    if one.rows is not None and other.rows is not None:
        # Equal responses can hide different rows, such as neighbours in a run of zeros.
        agrees["rows"] = np.array_equal(one.rows, other.rows) or (
            one.index.equals(other.index) and one.index.is_unique
        )
    return {what for what, is_equal in agrees.items() if not is_equal}


def _product(*factors: Floats | None) -> Floats | float:
    return math.prod(factor for factor in factors if factor is not None)


def shared_positions(frames: Sequence[ModelFrame]) -> list[Ints]:
    """Return where each frame's table has the rows that all the frames hold, in one order.

    Rows match by position in tables that have one index, and otherwise by label.
    """
    indexes = [frame.table.index for frame in frames]
    by_position = _have_one_index(frames)
    if not by_position and not all(index.is_unique for index in indexes):
        raise DataError(
            "The models were fitted to different frames, whose row labels repeat and so cannot be "
            "matched. Fit them to one frame."
        )
    used = [pd.Index(frame.positions) if by_position else frame.index for frame in frames]
    shared = reduce(lambda one, other: one[one.isin(other)], used)
    if shared.empty:
        raise DataError("The models have no row in common. Fit them to the same rows.")
    return [shared.to_numpy() if by_position else index.get_indexer(shared) for index in indexes]


def _have_one_index(frames: Sequence[ModelFrame]) -> bool:
    return all(frame.table.index.equals(frames[0].table.index) for frame in frames)


def _requests_in_memory(fits: Sequence[Parametric]) -> list[Request]:
    frames = [fit.training.frames.sample for fit in fits]
    positions = shared_positions(frames)
    if not _have_one_index(frames):
        return [
            replace(fit.request, data=fit.request.data.take(rows), subset=None)
            for fit, rows in zip(fits, positions, strict=True)
        ]
    # As a subset, so that knots and the like stay those of the whole frame.
    chosen = {"(subset)": np.isin(np.arange(len(frames[0].table)), positions[0])}
    return [
        fit.request
        if len(frame) == len(positions[0])
        else replace(
            fit.request, data=fit.request.data.with_attached(chosen), subset=Name("(subset)")
        )
        for fit, frame in zip(fits, frames, strict=True)
    ]


def _requests_in_partitions(fits: Sequence[Parametric]) -> list[Request]:
    """Give each request the others' reasons to leave a row out, as far as its data has them."""
    needed: list[Node] = []
    for fit in fits:
        request = fit.request
        needed += [*fit.schema.formula.variables.values(), *request.complete]
        needed += [*map(Name, request.clusters), *filter(None, [request.weights])]
    subsets = list(dict.fromkeys(filter(None, (fit.request.subset for fit in fits))))
    columns = {name for fit in fits for name in fit.schema.learned.columns}
    constants = {name: value for fit in fits for name, value in fit.request.constants.items()}

    def widened(request: Request) -> Request:
        lacking = columns.difference(request.columns)
        complete, conditions = (
            [node for node in nodes if lacking.isdisjoint(names_in(node))]
            for nodes in (needed, subsets)
        )
        subset = reduce(_both, conditions) if conditions else None
        own = {**constants, **request.constants}
        return replace(request, complete=tuple(complete), subset=subset, constants=own)

    return [widened(fit.request) for fit in fits]


def _both(one: Node, other: Node) -> Node:
    return Chain((Group(one), Group(other)), ("&",))
