"""The rows' levels of the absorbed factors, and the rows that tell nothing about the slopes."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import scipy

from statreg._arrays import Bools, Floats, Ints
from statreg._lstsq import join_blocks

Sparse = Any  # one of scipy's sparse arrays


@dataclass(frozen=True)
class Groups:
    """The levels of all factors are numbered in one run, so one array holds all their effects.

    With 3 firms and 2 years, a row of the second firm in the first year has the codes (1, 3).
    """

    codes: Ints  # rows by factors
    sizes: tuple[int, ...]

    @staticmethod
    def of(factors: list[Ints], sizes: tuple[int, ...]) -> Groups:
        """Take each factor's codes from 0 up."""
        codes = np.empty((len(factors[0]), len(factors)), dtype=np.int32)
        for at, span in enumerate(spans(sizes)):
            np.add(factors[at], span.start, out=codes[:, at], casting="unsafe")
        return Groups(codes, sizes)

    @property
    def spans(self) -> list[slice]:
        return spans(self.sizes)

    def factor(self, at: int) -> Ints:
        """Return one factor's codes from 0 up."""
        return self.codes[:, at] - sum(self.sizes[:at])

    def dummies(self, rows: slice = slice(None), values: Floats | None = None) -> Sparse:
        return dummies(self.codes[rows], sum(self.sizes), values)

    def sums(self, values: Floats | None) -> Floats:
        """Add up one number for each row within each level. None counts the rows."""
        total = sum(self.sizes)
        by_factor = (np.bincount(codes, values, total) for codes in self.codes.T)
        return np.asarray(sum(by_factor), dtype=float)

    def spread(self, effects: Floats) -> Floats:
        """Give each row the sum of its levels' effects."""

        def sums(rows: slice) -> Floats:
            return np.asarray(sum(effects.take(codes) for codes in self.codes[rows].T))

        return join_blocks(len(self.codes), 1, 1, sums)


def spans(sizes: tuple[int, ...]) -> list[slice]:
    """Return where each factor's levels lie in the one run."""
    return [slice(*ends) for ends in pairwise(accumulate(sizes, initial=0))]


def dummies(codes: Ints, width: int, values: Floats | None = None) -> Sparse:
    """Return a matrix that has each row's value, or 1, in the columns that its codes name."""
    rows, count = codes.shape
    entries = np.ones(codes.size) if values is None else np.repeat(values, count)
    starts = np.arange(0, codes.size + 1, count, dtype=np.int32 if codes.size < 2**31 else np.int64)
    return scipy.sparse.csr_array((entries, codes.ravel(), starts), shape=(rows, width))


def by_level(codes: Ints, count: int) -> tuple[Ints, Ints]:
    """Sort rows by their code, in linear time. Return the order, and where each level starts."""
    starts = np.arange(len(codes) + 1, dtype=codes.dtype)
    marks = np.ones(len(codes), dtype=bool), codes, starts
    members = scipy.sparse.csc_array(marks, shape=(count, len(codes))).tocsr()
    return members.indices, members.indptr


def cross_table(one: Ints, other: Ints, shape: tuple[int, int], weights: Floats | None) -> Sparse:
    """Add up the weights of the rows in each pair of levels."""
    if shape[0] * shape[1] <= len(one) // 4:
        cells = np.bincount(one * shape[1] + other, weights, shape[0] * shape[1])
        return scipy.sparse.csr_array(cells.reshape(shape).astype(float))
    return dummies(one[:, None], shape[0], weights).T.tocsr() @ dummies(other[:, None], shape[1])


def rows_in(groups: Groups, levels: Bools) -> Bools:
    """Mark the rows that have one of these levels."""
    return np.asarray(np.logical_or.reduce([levels.take(codes) for codes in groups.codes.T]))
