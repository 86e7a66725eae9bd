"""Compare rpart with a live R on seeded random problems.

    python tools/compare_trees_with_r.py [--count 600] [--survival 80] [--first 0]

The survival trees come on top of the count.

Needs Rscript on PATH, with rpart, survival and jsonlite. Exits 1 on any unexplained difference.

Both trees are walked from the root. Where they split differently, R's split is scored by statreg's
own kernel: if it is as good, that is a tie, and the subtree and the whole-tree figures are skipped.
A tie below a pruned node or inside a fold cannot be seen. It explains a difference only if R
disagrees with itself when the rows are shuffled and the folds are held, or if the tie shows when
the fold's tree is grown by itself.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import warnings
from collections import Counter
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

import numpy as np
from random_trees import random_problem

import statreg as sr
from statreg.tree._growing.folds import draw_folds
from statreg.tree._growing.kernels.layout import LEFT
from statreg.tree._growing.kernels.tallies import merit

PRUNE_AT = 0.0401
NUMBER = re.compile(r"(\d+\.?\d*(?:e[-+]\d+)?)")
# Findings that a tie out of sight can cause, and the figures that must then move in R too.
HIDDEN_TIES = {"size": "tree", "complexity": "tree", "xerror": "xerror"}


class Rule(NamedTuple):
    variable: str
    sides: str  # L, R or - for each level; for a cut, < if the lower side goes left
    cut: float
    count: int
    score: float
    adjusted: float

    def divides_like(self, other):
        return self[:2] == other[:2] and close(self.cut, other.cut)


def close(ours, theirs, rtol=1e-8):
    ours, theirs = np.asarray(ours, float), np.asarray(theirs, float)
    return ours.shape == theirs.shape and np.allclose(ours, theirs, rtol, 1e-11, equal_nan=True)


def as_columns(frame):
    def column(series):
        if series.dtype != "category":
            return {"values": [x.hex() if x == x else "NA" for x in series]}
        values = [x if x == x else None for x in series]
        return {"values": values, "levels": [*series.cat.categories], "ordered": series.cat.ordered}

    return {name: column(series) for name, series in frame.items()}


def ask_r(problems, trees, shuffle=False):
    listed = {
        seed: {
            "data": as_columns(problem.data),
            "new": as_columns(problem.new),
            "call": problem.r_call,
            "seed": seed,
            "folds": 0 if "fold" in problem.data else problem.options["xval"],
            "prune_at": PRUNE_AT,
            "to_r": trees[seed].to_r(),
            "shuffle": shuffle,
        }
        for seed, problem in problems.items()
    }
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "problems.json").write_text(json.dumps(listed))
        subprocess.run(["Rscript", Path(__file__).with_suffix(".R"), folder], check=True)
        answers = json.loads(Path(folder, "answers.json").read_text())
    return {seed: answers[str(seed)] for seed in problems}


def our_rules(fit, at):
    """Return the split with its competitors, and the surrogates."""
    node, rules = fit.tree.nodes[at], []
    for rule in fit.tree.rules[node["rule"] :][: 1 + node["competitors"] + node["surrogates"]]:
        feature = fit.features[rule["variable"]]
        if feature.levels:
            way = "".join("-LR"[side] for side in fit.level_sides(rule)), 0.0
        else:
            way = "<" if rule["lower_side"] == LEFT else ">", rule["cut"]
        rules.append(Rule(feature.name, *way, rule["count"], rule["score"], rule["adjusted"]))
    return rules[: 1 + node["competitors"]], rules[1 + node["competitors"] :]


def their_nodes(answer):
    rules = iter(Rule(**rule) for rule in answer["rules"])
    for node in answer["nodes"]:
        splits = [next(rules) for _ in range((node["var"] != "<leaf>") + node["ncompete"])]
        surrogates = [next(rules) for _ in range(node["nsurrogate"])]
        yield node["number"], (node, splits, surrogates)


def rescored(fit, at, rule):
    """Score any rule on a node's rows, as statreg does."""
    nodes, outcome = fit.tree.nodes, fit.sample.outcome
    homes = nodes[fit.tree.home]
    steps = homes["depth"] - nodes["depth"][at]
    inside = (steps >= 0) & (homes["number"] >> np.maximum(0, steps) == nodes["number"][at])
    variable = [feature.name for feature in fit.features].index(rule.variable)
    rows = np.flatnonzero(inside & ~np.isnan(fit.sample.x[variable]) & (outcome.weight > 0))
    x = fit.sample.x[variable, rows]
    one = x < rule.cut if rule.sides in "<>" else np.array([*rule.sides])[x.astype(int)] == "L"
    if min(one.sum(), (~one).sum()) < fit.options.control.minbucket:
        return 0.0
    y = outcome.y - nodes["value"][at] * (fit.method == "anova")

    def tally(part):
        sums = np.bincount(outcome.slot[part], (outcome.weight * y)[part], len(outcome.class_mass))
        return np.append(sums, outcome.mass[part].sum())

    divided, whole = (
        merit(outcome.method, outcome.class_mass, tally(rows[side]), tally(rows[~side]))
        for side in (one, np.zeros_like(one))
    )
    unit = nodes["risk"][at] if fit.method == "anova" else 1
    return (divided - whole) / unit / fit.sample.predictors["cost"][variable]


def scores_match(ours, theirs):
    return close([rule.score for rule in ours], [rule.score for rule in theirs])


def all_alike(ours, theirs):
    return all(a.divides_like(b) and a.count == b.count for a, b in zip(ours, theirs, strict=True))


def walk(tree, answer):
    """Yield findings: ("tie", what) is explained, and any other is a difference."""
    fit, theirs, pending = tree._fit, dict(their_nodes(answer)), [0]
    values = fit.values + (fit.method == "class")
    while pending:
        node = fit.tree.nodes[at := pending.pop()]
        where, (other, splits, surrogates) = f"node {node['number']}", theirs[node["number"]]
        figures = [node["n"], node["weight"], fit.risks[at]]
        if not close(figures, [other["n"], other["wt"], other["dev"]]):
            yield "figures", f"{where}: {figures}, R has {other}"
            continue
        if not close(values[at], other["yval"]):  # with the same risk, another class is as good
            yield "tie" if fit.method == "class" else "value", "class of a node"
        if bool(node["left"]) != bool(splits):
            complexity = node["complexity"] if node["left"] else other["complexity"]
            if close(complexity, fit.options.control.cp):
                yield "tie", "complexity equal to cp"
            else:
                yield "size", f"{where} is a leaf on one side only"
        if not (node["left"] and splits):
            continue
        own_splits, own_surrogates = our_rules(fit, at)
        if not own_splits[0].divides_like(splits[0]):
            if close(rescored(fit, at, splits[0]), own_splits[0].score, 1e-9):
                yield "tie", "split"
            else:
                yield "split", f"{where}: {own_splits[0]}, R has {splits[0]}"
            continue
        if not close(node["complexity"], other["complexity"]):
            yield "complexity", f"{where}: {node['complexity']}, R has {other['complexity']}"
        if not scores_match(own_splits, splits):
            yield "competitors", f"{where}: {own_splits}, R has {splits}"
        elif not all_alike(own_splits, splits):
            equal = close([rescored(fit, at, r) for r in splits], [r.score for r in own_splits])
            yield ("tie", "competitors") if equal else ("competitors", f"{where}: R has {splits}")
        if not scores_match(own_surrogates, surrogates):
            yield "surrogates", f"{where}: {own_surrogates}, R has {surrogates}"
            continue
        if not all_alike(own_surrogates, surrogates):
            # Sums of whole weights are exact, so only fractions can break a tie by rounding.
            if (fit.sample.outcome.weight % 1).any():
                yield "tie", "surrogates"
            else:
                yield "surrogates", f"{where}: {own_surrogates}, R has {surrogates}"
            continue
        if not close(*([r.adjusted for r in rules] for rules in (own_surrogates, surrogates))):
            yield "adjusted agreement", where
        pending += [node["left"], node["right"]]


def merged(table):
    """Drop the rows of a cp table that are the row above but for rounding."""
    return table[np.append(True, -np.diff(table[:, 0]) > 1e-12)]


def r_miscounts_xerror(tree):
    """R transposes the loss, charges a stuck row another's error, and gives a root xerror 0."""
    fit = tree._fit
    loss, predictors = fit.sample.outcome.loss, fit.sample.predictors
    can_stick = predictors["incomplete"].any() or predictors["levels"].any()
    is_root = len(tree.nodes) == 1 and fit.pruned_at is None
    return (loss != loss.T).any() or (fit.options.control.usesurrogate < 2 and can_stick) or is_root


def whole_tree(tree, answer, problem):
    ours, theirs = merged(tree.cp_table().to_frame().to_numpy()), np.array(answer["table"], float)
    if not close(ours[:, :3], merged(theirs)[:, :3]):
        yield "complexity", f"cp table {ours[:, :3].tolist()}, R has {theirs[:, :3].tolist()}"
    elif r_miscounts_xerror(tree):
        yield "fault", "xerror not compared"
    elif not close(ours, merged(theirs)):
        yield "xerror", f"{ours[:, 3]}, R has {merged(theirs)[:, 3]}"
    importance = answer["importance"] or {}
    if not close(tree.importance.sort_index(), [importance[name] for name in sorted(importance)]):
        yield "importance", f"{tree.importance.to_dict()}, R has {importance}"
    is_class = tree.method == "class"
    predicted = (tree.predict_proba if is_class else tree.predict)(problem.new)
    fitted = tree.predict_proba() if is_class else tree.fitted
    by_row = {"predicted": predicted, "fitted": fitted, "residuals": tree.residuals()}
    for name, values in by_row.items():
        if not close(np.ravel(values), np.ravel(answer[name])):
            yield name, "other values"


def orders_equals_otherwise(importance, ours, theirs):
    ours, theirs = ours.split(), theirs.split()
    are_names = sorted(ours) == sorted(theirs) and set(ours) <= set(importance.index)
    return are_names and close(importance[ours], importance[theirs])


def printouts(tree, answer):
    """R's lines below its call must appear in one piece; a last digit may be rounded otherwise."""

    def lines(text):
        return [line.rstrip() for line in text if line.strip()]

    def alike(one, other):
        ones, others = (NUMBER.split(line) for line in (one, other))
        words = ([part.replace(" ", "") for part in parts[::2]] for parts in (ones, others))
        return next(words) == next(words) and all(
            abs(float(a) - float(b)) < 1.1 * max(last_digit(a), last_digit(b))
            for a, b in zip(ones[1::2], others[1::2], strict=True)
        )

    def last_digit(number):
        """Past seven significant digits, R prints only zeros as padding."""
        seventh = 10 ** (np.floor(np.log10(float(number) or 1e-300)) - 6)
        return max(10.0 ** Decimal(number).as_tuple().exponent, seventh)

    results = {"print": tree, "printcp": tree.cp_table(), "summary": tree.summary()}
    for name, result in results.items():
        ours, theirs = (lines(text) for text in (str(result).split("\n"), answer["text"][name]))
        ours, theirs = (
            text[next(i for i, line in enumerate(text) if re.match(" *n=|Variables", line)) :]
            for text in (ours, theirs)
        )
        pairs = [(a, b) for a, b in zip(ours + [""] * len(theirs), theirs, strict=False) if a != b]
        wrong = [pair for pair in pairs if not alike(*pair)]
        if len(wrong) == 1 and orders_equals_otherwise(tree.importance, *wrong[0]):
            yield "tie", "order of equal importances"
        elif wrong:
            yield name, "\n  us {}\n  R  {}".format(*wrong[0])
        elif pairs and all(a.split() == b.split() for a, b in pairs):
            yield name, "spaces\n  us {}\n  R  {}".format(*pairs[0])
        elif pairs:
            yield "tie", "last printed digit"


def findings(problem, tree, answer):
    found = [] if answer["to_r"] else [("to_r", "R grows another tree from to_r()")]
    for ours, theirs in ((tree, answer["tree"]), (tree.prune(cp=PRUNE_AT), answer["pruned"])):
        found += walk(ours, theirs)
        if set(found) - {("tie", "competitors"), ("fault", "xerror not compared")}:
            break
        found += whole_tree(ours, theirs, problem)
        tables = ours.cp_table().to_frame().to_numpy(), np.array(theirs["table"], float)
        if not found and any(len(merged(table)) < len(table) for table in tables):
            found.append(("tie", "near-duplicate rows of the cp table"))
        if not found:
            found += printouts(ours, theirs)
    return list(dict.fromkeys(found))


def has_tie_in_a_fold(problem, tree):
    """Grow each fold's tree in the open, on both sides, and look for a tied split."""
    options, used = tree._fit.options, problem.data.loc[tree.fitted.index]
    labels = (
        options.fold_labels
        if options.has_given_folds
        else draw_folds(tree.nobs, options.folds, options.seed)
    )
    parts = {
        fold: replace(
            problem,
            data=used[labels != fold].drop(columns="fold", errors="ignore"),
            options=problem.options | {"xval": 2, "seed": fold},
        )
        for fold in range(labels.max() + 1)
    }
    trees = {fold: sr.rpart(p.formula, p.data, **p.options) for fold, p in parts.items()}
    answers = ask_r(parts, trees)
    return any(("tie", "split") in walk(trees[fold], answers[fold]["tree"]) for fold in parts)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=600)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--survival", type=int, default=80)
    args = parser.parse_args()
    warnings.simplefilter("ignore", sr.StatregWarning)
    seeds = range(args.first, args.first + args.count + args.survival)
    problems = {seed: random_problem(seed, seed >= args.first + args.count) for seed in seeds}
    trees = {seed: sr.rpart(p.formula, p.data, **p.options) for seed, p in problems.items()}
    answers = ask_r(problems, trees)
    found = {seed: findings(problems[seed], trees[seed], answers[seed]) for seed in problems}
    doubtful = {s: p for s, p in problems.items() if any(k in HIDDEN_TIES for k, _ in found[s])}
    unsettled = ask_r(doubtful, trees, shuffle=True) if doubtful else {}

    counts, failed = Counter(), set()
    for seed, listed in found.items():
        verdicts = set() if listed else {"everything agrees, printouts included"}
        for kind, what in listed:
            if kind in ("tie", "fault"):
                verdicts.add(f"{'tie' if kind == 'tie' else 'a fault of R'}: {what}")
            elif kind in HIDDEN_TIES and unsettled[seed][HIDDEN_TIES[kind]]:
                verdicts.add(f"tie out of sight, which moves R's own figures: {kind}")
            elif kind == "xerror" and has_tie_in_a_fold(problems[seed], trees[seed]):
                verdicts.add("tie: split in a fold")
            else:
                print(f"seed {seed}, {problems[seed].r_call}\n  {kind}: {what}")
                failed.add(seed)
        counts.update(verdicts)
    for verdict, count in counts.most_common():
        print(f"{count:5} {verdict}")
    print(f"{len(problems)} problems, {len(failed)} with an unexplained difference")
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main())
