"""Rules on other predictors that imitate a split.

The voters are the node's rows of positive weight to which the split gave a side. `votes` holds the
weight and then the number of the voters, each for NO_SIDE, LEFT and RIGHT. A search leaves in its
rule's score the most weight that the rule sends the split's way, or 0 if the rule is of no use.
"""

import math

import numpy as np

from statreg._arrays import Floats, Ints
from statreg.tree._growing.kernels.cuts import place_cut
from statreg.tree._growing.kernels.layout import LEFT, NO_SIDE, RIGHT, Records, Rows, Sides

WEIGHT, NUMBER = range(2)
_PULL = np.array([0.0, 1.0, -1.0])  # by side


def count_votes(
    weights: Floats,
    unit: bool,
    side: Sides,
    order: Rows,
    scans: Records,
    wanted: Ints,
    votes: Floats,
) -> None:
    for at in wanted:
        scan = scans[at]
        rows = order[scan["lane"], scan["start"] : scan["start"] + scan["size"]]
        left, right, left_voters, right_voters = 0.0, 0.0, 0, 0
        if unit:
            for i in range(len(rows)):
                left_voters += side[rows[i]] == LEFT
                right_voters += side[rows[i]] == RIGHT
            left, right = float(left_voters), float(right_voters)
        else:
            for row in rows:
                w = weights[row]
                left += w * (side[row] == LEFT)
                right += w * (side[row] == RIGHT)
                left_voters += (side[row] == LEFT) & (w > 0)
                right_voters += (side[row] == RIGHT) & (w > 0)
        votes[at, WEIGHT, LEFT], votes[at, WEIGHT, RIGHT] = left, right
        votes[at, NUMBER, LEFT], votes[at, NUMBER, RIGHT] = left_voters, right_voters


def imitate_by_cut(
    x: Floats,
    weights: Floats,
    unit: bool,
    side: Sides,
    order: Rows,
    scans: Records,
    wanted: Ints,
    votes: Floats,
    rules: Records,
) -> None:
    """Find the best cut that beats the majority, with two voters on each side."""
    for at in wanted:
        scan, rule = scans[at], rules[at]
        values, rows = x[scan["variable"]], order[scan["lane"], scan["start"] :]
        left, right = votes[at, WEIGHT, LEFT], votes[at, WEIGHT, RIGHT]
        voters = votes[at, NUMBER, LEFT] + votes[at, NUMBER, RIGHT]
        best, best_at, lower_is_left = max(left, right), -1, False
        # Below the cut: the weight that went left less that which went right, and the voters.
        lead, lower_voters = 0.0, 0
        for i in range(scan["size"] - 1):
            row = rows[i]
            w = 1.0 if unit else weights[row]
            lead += w * _PULL[side[row]]
            lower_voters += (side[row] != NO_SIDE) & (w > 0)
            agreed = max(right + lead, left - lead)
            is_better = agreed > best and 2 <= lower_voters <= voters - 2
            if is_better and not (scan["ties"] and values[row] == values[rows[i + 1]]):
                best, best_at, lower_is_left = agreed, i, right + lead > left - lead
        if best_at >= 0:
            place_cut(rule, values[rows[best_at]], values[rows[best_at + 1]], lower_is_left)
            rule["score"] = best


def count_votes_by_level(
    x: Floats, weights: Floats, side: Sides, lane: Rows, nodes: Records, votes: Floats
) -> None:
    for i in range(len(nodes)):
        node = nodes[i]
        for row in lane[node["start"] : node["start"] + node["n"]]:
            if not math.isnan(x[row]):
                votes[i, int(x[row]), WEIGHT, side[row]] += weights[row]
                votes[i, int(x[row]), NUMBER, side[row]] += weights[row] > 0


def imitate_by_levels(votes: Floats, totals: Floats, agreed: Floats, sides: Sides) -> None:
    """Send each level the way of its voters. `totals` gets their weight, by node and side."""
    for i in range(len(votes)):
        for level in range(votes.shape[1]):
            totals[i, LEFT] += votes[i, level, WEIGHT, LEFT]
            totals[i, RIGHT] += votes[i, level, WEIGHT, RIGHT]
        on_tie = LEFT if totals[i, LEFT] > totals[i, RIGHT] else RIGHT
        weight, hits, misses = 0.0, 0.0, 0.0
        for level in range(votes.shape[1]):
            left, right = votes[i, level, WEIGHT, LEFT], votes[i, level, WEIGHT, RIGHT]
            if left + right > 0:
                side = LEFT if left > right else RIGHT if right > left else on_tie
                sides[i, level] = side
                weight += votes[i, level, WEIGHT, side]
                hits += votes[i, level, NUMBER, side]
                misses += votes[i, level, NUMBER, LEFT + RIGHT - side]
        # As in R, the rule must get two voters right and two wrong, so a perfect one is never used.
        agreed[i] = weight if hits >= 2 and misses >= 2 else 0.0
