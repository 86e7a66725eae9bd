"""Growing trees on subsets of one sample, which is sorted once for them all."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from statreg._arrays import Bools, Floats, Ints
from statreg.tree._growing.control import Control
from statreg.tree._growing.growth import Growth
from statreg.tree._growing.kernels import layout
from statreg.tree._growing.kernels.engine import Engine
from statreg.tree._growing.kernels.layout import Criterion, Records, Response, Rows
from statreg.tree._growing.outcome import Outcome
from statreg.tree._growing.scans import Data, with_bins
from statreg.tree._growing.sorted_rows import SortedRows
from statreg.tree._growing.structure import Structure
from statreg.tree._growing.threads import Workers


@dataclass(frozen=True, eq=False)
class Sample:
    """All that a tree is grown from."""

    x: Floats  # predictors by rows, finite or NaN
    predictors: Records
    outcome: Outcome
    control: Control

    @property
    def size(self) -> int:
        return int(self.x.shape[1])

    def steps_per_tree(self) -> float:
        """Estimate the work of one tree, in the steps that `engine.worth_compiling` counts."""
        outcome, leaves = self.outcome, max(2.0, self.size / self.control.minbucket)
        depth = min(self.control.maxdepth, math.log2(leaves))
        per_row = len(outcome.class_mass) if outcome.method != layout.ANOVA else 1
        searched = self.predictors["levels"][self.predictors["all_subsets"]]
        subsets = np.sum(2.0 ** (0.75 * np.minimum(searched, layout.MOST_LEVELS_SEARCHED)))
        return float(depth * per_row * (self.size * (len(self.x) + 2) + 10 * subsets))


def describe_predictors(
    levels: Ints, cost: Floats, incomplete: Bools, occurring: Ints, classes: int
) -> Records:
    """`levels` counts those of each unordered factor, and is 0 for the other predictors."""
    predictors = np.zeros(len(levels), layout.PREDICTOR)
    predictors["levels"], predictors["cost"], predictors["incomplete"] = levels, cost, incomplete
    predictors["first_level"] = np.cumsum(levels) - levels
    predictors["lane"] = np.cumsum(levels == 0) * (levels == 0)
    if classes > 2:
        predictors["all_subsets"] = (levels > 0) & (occurring <= layout.MOST_LEVELS_SEARCHED)
    return predictors


def stable_order(column: Floats) -> tuple[Rows, bool]:
    """Return a stable argsort with NaN last, and whether any values tie.

    To be faster than numpy's, each value's leading bits and its row are packed into one integer,
    which sorts with vector instructions. Values that agree in those bits are put right afterwards.
    """
    row_mask = (1 << len(column).bit_length()) - 1
    keys = (column + 0.0).view(np.int64)  # adding zero turns -0.0 into 0.0
    keys ^= (keys >> 63) & np.iinfo(np.int64).max
    keys[np.isnan(column)] = np.iinfo(np.int64).max
    keys &= ~row_mask
    keys |= np.arange(len(column))
    keys.sort()
    order, is_close = (keys & row_mask).astype(np.uint32), np.zeros(len(keys) + 1, bool)
    keys &= ~row_mask
    is_close[1:-1] = keys[1:] == keys[:-1]
    close = np.flatnonzero(is_close[1:] | is_close[:-1])
    values = column.take(order[close])
    if (values[1:] < values[:-1]).any():
        rising = np.argsort(values, kind="stable")
        order[close], values = order[close[rising]], values[rising]
    return order, bool((values[1:] == values[:-1]).any())


class Grower:
    """Grows the tree itself and the trees of its folds. Threads may share one."""

    def __init__(self, sample: Sample, workers: Workers) -> None:
        self.sample, self.compiled, self._workers = sample, workers.compiled, workers
        outcome, numeric = sample.outcome, np.flatnonzero(sample.predictors["lane"])
        order = np.empty((1 + len(numeric), sample.size), np.uint32)
        order[0], has_ties = np.arange(sample.size), np.zeros(len(sample.x), bool)

        def sort(lane: int) -> None:
            order[1 + lane], has_ties[numeric[lane]] = stable_order(sample.x[numeric[lane]])

        workers.map(sort, len(numeric))
        data = Data(
            sample.x,
            order,
            sample.predictors,
            Response(outcome.y, outcome.slot, outcome.weight, outcome.mass),
            Criterion(outcome.method, outcome.class_mass, sample.control.minbucket),
            outcome.class_loss,
            unit_mass=bool(
                (outcome.weight == 1).all()
                and (not outcome.has_classes or np.abs(outcome.mass - 1).max() < 1e-12)
            ),
            zero_weights=not outcome.weight.all(),
            engine=Engine(workers.compiled),
            has_ties=has_ties,
        )
        self.weight = float(outcome.weight.sum())
        whole = SortedRows(data._replace(order=order[:1]), np.ones(sample.size, bool))
        whole.describe(whole.root, outcome.rate_prior(order[0]))
        self._data, self.root_risk = with_bins(data), float(whole.root["risk"][0])

    def grow(self, chosen: Bools | None, share: float) -> Structure:
        """Grow a tree on a fold's chosen rows, which hold this share of the weight, or on all."""
        sample, is_fold = self.sample, chosen is not None
        alpha = sample.control.cp * self.root_risk * share
        tree = Growth(sample.control, alpha, sample.predictors, is_fold)
        included = np.ones(sample.size, bool) if chosen is None else chosen
        rows = SortedRows(self._data, included, self._workers)
        growing, rate_prior = len(rows.lane), sample.outcome.rate_prior(rows.lane)
        level = tree.plant(rows.root, rows.describe(rows.root, rate_prior))
        home = None if is_fold else np.zeros(sample.size, np.int32)
        at = level[tree.is_open(level)]
        while len(at):
            found = rows.find_splits(tree.nodes.take(at), 1 + tree.control.maxcompete)
            at, splits = tree.split(at, found)
            _give_sides(tree, rows, at, splits)
            parents = tree.nodes.take(at)
            children = rows.divide(parents)
            level = tree.add_children(at, children, rows.describe(children, rate_prior))
            if home is not None:
                rows.settle(children, level, home)
            is_open = tree.is_open(level)
            rows.descend(parents[is_open[::2] | is_open[1::2]], children[is_open])
            at, before, growing = level[is_open], growing, int(children["n"][is_open].sum())
            self._workers.report(before - growing)
        self._workers.report(growing)
        return tree.finish(home)


def _give_sides(tree: Growth, rows: SortedRows, at: Ints, splits: Records) -> None:
    """Send the nodes' rows left or right, finding surrogates on the way."""
    unplaced = rows.mark_sides(tree.nodes.take(at), splits, tree.sides)
    needed = np.flatnonzero(tree.needs_surrogates(splits))
    if not len(needed):
        return
    at, splits = at[needed], splits.take(needed)
    ranked = tree.add_surrogates(at, *rows.find_surrogates(tree.nodes.take(at), splits))
    if unplaced and tree.control.usesurrogate:
        nodes = tree.nodes.take(at)
        last_resort = nodes["majority"] * (tree.control.usesurrogate == 2)
        rows.place_the_rest(nodes, splits, ranked, tree.sides, last_resort)
