"""The best cut on a numeric predictor.

A search does the `wanted` scans, and leaves each one's cut and gain in its rule. A ceiling bounds
that gain from above, several times faster than a search, for rows of mass 1. It ignores ties, which
only adds candidates.
"""

import math

import numpy as np
from numpy.typing import NDArray

from statreg._arrays import Floats, Ints
from statreg.tree._growing.kernels.engine import helper
from statreg.tree._growing.kernels.layout import (
    LEFT,
    RIGHT,
    Criterion,
    Record,
    Records,
    Response,
    Rows,
)
from statreg.tree._growing.kernels.tallies import clear, height, merit


@helper
def place_cut(rule: Record, below: float, above: float, lower_is_left: bool) -> None:
    middle = below / 2 + above / 2
    rule["cut"] = middle if middle > below else above  # neighbouring doubles have no middle
    rule["below"], rule["above"] = below, above
    rule["lower_side"] = LEFT if lower_is_left else RIGHT


def cut_by_means(
    x: Floats,
    y: Floats,
    weights: Floats,
    unit: bool,
    least: int,
    order: Rows,
    scans: Records,
    wanted: Ints,
    gathered: Floats,
    rules: Records,
) -> None:
    """Find the largest sum of squares between two sides."""
    for at in wanted:
        scan, rule = scans[at], rules[at]
        values, rows, size = x[scan["variable"]], order[scan["lane"], scan["start"] :], scan["size"]
        if size < 2 * least:
            continue
        own, total, upper_weight = gathered[scan["start"] :], 0.0, 0.0
        for i in range(size):
            w = 1.0 if unit else weights[rows[i]]
            own[i] = y[rows[i]]
            total += own[i] * w
            upper_weight += w
        mean = total / upper_weight
        lower, lower_weight = 0.0, 0.0  # the upper side's centred sum is minus the lower's
        best, best_at, best_lower = 0.0, 0, 0.0
        for i in range(size - least):
            w = 1.0 if unit else weights[rows[i]]
            lower += (own[i] - mean) * w
            lower_weight += w
            upper_weight -= w
            if unit and lower * lower * size < 0.999 * best * lower_weight * upper_weight:
                continue  # far from the best, as is known without dividing
            score = lower * lower / lower_weight + lower * lower / upper_weight
            is_better = score > best and i + 1 >= least and upper_weight > 0
            if is_better and not (scan["ties"] and values[rows[i]] == values[rows[i + 1]]):
                best, best_at, best_lower = score, i, lower
        place_cut(rule, values[rows[best_at]], values[rows[best_at + 1]], best_lower < 0)
        rule["score"], rule["count"] = best, size


def cut_by_tallies(
    x: Floats,
    response: Response,
    criterion: Criterion,
    order: Rows,
    scans: Records,
    wanted: Ints,
    pair: Floats,
    rules: Records,
) -> None:
    """Find the largest improvement in classes or rates."""
    y, slot, weights, mass = response
    method, class_mass, least = criterion
    lower, upper = pair[0], pair[1]
    for at in wanted:
        scan, rule = scans[at], rules[at]
        values, rows, size = x[scan["variable"]], order[scan["lane"], scan["start"] :], scan["size"]
        if size < 2 * least:
            continue
        clear(lower)
        clear(upper)
        for row in rows[:size]:
            upper[slot[row]] += weights[row] * y[row]
            upper[-1] += mass[row]
        undivided = merit(method, class_mass, lower, upper)
        best, best_at, lower_is_left = undivided, 0, False
        for i in range(size - least):
            row = rows[i]
            amount = weights[row] * y[row]
            lower[slot[row]] += amount
            upper[slot[row]] -= amount
            lower[-1] += mass[row]
            upper[-1] -= mass[row]
            if i + 1 >= least and not (scan["ties"] and values[row] == values[rows[i + 1]]):
                score = merit(method, class_mass, lower, upper)
                if score > best:
                    best, best_at = score, i
                    lower_height = height(method, class_mass, lower)
                    lower_is_left = lower_height < height(method, class_mass, upper)
        place_cut(rule, values[rows[best_at]], values[rows[best_at + 1]], lower_is_left)
        rule["score"], rule["count"] = best - undivided, size


def bound_by_means(
    y: Floats,
    least: int,
    order: Rows,
    nodes: Records,
    scans: Records,
    centred: NDArray[np.float32],
    ceilings: Floats,
) -> None:
    """Scan from both ends at once, over single-precision values that stay in the cache.

    Sides of nearly one size, from `first` to `last` rows, share one division.
    """
    for at in range(len(nodes)):
        start, stop = nodes[at]["start"], nodes[at]["start"] + nodes[at]["n"]
        mean, scale = nodes[at]["value"], 1 / math.sqrt(nodes[at]["risk"])
        for row in order[0, start:stop]:
            centred[row] = (y[row] - mean) * scale
        for variable in range(scans.shape[1]):
            lane, size = scans[at, variable]["lane"], scans[at, variable]["size"]
            if not lane or size < 2 * least:
                continue
            rows, shift = order[lane, start:stop], 0.0
            for row in rows[size:]:
                shift += np.float64(centred[row])
            shift /= size
            lower, upper, best, top, first, last = 0.0, 0.0, 0.0, 0.0, 1, least
            for i in range(size // 2):
                lower += np.float64(centred[rows[i]]) + shift
                upper += np.float64(centred[rows[np.uint64(size - 1 - i)]]) + shift
                top = max(top, max(abs(lower), abs(upper)))
                if i + 1 >= last:
                    if i + 1 == least:  # the smaller sides so far are no candidates
                        top, first = max(abs(lower), abs(upper)), least
                    best = max(best, top * top / (first * (size - first)))
                    top, first, last = 0.0, i + 2, min(size // 2, i + 2 + i // 256)
            # Single precision moves the root of the improvement by less than 1e-7.
            root = math.sqrt(best * size) + 1e-6
            ceilings[at, variable] = root * root


def bound_by_gini(
    slot: Rows, least: int, order: Rows, scans: Records, pair: Floats, ceilings: Floats
) -> None:
    """Keep sums of squared counts up to date, in place of a loop over the classes."""
    lower, upper = pair[0], pair[1]
    for at in range(len(scans)):
        scan = scans[at]
        rows, size = order[scan["lane"], scan["start"] :], scan["size"]
        if not scan["lane"] or size < 2 * least:
            continue
        clear(lower)
        clear(upper)
        for row in rows[:size]:
            upper[slot[row]] += 1
        lower_squares, upper_squares, best = 0.0, 0.0, 0.0
        for k in range(len(upper)):
            upper_squares += upper[k] * upper[k]
        undivided = upper_squares / size
        for i in range(size - least):
            k = slot[rows[i]]
            lower_squares += 2 * lower[k] + 1
            upper_squares -= 2 * upper[k] - 1
            lower[k] += 1
            upper[k] -= 1
            if i + 1 >= least:
                best = max(best, lower_squares / (i + 1) + upper_squares / (size - 1 - i))
        ceilings[at] = best - undivided + 1e-9 * size
