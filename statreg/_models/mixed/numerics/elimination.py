"""The order in which the random effects are eliminated, worked out once from who meets whom.

The matrix to factor has a row for each random effect, and an entry wherever two levels share a
row of the data. Groupings are eliminated one after another, the cheapest first. A grouping falls
into blocks of levels that are linked with each other, and each block is linked with some later
effects, its neighbours. For pupils in schools:

    stage    block            neighbours
    pupils   one pupil        that pupil's school
    schools  one school       none

For subjects crossed with items, a block is first one subject, with the items that it saw. That
links those items, which then make one dense block. Blocks of one shape make a batch, so that a
numpy call serves them all.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from statreg._arrays import Ints

MOST_ENTRIES = 100_000_000
_DENSE_SHARE = 8  # a block that meets an eighth of all later effects is taken to meet them all
_FEW_NEIGHBOURS = 12

Links = Mapping[tuple[int, int], tuple[Ints, Ints]]  # for two groupings, the levels that meet


class TooLarge(Exception):
    """The factor would need more than MOST_ENTRIES numbers."""


@dataclass(frozen=True)
class Batch:
    """Blocks of one shape. The last axis of every array runs over the blocks."""

    own: Ints  # the effects of each block
    neighbours: Ints  # with a last axis of 1 where all blocks share them
    start: int  # of its entries in the flat storage: the squares, then the borders

    @cached_property
    def squares(self) -> slice:
        return slice(self.start, self.start + len(self.own) * self.own.size)

    @cached_property
    def borders(self) -> slice:
        return slice(self.squares.stop, self.squares.stop + len(self.neighbours) * self.own.size)


class Elimination:
    """Effects are numbered by grouping, then by column, then by level."""

    def __init__(self, levels: Sequence[int], widths: Sequence[int], links: Links) -> None:
        self._levels, self._widths = levels, widths
        self.offsets = np.cumsum([0, *np.multiply(levels, widths)]).tolist()
        self.size: int = self.offsets[-1]
        self.batches: list[Batch] = []
        self.entries = 0
        for own, neighbours in self._shapes(links):
            self.batches.append(Batch(own, neighbours, self.entries))
            self.entries = self.batches[-1].borders.stop
        self._index_effects()
        self.updates = [self.places(b.neighbours[:, None], b.neighbours) for b in self.batches]

    def effects(self, grouping: int, levels: Ints) -> Ints:
        """Number the effects of some levels: columns by levels."""
        columns = np.arange(self._widths[grouping])[:, None]
        return np.asarray(self.offsets[grouping] + columns * self._levels[grouping] + levels)

    def places(self, rows: Ints, columns: Ints) -> Ints:
        """Find entries in the flat storage. One outside the blocks shares its mirror's place."""
        places = self._square_start[rows] + self._stride[rows] * self._rank[columns]
        apart = self._block[rows] != self._block[columns]
        if apart.any():
            one, other = (side[apart] for side in np.broadcast_arrays(rows, columns))
            is_first = self._block[one] < self._block[other]
            early, late = np.where(is_first, one, other), np.where(is_first, other, one)
            lists = self._list[early] * self.size
            rank = np.searchsorted(self._keys, lists + late) - self._list_start[self._list[early]]
            places[apart] = self._border_start[early] + self._stride[early] * rank
        return np.asarray(places)

    def _index_effects(self) -> None:
        """Note for each effect its block, its place there, and its list of neighbours."""
        (
            self._block,
            self._rank,
            self._stride,
            self._list,
            self._square_start,
            self._border_start,
        ) = np.zeros((6, self.size), dtype=np.intp)
        keys, blocks, lists = [], 0, 0
        for batch in self.batches:
            own, (size, count), (reach, kinds) = batch.own, batch.own.shape, batch.neighbours.shape
            rank, block = np.arange(size)[:, None], np.arange(count)
            self._block[own], self._rank[own], self._stride[own] = blocks + block, rank, count
            self._list[own] = lists + block % kinds
            self._square_start[own] = batch.squares.start + rank * size * count + block
            self._border_start[own] = batch.borders.start + rank * reach * count + block
            keys.append(((lists + np.arange(kinds)) * self.size + batch.neighbours).T.ravel())
            blocks, lists = blocks + count, lists + kinds
        self._keys = np.concatenate(keys)
        self._list_start = np.searchsorted(self._keys, np.arange(lists) * self.size)

    def _shapes(self, links: Links) -> Iterator[tuple[Ints, Ints]]:
        if len(self._levels) == 1:
            yield self.effects(0, np.arange(self._levels[0])), np.empty((0, 1), dtype=np.intp)
            return
        graph = _graph(self._levels, links)
        grouping_of = np.repeat(np.arange(len(self._levels)), self._levels)
        level_of = np.concatenate([np.arange(count) for count in self._levels])
        needed = 0.0
        while len(grouping_of):
            widths = np.take(self._widths, grouping_of)
            stages = [_Stage(graph, grouping_of == g, widths) for g in np.unique(grouping_of)]
            stage = min(stages, key=lambda candidate: candidate.work)
            needed += stage.entries
            if needed > MOST_ENTRIES:
                raise TooLarge
            own, later = (
                self._spread(grouping_of[side], level_of[side])
                for side in (stage.chosen, ~stage.chosen)
            )
            yield from stage.shapes(own, later)
            graph = stage.graph_after()
            grouping_of, level_of = grouping_of[~stage.chosen], level_of[~stage.chosen]

    def _spread(self, groupings: Ints, levels: Ints) -> Any:
        """Return the sparse matrix that marks each level's effects."""
        rows, effects = [np.empty(0, dtype=np.intp)], [np.empty(0, dtype=np.intp)]
        for grouping in np.unique(groupings):
            at = np.flatnonzero(groupings == grouping)
            effects.append(self.effects(grouping, levels[at]).ravel())
            rows.append(np.tile(at, self._widths[grouping]))
        return _marks(np.concatenate(rows), np.concatenate(effects), (len(levels), self.size))


class _Stage:
    """What it takes to eliminate the chosen levels from the graph of those that are left."""

    def __init__(self, graph: Any, chosen: Any, widths: Ints) -> None:
        from scipy.sparse.csgraph import connected_components

        self._graph, self.chosen = graph, chosen
        rows = graph[chosen]
        count, block = connected_components(rows[:, chosen], connection="strong")
        self._members = _marks(block, np.arange(len(block)), (count, len(block)))
        self._meets = self._members @ rows[:, ~chosen]
        self._sizes = self._members @ widths[chosen]
        reach, later = self._meets @ widths[~chosen], int(widths[~chosen].sum())
        self._is_dense = reach > max(later / _DENSE_SHARE, _FEW_NEIGHBOURS)
        self._reach = np.where(self._is_dense, later, reach)
        sizes, reach = self._sizes.astype(float), reach.astype(float)
        self.work = float(sizes @ (sizes + reach) ** 2)
        updates = (reach[~self._is_dense] ** 2).sum() + self._is_dense.any() * float(later) ** 2
        self.entries = float(sizes @ (sizes + self._reach) + updates)

    def shapes(self, own_effects: Any, later_effects: Any) -> Iterator[tuple[Ints, Ints]]:
        own = self._members @ own_effects
        met = (self._meets @ later_effects).sorted_indices()
        shape = self._sizes * (self._reach.max() + 1) + self._reach
        for key in np.unique(shape):
            blocks = np.flatnonzero(shape == key)
            size, reach = self._sizes[blocks[0]], self._reach[blocks[0]]
            if self._is_dense[blocks[0]]:
                neighbours = np.sort(later_effects.indices)[:, None]
            else:
                neighbours = met.indices[met.indptr[blocks] + np.arange(reach)[:, None]]
            effects = own.indices[own.indptr[blocks] + np.arange(size)[:, None]]
            yield effects.astype(np.intp), neighbours.astype(np.intp)

    def graph_after(self) -> Any:
        """Eliminating a block links all its neighbours with each other."""
        from scipy.sparse import csr_array

        later = ~self.chosen
        if self._is_dense.any():
            return csr_array(np.ones((later.sum(), later.sum()), dtype=bool))
        return self._graph[later][:, later] + self._meets.T.tocsr() @ self._meets


def _graph(levels: Sequence[int], links: Links) -> Any:
    first = np.cumsum([0, *levels])
    one = np.concatenate([first[g] + pair[0] for (g, _), pair in links.items()])
    other = np.concatenate([first[h] + pair[1] for (_, h), pair in links.items()])
    return _marks(np.append(one, other), np.append(other, one), (first[-1], first[-1]))


def _marks(rows: Ints, columns: Ints, shape: tuple[int, int]) -> Any:
    from scipy.sparse import csr_array

    return csr_array((np.ones(len(rows), dtype=bool), (rows, columns)), shape=shape)
