"""All that a linear mixed model needs of its rows. The sums of partitions add up."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from operator import add

import numpy as np

from statreg._arrays import Floats, Ints
from statreg._lstsq import fold_blocks
from statreg._models.mixed.numerics.rows import Bases, Rows
from statreg._models.mixed.numerics.system import Pair, cell_sums


@dataclass(frozen=True)
class Cells:
    """Z'WZ for two groupings, wherever their levels meet."""

    keys: Ints
    sums: Floats

    def __add__(self, other: Cells) -> Cells:
        if np.array_equal(self.keys, other.keys):
            return Cells(self.keys, self.sums + other.sums)
        keys = np.union1d(self.keys, other.keys)
        sums = np.zeros((*self.sums.shape[:2], len(keys)))
        for cells in (self, other):
            sums[..., np.searchsorted(keys, cells.keys)] += cells.sums
        return Cells(keys, sums)


@dataclass(frozen=True)
class CrossProducts:
    """The fixed columns are those of the `Bases`, and last the residuals of their own fit."""

    fixed: Floats
    mixed: tuple[Floats, ...]  # for each grouping: fixed columns by its columns by its levels
    random: Mapping[Pair, Cells]
    log_weights: float

    def __add__(self, other: CrossProducts) -> CrossProducts:
        return CrossProducts(
            self.fixed + other.fixed,
            tuple(map(add, self.mixed, other.mixed)),
            {pair: cells + other.random[pair] for pair, cells in self.random.items()},
            self.log_weights + other.log_weights,
        )


def cross_products(bases: Bases, part: Rows) -> CrossProducts:
    shape, problem, design = bases.shape, part.fixed, part.fixed.design

    def of_block(rows: slice) -> CrossProducts:
        fitted = design.block_times(rows, bases.fixed.shifted_coef, bases.fixed.shift)
        residuals = (problem.response[rows] - fitted) / bases.fixed.residual_norm
        fixed = problem.weighted(rows, np.vstack([bases.fixed_columns(part, rows), residuals]))
        random = [problem.weighted(rows, own) for own in bases.random_columns(part, rows)]
        codes = [own[rows].astype(np.intp) for own in part.codes]
        cells = {}
        for g, h in shape.pairs:
            keys, at = shape.meetings((g, h), codes)
            cells[g, h] = Cells(keys, cell_sums(random[g], random[h], at, len(keys)))
        mixed = tuple(map(cell_sums, [fixed] * len(codes), random, codes, shape.levels))
        weights = np.ones(0) if problem.weights is None else problem.weights[rows]
        log_weights = float(np.log(weights[weights > 0]).sum())
        return CrossProducts(fixed @ fixed.T, mixed, cells, log_weights)

    # Merging costs as much as the levels are many, and more where groupings are crossed.
    least_rows = max(32_768, 4 * max(shape.levels)) if len(shape.levels) == 1 else 262_144
    merge = CrossProducts.__add__
    return fold_blocks(design.rows, problem.width, design.threads, of_block, merge, least_rows)
