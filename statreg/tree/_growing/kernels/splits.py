"""A node's split and its competitors."""

import math

from statreg._arrays import Floats, Ints
from statreg.tree._growing.kernels.cuts import (
    ceiling_by_gini,
    ceiling_by_means,
    cut_by_means,
    cut_by_tallies,
)
from statreg.tree._growing.kernels.engine import inlined, kernel
from statreg.tree._growing.kernels.layout import (
    ANOVA,
    GINI,
    RULES,
    SIDES,
    STOP,
    Data,
    Growth,
    Record,
    Records,
    Rows,
    Settings,
    Work,
)
from statreg.tree._growing.kernels.subsets import divide_levels

_NOISE = 1e-10  # of the largest improvement on the way from the root


@kernel
def find_splits(
    data: Data, settings: Settings, work: Work, tree: Growth, node: Record, signals: Ints
) -> bool:
    """Append the node's split and competitors to the tree's rules. Return whether it has a split.

    Each candidate starts with a ceiling on its score. Only the leading one is searched, until the
    leader's score is exact: the outcome is that of searching them all.
    """
    _set_ceilings(data, settings, work, node, signals)
    node["rule"] = tree.used[RULES]
    kept = 0
    while kept <= settings.maxcompete and not signals[STOP]:
        variable = leader(work.candidates)
        rule, cost = work.candidates[variable], data.predictors[variable]["cost"]
        if not rule["score"] > 0:
            break
        if not rule["exact"]:
            rule["score"] = _search(data, settings, work, node, variable) / cost
            rule["exact"] = True
            continue
        node["largest"] = max(node["largest"], rule["score"] * cost)
        if rule["score"] * cost > _NOISE * node["largest"]:
            keep_rule(data, work, tree, variable)
            kept += 1
        rule["score"] = 0.0
    node["competitors"] = max(0, kept - 1)
    return kept > 0


@inlined
def _set_ceilings(data: Data, settings: Settings, work: Work, node: Record, signals: Ints) -> None:
    start, stop, least = node["start"], node["start"] + node["n"], settings.minbucket
    if settings.unit_mass and settings.method == ANOVA:
        mean, scale = node["value"], 1 / math.sqrt(node["risk"])
        for row in work.order[0, start:stop]:
            work.centred[row] = (data.y[row] - mean) * scale
    for variable in range(len(data.predictors)):
        predictor, ceiling = data.predictors[variable], math.inf
        if not predictor["levels"] and not signals[STOP]:
            x, rows = data.x[variable], work.order[predictor["lane"], start:stop]
            size = count_present(x, rows) if predictor["incomplete"] else len(rows)
            if size < 2 * least or x[rows[0]] == x[rows[size - 1]]:
                ceiling = 0.0
            elif settings.unit_mass and settings.method == ANOVA:
                ceiling = ceiling_by_means(work.centred, rows, size, least)
            elif settings.unit_mass and settings.method == GINI:
                ceiling = ceiling_by_gini(data.slot, rows[:size], least, work.pairs[0])
        rule = work.candidates[variable]
        rule["score"], rule["exact"] = ceiling / predictor["cost"], False


@inlined
def _search(data: Data, settings: Settings, work: Work, node: Record, variable: int) -> float:
    """Return the predictor's improvement, judged on the rows that have it and some weight."""
    predictor, rule, x = data.predictors[variable], work.candidates[variable], data.x[variable]
    rows = work.order[predictor["lane"], node["start"] : node["start"] + node["n"]]
    if predictor["incomplete"] or settings.zero_weights:
        size = 0
        for row in rows:
            work.spare[size] = row
            size += data.weight[row] > 0 and not math.isnan(x[row])
        rows = work.spare[:size]
    rule["count"] = len(rows)
    if len(rows) < 2 * settings.minbucket:
        return 0.0
    if predictor["levels"]:
        gain = divide_levels(data, settings, work, variable, rows, node["value"])
    elif settings.method == ANOVA:
        gain = cut_by_means(data, settings, x, rows, work.gathered, rule)
    else:
        gain = cut_by_tallies(data, settings, x, rows, work.pairs[0], rule)
    return gain / float(node["risk"]) if settings.method == ANOVA else gain


@inlined
def count_present(x: Floats, sorted_rows: Rows) -> int:
    size = len(sorted_rows)
    while size and math.isnan(x[sorted_rows[size - 1]]):
        size -= 1
    return size


@kernel
def leader(candidates: Records) -> int:
    """Return the predictor with the highest score, the earliest on a tie."""
    best, best_score = 0, 0.0
    for variable in range(len(candidates)):
        if candidates[variable]["score"] > best_score:
            best, best_score = variable, candidates[variable]["score"]
            if best_score == math.inf:
                break
    return best


@inlined
def keep_rule(data: Data, work: Work, tree: Growth, variable: int) -> None:
    """Append a predictor's candidate to the tree's rules."""
    predictor, candidate = data.predictors[variable], work.candidates[variable]
    candidate["variable"] = variable
    candidate["first_level"] = tree.used[SIDES] if predictor["levels"] else -1
    tree.rules[tree.used[RULES]] = candidate
    tree.used[RULES] += 1
    for level in range(predictor["levels"]):
        tree.sides[tree.used[SIDES]] = work.candidate_sides[predictor["first_level"] + level]
        tree.used[SIDES] += 1
