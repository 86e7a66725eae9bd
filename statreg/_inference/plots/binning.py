"""Groups of neighbouring rows, whose rates say more than a response of zeros and ones does."""

from dataclasses import dataclass

import numpy as np

from statreg._arrays import Floats, Ints

_MOST_BINS, _ROWS_IN_A_BIN = 10, 15


@dataclass(frozen=True)
class Bins:
    codes: Ints  # each row's bin, from 0 and without gaps
    weights: Floats

    @staticmethod
    def along(x: Floats, weights: Floats, count: int) -> "Bins":
        """Make about `count` bins of equal weight. Rows of one value stay together."""
        # Rounding keeps fitted values that differ by noise tied.
        codes = np.unique(np.round((x - x.min()) / (np.ptp(x) or 1), 9), return_inverse=True)[1]
        if len(sizes := np.bincount(codes, weights)) > count:
            merged = (np.cumsum(sizes) - sizes / 2) * count // sizes.sum()
            codes = np.unique(merged, return_inverse=True)[1][codes]
        return Bins(codes, weights)

    @property
    def sizes(self) -> Floats:
        return np.asarray(np.bincount(self.codes, self.weights), float)

    def means(self, values: Floats) -> Floats:
        return np.bincount(self.codes, self.weights * values) / self.sizes


def bin_count(rows: int) -> int:
    return min(max(rows // _ROWS_IN_A_BIN, 2), _MOST_BINS)


def is_zero_or_one(values: Floats) -> bool:
    return bool(((values == 0) | (values == 1)).all())
