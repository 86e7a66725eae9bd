"""Rules on other predictors that imitate a split.

The voters are the node's rows of positive weight to which the split gave a side in `work.side`.
"""

import math

from statreg._arrays import Floats, Ints
from statreg.tree._growing.kernels.cuts import place_cut
from statreg.tree._growing.kernels.engine import inlined, kernel
from statreg.tree._growing.kernels.layout import (
    LEFT,
    NO_SIDE,
    RIGHT,
    STOP,
    Data,
    Growth,
    Record,
    Rows,
    Settings,
    Sides,
    Work,
)
from statreg.tree._growing.kernels.splits import count_present, keep_rule, leader


@kernel
def find_surrogates(
    data: Data, settings: Settings, work: Work, tree: Growth, node: Record, signals: Ints
) -> None:
    """Append the node's surrogates to the tree's rules, and note its majority side."""
    start, stop, unit = node["start"], node["start"] + node["n"], settings.unit_mass
    all_votes = _count_votes(data.weight, unit, work.side, work.order[0, start:stop])
    node["majority"] = _heavier(all_votes[0], all_votes[1], NO_SIDE)
    for variable in range(len(data.predictors)):
        predictor, rule, x = data.predictors[variable], work.candidates[variable], data.x[variable]
        rule["score"], rule["count"] = 0.0, 0
        if variable == tree.rules[node["rule"]]["variable"] or signals[STOP]:
            continue
        rows, votes = work.order[predictor["lane"], start:stop], all_votes
        if predictor["levels"]:
            first = predictor["first_level"]
            sides = work.candidate_sides[first : first + predictor["levels"]]
            agreed, left, right = _imitate_by_levels(data.weight, work, x, rows, sides)
        else:
            if predictor["incomplete"]:
                rows = rows[: count_present(x, rows)]
                votes = _count_votes(data.weight, unit, work.side, rows)
            left, right, voters = votes
            agreed = _imitate_by_cut(
                data.weight, unit, work.side, x, rows, left, right, voters, rule
            )
        if settings.surrogatestyle == 0:
            left, right = all_votes[0], all_votes[1]
        majority, minority = max(left, right), min(left, right)
        if minority > 0 and agreed - majority > 1e-10 * minority:
            rule["score"], rule["adjusted"] = (
                agreed / (left + right),
                (agreed - majority) / minority,
            )
    while node["surrogates"] < settings.maxsurrogate:
        variable = leader(work.candidates)
        if not work.candidates[variable]["score"] > 0:
            break
        keep_rule(data, work, tree, variable)
        work.candidates[variable]["score"] = 0.0
        node["surrogates"] += 1


@inlined
def _heavier(left: float, right: float, on_tie: int) -> int:
    return LEFT if left > right else RIGHT if right > left else on_tie


@kernel
def _count_votes(weights: Floats, unit: bool, side: Sides, rows: Rows) -> tuple[float, float, int]:
    """Return the weight on the left and on the right, and the number of voters."""
    left, right, voters = 0.0, 0.0, 0
    for row in rows:
        w = 1.0 if unit else weights[row]
        left += w * (side[row] == LEFT)
        right += w * (side[row] == RIGHT)
        voters += (side[row] != NO_SIDE) & (w > 0)
    return left, right, voters


@kernel
def _imitate_by_cut(
    weights: Floats,
    unit: bool,
    side: Sides,
    x: Floats,
    rows: Rows,
    left: float,
    right: float,
    voters: int,
    rule: Record,
) -> float:
    """Return the most weight that a cut sends the split's way, or 0 if none beats the majority."""
    best, best_at, lower_is_left = max(left, right), -1, False
    # Below the cut: the weight that went left less that which went right, and the voters.
    lead, lower_voters = 0.0, 0
    for i in range(len(rows) - 1):
        row = rows[i]
        w = 1.0 if unit else weights[row]
        lead += w * (int(side[row] == LEFT) - int(side[row] == RIGHT))
        lower_voters += (side[row] != NO_SIDE) & (w > 0)
        agreed = max(right + lead, left - lead)
        if agreed > best and 2 <= lower_voters <= voters - 2 and x[row] != x[rows[i + 1]]:
            best, best_at, lower_is_left = agreed, i, right + lead > left - lead
    if best_at < 0:
        return 0.0
    place_cut(rule, x[rows[best_at]], x[rows[best_at + 1]], lower_is_left)
    return best


@kernel
def _imitate_by_levels(
    weights: Floats, work: Work, x: Floats, rows: Rows, sides: Sides
) -> tuple[float, float, float]:
    """Send each level the way of its voters. Return the weight that agrees, and each side's."""
    votes = work.level_tallies  # by level: weight on the left, weight on the right
    for level in range(len(sides)):
        votes[level, 0], votes[level, 1] = 0.0, 0.0
    for row in rows:
        if work.side[row] != NO_SIDE and not math.isnan(x[row]):
            votes[int(x[row]), int(work.side[row] == RIGHT)] += weights[row]
    left, right, agreed = 0.0, 0.0, 0.0
    for level in range(len(sides)):
        left += votes[level, 0]
        right += votes[level, 1]
        agreed += max(votes[level, 0], votes[level, 1])
    on_tie = _heavier(left, right, RIGHT)
    for level in range(len(sides)):
        voted = votes[level, 0] + votes[level, 1] > 0
        sides[level] = _heavier(votes[level, 0], votes[level, 1], on_tie) if voted else NO_SIDE
    # As in R, the rule must get two voters right and two wrong, so a perfect one is never used.
    hits, misses = 0, 0
    for row in rows:
        if work.side[row] != NO_SIDE and weights[row] > 0 and not math.isnan(x[row]):
            hits += sides[int(x[row])] == work.side[row]
            misses += sides[int(x[row])] != work.side[row]
            if min(hits, misses) >= 2:
                return agreed, left, right
    return 0.0, left, right
