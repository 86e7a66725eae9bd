"""The best cut on a numeric predictor. `rows` are the judged rows, sorted by it."""

import math

import numpy as np
from numpy.typing import NDArray

from statreg._arrays import Floats
from statreg.tree._growing.kernels.engine import inlined, kernel
from statreg.tree._growing.kernels.layout import LEFT, RIGHT, Data, Record, Rows, Settings
from statreg.tree._growing.kernels.tallies import clear, height, merit


@inlined
def place_cut(rule: Record, below: float, above: float, lower_is_left: bool) -> None:
    middle = below / 2 + above / 2
    rule["cut"] = middle if middle > below else above  # neighbouring doubles have no middle
    rule["below"], rule["above"] = below, above
    rule["lower_side"] = LEFT if lower_is_left else RIGHT


@kernel
def cut_by_means(
    data: Data, settings: Settings, x: Floats, rows: Rows, gathered: Floats, rule: Record
) -> float:
    """Return the largest sum of squares between two sides, and put its cut in the rule."""
    size, unit, least = len(rows), settings.unit_mass, settings.minbucket
    total, upper_weight = 0.0, 0.0
    for i in range(size):
        w = 1.0 if unit else data.weight[rows[i]]
        gathered[i] = data.y[rows[i]]
        total += gathered[i] * w
        upper_weight += w
    mean = total / upper_weight
    lower, lower_weight = 0.0, 0.0  # the upper side's centred sum is minus the lower's
    best, best_at, best_lower = 0.0, 0, 0.0
    for i in range(size - least):
        w = 1.0 if unit else data.weight[rows[i]]
        lower += (gathered[i] - mean) * w
        lower_weight += w
        upper_weight -= w
        score = lower * lower / lower_weight + lower * lower / upper_weight
        if score > best and i + 1 >= least and upper_weight > 0 and x[rows[i]] != x[rows[i + 1]]:
            best, best_at, best_lower = score, i, lower
    place_cut(rule, x[rows[best_at]], x[rows[best_at + 1]], best_lower < 0)
    return best


@kernel
def cut_by_tallies(
    data: Data, settings: Settings, x: Floats, rows: Rows, pair: Floats, rule: Record
) -> float:
    """Return the largest improvement in classes or rates, and put its cut in the rule."""
    method, class_mass, least = settings.method, data.class_mass, settings.minbucket
    lower, upper = pair[0], pair[1]
    _start_scan(data, rows, lower, upper)
    undivided = merit(method, class_mass, lower, upper)
    best, best_at, lower_is_left = undivided, 0, False
    for i in range(len(rows) - least):
        row = rows[i]
        amount = data.weight[row] * data.y[row]
        lower[data.slot[row]] += amount
        upper[data.slot[row]] -= amount
        lower[-1] += data.mass[row]
        upper[-1] -= data.mass[row]
        if i + 1 >= least and x[row] != x[rows[i + 1]]:
            score = merit(method, class_mass, lower, upper)
            if score > best:
                best, best_at = score, i
                lower_is_left = height(method, class_mass, lower) < height(
                    method, class_mass, upper
                )
    place_cut(rule, x[rows[best_at]], x[rows[best_at + 1]], lower_is_left)
    return best - undivided


@inlined
def _start_scan(data: Data, rows: Rows, lower: Floats, upper: Floats) -> None:
    clear(lower)
    clear(upper)
    for row in rows:
        upper[data.slot[row]] += data.weight[row] * data.y[row]
        upper[-1] += data.mass[row]


@kernel
def ceiling_by_means(centred: NDArray[np.float32], rows: Rows, size: int, least: int) -> float:
    """Bound the improvement from above, for rows of weight 1, several times faster than a search.

    The first `size` rows have the predictor. Ties are ignored, which only adds candidates. The
    scan runs from both ends at once, over single-precision values that stay in the cache.
    """
    shift = 0.0
    for row in rows[size:]:
        shift += float(centred[row])
    shift /= size
    lower, upper, best = 0.0, 0.0, 0.0
    for i in range(size // 2):
        lower += float(centred[rows[i]]) + shift
        upper += float(centred[rows[size - 1 - i]]) + shift
        if i + 1 >= least:
            best = max(best, max(lower * lower, upper * upper) / ((i + 1) * (size - 1 - i)))
    # Single precision moves the root of the improvement by less than 1e-7.
    root = math.sqrt(best * size) + 1e-6
    return root * root


@kernel
def ceiling_by_gini(slot: Rows, rows: Rows, least: int, pair: Floats) -> float:
    """Bound the Gini improvement from above, for rows of mass 1, from sums of squared counts."""
    size, lower, upper = len(rows), pair[0], pair[1]
    clear(lower)
    clear(upper)
    for row in rows:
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
    return best - undivided + 1e-9 * size
