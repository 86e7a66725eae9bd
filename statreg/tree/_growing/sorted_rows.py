"""One tree's rows in memory: what they say about a level's nodes."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from statreg._arrays import Bools, Floats, Ints
from statreg.tree._growing.growth import TIE, Candidates, with_exact_ties
from statreg.tree._growing.kernels import cuts, lanes, route, subsets, surrogates, tallies
from statreg.tree._growing.kernels.layout import ANOVA, NODE, POISSON, SCAN, Records, Rows, Sides
from statreg.tree._growing.kernels.surrogates import WEIGHT
from statreg.tree._growing.scans import Data, DealtScans, KeptScans, Scans, worth_dealing
from statreg.tree._growing.tallies import choose_classes, divide_levels, imitate_by_levels
from statreg.tree._growing.threads import Workers

T = TypeVar("T")

_CELLS_AT_ONCE = 1 << 15  # of a factor's tallies, so that they stay in the cache


class SortedRows:
    """The lanes of a tree that grows on the chosen rows (see `layout`), and its scratch space."""

    def __init__(self, data: Data, chosen: Bools, workers: Workers | None = None) -> None:
        self._data, self._run, size = data, data.engine, int(np.count_nonzero(chosen))
        self._workers = workers
        self._width = len(data.criterion.class_mass) + 1
        # Scratch space. Like a lane, it has a stretch for each node, so threads can share it.
        self._spare, self._gathered = np.empty(len(chosen), np.uint32), np.empty(size)
        self.side = np.empty(len(chosen), np.uint8)  # by row: where its node's split sends it
        self._is_dealt = data.bins is not None
        source = data.order[:1] if self._is_dealt else data.order
        self._order = np.empty((len(source) + self._is_dealt, size + 1), np.uint32)
        self.root = np.zeros(1, NODE)
        self.root["n"] = len(chosen)
        self._partition(source, self.root, chosen.view(np.uint8), self._order)  # True is LEFT
        self.root["n"] = size

    @property
    def lane(self) -> Rows:
        """The rows of each node, in data order."""
        return self._order[0, :-1]

    def _by_stretch(self, work: Callable[[slice], T], nodes: Records) -> list[T]:
        """Dealing reads all the rows for any nodes, so it gains nothing by being shared."""
        if self._workers is None or self._is_dealt:
            return [work(slice(None))]
        return self._workers.share(work, nodes["n"])

    def _partition(self, order: Rows, nodes: Records, side: Sides, target: Rows) -> Ints:
        sizes = np.zeros((len(nodes), 2), np.int64)
        self._run(lanes.partition)(order, nodes, side, self._spare, target, sizes)
        return sizes

    def _scans(self, nodes: Records, skip_weightless: bool) -> Scans:
        data = self._data
        if self._is_dealt:
            return DealtScans(data, self._order, nodes)
        if not (skip_weightless and data.zero_weights):
            return KeptScans(data, self._order, nodes, nodes["n"])
        order, has_weight = np.empty_like(self._order), data.response.weight > 0
        sizes = self._partition(self._order, nodes, has_weight.view(np.uint8), order)
        return KeptScans(data, order, nodes, sizes[:, 0])

    def describe(self, nodes: Records, rate_prior: tuple[float, float]) -> Floats:
        """Fill in the nodes' weight, value and risk, and return their tallies."""
        data, response = self._data, self._data.response
        found = np.zeros((len(nodes), self._width))
        if data.criterion.method == ANOVA:
            y, weight = response.y, response.weight
            self._run(tallies.describe_means)(y, weight, data.unit_mass, self.lane, nodes)
            return found
        self._run(tallies.tally_nodes)(response, self.lane, nodes, found)
        if data.criterion.method == POISSON:
            nodes["value"] = (found[:, 0] + rate_prior[0]) / (found[:, 1] + rate_prior[1])
            self._run(tallies.sum_deviances)(response, self.lane, nodes)
        else:
            choose_classes(nodes, found, data.class_loss)
        return found

    def find_splits(self, nodes: Records, most: int) -> Candidates:
        """Find at least the `most` best candidates of each node."""
        return Candidates.joined(self._by_stretch(lambda at: self._splits(nodes[at], most), nodes))

    def _splits(self, nodes: Records, most: int) -> Candidates:
        """Give numeric predictors ceilings on their scores, and search those with the highest.

        Then search any that could still beat them: the outcome is that of searching them all.
        """
        data, found = self._data, Candidates.none(len(nodes), self._data.predictors)
        cost, gains = data.predictors["cost"], found.rules["score"]
        risk = nodes["risk"][:, None] if data.criterion.method == ANOVA else 1.0
        self._divide_levels(nodes, found)
        scans = self._scans(nodes, skip_weightless=True)
        ceilings = scans.ceilings() / cost
        leading = ceilings >= _ranked_at(np.maximum(ceilings, gains / risk / cost), most)
        self._search(scans, (ceilings > 0) & leading, found)
        in_reach = ceilings >= _ranked_at(gains / risk / cost, most)
        self._search(scans, (ceilings > 0) & in_reach & ~leading, found)
        scores = gains / risk / cost
        if data.criterion.method == ANOVA and data.predictors["levels"].any():
            # Other sums round as R's do, and so break ties as R does. A factor's means cannot.
            is_best = scores >= scores.max(axis=1, keepdims=True) * (1 - TIE)
            tied = (is_best.sum(axis=1) > 1) & is_best[:, data.predictors["levels"] > 0].any(axis=1)
            scores[tied] = with_exact_ties(scores[tied])
        found.rules["score"] = scores
        return found

    def _search(self, scans: Scans, wanted: Bools, found: Candidates) -> None:
        data, rules = self._data, found.rules.ravel()
        for order, listed, ready in scans.each(wanted):
            if data.criterion.method == ANOVA:
                y, _, weight, _ = data.response
                means = data.x, y, weight, data.unit_mass, data.criterion.minbucket
                self._run(cuts.cut_by_means)(*means, order, listed, ready, self._gathered, rules)
            else:
                search, pair = self._run(cuts.cut_by_tallies), np.empty((2, self._width))
                search(data.x, data.response, data.criterion, order, listed, ready, pair, rules)

    def _divide_levels(self, nodes: Records, found: Candidates) -> None:
        data = self._data
        is_anova = data.criterion.method == ANOVA
        centres, unit = nodes["value"] * is_anova, data.unit_mass and is_anova
        for variable, part, levels in self._factors(len(nodes), self._width):
            counts = np.zeros(found.sides[part, levels].shape, np.int64)
            sums = np.zeros((*counts.shape, self._width))
            rows = data.x[variable], data.response, unit, self.lane, nodes[part]
            self._run(subsets.tally_levels)(*rows, centres[part], np.empty((256, 2)), sums, counts)
            all_subsets = data.predictors["all_subsets"][variable]
            gains, sides = divide_levels(data.engine, data.criterion, sums, counts, all_subsets)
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
        rules = splits, sides
        return self._run(route.mark_sides)(self._data.x, self.lane, nodes, *rules, self.side)

    def find_surrogates(self, nodes: Records, splits: Records) -> tuple[Candidates, Floats, Floats]:
        """Return what `Growth.add_surrogates` takes, from the marked sides."""
        parts = self._by_stretch(lambda at: self._surrogates(nodes[at], splits[at]), nodes)
        found, votes, own_votes = zip(*parts, strict=True)
        return Candidates.joined(found), np.concatenate(votes), np.concatenate(own_votes)

    def _surrogates(self, nodes: Records, splits: Records) -> tuple[Candidates, Floats, Floats]:
        data, found = self._data, Candidates.none(len(nodes), self._data.predictors)
        predictors, weight = data.predictors, data.response.weight
        is_other = np.arange(len(predictors)) != splits["variable"][:, None]
        voters = weight, data.unit_mass, self.side
        whole, votes = np.zeros(len(nodes), SCAN), np.zeros((len(nodes), 2, 3))
        whole["start"], whole["size"] = nodes["start"], nodes["n"]
        self._run(surrogates.count_votes)(*voters, self._order, whole, np.arange(len(nodes)), votes)
        own = np.repeat(votes[:, None], len(predictors), axis=1)
        flat, rules = own.reshape(-1, 2, 3), found.rules.ravel()
        numeric = self._scans(nodes, skip_weightless=False)
        for order, scans, ready in numeric.each(is_other & (predictors["lane"] > 0)):
            with_gaps = ready[predictors["incomplete"][ready % len(predictors)]]
            self._run(surrogates.count_votes)(*voters, order, scans, with_gaps, flat)
            self._run(surrogates.imitate_by_cut)(data.x, *voters, order, scans, ready, flat, rules)
        for variable, part, levels in self._factors(len(nodes), 6):
            by_level = np.zeros((*found.sides[part, levels].shape, 2, 3))
            rows = data.x[variable], weight, self.side, self.lane, nodes[part]
            self._run(surrogates.count_votes_by_level)(*rows, by_level)
            agreed, sides, own[part, variable, WEIGHT] = imitate_by_levels(data.engine, by_level)
            found.rules["score"][part, variable] = agreed * is_other[part, variable]
            found.sides[part, levels] = sides
        return found, votes[:, WEIGHT], own[:, :, WEIGHT]

    def place_the_rest(
        self, nodes: Records, splits: Records, ranked: Records, sides: Sides, last_resort: Sides
    ) -> None:
        """Give sides to the rows that lack their split's variable, and count them by surrogate."""
        rules = splits, ranked, sides, last_resort
        self._run(route.place_the_rest)(self._data.x, self.lane, nodes, *rules, self.side)

    def divide(self, nodes: Records) -> Records:
        """Part lane 0 by the marked sides, and return the two children of each node."""
        sizes = self._partition(self._order[:1], nodes, self.side, self._order[:1])
        children = np.zeros(sizes.size, NODE)
        children["n"], children["start"] = sizes.ravel(), np.repeat(nodes["start"], 2)
        children["start"][1::2] += sizes[:, 0]
        return children

    def settle(self, nodes: Records, at: Ints, home: NDArray[Any]) -> None:
        """Label the rows of each node with its number in `at`."""
        self._run(lanes.settle)(self.lane, nodes, at, home)

    def descend(self, parents: Records, children: Records) -> None:
        """Make the sorted lanes ready for these children of these parents to be searched."""
        if not self._is_dealt:
            kept = self._order[1:]
            self._by_stretch(
                lambda at: self._partition(kept, parents[at], self.side, kept), parents
            )
        elif len(children) and not worth_dealing(self._data, children):
            order = np.empty((len(self._data.order), self._order.shape[1]), np.uint32)
            order[0], dealer = self._order[0], DealtScans(self._data, self._order, children)
            for lane in range(1, len(order)):
                dealer.deal(lane, order[lane])
            self._order, self._is_dealt = order, False


def _ranked_at(scores: Floats, rank: int) -> Floats:
    """Return each node's score of this rank, or its last."""
    column = max(0, scores.shape[1] - rank)
    return np.sort(scores, axis=1)[:, column, None]
