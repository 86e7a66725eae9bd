"""Sending rows down a tree."""

import math

import numpy as np
from numpy.typing import NDArray

from statreg._arrays import Floats
from statreg.tree._growing.kernels.engine import inlined, kernel
from statreg.tree._growing.kernels.layout import LEFT, NO_SIDE, Record, Records, Rows, Sides


@inlined
def side_by_rule(rule: Record, sides: Sides, value: float) -> int:
    if math.isnan(value):
        return NO_SIDE
    if rule["first_level"] >= 0:
        return int(sides[rule["first_level"] + int(value)])
    return LEFT + int((value < rule["cut"]) != (rule["lower_side"] == LEFT))  # RIGHT follows LEFT


@inlined
def first_usable_surrogate(node: Record, rules: Records, sides: Sides, x: Floats, row: int) -> int:
    """Return the position of the first surrogate that can place the row, or -1."""
    first = node["rule"] + 1 + node["competitors"]
    for at in range(first, first + node["surrogates"]):
        if side_by_rule(rules[at], sides, x[rules[at]["variable"], row]) != NO_SIDE:
            return at
    return -1


@kernel
def route(
    steps: Records,
    nodes: Records,
    rules: Records,
    sides: Sides,
    use_surrogates: bool,
    last_resort: Sides,
    x: Floats,
    rows: Rows,
    reached: NDArray[np.int32],
    moving: Rows,
) -> None:
    """Find the node where each row stops. `last_resort` is, by node, the side if no rule helps.

    A batch of rows descends level by level, with `moving` listing those that have not stopped.
    Their steps are independent and free of branches, so the processor overlaps their waits.
    """
    for start in range(0, len(rows), len(moving)):
        count = min(len(moving), len(rows) - start)
        for j in range(count):
            moving[j], reached[start + j] = start + j, 0
        while count:
            going = 0
            for j in range(count):
                i = moving[j]
                row, at = rows[i], reached[i]
                step = steps[at]
                if not step["children"][0]:
                    continue
                value = x[step["variable"], row]
                if not math.isnan(value - step["cut"]):
                    reached[i] = step["children"][int(value >= step["cut"])]
                else:
                    side = _side_with_care(nodes[at], rules, sides, use_surrogates, x, row)
                    side = int(last_resort[at]) if side == NO_SIDE else side
                    if side == NO_SIDE:
                        continue
                    reached[i] = nodes[at]["left"] if side == LEFT else nodes[at]["right"]
                moving[going] = i
                going += 1
            count = going


@inlined
def _side_with_care(
    node: Record, rules: Records, sides: Sides, use_surrogates: bool, x: Floats, row: int
) -> int:
    """Place a row whose value is a level or is missing."""
    rule = rules[node["rule"]]
    side = side_by_rule(rule, sides, x[rule["variable"], row])
    if side != NO_SIDE or not use_surrogates:
        return side
    found = first_usable_surrogate(node, rules, sides, x, row)
    if found < 0:
        return NO_SIDE
    return side_by_rule(rules[found], sides, x[rules[found]["variable"], row])
