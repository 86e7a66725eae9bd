"""Quantiles from pieces that merge."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from statreg._arrays import Floats, Ints

_SHARES = np.linspace(0, 1, 2_001)


@dataclass(frozen=True)
class Sketch:
    """Some of the sorted values, with their ranks from 0. The two ends are always exact.

    That of one piece gives exact quantiles at every multiple of 1/2,000.
    """

    values: Floats
    ranks: Floats
    is_exact: bool = True

    @staticmethod
    def of(values: Floats) -> Sketch:
        """Leave out missing values."""
        ordered = np.sort(values)
        count = int(np.searchsorted(ordered, np.nan))
        if count <= len(_SHARES):
            ranks = np.arange(count)
        else:
            ranks = _with_those_before(np.ceil(_SHARES * (count - 1)).astype(int))
        return Sketch(ordered[ranks], ranks.astype(float))

    @property
    def count(self) -> int:
        return int(self.ranks[-1]) + 1 if len(self.ranks) else 0

    def __add__(self, other: Sketch) -> Sketch:
        if not (self.count and other.count):
            return self if self.count else other
        values = np.append(self.values, other.values)
        order, count = values.argsort(), self.count + other.count
        weights = np.append(self._weights(), other._weights())[order]
        ranks = np.cumsum(weights) - (weights + 1) / 2
        ranks[[0, -1]] = 0, count - 1
        return Sketch(values[order], ranks, len(values) == count)._thinned()

    def quantiles(self, shares: Floats) -> Floats:
        """Interpolate between neighbours, as R does by default."""
        return np.asarray(np.interp(shares * self.ranks[-1], self.ranks, self.values))

    def values_at(self, shares: Floats) -> Floats:
        """Return the least values that have these shares of all at or below them."""
        values: Floats = self.values[np.searchsorted(self.ranks, shares * self.count - 1 - 1e-9)]
        return values

    def _weights(self) -> Floats:
        """Count the values that each one stands for."""
        padded = np.concatenate([[-1], self.ranks, [self.count]])
        return np.asarray((padded[2:] - padded[:-2]) / 2)

    def _thinned(self) -> Sketch:
        if len(self.values) <= len(_SHARES):
            return self
        chosen = _with_those_before(np.searchsorted(self.ranks, _SHARES * self.ranks[-1]))
        return Sketch(self.values[chosen], self.ranks[chosen], self.is_exact)


def _with_those_before(positions: Ints) -> Ints:
    return np.union1d(positions, np.maximum(0, positions - 1))
