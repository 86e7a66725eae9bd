"""Growing trees on subsets of one sample, which is sorted once for them all."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from statreg._arrays import Bools, Floats, Ints
from statreg.tree._growing.control import Control
from statreg.tree._growing.kernels import layout
from statreg.tree._growing.kernels.complexity import cap_by_ancestors, credit_subtrees
from statreg.tree._growing.kernels.engine import run
from statreg.tree._growing.kernels.grow import grow, select_rows
from statreg.tree._growing.kernels.layout import Data, Growth, Records, Rows, Settings, Work
from statreg.tree._growing.kernels.tallies import describe
from statreg.tree._growing.outcome import Outcome
from statreg.tree._growing.structure import Structure, weakest_links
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


def describe_predictors(x: Floats, levels: Ints, cost: Floats, classes: int) -> Records:
    """`levels` counts those of each unordered factor, and is 0 for the other predictors."""
    predictors = np.zeros(len(x), layout.PREDICTOR)
    predictors["levels"], predictors["cost"] = levels, cost
    predictors["first_level"] = np.cumsum(levels) - levels
    predictors["lane"] = np.cumsum(levels == 0) * (levels == 0)
    predictors["incomplete"] = [np.isnan(column).any() for column in x]
    for variable in np.flatnonzero(levels) if classes > 2 else ():
        occurring = np.unique(x[variable][~np.isnan(x[variable])])
        predictors["all_subsets"][variable] = len(occurring) <= layout.MOST_LEVELS_SEARCHED
    return predictors


def sorted_rows(column: Floats) -> Rows:
    """Return a stable argsort with NaN last, several times faster than numpy's.

    Each value's leading bits and its row are packed into one integer, which numpy sorts with vector
    instructions. The few values that differ only in the dropped bits are put right afterwards.
    """
    row_mask = (1 << len(column).bit_length()) - 1
    keys = (column + 0.0).view(np.int64)  # adding zero turns -0.0 into 0.0
    keys ^= (keys >> 63) & np.iinfo(np.int64).max
    keys[np.isnan(column)] = np.iinfo(np.int64).max
    keys &= ~row_mask
    keys |= np.arange(len(column))
    keys.sort()
    keys &= row_mask
    values = column.take(keys)
    if (values[1:] < values[:-1]).any():
        keys = keys.take(np.argsort(values, kind="stable"))
    return keys.astype(np.uint32)


class Grower:
    """Grows the tree itself and the trees of its folds. Threads may share one."""

    def __init__(self, sample: Sample, workers: Workers) -> None:
        self.sample, self.compiled = sample, workers.compiled
        outcome = sample.outcome
        self._data = Data(
            sample.x,
            outcome.y,
            outcome.slot,
            outcome.weight,
            outcome.mass,
            outcome.class_mass,
            outcome.class_loss,
            sample.predictors,
        )
        self._unit_mass = bool(
            (outcome.weight == 1).all()
            and (not outcome.has_classes or np.abs(outcome.mass - 1).max() < 1e-12)
        )
        self._zero_weights = not outcome.weight.all()
        numeric = np.flatnonzero(sample.predictors["lane"])
        self._order = np.empty((1 + len(numeric), sample.size), np.uint32)
        self._order[0] = np.arange(sample.size)

        def sort(lane: int, _: Ints) -> None:
            self._order[1 + lane] = sorted_rows(sample.x[numeric[lane]])

        workers.map(sort, len(numeric))
        whole = self._order[0]
        self.root_risk = float(self._plant(self._settings(whole, 0, False), whole).nodes[0]["risk"])

    def grow(self, chosen: Bools | None, share: float, signals: Ints) -> Structure:
        """Grow a tree on a fold's chosen rows, which hold this share of the weight, or on all."""
        work = self._work_on(chosen, signals)
        size = self.sample.size if chosen is None else int(np.count_nonzero(chosen))
        rows = work.order[0, :size]
        if signals[layout.STOP]:
            raise InterruptedError
        settings = self._settings(
            rows, self.sample.control.cp * self.root_risk * share, chosen is None
        )
        tree = self._plant(settings, rows)
        while tree.used[layout.PENDING]:
            tree = _with_room(tree, work)
            run(self.compiled, grow, self._data, settings, work, tree, signals)
            if signals[layout.STOP]:
                raise InterruptedError
        node_count, rule_count, side_count, _ = tree.used
        nodes = tree.nodes[:node_count]
        if self.sample.control.pruning == "optimal":
            nodes["complexity"] = weakest_links(nodes, settings.alpha)
        else:
            run(self.compiled, credit_subtrees, nodes, settings.alpha, np.empty((node_count, 2)))
        run(self.compiled, cap_by_ancestors, nodes, settings.alpha)
        rules, sides = tree.rules[:rule_count], tree.sides[:side_count]
        return Structure(nodes, tree.tallies[:node_count], rules, sides, tree.home)

    def _settings(self, rows: Rows, alpha: float, is_main: bool) -> Settings:
        control = self.sample.control
        return Settings(
            self.sample.outcome.method,
            float(alpha),
            control.minsplit,
            control.minbucket,
            control.maxdepth,
            control.maxcompete if is_main else 0,
            control.maxsurrogate if is_main or control.usesurrogate else 0,
            control.usesurrogate,
            control.surrogatestyle,
            *self.sample.outcome.rate_prior(rows),
            unit_mass=self._unit_mass,
            zero_weights=self._zero_weights,
            every_surrogate=is_main,
        )

    def _plant(self, settings: Settings, rows: Rows) -> Growth:
        tree = Growth(
            nodes=np.zeros(64, layout.NODE),
            tallies=np.zeros((64, len(self._data.class_mass) + 1)),
            rules=np.zeros(64, layout.RULE),
            sides=np.zeros(64, np.uint8),
            pending=np.zeros(64, np.int64),
            used=np.array([1, 0, 0, 1], np.int64),
            home=np.zeros(self.sample.size, np.int32),
        )
        tree.nodes[0]["number"] = 1
        run(self.compiled, describe, self._data, settings, rows, tree.nodes[0], tree.tallies[0])
        return tree

    def _work_on(self, chosen: Bools | None, signals: Ints) -> Work:
        size, levels = self.sample.size, self.sample.predictors["levels"]
        width = len(self._data.class_mass) + 1
        if chosen is None:
            order, side = self._order.copy(), np.empty(size, np.uint8)
        else:
            order = np.empty((len(self._order), np.count_nonzero(chosen) + 1), np.uint32)
            side = chosen.astype(np.uint8)  # True is LEFT
            run(self.compiled, select_rows, self._order, side, order, signals)
        return Work(
            order=order,
            spare=np.empty(size + 1, np.uint32),
            side=side,
            centred=np.empty(size, np.float32),
            gathered=np.empty(size),
            candidates=np.zeros(len(levels), layout.RULE),
            candidate_sides=np.zeros(levels.sum(), np.uint8),
            level_tallies=np.empty((levels.max(), width)),
            level_rows=np.empty(levels.max(), np.int64),
            level_keys=np.empty(levels.max()),
            present=np.empty(levels.max(), np.int64),
            pairs=np.empty((layout.MOST_LEVELS_SEARCHED, 2, width)),
        )


def _with_room(tree: Growth, work: Work) -> Growth:
    """Enlarge the arrays that the next node might overfill."""
    nodes, rules, sides, _ = tree.used
    return tree._replace(
        nodes=_enlarged(tree.nodes, nodes + 2),
        tallies=_enlarged(tree.tallies, nodes + 2),
        rules=_enlarged(tree.rules, rules + 2 * len(work.candidates)),
        sides=_enlarged(tree.sides, sides + 2 * len(work.candidate_sides)),
    )


def _enlarged(array: Records, needed: int) -> Records:
    if needed <= len(array):
        return array
    larger = np.zeros((3 * needed, *array.shape[1:]), array.dtype)
    larger[: len(array)].view(np.uint8)[:] = array.view(np.uint8)  # records copy slowly by field
    return larger
