"""What the tests need to know of a group's numbers."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from statreg._arrays import Floats, Ints


@dataclass(frozen=True)
class Moments:
    """Size, mean and standard deviation. Those of two sets of rows add up."""

    n: int
    mean: float
    sd: float  # NaN below two values

    @staticmethod
    def of(values: Floats) -> Moments:
        if not len(values):
            return Moments(0, math.nan, math.nan)
        lowest, highest = values.min(), values.max()
        with np.errstate(all="ignore"):
            unit = np.ldexp(0.5, np.frexp(max(-lowest, highest))[1])  # so that no square overflows
            scaled = values / unit
            # R sums in long doubles, which decides a last printed digit such as that of 20.090625.
            mean = lowest if lowest == highest else scaled.mean(dtype=np.longdouble) * unit
            scaled -= scaled[0]  # in place, since describe spends most of its time here
            scaled -= scaled.mean()
            sd = np.sqrt(np.square(scaled, out=scaled).sum() / (len(values) - 1)) * unit
        return Moments(len(values), float(mean), float(sd))

    @property
    def scatter(self) -> float:
        """The root of the sum of squares about the mean."""
        return self.sd * math.sqrt(self.n - 1) if self.n > 1 else 0.0

    def __add__(self, other: Moments) -> Moments:
        if not (self.n and other.n):
            return self if self.n else other
        n, gap = self.n + other.n, other.mean - self.mean
        mean = self.mean + gap * (other.n / n) if math.isfinite(gap) else self.mean + other.mean
        scatter = math.hypot(self.scatter, other.scatter, gap * math.sqrt(self.n * other.n / n))
        return Moments(n, mean, scatter / math.sqrt(n - 1) if math.isfinite(mean) else math.nan)


@dataclass(frozen=True)
class Tally:
    """The distinct values in rising order, and how often each occurs."""

    values: Floats
    counts: Ints

    @staticmethod
    def of(values: Floats) -> Tally:
        return Tally(*np.unique(values, return_counts=True))

    @staticmethod
    def pooled(tallies: Sequence[Tally]) -> Tally:
        """Add up tallies, in which a value may also stand more than once."""
        values = np.concatenate([tally.values for tally in tallies])
        distinct, positions = np.unique(values, return_inverse=True)
        counts = np.concatenate([tally.counts for tally in tallies])
        return Tally(distinct, np.bincount(positions, counts, len(distinct)).astype(np.intp))

    @property
    def n(self) -> int:
        return int(self.counts.sum())

    @property
    def has_ties(self) -> bool:
        return len(self.values) < self.n

    def ranks(self, values: Floats) -> Floats:
        """Rank values that are in the tally. Tied ones share their mean rank."""
        middles = np.cumsum(self.counts) - (self.counts - 1) / 2
        return np.asarray(middles[np.searchsorted(self.values, values)])

    @property
    def rank_variance(self) -> float:
        """The variance of all the ranks, which ties reduce."""
        return float(self.counts @ (self.ranks(self.values) - (self.n + 1) / 2) ** 2) / self.n
