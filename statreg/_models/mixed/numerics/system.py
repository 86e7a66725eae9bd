"""The equations of the random effects, for given covariances.

As in Bates, Mächler, Bolker and Walker (2015), the effects of a term are b = Λu with spherical u,
so that ΛΛ' is their covariance over the residual variance, and all work is done with the matrix
A = Λ'Z'WZΛ + I. A term's Λ is called its root.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from statreg._arrays import Floats, Ints
from statreg._models.mixed.numerics.elimination import Elimination
from statreg._models.mixed.numerics.factor import Factorization

# Added to every variance, so that a root can be inverted and a zero variance has a derivative.
# The unit is the sampling variance of an average level's estimate.
_LEAST_VARIANCE = 1e-9

Pair = tuple[int, int]
Roots = Sequence[Floats]  # one for each term


class Place(NamedTuple):
    """Where a term's columns stand among those of its grouping."""

    grouping: int
    columns: slice


@dataclass(frozen=True)
class Shape:
    levels: tuple[int, ...]  # of each grouping
    terms: tuple[Place, ...]

    @staticmethod
    def of(levels: Sequence[int], groupings: Sequence[int], widths: Sequence[int]) -> Shape:
        """`groupings` and `widths` run over the terms."""
        used, terms = [0] * len(levels), []
        for grouping, width in zip(groupings, widths, strict=True):
            terms.append(Place(grouping, slice(used[grouping], used[grouping] + width)))
            used[grouping] += width
        return Shape(tuple(levels), tuple(terms))

    @cached_property
    def widths(self) -> tuple[int, ...]:
        last = {term.grouping: term.columns.stop for term in self.terms}
        return tuple(last[grouping] for grouping in range(len(self.levels)))

    @property
    def pairs(self) -> list[Pair]:
        return list(combinations_with_replacement(range(len(self.levels)), 2))

    def meetings(self, pair: Pair, codes: Sequence[Ints]) -> tuple[Ints, Ints]:
        """Return the sorted keys of the pairs of levels that meet, and each row's position."""
        one, other = pair
        if one == other:
            return np.arange(self.levels[one]) * (self.levels[one] + 1), codes[one]
        keys = codes[one].astype(np.int64) * self.levels[other] + codes[other]
        return np.unique(keys, return_inverse=True)


def cell_sums(left: Floats, right: Floats, cells: Ints, count: int) -> Floats:
    """Sum the product of each left and each right row within cells: left by right by cells."""
    sums = np.empty((len(left), len(right), count))
    for i, j in np.ndindex(len(left), len(right)):
        sums[i, j] = np.bincount(cells, left[i] * right[j], count)
    return sums


class System:
    """What stays the same while the covariances change."""

    def __init__(self, shape: Shape, keys: Mapping[Pair, Ints]) -> None:
        links = {pair: np.divmod(met, shape.levels[pair[1]]) for pair, met in keys.items()}
        self.shape = shape
        self.order = order = Elimination(shape.levels, shape.widths, links)
        self.places = {
            (g, h): order.places(order.effects(g, one)[:, None], order.effects(h, other))
            for (g, h), (one, other) in links.items()
        }

    def split(self, rows: Floats) -> list[Floats]:
        """View rows of all effects by grouping: rows by columns by levels."""
        offsets, shape = self.order.offsets, self.shape
        return [
            rows[:, start:stop].reshape(len(rows), width, -1)
            for start, stop, width in zip(offsets, offsets[1:], shape.widths, strict=False)
        ]

    def join(self, groupings: Sequence[Floats]) -> Floats:
        return np.hstack([part.reshape(len(part), math.prod(part.shape[1:])) for part in groupings])

    def term_sums(self, left: Floats, right: Floats) -> list[Floats]:
        """Sum the outer products of a level's effects over all levels and rows, for each term."""
        pairs = zip(self.split(left), self.split(right), strict=True)
        sums = [(one @ other.swapaxes(1, 2)).sum(axis=0) for one, other in pairs]
        return [sums[grouping][own, own] for grouping, own in self.shape.terms]

    def factor(self, products: Mapping[Pair, Floats]) -> Factorization:
        """Factor A, given the blocks of Λ'Z'WZΛ."""
        entries = np.zeros(self.order.entries)
        for (g, h), block in products.items():
            unit = np.eye(len(block))[..., None]
            entries[self.places[g, h]] = block + unit if g == h else 2 * block
        return Factorization(self.order, entries)

    def determined(self, inverse: Floats) -> list[Floats]:
        """Sum I - A⁻¹ over each term's levels: how many levels' worth the data determine."""
        sums = [
            (np.eye(width)[..., None] - inverse.take(self.places[g, g])).sum(axis=-1)
            for g, width in enumerate(self.shape.widths)
        ]
        return [sums[grouping][own, own] for grouping, own in self.shape.terms]


class Covariances:
    """The terms' covariances, by their principal axes."""

    def __init__(self, shape: Shape, roots: Roots) -> None:
        self._shape = shape
        self._axes = [principal_axes(root) for root in roots]
        self.roots = [axes * np.sqrt(sd**2 + _LEAST_VARIANCE) for axes, sd in self._axes]
        self.by_grouping = [np.zeros((width, width)) for width in shape.widths]
        for (grouping, own), root in zip(shape.terms, self.roots, strict=True):
            self.by_grouping[grouping][own, own] = root

    def scaled(self, products: Mapping[Pair, Floats]) -> dict[Pair, Floats]:
        """Turn blocks of Z'WZ into those of Λ'Z'WZΛ."""
        roots, scaled = self.by_grouping, {}
        for (g, h), block in products.items():
            both = roots[g].T[:, None, :, None] * roots[h].T[None, :, None, :]
            size = len(roots[g]) * len(roots[h])
            scaled[g, h] = np.dot(both.reshape(size, size), block.reshape(size, -1)).reshape(
                block.shape
            )
        return scaled

    def unscaled(self, derivatives: Sequence[Floats]) -> list[Floats]:
        """Turn derivatives by the covariance of u into those by the covariance of b."""
        inverses = [root / (root**2).sum(axis=0) for root in self.roots]
        return [
            inverse @ ((derivative + derivative.T) / 2) @ inverse.T
            for inverse, derivative in zip(inverses, derivatives, strict=True)
        ]

    def modes(self, system: System, spherical: Floats, inverse: Floats) -> list[Modes]:
        """Return each term's effects. Those of a zero variance are exactly zero."""
        by_grouping, modes = system.split(spherical[None]), []
        for (grouping, own), (axes, sd) in zip(self._shape.terms, self._axes, strict=True):
            squares = inverse.take(system.places[grouping, grouping][own, own])
            root = axes * sd
            spread = np.einsum("ia,abn,jb->ijn", root, squares, root)
            modes.append(Modes(root @ by_grouping[grouping][0, own], spread))
        return modes


class Modes(NamedTuple):
    """A term's effects given the data, with the levels along the last axis."""

    values: Floats
    covariances: Floats  # over the residual variance


def principal_axes(root: Floats) -> tuple[Floats, Floats]:
    """Return the axes of root @ root.T, and the standard deviations along them, largest first."""
    if len(root) == 1:
        return np.ones((1, 1)), np.abs(root[0])
    axes, deviations, _ = np.linalg.svd(root)
    return axes, deviations
