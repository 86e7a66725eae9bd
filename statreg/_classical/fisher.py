"""The p-value of Fisher's test, for a table larger than two by two.

Given the margins, a table's probability is proportional to exp(-cost), where its cost is the sum
of log(count!) over the cells. The p-value adds up the tables that cost at least as much as the one
observed. Cut a table between its columns, and its cost is that of the left half plus that of the
right. So for each way of sharing the row totals between the halves, it is enough to list the costs
of each half: a million left and a million right halves stand for a million million tables.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import scipy

from statreg._arrays import Floats, Ints

REPLICATES = 100_000

_AS_LIKELY = 1e-7  # tables whose costs are this close count as equally probable
_MOST_WORK = 60_000_000  # in numbers handled; a few seconds
_WORK_OF_A_CALL = 500
_CELLS_AT_ONCE = 2_000_000


class _TooLargeError(Exception):
    pass


@dataclass(frozen=True)
class _Costs:
    """The distinct costs of the tables that have certain margins, with their probabilities."""

    values: Floats  # rising
    chances: Floats


def exact_p_value(counts: Ints) -> float | None:
    """Return None where there are too many tables to list."""
    wide = counts if counts.shape[0] <= counts.shape[1] else counts.T
    try:
        return _Enumeration(wide).p_value()
    except _TooLargeError:
        return None


def simulated_p_value(counts: Ints, seed: int) -> float:
    rng = np.random.default_rng(seed)
    tables = scipy.stats.random_table(counts.sum(axis=1), counts.sum(axis=0))
    least, step = _cost(counts.ravel()) - _AS_LIKELY, max(1, _CELLS_AT_ONCE // counts.size)
    as_extreme = 0
    for done in range(0, REPLICATES, step):
        drawn = tables.rvs(min(step, REPLICATES - done), random_state=rng)
        as_extreme += int((_cost(drawn.reshape(-1, counts.size)) >= least).sum())
    return (as_extreme + 1) / (REPLICATES + 1)


def _cost(cells: Ints) -> Floats:
    return np.asarray(scipy.special.gammaln(cells + 1).sum(axis=-1))


class _Enumeration:
    def __init__(self, counts: Ints) -> None:
        self._counts = counts
        self._work = 0
        self._known: dict[tuple[tuple[int, ...], tuple[int, ...]], _Costs] = {}

    def p_value(self) -> float:
        least = _cost(self._counts.ravel()) - _AS_LIKELY
        rows, columns = self._counts.sum(axis=1), tuple(sorted(self._counts.sum(axis=0).tolist()))
        p_value = 0.0
        for chance, left, right in self._halves(rows, columns):
            self._spend(len(left.values) + len(right.values))
            tails = np.append(np.cumsum(right.chances[::-1])[::-1], 0)
            p_value += chance * left.chances @ tails[right.values.searchsorted(least - left.values)]
        return min(1.0, float(p_value))

    def _halves(
        self, rows: Ints, columns: tuple[int, ...]
    ) -> Iterator[tuple[float, _Costs, _Costs]]:
        """Yield each sharing of the row totals: its probability, and the costs of both halves."""
        left, right = columns[1::2], columns[::2]
        shares, chances = self._sharings(rows, sum(left))
        # The order of the rows changes no cost, so sharings that differ only in it are one.
        margins = np.hstack([np.sort(shares), np.sort(rows - shares)])
        distinct, positions = np.unique(margins, axis=0, return_inverse=True)
        self._spend(len(distinct) * _WORK_OF_A_CALL)
        for margin, chance in zip(distinct, np.bincount(positions.ravel(), chances), strict=True):
            yield (
                chance,
                self._costs(margin[: len(rows)], left),
                self._costs(margin[len(rows) :], right),
            )

    def _sharings(self, rows: Ints, total: int) -> tuple[Ints, Floats]:
        """List the ways of taking `total` from the rows, with their hypergeometric chances."""
        shares = np.zeros((1, 0), dtype=np.intp)
        for position, size in enumerate(rows):
            wanted = total - shares.sum(axis=1)
            fewest = np.maximum(0, wanted - rows[position + 1 :].sum())
            choices = np.minimum(size, wanted) - fewest + 1
            self._spend(int(choices.sum()) * len(rows) + _WORK_OF_A_CALL)
            taken = np.arange(choices.sum()) + np.repeat(
                fewest + choices - choices.cumsum(), choices
            )
            shares = np.column_stack([np.repeat(shares, choices, axis=0), taken])
        costs = _cost(shares) + _cost(rows - shares)
        return shares, scipy.special.softmax(-costs)

    def _costs(self, rows: Ints, columns: tuple[int, ...]) -> _Costs:
        key = (tuple(rows.tolist()), columns)
        if key not in self._known:
            self._known[key] = self._listed(rows, columns)
        return self._known[key]

    def _listed(self, rows: Ints, columns: tuple[int, ...]) -> _Costs:
        if len(columns) == 1:
            return _Costs(_cost(rows[np.newaxis]), np.ones(1))
        if len(columns) == 2:
            shares, chances = self._sharings(rows, columns[0])
            return _merged(_cost(shares) + _cost(rows - shares), chances)
        values, weights = [], []
        for chance, left, right in self._halves(rows, columns):
            self._spend(4 * len(left.values) * len(right.values))
            values.append(np.add.outer(left.values, right.values).ravel())
            weights.append(chance * np.outer(left.chances, right.chances).ravel())
        return _merged(np.concatenate(values), np.concatenate(weights))

    def _spend(self, work: int) -> None:
        self._work += work
        if self._work > _MOST_WORK:
            raise _TooLargeError


def _merged(values: Floats, chances: Floats) -> _Costs:
    order = values.argsort()
    starts = np.flatnonzero(np.diff(values[order], prepend=-math.inf) > _AS_LIKELY / 1000)
    return _Costs(values[order[starts]], np.add.reduceat(chances[order], starts))
