"""The cp table, and its cross-validation."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from statreg._arrays import Bools, Floats, Ints
from statreg._stored import stored
from statreg.tree._growing.grower import Grower
from statreg.tree._growing.kernels.layout import LEFT, RIGHT
from statreg.tree._growing.outcome import Outcome
from statreg.tree._growing.structure import Structure


@stored
@dataclass(frozen=True, eq=False)
class CpTable:
    """One row for each size of tree, the smallest first."""

    cp: Floats
    nsplit: Ints
    rel_error: Floats
    xerror: Floats | None = None
    xstd: Floats | None = None

    def ending_at(self, cp: float) -> CpTable:
        """Keep the rows above this cp, and the next one under this cp's name."""
        rows = slice(int(np.count_nonzero(self.cp > cp)) + 1)
        return CpTable(
            np.append(self.cp[rows][:-1], cp),
            self.nsplit[rows],
            self.rel_error[rows],
            None if self.xerror is None else self.xerror[rows],
            None if self.xstd is None else self.xstd[rows],
        )

    def typical_cp(self) -> Floats:
        """Return a cp in the middle of each row's range: the geometric mean of its ends."""
        cp = self.cp
        return np.append(np.inf, np.where(cp[1:] < 0, cp[1:], np.sqrt(np.abs(cp[:-1] * cp[1:]))))

    def chosen_row(self, rule: str) -> int:
        """Return the row of least xerror, or the first within one standard error of it."""
        assert self.xerror is not None and self.xstd is not None
        best = int(np.argmin(self.xerror))
        slack = np.nan_to_num(self.xstd[best]) if rule == "1se" else 0.0
        # Sums that are equal on paper may differ in their last bits.
        return int(np.argmax(self.xerror <= (self.xerror[best] + slack) * (1 + 1e-12)))


class FoldErrors(NamedTuple):
    """Held-out rows in groups. A group counts at the thresholds t with lower <= t < upper."""

    lower: Floats
    upper: Floats
    share: float  # of the weight that the fold's tree was grown on
    total: Floats  # weighted errors
    squares: Floats


def build_table(tree: Structure, cp: float) -> CpTable:
    """Tabulate a listed tree whose complexities are relative to the root's risk."""
    nodes, leaf = tree.nodes, tree.is_leaf
    if leaf[0]:
        return CpTable(nodes["complexity"][:1].copy(), np.zeros(1, np.int64), np.ones(1))
    risk, splits = np.ascontiguousarray(nodes["risk"]), np.flatnonzero(~leaf)
    saved = risk[splits] - risk[nodes["left"][splits]] - risk[nodes["right"][splits]]
    rising, group, counts = np.unique(
        nodes["complexity"][splits], return_inverse=True, return_counts=True
    )
    # Summing upwards from the leaves keeps the digits of a small error.
    errors = np.cumsum(np.append(risk[leaf].sum(), np.bincount(group, saved)))[::-1] / risk[0]
    errors[0] = 1.0
    return CpTable(np.append(rising[::-1], cp), np.append(0, np.cumsum(counts[::-1])), errors)


def hold_out(grower: Grower, held: Bools) -> FoldErrors:
    """Grow a tree without the held rows, and judge it by them."""
    sample, weight = grower.sample, grower.sample.outcome.weight
    share = float((grower.weight - weight[held & (weight > 0)].sum()) / grower.weight)
    tree, usesurrogate = grower.grow(~held, share), sample.control.usesurrogate
    sums = sum_errors(tree, sample.x, sample.outcome, held, usesurrogate, grower.compiled)
    return group_errors(tree, sums, share)


def sum_errors(
    tree: Structure, x: Floats, outcome: Outcome, held: Bools, usesurrogate: int, compiled: bool
) -> Floats:
    """Return the held rows' weighted errors, and their squares, summed by group.

    Group i holds the rows that pass through node i, and group count + i those that end there.
    """
    nodes, rows = tree.nodes, np.flatnonzero(held & (outcome.weight > 0)).astype(np.uint32)
    last_resort = np.where(nodes["majority"] == LEFT, LEFT, RIGHT) * (usesurrogate == 2)
    at = tree.reach(x, rows, usesurrogate, last_resort.astype(np.uint8), compiled)
    count, values, parents = len(nodes), nodes["value"].copy(), nodes["parent"].copy()
    own, sums, offset = outcome.of_rows(rows), np.zeros((2, 2 * count)), count
    weight = own.weight
    while weight.any():
        errors = own.errors(values.take(at))
        errors[weight == 0] = 0.0  # the row has passed the root
        weighted = weight * errors
        sums[0] += np.bincount(at + offset, weighted, 2 * count)
        sums[1] += np.bincount(at + offset, weighted * errors, 2 * count)
        weight, at, offset = weight * (at > 0), parents.take(at), 0
    return sums


def group_errors(tree: Structure, sums: Floats, share: float) -> FoldErrors:
    complexity, (total, squares) = tree.nodes["complexity"], sums
    lower = np.append(complexity, np.full(len(complexity), -np.inf))
    upper = np.tile(np.append(np.inf, complexity[tree.nodes["parent"][1:]]), 2)
    used = total != 0
    return FoldErrors(lower[used], upper[used], share, total[used], squares[used])


def validated(table: CpTable, folds: list[FoldErrors], risk: float, weight: float) -> CpTable:
    """Add xerror and xstd, judging each row between its cp and the one before.

    The risk and the weight are the root's.
    """
    cp = table.cp
    if not risk:
        return replace(table, xerror=np.ones(1), xstd=np.zeros(1))
    first = 10 * cp[0] if len(cp) > 1 and cp[0] > 0 else 1e200
    rising = np.append(first, table.typical_cp()[1:])[::-1] * risk
    total, squares = np.zeros(len(cp)), np.zeros(len(cp))
    for fold in folds:
        start, stop = np.searchsorted(rising * fold.share, [fold.lower, fold.upper])
        total += _sum_over_ranges(fold.total, start, stop, len(cp))[::-1]
        squares += _sum_over_ranges(fold.squares, start, stop, len(cp))[::-1]
    with np.errstate(invalid="ignore"):
        spread = np.sqrt(np.maximum(0, squares - total * total / weight))
    return replace(table, xerror=total / risk, xstd=spread / risk)


def _sum_over_ranges(amounts: Floats, start: Ints, stop: Ints, size: int) -> Floats:
    """Add each amount to the positions start..stop. An unshrunk rate of 0 can err infinitely."""

    def running(values: Floats) -> Floats:
        steps = np.bincount(start, values, size + 1) - np.bincount(stop, values, size + 1)
        return np.cumsum(steps)[:size]

    infinite = np.isinf(amounts)
    sums = np.maximum(0, running(np.where(infinite | (start == stop), 0, amounts)))
    return np.where(running(infinite * 1.0) > 0, np.inf, sums) if infinite.any() else sums
