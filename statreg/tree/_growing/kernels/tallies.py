"""What a group of rows is worth: a node's value and risk, and the merit of two sides."""

import math

from statreg._arrays import Floats
from statreg.tree._growing.kernels.engine import inlined, kernel
from statreg.tree._growing.kernels.layout import ANOVA, GINI, POISSON, Data, Record, Rows, Settings


@kernel
def describe(data: Data, settings: Settings, rows: Rows, node: Record, tally: Floats) -> None:
    """Fill in the node's size, weight, value and risk, and its tally."""
    node["n"] = len(rows)
    clear(tally)
    if settings.method == ANOVA:
        _describe_mean(data.y, data.weight, settings.unit_mass, rows, node)
        return
    weight = 0.0
    for row in rows:
        weight += data.weight[row]
        tally[data.slot[row]] += data.weight[row] * data.y[row]
        tally[-1] += data.mass[row]
    node["weight"] = weight
    if settings.method == POISSON:
        node["value"] = (tally[0] + settings.prior_events) / (tally[1] + settings.prior_exposure)
        node["risk"] = _rate_deviance(data, rows, node["value"])
    else:
        _choose_class(data.class_loss, tally, node)


@kernel
def _describe_mean(y: Floats, weights: Floats, unit: bool, rows: Rows, node: Record) -> None:
    total, weight, low, high = 0.0, 0.0, math.inf, -math.inf
    for row in rows:
        w = 1.0 if unit else weights[row]
        if w > 0:
            total += w * y[row]
            weight += w
            low, high = min(low, y[row]), max(high, y[row])
    # The mean of equal numbers can round away from them, which would leave noise to split on.
    mean = low if low == high else total / weight
    risk = 0.0
    for row in rows:
        gap = y[row] - mean
        risk += gap * gap * (1.0 if unit else weights[row])
    node["weight"], node["value"], node["risk"] = weight, mean, risk


@kernel
def _rate_deviance(data: Data, rows: Rows, rate: float) -> float:
    half = 0.0
    for row in rows:
        events, expected = data.weight[row] * data.y[row], rate * data.mass[row]
        half += _times_log(events, expected) - (events - expected)
    return max(0.0, 2 * half)


@kernel
def _choose_class(class_loss: Floats, tally: Floats, node: Record) -> None:
    node["risk"] = math.inf
    for predicted in range(len(class_loss)):
        risk = 0.0
        for true in range(len(class_loss)):
            risk += tally[true] * class_loss[true, predicted]
        if risk < node["risk"]:
            node["value"], node["risk"] = predicted, risk


@inlined
def merit(method: int, class_mass: Floats, one: Floats, other: Floats) -> float:
    """Score two tallies. A split's improvement is its merit less that of the undivided rows.

    The order of the operations is the one that separates equally good splits as R does.
    """
    size = len(one) - 1
    one_mass, other_mass = one[size], other[size]
    if method == ANOVA:
        return _square_over(one[0], one_mass) + _square_over(other[0], other_mass)
    if method == POISSON:
        return 2 * (_times_log(one[0], one_mass) + _times_log(other[0], other_mass))
    impurity = 0.0
    for k in range(size):
        impurity += _impurity(method, class_mass[k] * one[k], one_mass)
        impurity += _impurity(method, class_mass[k] * other[k], other_mass)
    return -impurity


@inlined
def _impurity(method: int, part: float, mass: float) -> float:
    if part <= 0 or mass <= 0:  # subtraction can leave an empty class just below zero
        return 0.0
    share = part / mass
    return mass * (share * (1 - share) if method == GINI else -_times_log(share, 1.0))


@inlined
def _square_over(total: float, mass: float) -> float:
    return total * total / mass if mass > 0 else 0.0


@inlined
def _times_log(amount: float, base: float) -> float:
    return amount * math.log(amount / base) if base > 0 and amount / base > 0 else 0.0


@kernel
def height(method: int, class_mass: Floats, tally: Floats) -> float:
    """Return the mean, the rate or the mean class position. The lower side goes left."""
    if method <= POISSON:
        return float(tally[0] / tally[-1])
    total = 0.0
    for k in range(len(class_mass)):
        total += class_mass[k] * tally[k] / tally[-1] * k
    return total


@inlined
def clear(tally: Floats) -> None:
    for k in range(len(tally)):
        tally[k] = 0.0


@inlined
def add(tally: Floats, other: Floats, times: float) -> None:
    for k in range(len(tally)):
        tally[k] += times * other[k]
