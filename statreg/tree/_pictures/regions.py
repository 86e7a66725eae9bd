"""The rectangles into which a tree divides one or two predictors, with the others held fixed."""

from collections.abc import Iterator, Mapping
from itertools import groupby

import numpy as np

from statreg.tree._fit import FittedTree
from statreg.tree._growing.kernels.layout import LEFT, NO_SIDE, RIGHT, Record
from statreg.tree._growing.kernels.route import side_by_rule

# By feature, a range of its values. Level k of a factor stretches from k - 0.5 to k + 0.5.
Box = Mapping[int, tuple[float, float]]


def typical_value(fit: FittedTree, feature: int) -> float:
    """Return the most frequent level, or the median: the lower one, so that it occurs."""
    column = fit.sample.x[feature]
    present = column[~np.isnan(column)]
    if fit.features[feature].levels:
        return float(np.bincount(present.astype(np.intp)).argmax())
    return float(np.quantile(present, 0.5, method="lower"))


def divide(fit: FittedTree, whole: Box) -> tuple[list[tuple[int, Box]], dict[int, float]]:
    """Return each box with the node where prediction stops, and the values that had to be held."""
    nodes, last_resort = fit.tree.nodes, fit.tree.larger_sides(fit.options.control.usesurrogate)
    held: dict[int, float] = {}

    def sides(box: Box, rules: list[Record], default: int) -> Iterator[tuple[int, Box]]:
        if not rules:
            yield default, box
            return
        rule, feature = rules[0], int(rules[0]["variable"])
        parts: list[tuple[int, Box]]
        if feature in box:
            parts = [(side, {**box, feature: span}) for side, span in _cut(fit, rule, box[feature])]
        else:
            if feature not in held:
                held[feature] = typical_value(fit, feature)
            parts = [(side_by_rule(rule, fit.tree.sides, held[feature]), box)]
        for side, part in parts:
            yield from sides(part, rules[1:], default) if side == NO_SIDE else [(side, part)]

    def descend(at: int, box: Box) -> Iterator[tuple[int, Box]]:
        if not nodes[at]["left"]:
            yield at, box
            return
        for side, part in sides(box, list(fit.routing_rules(at)), last_resort[at]):
            child = nodes[at]["left" if side == LEFT else "right"]
            yield from [(at, part)] if side == NO_SIDE else descend(child, part)

    return list(descend(0, whole)), held


def _cut(
    fit: FittedTree, rule: Record, span: tuple[float, float]
) -> Iterator[tuple[int, tuple[float, float]]]:
    low, high = span
    if fit.features[rule["variable"]].levels:
        sides = fit.level_sides(rule)
        for side, run in groupby(range(round(low + 0.5), round(high + 0.5)), key=sides.item):
            levels = list(run)
            yield side, (levels[0] - 0.5, levels[-1] + 0.5)
        return
    cut, lower = float(rule["cut"]), int(rule["lower_side"])
    if cut > low:
        yield lower, (low, min(cut, high))
    if cut < high:
        yield LEFT + RIGHT - lower, (max(cut, low), high)
