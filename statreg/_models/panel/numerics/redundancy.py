"""How many of the absorbed effects the rows identify.

Take the levels of the two largest factors as the nodes of a graph, and the rows as its edges. In
each connected set, a constant can move from one factor's effects to the other's, so each set costs
one effect. Along a spanning tree, these two factors can cancel any effects of the others. What they
leave on the remaining rows is a matrix of whole numbers, whose rank counts the others' effects.
"""

from dataclasses import dataclass

import numpy as np
import scipy

from statreg._arrays import Floats, Ints
from statreg._models.panel.numerics.groups import Groups, Sparse, by_level, dummies, spans

MOST_COUNTED = 3_000  # levels outside the two largest factors
_BLOCK_ROWS = 65_536
_LEAST_PIVOT = 1e-10


@dataclass(frozen=True)
class Redundancy:
    rank: int
    is_exact: bool  # otherwise the rank is an upper bound
    # Random effects that add up to zero in every row. Levels whose slack does not were never
    # linked, so the sum of their effects is arbitrary.
    slack: Floats


def redundancy(groups: Groups) -> Redundancy:
    total, places = sum(groups.sizes), spans(groups.sizes)
    slack, random = np.zeros(total), np.random.default_rng(0)
    if len(groups.sizes) == 1:
        return Redundancy(total, True, slack)
    by_size = sorted(range(len(groups.sizes)), key=lambda at: -groups.sizes[at])
    first, second, *others = by_size

    def loosen(one: int, other: int, count: int, sets: Ints) -> None:
        moved = random.normal(size=count)[sets]
        slack[places[one]] += moved[: groups.sizes[one]]
        slack[places[other]] -= moved[groups.sizes[one] :]

    graph = _graph(groups, first, second)
    count, sets = scipy.sparse.csgraph.connected_components(graph, directed=False)
    loosen(first, second, count, sets)
    if not others:
        return Redundancy(total - count, True, slack)
    if sum(groups.sizes[at] for at in others) > MOST_COUNTED:
        for position, at in enumerate(others, start=2):
            found = {earlier: connected_sets(groups, earlier, at) for earlier in by_size[:position]}
            for earlier, (own_count, own_sets) in found.items():
                loosen(earlier, at, own_count, own_sets)
            count += max(own_count for own_count, _ in found.values())
        return Redundancy(total - count, False, slack)
    pair, rest = _subset(groups, [first, second]), _subset(groups, others)
    cancelling = _cancelling(pair, rest, _parents(graph, sets))
    free = _free_directions(pair, rest, cancelling)
    moved = free @ random.normal(size=free.shape[1])
    slack[np.r_[tuple(places[at] for at in others)]] += moved
    slack[np.r_[places[first], places[second]]] += cancelling @ moved
    return Redundancy(total - count - free.shape[1], True, slack)


def connected_sets(groups: Groups, one: int, other: int) -> tuple[int, Ints]:
    """Count the sets, and number each level of the one factor, then of the other, by its set."""
    graph = _graph(groups, one, other)
    count, sets = scipy.sparse.csgraph.connected_components(graph, directed=False)
    return count, sets


def _subset(groups: Groups, factors: list[int]) -> Groups:
    sizes = tuple(groups.sizes[at] for at in factors)
    return Groups.of([groups.factor(at) for at in factors], sizes)


def _graph(groups: Groups, one: int, other: int) -> Sparse:
    nodes = groups.sizes[one] + groups.sizes[other]
    order, starts = by_level(groups.factor(one), nodes)
    ends = (groups.factor(other) + groups.sizes[one])[order]
    return scipy.sparse.csr_array((np.ones(len(ends)), ends, starts), shape=(nodes, nodes))


def _parents(graph: Sparse, sets: Ints) -> Ints:
    """Grow a spanning tree in each set, from an added node that is the parent of every root."""
    nodes = len(sets)
    roots = np.empty(sets.max() + 1, dtype=graph.indices.dtype)
    roots[sets] = np.arange(nodes)
    ends = np.append(graph.indices, roots)
    starts = np.append(graph.indptr, len(ends)).astype(ends.dtype)
    joined = scipy.sparse.csr_array((np.ones(len(ends)), ends, starts), (nodes + 1, nodes + 1))
    _, parents = scipy.sparse.csgraph.breadth_first_order(joined, nodes, directed=False)
    return np.asarray(parents[:nodes])


def _cancelling(pair: Groups, rest: Groups, parents: Ints) -> Sparse:
    """For each dummy of `rest`, return effects of `pair` that cancel it on the trees' edges."""
    nodes, (one, other) = len(parents), pair.codes.T
    edge = np.zeros(nodes, dtype=np.intp)  # a row that joins each node to its parent
    for child, parent in ((one, other), (other, one)):
        rows = np.flatnonzero(parents.take(child) == parent)
        edge[child[rows]] = rows
    has_parent = (parents < nodes).astype(float)
    # effect = -(edge's dummies) - parent's effect. Each round reaches twice as far up the tree.
    own = dummies(rest.codes[edge], sum(rest.sizes), -has_parent)
    inner, above = np.unique(np.minimum(parents, nodes - 1), return_inverse=True)
    to_parent = dummies(above[:, None], len(inner), -has_parent)
    effects, ancestors = own[inner], to_parent[inner]  # most nodes are leaves, which can wait
    while ancestors.count_nonzero():
        effects, ancestors = effects + ancestors @ effects, ancestors @ ancestors
    return own + to_parent @ effects


def _free_directions(pair: Groups, rest: Groups, cancelling: Sparse) -> Floats:
    """Return, in columns, a basis of those effects of `rest` that `pair` cancels in every row."""

    def products(rows: slice) -> Floats:
        left = rest.dummies(rows) + pair.dummies(rows) @ cancelling
        return np.asarray((left.T @ left).toarray())

    rows, width = len(pair.codes), sum(rest.sizes)
    # Each factor loses at least one effect. A sample of rows mostly shows that none loses more.
    free = _null_space(products(slice(0, rows, max(1, rows // (2_000 + 50 * width)) | 1)))
    if free.shape[1] == len(rest.sizes):
        return free
    blocks = (slice(at, at + _BLOCK_ROWS) for at in range(0, rows, _BLOCK_ROWS))
    return _null_space(np.asarray(sum(map(products, blocks))))


def _null_space(gram: Floats) -> Floats:
    lengths = np.sqrt(np.maximum(gram.diagonal(), 1))
    unit = gram / lengths / lengths[:, None]
    upper, pivots, rank, _ = scipy.linalg.lapack.dpstrf(unit, tol=_LEAST_PIVOT)
    basis = np.eye(len(gram))[:, rank:]
    if rank:
        basis[:rank] = -scipy.linalg.solve_triangular(upper[:rank, :rank], upper[:rank, rank:])
    return np.asarray(basis[np.argsort(pivots)] / lengths[:, None])
