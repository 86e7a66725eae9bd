"""Bring several models to the rows that all of them use."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from operator import or_

import numpy as np
import pandas as pd

from statreg._arrays import Ints
from statreg._design import Request, Table
from statreg._errors import DataError
from statreg._formula import Chain, Group, Name, Node, names_in
from statreg._parts import paired
from statreg._regression.estimate import estimate
from statreg._regression.observations import Observations
from statreg._regression.record import Fit

_REMEDIES = {
    "rows": "Fit them to one frame.",
    "response": "Only models of one response, fitted to the same data, can be compared.",
    "weights": "Fit them with the same weights.",
}


def on_shared_rows(fits: Sequence[Fit]) -> list[Fit]:
    """Refit where rows differ, and refuse models that then differ in response or weights."""
    differences = _differences(fits)
    if differences:
        in_memory = all(isinstance(fit.request.data, Table) for fit in fits)
        requests = _requests_in_memory(fits) if in_memory else _requests_in_partitions(fits)
        fits = [
            fit if request is fit.request else estimate(request, fit.options)
            for fit, request in zip(fits, requests, strict=True)
        ]
        differences = _differences(fits)
    for what, remedy in _REMEDIES.items():
        if what in differences:
            raise DataError(f"The models differ in their {what}. {remedy}")
    return list(fits)


def _differences(fits: Sequence[Fit]) -> set[str]:
    pairs = (paired(fits[0].parts, other.parts) for other in fits[1:])
    return set().union(*(pair.reduce(_compare, or_) for pair in pairs))


def _compare(pair: tuple[Observations, Observations]) -> set[str]:
    one, other = pair
    if len(one.response) != len(other.response):
        return {"rows"}
    agrees = {
        "response": np.allclose(one.response, other.response, rtol=1e-12, atol=0),
        "weights": np.allclose(one.weights_or_ones, other.weights_or_ones, rtol=1e-12, atol=0),
    }
    if one.frame.rows is not None and other.frame.rows is not None:
        # Equal responses can hide different rows, such as neighbours in a run of zeros.
        agrees["rows"] = np.array_equal(one.frame.rows, other.frame.rows) or (
            one.frame.index.equals(other.frame.index) and one.frame.index.is_unique
        )
    return {what for what, is_equal in agrees.items() if not is_equal}


def _requests_in_memory(fits: Sequence[Fit]) -> list[Request]:
    """Match rows by position in frames that have one index, and otherwise by label."""
    tables: list[Table] = [fit.request.data for fit in fits]
    by_position = all(table.index.equals(tables[0].index) for table in tables)
    if not by_position and not all(table.index.is_unique for table in tables):
        raise DataError(
            "The models were fitted to different frames, whose row labels repeat and so cannot be "
            "matched. Fit them to one frame."
        )
    used = [pd.Index(_positions(f)) if by_position else f.parts.sample.frame.index for f in fits]
    shared = reduce(lambda one, other: one[one.isin(other)], used)
    if shared.empty:
        raise DataError("The models have no row in common. Fit them to the same rows.")
    if not by_position:
        return [
            replace(fit.request, data=table.take(table.index.get_indexer(shared)), subset=None)
            for fit, table in zip(fits, tables, strict=True)
        ]
    # As a subset, so that knots and the like stay those of the whole frame.
    chosen = {"(subset)": np.isin(np.arange(len(tables[0])), shared)}
    return [
        fit.request
        if len(own) == len(shared)
        else replace(fit.request, data=table.with_attached(chosen), subset=Name("(subset)"))
        for fit, table, own in zip(fits, tables, used, strict=True)
    ]


def _positions(fit: Fit) -> Ints:
    frame = fit.parts.sample.frame
    return np.arange(len(frame)) if frame.rows is None else frame.rows


def _requests_in_partitions(fits: Sequence[Fit]) -> list[Request]:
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
