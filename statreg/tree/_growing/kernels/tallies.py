"""What a group of rows is worth: a node's value and risk, and the merit of two sides."""

import math

from statreg._arrays import Floats
from statreg.tree._growing.kernels.engine import helper
from statreg.tree._growing.kernels.layout import ANOVA, GINI, POISSON, Records, Response, Rows


def describe_means(y: Floats, weights: Floats, unit: bool, lane: Rows, nodes: Records) -> None:
    """Fill in each node's weight, mean and risk. `unit` says that every row weighs 1."""
    for node in nodes:
        rows = lane[node["start"] : node["start"] + node["n"]]
        total, weight, last, changes = 0.0, 0.0, math.nan, 0
        for row in rows:
            w = 1.0 if unit else weights[row]
            if w > 0:
                total += w * y[row]
                weight += w
                changes += y[row] != last
                last = y[row]
        # The mean of equal numbers can round away from them, which would leave noise to split on.
        mean = last if changes == 1 else total / weight if changes else 0.0
        risk = 0.0
        for row in rows:
            gap = y[row] - mean
            risk += gap * gap * (1.0 if unit else weights[row])
        node["weight"], node["value"], node["risk"] = weight, mean, risk


def tally_nodes(response: Response, lane: Rows, nodes: Records, tallies: Floats) -> None:
    """Fill in each node's weight and its tally."""
    y, slot, weights, mass = response
    for i in range(len(nodes)):
        node, weight = nodes[i], 0.0
        for row in lane[node["start"] : node["start"] + node["n"]]:
            weight += weights[row]
            tallies[i, slot[row]] += weights[row] * y[row]
            tallies[i, -1] += mass[row]
        node["weight"] = weight


def sum_deviances(response: Response, lane: Rows, nodes: Records) -> None:
    """Fill in each node's risk, from its rate."""
    y, _, weights, mass = response
    for node in nodes:
        half = 0.0
        for row in lane[node["start"] : node["start"] + node["n"]]:
            events, expected = weights[row] * y[row], node["value"] * mass[row]
            half += _times_log(events, expected) - (events - expected)
        node["risk"] = max(0.0, 2 * half)


@helper
def merit(method: int, class_mass: Floats, one: Floats, other: Floats) -> float:
    """Score two tallies. A split's improvement is its merit less that of the undivided rows.

    The order of the operations is the one that separates equally good splits as R does.
    """
    size = len(one) - 1
    one_mass, other_mass = one[size], other[size]
    total = 0.0
    # With a single return, numba drops its reference counts, which would cost more than the sums.
    if method == ANOVA:
        total = _square_over(one[0], one_mass) + _square_over(other[0], other_mass)
    elif method == POISSON:
        total = 2 * (_times_log(one[0], one_mass) + _times_log(other[0], other_mass))
    else:
        for k in range(size):
            total -= _impurity(method, class_mass[k] * one[k], one_mass)
            total -= _impurity(method, class_mass[k] * other[k], other_mass)
    return total


@helper
def _impurity(method: int, part: float, mass: float) -> float:
    if part <= 0 or mass <= 0:  # subtraction can leave an empty class just below zero
        return 0.0
    share = part / mass
    return mass * (share * (1 - share) if method == GINI else -_times_log(share, 1.0))


@helper
def _square_over(total: float, mass: float) -> float:
    return total * total / mass if mass > 0 else 0.0


@helper
def _times_log(amount: float, base: float) -> float:
    return amount * math.log(amount / base) if base > 0 and amount / base > 0 else 0.0


@helper
def height(method: int, class_mass: Floats, tally: Floats) -> float:
    """Return the mean, the rate or the mean class position. The lower side goes left."""
    if method <= POISSON:
        return float(tally[0] / tally[-1])
    total = 0.0
    for k in range(len(class_mass)):
        total += class_mass[k] * tally[k] / tally[-1] * k
    return total


@helper
def clear(tally: Floats) -> None:
    for k in range(len(tally)):
        tally[k] = 0.0


@helper
def add(tally: Floats, other: Floats, times: float) -> None:
    for k in range(len(tally)):
        tally[k] += times * other[k]
