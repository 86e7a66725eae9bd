"""Sending rows down a tree."""

import math

import numpy as np
from numpy.typing import NDArray

from statreg._arrays import Floats
from statreg.tree._growing.kernels.engine import helper
from statreg.tree._growing.kernels.layout import LEFT, NO_SIDE, Record, Records, Rows, Sides


@helper
def side_by_rule(rule: Record, sides: Sides, value: float) -> int:
    if math.isnan(value):
        return NO_SIDE
    if rule["first_level"] >= 0:
        return int(sides[rule["first_level"] + int(value)])
    goes_right: bool = (value < rule["cut"]) != (rule["lower_side"] == LEFT)
    return LEFT + goes_right  # RIGHT follows LEFT


def mark_sides(
    x: Floats, lane: Rows, nodes: Records, splits: Records, sides: Sides, side: Sides
) -> int:
    """Give each row the side of its node's split, and return how many got none."""
    unplaced = 0
    for i in range(len(nodes)):
        node, rule = nodes[i], splits[i]
        values = x[rule["variable"]]
        for row in lane[node["start"] : node["start"] + node["n"]]:
            found = side_by_rule(rule, sides, values[row])
            side[row] = found
            unplaced += found == NO_SIDE
    return unplaced


def place_the_rest(
    x: Floats,
    lane: Rows,
    nodes: Records,
    splits: Records,
    surrogates: Records,
    sides: Sides,
    last_resort: Sides,
    side: Sides,
) -> None:
    """Send rows that lack the split's variable by surrogate or last resort. Others stay."""
    for i in range(len(nodes)):
        node, variable = nodes[i], splits[i]["variable"]
        for row in lane[node["start"] : node["start"] + node["n"]]:
            if side[row] != NO_SIDE or not math.isnan(x[variable, row]):
                continue
            side[row] = last_resort[i]
            for rank in range(node["surrogates"]):
                rule = surrogates[i, rank]
                found = side_by_rule(rule, sides, x[rule["variable"], row])
                if found != NO_SIDE:
                    side[row] = found
                    rule["count"] += 1
                    break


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
                    reached[i] = step["children"][1 if value >= step["cut"] else 0]
                else:
                    node = nodes[at]  # the value is a level, or is missing
                    side = side_by_rule(rules[node["rule"]], sides, value)
                    for rank in range(node["surrogates"] * use_surrogates):
                        if side != NO_SIDE:
                            break
                        rule = rules[node["rule"] + 1 + node["competitors"] + rank]
                        side = side_by_rule(rule, sides, x[rule["variable"], row])
                    side = last_resort[at] if side == NO_SIDE else side
                    if side == NO_SIDE:
                        continue
                    reached[i] = node["left"] if side == LEFT else node["right"]
                moving[going] = i
                going += 1
            count = going
