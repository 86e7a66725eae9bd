"""The best division of an unordered factor's levels, in each of several nodes.

`tallies` and `counts` hold each level's tally and rows, by node and level. A search leaves each
node's improvement in `gains`, and each level's side in `sides`, which starts as NO_SIDE.
"""

import math

import numpy as np

from statreg._arrays import Floats, Ints
from statreg.tree._growing.kernels.engine import helper
from statreg.tree._growing.kernels.layout import (
    LEFT,
    RIGHT,
    Criterion,
    Records,
    Response,
    Rows,
    Sides,
)
from statreg.tree._growing.kernels.tallies import add, clear, height, merit


def tally_levels(
    x: Floats,
    response: Response,
    unit: bool,
    lane: Rows,
    nodes: Records,
    centres: Floats,
    batch: Floats,
    tallies: Floats,
    counts: Ints,
) -> None:
    """Tally the rows that have a level and some weight, with y less its node's centre.

    `unit` says that every weight and mass is exactly 1.
    """
    y, slot, weights, mass = response
    has_classes = tallies.shape[2] > 2
    for i in range(len(nodes)):
        rows = lane[nodes[i]["start"] : nodes[i]["start"] + nodes[i]["n"]]
        for start in range(0, len(rows), len(batch)):
            # A batch is looked up first, so that the processor overlaps the waits for it.
            some = rows[start : start + len(batch)]
            for j in range(len(some)):
                batch[j, 0], batch[j, 1] = x[some[j]], y[some[j]] - centres[i]
            for j in range(len(some)):
                row = some[j]
                w = 1.0 if unit else weights[row]
                if w > 0 and not math.isnan(batch[j, 0]):
                    level = np.uint32(batch[j, 0])
                    counts[i, level] += 1
                    tallies[i, level, slot[row] if has_classes else 0] += batch[j, 1] * w
                    tallies[i, level, -1] += 1.0 if unit else mass[row]


def search_in_order(
    criterion: Criterion,
    tallies: Floats,
    counts: Ints,
    keys: Floats,
    tie: float,
    spare: Ints,
    pairs: Floats,
    gains: Floats,
    sides: Sides,
) -> None:
    """Sort the levels by their keys, and try the first 1, 2, ... of them against the rest.

    A later candidate must be better by more than the share `tie`.
    """
    method, class_mass, least = criterion
    chosen, rest = pairs[0, 0], pairs[0, 1]
    for i in range(len(tallies)):
        found, size = _list_levels(counts[i], spare)
        present, tally = spare[:found], tallies[i]
        _sort_levels(present, keys[i])
        clear(chosen)
        _sum_levels(tally, present, rest)
        undivided = merit(method, class_mass, chosen, rest)
        best, best_length, chosen_rows = undivided, 0, 0
        for j in range(found - 1):
            add(chosen, tally[present[j]], 1.0)
            add(rest, tally[present[j]], -1.0)
            chosen_rows += counts[i, present[j]]
            if least <= chosen_rows <= size - least:
                score = merit(method, class_mass, chosen, rest)
                if score > best + tie * abs(best):
                    best, best_length = score, j + 1
        for j in range(found):
            sides[i, present[j]] = LEFT if j < best_length else RIGHT
        gains[i] = best - undivided
        _put_lower_left(method, class_mass, tally, present, chosen, rest, sides[i])


def search_subsets(
    criterion: Criterion,
    tallies: Floats,
    counts: Ints,
    alone: Floats,
    spare: Ints,
    pairs: Floats,
    gains: Floats,
    sides: Sides,
) -> None:
    """Go through the subsets in the order of the reflected binary code, skipping hopeless runs.

    Bit d of a candidate's code says whether level d is chosen; the last level never is. A run of
    2**d candidates agrees on levels d and up, whose two tallies are `pairs[d]`. None of the run
    can beat leaving each level below d as a group of its own, whose merits add up to `alone[d]`.
    """
    method, class_mass, least = criterion
    for i in range(len(tallies)):
        found, size = _list_levels(counts[i], spare)
        present, tally, last = spare[:found], tallies[i], found - 1
        if found < 2:
            continue
        clear(pairs[last, 1])
        _sum_levels(tally, present, pairs[last, 0])
        undivided = merit(method, class_mass, pairs[last, 1], pairs[last, 0])
        alone[0] = 0.0
        for d in range(last):
            alone[d + 1] = alone[d] + merit(method, class_mass, pairs[last, 1], tally[present[d]])
        _sum_levels(tally, present[last:], pairs[last, 0])
        best, best_code, candidate, d = undivided, 0, 0, last - 1
        while d < last:
            code = candidate ^ (candidate >> 1)
            for k in range(pairs.shape[2]):
                pairs[d, 0, k], pairs[d, 1, k] = pairs[d + 1, 0, k], pairs[d + 1, 1, k]
                pairs[d, (code >> d) & 1, k] += tally[present[d], k]
            score = merit(method, class_mass, pairs[d, 1], pairs[d, 0]) + alone[d]
            if score > best + 1e-13 * abs(undivided):
                if d > 0:
                    d -= 1
                    continue
                chosen_rows = 0
                for bit in range(last):
                    chosen_rows += counts[i, present[bit]] * ((code >> bit) & 1)
                if least <= chosen_rows <= size - least:
                    best, best_code = score, code
            candidate += 1 << d
            while not (candidate >> d) & 1:
                d += 1
        for bit in range(found):
            sides[i, present[bit]] = LEFT if (best_code >> bit) & 1 else RIGHT
        gains[i] = best - undivided
        _put_lower_left(method, class_mass, tally, present, pairs[0, 0], pairs[0, 1], sides[i])


def find_principal_keys(
    class_mass: Floats, tallies: Floats, counts: Ints, spare: Ints, pairs: Floats, keys: Floats
) -> None:
    """Order by the first principal component of the class shares, found by power iteration.

    This is the heuristic of Coppersmith, Hong and Hosking (1999).
    """
    total, axis, following = pairs[0, 0], pairs[0, 1], pairs[1, 0]
    for i in range(len(tallies)):
        present, tally = spare[: _list_levels(counts[i], spare)[0]], tallies[i]
        _sum_levels(tally, present, total)
        for k in range(len(class_mass)):
            axis[k] = math.sqrt(k + 2.0)  # irrational: no tidy data is at right angles to it
        for _ in range(20):
            clear(following)
            centre = 0.0
            for k in range(len(class_mass)):
                centre += axis[k] * class_mass[k] * total[k] / total[-1]
            for level in present:
                key = 0.0
                for k in range(len(class_mass)):
                    key += axis[k] * class_mass[k] * tally[level, k]
                keys[i, level] = key / tally[level, -1] - centre
                add(following, tally[level], keys[i, level])
            largest = 1e-300
            for k in range(len(class_mass)):
                largest = max(largest, abs(following[k] * class_mass[k]))
            for k in range(len(class_mass)):
                axis[k] = following[k] * class_mass[k] / largest


@helper
def _list_levels(counts: Ints, present: Ints) -> tuple[int, int]:
    """List the levels that occur. Return their number, and that of their rows."""
    found, size = 0, 0
    for level in range(len(counts)):
        if counts[level]:
            present[found] = level
            found += 1
            size += counts[level]
    return found, size


@helper
def _sum_levels(tallies: Floats, present: Ints, total: Floats) -> None:
    clear(total)
    for level in present:
        add(total, tallies[level], 1.0)


@helper
def _sort_levels(levels: Ints, keys: Floats) -> None:
    """Shell's sort, by key and then by level."""
    gap = len(levels)
    while gap > 1:
        gap = max(1, gap * 5 // 11)
        for i in range(gap, len(levels)):
            level, j = levels[i], i
            while j >= gap:
                other = levels[j - gap]
                if keys[other] < keys[level] or (keys[other] == keys[level] and other < level):
                    break
                levels[j] = other
                j -= gap
            levels[j] = level


@helper
def _put_lower_left(
    method: int,
    class_mass: Floats,
    tallies: Floats,
    present: Ints,
    chosen: Floats,
    rest: Floats,
    sides: Sides,
) -> None:
    """The searches mark their chosen levels LEFT. Swap the marks if those are the higher side."""
    clear(chosen)
    clear(rest)
    for level in present:
        add(chosen if sides[level] == LEFT else rest, tallies[level], 1.0)
    if not height(method, class_mass, chosen) < height(method, class_mass, rest):
        for level in present:
            sides[level] = RIGHT if sides[level] == LEFT else LEFT
