"""A grown tree as flat arrays that know no names: listing, pruning and routing."""

from __future__ import annotations

import heapq
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from statreg._arrays import Bools, Floats, Ints
from statreg._stored import PER_ROW, stored
from statreg.tree._growing.kernels.engine import Engine
from statreg.tree._growing.kernels.layout import LEFT, NO_SIDE, RIGHT, STEP, Records, Rows, Sides
from statreg.tree._growing.kernels.route import route

_ROWS_AT_ONCE = 1 << 20  # so that Ctrl-C is heard
_BATCH = 256


@stored
@dataclass(frozen=True, eq=False)
class Structure:
    """The arrays of `layout`. After `listed`, the nodes stand in R's printed order."""

    nodes: Records
    tallies: Floats
    rules: Records
    sides: Sides
    home: NDArray[np.int32] | None = field(metadata=PER_ROW)  # the node where each row stopped

    @property
    def is_leaf(self) -> Bools:
        leaf: Bools = self.nodes["left"] == 0
        return leaf

    def listed(self) -> Structure:
        """Put each node before its left and then its right subtree, and drop those under a leaf."""
        # Shifted to one depth, a node's number is that of its leftmost descendant.
        leftmost = self.nodes["number"] << (30 - self.nodes["depth"])
        order = np.argsort(leftmost << 5 | self.nodes["depth"])
        reachable = ~self.is_leaf[self.nodes["parent"]]
        reachable[0] = True
        # A dropped node gets the place of the last node kept before it: the leaf above it.
        place = np.empty(len(order), np.int32)
        place[order] = np.cumsum(reachable[order]) - 1
        kept = order[reachable[order]]
        nodes = self.nodes.take(kept)
        for link in ("parent", "left", "right"):
            nodes[link] = place[nodes[link]]
        home = None if self.home is None else place[self.home]
        return replace(self, nodes=nodes, tallies=self.tallies[kept], home=home)

    def pruned(self, complexity: float) -> Structure:
        """Turn every node of at most this complexity into a leaf."""
        nodes = self.nodes.copy()
        for child in ("left", "right"):
            nodes[child][nodes["complexity"] <= complexity] = 0
        return replace(self, nodes=nodes).listed()

    def leaves_below(self) -> Ints:
        """Count the leaves of each node's subtree."""
        counts, depths = self.is_leaf.astype(np.int64), self.nodes["depth"]
        for depth in range(depths.max(), 0, -1):
            level = np.flatnonzero(depths == depth)
            np.add.at(counts, self.nodes["parent"][level], counts[level])
        return counts

    def larger_sides(self, usesurrogate: int) -> Sides:
        """Return the side where prediction sends a row that no rule can place."""
        left, right = (self.nodes["n"][self.nodes[child]] for child in ("left", "right"))
        sides = np.where(left > right, LEFT, np.where(right > left, RIGHT, NO_SIDE))
        return (sides * (usesurrogate == 2)).astype(np.uint8)

    def reach(
        self, x: Floats, rows: Rows, usesurrogate: int, last_resort: Sides, compiled: bool
    ) -> NDArray[np.int32]:
        """Return the position of the node where each row stops."""
        reached, moving = np.empty(len(rows), np.int32), np.empty(_BATCH, np.uint32)
        tree = self._steps, self.nodes, self.rules, self.sides, usesurrogate > 0, last_resort
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            part = slice(start, start + _ROWS_AT_ONCE)
            Engine(compiled)(route)(*tree, x, rows[part], reached[part], moving)
        return reached

    @cached_property
    def _steps(self) -> Records:
        steps, splits = np.zeros(len(self.nodes), STEP), np.flatnonzero(~self.is_leaf)
        rules = self.rules.take(self.nodes["rule"][splits])
        children = self.nodes["left"][splits], self.nodes["right"][splits]
        lower_is_left = rules["lower_side"] == LEFT
        steps["cut"][splits] = np.where(rules["first_level"] < 0, rules["cut"], np.nan)
        steps["variable"][splits] = rules["variable"]
        steps["children"][splits, 0] = np.where(lower_is_left, *children)
        steps["children"][splits, 1] = np.where(~lower_is_left, *children)
        return steps

    def surrogates_of(self, splits: Ints) -> tuple[Ints, Ints]:
        """Return, for every surrogate of these nodes, its node and its rule."""
        nodes = self.nodes[splits]
        counts = nodes["surrogates"]
        first = nodes["rule"] + 1 + nodes["competitors"] - (np.cumsum(counts) - counts)
        return np.repeat(splits, counts), np.repeat(first, counts) + np.arange(counts.sum())


def weakest_links(nodes: Records, alpha: float) -> Floats:
    """Return each node's largest saving of risk per split, over all prunings of its subtree.

    From the leaves up, a subtree is a heap of blocks: connected splits that are pruned together.
    A node's block takes in the strongest block below it for as long as that raises its own ratio.
    """
    risk, left, right = (nodes[name].tolist() for name in ("risk", "left", "right"))
    complexity = np.full(len(nodes), alpha)
    heaps: dict[int, list[tuple[float, float, int]]] = {}
    for at in np.flatnonzero(nodes["left"])[::-1].tolist():
        smaller, heap = sorted((heaps.pop(left[at], []), heaps.pop(right[at], [])), key=len)
        for block in smaller:
            heapq.heappush(heap, block)
        saved, splits = risk[at] - risk[left[at]] - risk[right[at]], 1
        while heap and -heap[0][0] > max(alpha, saved / splits):
            _, more_saved, more_splits = heapq.heappop(heap)
            saved, splits = saved + more_saved, splits + more_splits
        complexity[at] = saved / splits
        heapq.heappush(heap, (-saved / splits, saved, splits))
        heaps[at] = heap
    return complexity
