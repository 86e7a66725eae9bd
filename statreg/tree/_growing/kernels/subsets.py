"""The best division of an unordered factor's levels."""

import math

from statreg._arrays import Floats, Ints
from statreg.tree._growing.kernels.engine import kernel
from statreg.tree._growing.kernels.layout import (
    ANOVA,
    LEFT,
    NO_SIDE,
    POISSON,
    RIGHT,
    Data,
    Rows,
    Settings,
    Sides,
    Work,
)
from statreg.tree._growing.kernels.tallies import add, clear, height, merit


@kernel
def divide_levels(
    data: Data, settings: Settings, work: Work, variable: int, rows: Rows, mean: float
) -> float:
    """Return the largest improvement, and leave its sides in `work.candidate_sides`.

    The searches mark their chosen levels LEFT; the marks are swapped if those are the higher side.
    """
    predictor = data.predictors[variable]
    first = predictor["first_level"]
    sides = work.candidate_sides[first : first + predictor["levels"]]
    found = _tally_levels(data, settings.method, work, data.x[variable], rows, sides, mean)
    if found < 2:
        return 0.0
    present = work.present[:found]
    if predictor["all_subsets"]:
        gain = _search_subsets(settings, data.class_mass, work, present, len(rows), sides)
    else:
        _find_keys(settings.method, data.class_mass, work, present)
        _sort_levels(present, work.level_keys)
        gain = _search_in_order(settings, data.class_mass, work, present, len(rows), sides)
    if gain > 0:
        _put_lower_left(settings.method, data.class_mass, work, present, sides)
    return gain


@kernel
def _tally_levels(
    data: Data, method: int, work: Work, x: Floats, rows: Rows, sides: Sides, mean: float
) -> int:
    """Tally each level, list those that occur, and return their number."""
    tallies, counts = work.level_tallies, work.level_rows
    centre = mean if method == ANOVA else 0.0
    for level in range(len(sides)):
        counts[level] = 0
        clear(tallies[level])
    for row in rows:
        level = int(x[row])
        counts[level] += 1
        tallies[level, data.slot[row]] += (data.y[row] - centre) * data.weight[row]
        tallies[level, -1] += data.mass[row]
    found = 0
    for level in range(len(sides)):
        sides[level] = RIGHT if counts[level] else NO_SIDE
        if counts[level]:
            work.present[found] = level
            found += 1
    return found


@kernel
def _sum_levels(tallies: Floats, present: Ints, total: Floats) -> None:
    clear(total)
    for level in present:
        add(total, tallies[level], 1.0)


@kernel
def _find_keys(method: int, class_mass: Floats, work: Work, present: Ints) -> None:
    """Order by mean, falling rate or share of the first class: the best subset is then a head."""
    if len(class_mass) > 2:
        _find_principal_keys(class_mass, work, present)
        return
    for level in present:
        key = work.level_tallies[level, 0] / work.level_tallies[level, -1]
        work.level_keys[level] = -key if method == POISSON else key


@kernel
def _find_principal_keys(class_mass: Floats, work: Work, present: Ints) -> None:
    """Order by the first principal component of the class shares, found by power iteration.

    This is the heuristic of Coppersmith, Hong and Hosking (1999).
    """
    tallies, keys = work.level_tallies, work.level_keys
    total, axis, following = work.pairs[0, 0], work.pairs[0, 1], work.pairs[1, 0]
    _sum_levels(tallies, present, total)
    for k in range(len(class_mass)):
        axis[k] = math.sqrt(k + 2.0)  # irrational, so that no tidy data is at right angles to it
    for _ in range(20):
        clear(following)
        centre = 0.0
        for k in range(len(class_mass)):
            centre += axis[k] * class_mass[k] * total[k] / total[-1]
        for level in present:
            key = 0.0
            for k in range(len(class_mass)):
                key += axis[k] * class_mass[k] * tallies[level, k]
            keys[level] = key / tallies[level, -1] - centre
            add(following, tallies[level], keys[level])
        largest = 1e-300
        for k in range(len(class_mass)):
            largest = max(largest, abs(following[k] * class_mass[k]))
        for k in range(len(class_mass)):
            axis[k] = following[k] * class_mass[k] / largest


@kernel
def _sort_levels(levels: Ints, keys: Floats) -> None:
    """Shell's sort, by key and then by level."""
    gap = len(levels)
    while gap > 1:
        gap = max(1, gap * 5 // 11)
        for i in range(gap, len(levels)):
            level, j = levels[i], i
            while j >= gap and (keys[levels[j - gap]], levels[j - gap]) > (keys[level], level):
                levels[j] = levels[j - gap]
                j -= gap
            levels[j] = level


@kernel
def _search_in_order(
    settings: Settings, class_mass: Floats, work: Work, present: Ints, size: int, sides: Sides
) -> float:
    chosen, rest = work.pairs[0, 0], work.pairs[0, 1]
    clear(chosen)
    _sum_levels(work.level_tallies, present, rest)
    undivided = merit(settings.method, class_mass, chosen, rest)
    best, best_length, chosen_rows = undivided, 0, 0
    for i in range(len(present) - 1):
        add(chosen, work.level_tallies[present[i]], 1.0)
        add(rest, work.level_tallies[present[i]], -1.0)
        chosen_rows += work.level_rows[present[i]]
        if min(chosen_rows, size - chosen_rows) >= settings.minbucket:
            score = merit(settings.method, class_mass, chosen, rest)
            if score > best:
                best, best_length = score, i + 1
    for level in present[:best_length]:
        sides[level] = LEFT
    return best - undivided


@kernel
def _search_subsets(
    settings: Settings, class_mass: Floats, work: Work, present: Ints, size: int, sides: Sides
) -> float:
    """Go through the subsets in the order of the reflected binary code, skipping hopeless runs.

    Bit d of a candidate's code says whether level d is chosen; the last level never is. A run of
    2**d candidates agrees on levels d and up, whose two tallies are `pairs[d]`. None of the run
    can beat leaving each level below d as a group of its own, whose merits add up to `alone[d]`.
    """
    method, tallies, pairs, alone = settings.method, work.level_tallies, work.pairs, work.level_keys
    last = len(present) - 1
    clear(pairs[last, 1])
    _sum_levels(tallies, present, pairs[last, 0])
    undivided = merit(method, class_mass, pairs[last, 1], pairs[last, 0])
    alone[0] = 0.0
    for d in range(last):
        alone[d + 1] = alone[d] + merit(method, class_mass, pairs[last, 1], tallies[present[d]])
    _sum_levels(tallies, present[last:], pairs[last, 0])
    best, best_code, candidate, d = undivided, 0, 0, last - 1
    while d < last:
        code = candidate ^ (candidate >> 1)
        for k in range(pairs.shape[2]):
            pairs[d, 0, k], pairs[d, 1, k] = pairs[d + 1, 0, k], pairs[d + 1, 1, k]
        add(pairs[d, (code >> d) & 1], tallies[present[d]], 1.0)
        score = merit(method, class_mass, pairs[d, 1], pairs[d, 0]) + alone[d]
        if score > best + 1e-13 * abs(undivided):
            if d > 0:
                d -= 1
                continue
            chosen_rows = 0
            for bit in range(last):
                chosen_rows += work.level_rows[present[bit]] * ((code >> bit) & 1)
            if min(chosen_rows, size - chosen_rows) >= settings.minbucket:
                best, best_code = score, code
        candidate += 1 << d
        while not (candidate >> d) & 1:
            d += 1
    for bit in range(last):
        sides[present[bit]] = LEFT if (best_code >> bit) & 1 else RIGHT
    return best - undivided


@kernel
def _put_lower_left(
    method: int, class_mass: Floats, work: Work, present: Ints, sides: Sides
) -> None:
    chosen, rest = work.pairs[0, 0], work.pairs[0, 1]
    clear(chosen)
    clear(rest)
    for level in present:
        add(chosen if sides[level] == LEFT else rest, work.level_tallies[level], 1.0)
    if not height(method, class_mass, chosen) < height(method, class_mass, rest):
        for level in present:
            sides[level] = RIGHT if sides[level] == LEFT else LEFT
