"""Binning a predictor, and tallying its bins from rows in data order."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from statreg._arrays import Floats
from statreg.tree._growing.kernels.layout import Rows

Codes = NDArray[np.unsignedinteger[Any]]

COUNT = -1


def find_bins(x: Floats, edges: Floats, missing: int, bins: Codes) -> None:
    """Count the edges at or below each value. Infinite ones fill them up to a power of two.

    A batch of values is bisected in step, without branches, so the processor overlaps their waits.
    """
    for start in range(0, len(x), 512):
        values, found = x[start : start + 512], bins[start : start + 512]
        step = len(edges) // 2
        while step:
            ahead = edges[step - 1 :]
            for i in range(len(values)):
                found[i] += step * (ahead[found[i]] <= values[i])
            step //= 2
        for i in range(len(values)):
            if math.isnan(values[i]):
                found[i] = missing


def tally_bins(
    group: Codes, bins: Codes, slot: Rows, amount: Floats, mass: Floats, tallies: Floats
) -> None:
    """Add each row to the tally of its group and bin. One more slot counts the rows."""
    for row in range(len(bins)):
        tally = tallies[group[row], bins[row]]
        tally[slot[row]] += amount[row]
        tally[-2] += mass[row]
        tally[COUNT] += 1
