"""One tree's rows in memory, sorted within each node: what they say about a level's nodes."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from statreg._arrays import Bools, Floats, Ints
from statreg.tree._growing.growth import Candidates
from statreg.tree._growing.kernels import cuts, lanes, route, subsets, surrogates, tallies
from statreg.tree._growing.kernels.engine import run
from statreg.tree._growing.kernels.layout import (
    ANOVA,
    GINI,
    NODE,
    POISSON,
    SCAN,
    Criterion,
    Records,
    Response,
    Rows,
    Sides,
)
from statreg.tree._growing.kernels.surrogates import WEIGHT
from statreg.tree._growing.tallies import choose_classes, divide_levels, imitate_by_levels

_CELLS_AT_ONCE = 1 << 17  # of a factor's tallies, so that they stay in the cache


class Data(NamedTuple):
    """The training data, which all threads share and none changes."""

    x: Floats
    order: Rows
    predictors: Records
    response: Response
    criterion: Criterion
    class_loss: Floats  # true class by predicted, adjusted for the priors
    unit_mass: bool  # every row weighs 1, and no prior or loss alters that
    zero_weights: bool
    compiled: bool


class SortedRows:
    """The lanes of one growing tree (see `layout`), and its scratch space."""

    def __init__(self, data: Data) -> None:
        self._data, self._compiled = data, data.compiled
        count, size = data.order.shape
        self.order = np.empty((count, size + 1), np.uint32)
        self._spare = np.empty(size + 1, np.uint32)
        self._side = np.empty(size, np.uint8)  # by row: where its node's split sends it
        self._centred = np.empty(size, np.float32)
        self._gathered = np.empty(size)
        self._pair = np.empty((2, len(data.criterion.class_mass) + 1))

    def select(self, chosen: Bools) -> Records:
        """Start with these rows of the data, and return the root that holds them."""
        root = np.zeros(1, NODE)
        root["n"] = len(chosen)
        root["n"] = self._partition(self._data.order, root, chosen.view(np.uint8), self.order)[0, 0]
        return root

    def _partition(self, order: Rows, nodes: Records, side: Sides, target: Rows) -> Ints:
        sizes = np.zeros((len(nodes), 2), np.int64)
        run(self._compiled, lanes.partition, order, nodes, side, self._spare, target, sizes)
        return sizes

    def describe(self, nodes: Records, rate_prior: tuple[float, float]) -> Floats:
        """Fill in the nodes' weight, value and risk, and return their tallies."""
        data, response, lane = self._data, self._data.response, self.order[0]
        found = np.zeros((len(nodes), self._pair.shape[1]))
        if data.criterion.method == ANOVA:
            y, weight = response.y, response.weight
            run(self._compiled, tallies.describe_means, y, weight, data.unit_mass, lane, nodes)
            return found
        run(self._compiled, tallies.tally_nodes, response, lane, nodes, found)
        if data.criterion.method == POISSON:
            nodes["value"] = (found[:, 0] + rate_prior[0]) / (found[:, 1] + rate_prior[1])
            run(self._compiled, tallies.sum_deviances, response, lane, nodes)
        else:
            choose_classes(nodes, found, data.class_loss)
        return found

    def find_splits(self, nodes: Records, most: int) -> Candidates:
        """Find at least the `most` best candidates of each node.

        Numeric predictors start with ceilings on their scores. Those with the highest are searched,
        and then any that could still beat them: the outcome is that of searching them all.
        """
        data, found = self._data, Candidates.none(len(nodes), self._data.predictors)
        cost, scores = data.predictors["cost"], found.rules["score"]
        order, scans = self._judged_rows(nodes)
        found.rules["count"] = scans["size"]
        self._divide_levels(nodes, found)
        risk = nodes["risk"][:, None] if data.criterion.method == ANOVA else 1.0
        ceilings = self._ceilings(order, nodes, scans) / cost
        leading = (ceilings > 0) & (ceilings >= _ranked_at(ceilings, most))
        self._search(order, scans, leading, found)
        in_reach = (ceilings > 0) & (ceilings >= _ranked_at(scores / risk / cost, most))
        self._search(order, scans, in_reach & ~leading, found)
        scores[:] = scores / risk / cost
        return found

    def _judged_rows(self, nodes: Records) -> tuple[Rows, Records]:
        """A predictor is judged on the rows that have it and some weight."""
        if not self._data.zero_weights:
            return self.order, self._scans(self.order, nodes, nodes["n"])
        order, has_weight = np.empty_like(self.order), self._data.response.weight > 0
        sizes = self._partition(self.order, nodes, has_weight.view(np.uint8), order)
        return order, self._scans(order, nodes, sizes[:, 0])

    def _scans(self, order: Rows, nodes: Records, sizes: Ints) -> Records:
        """Return, by node and predictor, where the rows that have it stand."""
        predictors = self._data.predictors
        scans = np.empty((len(nodes), len(predictors)), SCAN)
        scans["variable"], scans["lane"] = np.arange(len(predictors)), predictors["lane"]
        scans["start"], scans["size"] = nodes["start"][:, None], sizes[:, None]
        if predictors["incomplete"].any():
            run(self._compiled, lanes.drop_missing, self._data.x, order, scans.ravel())
        return scans

    def _ceilings(self, order: Rows, nodes: Records, scans: Records) -> Floats:
        data, (method, _, least) = self._data, self._data.criterion
        can_cut = (scans["lane"] > 0) & (scans["size"] >= 2 * least)
        ceilings = np.where(can_cut, np.inf, 0.0)
        if data.unit_mass and method == ANOVA and can_cut.any():
            y = data.response.y
            run(
                self._compiled,
                cuts.bound_by_means,
                y,
                least,
                order,
                nodes,
                scans,
                self._centred,
                ceilings,
            )
        elif data.unit_mass and method == GINI and can_cut.any():
            slot, flat = data.response.slot, ceilings.ravel()
            run(
                self._compiled,
                cuts.bound_by_gini,
                slot,
                least,
                order,
                scans.ravel(),
                self._pair,
                flat,
            )
        return ceilings

    def _search(self, order: Rows, scans: Records, wanted: Bools, found: Candidates) -> None:
        data, rules = self._data, found.rules.ravel()
        if not wanted.any():
            return
        rows = order, scans.ravel(), np.flatnonzero(wanted)
        if data.criterion.method == ANOVA:
            y, _, weight, _ = data.response
            means = data.x, y, weight, data.unit_mass, data.criterion.minbucket
            run(self._compiled, cuts.cut_by_means, *means, *rows, self._gathered, rules)
        else:
            judge = data.x, data.response, data.criterion
            run(self._compiled, cuts.cut_by_tallies, *judge, *rows, self._pair, rules)

    def _divide_levels(self, nodes: Records, found: Candidates) -> None:
        data, width = self._data, self._pair.shape[1]
        centres = nodes["value"] * (data.criterion.method == ANOVA)
        for variable, part, levels in self._factors(len(nodes), width):
            counts = np.zeros(found.sides[part, levels].shape, np.int64)
            sums = np.zeros((*counts.shape, width))
            rows = data.x[variable], data.response, self.order[0], nodes[part]
            run(self._compiled, subsets.tally_levels, *rows, centres[part], sums, counts)
            all_subsets = data.predictors["all_subsets"][variable]
            gains, sides = divide_levels(data.compiled, data.criterion, sums, counts, all_subsets)
            rules, found.sides[part, levels] = found.rules[part, variable], sides
            rules["score"], rules["count"] = gains, counts.sum(axis=1)

    def _factors(self, nodes: int, width: int) -> Iterator[tuple[int, slice, slice]]:
        """Yield each unordered factor with a batch of the nodes, and where its levels stand."""
        predictors = self._data.predictors
        for variable in np.flatnonzero(predictors["levels"]).tolist():
            first, count = predictors["first_level"][variable], predictors["levels"][variable]
            step = max(1, _CELLS_AT_ONCE // (count * width))
            for start in range(0, nodes, step):
                yield variable, slice(start, start + step), slice(first, first + count)

    def mark_sides(self, nodes: Records, splits: Records, sides: Sides) -> int:
        """Give the rows their sides, and return how many got none."""
        lane = self.order[0]
        return run(
            self._compiled, route.mark_sides, self._data.x, lane, nodes, splits, sides, self._side
        )

    def find_surrogates(self, nodes: Records, splits: Records) -> tuple[Candidates, Floats, Floats]:
        """Return what `Growth.add_surrogates` takes, from the marked sides."""
        data, found = self._data, Candidates.none(len(nodes), self._data.predictors)
        weight, scans = data.response.weight, self._scans(self.order, nodes, nodes["n"])
        is_other = scans["variable"] != splits["variable"][:, None]
        whole = scans[:, 0].copy()
        whole["lane"], whole["size"] = 0, nodes["n"]
        votes = self._count_votes(whole)
        own = np.repeat(votes[:, None], scans.shape[1], axis=1)
        has_gaps = is_other & (scans["lane"] > 0) & data.predictors["incomplete"]
        own[has_gaps] = self._count_votes(scans[has_gaps])
        if len(wanted := np.flatnonzero(is_other & (scans["lane"] > 0))):
            voters = weight, data.unit_mass, self._side, self.order, scans.ravel(), wanted
            flat = own.reshape(-1, 2, 3), found.rules.ravel()
            run(self._compiled, surrogates.imitate_by_cut, data.x, *voters, *flat)
        for variable, part, levels in self._factors(len(nodes), 6):
            by_level = np.zeros((*found.sides[part, levels].shape, 2, 3))
            rows = data.x[variable], weight, self._side, self.order[0], nodes[part]
            run(self._compiled, surrogates.count_votes_by_level, *rows, by_level)
            agreed, sides, own[part, variable, WEIGHT] = imitate_by_levels(data.compiled, by_level)
            found.rules["score"][part, variable] = agreed * is_other[part, variable]
            found.sides[part, levels] = sides
        return found, votes[:, WEIGHT], own[:, :, WEIGHT]

    def _count_votes(self, scans: Records) -> Floats:
        votes, data = np.zeros((len(scans), 2, 3)), self._data
        voters = data.response.weight, data.unit_mass, self._side, self.order
        run(self._compiled, surrogates.count_votes, *voters, scans, votes)
        return votes

    def place_the_rest(
        self, nodes: Records, splits: Records, ranked: Records, sides: Sides, last_resort: Sides
    ) -> None:
        """Give sides to the rows that lack their split's variable, and count them by surrogate."""
        rules = splits, ranked, sides, last_resort
        run(
            self._compiled,
            route.place_the_rest,
            self._data.x,
            self.order[0],
            nodes,
            *rules,
            self._side,
        )

    def divide(self, nodes: Records) -> Records:
        """Part lane 0 by the marked sides, and return the two children of each node."""
        sizes = self._partition(self.order[:1], nodes, self._side, self.order[:1])
        children = np.zeros(sizes.size, NODE)
        children["n"], children["start"] = sizes.ravel(), np.repeat(nodes["start"], 2)
        children["start"][1::2] += sizes[:, 0]
        return children

    def settle(self, nodes: Records, at: Ints, home: NDArray[np.int32]) -> None:
        """Note, for each row of these nodes, that it has come this far."""
        run(self._compiled, lanes.settle, self.order[0], nodes, at, home)

    def divide_sorted(self, nodes: Records) -> None:
        """Part the other lanes too, for children that will be searched."""
        self._partition(self.order[1:], nodes, self._side, self.order[1:])


def _ranked_at(scores: Floats, rank: int) -> Floats:
    """Return each node's score of this rank, or its last."""
    column = max(0, scores.shape[1] - rank)
    return np.sort(scores, axis=1)[:, column, None]
