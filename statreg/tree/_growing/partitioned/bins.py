"""The bins of each predictor, between which a tree may cut. They never depend on the partitions."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from pandas.util import hash_array

from statreg._arrays import Floats, Ints
from statreg.tree._growing.kernels.bins import Codes, find_bins
from statreg.tree._growing.kernels.cuts import place_cut
from statreg.tree._growing.kernels.engine import Engine
from statreg.tree._growing.kernels.layout import Record

MOST_VALUES = 1024
_SAMPLED = 1 << 15
# Finer towards the ends, where a few misplaced rows are a large share of a side.
_SHARES = (1 - np.cos(np.linspace(0, np.pi, MOST_VALUES + 1)[1:-1])) / 2


@dataclass(frozen=True, eq=False)
class Bins:
    """Bin i lies between edges i - 1 and i, and holds the lower one. Missing values come last."""

    edges: Floats
    values: Floats | None  # the one value in each bin, unless the edges are quantiles

    @property
    def count(self) -> int:
        return len(self.edges) + 1

    def codes(self, column: Floats, engine: Engine) -> Codes:
        padded = np.full(1 << len(self.edges).bit_length(), np.inf)
        padded[: len(self.edges)] = self.edges
        codes = np.zeros(len(column), np.uint32)
        engine(find_bins)(column, padded, self.count, codes)
        return codes

    def place_cut(self, rule: Record, below: int, above: int, lower_is_left: bool) -> None:
        """Put the rule's cut between two bins that hold rows."""
        if self.values is not None:
            place_cut(rule, self.values[below], self.values[above], lower_is_left)
        else:
            edge = self.edges[(below + above - 1) // 2]
            place_cut(rule, np.nextafter(edge, -np.inf), edge, lower_is_left)
            rule["cut"] = edge


@dataclass(frozen=True, eq=False)
class Values:
    """What is needed of one predictor's values to bin them. Those of partitions add up."""

    distinct: Floats  # no more than show that there are too many
    sample: Floats
    missing: int
    infinite: int

    @classmethod
    def of(cls, column: Floats, sampled: Ints) -> Values:
        finite = column[np.isfinite(column)]
        distinct = np.unique(finite[: 4 * MOST_VALUES])
        if len(distinct) <= MOST_VALUES:
            distinct = np.unique(finite)
        infinite = int(np.count_nonzero(np.isinf(column)))
        sample = np.sort(column[sampled])
        return cls(distinct[: MOST_VALUES + 1], sample, len(column) - len(finite), infinite)

    def __add__(self, other: Values) -> Values:
        return Values(
            np.union1d(self.distinct, other.distinct)[: MOST_VALUES + 1],
            np.append(self.sample, other.sample),
            self.missing + other.missing,
            self.infinite + other.infinite,
        )

    def bins(self, levels: int) -> Bins:
        values = np.arange(float(levels)) if levels else self.distinct
        if levels or len(values) <= MOST_VALUES:
            return Bins(values[1:], values)
        sample = np.sort(self.sample[np.isfinite(self.sample)])
        return Bins(_quantile_cuts(sample), None)


def sampled_rows(start: int, size: int, rows: int) -> Ints:
    """Choose among a partition's rows by their positions in all the `rows`."""
    draws = hash_array(np.arange(start, start + size)) / 2.0**64
    return np.flatnonzero(draws < _SAMPLED / rows)


def _quantile_cuts(sample: Floats) -> Floats:
    """Cut just below each quantile, and also just above one that is repeated."""
    distinct = np.unique(sample)
    if len(distinct) <= MOST_VALUES:
        above = np.arange(len(distinct))
    else:
        quantiles = sample[np.unique((_SHARES * len(sample)).astype(int))]
        at, repeats = np.unique(np.searchsorted(distinct, quantiles), return_counts=True)
        above = np.union1d(at, at[repeats > 1] + 1)
    above = above[(above > 0) & (above < len(distinct))]
    return np.array([_printable(distinct[i - 1], distinct[i]) for i in above], float)


def _printable(below: float, above: float) -> float:
    """Return the middle, rounded to the seven digits that a tree prints if that will do."""
    rounded = (float(f"{below / 2 + above / 2:.{digits}g}") for digits in range(7, 18))
    return next((cut for cut in rounded if below < cut <= above), above)
