"""Growing one tree, depth first."""

import math

from statreg._arrays import Floats, Ints
from statreg.tree._growing.kernels.engine import inlined, kernel
from statreg.tree._growing.kernels.layout import (
    LEFT,
    NO_SIDE,
    NODES,
    PENDING,
    RIGHT,
    ROWS_DONE,
    RULES,
    SIDES,
    STOP,
    Data,
    Growth,
    Record,
    Rows,
    Settings,
    Sides,
    Work,
)
from statreg.tree._growing.kernels.route import first_usable_surrogate, side_by_rule
from statreg.tree._growing.kernels.splits import find_splits
from statreg.tree._growing.kernels.surrogates import find_surrogates
from statreg.tree._growing.kernels.tallies import describe


def select_rows(order: Rows, side: Sides, selected: Rows, signals: Ints) -> None:
    """Copy the rows marked LEFT from every lane. `selected` has one column to spare."""
    for lane in range(len(order)):
        if signals[STOP]:
            return
        target, kept = selected[lane], 0
        for row in order[lane]:
            target[kept] = row
            kept += side[row] == LEFT


def grow(data: Data, settings: Settings, work: Work, tree: Growth, signals: Ints) -> None:
    """Split the pending nodes until none is left, the tree's arrays are full, or STOP is set."""
    while tree.used[PENDING] and _has_room(work, tree) and not signals[STOP]:
        tree.used[PENDING] -= 1
        at = tree.pending[tree.used[PENDING]]
        node = tree.nodes[at]
        rows = work.order[0, node["start"] : node["start"] + node["n"]]
        if not (
            _is_open(settings, node) and find_splits(data, settings, work, tree, node, signals)
        ):
            for row in rows:
                tree.home[row] = at
            signals[ROWS_DONE] += len(rows)
            continue
        rule = tree.rules[node["rule"]]
        unplaced = _mark_sides(rule, tree.sides, data.x[rule["variable"]], rows, work.side)
        if settings.maxsurrogate and (settings.every_surrogate or _can_fail(data, tree, rule)):
            find_surrogates(data, settings, work, tree, node, signals)
        if unplaced:
            _place_the_rest(data, settings, work, tree, at, rows)
        _add_children(data, settings, work, tree, at, signals)


@inlined
def _has_room(work: Work, tree: Growth) -> bool:
    """A node adds two children, and at most two rules on each predictor."""
    return bool(
        tree.used[NODES] + 2 <= len(tree.nodes)
        and tree.used[RULES] + 2 * len(work.candidates) <= len(tree.rules)
        and tree.used[SIDES] + 2 * len(work.candidate_sides) <= len(tree.sides)
    )


@inlined
def _is_open(settings: Settings, node: Record) -> bool:
    return bool(
        node["n"] >= settings.minsplit
        and node["depth"] < settings.maxdepth
        and node["risk"] > max(0.0, settings.alpha + node["debt"])
    )


@kernel
def _mark_sides(rule: Record, sides: Sides, x: Floats, rows: Rows, side: Sides) -> int:
    """Give each row its side, and return how many got none."""
    unplaced = 0
    for row in rows:
        found = side_by_rule(rule, sides, x[row])
        side[row] = found
        unplaced += found == NO_SIDE
    return unplaced


@inlined
def _can_fail(data: Data, tree: Growth, rule: Record) -> bool:
    """Could the rule fail to place some row of the data?"""
    predictor = data.predictors[rule["variable"]]
    for level in range(predictor["levels"]):
        if tree.sides[rule["first_level"] + level] == NO_SIDE:
            return True
    return bool(predictor["incomplete"])


@inlined
def _place_the_rest(
    data: Data, settings: Settings, work: Work, tree: Growth, at: int, rows: Rows
) -> None:
    """Send rows that lack the split's variable by surrogate or majority. Others stay here."""
    node = tree.nodes[at]
    x = data.x[tree.rules[node["rule"]]["variable"]]
    for row in rows:
        if work.side[row] != NO_SIDE:
            continue
        tree.home[row] = at
        if settings.usesurrogate and math.isnan(x[row]):
            found = first_usable_surrogate(node, tree.rules, tree.sides, data.x, row)
            if found >= 0:
                rule = tree.rules[found]
                work.side[row] = side_by_rule(rule, tree.sides, data.x[rule["variable"], row])
                rule["count"] += 1
            elif settings.usesurrogate == 2:
                work.side[row] = node["majority"]


@inlined
def _add_children(
    data: Data, settings: Settings, work: Work, tree: Growth, at: int, signals: Ints
) -> None:
    node, first = tree.nodes[at], tree.used[NODES]
    start, stop = node["start"], node["start"] + node["n"]
    sizes = _partition(work.order[0, start:stop], work.side, work.spare)
    node["left"], node["right"] = first, first + 1
    for i in range(2):
        child = tree.nodes[first + i]
        child["number"], child["depth"] = 2 * node["number"] + i, node["depth"] + 1
        child["parent"], child["largest"] = at, node["largest"]
        child["start"] = start + i * sizes[0]
        rows = work.order[0, child["start"] : child["start"] + sizes[i]]
        describe(data, settings, rows, child, tree.tallies[first + i])
        tree.pending[tree.used[PENDING] + 1 - i] = first + i
    tree.used[NODES] += 2
    tree.used[PENDING] += 2
    left, right = tree.nodes[first], tree.nodes[first + 1]
    pass_on_debt(settings.alpha, node, left, right)
    if _is_open(settings, left) or _is_open(settings, right):
        for lane in range(1, len(work.order)):
            if not signals[STOP]:
                _partition(work.order[lane, start:stop], work.side, work.spare)


@inlined
def pass_on_debt(alpha: float, node: Record, left: Record, right: Record) -> None:
    """Work out what each child's subtree must save, beyond alpha a split, to survive pruning.

    A split that saves less than alpha leaves a debt to its descendants. A subtree can repay at most
    its risk less alpha, so one whose debt is larger is not worth growing. The root is let off,
    since its own complexity is reported even when it is pruned.
    """
    if alpha > 0 and node["depth"] > 0:
        saved = node["risk"] - left["risk"] - right["risk"]
        debt = node["debt"] + alpha - saved - 1e-9 * node["risk"]
        left["debt"] = max(0.0, debt - max(0.0, right["risk"] - alpha))
        right["debt"] = max(0.0, debt - max(0.0, left["risk"] - alpha))


@kernel
def _partition(rows: Rows, side: Sides, spare: Rows) -> tuple[int, int]:
    """Put the left rows first and the right rows next, each in their order. Return their counts.

    Every row is written to both places and only the counts depend on its side, so the loop has no
    branch to mispredict.
    """
    left, right = 0, 0
    for i in range(len(rows)):
        row = rows[i]
        goes = side[row]
        rows[left], spare[right] = row, row
        left += goes == LEFT
        right += goes == RIGHT
    rest = rows[left:]
    for i in range(right):
        rest[i] = spare[i]
    return left, right
