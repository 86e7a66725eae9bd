"""The way that each row takes down a tree, and what decided each step."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from statreg._arrays import Floats, Ints
from statreg._design import ModelFrame
from statreg.tree._fit import FittedTree
from statreg.tree._growing.features import feature_matrix
from statreg.tree._growing.kernels.layout import NO_SIDE
from statreg.tree._reading.labels import condition_into

_MAJORITY = "the majority"


def paths(fit: FittedTree, frame: ModelFrame) -> pd.DataFrame:
    nodes, x = fit.tree.nodes, feature_matrix(fit.features, frame)
    steps = list(_steps(fit, x)) or [(np.empty(0, int), np.empty(0, int), np.empty(0, object))]
    rows, reached, deciders = map(np.concatenate, zip(*steps, strict=True))
    order = np.lexsort((nodes["depth"][reached], rows))
    conditions = {at: str(condition_into(fit, at)) for at in np.unique(reached).tolist()}
    columns = {
        "row": frame.index.to_flat_index()[rows[order]],
        "node": nodes["number"][reached[order]],
        "condition": [conditions[at] for at in reached[order].tolist()],
        "decided_by": deciders[order].tolist(),
    }
    return pd.DataFrame(columns)


def _steps(fit: FittedTree, x: Floats) -> Iterator[tuple[Ints, Ints, np.ndarray]]:
    """Climb from where prediction stops, and yield the rows, their nodes and the deciders."""
    rows, at = np.arange(x.shape[1]), fit.reach_by_matrix(x).astype(np.intp)
    while len(rows := rows[at > 0]):
        at = at[at > 0]
        parents, deciders = fit.tree.nodes["parent"][at], np.empty(len(rows), object)
        for parent, own in pd.Series(parents).groupby(parents).indices.items():
            deciders[own] = _deciders(fit, parent, x[:, rows[own]])
        yield rows, at, deciders
        at = parents


def _deciders(fit: FittedTree, node: int, x: Floats) -> np.ndarray:
    """Name the first of the node's rules that can place each row."""
    deciders = np.full(x.shape[1], _MAJORITY, dtype=object)
    for rank, rule in reversed(list(enumerate(fit.routing_rules(node)))):
        feature, values = fit.features[rule["variable"]], x[rule["variable"]]
        places = ~np.isnan(values)
        if feature.levels:
            places[places] = fit.level_sides(rule)[values[places].astype(np.intp)] != NO_SIDE
        deciders[places] = f"surrogate {feature.name}" if rank else feature.name
    return deciders
